"""Where the wall clock meets the fixed step."""

import time
from collections.abc import Callable

from engine.managers.time import STEP

# Past this, the game slows down instead: catching up would make the next frame later still.
MOST_STEPS_A_FRAME = 8


class Pacer:
    """Says how many steps each frame owes, and holds frames to a rate."""

    def __init__(
        self, clock: Callable[[], float] = time.perf_counter, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._clock, self._sleep = clock, sleep
        self._last_frame = self._next_frame = clock()
        self._owed = STEP  # the first frame shows the first step

    @property
    def alpha(self) -> float:
        """How far the present lies beyond the latest step, from 0 to 1."""
        return self._owed / STEP

    def steps_due(self) -> int:
        now = self._clock()
        steps, self._owed = divmod(self._owed + now - self._last_frame, STEP)
        self._last_frame = now
        return min(int(steps), MOST_STEPS_A_FRAME)

    def limit(self, frames_a_second: int) -> None:
        """Sleep until the next frame is due. A rate of 0 is no limit."""
        now = self._clock()
        # Counting from the last deadline, not from now, keeps late wake-ups from lowering the rate.
        self._next_frame = max(now, self._next_frame + 1 / frames_a_second) if frames_a_second else now
        if self._next_frame > now:
            self._sleep(self._next_frame - now)
