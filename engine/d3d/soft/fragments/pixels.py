"""The pixel routine: it shades the queued quads, runs any late tests, and writes the targets."""

from dataclasses import dataclass

from engine.d3d.soft.bindings import BoundShaderKey
from engine.d3d.soft.fragments import watching
from engine.d3d.soft.fragments.blending import TargetOutput
from engine.d3d.soft.fragments.depth_stencil import DepthStencilTest, TestResult
from engine.d3d.soft.fragments.interpolation import PixelHost, Quads, sample_position
from engine.d3d.soft.fragments.targets import TargetMemory, TexelBlock, each_sample, load_quads, store_quads
from engine.d3d.soft.linkage import Reads
from engine.d3d.soft.records import DRAW, MERGER, RASTERIZER, WORKER
from engine.native import (
    F32,
    I32,
    PTR,
    U32,
    U64,
    Module,
    Record,
    Value,
    Variable,
    any_lane,
    break_if,
    clamp,
    continue_if,
    count_bits,
    each,
    export,
    lane_bits,
    lane_numbers,
    minimum,
    repeat,
    select,
)
from engine.shader.cpu import Outcome, Signature


def runs_per_sample(signature: Signature) -> bool:
    return any(
        port.at == "sample" or port.system_value in ("sample_id", "sample_position") for port in signature.inputs
    )


@dataclass(frozen=True, slots=True)
class PixelKey:
    lanes: int
    samples: int
    shader: BoundShaderKey | None  # only a watched draw gets here without one
    reads: Reads
    outputs: tuple[TargetOutput, ...]
    test: DepthStencilTest | None  # if it must wait for the shader
    alpha_to_coverage: bool
    counts: bool  # for an occlusion query
    is_watched: bool

    def write(self, module: Module) -> None:
        """main(draw, worker, count) draws the first `count` quads in the worker's queue."""
        with export(module, "main", PTR, PTR, I32) as (draw_address, worker_address, count):
            draw, worker = Record(draw_address, DRAW), Record(worker_address, WORKER)
            done = Variable(I32(0))
            with repeat():
                first = done.value
                break_if(first >= count)
                queued = [worker.quads[minimum(first + number, count - 1)] for number in range(self.lanes // 4)]
                taken = self._usable(queued, count - first)
                done.value = first + taken
                _QuadVector(self, draw, worker, Quads(worker, queued, self.samples), taken).draw()

    def _usable(self, queued: list[Record], left: Value) -> Value:
        """How many of these quads can go together. One that reads a sample must wait for any that writes it."""
        count = minimum(left, 1 if self.is_watched else len(queued))
        if self.test or any(output.blends for output in self.outputs):
            for number, quad in enumerate(queued):
                for earlier in queued[:number]:
                    overlaps = (quad.place == earlier.place) & (quad.alive & earlier.alive != 0)
                    count = select(overlaps, minimum(count, number), count)
        return count


class _QuadVector:
    def __init__(self, key: PixelKey, draw: Record, worker: Record, quads: Quads, taken: Value) -> None:
        self._key = key
        self._draw = draw
        self._worker = worker
        self._quads = quads
        self._merger = Record(draw.merger, MERGER)
        self._is_taken = lane_numbers(key.lanes) < taken * 4

    def draw(self) -> None:
        samples, shader = self._key.samples, self._key.shader
        if samples > 1 and shader and runs_per_sample(shader.signature):
            for sample in each(samples):
                continue_if(~any_lane(self._quads.alive(sample)))
                self._merge(self._shade(sample), sample)
        else:
            outcome = self._shade(None)
            for sample in each_sample(samples):
                self._merge(outcome, sample)

    def _shade(self, sample: Value | None) -> Outcome:
        key, covered = self._key, self._quads.alive(sample) & self._is_taken
        if key.shader is None:
            return Outcome({}, covered, None)
        return PixelHost(key.shader, key.reads, self._draw, self._worker, self._quads, sample).run(covered)

    def _merge(self, outcome: Outcome, sample: Value) -> None:
        key, quads = self._key, self._quads
        covered = quads.alive(sample) & self._is_taken
        kept = covered & self._kept_by_shader(outcome, sample)
        # Tests that the shader wants early get here only in a watched draw, and must have the effect that they would.
        is_forced = key.shader is not None and key.shader.signature.forces_early_tests
        depth = self._depth(None if is_forced else outcome, sample)
        tested = self._test(outcome, sample, covered if is_forced else kept, depth)
        if key.counts:
            self._worker.passed += count_bits(lane_bits(tested.passed)).to(U64)

        factor = [self._merger.blend_factor[channel] for channel in range(4)]
        for output in key.outputs:
            blocks = self._blocks(TargetMemory(self._merger.colors[output.slot], output.format), sample)
            output.merge(blocks, self._color(outcome, output.slot), factor, kept & tested.passed)
        if key.is_watched:
            watching.report(self._merger, quads, sample, depth, self._color(outcome, 0), covered, kept, tested)

    def _kept_by_shader(self, outcome: Outcome, sample: Value) -> Value:
        kept = outcome.alive
        if (coverage := _system_output(outcome, "sample_mask")) is not None:
            kept &= coverage.view(I32) >> sample & 1 != 0
        if self._key.alpha_to_coverage:
            kept &= self._color(outcome, 0)[3].view(F32) * self._key.samples > sample.to(F32) + 0.5
        return kept

    def _depth(self, outcome: Outcome | None, sample: Value) -> Value:
        depth = _system_output(outcome, "frag_depth") if outcome else None
        if depth is None:
            depth = self._quads.depth(sample_position(self._key.samples, sample))
        rasterizer = Record(self._draw.rasterizer, RASTERIZER)
        return clamp(depth.view(F32), rasterizer.min_depth, rasterizer.max_depth)

    def _test(self, outcome: Outcome, sample: Value, mask: Value, depth: Value) -> TestResult:
        test = self._key.test
        if test is None:
            return TestResult(mask, mask, [])
        blocks = self._blocks(TargetMemory(self._merger.depth, test.format), sample)
        reference = _system_output(outcome, "stencil_ref")
        reference = self._merger.stencil_ref if reference is None else reference
        tested = test.run(load_quads(blocks), mask, depth, self._quads.is_front, reference)
        if test.writes:
            store_quads(blocks, tested.words, [0xFFFF_FFFF] * len(tested.words), mask)
        return tested

    def _color(self, outcome: Outcome, slot: int) -> list[Value]:
        """Channels that the shader lacks are from (0, 0, 0, 1)."""
        found: dict[int, Value] = {}
        opaque = F32[self._key.lanes](1)
        for port, values in outcome.outputs.items():
            if not port.system_value and port.location == slot and not port.blend_source:
                found |= enumerate(values, port.component)
                opaque = values[0].type(1)
        return [found.get(channel, opaque if channel == 3 else U32[self._key.lanes](0)) for channel in range(4)]

    def _blocks(self, target: TargetMemory, sample: Value) -> list[TexelBlock]:
        return [target.block(place, sample, 2) for place in self._quads.places]


def _system_output(outcome: Outcome, name: str) -> Value | None:
    return next((values[0] for port, values in outcome.outputs.items() if port.system_value == name), None)
