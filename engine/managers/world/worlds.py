"""The worlds of all scenes, which the map manager owns."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from engine.base.lifetime import Scope, ScopedSet, Scopes, Signal, Subscription, mark_freed
from engine.managers.world.pointer import Pixel, PixelRay, dispatch_pointer
from engine.managers.world.queries import MobQueries
from engine.managers.world.world import World

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.data import DataMgr
    from engine.render.draw_list import DrawList


class Worlds:
    """A scene's world is made on first use."""

    def __init__(self, scopes: Scopes, data: DataMgr) -> None:
        self.created: Signal[[World]] = Signal()
        self.mobs: MobQueries | None = None
        self._scopes, self._data = scopes, data
        self._worlds: ScopedSet[World] = ScopedSet()
        self._by_scope: dict[Scope, tuple[World, Subscription]] = {}

    def __iter__(self) -> Iterator[World]:
        return iter(self._worlds)

    @property
    def current(self) -> World:
        return self.of(self.current_scope)

    @property
    def current_scope(self) -> Scope:
        """The running scene's, or outside any scene's code the top one's. An overlay shares the world beneath it."""
        scope, stack = self._scopes.current, self._scopes.stack
        if scope is self._scopes.program and stack:
            scope = stack[-1]
        if not scope.overlay:
            return scope
        beneath = stack[: stack.index(scope)] if scope in stack else list(stack)
        while scope.overlay and scope not in self._by_scope and beneath:
            scope = beneath.pop()
        return scope

    def find(self, scope: Scope) -> World | None:
        """Unlike `of`, it makes none."""
        return self._by_scope[scope][0] if scope in self._by_scope else None

    def of(self, scope: Scope) -> World:
        if scope not in self._by_scope:
            world = World(self._scopes, scope, self._data, lambda: self.mobs)
            self._by_scope[scope] = world, scope.adopt(partial(self._release, scope))
            self._worlds.add(world, scope)
            self.created.emit(world)
        return self._by_scope[scope][0]

    def is_running(self, world: World) -> bool:
        return self._worlds.is_running(world)

    def clear(self) -> None:
        for _, lease in list(self._by_scope.values())[::-1]:
            lease.release()

    @property
    def wants_pointer(self) -> bool:
        return any(world.core.listeners.get("click") or world.core.listeners.get("hover") for world in self._worlds)

    def point(self, ray: PixelRay, position: Pixel | None, click: Pixel | None) -> None:
        for world in self._worlds.running():
            dispatch_pointer(world.core, ray, position, click)

    def fixed_update(self, dt: float) -> None:
        for world in self._worlds.running():
            world.fixed_update(dt)

    def stand_still(self) -> None:
        for world in self._worlds.running():
            world.stand_still()

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        for world, its_alpha in self._worlds.interpolated(alpha):
            world.submit_draws(draw, its_alpha)

    def hash_state(self, state: StateHash) -> None:
        for world in self._worlds:
            world.hash_state(state)

    def _release(self, scope: Scope) -> None:
        world, _ = self._by_scope[scope]
        try:
            world.core.release()
        finally:
            del self._by_scope[scope]
            self._worlds.discard(world)
            mark_freed(world, "the world of a scene that has left")
