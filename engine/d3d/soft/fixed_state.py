"""The fixed state of a pipeline that routines read as values, so that changing it compiles nothing."""

import math
from collections.abc import Sequence

from engine.d3d.bit_fields import bit_fields
from engine.d3d.descriptors import Rect, Viewport
from engine.d3d.enums import Cull, Fill
from engine.d3d.objects import TargetView
from engine.d3d.pipeline import TARGET_SLOTS, Pipeline
from engine.d3d.soft.fragments.pixel_blocks import PIXEL_BLOCK
from engine.d3d.soft.fragments.targets import SAMPLE_POSITIONS
from engine.d3d.soft.fragments.watching import FragmentCollector
from engine.d3d.soft.geometry.projection import CLIPPED, DEPTH_PLANES, GUARD_BAND
from engine.d3d.soft.memory import MemoryBlock
from engine.d3d.soft.records import MERGER, RASTERIZER


class FixedState:
    """Rasteriser and output-merger values. Without the debug layer targets can differ, and their overlap is used."""

    def __init__(self, pipeline: Pipeline, is_triangles: bool, collector: FragmentCollector | None) -> None:
        self.size = width, height = pipeline.target_size
        self.samples: int = min((view.handle.samples for view in pipeline.targets), default=1)
        viewport = pipeline.viewport or Viewport(0, 0, width, height)
        x, y, across, down = map(round, viewport[:4])
        rects = [Rect(0, 0, width, height), Rect(x, y, x + across, y + down)]
        if pipeline.rasterizer.scissor_enable and pipeline.scissor:
            rects.append(pipeline.scissor)
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        bounds = Rect(int(max(lefts)), int(max(tops)), int(min(rights)), int(min(bottoms)))

        has_samples = pipeline.sample_mask & (1 << self.samples) - 1
        self.is_empty = bounds.left >= bounds.right or bounds.top >= bounds.bottom or not has_samples
        self.is_unaligned = any(side % step for side, step in zip(bounds, PIXEL_BLOCK * 2, strict=True))
        self._desc = pipeline.rasterizer  # `identify` needs it to stay alive
        if not self.is_empty:
            viewport = Viewport(x, y, across, down, viewport.min_depth, viewport.max_depth)
            self.rasterizer = _rasterizer(pipeline, viewport, bounds, self.samples, is_triangles)
            self.merger = _merger(pipeline, collector)

    @staticmethod
    def identify(pipeline: Pipeline, is_triangles: bool, collector: FragmentCollector | None) -> tuple[object, ...]:
        rasterizer = id(pipeline.rasterizer), pipeline.viewport, pipeline.scissor, is_triangles
        merger = pipeline.blend_factor, pipeline.sample_mask, pipeline.stencil_ref, collector
        return pipeline.render_targets, pipeline.depth_stencil_view, rasterizer, merger


def _rasterizer(pipeline: Pipeline, viewport: Viewport, bounds: Rect, samples: int, is_triangles: bool) -> MemoryBlock:
    desc = pipeline.rasterizer
    scale = viewport.width / 2, -viewport.height / 2
    center = viewport.top_left_x + scale[0], viewport.top_left_y - scale[1]
    guard = [side for axis in range(2) for side in sorted((at - center[axis]) / scale[axis] for at in GUARD_BAND)]
    front_is_clockwise = not desc.front_counter_clockwise
    culled = {Cull.NONE: None, Cull.FRONT: front_is_clockwise, Cull.BACK: not front_is_clockwise}[desc.cull_mode]

    depth = pipeline.depth_stencil_view and bit_fields(pipeline.depth_stencil_view.resource.format)[0]
    bias_floats = not depth or depth.kind == "FLOAT"
    unit = 2.0**-23 if not depth or bias_floats else 1 / depth.ones
    limit = desc.depth_bias_clamp
    return MemoryBlock.of(
        RASTERIZER,
        scale=scale,
        center=center,
        guard=guard,
        min_depth=viewport.min_depth,
        max_depth=viewport.max_depth,
        first=(bounds.left, bounds.top),
        last=(bounds.right - 1, bounds.bottom - 1),
        reach=max(abs(at) for place in SAMPLE_POSITIONS[samples] for at in place),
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


def _merger(pipeline: Pipeline, collector: FragmentCollector | None) -> MemoryBlock:
    def target(view: TargetView | None) -> tuple[int, int, int, int]:
        plane = view and view.handle
        return (plane.address, plane.format.size, plane.pitch, plane.sample_pitch) if plane else (0, 0, 0, 0)

    colors: Sequence[TargetView | None] = [*pipeline.render_targets, *[None] * TARGET_SLOTS][:TARGET_SLOTS]
    return MemoryBlock.of(
        MERGER,
        blend_factor=pipeline.blend_factor,
        sample_mask=pipeline.sample_mask & 0xFF,
        stencil_ref=pipeline.stencil_ref & 0xFF,
        height=pipeline.target_size[1],
        depth=target(pipeline.depth_stencil_view),
        colors=[target(view) for view in colors],
        watched=collector.pixel if collector else (0, 0),
        report=collector.address if collector else 0,
    )
