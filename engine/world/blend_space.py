"""Blend spaces: the weights of clips at points on a line or a plane, and the phases that align their feet."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from engine.world.animation import Rig

Point = tuple[float, float]

_PHASES = 32
_CLEAR_GAIN = 0.25  # in correlation; for less, the artist's own timing is kept
_OFFSETS: WeakKeyDictionary[Rig, dict[tuple[str, ...], list[float]]] = WeakKeyDictionary()


def weights_at(points: Sequence[Point], at: Point) -> list[float]:
    """Gradient band interpolation, which takes any layout of points. On a line it is linear between neighbours."""
    shares = []
    for x, y in points:
        share, dx, dy = 1.0, at[0] - x, at[1] - y
        for other_x, other_y in points:
            if squared := (other_x - x) ** 2 + (other_y - y) ** 2:
                share = min(share, 1 - (dx * (other_x - x) + dy * (other_y - y)) / squared)
        shares.append(max(share, 0.0))
    total = sum(shares)
    return [share / total for share in shares]


def phase_offsets(rig: Rig, clips: tuple[str, ...]) -> list[float]:
    """The share of a cycle by which to advance each clip, so that all lift the same foot together."""
    known = _OFFSETS.setdefault(rig, {})
    if clips not in known:
        lifts = [_foot_lifts(rig, clip) for clip in clips]
        sizes = [float(np.sqrt(np.square(each).sum())) for each in lifts]
        steps = [size > 0.1 * max(sizes) for size in sizes]  # which an idle clip does not take
        leader = lifts[steps.index(True) if any(steps) else 0]
        known[clips] = [_best_shift(leader, each) if does else 0.0 for each, does in zip(lifts, steps, strict=True)]
    return known[clips]


def _foot_lifts(rig: Rig, clip: str) -> np.ndarray:
    """[phases, feet]: the heights of the nodes in the lowest quarter of the rig, about their means."""
    heights = rig.matrices(rig.rest)[:, 1, 3]
    poses = rig.sample(clip, np.arange(_PHASES) / _PHASES * rig.duration(clip))
    lifts = rig.matrices(poses)[:, heights <= heights.min() + np.ptp(heights) / 4, 1, 3].astype(np.float64)
    return np.asarray(lifts - lifts.mean(axis=0))


def _best_shift(leader: np.ndarray, lifts: np.ndarray) -> float:
    matches = [(leader * np.roll(lifts, -shift, axis=0)).sum() for shift in range(_PHASES)]
    gain = (max(matches) - matches[0]) / np.sqrt(np.square(leader).sum() * np.square(lifts).sum())
    return int(np.argmax(matches)) / _PHASES if gain > _CLEAR_GAIN else 0.0
