"""Game time: the fixed step, pausing, timers, tweens, coroutines and seeded random streams."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from engine.base.arguments import check_callback
from engine.base.lifetime import Scope, Scopes, Subscription
from engine.base.state import StateHash
from engine.managers.manager import Manager

STEP = 1 / 60
_ROUNDING = 1e-9  # sixty steps must count as a whole second

Coroutine = Generator[float | None, None, None]
T = TypeVar("T")

EASINGS: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "in": lambda t: t * t,
    "out": lambda t: t * (2 - t),
    "in_out": lambda t: t * t * (3 - 2 * t),
}


@dataclass(eq=False)
class _Task:
    coroutine: Coroutine
    scope: Scope
    real: bool
    wait: float = 0.0


class TimeMgr(Manager):
    """Counts time in fixed steps of 1/60 s and never reads the wall clock, so every run can be repeated.

    Timers, tweens and coroutines belong to the scene that starts them: they wait while it is paused, and end when it
    leaves. With `real=True` they ignore `paused`, `scale` and hit-stop.
    """

    paused: bool

    def __init__(self, scopes: Scopes, seed: int) -> None:
        super().__init__(scopes)
        self._seed = seed
        self._tasks: dict[_Task, Subscription] = {}
        self.clear()

    def clear(self) -> None:
        for task in list(self._tasks.values()):
            task.release()
        self.paused = False
        self._scale = 1.0
        self._steps = 0
        self._now = 0.0
        self._dt = 0.0
        self._stopped_for = 0.0
        self._streams: dict[str, np.random.Generator] = {}

    @property
    def steps(self) -> int:
        """How many fixed steps have run, paused ones too."""
        return self._steps

    @property
    def now(self) -> float:
        """Seconds of game time."""
        return self._now

    @property
    def dt(self) -> float:
        """Seconds of game time in the current step: 0 while paused or stopped."""
        return self._dt

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def scale(self) -> float:
        """How fast game time runs: 0.5 is slow motion."""
        return self._scale

    @scale.setter
    def scale(self, scale: float) -> None:
        self._scale = _not_negative("scale", scale)

    def hit_stop(self, seconds: float) -> None:
        """Freeze game time for a moment. Stops that overlap do not add up."""
        self._stopped_for = max(self._stopped_for, _not_negative("seconds", seconds))

    def random(self, stream: str) -> np.random.Generator:
        """Return the generator of that name. Drawing from one stream never changes what another gives."""
        if stream not in self._streams:
            self._streams[stream] = np.random.default_rng(list(f"{self._seed}:{stream}".encode()))
        return self._streams[stream]

    def start(self, coroutine: Coroutine, *, real: bool = False) -> Subscription:
        """Run a generator up to its first `yield`. It yields seconds to wait, or nothing to wait one step."""
        if not isinstance(coroutine, Generator):
            raise TypeError(f"start takes a generator, as in start(patrol()), not {coroutine!r}")
        task = _Task(coroutine, self._scopes.current, real)
        subscription = self._tasks[task] = self._scoped(lambda: self._end(task))
        self._resume(task)
        return subscription

    def after(self, seconds: float, callback: Callable[[], object], *, real: bool = False) -> Subscription:
        """Call `callback` once. Release the result to cancel."""
        check_callback(callback)

        def timer() -> Coroutine:
            yield seconds
            callback()

        return self.start(timer(), real=real)

    def every(self, seconds: float, callback: Callable[[], object], *, real: bool = False) -> Subscription:
        """Call `callback` again and again, without drift, and at most once a step."""
        check_callback(callback)

        def timer() -> Coroutine:
            while True:
                yield seconds
                callback()

        return self.start(timer(), real=real)

    def tween(
        self,
        start: T,
        end: T,
        seconds: float,
        apply: Callable[[T], object],
        *,
        ease: str | Callable[[float], float] = "in_out",
        real: bool = False,
    ) -> Subscription:
        """Call `apply` on each step with a number or vector on its way from `start` to exactly `end`."""
        if isinstance(ease, str) and ease not in EASINGS:
            raise ValueError(f"ease is {ease!r}; use a function or one of {', '.join(EASINGS)}")
        curve = EASINGS[ease] if isinstance(ease, str) else ease
        # Blending makes copies, so that a vector that `apply` changes in place can also be `start`.
        first, last = _blend(start, end, 0), _blend(start, end, 1)

        def move() -> Coroutine:
            elapsed = 0.0
            while elapsed < seconds - _ROUNDING:
                apply(_blend(first, last, curve(elapsed / seconds)))
                yield None
                elapsed += STEP if real else self._dt
            apply(last)

        return self.start(move(), real=real)

    def fixed_update(self, dt: float) -> None:
        stopped = self._stopped_for > _ROUNDING
        self._stopped_for = max(0.0, self._stopped_for - dt)
        self._dt = 0.0 if stopped or self.paused else dt * self._scale
        self._now += self._dt
        self._steps += 1
        for task in list(self._tasks):
            elapsed = dt if task.real else self._dt
            if elapsed and task in self._tasks and not task.scope.paused:
                task.wait -= elapsed if task.wait else 0.0
                if task.wait <= _ROUNDING:
                    self._resume(task)

    def _resume(self, task: _Task) -> None:
        subscription = self._tasks[task]
        try:
            with self._scopes.using(task.scope):
                seconds = next(task.coroutine)
            # What the last wait overshot comes off the next one, so repeating timers keep their rate.
            task.wait = 0.0 if seconds is None else max(0.0, task.wait + _not_negative("a wait", seconds))
        except StopIteration:
            subscription.release()
        except BaseException:
            subscription.release()
            raise

    def _end(self, task: _Task) -> None:
        del self._tasks[task]
        if not getattr(task.coroutine, "gi_running", False):  # a timer may cancel itself
            task.coroutine.close()

    def hash_state(self, state: StateHash) -> None:
        state.add(self._seed, self._steps, self._now, self.paused, self._scale, self._stopped_for)
        state.add([(task.wait, task.real) for task in self._tasks])
        state.add([(name, self._streams[name].bit_generator.state) for name in sorted(self._streams)])


def _blend(start: Any, end: Any, share: float) -> Any:
    if isinstance(start, tuple | list):
        return tuple(_blend(a, b, share) for a, b in zip(start, end, strict=True))
    return start * (1 - share) + end * share


def _not_negative(what: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{what} is {value}; use a finite number from 0 up")
    return float(value)
