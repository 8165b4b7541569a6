"""Draws parts as an icon: lit from the top left, with a dark outline, on a clear square. It needs no GPU."""

from collections.abc import Sequence

import numpy as np

from tools.art.kit.mesh import join
from tools.art.kit.part import Part
from tools.art.kit.space import Array, Z, array, mix, unit

OVERSAMPLING = 3
OUTLINE = 2.4
"""In pixels."""
LIGHT = unit((-0.45, 0.6, 0.7))


def portrait(parts: Sequence[Part], size: int, ink: Array) -> Array:
    """RGBA pixels of the parts as seen from +z, as large as fits."""
    mesh, width = join(parts), size * OVERSAMPLING
    low, high = mesh.positions.min(axis=0), mesh.positions.max(axis=0)
    scale = (width - 2 * OVERSAMPLING * (OUTLINE + 1.5)) / (high - low)[:2].max()
    points = (mesh.positions - (low + high) / 2) * scale + width / 2

    paints = array([paint.at(shade) for paint, shade in zip(mesh.paints, mesh.shades, strict=True)])
    lit = 0.68 + 0.5 * np.maximum(mesh.normals @ LIGHT, 0)
    glint = 0.22 * np.maximum(mesh.normals @ unit(LIGHT + Z), 0) ** 24
    colours = mix(paints * lit[:, None] + glint[:, None], paints, array([[paint.glow] for paint in mesh.paints]))

    picture, depths = np.tile(ink, (width, width, 1)), np.full((width, width), -np.inf)
    for corners in mesh.triangles:
        _fill(picture, depths, points[corners], colours[corners])
    alpha = _grown(np.isfinite(depths), OUTLINE * OVERSAMPLING)
    blocks = np.dstack([np.clip(picture, 0, 1), alpha])[::-1].reshape(size, OVERSAMPLING, size, OVERSAMPLING, 4)
    return array(blocks.mean(axis=(1, 3)))


def _fill(picture: Array, depths: Array, corners: Array, colours: Array) -> None:
    plane = np.column_stack([corners[:, :2], np.ones(3)])
    if np.linalg.det(plane) < 1e-6:
        return  # it faces away
    (left, bottom), (right, top) = np.floor([corners[:, :2].min(axis=0), corners[:, :2].max(axis=0) + 1]).astype(int)
    box = np.s_[bottom:top, left:right]
    y, x = np.mgrid[box] + 0.5
    shares = np.dstack([x, y, np.ones_like(x)]) @ np.linalg.inv(plane)
    depth = shares @ corners[:, 2]
    # The margins settle ties, on a shared edge or plane, the same way on every processor.
    seen = (shares.min(axis=2) > -1e-7) & (depth > depths[box] + 1e-7)
    picture[box][seen], depths[box][seen] = shares[seen] @ colours, depth[seen]


def _grown(mask: np.ndarray, radius: float) -> Array:
    offsets = np.argwhere(np.ones((2 * int(radius) + 1,) * 2)) - int(radius)
    shifted = [np.roll(mask, offset, (0, 1)) for offset in offsets if np.hypot(*offset) <= radius]
    return array(np.any(shifted, axis=0))
