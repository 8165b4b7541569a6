"""One mob, for code that is not a hot path."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.attributes import StrictAttributes
from engine.base.errors import FreedError
from engine.managers.mob.columns import MobColumns, MobState
from engine.managers.mob.kinds import MobKind


class _CopiedVector(np.ndarray[Any, Any]):
    """Refuses `mob["facing"][0] = 1`, which would be lost. A read-only array would refuse `mob["facing"] *= 2` too."""

    is_guarded = False  # what is derived from it is not

    @classmethod
    def of(cls, values: NDArray[Any]) -> _CopiedVector:
        vector = values.copy().view(cls)
        vector.is_guarded = True
        return vector

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.is_guarded:
            raise ValueError("a vector read from a mob is a read-only copy; assign a whole one, as in mob[name] = ...")
        super().__setitem__(index, value)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class Mob(StrictAttributes):
    """A handle that goes stale when its mob is removed, and never comes to mean another.

    `mob["health"]` reads or sets its value in a column.
    """

    id: int

    def __init__(self, id: int, locate: Callable[[int], tuple[MobColumns, int] | None]) -> None:
        self.id = id
        self._locate = locate
        self._last_place: tuple[MobColumns, int] | None = None

    @property
    def stale(self) -> bool:
        return self._find() is None

    @property
    def alive(self) -> bool:
        return not self.stale and self.state != MobState.DIE

    @property
    def kind(self) -> MobKind:
        columns, row = self._place()
        return columns.kinds.rows[int(columns["kind"][row])]

    @property
    def state(self) -> MobState:
        return MobState(self["state"])

    @property
    def position(self) -> glm.vec3:
        columns, row = self._place()
        xz = columns["position"]
        return glm.vec3(xz.item(row, 0), columns["height"].item(row), xz.item(row, 1))

    def __getitem__(self, column: str) -> Any:
        columns, row = self._place()
        value = columns[column][row]
        return _CopiedVector.of(value) if isinstance(value, np.ndarray) else value

    def __setitem__(self, column: str, value: Any) -> None:
        columns, row = self._place()
        columns.assign(column, row, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mob) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<Mob {self.id}, {'stale' if self.stale else self.kind.id}>"

    def _find(self) -> tuple[MobColumns, int] | None:
        """A mob keeps its row until an older one is removed, so the last is tried first."""
        if (place := self._last_place) is not None:
            ids, row = place[0]["id"], place[1]
            if row < len(ids) and ids.item(row) == self.id:
                return place
        self._last_place = self._locate(self.id)
        return self._last_place

    def _place(self) -> tuple[MobColumns, int]:
        if (place := self._find()) is None:
            raise FreedError(f"mob {self.id} was removed; check `stale` before using a handle that you kept")
        return place
