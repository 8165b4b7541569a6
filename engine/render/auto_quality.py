"""Dynamic resolution: steps the render scale and the preset down until frames fit their budget, and back up."""

from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    preset: str
    scale: float


_LADDER = [
    Step(preset, scale)
    for preset, scales in (("high", (1.0, 0.85, 0.7)), ("medium", (0.85, 0.7)), ("low", (1.0, 0.8, 0.65, 0.5)))
    for scale in scales
]
_WINDOW = 1.5  # seconds of frames per decision; the median ignores hitches
_MIN_FRAMES = 5
_INITIAL_PROBE_INTERVAL = 8  # windows within the budget before a larger scale is tried
_MIN_GAIN = 0.9


class AutoQuality:
    def __init__(self, preset: str, budget: float) -> None:
        """Start at `preset`, and aim at frames of `budget` seconds or less."""
        self._budget = budget
        self._top = self._rung = _LADDER.index(Step(preset, 1.0))
        self._frames: list[float] = []
        self._descent: tuple[int, float] | None = None  # the rung and the frame time at which it began
        self._good_windows, self._probe_interval = 0, _INITIAL_PROBE_INTERVAL
        self._is_probing = self._has_given_up = False

    @property
    def step(self) -> Step:
        return _LADDER[self._rung]

    def add_frame(self, seconds: float) -> None:
        """Take the time from the start of a frame's rendering to the end of its presenting."""
        if self._has_given_up:
            return
        self._frames.append(seconds)
        if len(self._frames) >= _MIN_FRAMES and sum(self._frames) >= _WINDOW:
            median, self._frames = float(np.median(self._frames)), []
            if median > self._budget:
                self._step_down(median)
            else:
                self._step_up()

    def _step_down(self, median: float) -> None:
        if self._is_probing:
            self._probe_interval *= 2
        self._good_windows, self._is_probing = 0, False
        rung, before = self._descent = self._descent or (self._rung, median)
        if self._rung < len(_LADDER) - 1:
            self._rung += 1
        elif rung < self._rung and median > _MIN_GAIN * before:  # not fill-bound, so a lower resolution gains nothing
            self._rung, self._has_given_up = rung, True

    def _step_up(self) -> None:
        """With vsync, a frame's time does not show how much is to spare, so the only way to know is to try.

        The preset never goes back up, since changing it stalls a frame.
        """
        self._good_windows, self._descent, self._is_probing = self._good_windows + 1, None, False
        can_rise = self._rung > self._top and _LADDER[self._rung - 1].preset == self.step.preset
        if can_rise and self._good_windows >= self._probe_interval:
            self._rung, self._good_windows, self._is_probing = self._rung - 1, 0, True
