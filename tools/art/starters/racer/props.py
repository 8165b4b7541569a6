"""What stands beside the circuit."""

from itertools import pairwise

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import box
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, block, boulder, lathe, polygon, tube, two_sided
from tools.art.kit.space import Vector, X

RUST, CLAY, CHALK = Swatch("#8c3a2e", "#cf6a40"), Swatch("#b4583a", "#e89058"), Swatch("#d89468", "#f8cf9c")
CACTUS, FROND, BARK = Swatch("#1f5c48", "#6aa84e"), Swatch("#1e6a3c", "#8cc63e"), Swatch("#5c3c2c", "#a87c50")
RED, TEAL, YELLOW = Swatch("#b02820", "#f2503a"), Swatch("#0c7880", "#20c0c0"), Swatch("#f0a818", "#ffd850")
WHITE, BLACK = Swatch("#e2d8cc", "#fffaf0"), Swatch("#16141c", "#2c2a36")
CONCRETE, SKIN = Swatch("#a08c7c", "#e2cdb2"), Swatch("#a86a48", "#f4c49c")


def mesa(seed: int, slenderness: float = 1.0) -> Model:
    """Of radius 1 and height 1: scree, then cliffs in strata."""
    random, sides = np.random.default_rng(seed), 11
    cliffs = [(0.3, 0.66), (0.46, 0.62), (0.52, 0.64), (0.7, 0.6), (0.74, 0.54), (0.92, 0.53), (1, 0.46)]
    rows = [(-0.1, 1.15), *((y, radius * slenderness) for y, radius in cliffs)]
    rock = lathe(rows, [CLAY, RUST, CHALK, CLAY, CHALK, RUST, CLAY], sides)
    buttresses = np.tile(random.uniform(0.78, 1.2, sides), len(rows))[:, None] ** np.array([1, 0, 1])
    return Model([rock.warped(lambda points: points * buttresses).roughened(random, 0.018).faceted().shaded(0.6, 1)])


def arch() -> Model:
    """A natural one, that spans the road."""
    angles = np.linspace(-0.25, np.pi + 0.25, 13)
    path = [(17 * np.cos(angle), 17 * np.sin(angle), 0, 2.6 + 3.6 * np.cos(angle) ** 4) for angle in angles]
    rock = tube(path, [CLAY, CLAY, RUST, CHALK, CLAY, RUST, RUST, CLAY, CHALK, RUST, CLAY, CLAY], 7, flat=1.4)
    return Model([rock.roughened(np.random.default_rng(8), 0.7).faceted().shaded(0.7, 1)])


def rock() -> Model:
    random = np.random.default_rng(9)
    return Model([boulder((1.5, 1.1, 1.2), CLAY, random), boulder(0.7, RUST, random, 10).moved(1.5, 0, 0.6)])


def cactus() -> Model:
    trunk = lathe([(-0.5, 0.36), (2, 0.42), (4.2, 0.38), (4.7, 0.15)], CACTUS, 6)
    arm = tube(
        [(0, 0, 0, 0.26), (0.8, 0.1, 0, 0.28), (1.1, 0.6, 0, 0.28), (1.1, 1.6, 0, 0.26), (1.1, 1.9, 0, 0.1)], CACTUS, 5
    )
    return Model([trunk, arm.moved(y=1.5), arm.scaled(0.85).turned(yaw=170).moved(y=2.3)])


def bush() -> Model:
    blade = tube([(0, 0, 0, 0.16), (0.5, 0.6, 0, 0.16), (1.1, 1.1, 0, 0)], CACTUS, 3, caps=False)
    return Model([blade.turned(yaw=52 * turn, roll=30 * (turn % 2)) for turn in range(7)])


def palm() -> Model:
    trunk = tube([(0, -1, 0, 0.4), (0.3, 2.5, 0, 0.3), (0.9, 5.5, 0, 0.24), (1.7, 8, 0, 0.2)], BARK, 5)
    leaf = tube(
        [(0, 0, 0, 0.1), (1.5, 0.8, 0, 0.7), (3, 0.4, 0, 0.6), (4.2, -1, 0, 0)], FROND, 4, flat=0.15, facing=(0, 1, 0)
    )
    leaves = [leaf.turned(yaw=52 * turn, roll=18 * (turn % 2)).moved(1.7, 8, 0).shaded(0.6, 1) for turn in range(7)]
    return Model([trunk, *leaves])


def balloon(paint: Swatch) -> Model:
    bag = lathe([(3, 1), (6, 4.2), (9, 6), (12, 6), (14.5, 4), (15.6, 0)], WHITE, 12).shaded(0.8, 1)
    striped = bag.painted(paint, lambda centre, _: np.arctan2(centre[0], centre[2]) // (np.pi / 6) % 2)
    ropes = both_sides(_strut((0.6, 1, 0), (1, 3.2, 0), 0.08, BLACK))
    return Model([striped, box((1.5, 1.1, 1.5), (0, 0, 0), BARK), *ropes])


def sign() -> Model:
    """A chevron that points to its left, and faces the traffic."""
    arms = [polygon([(-0.8, 0, 0), (-0.1, 0, 0), (0.7, 0.7, 0), (0, 0.7, 0)], BLACK).scaled((-1, 1, 1))]
    arms += [arms[0].scaled((1, -1, 1)).inside_out()]
    board = [block((2.2, 1.8, 0.1), YELLOW).shaded(1, 1), *(arm.moved(z=-0.07) for arm in arms)]
    return Model([*(part.moved(y=2.3) for part in board), box((0.16, 2.4, 0.16), (0, -0.6, 0.14), WHITE)])


def flag(paint: Swatch) -> Model:
    cloth = polygon([(0, 3, 0), (1.2, 3.4, 0.2), (1.4, 7, 0.3), (0, 7.6, 0)], paint).shaded(0.8, 1)
    return Model([_strut((0, -1, 0), (0, 7.7, 0), 0.08, WHITE), *two_sided(cloth)])


def gantry() -> Model:
    """The start line, with its banner."""
    cells = [(x, row, (WHITE, BLACK)[(x + row) % 2]) for x in range(-7, 7) for row in range(2)]
    square = [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)]
    tiles = [polygon(square, paint).moved(x, row).shaded(1, 1) for x, row, paint in cells]
    banner = [tile.moved(0, 6.8, -0.43) for tile in tiles]
    line = [tile.turned(pitch=90).moved(0, 0.03, -1) for tile in tiles]
    frame = [*both_sides(box((1.2, 10.6, 1.2), (8.6, -1, 0), RED, 0.15)), box((17, 2.7, 0.8), (0, 6.45, 0), RED)]
    return Model([*frame, *banner, *(tile.turned(yaw=180) for tile in banner), *line])


def grandstand() -> Model:
    """It faces +x."""
    random = np.random.default_rng(10)
    parts = [box((1.6, 2.4 + step, 24), (-1.6 * step, -1, 0), CONCRETE) for step in range(4)]
    for step, seat in np.argwhere(random.random((4, 15)) < 0.65):
        place = -1.6 * step, 1.4 + step, 1.5 * seat - 10.5 + random.uniform(-0.3, 0.3)
        shirt = (RED, TEAL, YELLOW, WHITE, FROND)[random.integers(5)]
        parts += [lathe([(0, 0.42), (0.9, 0.3)], shirt, 4, caps=False).smooth().shaded(0.9, 1).moved(*place)]
        parts += [ball(0.3, SKIN, 4, 3).moved(*place).moved(y=1.1)]
    awning = block((8, 0.15, 3), WHITE).turned(roll=10).moved(-2, 8).shaded(1, 1)
    parts += [awning.painted((WHITE, RED)[bay % 2]).moved(z=3 * bay - 10.5) for bay in range(8)]
    return Model(parts + [_strut((-5.5, 0, z), (-5.5, 7.4, z), 0.15, WHITE) for z in (-11.5, 0, 11.5)])


def pier() -> Model:
    """It hangs from the middle of the deck."""
    legs = both_sides(box((1.5, 15, 1.5), (4.8, -16.5, 0), CONCRETE, 0.2))
    return Model([*legs, box((14, 1, 1.9), (0, -2.1, 0), CONCRETE, 0.2)])


def bridge(edges: list[tuple[Vector, Vector]]) -> Model:
    """Two steel arches with hangers, over rows of the deck's left and right edges."""
    feet = np.array(edges)
    crowns = feet + np.multiply.outer(13 * (1 - np.linspace(-1, 1, len(feet)) ** 2) - 0.5, (0, 1, 0))[:, None]
    parts = []
    for side in (0, 1):
        parts += [tube([(*crown, 0.6) for crown in crowns[:, side]], RED, 4, facing=X).shaded(0.7, 1)]
        parts += [
            _strut(foot, crown, 0.1, WHITE) for foot, crown in zip(feet[1:-1, side], crowns[1:-1, side], strict=True)
        ]
    for near, far in pairwise(crowns[3:-3]):
        parts += [_strut(near[0], far[1], 0.22, RED), _strut(near[1], far[0], 0.22, RED)]
    return Model(parts)


def _strut(start: Vector, end: Vector, radius: float, paint: Swatch) -> Part:
    return tube([(*start, radius), (*end, radius)], paint, 4, caps=False).smooth().shaded(0.8, 1)
