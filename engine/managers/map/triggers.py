"""Map triggers: swept enter and leave events for a map's objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

from msgspec import Struct, field
from pyglm import glm

from engine.managers.map.instance import LevelInstance
from engine.managers.map.level import MapObject
from engine.managers.targets import Target, is_gone, locate
from engine.world.points import Bounds

Listener = Callable[[MapObject], object]

_LONGEST_SWEEP = 2.0  # of a target that does not count its teleports, as a character does. It is 120 m/s
_MARGIN = 4.0  # metres that a target may go before the objects near it are listed again


class _Nearby(Struct):
    """A watcher's objects within an area, as of one version of a level."""

    level: LevelInstance
    version: int
    area: Bounds
    things: list[MapObject]


class Watcher(Struct, eq=False):
    target: Target
    classes: tuple[str, ...]
    on_enter: Listener
    on_leave: Listener
    level: LevelInstance | None = None
    inside: list[MapObject] = field(default_factory=list)
    position: glm.vec3 | None = None
    teleports: int | None = None
    nearby: _Nearby | None = None

    def changes(self, level: LevelInstance) -> list[tuple[Listener, MapObject]]:
        """Note where the target is now, and return the calls that are due: those for leaving first.

        What it has passed right through since the last step is entered and left, in the order of its path.
        """
        start, teleports, before, has_arrived = self.position, self.teleports, self.inside, level is not self.level
        self.sample(level)
        end, passed = self.position, []
        if not has_arrived and start == end and before == self.inside:
            return []
        if has_arrived:  # spawning on a portal must not trigger it
            before = [thing for thing in self.inside if thing.class_name == "portal"]
        elif start is not None and end is not None and self._has_travelled(glm.distance(start, end), teleports):
            passed = [thing for thing in self._touched(level, start, end) if thing not in (*before, *self.inside)]
        if not (before or passed or self.inside):
            return []
        return [
            *((self.on_leave, thing) for thing in before if thing not in self.inside),
            *((listener, thing) for thing in passed for listener in (self.on_enter, self.on_leave)),
            *((self.on_enter, thing) for thing in self.inside if thing not in before),
        ]

    def sample(self, level: LevelInstance) -> None:
        """Sample the target's position and overlaps, without firing events."""
        self.level, self.position, self.inside = level, None, []
        if not is_gone(self.target):
            self.position = locate(self.target, level.ground.height)
            self.teleports = getattr(self.target, "teleport_count", None)
            self.inside = self._touched(level, self.position, self.position)

    def _has_travelled(self, distance: float, teleports: int | None) -> bool:
        return distance > 0 and (distance <= _LONGEST_SWEEP if teleports is None else teleports == self.teleports)

    def _touched(self, level: LevelInstance, start: glm.vec3, end: glm.vec3) -> list[MapObject]:
        """The target is an upright line, as high as its body if it has one."""
        (left, _, near), (right, _, far) = glm.min(start, end).to_list(), glm.max(start, end).to_list()
        found, area = [], (left, near, right, far)
        for thing in _near(self._things_near(level, area), area):
            tall = getattr(getattr(self.target, "body", None), "height", 0.0)
            for enter, leave in thing.shape.spans(start.xz, end.xz):
                first, last = (_height_above(thing, level, glm.mix(start, end, share)) for share in (enter, leave))
                bottom = -math.inf if thing.elevation is None else -tall
                if min(first, last) <= thing.height and max(first, last) >= bottom:
                    found.append((enter, thing))
                    break
        return [thing for _, thing in sorted(found, key=lambda pair: pair[0])]

    def _things_near(self, level: LevelInstance, area: Bounds) -> list[MapObject]:
        (left, near, right, far), known = area, self.nearby
        if known is not None and known.level is level and known.version == level.version:
            x0, z0, x1, z1 = known.area
            if x0 <= left and z0 <= near and right <= x1 and far <= z1:
                return known.things
        wider = left - _MARGIN, near - _MARGIN, right + _MARGIN, far + _MARGIN
        things = _near((thing for name in self.classes for thing in level.by_class.get(name, ())), wider)
        self.nearby = _Nearby(level, level.version, wider, things)
        return things


def containing(things: Iterable[MapObject], x: float, z: float) -> list[MapObject]:
    return [thing for thing in _near(things, (x, z, x, z)) if thing.shape.contains((x, z))[0]]


def _near(things: Iterable[MapObject], area: Bounds) -> list[MapObject]:
    (left, near, right, far), found = area, []
    for thing in things:
        x0, z0, x1, z1 = thing.shape.bounds
        if x0 <= right and left <= x1 and z0 <= far and near <= z1:
            found.append(thing)
    return found


def _height_above(thing: MapObject, level: LevelInstance, point: glm.vec3) -> float:
    return point.y - (level.ground.height(point.x, point.z) if thing.elevation is None else thing.elevation)
