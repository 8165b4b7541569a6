"""The herbalist: a wide straw hat, a long braid, a green dress and a basket of what she has picked."""

from collections.abc import Iterator

from tools.art.characters import face
from tools.art.characters.villager import HAND, SPINE, STANDING, Build, apron, arched_brows, arms, legs, pleated, smile
from tools.art.kit.gltf import Model
from tools.art.kit.motion import keyed
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Pose
from tools.art.kit.shapes import ball, lathe, project, stroke, tube
from tools.art.kit.space import Y, mix
from tools.art.palette import CHESTNUT, CRIMSON, GOLD, LEATHER, LINEN, MINT, OCHRE, PETAL, SAGE, SKIN, TIMBER

STANCE: Pose = {
    **STANDING,
    "hips": (0, 0, -2),
    "chest": (0, 0, 4),
    "head": (-4, 0, -5),
    "hand.L.at": (0.4, 0.92, 0.24),
    "hand.R.at": (-0.36, 0.72, 0.1),
    "hand.R": (-15, 0, -15),
}
SORTING: Pose = {"chest": (6, 24, 0), "head": (14, 22, 0), "hand.R": (-60, 70, 0)}
IDLE = keyed(
    STANCE,
    {
        0.18: {"hips": (0, -6, 2), "head": (-6, -18, 4)},
        0.42: {**SORTING, "hand.R.at": (0.14, 0.9, 0.34), "hand.L.at": (0.34, 0.98, 0.3)},
        0.54: {**SORTING, "hand.R.at": (0.18, 0.85, 0.32), "hand.L.at": (0.34, 0.98, 0.3)},
        0.72: {"head": (4, 0, 6), "hand.R.at": (-0.05, 1.26, 0.3), "hand.R": (-150, 40, 0)},
        0.84: {"head": (-8, 0, 6), "hand.R.at": (-0.1, 1.18, 0.32), "hand.R": (-140, 40, 0)},
    },
)
TALK = keyed(
    STANCE,
    {
        0.18: {"head": (-6, 0, 8), "hand.R.at": (-0.3, 1.04, 0.38), "hand.R": (-100, -10, 0)},
        0.38: {"chest": (0, -8, 0), "head": (-2, 4, 8), "hand.R.at": (-0.56, 1.08, 0.22), "hand.R": (-100, -55, 0)},
        0.64: {"chest": (6, 0, 4), "head": (-10, 0, -9), "hand.R.at": (-0.06, 1.1, 0.23), "hand.R": (-120, 70, 0)},
        0.82: {"head": (2, 0, -6), "hand.R.at": (-0.08, 1.08, 0.23), "hand.R": (-120, 70, 0)},
    },
)


def build() -> Model:
    return Build(height=1, girth=0.94, head=0.96).model([*_head(), *_hat()], [*_dress(), *_basket()], IDLE, TALK)


def _head() -> Iterator[Part]:
    head = face.skull(SKIN)
    yield from (head, *face.nose_and_ears(SKIN, nose=0.85), *face.round_eyes(head, SAGE), *smile(head))
    yield from arched_brows(head, CHESTNUT)
    yield face.scalp(CHESTNUT).without(lambda centre, _: centre[1] > 1.7)
    yield from both_sides(
        face.lock(CHESTNUT, (-8, 36), (60, 24), 0.07, 0),
        face.lock(CHESTNUT, (2, 36), (62, 2), 0.06, 0),
        face.lock(CHESTNUT, (62, 28), (70, -42), 0.055, 0.01),
        face.lock(CHESTNUT, (115, 15), (130, -45), 0.09, 0.02),
    )
    for i in range(6):
        x, y, z = mix((-0.18, 1.34, 0.02), (-0.15, 0.98, 0.21), (i / 5, (i / 5) ** 1.3, (i / 5) ** 0.5))
        plait = ball((0.058 - 0.004 * i, 0.062, 0.048), CRIMSON if i == 5 else CHESTNUT, 6, 4)
        yield plait.turned(roll=25 * (-1) ** i).shaded(0.5, 1).moved(x, y, z).on("chest" if i else "head")
    yield tube([(-0.15, 0.96, 0.21, 0.02), (-0.15, 0.9, 0.22, 0.042), (-0.13, 0.8, 0.22, 0)], CHESTNUT).on("chest")


def _hat() -> Iterator[Part]:
    rows = [(0.01, 0.2), (-0.04, 0.45), (-0.025, 0.455), (0.035, 0.245), (0.1, 0.232), (0.18, 0.19), (0.225, 0)]
    parts = [lathe(rows, [OCHRE, OCHRE, OCHRE, SAGE, OCHRE, OCHRE], 14).creased(45).shaded(0.7, 1)]
    petals = [ball((0.028, 0.042, 0.014), PETAL, 5, 3).moved(y=0.045).turned(roll=72 * i) for i in range(5)]
    for yaw, size in ((42, 1), (68, 0.7)):
        flower = (*petals, ball(0.026, GOLD, 5, 3).moved(z=0.01))
        parts += [part.scaled(size).shaded(0.8, 1).moved(0, 0.09, 0.255).turned(yaw=yaw) for part in flower]
    for part in parts:
        yield part.turned(pitch=-17, roll=5).moved(0, 1.635, -0.02).on("head")


def _dress() -> Iterator[Part]:
    hem_to_waist = [(0.17, 0.345, 0.3), (0.23, 0.345, 0.3), (0.55, 0.29, 0.25), (0.76, 0.22, 0.18), (0.88, 0.145, 0.12)]
    skirt = pleated(lathe(hem_to_waist, [LINEN, SAGE, SAGE, SAGE], 16)).on("hips")
    yield skirt
    yield apron(skirt, [(0.34, 0.17), (0.42, 0.2), (0.55, 0.19), (0.76, 0.14), (0.87, 0.09)], LINEN, 0.022)
    waist_to_neck = [
        (0.84, 0.16, 0.135),
        (0.92, 0.15, 0.125),
        (1.08, 0.19, 0.165, 0.015),
        (1.19, 0.19, 0.13),
        (1.25, 0.09),
        (1.32, 0.07),
    ]
    bodice = lathe(waist_to_neck, [LEATHER, LEATHER, LINEN, LINEN, SKIN], 12).shaded(0.5, 1).across(SPINE)
    yield bodice
    for y in (0.92, 0.99):
        lace = stroke([(-0.035, y, 0.005), (0, y + 0.03, 0.005), (0.035, y + 0.06, 0.005)], LINEN)
        yield from both_sides(project(lace, bodice))
    yield from both_sides(ball((0.07, 0.04, 0.025), LINEN, 6, 3).turned(roll=20).moved(0.07, 0.89, -0.15).on("hips"))
    sleeve = [
        (-0.12, 0.04),
        (0, 0.08),
        (0.2, 0.088),
        (0.34, 0.062),
        (0.4, 0.062),
        (0.41, 0.046),
        (0.6, 0.048),
        (0.95, 0.036),
    ]
    yield from arms(sleeve, [LINEN, LINEN, LINEN, SAGE, SAGE, SKIN, SKIN], SKIN, hand_size=0.88)
    yield from legs(LINEN, LEATHER, top=0.34)


def _basket() -> Iterator[Part]:
    handle = [
        (0, -0.22, -0.16, 0.014),
        (0, -0.06, -0.11, 0.014),
        (0, 0, 0, 0.014),
        (0, -0.06, 0.11, 0.014),
        (0, -0.22, 0.16, 0.014),
    ]
    weave = [(-0.38, 0.1), (-0.33, 0.135), (-0.29, 0.14), (-0.25, 0.16), (-0.22, 0.175), (-0.21, 0.15), (-0.24, 0)]
    parts = [tube(handle, TIMBER, 4), lathe(weave, [TIMBER, OCHRE, TIMBER, OCHRE, OCHRE, SAGE], 10).shaded(0.5, 0.9)]
    leaf = tube([(0, -0.24, 0.04, 0.01), (0, -0.16, 0.13, 0.045), (0, -0.15, 0.24, 0)], MINT, 4, flat=0.25, facing=Y)
    for i in range(7):
        berry = ball(0.035, PETAL if i % 2 else CRIMSON, 5, 3).moved(0, -0.17, 0.08)
        parts += [leaf.turned(yaw=51 * i + 20), berry.turned(yaw=51 * i)]
    for part in parts:
        yield part.moved(*HAND).on("hand.L")
