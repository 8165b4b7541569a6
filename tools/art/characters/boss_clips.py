"""The Ember King's skeleton and animation.

Each attack has an outline of its own, which he holds until the blow lands at 60% of the clip: tall for the slam, wide
for the sweep and low for the charge. Afterwards he is slow to recover, which is the player's turn.
"""

from tools.art.kit.biped import biped, running
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.rig import Joint, Pose, symmetric
from tools.art.kit.space import Z, array, euler

FIST = (1.25, 1.35, 0)

RIG = biped(
    Joint("jaw", "head", (0, 3.1, 0.1)),
    Joint("flame", "head", (0, 3.65, 0.12)),
    Joint("cape1", "chest", (0, 2.9, -0.5)),
    Joint("cape2", "cape1", (0, 1.8, -0.85)),
    Joint("flare", "hand.R", (-FIST[0], FIST[1], 0)),
    hip=(0.33, 1.48, 0),
    ankle=(0.42, 0.2, 0),
    shoulder=(0.85, 2.7, 0),
    hand=FIST,
    neck=(0, 3, 0.12),
)

STALK = Gait(speed=3.0, seconds=1.1, contact=0.42, lift=0.32, kick=22)
RUSH = Gait(speed=9.0, seconds=0.55, contact=0.25, lift=0.55, kick=45)


def _cape(lift: float, sway: float = 0) -> Pose:
    return {"cape1": (0.65 * lift, 0, 0.6 * sway), "cape2": (0.45 * lift, 0, 0.5 * sway)}


def _fire(heat: float) -> Pose:
    """At 0 the sword's flames are hidden in the blade. At 1 they are out, and the crown's flame is twice as tall."""
    return {"flare.grow": (0.85 * heat - 0.85, 0.85 * heat - 0.85, 0), "flame.grow": (0.3 * heat, heat, 0.3 * heat)}


def _flicker(phase: float) -> Pose:
    return {
        "flame": (0, 40 * wave(2 * phase, 0.25), 5 * wave(3 * phase, 0.25)),
        "flame.grow": (0, 0.16 * wave(5 * phase, 0.25), 0),
    }


STANCE: Pose = {
    **_fire(0),
    "hips.move": (0, -0.1, 0),
    "hips": (0, -10, 0),
    "chest": (5, 4, 0),
    "head": (6, 6, 0),
    "foot.L.at": (0.58, 0.2, 0.2),
    "foot.L": (0, 14, 0),
    "foot.R.at": (-0.6, 0.2, -0.2),
    "foot.R": (0, -26, 0),
    "hand.L.at": (1.3, 1.5, 0.4),
    "hand.L": (-30, 0, 0),
    "hand.R.at": (-1.35, 1.45, 0.3),
    "hand.R": (16, -38, -15),
}


def _idle(phase: float) -> Pose:
    late = wave(phase, 0.15)
    return {
        **STANCE,
        **_flicker(phase),
        **_cape(2 + 3 * wave(phase, 0.3), 3 * wave(phase, 0.25)),
        "hips.move": (0, -0.1 + 0.035 * wave(phase), 0),
        "chest": (5 - 2.5 * late, 4, 0),
        "jaw": (4 - 4 * wave(phase), 0, 0),
        "hand.L.at": (1.3, 1.5 + 0.06 * late, 0.4),
        "hand.R.at": (-1.35, 1.45 + 0.05 * late, 0.3),
    }


def _run(phase: float) -> Pose:
    swing = wave(phase, 0.92)
    return {
        **_fire(0),
        **_flicker(phase),
        **running(RIG, STALK, phase, lean=12, twist=10),
        **_cape(10 + 5 * wave(2 * phase, 0.1), 6 * wave(phase, 0.3)),
        "hand.L.at": (1.25, 1.55, 0.35 - 0.55 * swing),
        "hand.L": (-30 + 22 * swing, 0, 0),
        "hand.R.at": (-1.4, 1.4, 0.25 * swing),
        "hand.R": (18, -135 + 6 * swing, 0),
    }


RAMMING: Pose = {
    **_fire(1),
    "jaw": (20, 0, 0),
    "hand.L.at": (0.45, 1.85, 1.7),
    "hand.L": (-90, -60, 0),
    "hand.R.at": (-1.5, 1.7, -0.1),
    "hand.R": (-4, -165, 0),
}


def _rush(phase: float) -> Pose:
    return {**RAMMING, **running(RIG, RUSH, phase, lean=46, twist=6), **_cape(24 + 9 * wave(2 * phase, 0.1))}


def _grasp(x: float, y: float, z: float, pitch: float, roll: float = 0) -> Pose:
    """Both hands on the hilt, with the blade tipped down from straight ahead by `pitch`. A `roll` shows its flat."""
    right = array((x, y, z))
    return {
        "hand.R.at": right,
        "hand.R": (pitch, 0, roll),
        "hand.L.at": right - euler(pitch) @ Z * 0.38,
        "hand.L": (pitch, 0, 0),
    }


LUNGE: Pose = {"foot.L.at": (0.62, 0.2, 0.95), "foot.R.at": (-0.6, 0.38, -0.45), "foot.R": (20, -26, 0)}
STAMP: Pose = {"foot.L.at": (0.6, 0.62, 0.55), "foot.L": (-10, 14, 0)}
TOWERING: Pose = {
    **_fire(1),
    "hips.move": (0, -0.04, -0.15),
    "hips": (0, 0, 0),
    "chest": (-14, 0, 0),
    "head": (16, 0, 0),
}
BURIED: Pose = {
    **LUNGE,
    **_grasp(0, 0.95, 1.85, 16),
    "hips.move": (0, -0.48, 0.35),
    "hips": (16, 0, 0),
    "chest": (32, 0, 0),
    "head": (-30, 0, 0),
}

SLAM = keyed(
    STANCE,
    {
        0.12: {**_grasp(-0.1, 2, 1.15, -30), "hips.move": (0, -0.25, 0), "chest": (12, 0, 0)},
        0.3: {**TOWERING, **_grasp(0, 3.95, 0.45, -92, 80), **_cape(10)},
        0.46: {**TOWERING, **_grasp(0, 4.05, 0.25, -108, 80), **_cape(16), "jaw": (14, 0, 0)},
        0.53: {
            **TOWERING,
            **STAMP,
            **_grasp(0, 3.95, 0.1, -140, 35),
            **_cape(20),
            "chest": (-22, 0, 0),
            "jaw": (26, 0, 0),
        },
        0.57: {
            **STAMP,
            **_fire(1),
            **_grasp(0, 3.1, 1.55, -60),
            **_cape(14),
            "hips.move": (0, -0.15, 0.15),
            "chest": (12, 0, 0),
        },
        0.6: {**BURIED, **_fire(1.2), **_cape(22), "jaw": (26, 0, 0)},
        0.66: {**BURIED, **_fire(0.5), **_cape(10), "hips.move": (0, -0.58, 0.35), "head": (-16, 0, 0)},
        0.82: {**BURIED, **_cape(-30)},
        0.92: {
            **STAMP,
            "hips.move": (0, -0.2, 0.1),
            "chest": (12, 0, 0),
            "hand.R.at": (-0.9, 1.6, 1),
            "hand.R": (5, -15, 0),
        },
    },
)


def _scythe(bearing: float, lead: float, rise: float, crouch: float) -> Pose:
    """The sword arm points `bearing` to the left, and the blade `lead` further round and `rise` upward."""
    twist = 0.5 * bearing + 10
    shoulder = euler(yaw=twist) @ array((-0.85, 2.5 - 1.3 * crouch, 0.8 * crouch))
    return {
        "hips.move": (0, -crouch, 0.6 * crouch - 0.15),
        "hips": (14 * crouch, 0.45 * twist, 0),
        "chest": (30 * crouch, 0.55 * twist, 0),
        "head": (-24 * crouch, -0.75 * twist, 0),
        "hand.R.at": shoulder + euler(12 - rise, bearing) @ Z * 1.3,
        "hand.R": (-rise, bearing + lead, 90),
        "hand.L.at": euler(yaw=twist) @ array((1.6, 2.1 - crouch, 0.6)),
        "hand.L": (-60, twist, 0),
    }


SWEEP = keyed(
    STANCE,
    {
        0.26: {**_scythe(-100, 0, 16, 0.2), **_fire(0.8), **_cape(4, 8)},
        0.46: {**_scythe(-116, -4, 22, 0.3), **_fire(1), **_cape(2, 4), "jaw": (14, 0, 0)},
        0.52: {**_scythe(-135, -25, 14, 0.25), **STAMP, **_fire(1), **_cape(6, 6)},
        0.565: {**_scythe(-70, -25, -6, 0.42), **LUNGE, **_fire(1.2), **_cape(14, 16)},
        0.6: {**_scythe(0, 0, -12, 0.52), **LUNGE, **_fire(1.2), **_cape(26, 20), "jaw": (26, 0, 0)},
        0.66: {**_scythe(72, 30, -10, 0.5), **LUNGE, **_fire(0.8), **_cape(34, -6)},
        0.8: {**_scythe(80, 42, -16, 0.42), **LUNGE, **_cape(-6, -16)},
        0.92: {**_scythe(-15, 20, -16, 0.2), **STAMP, "hand.R": (14, 10, 30)},
    },
)

COILED: Pose = {
    **_fire(0.8),
    **_cape(-34),
    "hips.move": (0, -0.55, -0.35),
    "hips": (22, 0, 0),
    "chest": (32, -8, 0),
    "head": (-30, 8, 0),
    "hand.L.at": (0.9, 0.5, 1.1),
    "hand.R.at": (-1.3, 1.8, -0.4),
    "hand.R": (-24, -172, 0),
}
PAWED: Pose = {**COILED, "foot.R.at": (-0.6, 0.58, -1.15), "foot.R": (40, -10, 0)}

CHARGE = keyed(
    STANCE,
    {
        0.16: {**COILED, "foot.R.at": (-0.6, 0.4, 0), "hips.move": (0, -0.4, -0.2)},
        0.27: PAWED,
        0.37: {**COILED, "foot.R.at": (-0.6, 0.36, -0.1)},
        0.47: PAWED,
        0.55: {**PAWED, "hips.move": (0, -0.66, -0.5), "jaw": (24, 0, 0)},
        **{0.6 + 0.05 * step: {"foot.L": (0, 0, 0), **_rush(step / 8)} for step in range(8)},
        1.0: _rush(0),
    },
)

HUNCHED: Pose = {
    **symmetric({"hand.L.at": (0.55, 1.7, 1)}),
    **_cape(-24),
    "hips.move": (0, -0.4, -0.1),
    "chest": (34, 0, 0),
    "head": (24, 0, 0),
    "hand.R": (10, -50, 0),
    "flame.grow": (-0.3, -0.5, -0.3),
}


def _bellow(shake: float) -> Pose:
    return {
        **symmetric({"hand.L.at": (2, 3.15 + 0.01 * shake, 0)}),
        **_fire(1.4),
        **_cape(46 + shake, shake),
        "hips.move": (0, -0.08, 0.1),
        "chest": (-18, 0, 0),
        "head": (-8, shake, 0),
        "jaw": (36, 0, 0),
        "hand.L": (-90, 60, 0),
        "hand.R": (-62, -80, 0),
    }


ROAR = keyed(
    STANCE,
    {
        0.28: HUNCHED,
        0.52: {**HUNCHED, "hips.move": (0, -0.5, -0.15), "chest": (40, 0, 0)},
        **{0.6 + 0.05 * step: _bellow(8 * (-0.85) ** step) for step in range(6)},
    },
)

STAGGERED: Pose = {
    **_cape(16),
    "hips.move": (0, -0.14, -0.2),
    "chest": (-12, -10, 4),
    "head": (-14, -8, 8),
    "jaw": (20, 0, 0),
    "hand.L.at": (1.5, 2, 0.3),
    "hand.R": (2, -50, -15),
}
KNEELING: Pose = {
    **symmetric({"foot.L.at": (0.5, 0.72, -0.62), "foot.L": (70, 0, 0)}),
    **_cape(2),
    "cape2": (42, 0, 0),
    "hips.move": (0, -0.52, 0),
    "chest": (14, 0, 0),
    "head": (26, 0, 0),
    "hand.L.at": (0.3, 1.65, 0.95),
    "hand.R.at": (-1.3, 0.85, 0.5),
    "hand.R": (10, -45, 40),
    "flame.grow": (-0.3, -0.4, -0.3),
}
FALLEN: Pose = {
    **symmetric({"foot.L.at": (0.6, 0.22, -0.05), "foot.L": (60, 0, 0), "hand.L.at": (1.7, 3.3, 0.45)}),
    "root": (88, 0, 0),
    "root.move": (0, -0.85, 0.7),
    "hips": (0, 0, 0),
    "chest": (0, 0, 0),
    "head": (-35, 50, 0),
    "head.move": (0, 0.15, -0.2),
    "cape1": (-10, 0, 0),
    "cape2": (-24, 0, 0),
    "hand.R": (-50, -90, 0),
    "flame.grow": (-0.99, -0.99, -0.99),
}

DEATH = keyed(
    STANCE,
    {
        0.07: STAGGERED,
        0.18: _bellow(8),
        0.28: _bellow(-8),
        0.44: KNEELING,
        0.5: {**KNEELING, "chest": (24, 0, 0)},
        0.64: {**KNEELING, "chest": (4, 0, 0), "head": (-18, 0, 0), "jaw": (20, 0, 0)},
        0.8: {**FALLEN, **_cape(24)},
        0.86: {**FALLEN, "root": (84, 0, 0), "root.move": (0, -0.68, 0.7)},
        0.94: FALLEN,
        1.0: FALLEN,
    },
)

CLIPS = (
    Clip("idle", 3.0, _idle),
    Clip("run", STALK.seconds, _run),
    Clip("slam", 2.0, SLAM),
    Clip("sweep", 1.75, SWEEP, rate=40),
    Clip("charge", 1.5, CHARGE),
    Clip("rush", RUSH.seconds, _rush, rate=60),
    Clip("roar", 2.0, ROAR),
    Clip("hit", 0.5, keyed(STANCE, {0.25: STAGGERED})),
    Clip("death", 3.0, DEATH, tumbles=True),
)
