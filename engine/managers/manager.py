"""What the eleven managers have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from engine.base.arguments import check_callback
from engine.base.lifetime import Scopes, Subscription, is_freed

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.render.draw_list import DrawList

P = ParamSpec("P")
R = TypeVar("R")


class Manager(ABC):
    """Games call a manager's public methods. The hooks below are for the runtime, hence their underscores."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    @abstractmethod
    def clear(self) -> None:
        """Return to the state of a new manager, ready for reuse."""

    def _step(self, dt: float) -> None:  # noqa: B027
        """Advance by one fixed step."""

    def _draw(self, draw: DrawList, alpha: float) -> None:  # noqa: B027
        """Submit what is visible, `alpha` of the way from the previous step to the latest. Changes no state."""

    def _hash(self, state: StateHash) -> None:  # noqa: B027
        """Add everything that can change the course of the simulation."""

    def _free(self) -> None:
        """Let go of everything, using only managers that are freed later. The runtime then marks it as freed."""
        self.clear()

    def _scoped(self, undo: Callable[[], object]) -> Subscription:
        """Have `undo` called when the running scene leaves, unless this manager is gone by then."""
        return self._scopes.current.adopt(lambda: is_freed(self) or undo())

    def _in_scope(self, callback: Callable[P, R]) -> Callable[P, R]:
        """Wrap a game's callback, so that what it acquires belongs to the scene that registered it."""
        check_callback(callback)
        scopes, scope = self._scopes, self._scopes.current

        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            with scopes.using(scope):
                return callback(*args, **kwargs)

        return call
