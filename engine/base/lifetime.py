"""Explicit lifetimes: subscriptions, scopes, signals and use-after-free detection."""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache, wraps
from typing import Any, Generic, NoReturn, ParamSpec, Protocol, TypeVar

from engine.base.errors import FreedError
from engine.base.threads import ThreadAffinity

P = ParamSpec("P")
T = TypeVar("T")


def run_all(actions: Iterable[Callable[[], object]], doing: str) -> None:
    """Run every action, even past one that raises. Several errors come out together, as a group."""
    errors: list[BaseException] = []
    for action in actions:
        try:
            action()
        except BaseException as error:
            errors.append(error)
    if len(errors) == 1:
        raise errors[0]
    if errors:
        raise BaseExceptionGroup(f"errors while {doing}", errors)


class Releasable(Protocol):
    def release(self) -> None: ...


class Subscription:
    """Undoes one registration. Releasing it twice, or after its owner has gone, does nothing."""

    def __init__(self, undo: Callable[[], object]) -> None:
        self._undo: Callable[[], object] | None = undo
        self.active = True

    def release(self) -> None:
        undo, self._undo, self.active = self._undo, None, False
        if undo is not None:
            undo()


class Scope:
    """Owns what one scene acquired, and releases it in reverse order."""

    def __init__(self) -> None:
        # The scene manager sets these. Other managers leave the testing of them to `Scopes` and `ScopedSet`.
        self.paused = False  # nothing of it is stepped
        self.hidden = False  # also paused, and out of reach of drawing, queries, damage and events
        self.overlay = False  # the scenes beneath it stay visible
        self._held: dict[Subscription, None] = {}

    def adopt(self, undo: Callable[[], object]) -> Subscription:
        """Call `undo` when the scope closes, or sooner if the result is released."""

        def forget_and_undo() -> None:
            del self._held[subscription]
            undo()

        subscription = Subscription(forget_and_undo)
        self._held[subscription] = None
        return subscription

    def close(self) -> None:
        run_all([held.release for held in reversed(self._held)], "releasing what a scene acquired")


class Scopes:
    """Tracks the current scope, which owns whatever the running code acquires: a scene's, or else the program's."""

    def __init__(self) -> None:
        self.program = Scope()
        self.stack: list[Scope] = []
        """The scenes' scopes, from the bottom up."""
        self.affinity = ThreadAffinity("the engine")
        self.call: object = None
        """Identifies one run of a scene's method or callback. It is `None` outside any."""
        self.stepping: Scope | None = None
        """The scope of the scene whose `step` is running, if one is."""
        self._current = self.program

    @property
    def current(self) -> Scope:
        self.affinity.check()  # another thread would get whichever scene happens to be running
        return self._current

    def using(self, scope: Scope) -> AbstractContextManager[None]:
        self.affinity.check()
        return _Using(self, scope)

    def switch(self, scope: Scope, call: object) -> tuple[Scope, object]:
        """Return the scope and the call that were current."""
        outer = self._current, self.call
        self._current, self.call = scope, call
        return outer

    def can_reach(self, scope: Scope) -> bool:
        """Whether the running code may query or change what `scope` owns: its own, or a scene's that is not hidden."""
        return scope is self.current or not scope.hidden

    def bind(self, callback: Callable[P, T]) -> Callable[P, T]:
        """Wrap a game's callback, so that what it acquires belongs to the scene that registered it."""
        check_callback(callback)
        scope = self.current

        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            with self.using(scope):
                return callback(*args, **kwargs)

        return call

    def bind_visible(self, listener: Callable[P, object]) -> Callable[P, object]:
        """Like `bind`, but skipped while the scene is hidden: for listeners to what happens in the world."""
        scope, bound = self.current, self.bind(listener)
        return lambda *args, **kwargs: scope.hidden or bound(*args, **kwargs)

    def bind_running(self, callback: Callable[P, object]) -> Callable[P, object]:
        """Like `bind`, but skipped while the scene is paused: for what runs on every step."""
        scope, bound = self.current, self.bind(callback)
        return lambda *args, **kwargs: scope.paused or bound(*args, **kwargs)


class _Using:
    """A class, since every timer and callback enters one and `contextmanager` takes three times as long."""

    __slots__ = ("_outer", "_scope", "_scopes")

    def __init__(self, scopes: Scopes, scope: Scope) -> None:
        self._scopes, self._scope = scopes, scope

    def __enter__(self) -> None:
        self._outer = self._scopes.switch(self._scope, object())

    def __exit__(self, *_: object) -> None:
        self._scopes.switch(*self._outer)


class ScopedSet(Generic[T]):
    """An ordered set that knows which scope owns each item, and so which items are running or visible.

    Items may be added and removed during iteration: those added are not visited, and those removed are skipped.
    """

    def __init__(self) -> None:
        self._scopes: dict[T, Scope] = {}

    def add(self, item: T, scope: Scope) -> None:
        self._scopes[item] = scope

    def discard(self, item: T) -> None:
        self._scopes.pop(item, None)

    def scope_of(self, item: T) -> Scope:
        return self._scopes[item]

    def is_running(self, item: T) -> bool:
        return item in self._scopes and not self._scopes[item].paused

    def is_visible(self, item: T) -> bool:
        return item in self._scopes and not self._scopes[item].hidden

    def running(self) -> Iterator[T]:
        """The items to step."""
        scopes = self._scopes
        return (item for item in list(scopes) if item in scopes and not scopes[item].paused)

    def visible(self) -> Iterator[T]:
        """The items that drawing, queries, damage and events may reach."""
        scopes = self._scopes
        return (item for item in list(scopes) if item in scopes and not scopes[item].hidden)

    def interpolated(self, alpha: float) -> Iterator[tuple[T, float]]:
        """Each visible item with the alpha to draw it at, which is 1 while it is paused."""
        return ((item, 1.0 if self._scopes[item].paused else alpha) for item in self.visible())

    def __iter__(self) -> Iterator[T]:
        return filter(self._scopes.__contains__, list(self._scopes))

    def __contains__(self, item: object) -> bool:
        return item in self._scopes

    def __len__(self) -> int:
        return len(self._scopes)


class Signal(Generic[P]):
    """Calls its listeners in the order in which they subscribed."""

    def __init__(self) -> None:
        self._listeners: dict[Subscription, Callable[P, object]] = {}

    def subscribe(self, listener: Callable[P, object]) -> Subscription:
        subscription = Subscription(lambda: self._listeners.pop(subscription))
        self._listeners[subscription] = listener
        return subscription

    @property
    def has_listeners(self) -> bool:
        return bool(self._listeners)

    def clear(self) -> None:
        for subscription in list(self._listeners):
            subscription.release()

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for subscription, listener in list(self._listeners.items()):
            if subscription.active:
                listener(*args, **kwargs)


class Freed:
    """Mixed into the class of a freed object, so that live objects pay nothing for the check."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__"):  # isinstance, debuggers and test runners probe for these
            return object.__getattribute__(self, name)
        if name == "release":  # releasing what is already gone does nothing
            return lambda: None
        raise FreedError(f"{vars(self)['what']} was freed and cannot be used any more")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise FreedError(f"{vars(self)['what']} was freed and cannot be changed any more")

    def __repr__(self) -> str:
        return f"<freed: {vars(self)['what']}>"


def mark_freed(thing: Any, what: str) -> None:
    """Drop all that `thing` holds, and make any later use of it raise a `FreedError` that says `what` it was.

    Its class must not have `__slots__`.
    """
    if not is_freed(thing):
        kind: type = type(thing)
        thing.__dict__ = {"what": what}
        thing.__class__ = _freed_class(kind)


def is_freed(thing: object) -> bool:
    return isinstance(thing, Freed)


def unless_freed(release: Callable[[T], None]) -> Callable[[T], None]:
    """For the `release` of what `mark_freed` frees. A method that was bound earlier, as for a timer, skips `Freed`."""

    @wraps(release)
    def guarded(self: T) -> None:
        if not is_freed(self):
            release(self)

    return guarded


@cache
def _freed_class(kind: type) -> type:
    # Python lets an object change class only if the layout stays, so its own class comes first and no slots are added.
    members = {"__slots__": (), "__repr__": Freed.__repr__, "__setattr__": Freed.__setattr__}
    return type(kind.__name__, (kind, Freed), members)


def check_callback(callback: object) -> None:
    if not callable(callback):
        raise TypeError(f"expected a function, not {reprlib.repr(callback)}; pass its name with no () after it")
