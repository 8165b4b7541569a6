"""The smith: broad and bare-armed, with a ginger beard, a leather apron and a hammer on his shoulder."""

from collections.abc import Iterator

from tools.art.characters import face
from tools.art.characters.villager import HAND, SPINE, STANDING, Build, apron, arms, legs, smile
from tools.art.kit.gltf import Model
from tools.art.kit.motion import keyed
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Pose, symmetric
from tools.art.kit.shapes import ball, block, lathe, tube
from tools.art.kit.space import Y
from tools.art.palette import CHESTNUT, CRIMSON, GINGER, GOLD, IRON, LEATHER, LINEN, SAGE, STEEL, TAN, TIMBER

STANCE: Pose = {
    **STANDING,
    **symmetric({"foot.L.at": (0.17, 0.1, 0)}),
    "chest": (-4, 0, 0),
    "head": (4, 0, 0),
    "hand.L.at": (0.29, 0.84, 0.05),
    "hand.L": (0, 0, -60),
    "hand.R.at": (-0.3, 1.1, 0.25),
    "hand.R": (-142, 4, 0),
}
IDLE = keyed(
    STANCE,
    {
        0.2: {"hips": (0, 0, 3), "head": (2, 22, -3)},
        0.42: {"hips": (0, 0, 3), "head": (2, 18, -3)},
        0.56: {"hand.R.at": (-0.34, 1.14, 0.28), "hand.R": (-118, 10, 0)},
        0.64: {"hips.move": (0, -0.03, 0)},
        0.74: {"hand.R.at": (-0.34, 1.12, 0.28), "hand.R": (-124, 10, 0), "head": (4, -12, 0)},
        0.82: {"hips.move": (0, -0.03, 0), "head": (4, -12, 0)},
    },
)
LAUGHING: Pose = {"chest": (-13, 0, 0), "head": (-10, 0, 4), "hand.L.at": (0.16, 0.92, 0.25), "eyes.grow": (0, -0.1, 0)}
TALK = keyed(
    STANCE,
    {
        0.16: {"chest": (4, -10, 0), "head": (0, 10, 5), "hand.L.at": (0.34, 1.02, 0.4), "hand.L": (-90, 10, 0)},
        0.38: {"chest": (0, 8, 0), "head": (6, -8, 0), "hand.L.at": (0.58, 1.06, 0.22), "hand.L": (-90, 55, 0)},
        0.6: LAUGHING,
        0.68: {**LAUGHING, "chest": (-7, 0, 0), "hips.move": (0, -0.04, 0)},
        0.76: LAUGHING,
        0.84: {**LAUGHING, "chest": (-7, 0, 0), "hips.move": (0, -0.04, 0)},
    },
)


def build() -> Model:
    return Build(height=1.14, girth=1.36, head=1.02).model(_head(), [*_body(), *_hammer()], IDLE, TALK)


def _head() -> Iterator[Part]:
    head = face.skull(TAN)
    yield from (head, *face.nose_and_ears(TAN, nose=1.6), *face.stern_eyes(head, SAGE), *smile(head))
    kerchief = [(1.585, 0.228), (1.6, 0.24), (1.635, 0.232), (1.64, 0.22), (1.72, 0.165), (1.765, 0)]
    yield lathe(kerchief, CRIMSON, 14, 0.15).shaded(0.4, 0.9).turned(pitch=-9).moved(0, 0.012, 0.245).on("head")
    knot = tube([(0, 1.57, -0.22, 0.035), (0.07, 1.53, -0.29, 0.05), (0.12, 1.4, -0.3, 0)], CRIMSON, 4, flat=0.5)
    brow = tube([(0.035, 1.535, 0.213, 0.018), (0.11, 1.555, 0.2, 0.026), (0.185, 1.535, 0.15, 0.008)], GINGER, 4)
    whisker = [(0, 1.39, 0.225, 0.018), (0.07, 1.38, 0.225, 0.033), (0.15, 1.37, 0.2, 0.026), (0.21, 1.42, 0.18, 0)]
    chop = [(0.22, 1.56, 0.04, 0.02), (0.205, 1.4, 0.06, 0.05), (0.14, 1.29, 0.13, 0.085), (0.04, 1.2, 0.2, 0.06)]
    hairs = [brow.on("brows"), tube(whisker, GINGER, 5).on("head"), tube(chop, GINGER).on("head")]
    nape = (face.lock(GINGER, (yaw, 8), (yaw + 5, -36), 0.08, -0.01) for yaw in (115, 142, 168))
    yield from both_sides(knot.on("hair"), *nape, *(hair.smooth().shaded(0.5, 1) for hair in hairs))
    beard = [(0, 1.325, 0.14, 0.1), (0, 1.23, 0.2, 0.13), (0, 1.12, 0.27, 0.05), (0, 1.08, 0.285, 0.048)]
    braid = [(0, 1.04, 0.3, 0.06), (0, 0.95, 0.32, 0)]
    yield tube([*beard, *braid], [GINGER, GINGER, GOLD, GINGER, GINGER], 8, flat=0.8).shaded(0.6, 1).on("head")


def _body() -> Iterator[Part]:
    profile = [
        (0.42, 0.24, 0.19),
        (0.7, 0.22, 0.18, 0.01),
        (0.9, 0.215, 0.19, 0.02),
        (1.12, 0.25, 0.17),
        (1.23, 0.2, 0.13),
    ]
    trunk = lathe([*profile, (1.3, 0.08)], [CHESTNUT, CHESTNUT, LINEN, LINEN, LINEN], 12, 0.15)
    trunk = trunk.shaded(0.4, 0.9).across(SPINE)
    yield trunk.without(lambda centre, _: centre[1] < 0.69 and centre[2] < 0)
    yield ball((0.21, 0.14, 0.16), CHESTNUT, 8, 4).moved(y=0.7).on("hips")
    yield from _apron(trunk)
    sleeve = [
        (-0.12, 0.05),
        (0, 0.088),
        (0.17, 0.098),
        (0.18, 0.08),
        (0.32, 0.086),
        (0.5, 0.064),
        (0.66, 0.074),
        (0.67, 0.086),
        (0.92, 0.055),
    ]
    yield from arms(sleeve, [LINEN, LINEN, LINEN, TAN, TAN, TAN, LEATHER, LEATHER], LEATHER, hand_size=1.15)
    yield from legs(CHESTNUT, IRON)


def _apron(trunk: Part) -> Iterator[Part]:
    yield apron(trunk, [(0.42, 0.225), (0.7, 0.21), (0.9, 0.19), (0.98, 0.135), (1.12, 0.12)], LEATHER)
    strap = [(0.1, 1.1, 0.175, 0.022), (0.12, 1.245, 0.11, 0.022), (0.13, 1.28, 0, 0.022), (0.11, 1.24, -0.115, 0.022)]
    strap += [(0.07, 1.12, -0.175, 0.022), (-0.06, 0.88, -0.175, 0.022)]
    stud = ball(0.018, GOLD, 4, 2).moved(0.1, 1.09, 0.188)
    yield from both_sides(tube(strap, LEATHER, 4, flat=0.4).across(SPINE), stud.on("chest"))
    yield lathe([(0.81, 0.232, 0.215, 0.02), (0.88, 0.23, 0.215, 0.022)], CHESTNUT, 12, 0.15).shaded(0.6, 1).on("hips")
    yield block((0.08, 0.09, 0.02), STEEL, 0.008).moved(0, 0.845, 0.238).on("hips")
    yield block((0.17, 0.13, 0.025), TIMBER, 0.008).moved(0, 0.62, 0.212).on("hips")
    for x in (-0.04, 0.03):
        yield tube([(x, 0.66, 0.212, 0.01), (1.6 * x, 0.77, 0.222, 0.012)], STEEL, 4).on("hips")


def _hammer() -> Iterator[Part]:
    haft = tube([(0, 0, -0.1, 0.018), (0, 0, 0.46, 0.02)], TIMBER, facing=Y)
    for part in (haft, block((0.1, 0.24, 0.11), STEEL, 0.016).shaded(0.1, 0.6).moved(z=0.42)):
        yield part.moved(-HAND[0], HAND[1]).on("hand.R")
