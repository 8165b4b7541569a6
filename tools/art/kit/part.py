"""A piece of a model. Every method returns a changed copy, so one part can be placed many times."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np

from tools.art.kit.paint import Swatch
from tools.art.kit.space import Array, Vector, Y, array, euler, unit

Face: TypeAlias = tuple[int, ...]


def other_side(name: str) -> str:
    """`hand.R` for `hand.L` and the reverse. Other names stay as they are."""
    return ".".join({"L": "R", "R": "L"}.get(word, word) for word in name.split("."))


@dataclass(frozen=True, eq=False)
class Part:
    points: Array
    faces: tuple[Face, ...]
    """Anticlockwise from outside. The first corner of a face can see all of its others."""
    paints: tuple[Swatch, ...]
    """One for each face."""
    crease: float = 62.0
    """Faces that meet at a sharper angle than this keep a hard edge."""
    shades: Array | None = None
    """Each point's place in its paint's gradient. By default the part lightens from its bottom to its top."""
    weights: Mapping[str, Array] = field(default_factory=dict)
    """How much each point follows each joint."""

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> Self:
        return replace(self, points=self.points + array((x, y, z)))

    def turned(self, pitch: float = 0, yaw: float = 0, roll: float = 0) -> Self:
        return replace(self, points=self.points @ euler(pitch, yaw, roll).T)

    def scaled(self, factor: float | Vector) -> Self:
        return replace(self, points=self.points * array(factor))

    def warped(self, warp: Callable[[Array], Array]) -> Self:
        return replace(self, points=warp(self.points))

    def roughened(self, random: np.random.Generator, amount: float) -> Self:
        return replace(self, points=self.points + random.uniform(-amount, amount, self.points.shape))

    def inside_out(self) -> Self:
        return replace(self, faces=tuple((face[0], *face[:0:-1]) for face in self.faces))

    def mirrored(self) -> Self:
        """The same part on the other side of the body, following that side's joints."""
        weights = {other_side(joint): weight for joint, weight in self.weights.items()}
        return replace(self.scaled((-1, 1, 1)).inside_out(), weights=weights)

    def creased(self, degrees: float) -> Self:
        return replace(self, crease=degrees)

    def faceted(self) -> Self:
        return self.creased(0)

    def smooth(self) -> Self:
        return self.creased(180)

    def painted(self, paint: Swatch, where: Callable[[Array, Array], object] = lambda centre, normal: True) -> Self:
        """Repaint the faces for whose centre and normal `where` holds."""
        chosen = map(where, self.centres(), unit(self.areas()))
        return replace(self, paints=tuple(paint if yes else old for yes, old in zip(chosen, self.paints, strict=True)))

    def without(self, where: Callable[[Array, Array], object]) -> Self:
        """Drop the faces for whose centre and normal `where` holds."""
        kept = [i for i, gone in enumerate(map(where, self.centres(), unit(self.areas()))) if not gone]
        return replace(self, faces=tuple(self.faces[i] for i in kept), paints=tuple(self.paints[i] for i in kept))

    def shaded(self, start: float, end: float, along: Vector = Y) -> Self:
        """Run the paint's gradient from one shade to another in a direction."""
        depth = self.points @ array(along)
        return replace(self, shades=start + (end - start) * (depth - depth.min()) / max(np.ptp(depth), 1e-9))

    def on(self, joint: str) -> Self:
        """Follow one joint rigidly."""
        return replace(self, weights={joint: np.ones(len(self.points))})

    def across(self, stops: Mapping[str, float], along: Vector = Y) -> Self:
        """Follow each joint wholly at its stop on an axis, and blend between neighbouring stops."""
        joints = sorted(stops, key=stops.__getitem__)
        places = [stops[joint] for joint in joints]
        depth = self.points @ array(along)
        shares = (array(np.interp(depth, places, alone)) for alone in np.eye(len(joints)))
        return replace(self, weights=dict(zip(joints, shares, strict=True)))

    def centres(self) -> Array:
        return array([self.points[list(face)].mean(axis=0) for face in self.faces])

    def areas(self) -> Array:
        """Each face's normal, as long as the face is large."""
        corners, owners = self.triangles()
        a, b, c = self.points[corners.T]
        areas = np.zeros((len(self.faces), 3))
        np.add.at(areas, owners, np.cross(b - a, c - a) / 2)
        return areas

    def triangles(self) -> tuple[np.ndarray, np.ndarray]:
        """The corners of the faces' triangles, and the face that each belongs to."""
        fans = [(face[0], *face[i : i + 2], n) for n, face in enumerate(self.faces) for i in range(1, len(face) - 1)]
        table = np.array(fans)
        return table[:, :3], table[:, 3]


def both_sides(*parts: Part) -> list[Part]:
    return [*parts, *(part.mirrored() for part in parts)]
