"""The shapes that models are made of."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tools.art.kit.paint import Swatch
from tools.art.kit.part import Face, Part
from tools.art.kit.space import Array, Vector, X, Y, Z, array, between, unit

Paint: TypeAlias = Swatch | Sequence[Swatch]
"""One paint for a whole shape, or one for each band between two of its rings."""
Outline: TypeAlias = Sequence[tuple[float, float]]
"""Points in the xy plane, anticlockwise."""


def polygon(points: ArrayLike, paint: Swatch) -> Part:
    corners = array(points)
    return Part(corners, (tuple(range(len(corners))),), (paint,))


def two_sided(part: Part) -> list[Part]:
    return [part, part.inside_out()]


def loft(rings: Sequence[Array], paint: Paint, *, caps: bool = True, closed: bool = True) -> Part:
    """A skin over rings of points, each anticlockwise as seen from the next. A ring of no size becomes a tip."""
    bands = [paint] * (len(rings) - 1) if isinstance(paint, Swatch) else paint
    sides = len(rings[0])
    points: list[Array] = []
    rows: list[list[int]] = []
    for ring in rings:
        is_tip = np.ptp(ring, axis=0).max() < 1e-9
        rows.append([len(points) + (0 if is_tip else i) for i in range(sides)])
        points.extend(ring[:1] if is_tip else ring)

    loops: list[tuple[Sequence[int], Swatch]] = []
    for (low, high), band in zip(pairwise(rows), bands, strict=True):
        for i in range(sides if closed else sides - 1):
            j = (i + 1) % sides
            loops.append(((low[i], low[j], high[j], high[i]), band))
    if caps and closed:
        loops += [(rows[0][::-1], bands[0]), (rows[-1], bands[-1])]
    # At a tip, a quad loses a corner and a cap vanishes.
    faces = [(tuple(dict.fromkeys(loop)), band) for loop, band in loops if len(set(loop)) > 2]
    return Part(array(points), tuple(face for face, _ in faces), tuple(band for _, band in faces))


def circle(sides: int, squareness: float = 0.0) -> Array:
    """A unit ring about +y with a corner at +z. As `squareness` goes to 1 it swells into a square."""
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = np.stack([np.sin(angles), np.zeros(sides), np.cos(angles)], axis=1)
    power = 2 / (1 - 0.9 * squareness)
    return array(ring / np.linalg.norm(ring, ord=power, axis=1, keepdims=True))


def lathe(profile: Sequence[Vector], paint: Paint, sides: int = 8, squareness: float = 0, caps: bool = True) -> Part:
    """An upright body from rows of (y, radius), (y, half width, half depth) or (y, half width, half depth, z)."""
    rings = []
    for y, width, *rest in profile:
        depth = rest[0] if rest else width
        z = rest[1] if len(rest) > 1 else 0
        rings.append(circle(sides, squareness) * (width, 0, depth) + (0, y, z))
    return loft(rings, paint, caps=caps)


def ball(radii: float | Vector, paint: Swatch, sides: int = 8, bands: int = 5, squareness: float = 0) -> Part:
    meridian = circle(2 * bands, squareness)[: bands + 1]
    return lathe([(-z, x) for x, _, z in meridian], paint, sides, squareness).scaled(radii).smooth()


def tube(
    path: Sequence[Vector], paint: Paint, sides: int = 6, *, flat: float = 1, facing: Vector = Z, caps: bool = True
) -> Part:
    """A limb, horn or branch along rows of (x, y, z, radius). `flat` scales its thickness towards `facing`."""
    centres, radii = array(path)[:, :3], array(path)[:, 3]
    steps = unit(np.diff(centres, axis=0))
    tangents = unit(np.vstack([steps[:1], steps[:-1] + steps[1:], steps[-1:]]))
    front = unit(array(facing) - tangents[0] * np.dot(facing, tangents[0]))
    rings, previous = [], tangents[0]
    for centre, radius, tangent in zip(centres, radii, tangents, strict=True):
        front = between(previous, tangent) @ front  # carried along the path, so that the tube never twists
        frame = np.stack([np.cross(tangent, front), tangent, front * flat])
        rings.append(centre + radius * circle(sides) @ frame)
        previous = tangent
    return loft(rings, paint, caps=caps)


def spike(base: Vector, tip: Vector, radius: float, paint: Swatch, sides: int = 3, flat: float = 1) -> Part:
    """A cone with no underside, lightest at its tip: a claw, a tooth or a tuft."""
    direction = unit(array(tip) - array(base))
    facing = Y if abs(direction[2]) > 0.7 else Z
    cone = tube([(*base, radius), (*tip, 0)], paint, sides, flat=flat, facing=facing, caps=False)
    return cone.shaded(0.2, 1, direction)


def block(size: Vector, paint: Swatch, bevel: float = 0.0) -> Part:
    """A box about the origin, with chamfered edges if asked."""
    x, y, z = array(size) / 2

    def ring(height: float, inset: float) -> Array:
        w, d, b = x - inset, z - inset, bevel - inset / 2
        half = [(w - b, d), (w, d - b), (w, b - d), (w - b, -d)] if bevel else [(w, d), (w, -d)]
        return array([(sign * u, height, sign * v) for sign in (1, -1) for u, v in half])

    levels = [(-y, bevel), (bevel - y, 0), (y - bevel, 0), (y, bevel)] if bevel else [(-y, 0.0), (y, 0.0)]
    return loft([ring(*level) for level in levels], paint).faceted()


def plate(outline: Outline, layers: Sequence[tuple[float, float]], paint: Paint) -> Part:
    """An outline that faces +z, stacked in layers of (z, scale): a shield, a buckle or a gem."""
    flat = array([(x, y, 0) for x, y in outline])
    return loft([flat * scale + Z * z for z, scale in layers], paint).creased(25)


def oval(width: float, height: float, sides: int = 8) -> Outline:
    """An outline with the given half width and half height."""
    return [(-x * width, z * height) for x, _, z in circle(sides)]


def boulder(radii: float | Vector, paint: Swatch, random: np.random.Generator, corners: int = 16) -> Part:
    """An irregular lump of `2 * corners - 4` triangles: the hull of points spread unevenly over a sphere."""
    order = np.arange(corners)
    heights = 1 - (2 * order + 1) / corners
    angles = order * np.pi * (3 - np.sqrt(5)) + random.uniform(0, 2 * np.pi)  # a golden spiral
    girths = np.sqrt(1 - heights**2)
    even = np.stack([girths * np.sin(angles), heights, girths * np.cos(angles)], axis=1)
    points = unit(even + random.uniform(-0.7, 0.7, even.shape) / np.sqrt(corners))
    faces = _hull(points)
    points = points * random.uniform(0.92, 1.1, (corners, 1)) * array(radii)
    return Part(points, faces, (paint,) * len(faces)).faceted()


def _hull(points: Array) -> tuple[Face, ...]:
    """The triangles that have every point behind them. Trying them all is quick enough for a few dozen points."""
    i, j, k = np.indices((len(points),) * 3).reshape(3, -1)
    trials = np.stack([i, j, k], axis=1)[(i < j) & (i < k) & (j != k)]
    a, b, c = points[trials.T]
    normals = np.cross(b - a, c - a)
    ahead = normals @ points.T - np.sum(normals * a, axis=1, keepdims=True)
    return tuple(map(tuple, trials[ahead.max(axis=1) < 1e-9].tolist()))


def project(mark: Part, onto: Part, lift: float = 0.004, side: Vector = Z) -> Part:
    """Lay a flat mark, such as an eye or an emblem, on the given side of a part, whose joints it then follows.

    The mark is drawn in the xy plane as seen from that side, and its own z adds to `lift`.
    """
    toward = unit(side)
    right = unit(np.cross(Y, toward)) if abs(toward[1]) < 0.99 else X
    frame = np.stack([right, np.cross(toward, right), toward])
    surface = onto.points @ frame.T
    corners, _ = onto.triangles()
    planes = np.concatenate([surface[corners][..., :2], np.ones((len(corners), 3, 1))], axis=2)
    facing = np.linalg.det(planes) > 1e-12
    corners, to_shares = corners[facing], np.linalg.inv(planes[facing])

    blend = np.zeros((len(mark.points), len(surface)))
    for row, (x, y, _) in zip(blend, mark.points, strict=True):
        shares = array((x, y, 1)) @ to_shares
        depths = np.where(shares.min(axis=1) > -1e-9, np.sum(shares * surface[corners, 2], axis=1), -np.inf)
        if depths.max() == -np.inf:
            raise ValueError(f"the mark's point ({x:.3f}, {y:.3f}) misses the part: move it or make it smaller")
        row[corners[depths.argmax()]] = shares[depths.argmax()]
    points = blend @ onto.points + np.outer(mark.points[:, 2] + lift, toward)
    return replace(mark, points=points, weights={joint: blend @ weight for joint, weight in onto.weights.items()})


def patch(outline: Outline, paint: Swatch, bulge: float = 0.0) -> Part:
    """A mark to `project`: a fan about the outline's middle, which stands out by `bulge`."""
    rim = array([(x, y, 0) for x, y in outline])
    middle = np.broadcast_to(rim.mean(axis=0) + Z * bulge, rim.shape)
    return loft([rim, middle], paint, caps=False).smooth()


def stroke(path: Sequence[Vector], paint: Swatch) -> Part:
    """A mark to `project`: a line through rows of (x, y, half width)."""
    centres, widths = array(path) * (1, 1, 0), array(path)[:, 2:]
    offsets = unit(np.cross(np.gradient(centres, axis=0), Z)) * widths
    return loft(list(np.stack([centres - offsets, centres + offsets], axis=1)), paint, closed=False).smooth()
