"""Pixel history: each primitive of a frame that covered a pixel, and the outcome."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import EngineError
from engine.d3d.bit_fields import BitField, bit_fields
from engine.d3d.debugger.tracing import trace_draw
from engine.d3d.device import Device
from engine.d3d.formats import Format
from engine.d3d.pipeline import Pipeline
from engine.d3d.soft.fragments.pixels import runs_per_sample
from engine.d3d.soft.fragments.watching import Fragment, watching
from engine.shader.trace import Trace
from engine.shader.trace.spelling import fault_in, spell

Color = tuple[float, ...]
Result = Literal["drawn", "discarded", "failed the stencil test", "failed the depth test"]


@dataclass(frozen=True, slots=True)
class Touch:
    """What one primitive did to the pixel. Under multisampling, the numbers are those of one of its `samples`."""

    label: str
    """`Context.label` at the draw."""
    shader: str
    target: str
    draw: int
    """Counted from 1 through the frame's draws to targets of the pixel's size."""
    primitive: int
    samples: tuple[int, ...]
    """Empty unless the target is multisampled."""
    result: Result
    passed_stencil: bool | None
    """None where the test is off, or did not run."""
    passed_depth: bool | None
    depth: float
    depth_before: float | None
    shaded: Color | None
    """What the pixel shader gave the first target."""
    before: Color | None
    """As the first target stores it: from 0 to 255 in channels of 8 bits."""
    after: Color | None
    _trace: Callable[[], Trace] = field(repr=False, compare=False)

    def trace(self) -> Trace:
        """Draw the frame again, and follow the pixel shader for this primitive."""
        return self._trace()

    def __str__(self) -> str:
        facts = [f"draw {self.draw}", f"primitive {self.primitive}", self.shader, f"to {self.target}"]
        if self.samples:
            facts.append(f"samples {' '.join(map(str, self.samples))}")
        lines = [f"{self.label or self.shader}: {self.result}", ", ".join(facts)]
        if self.passed_stencil is not None:
            lines.append(f"stencil  {_verdict(self.passed_stencil)}")
        if self.passed_depth is not None:
            lines.append(f"depth    {self.depth:.8g} against {self.depth_before:.8g}: {_verdict(self.passed_depth)}")
        if self.shaded:
            fault = fault_in(self.shaded)
            lines.append(f"shaded   {spell(self.shaded)}{f'  <- {fault}' * bool(fault)}")
        if self.before:
            change = f"-> {spell(self.after)}" if self.result == "drawn" else "stays"
            lines.append(f"colour   {spell(self.before)} {change}")
        return "\n".join(lines)


class History(list[Touch]):
    """In the order of drawing. Print it."""

    def __init__(self, pixel: tuple[int, int]) -> None:
        super().__init__()
        self.pixel: tuple[int, int] = pixel

    @property
    def drawn(self) -> list[Touch]:
        """Those that passed every test."""
        return [touch for touch in self if touch.result == "drawn"]

    def __str__(self) -> str:
        x, y = self.pixel
        if not self:
            return f"No draw touches pixel {x},{y}."
        entries = (f"{f'[{number}]':5}{touch}".replace("\n", "\n     ") for number, touch in enumerate(self))
        return "\n\n".join([f"History of pixel {x},{y}", *entries])


def pixel_history(device: Device, pixel: tuple[int, int], size: tuple[int, int], draw: Callable[[], object]) -> History:
    """Watch the draws that `draw` makes to targets of `size`. To be traced, it must make the same ones again."""
    check_pixel(pixel, size)
    recorder = _HistoryRecorder(device, pixel, size, draw)
    with watching(device, recorder):
        draw()
    return recorder.history


def check_pixel(pixel: tuple[int, int], size: tuple[int, int]) -> None:
    (x, y), (width, height) = pixel, size
    if not (0 <= x < width and 0 <= y < height):
        raise EngineError(f"pixel {x},{y} is outside the {width}x{height} picture; use 0,0 to {width - 1},{height - 1}")


class _HistoryRecorder:
    def __init__(
        self, device: Device, pixel: tuple[int, int], size: tuple[int, int], draw: Callable[[], object]
    ) -> None:
        self.pixel = pixel
        self.history = History(pixel)
        self._device, self._size, self._draw = device, size, draw
        self._draws = 0

    def begin_draw(self, pipeline: Pipeline) -> bool:
        self._pipeline = pipeline
        self._draws += self._counts(pipeline)
        return self._counts(pipeline)

    def end_draw(self, fragments: Sequence[Fragment]) -> None:
        shader = self._pipeline.ps.shader
        is_per_sample = shader is not None and runs_per_sample(shader.handle.signature)
        for run, group in enumerate(_runs(fragments, is_per_sample)):
            self.history.append(self._touch(group, run))

    def _counts(self, pipeline: Pipeline) -> bool:
        """Shadow maps and the small pictures of post passes have pixels of their own."""
        return any(view.size == self._size for view in pipeline.targets)

    def _touch(self, samples: list[Fragment], run: int) -> Touch:
        pipeline, draw, label = self._pipeline, self._draws, self._device.context.label
        shader, depth_view = pipeline.ps.shader or pipeline.vs.shader, pipeline.depth_stencil_view
        target = pipeline.render_targets[0] if pipeline.render_targets else None
        assert shader
        fragment = max(samples, key=lambda each: (each.passed, each.survived))
        result = _result(fragment)
        is_tested = depth_view is not None and fragment.survived
        has_stencil = depth_view is not None and depth_view.resource.format.has_stencil
        is_multisampled = pipeline.targets[0].resource.sample_count > 1
        shaded = None
        if target and pipeline.ps.shader and fragment.survived:
            kind = {"float": np.float32, "int": np.int32}.get(target.resource.format.scalar, np.uint32)
            shaded = tuple(fragment.color.view(kind).tolist())
        return Touch(
            label,
            shader.label,
            pipeline.targets[0].resource.label or "a target with no label",
            draw,
            fragment.primitive,
            tuple(each.sample for each in samples if is_multisampled and _result(each) == result),
            result,
            fragment.passed_stencil if is_tested and has_stencil and pipeline.depth_stencil.stencil_enable else None,
            fragment.passed if is_tested and fragment.passed_stencil and pipeline.depth_stencil.depth_enable else None,
            fragment.depth,
            _channels(depth_view.resource.format, fragment.before[-1])[0] if depth_view else None,
            shaded,
            _channels(target.resource.format, fragment.before[0]) if target else None,
            _channels(target.resource.format, fragment.after[0]) if target else None,
            lambda: self._trace(draw, label, run),
        )

    def _trace(self, draw: int, label: str, run: int) -> Trace:
        numbers = itertools.count(1)

        def is_wanted(pipeline: Pipeline) -> bool:
            return self._counts(pipeline) and next(numbers) == draw and self._device.context.label == label

        if trace := trace_draw(self._device, self.pixel, self._draw, is_wanted, run):
            return trace
        raise EngineError(f"draw {draw} has no pixel shader, or the frame is no longer the same; trace another")


def _runs(fragments: Sequence[Fragment], is_per_sample: bool) -> Iterator[list[Fragment]]:
    """The samples that share one run of the shader. They are reported together, in rising order."""
    group: list[Fragment] = []
    for each in fragments:
        if group and (is_per_sample or each.primitive != group[-1].primitive or each.sample <= group[-1].sample):
            yield group
            group = []
        group.append(each)
    if group:
        yield group


def _result(fragment: Fragment) -> Result:
    if not fragment.survived:
        return "discarded"
    if not fragment.passed_stencil:
        return "failed the stencil test"
    return "drawn" if fragment.passed else "failed the depth test"


def _verdict(passed: bool) -> str:
    return "passed" if passed else "failed"


def _channels(format: Format, texel: NDArray[Any] | None) -> Color:
    assert texel is not None
    bits = int.from_bytes(texel.tobytes(), "little")
    fields = [each for _, each in sorted(bit_fields(format).items())]
    return tuple(_channel(each, bits >> 32 * each.word + each.shift & each.ones) for each in fields)


def _channel(field: BitField, number: int) -> float:
    if field.kind == "FLOAT":
        if field.bits == 32:
            return float(np.uint32(number).view(np.float32))
        return float(np.uint16(number << max(15 - field.bits, 0)).view(np.float16))  # the smaller ones have no sign
    if field.kind in ("SINT", "SNORM"):
        number -= number >> field.bits - 1 << field.bits
    if field.kind.endswith("INT") or field.bits == 8:
        return number
    return number / (field.ones >> (field.kind == "SNORM"))
