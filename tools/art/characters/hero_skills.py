"""The hero's hammer blows, skills and gestures. The hammer lands at 50% of a clip, and the bolt leaves at 40%."""

from tools.art.characters.hero_clips import AIRBORNE, EYES_SHUT, LANDED, STANCE, STEP_IN, STEP_UP, cloth, sweep
from tools.art.kit.motion import Clip, keyed
from tools.art.kit.rig import Pose, symmetric

BRACED: Pose = {"foot.L.at": (0.26, 0.12, 0.38), "foot.R.at": (-0.26, 0.15, -0.18), "foot.R": (22, -30, 0)}

# The hammer's head trails the hand on the way in, and drags the hero round after the blow.
HAYMAKER = keyed(
    STANCE,
    {
        0.18: {**sweep(-115, 5, 60, -20, -0.8), **cloth(2, 8), "hips.move": (0, -0.16, -0.08)},
        0.34: {**sweep(-140, 28, 80, -50, -1.3), **STEP_UP, **cloth(6, 14)},
        0.43: {**sweep(-85, 10, 90, -50, 0.2), **STEP_UP, **cloth(16, 22)},
        0.5: {**sweep(0, -10, 90, 0, 1.4), **BRACED, **cloth(38, 24)},
        0.59: {**sweep(80, -14, 90, 30, 1.4), **BRACED, **cloth(52, 0)},
        0.74: {**sweep(98, -18, 85, 45, 0.9), **BRACED, **cloth(26, -30)},
        0.89: {**sweep(-10, -32, 35, 25, 0.2), **STEP_UP, "hand.R": (-8, 20, 35), **cloth(6, -8)},
    },
)

UPPERCUT = keyed(
    STANCE,
    {
        0.2: {**sweep(62, -22, -60, 40, -0.4), **cloth(2, -8), "hand.R": (0, 100, -60)},
        0.36: {**sweep(85, -22, -100, 55, -0.8), **STEP_UP, "hips.move": (0, -0.24, -0.06), "hand.R": (8, 140, -100)},
        0.44: {**sweep(50, -25, -115, 35, 0.4), **STEP_IN, **cloth(12, -18), "hand.R": (10, 80, -115)},
        0.5: {**sweep(-5, 2, -125, 0, 1.2), **BRACED, **cloth(30, -24)},
        0.6: {**sweep(-85, 42, -120, -20, -0.2), **AIRBORNE, **cloth(20, 0), "root.move": (0, 0.16, 0)},
        0.72: {**sweep(-115, 48, -90, -35, -0.8), **AIRBORNE, **cloth(40, 24), "root.move": (0, 0.1, 0)},
        0.87: {**sweep(-90, -15, -35, 5, 0), **cloth(12, 10), "hips.move": (0, -0.15, 0), "hand.R": (-30, -80, -35)},
    },
)

HOISTED: Pose = {**AIRBORNE, "chest": (-26, -14, 0), "head": (12, 9, 0), "hand.R.at": (-0.44, 1.52, -0.16)}
SMASHED: Pose = {**LANDED, "hips.move": (0, -0.28, 0.12), "hand.R.at": (-0.08, 0.52, 0.68), "hand.R": (14, 4, 0)}

SMASH = keyed(
    STANCE,
    {
        0.13: {
            "hips.move": (0, -0.22, -0.05),
            "chest": (20, -14, 0),
            "hand.R.at": (-0.55, 0.9, 0.15),
            "hand.R": (-70, -25, 0),
        },
        0.29: {**HOISTED, **cloth(-6), "root.move": (0, 0.52, 0), "hand.R": (-185, -8, 0)},
        0.38: {**HOISTED, **cloth(10), "root.move": (0, 0.6, 0.05), "hand.R": (-205, -8, 0)},
        0.45: {
            **AIRBORNE,
            **cloth(50),
            "root.move": (0, 0.32, 0.05),
            "chest": (10, 8, 0),
            "hand.R.at": (-0.3, 1.4, 0.42),
            "hand.R": (-95, 0, 0),
        },
        0.5: {**SMASHED, **cloth(84)},
        0.58: {**SMASHED, **cloth(50), "hips.move": (0, -0.33, 0.12), "hand.R": (7, 4, 0), "head": (-10, -22, 0)},
        0.76: {**SMASHED, **cloth(-8)},
        0.9: {**STEP_UP, "hips.move": (0, -0.1, 0.03), "hand.R.at": (-0.38, 0.72, 0.3), "hand.R": (-8, -15, 0)},
    },
)

WHIRLING: Pose = {
    **sweep(-60, -4, 90, -8, 0),
    **cloth(72, 22),
    "hand.L.at": (0.7, 1.05, -0.1),
    "foot.L.at": (0.08, 0.12, 0),
    "foot.R.at": (-0.22, 0.34, -0.2),
    "foot.R": (45, -20, 0),
}

SPIN = keyed(
    STANCE,
    {
        0.14: {**sweep(-120, 0, 85, -35, -0.5), "root": (0, -20, 0), "hips.move": (0, -0.2, 0)},
        0.28: {**WHIRLING, "root": (0, 130, 0)},
        0.5: {**WHIRLING, "root": (0, 430, 0), "root.move": (0, 0.14, 0)},
        0.74: {**sweep(10, -10, 90, 10, 0.6), **cloth(56, 0), "root": (0, 700, 0)},
        0.85: {**sweep(25, -20, 70, 15, 0.5), **cloth(24, -30), "root": (0, 728, 0), "hips.move": (0, -0.18, 0)},
        1.0: {"root": (0, 720, 0)},
    },
)

CAST = keyed(
    STANCE,
    {
        0.24: {**sweep(-125, 35, 0, 0, -1), **STEP_UP, "hand.R": (-35, -12, 0), "hand.L.at": (0.1, 1.05, 0.42)},
        0.4: {**sweep(4, 0, 0, -4, 1.3), **STEP_IN, **cloth(40, 10)},
        0.54: {**sweep(4, 8, 0, -4, 0.9), **STEP_IN, **cloth(52, -6), "hand.R": (-20, 0, 0)},
        0.8: {**sweep(-35, -25, 0, 0, 0.3), **STEP_UP, **cloth(8), "hand.R": (-22, -30, -10)},
    },
)


def _gulp(tilt: float) -> Pose:
    """The flask in the left hand is at the lips, and the head is thrown back by `tilt`."""
    return {
        **EYES_SHUT,
        "chest": (-0.35 * tilt, -8, 0),
        "head": (-tilt, 26, 0),
        "hair": (tilt, 0, 0),
        "hand.L.at": (0.2, 1.28 + 0.004 * tilt, 0.4 - 0.003 * tilt),
        "hand.L": (-75 - tilt, 15, 0),
    }


DRINK = keyed(
    STANCE,
    {
        0.14: {"head": (16, 22, 0), "hand.L.at": (0.28, 0.98, 0.36), "hand.L": (-10, 0, 0)},
        0.34: _gulp(24),
        0.46: _gulp(18),
        0.58: _gulp(32),
        0.68: _gulp(28),
        0.85: {**EYES_SHUT, "hips.move": (0, -0.08, 0), "chest": (12, 4, 0), "hand.L.at": (0.5, 0.85, 0.2)},
    },
)

SQUAT: Pose = {
    "hips.move": (0, -0.2, -0.03),
    "chest": (18, -6, 0),
    "hand.R.at": (-0.42, 0.8, 0.25),
    "hand.R": (-60, -25, 0),
}
TRIUMPH: Pose = {
    "hips.move": (0, -0.02, 0),
    "chest": (-10, 14, -8),
    "head": (-12, -8, 10),
    "hand.R.at": (-0.5, 1.6, 0.14),
    "hand.R": (-78, -60, 0),
    "hand.L.at": (0.48, 0.86, 0.05),
}
LEAPING = symmetric({"root.move": (0, 0.42, 0), "foot.L.at": (0.2, 0.28, -0.12), "foot.L": (45, 10, 0)})

CHEER = keyed(
    STANCE,
    {
        0.13: SQUAT,
        0.3: {**TRIUMPH, **LEAPING, **EYES_SHUT, **cloth(4)},
        0.43: {**TRIUMPH, **cloth(56), "hips.move": (0, -0.15, 0), "hand.R.at": (-0.52, 1.35, 0.18)},
        0.55: {**TRIUMPH, **cloth(14, 8)},
        0.82: {**TRIUMPH, **cloth(20, -8)},
    },
)

CLIPS = (
    Clip("heavy1", 0.7, HAYMAKER, rate=60),
    Clip("heavy2", 0.7, UPPERCUT, rate=60),
    Clip("heavy3", 0.8, SMASH, rate=60),
    Clip("spin", 0.6, SPIN, rate=60),
    Clip("cast", 0.45, CAST, rate=60),
    Clip("drink", 0.8, DRINK),
    Clip("cheer", 1.5, CHEER),
)
