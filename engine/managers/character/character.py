"""`Character`: an entity that walks, with a capsule and blended animation."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.internal import internal
from engine.managers.character.animation import Animation
from engine.managers.character.body import Body
from engine.managers.character.volumes import Anchor, HitVolume, HurtVolume
from engine.managers.targets import point_in_space
from engine.managers.world import values

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.character.movement import Movement
    from engine.managers.world.library import ModelLike
    from engine.managers.world.world import World

_UP = glm.vec3(0, 1, 0)


class Character(Animation):
    """A capsule with an animated model. `CharacterMgr.spawn` makes one, and it lasts as long as its scene.

    Its `position` is at its feet. While it has a `parent`, as in a vehicle, it only follows that.
    """

    def __init__(self, world: World, movement: Movement, number: int, body: Body, model: ModelLike | None) -> None:
        super().__init__(world, movement, body, model)
        self.team = ""
        """Hits do not land on characters of the same team, unless that is empty."""
        self.invulnerable = False

        self._number = number
        self._hit_volumes: list[HitVolume] = []
        self._hurt_volumes: dict[str, HurtVolume] = {}
        world.configure(self, listed=False, self_drawn=True, character=self)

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
        """Add a part, such as a head, that takes hits besides the body. It is a cylinder as high as it is wide."""
        if joint is not None:
            self._animator.rig.node(joint)
        self._hurt_volumes[name] = HurtVolume(Anchor(point_in_space(offset), joint), check_finite("radius", radius))

    # For the managers. Games keep their own attributes here too, so these names are long.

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
        for volume in self._hit_volumes:
            volume.release()
        super()._free()
