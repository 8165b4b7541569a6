"""The hero. Players mostly see its back, so the ears, the scarf and the tail make its outline."""

from collections.abc import Iterator

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, keyed, wave
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import ball, lathe, spike, tube
from tools.art.kit.space import Y, ramp
from tools.art.starters.platformer.palette import CREAM, FUR, PAW, TEAL

RIG = Rig(
    Joint("root", None, (0, 0.65, 0)),
    Joint("body", "root", (0, 0.35, 0)),
    Joint("head", "body", (0, 0.72, 0)),
    Joint("ear.L", "head", (0.2, 1.17, -0.02)),
    Joint("scarf", "body", (0.1, 0.7, -0.17)),
    Joint("tail", "body", (0, 0.3, -0.18)),
    Joint("hand.L", "body", (0.32, 0.45, 0.04)),
    Joint("foot.L", "root", (0.13, 0.08, 0)),
)
STRETCHED: Pose = {"root.grow": (-0.08, 0.14, -0.08), "head": (-14, 0, 0), "ear.L": (-35, 0, 0), "tail": (-45, 0, 0)}
KICKING: Pose = {"foot.L.move": (0, 0.14, 0.16), "foot.R.move": (0, 0, -0.1), "foot.R": (50, 0, 0)}
RISING = symmetric({**STRETCHED, **KICKING, "hand.L.move": (0.06, 0.3, 0.1)})
TUCKED = symmetric({"head": (25, 0, 0), "foot.L.move": (0, 0.18, 0.2), "hand.L.move": (-0.08, 0, 0.2)})
CROUCHED = symmetric({"root.grow": (0.25, -0.3, 0.25), "root.move": (0, -0.195, 0), "ear.L": (0, 0, -35)})


def build() -> Model:
    clips = [
        Clip("idle", 2, _idle),
        Clip("run", 0.4, _run),
        Clip("jump", 0.1, lambda _: RISING),
        Clip("flip", 0.4, _flip),
        Clip("fall", 0.4, _fall),
        Clip("land", 0.2, keyed({}, {0: CROUCHED, 0.3: CROUCHED})),
        Clip("cheer", 0.6, _cheer),
    ]
    return Model([*_head(), *_body()], RIG, clips)


def _idle(phase: float) -> Pose:
    breath = (0, 0.015 * wave(phase), 0)
    pose = symmetric({"body.move": breath, "hand.L.move": breath, "head": (0, 8 * wave(phase, 0.25), 4 * wave(phase))})
    return {**pose, "tail": (0, 22 * wave(2 * phase), 0), "scarf": (-45, 10 * wave(2 * phase), 0)}


def _run(phase: float) -> Pose:
    bounce = wave(2 * phase, 0.2)
    pose = symmetric({"body": (16, 10 * wave(phase), 0), "head": (-12, -8 * wave(phase), 0)})
    pose |= symmetric({"body.move": (0, 0.04 + 0.045 * wave(2 * phase), 0), "ear.L": (-18 + 10 * bounce, 0, 0)})
    pose |= {"tail": (-32 + 8 * bounce, 20 * wave(phase, 0.2), 0), "scarf": (14 * bounce, 16 * wave(phase, 0.3), 0)}
    for side, lag in (("L", 0.0), ("R", 0.5)):
        ahead = wave(phase, lag)
        pose[f"foot.{side}.move"] = (0, 0.09 + 0.09 * wave(phase, lag + 0.75), 0.34 * ahead)
        pose[f"foot.{side}"] = (-35 * ahead, 0, 0)
        pose[f"hand.{side}.move"] = (0, 0.05 - 0.05 * ahead, -0.24 * ahead)
    return pose


def _flip(phase: float) -> Pose:
    return {**keyed({}, {0.25: TUCKED, 0.7: TUCKED})(phase), "root": (360 * float(ramp(phase, -0.3, 1)) - 48, 0, 0)}


def _fall(phase: float) -> Pose:
    pose = symmetric({"head": (12, 0, 0), "hand.L.move": (0.14, 0.32 + 0.05 * wave(phase), 0), "ear.L": (12, 0, 8)})
    pose |= {"foot.L.move": (0.04, 0.04, 0.08 * wave(phase)), "foot.R.move": (-0.04, 0.04, -0.08 * wave(phase))}
    return {**pose, "tail": (18, 10 * wave(phase), 0), "scarf": (40 + 12 * wave(2 * phase), 0, 0)}


def _cheer(phase: float) -> Pose:
    hop = 0.4 * max(wave(phase, 0.5), 0)
    arms = symmetric({"hand.L.move": (0.16, 0.4 + hop / 2, 0.05), "head": (-12, 0, 0)})
    return {**arms, "root.move": (0, hop, 0), "tail": (0, 35 * wave(2 * phase), 0)}


def _head() -> Iterator[Part]:
    skull = ball((0.35, 0.28, 0.3), FUR, 14, 8, squareness=0.15).shaded(0.6, 1)
    parts = [
        skull.painted(CREAM, lambda centre, _: centre[1] < -0.03 and centre[2] > 0).moved(y=0.97),
        tube([(0, 0.9, 0.2, 0.14), (0, 0.9, 0.35, 0.09), (0, 0.915, 0.43, 0.04)], CREAM, 8, facing=Y).shaded(0.9, 1),
        ball((0.05, 0.038, 0.04), PAW).moved(y=0.94, z=0.435),
        *both_sides(
            ball((0.042, 0.066, 0.03), PAW).moved(0.15, 1.03, 0.268),
            ball(0.015, CREAM, 6, 3).moved(0.16, 1.06, 0.293).shaded(1, 1),
            spike((0.25, 0.9, 0.06), (0.49, 0.84, 0.03), 0.12, CREAM, 5),
        ),
    ]
    yield from (part.on("head") for part in parts)
    rows = [(0.18, 1.12, -0.02, 0.13), (0.24, 1.29, -0.02, 0.125), (0.29, 1.42, -0.02, 0.065), (0.32, 1.52, -0.02, 0)]
    ear = tube(rows, [FUR, FUR, PAW], 6, flat=0.55).shaded(0.8, 1)
    lining = spike((0.22, 1.21, 0.04), (0.285, 1.41, 0.025), 0.07, CREAM, 4, flat=0.4)
    yield from both_sides(ear.on("ear.L"), lining.on("ear.L"))


def _body() -> Iterator[Part]:
    trunk = lathe([(0.17, 0.08), (0.22, 0.19), (0.34, 0.245), (0.5, 0.22), (0.72, 0.13)], FUR, 12).shaded(0.5, 1)
    yield trunk.smooth().painted(CREAM, lambda centre, _: centre[2] > 0.14).on("body")
    yield lathe([(0.61, 0.18), (0.66, 0.245), (0.73, 0.235), (0.77, 0.15)], TEAL, 12).smooth().shaded(0.7, 1).on("body")
    scarf = [(0.1, 0.69, -0.16, 0.05), (0.2, 0.7, -0.4, 0.09), (0.3, 0.68, -0.62, 0.1), (0.33, 0.68, -0.7, 0)]
    yield tube(scarf, TEAL, flat=0.3, facing=Y).shaded(0.7, 1).on("scarf")
    brush = [(0.3, -0.16, 0.05), (0.3, -0.34, 0.13), (0.38, -0.52, 0.19), (0.52, -0.66, 0.17), (0.67, -0.73, 0.09)]
    rows = [(0, *row) for row in (*brush, (0.79, -0.73, 0))]
    yield tube(rows, [FUR, FUR, FUR, CREAM, CREAM], 8, facing=Y).smooth().shaded(0.6, 1).on("tail")
    yield from both_sides(
        ball(0.085, PAW).moved(*RIG.rest("hand.L")).on("hand.L"),
        ball((0.095, 0.08, 0.15), PAW).moved(0.13, 0.08, 0.04).on("foot.L"),
    )
