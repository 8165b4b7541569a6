"""Splits the fixed state of a pipeline into what chooses a routine, and values that routines read."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.d3d.descriptors import BlendDesc, Rect, RenderTargetBlendDesc, Viewport
from engine.d3d.enums import Cull, Fill
from engine.d3d.objects import TargetView
from engine.d3d.pipeline import TARGET_SLOTS, Pipeline
from engine.d3d.soft import texels
from engine.d3d.soft.fragments.blending import Output
from engine.d3d.soft.fragments.coverage import STAMP, CoverKey
from engine.d3d.soft.fragments.depth_stencil import DepthStencilTest
from engine.d3d.soft.fragments.pixels import PixelKey
from engine.d3d.soft.fragments.targets import SAMPLE_PLACES
from engine.d3d.soft.geometry.projection import CLIPPED, DEPTH_PLANES, GUARD_BAND
from engine.d3d.soft.linkage import Linkage
from engine.d3d.soft.memory import Block
from engine.d3d.soft.records import MERGER, RASTERIZER
from engine.d3d.soft.slots import ShaderKey
from engine.d3d.soft.watching import Collector


class Canvas(NamedTuple):
    """Where a draw may land. Without the debug layer targets can differ, and then it is what all of them have."""

    size: tuple[int, int]
    samples: int
    viewport: Viewport
    bounds: Rect

    @classmethod
    def of(cls, pipeline: Pipeline) -> "Canvas":
        planes = [view.handle for view in pipeline.targets]
        width, height = min(plane.width for plane in planes), min(plane.height for plane in planes)
        viewport = pipeline.viewport or Viewport(0, 0, width, height)
        x, y, across, down = map(round, viewport[:4])
        rects = [Rect(0, 0, width, height), Rect(x, y, x + across, y + down)]
        if pipeline.rasterizer.scissor_enable and pipeline.scissor:
            rects.append(pipeline.scissor)
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        bounds = Rect(int(max(lefts)), int(max(tops)), int(min(rights)), int(min(bottoms)))
        samples = min(plane.samples for plane in planes)
        return cls((width, height), samples, Viewport(x, y, across, down, *viewport[4:]), bounds)

    @property
    def is_empty(self) -> bool:
        return self.bounds.left >= self.bounds.right or self.bounds.top >= self.bounds.bottom

    @property
    def is_ragged(self) -> bool:
        return any(side % step for side, step in zip(self.bounds, STAMP * 2, strict=True))


def rasterizer_block(pipeline: Pipeline, canvas: Canvas, is_triangles: bool) -> Block:
    desc, viewport, bounds = pipeline.rasterizer, canvas.viewport, canvas.bounds
    scale = viewport.width / 2, -viewport.height / 2
    center = viewport.top_left_x + scale[0], viewport.top_left_y - scale[1]
    guard = [side for axis in range(2) for side in sorted((at - center[axis]) / scale[axis] for at in GUARD_BAND)]
    front_is_clockwise = not desc.front_counter_clockwise
    culled = {Cull.NONE: None, Cull.FRONT: front_is_clockwise, Cull.BACK: not front_is_clockwise}[desc.cull_mode]

    depth = pipeline.depth_stencil_view and texels.fields(pipeline.depth_stencil_view.resource.format)[0]
    bias_floats = not depth or depth.kind == "FLOAT"
    unit = 2.0**-23 if not depth or bias_floats else 1 / depth.ones
    limit = desc.depth_bias_clamp
    return Block.of(
        RASTERIZER,
        scale=scale,
        center=center,
        guard=guard,
        min_depth=viewport.min_depth,
        max_depth=viewport.max_depth,
        first=(bounds.left, bounds.top),
        last=(bounds.right - 1, bounds.bottom - 1),
        reach=max(abs(at) for place in SAMPLE_PLACES[canvas.samples] for at in place),
        planes=CLIPPED if desc.depth_clip_enable else CLIPPED & ~DEPTH_PLANES,
        is_wireframe=desc.fill_mode is Fill.WIREFRAME,
        front_is_clockwise=front_is_clockwise,
        keeps_clockwise=culled is not True,
        keeps_anticlockwise=culled is not False,
        bias_floats=bias_floats,
        bias=desc.depth_bias * unit * is_triangles,
        slope_bias=desc.slope_scaled_depth_bias * is_triangles,
        bias_range=(limit if limit < 0 else -math.inf, limit if limit > 0 else math.inf),
    )


def merger_block(pipeline: Pipeline, collector: Collector | None) -> Block:
    def target(view: TargetView | None) -> tuple[int, int, int]:
        return (view.handle.address, view.handle.pitch, view.handle.sample_pitch) if view else (0, 0, 0)

    colors: Sequence[TargetView | None] = [*pipeline.render_targets, *[None] * TARGET_SLOTS][:TARGET_SLOTS]
    return Block.of(
        MERGER,
        blend_factor=pipeline.blend_factor,
        sample_mask=pipeline.sample_mask & 0xFF,
        stencil_ref=pipeline.stencil_ref & 0xFF,
        depth=target(pipeline.depth_stencil_view),
        colors=[target(view) for view in colors],
        watched=collector.pixel if collector else (0, 0),
        report=collector.address if collector else 0,
    )


def fragment_keys(
    pipeline: Pipeline,
    canvas: Canvas,
    shader: ShaderKey | None,
    linkage: Linkage,
    *,
    lanes: int,
    counts: bool,
    is_watched: bool,
) -> tuple[CoverKey, PixelKey | None]:
    """Decide whether the tests run before the pixel shader or after it, and whether that need run at all."""
    view = pipeline.depth_stencil_view
    test = view and DepthStencilTest.of(view.resource.format, pipeline.depth_stencil)
    outputs, alpha_to_coverage, drops, feeds_test = (), False, False, False
    if shader:
        signature = shader.signature
        outputs = _outputs(pipeline, {port.location for port in signature.outputs if not port.system_value})
        alpha_to_coverage = pipeline.blend.alpha_to_coverage_enable and canvas.samples > 1
        if not signature.forces_early_tests:
            drops = signature.discards or alpha_to_coverage or bool(signature.output("sample_mask"))
            feeds_test = bool(signature.output("frag_depth") or signature.output("stencil_ref"))

    early, late = test, None
    if test and (is_watched or feeds_test):
        early, late = None, test
    elif test and drops and test.writes:
        early, late = test.foretaste(), test
    counts_late = counts and (drops or late is not None)
    shades = bool(outputs or late or counts_late or is_watched)
    cover = CoverKey(canvas.samples, early, shades, counts and not counts_late, canvas.is_ragged)
    pixel = PixelKey(lanes, canvas.samples, shader, linkage, outputs, late, alpha_to_coverage, counts_late, is_watched)
    return cover, pixel if shades else None


def _outputs(pipeline: Pipeline, written: set[int]) -> tuple[Output, ...]:
    return tuple(
        Output(slot, view.resource.format, desc)
        for slot, view in enumerate(pipeline.render_targets)
        if view and slot in written and (desc := _blend_of(pipeline.blend, slot)).render_target_write_mask
    )


def _blend_of(blend: BlendDesc, slot: int) -> RenderTargetBlendDesc:
    given = blend.render_target
    return given[0] if len(given) == 1 else given[slot] if slot < len(given) else RenderTargetBlendDesc()
