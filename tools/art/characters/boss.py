"""The Ember King: a crowned skull with a beard of fire, in black plate built round a furnace."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tools.art.characters.boss_clips import CLIPS, FIST, RIG
from tools.art.kit.biped import draped
from tools.art.kit.gltf import Model, Socket
from tools.art.kit.part import Part, both_sides
from tools.art.kit.shapes import ball, block, lathe, loft, oval, patch, plate, polygon, project, spike, stroke, tube
from tools.art.kit.space import Array, Vector, X, Y, array, mix
from tools.art.palette import ASH, BASALT, BONE, BRONZE, EMBER, FLAME, GOLD, INK, MAGMA, SLATE, WINE

BLADE_BASE, BLADE_TIP = 0.45, 3.0
SOCKETS = (
    Socket("blade_base", "hand.R", (0, 0, BLADE_BASE)),
    Socket("blade_tip", "hand.R", (0, 0, BLADE_TIP)),
    Socket("heart", "chest", (0, 0.5, 0.9)),
)


def build() -> Model:
    limbs = both_sides(*_pauldron(), *_arm(), *_leg())
    parts = [*_skull(), *_jaw(), *_crown(), *_trunk(), *_skirt(), *_cape(), *limbs, *_sword()]
    return Model(parts, RIG, CLIPS, SOCKETS)


def _tongue(base: Vector, tip: Vector, radius: float, curl: Vector = (0, 0, 0)) -> Part:
    """A lick of flame, yellow at its root and red at its tip, whose middle is pushed aside by `curl`."""
    rows = ((0, 0.6, 0), (0.28, 1, 1), (0.65, 0.5, -0.4), (1, 0, 0))
    path = [(*(mix(base, tip, t) + bend * array(curl)), radius * girth) for t, girth, bend in rows]
    return tube(path, MAGMA, 4, facing=X, caps=False).smooth().shaded(1.3, 0.1, array(tip) - array(base))


def _skull() -> Iterator[Part]:
    profile = [(3.1, 0.19, 0.22, 0.3), (3.2, 0.22, 0.27, 0.27), (3.27, 0.32, 0.32, 0.21), (3.45, 0.31, 0.33, 0.2)]
    skull = lathe([*profile, (3.62, 0.28, 0.29, 0.19)], BONE, 10, 0.2).creased(40).shaded(0.55, 1).on("head")
    yield skull
    socket = patch([(0.035, 3.33), (0.1, 3.27), (0.23, 3.29), (0.26, 3.45), (0.04, 3.38)], INK, 0.012).moved(z=0.014)
    eye = patch([(0.065, 3.34), (0.12, 3.295), (0.2, 3.315), (0.225, 3.405)], FLAME, 0.012).moved(z=0.034)
    nose = polygon([(0, 3.3, 0), (0, 3.21, 0), (0.05, 3.195, 0)], INK)
    brow = tube([(0, 3.39, 0.53, 0.035), (0.17, 3.46, 0.49, 0.05), (0.33, 3.52, 0.33, 0.03)], BONE, 4)
    cheek = tube(
        [(0.3, 3.55, 0.2, 0.16), (0.34, 3.25, 0.22, 0.17), (0.27, 2.95, 0.42, 0)], BASALT, 4, flat=0.35, facing=X
    )
    fangs = [
        spike((x, 3.13, z), (x, 3.11 - size, z + 0.01), 0.036, BONE, 4)
        for x, z, size in ((0.035, 0.49, 0.06), (0.11, 0.46, 0.12), (0.16, 0.39, 0.06))
    ]
    marks = [project(mark, skull, 0.012) for mark in (socket, eye, nose)]
    yield from both_sides(*marks, *(part.on("head") for part in (brow, cheek.faceted(), *fangs)))
    yield ball((0.35, 0.36, 0.3), BASALT, 8, 5, 0.4).moved(0, 3.26, 0.06).on("head")


def _jaw() -> Iterator[Part]:
    yield ball((0.17, 0.14, 0.16), EMBER, 6, 3).moved(0, 3.04, 0.28).on("head")

    jaw = lathe([(2.93, 0.14, 0.2, 0.32), (3.02, 0.21, 0.25, 0.28)], BONE).creased(40)
    yield jaw.painted(INK, lambda _, normal: normal[1] > 0.9).on("jaw")
    yield _tongue((0, 2.97, 0.46), (0, 2.5, 0.78), 0.12, (0, 0, 0.04)).on("jaw")
    yield from both_sides(_tongue((0.12, 2.98, 0.4), (0.23, 2.62, 0.7), 0.09, (0.04, 0, 0.03)).on("jaw"))


def _crown() -> Iterator[Part]:
    band = lathe([(3.53, 0.35), (3.56, 0.37), (3.6, 0.35), (3.68, 0.38)], GOLD, 10).creased(30).shaded(0.5, 1)
    yield band.painted(EMBER, lambda _, normal: normal[1] > 0.9).moved(z=0.18).on("head")
    for i in range(10):  # the tallest point is in front, and the rest are long and short in turn
        height = 0.55 if i == 0 else (0.4, 0.22)[i % 2]
        point = spike((0, 3.66, 0.35), (0, 3.66 + height, 0.36 + 0.22 * height), 0.11, GOLD, 4, flat=0.4)
        yield point.faceted().shaded(0.6, 1).turned(yaw=36 * i).moved(z=0.18).on("head")
    yield plate(oval(0.06, 0.1, 4), [(0, 1), (0.06, 0)], EMBER).moved(0, 3.65, 0.56).on("head")
    horn = [(0.3, 3.45, 0.1, 0.13), (0.6, 3.52, 0.06, 0.125), (0.8, 3.76, 0.12, 0.09), (0.78, 4.05, 0.24, 0.055)]
    yield from both_sides(tube([*horn, (0.62, 4.28, 0.34, 0)], BONE, 6, caps=False).smooth().shaded(0.1, 1).on("head"))
    yield _tongue((0, 3.65, 0.14), (0, 4.45, 0), 0.22, (0.04, 0, 0.04)).on("flame")
    yield from both_sides(_tongue((0.12, 3.65, 0.1), (0.24, 4.2, -0.08), 0.14, (0.05, 0, 0)).on("flame"))


def _trunk() -> Iterator[Part]:
    spine = {"hips": 1.7, "chest": 2.1}
    yield lathe([(1.6, 0.42, 0.32), (2.2, 0.5, 0.38)], EMBER, 10, caps=False).shaded(0, 0.6).across(spine)
    for y, width in ((1.74, 0.49), (1.93, 0.54)):
        hoop = lathe([(y, width, 0.76 * width), (y + 0.15, width + 0.06, 0.8 * width)], SLATE, 10)
        yield hoop.creased(30).across(spine)
    profile = [(2.11, 0.58, 0.45), (2.45, 0.8, 0.6, 0.04), (2.78, 0.84, 0.54, 0.02), (3, 0.45, 0.36)]
    cuirass = lathe(profile, SLATE, 10, 0.1).creased(25).shaded(0.4, 1).on("chest")
    yield cuirass
    furnace = plate(
        oval(0.27, 0.27), [(-0.2, 1.15), (0.06, 1), (0.06, 0.8), (0, 0.76), (0.02, 0)], [BRONZE, GOLD, BRONZE, FLAME]
    )
    bars = [block((0.04, 0.44, 0.04), BASALT).moved(x, 0, 0.05) for x in (-0.11, 0, 0.11)]
    yield from (part.turned(pitch=12).moved(0, 2.32, 0.58).on("chest") for part in (furnace, *bars))
    cracks = [
        stroke([(0.26, 2.45, 0.035), (0.38, 2.56, 0.03), (0.5, 2.54, 0.025), (0.66, 2.74, 0)], EMBER),
        stroke([(0.28, 2.3, 0.03), (0.42, 2.36, 0.025), (0.55, 2.27, 0)], EMBER),
    ]
    yield from both_sides(*(project(crack, cuirass, 0.02) for crack in cracks))
    collar = lathe([(2.88, 0.5, 0.42), (3.16, 0.56, 0.46), (3.22, 0.6, 0.5)], [BASALT, GOLD], 10, caps=False)
    collar = collar.without(lambda centre, _: centre[2] > 0.2).creased(30).on("chest")
    yield from (collar, collar.inside_out().painted(WINE))


def _skirt() -> Iterator[Part]:
    belt = lathe([(1.5, 0.54, 0.42), (1.53, 0.57, 0.45), (1.68, 0.55, 0.44), (1.71, 0.5, 0.4)], BRONZE, 10)
    yield belt.creased(30).on("hips")
    buckle = plate(oval(0.2, 0.22, 4), [(0, 1), (0.07, 0.7), (0.07, 0.5), (0.13, 0)], [GOLD, GOLD, EMBER])
    yield buckle.moved(0, 1.6, 0.43).on("hips")
    yield ball((0.48, 0.32, 0.36), BASALT, 8, 3).moved(y=1.42).on("hips")
    banner = plate(
        [(0, -0.55), (0.19, -0.36), (0.22, 0.42), (-0.22, 0.42), (-0.19, -0.36)],
        [(0, 1), (0.02, 1), (0.025, 0.82), (0.04, 0)],
        [GOLD, GOLD, WINE],
    )
    yield draped(banner.shaded(0.3, 0.7).turned(pitch=-10).moved(0, 1.1, 0.47), hem=0.9, waist=1.55, chest=2)
    outline = [(0, -0.42), (0.26, -0.24), (0.22, 0.26), (-0.22, 0.26), (-0.26, -0.24)]
    tasset = plate(outline, [(0, 1), (0.04, 1), (0.05, 0.84), (0.12, 0)], [GOLD, GOLD, SLATE]).shaded(0.5, 1)
    for yaw in (55, 110):
        placed = tasset.turned(pitch=-20).moved(0, 1.28, 0.58).turned(yaw=yaw)
        yield from both_sides(placed.across({"thigh.L": 0.5, "hips": 1.55}))


def _cape() -> Iterator[Part]:
    """Its hem is burnt into tatters, and still smoulders."""
    across, pleats = np.linspace(1, -1, 13), np.cos(np.arange(13) * np.pi)
    lengths = 2.35 + 0.17 * pleats + np.random.default_rng(8).uniform(-0.1, 0.1, 13)

    def row(drop: float) -> Array:
        z = -0.44 - 0.5 * drop**0.45 + (0.12 + 0.2 * drop) * across**2 - 0.06 * drop * pleats
        return np.stack([across * (0.6 + 0.6 * drop**0.6), 2.98 - drop * lengths, z], axis=1)

    drops = (1, 0.965, 0.9, 0.65, 0.4, 0.15, 0)
    cloth = loft([row(drop) for drop in drops], [EMBER, BASALT, *[WINE] * 4], closed=False).smooth()
    cloth = replace(cloth, shades=(0.6 - np.outer(drops, 0.25 - 0.25 * pleats)).ravel())
    cloth = cloth.across({"cape2": 1.2, "cape1": 2.3, "chest": 2.95})
    yield from (cloth, cloth.moved(z=0.015).inside_out())


def _pauldron() -> Iterator[Part]:
    dome = [(-0.12, 0.46), (-0.1, 0.52), (-0.02, 0.51), (0, 0.48), (0.2, 0.38), (0.33, 0.18), (0.35, 0)]
    parts = [
        lathe(dome, [*[GOLD] * 3, *[SLATE] * 3]).creased(25).shaded(0.5, 1),
        lathe([(-0.17, 0.38), (-0.11, 0.44)], EMBER, caps=False),
        lathe([(-0.36, 0.42), (-0.29, 0.42), (-0.12, 0.34)], [GOLD, SLATE]).creased(25).turned(roll=10).moved(0.1),
    ]
    for pitch, roll, size in ((0, -8, 0.62), (48, -15, 0.36), (-48, -15, 0.36)):
        parts.append(spike((0, 0.28, 0), (0, 0.34 + size, 0), 0.13, BONE, 5).turned(pitch=pitch, roll=roll))
    for part in parts:
        # It follows the arm only halfway, or a raised arm would push it through the head.
        placed = part.turned(roll=-28).moved(0.98, 2.82)
        yield replace(placed, weights=dict.fromkeys(("chest", "arm.L"), np.full(len(part.points), 0.5)))


def _arm() -> Iterator[Part]:
    arm = tube(
        [(0.85, 2.7, 0, 0.24), (0.99, 2.25, 0, 0.24), (1.03, 2.12, 0, 0.17), (1.08, 1.93, 0, 0.17)],
        [BASALT, BASALT, EMBER],
    )
    yield arm.across({"forearm.L": 1.92, "arm.L": 2.14})
    cuff = [
        (1.06, 2, 0, 0.31),
        (1.085, 1.91, 0, 0.31),
        (1.09, 1.9, 0, 0.28),
        (1.19, 1.56, 0, 0.2),
        (1.21, 1.49, 0, 0.23),
    ]
    yield tube(cuff, [GOLD, GOLD, SLATE, GOLD], 8).creased(30).shaded(0.5, 1).on("forearm.L")
    for y, size in ((1.84, 0.36), (1.66, 0.24)):
        yield spike((1.3, y, -0.05), (1.36 + size, y + size, -0.2), 0.09, BONE, 4).on("forearm.L")
    yield ball((0.21, 0.23, 0.24), BASALT, 8, 4, 0.4).creased(30).shaded(0.6, 1).moved(*FIST).on("hand.L")
    for z in (-0.14, 0, 0.14):
        finger = [(0.17, -0.02, z, 0.06), (0.14, -0.21, z, 0.08), (-0.06, -0.27, z, 0.06), (-0.2, -0.16, z, 0)]
        yield tube(finger, ASH, 4).faceted().shaded(0.3, 0.7).moved(*FIST).on("hand.L")


def _leg() -> Iterator[Part]:
    thigh = tube([(0.32, 1.5, 0, 0.27), (0.37, 0.98, 0, 0.24), (0.385, 0.75, 0, 0.18)], [BASALT, EMBER], 8, caps=False)
    yield thigh.across({"shin.L": 0.72, "thigh.L": 0.96})
    greave = lathe([(0.16, 0.27), (0.26, 0.25), (0.34, 0.21), (0.72, 0.28), (0.8, 0.29)], [GOLD, SLATE, SLATE, GOLD])
    yield greave.creased(30).shaded(0.5, 1).moved(0.405).across({"foot.L": 0.1, "shin.L": 0.34})
    knee = plate(oval(0.2, 0.27, 4), [(-0.1, 0.9), (0, 1), (0.04, 0.75), (0.2, 0)], [GOLD, GOLD, SLATE])
    yield knee.moved(0.385, 0.88, 0.27).on("shin.L")
    boot = lathe([(0, 0.28, 0.42, 0.13), (0.1, 0.27, 0.4, 0.13), (0.27, 0.18, 0.2, 0.02)], SLATE)
    yield boot.creased(30).shaded(0.4, 1).moved(0.42).on("foot.L")
    yield spike((0.42, 0.08, 0.44), (0.42, 0.1, 0.76), 0.09, GOLD, 4).on("foot.L")


def _sword() -> Iterator[Part]:
    """A slab of basalt with molten edges. Flames along it flare up before each blow."""
    widths = [(0.35, 0.16), (0.62, 0.16), (0.72, 0.28), (0.86, 0.2), (2.2, 0.27), (2.5, 0.36), (BLADE_TIP, 0)]
    half = [(0, 0, 1), (0.2, 0, 0.62), (0.28, 0, 0), (0.2, 0, -0.62)]
    section = np.vstack([half, -array(half)])
    blade = loft([section * width + Y * y for y, width in widths], BASALT).faceted().shaded(0.4, 1)
    blade = blade.painted(EMBER, lambda centre, _: abs(centre[2]) > 4 * abs(centre[0]))
    runes = [project(patch(oval(0.06, 0.13, 4), FLAME).moved(y=y), blade, 0.012, X) for y in (1.1, 1.5, 1.9, 2.3)]
    quillon = tube(
        [(0, 0.32, 0, 0.12), (0, 0.3, 0.3, 0.09), (0, 0.42, 0.48, 0.08), (0, 0.7, 0.52, 0)], GOLD, 4, facing=Y
    )
    hilt = [
        quillon,
        quillon.turned(yaw=180),
        lathe([(-0.55, 0.06), (0.3, 0.07)], WINE, 6),
        ball(0.13, GOLD, 4, 2).faceted().moved(y=-0.6),
    ]
    for part in (blade, *both_sides(*runes), *hilt):
        yield part.turned(pitch=90).moved(-FIST[0], FIST[1]).on("hand.R")
    for y in (0.95, 1.35, 1.75, 2.15):
        for side in (-1, 1):
            flare = _tongue((0, y, 0.1 * side), (0, y + 0.55, 0.72 * side), 0.13, (0, -0.08, 0))
            yield flare.turned(pitch=90).moved(-FIST[0], FIST[1]).on("flare")
