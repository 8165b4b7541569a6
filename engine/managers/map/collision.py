"""Collision queries against a world, for characters, the camera and the map."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.lifetime import is_freed
from engine.managers.world.entity import Entity
from engine.world.bodies import Blocks
from engine.world.controller.surroundings import Surroundings
from engine.world.hits import CastHit, Filter, RayHit
from engine.world.rows import NO_ROWS
from engine.world.solids import Sphere, Triple

if TYPE_CHECKING:
    from engine.managers.world import World

_DEPENETRATION_ITERATIONS = 6
_SOLID_KINDS = ("static", "kinematic", "dynamic")


class WorldCollision:
    """All of these ignore characters. The ground is sampled directly, so a world with only that needs no Rapier."""

    def __init__(self, world: World) -> None:
        self._core = core = world.core
        self.surroundings = Surroundings(core.bodies, core.ground, lambda: core.registry.serials)
        self._last_filter: tuple[object, Filter | None] = None, None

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
        if (only := self._filter(Blocks.CAMERA, ignore)) is None:
            return point
        physics = self._core.dynamics.physics
        probe, is_buried = physics.shape(_sphere(radius * 0.99)), False
        for _ in range(_DEPENETRATION_ITERATIONS):
            if not (
                physics.overlaps(probe, _triple(point), only) and (found := physics.nearest(_triple(point), 1e6, only))
            ):
                return point
            surface, is_buried = glm.vec3(found[1]), found[2]
            away = (point - surface) * (-1 if is_buried else 1)
            away = glm.normalize(away) if glm.length(away) > 1e-6 else glm.vec3(0, 1, 0)
            point = self._above_ground(surface + away * radius, radius)
        if physics.overlaps(
            physics.shape(_sphere(radius / 2)), _triple(point), only
        ):  # still buried, and not just in a narrow gap, so move on top
            point.y = self.surroundings.floors(np.array([point.xz.to_list()]), radius, math.inf).item() + radius
        return point

    def _above_ground(self, point: glm.vec3, radius: float) -> glm.vec3:
        return glm.vec3(point.x, max(point.y, self.surroundings.ground().height(point.x, point.z) + radius), point.z)

    def _cast(
        self, origin: glm.dvec3, direction: glm.dvec3, distance: float, radius: float, blocks: Blocks, ignore: object
    ) -> CastHit | None:
        if (only := self._filter(blocks, ignore)) is None:
            return None
        physics, start, heading = self._core.dynamics.physics, _triple(origin), _triple(direction)
        while True:
            if radius:
                hit = physics.cast_shape(physics.shape(_sphere(radius)), start, heading, only, distance=distance)
            else:
                hit = physics.cast_ray(start, heading, distance, only)
            if hit is None or self._core.bodies.owner(hit.row) not in self._core.registry.characters:
                return hit
            only = only._replace(exclude=(*only.exclude, hit.row))

    def _filter(self, blocks: Blocks, ignore: object) -> Filter | None:
        """`None` if there is nothing to hit. `ignore` may be an entity, which stands for its body and its children."""
        core = self._core
        is_own = isinstance(ignore, Entity) and not is_freed(ignore) and ignore.world is core.world
        key = blocks, ignore if is_own else None, core.bodies.version(blocks)
        if key != self._last_filter[0]:
            is_met = core.bodies.matching(slice(None), blocks, _SOLID_KINDS)
            is_met[[core.ground, *core.registry.characters]] = False
            rows = core.hierarchy.subtrees(core.bodies.owner(core.row_of(ignore))) if is_own else NO_ROWS
            self._last_filter = (
                key,
                Filter(blocks, (core.ground, *rows[is_met[rows]].tolist())) if is_met.any() else None,
            )
        return self._last_filter[1]


def _triple(vector: glm.vec3 | glm.dvec3) -> Triple:
    """Rapier would read a vector by its `to_tuple`, which leaks."""
    return vector.x, vector.y, vector.z


@lru_cache(maxsize=16)
def _sphere(radius: float) -> Sphere:
    return Sphere(radius)
