"""SIMD access to mobs inside kernels: eight at a time, each column a vector with a lane for each mob."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import reduce
from operator import or_
from types import SimpleNamespace
from typing import Any

from engine.managers.mob.columns import FIRST_PLANES, LANES, STANDARD_COLUMNS, MobColumns, MobState
from engine.managers.mob.kinds import KERNEL_STATS
from engine.native import (
    F32,
    I32,
    Array,
    Kernel,
    Pointer,
    Type,
    Value,
    Variable,
    all_lanes,
    clamp,
    each,
    lane_numbers,
    otherwise,
    select,
    when,
)
from engine.world.plane import XZ


class StepFlags(IntEnum):
    """Bits that a kernel raises for a mob, for Python to act on."""

    STRIKES = 1  # its blow lands, unless a wall is in the way
    NEAR_WAYPOINT = 2
    NEEDS_SIGHT_CHECK = 4
    NEEDS_FLOW = 8
    SOLID = 16
    DYING = 32  # its health has run out, or its corpse has expired
    MIXED_KINDS = 64  # its kind differs from the first mob's
    IN_REACH = 128  # it attacks, unless a wall is in the way
    JUMPING = 256
    NEEDS_PROBE = 512  # it has chosen where to wander, or must choose where to flee
    NEEDS_ROUTE = 1024  # it is on its way home, and has no corner to head for
    NOT_FINITE = 2048  # what it is drawn with has NaN or infinity


def run(kernel: Kernel, mobs: MobColumns, *arguments: object) -> int:
    """Call a kernel whose first three parameters are those of `MobBatch`."""
    return kernel(mobs.block, mobs.kinds.stats, len(mobs), *arguments) if len(mobs) else 0


class MobBatch:
    """All mobs inside a kernel. Looping over it gives `Lanes`."""

    def __init__(self, block: Array, stats: Array, count: Value) -> None:
        self._count = count.to(I32)
        self._planes = {
            name.lstrip("_"): [
                block.row(FIRST_PLANES[name] + part, LANES).view(Type.of(default.dtype)[LANES])
                for part in range(default.size)
            ]
            for name, default in STANDARD_COLUMNS.items()
        }
        self._stats = [stats.row(row, 1) for row in range(len(KERNEL_STATS))]
        self._last_kind = stats.shape[1].to(I32) - 1
        self._flags = Variable(I32[LANES](0))

    def __iter__(self) -> Iterator[Lanes]:
        for first in each(0, self._count, LANES):
            places = {name: [plane.skip(first * F32.size) for plane in planes] for name, planes in self._planes.items()}
            rows = first + lane_numbers(LANES)
            kind = clamp(places["kind"][0].load(), 0, self._last_kind)  # a game may have written anything there
            stat = SimpleNamespace(**dict(zip(KERNEL_STATS, gather(self._stats, kind), strict=True)))
            mobs = Lanes(places, stat, first, rows < self._count, kind)
            yield mobs
            self._flags.value |= mobs.raised.value

    @property
    def flags(self) -> Value:
        """The union of the flags of all mobs."""
        return reduce(or_, map(self._flags.value.lane, range(LANES)))


def gather(tables: Iterable[Pointer], index: Value) -> list[Value]:
    """Read each table of floats at each lane's index. Mobs are spawned in batches, so mostly all lanes agree."""
    found = [(table, Variable(F32[LANES](0))) for table in tables]
    with when(all_lanes(index == index.lane(0))):
        for table, variable in found:
            variable.value = table[index.lane(0)]
    with otherwise():
        for table, variable in found:
            variable.value = table[index]
    return [variable.value for _, variable in found]


class Lanes:
    """Each standard column is an attribute, with no leading underscore, and an `XZ` if it is a point or a direction."""

    first: Value
    """The row of lane 0."""
    real: Value
    """False in the lanes past the last mob, which hold leftovers."""
    kind: Value
    state: Value
    timer: Value
    stat: SimpleNamespace
    """The fields of each one's kind."""
    raised: Variable
    _places: dict[str, list[Pointer]]
    _values: dict[str, list[Variable]]

    def __init__(
        self, places: dict[str, list[Pointer]], stat: SimpleNamespace, first: Value, real: Value, kind: Value
    ) -> None:
        # LLVM drops the loads that are not used, and the stores that are overwritten.
        values = {name: [Variable(place.load()) for place in parts] for name, parts in places.items()}
        vars(self).update(first=first, real=real, kind=kind, stat=stat, raised=Variable(I32[LANES](0)))
        vars(self).update(_places=places, _values=values)

    def __getattr__(self, name: str) -> Any:
        parts = [variable.value for variable in self._values[name]]
        return parts[0] if len(parts) == 1 else XZ(*parts) if len(parts) == 2 else parts

    def __setattr__(self, name: str, value: Any) -> None:
        parts = (value.x, value.z) if isinstance(value, XZ) else [value]
        for place, variable, part in zip(self._places[name], self._values[name], parts, strict=True):
            variable.value = part
            place.store(part)

    def are(self, *states: MobState) -> Value:
        return reduce(or_, (self.state == state.value for state in states))

    def enter(self, which: Value, state: MobState) -> None:
        self.state, self.timer = select(which, state.value, self.state), select(which, 0, self.timer)

    def flag(self, which: Value, flag: StepFlags) -> None:
        self.raised.value |= select(which & self.real, I32(flag.value), 0)
