"""Scenes, and the stack that they live on."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from engine.base.arguments import check_type
from engine.base.errors import EngineError, log, suggest
from engine.base.internal import internal
from engine.base.lifetime import Releasable, Scope, Scopes, run_all
from engine.managers.manager import Manager

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.owner import Owner
    from engine.render.draw_list import DrawList


R = TypeVar("R", bound=Releasable)


class Scene:
    """One screen of a game. Override what you need.

    All that a scene acquires from the managers in these methods is released when it leaves.
    """

    overlay: bool = False
    """Whether the scenes beneath stay visible."""
    pauses: bool = True
    """Whether the scenes beneath an overlay stand still. Those beneath any other scene always do."""
    _scope: Scope

    @cached_property
    def owner(self) -> Owner:
        """The managers. It is set before `load`."""
        raise AttributeError("a scene has no owner before it is loaded; do this in `enter`, not in `__init__`")

    def load(self) -> None:
        """Start background loads. `enter` follows once they are done."""

    def enter(self) -> None:
        """Set the scene up."""

    def step(self, dt: float) -> None:
        """Play one fixed step. `dt` is game time, so it is 0 while time is paused or stopped."""

    def draw(self, draw: DrawList, alpha: float) -> None:
        """Submit what the managers do not, `alpha` of the way from the previous step to the latest."""

    def exit(self) -> None:
        """Say goodbye, while all that the scene acquired is still there."""

    def hashed_state(self) -> object:
        """What the state hash covers of this scene: by default, the plain data in its public attributes."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def own(self, resource: R) -> R:
        """Release `resource`, such as an object made on the device, when this scene leaves."""
        self._scope.adopt(resource.release)
        return resource


SceneFactory = Callable[..., Scene]

_HOOKS_ELSEWHERE = {
    "enter": ("setup", "on_enter"),
    "step": ("update", "on_update"),
    "draw": ("render", "on_draw"),
    "exit": ("on_exit",),
}
"""What other engines call them."""


def _check_hooks(scene: Scene) -> None:
    """A maze may well set `self.exit`, which would fail only as the scene leaves. An `update` would just not run."""
    for name, value in vars(scene).items():
        if callable(vars(Scene).get(name)) and not callable(value):
            raise TypeError(f"{type(scene).__name__} sets self.{name}, which hides Scene.{name}(); rename it")
    kind = type(scene)
    for hook, names in _HOOKS_ELSEWHERE.items():
        if getattr(kind, hook) is getattr(Scene, hook):
            for name in filter(lambda name: callable(getattr(kind, name, None)), names):
                log.warning("%s has %s() but no %s(), which is what the engine calls", kind.__name__, name, hook)


@dataclass(eq=False)
class _Entry:
    name: str
    scene: Scene
    scope: Scope = field(default_factory=Scope)
    drawn: bool = False


@dataclass(frozen=True)
class _Change:
    pops: bool
    arrival: _Entry | None
    fade: float


class SceneMgr(Manager):
    """Changes to the stack apply between steps, in the order in which they were asked for.

    While one waits for a fade or a load, scenes are drawn but not stepped, so none can ask for it twice.
    """

    def __init__(self, scopes: Scopes, owner: Owner, factories: Mapping[str, SceneFactory]) -> None:
        super().__init__(scopes)
        self._owner = owner
        self._factories = dict(factories)
        self._stack: list[_Entry] = []
        self._changes: deque[_Change] = deque()
        self._change: Generator[None] | None = None
        self._running = False
        self.clear()

    def push(self, scene: Scene | str, *arguments: object, fade: float = 0.0) -> None:
        """Put a scene on top, or the game's scene of that name, made with `arguments`.

        `fade` is the seconds out to black and back in.
        """
        self._changes.append(_Change(False, self._entry(scene, arguments), fade))

    def replace(self, scene: Scene | str, *arguments: object, fade: float = 0.0) -> None:
        """Swap the top scene for another. Assets that the new one asks for in `load` are not read again."""
        self._changes.append(_Change(True, self._entry(scene, arguments), fade))

    def pop(self, *, fade: float = 0.0) -> None:
        """Remove the top scene. The game ends when none is left."""
        self._changes.append(_Change(True, None, fade))

    def quit(self) -> None:
        """End the game after this step."""
        self._quitting = True

    @property
    def current(self) -> Scene | None:
        return self._stack[-1].scene if self._stack else None

    @property
    def names(self) -> tuple[str, ...]:
        """The stack from the bottom up. A scene that the game does not list goes by its class's name."""
        return tuple(entry.name for entry in self._stack)

    @property
    def changing(self) -> bool:
        return self._change is not None or bool(self._changes)

    @property
    def progress(self) -> float | None:
        """How much of the next scene has loaded, from 0 to 1, or `None` if none is loading."""
        return self._owner.data.progress if self._loading else None

    def clear(self) -> None:
        """Have every scene leave at once, from the top down."""
        if self._running:
            raise EngineError("a scene cannot clear the stack that it runs on; use pop(), replace() or quit()")
        change, self._change = self._change, None
        try:
            run_all([*([change.close] if change else []), *[self._leave] * len(self._stack)], "closing the scenes")
        finally:
            self._changes.clear()
            self._last_name: str | None = None
            self._quitting = self._loading = False
            self._darkness = self._darkening = 0.0

    def _entry(self, scene: Scene | str, arguments: tuple[object, ...]) -> _Entry:
        if isinstance(scene, str):
            if scene not in self._factories:
                raise EngineError(f"there is no scene {scene!r}; {suggest(scene, self._factories)}")
            made = self._factories[scene](*arguments)
            check_type(f"the scene {scene!r}", made, Scene, "class Title(engine.Scene)")
            return _Entry(scene, made)
        if not isinstance(scene, Scene):
            raise TypeError(f"expected a Scene, as in Title(), or the name of one, not {scene!r}")
        if arguments:
            raise TypeError("this scene is made already, so it takes no arguments; for a fade, write fade=seconds")
        names = (name for name, factory in self._factories.items() if factory is type(scene))
        return _Entry(next(names, type(scene).__name__), scene)

    @internal
    def apply_changes(self) -> None:
        """Carry out changes until one has to wait."""
        while self.changing:
            self._change = change = self._change or self._carry_out(self._changes.popleft())
            try:
                next(change)
                return
            except StopIteration:
                self._change = None
            except BaseException:
                self._change, self._darkness, self._loading = None, 0.0, False
                raise

    def _carry_out(self, change: _Change) -> Generator[None]:
        """Yields whenever it has to wait for a later step."""
        if change.fade > 0:
            self._darkening = 2 / change.fade
            while self._darkness < 1 and self._stack:
                yield
            self._darkness = 1.0
        try:
            if change.arrival:
                yield from self._load(change.arrival)
                if self._owner.data.has_failed(change.arrival.scope):  # a step has raised the reason already
                    change.arrival.scope.close()
                    return
            if change.pops and self._stack:
                self._leave()
            if change.arrival:
                self._enter(change.arrival)
        except BaseException:
            if change.arrival:
                change.arrival.scope.close()
            raise
        finally:
            self._darkening = -abs(self._darkening)

    def _load(self, entry: _Entry) -> Generator[None]:
        if any(other.scene is entry.scene for other in self._stack):
            raise EngineError(f"this {entry.name!r} scene is on the stack already; make a new one")
        entry.scene.owner, entry.scene._scope = self._owner, entry.scope
        already = self._owner.data.pending
        self._call(entry, entry.scene.load)
        self._loading = self._owner.data.pending > already
        while self._loading and self._owner.data.pending:
            yield
        self._loading = False

    def _enter(self, entry: _Entry) -> None:
        self._stack.append(entry)
        self._mark_scopes()
        try:
            self._call(entry, entry.scene.enter)
            _check_hooks(entry.scene)
        except BaseException:
            self._remove_top()
            raise

    def _leave(self) -> None:
        entry = self._stack[-1]
        self._last_name = entry.name
        call_exit = partial(self._call, entry, entry.scene.exit)
        run_all([call_exit, entry.scope.close, self._remove_top], f"leaving the scene {entry.name!r}")

    def _remove_top(self) -> None:
        self._stack.pop()
        self._mark_scopes()

    def _mark_scopes(self) -> None:
        paused = hidden = False
        for entry in reversed(self._stack):
            entry.scope.paused, entry.scope.hidden = paused, hidden
            hidden = hidden or not entry.scene.overlay
            paused = paused or hidden or entry.scene.pauses

    def _call(self, entry: _Entry, method: Callable[..., object], *arguments: object) -> None:
        self._running = True
        try:
            with self._scopes.using(entry.scope):
                method(*arguments)
        finally:
            self._running = False

    @property
    @internal
    def finished(self) -> bool:
        return self._quitting or self.emptied

    @property
    @internal
    def emptied(self) -> bool:
        return self._last_name is not None and not self._stack and not self.changing

    @property
    @internal
    def latest_name(self) -> str | None:
        """The top scene's, or that of the last one to leave."""
        return self._stack[-1].name if self._stack else self._last_name

    @property
    @internal
    def pauses_world(self) -> bool:
        """Whether an overlay pauses all that is visible."""
        return any(entry.scene.overlay and entry.scene.pauses and not entry.scope.hidden for entry in self._stack)

    def fixed_update(self, dt: float) -> None:
        self._darkness = min(max(self._darkness + self._darkening * dt, 0.0), 1.0)
        if self._change is None and not self._quitting:
            for entry in self._stack:
                if not entry.scope.paused:
                    self._call(entry, entry.scene.step, self._owner.time.dt)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        for entry in self._stack:
            if entry.scope.hidden:
                continue
            if not entry.drawn:  # a scene's light and weather leave with it
                entry.scope.adopt(partial(setattr, draw, "environment", copy.copy(draw.environment)))
                entry.drawn = True
            self._call(entry, entry.scene.draw, draw, 1.0 if entry.scope.paused else alpha)

    @internal
    def draw_transition(self, draw: DrawList) -> None:
        """Goes over all else, text too."""
        width, height = draw.size
        if self._darkness:
            draw.sprites.rect((0, 0, width, height), (0, 0, 0, self._darkness))
        if (progress := self.progress) is not None:
            left, top, length, thickness = width * 0.3, height * 0.9, width * 0.4, max(height * 0.008, 2)
            draw.sprites.rect((left, top, length, thickness), (1, 1, 1, 0.2))
            draw.sprites.rect((left, top, length * progress, thickness), (1, 1, 1, 0.9))

    def hash_state(self, state: StateHash) -> None:
        state.add(self.names, self._darkness, self._darkening, self._loading, self._quitting)
        state.add([(change.pops, change.arrival and change.arrival.name, change.fade) for change in self._changes])
        for entry in self._stack:
            state.add_plain_parts(entry.scene.hashed_state())
