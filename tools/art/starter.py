"""What comes with the engine itself: its built-in shapes, and the models of the game that `emberframe new` writes."""

import math

import numpy as np

from tools.art.kit.gltf import Model
from tools.art.kit.motion import Clip, keyed, wave
from tools.art.kit.paint import Swatch
from tools.art.kit.part import both_sides
from tools.art.kit.rig import Joint, Pose, Rig
from tools.art.kit.shapes import ball, block, lathe
from tools.art.kit.space import Array

PLAIN = Swatch("#ffffff", "#ffffff")
JELLY = Swatch("#7a2a9c", "#f08ae0")
MAGMA = Swatch("#a8231a", "#ffab4a")
CRYSTAL = Swatch("#1f8fd6", "#b8fff4")
EYE, PUPIL = Swatch("#d8dcec", "#ffffff"), Swatch("#14101f", "#2c2440")


# The shapes are white, to be tinted. Each fills a cube of one metre that stands on the origin.


def box() -> Model:
    return Model([block((1, 1, 1), PLAIN).moved(y=0.5)], unwrap=_by_face)


def sphere() -> Model:
    return Model([ball(0.5, PLAIN, 24, 12).moved(y=0.5)], unwrap=_as_a_globe)


def cylinder() -> Model:
    return Model([lathe([(0, 0.5), (1, 0.5)], PLAIN, 24)], unwrap=_round_the_side)


def cone() -> Model:
    return Model([lathe([(0, 0.5), (0.5, 0.25), (0.98, 0.01), (1, 0)], PLAIN, 24)], unwrap=_round_the_side)


def _by_face(corners: Array, normals: Array) -> Array:
    """The whole image on each flat face, upright on the sides."""
    up = np.where(abs(normals[..., 1:2]) > 0.99, (0, 0, 1), (0, 1, 0))
    offsets = corners - (0, 0.5, 0)
    return np.dstack([0.5 + (offsets * np.cross(up, normals)).sum(axis=2), 0.5 - (offsets * up).sum(axis=2)])


def _longitudes(corners: Array) -> Array:
    """From 0 to 1. Each is measured from its triangle's centre, so that none spans the seam."""
    x, _, z = corners.transpose(2, 0, 1)
    centre = np.arctan2(x.mean(axis=1), z.mean(axis=1))[:, None] / math.tau
    turn = (np.arctan2(x, z) / math.tau - centre + 0.5) % 1 - 0.5
    return np.asarray(0.5 + centre + np.where(np.hypot(x, z) > 1e-6, turn, 0))


def _as_a_globe(corners: Array, normals: Array) -> Array:
    return np.dstack([_longitudes(corners), np.arccos((2 * corners[..., 1] - 1).clip(-1, 1)) / math.pi])


def _round_the_side(corners: Array, normals: Array) -> Array:
    is_cap = np.ptp(corners[..., 1], axis=1)[:, None, None] < 1e-6
    return np.where(is_cap, _by_face(corners, normals), np.dstack([_longitudes(corners), 1 - corners[..., 1]]))


def gem() -> Model:
    return Model([lathe([(0, 0), (0.55, 0.36), (0.72, 0.36), (0.92, 0.2)], CRYSTAL, 6).faceted()])


def jelly() -> Model:
    return _slime(JELLY)


def magma() -> Model:
    return _slime(MAGMA)


def _slime(paint: Swatch) -> Model:
    rows = [(0, 0.36), (0.08, 0.48), (0.26, 0.52), (0.48, 0.44), (0.66, 0.28), (0.78, 0.1), (0.86, 0)]
    eyes = both_sides(
        ball((0.11, 0.13, 0.07), EYE).moved(0.17, 0.47, 0.39), ball((0.055, 0.07, 0.04), PUPIL).moved(0.16, 0.47, 0.44)
    )
    lunge = {0.35: _squashed(0.35), 0.5: {**_squashed(-0.3), "root.move": (0, 0.25, 0.5)}}
    clips = [
        Clip("idle", 1.2, lambda phase: _squashed(0.06 * wave(phase))),
        Clip("run", 0.5, _hop),
        Clip("attack", 0.6, keyed({}, lunge)),
        Clip("death", 0.4, keyed({}, {1: _squashed(0.9)})),
    ]
    parts = [part.on("root") for part in (lathe(rows, paint, 14).smooth(), *eyes)]
    return Model(parts, Rig(Joint("root", None, (0, 0, 0))), clips)


def _squashed(amount: float) -> Pose:
    return {"root.grow": (amount / 2, -amount, amount / 2)}


def _hop(phase: float) -> Pose:
    return {**_squashed(0.22 * wave(phase)), "root.move": (0, 0.4 * max(wave(phase, 0.5) + 0.3, 0) / 1.3, 0)}
