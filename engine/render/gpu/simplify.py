"""Mesh simplification by vertex clustering, for LODs, and vertex welding, for depth-only passes."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, Ints, extremes
from engine.render.gpu.flatten import Attributes, FlatModel, Submesh

LOD_COUNT = 8
"""LOD 0 is the model itself. From LOD 1 on, each doubles the cell size."""

_MAX_CELLS = 1000  # along a model's longest side
_SAMPLED_TRIANGLES = 500
_MAX_COLLAPSED_EDGE = 4  # cells
_MIN_TRIANGLES = 64  # a model with fewer keeps them all
_MAX_WELDED = 100_000  # vertices; with more, the search would delay the first frame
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
    return max(1.5 * usual, float(np.ptp(extremes(flat.rest_positions), axis=0).max()) / _MAX_CELLS)


def simplified(flat: FlatModel, cell: float) -> Geometry:
    """Merge the vertices in each grid cell, and drop the triangles that collapse.

    A vertex keeps its own normal, colour and texture coordinates, so the remaining surfaces look as they did.
    """
    representatives = _preserve_thin_parts(flat, cell, _representatives(flat, cell))
    pieces, submeshes, first = [], [], 0
    for submesh in flat.submeshes:
        indices = flat.indices[submesh.first : submesh.first + submesh.length]
        if submesh.topology == "triangles":
            triangles = indices.reshape(-1, 3)
            indices = triangles[~_is_collapsed(triangles, representatives)].ravel()
        pieces.append(indices)
        if len(indices):
            submeshes.append(submesh._replace(first=first, length=len(indices)))
            first += len(indices)
    used, renumbered = np.unique(np.concatenate(pieces), return_inverse=True)
    attributes = {
        semantic: values.take(representatives[used] if semantic in _POSITIONAL else used, axis=0)
        for semantic, values in flat.attributes.items()
    }
    return Geometry(attributes, renumbered.astype(np.uint32), submeshes)


def welded_indices(geometry: Geometry) -> NDArray[np.uint32]:
    """The same triangles, with vertices that share a position and skinning welded into one."""
    if len(geometry.attributes["POSITION"]) > _MAX_WELDED:
        return geometry.indices
    rows = np.hstack([values for semantic, values in geometry.attributes.items() if semantic in _POSITIONAL])
    keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[kinds][geometry.indices].astype(np.uint32)


def _representatives(flat: FlatModel, cell: float) -> Ints:
    """Each vertex's representative: the outermost one in its cell, so that the silhouette does not shrink."""
    places = flat.rest_positions
    low, high = extremes(places)
    keys = ((places - low) / cell).astype(np.int64) @ (1, 1 << 10, 1 << 20)
    if flat.influences:  # limbs that touch at rest must still be free to part
        keys += flat.attributes["BLENDINDICES"][:, 0].astype(np.int64) << 30
    order = np.argsort(-np.square(places - (low + high) / 2).sum(axis=1), kind="stable")
    _, firsts, cells = np.unique(keys[order], return_index=True, return_inverse=True)
    representatives = np.empty_like(order)
    representatives[order] = order[firsts][cells]
    return representatives


def _preserve_thin_parts(flat: FlatModel, cell: float, representatives: Ints) -> Ints:
    """Do not collapse long, thin triangles: a rope or a rail stays visible even when under a pixel wide."""
    triangles = _triangles(flat)
    collapsed = triangles[_is_collapsed(triangles, representatives)]
    is_preserved = np.zeros(len(representatives), bool)
    is_preserved[
        representatives[collapsed[_squared_sides(flat, collapsed).max(axis=1) > (_MAX_COLLAPSED_EDGE * cell) ** 2]]
    ] = True
    return np.where(is_preserved[representatives], np.arange(len(representatives)), representatives)


def _triangles(flat: FlatModel) -> NDArray[np.uint32]:
    pieces = [
        flat.indices[submesh.first :][: submesh.length] for submesh in flat.submeshes if submesh.topology == "triangles"
    ]
    return np.concatenate([flat.indices[:0], *pieces]).reshape(-1, 3)


def _is_collapsed(triangles: NDArray[np.uint32], representatives: Ints) -> NDArray[np.bool_]:
    a, b, c = representatives[triangles].T
    collapsed: NDArray[np.bool_] = (a == b) | (b == c) | (c == a)
    return collapsed


def _squared_sides(flat: FlatModel, triangles: NDArray[np.uint32]) -> Floats:
    corners = flat.rest_positions[triangles]
    squares: Floats = np.square(corners - corners[:, (1, 2, 0)]).sum(axis=2)
    return squares
