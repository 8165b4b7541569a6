"""A cache of static scenery's shadows, from which each frame's shadow map is copied.

Light space is cut into tiles. Those under the shadow map are stored in one toroidally addressed texture, so a moving
camera draws only the newly covered tiles.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from pyglm import glm

from engine.d3d import Bind, Box, Device, Format, Texture2D, Texture2DDesc
from engine.render.passes.frame import Frame
from engine.render.view import frustum_planes

_TILES_PER_MAP = 4
_TILES_PER_STORE = _TILES_PER_MAP + 1  # the map seldom begins at the edge of a tile


class Cascade(NamedTuple):
    """A square of light space, snapped to texels so that shadow edges do not shimmer."""

    sun_view: glm.mat4
    texel: float
    left: int
    top: int
    """Rows count downwards, as in a texture."""
    size: int

    @staticmethod
    def around(sun_view: glm.mat4, point: glm.vec3, radius: float, size: int) -> Cascade:
        texel = 2 * radius / size
        x, y, _ = sun_view * point / texel
        return Cascade(sun_view, texel, round(x) - size // 2, -round(y) - size // 2, size)

    @property
    def radius(self) -> float:
        return self.size * self.texel / 2

    @property
    def centre(self) -> tuple[float, float]:
        return self.left * self.texel + self.radius, -self.top * self.texel - self.radius

    def view(self) -> tuple[glm.mat4, list[glm.vec4]]:
        """Its view-projection matrix, and its four side planes."""
        (x, y), zoom = self.centre, 1 / self.radius
        matrix = glm.scale(glm.vec3(zoom, zoom, 1)) * glm.translate(glm.vec3(-x, -y, 0)) * self.sun_view
        return matrix, frustum_planes(matrix)[:4]


class ShadowCache:
    def __init__(self, device: Device, draw: Callable[[Frame, Cascade], None]) -> None:
        """`draw` draws a cascade's static casters into the bound target."""
        self._device = device
        self._draw = draw
        self._textures: tuple[Texture2D, Texture2D] | None = None
        self._tile_in_slot: dict[tuple[int, int], tuple[int, int]] = {}  # the tile that each slot of the store holds
        self._corner: tuple[int, int] | None = None
        self._key: object = None
        self._changes = 0  # consecutive frames in which the key has changed

    def copy(self, frame: Frame, cascade: Cascade, version: object, target: Texture2D) -> bool:
        """Copy the cascade's static shadows to `target`. `version` must change whenever `draw`'s output would.

        While it or the sun changes on every frame, caching gains nothing, and this returns False.
        """
        if (key := (cascade.sun_view, cascade.texel, version)) == self._key:
            self._changes = 0
        else:
            self._key, self._tile_in_slot, self._corner = key, {}, None
            self._changes += 1
            if self._changes > 1:
                return False

        tile = cascade.size // _TILES_PER_MAP
        store, scratch = self._textures = self._textures or (self._make(tile * _TILES_PER_STORE), self._make(tile))
        if (corner := (cascade.left // tile, cascade.top // tile)) != self._corner:
            self._refresh(frame, cascade._replace(size=tile), corner, store, scratch)
            self._corner = corner
        copy = self._device.context.copy_subresource_region
        for (x, left, right), (y, top, bottom) in product(
            _wrapped_ranges(cascade.left, cascade.size, store.width),
            _wrapped_ranges(cascade.top, cascade.size, store.width),
        ):
            copy(target, 0, x, y, 0, store, 0, Box(left, top, 0, right, bottom, 1))
        return True

    def release(self) -> None:
        for texture in self._textures or ():
            texture.release()
        self._textures, self._key, self._changes = None, None, 0

    def _refresh(
        self, frame: Frame, tile: Cascade, corner: tuple[int, int], store: Texture2D, scratch: Texture2D
    ) -> None:
        """Each tile is drawn to a scratch texture and copied, since a clear affects a whole target."""
        context, size = self._device.context, tile.size
        for column, row in product(*(range(first, first + _TILES_PER_STORE) for first in corner)):
            x, y = column % _TILES_PER_STORE, row % _TILES_PER_STORE
            if self._tile_in_slot.get((x, y)) != (column, row):
                context.om_set_render_targets([], scratch)
                context.clear_depth_stencil_view(scratch, 1.0, None)
                self._draw(frame, tile._replace(left=column * size, top=row * size))
                context.copy_subresource_region(store, 0, x * size, y * size, 0, scratch)
                self._tile_in_slot[x, y] = column, row

    def _make(self, size: int) -> Texture2D:
        desc = Texture2DDesc(size, size, Format.D32_FLOAT, Bind.DEPTH_STENCIL, label="still shadows")
        return self._device.create_texture2d(desc)


def _wrapped_ranges(start: int, length: int, period: int) -> list[tuple[int, int, int]]:
    """Cut a range where it wraps round. Give each piece's offset in the range, and its two ends in the period."""
    first = start % period
    if first + length <= period:
        return [(0, first, first + length)]
    return [(0, first, period), (period - first, 0, first + length - period)]
