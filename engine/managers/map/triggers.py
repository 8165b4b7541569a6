"""Tells a game when something enters or leaves the objects of a map."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from engine.managers.map.level import MapObject
from engine.managers.map.stage import Stage
from engine.managers.targets import Target, is_gone, locate

Listener = Callable[[MapObject], object]


@dataclass(eq=False)
class Watcher:
    target: Target
    classes: tuple[str, ...]
    on_enter: Listener
    on_leave: Listener
    stage: Stage | None = None
    inside: list[MapObject] = field(default_factory=list)

    def changes(self, stage: Stage) -> list[tuple[Listener, MapObject]]:
        """Note where the target is now, and return the calls that are due: those for leaving first."""
        now = self.around(stage)
        if stage is not self.stage:  # one who arrives on a portal is not sent straight back
            self.stage, self.inside = stage, [thing for thing in now if thing.class_name == "portal"]
        before, self.inside = self.inside, now
        left = [(self.on_leave, thing) for thing in before if thing not in now]
        return left + [(self.on_enter, thing) for thing in now if thing not in before]

    def around(self, stage: Stage) -> list[MapObject]:
        if is_gone(self.target):
            return []
        x, _, z = locate(self.target, stage.ground.height)
        return containing((thing for name in self.classes for thing in stage.by_class.get(name, ())), x, z)


def containing(things: Iterable[MapObject], x: float, z: float) -> list[MapObject]:
    def holds(thing: MapObject) -> bool:
        x0, z0, x1, z1 = thing.shape.bounds
        return x0 <= x <= x1 and z0 <= z <= z1 and bool(thing.shape.contains((x, z))[0])

    return list(filter(holds, things))
