"""Scenes, and the stack that they live on."""

from __future__ import annotations

import copy
from collections.abc import Callable, Generator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, TypeVar

from msgspec import Struct, field

from engine.base.arguments import check_finite, check_type
from engine.base.errors import EngineError, log, suggest
from engine.base.internal import Internal, internal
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
    """Whether the scenes beneath an overlay are paused. Those beneath any other scene always are."""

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
        """Called before the scene's resources are released."""

    def hashed_state(self) -> object:
        """What the state hash covers of this scene: by default, its attributes with no leading underscore."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def own(self, resource: R) -> R:
        """Release `resource`, such as an object made on the device, when this scene leaves."""
        self.owner.scene.scope_of(self).adopt(resource.release)
        return resource


SceneFactory = Callable[..., Scene]

_MISTAKEN_HOOKS = {
    "enter": ("setup", "on_enter"),
    "step": ("update", "on_update"),
    "draw": ("render", "on_draw"),
    "exit": ("on_exit",),
}
"""Other engines' names for each hook."""


def _check_hooks(scene: Scene) -> None:
    """Report an attribute that shadows a hook, such as a maze's `self.exit`, and a hook that is misnamed."""
    for name, value in vars(scene).items():
        if callable(vars(Scene).get(name)) and not callable(value):
            raise TypeError(f"{type(scene).__name__} sets self.{name}, which hides Scene.{name}(); rename it")
    kind = type(scene)
    for hook, names in _MISTAKEN_HOOKS.items():
        if getattr(kind, hook) is getattr(Scene, hook):
            for name in filter(lambda name: callable(getattr(kind, name, None)), names):
                log.warning("%s has %s() but no %s(), which is what the engine calls", kind.__name__, name, hook)


class _Entry(Struct, eq=False):
    name: str
    scene: Scene
    scope: Scope = field(default_factory=Scope)
    drawn: bool = False


class _Change(Struct, frozen=True, eq=False):
    kind: Literal["push", "replace", "pop"]
    incoming: _Entry | None
    fade: float
    scope: Scope
    call: object
    """With `scope`, identifies the requester: see `Scopes.call`."""

    def kept(self, stack: list[_Entry]) -> list[_Entry]:
        """The scenes that stay. If the caller is not on the stack, `replace` takes the top scene."""
        scopes = [entry.scope for entry in stack]
        if self.kind == "replace" and self.scope in scopes:
            return stack[: scopes.index(self.scope)]
        return stack[:] if self.kind == "push" else stack[:-1]

    def repeats(self, earlier: _Change) -> bool:
        """Whether this duplicates a pending request from another call. Pushes with no fade may be deliberate."""
        mine, other = ((each.kind, each.scope, each.incoming and each.incoming.name) for each in (self, earlier))
        return mine == other and self.call is not earlier.call and (self.kind != "push" or earlier.fade > 0)


class StackStatus(Struct):
    """All that the loop needs to know of the scenes."""

    world_paused: bool = False
    """Whether an overlay pauses all that is visible."""
    quitting: bool = False
    emptied: bool = False
    """Whether the last scene has left."""
    has_freed_a_scene: bool = False
    """Set when a scene that is no overlay leaves. The loop resets it."""


class SceneMgr(Manager):
    """Changes to the stack apply between steps, in the order in which they were asked for.

    While one waits for a fade or a load, scenes are drawn but not stepped. A scene that is leaving cannot ask again.
    """

    status: Internal[StackStatus]

    def __init__(self, scopes: Scopes, owner: Owner, factories: Mapping[str, SceneFactory]) -> None:
        super().__init__(scopes)
        self._owner = owner
        self._factories = dict(factories)
        self._stack: list[_Entry] = []
        self._changes: list[_Change] = []  # the first may be in progress
        self._transition: Generator[None] | None = None
        self._running = self._swapping = False
        self.status = StackStatus()
        self.clear()

    def push(self, scene: Scene | str, *arguments: object, fade: float = 0.0) -> None:
        """Put a scene on top, or the game's scene of that name, made with `arguments`.

        `fade` is the seconds out to black and back in.
        """
        self._request("push", self._entry(scene, arguments), fade)

    def replace(self, scene: Scene | str, *arguments: object, fade: float = 0.0) -> None:
        """Swap the calling scene, with all above it, for another. Outside a scene's code, swap the top scene.

        Assets that the new one asks for in `load` are not read again.
        """
        self._request("replace", self._entry(scene, arguments), fade)

    def pop(self, *, fade: float = 0.0) -> None:
        """Remove the top scene. The game ends when none is left."""
        self._request("pop", None, fade)

    def quit(self) -> None:
        """End the game after this step."""
        self.status.quitting = True

    @property
    def current(self) -> Scene | None:
        return self._stack[-1].scene if self._stack else None

    @property
    def names(self) -> tuple[str, ...]:
        """The stack from the bottom up. A scene that the game does not list goes by its class's name."""
        return tuple(entry.name for entry in self._stack)

    @property
    def changing(self) -> bool:
        return bool(self._changes)

    @property
    def progress(self) -> float | None:
        """How much of the next scene has loaded, from 0 to 1, or `None` if none is loading."""
        return self._owner.data.progress if self._loading else None

    def clear(self) -> None:
        """Have every scene leave at once, from the top down."""
        if self._running:
            raise EngineError("a scene cannot clear the stack that it runs on; use pop(), replace() or quit()")
        transition, self._transition = self._transition, None
        try:
            cancel = [transition.close] if transition else []
            run_all([*cancel, *[self._leave] * len(self._stack)], "closing the scenes")
        finally:
            self._changes.clear()
            self._last_name: str | None = None
            self.status.quitting = self.status.emptied = self._loading = False
            self._fade_level = self._fade_rate = 0.0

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

    def _request(self, kind: Literal["push", "replace", "pop"], incoming: _Entry | None, fade: float) -> None:
        change = _Change(kind, incoming, check_finite("fade", fade), self._scopes.current, self._scopes.call)
        if change.call is None or not self._is_redundant(change):
            self._changes.append(change)
            self.status.emptied = False

    @property
    def _pending(self) -> list[_Change]:
        """The changes that have yet to alter the stack. So `exit` and `enter` may ask for more."""
        return self._changes[1:] if self._swapping else self._changes

    def _is_redundant(self, change: _Change) -> bool:
        """One method or callback may ask for several changes, such as `pop` and then `replace`."""
        if any(earlier.call is change.call for earlier in self._changes):
            return False
        stack = self._stack
        for earlier in self._pending:
            kept = earlier.kept(stack)
            if change.repeats(earlier) or any(entry.scope is change.scope for entry in stack[len(kept) :]):
                return True
            stack = [*kept, earlier.incoming] if earlier.incoming else kept
        return False

    @internal
    def apply_changes(self) -> None:
        """Apply the requested changes until one has to wait for a fade or a load."""
        try:
            while self._changes:
                self._transition = transition = self._transition or self._apply(self._changes[0])
                try:
                    next(transition)
                    return
                except StopIteration:
                    self._transition = None
                except BaseException:
                    self._transition, self._fade_level, self._loading = None, 0.0, False
                    raise
        finally:
            self._update_flags()  # also when nothing was asked for, since a scene may change `overlay` and `pauses`
            self.status.emptied = self._last_name is not None and not self._stack and not self._changes

    def _apply(self, change: _Change) -> Generator[None]:
        """Yields whenever it has to wait for a later step."""
        incoming = change.incoming
        try:
            if change.fade > 0:
                self._fade_rate = 2 / change.fade
                while self._fade_level < 1 and self._stack:
                    yield
                self._fade_level = 1.0
            if incoming:
                yield from self._load(incoming)
                if self._owner.data.has_failed(incoming.scope):  # a step has raised the reason already
                    incoming.scope.close()
                    return
            self._swapping = True
            run_all([self._leave] * (len(self._stack) - len(change.kept(self._stack))), "leaving the scenes")
            if incoming:
                self._enter(incoming)
        except BaseException:
            if incoming:
                incoming.scope.close()
            raise
        finally:
            del self._changes[0]
            self._fade_rate, self._swapping = -abs(self._fade_rate), False

    def _load(self, entry: _Entry) -> Generator[None]:
        if any(other.scene is entry.scene for other in self._stack):
            raise EngineError(f"this {entry.name!r} scene is on the stack already; make a new one")
        entry.scene.owner, entry.scope.overlay = self._owner, entry.scene.overlay
        already = self._owner.data.pending
        self._call(entry, entry.scene.load)
        self._loading = self._owner.data.pending > already
        while self._loading and self._owner.data.pending:
            yield
        self._loading = False

    def _enter(self, entry: _Entry) -> None:
        self._stack.append(entry)
        self._update_flags()
        try:
            self._call(entry, entry.scene.enter)
            _check_hooks(entry.scene)
        except BaseException:
            self._remove_top()
            raise

    def _leave(self) -> None:
        entry = self._stack[-1]
        self._last_name = entry.name
        self.status.has_freed_a_scene |= not entry.scene.overlay
        call_exit = partial(self._call, entry, entry.scene.exit)
        run_all([call_exit, entry.scope.close, self._remove_top], f"leaving the scene {entry.name!r}")

    def _remove_top(self) -> None:
        self._stack.pop()
        self._update_flags()

    def _update_flags(self) -> None:
        paused = hidden = world_paused = False
        for entry in reversed(self._stack):
            entry.scope.paused, entry.scope.hidden = paused, hidden
            hidden = hidden or not entry.scene.overlay
            world_paused = world_paused or (entry.scene.pauses and not hidden)
            paused = hidden or world_paused
        self.status.world_paused = world_paused
        self._scopes.stack = [entry.scope for entry in self._stack]

    def _call(self, entry: _Entry, method: Callable[..., object], *arguments: object) -> None:
        self._running = True
        try:
            with self._scopes.using(entry.scope):
                method(*arguments)
        finally:
            self._running = False

    @internal
    def scope_of(self, scene: Scene) -> Scope:
        for entry in (*self._stack, *(change.incoming for change in self._changes[:1])):
            if entry and entry.scene is scene:
                return entry.scope
        raise EngineError(f"this {type(scene).__name__} has left the stack, and can own nothing")

    @internal
    def call_beneath(self, scene: Scene, callback: Callable[[], object]) -> None:
        """Run a menu's callback as the scene under that menu, if there is one."""
        index = [entry.scope for entry in self._stack].index(self.scope_of(scene))
        with self._scopes.using(self._stack[max(index - 1, 0)].scope):
            callback()

    @property
    @internal
    def scenes(self) -> list[Scene]:
        """From the bottom up."""
        return [entry.scene for entry in self._stack]

    @property
    @internal
    def latest_name(self) -> str | None:
        """The top scene's name, or that of the last one to leave."""
        return self._stack[-1].name if self._stack else self._last_name

    def fixed_update(self, dt: float) -> None:
        if self._fade_rate:
            self._fade_level = min(max(self._fade_level + self._fade_rate * dt, 0.0), 1.0)
        if self._transition is None and not self.status.quitting:
            for entry in self._stack:
                if not entry.scope.paused:
                    self._scopes.stepping = entry.scope
                    try:
                        self._call(entry, entry.scene.step, self._owner.time.dt)
                    finally:
                        self._scopes.stepping = None

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        for entry in self._stack:
            if entry.scope.hidden:
                continue
            if not entry.drawn:  # restore the environment when the scene leaves
                entry.scope.adopt(partial(setattr, draw, "environment", copy.copy(draw.environment)))
                entry.drawn = True
            self._call(entry, entry.scene.draw, draw, 1.0 if entry.scope.paused else alpha)

    def submit_overlay(self, draw: DrawList) -> None:
        """The fade and the loading bar."""
        width, height = draw.size
        if self._fade_level:
            draw.sprites.rect((0, 0, width, height), (0, 0, 0, self._fade_level))
        if (progress := self.progress) is not None:
            left, top, length, thickness = width * 0.3, height * 0.9, width * 0.4, max(height * 0.008, 2)
            draw.sprites.rect((left, top, length, thickness), (1, 1, 1, 0.2))
            draw.sprites.rect((left, top, length * progress, thickness), (1, 1, 1, 0.9))

    def hash_state(self, state: StateHash) -> None:
        state.add(self.names, self._fade_level, self._fade_rate, self._loading, self.status.quitting)
        state.add([(change.kind, change.incoming and change.incoming.name, change.fade) for change in self._changes])
        state.add([entry.scene.hashed_state() for entry in self._stack])
