"""The part of a character that moves: its controller, its capsule and its walks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.internal import internal
from engine.managers.character.body import SETTINGS, Body
from engine.managers.character.walking import Walk
from engine.managers.world import values
from engine.managers.world.entity import Entity
from engine.world.bodies import Blocks
from engine.world.hierarchy import xyzw
from engine.world.points import coordinates, flatten
from engine.world.solids import Capsule, Scaled

if TYPE_CHECKING:
    from engine.managers.character.movement import Movement
    from engine.managers.world.library import ModelLike
    from engine.managers.world.world import World

_UP = glm.vec3(0, 1, 0)
_BLOCKS = Blocks.RAYS | Blocks.BODIES
_NUDGE_METRES = 1.0  # a position that is assigned further away than this is a teleport
_READ_ONLY = {
    **{name: f"set its body.{name}" for name in SETTINGS},
    **dict.fromkeys(("pitch", "roll", "angular_velocity"), "it stays upright, and turns by `face` or `yaw`"),
    **dict.fromkeys(("body", "collider"), "change the settings of its `body`, such as body.radius"),
    **dict.fromkeys(("damping", "angular_damping", "gravity_scale", "locked"), "it is no dynamic body; see its `body`"),
}


class Locomotion(Entity):
    def __init__(self, world: World, movement: Movement, body: Body, model: ModelLike | None) -> None:
        super().__init__(world, model)
        self._movement, self._body, self._scale = movement, body, glm.dvec3(1)
        self._controller = movement.controllers.add(self._row)
        self._teleports = 0
        self._walk: Walk | None = None
        self.solid, self.turn_speed = True, 14.0
        body.on_change = self._apply_settings
        self._core.listen("release", self._row, self._free)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name in _READ_ONLY:
                raise AttributeError(f"a character's {name} cannot be set; {_READ_ONLY[name]}")
            super().__setattr__(name, value)
            if name in ("x", "y", "z", "position", "world_position", "parent"):
                self._sync_controller_position()
            if name in ("rotation", "world_rotation", "parent"):
                self.yaw = values.to_angles(self.rotation)[1]

    @property  # type: ignore[misc]
    def body(self) -> Body:  # type: ignore[override]
        """The capsule's size, and how it takes steps, slopes and gravity."""
        return self._body

    @property  # type: ignore[misc]
    def mass(self) -> float:
        return self._body.mass

    @property
    def solid(self) -> bool:
        """Whether it and other solid characters push each other apart."""
        return bool(self._controller.state["is_solid"])

    @solid.setter
    def solid(self, value: bool) -> None:
        self._controller.state["is_solid"] = bool(value)

    @property
    def turn_speed(self) -> float:
        """In radians a second."""
        return float(self._controller.state["turn_speed"])

    @turn_speed.setter
    def turn_speed(self, value: float) -> None:
        self._controller.state["turn_speed"] = check_finite("turn_speed", value)

    @property
    def velocity(self) -> glm.vec3:
        """How it really moved in the last step, walls and all; on a platform, relative to that.

        Assign it to launch the character, as a jump pad does.
        """
        state = self._controller.state
        return glm.vec3(state["velocity_x"], state["velocity_y"], state["velocity_z"])

    @velocity.setter
    def velocity(self, value: Iterable[float]) -> None:
        (x, y, z), state = values.vector("velocity", value), self._controller.state
        state["velocity_x"], state["velocity_y"], state["velocity_z"] = x, y, z
        state["walk_x"], state["walk_z"] = x, z
        state["knock_x"] = state["knock_z"] = state["drift_x"] = state["drift_z"] = 0
        if y > 0 or not self.grounded:
            self._controller.launch(y)

    @property
    def yaw(self) -> float:
        return float(self._controller.state["yaw"])

    @yaw.setter
    def yaw(self, value: float) -> None:
        state = self._controller.state
        state["yaw"], state["is_turning"] = values.number("yaw", value), 0
        state["published_yaw"] = state["yaw"]
        self._hierarchy.rotations[self._row] = xyzw(glm.angleAxis(value, _UP))
        self._hierarchy.touch(self._row)

    @property
    def grounded(self) -> bool:
        return bool(self._controller.state["is_grounded"])

    @property
    def floor(self) -> Entity | None:
        """What it stands on: an entity, or `world.ground`. In the air it is `None`."""
        return self._movement.entity_of(self.world, self._controller, "floor") if self.grounded else None

    @property
    def wall(self) -> Entity | None:
        """What it walked or flew into in the last step."""
        return self._movement.entity_of(self.world, self._controller, "wall") if any(self.wall_normal) else None

    @property
    def wall_normal(self) -> glm.vec3:
        """A level unit vector out of `wall`, as for a wall jump. With no wall it is zero."""
        return glm.vec3(self._controller.state["wall_x"], 0, self._controller.state["wall_z"])

    @property
    def ceiling(self) -> Entity | None:
        """What stopped its rise in the last step."""
        has_one = self._controller.state["ceiling_row"] >= 0
        return self._movement.entity_of(self.world, self._controller, "ceiling") if has_one else None

    def move(self, velocity: Iterable[float], *, face: bool = True) -> None:
        """Walk at this velocity (x, z) during the coming step, and unless told otherwise, turn towards it."""
        self._steer(*flatten(velocity), face)
        self._end_walk()

    def walk_to(
        self,
        goal: Iterable[float],
        speed: float = 4.0,
        *,
        on_arrive: Callable[[], object] | None = None,
        on_fail: Callable[[], object] | None = None,
    ) -> Walk:
        """Find a route to (x, z) or (x, y, z) and walk it, until another `walk_to`, a `move` or a `teleport`."""
        place, bind = checked_place(goal), self._core.scopes.bind_visible
        if not 0 < speed < math.inf:
            raise ValueError(f"speed must be a finite number above 0, not {speed}")
        listeners = on_arrive and bind(on_arrive), on_fail and bind(on_fail)
        self._end_walk()
        self._walk = Walk(
            self, lambda: self._movement.route(self.world, self.world_position, place, self._body), speed, *listeners
        )
        self._walk_lease = self._core.scopes.current.adopt(self._walk.release)
        return self._walk

    def face(self, direction: Iterable[float], *, at_once: bool = False) -> None:
        (x, z), state = flatten(direction), self._controller.state
        if x or z:
            if at_once:
                self.yaw = math.atan2(x, z)
            state["wanted_yaw"], state["is_turning"] = math.atan2(x, z), 1

    def jump(self, speed: float = 8.0) -> bool:
        """Leave the ground at this speed, and return whether it could. With no footing, that takes an air jump."""
        return self._controller.jump(check_finite("speed", speed))

    def control_jump(
        self, held: bool, speed: float = 8.0, *, coyote_time: float = 0.12, buffer: float = 0.15, cut: float = 0.5
    ) -> bool:
        """A player's jump. Call it on every step with whether the button is down; it says whether a jump began.

        A press still counts `coyote_time` seconds after walking off a ledge, and `buffer` seconds before landing.
        Letting go on the way up multiplies the speed by `cut`, so a tap makes a lower jump.
        """
        return self._controller.control_jump(
            bool(held),
            values.number("speed", speed, 0),
            values.number("coyote_time", coyote_time, 0, 10),
            values.number("buffer", buffer, 0, 10),
            values.number("cut", cut, 0, 1),
        )

    @property
    def air_jumps_used(self) -> int:
        """How many of `body.air_jumps` it has made since it last had a footing."""
        return int(self._controller.state["jumps_used"])

    def knock_back(self, velocity: Iterable[float]) -> None:
        """Add a velocity that dies away, having carried the character a sixth of a second's worth. A y throws it up."""
        parts, state = coordinates(velocity), self._controller.state
        x, z = flatten(parts)
        state["knock_x"] += x
        state["knock_z"] += z
        if len(parts) == 3 and parts[1] > 0:
            self._controller.launch(parts[1])

    def apply_impulse(self, impulse: Iterable[float], at: Iterable[float] | None = None) -> None:
        """Knock it back by the impulse divided by `body.mass`, so that a blast can treat all entities alike."""
        self.knock_back(glm.dvec3(values.vector("impulse", impulse)) / self._body.mass)

    def teleport(self, position: Iterable[float], yaw: float | None = None) -> None:
        """Stand at rest on the open ground nearest to (x, z), or fall from (x, y, z)."""
        place = checked_place(position)
        if yaw is not None:
            self.yaw = yaw
        if self.parent is not None:
            self.reparent(None)
        self._end_walk()
        self._movement.place(self.world, self._controller, place)
        self._mark_teleported()

    def reparent(self, parent: Entity | None) -> None:
        position, rotation = self.world_position, self.world_rotation
        self.parent, self.scale = parent, self._scale
        self.world_position, self.world_rotation = position, rotation
        self._hierarchy.scales[self._row] *= [
            abs(own / size) if size else 1.0 for own, size in zip(self._scale, self._world_size(), strict=True)
        ]
        self._hierarchy.touch(self._row)

    @property  # type: ignore[override]
    def scale(self) -> float | glm.vec3:
        """Of the model, not of the capsule: one number, or three to squash and stretch it."""
        return self._scale.x if self._scale == glm.dvec3(self._scale.x) else glm.vec3(self._scale)

    @scale.setter
    def scale(self, value: float | Iterable[float]) -> None:
        self._hierarchy.scales[self._row] = size = values.size("scale", value)
        self._hierarchy.touch(self._row)
        self._scale = glm.dvec3(size)
        self._fit_capsule()

    # For the managers. Games keep their own attributes here too, so these names are long.

    @property
    @internal
    def controller_index(self) -> int:
        return self._controller.index

    @property
    @internal
    def teleport_count(self) -> int:
        """Triggers are not swept across a change of it."""
        return self._teleports

    @property
    @internal
    def route_ahead(self) -> list[glm.vec3]:
        """The corners that `walk_to` has yet to reach."""
        return [] if self._walk is None else self._walk.corners_ahead

    @internal
    def advance_walk(self, dt: float, due: list[Callable[[], object]]) -> None:
        """Add the listener that is due, if the walk is over."""
        if (walk := self._walk) is None:
            return
        match walk.steer(dt):
            case glm.vec2() as velocity:
                self._steer(velocity.x, velocity.y, face=True)
            case glm.vec3() as position:
                self.face(position - self.world_position)
                self._controller.place(*position)
                self._controller.stop()
            case _:
                due += filter(None, [walk.take_listener()])
                self._end_walk()

    def _steer(self, x: float, z: float, face: bool) -> None:
        state = self._controller.state
        state["wanted_x"], state["wanted_z"] = x, z
        if face and (x or z):
            state["wanted_yaw"], state["is_turning"] = math.atan2(x, z), 1

    def _end_walk(self) -> None:
        if self._walk is not None:
            self._walk_lease.release()
            self._walk = None

    def _apply_settings(self) -> None:
        body, state = self._body, self._controller.state
        for name in SETTINGS:
            state[name] = getattr(body, name)
        self._controller.set_slope_limit(body.max_slope)
        self._fit_capsule()

    def _fit_capsule(self) -> None:
        solid, old = _capsule(self._body.radius, self._body.height, *self._scale), self._core.bodies[self._row]
        if solid is not old.solid:
            self._core.set_body(self._row, replace(old, kind="kinematic", collider=solid, solid=solid, blocks=_BLOCKS))

    def _sync_controller_position(self) -> None:
        state, (x, y, z) = self._controller.state, self.world_position
        is_nudge = math.dist((x, y, z), (state["x"], state["y"], state["z"])) <= _NUDGE_METRES
        self._controller.place(x, y, z, keeps_floor=is_nudge and abs(y - state["y"]) < 1e-3)
        if not is_nudge:
            self._mark_teleported()

    def _mark_teleported(self) -> None:
        self._hierarchy.teleported(self._row)
        self._teleports += 1

    def _free(self) -> None:
        self._end_walk()
        self._body.on_change = None
        self._movement.controllers.remove(self._controller)


@lru_cache(maxsize=256)
def _capsule(radius: float, height: float, *scale: float) -> Scaled:
    """The collider is in the entity's own space, so it undoes the model's scale. Alike characters share one."""
    radius, half = min(radius, height / 2), height / 2
    x, y, z = (1 / math.copysign(max(abs(part), 1e-3), part) for part in scale)
    return Scaled(Capsule(radius, half - radius, (0.0, half, 0.0)), (x, y, z))


def checked_place(position: Iterable[float]) -> list[float]:
    """Return the numbers of (x, z) or (x, y, z)."""
    place = coordinates(position)
    flatten(place)
    return [values.number("position", part) for part in place]
