"""The guard: an empty suit of iron with a fire inside. Its tower shield covers the front, and its back is bare."""

from collections.abc import Iterator

from tools.art.kit.biped import biped, draped, running
from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Pose, symmetric
from tools.art.kit.shapes import ball, lathe, plate, polygon, project, spike, stroke, tube
from tools.art.kit.space import Z
from tools.art.palette import ASH, BONE, BRONZE, EMBER, FLAME, LEATHER, SLATE, WINE

FIST = (0.54, 0.66, 0)

RIG = biped(hip=(0.16, 0.68, 0), ankle=(0.2, 0.1, 0), shoulder=(0.38, 1.26, 0), hand=FIST, neck=(0, 1.36, 0.02))


def build() -> Model:
    return Model([*_helm(), *_trunk(), *both_sides(*_limbs()), *_shield(), *_mace()], RIG, CLIPS)


def _helm() -> Iterator[Part]:
    profile = [(1.33, 0.21, 0.23, 0.04), (1.62, 0.21, 0.24, 0.03), (1.68, 0.205, 0.225, 0.03), (1.82, 0, 0, 0.02)]
    helm = lathe(profile, [ASH, BRONZE, ASH], 8, caps=False).creased(30).shaded(0.2, 0.75).on("head")
    yield helm
    slit = polygon([(0, 1.555, 0), (0, 1.5, 0), (0.14, 1.545, 0), (0.14, 1.595, 0)], FLAME)
    breath = polygon([(0, 1.5, 0), (0, 1.36, 0), (0.03, 1.51, 0)], EMBER)
    horn = tube([(0.18, 1.62, 0.03, 0.06), (0.36, 1.7, 0.05, 0.048), (0.38, 1.95, 0.1, 0)], BONE, 4, caps=False)
    yield from both_sides(project(slit, helm, 0.008), project(breath, helm, 0.008), horn.smooth().on("head"))
    plume = [(0, 1.76, 0.06, 0.03), (0, 1.93, -0.04, 0.1), (0, 1.88, -0.26, 0.1), (0, 1.6, -0.38, 0)]
    yield tube(plume, WINE, 4, caps=False).scaled((0.6, 1, 1)).shaded(0.4, 1).on("head")


def _trunk() -> Iterator[Part]:
    profile = [(0.42, 0.4, 0.3), (0.72, 0.3, 0.22), (0.83, 0.29, 0.22), (1.15, 0.39, 0.29), (1.38, 0.24, 0.2)]
    trunk = lathe(profile, [WINE, BRONZE, SLATE, SLATE]).creased(35).shaded(0.25, 1)
    trunk = draped(trunk, hem=0.35, waist=0.76, chest=1)
    yield trunk
    vents = [
        stroke([(0.02, y, 0.024), (reach, y + 0.06, 0.01)], EMBER)
        for y, reach in ((0.9, 0.16), (0.99, 0.21), (1.08, 0.25))
    ]
    yield from both_sides(*(project(vent, trunk, 0.014, -Z) for vent in vents))


def _limbs() -> Iterator[Part]:
    pauldron = lathe([(-0.07, 0.22), (-0.02, 0.22), (0.12, 0.14), (0.16, 0)], [BRONZE, ASH, ASH], 6).creased(35)
    for part in (pauldron.shaded(0.3, 0.7), spike((0, 0.12, 0), (0, 0.34, 0), 0.06, BONE)):
        yield part.turned(roll=-35).moved(0.42, 1.27).on("arm.L")
    arm = tube([(0.38, 1.26, 0, 0.08), (0.46, 0.96, 0, 0.11), (0.525, 0.72, 0, 0.075)], SLATE, 5, caps=False)
    yield arm.shaded(1, 0.6).across({"forearm.L": 0.9, "arm.L": 1.02})
    yield ball(0.115, ASH, 5, 3).moved(*FIST).shaded(0.2, 0.6).on("hand.L")
    leg = lathe([(0.08, 0.09), (0.39, 0.125), (0.6, 0.07)], [ASH, SLATE], 5, caps=False).moved(0.185)
    yield leg.shaded(0.2, 0.7).across({"foot.L": 0.08, "shin.L": 0.32, "thigh.L": 0.46})
    yield lathe([(0, 0.14, 0.22, 0.07), (0.16, 0.09, 0.1)], SLATE, 5).creased(35).shaded(0.5, 1).moved(0.2).on("foot.L")


def _shield() -> Iterator[Part]:
    half = [(0.36, -0.56), (0.46, 0.36), (0.3, 0.52)]
    outline = [(0, -0.7), *half, (0, 0.46), *[(-x, y) for x, y in reversed(half)]]
    layers = [(0, 1), (0.06, 0.97), (0.05, 0.84), (0.14, 0)]
    board = plate(outline, layers, [BRONZE, BRONZE, SLATE]).shaded(0.5, 1)
    board = board.painted(LEATHER, lambda _, normal: normal[2] < -0.9)
    eye = polygon([(0.08, 0.1, 0), (0.2, 0.12, 0), (0.29, 0.28, 0)], FLAME)
    maw = stroke([(0, -0.3, 0.04), (0.09, -0.2, 0.04), (0.16, -0.3, 0.035), (0.26, -0.12, 0)], EMBER)
    boss = spike((0, 0, 0.1), (0, 0, 0.34), 0.085, BONE, 4)
    for part in (board, boss, *both_sides(project(eye, board, 0.012), project(maw, board, 0.014))):
        yield part.moved(FIST[0], FIST[1], 0.1).on("hand.L")


def _mace() -> Iterator[Part]:
    haft = lathe([(-0.16, 0.03), (0.55, 0.035)], LEATHER, 4)
    head = lathe([(0.48, 0), (0.58, 0.13), (0.74, 0.13), (0.9, 0)], [ASH, EMBER, ASH], 4).faceted()
    flanges = [spike((0, 0.66, 0.05), (0, 0.69, 0.27), 0.1, ASH).turned(yaw=45 + 90 * i) for i in range(4)]
    for part in (haft, head, *flanges):
        yield part.turned(pitch=90).moved(-FIST[0], FIST[1]).on("hand.R")


MARCH = Gait(speed=2.0, seconds=0.7, contact=0.38, lift=0.16, kick=25)

STANCE: Pose = {
    "hips.move": (0, -0.06, 0),
    "hips": (0, -16, 0),
    "chest": (8, -4, 0),
    "head": (-6, 20, 0),
    "hand.L.at": (0.1, 0.86, 0.48),
    "hand.L": (-4, 0, 0),
    "hand.R.at": (-0.62, 0.88, 0.08),
    "hand.R": (-52, -20, 0),
    "foot.L.at": (0.22, 0.1, 0.14),
    "foot.R.at": (-0.24, 0.1, -0.14),
    "foot.R": (0, -30, 0),
}


def _idle(phase: float) -> Pose:
    return {
        **STANCE,
        "hips.move": (0, -0.06 + 0.016 * wave(phase), 0),
        "head": (-6, 20 + 12 * wave(phase, 0.25), 0),
        "hand.L.at": (0.1, 0.86 + 0.018 * wave(phase, 0.15), 0.48),
        "hand.R": (-52 + 5 * wave(phase, 0.25), -20, 0),
    }


def _run(phase: float) -> Pose:
    return {
        **STANCE,
        **running(RIG, MARCH, phase, lean=12, twist=5),
        "hand.L.at": (0.12, 0.88 + 0.03 * wave(2 * phase, 0.9), 0.48),
        "hand.L": (-4, 0, 4 * wave(phase, 0.3)),
        "hand.R.at": (-0.62, 0.88, 0.12 + 0.16 * wave(phase, 0.92)),
    }


# To strike, it must swing the shield aside, and it is slow to bring it back.
OPEN: Pose = {"hand.L.at": (0.75, 0.92, 0.1), "hand.L": (-10, 75, 0)}
RAISED: Pose = {
    "hips.move": (0, -0.04, -0.12),
    "chest": (-16, -18, 0),
    "head": (10, 32, 0),
    "hand.L.at": (0.3, 0.98, 0.38),
    "hand.L": (-12, 20, 0),
    "hand.R.at": (-0.52, 1.8, -0.3),
    "hand.R": (-140, -10, 0),
}
STRUCK: Pose = {
    **OPEN,
    "hips.move": (0, -0.18, 0.3),
    "hips": (10, 12, 0),
    "chest": (22, 20, 0),
    "head": (-22, -28, 0),
    "hand.R.at": (-0.1, 0.68, 1.05),
    "hand.R": (24, 6, 0),
    "foot.L.at": (0.24, 0.1, 0.52),
}
JARRED: Pose = {
    "hips.move": (0, -0.1, -0.12),
    "chest": (-12, -4, 0),
    "head": (-14, 20, 8),
    "hand.L.at": (0.14, 0.98, 0.26),
    "hand.L": (-20, 8, 6),
}
TOPPLED: Pose = {
    **symmetric({"foot.L.at": (0.3, 0.14, -0.08), "foot.L": (20, 25, 0), "hand.L.at": (0.85, 1.05, -0.14)}),
    "root": (-88, 0, 0),
    "root.move": (0, -0.42, -0.4),
    "hips": (0, 0, 0),
    "chest": (0, 0, 0),
    "head": (20, 25, 15),
    "head.move": (0, 0.14, 0.04),
    "hand.L": (0, 10, -20),
    "hand.R": (0, -90, 0),
}

ATTACK = keyed(
    STANCE,
    {
        0.24: RAISED,
        0.4: {**RAISED, "hand.R": (-160, -10, 0), "foot.L.at": (0.22, 0.24, 0.22)},
        0.46: {
            **OPEN,
            "hips.move": (0, -0.08, 0.14),
            "hand.R.at": (-0.35, 1.55, 0.6),
            "hand.R": (-70, 0, 0),
            "foot.L.at": (0.23, 0.2, 0.44),
        },
        0.5: STRUCK,
        0.58: {**STRUCK, "hips.move": (0, -0.22, 0.3)},
        0.78: STRUCK,
    },
)
DEATH = keyed(
    STANCE,
    {
        0.2: {**JARRED, **OPEN},
        0.38: {**JARRED, **OPEN, "root": (-18, 0, 0), "root.move": (0, 0, -0.12)},
        0.64: TOPPLED,
        0.75: {**TOPPLED, "root.move": (0, -0.28, -0.4), "hand.L.at": (0.85, 1.05, 0.15)},
        0.88: TOPPLED,
        1.0: TOPPLED,
    },
)

CLIPS = (
    Clip("idle", 2.4, _idle),
    Clip("run", MARCH.seconds, _run),
    Clip("attack", 1.2, ATTACK, rate=50),
    Clip("hit", 0.3, keyed(STANCE, {0.25: JARRED})),
    Clip("death", 1.2, DEATH, tumbles=True),
)
