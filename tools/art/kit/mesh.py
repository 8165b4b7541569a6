"""Joins parts into the vertex arrays of one mesh."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part
from tools.art.kit.space import Array, array, unit


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Array
    normals: Array
    shades: Array
    paints: list[Swatch]
    weights: dict[str, Array]
    triangles: np.ndarray


def join(parts: Sequence[Part]) -> Mesh:
    """One mesh of all the parts, darkened where they crowd each other."""
    meshes = [split_at_edges(part) for part in parts]
    firsts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    weights: dict[str, Array] = {}
    for mesh, first in zip(meshes, firsts, strict=False):
        for joint, weight in mesh.weights.items():
            weights.setdefault(joint, np.zeros(firsts[-1]))[first : first + len(weight)] = weight
    positions = np.concatenate([mesh.positions for mesh in meshes])
    normals = np.concatenate([mesh.normals for mesh in meshes])
    triangles = np.concatenate([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)])
    shades = np.concatenate([mesh.shades for mesh in meshes]) * _openness(positions, normals, positions[triangles])
    return Mesh(positions, normals, shades, [paint for mesh in meshes for paint in mesh.paints], weights, triangles)


def split_at_edges(part: Part) -> Mesh:
    """Faces share a vertex where they have the same paint and the same smoothed normal."""
    areas = part.areas()
    directions = unit(areas)
    alike = directions @ directions.T >= np.cos(np.radians(part.crease)) - 1e-6
    around: defaultdict[int, list[int]] = defaultdict(list)
    for number, face in enumerate(part.faces):
        for point in face:
            around[point].append(number)

    vertices: dict[tuple[int, Swatch, tuple[int, ...]], int] = {}

    def vertex(point: int, face: int) -> int:
        smoothed = tuple(other for other in around[point] if alike[face, other])
        return vertices.setdefault((point, part.paints[face], smoothed), len(vertices))

    triangles = [[vertex(point, face) for point in corners] for corners, face in zip(*part.triangles(), strict=True)]
    points = [point for point, _, _ in vertices]
    shades = part.shaded(0.3, 1).shades if part.shades is None else part.shades
    return Mesh(
        positions=part.points[points],
        normals=unit([directions[list(faces)].sum(axis=0) for _, _, faces in vertices]),
        shades=array(shades)[points],
        paints=[paint for _, paint, _ in vertices],
        weights={joint: weight[points] for joint, weight in part.weights.items()},
        triangles=np.array(triangles),
    )


def _openness(positions: Array, normals: Array, triangles: Array) -> Array:
    """Ambient occlusion without rays: each triangle shades a vertex as a disc of its area would."""
    a, b, c = triangles.transpose(1, 0, 2)
    centres, areas = (a + b + c) / 3, np.cross(b - a, c - a) / 2
    sizes = np.linalg.norm(areas, axis=1)
    # Each of these is [vertex, triangle]: the distance squared, and the two cosines, not yet divided by the distance.
    squared = np.sum(positions**2, axis=1)[:, None] - 2 * positions @ centres.T + np.sum(centres**2, axis=1) + 1e-8
    above = normals @ centres.T - np.sum(normals * positions, axis=1)[:, None]
    facing = positions @ areas.T - np.sum(centres * areas, axis=1)
    covered = np.maximum(above, 0) * np.maximum(facing, 0) / squared / (np.pi * squared + sizes)
    return array(np.exp(-0.8 * covered.sum(axis=1)))
