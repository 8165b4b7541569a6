"""The cinder wolf: lean and fast, with an ashen ruff and a spine that smoulders."""

from collections.abc import Iterator

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import polygon, project, spike, tube
from tools.art.kit.space import Y, Z
from tools.art.palette import ASH, BONE, EMBER, FLAME, SLATE

RIG = Rig(
    Joint("root", None, (0, 0.55, 0)),
    Joint("chest", "root", (0, 0.62, 0.05)),
    Joint("hips", "root", (0, 0.62, -0.1)),
    Joint("head", "chest", (0, 0.74, 0.44)),
    Joint("jaw", "head", (0, 0.7, 0.6)),
    Joint("tail", "hips", (0, 0.67, -0.52)),
    Joint("arm.L", "chest", (0.14, 0.58, 0.26)),
    Joint("forearm.L", "arm.L", (0.15, 0.32, 0.2)),
    Joint("hand.L", "forearm.L", (0.15, 0.06, 0.26), bends=(0, 0, -1)),
    Joint("thigh.L", "hips", (0.11, 0.6, -0.4)),
    Joint("shin.L", "thigh.L", (0.15, 0.36, -0.33)),
    Joint("foot.L", "shin.L", (0.15, 0.06, -0.48), bends=(0, 0, 1)),
)


def build() -> Model:
    return Model([*_head(), *_body(), *both_sides(*_legs())], RIG, CLIPS)


def _head() -> Iterator[Part]:
    path = [(0, 0.77, 0.42, 0.13), (0, 0.79, 0.58, 0.18), (0, 0.765, 0.72, 0.1), (0, 0.745, 0.92, 0.055)]
    skull = tube(path, SLATE, 6, flat=0.82, facing=Y).shaded(0.55, 1).on("head")
    yield skull
    jaw = tube([(0, 0.69, 0.56, 0.1), (0, 0.675, 0.87, 0.045)], ASH, 3, flat=0.6, facing=-Y)
    yield jaw.painted(EMBER, lambda _, normal: normal[1] > 0.8).on("jaw")
    eye = polygon([(0.035, 0.835, 0), (0.1, 0.82, 0), (0.128, 0.86, 0), (0.11, 0.875, 0)], FLAME)
    yield from both_sides(
        project(eye, skull, 0.02),
        spike((0.095, 0.87, 0.55), (0.16, 1.09, 0.49), 0.075, SLATE, flat=0.7).on("head"),
        spike((0.1, 0.75, 0.6), (0.29, 0.7, 0.45), 0.085, ASH).smooth().on("head"),
        spike((0.04, 0.73, 0.86), (0.048, 0.64, 0.87), 0.02, BONE).smooth().on("head"),
    )


def _body() -> Iterator[Part]:
    spine = {"hips": -0.25, "chest": 0.1}
    path = [(0, 0.63, -0.58, 0), (0, 0.62, -0.45, 0.15), (0, 0.64, -0.18, 0.125), (0, 0.61, 0.16, 0.2)]
    yield tube(path, SLATE, 6, flat=1.1, facing=Y, caps=False).smooth().shaded(0.4, 1).across(spine, Z)

    ruff = tube([(0, 0.63, 0.1, 0.2), (0, 0.67, 0.28, 0.27), (0, 0.77, 0.52, 0.14)], ASH, 6, facing=Y, caps=False)
    yield ruff.smooth().shaded(0.2, 0.9).across({"chest": 0.38, "head": 0.6}, Z)
    tufts = [
        spike((0.1, 0.8, 0.3), (0.2, 0.9, -0.04), 0.12, ASH),
        spike((0.16, 0.64, 0.3), (0.32, 0.62, 0), 0.12, ASH),
    ]
    yield from (tuft.smooth().on("chest") for tuft in both_sides(*tufts))
    yield spike((0, 0.56, 0.38), (0, 0.3, 0.3), 0.12, ASH).smooth().on("chest")
    for z, y, size in ((0.3, 0.89, 0.22), (0.1, 0.82, 0.22), (-0.1, 0.76, 0.18), (-0.3, 0.74, 0.13)):
        yield spike((0, y, z), (0, y + size, z - 0.8 * size), 0.4 * size, EMBER).smooth().across(spine, Z)

    brush = [(0, 0.68, -0.5, 0.04), (0, 0.67, -0.72, 0.1), (0, 0.66, -0.88, 0.085), (0, 0.72, -1.1, 0)]
    yield tube(brush, [SLATE, SLATE, EMBER], 4, facing=Y, caps=False).smooth().shaded(0.5, 1, -Z).on("tail")


def _legs() -> Iterator[Part]:
    front = tube([(0.12, 0.62, 0.26, 0.11), (0.15, 0.32, 0.2, 0.06), (0.15, 0.04, 0.26, 0.042)], SLATE, 4, caps=False)
    yield front.smooth().across({"hand.L": 0.04, "forearm.L": 0.24, "arm.L": 0.4})
    hind = [(0.07, 0.68, -0.42, 0.11), (0.14, 0.4, -0.35, 0.1), (0.15, 0.24, -0.49, 0.048), (0.15, 0.04, -0.48, 0.04)]
    yield tube(hind, SLATE, 4, caps=False).smooth().across({"foot.L": 0.04, "shin.L": 0.28, "thigh.L": 0.46})
    paw = tube([(0, 0.04, -0.07, 0), (0, 0.028, 0.04, 0.078), (0, 0.01, 0.15, 0)], ASH, 3, flat=0.7, facing=Y).smooth()
    yield paw.moved(0.15, 0, 0.26).on("hand.L")
    yield paw.moved(0.15, 0, -0.48).on("foot.L")


GALLOP = Gait(speed=5.5, seconds=0.45, contact=0.22, lift=0.2)

STANCE = symmetric(
    {
        "chest.move": (0, -0.02, 0),
        "head": (6, 0, 0),
        "tail": (-14, 0, 0),
        "hand.L.at": (0.16, 0.06, 0.28),
        "foot.L.at": (0.16, 0.06, -0.48),
    }
)


def _idle(phase: float) -> Pose:
    return {
        **STANCE,
        "chest.move": (0, -0.025 + 0.012 * wave(2 * phase), 0),
        "head": (6 + 2 * wave(2 * phase, 0.2), 14 * wave(phase, 0.25), 0),
        "jaw": (10 + 5 * wave(4 * phase), 0, 0),
        "tail": (-14, 18 * wave(2 * phase, 0.25), 0),
    }


def _run(phase: float) -> Pose:
    """The hind feet push off at phase 0, and the fore feet catch the leap half a cycle later."""
    stretch = wave(phase, 0.38)
    return {
        "chest.move": (0, -0.05 + 0.06 * wave(phase, 0.2), 0.03 * stretch),
        "chest": (9 * wave(phase, 0.65), 0, 0),
        "hips.move": (0, -0.03 + 0.05 * wave(phase, 0.6), -0.03 * stretch),
        "hips": (14 * wave(phase, 0.48), 0, 0),
        "head": (10 - 8 * wave(phase, 0.7), 0, 0),
        "jaw": (16 + 8 * stretch, 0, 0),
        "tail": (8 + 20 * wave(phase, 0.75), 0, 0),
        **GALLOP.foot("foot.L", (0.16, 0.06, -0.42), phase),
        **GALLOP.foot("foot.R", (-0.16, 0.06, -0.42), phase - 0.09),
        **GALLOP.foot("hand.L", (0.11, 0.06, 0.28), phase - 0.56),
        **GALLOP.foot("hand.R", (-0.11, 0.06, 0.28), phase - 0.47),
    }


COIL: Pose = {
    "chest.move": (0, -0.17, -0.14),
    "chest": (12, 0, 0),
    "hips.move": (0, -0.08, -0.12),
    "head": (-10, 0, 0),
    "jaw": (14, 0, 0),
    "tail": (35, 0, 0),
}
POUNCE = symmetric(
    {
        "root": (-16, 0, 0),
        "root.move": (0, 0.2, 0.25),
        "head": (-6, 0, 0),
        "jaw": (48, 0, 0),
        "hand.L.at": (0.2, 0.34, 0.66),
        "foot.L.at": (0.16, 0.1, -0.72),
        "foot.L": (50, 0, 0),
    }
)
BITE = symmetric({"root.move": (0, 0.02, 0.5), "chest": (8, 0, 0), "head": (8, 0, 14), "hand.L.at": (0.2, 0.06, 0.46)})
FLINCH: Pose = {
    "chest.move": (0, 0, -0.12),
    "chest": (-14, 14, 0),
    "hips.move": (0, -0.1, -0.1),
    "head": (-20, 22, 0),
    "jaw": (30, 0, 0),
    "tail": (-45, 0, 0),
}
ON_ITS_SIDE: Pose = {
    "root": (0, 0, 86),
    "root.move": (0, -0.34, -0.1),
    "head": (14, -10, 0),
    "jaw": (22, 0, 0),
    "tail": (-20, 14, 0),
    "hand.L.at": (-0.08, 0.12, 0.46),
    "hand.R.at": (-0.2, 0.14, 0.2),
    "foot.L.at": (-0.08, 0.14, -0.62),
}

ATTACK = keyed(STANCE, {0.28: COIL, 0.42: POUNCE, 0.5: BITE, 0.66: {**BITE, "head": (14, 0, -16)}})
DEATH = keyed(
    STANCE,
    {
        0.22: {**FLINCH, "root": (-14, 0, 12), "root.move": (0, 0.15, -0.06)},
        0.55: ON_ITS_SIDE,
        0.7: {**ON_ITS_SIDE, "root": (0, 0, 102), "root.move": (0, -0.22, -0.1)},
        0.87: ON_ITS_SIDE,
        1.0: ON_ITS_SIDE,
    },
)

CLIPS = (
    Clip("idle", 2.0, _idle),
    Clip("run", GALLOP.seconds, _run, rate=60),
    Clip("attack", 0.8, ATTACK),
    Clip("hit", 0.3, keyed(STANCE, {0.25: FLINCH})),
    Clip("death", 0.9, DEATH, tumbles=True),
)
