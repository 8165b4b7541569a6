"""Mobs as kernels see them: eight at a time, each column a vector with a lane for each mob."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import reduce
from operator import or_
from types import SimpleNamespace
from typing import Any

from engine.managers.mob.columns import FIRST_PLANES, LANES, STANDARD_COLUMNS, MobColumns, MobState
from engine.managers.mob.kinds import STATS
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


class News(IntEnum):
    """What a kernel tells Python of a mob, as bits."""

    STRUCK = 1
    ARRIVED = 2
    WANTS_A_LOOK = 4
    WANTS_A_WAY = 8
    SOLID = 16
    FADING = 32  # it must die, or its corpse must go
    OTHER_KIND = 64  # than the first mob's


def run(kernel: Kernel, mobs: MobColumns, *arguments: object) -> int:
    """Call a kernel whose first three parameters are those of `Crowd`."""
    return kernel(mobs._block, mobs._kinds.stats, len(mobs), *arguments) if len(mobs) else 0


class Crowd:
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
        self._stats = [stats.row(row, 1) for row in range(len(STATS))]
        self._last_kind = stats.shape[1].to(I32) - 1
        self._news = Variable(I32[LANES](0))

    def __iter__(self) -> Iterator[Lanes]:
        for first in each(0, self._count, LANES):
            places = {name: [plane.skip(first * F32.size) for plane in planes] for name, planes in self._planes.items()}
            rows = first + lane_numbers(LANES)
            kind = clamp(places["kind"][0].load(), 0, self._last_kind)  # a game may have written anything there
            stat = SimpleNamespace(**dict(zip(STATS, look_up(self._stats, kind), strict=True)))
            mobs = Lanes(places, stat, first, rows < self._count, kind)
            yield mobs
            self._news.value |= mobs.told.value

    @property
    def news(self) -> Value:
        """All that was told of any mob."""
        return reduce(or_, map(self._news.value.lane, range(LANES)))


def look_up(tables: Iterable[Pointer], index: Value) -> list[Value]:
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
    told: Variable
    _places: dict[str, list[Pointer]]
    _values: dict[str, list[Variable]]

    def __init__(
        self, places: dict[str, list[Pointer]], stat: SimpleNamespace, first: Value, real: Value, kind: Value
    ) -> None:
        # LLVM drops the loads that are not used, and the stores that are overwritten.
        values = {name: [Variable(place.load()) for place in parts] for name, parts in places.items()}
        vars(self).update(first=first, real=real, kind=kind, stat=stat, told=Variable(I32[LANES](0)))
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

    def tell(self, which: Value, news: News) -> None:
        self.told.value |= select(which & self.real, I32(news.value), 0)
