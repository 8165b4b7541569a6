"""The transform half of `Entity`: position, rotation, scale and parent."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pyglm import glm

from engine.base.errors import EngineError
from engine.managers.world import values
from engine.managers.world.misspelt import RefusesMisspellings
from engine.world.hierarchy import Hierarchy, quaternion, xyzw
from engine.world.solids import Triple

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore
    from engine.managers.world.entity import Entity


class Spatial(RefusesMisspellings):
    """Vectors that are read are copies, so `entity.position.x += 1` changes nothing: write `entity.x += 1`."""

    _core: WorldCore
    _hierarchy: Hierarchy
    _row: int
    _at: int  # where its x is in the hierarchy's coordinates
    _angles: tuple[list[float], Triple] | None = None  # the angles last assigned, with the quaternion that they gave

    # Games set these for thousands of entities on each step, so they call nothing and compare with constants.

    @property
    def x(self) -> float:
        return self._hierarchy.coordinates[self._at]  # type: ignore[no-any-return]

    @x.setter
    def x(self, value: float) -> None:
        hierarchy = self._hierarchy
        hierarchy.coordinates[self._at] = value if value > -1e9 and value < 1e9 else values.number("x", value)
        hierarchy.touched.append(self._row)

    @property
    def y(self) -> float:
        return self._hierarchy.coordinates[self._at + 1]  # type: ignore[no-any-return]

    @y.setter
    def y(self, value: float) -> None:
        hierarchy = self._hierarchy
        hierarchy.coordinates[self._at + 1] = value if value > -1e9 and value < 1e9 else values.number("y", value)
        hierarchy.touched.append(self._row)

    @property
    def z(self) -> float:
        return self._hierarchy.coordinates[self._at + 2]  # type: ignore[no-any-return]

    @z.setter
    def z(self, value: float) -> None:
        hierarchy = self._hierarchy
        hierarchy.coordinates[self._at + 2] = value if value > -1e9 and value < 1e9 else values.number("z", value)
        hierarchy.touched.append(self._row)

    @property
    def position(self) -> glm.vec3:
        """In the parent's space, as are `x`, `y`, `z`, `rotation`, the angles and `scale`."""
        coordinates, at = self._hierarchy.coordinates, self._at
        return glm.vec3(coordinates[at], coordinates[at + 1], coordinates[at + 2])

    @position.setter
    def position(self, value: Iterable[float]) -> None:
        coordinates, at = self._hierarchy.coordinates, self._at
        coordinates[at], coordinates[at + 1], coordinates[at + 2] = values.vector("position", value)
        self._hierarchy.touched.append(self._row)

    @property
    def rotation(self) -> glm.quat:
        """Assign a quaternion, or (pitch, yaw, roll)."""
        return quaternion(self._hierarchy.rotations[self._row].tolist())

    @rotation.setter
    def rotation(self, value: values.Rotation) -> None:
        self._hierarchy.rotations[self._row] = xyzw(values.rotation(value))
        self._hierarchy.touched.append(self._row)

    @property
    def pitch(self) -> float:
        """In radians. Positive tips the front down."""
        return self._euler()[0]

    @pitch.setter
    def pitch(self, value: float) -> None:
        self._set_angle(0, values.number("pitch", value))

    @property
    def yaw(self) -> float:
        """In radians. At 0 it faces +z, and positive turns it right."""
        return self._euler()[1]

    @yaw.setter
    def yaw(self, value: float) -> None:
        self._set_angle(1, values.number("yaw", value))

    @property
    def roll(self) -> float:
        """In radians. Positive lifts the right side."""
        return self._euler()[2]

    @roll.setter
    def roll(self, value: float) -> None:
        self._set_angle(2, values.number("roll", value))

    @property
    def scale(self) -> glm.vec3:
        """Assign one number or three. A negative one mirrors."""
        return glm.vec3(*self._hierarchy.scales[self._row].tolist())

    @scale.setter
    def scale(self, value: float | Iterable[float]) -> None:
        self._hierarchy.scales[self._row] = values.size("scale", value)
        self._hierarchy.touched.append(self._row)

    # The hierarchy

    @property
    def parent(self) -> Entity | None:
        """Assigning keeps `position` and the like, so the entity moves to its new parent. See `reparent`."""
        row = self._hierarchy.parent(self._row)
        return None if row < 0 else self._core.handle(row)

    @parent.setter
    def parent(self, parent: Entity | None) -> None:
        self._core.set_parent(self._row, -1 if parent is None else self._core.row_of(parent, "a parent"))

    @property
    def children(self) -> list[Entity]:
        """Oldest first. The nodes of its own model are in `nodes` instead."""
        core, rows = self._core, self._hierarchy.children(self._row)
        own = core.models.get(self._row)
        return [core.handle(row) for row in rows if row not in core.node_of or core.node_of[row][0] is not own]

    def reparent(self, parent: Entity | None) -> None:
        """Change the parent, and stay in place in the world at the same size."""
        position, rotation, size = self.world_position, self.world_rotation, self._world_size()
        self.parent = parent
        self.world_position, self.world_rotation = position, rotation
        ratios = [old / new if new else 1.0 for old, new in zip(size, self._world_size(), strict=True)]
        self.scale = self.scale * glm.vec3(*ratios)

    # In the world

    @property
    def world_position(self) -> glm.vec3:
        if self._hierarchy.parent(self._row) < 0:
            return self.position
        return glm.vec3(*self._hierarchy.matrices[self._row, :, 3].tolist())

    @world_position.setter
    def world_position(self, value: Iterable[float]) -> None:
        self._hierarchy.set_world_position(self._row, glm.vec3(values.vector("world_position", value)))

    @property
    def world_rotation(self) -> glm.quat:
        return self._hierarchy.world_rotation(self._row)

    @world_rotation.setter
    def world_rotation(self, value: values.Rotation) -> None:
        self._hierarchy.set_world_rotation(self._row, values.rotation(value))

    @property
    def forward(self) -> glm.vec3:
        """A unit vector in the world, as are `right` and `up`."""
        return glm.vec3(self.world_rotation * glm.vec3(values.FORWARD))

    @property
    def right(self) -> glm.vec3:
        return glm.vec3(self.world_rotation * glm.vec3(values.RIGHT))

    @property
    def up(self) -> glm.vec3:
        return glm.vec3(self.world_rotation * glm.vec3(values.UP))

    def to_world(self, point: Iterable[float]) -> glm.vec3:
        """Return where a point of the entity's own space is in the world."""
        return glm.vec3(self._hierarchy.matrix(self._row) * glm.vec4(*values.vector("point", point), 1))

    def to_local(self, point: Iterable[float]) -> glm.vec3:
        local = self._hierarchy.to_local(self._row, glm.vec3(values.vector("point", point)))
        if not glm.length(local) < math.inf:
            raise EngineError(f"{self._core.label(self._row)} is scaled to nothing, so no point is in its space")
        return local

    def look_at(self, target: Any, *, upright: bool = False) -> None:
        """Face a point in the world or a thing with a position. With `upright`, only turn about the vertical."""
        place = getattr(target, "world_position", getattr(target, "position", target))
        x, y, z = glm.vec3(values.vector("the target", place)) - self.world_position
        if x or z or (y and not upright):
            self.world_rotation = 0 if upright else math.atan2(-y, math.hypot(x, z)), math.atan2(x, z), 0

    def teleport(self, position: Iterable[float]) -> None:
        """Move to a world position with no interpolation, and without pushing or triggering anything on the way."""
        self.world_position = glm.vec3(values.vector("position", position))
        self._hierarchy.teleported(self._row)

    def _euler(self) -> Triple:
        """Prefer the angles last assigned: a quaternion loses whole turns and pitch past vertical, which `+=` needs."""
        parts = self._hierarchy.rotations[self._row].tolist()
        if self._angles is not None and self._angles[0] == parts:
            return self._angles[1]
        return values.to_angles(quaternion(parts))

    def _set_angle(self, axis: int, angle: float) -> None:
        angles = list(self._euler())
        angles[axis] = angle
        pitch, yaw, roll = angles
        parts = self._hierarchy.rotations[self._row] = xyzw(values.from_angles(pitch, yaw, roll))
        self._angles = list(parts), (pitch, yaw, roll)
        self._hierarchy.touched.append(self._row)

    def _world_size(self) -> list[float]:
        """The signed length of each of its axes in the world."""
        axes = glm.mat3_cast(self.world_rotation)
        columns = glm.mat3(self._hierarchy.matrix(self._row))
        return [math.copysign(glm.length(columns[n]), glm.dot(columns[n], axes[n])) for n in range(3)]
