"""Explicit lifetimes: subscriptions, scopes, signals and use-after-free detection."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, NoReturn, ParamSpec, Protocol

from engine.base.errors import FreedError

P = ParamSpec("P")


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
        self.paused = False  # its timers, characters and mobs stand still
        self.hidden = False  # another scene covers it, so nothing of it is drawn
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
        self.current = self.program

    @contextmanager
    def using(self, scope: Scope) -> Iterator[None]:
        outer, self.current = self.current, scope
        try:
            yield
        finally:
            self.current = outer


class Signal(Generic[P]):
    """Calls its listeners in the order in which they subscribed."""

    def __init__(self) -> None:
        self._listeners: dict[Subscription, Callable[P, object]] = {}

    def subscribe(self, listener: Callable[P, object]) -> Subscription:
        subscription = Subscription(lambda: self._listeners.pop(subscription))
        self._listeners[subscription] = listener
        return subscription

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for subscription, listener in list(self._listeners.items()):
            if subscription.active:
                listener(*args, **kwargs)


class _Freed:
    """Mixed into the class of a freed object. Living objects thus pay nothing for the check."""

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
    return isinstance(thing, _Freed)


@cache
def _freed_class(kind: type) -> type:
    # Python lets an object change class only if the layout stays, so its own class comes first and no slots are added.
    return type(kind.__name__, (kind, _Freed), {"__slots__": (), "__repr__": _Freed.__repr__})
