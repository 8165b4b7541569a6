"""Prefiltered environments, for image-based lighting: one row of an atlas for a sky or a reflection probe.

A row holds octahedral maps, blurred for seven roughnesses, then the irradiance, then the table of the split-sum
approximation. One 2D texture serves any number of probes on OpenGL 3.3, which has no cube arrays.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from pyglm import glm

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.base.lifetime import Subscription
from engine.d3d import Bind, Box, RenderTargetView, RenderTargetViewDesc, Texture2D, Texture2DDesc
from engine.render import STOCK_SHADERS
from engine.render.gpu.macros import defines
from engine.render.gpu.targets import HDR
from engine.render.passes.context import PassContext
from engine.render.sprites import Rect

FACES = [
    (glm.vec3(*forward), glm.vec3(*up))
    for forward, up in (
        ((1, 0, 0), (0, 1, 0)),
        ((-1, 0, 0), (0, 1, 0)),
        ((0, 1, 0), (0, 0, -1)),
        ((0, -1, 0), (0, 0, 1)),
        ((0, 0, 1), (0, 1, 0)),
        ((0, 0, -1), (0, 1, 0)),
    )
]
"""Forward and up, for each face of a cube map."""
CUBE_SIDE = 256

_SHADER = STOCK_SHADERS / "prefilter.fx"
_BIND = Bind.RENDER_TARGET | Bind.SHADER_RESOURCE
# The layout is as environment.hlsli has it.
_ROW_HEIGHT, _LAST_BLURRED, _IRRADIANCE, _BRDF = 512, 6, 7, 8
_SAMPLES = 1, 24, 64, 160, 512, 512, 512, 512, 256  # by tile


class EnvironmentAtlas:
    def __init__(self, gpu: PassContext) -> None:
        self.rows = 0
        self._gpu = gpu
        self._texture: Texture2D | None = None
        self._used: set[int] = set()

    def allocate(self) -> tuple[int, Subscription]:
        """Return a row, and what frees it. The texture goes with the last row."""
        row = next(row for row in count() if row not in self._used)
        if row >= self.rows:
            old, self.rows = self._texture, 1 << row.bit_length()
            desc = Texture2DDesc(2 * _ROW_HEIGHT, self.rows * _ROW_HEIGHT, HDR, _BIND, label="environment atlas")
            self._texture = self._gpu.device.create_texture2d(desc)
            self._gpu.shaders.share("_EnvironmentAtlas", self._texture)
            if old is not None:
                self._gpu.context.copy_subresource_region(self._texture, 0, 0, 0, 0, old)
                old.release()
        self._used.add(row)
        return row, Subscription(lambda: self._free(row))

    def fill_from_image(self, row: int, image: Texture2D, digest: str | None) -> None:
        """Take a panorama or a cube. With a `digest` of it, the result is kept in the disk cache."""
        assert self._texture is not None
        context, top = self._gpu.context, row * _ROW_HEIGHT
        box = Box(0, top, 0, 2 * _ROW_HEIGHT, top + _ROW_HEIGHT, 1)
        key = digest, source_stamp(), _SHADER.read_bytes(), self._gpu.device.renderer
        entry = CacheEntry("environment", key) if digest else None
        if entry and (texels := entry.read()):
            context.update_subresource(self._texture, texels, box=box)
            return
        self._convert(row, image)
        if entry:
            entry.write(context.read(self._texture)[box.top : box.bottom].tobytes())

    def _convert(self, row: int, image: Texture2D) -> None:
        gpu, is_cube = self._gpu, image.desc.cube
        variant = gpu.shaders.stock("prefilter.fx", defines(SKY_CUBE=is_cube))
        mip = max(math.log2(image.width / (CUBE_SIDE if is_cube else 4 * CUBE_SIDE)), 0)
        variant.set_declared({"_SkyImage": image, "SourceMip": mip})
        with self.capture_cube(row) as faces:
            for face, (forward, up) in zip(faces, FACES, strict=True):
                variant.set_declared({"FaceForward": forward, "FaceUp": up})
                gpu.begin_full_screen("sky to cube", face)
                gpu.draw_full_screen(variant, "ToCube")

    @contextmanager
    def capture_cube(self, row: int) -> Iterator[list[RenderTargetView]]:
        """Yield the faces of a temporary cube map to draw into, then prefilter it into a row."""
        device = self._gpu.device
        desc = Texture2DDesc(
            CUBE_SIDE, CUBE_SIDE, HDR, _BIND, mip_levels=0, array_size=6, cube=True, label="environment"
        )
        with device.create_texture2d(desc) as cube:
            yield [device.create_render_target_view(cube, RenderTargetViewDesc(0, face)) for face in range(6)]
            device.context.generate_mips(cube)
            self._prefilter(cube, row)
            device.context.clear_state()

    def _prefilter(self, cube: Texture2D, row: int) -> None:
        assert self._texture is not None
        variant = self._gpu.shaders.stock("prefilter.fx")
        variant.set_declared({"Source": cube, "SceneSampler": self._gpu.device.states.linear_clamp})
        for tile, samples in enumerate(_SAMPLES):
            side = _ROW_HEIGHT >> min(tile, 4)
            area = Rect(2 * (_ROW_HEIGHT - side), row * _ROW_HEIGHT + max(tile - 4, 0) * side, side, side)
            roughness = min(tile / _LAST_BLURRED, 1) ** (4 / 3)
            values = {
                "TileSide": side,
                "TileRoughness": roughness,
                "Samples": samples,
                "IsDiffuse": tile == _IRRADIANCE,
            }
            variant.set_declared(values)
            self._gpu.begin_full_screen("prefilter", self._texture, area)
            self._gpu.draw_full_screen(variant, "Brdf" if tile == _BRDF else "Prefilter")

    def _free(self, row: int) -> None:
        self._used.remove(row)
        if not self._used and self._texture is not None:
            self._texture.release()
            self._texture, self.rows = None, 0
