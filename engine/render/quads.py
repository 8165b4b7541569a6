"""The models and materials behind billboards and decals, which the draw list makes as they are needed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from itertools import product
from typing import Any, TypeVar

import numpy as np

from engine.content.assets import Asset
from engine.content.model import Model

T = TypeVar("T")

DECAL_SHADER = "builtin/decal.fx"

_KEPT_FRAMES = 120  # so that the cells of an animation are not made again on each round


class RecentlyUsed:
    """A two-generation cache: entries that go unused for `_KEPT_FRAMES` or more are evicted."""

    def __init__(self) -> None:
        self._new: dict[Hashable, Any] = {}
        self._old: dict[Hashable, Any] = {}
        self._age = 0

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._new:
            self._new[key] = self._old[key] if key in self._old else make()
        value: T = self._new[key]
        return value

    def next_frame(self) -> None:
        self._age += 1
        if self._age % _KEPT_FRAMES == 0:
            self._new, self._old = {}, self._new


def unit_quad(source: Sequence[float], size: tuple[int, int], inset: float) -> Asset[Model]:
    """A square of 1 m that faces -z, and shows the part `source` of an image, less `inset` texels all round."""
    x, y, width, height = source
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    margin = np.sign((width, height)) * inset
    uvs = ((x, y) + margin + corners * ((width, height) - 2 * margin)) / size
    positions = np.column_stack([corners[:, 0] - 0.5, 0.5 - corners[:, 1], np.zeros(4)])
    return Asset.of(Model.from_triangles(positions, [(0, 1, 2), (0, 2, 3)], uvs=uvs), "billboard")


@cache
def inside_out_cube() -> Asset[Model]:
    """Its far faces are drawn, so a decal still shows when the camera is inside its box."""
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    triangles = np.array(faces)[:, (0, 2, 1, 0, 3, 2)].reshape(-1, 3)
    return Asset.of(Model.from_triangles(list(product((-0.5, 0.5), repeat=3)), triangles), "decal")
