"""The pieces from which the game builds its maze, on cells 4 m wide."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, ribbon, toned
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, lathe, loft, oval, plate, polygon, tube, two_sided
from tools.art.kit.space import Y, array
from tools.art.palette import BONE, CHAR, EMBER, GOLD, INK, IRON, OAK, OBSIDIAN, STEEL, TIMBER, VAULT
from tools.art.props.camp import flames

HALF, HEIGHT = 2.0, 3.0


def _masonry(random: np.random.Generator) -> Iterator[Part]:
    """One side of a block. A maze has hundreds, so a stone is only its face and its upper edge."""
    yield ribbon(-HALF, HALF, [(y, HALF - 0.1) for y in (0, 1.4, 2.7)], CHAR, 2)
    for course, (low, high) in enumerate(pairwise((0, 0.75, 1.4, 2.05, 2.65))):
        joints = array((-1.7, -1.1, 0, 1.1, 1.7) if course % 2 else (-1.7, -0.57, 0.57, 1.7))
        joints[1:-1] += random.uniform(-0.15, 0.15, len(joints) - 2)
        for left, right in pairwise(joints):
            z = HALF - random.uniform(0, 0.04)
            rows = [(low + 0.05, z), (high - 0.08, z), (high - 0.01, HALF - 0.1)]
            yield toned(ribbon(left + 0.025, right - 0.025, rows, VAULT), random, 0.4, 0.95)
    cornice = [(2.65, HALF - 0.1), (2.72, HALF + 0.06), (HEIGHT, HALF + 0.06), (HEIGHT + 0.02, HALF - 0.2)]
    yield ribbon(-1.7, 1.7, cornice, VAULT, 2).shaded(0.5, 0.7)


def _capstone(random: np.random.Generator) -> Part:
    """A quarter of the top."""
    square = array([(1, 0, 1), (1, 0, -1), (-1, 0, -1), (-1, 0, 1)])
    stone = loft([square * 0.93, square * 0.8 + Y * random.uniform(0.06, 0.14)], OBSIDIAN).faceted()
    return toned(stone.without(lambda _, normal: normal[1] < 0), random, 0.35, 0.7).moved(0.93, HEIGHT - 0.02, 0.93)


def dungeon_wall() -> Model:
    """Its corner piers join those of its neighbours into pillars. The top is dark, to keep the eye on the floor."""
    random = np.random.default_rng(71)
    pier = lathe([(0, 0.42), (0.5, 0.42), (0.6, 0.33), (3.1, 0.33), (3.1, 0)], VAULT, 4, caps=False)
    pier = pier.faceted().shaded(0.55, 0.8).turned(yaw=45).moved(HALF - 0.14, 0, HALF - 0.14)
    quarters = ((*_masonry(random), pier, _capstone(random)) for _ in range(4))
    return Model([part.turned(yaw=90 * i) for i, parts in enumerate(quarters) for part in parts])


def dungeon_door() -> Model:
    """It spans 4 m along x, and has a golden lock on both sides."""
    random = np.random.default_rng(72)
    parts = both_sides(box((0.5, 2.7, 0.7), (1.75, 0, 0), VAULT, 0.06), box((2, 0.5, 0.8), (1, 2.7, 0), VAULT, 0.06))
    parts += [toned(box((0.47, 2.7, 0.16), (x, 0, 0), TIMBER), random, 0.4, 0.8) for x in np.linspace(-1.25, 1.25, 6)]
    parts += [beam((-1.5, y, 0), (1.5, y, 0), 0.2, IRON, 0.24, caps=False) for y in (0.5, 2.15)]
    lock = plate(oval(0.42, 0.48, 6), [(0.08, 1), (0.2, 0.85)], GOLD).shaded(0.8, 1)
    keyhole = polygon([(0, 0.02, 0.21), (-0.09, -0.24, 0.21), (0.09, -0.24, 0.21)], INK)
    eye = polygon([(x, y + 0.08, 0.21) for x, y in oval(0.1, 0.1, 6)], INK)
    return Model([*parts, *(part.moved(y=1.35).turned(yaw=yaw) for part in (lock, keyhole, eye) for yaw in (0, 180))])


def torch() -> Model:
    profile = [(0, 0.28), (0.14, 0.22), (0.22, 0.07), (1.4, 0.05), (1.5, 0.1), (1.7, 0.25), (1.7, 0.19), (1.66, 0)]
    stand = lathe(profile, [VAULT, VAULT, IRON, GOLD, IRON, IRON, EMBER], 5, caps=False).faceted().shaded(0.6, 1)
    return Model([stand, *(flame.moved(y=1.66) for flame in flames(0.55))])


def chest() -> Model:
    outline = [(0, -0.36), (0.5, -0.4), (0.72, -0.28), (0.82, 0), (0.72, 0.28), (0.5, 0.4), (0, 0.36)]
    ring = array([(0, y, z) for y, z in outline])
    body = loft([ring + array((x, 0, 0)) for x in (-0.58, 0.58)], TIMBER).faceted().shaded(0.4, 0.9)
    band = loft([ring * 1.05 + array((x, 0, 0)) for x in (0.34, 0.47)], GOLD).faceted().shaded(0.6, 1)
    seam = box((1.2, 0.06, 0.84), (0, 0.46, 0), OAK)
    return Model([body, *both_sides(band), seam, box((0.22, 0.26, 0.08), (0, 0.34, 0.42), GOLD, 0.03)])


def stairs() -> Model:
    """They climb towards -z, to a doorway full of the volcano's light."""
    random = np.random.default_rng(73)
    parts = [toned(box((2.3, 0.18 * (i + 1), 0.42), (0, 0, 0.8 - 0.42 * i), VAULT), random, 0.7, 1) for i in range(6)]
    parts += both_sides(
        box((0.45, 0.7, 1.9), (1.35, 0, 0), VAULT, 0.06),
        beam((1.35, 0, -1.3), (1.35, 2.8, -1.3), 0.6, VAULT),
        beam((1.5, 2.7, -1.3), (-0.1, 3.6, -1.3), 0.5, VAULT, 0.7),
    )
    doorway = polygon([(0, 3.4, -1.4), (-1.1, 2.8, -1.4), (-1.1, 1, -1.4), (1.1, 1, -1.4), (1.1, 2.8, -1.4)], EMBER)
    return Model([*parts, *two_sided(doorway.shaded(1.2, 0)), box((2.3, 1, 0.1), (0, 0, -1.5), VAULT)])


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
