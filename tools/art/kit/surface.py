"""Meshes with a material of their own, for what the strip of gradients cannot show: tiling textures, gloss, glass."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tools.art.kit.mesh import split_at_edges
from tools.art.kit.part import Part
from tools.art.kit.space import Array, array, unit


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    image: Array | None = None
    """sRGB or sRGBA in 0..1. It repeats."""
    color: str = "#ffffff"
    """It multiplies the image. With a fourth byte, the material is blended."""
    roughness: float = 0.85
    metallic: float = 0.0
    glow: float = 0.0
    """Emissive strength, of the colour and the image."""
    double_sided: bool = False
    relief: Array | None = None
    """Heights, in widths of the image, from which it gets a normal map."""


@dataclass(frozen=True, eq=False)
class Surface:
    material: Material
    positions: Array
    normals: Array
    triangles: np.ndarray
    uvs: Array | None = None
    colors: Array | None = None
    """sRGB in 0..1, for each vertex."""


def textured(parts: Sequence[Part], material: Material, metres: float = 2.0) -> Surface:
    """Box mapping: each face takes the image along its nearest axis, once every `metres`. Paints are ignored."""
    meshes = [split_at_edges(part) for part in parts]
    positions = np.concatenate([mesh.positions[mesh.triangles] for mesh in meshes])
    normals = np.concatenate([mesh.normals[mesh.triangles] for mesh in meshes])
    axes = np.abs(normals.sum(axis=1).round(6)).argmax(axis=1)[:, None]
    x, y, z = positions.transpose(2, 0, 1) / metres
    uvs = np.dstack([np.where(axes == 0, z, x), np.where(axes == 1, z, -y)])
    corners = np.dstack([positions, normals, uvs]).reshape(-1, 8).round(5) + 0.0
    vertices, indices = np.unique(corners, axis=0, return_inverse=True)
    return Surface(material, vertices[:, :3], vertices[:, 3:6], indices.reshape(-1, 3), vertices[:, 6:])


def grid(points: Array, material: Material, uvs: Array | None = None, colors: Array | None = None) -> Surface:
    """A smooth sheet through [rows, columns, 3] points. It faces up if rows follow along +z and columns along +x."""
    rows, columns = points.shape[:2]
    firsts = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    triangles = (firsts + np.array([0, columns, 1, 1, columns, columns + 1])).reshape(-1, 3)
    normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    uvs, colors = (None if values is None else array(values).reshape(rows * columns, -1) for values in (uvs, colors))
    return Surface(material, points.reshape(-1, 3), normals.reshape(-1, 3), triangles, uvs, colors)
