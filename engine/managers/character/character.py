"""One hero, villager or boss."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite
from engine.base.internal import internal
from engine.base.lifetime import Scope, Scopes, Signal, Subscription, mark_freed
from engine.managers.angles import mix_angles, turn_between
from engine.managers.character.body import Body
from engine.managers.character.volumes import Anchor, HitVolume, HurtVolume
from engine.managers.targets import locate, point_in_space
from engine.managers.world.animator import Animator, State
from engine.render.arrays import WHITE, Color, Matrix
from engine.world.points import flatten

if TYPE_CHECKING:
    from engine.base.arrays import Floats
    from engine.base.state import StateHash
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.managers.data import DataMgr
    from engine.managers.map import MapMgr
    from engine.render.draw_list import DrawList
    from engine.render.material import Material


_UP = glm.vec3(0, 1, 0)
_BODY_SETTINGS = frozenset(field.name for field in fields(Body) if field.init) - {"position"}


@dataclass(frozen=True, eq=False)
class _Attachment:
    model: Asset[Model]
    joint: str
    transform: glm.mat4


class Character:
    """A capsule with an animated model. `CharacterMgr.spawn` makes one, and it lasts as long as its scene."""

    def __init__(
        self, scopes: Scopes, data: DataMgr, map: MapMgr, number: int, body: Body, model: str | Path | None
    ) -> None:
        self.body: Body = body
        """The capsule's size, and how it takes steps, slopes and gravity."""
        self.team = ""
        """Blows do not land on characters of the same team, unless that is empty."""
        self.invulnerable = False
        self.solid = True
        """Whether it and other solid characters push each other apart."""
        self.turn_speed = 14.0
        """In radians a second."""
        self.scale = 1.0
        self.visible = True
        self.tint: Color = WHITE
        self.material: Material | None = None

        self._number = number
        self._scopes = scopes
        self._map = map
        self._load = scopes.bind(data.model)
        self._holdings = Scope()  # what goes with the character, even if its scene stays
        self._model = None if model is None else self._load(model)
        if self._model is not None:
            self._holdings.adopt(self._model.release)
        self._events: dict[str, Signal[[]]] = {}
        self._animator = Animator(self._model)
        self._attachments: list[_Attachment] = []
        self._hit_volumes: list[HitVolume] = []
        self._hurt_volumes: dict[str, HurtVolume] = {}
        self._wanted = glm.dvec2()
        self._wanted_yaw: float | None = None
        self._yaw = self._yaw_before = 0.0
        self._position_before = glm.dvec3(body.position)
        self._velocity = glm.vec3()
        self._flash = self._flash_fading = 0.0
        self._lease = scopes.current.adopt(self._free)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name in _BODY_SETTINGS:
                raise AttributeError(f"setting a character's {name} would do nothing; set its body.{name}")
            if name in ("turn_speed", "scale", "tint"):
                check_finite(name, value)
            super().__setattr__(name, value)

    def release(self) -> None:
        self._lease.release()

    @internal
    def on_release(self, undo: Callable[[], object]) -> None:
        self._holdings.adopt(undo)

    # Moving

    @property
    def position(self) -> glm.vec3:
        """Where the feet are."""
        return glm.vec3(self.body.position)

    @property
    def velocity(self) -> glm.vec3:
        """How it really moved in the last step, walls and all."""
        return glm.vec3(self._velocity)

    @property
    def yaw(self) -> float:
        return self._yaw

    @property
    def forward(self) -> glm.vec3:
        return glm.vec3(math.sin(self._yaw), 0, math.cos(self._yaw))

    @property
    def grounded(self) -> bool:
        return self.body.grounded

    def move(self, velocity: Iterable[float], *, face: bool = True) -> None:
        """Walk at this velocity (x, z) during the coming step, and unless told otherwise, turn towards it."""
        self._wanted = glm.dvec2(flatten(velocity))
        if face:
            self.face(self._wanted)

    def face(self, direction: Iterable[float], *, at_once: bool = False) -> None:
        x, z = flatten(direction)
        if x or z:
            self._wanted_yaw = math.atan2(x, z)
            if at_once:
                self._yaw = self._wanted_yaw

    def jump(self, speed: float = 8.0) -> bool:
        """Leave the ground at this speed. In the air or on a cliff, do nothing and return False."""
        return self.body.jump(self._map, check_finite("speed", speed))

    def knock_back(self, velocity: Iterable[float]) -> None:
        """Add a velocity that dies away, having carried the character a sixth of a second's worth. A y throws it up."""
        parts = tuple(velocity)
        self.body.knock = self.body.knock + glm.dvec2(flatten(parts))
        if len(parts) == 3 and parts[1] > 0:
            self.body.rise, self.body.grounded = float(parts[1]), False

    def teleport(self, position: Iterable[float], yaw: float | None = None) -> None:
        """Stand at rest on the open ground nearest to (x, z), or fall from (x, y, z)."""
        body, parts = self.body, tuple(position)
        check_finite("yaw", yaw)
        if len(parts) == 2:
            parts = tuple(self._map.nearest_open(flatten(parts), body.radius)[0])
        body.position = glm.dvec3(locate(parts, self._map.height))
        floor = body.floor(self._map)
        body.grounded = body.position.y <= floor + 1e-3
        if body.grounded:
            body.position.y = floor
        body.walk, body.knock, body.rise = glm.dvec2(), glm.dvec2(), 0.0
        if yaw is not None:
            self._yaw, self._wanted_yaw = yaw, None
        self._position_before, self._yaw_before, self._velocity = glm.dvec3(body.position), self._yaw, glm.vec3()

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
    ) -> None:
        """Name a way to play a clip. It loops unless there is a state to play `then`.

        `events` names frames of the clip, counted at 60 a second. A clip can be played by its own name without this.
        """
        check_all_finite(speed=speed, fade=fade)
        loop = then is None if loop is None else loop
        self._animator.define(name, State(clip or name, loop, speed, fade, then, dict(events or {})))

    def play(self, state: str, *, restart: bool = False, fade: float | None = None) -> None:
        """Cross-fade to a state. If it is playing already, it goes on unless told to `restart`."""
        self._animator.play(state, restart=restart, fade=check_finite("fade", fade))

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
        signal = self._events.setdefault(event, Signal())
        subscription = self._scopes.current.adopt(signal.subscribe(self._scopes.bind_visible(listener)).release)
        self._holdings.adopt(subscription.release)
        return subscription

    @property
    def animation_speed(self) -> float:
        """Multiplies the speed of every state, say to match the feet to the pace."""
        return self._animator.speed

    @animation_speed.setter
    def animation_speed(self, speed: float) -> None:
        self._animator.speed = check_finite("animation_speed", speed)

    def socket(self, joint: str) -> glm.mat4:
        """Return the matrix from a joint's space to the world's."""
        matrix = self._animator.rig.socket(self._animator.pose(), joint)
        return self._transform(1.0) * _mat4(matrix)

    def attach(self, model: str | Path, joint: str, transform: Matrix | None = None) -> Subscription:
        """Draw a model at a joint, until the result is released."""
        self._animator.rig.node(joint)
        offset = glm.mat4() if transform is None else _mat4(check_finite("transform", np.array(transform, np.float32)))
        attachment = _Attachment(self._load(model), joint, offset)
        self._attachments.append(attachment)

        def detach() -> None:
            self._attachments.remove(attachment)
            attachment.model.release()

        return self._holdings.adopt(detach)

    def flash(self, seconds: float = 0.15) -> None:
        """Turn white, and fade back."""
        self._flash, self._flash_fading = 1.0, 1 / max(check_finite("seconds", seconds), 1e-6)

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
            offset = (0.0, 0.0 if joint else self.body.height / 2, 0.0)
        anchor = Anchor(point_in_space(offset), joint)
        check_finite("seconds", seconds)
        volume = HitVolume(name, reach, arc, self.body.height if height is None else height, max(seconds, 1e-6), anchor)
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

    # For the manager

    @internal
    def fixed_update(self, dt: float) -> list[Signal[[]]]:
        """Return the events that are due. They wait until all have moved, since listeners may do anything."""
        self._position_before, self._yaw_before = glm.dvec3(self.body.position), self._yaw
        self.body.advance(self._map, self._wanted, dt)
        self._wanted = glm.dvec2()
        if self._wanted_yaw is not None:
            turn, most = turn_between(self._yaw, self._wanted_yaw), self.turn_speed * dt
            self._yaw = math.remainder(self._yaw + min(max(turn, -most), most), math.tau)
        self._flash = max(self._flash - self._flash_fading * dt, 0.0)
        return [self._events[event] for event in self._animator.advance(dt) if event in self._events]

    @internal
    def end_step(self, dt: float) -> None:
        self._velocity = glm.vec3((self.body.position - self._position_before) / dt)
        for volume in self._hit_volumes:
            volume.active &= volume.seconds_left > 1e-9
            volume.seconds_left -= dt
            self._place(volume)
        self._hit_volumes = [volume for volume in self._hit_volumes if volume.active]

    @internal
    def land_blows(self, characters: list[Character]) -> Iterator[tuple[Character, HitVolume, str]]:
        """Yield each victim that a hit volume touches for the first time, with the volume and the part."""
        for volume in self._hit_volumes:
            for victim in characters:
                is_friend = victim is self or (victim.team and victim.team == self.team)
                if not (is_friend or victim.invulnerable) and (part := victim.take_blow(volume)) is not None:
                    yield victim, volume, part

    @internal
    def take_blow(self, volume: HitVolume) -> str | None:
        if self._number not in volume.victims:
            for name, center, radius, height in self._parts():
                if volume.touches(center, radius, height):
                    volume.victims.add(self._number)
                    return name
        return None

    def _parts(self) -> Iterator[tuple[str, glm.vec3, float, float]]:
        """Yield the name, centre, radius and height of each hurt volume, the body last."""
        for name, volume in self._hurt_volumes.items():
            yield name, self._locate(volume.anchor), volume.radius, volume.radius * 2
        yield "body", self.position + _UP * (self.body.height / 2), self.body.radius, self.body.height

    @internal
    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        if self._model is None or not self.visible:
            return
        rig, pose, transform = self._animator.rig, self._animator.pose(alpha), self._transform(alpha)
        draw.model(self._model, transform, pose=pose, tint=self.tint, flash=self._flash, material=self.material)
        if held := [attachment for attachment in self._attachments if attachment.joint in rig.names]:
            joints = rig.matrices(pose)
            for attachment in held:
                matrix = transform * _mat4(joints[rig.node(attachment.joint)]) * attachment.transform
                draw.model(attachment.model, matrix, tint=self.tint, flash=self._flash, material=self.material)

    @internal
    def hash_state(self, state: StateHash) -> None:
        animator = self._animator
        state.add(self._number, self.body, self._velocity, self._yaw, self._wanted, self._wanted_yaw)
        state.add(self.team, self.invulnerable, self.solid, self.turn_speed, self.scale)
        state.add(animator.states, animator.tracks, animator.speed)
        # Not their centres: those follow from the rest, by matrix products that processors round differently.
        state.add([replace(volume, center=glm.vec3()) for volume in self._hit_volumes], self._hurt_volumes)

    def _free(self) -> None:
        what = "a character" if self._model is None else f"the character {self._model.name!r}"
        for volume in self._hit_volumes:
            volume.release()
        self._holdings.close()
        mark_freed(self, what)

    def _place(self, volume: HitVolume) -> None:
        volume.center, volume.direction = self._locate(volume.anchor), glm.vec2(flatten(self.forward))

    def _locate(self, anchor: Anchor) -> glm.vec3:
        if anchor.joint is None:
            return self.position + glm.angleAxis(self._yaw, _UP) * anchor.offset
        return glm.vec3(self.socket(anchor.joint) * glm.vec4(anchor.offset, 1))

    def _transform(self, alpha: float) -> glm.mat4:
        position = glm.vec3(self._position_before + (self.body.position - self._position_before) * alpha)
        turned = glm.rotate(glm.translate(position), mix_angles(self._yaw_before, self._yaw, alpha), _UP)
        return glm.scale(turned, glm.vec3(self.scale))


def _mat4(matrix: Floats) -> glm.mat4:
    return glm.mat4.from_bytes(matrix.T.tobytes())
