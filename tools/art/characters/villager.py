"""What the villagers share. Each is modelled and posed at the hero's size, and then stretched to a `Build`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tools.art.characters import face
from tools.art.kit.biped import biped
from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, Motion, wave
from tools.art.kit.paint import Swatch
from tools.art.kit.part import Part, both_sides
from tools.art.kit.rig import REST, Joint, Pose, Rig, symmetric
from tools.art.kit.shapes import Paint, ball, lathe, loft, oval, patch, project, stroke, tube
from tools.art.kit.space import Array, Vector, array, mix, ramp
from tools.art.palette import BLUSH, CRIMSON, INK

NECK, SHOULDER, HAND = array((0, 1.29, 0)), array((0.23, 1.15, 0)), array((0.42, 0.7, 0))
ON_THE_HEAD = (
    Joint("eyes", "head", face.EYES),
    Joint("brows", "head", (0, 1.55, 0.2)),
    Joint("mouth", "head", (0, 1.37, 0.205)),
    Joint("hair", "head", (0, 1.52, 0)),
)
RIG = biped(*ON_THE_HEAD, hip=(0.1, 0.73, 0), ankle=(0.12, 0.1, 0), shoulder=SHOULDER, hand=HAND, neck=NECK)

SPINE = {"hips": 0.82, "chest": 1.0}
STANDING = symmetric({"hips.move": (0, -0.015, 0), "foot.L.at": (0.14, 0.1, 0), "foot.L": (0, 14, 0)})


@dataclass(frozen=True)
class Build:
    """Sizes as multiples of the hero's."""

    height: float = 1
    girth: float = 1
    head: float = 1

    def body_at(self, points: Vector) -> Array:
        return array(points) * (self.girth, self.height, self.girth)

    def head_at(self, points: Vector) -> Array:
        return (array(points) - NECK) * self.head + self.body_at(NECK)

    def model(self, head: Iterable[Part], body: Iterable[Part], idle: Motion, talk: Motion, *more: Clip) -> Model:
        parts = [*(part.warped(self.head_at) for part in head), *(part.warped(self.body_at) for part in body)]
        clips = [
            Clip("idle", 4.0, lambda phase: self._alive(idle(phase), phase, 0), rate=20),
            Clip("talk", 3.0, lambda phase: self._alive(talk(phase), phase, _syllables(phase))),
            *(replace(clip, motion=partial(self._silent, clip.motion)) for clip in more),
        ]
        return Model(parts, Rig(*map(self._fitted, RIG.joints.values())), clips)

    def _fitted(self, joint: Joint) -> Joint:
        return replace(joint, at=self.head_at(joint.at) if joint.parent == "head" else self.body_at(joint.at))

    def _silent(self, motion: Motion, phase: float) -> Pose:
        return self._alive(motion(phase), phase, 0)

    def _alive(self, acted: Pose, phase: float, voice: float) -> Pose:
        """The pose, fitted to this build, with breath, a blink and a mouth that is open by `voice`."""
        life = {
            "hips.move": (0, 0.008 * wave(2 * phase), 0),
            "chest": (-1.5 * wave(2 * phase, 0.1), 0, 0),
            "head": (1.5 * wave(2 * phase, 0.25) - 3 * voice, 0, 0),
            "hair": (0, 0, 2.5 * wave(2 * phase, 0.3)),
            "eyes.grow": (0, -0.85 * float(ramp(abs(phase - 0.6), 0.03, 0.008)), 0),
            "brows.move": (0, 0.012 * voice, 0),
            "mouth.grow": (-0.2 * voice, 0.9 * voice - 0.9, 0),
        }
        pose = {**acted, **{name: array(acted.get(name, REST)) + more for name, more in life.items()}}
        return {name: self.body_at(value) if name.endswith(".at") else value for name, value in pose.items()}


def _syllables(phase: float) -> float:
    """Two phrases, with a pause after each."""
    return (0.55 - 0.45 * wave(11 * phase)) * float(ramp(wave(2 * phase), 0.95, 0.4))


def smile(head: Part) -> Iterator[Part]:
    lips = [
        (-0.052, 1.383, 0.002),
        (-0.028, 1.37, 0.005),
        (0, 1.367, 0.006),
        (0.028, 1.37, 0.005),
        (0.052, 1.383, 0.002),
    ]
    yield project(stroke(lips, INK), head, 0.006)
    gape = patch([(-0.042, 1.373), (-0.026, 1.338), (0, 1.328), (0.026, 1.338), (0.042, 1.373), (0, 1.368)], CRIMSON)
    yield project(gape, head).shaded(0.5, 0).on("mouth")
    yield from both_sides(project(patch(oval(0.03, 0.017), BLUSH).moved(0.14, 1.408), head))


def arched_brows(head: Part, paint: Swatch) -> list[Part]:
    brow = stroke([(0.055, 1.548, 0.006), (0.1, 1.561, 0.008), (0.15, 1.546, 0.002)], paint)
    return both_sides(project(brow, head, 0.008).shaded(0, 0.3).on("brows"))


def arms(rows: Iterable[tuple[float, float]], paint: Paint, hands: Swatch, hand_size: float = 1) -> list[Part]:
    """Sleeves from rows of (share of the way from shoulder to hand, radius), and mittens."""
    sleeve = tube([(*mix(SHOULDER, HAND, share), radius) for share, radius in rows], paint, 8)
    palm = ball((0.052, 0.07, 0.06), hands, 8, 4, 0.2)
    thumb = ball((0.022, 0.04, 0.024), hands, 6, 3).turned(pitch=-30).moved(-0.015, 0.005, 0.06)
    return both_sides(
        sleeve.shaded(0.9, 0.6).across({"forearm.L": 0.87, "arm.L": 0.98}),
        *(part.scaled(hand_size).shaded(0.6, 1).moved(*HAND).on("hand.L") for part in (palm, thumb)),
    )


def legs(trousers: Swatch, boots: Swatch, top: float = 0.76) -> list[Part]:
    """Under a long skirt, a low `top` keeps the knees from coming through."""
    leg = lathe([(0.2, 0.06), (min(0.42, top - 0.01), 0.08), (top, 0.095)], trousers, caps=False).moved(0.11)
    shaft = lathe([(0.08, 0.07), (0.2, 0.066), (0.2, 0.082), (0.26, 0.088), (0.26, 0.05)], boots).moved(0.12)
    shoe = lathe([(0, 0.08, 0.135, 0.045), (0.06, 0.082, 0.135, 0.045), (0.125, 0.055, 0.065)], boots, 10, 0.2)
    return both_sides(
        leg.shaded(0.9, 0.5).across({"shin.L": 0.36, "thigh.L": 0.48}),
        shaft.shaded(0.5, 1).across({"foot.L": 0.08, "shin.L": 0.18}),
        shoe.shaded(0.3, 0.9).moved(0.12).on("foot.L"),
    )


def pleated(skirt: Part, depth: float = 0.05) -> Part:
    """Fold a lathe with an even number of sides, the more the lower down."""
    drop = ramp(skirt.points[:, 1], skirt.points[:, 1].max(), 0)
    folds = np.cos(np.pi * np.arange(len(drop))) * drop
    points = skirt.points * (1 + depth * np.outer(folds, (1, 0, 1)))
    return replace(skirt, points=points, shades=0.75 + 0.25 * folds).smooth()


def apron(wearer: Part, rows: Iterable[tuple[float, float]], paint: Swatch, lift: float = 0.016) -> Part:
    """A cloth over the front of a part, from rows of (y, half width) that go upward."""
    grid = [np.linspace((-width, y, 0), (width, y, 0), 7) for y, width in rows]
    return project(loft(grid, paint, closed=False).smooth().shaded(0.55, 1), wearer, lift)
