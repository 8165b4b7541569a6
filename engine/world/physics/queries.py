"""Ray casts, shape casts and overlaps against the colliders as they stand now."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain

import rapier3d as rp
from pyglm import glm

from engine.world.bodies import MOST_LAYERS, STILL, Bodies
from engine.world.hits import CastHit, Filter
from engine.world.physics.mirror import Mirror, interaction_groups
from engine.world.physics.shapes import Shape
from engine.world.rows import NO_ROWS
from engine.world.solids import FARTHEST, Triple

Vector = Triple  # a tuple: Rapier takes a glm.vec3 too, but each call then leaks three floats

_FILTERS_KEPT = 4096


class Queries:
    def __init__(self, mirror: Mirror, bodies: Bodies) -> None:
        self._mirror, self._described = mirror, bodies
        self._pipeline = mirror.world.query_pipeline
        self._filters: dict[Filter, rp.QueryFilter] = {}
        self._bodies_version = -1

    def cast_ray(
        self, origin: Vector, direction: Vector, distance: float, only: Filter, near: list[int] | None = None
    ) -> CastHit | None:
        """A ray that starts inside a convex collider hits it at once, with no normal.

        `near` is what `Bodies.along` gives for it, if the caller has that already.
        """
        near = near or self._near(origin, direction, distance, 0.0, only)
        return self._ask(partial(self._cast_ray, rp.Ray(origin, direction), distance), only, near)

    def cast_rays(
        self, origins: Sequence[Vector], directions: Sequence[Vector], distance: float, only: Filter
    ) -> list[CastHit | None]:
        rays = map(rp.Ray, origins, directions)
        if not self._mirror.is_lazy:
            native = self._prepare(only, ())
            return [self._cast_ray(ray, distance, native) for ray in rays]
        nears = [self._near(*line, distance, 0.0, only) for line in zip(origins, directions, strict=True)]
        self._prepare(only, chain.from_iterable(nears))  # together, since each admission updates Rapier's tree
        return [
            self._ask(partial(self._cast_ray, ray, distance), only, near) for ray, near in zip(rays, nears, strict=True)
        ]

    def cast_shape(
        self,
        shape: Shape,
        position: Vector,
        motion: Vector,
        only: Filter,
        rotation: glm.quat | None = None,
        distance: float = 1.0,
    ) -> CastHit | None:
        """A shape may move out of what it starts in."""
        pose, options = _pose(shape, position, rotation), rp.ShapeCastOptions(distance, 0.0, False, True)

        def cast(native: rp.QueryFilter) -> CastHit | None:
            if (found := self._pipeline.cast_shape(pose, motion, shape.native, options, native)) is None:
                return None
            handle, hit = found
            row = self._mirror.colliders[handle].row
            return CastHit(row, hit.time_of_impact, hit.witness1.to_tuple(), hit.normal1.to_tuple())

        return self._ask(cast, only, self._near(position, motion, distance, shape.solid.reach, only))

    def overlaps(self, shape: Shape, position: Vector, only: Filter, rotation: glm.quat | None = None) -> list[int]:
        handles: list[rp.ColliderHandle] = []
        native = self._prepare(only, self._near(position, STILL, 0.0, shape.solid.reach, only))
        self._pipeline.intersect_shape(_pose(shape, position, rotation), shape.native, handles.append, native)
        return sorted(self._mirror.colliders[handle].row for handle in handles)

    def nearest(self, point: Vector, only: Filter) -> CastHit | None:
        """The nearest point on a surface, from outside or inside. The normal leads out."""

        def project(native: rp.QueryFilter) -> CastHit | None:
            if (found := self._pipeline.project_point(point, False, native, FARTHEST)) is None:
                return None
            handle, projection = found
            surface = projection.point.to_tuple()
            away = (glm.vec3(point) - glm.vec3(surface)) * (-1 if projection.is_inside else 1)
            x, y, z = glm.normalize(away) if (distance := glm.length(away)) > 1e-6 else (0.0, 1.0, 0.0)
            return CastHit(self._mirror.colliders[handle].row, distance, surface, (x, y, z))

        known = project(self._prepare(only, ()))  # a body that is still waiting may be nearer
        return self._ask(project, only, self._near(point, STILL, 0.0, known.distance if known else FARTHEST, only))

    def refresh(self) -> None:
        mirror = self._mirror
        mirror.sync()
        if mirror.is_tree_stale:
            mirror.update_tree()

    def _cast_ray(self, ray: rp.Ray, distance: float, native: rp.QueryFilter) -> CastHit | None:
        if (found := self._pipeline.cast_ray_and_get_normal(ray, distance, True, native)) is None:
            return None
        handle, hit = found
        row, toi = self._mirror.colliders[handle].row, hit.toi
        return CastHit(row, toi, ray.point_at(toi).to_tuple(), hit.normal.to_tuple())

    def _near(self, origin: Vector, direction: Vector, distance: float, reach: float, only: Filter) -> list[int]:
        """The rows that a query may meet, which only a lazy world must know."""
        if not self._mirror.is_lazy:
            return []
        x, y, z = direction
        return self._described.along(origin, (x * distance, y * distance, z * distance), reach, only.blocks)

    def _prepare(self, only: Filter, near: Iterable[int]) -> rp.QueryFilter:
        mirror = self._mirror
        mirror.sync(int(only.blocks))
        if waiting := mirror.waiting.intersection(near).difference(only.exclude):
            mirror.follow(NO_ROWS, admitted=waiting)
        if mirror.is_tree_stale:
            mirror.update_tree()
        if self._bodies_version != mirror.bodies_version or len(self._filters) > _FILTERS_KEPT:
            self._filters, self._bodies_version = {}, mirror.bodies_version
        return self._filters.get(only) or self._filters.setdefault(only, self._translate(only))

    def _ask(self, query: Callable[[rp.QueryFilter], CastHit | None], only: Filter, near: list[int]) -> CastHit | None:
        """Of colliders that are equally near, take the lowest row.

        Rapier takes the first in its tree, which in a lazy world earlier queries have shaped, even those of drawing.
        """
        hit = query(native := self._prepare(only, near))
        parts = self._mirror.parts
        while hit and (lower := [row for row in near if row < hit.row and row not in only.exclude and row in parts]):
            rivals = {
                parts[row].handle
                for row in lower
                if parts[row].owner.row not in only.exclude and not parts[row].shape.solid.is_ground
            }
            other = query(native.predicate(partial(_is_among, rivals))) if rivals else None
            if other is None or other.distance > hit.distance:
                break
            hit = other
        return hit

    def _translate(self, only: Filter) -> rp.QueryFilter:
        mirror = self._mirror
        flags = rp.QueryFilterFlags(0) if only.triggers else rp.QueryFilterFlags.EXCLUDE_SENSORS
        native = rp.QueryFilter(flags, interaction_groups(int(only.blocks) << MOST_LAYERS, only.layers))
        if not (rows := set(only.exclude) - mirror.waiting):
            return native
        if len(rows) == 1 and (body := mirror.bodies.get(min(rows))):
            return native.exclude_rigid_body(body.handle)
        colliders = mirror.colliders
        return native.predicate(
            lambda handle, _: (part := colliders[handle]).row not in rows and part.owner.row not in rows
        )


def _is_among(handles: set[rp.ColliderHandle], handle: rp.ColliderHandle, _: object) -> bool:
    return handle in handles


def _pose(shape: Shape, position: Vector, rotation: glm.quat | None) -> rp.Isometry3:
    # Rapier accepts a glm.quat too, but reads it in the wrong order.
    turn = None if rotation is None else rp.Rotation3.from_quaternion(rotation.w, rotation.x, rotation.y, rotation.z)
    pose: rp.Isometry3 = rp.Isometry3(position, turn) * shape.offset
    return pose
