"""Collision queries against a world, for characters, the camera and the map."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.lifetime import is_freed
from engine.managers.world.entity import Entity
from engine.managers.world.ray_hit import RayHit
from engine.world.bodies import STILL, Blocks
from engine.world.controller.surroundings import Surroundings
from engine.world.hits import CastHit, Filter
from engine.world.solids import Sphere, Triple

if TYPE_CHECKING:
    from engine.managers.world import World

_DEPENETRATION_ITERATIONS = 6


class WorldCollision:
    """All ignore characters. The ground is sampled directly, and Rapier is asked only near other colliders."""

    def __init__(self, world: World) -> None:
        self._core = core = world.core
        self.surroundings = Surroundings(core.bodies, core.ground, lambda: core.registry.serials)

    def raycast(
        self,
        origin: glm.dvec3,
        direction: glm.dvec3,
        distance: float,
        radius: float,
        blocks: Blocks,
        ignore: object = None,
    ) -> RayHit | None:
        """Sweep a sphere along a unit `direction`. The hit's point is where its centre stops."""
        length, normal = self.surroundings.ground().raycast(origin - (0, radius, 0), direction, distance)
        entity = None
        if hit := self._cast(origin, direction, min(length, distance), radius, blocks, ignore):
            length, normal = hit.distance, glm.vec3(hit.normal) if any(hit.normal) else glm.vec3(-direction)
            entity = self._core.handle(hit.row)
        return None if length == math.inf else RayHit(glm.vec3(origin + direction * length), normal, length, entity)

    def is_clear(self, start: glm.vec3, end: glm.vec3) -> bool:
        """Whether nothing that blocks rays lies between two points. The ground does not count."""
        line = glm.dvec3(end - start)
        length = glm.length(line)
        return not (length and self._cast(glm.dvec3(start), line / length, length, 0.0, Blocks.RAYS, None))

    def keep_clear(self, point: glm.vec3, radius: float, ignore: object = None) -> glm.vec3:
        """Move a camera's sphere the shortest way out of the ground and of all that blocks it."""
        point = self._above_ground(point, radius)
        for _ in range(_DEPENETRATION_ITERATIONS):
            only = self._touching(point, radius * 0.99, ignore)
            if not (only and (found := self._core.dynamics.physics.nearest(_triple(point), only))):
                return point
            point = self._above_ground(glm.vec3(found.point) + glm.vec3(found.normal) * radius, radius)
        if self._touching(point, radius / 2, ignore):  # still buried, and not just in a narrow gap, so move on top
            point.y = self.surroundings.floors(np.array([point.xz.to_list()]), radius, math.inf).item() + radius
        return point

    def _above_ground(self, point: glm.vec3, radius: float) -> glm.vec3:
        return glm.vec3(point.x, max(point.y, self.surroundings.ground().height(point.x, point.z) + radius), point.z)

    def _touching(self, point: glm.vec3, radius: float, ignore: object) -> Filter | None:
        """If a camera's sphere touches anything, return the filter that sees it."""
        center = _triple(point)
        near = self._core.bodies.along(center, STILL, radius, Blocks.CAMERA)
        if (only := self._filter(near, Blocks.CAMERA, ignore)) is None:
            return None
        physics = self._core.dynamics.physics
        return only if physics.overlaps(physics.shape(_sphere(radius)), center, only) else None

    def _cast(
        self, origin: glm.dvec3, direction: glm.dvec3, distance: float, radius: float, blocks: Blocks, ignore: object
    ) -> CastHit | None:
        start = _triple(origin)
        near = self._core.bodies.along(start, _triple(direction * distance), radius, blocks)
        if (only := self._filter(near, blocks, ignore)) is None:
            return None
        physics, heading = self._core.dynamics.physics, _triple(direction)
        if radius:
            return physics.cast_shape(physics.shape(_sphere(radius)), start, heading, only, distance=distance)
        return physics.cast_ray(start, heading, distance, only, near)

    def _filter(self, near: list[int], blocks: Blocks, ignore: object) -> Filter | None:
        """`None` if none of the rows counts. `ignore` may be an entity, which stands for its body and its children."""
        core, bodies = self._core, self._core.bodies
        if near in ([], [core.ground]):
            return None
        passed = {core.ground}
        if characters := core.registry.characters:
            passed.update(row for row in near if bodies.owner(row) in characters)
        if isinstance(ignore, Entity) and not is_freed(ignore) and ignore.world is core.world:
            own = core.hierarchy.subtrees(bodies.owner(ignore.hierarchy_row))
            passed.update(own[bodies.present[own]].tolist())
        return None if passed.issuperset(near) else Filter(blocks, tuple(passed))


def _triple(vector: glm.vec3 | glm.dvec3) -> Triple:
    """Rapier would read a vector by its `to_tuple`, which leaks."""
    return vector.x, vector.y, vector.z


@lru_cache(maxsize=16)
def _sphere(radius: float) -> Sphere:
    return Sphere(radius)
