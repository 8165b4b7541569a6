"""A world's ray casts, shape casts and overlaps."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.arrays import Floats, unit
from engine.base.attributes import StrictAttributes
from engine.base.errors import suggest
from engine.base.internal import Internal
from engine.base.lifetime import is_freed
from engine.managers.world import values
from engine.managers.world.options import choice, text
from engine.managers.world.picking import pick_visible
from engine.managers.world.ray_hit import RayHit
from engine.world.bodies import ALL_LAYERS, Blocks
from engine.world.hits import CastHit, Filter
from engine.world.solids import FARTHEST, Box, Capsule, Plane, Sphere

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore

QueryShape = Literal["sphere", "box", "capsule"]

_QuerySolid = Box | Sphere | Capsule
_Swept = tuple[_QuerySolid, glm.quat] | None

_EVERYTHING = Filter()
_COPLANAR_TOLERANCE = 1e-3  # a collider this close behind the ground wins the hit
_MAX_DISTANCE = FARTHEST / 100  # stands in for an infinite distance


class QueryOptions(TypedDict, total=False):
    ignore: Any
    """An entity, a character, a group, or a list of those. Their descendants are ignored too."""
    layers: str | Iterable[str]
    """The only collision layers to see. Mobs are on the layer "mobs"."""
    triggers: bool
    """Whether triggers count. By default they do not."""


class MobQueries(Protocol):
    """The queries that the mob manager implements, since mobs have no colliders."""

    def raycast(
        self, world: Any, origin: glm.vec3, direction: glm.vec3, distance: float, radius: float
    ) -> RayHit | None: ...

    def overlap(
        self, world: Any, center: glm.vec3, half_extents: glm.vec3, rotation: glm.quat, radius: float
    ) -> Sequence[Any]: ...


class RayHits:
    """The results of a batch of casts. `hits[i]` is the `RayHit` of one, or `None`."""

    def __init__(self, found: Sequence[CastHit | RayHit | None], describe: Callable[[CastHit], RayHit]) -> None:
        missed = (0.0,) * 6 + (math.inf,)
        rows = [(*each.point, *each.normal, each.distance) if each else missed for each in found]
        table = np.array(rows, np.float32).reshape(-1, 7)
        self.distances: Floats = table[:, 6]
        """[n]; infinite for a miss."""
        self.hit: NDArray[np.bool_] = np.isfinite(self.distances)
        self.points: Floats = table[:, :3]
        """[n, 3]; zero for a miss, as are the normals."""
        self.normals: Floats = table[:, 3:6]
        self._found, self._describe = found, describe

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, index: int) -> RayHit | None:
        found = self._found[index]
        return self._describe(found) if isinstance(found, CastHit) else found


class WorldQueries(StrictAttributes):
    """Queries see the colliders as they are now, even those spawned or moved in this step."""

    core: Internal[WorldCore]
    _mobs: Callable[[], MobQueries | None]

    def raycast(
        self,
        origin: Iterable[float],
        direction: Iterable[float],
        distance: float = 1000.0,
        *,
        radius: float = 0.0,
        **options: Unpack[QueryOptions],
    ) -> RayHit | None:
        """Find the first collider, character or mob on a ray. With a `radius`, cast a sphere."""
        swept = (_solid("sphere", 2 * radius), glm.quat()) if radius and values.number("radius", radius, 0) else None
        return self._cast_one(origin, direction, distance, options, swept)

    def raycast_many(
        self, origins: ArrayLike, directions: ArrayLike, distance: float = 1000.0, **options: Unpack[QueryOptions]
    ) -> RayHits:
        """Cast rays [n, 3]. One origin or one direction will do for all."""
        return self._batch(self._cast(*_rays(origins, directions), distance, options))

    def shapecast(
        self,
        shape: QueryShape,
        origin: Iterable[float],
        direction: Iterable[float],
        distance: float = 1000.0,
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation | None = None,
        **options: Unpack[QueryOptions],
    ) -> RayHit | None:
        """Move a shape of this whole `size` along a ray. The hit's distance is how far its centre gets."""
        return self._cast_one(origin, direction, distance, options, (_solid(shape, size), _rotation(rotation)))

    def shapecast_many(
        self,
        shape: QueryShape,
        origins: ArrayLike,
        directions: ArrayLike,
        distance: float = 1000.0,
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation | None = None,
        **options: Unpack[QueryOptions],
    ) -> RayHits:
        swept = _solid(shape, size), _rotation(rotation)
        return self._batch(self._cast(*_rays(origins, directions), distance, options, swept))

    def overlap(
        self,
        shape: QueryShape,
        position: Iterable[float],
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation | None = None,
        **options: Unpack[QueryOptions],
    ) -> list[Any]:
        """Return the entities, characters and mobs that a shape of this whole `size` touches, but not the ground."""
        return self._overlap([values.vector("position", position)], _solid(shape, size), rotation, options)[0]

    def overlap_many(
        self,
        shape: QueryShape,
        positions: ArrayLike,
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation | None = None,
        **options: Unpack[QueryOptions],
    ) -> list[list[Any]]:
        return self._overlap(values.points("positions", positions).tolist(), _solid(shape, size), rotation, options)

    def pick(self, origin: Iterable[float], direction: Iterable[float], distance: float = 1000.0) -> RayHit | None:
        """Find what is seen along a ray: a visible model, with a body or without, a mob, or the map."""
        core, reach = self.core, _max_distance(distance)
        start, heading = glm.vec3(values.vector("origin", origin)), values.direction("direction", direction)
        seen = pick_visible(core, start, heading, reach)
        best = seen and self._describe(seen)
        if (
            blocked := self._pick_map(start, heading, best.distance - _COPLANAR_TOLERANCE if best else reach)
        ) is not None:
            best = self._describe(blocked)
        if mobs := self._mobs():
            best = mobs.raycast(self, start, heading, best.distance if best else reach, 0.0) or best
        # The endless ground is not drawn, so it hides nothing.
        if best is None and isinstance(core.bodies[core.ground].solid, Plane) and heading.y < 0 <= start.y:
            length = -start.y / heading.y
            return RayHit(start + heading * length, glm.vec3(values.UP), length) if length <= reach else None
        return best

    def _pick_map(self, start: glm.vec3, heading: glm.vec3, reach: float) -> CastHit | None:
        """Terrain, and the colliders that the map or a manager has made with no model."""
        core = self.core
        rows = np.flatnonzero(core.bodies.present & ~core.registry.is_listed)
        if reach <= 0 or all(isinstance(core.bodies[row].solid, Plane) for row in rows[:2].tolist()):
            return None
        passed = [core.ground] if isinstance(core.bodies[core.ground].solid, Plane) else []
        ray = values.vector("origin", start), values.vector("direction", heading)
        while hit := core.dynamics.physics.cast_ray(*ray, reach, Filter(exclude=tuple(passed))):
            has_model = core.appearance[hit.row].model is not None and hit.row not in core.registry.characters
            if hit.row == core.ground or not (core.registry.is_listed[hit.row] or has_model or not hit.distance):
                return hit
            passed.append(hit.row)
        return None

    def _overlap(
        self, places: list[Any], solid: _QuerySolid, rotation: values.Rotation | None, options: QueryOptions
    ) -> list[list[Any]]:
        core, turn = self.core, _rotation(rotation)
        (only, mobs), physics = self._filter(options), core.dynamics.physics
        shape, (half, radius), results = physics.shape(solid), _rounded_box(solid), []
        for x, y, z in places:
            rows = set(map(core.bodies.owner, physics.overlaps(shape, (x, y, z), only, turn))) - {core.ground}
            oldest_first = sorted(rows, key=core.registry.serials.item)
            things = [core.registry.characters.get(row) or core.handle(row) for row in oldest_first]
            results.append([*things, *(mobs.overlap(self, glm.vec3(x, y, z), half, turn, radius) if mobs else ())])
        return results

    def _cast_one(
        self, origin: Iterable[float], direction: Iterable[float], distance: float, options: QueryOptions, swept: _Swept
    ) -> RayHit | None:
        start, (x, y, z) = values.vector("origin", origin), values.vector("direction", direction)
        length = math.hypot(x, y, z) or 1.0
        (found,) = self._cast([start], [(x / length, y / length, z / length)], distance, options, swept)
        return self._describe(found) if isinstance(found, CastHit) else found

    def _cast(
        self, origins: list[Any], directions: list[Any], distance: float, options: QueryOptions, swept: _Swept = None
    ) -> list[CastHit | RayHit | None]:
        """A direction is a unit vector, or zero, which hits nothing."""
        (only, mobs), reach, ground = self._filter(options), _max_distance(distance), self.core.ground
        found: list[CastHit | RayHit | None] = []
        hits = self._cast_at_colliders(origins, directions, reach, only, swept)
        for hit, start, heading in zip(hits, origins, directions, strict=True):
            if hit and (hit.row == ground or not hit.distance):
                hit = self._resolve_ground_hit(hit, start, heading, reach, only, swept)
            if mobs and any(heading):
                radius = 0.0 if swept is None else float(swept[0].bounds[1, ::2].max())
                ray = glm.vec3(start), glm.vec3(heading), hit.distance if hit else reach
                found.append(mobs.raycast(self, *ray, radius) or hit)
            else:
                found.append(hit)
        return found

    def _cast_at_colliders(
        self, origins: list[Any], directions: list[Any], reach: float, only: Filter, swept: _Swept
    ) -> list[CastHit | None]:
        physics = self.core.dynamics.physics
        if swept is None:
            return physics.cast_rays(origins, directions, reach, only)
        shape, rays = physics.shape(swept[0]), zip(origins, directions, strict=True)
        return [physics.cast_shape(shape, *ray, only, rotation=swept[1], distance=reach) for ray in rays]

    def _resolve_ground_hit(
        self, hit: CastHit, start: Any, heading: Any, reach: float, only: Filter, swept: _Swept
    ) -> CastHit | None:
        """Prefer a collider that is coplanar with the ground, and treat the ground as one-sided."""
        core, found = self.core, hit if any(heading) else None
        if found and hit.row == core.ground:
            is_buried = start[1] < -_COPLANAR_TOLERANCE and isinstance(core.bodies[core.ground].solid, Plane)
            counts = hit.distance > 0 or (heading[1] < 0 and not is_buried)
            groundless = Filter(only.blocks, (*only.exclude, core.ground), *only[2:])
            length = hit.distance + _COPLANAR_TOLERANCE if counts else reach
            found = self._cast_at_colliders([start], [heading], length, groundless, swept)[0] or (
                hit if counts else None
            )
        if found and not any(found.normal):  # it began inside
            return found._replace(normal=(-heading[0], -heading[1], -heading[2]))
        return found

    def _filter(self, options: QueryOptions) -> tuple[Filter, MobQueries | None]:
        if not options:
            return _EVERYTHING, self._mobs()
        for name in options.keys() - QueryOptions.__annotations__.keys():
            raise TypeError(f"a query takes no keyword {name!r}; {suggest(name, QueryOptions.__annotations__)}")
        core, mask, mobs = self.core, ALL_LAYERS, self._mobs()
        if (layers := options.get("layers")) is not None:
            names = {text("a layer", name) for name in ([layers] if isinstance(layers, str) else layers)}
            mask = sum(core.bodies.bit_of(name) for name in names if name in core.bodies.layers)
            mobs = mobs if "mobs" in names else None
        ignored = _rows_of(core, options.get("ignore"))
        rows = core.hierarchy.subtrees(ignored[0] if len(ignored) == 1 else np.array(ignored, np.intp))
        excluded = tuple(rows[core.bodies.present[rows]].tolist())
        return Filter(Blocks.RAYS, excluded, mask, triggers=bool(options.get("triggers"))), mobs

    def _describe(self, hit: CastHit) -> RayHit:
        core, row = self.core, hit.row
        entity = None if row == core.ground else core.handle(row)
        characters = core.registry.characters
        character = next(filter(None, map(characters.get, core.hierarchy.lineage(row))), None) if characters else None
        return RayHit(glm.vec3(hit.point), glm.vec3(hit.normal), hit.distance, entity, character)

    def _batch(self, found: list[CastHit | RayHit | None]) -> RayHits:
        """Hits become objects only when they are asked for, and by then a row may be another entity's."""
        core, latest = self.core, self.core.registry.last_serial

        def describe(hit: CastHit) -> RayHit:
            is_there = 0 < self.core.registry.serials[hit.row] <= latest
            return self._describe(hit) if is_there else self._describe(hit._replace(row=core.ground))

        return RayHits(found, describe)


def _rows_of(core: WorldCore, things: Any) -> list[int]:
    if things is None or is_freed(things):
        return []
    if isinstance(things, Iterable) and not isinstance(things, str):
        return [row for thing in things for row in _rows_of(core, thing)]
    return [core.row_of(things, "what a query ignores")]


def _rotation(rotation: values.Rotation | None) -> glm.quat:
    return glm.quat() if rotation is None else values.rotation(rotation)


def _max_distance(distance: float) -> float:
    return _MAX_DISTANCE if distance == math.inf else min(values.number("distance", distance, 0), _MAX_DISTANCE)


def _rays(origins: ArrayLike, directions: ArrayLike) -> tuple[list[Any], list[Any]]:
    starts, headings = values.points("origins", origins), unit(values.points("directions", directions))
    if len(starts) != len(headings) and 1 not in (len(starts), len(headings)):
        raise ValueError(f"there are {len(starts)} origins and {len(headings)} directions; give as many, or one")
    first, second = (list(map(tuple, each.tolist())) for each in np.broadcast_arrays(starts, headings))
    return first, second


def _solid(shape: QueryShape, size: float | Iterable[float]) -> _QuerySolid:
    return _solid_of_size(choice("shape", shape, get_args(QueryShape)), values.size("size", size))


@lru_cache(maxsize=64)
def _solid_of_size(shape: QueryShape, size: tuple[float, ...]) -> _QuerySolid:
    x, y, z = (values.number("size", each, 1e-4) / 2 for each in size)
    if shape == "box":
        return Box((x, y, z))
    if x != z or y < x or (shape == "sphere" and y != x):
        form = (
            "one number, its diameter" if shape == "sphere" else "(diameter, height, diameter), and no wider than high"
        )
        raise ValueError(f"a {shape}'s size is {form}, not {size}")
    return Sphere(x) if shape == "sphere" else Capsule(x, y - x)


def _rounded_box(solid: _QuerySolid) -> tuple[glm.vec3, float]:
    if isinstance(solid, Box):
        return glm.vec3(solid.half), 0.0
    return glm.vec3(0, solid.half_height if isinstance(solid, Capsule) else 0, 0), solid.radius
