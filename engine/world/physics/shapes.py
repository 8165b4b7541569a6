"""Turns solids and poses into Rapier's."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import rapier3d as rp

from engine.base.arrays import Floats
from engine.world import solids
from engine.world.solids import Solid, Surface

_FLAT = 1e-3  # metres; a hull gets at least this thickness
_STRETCHES_KEPT = 16  # of one solid, so that an entity whose scale is animated does not pile up shapes
_MESH_FLAGS = rp.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
_IN_PLACE = rp.Isometry3.identity()


class Shape(NamedTuple):
    native: rp.SharedShape
    offset: rp.Isometry3
    solid: Solid
    """With the stretch applied."""
    thickness: float
    """The least of its extents."""


class ShapeCache:
    """Equal colliders share one shape, which saves building a mesh's tree again."""

    def __init__(self) -> None:
        self._shapes: WeakKeyDictionary[Solid, dict[bytes, Shape]] = WeakKeyDictionary()

    def get(self, solid: Solid, stretch: Floats) -> Shape:
        if solid.is_ground:  # its shape refers to it, and would keep it alive
            return make_shape(solid)
        shapes, key = self._shapes.setdefault(solid, {}), stretch.tobytes()
        if key not in shapes:
            if len(shapes) == _STRETCHES_KEPT:
                del shapes[next(iter(shapes))]
            shapes[key] = make_shape(solid.stretched(stretch))
        return shapes[key]


def make_shape(solid: Solid) -> Shape:
    offset = rp.Isometry3(solid.center) if hasattr(solid, "center") else _IN_PLACE
    match solid:
        case solids.Box(half):
            native = rp.SharedShape.cuboid(*half)
        case solids.Sphere(radius):
            native = rp.SharedShape.ball(radius)
        case solids.Capsule(radius, half_height):
            native = rp.SharedShape.capsule_y(half_height, radius) if half_height else rp.SharedShape.ball(radius)
        case solids.Cylinder(radius, half_height):
            native = rp.SharedShape.cylinder(half_height, radius)
        case solids.Hull():
            native = _hull(solid.points)
        case solids.TriangleMesh():
            native = _mesh(solid)
        case solids.Compound(parts):
            native = rp.SharedShape.compound([(shape.offset, shape.native) for shape in map(make_shape, parts)])
        case solids.Plane():
            native = rp.SharedShape.halfspace((0, 1, 0))
        case solids.Terrain():
            native, offset = _height_field(solid)
        case _:
            return make_shape(solid.stretched(np.eye(3, dtype=np.float32)))
    return Shape(native, offset, solid, 2 * min(native.compute_aabb(_IN_PLACE).half_extents.to_tuple()))


def share_mass(shapes: list[Shape], mass: float) -> list[rp.MassProperties]:
    """By volume."""
    units = [_unit_mass_properties(shape) for shape in shapes]
    total = sum(volume for volume, *_ in units)
    return [
        rp.MassProperties(centre, mass * volume / total, [mass * volume / total * each for each in inertia], frame)
        for volume, centre, inertia, frame in units
    ]


def _unit_mass_properties(shape: Shape) -> tuple[float, Any, list[float], rp.Rotation3 | None]:
    """The volume, the centre of mass, and the inertia of a kilogram with its axes."""
    # A mesh may be open or inside out, so its hull stands in for it.
    native = _hull(shape.solid.points) if isinstance(shape.solid, solids.TriangleMesh) else shape.native
    unit = native.mass_properties(1.0)
    if all(0 < each < math.inf for each in (unit.mass, *unit.principal_inertia)):
        inertia = [each / unit.mass for each in unit.principal_inertia]
        return unit.mass, unit.local_com, inertia, unit.principal_inertia_local_frame
    box = native.compute_aabb(_IN_PLACE)  # 32 bits cannot hold those of a speck, a sliver or a planet
    x, y, z = (max(half, _FLAT) for half in box.half_extents)
    return 8 * x * y * z, box.center, [(y * y + z * z) / 3, (x * x + z * z) / 3, (x * x + y * y) / 3], None


def hull_surface(points: Floats) -> Surface:
    polyhedron = _hull(points).as_convex_polyhedron()
    assert polyhedron is not None
    corners, triangles = polyhedron.to_trimesh()
    return corners, triangles


def isometry(pose: Sequence[float]) -> rp.Isometry3:
    """Rapier reads a quaternion as x, y, z, w, but makes one from w, x, y, z."""
    x, y, z, i, j, k, w = pose
    return rp.Isometry3((x, y, z), rp.Rotation3.from_quaternion(w, i, j, k))


def pose_of(place: rp.Isometry3) -> tuple[float, ...]:
    return *place.translation.to_tuple(), *place.rotation.to_tuple()


def _hull(points: Floats) -> rp.SharedShape:
    """Points in one plane or on one line have no volume, and so no inertia; they are thickened."""
    centred = points.astype(np.float64) - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1].T
    spans = np.ptp(centred @ axes.T, axis=0)
    thickness = max(_FLAT, 1e-3 * spans.max(), 1e-5 * float(np.abs(points).max()))
    for axis in axes[spans < thickness]:
        offset = (axis.round(4) * thickness / 2).astype(np.float32)
        points = np.concatenate([points - offset, points + offset])
    try:
        return rp.SharedShape.convex_hull(points)
    except rp.MeshConversionError:  # it gives up on some slivers
        corners = itertools.product(*zip(points.min(axis=0) - thickness, points.max(axis=0) + thickness, strict=True))
        return rp.SharedShape.convex_hull(np.array(list(corners), np.float32))


def _mesh(mesh: solids.TriangleMesh) -> rp.SharedShape:
    a, b, c = mesh.points[mesh.triangles.T]
    triangles = mesh.triangles[np.cross(b - a, c - a).any(axis=1)]
    return rp.SharedShape.trimesh(mesh.points, triangles, _MESH_FLAGS) if len(triangles) else _hull(mesh.points)


def _height_field(terrain: solids.Terrain) -> tuple[rp.SharedShape, rp.Isometry3]:
    """Rapier splits cells along the other diagonal than we draw, so the field is laid down a quarter turn round."""
    x0, z0, x1, z1 = terrain.area
    native = rp.SharedShape.heightfield(terrain.samples.T[:, ::-1], (z1 - z0, 1, x1 - x0))
    return native, isometry(((x0 + x1) / 2, 0, (z0 + z1) / 2, 0, math.sqrt(0.5), 0, math.sqrt(0.5)))
