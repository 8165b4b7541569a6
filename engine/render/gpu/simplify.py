"""Cheaper versions of a flattened model: for the distance, and for drawing depth alone."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, Ints
from engine.render.gpu.flatten import Attributes, FlatModel, Span

LEVELS = 8
"""Level 0 is the model itself. Each one after the next has cells twice as wide as those of the one before."""

_MOST_CELLS = 1000  # along a model's longest side
_SAMPLED_TRIANGLES = 500
_LONGEST_LOST = 4  # cells
_FEWEST_TRIANGLES = 64  # a model with fewer keeps them all
_MOST_WELDED = 100_000  # vertices; with more, the search would delay the first frame
_PLACING = ("POSITION", "BLENDINDICES", "BLENDWEIGHT", "MORPH")


class Geometry(NamedTuple):
    attributes: Attributes
    indices: NDArray[np.uint32]
    spans: list[Span]


def finest_cell(flat: FlatModel) -> float:
    """The cell of level 1, which closes about a third of the triangles; or 0 for a model that keeps them all."""
    triangles = _triangles(flat)
    if len(triangles) < _FEWEST_TRIANGLES or flat.has_morphs:
        return 0.0
    shortest_sides = np.sort(_squared_sides(flat, triangles[:: len(triangles) // _SAMPLED_TRIANGLES + 1]).min(axis=1))
    usual = math.sqrt(shortest_sides[len(shortest_sides) // 2])
    return max(1.5 * usual, float(np.ptp(flat.rest_positions, axis=0).max()) / _MOST_CELLS)


def simplified(flat: FlatModel, cell: float) -> Geometry:
    """Move the vertices in each cell of a grid onto one of them, and drop the triangles that this closes.

    A vertex keeps its own normal, colour and texture coordinates, so the surfaces that remain look as they did.
    """
    leaders = _sparing_thin_parts(flat, cell, _leaders(flat, cell))
    pieces, spans, first = [], [], 0
    for span in flat.spans:
        indices = flat.indices[span.first : span.first + span.length]
        if span.topology == "triangles":
            triangles = indices.reshape(-1, 3)
            indices = triangles[~_is_closed(triangles, leaders)].ravel()
        if len(indices):
            pieces.append(indices)
            spans.append(span._replace(first=first, length=len(indices)))
            first += len(indices)
    used, renumbered = np.unique(np.concatenate([flat.indices[:0], *pieces]), return_inverse=True)
    attributes = {
        semantic: values[leaders[used] if semantic in _PLACING else used]
        for semantic, values in flat.attributes.items()
    }
    return Geometry(attributes, renumbered.astype(np.uint32), spans)


def welded_indices(geometry: Geometry) -> NDArray[np.uint32]:
    """The same triangles, where vertices that differ only in their looks are one."""
    if len(geometry.attributes["POSITION"]) > _MOST_WELDED:
        return geometry.indices
    rows = np.hstack([values for semantic, values in geometry.attributes.items() if semantic in _PLACING])
    keys = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[kinds][geometry.indices].astype(np.uint32)


def _leaders(flat: FlatModel, cell: float) -> Ints:
    """For each vertex, the outermost one in its cell, so that the outline does not shrink."""
    places = flat.rest_positions
    low, high = places.min(axis=0), places.max(axis=0)
    keys = ((places - low) / cell).astype(np.int64) @ (1, 1 << 10, 1 << 20)
    if flat.influences:  # limbs that touch at rest must still be free to part
        keys += flat.attributes["BLENDINDICES"][:, 0].astype(np.int64) << 30
    order = np.argsort(-np.square(places - (low + high) / 2).sum(axis=1), kind="stable")
    _, firsts, cells = np.unique(keys[order], return_index=True, return_inverse=True)
    leaders = np.empty_like(order)
    leaders[order] = order[firsts][cells]
    return leaders


def _sparing_thin_parts(flat: FlatModel, cell: float, leaders: Ints) -> Ints:
    """A rope or a rail still shows when it is thinner than a pixel, so the cells at its ends are left as they are."""
    triangles = _triangles(flat)
    closed = triangles[_is_closed(triangles, leaders)]
    is_spared = np.zeros(len(leaders), bool)
    is_spared[leaders[closed[_squared_sides(flat, closed).max(axis=1) > (_LONGEST_LOST * cell) ** 2]]] = True
    return np.where(is_spared[leaders], np.arange(len(leaders)), leaders)


def _triangles(flat: FlatModel) -> NDArray[np.uint32]:
    pieces = [flat.indices[span.first :][: span.length] for span in flat.spans if span.topology == "triangles"]
    return np.concatenate([flat.indices[:0], *pieces]).reshape(-1, 3)


def _is_closed(triangles: NDArray[np.uint32], leaders: Ints) -> NDArray[np.bool_]:
    a, b, c = leaders[triangles].T
    closed: NDArray[np.bool_] = (a == b) | (b == c) | (c == a)
    return closed


def _squared_sides(flat: FlatModel, triangles: NDArray[np.uint32]) -> Floats:
    corners = flat.rest_positions[triangles]
    squares: Floats = np.square(corners - corners[:, (1, 2, 0)]).sum(axis=2)
    return squares
