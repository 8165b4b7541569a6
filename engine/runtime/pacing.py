"""Frame pacing: the fixed-step accumulator and the frame rate limit."""

import time
from collections.abc import Callable

from engine.managers.time import STEP

# Past this, the game slows down instead: catching up would make the next frame later still.
MAX_STEPS_PER_FRAME = 8


class Pacer:
    """Turns elapsed time into a number of fixed steps, and limits the frame rate."""

    def __init__(
        self, clock: Callable[[], float] = time.perf_counter, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._clock, self._sleep = clock, sleep
        self._last_frame = self._next_frame = clock()
        self._accumulator = STEP  # the first frame shows the first step

    @property
    def alpha(self) -> float:
        """The interpolation factor between the last two steps, from 0 to 1."""
        return self._accumulator / STEP

    def steps_due(self) -> int:
        now = self._clock()
        steps, self._accumulator = divmod(self._accumulator + now - self._last_frame, STEP)
        self._last_frame = now
        return min(int(steps), MAX_STEPS_PER_FRAME)

    def limit(self, fps: int) -> None:
        """Sleep until the next frame is due. A rate of 0 is no limit."""
        now = self._clock()
        # Counting from the last deadline, not from now, keeps late wake-ups from lowering the rate.
        self._next_frame = max(now, self._next_frame + 1 / fps) if fps else now
        if self._next_frame > now:
            self._sleep(self._next_frame - now)
