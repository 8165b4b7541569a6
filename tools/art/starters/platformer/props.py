"""The level's models. A platform's origin is in the middle of its top, and anything else stands on its origin."""

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.joinery import beam, box, toned
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part
from tools.art.kit.shapes import ball, block, boulder, circle, lathe, loft, oval, plate, spike, tube
from tools.art.kit.space import Y, array, unit
from tools.art.starters.platformer.palette import (
    CLOUD,
    CREAM,
    CRYSTAL,
    GOLD,
    GRASS,
    IRON,
    LEAF,
    RED,
    ROCK,
    SANDSTONE,
    SOIL,
    STONE,
    TEAL,
    WOOD,
)


def island(radius: float, seed: int) -> Model:
    """A level lawn that overhangs a band of soil and a hanging rock."""
    random, sides = np.random.default_rng(seed), 2 * round(4 + 1.2 * radius)
    rim, depth = circle(sides) * random.uniform(0.95, 1.06, (sides, 1)), 1.3 + 1.15 * radius
    rows = [(1, 0), (0.78, 0.26), (0.56, 0.52), (0.38, 0.7)]
    rings = [rim * share * radius * random.uniform(0.8, 1.15, (sides, 1)) - Y * down * depth for down, share in rows]
    for ring in rings[1:]:
        ring[:, 1] += random.uniform(-0.07, 0.07, sides) * depth
    rings += [rim * 0.86 * radius - Y * random.uniform(0.2, 0.27, (sides, 1)) * depth, rim * (radius - 0.2) - Y * 0.3]
    cliff = loft(rings, [ROCK] * 4 + [SOIL], caps=False).faceted().shaded(0.15, 1)

    fringe = rim * radius - Y * np.where(np.arange(sides) % 2, 0.38, 0.62)[:, None]
    skirt = loft([rim * (radius - 0.4) - Y * 0.35, fringe, rim * (radius + 0.1) - Y * 0.16], GRASS, caps=False)
    inner = np.linspace(radius - 0.15, 0, 2 + int(radius / 1.8))
    lawn = loft([rim * (radius + 0.1) - Y * 0.16, *(rim * each for each in inner)], GRASS, caps=False)
    shades = random.uniform(0.62, 0.95, len(lawn.points))
    lawn = Part(lawn.points, lawn.faces, lawn.paints, crease=20, shades=shades)
    return Model([cliff, skirt.faceted().shaded(0.25, 0.7), lawn])


def floater() -> Model:
    """A stone disc that a crystal holds up."""
    rows = [(-0.75, 0.8), (-0.5, 1.6), (-0.34, 1.85), (-0.12, 1.85), (0, 1.7), (0, 1.3), (0, 1.05), (0, 0)]
    disc = lathe(rows, [STONE, STONE, TEAL, STONE, STONE, TEAL, STONE], 8).faceted().shaded(0.3, 0.9)
    crystal = lathe([(-2.1, 0), (-1.15, 0.5), (-0.75, 0.35)], CRYSTAL, 5).faceted()
    return Model([disc.turned(yaw=22.5), crystal])


def raft() -> Model:
    random = np.random.default_rng(3)
    planks = [
        toned(box((3.4, 0.2, 0.68), (0, -0.2, z), WOOD, 0.04), random, 0.65, 0.9) for z in np.arange(-2, 3) * 0.68
    ]
    hull = ball((0.5, 0.45, 1.9), RED, 8, 6).painted(CREAM, lambda centre, _: abs(centre[2]) < 0.7)
    return Model([*planks, hull.moved(-1.15, -0.6), hull.moved(1.15, -0.6)])


def crumble() -> Model:
    """Cracked slabs, in a colour that nothing safe has."""
    random = np.random.default_rng(5)
    slabs = [box((0.92, 0.45, 0.92), (x, -0.45, z), SANDSTONE, 0.09) for x in (-0.9, 0, 0.9) for z in (-0.9, 0, 0.9)]
    lumps = [boulder((0.8, 0.5, 0.8), SANDSTONE, random, 9).moved(x, -0.62, x / 2) for x in (-0.45, 0.45)]
    return Model([toned(part, random, 0.45, 0.95) for part in slabs] + [lump.shaded(0, 0.5) for lump in lumps])


def spring() -> Model:
    """A toadstool to bounce on."""
    stalk = lathe([(0, 0.5), (0.4, 0.36)], CREAM)
    cap = lathe([(0.3, 0.4), (0.28, 1.2), (0.46, 1.22), (0.72, 0.85), (0.86, 0.35), (0.88, 0)], RED, 12).smooth()
    spots = [ball((0.22, 0.06, 0.2), CREAM).turned(pitch=30).moved(0, 0.68, 0.88).turned(yaw=60 * i) for i in range(6)]
    return Model([stalk, cap.shaded(0.5, 1), *spots, ball((0.26, 0.05, 0.26), CREAM).moved(y=0.87)])


def spikes() -> Model:
    """Centred on its origin."""
    directions = unit(boulder(1, IRON, np.random.default_rng(1), 14).points)
    return Model([ball(0.4, IRON), *(spike(0.3 * each, 0.66 * each, 0.15, RED, 4) for each in directions)])


def coin() -> Model:
    """Centred on its origin."""
    layers = [(-0.04, 0.7), (-0.075, 0.78), (-0.075, 1), (0.075, 1), (0.075, 0.78), (0.04, 0.7)]
    disc = plate(oval(0.4, 0.4, 12), layers, GOLD).shaded(0.45, 1)
    return Model([disc, block((0.1, 0.3, 0.16), GOLD).shaded(0, 0.3)])


def star() -> Model:
    """Centred on its origin."""
    outline = [(x * reach, y * reach) for (x, y), reach in zip(oval(1, 1, 10), (1.3, 0.62) * 5, strict=True)]
    return Model([plate(outline, [(-0.42, 0), (0, 1), (0.42, 0)], GOLD).faceted().shaded(0.5, 1)])


def checkpoint() -> Model:
    """A paved circle, with a flagpole at its side."""
    paving = lathe([(0, 2), (0.04, 1.95), (0.04, 1.6), (0.04, 1.4), (0.04, 0)], [STONE, STONE, TEAL, STONE], 12)
    pole = lathe([(0, 0.25), (0.3, 0.18), (0.32, 0.06), (1.8, 0.055), (3.3, 0.05)], CREAM, 6)
    return Model([paving.faceted().shaded(0.8, 0.85), pole.moved(1.75), ball(0.14, GOLD).moved(1.75, 3.38)])


def flag() -> Model:
    rows = [(0, 0, 0, 0.42), (0.4, 0, 0.1, 0.33), (0.85, -0.03, -0.08, 0.2), (1.4, -0.08, 0.06, 0)]
    return Model([tube(rows, RED, 4, flat=0.08).faceted().shaded(0.7, 1)])


def tree(paint: Swatch, seed: int) -> Model:
    random = np.random.default_rng(seed)
    trunk = tube([(0, -0.1, 0, 0.36), (0.05, 0.6, 0, 0.22), (-0.1, 1.7, 0, 0.18), (0, 2.9, 0, 0.12)], WOOD).faceted()
    clumps = (0, 3.5, 0, 1.35), (1, 2.8, 0.3, 0.95), (-0.95, 2.9, 0.4, 0.9), (0, 2.8, -1, 0.9)
    crown = [boulder((r, 0.85 * r, r), paint, random, 22).shaded(0.3, 1).moved(x, y, z) for x, y, z, r in clumps]
    return Model([trunk.shaded(0.2, 0.6), *crown])


def pine() -> Model:
    tiers = [
        lathe([(y, 0.3 * r), (y - 0.1, r), (y + 1.5, 0)], LEAF, 7) for y, r in ((0.8, 1.2), (1.6, 0.95), (2.4, 0.65))
    ]
    trunk = lathe([(-0.1, 0.22), (1, 0.15)], WOOD, 5).shaded(0.2, 0.5)
    return Model([trunk, *(tier.faceted().turned(yaw=25 * i) for i, tier in enumerate(tiers))])


def rock() -> Model:
    random = np.random.default_rng(8)
    return Model(
        [boulder((0.7, 0.5, 0.6), STONE, random).moved(y=0.2), boulder(0.3, STONE, random, 10).moved(0.8, 0.1)]
    )


def flowers(paint: Swatch, seed: int) -> Model:
    random, parts = np.random.default_rng(seed), []
    for x, z in random.uniform(-0.45, 0.45, (8, 2)):
        parts.append(spike((x, 0, z), (1.3 * x, random.uniform(0.2, 0.4), 1.3 * z), 0.06, GRASS))
    for x, z in random.uniform(-0.5, 0.5, (4, 2)):
        head = lathe([(0, 0), (0.2, 0.02), (0.27, 0.11), (0.28, 0.04), (0.3, 0)], [LEAF, paint, paint, GOLD], 5)
        parts.append(head.shaded(0.6, 1).moved(x, 0, z))
    return Model(parts)


def fence() -> Model:
    posts = [box((0.16, 0.9, 0.16), (x, 0, 0), CREAM, 0.03) for x in (-1.1, 0, 1.1)]
    return Model([*posts, *(beam((-1.3, y, 0), (1.3, y, 0), 0.11, WOOD, 0.06) for y in (0.32, 0.66))])


def windmill() -> Model:
    tower = lathe([(0, 1.5), (0.7, 1.42), (2.6, 1.2), (4.4, 1)], [STONE, CREAM, CREAM]).faceted().shaded(0.5, 1)
    roof = lathe([(4.3, 1.35), (5.2, 0.85), (6.2, 0)], RED).faceted()
    axle = tube([(0, 4.6, 0, 0.14), (0, 4.6, -1.6, 0.14)], WOOD, facing=Y)
    door = box((0.8, 1.4, 0.5), (0, 0, -1.2), TEAL, 0.08)
    return Model([tower.turned(yaw=22.5), roof.turned(yaw=22.5), axle, door])


def sails() -> Model:
    """They turn about z."""
    arm = [beam((0, 0, 0), (0, 2.9, 0), 0.12, WOOD), box((0.7, 2.1, 0.04), (0.4, 0.75, 0), CREAM)]
    return Model([part.turned(roll=90 * i) for i in range(4) for part in arm])


def shrine() -> Model:
    """Steps up to a ring of stone, which frames the star."""
    steps = lathe([(0, 3.2), (0.25, 3.2), (0.25, 2.5), (0.5, 2.5), (0.5, 1.6), (0.5, 0)], [STONE] * 4 + [TEAL], 12)
    random = np.random.default_rng(4)
    stones = [
        toned(block((1.22, 0.8, 1), STONE if i % 4 else TEAL, 0.12), random, 0.7, 0.9).moved(y=3).turned(roll=22.5 * i)
        for i in range(-6, 7)
    ]
    return Model([steps.faceted().shaded(0.7, 0.9), *(stone.moved(y=2.7) for stone in stones)])


def cloud(seed: int) -> Model:
    random = np.random.default_rng(seed)
    puffs = (0, 0.3, 1), (-1.15, 0, 0.72), (1.1, 0.05, 0.8), (1.95, -0.12, 0.48), (-1.9, -0.15, 0.42), (0.4, -0.05, 0.7)
    parts = [ball((r, 0.8 * r, r), CLOUD, 10, 6).moved(x, y, random.uniform(-0.5, 0.5)) for x, y, r in puffs]
    return Model([part.shaded(0.35, 1) for part in parts])


def balloon() -> Model:
    rows = [(1.6, 0.5), (2.8, 1.6), (4, 2.2), (5.2, 2), (6.1, 1.2), (6.5, 0)]
    bag = lathe(rows, RED, 12).painted(CREAM, lambda centre, _: np.arctan2(centre[0], centre[2]) // (np.pi / 6) % 2)
    ropes = [beam((x, 0.6, 0), (x, 1.7, 0), 0.05, WOOD) for x in (-0.45, 0.45)]
    return Model([bag.smooth().shaded(0.5, 1), *ropes, lathe([(0, 0.45), (0.7, 0.58)], WOOD, 6)])


def sea() -> Model:
    """A sheet of 2 m, for the game's shader to paint."""
    corners = array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)])
    return Model([Part(corners, ((0, 1, 2, 3),), (CLOUD,))])
