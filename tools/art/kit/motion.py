"""Animation: a motion gives the pose at each phase from 0 to 1, and a clip plays it over some seconds."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tools.art.kit.mesh import Mesh
from tools.art.kit.rig import REST, Placement, Pose, Rig
from tools.art.kit.space import Array, Vector, array, ramp

Motion: TypeAlias = Callable[[float], Pose]


@dataclass(frozen=True)
class Clip:
    name: str
    seconds: float
    motion: Motion
    rate: int = 30
    """Samples a second."""
    tumbles: bool = False
    """The body rolls or falls, so the root is lifted wherever the mesh would sink into the ground."""

    def sample(self, rig: Rig, mesh: Mesh) -> list[dict[str, Placement]]:
        phases = np.linspace(0, 1, round(self.seconds * self.rate) + 1)
        frames = [rig.place(self.motion(phase)) for phase in phases.tolist()]
        if self.tumbles:
            for placed in frames:
                placed[rig.root].translation[1] -= min(rig.deform(mesh, placed)[:, 1].min(), 0)
        return frames


def keyed(base: Pose, keys: Mapping[float, Pose]) -> Motion:
    """A motion through key poses, each given as changes to `base`. It starts and ends in `base` unless keyed there."""
    poses = {phase: {**base, **pose} for phase, pose in sorted({0.0: {}, 1.0: {}, **keys}.items())}
    channels = list(dict.fromkeys(name for pose in poses.values() for name in pose))
    values = array([[pose.get(name, REST) for name in channels] for pose in poses.values()])
    curve = spline(array(list(poses)), values)
    return lambda phase: dict(zip(channels, curve(phase), strict=True))


def spline(times: Array, values: Array) -> Callable[[float], Array]:
    """A cubic curve that eases in and out at its ends and extremes, and so never overshoots a key."""
    spans = np.diff(times)
    slopes = (np.diff(values, axis=0).T / spans).T
    before, after = slopes[:-1], slopes[1:]
    tangents = np.zeros_like(values)
    np.divide(2 * before * after, before + after, out=tangents[1:-1], where=before * after > 0)

    def at(time: float) -> Array:
        i = min(int(np.searchsorted(times, time, side="right")) - 1, len(spans) - 1)
        t = (time - times[i]) / spans[i]
        eased = values[i] + (values[i + 1] - values[i]) * t * t * (3 - 2 * t)
        return array(eased + spans[i] * t * (1 - t) * ((1 - t) * tangents[i] - t * tangents[i + 1]))

    return at


def wave(phase: float, lag: float = 0.0) -> float:
    """A cosine with one crest a cycle, at `lag`."""
    return math.cos(2 * math.pi * (phase - lag))


@dataclass(frozen=True)
class Gait:
    """A foot's round trip. On the ground it moves back at exactly `speed`, so it does not slide."""

    speed: float
    seconds: float
    contact: float
    """The share of the cycle that a foot spends on the ground, from phase 0."""
    lift: float
    kick: float = 80.0
    """About how far the toe tips down as the foot leaves the ground."""

    def foot(self, name: str, home: Vector, phase: float) -> Pose:
        phase %= 1
        stride = self.speed * self.seconds * self.contact
        if phase < self.contact:
            return {f"{name}.at": array(home) + array((0, 0, stride * (0.5 - phase / self.contact))), name: REST}
        t = (phase - self.contact) / (1 - self.contact)
        # The foot flies on behind before it comes forward, and reaches past the spot where it lands.
        forward = stride * (float(ramp(t, 0.05, 0.95)) - 0.5 - 0.22 * math.sin(2 * math.pi * t))
        height = self.lift * math.sin(math.pi * t**0.75)
        toe_down = self.kick * math.sin(math.pi * t**0.6) * (1 - 1.5 * t * t)
        return {f"{name}.at": array(home) + array((0, height, forward)), name: (toe_down, 0, 0)}
