"""The imp: a small, grinning swarmer, mostly head, with a flame for the tip of its tail."""

from collections.abc import Iterator

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import lathe, patch, polygon, project, spike, stroke, tube, two_sided
from tools.art.kit.space import Y, Z
from tools.art.palette import BONE, EMBER, FLAME, PLUM, WINE

RIG = Rig(
    Joint("root", None, (0, 0.3, 0)),
    Joint("body", "root", (0, 0.28, 0)),
    Joint("head", "body", (0, 0.5, 0.02)),
    Joint("tail", "body", (0, 0.28, -0.1)),
    Joint("wing.L", "body", (0.04, 0.45, -0.09)),
    Joint("arm.L", "body", (0.11, 0.45, 0)),
    Joint("thigh.L", "body", (0.08, 0.27, 0)),
    Joint("shin.L", "thigh.L", (0.11, 0.16, 0.04)),
    Joint("foot.L", "shin.L", (0.11, 0.04, -0.02), bends=(0.2, 0, 1)),
)


def build() -> Model:
    return Model([*_head(), *_body(), *both_sides(*_limbs())], RIG, CLIPS)


def _head() -> Iterator[Part]:
    profile = [(0.46, 0, 0, 0.06), (0.515, 0.15, 0.135, 0.05), (0.63, 0.2, 0.17, 0.04), (0.74, 0.14, 0.13, 0.02)]
    skull = lathe([*profile, (0.785, 0, 0, 0.01)], PLUM).smooth().shaded(0.55, 1).on("head")
    yield skull
    grin = stroke(
        [(-0.115, 0.575, 0), (-0.06, 0.54, 0.014), (0, 0.535, 0.022), (0.06, 0.54, 0.014), (0.115, 0.575, 0)], EMBER
    )
    yield project(grin, skull, 0.008)
    eye = patch([(0.025, 0.63), (0.07, 0.6), (0.125, 0.625), (0.12, 0.69)], FLAME, bulge=0.01)
    fang = polygon([(0.03, 0.56, 0), (0.048, 0.515, 0), (0.07, 0.565, 0)], BONE)
    horn = tube([(0.09, 0.73, 0.05, 0.052), (0.17, 0.82, 0.05, 0.036), (0.14, 0.95, 0.01, 0)], BONE, 4, caps=False)
    ear = spike((0.16, 0.63, 0.02), (0.39, 0.72, -0.04), 0.075, WINE, flat=0.45)
    marks = [project(eye, skull, 0.016), project(fang, skull, 0.014)]
    yield from both_sides(*marks, horn.smooth().on("head"), ear.smooth().on("head"))


def _body() -> Iterator[Part]:
    trunk = lathe([(0.19, 0), (0.27, 0.135, 0.135, 0.01), (0.39, 0.125, 0.12), (0.52, 0.07)], PLUM, 6, caps=False)
    yield trunk.smooth().shaded(0.5, 1).painted(WINE, lambda centre, _: centre[2] > 0.07 and centre[1] < 0.4).on("body")
    tail = tube(
        [(0, 0.28, -0.09, 0.04), (0, 0.24, -0.27, 0.026), (0, 0.38, -0.38, 0.016)], PLUM, 3, facing=Y, caps=False
    )
    yield tail.smooth().shaded(0.6, 1).on("tail")
    yield tube([(0, 0.35, -0.37, 0), (0, 0.42, -0.39, 0.055), (0, 0.57, -0.38, 0)], EMBER, 4).smooth().on("tail")


def _limbs() -> Iterator[Part]:
    arm = [(0.09, 0.46, 0, 0.04), (0.2, 0.37, -0.02, 0.03), (0.235, 0.28, 0.045, 0.058), (0.24, 0.22, 0.08, 0)]
    yield tube(arm, PLUM, 4, caps=False).smooth().shaded(1, 0.6).on("arm.L")
    for x in (0.21, 0.265):
        yield spike((x, 0.275, 0.06), (x, 0.16, 0.14), 0.028, BONE).smooth().on("arm.L")

    leg = tube([(0.07, 0.3, 0, 0.07), (0.11, 0.16, 0.04, 0.048), (0.11, 0.03, -0.02, 0.03)], PLUM, 4, caps=False)
    yield leg.smooth().across({"foot.L": 0.04, "shin.L": 0.12, "thigh.L": 0.2})
    foot = tube([(0.11, 0.03, -0.06, 0), (0.11, 0.02, 0, 0.055), (0.12, 0.005, 0.14, 0)], PLUM, 3, flat=0.7, facing=Y)
    yield foot.smooth().on("foot.L")

    web = [(0.2, 0.6, -0.19), (0.4, 0.5, -0.25), (0.27, 0.47, -0.21), (0.24, 0.36, -0.19), (0.04, 0.43, -0.09)]
    yield from two_sided(polygon(web, WINE).smooth().shaded(1, 0.3, Z).on("wing.L"))


SCAMPER = Gait(speed=3.0, seconds=0.4, contact=0.22, lift=0.13)

STANCE = symmetric(
    {
        "body.move": (0, -0.02, 0),
        "body": (10, 0, 0),
        "head": (-14, 0, 0),
        "arm.L": (-20, 0, 6),
        "foot.L.at": (0.12, 0.04, 0),
    }
)


def _idle(phase: float) -> Pose:
    bob = wave(2 * phase)
    flutter = {
        "wing.L": (0, 18 * wave(2 * phase, 0.25), 10 * wave(2 * phase, 0.3)),
        "arm.L": (-20 + 8 * wave(2 * phase, 0.15), 0, 8),
    }
    return {
        **STANCE,
        **symmetric(flutter),
        "body.move": (0, -0.025 + 0.015 * bob, 0),
        "head": (-14, 14 * wave(phase, 0.25), 7 * wave(phase, 0.75)),
        "tail": (0, 30 * wave(phase, 0.25), 0),
    }


def _run(phase: float) -> Pose:
    left_ahead = wave(phase, 0.9)
    return {
        "body.move": (0, 0.035 * wave(2 * phase, 0.7) - 0.01, 0),
        "body": (24, 12 * left_ahead, 6 * wave(phase, 0.1)),
        "head": (-30 + 6 * wave(2 * phase, 0.3), -10 * left_ahead, 0),
        "tail": (-15, 28 * wave(phase, 0.2), 0),
        "arm.L": (-60 + 42 * left_ahead, 0, 18),
        "arm.R": (-60 - 42 * left_ahead, 0, -18),
        **symmetric({"wing.L": (0, 5 + 25 * wave(2 * phase), 22 * wave(2 * phase, 0.2))}),
        **SCAMPER.foot("foot.L", (0.1, 0.04, 0), phase),
        **SCAMPER.foot("foot.R", (-0.1, 0.04, 0), phase + 0.5),
    }


CROUCH = symmetric({"body.move": (0, -0.09, -0.05), "body": (24, 0, 0), "head": (-32, 0, 0), "arm.L": (45, 0, 30)})
LEAP = symmetric(
    {
        "root.move": (0, 0.3, 0.1),
        "body": (-16, 0, 0),
        "head": (4, 0, 0),
        "arm.L": (-150, 0, 35),
        "wing.L": (0, -20, 35),
        "foot.L.at": (0.14, 0.09, -0.08),
        "foot.L": (50, 0, 0),
    }
)
RAKE = symmetric(
    {
        "root.move": (0, 0.05, 0.34),
        "body": (42, 0, 0),
        "head": (-36, 0, 0),
        "arm.L": (-85, 0, -22),
        "wing.L": (0, 40, -10),
        "tail": (25, 0, 0),
    }
)
RECOIL = symmetric(
    {
        "body.move": (0, -0.03, -0.07),
        "body": (-26, 0, 8),
        "head": (-18, 0, 0),
        "arm.L": (-70, 0, 45),
        "tail": (35, 0, 0),
    }
)
SPRAWL = symmetric(
    {
        "root": (-88, 0, 0),
        "root.move": (0, -0.2, -0.25),
        "body": (0, 0, 0),
        "head": (5, 6, 10),
        "tail": (0, 100, 0),
        "wing.L": (0, -26, 0),
        "arm.L": (15, 0, 60),
        "foot.L.at": (0.18, 0.05, 0),
    }
)

ATTACK = keyed(STANCE, {0.24: CROUCH, 0.4: LEAP, 0.5: RAKE, 0.68: {**CROUCH, "root.move": (0, 0, 0.28)}})
DEATH = keyed(
    STANCE,
    {
        0.25: {**RECOIL, "root": (-35, 0, 0), "root.move": (0, 0.25, -0.1)},
        0.55: SPRAWL,
        0.7: {**SPRAWL, "root": (-100, 0, 0), "root.move": (0, -0.06, -0.25)},
        0.85: SPRAWL,
        1.0: SPRAWL,
    },
)

CLIPS = (
    Clip("idle", 1.6, _idle),
    Clip("run", SCAMPER.seconds, _run, rate=60),
    Clip("attack", 0.8, ATTACK),
    Clip("hit", 0.3, keyed(STANCE, {0.25: RECOIL})),
    Clip("death", 0.8, DEATH, tumbles=True),
)
