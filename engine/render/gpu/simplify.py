"""Mesh simplification by vertex clustering, for LODs, and vertex welding, for depth-only passes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.native import (
    F32,
    I32,
    I64,
    Array,
    Value,
    Variable,
    break_if,
    each,
    kernel,
    maximum,
    minimum,
    repeat,
    when,
)
from engine.render.gpu.flatten import Attributes, FlatModel, Submesh
from engine.render.kernel_parts import broadcast_at, point_of
from engine.world.vectors import dot

LOD_COUNT = 8
"""LOD 0 is the model itself. From LOD 1 on, each doubles the cell size."""

_MAX_CELLS = 1000  # along a model's longest side
_SAMPLED_TRIANGLES = 500
_MAX_COLLAPSED_EDGE = 4  # cells
_MIN_TRIANGLES = 64  # a model with fewer keeps them all
_MAX_WELDED = 100_000  # vertices; with more, the search would delay the first frame
_SLICE = 3 << 15  # vertices or indices for one call of a kernel, which holds the GIL and may be on the LOD thread
_GOLDEN = 0x9E3779B97F4A7C15  # Fibonacci hashing's multiplier
_POSITIONAL = ("POSITION", "BLENDINDICES", "BLENDWEIGHT", "MORPH")


class Geometry(NamedTuple):
    attributes: Attributes
    indices: NDArray[np.uint32]
    submeshes: list[Submesh]


def finest_cell(flat: FlatModel) -> float:
    """The cell size of LOD 1, which collapses about a third of the triangles; or 0 for a model with no LODs."""
    triangles = _triangles(flat)
    if len(triangles) < _MIN_TRIANGLES or flat.has_morphs:
        return 0.0
    shortest_sides = np.sort(_squared_sides(flat, triangles[:: len(triangles) // _SAMPLED_TRIANGLES + 1]).min(axis=1))
    usual = math.sqrt(shortest_sides[len(shortest_sides) // 2])
    return max(1.5 * usual, float(np.ptp(flat.rest_bounds, axis=0).max()) / _MAX_CELLS)


def simplified(flat: FlatModel, cell: float) -> Geometry:
    """Merge the vertices in each grid cell, and drop the triangles that collapse.

    A vertex keeps its own normal, colour and texture coordinates, so the remaining surfaces look as they did.
    """
    places, representatives = flat.rest_positions, _representatives(flat, cell)
    is_preserved = np.zeros(len(places), np.bool_)
    for submesh in flat.submeshes:
        for indices in _slices(flat, submesh) if submesh.topology == "triangles" else ():
            _mark_thin_parts(indices, places, representatives, (_MAX_COLLAPSED_EDGE * cell) ** 2, is_preserved)
    if is_preserved.any():
        representatives = np.where(
            is_preserved[representatives], np.arange(len(places), dtype=np.int32), representatives
        )

    kept, submeshes, end = np.empty_like(flat.indices), [], 0
    for submesh in flat.submeshes:
        first = end
        for indices in _slices(flat, submesh):
            if submesh.topology == "triangles":
                end += _drop_collapsed(indices, representatives, kept[end:])
            else:
                kept[end : end + len(indices)] = indices
                end += len(indices)
        if end > first:
            submeshes.append(submesh._replace(first=first, length=end - first))
    is_used = np.zeros(len(places), np.bool_)
    is_used[kept[:end]] = True
    used, numbers = np.flatnonzero(is_used), np.empty(len(places), np.uint32)
    numbers[used] = np.arange(len(used))
    attributes = {
        semantic: values.take(representatives[used] if semantic in _POSITIONAL else used, axis=0)
        for semantic, values in flat.attributes.items()
    }
    return Geometry(attributes, numbers[kept[:end]], submeshes)


def welded_indices(geometry: Geometry) -> NDArray[np.uint32]:
    """The same triangles, with vertices that share a position and skinning welded into one."""
    if len(geometry.attributes["POSITION"]) > _MAX_WELDED:
        return geometry.indices
    rows = np.hstack([values for semantic, values in geometry.attributes.items() if semantic in _POSITIONAL])
    table, firsts = np.zeros(2 << len(rows).bit_length(), np.uint32), np.empty(len(rows), np.uint32)
    _find_first_equal(rows.astype(np.float32, copy=False).view(np.uint32), table, firsts)
    return firsts.take(geometry.indices)


def _representatives(flat: FlatModel, cell: float) -> NDArray[np.int32]:
    """Each vertex's representative: the outermost one in its cell, so that the silhouette does not shrink."""
    places, bounds = flat.rest_positions, flat.rest_bounds
    # Limbs that touch at rest must still be free to part.
    joints = flat.attributes["BLENDINDICES"] if flat.influences else np.zeros((1, 1), np.float32)
    cells = math.prod(int(side / cell) + 2 for side in (bounds[1] - bounds[0]).tolist())
    most = min(len(places), cells * (flat.palette.size if flat.influences else 1))
    table, found = np.zeros(2 << most.bit_length(), np.int32), np.empty((most + 1, 3), np.int64)
    rows, count = np.empty(len(places), np.int32), 0
    for first in range(0, len(places), _SLICE):
        count = _cluster(places, joints, bounds, cell, first, count, table, found, rows)
    return found[: count + 1, 1].astype(np.int32).take(rows)


def _slices(flat: FlatModel, submesh: Submesh) -> list[NDArray[np.uint32]]:
    indices = flat.indices[submesh.first : submesh.first + submesh.length]
    return [indices[first : first + _SLICE] for first in range(0, len(indices), _SLICE)]


def _triangles(flat: FlatModel) -> NDArray[np.uint32]:
    pieces = [
        flat.indices[submesh.first :][: submesh.length] for submesh in flat.submeshes if submesh.topology == "triangles"
    ]
    return np.concatenate([flat.indices[:0], *pieces]).reshape(-1, 3)


def _squared_sides(flat: FlatModel, triangles: NDArray[np.uint32]) -> Floats:
    corners = flat.rest_positions[triangles]
    squares: Floats = np.square(corners - corners[:, (1, 2, 0)]).sum(axis=2)
    return squares


@kernel
def _cluster(
    places: Array,
    joints: Array,
    bounds: Array,
    cell: Value,
    first: Value,
    used: Value,
    table: Array,
    found: Array,
    rows: Array,
) -> Value:
    """Note the row of `found` for each vertex of a slice, and return how many are used, from row 1 on.

    A row holds a cell's key, its outermost vertex, and how far out that is. `table` is a hash table of the rows.
    """
    low, mask, count = point_of(bounds, 0), table.shape[0] - 1, Variable(used.to(I32))
    centre = [(bounds[0, axis] + bounds[1, axis]) / 2 for axis in range(3)]
    for vertex in each(first, minimum(first + _SLICE, places.shape[0])):
        place = point_of(places, vertex)
        x, y, z = (((place[axis] - low[axis]) / cell.to(F32)).to(I64) for axis in range(3))
        key = x + (y << 10) + (z << 20) + (broadcast_at(joints, vertex, 0).to(I64) << 30)
        slot = Variable((key * _GOLDEN >> 32) & mask)
        with repeat():
            with when(table[slot.value] == 0):
                table[slot.value] = count.value = count.value + 1
                found[count.value, 0], found[count.value, 2] = key, -1
            rows[vertex] = table[slot.value]
            break_if(found[rows[vertex], 0] == key)
            slot.value = (slot.value + 1) & mask
        row, offset = rows[vertex], [place[axis] - centre[axis] for axis in range(3)]
        distance = dot(offset, offset).view(I32).to(I64)  # the bits of positive floats are in their order
        with when(distance > found[row, 2]):
            found[row, 1], found[row, 2] = vertex, distance
    return count.value


@kernel
def _find_first_equal(rows: Array, table: Array, firsts: Array) -> None:
    """`table` is an empty hash table, which comes to hold the numbers of the distinct rows, plus 1."""
    mask = table.shape[0] - 1
    for row in each(rows.shape[0]):
        key = Variable(I64(0))
        for column in each(rows.shape[1]):
            key.value = (key.value ^ (key.value >> 32) ^ rows[row, column].to(I64)) * _GOLDEN
        slot = Variable((key.value >> 32) & mask)
        with repeat():
            with when(table[slot.value] == 0):
                table[slot.value] = row.to(table.element) + 1
            first, differences = table[slot.value] - 1, Variable(rows.element(0))
            for column in each(rows.shape[1]):
                differences.value |= rows[row, column] ^ rows[first, column]
            firsts[row] = first
            break_if(differences.value == 0)
            slot.value = (slot.value + 1) & mask


@kernel
def _mark_thin_parts(
    indices: Array, places: Array, representatives: Array, squared: Value, is_preserved: Array
) -> None:
    """Long, thin triangles must not collapse: a rope or a rail stays visible even when under a pixel wide."""
    for first in each(0, indices.shape[0], 3):
        corners = [indices[first + corner] for corner in range(3)]
        points = [point_of(places, corner) for corner in corners]
        a, b, c = ([points[n][axis] - points[n - 1][axis] for axis in range(3)] for n in range(3))
        with when(maximum(maximum(dot(a, a), dot(b, b)), dot(c, c)) > squared.to(F32)):
            merged = [representatives[corner] for corner in corners]
            with when(_is_collapsed(*merged)):
                for vertex in merged:
                    is_preserved[vertex] = True


@kernel
def _drop_collapsed(indices: Array, representatives: Array, kept: Array) -> Value:
    """Return how many indices are kept."""
    count = Variable(I64(0))
    for first in each(0, indices.shape[0], 3):
        corners = [indices[first + corner] for corner in range(3)]
        with when(~_is_collapsed(*(representatives[corner] for corner in corners))):
            for offset, corner in enumerate(corners):
                kept[count.value + offset] = corner
            count.value += 3
    return count.value


def _is_collapsed(a: Value, b: Value, c: Value) -> Value:
    return (a == b) | (b == c) | (c == a)
