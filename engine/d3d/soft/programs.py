"""A draw's program: the binding tables of its shaders, and its vertex, coverage and pixel routines."""

from typing import NamedTuple

from engine.d3d.objects import VertexAttribute
from engine.d3d.pipeline import Pipeline
from engine.d3d.soft.bindings import BindingTable, BoundShaderKey, bound_in
from engine.d3d.soft.fragments.blending import TargetOutput
from engine.d3d.soft.fragments.coverage import CoverKey
from engine.d3d.soft.fragments.depth_stencil import DepthStencilTest
from engine.d3d.soft.fragments.pixels import PixelKey
from engine.d3d.soft.geometry.vertices import VertexKey
from engine.d3d.soft.linkage import Linkage, link
from engine.d3d.soft.routines import Routines


class RoutineOptions(NamedTuple):
    """The part of the routines' keys that is not in the pipeline."""

    lanes: int
    samples: int
    is_unaligned: bool
    counts: bool  # an occlusion query is open
    is_watched: bool


class SoftProgram:
    def __init__(self, pipeline: Pipeline, options: RoutineOptions, routines: Routines) -> None:
        vs, ps = pipeline.vs, pipeline.ps
        assert vs.shader is not None
        self.vertex_slots = BindingTable(vs.shader.handle, vs)
        self.pixel_slots = BindingTable(ps.shader.handle, ps) if ps.shader else None
        stages = [slots for slots in (self.vertex_slots, self.pixel_slots) if slots]
        self.reads = set().union(*(slots.textures for slots in stages))
        self.writes = {view.resource.handle for view in pipeline.targets}
        self._states = pipeline.blend, pipeline.depth_stencil  # `identify` needs them to stay alive

        vertex, pixel = self.vertex_slots.key, self.pixel_slots.key if self.pixel_slots else None
        linkage = link(vertex.signature, pixel.signature if pixel else None)
        cover, shade = _fragment_keys(pipeline, options, pixel, linkage)
        self.vertex_size = linkage.vertex_size
        self.routines = (
            routines.address(VertexKey(options.lanes, vertex, linkage, _attributes(pipeline))),
            routines.address(cover),
            routines.address(shade) if shade else 0,
        )

    @staticmethod
    def identify(pipeline: Pipeline, options: RoutineOptions) -> tuple[object, ...]:
        """The cache key. It compares states by identity, which is far quicker than hashing them."""
        stages = *bound_in(pipeline.vs), *bound_in(pipeline.ps), pipeline.input_binding
        merger = pipeline.render_targets, pipeline.depth_stencil_view, id(pipeline.blend), id(pipeline.depth_stencil)
        return stages, merger, options


def _attributes(pipeline: Pipeline) -> tuple[tuple[int, VertexAttribute], ...]:
    shader, binding = pipeline.vs.shader, pipeline.input_binding
    assert shader is not None
    streams = list(binding.slots)
    return tuple(
        (element.location or 0, attribute._replace(slot=streams.index(attribute.slot)))
        for element, attribute in zip(shader.inputs, binding.attributes, strict=True)
    )


def _fragment_keys(
    pipeline: Pipeline, options: RoutineOptions, shader: BoundShaderKey | None, linkage: Linkage
) -> tuple[CoverKey, PixelKey | None]:
    """Decide whether the tests run before the pixel shader or after it, and whether that need run at all."""
    lanes, samples, is_unaligned, counts, is_watched = options
    view = pipeline.depth_stencil_view
    test = DepthStencilTest.of(view.resource.format, pipeline.depth_stencil) if view else None
    outputs = _outputs(pipeline, shader) if shader else ()
    alpha_to_coverage = bool(shader) and pipeline.blend.alpha_to_coverage_enable and samples > 1
    writes = bool(pipeline.ps.shader and pipeline.ps.shader.writes)
    drops = must_test_late = False
    if shader and not (signature := shader.signature).forces_early_tests:
        drops = signature.discards or alpha_to_coverage or bool(signature.output("sample_mask"))
        must_test_late = writes or bool(signature.output("frag_depth") or signature.output("stencil_ref"))

    early, late = test, None
    if test and (is_watched or must_test_late):
        early, late = None, test
    elif test and drops and test.writes:
        early, late = test.early_rejection(), test
    counts_late = counts and (drops or late is not None)
    shades = bool(outputs or writes or late or counts_late or is_watched)
    cover = CoverKey(samples, early, shades, counts and not counts_late, is_unaligned)
    pixel = PixelKey(lanes, samples, shader, linkage.reads, outputs, late, alpha_to_coverage, counts_late, is_watched)
    return cover, pixel if shades else None


def _outputs(pipeline: Pipeline, shader: BoundShaderKey) -> tuple[TargetOutput, ...]:
    written = {port.location for port in shader.signature.outputs if not port.system_value}
    return tuple(
        TargetOutput(slot, view.resource.format, desc)
        for slot, view in enumerate(pipeline.render_targets)
        if view and slot in written and (desc := pipeline.blend_of(slot)).render_target_write_mask
    )
