"""Ray casts, shape casts and overlaps against the colliders as they stand now."""

from __future__ import annotations

from collections.abc import Sequence

import rapier3d as rp
from pyglm import glm

from engine.world.bodies import MOST_LAYERS
from engine.world.hits import CastHit, Filter
from engine.world.physics.mirror import ANYTHING, Mirror, interaction_groups
from engine.world.physics.shapes import Shape
from engine.world.solids import Triple

Vector = Triple  # a tuple: Rapier takes a glm.vec3 too, but each call then leaks three floats

_FILTERS_KEPT = 4096


class Queries:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._pipeline = mirror.world.query_pipeline
        self._filters: dict[Filter, rp.QueryFilter] = {}
        self._bodies_version = -1

    def cast_ray(self, origin: Vector, direction: Vector, distance: float, only: Filter) -> CastHit | None:
        """A ray that starts inside a convex collider hits it at once, with no normal."""
        return self.cast_rays([origin], [direction], distance, only)[0]

    def cast_rays(
        self, origins: Sequence[Vector], directions: Sequence[Vector], distance: float, only: Filter
    ) -> list[CastHit | None]:
        native, cast, colliders = self._prepare(only), self._pipeline.cast_ray_and_get_normal, self._mirror.colliders
        hits: list[CastHit | None] = []
        for ray in map(rp.Ray, origins, directions):
            if found := cast(ray, distance, True, native):
                handle, hit = found
                toi = hit.toi
                hits.append(CastHit(colliders[handle].row, toi, ray.point_at(toi).to_tuple(), hit.normal.to_tuple()))
            else:
                hits.append(None)
        return hits

    def cast_shape(
        self,
        shape: Shape,
        position: Vector,
        motion: Vector,
        only: Filter,
        skin: float = 0.0,
        rotation: glm.quat | None = None,
        stop_inside: bool = False,
        distance: float = 1.0,
    ) -> CastHit | None:
        """Stop `skin` short of what is hit. Unless `stop_inside`, a shape may move out of what it starts in."""
        native, options = self._prepare(only), rp.ShapeCastOptions(distance, skin, stop_inside, True)
        found = self._pipeline.cast_shape(_pose(shape, position, rotation), motion, shape.native, options, native)
        if found is None:
            return None
        handle, hit = found
        row = self._mirror.colliders[handle].row
        return CastHit(row, hit.time_of_impact, hit.witness1.to_tuple(), hit.normal1.to_tuple())

    def overlaps(self, shape: Shape, position: Vector, only: Filter, rotation: glm.quat | None = None) -> list[int]:
        handles: list[rp.ColliderHandle] = []
        native = self._prepare(only)
        self._pipeline.intersect_shape(_pose(shape, position, rotation), shape.native, handles.append, native)
        return sorted(self._mirror.colliders[handle].row for handle in handles)

    def nearest(self, point: Vector, reach: float, only: Filter) -> tuple[int, Triple, bool] | None:
        """The row of the nearest surface, the point on it, and whether `point` is inside."""
        if (found := self._pipeline.project_point(point, False, self._prepare(only), reach)) is None:
            return None
        handle, projection = found
        return self._mirror.colliders[handle].row, projection.point.to_tuple(), projection.is_inside

    def refresh(self, blocks: int = ANYTHING) -> None:
        mirror = self._mirror
        mirror.sync(blocks)
        if mirror.is_tree_stale:
            mirror.update_tree()

    def _prepare(self, only: Filter) -> rp.QueryFilter:
        self.refresh(int(only.blocks))
        if self._bodies_version != self._mirror.bodies_version or len(self._filters) > _FILTERS_KEPT:
            self._filters, self._bodies_version = {}, self._mirror.bodies_version
        return self._filters.get(only) or self._filters.setdefault(only, self._translate(only))

    def _translate(self, only: Filter) -> rp.QueryFilter:
        flags, mirror = rp.QueryFilterFlags, self._mirror
        excluded = (
            flags.EXCLUDE_SOLIDS.bits * (not only.solids)
            | flags.EXCLUDE_SENSORS.bits * (not only.triggers)
            | flags.EXCLUDE_DYNAMIC.bits * (not (only.moving and only.dynamic))
            | flags.EXCLUDE_KINEMATIC.bits * (not only.moving)
        )
        native = rp.QueryFilter(flags(excluded), interaction_groups(int(only.blocks) << MOST_LAYERS, only.layers))
        if len(only.exclude) == 1 and only.exclude[0] in mirror.bodies:
            return native.exclude_rigid_body(mirror.bodies[only.exclude[0]].handle)
        if not (rows := frozenset(only.exclude)):
            return native
        colliders = mirror.colliders
        return native.predicate(
            lambda handle, _: (part := colliders[handle]).row not in rows and part.owner.row not in rows
        )


def _pose(shape: Shape, position: Vector, rotation: glm.quat | None) -> rp.Isometry3:
    # Rapier accepts a glm.quat too, but reads it in the wrong order.
    turn = None if rotation is None else rp.Rotation3.from_quaternion(rotation.w, rotation.x, rotation.y, rotation.z)
    pose: rp.Isometry3 = rp.Isometry3(position, turn) * shape.offset
    return pose
