"""Draws a draw list into the back buffer, pass after pass."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from engine.base.lifetime import mark_freed
from engine.d3d import Address, Device, SwapChain
from engine.render.draw_list import DrawList
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import noise_pixels, sampler, upload_pixels
from engine.render.passes.context import PassContext
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.passes.frame import Frame
from engine.render.passes.grass import draw_grass
from engine.render.passes.lights import light_constants
from engine.render.passes.models import ModelPass
from engine.render.passes.particles import ParticlePass
from engine.render.passes.post import PostPass
from engine.render.passes.shadows import ShadowPass
from engine.render.passes.sky import draw_sky
from engine.render.passes.terrain import draw_terrain
from engine.render.passes.water import draw_water
from engine.render.quality import Preset, choose_preset
from engine.render.sprite_batch import SpriteBatch


class Renderer(ResourceOwner):
    """`find` turns the name of one of the game's shaders into its path."""

    def __init__(
        self, device: Device, swap_chain: SwapChain, find: Callable[[str], Path], quality: str = "auto"
    ) -> None:
        super().__init__(device)
        self.quality = quality
        self.pass_seconds: dict[str, float] = {}
        """What each pass of the latest frame cost this thread."""
        self._lap_began = 0.0
        self._swap_chain = swap_chain
        self._gpu = self.own(PassContext(device, find))
        self.shaders = self._gpu.shaders
        self._models = self.own(ModelPass(self._gpu))
        self._shadows = self.own(ShadowPass(self._gpu, self._models))
        self._particles = self.own(ParticlePass(self._gpu))
        self._post = self.own(PostPass(self._gpu))
        self._sprites: SpriteBatch | None = None
        self._environment: EnvironmentConstants | None = None
        self._cache_key: tuple[Preset, bool] | None = None

        self.shaders.share("NoiseMap", self.own(upload_pixels(device, noise_pixels(), "noise", srgb=False, mips=False)))
        self.shaders.share("NoiseSampler", device.states.linear_wrap)
        self.shaders.share("ShadowSampler", device.states.shadow)

    @property
    def quality(self) -> str:
        """The preset: "low", "medium" or "high". Setting "auto" picks high on a GPU, and else low."""
        return self._preset.name

    @quality.setter
    def quality(self, quality: str) -> None:
        self._preset = choose_preset(quality, self.device)

    def render(self, draw: DrawList) -> None:
        context, back_buffer = self.device.context, self._swap_chain.back_buffer
        self._lap_began = perf_counter()
        frame = Frame(draw, self._current_environment(draw), back_buffer.size)
        self._gpu.cache.sweep()
        self._gpu.models.sweep()
        context.clear_state()
        self.shaders.set_frame(frame.constants() | light_constants(frame))
        self._models.gather(frame)
        self._lap("gather")
        if frame.derived.has_shadows and any(
            (draw.models, draw.crowds, draw.sceneries, draw.terrains, draw.grasses, draw.waters)
        ):
            self._shadows.draw(frame)
        self._lap("shadows")
        scene = self._post.begin(frame, back_buffer)
        self._draw_scene(frame)
        self._lap("scene")
        self._post.finish(frame, scene, back_buffer)
        self._lap("post")
        context.label = "sprites"
        context.om_set_render_targets([back_buffer])
        if self._sprites is None and len(draw.sprites):
            self._sprites = self.own(SpriteBatch(self.device, self.shaders.stock("sprite.fx").effect))
        if self._sprites is not None:
            self._sprites.draw(draw.sprites, frame.size)
        self._lap("sprites")

    def release(self) -> None:
        super().release()
        mark_freed(self, "the renderer")

    def _draw_scene(self, frame: Frame) -> None:
        """What hides most goes first, so that the depth test spares the pixels behind it."""
        gpu, draw = self._gpu, frame.draw
        models = self._models.cull(frame)
        self._models.draw_opaque(frame, models.near)
        for grass in draw.grasses:
            draw_grass(gpu, frame, grass)
        for terrain, material in draw.terrains:
            draw_terrain(gpu, frame, terrain, material)
        gpu.flush_if_software()
        self._models.draw_opaque(frame, models.far)
        if frame.environment.sky:
            draw_sky(gpu, frame)
        for water in draw.waters:
            draw_water(gpu, frame, water)
        self._models.draw_translucent(frame, models)
        self._particles.draw_particles(frame)
        self._particles.draw_lines(frame)

    def _current_environment(self, draw: DrawList) -> EnvironmentConstants:
        if self._environment is None or not self._environment.follows(draw.environment, self._preset):
            self._environment = EnvironmentConstants(draw.environment, self._preset)
            self.shaders.set_frame(self._environment.constants)
            self._refresh_cache(self._preset, draw.environment.srgb)
        return self._environment

    def _refresh_cache(self, preset: Preset, srgb: bool) -> None:
        """Textures, samplers and grass are made for one preset and one colour space."""
        if self._cache_key != (preset, srgb):
            self._cache_key = preset, srgb
            self._gpu.cache.release()
            self._gpu.models.release()
            self.shaders.share("WrapSampler", sampler(self.device, preset))
            self.shaders.share("ClampSampler", sampler(self.device, preset, Address.CLAMP, Address.CLAMP))

    def _lap(self, name: str) -> None:
        began, self._lap_began = self._lap_began, perf_counter()
        self.pass_seconds[name] = self._lap_began - began
