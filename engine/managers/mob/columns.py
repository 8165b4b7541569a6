"""Structure-of-arrays storage: one row a mob."""

from __future__ import annotations

from enum import IntEnum
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arguments import check_finite
from engine.base.arrays import Doubles, Floats
from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.managers.mob.kinds import Kinds
from engine.native import F64, I64, Array, Value, Variable, each, kernel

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
    "_home_height": _NUMBER,
    "_goal": _XZ,
    "_flow": _XZ,  # the last direction read from the flow field, or chosen for flight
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
NEW_MOB = np.concatenate([default.reshape(-1).view(np.int32) for default in STANDARD_COLUMNS.values()])


class MobColumns(StrictAttributes):
    """`mobs["health"]` is an array with one value a mob, to read or to change in place.

    Rows move up when mobs are removed, so keep ids from one step to the next, and not rows or arrays.
    """

    kinds: Internal[Kinds]
    block: Internal[NDArray[np.int32]]
    _count: int
    _others: dict[str, NDArray[Any]]
    _views: dict[str, NDArray[Any]]  # made as they are asked for, since each spawn and removal outdates them

    def __init__(self, kinds: Kinds, block: NDArray[np.int32], others: dict[str, NDArray[Any]]) -> None:
        self.kinds = kinds
        self.bind(block, others, len(others["id"]))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, name: str) -> NDArray[Any]:
        try:
            return self._views[name]
        except KeyError:
            return self._views.setdefault(name, self._view(name))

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
        return {name: self[name] for name in (*self._others, *STANDARD_COLUMNS) if not name.startswith("_span_")}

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

    @internal
    def row_of(self, id: int) -> int | None:
        """`find` for one."""
        ids = self["id"]
        row = int(ids.searchsorted(id))
        return row if row < len(ids) and ids.item(row) == id else None

    def enter(self, which: NDArray[Any], state: MobState) -> None:
        """Put the mobs that a mask or a list of rows picks into `state`, and restart their timers."""
        self["state"][which] = int(state)  # NumPy is slow to convert an enum
        self["timer"][which] = 0

    @internal
    def flagged(self, flags: int) -> Rows:
        rows = np.empty(self._count, np.intp)
        return rows[: _list_flagged(self["_flags"], int(flags), rows)]

    @internal
    def bind(self, block: NDArray[np.int32], others: dict[str, NDArray[Any]], count: int) -> None:
        """`others` are the ids and the game's own columns. They and `block` may have room for more than `count`."""
        vars(self).update(_views={}, _count=count, _others=others, block=block)

    @internal
    def take(self, rows: Rows) -> MobColumns:
        """A copy of some mobs' standard columns."""
        block = np.zeros((len(NEW_MOB), padded(len(rows))), np.int32)
        block[:, : len(rows)] = self.block.take(rows, axis=1)
        return MobColumns(self.kinds, block, {"id": self["id"][rows]})

    @internal
    def put(self, rows: Rows, part: MobColumns) -> None:
        self.block[:, rows] = part.block[:, : len(rows)]

    def _view(self, name: str) -> NDArray[Any]:
        if name in self._others:
            view = self._others[name][: self._count]
            return read_only(view) if name == "id" else view
        if name not in STANDARD_COLUMNS:
            public = (known for known in (*self._others, *STANDARD_COLUMNS) if not known.startswith("_"))
            raise EngineError(f"mobs have no column {name!r}; {suggest(name, public)}")
        first, default = FIRST_PLANES[name], STANDARD_COLUMNS[name]
        planes = self.block[first : first + default.size, : self._count].view(default.dtype)
        return planes.T if default.ndim else planes[0]


@kernel
def _list_flagged(flags: Array, wanted: Value, rows: Array) -> Value:
    count = Variable(I64(0))
    for row in each(flags.shape[0]):
        rows[count.value] = row  # kept only if it is flagged: a branch would be a coin toss
        count.value += (flags[row] & wanted.to(flags.element) != 0).to(I64)
    return count.value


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
