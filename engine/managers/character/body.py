"""The settings of a character's controller."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal

_RANGES = {
    "radius": (1e-3, 1e3),
    "height": (1e-3, 1e4),
    "mass": (1e-9, math.inf),
    "max_slope": (0.0, math.pi),
    "gravity": (-1e6, 1e6),
}


@dataclass(eq=False)
class Body(FiniteAttributes):
    """The settings of a character's controller. Change them at any time."""

    radius: float = 0.4
    height: float = 1.8
    mass: float = 1.0
    """Of two characters that meet, the lighter gives way more."""
    step_height: float = 0.35
    max_slope: float = math.radians(50)
    """The steepest ground that can be climbed. The body slides down what is steeper."""
    gravity: float = 24.0
    acceleration: float = 60.0
    """How fast the body reaches the velocity that it is asked for, in metres a second squared."""
    air_control: float = 0.4
    """The share of `acceleration` that is left in the air."""
    _: KW_ONLY
    air_jumps: int = 0
    """How many jumps it may make before it lands again. 1 allows a double jump."""
    max_fall_speed: float = 100.0
    push_force: float = 600.0
    """The most with which it pushes a dynamic body, in newtons."""
    on_change: Internal[Callable[[], None] | None] = field(default=None, repr=False)

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name in SETTINGS:
                low, high = _RANGES.get(name, (0.0, math.inf))
                if math.isfinite(value) and not low <= value <= high:
                    unit = " radians" if name == "max_slope" else ""
                    raise ValueError(f"a character's {name} must be from {low:g} to {high:g}{unit}, not {value}")
            super().__setattr__(name, value)
            if self.on_change is not None:
                self.on_change()


SETTINGS = tuple(name for name in Body.__dataclass_fields__ if name != "on_change")
