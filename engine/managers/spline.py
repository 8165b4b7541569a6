"""`Spline`: a curve through points, by arc length."""

from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.arguments import check_finite
from engine.base.arrays import Doubles
from engine.managers.targets import Positioned, point_in_space

_SAMPLES = 16  # straight pieces between two of the given points
_SAME_PLACE = 1e-4  # metres


class Spline:
    """A centripetal Catmull-Rom spline: a smooth path through points, or through where entities are as it is made.

    A place on it is a distance in metres from the first point, which wraps if it is closed and else stops at its ends.
    """

    def __init__(self, points: Iterable[Positioned | Iterable[float]], *, closed: bool = False) -> None:
        knots = np.array([point_in_space(point).to_list() for point in points], np.float64).reshape(-1, 3)
        is_new = _lengths(knots - np.roll(knots, 1, axis=0)) > _SAME_PLACE
        is_new[:1] = True
        knots = knots[is_new]
        if closed and len(knots) > 1 and _lengths(knots[0] - knots[-1]) <= _SAME_PLACE:
            knots = knots[:-1]
        if len(knots) < 2 + closed:
            kind = "a closed" if closed else "an open"
            raise ValueError(f"{kind} spline needs {2 + closed} or more different points, and has {len(knots)}")
        self._closed = closed
        self._points, self._tangents = _sample(knots, closed)
        self._points.flags.writeable = False
        self._steps = np.diff(self._points, axis=0)
        self._lengths = np.maximum(_lengths(self._steps), 1e-12)
        self._distances = np.concatenate([[0], np.cumsum(self._lengths)])

    @property
    def length(self) -> float:
        return float(self._distances[-1])

    @property
    def points(self) -> NDArray[np.float64]:
        """The curve as a polyline `[n, 3]`, to draw it."""
        return self._points

    def point(self, distance: float) -> glm.vec3:
        return self._interpolate(self._points, distance)

    def direction(self, distance: float) -> glm.vec3:
        """The unit tangent."""
        tangent = self._interpolate(self._tangents, distance)
        return glm.normalize(tangent) if any(tangent) else glm.vec3(0, 0, 1)  # it has none where it doubles back

    def nearest(
        self, place: Positioned | Iterable[float], *, around: float | None = None, reach: float = 20.0
    ) -> float:
        """Return the distance along it of the point nearest to a place; with `around`, within `reach` of that distance.

        On a closed spline the answer then goes on past `length`, or below 0, so it counts laps.
        """
        if not check_finite("reach", reach) > 0:
            raise ValueError(f"reach is {reach}; it must be more than 0")
        if around is None:
            low, high = 0.0, self.length
        else:
            reach = min(reach, self.length / 2) if self._closed else reach
            low, high = check_finite("around", around) - reach, around + reach
            if not self._closed:
                low, high = (min(max(end, 0.0), self.length) for end in (low, high))
        laps, pieces = np.divmod(np.arange(self._locate(low)[0], self._locate(high)[0] + 1), len(self._steps))
        starts = laps * self.length + self._distances[pieces]
        steps, lengths = self._steps[pieces], self._lengths[pieces]
        offsets = point_in_space(place).to_list() - self._points[pieces]
        along = np.minimum(np.maximum((offsets * steps).sum(axis=1) / lengths, 0), lengths)
        best = _lengths(offsets - steps * (along / lengths)[:, None]).argmin()
        return min(max(float(starts[best] + along[best]), low), high)

    def _locate(self, distance: float) -> tuple[int, float]:
        """The piece, counted on through the laps, and the fraction of it."""
        laps, rest = divmod(distance, self.length) if self._closed else (0, min(max(distance, 0.0), self.length))
        piece = min(bisect_right(self._distances, rest), len(self._steps)) - 1
        return int(laps) * len(self._steps) + piece, (rest - self._distances[piece]) / self._lengths[piece]

    def _interpolate(self, values: Doubles, distance: float) -> glm.vec3:
        piece, fraction = self._locate(check_finite("distance", distance))
        piece %= len(self._steps)
        before, after = map(glm.vec3, values[piece : piece + 2].tolist())
        return before + (after - before) * float(fraction)


def _lengths(vectors: Doubles) -> Doubles:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1)))


def _sample(knots: Doubles, closed: bool) -> tuple[Doubles, Doubles]:
    """Points and tangents, from the Hermite form of each span. An open end goes on straight."""
    if closed:
        padded = np.vstack([knots[-1], knots, knots[:2]])
    else:
        padded = np.vstack([2 * knots[0] - knots[1], knots, 2 * knots[-1] - knots[-2]])
    chords = np.diff(padded, axis=0)
    spans = np.sqrt(_lengths(chords))[:, None]
    slopes = chords / spans
    tangents = (slopes[:-1] * spans[1:] + slopes[1:] * spans[:-1]) / (spans[:-1] + spans[1:])

    t = (np.arange(_SAMPLES) / _SAMPLES)[:, None]
    start, chord, span = padded[1:-2, None], chords[1:-1, None], spans[1:-1, None]
    leaving, arriving = tangents[:-1, None] * span, tangents[1:, None] * span
    square, cube = 3 * chord - 2 * leaving - arriving, leaving + arriving - 2 * chord
    points = start + t * (leaving + t * (square + t * cube))
    velocities = (leaving + t * (2 * square + 3 * t * cube)) / span
    return np.vstack([*points, padded[-2]]), np.vstack([*velocities, tangents[-1]])
