"""Shapes for things that are built: beams, boxes and cloth."""

from collections.abc import Iterable, Sequence

import numpy as np

from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part
from tools.art.kit.shapes import Paint, block, loft
from tools.art.kit.space import Vector, X, Z, array, unit

LONGEST_EDGE = 2.6
"""Under the `low` preset, a model whose triangles are all small is lit at its vertices, which is much cheaper."""


def box(size: Vector, at: Vector, paint: Swatch, bevel: float = 0.0) -> Part:
    """A block with the middle of its underside at a point."""
    return block(size, paint, bevel).moved(at[0], at[1] + size[1] / 2, at[2]).shaded(0.55, 0.95)


def beam(start: Vector, end: Vector, width: float, paint: Swatch, depth: float = 0.0, caps: bool = True) -> Part:
    """A square timber, or one that is `depth` thick towards +z."""
    run = array(end) - array(start)
    along = unit(run)
    side = unit(np.cross(along, X if abs(along[2]) > 0.9 else Z))
    ring = array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) @ [side * width, np.cross(side, along) * (depth or width)] / 2
    joints = np.linspace(start, end, 2 + int(np.linalg.norm(run) / LONGEST_EDGE))
    return loft([ring + joint for joint in joints], paint, caps=caps).faceted().shaded(0.6, 0.95)


def sheet(edges: Sequence[tuple[Vector, Vector]], paint: Paint, columns: int = 1) -> Part:
    """A surface through rows that each run between two points. It faces +z if they run towards +x and rise."""
    return loft([np.linspace(start, end, columns + 1) for start, end in edges], paint, closed=False).creased(20)


def ribbon(left: float, right: float, rows: Iterable[tuple[float, float]], paint: Paint, columns: int = 1) -> Part:
    """A sheet that runs straight along x, through rows of (y, z): a stone's face, a tile or a stripe of cloth."""
    return sheet([((left, y, z), (right, y, z)) for y, z in rows], paint, columns)


def toned(part: Part, random: np.random.Generator, low: float = 0.5, high: float = 0.9) -> Part:
    """One of many stones, tiles or planks, in a shade of its own."""
    tone = random.uniform(low, high)
    return part.shaded(tone - 0.12, tone + 0.12)
