"""The main camera, and split screen."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from engine.base.internal import internal
from engine.base.lifetime import Scopes, Subscription, mark_freed
from engine.managers.camera.camera import Camera, Ray
from engine.managers.manager import Manager
from engine.render.sprites import Rect

if TYPE_CHECKING:
    from engine.base.lifetime import Scope
    from engine.base.state import StateHash
    from engine.managers.map import MapMgr
    from engine.render.draw_list import DrawList


class _Split(NamedTuple):
    cameras: list[Camera]
    side_by_side: bool
    subscription: Subscription


class CameraMgr(Camera, Manager):
    """The main camera, which can share the screen with others."""

    def __init__(self, scopes: Scopes, map: MapMgr) -> None:
        self._size = (1280, 720)
        self._splits: dict[Scope, _Split] = {}
        super().__init__(scopes, map, lambda: self._viewports(self._size)[0])

    def clear(self) -> None:
        self._end_splits()
        self._reset()

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height in pixels. A window of no size keeps the last that it had."""
        return self._size

    def split(self, count: int, *, side_by_side: bool = False) -> list[Camera]:
        """Split screen: divide the picture among this camera and new ones, until the scene leaves or splits it again.

        Two lie one above the other, unless `side_by_side`. With three the first has a half, and four are quarters.
        """
        if count not in range(1, 5):
            raise ValueError(f"the screen splits into 1 to 4 parts, not {count!r}")
        scope = self._scopes.current
        if scope in self._splits:
            self._splits[scope].subscription.release()
        parts = (partial(self._part, count, side_by_side, index) for index in range(1, count))
        cameras = [self, *(Camera(self._scopes, self._map, part) for part in parts)]
        self._splits[scope] = _Split(cameras, side_by_side, self._scoped(lambda: self._end_split(scope)))
        return list(cameras)

    def ray(self, pixel: Iterable[float]) -> Ray:
        """Return the ray through a place on the screen, in pixels from the top left, of the camera that draws there."""
        place = list(pixel)
        return Camera.ray(next((each for each in self.on_screen if each.viewport.contains(place)), self), place)

    # For the runtime

    @property
    @internal
    def on_screen(self) -> list[Camera]:
        return split.cameras if (split := self._split) else [self]

    @internal
    def resize(self, size: tuple[int, int]) -> None:
        if min(size) > 0:  # a minimised window keeps the shape that it had
            self._size = size

    def fixed_update(self, dt: float) -> None:
        for camera in self.on_screen:
            camera.advance(dt)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        cameras, viewports = self.on_screen, self._viewports(draw.size if min(draw.size) > 0 else self._size)
        views = [
            (camera.shown_view(alpha, viewport.width / viewport.height), viewport)
            for camera, viewport in zip(cameras, viewports, strict=True)
        ]
        draw.view = views[0][0]
        draw.split_views = views if len(views) > 1 else ()

    def hash_state(self, state: StateHash) -> None:
        super().hash_state(state)
        for split in self._splits.values():
            for camera in split.cameras[1:]:
                camera.hash_state(state)

    def shut_down(self) -> None:
        """Not `clear`, which would ask the map for a first pose."""
        self._end_splits()

    @property
    def _split(self) -> _Split | None:
        """That of the highest scene that has one and is not hidden."""
        if self._splits:
            for scope in (*reversed(self._scopes.stack), self._scopes.program):
                if scope in self._splits and self._scopes.can_reach(scope):
                    return self._splits[scope]
        return None

    def _viewports(self, size: tuple[int, int]) -> list[Rect]:
        split = self._split
        return _divide(size, len(split.cameras), split.side_by_side) if split else [Rect(0, 0, *size)]

    def _part(self, count: int, side_by_side: bool, index: int) -> Rect:
        return _divide(self._size, count, side_by_side)[index]

    def _end_split(self, scope: Scope) -> None:
        for number, camera in enumerate(self._splits.pop(scope).cameras[1:], 2):
            mark_freed(camera, f"camera {number} of a split screen")

    def _end_splits(self) -> None:
        for split in list(self._splits.values()):
            split.subscription.release()


def _divide(size: tuple[int, int], count: int, side_by_side: bool) -> list[Rect]:
    parts = [Rect(0, 0, *size)]
    if count > 1:
        parts = _halves(parts[0], side_by_side)
    if count > 2:
        first, second = parts
        parts = [*(_halves(first, not side_by_side) if count > 3 else [first]), *_halves(second, not side_by_side)]
    return parts


def _halves(rect: Rect, side_by_side: bool) -> list[Rect]:
    """In whole pixels, and never empty."""
    x, y, width, height = rect
    if side_by_side:
        return [Rect(x, y, max(width // 2, 1), height), Rect(x + width // 2, y, width - width // 2, height)]
    return [Rect(x, y, width, max(height // 2, 1)), Rect(x, y + height // 2, width, height - height // 2)]
