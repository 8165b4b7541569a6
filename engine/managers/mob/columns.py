"""Every mob as one row of a set of arrays."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from engine.base.errors import EngineError, suggest
from engine.managers.mob.kinds import Kinds

Ids = NDArray[np.int64]
Rows = NDArray[np.intp]


class MobState(IntEnum):
    IDLE = 0
    WANDER = 1
    CHASE = 2
    ATTACK = 3
    FLEE = 4
    RETURN = 5
    FOLLOW = 6
    HURT = 7
    DIE = 8


_XZ = np.zeros(2, np.float32)
_NUMBER = np.zeros((), np.float32)
_INDEX = np.zeros((), np.intp)

STANDARD_COLUMNS: dict[str, NDArray[Any]] = {
    "id": np.zeros((), np.int64),
    "kind": _INDEX,
    "state": np.zeros((), np.uint8),
    "timer": _NUMBER,  # seconds in this state
    "health": _NUMBER,
    "position": _XZ,
    "height": _NUMBER,
    "facing": np.array([0, 1], np.float32),
    "velocity": _XZ,  # where it means to go in this step
    "gaze": _XZ,  # which way it turns while it stands still
    "shove": _XZ,  # knock-back, which dies away
    "home": _XZ,
    "cooldown": _NUMBER,
    "alert": _NUMBER,  # seconds for which it pursues a target that it cannot see
    "quirk": _NUMBER,  # from 0 to 1, fixed at birth, so that a crowd does not move in step
    "scale": np.ones((), np.float32),
    "tint": np.ones(4, np.float32),
    "flash": _NUMBER,
    "_goal": _XZ,
    "_way": _XZ,  # what the flow field said last
    "_unseen": np.ones((), np.bool_),  # whether its last look for the target failed
    "_waypoint": _INDEX,
    "_waypoints_end": _INDEX,
    "_last_position": _XZ,
    "_last_height": _NUMBER,
    "_last_facing": _XZ,
    "_group": _INDEX,  # the scene that spawned it
}


class MobColumns:
    """`mobs["health"]` is an array with one value a mob, to read or to change in place.

    Rows move up when mobs are removed, so keep ids from one step to the next, and not rows or arrays.
    """

    def __init__(self, kinds: Kinds, arrays: dict[str, NDArray[Any]]) -> None:
        self._kinds = kinds
        self._arrays = arrays

    def __len__(self) -> int:
        return len(self._arrays["id"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            return self._arrays[name]
        except KeyError:
            public = (known for known in self._arrays if not known.startswith("_"))
            raise EngineError(f"mobs have no column {name!r}; {suggest(name, public)}") from None

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self[name][...] = values

    def stat(self, field: str) -> NDArray[Any]:
        """For each mob, that field of its kind."""
        return self._kinds.column(field).take(self["kind"])

    def are(self, kind: str) -> NDArray[np.bool_]:
        """For each mob, whether it is of that kind."""
        return np.asarray(self["kind"] == self._kinds.place(kind))

    def rows(self, ids: ArrayLike) -> Rows:
        """The rows of those mobs. The ids of mobs that have been removed are left out."""
        return self._find(ids)[0]

    def _find(self, ids: ArrayLike) -> tuple[Rows, NDArray[np.bool_]]:
        """Ids only ever grow and rows keep their order, so a binary search finds them, and none is ever reused."""
        wanted, present = np.atleast_1d(np.asarray(ids, np.int64)), self["id"]
        rows = np.searchsorted(present, wanted)
        found = rows < len(present)
        found[found] = present[rows[found]] == wanted[found]
        return rows[found], found

    def enter(self, which: NDArray[Any], state: MobState) -> None:
        """Put the mobs that a mask or a list of rows picks into `state`, and restart their timers."""
        self["state"][which] = state
        self["timer"][which] = 0

    def _take(self, rows: Rows) -> MobColumns:
        return MobColumns(self._kinds, {name: array[rows] for name, array in self._arrays.items()})

    def _put(self, rows: Rows, part: MobColumns) -> None:
        for name, array in part._arrays.items():
            self[name][rows] = array


class Pool:
    """Storage that is reused as mobs come and go, and doubles when it is full."""

    def __init__(self, kinds: Kinds) -> None:
        self.columns = MobColumns(kinds, {})
        self._count = 0
        self._capacity = 64
        self._defaults: dict[str, NDArray[Any]] = {}
        self._storage: dict[str, NDArray[Any]] = {}
        for name, default in STANDARD_COLUMNS.items():
            self.add_column(name, default)

    def add_column(self, name: str, default: ArrayLike, dtype: DTypeLike | None = None) -> None:
        if name in self._storage:
            raise EngineError(f"mobs have a column {name!r} already; choose another name")
        self._defaults[name] = np.array(default, dtype)
        self._storage[name] = self._allocate(name)
        self._expose()

    def remove_column(self, name: str) -> None:
        del self._defaults[name], self._storage[name]
        self._expose()

    def append(self, count: int) -> slice:
        """Add rows that hold the defaults."""
        added = slice(self._count, self._count + count)
        if added.stop > self._capacity:
            self._capacity = max(added.stop, 2 * self._capacity)
            for name, old in self._storage.items():
                self._storage[name] = self._allocate(name)
                self._storage[name][: self._count] = old[: self._count]
        for name, array in self._storage.items():
            array[added] = self._defaults[name]
        self._count = added.stop
        self._expose()
        return added

    def remove(self, which: NDArray[Any]) -> None:
        """Remove the rows that a mask or a list of rows picks."""
        kept = np.delete(np.arange(self._count), which)
        if len(kept) < self._count:
            self._count = len(kept)
            for array in self._storage.values():
                array[: len(kept)] = array[kept]
            self._expose()

    def _allocate(self, name: str) -> NDArray[Any]:
        default = self._defaults[name]
        # Column-major, so that NumPy's inner loop runs along the mobs and not along an x and a z.
        return np.full((self._capacity, *default.shape), default, default.dtype, order="F")

    def _expose(self) -> None:
        self.columns._arrays = {name: array[: self._count] for name, array in self._storage.items()}
