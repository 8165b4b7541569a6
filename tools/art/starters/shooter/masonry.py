"""The pieces of the building, on a grid of 4 m. A wall runs along x, and is the same on both sides."""

from collections.abc import Sequence

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import box
from tools.art.kit.part import Part, both_sides
from tools.art.kit.scene import Piece
from tools.art.kit.shapes import lathe, loft, oval, plate, polygon
from tools.art.kit.space import array
from tools.art.kit.surface import textured
from tools.art.starters.shooter import paints
from tools.art.starters.shooter.paints import DARK_STONE, GOLD, LAPIS, OCHRE, STONE, TEAL

STOREY, SLAB, THICKNESS = 4.0, 0.4, 0.8
DOOR_WIDTH, DOOR_HEIGHT = 2.4, 2.8
STEPS, TREAD = 16, 0.45


def _front_and_back(*parts: Part) -> list[Part]:
    return [*parts, *(part.turned(yaw=180) for part in parts)]


def _stretches(spans: Sequence[tuple[float, float]], more: Sequence[Part], trim: Sequence[Part]) -> list[Piece]:
    """Wall between each pair of x. It ends a little low, so that its top is not in the plane of the floor above."""

    def course(bottom: float, top: float, proud: float) -> list[Part]:
        return [box((b - a, top - bottom, THICKNESS + proud), ((a + b) / 2, bottom, 0), DARK_STONE) for a, b in spans]

    piers = both_sides(box((0.3, STOREY - 0.03, THICKNESS + 0.24), (1.85, 0, 0), STONE).shaded(0.5, 0.8))
    return [
        textured([*course(-0.02, STOREY - 0.02, 0), *more], paints.wall()),
        textured(course(2.4, 3.2, 0.04), paints.frieze(), 0.8),
        Model([*piers, *(part.scaled((0.98, 1, 1)) for part in course(0, 0.5, 0.14)), *trim]),
    ]


def wall() -> list[Piece]:
    return _stretches([(-2, 2)], (), ())


def doorway() -> list[Piece]:
    """Under a winged sun."""
    half = DOOR_WIDTH / 2
    above = box((DOOR_WIDTH + 0.2, STOREY - DOOR_HEIGHT - 0.12, THICKNESS), (0, DOOR_HEIGHT + 0.1, 0), STONE)
    jambs = both_sides(box((0.42, DOOR_HEIGHT, 1.2), (half + 0.21, 0, 0), STONE, 0.04))
    lintel = box((3.5, 0.7, 1.3), (0, DOOR_HEIGHT, 0), STONE, 0.05)
    emblem = [plate(oval(0.24, 0.24, 10), [(0, 1), (0.07, 0.75)], GOLD)]
    for row, paint in enumerate((LAPIS, TEAL, OCHRE)):
        top, reach = 0.2 - 0.13 * row, 1.55 - 0.33 * row
        emblem += both_sides(
            polygon([(0.2, top, 0), (0.2, top - 0.11, 0), (reach - 0.2, top - 0.11, 0), (reach, top, 0)], paint)
        )
    emblems = _front_and_back(*(part.shaded(0.8, 1).moved(0, DOOR_HEIGHT + 0.35, 0.66) for part in emblem))
    return _stretches([(-2, -half - 0.1), (half + 0.1, 2)], [above], [*jambs, lintel, *emblems])


def door() -> Model:
    """A slab with a golden eye, which sinks into the floor."""
    slab = box((DOOR_WIDTH, DOOR_HEIGHT, 0.3), (0, 0, 0), DARK_STONE)
    panel = box((1.9, 2.3, 0.38), (0, 0.25, 0), TEAL, 0.04)
    bands = [box((2, 0.12, 0.44), (0, y, 0), GOLD, 0.02) for y in (0.5, 2.2)]
    lid = plate(
        [(0.62, 0), (0.25, 0.26), (-0.25, 0.26), (-0.62, 0), (-0.25, -0.26), (0.25, -0.26)],
        [(0.19, 1), (0.23, 0.9)],
        GOLD,
    )
    pupil = plate(oval(0.19, 0.19, 10), [(0.23, 1), (0.27, 0.7)], LAPIS)
    return Model([slab, panel, *bands, *_front_and_back(lid.shaded(0.8, 1).moved(y=1.45), pupil.moved(y=1.45))])


def column() -> Model:
    """With a lotus for its capital."""
    rows = [(0, 0.62), (0.25, 0.62), (0.3, 0.42), (0.7, 0.48), (2.2, 0.42), (2.35, 0.42), (2.5, 0.42), (2.65, 0.41)]
    rows += [(3, 0.48), (3.3, 0.7), (3.36, 0.66)]
    bands = [DARK_STONE, DARK_STONE, OCHRE, STONE, LAPIS, GOLD, OCHRE, TEAL, TEAL, GOLD]
    return Model([lathe(rows, bands, 12).creased(35).shaded(0.6, 0.95), box((1, 0.25, 1), (0, 3.35, 0), STONE)])


def balustrade() -> Model:
    """It stands on the edge of a gallery, and hides that with a painted band."""
    posts = [
        lathe([(0.1, 0.09), (0.35, 0.14), (0.8, 0.07)], STONE, 6, caps=False).moved(x)
        for x in np.arange(-1.25, 1.3, 0.5)
    ]
    ends = both_sides(box((0.3, 1.05, 0.5), (1.85, 0, 0), STONE))
    rails = [box((3.4, 0.14, 0.36), (0, y, 0), STONE) for y in (0, 0.8)]
    edge = box((4, 0.42, 0.56), (0, -0.43, 0), STONE), box((4, 0.14, 0.6), (0, -0.28, 0), OCHRE)
    return Model([*(post.shaded(0.6, 0.9) for post in posts), *ends, *rails, *edge])


def cornice() -> Model:
    """The flared, striped top of an outer wall."""
    profile = [(0, 0.5), (0.35, 0.55), (0.65, 0.85), (0.85, 0.85)]
    parts = []
    for number, x in enumerate(np.arange(-2, 2, 0.5)):
        rings = [array([(x + 0.5, y, z), (x + 0.5, y, -z), (x, y, -z), (x, y, z)]) for y, z in profile]
        stripe = (TEAL, STONE, OCHRE, STONE)[number % 4]
        part = loft(rings, [stripe, stripe, STONE]).without(lambda _, normal: abs(normal[0]) > 0.9)
        parts.append(part.faceted().shaded(0.6, 0.95))
    return Model(parts)


def slab(width: float, depth: float) -> Piece:
    """A floor or a ceiling, with its top at the origin."""
    return textured([box((width, SLAB, depth), (0, -SLAB, 0), STONE)], paints.paving(), 4)


def stairs() -> list[Piece]:
    """They climb one storey towards +z, between two sloping walls."""
    rise, length = STOREY / STEPS, STEPS * TREAD
    steps = [box((4, rise, TREAD), (0, n * rise, (n + 0.5) * TREAD), STONE) for n in range(STEPS)]
    treads = [
        step.shaded(0.35, 0.85).without(lambda _, normal: normal[1] < -0.5 or abs(normal[0]) > 0.5) for step in steps
    ]
    runner = [part.scaled((0.45, 1, 1)).moved(0, 0.01, -0.01).painted(OCHRE) for part in treads]

    def cheek(inner: float, outer: float, top: float, bottom: tuple[float, float]) -> Part:
        side = [(bottom[0], 0), (top, 0), (STOREY + top, length), (bottom[1], length)]
        return loft([array([(x, y, z) for y, z in side]) for x in (inner, outer)], STONE).faceted()

    back = box((4, STOREY - SLAB, 0.1), (0, 0, length - 0.05), STONE)
    coping = cheek(1.94, 2.56, 0.95, (0.8, STOREY + 0.8)).shaded(0.7, 0.9)
    return [
        textured([*both_sides(cheek(2, 2.5, 0.8, (0, 0))), back], paints.wall()),
        Model([*treads, *runner, *both_sides(coping)]),
    ]
