"""The elder: stooped, bald and mostly beard, in a heather robe, with the village's flame on his staff."""

from collections.abc import Iterator

from tools.art.characters import face
from tools.art.characters.villager import HAND, SPINE, STANDING, Build, apron, arms, legs, pleated, smile
from tools.art.kit.gltf import Model
from tools.art.kit.motion import keyed
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Pose
from tools.art.kit.shapes import lathe, project, stroke, tube
from tools.art.palette import BARK, FLAME, GOLD, HEATHER, INK, LEATHER, LINEN, OCHRE, SKIN, TAN

STANCE: Pose = {
    **STANDING,
    "chest": (13, 0, 0),
    "head": (-14, 0, 0),
    "hand.R.at": (-0.42, 0.98, 0.3),
    "hand.L.at": (0.27, 0.8, 0.26),
    "hand.L": (-70, -40, 0),
}
STROKING: Pose = {"head": (-20, 12, 4), "hand.L": (-110, -60, 0)}
IDLE = keyed(
    STANCE,
    {
        0.2: {**STROKING, "hand.L.at": (0.1, 1.2, 0.38)},
        0.36: {**STROKING, "hand.L.at": (0.08, 1, 0.38)},
        0.5: {**STROKING, "hand.L.at": (0.1, 1.2, 0.4)},
        0.68: {**STROKING, "hand.L.at": (0.08, 1, 0.38)},
    },
)
TALK = keyed(
    STANCE,
    {
        0.18: {"chest": (4, 8, 0), "head": (-10, -8, -6), "hand.L.at": (0.42, 1.36, 0.28), "hand.L": (-170, 0, 0)},
        0.36: {"chest": (16, 0, 0), "hand.L.at": (0.34, 1.2, 0.42), "hand.L": (-140, 0, 0)},
        0.66: {"chest": (8, 10, 0), "head": (-12, 14, 0), "hand.L.at": (0.6, 1.04, 0.24), "hand.L": (-90, 50, 0)},
        0.82: {"head": (-4, 0, 0), "hand.L.at": (0.48, 0.94, 0.34), "hand.L": (-90, 20, 0)},
    },
)


def build() -> Model:
    return Build(height=0.92).model(_head(), [*_robe(), *_staff()], IDLE, TALK)


def _head() -> Iterator[Part]:
    head = face.skull(SKIN)
    yield from (head, *face.nose_and_ears(SKIN, nose=1.8), *smile(head))
    pate = lathe([(1.65, 0.19), (1.71, 0.135), (1.74, 0.06), (1.745, 0)], SKIN, 14, 0.15, caps=False)
    yield pate.shaded(1, 1).on("head")
    for y in (1.6, 1.625):
        wrinkle = stroke([(-0.07, y, 0), (0, y + 0.006, 0.004), (0.07, y, 0)], TAN)
        yield project(wrinkle, head).shaded(1, 1)
    eye = stroke([(0.055, 1.465, 0.003), (0.08, 1.484, 0.008), (0.115, 1.484, 0.008), (0.148, 1.46, 0.002)], INK)
    brow = tube(
        [(0.035, 1.545, 0.21, 0.015), (0.1, 1.555, 0.21, 0.033), (0.18, 1.53, 0.17, 0.026), (0.25, 1.46, 0.14, 0)],
        LINEN,
        5,
    )
    whisker = tube(
        [(0, 1.395, 0.225, 0.018), (0.07, 1.385, 0.225, 0.034), (0.14, 1.33, 0.21, 0.028), (0.16, 1.24, 0.22, 0)],
        LINEN,
        5,
    )
    chop = tube(
        [(0.21, 1.44, 0.05, 0.02), (0.17, 1.32, 0.1, 0.07), (0.11, 1.2, 0.19, 0.07), (0.08, 1.04, 0.24, 0)], LINEN
    )
    fringe = (face.lock(LINEN, (yaw, 20), (yaw + 10, -28), 0.075, 0.04) for yaw in (102, 130, 160))
    hairs = [brow.on("brows"), whisker.on("head"), chop.on("head")]
    yield from both_sides(project(eye, head, 0.006), *fringe, *(hair.smooth().shaded(0.8, 1.2) for hair in hairs))
    beard = [(0, 1.325, 0.13, 0.1), (0, 1.22, 0.19, 0.135), (0, 1.06, 0.25, 0.09), (0, 0.86, 0.27, 0)]
    yield tube(beard, LINEN, 8, flat=0.65).shaded(0.7, 1.1).on("head")


def _robe() -> Iterator[Part]:
    skirt = lathe(
        [(0.07, 0.32, 0.27), (0.14, 0.31, 0.26), (0.5, 0.26, 0.22), (0.82, 0.2, 0.17)], [OCHRE, HEATHER, HEATHER], 16
    )
    skirt = pleated(skirt).on("hips")
    yield from (skirt, apron(skirt, [(0.14, 0.08), (0.5, 0.065), (0.8, 0.05)], LINEN))
    yield lathe([(0.8, 0.195, 0.165), (1.05, 0.21, 0.17), (1.22, 0.17, 0.14)], HEATHER, 12).across(SPINE)
    yield lathe([(0.77, 0.21, 0.18), (0.81, 0.225, 0.195), (0.87, 0.205, 0.175)], OCHRE, 12).on("hips")
    mantle = [(1.03, 0.33, 0.22), (1.07, 0.33, 0.22), (1.2, 0.27, 0.19), (1.3, 0.13, 0.13)]
    yield pleated(lathe(mantle, [LINEN, OCHRE, OCHRE], 16), 0.2).on("chest")
    yield from arms([(0, 0.06), (0.5, 0.075), (0.78, 0.105), (0.86, 0.11)], [HEATHER, HEATHER, OCHRE], SKIN)
    yield from legs(HEATHER, LEATHER, top=0.3)


def _staff() -> Iterator[Part]:
    wood = [
        (0, -0.98, 0, 0.02),
        (0.015, -0.4, 0, 0.026),
        (0, 0, 0, 0.026),
        (-0.02, 0.45, 0, 0.03),
        (0.02, 0.7, 0, 0.036),
    ]
    crook = [(-0.02, 0.88, 0, 0.04), (-0.14, 0.95, 0, 0.036), (-0.24, 0.88, 0, 0.028), (-0.22, 0.79, 0, 0.012)]
    lamp = lathe([(0.54, 0.05), (0.57, 0.075), (0.7, 0.085), (0.71, 0.105), (0.8, 0)], [GOLD, FLAME, GOLD, GOLD], 6)
    for part in (tube([*wood, *crook], BARK).smooth().shaded(0.6, 1), lamp.creased(30).moved(-0.22)):
        yield part.moved(-HAND[0], HAND[1], 0.01).on("hand.R")
