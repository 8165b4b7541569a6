"""A cache that grows to hold what one frame uses."""

from collections.abc import Callable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MAX_GROWTH = 32  # for a program that never ends a frame


class FrameCache(dict[K, V]):
    """`cache[key]` is `make(key)`, memoised in two generations.

    A least-recently-used cache misses every time once a frame asks for more than it holds. This one starts a new
    generation only between frames, so whatever the latest frame used is still there.
    """

    def __init__(self, make: Callable[[K], V], size: int) -> None:
        self._make, self._size = make, size
        self._old: dict[K, Any] = {}

    def __missing__(self, key: K) -> V:
        if len(self) >= _MAX_GROWTH * self._size:
            self.end_frame()
        value: V = self._old.pop(key) if key in self._old else self._make(key)
        self[key] = value
        return value

    def end_frame(self) -> None:
        if len(self) >= self._size:
            self._old = self.copy()
            self.clear()
