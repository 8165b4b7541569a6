"""The hero's footwork and swordplay. Every blow lands at 40% of its clip, and the run matches the ground at 6 m/s."""

from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.rig import Pose, symmetric
from tools.art.kit.space import Z, array, euler, ramp

STRIDE = Gait(speed=6.0, seconds=0.5, contact=0.2, lift=0.3)

STANCE: Pose = {
    "hips.move": (0, -0.04, 0),
    "hips": (0, -14, 0),
    "chest": (4, 4, 0),
    "head": (-2, 9, 0),
    "cape1": (2, 0, 0),
    "foot.L.at": (0.18, 0.12, 0.1),
    "foot.L": (0, 10, 0),
    "foot.R.at": (-0.19, 0.12, -0.1),
    "foot.R": (0, -28, 0),
    "hand.L.at": (0.36, 0.8, 0.24),
    "hand.L": (-50, 0, 0),
    "hand.R.at": (-0.45, 0.76, 0.1),
    "hand.R": (-16, -58, -20),
}

EYES_SHUT: Pose = {"eyes.grow": (0, -0.85, 0)}


def cloth(lift: float, sway: float = 0) -> Pose:
    """The cape and the hair, flung up behind and out to the hero's left."""
    return {
        "cape1": (lift * 0.6, 0, sway * 0.5),
        "cape2": (lift * 0.3, 0, sway * 0.3),
        "cape3": (lift * 0.2, 0, sway * 0.3),
        "hair": (lift * 0.6, -sway * 0.6, sway * 0.6),
    }


def _idle(phase: float) -> Pose:
    breath, late = wave(phase), wave(phase, 0.12)
    blink = float(ramp(abs(phase - 0.7), 0.045, 0.01))
    return {
        **STANCE,
        "hips.move": (0, -0.04 + 0.013 * breath, 0),
        "chest": (4 - 2 * late, 4, 0),
        "head": (-2 + 2 * wave(phase, 0.25), 9, 0),
        "eyes.grow": (0, -0.85 * blink, 0),
        "hand.L.at": (0.36, 0.8 + 0.018 * late, 0.24),
        "hand.R.at": (-0.45, 0.76 + 0.018 * late, 0.1),
        "hand.R": (-16 - 3 * wave(phase, 0.25), -58, -20),
        "hair": (4 * wave(phase, 0.35), 0, 5 * wave(phase, 0.1)),
        **{f"cape{i}": (3 + 2.5 * wave(phase, 0.15 * i), 0, 2 * wave(phase, 0.3 + 0.15 * i)) for i in (1, 2, 3)},
    }


def _run(phase: float) -> Pose:
    left_ahead = wave(phase, 0.9)
    bounce = wave(2 * phase, 0.7)
    return {
        "hips.move": (0.015 * wave(phase, 0.1), -0.05 + 0.045 * bounce, 0.02),
        "hips": (10, -12 * left_ahead, 0),
        "chest": (9 - 2 * bounce, 26 * left_ahead, 0),
        "head": (-14 + 3 * wave(2 * phase, 0.4), -12 * left_ahead, 0),
        **STRIDE.foot("foot.L", (0.11, 0.12, -0.03), phase),
        **STRIDE.foot("foot.R", (-0.11, 0.12, -0.03), phase + 0.5),
        "hand.L.at": (0.36 + 0.06 * left_ahead, 0.88 - 0.05 * left_ahead, 0.2 - 0.22 * left_ahead),
        "hand.L": (-60, 0, 0),
        "hand.R.at": (-0.47, 0.82 + 0.03 * bounce, -0.04 + 0.17 * left_ahead),
        "hand.R": (8 - 5 * wave(2 * phase, 0.9), -128 + 12 * left_ahead, 60),
        "hair": (28 + 16 * wave(2 * phase, 0.05), 0, 14 * wave(phase, 0.1)),
        "cape1": (24 + 5 * wave(2 * phase, 0.9), -14 * left_ahead, 0),
        "cape2": (12 + 11 * wave(2 * phase, 0.12), 0, 5 * wave(phase, 0.15)),
        "cape3": (8 + 18 * wave(2 * phase, 0.35), 0, 7 * wave(phase, 0.3)),
    }


def sweep(bearing: float, rise: float, edge: float, lead: float, lunge: float) -> Pose:
    """The whole body behind a sword arm that points `bearing` to the left and `rise` upward.

    The blade is `lead` further round than the arm and rolled by `edge`. `lunge` runs from -1, coiled, to 1.
    """
    twist = 0.55 * bearing + 12
    shoulder = euler(yaw=twist) @ array((-0.26, 1.1, 0)) + Z * 0.16 * lunge
    return {
        "hips.move": (0, -0.08 - 0.06 * max(lunge, 0), 0.09 * lunge),
        "hips": (5 * lunge, 0.4 * twist, 0),
        "chest": (4 + 8 * lunge, 0.6 * twist, 0),
        "head": (-8 * lunge, -0.7 * twist, 0),
        "hand.R.at": shoulder + euler(-rise, bearing) @ Z * 0.45,
        "hand.R": (-rise, bearing + lead, edge),
        "hand.L.at": euler(yaw=twist) @ array((0.46, 0.86, 0.12)) + Z * 0.12 * lunge,
        "hand.L": (-50, twist, 0),
    }


STEP_UP: Pose = {"foot.L.at": (0.18, 0.22, 0.18), "foot.L": (-12, 10, 0)}
STEP_IN: Pose = {"foot.L.at": (0.2, 0.12, 0.33), "foot.R.at": (-0.19, 0.15, -0.16), "foot.R": (22, -20, 0)}

FOREHAND = keyed(
    STANCE,
    {
        0.2: {**sweep(-115, 22, 70, -35, -0.7), **STEP_UP, **cloth(4, 10)},
        0.3: {**sweep(-85, 12, 85, -35, 0), **STEP_UP, **cloth(10, 14)},
        0.4: {**sweep(0, -8, 90, 0, 1), **STEP_IN, **cloth(30, 18)},
        0.5: {**sweep(68, -14, 90, 32, 1), **STEP_IN, **cloth(42, 0)},
        0.68: {**sweep(78, -18, 85, 42, 0.8), **STEP_IN, **cloth(24, -24)},
        0.86: {**sweep(-15, -32, 35, 25, 0.2), **STEP_UP, "hand.R": (-5, 15, 35), **cloth(6, -8)},
    },
)

BACKHAND = keyed(
    STANCE,
    {
        0.2: {**sweep(72, -14, -70, 48, -0.5), **STEP_UP, **cloth(4, -10)},
        0.3: {**sweep(60, -14, -85, 38, 0.1), **STEP_UP, **cloth(10, -14)},
        0.4: {**sweep(-5, -6, -90, 0, 1), **STEP_IN, **cloth(30, -18)},
        0.5: {**sweep(-95, 8, -90, -18, 0.9), **STEP_IN, **cloth(42, 0)},
        0.68: {**sweep(-118, 16, -80, -28, 0.6), **STEP_IN, **cloth(24, 24)},
        0.86: {**sweep(-85, -25, -25, 15, 0.2), **STEP_UP, "hand.R": (-18, -65, -25), **cloth(6, 8)},
    },
)

AIRBORNE: Pose = {
    "foot.L.at": (0.17, 0.3, 0.22),
    "foot.L": (20, 10, 0),
    "foot.R.at": (-0.17, 0.24, -0.24),
    "foot.R": (50, -10, 0),
    "hand.L.at": (0.45, 1.05, 0.3),
}
LANDED: Pose = {
    "hips.move": (0, -0.24, 0.1),
    "hips": (16, 8, 0),
    "chest": (20, 20, 0),
    "head": (-24, -22, 0),
    "foot.L.at": (0.22, 0.12, 0.34),
    "foot.R.at": (-0.2, 0.17, -0.26),
    "foot.R": (35, -15, 0),
    "hand.L.at": (0.55, 0.8, -0.05),
    "hand.R.at": (-0.1, 0.54, 0.66),
    "hand.R": (22, 4, 0),
}

OVERHEAD = keyed(
    STANCE,
    {
        0.1: {"hips.move": (0, -0.14, -0.03), "hand.R.at": (-0.5, 1.1, 0.2), "hand.R": (-80, -15, 0)},
        0.24: {
            **AIRBORNE,
            **cloth(-4),
            "root.move": (0, 0.3, 0),
            "chest": (-18, -14, 0),
            "hand.R.at": (-0.42, 1.55, -0.04),
            "hand.R": (-160, -8, 0),
        },
        0.32: {
            **AIRBORNE,
            **cloth(22),
            "root.move": (0, 0.26, 0),
            "chest": (4, 8, 0),
            "hand.R.at": (-0.32, 1.45, 0.34),
            "hand.R": (-105, 0, 0),
        },
        0.42: {**LANDED, **cloth(66)},
        0.52: {**LANDED, **cloth(40), "hips.move": (0, -0.28, 0.1), "head": (-14, -22, 0)},
        0.7: {**LANDED, **cloth(-8)},
        0.88: {**STEP_UP, "hips.move": (0, -0.08, 0.03), "hand.R.at": (-0.38, 0.72, 0.3), "hand.R": (-10, -15, 0)},
    },
)

TUCKED: Pose = {
    **symmetric({"foot.L.at": (0.14, 0.42, 0.2), "foot.L": (50, 0, 0), "hand.L.at": (0.34, 0.6, 0.36)}),
    "root.move": (0, -0.3, 0),
    "hips.move": (0, -0.22, -0.22),
    "hips": (20, 0, 0),
    "chest": (48, 0, 0),
    "head": (35, 0, 0),
    "hand.R": (0, -100, 90),
    "hair": (-35, 0, 0),
    "cape2": (-32, 0, 0),
    "cape3": (-45, 0, 0),
}

ROLL = keyed(
    STANCE,
    {
        0.12: {
            **symmetric({"foot.L.at": (0.14, 0.16, -0.1), "foot.L": (20, 0, 0), "hand.L.at": (0.34, 0.95, 0.5)}),
            **cloth(18),
            "root": (32, 0, 0),
            "root.move": (0, -0.12, 0),
            "hips.move": (0, -0.12, -0.05),
            "chest": (24, 0, 0),
            "hand.R": (-20, -80, 60),
        },
        0.28: {**TUCKED, "root": (105, 0, 0)},
        0.62: {**TUCKED, "root": (295, 0, 0)},
        0.8: {
            **cloth(45),
            "root": (360, 0, 0),
            "hips.move": (0, -0.28, -0.04),
            "chest": (30, 0, 0),
            "hand.R.at": (-0.52, 0.62, 0.2),
            "hand.R": (-10, -70, 40),
        },
        1.0: {"root": (360, 0, 0)},
    },
)

STRUCK: Pose = {
    **EYES_SHUT,
    "hips.move": (0, -0.07, -0.09),
    "chest": (-20, -10, 5),
    "head": (-16, 0, 6),
    "hair": (30, 0, 0),
    "cape1": (22, 0, 0),
    "hand.L.at": (0.38, 1.02, 0.2),
    "hand.R.at": (-0.56, 0.92, -0.04),
    "hand.R": (-48, -45, 0),
}

HIT = keyed(STANCE, {0.2: STRUCK, 0.6: {"hips.move": (0, -0.1, -0.04), "chest": (12, 0, 0), **cloth(14)}})

FALLEN: Pose = {
    **EYES_SHUT,
    "root": (-84, 0, 0),
    "root.move": (0, -0.42, -0.35),
    "hips": (0, 0, 0),
    "chest": (0, 0, 0),
    "head": (14, 42, 0),
    "head.move": (0, 0, 0.05),
    "hair": (-10, 65, 0),
    "cape1.grow": (0.2, 0, -0.5),
    "cape1": (-8, 0, 0),
    "cape2": (2, 0, 0),
    "cape3": (10, 0, 0),
    "foot.L.at": (0.22, 0.2, -0.06),
    "foot.L": (30, 30, 0),
    "foot.R.at": (-0.24, 0.08, -0.08),
    "hand.L.at": (0.16, 0.82, 0.26),
    "hand.R.at": (-0.68, 1.2, -0.12),
    "hand.R": (0, -90, 0),
}

DEATH = keyed(
    STANCE,
    {
        0.1: STRUCK,
        0.34: {
            **EYES_SHUT,
            "hips.move": (0.03, -0.2, -0.06),
            "chest": (24, 8, -6),
            "head": (24, 0, -8),
            "hand.L.at": (0.3, 0.56, 0.2),
            "hand.R.at": (-0.4, 0.52, 0.16),
            "hand.R": (20, -35, 0),
        },
        0.52: {**STRUCK, "root": (-35, 0, 0), "root.move": (0, -0.14, -0.24), "head": (18, 10, 0), **cloth(-5)},
        0.66: {**FALLEN, "foot.L.at": (0.22, 0.2, 0.22), "foot.R.at": (-0.24, 0.16, 0.15)},
        0.75: {**FALLEN, "root.move": (0, -0.33, -0.35), "head": (20, 20, 0), "foot.R.at": (-0.24, 0.2, 0.25)},
        0.86: FALLEN,
        1.0: FALLEN,
    },
)

CLIPS = (
    Clip("idle", 2.4, _idle),
    Clip("run", STRIDE.seconds, _run, rate=60),
    Clip("attack1", 0.45, FOREHAND, rate=60),
    Clip("attack2", 0.45, BACKHAND, rate=60),
    Clip("attack3", 0.5, OVERHEAD, rate=60),
    Clip("roll", 0.55, ROLL, rate=60, tumbles=True),
    Clip("hit", 0.3, HIT),
    Clip("death", 1.3, DEATH, tumbles=True),
)
