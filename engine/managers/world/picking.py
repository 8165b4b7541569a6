"""Picking: ray casts against visible meshes, with no need for colliders."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.content.rest_pose import rest_geometry
from engine.native import F64, I64, Array, Value, Variable, continue_if, each, kernel, maximum, sqrt
from engine.world.hits import CastHit
from engine.world.vectors import cross, dot, subtract

if TYPE_CHECKING:
    from engine.managers.world.core import WorldCore


def pick_visible(core: WorldCore, origin: glm.vec3, direction: glm.vec3, distance: float) -> CastHit | None:
    """`direction` is a unit vector. A skinned mesh is tested in its rest pose."""
    appearance, library = core.appearance, core.library
    rows = appearance.shown_rows()
    if core.models:  # their nodes stand in for them
        rows = rows[~np.isin(rows, [root for root, nodes in core.models.items() if not nodes.is_self_drawn])]
    spheres = np.zeros((len(appearance.looks), 4), np.float32)
    for number in np.flatnonzero(np.bincount(appearance.look_of[rows])).tolist():
        spheres[number] = library.bounding_sphere(appearance.looks[number])
    skinned = [row for row in rows[appearance.is_uninstanced[rows]].tolist() if row in core.node_of]
    entries, ray = np.empty(len(rows)), np.array([*origin, *direction], np.float64)
    near = np.empty(len(rows), np.intp)
    count = _spheres_on_ray(rows, appearance.look_of, spheres, core.hierarchy.matrices, ray, near, entries)

    best = None
    for entry, row in sorted(
        [*zip(entries[:count].tolist(), near[:count].tolist(), strict=True), *((0, row) for row in skinned)]
    ):
        if entry > distance:
            break
        if hit := _hit_model(core, row, origin, direction, distance):
            best, distance = hit, hit.distance
    return best and best._replace(row=_picked_row(core, best.row))


def _picked_row(core: WorldCore, row: int) -> int:
    """Map a picked node to its model's entity, unless it has a collider or mouse listeners of its own."""
    listeners = core.listeners.get("click", {}), core.listeners.get("hover", {})
    while row in core.node_of and not (core.bodies.present[row] or any(row in each for each in listeners)):
        if (parent := core.hierarchy.parent(row)) not in core.node_of and parent != core.node_of[row][0].root:
            break  # the game has taken it off its model
        row = parent
    return row


def _hit_model(core: WorldCore, row: int, origin: glm.vec3, direction: glm.vec3, distance: float) -> CastHit | None:
    look, placed_by = core.appearance[row], row
    if row in core.node_of and core.appearance.is_uninstanced[row]:
        nodes, number = core.node_of[row]
        if nodes.is_self_drawn:
            return None
        look, placed_by = look._replace(mesh=None, nodes=frozenset([number])), nodes.root
    points, triangles, _ = rest_geometry(core.library.geometry(look))
    matrix = glm.dmat4(core.hierarchy.matrix(placed_by))
    linear = glm.dmat3(matrix)
    inverse = glm.inverse(linear if glm.determinant(linear) else linear + glm.dmat3(1e-9))  # scaled flat
    start = glm.dvec3(inverse * (glm.dvec3(origin) - glm.dvec3(matrix[3])))
    heading = glm.dvec3(inverse * glm.dvec3(direction))
    nearest = np.array([distance], np.float64)
    if (index := _first_triangle(points, triangles, np.array([*start, *heading]), nearest)) < 0:
        return None
    a, b, c = (glm.dvec3(corner) for corner in points[triangles[index]].tolist())
    normal = glm.vec3(glm.normalize(glm.transpose(inverse) * glm.cross(b - a, c - a)))
    (x, y, z), (i, j, k) = origin + direction * float(nearest[0]), normal if glm.dot(normal, direction) < 0 else -normal
    return CastHit(row, float(nearest[0]), (x, y, z), (i, j, k))


@kernel
def _spheres_on_ray(
    rows: Array, look_of: Array, spheres: Array, matrices: Array, ray: Array, near: Array, entries: Array
) -> Value:
    """List the rows whose bounding spheres the ray meets, each with a distance before which it cannot hit them."""
    origin, direction, count = [ray[n] for n in range(3)], [ray[3 + n] for n in range(3)], Variable(I64(0))
    for n in each(rows.shape[0]):
        row = rows[n]
        *centre, radius = (spheres[look_of[row], k].to(F64) for k in range(4))
        lines = [[matrices[row, line, column].to(F64) for column in range(4)] for line in range(3)]
        offset = subtract([dot(line, centre) + line[3] for line in lines], origin)
        reach = radius * sqrt(dot(lines[0], lines[0]) + dot(lines[1], lines[1]) + dot(lines[2], lines[2]))
        along = dot(offset, direction)
        continue_if((along < -reach) | (dot(offset, offset) - along * along > reach * reach))
        near[count.value], entries[count.value] = row, maximum(along - reach, 0)
        count.value += 1
    return count.value


@kernel
def _first_triangle(points: Array, triangles: Array, ray: Array, nearest: Array) -> Value:
    """Moller and Trumbore's test, from either side. `nearest[0]` is the limit, and becomes the distance."""
    origin, direction, found = [ray[n] for n in range(3)], [ray[3 + n] for n in range(3)], Variable(I64(-1))
    for n in each(triangles.shape[0]):
        a, b, c = ([points[triangles[n, corner], axis].to(F64) for axis in range(3)] for corner in range(3))
        first, second, offset = subtract(b, a), subtract(c, a), subtract(origin, a)
        across, behind = cross(direction, second), cross(offset, first)
        scale = 1 / dot(first, across)
        u, v, distance = dot(offset, across) * scale, dot(direction, behind) * scale, dot(second, behind) * scale
        inside = (u >= -1e-7) & (v >= -1e-7) & (u + v <= 1 + 1e-7)  # no ray slips between two triangles
        continue_if(~(inside & (distance >= 0) & (distance < nearest[0])))
        nearest[0], found.value = distance, n
    return found.value
