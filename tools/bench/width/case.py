"""What a case is, and how it is timed."""

import math
import resource
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import engine

Owner: TypeAlias = engine.cResourceMgr
EachFrame: TypeAlias = Callable[[engine.DrawList], object] | None
Work: TypeAlias = Callable[[], object]
FrameCase: TypeAlias = Callable[[Owner, int], EachFrame]
OnceCase: TypeAlias = Callable[[Owner, int, Path], Work]

LEVEL = 1 / 1.1
"""The least speed-up of any case: 10% slower."""
_LEAST_MS = 0.01
_FRAMES, _PATIENCE_MS = 25, 500
_REPEATS = 3


@dataclass(frozen=True)
class Case:
    name: str
    sizes: tuple[int, ...]
    time: Callable[[Owner, tuple[int, ...], Path], list[float]]
    """CPU milliseconds at each size."""
    speedup: float | None
    """The target against 0.1.0 at the last size, or None if that release lacks the feature."""


CASES: dict[str, Case] = {}


def per_frame(*sizes: int, speedup: float | None = LEVEL) -> Callable[[FrameCase], FrameCase]:
    """Register a case that sets a scene up, and returns what to call on each frame. An empty frame is subtracted."""

    def register(set_up: FrameCase) -> FrameCase:
        def timed(owner: Owner, sizes: tuple[int, ...], folder: Path) -> list[float]:
            _frame_ms(owner, set_up, sizes[0])  # compiles the shaders and kernels
            empty = _frame_ms(owner, lambda owner, n: None, 0)
            return [max(_frame_ms(owner, set_up, n) - empty, _LEAST_MS) for n in sizes]

        CASES[set_up.__name__] = Case(set_up.__name__, sizes, timed, speedup)
        return set_up

    return register


def once(*sizes: int, speedup: float | None = LEVEL, repeatable: bool = False) -> Callable[[OnceCase], OnceCase]:
    """Register a case that prepares its files, and returns the work to time. Repeatable work gives its best time."""

    def register(prepare: OnceCase) -> OnceCase:
        def timed(owner: Owner, sizes: tuple[int, ...], folder: Path) -> list[float]:
            _frame_ms(owner, lambda owner, n: None, 0)
            works = (prepare(owner, n, folder) for n in sizes)
            return [min(cpu_ms(work) for _ in range(_REPEATS if repeatable else 1)) for work in works]

        CASES[prepare.__name__] = Case(prepare.__name__, sizes, timed, speedup)
        return prepare

    return register


def growth(sizes: tuple[int, ...], ms: list[float]) -> float:
    """The exponent between the last two sizes: 0 is constant, 1 linear and 2 quadratic."""
    return math.log(ms[-1] / ms[-2]) / math.log(sizes[-1] / sizes[-2]) if len(sizes) > 1 else 0.0


def play(owner: Owner, set_up: Callable[[], EachFrame]) -> None:
    class Stage(engine.Scene):
        def enter(self) -> None:
            owner.camera.fixed((0, 20, -28), (0, 0, 0))
            self._each_frame = set_up()

        def draw(self, draw: engine.DrawList, alpha: float) -> None:
            if self._each_frame:
                self._each_frame(draw)

    owner.start(Stage())


def cpu_ms(work: Work) -> float:
    """Of all threads, and of the child processes that end meanwhile."""

    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began = spent()
    work()
    return (spent() - began) * 1000


def _frame_ms(owner: Owner, set_up: FrameCase, n: int) -> float:
    play(owner, lambda: set_up(owner, n))
    owner.frame()  # the first holds uploads and indexing
    times: list[float] = []
    while len(times) < 2 or (len(times) < _FRAMES and sum(times) < _PATIENCE_MS):
        times.append(cpu_ms(owner.frame))
    return statistics.median(times)
