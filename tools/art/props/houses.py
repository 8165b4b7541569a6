"""Half-timbered houses, with their doors towards +z. Walls are built facing +z and then turned into place."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, ribbon, sheet, toned
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, lathe, plate, polygon, two_sided
from tools.art.kit.space import Array, Vector, array, mix
from tools.art.palette import (
    CRIMSON,
    GOLD,
    LAMPLIGHT,
    LINEN,
    MASONRY,
    OAK,
    OLIVE_LEAF,
    PLASTER,
    ROCK,
    TERRACOTTA,
    THATCH,
    TIMBER,
    VERDIGRIS,
)

FOOTING = 0.55
EAVES = 0.5
"""How far a roof overhangs."""
CHIMNEY_TOP = (1.3, 5.6, -0.8)
"""The same on every house, for the game to put smoke on."""


def _panel(left: float, right: float, low: float, high: float, z: float, paint: Swatch) -> Part:
    return polygon([(left, low, z), (right, low, z), (right, high, z), (left, high, z)], paint).shaded(0.7, 1)


def _stud(start: Vector, end: Vector, width: float = 0.16) -> Part:
    """A timber in a wall, between two points (x, y)."""
    return beam((*start, 0.02), (*end, 0.02), width, OAK, 0.12, caps=False).without(lambda _, normal: normal[2] < -0.5)


def _window(shutters: Swatch) -> Iterator[Part]:
    yield _panel(-0.36, 0.36, -0.42, 0.42, 0.03, OAK)
    for x, y in ((-0.29, -0.35), (0.03, -0.35), (-0.29, 0.03), (0.03, 0.03)):
        yield _panel(x, x + 0.26, y, y + 0.32, 0.05, LAMPLIGHT).shaded(1, 0.5)
    for left in (-0.64, 0.36):
        yield _panel(left, left + 0.28, -0.42, 0.42, 0.09, shutters)


def _flower_box() -> Iterator[Part]:
    yield box((0.95, 0.2, 0.26), (0, -0.66, 0.14), TIMBER)
    yield ball((0.5, 0.15, 0.18), OLIVE_LEAF, 5, 2).moved(0, -0.44, 0.16)
    for x, paint in ((-0.28, CRIMSON), (0, GOLD), (0.28, CRIMSON)):
        yield ball(0.1, paint, 3, 2).shaded(0.8, 1).moved(x, -0.36, 0.24)


def _door(paint: Swatch) -> Iterator[Part]:
    arch = [(-0.55, 0), (0.55, 0), (0.55, 1.5), (0.35, 1.85), (0, 1.98), (-0.35, 1.85), (-0.55, 1.5)]
    yield plate(arch, [(0, 1), (0.18, 1)], OAK).scaled((1.25, 1.08, 1)).moved(y=0.15)
    yield polygon([(x, y + 0.15, 0.19) for x, y in arch], paint).shaded(0.5, 0.9)
    for x in (-0.19, 0.17):
        yield _panel(x, x + 0.025, 0.15, 2, 0.2, OAK)
    yield ball(0.06, GOLD, 4, 2).moved(0.36, 1.05, 0.22)
    yield box((1.6, 0.4, 0.7), (0, -0.24, 0.35), MASONRY)


def _wall(width: float, low: float, high: float, bays: str, trim: Swatch) -> Iterator[Part]:
    """`bays` has a sign for each: `d` a door, `w` a window, `f` one with flowers, `<` or `>` a brace, `.` nothing."""
    rows = [(y, 0) for y in np.linspace(low, high, 3)]
    yield ribbon(-width / 2, width / 2, rows, PLASTER, 2 * len(bays)).shaded(0.85, 1.3)
    for y in (low + 0.08, high - 0.08):
        yield _stud((-width / 2, y), (width / 2, y), 0.2)
    for (left, right), bay in zip(pairwise(np.linspace(-width / 2, width / 2, len(bays) + 1)), bays, strict=True):
        middle = (left + right) / 2
        if left > -width / 2:
            yield _stud((left, low), (left, high))
        if bay == "d":
            yield from (part.moved(middle) for part in _door(trim))
        elif bay in "wf":
            parts = [*_window(trim), *(_flower_box() if bay == "f" else ())]
            yield from (part.moved(middle, mix(low, high, 0.56).item()) for part in parts)
        elif bay in "<>":
            foot, head = (left, right) if bay == ">" else (right, left)
            yield _stud((foot, low), (head, high), 0.14)
    yield beam((-width / 2, low, 0), (-width / 2, high, 0), 0.28, OAK, caps=False)


def _around(parts: Iterable[Part], side: int, width: float, depth: float) -> Iterator[Part]:
    """Put what was built facing +z on one of four sides."""
    return (part.moved(z=(width if side % 2 else depth) / 2).turned(yaw=90 * side) for part in parts)


def _storey(width: float, depth: float, low: float, high: float, sides: Sequence[str], trim: Swatch) -> Iterator[Part]:
    for side, bays in enumerate(sides):
        yield from _around(_wall(depth if side % 2 else width, low, high, bays, trim), side, width, depth)


def _footing(width: float, depth: float, random: np.random.Generator) -> Iterator[Part]:
    for side in range(4):
        length = (depth if side % 2 else width) + 0.24
        for left, right in pairwise(np.linspace(-length / 2, length / 2, round(length / 0.9) + 1)):
            rows = [(-0.8, 0.16), (FOOTING - 0.08, 0.12), (FOOTING + 0.02, 0)]
            stone = toned(ribbon(left, right, rows, ROCK), random, 0.6, 1)
            yield from _around([stone], side, width, depth)


def _roof(
    width: float, depth: float, eaves: float, rise: float, paint: Swatch, random: np.random.Generator
) -> Iterator[Part]:
    """Gabled towards +z and -z. It flares at the eaves, and its ridge lifts at the ends."""

    def slope(down: float, z: float) -> Array:
        drop = (rise + 0.45) * (1.3 * down - 0.3 * down**2)
        return array((down * (width / 2 + EAVES), eaves + rise + 0.25 - drop + 0.025 * z**2 * (1 - down), z))

    end, courses = depth / 2 + EAVES, list(pairwise(np.linspace(0, 1, 6)))
    for yaw in (0, 180):
        parts = []
        for row, (top, bottom) in enumerate(courses):
            for far, near in pairwise(np.linspace(-end, end, round(depth / 0.85) + 1 + row % 2)):
                lip = bottom + random.uniform(0.01, 0.05)
                rows = [(lip, -0.04), (lip, random.uniform(0.1, 0.15)), (top, 0)]
                edges = [(slope(d, near) + array((0, y, 0)), slope(d, far) + array((0, y, 0))) for d, y in rows]
                tone = random.uniform(0.62, 0.9)
                parts.append(sheet(edges, paint).shaded(tone + 0.12, tone - 0.2))
        underside = [(slope(d, -end), slope(d, end)) for d in (1, 0.67, 0.33, 0)]
        parts += two_sided(sheet(underside, OAK, 4).moved(y=-0.08))
        for z in (-end, end):
            parts += [beam(slope(a, z), slope(b, z), 0.26, OAK, 0.14) for a, b in ((-0.1, 0.5), (0.49, 1.05))]
        parts.append(beam(slope(0, 0), slope(0, end + 0.1), 0.26, OAK).moved(y=0.05))
        yield from (part.turned(yaw=yaw) for part in parts)


def _gables(width: float, depth: float, eaves: float, rise: float, trim: Swatch) -> Iterator[Part]:
    rows = [(width / 2, eaves), (width / 4.4, eaves + rise / 2), (0, eaves + rise)]
    collar = eaves + rise * 0.62
    parts = [
        sheet([((-x, y, 0), (x, y, 0)) for x, y in rows], PLASTER, 4).shaded(1.2, 1.3),
        _stud((-width * 0.17, collar), (width * 0.17, collar)),
        _stud((0, collar), (0, eaves + rise)),
        *(_stud((x, eaves), (x, collar)) for x in (-width * 0.15, width * 0.15)),
        *(part.scaled(0.85).moved(y=eaves + rise * 0.3) for part in _window(trim)),
    ]
    for side in (0, 2):
        yield from _around(parts, side, width, depth)


def _chimney(random: np.random.Generator) -> Iterator[Part]:
    x, top, z = CHIMNEY_TOP
    for course in range(5):
        size, height = (0.85, 0.25) if course == 0 else (0.66 + 0.02 * course, 0.55)
        stone = box((size, height, size), (0, top - 0.25 - 0.55 * course, 0), ROCK)
        yield toned(stone, random, 0.7, 1).turned(yaw=random.uniform(-6, 6)).moved(x, 0, z)


def _bungalow(width: float, depth: float, sides: Sequence[str], roof: Swatch, trim: Swatch, seed: int) -> Model:
    """One storey, whose ridge runs the longer way."""
    random = np.random.default_rng(seed)
    span, length, eaves, rise = min(width, depth), max(width, depth), 2.7, 2.3
    top = [*_roof(span, length, eaves, rise, roof, random), *_gables(span, length, eaves, rise, trim)]
    return Model(
        [
            *_footing(width, depth, random),
            *_storey(width, depth, FOOTING, eaves, sides, trim),
            *(part.turned(yaw=90 if width > depth else 0) for part in top),
            *_chimney(random),
        ]
    )


def cottage() -> Model:
    return _bungalow(5, 5, ("fdf", ">w<", "><", ">w<"), THATCH, VERDIGRIS, seed=41)


def farmhouse() -> Model:
    return _bungalow(6.6, 4.8, ("fdf<", ">f<", ">w<", ">f<"), TERRACOTTA, VERDIGRIS, seed=42)


def smithy() -> Model:
    return _bungalow(6, 4.8, (">dw", ">w<", ">w<", ">w<"), VERDIGRIS, TERRACOTTA, seed=43)


def hall() -> Model:
    """The elder's house, whose upper floor juts out."""
    random = np.random.default_rng(44)
    joists = (box((0.2, 0.2, 0.5), (x, 2.42, 3.45), OAK) for x in np.linspace(-2.7, 2.7, 6))
    return Model(
        [
            *_footing(5.6, 6.6, random),
            *_storey(5.6, 6.6, FOOTING, 2.65, ("fdf", ">w<", "><", ">w<"), CRIMSON),
            *joists,
            *_storey(6.1, 7.2, 2.6, 4.3, (">ff<", "w.w", ">w<", "w.w"), CRIMSON),
            *_roof(6.1, 7.2, 4.3, 2.4, VERDIGRIS, random),
            *_gables(6.1, 7.2, 4.3, 2.4, CRIMSON),
        ]
    )


def windmill() -> Model:
    """The tower alone. The game turns `sails` about the hub, at (0, 5.4, 2)."""
    profile = [(-1.5, 2.3), (0.9, 2.1), (0.9, 2), (3, 1.7), (3, 1.8), (3.2, 1.78), (3.2, 1.68), (5, 1.4)]
    tower = lathe(profile, [ROCK, ROCK, PLASTER, OAK, OAK, OAK, PLASTER], caps=False).shaded(0.8, 1.1)
    cap = lathe([(4.9, 1.3), (4.9, 1.85), (5.9, 1.25), (7, 0)], TERRACOTTA, caps=False)
    return Model(
        [
            *(part.faceted().turned(yaw=22.5) for part in (tower, cap)),
            beam((0, 5.4, 0.8), (0, 5.4, 2.2), 0.3, OAK),
            *(part.moved(z=1.85) for part in _door(VERDIGRIS)),
            *(part.scaled(0.8).turned(pitch=-8).moved(0, 3.9, 1.47) for part in _window(VERDIGRIS)),
        ]
    )


def sails() -> Model:
    cloth = sheet([((0.08, y, 0), (0.95, y, -0.1)) for y in (0.9, 2.2, 3.5)], LINEN).shaded(0.8, 1)
    laths = (beam((0, y, 0.04), (1, y, -0.06), 0.06, OAK, caps=False) for y in np.linspace(0.9, 3.5, 4))
    arm = [beam((0, 0, 0), (0, 3.7, 0), 0.15, OAK), *two_sided(cloth), *laths]
    return Model([part.turned(roll=90 * i) for i in range(4) for part in arm])


def gate() -> Model:
    """The village's gate, 4 m wide, to be walked through along z."""
    random = np.random.default_rng(45)
    banner = [(2.1, 1.6), (2.4, 1.3), (2.7, 1.6), (2.7, 3.3), (2.1, 3.3)]
    half = [
        box((0.8, 1.4, 0.8), (2.4, -0.6, 0), ROCK, 0.08),
        beam((2.4, 0.7, 0), (2.4, 3.7, 0), 0.36, OAK),
        beam((2.4, 2.5, 0), (1.4, 3.5, 0), 0.2, OAK),
        beam((0, 3.55, 0), (2.9, 3.55, 0), 0.3, OAK),
        *two_sided(polygon([(x, y, 0.25) for x, y in banner], CRIMSON)),
    ]
    roof = _roof(2, 5.2, 0, 0.9, TERRACOTTA, random)
    return Model([*both_sides(*half), *(part.scaled((0.6, 0.6, 1)).turned(yaw=90).moved(y=3.8) for part in roof)])
