"""Game time: the fixed step, pausing, timers, tweens, coroutines and seeded random streams."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from engine.base.arguments import check_all_finite
from engine.base.lifetime import ScopedSet, Scopes, Subscription, check_callback
from engine.base.state import StateHash
from engine.managers.manager import Manager

STEP = 1 / 60
_EPSILON = 1e-9  # sixty steps must count as a whole second
_MAX_RESUMES = 10_000  # of one task in one step, so that a tiny interval cannot hang the game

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
    real: bool
    subscription: Subscription = field(init=False)
    wait: float = 0.0
    """Seconds until it resumes. At 0, it resumes on the next step."""
    restart: Callable[[], Coroutine] | None = None
    """Makes a repeating timer's coroutine again, since an exception from its callback ends the generator."""


class TimeMgr(Manager):
    """Counts time in fixed steps of 1/60 s and never reads the wall clock, so every run can be repeated.

    Timers, tweens and coroutines belong to the scene that starts them: they wait while it is paused, and end when it
    leaves. With `real=True` they ignore `paused`, `scale` and hit-stop.
    """

    paused: bool

    def __init__(self, scopes: Scopes, seed: int) -> None:
        super().__init__(scopes)
        self._seed = seed
        self._tasks: ScopedSet[_Task] = ScopedSet()
        self.clear()

    def clear(self) -> None:
        for task in self._tasks:
            task.subscription.release()
        self.paused = False
        self._scale = 1.0
        self._steps = 0
        self._now = 0.0
        self._dt = 0.0
        self._hit_stop_left = 0.0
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
        self._hit_stop_left = max(self._hit_stop_left, _not_negative("seconds", seconds))

    def random(self, stream: str) -> np.random.Generator:
        """Return the generator of that name. Drawing from one stream never changes what another gives."""
        if stream not in self._streams:
            self._streams[stream] = np.random.default_rng(list(f"{self._seed}:{stream}".encode()))
        return self._streams[stream]

    def start(self, coroutine: Coroutine, *, real: bool = False) -> Subscription:
        """Run a generator up to its first `yield`. It yields seconds to wait, or nothing to wait one step."""
        if not isinstance(coroutine, Generator):
            raise TypeError(f"start takes a generator, as in start(patrol()), not {coroutine!r}")
        return self._add(_Task(coroutine, real))

    def _add(self, task: _Task) -> Subscription:
        self._tasks.add(task, self._scopes.current)
        task.subscription = self._scoped(lambda: self._end(task))
        task.wait = self._resume(task)
        return task.subscription

    def after(self, seconds: float, callback: Callable[[], object], *, real: bool = False) -> Subscription:
        """Call `callback` once. Release the result to cancel."""
        check_callback(callback)

        def timer() -> Coroutine:
            yield seconds
            callback()

        return self.start(timer(), real=real)

    def every(self, seconds: float, callback: Callable[[], object], *, real: bool = False) -> Subscription:
        """Call `callback` again and again, without drift: several times in a step if need be. 0 is once a step."""
        check_callback(callback)

        def timer() -> Coroutine:
            while True:
                yield seconds
                callback()

        _not_negative("a wait", seconds)
        return self._add(_Task(timer(), real, restart=timer))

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
        check_all_finite(start=start, end=end, seconds=seconds)
        check_callback(apply)
        curve = EASINGS[ease] if isinstance(ease, str) else ease
        # Blending makes copies, so that a vector that `apply` changes in place can also be `start`.
        first, last = _lerp(start, end, 0), _lerp(start, end, 1)

        def move() -> Coroutine:
            elapsed = 0.0
            while elapsed < seconds - _EPSILON:
                apply(_lerp(first, last, curve(elapsed / seconds)))
                yield None
                elapsed += STEP if real else self._dt
            apply(last)

        return self.start(move(), real=real)

    def fixed_update(self, dt: float) -> None:
        stopped = self._hit_stop_left > _EPSILON
        self._hit_stop_left = max(0.0, self._hit_stop_left - dt)
        self._dt = 0.0 if stopped or self.paused else dt * self._scale
        self._now += self._dt
        self._steps += 1
        for task in self._tasks.running():
            if elapsed := dt if task.real else self._dt:
                task.wait -= elapsed if task.wait else 0.0
                if task.wait <= _EPSILON:
                    self._catch_up(task)

    def _catch_up(self, task: _Task) -> None:
        """Overshoot is carried into the next wait, so that a repeating timer does not drift."""
        resumes = 0
        while task.wait <= _EPSILON:
            seconds, resumes = self._resume(task), resumes + 1
            if not seconds or resumes == _MAX_RESUMES or not self._tasks.is_running(task):
                task.wait = 0.0
                return
            task.wait += seconds

    def _resume(self, task: _Task) -> float:
        """Run a task to its next `yield`, and return the seconds that it asks for."""
        try:
            with self._scopes.using(self._tasks.scope_of(task)):
                seconds = next(task.coroutine)
            return 0.0 if seconds is None else _not_negative("a wait", seconds)
        except StopIteration:
            task.subscription.release()
            return 0.0
        except BaseException:
            if task.restart and task.subscription.active:
                task.coroutine = task.restart()
                task.wait = next(task.coroutine) or 0.0
            else:
                task.subscription.release()
            raise

    def _end(self, task: _Task) -> None:
        self._tasks.discard(task)
        if not getattr(task.coroutine, "gi_running", False):  # a timer may cancel itself
            task.coroutine.close()

    def hash_state(self, state: StateHash) -> None:
        state.add(self._seed, self._steps, self._now, self.paused, self._scale, self._hit_stop_left)
        state.add([(task.wait, task.real) for task in self._tasks])
        state.add([(name, self._streams[name].bit_generator.state) for name in sorted(self._streams)])


def _lerp(start: Any, end: Any, t: float) -> Any:
    if isinstance(start, tuple | list):
        return tuple(_lerp(a, b, t) for a, b in zip(start, end, strict=True))
    return start * (1 - t) + end * t


def _not_negative(what: str, value: float) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{what} is {value}; use a finite number from 0 up")
    return float(value)
