"""What mobs chase and attack, as each scene has set it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from engine.base.arrays import Doubles, Floats
from engine.base.lifetime import Scope, ScopedSet
from engine.world.navigation import Navigator

TARGET_HEIGHT = 1.8


class Targets(NamedTuple):
    points: Floats
    """`[n, 2]` or `[n, 3]`, as the game gave them."""
    radii: Floats

    def placed(self, navigator: Navigator) -> Doubles:
        """`[n, 4]`: x, y, z and radius. One with no y stands on the top floor."""
        table = navigator.queries(self.points)
        if self.points.shape[1] == 2:
            table[:, :3] = navigator.floors(table)
        table[:, 3] = self.radii
        return table


_NO_TARGETS = Targets(np.zeros((0, 3), np.float32), np.zeros(0, np.float32))


class SceneTargets:
    def __init__(self) -> None:
        self._targets: dict[Scope, Targets] = {}
        self._order: ScopedSet[Scope] = ScopedSet()

    def __contains__(self, scope: Scope) -> bool:
        return scope in self._targets

    def set(self, scope: Scope, targets: Targets) -> None:
        self.forget(scope)
        self._targets[scope] = targets
        self._order.add(scope, scope)

    def forget(self, scope: Scope) -> None:
        self._targets.pop(scope, None)
        self._order.discard(scope)

    @property
    def current(self) -> Targets:
        """Those set last by a scene that is not hidden."""
        scopes = list(self._order.visible())
        return self._targets[scopes[-1]] if scopes else _NO_TARGETS
