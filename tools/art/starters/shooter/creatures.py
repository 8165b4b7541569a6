"""The temple's keepers: a scarab that swarms, and a jackal-headed guardian that throws bolts."""

from collections.abc import Iterator

from tools.art.kit.biped import biped, running
from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Gait, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import ball, block, lathe, spike, tube
from tools.art.kit.space import Y
from tools.art.starters.shooter.paints import CREAM, GOLD, LAPIS, MAGIC, ONYX, TEAL

LEGS = {"fore": 0.22, "mid": 0.0, "hind": -0.22}
BEETLE = Rig(
    Joint("root", None, (0, 0.3, 0)),
    Joint("head", "root", (0, 0.34, 0.3)),
    Joint("shell.L", "root", (0.02, 0.5, 0.15)),
    Joint("jaw.L", "head", (0.1, 0.3, 0.5)),
    *(Joint(f"{leg}.L", "root", (0.2, 0.28, z)) for leg, z in LEGS.items()),
)


def scarab() -> Model:
    belly = ball((0.3, 0.2, 0.42), MAGIC, 8, 4).shaded(0, 0.5).moved(0, 0.36, -0.14).on("root")
    chest = ball((0.3, 0.22, 0.2), GOLD, 8, 4).faceted().moved(0, 0.38, 0.2).on("root")
    head = ball((0.19, 0.14, 0.16), ONYX, 6, 4).faceted().moved(0, 0.34, 0.42).on("head")
    horn = tube([(0, 0.42, 0.46, 0.06), (0, 0.58, 0.6, 0.04), (0, 0.76, 0.56, 0)], GOLD, 4).on("head")
    side = [
        ball((0.19, 0.26, 0.44), LAPIS, 8, 5).faceted().shaded(0.4, 1).moved(0.195, 0.42, -0.17).on("shell.L"),
        ball(0.055, MAGIC, 6, 3).moved(0.11, 0.39, 0.52).on("head"),
        tube([(0.1, 0.3, 0.5, 0.045), (0.2, 0.28, 0.68, 0.035), (0.05, 0.27, 0.85, 0)], GOLD, 4, facing=Y).on("jaw.L"),
    ]
    for leg, z in LEGS.items():
        path = [(0.2, 0.28, z, 0.05), (0.5, 0.4, 1.5 * z, 0.04), (0.66, 0, 2.3 * z, 0.01)]
        side.append(tube(path, ONYX, 4, caps=False).shaded(0.6, 1).on(f"{leg}.L"))
    rear = symmetric({"root": (-32, 0, 0), "root.move": (0, 0.15, -0.1), "jaw.L": (0, 45, 0), "shell.L": (25, 0, 35)})
    bite = symmetric({"root": (5, 0, 0), "root.move": (0, 0.3, 0.45), "jaw.L": (0, -20, 0)})
    dead = symmetric({"root": (0, 0, 180), "root.move": (0, 0.1, 0), **{f"{leg}.L": (0, 0, -35) for leg in LEGS}})
    clips = [
        Clip("idle", 1.2, lambda phase: _scuttle(phase, 0.15), rate=10),
        Clip("run", 0.25, lambda phase: _scuttle(phase, 1), rate=32),
        Clip("attack", 0.6, keyed({}, {0.35: rear, 0.5: bite}), rate=20),
        Clip("hit", 0.25, keyed({}, {0.3: rear}), rate=20),
        Clip("death", 0.5, keyed({}, {0.45: {"root": (0, 0, 100), "root.move": (0, 0.6, 0)}, 1: dead}), rate=20),
    ]
    return Model([belly, chest, head, horn, *both_sides(*side)], BEETLE, clips)


def _scuttle(phase: float, effort: float) -> Pose:
    """The legs move in two tripods."""
    pose = dict(symmetric({"jaw.L": (0, 14 * wave(phase), 0)}))
    for number, leg in enumerate(LEGS):
        for side, sign, lag in ("L", 1, number / 2), ("R", -1, number / 2 + 0.5):
            lift = 20 * max(wave(phase, lag + 0.25), 0)
            pose[f"{leg}.{side}"] = (0, 28 * sign * effort * wave(phase, lag), sign * effort * lift)
    return {**pose, "root": (0, 0, 3 * effort * wave(phase))}


JACKAL = biped(
    hip=(0.14, 0.95, 0), ankle=(0.16, 0.1, 0), shoulder=(0.36, 1.55, 0), hand=(0.5, 0.92, 0), neck=(0, 1.66, 0)
)
MARCH = Gait(speed=2.4, seconds=0.9, contact=0.45, lift=0.16, kick=30)


def guardian() -> Model:
    stance = symmetric({"hips.move": (0, -0.04, 0), "foot.L.at": (0.2, 0.1, 0), "hand.L.at": (0.48, 1, 0.15)})
    gather = symmetric({"chest": (-12, 0, 0), "hand.L.at": (0.3, 2, 0)})
    throw = symmetric({"chest": (16, 0, 0), "hips.move": (0, -0.12, 0.05), "hand.L.at": (0.14, 1.4, 0.7)})
    reel = symmetric({"chest": (-22, 10, 0), "head": (-15, 0, 0), "hand.L.at": (0.65, 1.3, 0.1)})
    fallen = {**reel, "chest": (0, 0, 0), "root": (-88, 0, 0), "root.move": (0, -0.75, -0.6)}
    clips = [
        Clip("idle", 2, lambda phase: {**stance, "head": (0, 25 * wave(phase), 0)}, rate=8),
        Clip("run", MARCH.seconds, lambda phase: {**stance, **running(JACKAL, MARCH, phase, 8, 10)}, rate=20),
        Clip("attack", 1.2, keyed(stance, {0.35: gather, 0.5: throw, 0.7: throw}), rate=15),
        Clip("hit", 0.3, keyed(stance, {0.3: reel}), rate=20),
        Clip("death", 0.8, keyed(stance, {0.3: reel, 0.8: fallen, 1: fallen}), rate=15, tumbles=True),
    ]
    return Model([part.faceted() for part in (*_trunk(), *both_sides(*_limbs()))], JACKAL, clips)


def _trunk() -> Iterator[Part]:
    yield lathe([(1.02, 0.17, 0.13), (1.45, 0.33, 0.2), (1.62, 0.28, 0.15)], ONYX, 6).shaded(0.6, 1).on("chest")
    collar = [(1.42, 0.3, 0.24), (1.52, 0.38, 0.24), (1.6, 0.36, 0.2), (1.7, 0.1, 0.1)]
    yield lathe(collar, [GOLD, TEAL, GOLD], 8).shaded(0.7, 1).on("chest")
    yield ball((0.09, 0.12, 0.06), MAGIC, 4, 2).moved(0, 1.3, 0.18).on("chest")
    yield (
        lathe([(0.58, 0.33, 0.26), (0.98, 0.22, 0.17), (1.08, 0.21, 0.16)], [CREAM, GOLD], 8).shaded(0, 0.8).on("hips")
    )
    yield block((0.16, 0.5, 0.04), TEAL).turned(pitch=-12).moved(0, 0.76, 0.23).on("hips")
    yield ball((0.15, 0.17, 0.17), ONYX, 6, 4).shaded(0.7, 1).moved(0, 1.86, 0.03).on("head")
    yield tube([(0, 1.84, 0.1, 0.1), (0, 1.79, 0.42, 0.04)], ONYX, 4, facing=Y).shaded(0.7, 1).on("head")
    hood = [(1.62, 0.26, 0.12, -0.05), (1.74, 0.26, 0.14, -0.05), (1.86, 0.23, 0.14, -0.05), (2.02, 0.13, 0.12, -0.02)]
    yield lathe(hood, [LAPIS, GOLD, LAPIS], 6).shaded(0.7, 1).on("head")


def _limbs() -> Iterator[Part]:
    yield spike((0.1, 1.96, 0.02), (0.16, 2.34, 0), 0.08, ONYX, 4, 0.5).on("head")
    yield ball((0.045, 0.025, 0.04), MAGIC, 4, 2).turned(roll=20).moved(0.08, 1.91, 0.16).on("head")
    yield tube([(0.35, 1.58, 0, 0.11), (0.43, 1.23, 0, 0.07)], ONYX, 5).shaded(0.7, 1).on("arm.L")
    yield tube([(0.43, 1.25, 0, 0.07), (0.46, 1.12, 0, 0.085), (0.49, 0.96, 0, 0.06)], [ONYX, GOLD], 5).on("forearm.L")
    yield ball(0.085, MAGIC, 5, 3).moved(0.5, 0.89, 0).on("hand.L")
    yield tube([(0.14, 0.9, 0, 0.12), (0.15, 0.52, 0, 0.08)], ONYX, 5).shaded(0.7, 1).on("thigh.L")
    yield tube([(0.15, 0.54, 0, 0.08), (0.155, 0.34, 0, 0.095), (0.16, 0.1, 0, 0.06)], [ONYX, GOLD], 5).on("shin.L")
    yield block((0.15, 0.1, 0.32), ONYX).shaded(0.7, 1).moved(0.16, 0.05, 0.07).on("foot.L")
