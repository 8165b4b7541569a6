"""Decals that a world keeps, such as bullet holes. Each sticks to an entity, or to the world itself."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pyglm import glm

from engine.base.lifetime import is_freed
from engine.content.assets import Asset
from engine.content.image import Image
from engine.world.hierarchy import as_mat4

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.managers.world.entity import Entity
    from engine.managers.world.library import ImageLike
    from engine.render.draw_list import DrawList

MAX_DECALS = 128
_FADE_SECONDS = 1.0


class _Decal(NamedTuple):
    image: Asset[Image]
    box: glm.mat4
    """In the parent's space."""
    parent: Entity | None
    color: tuple[float, ...]
    end: float


def decal_box(point: glm.vec3, normal: glm.vec3, size: float, roll: float) -> glm.mat4:
    """The box for `DrawList.decal`. With no `roll`, the image's top is up on a wall, and towards +z on a floor."""
    top = glm.vec3(0, 0, 1) if abs(normal.y) > 0.99 else glm.vec3(0, 1, 0)
    right = glm.normalize(glm.cross(normal, top))
    frame = glm.mat4(*[*right, 0, *normal, 0, *glm.cross(right, normal), 0, *point, 1])
    return glm.scale(glm.rotate(frame, roll, glm.vec3(0, 1, 0)), glm.vec3(size, size / 2, size))


class Decals:
    """Only for the picture, so neither hashed nor saved."""

    def __init__(self, core: WorldCore) -> None:
        self._core = core
        self._decals: deque[_Decal] = deque(maxlen=MAX_DECALS)
        self._now = 0.0

    def add(
        self, image: ImageLike, box: glm.mat4, parent: Entity | None, color: tuple[float, ...], seconds: float
    ) -> None:
        if parent is not None:
            row = self._core.row_of(parent, "a decal's parent")
            if not glm.determinant(matrix := self._core.hierarchy.matrix(row)):
                return  # scaled to nothing, it has no surface
            box = glm.affineInverse(matrix) * box
        self._decals.append(_Decal(self._asset(image), box, parent, color, self._now + seconds))

    def advance(self, dt: float) -> None:
        self._now += dt

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        if not self._decals:
            return
        self._decals = deque(filter(self._lasts, self._decals), MAX_DECALS)
        parents = {decal.parent.hierarchy_row for decal in self._decals if decal.parent is not None}
        rows = list(filter(self._core.appearance.is_shown, parents))
        matrices = self._core.hierarchy.interpolated_rows(np.array(rows, np.intp), alpha)
        frames = dict(zip(rows, map(as_mat4, matrices), strict=True))
        for image, box, parent, (*rgb, opacity), end in self._decals:
            tint = *rgb, opacity * min((end - self._now) / _FADE_SECONDS, 1)
            if parent is None:
                draw.decal(image, box, tint=tint)
            elif (frame := frames.get(parent.hierarchy_row)) is not None:
                draw.decal(image, frame * box, tint=tint)

    def _asset(self, image: ImageLike) -> Asset[Image]:
        """The library frees an image that was made in code once no entity has it, so such a one is wrapped here."""
        if not isinstance(image, Image):
            return self._core.library.image(image)
        held = (decal.image for decal in self._decals if decal.image.alive and decal.image.value is image)
        return next(held, None) or Asset.of(image, "decal")

    def _lasts(self, decal: _Decal) -> bool:
        return decal.end > self._now and decal.image.alive and not (decal.parent and is_freed(decal.parent))
