"""Rasteriser, depth-stencil and blend state. Write masks, viewport and scissor belong to moderngl's framebuffers."""

import moderngl

from engine.d3d.descriptors import BlendDesc, Color, DepthStencilDesc, RasterizerDesc, RenderTargetBlendDesc
from engine.d3d.enums import Cull, Fill
from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext
from engine.d3d.pipeline import DEFAULT_DEPTH_STENCIL

_ALL_SAMPLES = 0xFFFF_FFFF


class States:
    """Skips a state that is already set. Descriptors are slow to compare, so that goes by identity."""

    def __init__(self, gl: GlContext) -> None:
        self._gl = gl
        self._rasterizer: RasterizerDesc | None = None
        self._depth_range = 0.0, 1.0
        self._fill_and_depth: object = None
        self._depth_stencil: DepthStencilDesc | None = None
        self._stencil_ref = 0
        self._blend: BlendDesc | None = None
        self._blend_factor: Color | None = None
        self._sample_mask = _ALL_SAMPLES
        self._clip_distances = 0
        gl.set_enabled(c.DITHER, False)
        gl.set_enabled(c.FRAMEBUFFER_SRGB, True)
        gl.ctx.provoking_vertex = moderngl.FIRST_VERTEX_CONVENTION

    def set_rasterizer(self, desc: RasterizerDesc, depth_range: tuple[float, float]) -> None:
        if desc is self._rasterizer and depth_range == self._depth_range:
            return
        self._rasterizer, self._depth_range = desc, depth_range
        gl, ctx = self._gl, self._gl.ctx
        (ctx.disable if desc.cull_mode is Cull.NONE else ctx.enable)(moderngl.CULL_FACE)
        ctx.cull_face = "front" if desc.cull_mode is Cull.FRONT else "back"
        ctx.front_face = "cw" if desc.front_counter_clockwise else "ccw"  # vertex shaders mirror y
        biases = desc.slope_scaled_depth_bias, desc.depth_bias, desc.depth_bias_clamp
        if (fill_and_depth := (desc.fill_mode, depth_range, desc.depth_clip_enable, biases)) == self._fill_and_depth:
            return  # most changes are of the culling alone
        self._fill_and_depth = fill_and_depth
        ctx.wireframe = desc.fill_mode is Fill.WIREFRAME
        ctx.depth_clamp_range = depth_range  # which also turns clamping on
        gl.set_enabled(c.DEPTH_CLAMP, not desc.depth_clip_enable)
        ctx.polygon_offset = biases[:2]
        if desc.depth_bias_clamp and gl.supports(460, "ARB_polygon_offset_clamp"):
            gl.raw.PolygonOffsetClamp(*biases)

    def set_depth_stencil(self, desc: DepthStencilDesc, reference: int) -> None:
        if desc is self._depth_stencil and reference == self._stencil_ref:
            return
        self._depth_stencil, self._stencil_ref = desc, reference
        gl, ctx = self._gl, self._gl.ctx
        (ctx.enable if desc.depth_enable else ctx.disable)(moderngl.DEPTH_TEST)
        ctx.depth_func = c.COMPARISON_NAMES[desc.depth_func]
        gl.set_enabled(c.STENCIL_TEST, desc.stencil_enable)
        if desc.stencil_enable:
            gl.raw.StencilMask(desc.stencil_write_mask)
            for side, face in ((c.FRONT, desc.front_face), (c.BACK, desc.back_face)):
                operations = face.stencil_fail_op, face.stencil_depth_fail_op, face.stencil_pass_op
                gl.raw.StencilFuncSeparate(side, c.COMPARISONS[face.stencil_func], reference, desc.stencil_read_mask)
                gl.raw.StencilOpSeparate(side, *(c.STENCIL_OPS[operation] for operation in operations))

    def unmask_stencil(self) -> None:
        """For a clear or a copy, which ignore the write mask in Direct3D."""
        self.set_depth_stencil(DEFAULT_DEPTH_STENCIL, 0)
        self._gl.raw.StencilMask(0xFF)

    def set_blend(self, desc: BlendDesc, factor: Color, sample_mask: int) -> None:
        gl = self._gl
        if factor != self._blend_factor:
            self._blend_factor = factor
            gl.raw.BlendColor(*factor)
        if sample_mask != self._sample_mask:
            self._sample_mask = sample_mask
            gl.set_enabled(c.SAMPLE_MASK, sample_mask != _ALL_SAMPLES)
            gl.raw.SampleMaski(0, sample_mask)
        if desc is self._blend:
            return
        self._blend, is_shared = desc, len(desc.render_target) == 1
        gl.set_enabled(c.SAMPLE_ALPHA_TO_COVERAGE, desc.alpha_to_coverage_enable)
        (gl.ctx.enable if is_shared and desc.render_target[0].blend_enable else gl.ctx.disable)(moderngl.BLEND)
        for slot, target in enumerate(desc.render_target):
            if target.blend_enable:
                self._set_formula(None if is_shared else slot, target)

    def set_clip_distances(self, count: int) -> None:
        if count != self._clip_distances:
            for index in range(min(count, self._clip_distances), max(count, self._clip_distances)):
                self._gl.set_enabled(c.CLIP_DISTANCE0 + index, index < count)
            self._clip_distances = count

    def _set_formula(self, slot: int | None, target: RenderTargetBlendDesc) -> None:
        gl = self._gl
        sides = target.src_blend, target.dest_blend, target.src_blend_alpha, target.dest_blend_alpha
        factors = [c.BLENDS[each] for each in sides]
        equations = c.BLEND_OPS[target.blend_op], c.BLEND_OPS[target.blend_op_alpha]
        if slot is not None:
            gl.raw.Enablei(c.BLEND, slot)
        if slot is None or not gl.supports(400):  # before 4.0, the debug layer allows only one formula
            gl.ctx.blend_func, gl.ctx.blend_equation = factors, equations
        else:
            gl.raw.BlendFuncSeparatei(slot, *factors)
            gl.raw.BlendEquationSeparatei(slot, *equations)
