"""Draws a draw list: the work that all views share, then each view, then the sprites."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from engine.base.errors import EngineError
from engine.base.lifetime import Signal, mark_freed
from engine.d3d import Address, Device, RenderTargetView, SwapChain, Texture2D
from engine.render.custom_pass import PassInfo
from engine.render.draw_list import DrawList
from engine.render.draw_views import CanvasItem, CustomItem
from engine.render.gpu.macros import NO_DEFINES
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import noise_pixels, sampler, upload_pixels
from engine.render.graph import Resource
from engine.render.passes.context import PassContext
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.passes.frame import PROBES, Frame
from engine.render.passes.image_lighting import ImageLighting
from engine.render.passes.lights import LightPass, light_defines
from engine.render.passes.models import ModelPass
from engine.render.passes.pipeline import Pipelines
from engine.render.passes.views import ViewPlanner
from engine.render.quality import Preset, choose_preset
from engine.render.sprite_batch import SpriteBatch
from engine.render.sprites import SpriteList


class Renderer(ResourceOwner):
    """`find` turns the name of one of the game's shaders into its path."""

    def __init__(
        self,
        device: Device,
        swap_chain: SwapChain,
        find: Callable[[str], Path],
        quality: str = "auto",
        *,
        is_live: bool = False,
    ) -> None:
        """If it `is_live`, slow work is done in the background, so a picture may depend on the clock."""
        super().__init__(device)
        self.quality = quality
        self.pass_seconds: dict[str, float] = {}
        """What each pass of the latest frame cost this thread."""
        self.pass_done: Signal[[str, Sequence[Texture2D]]] = Signal()
        """After each pass that runs, with its name and the textures that it wrote. A listener may use the device."""
        self._pass_began = 0.0
        self.scale = 1.0
        """The render scale: the screen's views are drawn at this times their size, and stretched."""
        self._swap_chain = swap_chain
        self._gpu = self.own(PassContext(device, find, is_live=is_live))
        self.shaders = self._gpu.shaders
        self._models = self.own(ModelPass(self._gpu))
        self._pipelines = self.own(Pipelines(self._gpu, self._models))
        self._lights = self.own(LightPass(self._gpu, self._models))
        self._image_lighting = self.own(ImageLighting(self._gpu, self._draw_view))
        self._planner = ViewPlanner()
        self._sprites: SpriteBatch | None = None
        self._environment: EnvironmentConstants | None = None
        self._cache_key: tuple[Preset, bool] | None = None

        self.shaders.share("NoiseMap", self.own(upload_pixels(device, noise_pixels(), "noise", srgb=False, mips=False)))
        self.shaders.share("NoiseSampler", device.states.linear_wrap)
        self.shaders.share("ShadowSampler", device.states.shadow)
        self.shaders.share("_PointSampler", device.states.point_clamp)

    @property
    def quality(self) -> str:
        """The preset: "low", "medium" or "high". Setting "auto" picks high on a GPU, and else low."""
        return self._preset.name

    @quality.setter
    def quality(self, quality: str) -> None:
        self._preset = choose_preset(quality, self.device)

    def render(self, draw: DrawList) -> None:
        gpu, back_buffer = self._gpu, self._swap_chain.back_buffer
        self.pass_seconds, self._pass_began = {}, perf_counter()
        self._refresh_cache(self._preset, draw.environment.srgb)
        for cache in (gpu.cache, gpu.models, gpu.targets):
            cache.sweep()
        gpu.context.clear_state()
        macros = light_defines(draw, self._preset) | (PROBES if draw.probes else NO_DEFINES)
        steps = self._planner.plan(draw, back_buffer.size, self._preset, self.scale, macros)
        frames = [step for step in steps if isinstance(step, Frame)]
        main = next(frame for frame in frames if frame.camera.target is None)
        self.shaders.set_constants("Frame", {"Time": draw.time})
        self._models.gather(main)
        self._run_start_passes(main)
        self._end_pass("gather")
        self._image_lighting.capture_probes(main)

        for step in steps:
            if isinstance(step, CanvasItem):
                self._draw_canvas(step, is_over_a_view=any(frame.camera.target is step.target for frame in frames))
            elif target := step.camera.target:
                self._draw_view(step, gpu.target(target).surface)
                gpu.finish_target(target)
            else:
                self._draw_view(step, back_buffer)
        self._pipelines.end_frame()
        self._lights.atlas.end_frame()
        self._draw_sprites(draw.sprites, back_buffer)
        self._end_pass("sprites", textures=[back_buffer])

    def release(self) -> None:
        super().release()
        mark_freed(self, "the renderer")

    def _run_start_passes(self, main: Frame) -> None:
        for post in main.draw.posts:
            if isinstance(post, CustomItem) and post.stage == "start":
                self._set_environment(main.env_constants)
                self._gpu.set_view(main)
                PassInfo(self._gpu, main, None, None).run(post.callback)

    def _draw_view(self, frame: Frame, output: Texture2D | RenderTargetView) -> None:
        self._set_environment(frame.env_constants)
        self._image_lighting.prepare(frame)
        self._lights.prepare(frame)
        self._end_pass("lights")
        self._pipelines.draw(frame, output, self._end_pass)

    def _end_pass(self, name: str, written: Sequence[Resource] = (), textures: Sequence[Texture2D] = ()) -> None:
        self.pass_seconds[name] = self.pass_seconds.get(name, 0.0) + perf_counter() - self._pass_began
        if self.pass_done.has_listeners:
            self.pass_done.emit(name, [*textures, *(resource.texture for resource in written)])
        self._pass_began = perf_counter()

    def _set_environment(self, env_constants: EnvironmentConstants) -> None:
        if env_constants is not self._environment:
            self._environment = env_constants
            self.shaders.set_constants("Frame", env_constants.constants)

    def _draw_canvas(self, canvas: CanvasItem, *, is_over_a_view: bool) -> None:
        if canvas.sprites.shows(canvas.target):
            raise EngineError(f"the sprites on {canvas.target.name!r} show that same target; use a second RenderTarget")
        surface = self._gpu.target(canvas.target).surface
        if not is_over_a_view:
            self._gpu.context.clear_render_target_view(surface, (0, 0, 0, 0))
        self._draw_sprites(canvas.sprites, surface)
        self._gpu.finish_target(canvas.target)
        self._end_pass("sprites", textures=[surface])

    def _draw_sprites(self, sprites: SpriteList, output: Texture2D) -> None:
        context = self._gpu.context
        context.label = "sprites"
        context.om_set_render_targets([output])
        context.rs_set_viewports([])
        if self._sprites is None and len(sprites):
            self._sprites = self.own(SpriteBatch(self.device, self.shaders.stock("sprite.fx").effect))
            self._sprites.surface_of = lambda target: self._gpu.target(target).surface
        if self._sprites is not None:
            self._sprites.draw(sprites, output.size)

    def _refresh_cache(self, preset: Preset, srgb: bool) -> None:
        """Textures, samplers and grass are made for one preset and one colour space."""
        if self._cache_key != (preset, srgb):
            self._cache_key = preset, srgb
            self._gpu.cache.release()
            self._gpu.models.release()
            self.shaders.share("WrapSampler", sampler(self.device, preset))
            self.shaders.share("ClampSampler", sampler(self.device, preset, Address.CLAMP, Address.CLAMP))
