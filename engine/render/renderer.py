"""Draws a draw list into the back buffer, pass after pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter

from engine.base.lifetime import retire
from engine.d3d import Address, Device, SwapChain
from engine.render.draw_list import DrawList
from engine.render.gpu.objects import Owner
from engine.render.gpu.textures import noise_pixels, sampler, upload_pixels
from engine.render.passes.frame import Frame
from engine.render.passes.grass import draw_grass
from engine.render.passes.instances import Instances
from engine.render.passes.models import ModelPass
from engine.render.passes.painter import Painter
from engine.render.passes.post import PostPass
from engine.render.passes.shadows import ShadowPass
from engine.render.passes.sky import draw_sky
from engine.render.passes.streaks import StreakPass
from engine.render.passes.terrain import draw_terrain, draw_terrain_shadow
from engine.render.passes.water import draw_water
from engine.render.quality import Preset, choose_preset
from engine.render.sprite_batch import SpriteBatch


class Renderer(Owner):
    """`find` turns the name of one of the game's shaders into its path."""

    def __init__(
        self, device: Device, swap_chain: SwapChain, find: Callable[[str], Path], quality: str = "auto"
    ) -> None:
        super().__init__(device)
        self.quality = quality
        self.pass_seconds: dict[str, float] = {}
        """What each pass of the latest frame cost this thread."""
        self._swap_chain = swap_chain
        self._painter = self.own(Painter(device, find))
        self.shaders = self._painter.shaders
        self._models = self.own(ModelPass(self._painter))
        self._shadows = self.own(ShadowPass(self._painter))
        self._streaks = self.own(StreakPass(self._painter))
        self._post = self.own(PostPass(self._painter))
        self._sprites: SpriteBatch | None = None
        self._copies_suit: tuple[Preset, bool] | None = None

        self.shaders.share("NoiseMap", self.own(upload_pixels(device, noise_pixels(), "noise", srgb=False, mips=False)))
        self.shaders.share("NoiseSampler", device.states.linear_wrap)
        self.shaders.share("ShadowSampler", device.states.shadow)

    @property
    def quality(self) -> str:
        """The preset: "low", "medium" or "high". Setting "auto" picks high on a GPU, and else low."""
        return self._preset.name

    @quality.setter
    def quality(self, quality: str) -> None:
        has_gpu = self.device.driver == "gl" and not self.device.is_software
        self._preset = choose_preset(quality, has_gpu=has_gpu)

    def render(self, draw: DrawList) -> None:
        context, back_buffer = self.device.context, self._swap_chain.back_buffer
        with self._timing("gather"):
            frame = Frame(draw, self._preset, back_buffer.size)
            self._refresh_copies(frame)
            context.clear_state()
            self.shaders.set_frame(frame.constants())
            instances = self._models.gather(frame)
        with self._timing("shadows"):
            if frame.has_shadows and (draw.models or draw.crowds or draw.terrains or draw.grasses or draw.waters):
                self._draw_shadows(frame, instances)
        with self._timing("scene"):
            scene = self._post.begin(frame, back_buffer)
            self._draw_scene(frame, instances)
        with self._timing("post"):
            self._post.finish(frame, scene, back_buffer)
        with self._timing("sprites"):
            context.om_set_render_targets([back_buffer])
            if self._sprites is None and len(draw.sprites):
                self._sprites = self.own(SpriteBatch(self.device, self.shaders.stock("sprite.fx").effect))
            if self._sprites is not None:
                self._sprites.draw(draw.sprites, frame.size)

    def release(self) -> None:
        super().release()
        retire(self, "the renderer")

    def _draw_shadows(self, frame: Frame, instances: Instances) -> None:
        for planes in self._shadows.cascades(frame):
            self._models.draw_shadows(frame, instances, planes)
            if frame.preset.rich_terrain:
                for terrain, _ in frame.draw.terrains:
                    draw_terrain_shadow(self._painter, frame, terrain, planes)

    def _draw_scene(self, frame: Frame, instances: Instances) -> None:
        """What hides most goes first, so that the depth test spares the pixels behind it."""
        painter, draw = self._painter, frame.draw
        translucent = self._models.draw_solid(frame, instances)
        for grass in draw.grasses:
            draw_grass(painter, frame, grass)
        for terrain, material in draw.terrains:
            draw_terrain(painter, frame, terrain, material)
        if frame.environment.sky:
            draw_sky(painter, frame)
        for water in draw.waters:
            draw_water(painter, frame, water)
        self._models.draw_translucent(frame, *translucent)
        self._streaks.draw_particles(frame)
        self._streaks.draw_lines(frame)

    def _refresh_copies(self, frame: Frame) -> None:
        """Textures, samplers and grass are made for one preset and one colour space."""
        if self._copies_suit != (frame.preset, frame.environment.srgb):
            self._copies_suit = frame.preset, frame.environment.srgb
            self._painter.copies.release()
            self.shaders.share("WrapSampler", sampler(self.device, frame.preset))
            self.shaders.share("ClampSampler", sampler(self.device, frame.preset, Address.CLAMP, Address.CLAMP))
        self._painter.copies.sweep()

    @contextmanager
    def _timing(self, name: str) -> Iterator[None]:
        start = perf_counter()
        yield
        self.pass_seconds[name] = perf_counter() - start
