"""The six primitives. Each fills a cube of 1 m about its origin, and has an exact collider."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.model import Model
from engine.world.solids import Box, Capsule, Cylinder, Hull, Scaled, Solid, Sphere, grid_triangles

_SIDES = 24
_RINGS = 6  # to a quarter of a circle
_ROOT_5 = math.sqrt(5)

_Patch = tuple[list[tuple[float, ...]], int]
"""A grid of vertices, each a position, a normal and a uv, with the length of its rows."""


class _Ring(NamedTuple):
    radius: float
    y: float
    outward: float
    upward: float


def _face(normal: tuple[float, ...], up: tuple[float, ...], offset: float = 0.5) -> _Patch:
    """Seen from outside, its image is upright and not mirrored."""
    outward, upward = np.array(normal, float), np.array(up, float)
    right = np.cross(outward, upward)
    corners = ((u, v, outward * offset + right * (u - 0.5) + upward * (0.5 - v)) for v in (1, 0) for u in (0, 1))
    return [(*place, *normal, u, v) for u, v, place in corners], 2


def _revolved(rings: list[_Ring], *, is_cap: bool = False) -> _Patch:
    """The rings rise. The image wraps round once, with its middle facing -z; on a cap it lies flat."""
    lengths = np.cumsum([0, *np.hypot(*np.diff([ring[:2] for ring in rings], axis=0).T)])
    vertices = []
    for (radius, y, outward, upward), length in zip(rings, lengths, strict=True):
        for side in range(_SIDES + 1):
            angle = math.tau * (side % _SIDES) / _SIDES
            x, z = -math.sin(angle), math.cos(angle)
            uv = (0.5 + radius * x, 0.5 - radius * z * upward) if is_cap else (side / _SIDES, 1 - length / lengths[-1])
            vertices.append((radius * x, y, radius * z, outward * x, upward, outward * z, *uv))
    return vertices, _SIDES + 1


def _capsule_patch(height: float) -> _Patch:
    """A capsule with caps of this height. At 0.5 it is a sphere."""
    angles = [math.pi / 2 * n / _RINGS for n in range(_RINGS + 1)]
    circle = [(round(math.cos(angle), 9), math.sin(angle)) for angle in angles]
    top = [_Ring(0.5 * c, 0.5 - height + height * s, c * height, s * 0.5) for c, s in circle]
    bottom = [_Ring(radius, -y, outward, -upward) for radius, y, outward, upward in reversed(top)]
    return _revolved([*bottom, *top[height == 0.5 :]])


def _cap(side: int) -> _Patch:
    return _revolved([_Ring(radius, side / 2, 0, side) for radius in (0.5, 0)[::side]], is_cap=True)


def _patches(name: str) -> list[_Patch]:
    match name:
        case "box":
            sides = [_face(normal, (0, 1, 0)) for normal in ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))]
            return [*sides, _face((0, 1, 0), (0, 0, 1)), _face((0, -1, 0), (0, 0, -1))]
        case "sphere":
            return [_capsule_patch(0.5)]
        case "capsule":
            return [_capsule_patch(0.25)]
        case "cylinder":
            return [_revolved([_Ring(0.5, -0.5, 1, 0), _Ring(0.5, 0.5, 1, 0)]), _cap(1), _cap(-1)]
        case "cone":
            rings = [_Ring(0.5 * (1 - n / 4), n / 4 - 0.5, 2 / _ROOT_5, 1 / _ROOT_5) for n in range(5)]
            return [_revolved(rings), _cap(-1)]
    return [_face((0, 1, 0), (0, 0, 1), 0)]


@cache
def primitive_model(name: str) -> Model:
    vertices, triangles = np.zeros((0, 8)), []
    for patch, width in _patches(name):
        triangles.append(grid_triangles(len(patch) // width, width) + len(vertices))
        vertices = np.concatenate([vertices, patch])
    corners = np.concatenate(triangles)
    a, b, c = vertices[corners.T, :3]
    has_area = np.cross(b - a, c - a).any(axis=1)
    return Model.from_triangles(vertices[:, :3], corners[has_area], normals=vertices[:, 3:6], uvs=vertices[:, 6:])


_RIM = [(0.5 * math.sin(math.tau * n / _SIDES), -0.5, 0.5 * math.cos(math.tau * n / _SIDES)) for n in range(_SIDES)]

PRIMITIVE_SOLIDS: dict[str, Solid] = {
    "box": Box((0.5, 0.5, 0.5)),
    "sphere": Sphere(0.5),
    "capsule": Scaled(Capsule(0.5, 0.5), (1, 0.5, 1)),
    "cylinder": Cylinder(0.5, 0.5),
    "cone": Hull([*_RIM, (0, 0.5, 0)]),
    "plane": Box((0.5, 0.005, 0.5), (0, -0.005, 0)),
}
