"""Bus effects, which belong to the scenes that ask for them."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from engine.base.lifetime import ScopedSet, Scopes, Subscription

Kind: TypeAlias = Literal["low_pass", "reverb", "duck"]
BusEffects: TypeAlias = Mapping[Kind, Any]


class EffectStack:
    """For each bus and kind, the latest request of a scene that is not hidden applies."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._requests: ScopedSet[Subscription] = ScopedSet()
        self._settings: dict[Subscription, tuple[str, Kind, object]] = {}

    def add(self, bus: str, kind: Kind, setting: object) -> Subscription:
        """A scene's new request replaces its own earlier one, so that it can sweep a setting from step to step."""
        scope = self._scopes.current
        for earlier in self._requests:
            if self._settings[earlier][:2] == (bus, kind) and self._requests.scope_of(earlier) is scope:
                earlier.release()

        def remove() -> None:
            self._requests.discard(request)
            del self._settings[request]

        request = scope.adopt(remove)
        self._requests.add(request, scope)
        self._settings[request] = bus, kind, setting
        return request

    def active(self) -> Mapping[str, BusEffects]:
        effects: dict[str, dict[Kind, object]] = {}
        for bus, kind, setting in map(self._settings.__getitem__, self._requests.visible()):
            effects.setdefault(bus, {})[kind] = setting
        return effects

    def clear(self) -> None:
        for request in self._requests:
            request.release()
