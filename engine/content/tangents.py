"""MikkTSpace tangents: those that Blender, Substance and Unity assume when they bake a normal map."""

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, Ints, unit
from engine.content.geometry import any_tangents

_HASH_FACTORS = np.random.default_rng(0).integers(0, 2**63, 8, np.uint64) * 2 + 1


def mikktspace(
    positions: Floats, normals: Floats, uvs: Floats, triangles: NDArray[np.uint32]
) -> tuple[Floats, Ints, NDArray[np.uint32]]:
    """Return the tangents [n, 4], the old vertex that each new one copies, and the new indices.

    A vertex is split where its triangles need different tangents, as on a mirror seam. xyz runs along +u, and
    cross(normal, xyz) * w runs up the image, as a normal map's green does.
    """
    corners = triangles.ravel().astype(np.intp)
    points, texels = positions[triangles], uvs[triangles]
    (du1, dv1), (du2, dv2) = (texels[:, 1] - texels[:, 0]).T, (texels[:, 2] - texels[:, 0]).T
    winding = np.sign(du1 * dv2 - du2 * dv1)  # 0 where the UVs are degenerate
    edges = np.roll(points, -1, axis=1) - points
    along_u = (edges[:, 0] * dv2[:, None] + edges[:, 2] * dv1[:, None]) * winding[:, None]

    # Each corner adds its triangle's direction, in the plane of its normal, weighted by its angle in that plane.
    up = normals[triangles]
    cosines = np.einsum("tck,tck->tc", _flattened(edges, up), _flattened(-np.roll(edges, 1, axis=1), up))
    shares = (_flattened(along_u[:, None], up) * np.arccos(cosines.clip(-1, 1))[..., None]).reshape(-1, 3)
    windings = winding.repeat(3)
    fans = _fans(_welded(positions, normals, uvs)[corners], windings)
    sums = np.column_stack([np.bincount(fans, axis, len(corners)) for axis in (*shares.T, windings)])

    # A vertex keeps its place for one of its fans, and is copied for each other.
    fan_of = np.zeros(len(positions), np.intp)
    fan_of[corners] = fans
    moved = fan_of[corners] != fans
    pairs, copies = np.unique(corners[moved] * len(corners) + fans[moved], return_inverse=True)
    corners[moved] = len(positions) + copies
    sources = np.concatenate([np.arange(len(positions)), pairs // len(corners)])
    totals = sums[np.concatenate([fan_of, pairs % len(corners)])]
    directions = unit(_flattened(totals[:, :3], normals[sources]), any_tangents(normals[sources]))
    tangents = np.column_stack([directions, np.where(totals[:, 3] > 0, -1, 1)]).astype(np.float32)
    return tangents, sources, corners.astype(np.uint32)


def _flattened(vectors: NDArray[np.floating], normals: Floats) -> NDArray[np.floating]:
    """Project each vector into the plane of its normal, and normalise it. One that vanishes stays zero."""
    flat = vectors - normals * np.einsum("...k,...k->...", vectors, normals)[..., None]
    lengths = np.sqrt(np.einsum("...k,...k->...", flat, flat))[..., None]
    return np.asarray(np.divide(flat, lengths, out=np.zeros_like(flat), where=(lengths > 0) & (lengths < np.inf)))


def _welded(*attributes: Floats) -> Ints:
    """Give equal vertices one number. A 64-bit hash sorts several times quicker than the rows themselves."""
    bits = (np.hstack(attributes, dtype=np.float32) + np.float32(0)).view(np.uint32)  # adding 0 turns -0.0 into 0.0
    return np.unique(bits.astype(np.uint64) @ _HASH_FACTORS, return_inverse=True)[1]


def _fans(vertices: Ints, windings: Floats) -> Ints:
    """Label each corner with its fan: the triangles round its vertex that share edges and wind one way in UV space."""
    corners = np.arange(len(vertices))
    following = np.roll(corners.reshape(-1, 3), -1, axis=1).ravel()
    count = int(vertices.max()) + 1
    edges, reversed_edges = vertices * count + vertices[following], vertices[following] * count + vertices
    order = np.argsort(edges)
    twins = order[np.searchsorted(edges[order], reversed_edges).clip(max=len(edges) - 1)]
    is_joined = (edges[twins] == reversed_edges) & ((windings[twins] == windings) | (windings == 0))
    # Each corner points to the next round its vertex. Pointer jumping finds a chain's end, or a ring's least corner.
    jumps, least = np.where(is_joined, following[twins], corners), corners
    for _ in range(int(np.bincount(vertices).max()).bit_length()):
        least, jumps = np.minimum(least, least[jumps]), jumps[jumps]
    return least[jumps]
