"""The hero: an ash-haired warden in a blue cape, with a heater shield and a hand free for a weapon."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tools.art.characters import face, hero_clips, hero_skills
from tools.art.kit.gltf import Model, Socket
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Rig
from tools.art.kit.shapes import ball, block, lathe, loft, oval, patch, plate, project, stroke, tube
from tools.art.kit.space import Array, Y, Z
from tools.art.palette import BLUE, CRIMSON, ELIXIR, EMBER, GLASS, GOLD, HAIR, INK, LEATHER, NAVY, SKIN, STEEL
from tools.art.props.weapons import BLADE_BASE, BLADE_TIP

RIG = Rig(
    Joint("root", None, (0, 0.6, 0)),
    Joint("hips", "root", (0, 0.76, 0)),
    Joint("chest", "hips", (0, 0.92, 0)),
    Joint("head", "chest", (0, 1.29, 0)),
    Joint("eyes", "head", face.EYES),
    Joint("hair", "head", (0, 1.63, -0.24)),
    Joint("cape1", "chest", (0, 1.22, -0.17)),
    Joint("cape2", "cape1", (0, 0.93, -0.26)),
    Joint("cape3", "cape2", (0, 0.65, -0.32)),
    Joint("arm.L", "chest", (0.26, 1.15, 0)),
    Joint("forearm.L", "arm.L", (0.35, 0.94, 0)),
    Joint("hand.L", "forearm.L", (0.45, 0.70, 0), bends=(0.3, 0, -1)),
    Joint("thigh.L", "hips", (0.115, 0.73, 0)),
    Joint("shin.L", "thigh.L", (0.125, 0.43, 0)),
    Joint("foot.L", "shin.L", (0.135, 0.12, 0), bends=(0.15, 0, 1)),
)

SOCKETS = (
    Socket("grip", "hand.R"),
    Socket("blade_base", "hand.R", (0, 0, BLADE_BASE)),
    Socket("blade_tip", "hand.R", (0, 0, BLADE_TIP)),
    Socket("palm", "hand.L", (-0.06, -0.14, 0.06)),
)


def build() -> Model:
    limbs = both_sides(*_arm(), *_pauldron(), *_leg())
    parts = [*_head(), *_hair(), *_cuirass(), *_tunic(), *_scarf(), *_cape(), *limbs, *_shield()]
    return Model(parts, RIG, (*hero_clips.CLIPS, *hero_skills.CLIPS), SOCKETS)


def armour() -> list[Part]:
    """The cuirass with its belt and pauldrons, for the shop's icon."""
    return [*_cuirass(), *both_sides(*_pauldron())]


def _head() -> Iterator[Part]:
    head = face.skull(SKIN)
    yield from (head, *face.nose_and_ears(SKIN), *face.stern_eyes(head, BLUE))
    yield project(stroke([(-0.036, 1.366, 0.002), (0, 1.362, 0.006), (0.044, 1.374, 0.003)], INK), head)
    brow = stroke([(0.035, 1.528, 0.01), (0.11, 1.556, 0.014), (0.165, 1.558, 0.004)], NAVY)
    yield from both_sides(project(brow, head, 0.008))


def _hair() -> Iterator[Part]:
    yield face.scalp(HAIR)
    yield face.lock(HAIR, (25, 66), (-8, 8), 0.075, -0.005)
    yield face.lock(HAIR, (10, 70), (-42, 12), 0.08, 0.02)
    yield face.lock(HAIR, (25, 62), (48, 14), 0.07, 0.025)
    yield face.lock(HAIR, (10, 45), (-5, 115), 0.085, 0.06)
    yield face.lock(HAIR, (180, 100), (180, 30), 0.085, 0.02)
    yield from both_sides(
        face.lock(HAIR, (105, 80), (165, 30), 0.08, 0.02),
        face.lock(HAIR, (55, 58), (68, -24), 0.062, 0.015),
        face.lock(HAIR, (60, 70), (100, 6), 0.085, 0.07),
        face.lock(HAIR, (35, 55), (140, 46), 0.085, 0.075),
        face.lock(HAIR, (105, 40), (125, -28), 0.085, 0.04),
        face.lock(HAIR, (145, 35), (160, -36), 0.09, 0.03),
    )

    yield tube([(0, 1.64, -0.2, 0.072), (0, 1.705, -0.31, 0.066)], CRIMSON, 8, facing=Y).on("head")
    tail = [(0, 1.68, -0.27, 0.04), (0, 1.72, -0.34, 0.072), (0, 1.715, -0.41, 0.09), (0, 1.65, -0.47, 0.092)]
    tail += [(0, 1.55, -0.49, 0.072), (0, 1.46, -0.5, 0.04)]
    wisp = [(0.02, 1.69, -0.3, 0.03), (0.07, 1.7, -0.39, 0.055), (0.09, 1.6, -0.44, 0.045), (0.12, 1.48, -0.46, 0)]
    for strand in [tube([*tail, (0, 1.38, -0.55, 0)], HAIR, 7, facing=Y), *both_sides(tube(wisp, HAIR, 4, facing=Y))]:
        yield strand.smooth().shaded(0.5, 1).across({"head": -0.27, "hair": -0.36}, Z)


def _cuirass() -> Iterator[Part]:
    profile = [(0.86, 0.175, 0.135), (0.94, 0.19, 0.15, 0.01), (1.06, 0.235, 0.185, 0.02), (1.17, 0.23, 0.16, 0.01)]
    cuirass = lathe([*profile, (1.25, 0.12, 0.1)], STEEL, 12, 0.15).across({"hips": 0.84, "chest": 0.96})
    yield cuirass.creased(40).shaded(0.35, 1)
    trim = [(0, 0.97, 0.011), (0.06, 0.99, 0.011), (0.11, 1.025, 0.011), (0.15, 1.06, 0.011), (0.19, 1.11, 0.008)]
    rivets = [patch(oval(0.011, 0.011, 5), GOLD, 0.01).moved(x, y) for x, y in ((0.06, 0.92), (0.125, 0.945))]
    yield from both_sides(*(project(mark.shaded(0.7, 1), cuirass, 0.008) for mark in (stroke(trim, GOLD), *rivets)))
    yield plate(oval(0.06, 0.075, 4), [(0, 1), (0.025, 0.85)], GOLD).moved(0, 1.06, 0.19).on("chest")
    yield plate(oval(0.034, 0.045, 4), [(0, 1), (0.02, 0)], EMBER).moved(0, 1.06, 0.215).on("chest")

    belt = lathe([(0.79, 0.19, 0.15), (0.8, 0.203, 0.165), (0.87, 0.2, 0.162), (0.88, 0.17, 0.13)], LEATHER, 12, 0.15)
    yield belt.on("hips")
    yield block((0.11, 0.1, 0.035), GOLD, 0.014).moved(0, 0.835, 0.168).on("hips")
    yield block((0.055, 0.046, 0.01), LEATHER).moved(0, 0.835, 0.184).on("hips")


def _tunic() -> Iterator[Part]:
    yield block((0.1, 0.11, 0.07), LEATHER, 0.02).turned(yaw=-58).moved(-0.2, 0.78, 0.11).on("hips")
    yield ball(0.016, GOLD, 4, 2).moved(z=0.04).turned(yaw=-58).moved(-0.2, 0.79, 0.11).on("hips")
    flask = lathe(
        [(0, 0), (0.02, 0.04), (0.065, 0.042), (0.095, 0.016), (0.135, 0.02)], [ELIXIR, ELIXIR, GLASS, GOLD], 6
    )
    yield flask.smooth().turned(pitch=-12).moved(0.15, 0.71, 0.19).on("hips")
    yield ball((0.18, 0.13, 0.13), NAVY, 8, 3).moved(0, 0.74, 0).on("hips")

    # Each half of the tunic's skirt follows its own thigh, so a raised knee does not come through it.
    rings = []
    for y, width, depth, slit in ((0.55, 0.275, 0.21, 14), (0.585, 0.268, 0.205, 12), (0.81, 0.19, 0.15, 0)):
        angles = np.radians(np.linspace(slit, 180, 7))
        rings.append(np.stack([width * np.sin(angles) ** 0.8, np.full(7, y), depth * np.cos(angles)], axis=1))
    skirt = loft(rings, [GOLD, BLUE], closed=False).shaded(0.9, 0.5).across({"thigh.L": 0.45, "hips": 0.82})
    yield from both_sides(skirt, skirt.inside_out().painted(NAVY))


def _scarf() -> Iterator[Part]:
    for y, radius, tilt in ((1.235, 0.2, 14), (1.29, 0.17, 8)):
        coil = [(-0.045, radius - 0.04), (-0.02, radius), (0.02, radius), (0.05, radius - 0.05)]
        yield lathe(coil, CRIMSON, 12).smooth().turned(pitch=tilt).moved(0, y, 0).on("chest")
    for x, reach, drop in ((0.09, 0.24, 0.86), (0.06, 0.14, 0.98)):
        end = [(x, 1.28, -0.17, 0.035), (x + 0.03, 1.19, -0.235, 0.05), (reach, drop + 0.07, -0.285, 0.055)]
        ribbon = tube([*end, (reach + 0.04, drop, -0.3, 0)], CRIMSON, 4, flat=0.25).shaded(1, 0.6)
        yield ribbon.across({"cape2": 0.8, "cape1": 1.1, "chest": 1.24})


def _cape() -> Iterator[Part]:
    across = np.linspace(1, -1, 11)
    pleats = np.cos(np.arange(11) * np.pi)

    def row(drop: float) -> Array:
        width = 0.19 + 0.21 * drop**0.7
        y = 1.24 - drop * (0.9 - 0.13 * np.abs(across))
        z = -0.17 - 0.2 * drop**0.6 + (0.07 + 0.07 * drop) * across**2 + 0.024 * drop**2 * pleats
        return np.stack([across * width, y, z], axis=1)

    drops = (1, 0.94, 0.89, 0.865, 0.66, 0.44, 0.22, 0.08, 0)
    cloth = loft([row(drop) for drop in drops], [GOLD, BLUE, GOLD, *[BLUE] * 5], closed=False).smooth()
    folds = 0.8 - np.outer(drops, 0.1 + 0.2 * pleats)
    cloth = replace(cloth, shades=folds.ravel()).across({"cape3": 0.5, "cape2": 0.8, "cape1": 1.1, "chest": 1.24})
    yield cloth
    yield cloth.moved(z=0.008).inside_out().painted(CRIMSON).shaded(0.7, 0.2)
    for mark in _flame_emblem():
        yield project(mark.scaled(0.15).moved(0, 0.8), cloth, 0.016, -Z)


def _flame_emblem() -> list[Part]:
    """Ashvale's three-tongued flame, about 2 high."""
    middle = stroke([(0, -1, 0), (0, -0.6, 0.3), (0, -0.1, 0.34), (0.04, 0.45, 0.18), (0, 1.05, 0)], GOLD)
    side = stroke([(0.2, -0.95, 0), (0.58, -0.55, 0.14), (0.66, -0.1, 0.14), (0.62, 0.45, 0)], GOLD)
    return [mark.shaded(0.7, 1) for mark in (middle, *both_sides(side))]


def _arm() -> Iterator[Part]:
    sleeve = tube(
        [(0.24, 1.17, 0, 0.07), (0.31, 1.03, 0, 0.075), (0.35, 0.94, 0, 0.062), (0.38, 0.87, 0, 0.055)], NAVY, 8
    )
    yield sleeve.across({"forearm.L": 0.89, "arm.L": 0.99})
    bracer = [(0.358, 0.92, 0, 0.088), (0.37, 0.89, 0, 0.088), (0.373, 0.885, 0, 0.078), (0.425, 0.76, 0, 0.062)]
    yield tube(bracer, [GOLD, GOLD, STEEL], 8).creased(50).on("forearm.L")
    yield ball((0.072, 0.078, 0.08), LEATHER, 8, 4, 0.3).moved(0.45, 0.7, 0).shaded(0.5, 1).on("hand.L")
    yield ball((0.03, 0.045, 0.032), LEATHER, 6, 3).moved(0.405, 0.71, 0.06).on("hand.L")


def _pauldron() -> Iterator[Part]:
    dome = [(-0.03, 0.125), (-0.025, 0.142), (0, 0.14), (0.004, 0.13), (0.06, 0.108), (0.1, 0.06), (0.112, 0)]
    pauldron = lathe(dome, [GOLD, GOLD, GOLD, STEEL, STEEL, STEEL], 10).creased(50).shaded(0.5, 1)
    yield pauldron.turned(roll=-30).moved(0.285, 1.165, 0).on("arm.L")
    lame = lathe([(-0.04, 0.112), (0.05, 0.095)], STEEL, 10)
    yield lame.turned(roll=-14).moved(0.315, 1.09, 0).on("arm.L")


def _leg() -> Iterator[Part]:
    trousers = lathe([(0.34, 0.065), (0.43, 0.078), (0.56, 0.095), (0.76, 0.098)], NAVY, caps=False)
    yield trousers.moved(0.12).shaded(1, 0.5).across({"shin.L": 0.38, "thigh.L": 0.49})
    boot = lathe([(0.08, 0.078), (0.17, 0.068), (0.3, 0.084), (0.295, 0.1), (0.38, 0.108), (0.375, 0.06)], LEATHER)
    yield boot.moved(0.13).creased(50).shaded(0.5, 1).across({"foot.L": 0.08, "shin.L": 0.18})
    knee = plate(oval(0.07, 0.088, 6), [(-0.04, 0.9), (0, 1), (0.008, 0.8), (0.04, 0)], [GOLD, GOLD, STEEL])
    yield knee.shaded(0.6, 1).moved(0.126, 0.42, 0.095).on("shin.L")
    greave = plate(
        [(0, -0.1), (0.048, -0.08), (0.062, 0.08), (0, 0.1), (-0.062, 0.08), (-0.048, -0.08)],
        [(-0.04, 1), (0, 0.9), (0.03, 0)],
        STEEL,
    )
    yield greave.shaded(0.5, 0.9).turned(pitch=9).moved(0.13, 0.24, 0.088).on("shin.L")
    yield lathe([(0.18, 0.078), (0.21, 0.081)], GOLD, caps=False).moved(0.13).on("shin.L")

    rows = [(0, 0.088, 0.15, 0.05), (0.03, 0.09, 0.153, 0.05), (0.032, 0.082, 0.143, 0.05), (0.085, 0.08, 0.135, 0.045)]
    shoe = lathe([*rows, (0.135, 0.06, 0.07, 0.005)], [INK, INK, LEATHER, LEATHER], 10, 0.25).shaded(0.5, 0.95)
    yield shoe.moved(0.135).on("foot.L")
    toe_cap = lathe(
        [(0.03, 0.086, 0.08), (0.085, 0.082, 0.075), (0.118, 0.05, 0.05, -0.015), (0.125, 0, 0, -0.02)], STEEL
    )
    yield toe_cap.shaded(0.5, 1).moved(0.135, 0, 0.128).on("foot.L")


def _shield() -> Iterator[Part]:
    half = [(0.13, -0.19), (0.2, -0.04), (0.21, 0.19)]
    outline = [(0, -0.3), *half, (0, 0.25), *[(-x, y) for x, y in reversed(half)]]
    layers = [(-0.02, 0.9), (-0.02, 1), (0.015, 1), (0.025, 0.86), (0.012, 0.84), (0.012, 0)]
    board = plate(outline, layers, [LEATHER, STEEL, STEEL, STEEL, BLUE]).shaded(0.55, 1)
    emblem = [project(mark.scaled(0.135), board, 0.008) for mark in _flame_emblem()]
    for part in (board, *emblem):
        yield part.turned(roll=55).turned(yaw=80).turned(roll=22).moved(0.52, 0.84, 0).on("forearm.L")
