"""The child: ginger pigtails, freckles and a wooden sword. She cannot stand still."""

from collections.abc import Iterator

from tools.art.characters import face
from tools.art.characters.villager import HAND, RIG, SPINE, STANDING, Build, arched_brows, arms, legs, pleated, smile
from tools.art.kit.biped import running
from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Pose, symmetric
from tools.art.kit.shapes import block, lathe, oval, patch, polygon, project, tube
from tools.art.kit.space import Y
from tools.art.palette import CRIMSON, GINGER, LEATHER, LINEN, OCHRE, SAGE, SKIN, TIMBER

STANCE: Pose = {
    **STANDING,
    "head": (-8, 0, 0),
    "hand.L.at": (0.42, 0.74, 0.04),
    "hand.R.at": (-0.42, 0.84, 0.2),
    "hand.R": (-35, -25, 0),
}
IDLE = keyed(
    STANCE,
    {
        0.12: {"hips": (0, 16, 3), "head": (-10, 12, 9), "hair": (0, -10, 0), "hand.L.at": (0.42, 0.78, -0.16)},
        0.28: {"hips": (0, -16, -3), "head": (-10, -12, -9), "hair": (0, 10, 0), "hand.L.at": (0.38, 0.78, 0.2)},
        0.48: {"chest": (-10, -24, 0), "head": (0, 20, 0), "hand.R.at": (-0.55, 1.45, 0), "hand.R": (-110, -40, 0)},
        0.55: {
            "chest": (18, 20, 0),
            "head": (-16, -16, 0),
            "hips.move": (0, -0.1, 0.04),
            "hand.R.at": (-0.12, 0.85, 0.5),
            "hand.R": (12, 15, 0),
        },
        0.66: {
            "chest": (14, 24, 0),
            "head": (-16, -16, 0),
            "hips.move": (0, -0.08, 0.04),
            "hand.R.at": (-0.1, 0.82, 0.46),
            "hand.R": (18, 22, 0),
        },
        0.84: {"head": (-12, 0, 8)},
    },
)
CROUCH: Pose = {"hips.move": (0, -0.13, 0), "chest": (10, 0, 0), "head": (-18, 0, 0), "hair.move": (0, 0.02, 0)}
HOP: Pose = {
    **symmetric({"hand.L.at": (0.62, 1.36, 0.12), "foot.L.at": (0.16, 0.22, -0.08), "foot.L": (35, 14, 0)}),
    "root.move": (0, 0.17, 0),
    "hair.move": (0, -0.02, 0),
    "hand.R": (-70, -60, 0),
}
POINTING: Pose = {"chest": (0, 16, 0), "head": (-12, -10, 9), "hand.L.at": (0.66, 1.2, 0.2), "hand.L": (-90, 60, 0)}
TALK = keyed(
    STANCE,
    {
        0.08: CROUCH,
        0.16: HOP,
        0.24: CROUCH,
        0.32: HOP,
        0.4: CROUCH,
        0.6: POINTING,
        0.8: {**POINTING, "head": (-8, 24, 0)},
    },
)


STRIDE = Gait(speed=7.4, seconds=0.36, contact=0.17, lift=0.3)  # 5 m/s at her size


def _run(phase: float) -> Pose:
    swing = 0.3 * wave(phase, 0.92)
    hands = {"hand.L.at": (0.4, 0.9, 0.1 - swing), "hand.R.at": (-0.4, 0.9, 0.1 + swing), "hand.R": (-50, -25, 0)}
    return {**running(RIG, STRIDE, phase, lean=14, twist=10), **hands}


def build() -> Model:
    run = Clip("run", STRIDE.seconds, _run, rate=100)
    return Build(height=0.58, girth=0.68, head=0.92).model(_head(), [*_smock(), *_toy()], IDLE, TALK, run)


def _head() -> Iterator[Part]:
    head = face.skull(SKIN)
    yield from (head, *face.nose_and_ears(SKIN, nose=0.75), *face.round_eyes(head, LEATHER), *smile(head))
    yield from (*arched_brows(head, GINGER), face.scalp(GINGER), face.lock(GINGER, (0, 72), (4, 12), 0.075, 0))
    spots = ((0.055, 1.415), (0.078, 1.405), (0.094, 1.418))
    freckles = [project(polygon([(x + u, y + v, 0) for u, v in oval(0.006, 0.006, 4)], GINGER), head) for x, y in spots]
    pigtail = [
        (0.2, 1.62, -0.08, 0.03),
        (0.33, 1.66, -0.1, 0.085),
        (0.43, 1.56, -0.1, 0.085),
        (0.44, 1.44, -0.09, 0.045),
    ]
    yield from both_sides(
        *freckles,
        face.lock(GINGER, (12, 70), (36, 15), 0.075, 0.005),
        face.lock(GINGER, (45, 62), (68, -16), 0.07, 0.005),
        face.lock(GINGER, (175, 60), (105, 20), 0.09, 0),
        face.lock(GINGER, (178, 0), (110, 12), 0.09, 0),
        tube([*pigtail, (0.49, 1.35, -0.08, 0)], GINGER).smooth().shaded(0.5, 1).on("hair"),
        tube([(0.235, 1.63, -0.085, 0.075), (0.28, 1.645, -0.09, 0.078)], SAGE, 8).on("hair"),
    )


def _smock() -> Iterator[Part]:
    rows = [(0.42, 0.34, 0.29), (0.5, 0.32, 0.275), (0.8, 0.24, 0.2), (1.15, 0.2, 0.16), (1.3, 0.12, 0.11)]
    smock = pleated(lathe(rows, [LINEN, OCHRE, OCHRE, OCHRE], 16)).across(SPINE)
    yield smock
    pocket = patch([(-0.08, 0.76), (-0.07, 0.62), (0, 0.58), (0.07, 0.62), (0.08, 0.76), (0, 0.76)], SAGE)
    yield project(pocket, smock, 0.02).shaded(0.6, 1)
    yield lathe([(1.16, 0.17), (1.22, 0.22), (1.32, 0.17)], CRIMSON, 10).smooth().on("chest")
    yield tube([(0, 1.22, 0.19, 0.1), (0, 0.98, 0.21, 0)], CRIMSON, 4, flat=0.3).shaded(0.6, 1).on("chest")
    sleeve = [(-0.1, 0.05), (0.05, 0.09), (0.36, 0.088), (0.37, 0.056), (0.6, 0.056), (0.95, 0.048)]
    yield from arms(sleeve, [LINEN, LINEN, LINEN, SKIN, SKIN], SKIN, hand_size=1.2)
    yield from legs(SKIN, LEATHER, top=0.6)


def _toy() -> Iterator[Part]:
    blade = tube(
        [(0, 0, -0.12, 0.03), (0, 0, 0.1, 0.03), (0, 0, 0.12, 0.07), (0, 0, 0.56, 0.07), (0, 0, 0.68, 0)],
        TIMBER,
        4,
        facing=Y,
    )
    for part in (blade.scaled((0.45, 1, 1)).faceted().shaded(0.8, 1), block((0.06, 0.3, 0.05), LEATHER).moved(z=0.12)):
        yield part.moved(-HAND[0], HAND[1]).on("hand.R")
