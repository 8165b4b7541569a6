"""Headings. A yaw of 0 faces +z, and a quarter turn more faces +x."""

import math


def turn_between(start: float, end: float) -> float:
    """Return the shorter turn, from -pi to pi, that leads from one angle to the other."""
    return math.remainder(end - start, math.tau)


def mix_angles(start: float, end: float, amount: float) -> float:
    return start + turn_between(start, end) * amount
