"""The storage of mobs' columns, in which rows come and go."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from engine.base.arrays import Doubles, Floats
from engine.base.errors import EngineError
from engine.managers.mob.columns import FIRST_PLANES, NEW_MOB, STANDARD_COLUMNS, MobColumns, Rows
from engine.managers.mob.kinds import Kinds
from engine.native import F32, F64, I32, I64, Array, Value, Variable, each, kernel, select
from engine.world.plane import XZ

_CACHE_LINE = 16  # in numbers
RANDOMS_A_MOB = 3


class Pool:
    """Storage that is reused as mobs come and go, and doubles when it is full."""

    def __init__(self, kinds: Kinds) -> None:
        self._count = 0
        self._block = np.zeros((len(NEW_MOB), 0), np.int32)
        self._defaults: dict[str, NDArray[Any]] = {"id": np.zeros((), np.int64)}
        self._others = {"id": self._allocate("id")}
        self.columns = MobColumns(kinds, self._block, self._others)

    def add_column(self, name: str, default: ArrayLike, dtype: DTypeLike | None = None) -> None:
        if name in self._others or name in STANDARD_COLUMNS:
            raise EngineError(f"mobs have a column {name!r} already; choose another name")
        self._defaults[name] = np.array(default, dtype)
        self._others[name] = self._allocate(name)

    def remove_column(self, name: str) -> None:
        del self._defaults[name], self._others[name]
        self._resize(self._count)

    def spawn(self, ids: NDArray[np.int64], kind: int, group: int, points: Doubles, randoms: Floats) -> None:
        """`randoms` has `RANDOMS_A_MOB` numbers from 0 to 1 for each."""
        first, health = self._append(ids).start, float(self.columns.kinds.rows[kind].health)
        _initialise(self._block, NEW_MOB, first, kind, group, health, points, randoms)

    def remove(self, rows: Rows) -> None:
        """The rows may come in any order, and more than once."""
        if not len(rows):
            return
        sources = np.empty(self._count, np.intp)
        count = _close_gaps(self._block, rows, sources)
        first = int(rows.min()) if len(rows) > 1 else rows.item()
        for array in self._others.values():
            array[first:count] = array[sources[first:count]]
        self._resize(count)

    def move_to(self, other: Pool, rows: Rows) -> None:
        """Move rows to a pool with the same columns."""
        if len(rows):
            other.merge(self.columns, rows)
            self.remove(rows)

    def merge(self, source: MobColumns, rows: Rows) -> None:
        added = self._append(source["id"][rows])
        self._block[:, added] = source.block[:, rows]
        for name, array in self._others.items():
            array[added] = source[name][rows]
        order = self.columns["id"].argsort()
        self._block[:, : self._count] = self._block.take(order, axis=1)
        for array in self._others.values():
            array[: self._count] = array[order]

    def _append(self, ids: NDArray[np.int64]) -> slice:
        """The standard columns of the new rows are left to the caller."""
        added = slice(self._count, self._count + len(ids))
        if added.stop > self._capacity:
            self._grow(max(added.stop, 2 * self._capacity))
        for name, array in self._others.items():
            array[added] = ids if name == "id" else self._defaults[name]
        self._resize(added.stop)
        return added

    @property
    def _capacity(self) -> int:
        return int(self._block.shape[1])

    def _grow(self, least: int) -> None:
        # An odd number of cache lines a plane keeps the planes from all landing in one set of the cache.
        capacity = (least // _CACHE_LINE + 1 | 1) * _CACHE_LINE
        old_block, self._block = self._block, np.zeros((len(NEW_MOB), capacity), np.int32)
        self._block[:, : self._count] = old_block[:, : self._count]
        for name, old in self._others.items():
            self._others[name] = self._allocate(name)
            self._others[name][: self._count] = old[: self._count]

    def _allocate(self, name: str) -> NDArray[Any]:
        default = self._defaults[name]
        # Column-major, so that NumPy's inner loop runs along the mobs and not along an x and a z.
        return np.full((self._capacity, *default.shape), default, default.dtype, order="F")

    def _resize(self, count: int) -> None:
        self._count = count
        self.columns.bind(self._block, self._others, count)


@kernel
def _initialise(
    block: Array, defaults: Array, first: Value, kind: Value, group: Value, health: Value, points: Array, randoms: Array
) -> None:
    count = points.shape[0]
    for plane in each(block.shape[0]):
        for row in each(first, first + count):
            block[plane, row] = defaults[plane]
    for n in each(count):
        x, y, z = (points[n, axis] for axis in range(3))
        facing = XZ(randoms[2 * n] - 0.5, randoms[2 * n + 1] - 0.5).to(F64).unit()
        numbers = {
            ("position", "_last_position", "home"): (x, z),
            ("height", "_last_height", "_home_height"): (y,),
            ("facing", "_last_facing"): (facing.x, facing.z),
            ("health",): (health,),
            ("quirk",): (randoms[2 * count + n],),
        }
        for names, parts in numbers.items():
            for name in names:
                for offset, part in enumerate(parts):
                    block[FIRST_PLANES[name] + offset, first + n] = part.to(F32).view(I32)
        block[FIRST_PLANES["kind"], first + n], block[FIRST_PLANES["_group"], first + n] = kind.to(I32), group.to(I32)


@kernel
def _close_gaps(block: Array, removed: Array, sources: Array) -> Value:
    """Move the other rows up. Write where each was to `sources`, which has one place a mob, and return their number."""
    first, total = Variable(sources.shape[0]), sources.shape[0]
    for n in each(removed.shape[0]):
        first.value = select(removed[n] < first.value, removed[n], first.value)
    for row in each(first.value, total):
        sources[row] = row
    for n in each(removed.shape[0]):
        sources[removed[n]] = -1
    count = Variable(first.value)
    for row in each(first.value, total):
        sources[count.value] = source = sources[row]
        count.value += (source >= 0).to(I64)
    for plane in each(block.shape[0]):
        for row in each(first.value, count.value):
            block[plane, row] = block[plane, sources[row]]
    return count.value
