"""The brute: a hunched ogre of cooling lava, with ram's horns and boulders for fists."""

from collections.abc import Iterator

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import ball, boulder, lathe, polygon, project, spike, stroke, tube
from tools.art.kit.space import Y, Z
from tools.art.palette import ASH, BASALT, BONE, EMBER, FLAME, WINE

RIG = Rig(
    Joint("root", None, (0, 0.9, 0)),
    Joint("hips", "root", (0, 0.85, 0)),
    Joint("chest", "hips", (0, 1.15, 0)),
    Joint("head", "chest", (0, 1.85, 0.35)),
    Joint("arm.L", "chest", (0.66, 1.78, 0.05)),
    Joint("forearm.L", "arm.L", (0.9, 1.25, 0)),
    Joint("hand.L", "forearm.L", (0.98, 0.72, 0.14), bends=(0.4, 0, -1)),
    Joint("thigh.L", "hips", (0.26, 0.82, 0)),
    Joint("shin.L", "thigh.L", (0.34, 0.48, 0.06)),
    Joint("foot.L", "shin.L", (0.36, 0.14, 0), bends=(0.3, 0, 1)),
)


def build() -> Model:
    random = np.random.default_rng(3)
    return Model([*_head(), *_trunk(), *both_sides(*_arm(random), *_leg())], RIG, CLIPS)


def _head() -> Iterator[Part]:
    skull = ball((0.25, 0.24, 0.26), BASALT, 8, 4, 0.3).moved(0, 1.98, 0.5).shaded(0.6, 1).on("head")
    yield skull
    jaw = lathe([(1.66, 0.17, 0.16, 0.58), (1.84, 0.29, 0.27, 0.57)], ASH, 6).creased(40).shaded(0.2, 0.7)
    yield jaw.painted(EMBER, lambda _, normal: normal[1] > 0.9).on("head")
    eye = polygon([(0.04, 1.965, 0), (0.14, 1.95, 0), (0.18, 2.04, 0), (0.04, 2.0, 0)], FLAME)
    brow = tube([(0, 2.02, 0.76, 0.04), (0.22, 2.1, 0.68, 0.06)], ASH, 3)
    horn = [(0.16, 2.08, 0.48, 0.11), (0.42, 2.14, 0.5, 0.1), (0.56, 2.32, 0.6, 0.07), (0.46, 2.58, 0.7, 0)]
    tusk = spike((0.17, 1.82, 0.71), (0.25, 2.02, 0.82), 0.055, BONE)
    features = [brow, tube(horn, BONE, 5, caps=False).smooth(), tusk]
    yield from both_sides(project(eye, skull, 0.02), *(feature.on("head") for feature in features))


def _trunk() -> Iterator[Part]:
    profile = [
        (0.85, 0.38, 0.32),
        (1.15, 0.48, 0.43, 0.06),
        (1.5, 0.62, 0.47, 0.04),
        (1.88, 0.64, 0.45),
        (2.14, 0.3, 0.26),
    ]
    trunk = lathe([*profile, (2.2, 0)], BASALT, caps=False).creased(35).shaded(0.45, 1)
    trunk = trunk.across({"hips": 0.9, "chest": 1.35})
    yield trunk
    heart = polygon([(0, 1.5, 0), (-0.13, 1.37, 0), (0, 1.16, 0)], FLAME)
    cracks = [
        stroke([(0.06, 1.38, 0.035), (0.25, 1.5, 0.03), (0.36, 1.46, 0.022), (0.5, 1.66, 0)], EMBER),
        stroke([(0.04, 1.3, 0.03), (0.2, 1.2, 0.026), (0.22, 1.08, 0.018), (0.33, 1, 0)], EMBER),
    ]
    yield from both_sides(project(heart, trunk, 0.03), *(project(crack, trunk, 0.02) for crack in cracks))
    scar = stroke(
        [(0, 1.15, 0.03), (0.14, 1.36, 0.035), (0.12, 1.5, 0.035), (0.34, 1.68, 0.025), (0.4, 1.88, 0)], EMBER
    )
    yield from both_sides(project(scar, trunk, 0.02, -Z))
    for y, z, size in ((2.1, 0, 0.5), (1.95, -0.27, 0.55), (1.65, -0.38, 0.4)):
        yield spike((0, y, z), (0, y + 0.85 * size, z - 0.6 * size), 0.3 * size, EMBER, 4).on("chest")

    yield lathe([(0.55, 0.44, 0.36), (0.9, 0.44, 0.38)], WINE, caps=False).shaded(0.1, 0.6).on("hips")
    yield lathe([(0.86, 0.47, 0.41), (1, 0.48, 0.42, 0.02)], ASH).creased(35).shaded(0.2, 0.6).on("hips")


def _arm(random: np.random.Generator) -> Iterator[Part]:
    yield boulder((0.38, 0.32, 0.38), ASH, random, 14).shaded(0.1, 0.7).moved(0.72, 1.9, 0.03).on("arm.L")
    yield spike((0.78, 2.1, 0), (0.98, 2.5, -0.08), 0.13, BONE, 4).on("arm.L")
    yield spike((0.98, 1.96, 0), (1.3, 2.14, -0.04), 0.1, BONE, 4).on("arm.L")
    path = [(0.68, 1.78, 0.04, 0.24), (0.88, 1.3, 0, 0.18), (0.94, 1.05, 0.05, 0.26), (0.97, 0.9, 0.09, 0.22)]
    arm = tube([*path, (0.98, 0.76, 0.12, 0.17)], [BASALT, BASALT, BASALT, EMBER], caps=False)
    yield arm.creased(50).shaded(0.9, 0.6).across({"forearm.L": 1.15, "arm.L": 1.45})
    yield boulder((0.31, 0.29, 0.32), BASALT, random, 16).shaded(0.5, 1).moved(0.99, 0.58, 0.17).on("hand.L")


def _leg() -> Iterator[Part]:
    leg = tube([(0.24, 0.85, 0, 0.2), (0.34, 0.48, 0.06, 0.19), (0.36, 0.12, 0, 0.15)], BASALT, caps=False)
    yield leg.across({"foot.L": 0.12, "shin.L": 0.38, "thigh.L": 0.58})
    yield lathe([(0, 0.23, 0.29, 0.08), (0.2, 0.16, 0.19, 0.02)], BASALT, 6).creased(35).moved(0.36).on("foot.L")
    for x in (0.27, 0.45):
        toe = tube([(x, 0.04, 0.22, 0.07), (x, 0.01, 0.42, 0)], BONE, 3, facing=Y, caps=False)
        yield toe.on("foot.L")


TRUDGE = Gait(speed=2.2, seconds=0.9, contact=0.38, lift=0.24, kick=22)

STANCE = symmetric(
    {
        "hips.move": (0, -0.05, 0),
        "chest": (10, 0, 0),
        "head": (-10, 0, 0),
        "hand.L.at": (1, 0.72, 0.3),
        "foot.L.at": (0.4, 0.14, 0),
        "foot.L": (0, 14, 0),
    }
)


def _idle(phase: float) -> Pose:
    return {
        **STANCE,
        **symmetric({"hand.L.at": (1 + 0.03 * wave(phase, 0.15), 0.72 + 0.05 * wave(phase, 0.15), 0.3)}),
        "hips.move": (0, -0.05 + 0.025 * wave(phase), 0),
        "chest": (10 - 3 * wave(phase, 0.1), 0, 0),
        "head": (-10 + 3 * wave(phase, 0.2), 10 * wave(phase, 0.3), 0),
    }


def _run(phase: float) -> Pose:
    left_ahead = wave(phase, 0.95)
    return {
        "hips.move": (0.08 * wave(phase, 0.2), -0.1 + 0.05 * wave(2 * phase, 0.8), 0),
        "hips": (6, -9 * left_ahead, 0),
        "chest": (12, 22 * left_ahead, -6 * wave(phase, 0.25)),
        "head": (-16 + 4 * wave(2 * phase, 0.4), -11 * left_ahead, 0),
        "hand.L.at": (1, 0.8 - 0.1 * left_ahead, 0.35 - 0.5 * left_ahead),
        "hand.R.at": (-1, 0.8 + 0.1 * left_ahead, 0.35 + 0.5 * left_ahead),
        "hand.L": (-25 + 25 * left_ahead, 0, 0),
        "hand.R": (-25 - 25 * left_ahead, 0, 0),
        **TRUDGE.foot("foot.L", (0.36, 0.14, 0), phase),
        **TRUDGE.foot("foot.R", (-0.36, 0.14, 0), phase + 0.5),
    }


def _fists(x: float, y: float, z: float, pitch: float) -> Pose:
    return symmetric({"hand.L.at": (x, y, z), "hand.L": (pitch, 0, 0)})


REARED: Pose = {**_fists(0.5, 2.7, 0.2, -170), "hips.move": (0, 0, -0.1), "chest": (-24, 0, 0), "head": (6, 0, 0)}
SLAMMED: Pose = {
    **_fists(0.36, 0.4, 1.35, -45),
    "hips.move": (0, -0.26, 0.16),
    "hips": (16, 0, 0),
    "chest": (40, 0, 0),
    "head": (-38, 0, 0),
}
ROCKED: Pose = {
    **_fists(1.15, 1, 0.35, -40),
    "hips.move": (0, -0.06, -0.12),
    "chest": (-10, 10, 0),
    "head": (-22, 0, 8),
}
PRONE: Pose = {
    **_fists(1.25, 1.75, 0.3, -150),
    **symmetric({"foot.L.at": (0.45, 0.2, 0.3), "foot.L": (50, 0, 0)}),
    "root": (84, 0, 0),
    "root.move": (0, -0.42, 0.45),
    "chest": (0, 0, 0),
    "head": (-62, 18, 0),
    "head.move": (0, 0.12, -0.16),
}

ATTACK = keyed(
    STANCE,
    {
        0.15: {**_fists(0.95, 1.6, 0.9, -90), "chest": (0, 0, 0)},
        0.32: REARED,
        0.4: {**REARED, "chest": (-28, 0, 0)},
        0.455: {**_fists(0.42, 1.85, 1.4, -110), "chest": (14, 0, 0)},
        0.5: SLAMMED,
        0.58: {**SLAMMED, "hips.move": (0, -0.31, 0.16)},
        0.72: SLAMMED,
    },
)
DEATH = keyed(
    STANCE,
    {
        0.15: ROCKED,
        0.42: {**_fists(0.95, 0.42, 0.5, -10), "hips.move": (0, -0.34, 0), "chest": (22, 0, 6), "head": (14, 0, 0)},
        0.7: PRONE,
        0.79: {**PRONE, "root": (78, 0, 0), "root.move": (0, -0.3, 0.45)},
        0.9: PRONE,
        1.0: PRONE,
    },
)

CLIPS = (
    Clip("idle", 2.4, _idle),
    Clip("run", TRUDGE.seconds, _run),
    Clip("attack", 1.4, ATTACK),
    Clip("hit", 0.4, keyed(STANCE, {0.25: ROCKED})),
    Clip("death", 1.4, DEATH, tumbles=True),
)
