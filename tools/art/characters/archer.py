"""The archer: a hooded skeleton with a horn bow, whose burning arrow shows when it is about to shoot."""

from collections.abc import Iterator

from tools.art.kit.biped import biped, draped, running
from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, symmetric
from tools.art.kit.shapes import ball, circle, lathe, loft, oval, patch, polygon, project, spike, stroke, tube
from tools.art.kit.space import Y, array
from tools.art.palette import BONE, BRONZE, EMBER, FLAME, INK, LEATHER, SLATE, WINE

FIST = (0.36, 0.66, 0)
BRACE = 0.17
"""From the bow's grip back to its string."""

RIG = biped(
    Joint("string", "hand.L", (FIST[0], FIST[1], -BRACE)),
    Joint("arrow", "string", (FIST[0], FIST[1], -BRACE)),
    hip=(0.1, 0.66, 0),
    ankle=(0.12, 0.07, 0),
    shoulder=(0.2, 1.12, 0),
    hand=FIST,
    neck=(0, 1.2, 0.02),
)


def build() -> Model:
    return Model([*_head(), *_body(), *both_sides(*_limbs()), *_bow()], RIG, CLIPS)


def _head() -> Iterator[Part]:
    profile = [(1.2, 0.085, 0.08, 0.11), (1.3, 0.11, 0.12, 0.09), (1.35, 0.17, 0.16, 0.06), (1.48, 0.165, 0.15, 0.06)]
    skull = lathe([*profile, (1.57, 0, 0, 0.05)], BONE, 8, 0.2).without(lambda centre, _: centre[2] < -0.03)
    skull = skull.shaded(0.7, 1.2).on("head")
    yield skull
    rim = [(0.02, 1.39), (0.06, 1.352), (0.125, 1.365), (0.135, 1.455), (0.025, 1.425)]
    socket = patch(rim, INK, 0.004).moved(z=0.008)
    pupil = polygon([(x + 0.075, y + 1.395, 0.018) for x, y in oval(0.03, 0.027, 4)], FLAME)
    gap = polygon([(0.022, 1.27, 0), (0.028, 1.215, 0), (0.04, 1.27, 0)], INK)
    jaw = stroke([(0, 1.245, 0.005), (0.075, 1.26, 0.005)], INK)
    nose = polygon([(0, 1.355, 0), (0, 1.305, 0), (0.025, 1.305, 0)], INK)
    yield from both_sides(*(project(mark, skull, 0.01) for mark in (socket, pupil, gap, jaw, nose)))

    # Rings about the line of sight, from the tip behind to the lining around the face.
    rows = [(-0.34, 0, 1.78), (-0.17, 0.16, 1.52), (0, 0.25, 1.43), (0.2, 0.215, 1.4), (0.02, 0.17, 1.39)]
    peaked = circle(7)[:, [0, 2, 1]] * (-1, 1.08, 0) + array([(0, 0.12, 0.35), *[(0, 0, 0)] * 6])
    hood = loft([peaked * radius + (0, y, z) for z, radius, y in rows], [WINE, WINE, WINE, INK])
    yield hood.shaded(0.15, 0.8).on("head")


def _body() -> Iterator[Part]:
    def ragged(part: Part, depth: float) -> Part:
        """Pull down every other corner of the lowest ring of a lathe with ten sides."""
        drop = array([(0, depth * (i % 2 == 0 and i < 10), 0) for i in range(len(part.points))])
        return part.warped(lambda points: points - drop)

    profile = [(0.5, 0.27, 0.23), (0.76, 0.15, 0.12), (0.83, 0.14, 0.11), (1.12, 0.19, 0.14)]
    robe = lathe(profile, [SLATE, LEATHER, SLATE], 10)
    yield draped(ragged(robe, 0.13).shaded(0.4, 1), hem=0.45, waist=0.78, chest=1)
    mantle = lathe([(1.06, 0.33, 0.22), (1.18, 0.26, 0.17), (1.25, 0.1, 0.1)], WINE, 10)
    yield ragged(mantle, 0.11).shaded(0.2, 0.7).on("chest")
    yield ball((0.04, 0.055, 0.03), EMBER, 4, 2).moved(0, 1.08, 0.2).on("chest")
    yield tube([(0.1, 0.72, -0.19, 0.055), (-0.2, 1.22, -0.26, 0.08)], LEATHER, 5).on("chest")
    for x, y in ((-0.38, 1.42), (-0.27, 1.48)):
        yield spike((-0.2, 1.2, -0.26), (x, y, -0.29), 0.055, EMBER).on("chest")


def _limbs() -> Iterator[Part]:
    arm = tube([(0.2, 1.12, 0, 0.035), (0.28, 0.89, 0, 0.042), (0.35, 0.7, 0, 0.026)], BONE, 4, caps=False)
    yield arm.smooth().shaded(0.9, 0.6).across({"forearm.L": 0.85, "arm.L": 0.93})
    yield ball(0.06, BONE, 4, 3).moved(*FIST).on("hand.L")
    rows = [(0.05, 0.045), (0.27, 0.06), (0.28, 0.03), (0.365, 0.05), (0.56, 0.025)]
    leg = lathe(rows, [SLATE, SLATE, BONE, BONE], 4, caps=False).moved(0.115)
    yield leg.shaded(0.6, 1).across({"foot.L": 0.05, "shin.L": 0.3, "thigh.L": 0.43})
    foot = tube([(0.12, 0.04, -0.08, 0), (0.12, 0.035, 0, 0.075), (0.13, 0.01, 0.22, 0)], SLATE, 3, facing=Y)
    yield foot.shaded(0.6, 1).on("foot.L")


def _bow() -> Iterator[Part]:
    """Upright in the left fist, and shooting along +z."""
    limb = [(0, 0, 0, 0.03), (0, 0.18, 0.05, 0.05), (0, 0.42, -0.06, 0.036), (0, 0.55, -BRACE, 0.03), (0, 0.7, -0.1, 0)]
    for roll in (0, 180):
        yield tube(limb, [LEATHER, BRONZE, BRONZE, EMBER], 3, caps=False).turned(roll=roll).moved(*FIST).on("hand.L")
        cord = tube([(0, 0, -BRACE, 0.009), (0, 0.55, -BRACE, 0.009)], EMBER, 3, caps=False)
        yield cord.across({"string": 0, "hand.L": 0.55}).turned(roll=roll).moved(*FIST)
    arrow = [(0, 0, 0, 0.02), (0, 0, 0.68, 0.012), (0, 0, 0.72, 0.075), (0, 0, 0.95, 0)]
    yield tube(arrow, [BONE, FLAME, FLAME], 3, facing=Y, caps=False).moved(FIST[0], FIST[1], -BRACE).on("arrow")


LOPE = Gait(speed=3.0, seconds=0.6, contact=0.3, lift=0.2, kick=45)

UNLOADED: Pose = {"arrow.grow": (-0.99, -0.99, -0.99)}
STANCE: Pose = {
    **UNLOADED,
    "hips.move": (0, -0.05, 0),
    "hips": (0, -12, 0),
    "chest": (12, 0, 0),
    "head": (-10, 12, 0),
    "hand.L.at": (0.32, 0.8, 0.26),
    "hand.L": (25, 15, -14),
    "hand.R.at": (-0.33, 0.66, 0.08),
    "foot.L.at": (0.15, 0.07, 0.1),
    "foot.R.at": (-0.16, 0.07, -0.1),
    "foot.R": (0, -30, 0),
}


def _idle(phase: float) -> Pose:
    return {
        **STANCE,
        "hips.move": (0, -0.05 + 0.014 * wave(phase), 0),
        "head": (-10, 12 + 20 * wave(phase, 0.25), 6 * wave(phase, 0.75)),
        "hand.L.at": (0.32, 0.8 + 0.02 * wave(phase, 0.15), 0.26),
    }


def _run(phase: float) -> Pose:
    swing = wave(phase, 0.92)
    return {
        **UNLOADED,
        **running(RIG, LOPE, phase, lean=22, twist=12),
        "hand.L.at": (0.34, 0.8, 0.2 - 0.14 * swing),
        "hand.L": (40 + 10 * swing, 15, -25),
        "hand.R.at": (-0.3, 0.78 + 0.06 * swing, 0.12 + 0.26 * swing),
    }


def _aim(pull: float, rise: float = 0) -> Pose:
    """Side on, with the string drawn back by `pull`, and the bow tipped up by `rise` degrees."""
    return {
        "hips.move": (0, -0.08, -0.1 * pull),
        "hips": (0, -45, 0),
        "chest": (0, -25, 16 * pull),
        "head": (0, 64, -10 * pull),
        "hand.L.at": (-0.06, 1.12 + 0.006 * rise, 0.56),
        "hand.L": (-rise, 0, -12),
        "hand.R.at": (-0.1, 1.12, 0.56 - BRACE - pull),
        "string.move": (0, 0, -pull),
        "arrow.grow": (0, 0, 0),
    }


LOOSED: Pose = {**_aim(0), **UNLOADED, "hand.R.at": (-0.3, 1.2, -0.42)}
JOLTED: Pose = {
    "hips.move": (0, -0.06, -0.1),
    "chest": (-22, 12, 0),
    "head": (-20, 0, 14),
    "head.move": (0, 0.06, 0),
    "hand.L.at": (0.5, 1, 0.12),
    "hand.R.at": (-0.48, 1.02, 0.15),
}
HEAPED: Pose = {
    **symmetric({"hand.L.at": (0.55, 1.25, -0.05), "foot.L.at": (0.26, 0.12, -0.05)}),
    "root": (-88, 0, 0),
    "root.move": (0, -0.52, -0.3),
    "hips": (0, 0, 0),
    "chest": (0, 0, 0),
    "chest.grow": (0, 0, -0.4),
    "head": (5, 20, 25),
    "head.move": (0.05, 0.2, 0.1),
    "hand.L": (0, 90, 0),
}

ATTACK = keyed(
    STANCE,
    {
        0.1: {"hand.R.at": (-0.3, 1.35, -0.12), "hand.L.at": (0.15, 1, 0.42), "chest": (0, -20, 0)},
        0.2: _aim(0.04),
        0.38: _aim(0.42),
        0.48: {**_aim(0.48), "arrow.grow": (0.6, 0.6, 0)},
        0.5: LOOSED,
        0.58: {**LOOSED, "hand.L": (16, 0, -18), "hand.L.at": (-0.03, 1.1, 0.64)},
        0.74: LOOSED,
    },
)
DEATH = keyed(
    STANCE,
    {0.2: JOLTED, 0.6: HEAPED, 0.74: {**HEAPED, "head.move": (0.03, 0.16, 0.34)}, 0.9: HEAPED, 1.0: HEAPED},
)

CLIPS = (
    Clip("idle", 2.4, _idle),
    Clip("run", LOPE.seconds, _run, rate=60),
    Clip("attack", 1.4, ATTACK, rate=50),
    Clip("hit", 0.3, keyed(STANCE, {0.25: JOLTED})),
    Clip("death", 1.0, DEATH, tumbles=True),
)
