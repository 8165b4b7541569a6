"""`Character`: an entity that walks, with a capsule and blended animation."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Scope, Signal, Subscription, is_freed
from engine.managers.character.body import SETTINGS, Body
from engine.managers.character.figures import Figure
from engine.managers.character.volumes import Anchor, HitVolume, HurtVolume
from engine.managers.character.walking import Walk
from engine.managers.targets import Target, point_in_space
from engine.managers.world import values
from engine.managers.world.animator import Animator
from engine.managers.world.entity import Entity
from engine.managers.world.joint_controls import JointAim, JointControl, JointReach, JointTurn, has_two_bones
from engine.managers.world.layers import AnimationLayer
from engine.managers.world.playback import RootMotionUse, State
from engine.render.arrays import Color, Matrix
from engine.world.bodies import Blocks
from engine.world.hierarchy import xyzw
from engine.world.points import coordinates, flatten
from engine.world.solids import Capsule, Scaled

if TYPE_CHECKING:
    from engine.base.arrays import Floats
    from engine.base.state import StateHash
    from engine.managers.character.movement import Movement
    from engine.managers.world.library import ModelLike
    from engine.managers.world.world import World

C = TypeVar("C", bound=JointControl)

_UP = glm.vec3(0, 1, 0)
_NUDGE_METRES = 1.0  # a position that is assigned further away than this is a teleport
_READ_ONLY = {
    **{name: f"set its body.{name}" for name in SETTINGS},
    **dict.fromkeys(("pitch", "roll", "angular_velocity"), "it stays upright, and turns by `face` or `yaw`"),
    **dict.fromkeys(("body", "collider"), "change the settings of its `body`, such as body.radius"),
    **dict.fromkeys(("damping", "angular_damping", "gravity_scale", "locked"), "it is no dynamic body; see its `body`"),
}


class Character(Entity):
    """A capsule with an animated model. `CharacterMgr.spawn` makes one, and it lasts as long as its scene.

    Its `position` is at its feet. While it has a `parent`, as in a vehicle, it only follows that.
    """

    def __init__(self, world: World, movement: Movement, number: int, body: Body, model: ModelLike | None) -> None:
        super().__init__(world, model)
        self.team = ""
        """Blows do not land on characters of the same team, unless that is empty."""
        self.invulnerable = False

        self._number, self._movement, self._body, self._scale = number, movement, body, glm.dvec3(1)
        self._controller = movement.controllers.add(self._row)
        self._lifetime = Scope()  # what goes with the character, even if its scene stays
        self._events: dict[str, Signal[[]]] = {}
        self._animator = Animator(self.model, self._matrix_at)
        self._figure = Figure(self._core, self._row, self._animator, body)
        self._hit_volumes: list[HitVolume] = []
        self._hurt_volumes: dict[str, HurtVolume] = {}
        self._teleports = 0
        self._walk: Walk | None = None
        self._capsule: tuple[object, ...] = ()
        self.solid, self.turn_speed = True, 14.0
        body.on_change = self._apply_settings
        world.configure(self, blocks=Blocks.RAYS | Blocks.BODIES, listed=False, self_drawn=True, character=self)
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
            if name == "model":
                self._animator.library.model = self.model  # the states go on, as far as it has their clips

    # Moving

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

    # Animating

    def define(
        self,
        name: str,
        clip: str | None = None,
        *,
        loop: bool | None = None,
        speed: float = 1.0,
        fade: float = 0.15,
        then: str | None = None,
        events: Mapping[int, str] | None = None,
        blend: Mapping[str, float | Iterable[float]] | None = None,
        root_motion: RootMotionUse = "keep",
    ) -> None:
        """Name a way to play a clip. It loops unless there is a state to play `then`.

        `events` names frames of the clip, counted at 60 a second. A clip can be played by its own name without this.
        `blend` takes the place of `clip`: it puts clips at numbers or at points (x, y), for `set_blend`.
        `root_motion` is what becomes of the clip's way over the ground: "apply" moves the character by it.
        """
        check_all_finite(speed=speed, fade=fade)
        loop = then is None if loop is None else loop
        if root_motion not in get_args(RootMotionUse):
            raise ValueError(f'root_motion must be "keep", "remove" or "apply", not {root_motion!r}')
        points = {each: _blend_point(at) for each, at in (blend or {}).items()}
        if points:
            if clip is not None or len(set(points.values())) < len(points):
                raise ValueError("a blend takes no `clip`, and each of its clips needs a place of its own")
            clip = max(
                points, key=lambda each: self._animator.rig.duration(each) > 0
            )  # the first that is no still pose
        state = State(clip or name, loop, speed, fade, then, dict(events or {}), points, root_motion)
        self._animator.library.define(name, state)

    def set_blend(self, state: str, at: float | Iterable[float]) -> None:
        """Choose the place among a blend's clips, such as the speed. Their weights follow within the state's `fade`."""
        self._animator.library.set_blend(state, _blend_point(at))

    def add_layer(
        self, joints: str | Iterable[str] | Mapping[str, float] = (), *, additive: bool = False
    ) -> AnimationLayer:
        """Add a layer over the others, for these joints and all below them, or else for the whole body.

        A mapping gives each joint a share from 0 to 1. An `additive` layer adds a clip's change since its first frame.
        """
        shares = (
            joints
            if isinstance(joints, Mapping)
            else dict.fromkeys([joints] if isinstance(joints, str) else joints, 1.0)
        )
        for joint, share in shares.items():
            self._animator.rig.node(joint)
            if not 0 <= share <= 1:
                raise ValueError(f"the share of {joint!r} must be from 0 to 1, not {share}")
        self._animator.layers.append(layer := AnimationLayer(self._animator.library, shares, additive=additive))
        return layer

    def turn_joint(self, joint: str, rotation: Any = (0, 0, 0)) -> JointTurn:
        """Turn a joint after the animation, about the character's own axes, as by (pitch, yaw, roll)."""
        return self._add_control(joint, JointTurn(joint, rotation))

    def aim_joint(
        self, joint: str, target: Target | None = None, *, limit: float = 1.2, forward: Iterable[float] = (0, 0, 1)
    ) -> JointAim:
        """Make a joint look at a target, by at most `limit` radians. `forward` is where it looks in the rest pose."""
        return self._add_control(joint, JointAim(joint, target, limit, forward))

    def reach_with(self, joint: str, target: Target | None = None, *, pole: Target | None = None) -> JointReach:
        """Two-bone IK: bend the two joints above a hand or a foot, so that it comes as near to a target as it can."""
        rig = self._animator.rig
        if not (has_two_bones(rig, rig.node(joint)) or rig.is_placeholder):
            raise EngineError(f"{joint!r} has no two joints above it to bend; name the hand or the foot")
        return self._add_control(joint, JointReach(joint, target, pole))

    def play(self, state: str, *, restart: bool = False, fade: float | None = None) -> None:  # type: ignore[override]
        """Cross-fade to a state. If it is playing already, it goes on unless told to `restart`."""
        self._animator.play(state, restart=restart, fade=fade and check_finite("fade", fade))

    def stop(self) -> None:
        """Stop animating, and return to the rest pose."""
        self._animator.tracks = []

    @property
    def playing(self) -> str | None:
        return None if self.finished else self.state

    @property
    def state(self) -> str | None:
        return self._animator.tracks[-1].name if self._animator.tracks else None

    @property
    def state_time(self) -> float:
        """How many seconds of its clip the state has played."""
        return self._animator.tracks[-1].time if self._animator.tracks else 0.0

    @property
    def finished(self) -> bool:
        """Whether a state that does not loop has reached its end."""
        return self._animator.finished

    def on(self, event: str, listener: Callable[[], object]) -> Subscription:
        """Call `listener` whenever the animation passes a frame that has this event."""
        signal, scopes = self._events.setdefault(event, Signal()), self._core.scopes
        subscription = scopes.current.adopt(signal.subscribe(scopes.bind_visible(listener)).release)
        self._lifetime.adopt(subscription.release)
        return subscription

    @property
    def animation_speed(self) -> float:
        """Multiplies the speed of every state, say to match the feet to the pace."""
        return self._animator.library.speed

    @animation_speed.setter
    def animation_speed(self, speed: float) -> None:
        self._animator.library.speed = check_finite("animation_speed", speed)

    def socket(self, joint: str) -> glm.mat4:
        """Return the matrix from a joint's space to the world's."""
        return self._hierarchy.matrix(self._row) * _mat4(self._animator.rig.socket(self._animator.pose(), joint))

    def attach(self, model: ModelLike, joint: str, transform: Matrix | None = None) -> Subscription:
        """Hold a model at a joint, until the result is released. It takes the character's tint, flash and material."""
        rig = self._animator.rig
        node, offset = rig.node(joint), glm.mat4()
        if transform is not None:
            offset = _mat4(check_finite("transform", np.array(transform, np.float32)))
        to_socket = glm.inverse(_mat4(rig.matrices(rig.rest)[node])) * _mat4(rig.socket(rig.rest, joint))
        position, rotation, scale = glm.vec3(), glm.quat(), glm.vec3(0)
        glm.decompose(to_socket * offset, scale, rotation, position, glm.vec3(), glm.vec4())  # type: ignore[call-overload]

        core, nodes = self._core, self._core.nodes(self._row)
        nodes.write_pose(self._animator.pose())
        with core.scopes.using(core.scope):
            held = Entity(
                self.world, model, position, rotation=rotation, scale=scale, parent=core.handle(int(nodes.rows[node]))
            )
        self.world.configure(held, listed=False, self_drawn=True)
        self._figure.held = [*(each for each in self._figure.held if not is_freed(each)), held]
        return Subscription(held.release)

    # How it looks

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

    @property
    def tint(self) -> Color:
        """Another name for `color`."""
        return self._tint if glm.vec4(*values.color(self._tint)) == self.color else self.color.to_list()

    @tint.setter
    def tint(self, value: Color) -> None:
        self.color = self._tint = value

    _tint: Color = (1.0, 1.0, 1.0)

    def flash(self, seconds: float = 0.15) -> None:
        """Turn white, and fade back."""
        self._figure.flash_rate, self._figure.flash = 1 / max(check_finite("seconds", seconds), 1e-6), 1.0

    # Fighting

    def strike(
        self,
        reach: float = 2.0,
        arc: float = 2.1,
        seconds: float = 0.1,
        *,
        name: str = "",
        height: float | None = None,
        offset: Iterable[float] | None = None,
        joint: str | None = None,
    ) -> HitVolume:
        """Open a hit volume for some `seconds`. It hits each character once, as `CharacterMgr.on_hit` reports.

        It is as high as the body and centred on it, unless given an `offset` from the feet or from a `joint`.
        """
        if offset is None:
            offset = (0.0, 0.0 if joint else self._body.height / 2, 0.0)
        anchor, seconds = Anchor(point_in_space(offset), joint), max(check_finite("seconds", seconds), 1e-6)
        height = self._body.height if height is None else height
        volume = HitVolume(name, reach, arc, height, seconds, anchor, self._can_reach)
        self._place(volume)
        self._hit_volumes.append(volume)
        return volume

    def add_hurt_volume(
        self, name: str, radius: float, offset: Iterable[float] = (0, 0, 0), *, joint: str | None = None
    ) -> None:
        """Add a part, such as a head, that takes blows besides the body. It is a cylinder as high as it is wide."""
        if joint is not None:
            self._animator.rig.node(joint)
        self._hurt_volumes[name] = HurtVolume(Anchor(point_in_space(offset), joint), check_finite("radius", radius))

    # For the managers. Games keep their own attributes here too, so these names are long.

    @property
    @internal
    def controller_index(self) -> int:
        return self._controller.index

    @property
    @internal
    def drawn_figure(self) -> Figure:
        return self._figure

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

    @internal
    def apply_root_motion(self, dt: float) -> None:
        """Walk the way that the animation went in the last step, in place of the game's `move`."""
        x, z, share = self._animator.root_motion()
        if share and dt:
            way, state = glm.mat3(self._hierarchy.matrix(self._row)) * glm.vec3(x, 0, z) / dt, self._controller.state
            state["wanted_x"] = state["walk_x"] = way.x + state["wanted_x"] * (1 - share)
            state["wanted_z"] = state["walk_z"] = way.z + state["wanted_z"] * (1 - share)

    @internal
    def advance_animation(self, dt: float, due: list[Signal[[]]]) -> None:
        """Add the events that are due, whose listeners wait until all have moved."""
        for event in self._animator.advance(dt):
            if event in self._events:
                due.append(self._events[event])
        if (figure := self._figure).flash:
            figure.flash = max(figure.flash - figure.flash_rate * dt, 0.0)

    @internal
    def advance_hit_volumes(self, dt: float) -> list[HitVolume]:
        if not self._hit_volumes:
            return []
        for volume in self._hit_volumes:
            volume.active &= volume.seconds_left > 1e-9
            volume.seconds_left -= dt
            self._place(volume)
        self._hit_volumes = [volume for volume in self._hit_volumes if volume.active]
        return self._hit_volumes

    @property
    @internal
    def hurt_radius(self) -> float:
        """No hurt volume reaches further sideways from its position."""
        return math.inf if self._hurt_volumes else self._body.radius

    @internal
    def register_hit(self, volume: HitVolume) -> str | None:
        """Return the name of the hurtbox that a hitbox touches, unless it has already hit this character."""
        if self._number not in volume.victims:
            for name, center, radius, height in self._parts():
                if volume.touches(center, radius, height):
                    volume.victims.add(self._number)
                    return name
        return None

    @internal
    def hash_state(self, state: StateHash) -> None:
        state.add(self._number, self._animator.hashed_state())
        state.add([volume.hashed_state() for volume in self._hit_volumes], self._hurt_volumes)
        if self._walk is not None:
            state.add(self._walk.hashed_state())

    def _steer(self, x: float, z: float, face: bool) -> None:
        state = self._controller.state
        state["wanted_x"], state["wanted_z"] = x, z
        if face and (x or z):
            state["wanted_yaw"], state["is_turning"] = math.atan2(x, z), 1

    def _end_walk(self) -> None:
        if self._walk is not None:
            self._walk_lease.release()
            self._walk = None

    def _add_control(self, joint: str, control: C) -> C:
        self._animator.rig.node(joint)
        self._animator.controls.append(control)
        return control

    def _matrix_at(self, alpha: float) -> glm.mat4:
        return (
            self._hierarchy.matrix(self._row) if alpha == 1 else _mat4(self._hierarchy.interpolated(self._row, alpha))
        )

    def _apply_settings(self) -> None:
        body, state = self._body, self._controller.state
        for name in SETTINGS:
            state[name] = getattr(body, name)
        self._controller.set_slope_limit(body.max_slope)
        self._fit_capsule()

    def _fit_capsule(self) -> None:
        """The collider is in the entity's own space, so it undoes the model's scale."""
        body = self._body
        if self._capsule != (capsule := (body.radius, body.height, self._scale)):
            radius, half = min(body.radius, body.height / 2), body.height / 2
            x, y, z = (1 / math.copysign(max(abs(part), 1e-3), part) for part in self._scale)
            solid = Scaled(Capsule(radius, half - radius, (0.0, half, 0.0)), (x, y, z))
            self._core.change_body(self._row, body="kinematic", collider=solid)
            self._capsule = capsule

    def _sync_controller_position(self) -> None:
        state, (x, y, z) = self._controller.state, self.world_position
        is_nudge = math.dist((x, y, z), (state["x"], state["y"], state["z"])) <= _NUDGE_METRES
        self._controller.place(x, y, z, keeps_floor=is_nudge and abs(y - state["y"]) < 1e-3)
        if not is_nudge:
            self._mark_teleported()

    def _mark_teleported(self) -> None:
        self._hierarchy.teleported(self._row)
        self._teleports += 1

    def _parts(self) -> Iterator[tuple[str, glm.vec3, float, float]]:
        """Yield the name, centre, radius and height of each hurt volume, the body last."""
        for name, volume in self._hurt_volumes.items():
            yield name, self._locate(volume.anchor), volume.radius, volume.radius * 2
        yield "body", self.world_position + _UP * (self._body.height / 2), self._body.radius, self._body.height

    def _can_reach(self, point: glm.vec3) -> bool:
        """The line starts on the body's axis, since a hand may already be through a wall."""
        start = self.world_position
        start.y = min(max(point.y, start.y + self._body.height / 2), start.y + self._body.height * 0.9)
        return self._movement.is_clear(self.world, start, point)

    def _place(self, volume: HitVolume) -> None:
        volume.center, volume.direction = self._locate(volume.anchor), self._heading()

    def _heading(self) -> glm.vec2:
        yaw = self.yaw if self.parent is None else values.to_angles(self.world_rotation)[1]
        return glm.vec2(math.sin(yaw), math.cos(yaw))

    def _locate(self, anchor: Anchor) -> glm.vec3:
        if anchor.joint is None:
            return self.world_position + self.world_rotation * anchor.offset
        return glm.vec3(self.socket(anchor.joint) * glm.vec4(anchor.offset, 1))

    def _free(self) -> None:
        self._end_walk()
        for volume in self._hit_volumes:
            volume.release()
        self._body.on_change = None
        self._movement.controllers.remove(self._controller)
        self._lifetime.close()


def checked_place(position: Iterable[float]) -> list[float]:
    """Return the numbers of (x, z) or (x, y, z)."""
    place = coordinates(position)
    flatten(place)
    return [values.number("position", part) for part in place]


def _blend_point(at: float | Iterable[float]) -> tuple[float, float]:
    parts = [values.number("a blend's place", part) for part in (at if isinstance(at, Iterable) else (at, 0))]
    if len(parts) != 2:
        raise ValueError(f"a blend's place is a number or (x, y), not {at!r}")
    return parts[0], parts[1]


def _mat4(matrix: Floats) -> glm.mat4:
    return glm.mat4.from_bytes(matrix.T.tobytes())
