"""The robot that comes with the engine, so that a first program has someone to move. Its hands and feet float."""

from collections.abc import Iterator

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, keyed, wave
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import Joint, Pose, Rig
from tools.art.kit.shapes import ball, block, lathe, tube
from tools.art.kit.space import Vector

SHELL = Swatch("#aab4c4", "#ffffff")
TRIM = Swatch("#c2481c", "#ff8f3c")
VISOR = Swatch("#10141f", "#273149")
LIGHT = Swatch("#3fd8ff", "#c4f6ff", glow=1)

RIG = Rig(
    Joint("root", None, (0, 0.1, 0)),
    Joint("body", "root", (0, 0.55, 0)),
    Joint("head", "body", (0, 0.95, 0)),
    Joint("hand.L", "body", (0.45, 0.55, 0)),
    Joint("foot.L", "root", (0.18, 0.1, 0)),
)
RECOIL: Pose = {"body": (-24, 0, 0), "head": (-14, 0, 8), "hand.L.move": (0.1, 0.2, 0), "hand.R.move": (-0.1, 0.2, 0)}
FALLEN: Pose = {**RECOIL, "body": (0, 0, 0), "root": (-88, 0, 0)}
PUNCH: dict[float, Pose] = {
    0.3: {"body": (-6, -28, 0), "hand.R.move": (0, 0.15, -0.3)},
    0.5: {"body": (14, 30, 0), "hand.R.move": (0.1, 0.25, 0.65), "hand.R.grow": (0.5, 0.5, 0.5)},
}


def build() -> Model:
    clips = [
        Clip("idle", 2, _idle),
        Clip("run", 0.5, _run),
        Clip("attack", 0.6, keyed({}, PUNCH)),
        Clip("hit", 0.3, keyed({}, {0.35: RECOIL})),
        Clip("death", 0.8, keyed({}, {0.3: RECOIL, 1: FALLEN}), tumbles=True),
    ]
    return Model([*_head(), *_body()], RIG, clips)


def _idle(phase: float) -> Pose:
    hands = (0, 0.025 * wave(phase, 0.15), 0)
    head = (0, 10 * wave(phase, 0.25), 0)
    return {"body.move": (0, 0.02 * wave(phase), 0), "head": head, "hand.L.move": hands, "hand.R.move": hands}


def _run(phase: float) -> Pose:
    pose: dict[str, Vector] = {"body": (12, 9 * wave(phase), 0), "head": (-8, -7 * wave(phase), 0)}
    pose["body.move"] = (0, 0.04 * wave(2 * phase), 0)
    for side, lag in (("L", 0.0), ("R", 0.5)):
        ahead = wave(phase, lag)
        pose[f"foot.{side}.move"] = (0, 0.08 + 0.08 * wave(phase, lag + 0.75), 0.34 * ahead)
        pose[f"foot.{side}"] = (-25 * ahead, 0, 0)
        pose[f"hand.{side}.move"] = (0, 0.05 - 0.05 * ahead, -0.28 * ahead)
    return pose


def _head() -> Iterator[Part]:
    parts = [
        ball((0.38, 0.28, 0.3), SHELL, 16, 8, squareness=0.45).moved(y=1.22),
        ball((0.29, 0.17, 0.1), VISOR, 16, 6, squareness=0.5).moved(y=1.22, z=0.23),
        *both_sides(
            ball((0.045, 0.075, 0.02), LIGHT, 8, 4).moved(0.115, 1.225, 0.325),
            lathe([(0, 0.12), (0.05, 0.11), (0.07, 0.06)], TRIM, 10).turned(roll=-90).moved(0.36, 1.22),
        ),
        tube([(0, 1.48, 0, 0.018), (0, 1.66, -0.03, 0.012)], VISOR, 5),
        ball(0.055, TRIM).moved(y=1.69, z=-0.035),
    ]
    return (part.on("head") for part in parts)


def _body() -> Iterator[Part]:
    rows = [(0.3, 0.1), (0.36, 0.21), (0.48, 0.27), (0.56, 0.285), (0.78, 0.28), (0.9, 0.2), (0.93, 0.1)]
    yield lathe(rows, [SHELL, SHELL, TRIM, SHELL, SHELL, VISOR], 14).smooth().on("body")
    yield ball((0.06, 0.06, 0.025), LIGHT, 8, 4).moved(y=0.7, z=0.28).on("body")
    yield block((0.32, 0.3, 0.16), TRIM, 0.04).moved(y=0.7, z=-0.3).on("body")
    yield from both_sides(
        ball(0.105, TRIM).moved(*RIG.rest("hand.L")).on("hand.L"),
        ball((0.12, 0.09, 0.19), TRIM, squareness=0.3).moved(0.18, 0.09, 0.04).on("foot.L"),
    )
