"""A world's ray casts, shape casts and overlaps."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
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
from engine.world.bodies import ALL_LAYERS, Blocks
from engine.world.hits import CastHit, Filter, RayHit
from engine.world.solids import FARTHEST, Box, Capsule, Plane, Sphere

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore

QueryShape = Literal["sphere", "box", "capsule"]

_FLUSH = 1e-3  # a floor this close behind the ground is what a cast hits
_LONGEST = FARTHEST / 100  # stands in for an infinite distance


class QueryOptions(TypedDict, total=False):
    ignore: Any
    """An entity, a character, a group, or a list of those. Their descendants are ignored too."""
    layers: str | Iterable[str]
    """The only collision layers to see. Mobs are on the layer "mobs"."""
    triggers: bool
    """Whether triggers count. By default they do not."""


class MobQueries(Protocol):
    """What the mob manager answers, since mobs have no colliders."""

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
        if values.number("radius", radius, 0):
            return self.shapecast("sphere", origin, direction, distance, size=2 * radius, **options)
        start, heading = values.vector("origin", origin), glm.dvec3(values.vector("direction", direction))
        if not glm.length(heading):
            return None
        found = self._cast([start], [tuple(glm.normalize(heading))], distance, options)[0]
        return self._describe(found) if isinstance(found, CastHit) else found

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
        rotation: values.Rotation = (0.0, 0.0, 0.0),
        **options: Unpack[QueryOptions],
    ) -> RayHit | None:
        """Move a shape of this whole `size` along a ray. The hit's distance is how far its centre gets."""
        rays = [values.vector("origin", origin)], [values.vector("direction", direction)]
        return self.shapecast_many(shape, *rays, distance, size=size, rotation=rotation, **options)[0]

    def shapecast_many(
        self,
        shape: QueryShape,
        origins: ArrayLike,
        directions: ArrayLike,
        distance: float = 1000.0,
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation = (0.0, 0.0, 0.0),
        **options: Unpack[QueryOptions],
    ) -> RayHits:
        swept = _solid(shape, size), values.rotation(rotation)
        return self._batch(self._cast(*_rays(origins, directions), distance, options, swept))

    def overlap(
        self,
        shape: QueryShape,
        position: Iterable[float],
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation = (0.0, 0.0, 0.0),
        **options: Unpack[QueryOptions],
    ) -> list[Any]:
        """Return the entities, characters and mobs that a shape of this whole `size` touches, but not the ground."""
        places = [values.vector("position", position)]
        return self.overlap_many(shape, places, size=size, rotation=rotation, **options)[0]

    def overlap_many(
        self,
        shape: QueryShape,
        positions: ArrayLike,
        *,
        size: float | Iterable[float] = 1.0,
        rotation: values.Rotation = (0.0, 0.0, 0.0),
        **options: Unpack[QueryOptions],
    ) -> list[list[Any]]:
        core, solid, turn = self.core, _solid(shape, size), values.rotation(rotation)
        (only, mobs), physics = self._filter(options), core.dynamics.physics
        native, results = physics.shape(solid), []
        for place in values.points("positions", positions).tolist():
            rows = {core.bodies.owner(row) for row in physics.overlaps(native, tuple(place), only, turn)} - {
                core.ground
            }
            oldest_first = sorted(rows, key=core.registry.serials.item)
            results.append([core.registry.characters.get(row) or core.handle(row) for row in oldest_first])
            if mobs:
                half, radius = _rounded_box(solid)
                results[-1] += mobs.overlap(self, glm.vec3(place), half, turn, radius)
        return results

    def pick(self, origin: Iterable[float], direction: Iterable[float], distance: float = 1000.0) -> RayHit | None:
        """Find what is seen along a ray: a visible model, with a body or without, a mob, or the map."""
        core, reach = self.core, _reach(distance)
        start, heading = glm.vec3(values.vector("origin", origin)), values.direction("direction", direction)
        seen = pick_visible(core, start, heading, reach)
        best = seen and self._describe(seen)
        if (blocked := self._pick_map(start, heading, best.distance - _FLUSH if best else reach)) is not None:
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
        while hit := core.dynamics.physics.cast_ray(start, heading, reach, Filter(exclude=tuple(passed))):
            has_model = core.appearance[hit.row].model is not None and hit.row not in core.registry.characters
            if hit.row == core.ground or not (core.registry.is_listed[hit.row] or has_model or not hit.distance):
                return hit
            passed.append(hit.row)
        return None

    def _cast(
        self,
        origins: list[Any],
        directions: list[Any],
        distance: float,
        options: QueryOptions,
        swept: tuple[Box | Sphere | Capsule, glm.quat] | None = None,
    ) -> list[CastHit | RayHit | None]:
        core, reach = self.core, _reach(distance)
        (only, mobs), physics = self._filter(options), core.dynamics.physics
        shape = physics.shape(swept[0]) if swept else None

        def cast(starts: list[Any], headings: list[Any], length: float, seeing: Filter) -> list[CastHit | None]:
            if shape is None or swept is None:
                return physics.cast_rays(starts, headings, length, seeing)
            rays = zip(starts, headings, strict=True)
            return [physics.cast_shape(shape, *ray, seeing, rotation=swept[1], distance=length) for ray in rays]

        found: list[CastHit | RayHit | None] = list(cast(origins, directions, reach, only))
        groundless = only._replace(exclude=(*only.exclude, core.ground))
        for index, (hit, start, heading) in enumerate(zip(found, origins, directions, strict=True)):
            if not any(heading):
                found[index] = None
                continue
            if isinstance(hit, CastHit) and hit.row == core.ground:
                if hit.distance == 0 and (heading[1] >= 0 or self._is_buried(start)):
                    hit = cast([start], [heading], reach, groundless)[0]
                else:
                    hit = cast([start], [heading], hit.distance + _FLUSH, groundless)[0] or hit
            if isinstance(hit, CastHit) and not any(hit.normal):  # it began inside
                hit = hit._replace(normal=(-heading[0], -heading[1], -heading[2]))
            if mobs:
                radius = 0.0 if swept is None else float(swept[0].bounds[1, ::2].max())
                hit = (
                    mobs.raycast(self, glm.vec3(start), glm.vec3(heading), hit.distance if hit else reach, radius)
                    or hit
                )
            found[index] = hit
        return found

    def _is_buried(self, point: Any) -> bool:
        return bool(point[1] < -_FLUSH) and isinstance(self.core.bodies[self.core.ground].solid, Plane)

    def _filter(self, options: QueryOptions) -> tuple[Filter, MobQueries | None]:
        if not options:
            return Filter(), self._mobs()
        for name in options.keys() - QueryOptions.__annotations__.keys():
            raise TypeError(f"a query takes no keyword {name!r}; {suggest(name, QueryOptions.__annotations__)}")
        core, mask, mobs = self.core, ALL_LAYERS, self._mobs()
        if (layers := options.get("layers")) is not None:
            names = {text("a layer", name) for name in ([layers] if isinstance(layers, str) else layers)}
            mask = sum(core.bodies.bit_of(name) for name in names if name in core.bodies.layers)
            mobs = mobs if "mobs" in names else None
        rows = core.hierarchy.subtrees(np.array(_rows_of(core, options.get("ignore")), np.intp))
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
    if np.iterable(things) and not isinstance(things, str):
        return [row for thing in things for row in _rows_of(core, thing)]
    return [core.row_of(things, "what a query ignores")]


def _reach(distance: float) -> float:
    return _LONGEST if distance == math.inf else min(values.number("distance", distance, 0), _LONGEST)


def _rays(origins: ArrayLike, directions: ArrayLike) -> tuple[list[Any], list[Any]]:
    starts, headings = values.points("origins", origins), unit(values.points("directions", directions))
    if len(starts) != len(headings) and 1 not in (len(starts), len(headings)):
        raise ValueError(f"there are {len(starts)} origins and {len(headings)} directions; give as many, or one")
    first, second = (list(map(tuple, each.tolist())) for each in np.broadcast_arrays(starts, headings))
    return first, second


def _solid(shape: QueryShape, size: float | Iterable[float]) -> Box | Sphere | Capsule:
    x, y, z = (values.number("size", each, 1e-4) / 2 for each in values.size("size", size))
    if choice("shape", shape, get_args(QueryShape)) == "box":
        return Box((x, y, z))
    if x != z or y < x or (shape == "sphere" and y != x):
        form = (
            "one number, its diameter" if shape == "sphere" else "(diameter, height, diameter), and no wider than high"
        )
        raise ValueError(f"a {shape}'s size is {form}, not {size}")
    return Sphere(x) if shape == "sphere" else Capsule(x, y - x)


def _rounded_box(solid: Box | Sphere | Capsule) -> tuple[glm.vec3, float]:
    if isinstance(solid, Box):
        return glm.vec3(solid.half), 0.0
    return glm.vec3(0, solid.half_height if isinstance(solid, Capsule) else 0, 0), solid.radius
