"""The base class of the eleven managers, which is also the runtime's interface to them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING

from engine.base.attributes import FiniteAttributes
from engine.base.internal import internal
from engine.base.lifetime import Scopes, Subscription, is_freed

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.render.draw_list import DrawList


class Manager(FiniteAttributes, ABC):
    """Games call a manager's public methods, and the runtime calls the internal ones below."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    @abstractmethod
    def clear(self) -> None:
        """Return to the state of a new manager, ready for reuse."""

    @internal
    def fixed_update(self, dt: float) -> None:
        """Advance by one fixed step."""

    @internal
    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        """Submit what is visible, `alpha` of the way from the previous step to the latest. Changes no state."""

    @internal
    def submit_overlay(self, draw: DrawList) -> None:
        """Submit what goes over all that the managers have drawn."""

    @internal
    def hash_state(self, state: StateHash) -> None:
        """Add everything that can change the course of the simulation."""

    @internal
    def shut_down(self) -> None:
        """Release everything, using only managers that are freed later. The runtime then marks this one as freed."""
        self.clear()

    def _scoped(self, undo: Callable[[], object]) -> Subscription:
        """Have `undo` called when the running scene leaves, unless this manager is gone by then."""
        return self._scopes.current.adopt(lambda: is_freed(self) or undo())
