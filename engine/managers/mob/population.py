"""Which scene owns each mob, and so which mobs are running, paused or hidden."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from engine.base.lifetime import Scope, ScopedSet
from engine.managers.mob.columns import MobColumns, Rows
from engine.managers.mob.kinds import Kinds
from engine.managers.mob.pool import Pool


class Population:
    """Hidden scenes' mobs are kept in a pool of their own, so that no query, behaviour or column can reach them."""

    def __init__(self, kinds: Kinds) -> None:
        self.groups: ScopedSet[int] = ScopedSet()
        """The values of the `_group` column: one for each scope that has spawned."""
        self._visible, self._hidden = self.pools = Pool(kinds), Pool(kinds)
        self._visible_groups: list[int] = []
        self._by_scope: dict[Scope, int] = {}

    @property
    def visible(self) -> Pool:
        if (groups := list(self.groups.visible())) != self._visible_groups:
            self._visible_groups = groups
            self._visible.move_to(self._hidden, _rows_in(self._visible.columns, groups, invert=True))
            self._hidden.move_to(self._visible, _rows_in(self._hidden.columns, groups))
        return self._visible

    def pool_of(self, group: int) -> Pool:
        visible = self.visible
        return visible if self.groups.is_visible(group) else self._hidden

    def running_rows(self) -> Rows | None:
        """The rows of the visible mobs that are not paused, or `None` if that is all of them."""
        mobs, groups = self.visible.columns, list(self.groups.running())
        return None if groups == self._visible_groups else _rows_in(mobs, groups)

    def group_of(self, scope: Scope) -> int | None:
        return self._by_scope.get(scope)

    def add_group(self, scope: Scope) -> int:
        self.groups.add(group := max(self.groups, default=0) + 1, scope)
        self._by_scope[scope] = group
        return group

    def remove_group(self, group: int) -> None:
        for pool in self.pools:
            pool.remove(_rows_in(pool.columns, [group]))
        del self._by_scope[self.groups.scope_of(group)]
        self.groups.discard(group)

    def add_column(self, name: str, default: ArrayLike, dtype: DTypeLike | None) -> None:
        for pool in self.pools:
            pool.add_column(name, default, dtype)

    def remove_column(self, name: str) -> None:
        for pool in self.pools:
            pool.remove_column(name)

    def locate(self, id: int) -> tuple[MobColumns, int] | None:
        """The columns and the row of a mob, hidden or not."""
        for pool in self.pools:
            if (row := pool.columns.row_of(id)) is not None:
                return pool.columns, row
        return None


def _rows_in(mobs: MobColumns, groups: list[int], invert: bool = False) -> Rows:
    return np.flatnonzero(np.isin(mobs["_group"], groups, invert=invert))
