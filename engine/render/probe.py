"""Reflection probes."""

from __future__ import annotations

from engine.base.arguments import check_all_finite
from engine.base.attributes import StrictAttributes
from engine.base.internal import Internal
from engine.render.arrays import Vector

MAX_PROBES = 16  # as environment.hlsli has it


class ReflectionProbe(StrictAttributes):
    """A box, such as a room, inside which reflections and ambient light come from what is seen from its centre.

    Make it once and pass it to `DrawList.probe` on every frame. It is captured when it is first drawn.
    """

    version: Internal[int]

    def __init__(self, center: Vector, size: Vector) -> None:
        check_all_finite(center=center, size=size)
        self._center, self._size = tuple(map(float, center)), tuple(map(float, size))
        if len(self._center) != 3 or len(self._size) != 3 or min(self._size) <= 0:
            raise ValueError(
                f"a probe needs a centre (x, y, z) and three sides above 0, not {self._center} and {self._size}"
            )
        self.version = 0

    @property
    def center(self) -> tuple[float, ...]:
        return self._center

    @property
    def size(self) -> tuple[float, ...]:
        return self._size

    def refresh(self) -> None:
        """Capture it again in the next frame, as when the room's lights have changed."""
        self.version += 1
