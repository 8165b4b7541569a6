"""What stands in the keep under the mountain."""

from collections.abc import Iterator

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, sheet, toned
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, lathe, loft, oval, plate, polygon, spike, tube
from tools.art.kit.space import Y, array
from tools.art.palette import BONE, CRIMSON, EMBER, GOLD, INK, IRON, OAK, STEEL, TERRACOTTA, TIMBER, VAULT
from tools.art.props import market
from tools.art.props.camp import flames
from tools.art.props.volcano import rune


def battlement() -> Model:
    """A parapet that spans 4 m along x."""
    random = np.random.default_rng(71)
    wall = [toned(box((0.98, 0.62, 0.5), (x - 1.5, 0, 0), VAULT), random, 0.45, 0.8) for x in range(4)]
    merlons = [toned(box((1.1, 0.42, 0.54), (x, 0.68, 0), VAULT, 0.06), random, 0.7, 1) for x in (-1, 1)]
    return Model([*wall, box((4, 0.1, 0.6), (0, 0.6, 0), VAULT).shaded(0.6, 1), *merlons])


def railing() -> Model:
    """It spans 4 m along x, and hides no imp that runs behind it."""
    bars = [beam((x, 0.15, 0), (x, 1, 0), 0.06, IRON, caps=False) for x in (-1.5, -1, -0.5, 0, 0.5, 1, 1.5)]
    posts = both_sides(box((0.2, 1.1, 0.36), (1.9, 0, 0), VAULT))
    return Model([box((4, 0.16, 0.6), (0, 0, 0), VAULT), beam((-2, 1, 0), (2, 1, 0), 0.08, GOLD), *bars, *posts])


def buttress() -> Model:
    """A pier one storey high."""
    random = np.random.default_rng(74)
    courses = [toned(box((1, 0.72, 1), (0, 0.6 + 0.74 * n, 0), VAULT, 0.05), random, 0.55, 0.95) for n in range(5)]
    return Model([box((1.3, 0.6, 1.3), (0, 0, 0), VAULT, 0.1), *courses, box((1.3, 0.6, 1.3), (0, 4.3, 0), VAULT, 0.1)])


def banner() -> Model:
    """It hangs from its origin, and faces +z."""
    cloth = sheet([((-0.8, y, z), (0.8, y, z)) for y, z in ((-3, 0.1), (-1.5, 0.16), (0, 0.1))], CRIMSON)
    tails = both_sides(polygon([(0, -3, 0.1), (0.8, -3.7, 0.1), (0.8, -3, 0.1)], CRIMSON))
    sign = (part.moved(0, -1.4, 0.2) for part in rune(1.4))
    return Model(
        [*(part.shaded(0.3, 0.6) for part in (cloth, *tails)), beam((-1, 0, 0.1), (1, 0, 0.1), 0.12, GOLD), *sign]
    )


def portcullis() -> Model:
    """It spans 4 m along x, and has a golden lock on both sides."""
    parts = [beam((x, 0.3, 0), (x, 4.5, 0), 0.14, IRON) for x in np.linspace(-1.75, 1.75, 8)]
    parts += [spike((x, 0.3, 0), (x, 0, 0), 0.1, STEEL, 4) for x in np.linspace(-1.75, 1.75, 8)]
    parts += [beam((-2, y, 0), (2, y, 0), 0.16, IRON, 0.2) for y in (0.6, 1.5, 2.4, 3.3, 4.2)]
    lock = plate(oval(0.42, 0.48, 6), [(0.08, 1), (0.2, 0.85)], GOLD).shaded(0.8, 1)
    keyhole = polygon([(0, 0.02, 0.21), (-0.09, -0.24, 0.21), (0.09, -0.24, 0.21)], INK)
    eye = polygon([(x, y + 0.08, 0.21) for x, y in oval(0.1, 0.1, 6)], INK)
    return Model([*parts, *(part.moved(y=1.5).turned(yaw=yaw) for part in (lock, keyhole, eye) for yaw in (0, 180))])


def torch() -> Model:
    profile = [(0, 0.28), (0.14, 0.22), (0.22, 0.07), (1.4, 0.05), (1.5, 0.1), (1.7, 0.25), (1.7, 0.19), (1.66, 0)]
    stand = lathe(profile, [VAULT, VAULT, IRON, GOLD, IRON, IRON, EMBER], 5, caps=False).faceted().shaded(0.6, 1)
    return Model([stand, *(flame.moved(y=1.66) for flame in flames(0.55))])


def _coffer(outline: list[tuple[float, float]]) -> Iterator[Part]:
    ring = array([(0, y, z) for y, z in outline])
    yield loft([ring + array((x, 0, 0)) for x in (-0.58, 0.58)], TIMBER).faceted().shaded(0.4, 0.9)
    yield from both_sides(loft([ring * 1.04 + array((x, 0, 0)) for x in (0.34, 0.47)], GOLD).faceted().shaded(0.6, 1))


def chest() -> Model:
    hollow = box((1, 0.02, 0.66), (0, 0.51, 0), INK)
    return Model([*_coffer([(0, -0.36), (0.5, -0.4), (0.5, 0.4), (0, 0.36)]), hollow])


def chest_lid() -> Model:
    """Its origin is its hinge."""
    lid = _coffer([(0, -0.4), (0.22, -0.28), (0.32, 0), (0.22, 0.28), (0, 0.4)])
    return Model([part.moved(z=0.4) for part in (*lid, box((0.22, 0.26, 0.08), (0, -0.16, 0.42), GOLD, 0.03))])


def crate() -> Model:
    return Model([part.scaled(1.3) for part in market.crate_parts()])


def barrel() -> Model:
    return Model([market.barrel_part().moved(y=0.1).scaled(1.1), lathe([(0, 0.33), (0.02, 0.33)], OAK)])


def urn() -> Model:
    profile = [(0, 0.2), (0.35, 0.38), (0.55, 0.4), (0.65, 0.36), (0.85, 0.17), (1, 0.25), (0.9, 0)]
    return Model([lathe(profile, [TERRACOTTA, TERRACOTTA, GOLD, TERRACOTTA, TERRACOTTA, INK]).shaded(0.5, 1)])


def ashlar() -> Model:
    """A loose block of stone."""
    return Model([box((0.9, 0.55, 0.6), (0, 0, 0), VAULT, 0.05).shaded(0.7, 1)])


def bones() -> Model:
    """An adventurer who did not find the way out."""
    skull = [ball((0.19, 0.17, 0.2), BONE, 6, 4).moved(y=0.18), box((0.2, 0.12, 0.14), (0, 0, 0.13), BONE)]
    skull += both_sides(ball(0.055, INK, 4, 2).moved(0.075, 0.19, 0.15))
    parts = [part.turned(-15, 20).moved(0, 0.02, 0.45) for part in skull]
    for i, size in enumerate((1, 1.1, 0.9)):
        rib = tube([(0.24, 0, 0, 0.025), (0.2, 0.18, 0, 0.03), (0.04, 0.25, 0, 0.02)], BONE, 3, caps=False)
        parts += both_sides(rib.shaded(0.7, 1).scaled(size).moved(z=0.1 - 0.14 * i))
    thigh = tube([(-0.3, 0, 0, 0.06), (-0.22, 0, 0, 0.03), (0.22, 0, 0, 0.03), (0.3, 0, 0, 0.06)], BONE, 4, facing=Y)
    for x, z, yaw in ((0.3, -0.55, 60), (-0.45, -0.4, 140)):
        parts.append(thigh.shaded(0.7, 1).turned(yaw=yaw).moved(x, 0.04, z))
    shield = lathe([(0.02, 0.3), (0.09, 0.1), (0.14, 0)], [OAK, STEEL], 7, caps=False)
    return Model([*parts, shield.moved(0.65, 0, 0.1)])
