"""The hook for pixel history. A watched draw runs alone, with all its tests late, and reports what it did there."""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.d3d.pipeline import Pipeline
from engine.d3d.soft.fragments.depth_stencil import TestResult
from engine.d3d.soft.fragments.interpolation import Quads
from engine.native import U32, Record, Value, any_lane, call_at, lane_bits, local_array, trailing_zeros, when

Texels = tuple[NDArray[Any] | None, ...]
"""The texel in each slot of the render targets and, last, in the depth buffer, as `Context.read` would give it."""

_WORDS = 11
_Report = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_uint32 * _WORDS))


@dataclass(frozen=True, slots=True)
class Fragment:
    """The outcome for one sample that a primitive covers."""

    primitive: int
    sample: int
    is_front: bool
    survived: bool
    """The shader did not discard it, nor mask it out."""
    passed_stencil: bool
    passed: bool
    """Both tests. They do not run on what has not survived, unless the shader asks for them to be early."""
    depth: float
    color: NDArray[np.uint32]
    """The bits of the four channels that the shader gave the first target."""
    before: Texels
    after: Texels


class PixelWatcher(Protocol):
    @property
    def pixel(self) -> tuple[int, int]: ...

    def begin_draw(self, pipeline: Pipeline) -> bool:
        """Say whether to watch this draw. If so, `pipeline` may be changed until `end_draw`."""

    def end_draw(self, fragments: Sequence[Fragment]) -> None:
        """Take those of a watched draw, in order."""


@contextmanager
def watching(device: Any, watcher: PixelWatcher) -> Iterator[None]:
    """Watch the draws of a device whose driver is `soft`."""
    driver = device.backend
    driver.watcher = watcher
    try:
        yield
    finally:
        driver.watcher = None


def report(
    merger: Record,
    quads: Quads,
    sample: Value,
    depth: Value,
    color: Sequence[Value],
    covered: Value,
    survived: Value,
    tested: TestResult,
) -> None:
    """Write the call to a `FragmentCollector`, for after the targets have been written."""
    here = covered & (quads.x == merger.watched[0]) & (quads.y == merger.watched[1])
    with when(any_lane(here)):
        lane, words = trailing_zeros(lane_bits(here)), local_array(U32, _WORDS)
        flags = [mask.to(U32) for mask in (quads.is_front, survived, tested.passed_stencil, tested.passed)]
        for number, value in enumerate([quads.primitive, sample, *flags, depth, *color]):
            words[number] = value.lane(lane).view(U32)
        call_at(merger.report, words.address)


class FragmentCollector:
    """Gathers the fragments of one draw, from the thread that has the pixel's tile. No other draw may be queued."""

    def __init__(self, pipeline: Pipeline, pixel: tuple[int, int]) -> None:
        self.fragments: list[Fragment] = []
        self._planes = [view and view.handle for view in (*pipeline.render_targets, pipeline.depth_stencil_view)]
        self.pixel = pixel
        samples = min(plane.samples for plane in self._planes if plane)
        self._latest = [self._texels(sample) for sample in range(samples)]
        self._callback = _Report(self._take)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def _take(self, pointer: Any) -> None:
        words = np.array(pointer.contents, np.uint32)
        primitive, sample = map(int, words[:2])
        is_front, survived, passed_stencil, passed = map(bool, words[2:6])
        depth = float(words.view(np.float32)[6])
        before, self._latest[sample] = self._latest[sample], self._texels(sample)
        after = self._latest[sample]
        self.fragments.append(
            Fragment(primitive, sample, is_front, survived, passed_stencil, passed, depth, words[7:], before, after)
        )

    def _texels(self, sample: int) -> Texels:
        x, y = self.pixel
        return tuple(plane.texels[sample, y, x].copy() if plane else None for plane in self._planes)
