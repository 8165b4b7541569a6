"""Structure-of-arrays storage: one row a mob."""

from __future__ import annotations

from enum import IntEnum
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from engine.base.arguments import check_finite
from engine.base.arrays import Doubles, Floats
from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.managers.mob.kinds import Kinds
from engine.native import F64, Array, each, kernel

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
_XYZ = np.zeros(3, np.float32)
_NUMBER = np.zeros((), np.float32)
_INDEX = np.zeros((), np.int32)

LANES = 8
"""The SIMD width of the kernels. Storage is a multiple of it."""
_CACHE_LINE = 16  # in numbers

# Every number here is four bytes, and all are kept in one block, which has a row (a plane) for each.
STANDARD_COLUMNS: dict[str, NDArray[Any]] = {
    "kind": _INDEX,
    "state": _INDEX,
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
    "_flow": _XZ,  # the last direction read from the flow field
    "_unseen": np.ones((), np.int32),  # whether its last look for the target failed
    "_target": _INDEX,  # the nearest
    "_blocked": _INDEX,  # whether a wall kept it from attacking a target within its reach
    "_jump_start": _XYZ,  # of the off-mesh link that it is on
    "_jump_end": _XYZ,
    "_jump_time": _NUMBER,
    "_jump_left": _NUMBER,
    "_waypoint": _INDEX,
    "_waypoints_end": _INDEX,
    "_last_position": _XZ,
    "_last_height": _NUMBER,
    "_last_facing": _XZ,
    "_group": _INDEX,  # the scene that spawned it
    "_radius": _NUMBER,  # as of its last move
    "_solid": _INDEX,  # whether others must keep clear of it
    # The span that it stands on, kept while it stays in that cell, since looking one up misses the processor's cache.
    "_span_center": _XZ,
    "_span_height": _NUMBER,
    "_span_slope": _XZ,
    "_span_room": _NUMBER,
    "_span_stamp": _INDEX,  # the surface's
    "_flags": _INDEX,  # the `StepFlags` that the last kernel raised
}
FIRST_PLANES = dict(
    zip(STANDARD_COLUMNS, accumulate((it.size for it in STANDARD_COLUMNS.values()), initial=0), strict=False)
)
_NEW_MOB = np.concatenate([default.reshape(-1).view(np.int32) for default in STANDARD_COLUMNS.values()])[:, None]


class MobColumns(StrictAttributes):
    """`mobs["health"]` is an array with one value a mob, to read or to change in place.

    Rows move up when mobs are removed, so keep ids from one step to the next, and not rows or arrays.
    """

    kinds: Internal[Kinds]
    block: Internal[NDArray[np.int32]]
    arrays: Internal[dict[str, NDArray[Any]]]

    def __init__(self, kinds: Kinds, block: NDArray[np.int32], others: dict[str, NDArray[Any]]) -> None:
        self.kinds = kinds
        self.bind(block, others)

    def __len__(self) -> int:
        return len(self.arrays["id"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            return self.arrays[name]
        except KeyError:
            public = (known for known in self.arrays if not known.startswith("_"))
            raise EngineError(f"mobs have no column {name!r}; {suggest(name, public)}") from None

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self.assign(name, ..., values)

    def stat(self, field: str) -> NDArray[Any]:
        """For each mob, that field of its kind. It is read-only: `define` changes a kind."""
        return read_only(self.kinds.column(field).take(self["kind"]))

    def are(self, kind: str) -> NDArray[np.bool_]:
        """For each mob, whether it is of that kind."""
        return np.asarray(self["kind"] == self.kinds.place(kind))

    def rows(self, ids: ArrayLike) -> Rows:
        """The rows of those mobs. The ids of mobs that have been removed are left out."""
        return self.find(ids)[0]

    @internal
    def hashed_state(self) -> dict[str, NDArray[Any]]:
        """Without what is only cached."""
        return {name: array for name, array in self.arrays.items() if not name.startswith("_span_")}

    @internal
    def stat_of(self, field: str, rows: Rows) -> Floats:
        return self.kinds.column(field).take(self["kind"].take(rows), mode="clip")

    @internal
    def points(self, rows: Rows, padded: bool = False) -> Doubles:
        """`[n, 3]`, or `padded` with the height again, as navigation queries are."""
        points = np.empty((len(rows), 3 + padded))
        _gather_points(self["position"], self["height"], rows, points)
        return points

    @internal
    def assign(self, name: str, rows: Any, values: ArrayLike) -> None:
        self[name][rows] = check_finite(name, values) if name in STANDARD_COLUMNS else values

    @internal
    def find(self, ids: ArrayLike) -> tuple[Rows, NDArray[np.bool_]]:
        """Ids only ever grow and rows keep their order, so a binary search finds them, and none is ever reused."""
        wanted, present = np.array(ids, np.int64, copy=None, ndmin=1), self["id"]
        rows = present.searchsorted(wanted)
        found = present.take(rows, mode="clip") == wanted if len(present) else np.zeros(wanted.shape, bool)
        return rows[found], found

    def enter(self, which: NDArray[Any], state: MobState) -> None:
        """Put the mobs that a mask or a list of rows picks into `state`, and restart their timers."""
        self["state"][which] = state
        self["timer"][which] = 0

    @internal
    def flagged(self, flags: int) -> Rows:
        return np.nonzero(self["_flags"] & int(flags) != 0)[0]

    @internal
    def bind(self, block: NDArray[np.int32], others: dict[str, NDArray[Any]]) -> None:
        """`others` are the ids and the game's own columns. `block` may have room for more mobs than they have."""
        count = len(others["id"])
        self.block, self.arrays = block[:, : padded(count)], others | {"id": read_only(others["id"].view())}
        planes = {np.dtype(np.int32): block[:, :count], np.dtype(np.float32): block[:, :count].view(np.float32)}
        for name, first in FIRST_PLANES.items():
            default = STANDARD_COLUMNS[name]
            typed = planes[default.dtype]
            self.arrays[name] = typed[first : first + default.size].T if default.ndim else typed[first]

    @internal
    def take(self, rows: Rows) -> MobColumns:
        """A copy of some mobs' standard columns."""
        block = np.zeros((len(_NEW_MOB), padded(len(rows))), np.int32)
        block[:, : len(rows)] = self.block.take(rows, axis=1)
        return MobColumns(self.kinds, block, {"id": self["id"][rows]})

    @internal
    def put(self, rows: Rows, part: MobColumns) -> None:
        self.block[:, rows] = part.block[:, : len(rows)]


@kernel
def _gather_points(positions: Array, heights: Array, rows: Array, points: Array) -> None:
    for place in each(rows.shape[0]):
        row = rows[place]
        points[place, points.shape[1] - 1] = points[place, 1] = heights[row].to(F64)
        points[place, 0], points[place, 2] = positions[row, 0].to(F64), positions[row, 1].to(F64)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For arrays whose edits would be lost, or would corrupt the pool."""
    array.flags.writeable = False
    return array


def padded(count: int) -> int:
    return count + -count % LANES


class Pool:
    """Storage that is reused as mobs come and go, and doubles when it is full."""

    def __init__(self, kinds: Kinds) -> None:
        self._count = 0
        self._block = np.zeros((len(_NEW_MOB), 0), np.int32)
        self._defaults: dict[str, NDArray[Any]] = {"id": np.zeros((), np.int64)}
        self._others = {"id": self._allocate("id")}
        self.columns = MobColumns(kinds, self._block, dict(self._others))

    def add_column(self, name: str, default: ArrayLike, dtype: DTypeLike | None = None) -> None:
        if name in self.columns.arrays:
            raise EngineError(f"mobs have a column {name!r} already; choose another name")
        self._defaults[name] = np.array(default, dtype)
        self._others[name] = self._allocate(name)
        self._rebind_columns()

    def remove_column(self, name: str) -> None:
        del self._defaults[name], self._others[name]
        self._rebind_columns()

    def append(self, ids: Ids) -> slice:
        """Add rows that hold the defaults."""
        added = slice(self._count, self._count + len(ids))
        if added.stop > self._capacity:
            self._grow(max(added.stop, 2 * self._capacity))
        self._block[:, added] = _NEW_MOB
        for name, array in self._others.items():
            array[added] = self._defaults[name]
        self._others["id"][added], self._count = ids, added.stop
        self._rebind_columns()
        return added

    def remove(self, which: NDArray[Any]) -> None:
        """Remove the rows that a mask or a list of rows picks."""
        kept = np.delete(np.arange(self._count), which)
        if len(kept) < self._count:
            self._keep(kept)

    def move_to(self, other: Pool, rows: Rows) -> None:
        """Move rows to a pool with the same columns."""
        if len(rows):
            other.merge(self.columns, rows)
            self.remove(rows)

    def merge(self, source: MobColumns, rows: Rows) -> None:
        added = self.append(source["id"][rows])
        self._block[:, added] = source.block[:, rows]
        for name, array in self._others.items():
            array[added] = source[name][rows]
        self._keep(self.columns["id"].argsort())

    def _keep(self, rows: Rows) -> None:
        self._count = len(rows)
        self._block[:, : len(rows)] = self._block.take(rows, axis=1)
        for array in self._others.values():
            array[: len(rows)] = array[rows]
        self._rebind_columns()

    @property
    def _capacity(self) -> int:
        return int(self._block.shape[1])

    def _grow(self, least: int) -> None:
        # An odd number of cache lines a plane keeps the planes from all landing in one set of the cache.
        capacity = (least // _CACHE_LINE + 1 | 1) * _CACHE_LINE
        old_block, self._block = self._block, np.zeros((len(_NEW_MOB), capacity), np.int32)
        self._block[:, : self._count] = old_block[:, : self._count]
        for name, old in self._others.items():
            self._others[name] = self._allocate(name)
            self._others[name][: self._count] = old[: self._count]

    def _allocate(self, name: str) -> NDArray[Any]:
        default = self._defaults[name]
        # Column-major, so that NumPy's inner loop runs along the mobs and not along an x and a z.
        return np.full((self._capacity, *default.shape), default, default.dtype, order="F")

    def _rebind_columns(self) -> None:
        self.columns.bind(self._block, {name: array[: self._count] for name, array in self._others.items()})
