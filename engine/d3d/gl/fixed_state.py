"""The rasteriser, depth-stencil and blend states. Each part is sent only when it differs from what OpenGL has."""

from engine.d3d.descriptors import (
    BlendDesc,
    Color,
    DepthStencilDesc,
    RasterizerDesc,
    Rect,
    RenderTargetBlendDesc,
    Viewport,
)
from engine.d3d.enums import Cull, Fill
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.pipeline import TARGET_SLOTS

_NO_BLEND = RenderTargetBlendDesc()


class FixedState:
    def __init__(self, gl: Api) -> None:
        self._gl = gl
        self._rasterizer: object = None
        self._depth_stencil: object = None
        self._blend: object = None
        self._viewport: object = None
        self._scissor: object = None
        self._clip_distances = 0
        self._unmasked = False
        self._clamps_bias = gl.has(460, "ARB_polygon_offset_clamp")

        gl.Disable(c.DITHER)
        gl.Enable(c.FRAMEBUFFER_SRGB)
        gl.Enable(c.TEXTURE_CUBE_MAP_SEAMLESS)
        gl.ProvokingVertex(c.FIRST_VERTEX_CONVENTION)

    def unmask(self) -> None:
        """Let a clear or a blit reach every pixel and channel, as Direct3D's do."""
        if not self._unmasked:
            gl = self._gl
            gl.Disable(c.SCISSOR_TEST)
            gl.ColorMask(True, True, True, True)
            gl.DepthMask(True)
            gl.StencilMask(0xFF)
            self._scissor = self._blend = self._depth_stencil = None
            self._unmasked = True

    def set_viewport(self, viewport: Viewport, scissor: Rect | None) -> None:
        gl = self._gl
        if viewport != self._viewport:
            self._viewport = viewport
            gl.Viewport(*map(round, viewport[:4]))
            gl.DepthRange(viewport.min_depth, viewport.max_depth)
        if scissor != self._scissor:
            self._scissor, self._unmasked = scissor, False
            gl.switch(c.SCISSOR_TEST, scissor)
            if scissor:
                left, top, right, bottom = scissor
                gl.Scissor(left, top, max(right - left, 0), max(bottom - top, 0))

    def set_clip_distances(self, count: int) -> None:
        for index in range(min(count, self._clip_distances), max(count, self._clip_distances)):
            self._gl.switch(c.CLIP_DISTANCE0 + index, index < count)
        self._clip_distances = count

    def set_rasterizer(self, desc: RasterizerDesc) -> None:
        if desc is self._rasterizer:
            return
        self._rasterizer, gl = desc, self._gl
        gl.PolygonMode(c.FRONT_AND_BACK, c.FILL if desc.fill_mode is Fill.SOLID else c.LINE)
        gl.switch(c.CULL_FACE, desc.cull_mode is not Cull.NONE)
        gl.CullFace(c.FRONT if desc.cull_mode is Cull.FRONT else c.BACK)
        gl.FrontFace(c.CW if desc.front_counter_clockwise else c.CCW)  # vertex shaders negate y, which mirrors
        gl.switch(c.DEPTH_CLAMP, not desc.depth_clip_enable)
        biased = desc.depth_bias or desc.slope_scaled_depth_bias
        gl.switch(c.POLYGON_OFFSET_FILL, biased)
        gl.switch(c.POLYGON_OFFSET_LINE, biased)
        if biased and self._clamps_bias:
            gl.PolygonOffsetClamp(desc.slope_scaled_depth_bias, desc.depth_bias, desc.depth_bias_clamp)
        elif biased:
            gl.PolygonOffset(desc.slope_scaled_depth_bias, desc.depth_bias)

    def set_depth_stencil(self, desc: DepthStencilDesc, reference: int) -> None:
        if (desc, reference) == self._depth_stencil:
            return
        self._depth_stencil, self._unmasked, gl = (desc, reference), False, self._gl
        gl.switch(c.DEPTH_TEST, desc.depth_enable)
        gl.DepthMask(desc.depth_write)
        gl.DepthFunc(c.COMPARISONS[desc.depth_func])
        gl.switch(c.STENCIL_TEST, desc.stencil_enable)
        if desc.stencil_enable:
            gl.StencilMask(desc.stencil_write_mask)
            for side, face in ((c.FRONT, desc.front_face), (c.BACK, desc.back_face)):
                operations = face.stencil_fail_op, face.stencil_depth_fail_op, face.stencil_pass_op
                gl.StencilFuncSeparate(side, c.COMPARISONS[face.stencil_func], reference, desc.stencil_read_mask)
                gl.StencilOpSeparate(side, *(c.STENCIL_OPS[operation] for operation in operations))

    def set_blend(self, desc: BlendDesc, factor: Color, sample_mask: int, written: frozenset[int]) -> None:
        """`written` holds the slots that the pixel shader writes. OpenGL would fill the others with rubbish."""
        if (desc, factor, sample_mask, written) == self._blend:
            return
        self._blend, self._unmasked, gl = (desc, factor, sample_mask, written), False, self._gl
        gl.BlendColor(*factor)
        gl.switch(c.SAMPLE_ALPHA_TO_COVERAGE, desc.alpha_to_coverage_enable)
        gl.switch(c.SAMPLE_MASK, sample_mask != 0xFFFF_FFFF)
        gl.SampleMaski(0, sample_mask)
        gl.ColorMask(False, False, False, False)
        gl.Disable(c.BLEND)
        given = desc.render_target
        targets = given * TARGET_SLOTS if len(given) == 1 else given + (_NO_BLEND,) * TARGET_SLOTS
        for slot in written:
            self._set_target(slot, targets[slot])

    def _set_target(self, slot: int, target: RenderTargetBlendDesc) -> None:
        gl, mask = self._gl, target.render_target_write_mask.value
        gl.ColorMaski(slot, mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1)
        if not target.blend_enable:
            return
        gl.Enablei(c.BLEND, slot)
        factors = [c.BLENDS[factor] for factor in target.formula[:4]]
        operations = [c.BLEND_OPS[operation] for operation in target.formula[4:]]
        if gl.has(400):
            gl.BlendFuncSeparatei(slot, *factors)
            gl.BlendEquationSeparatei(slot, *operations)
        else:
            gl.BlendFuncSeparate(*factors)
            gl.BlendEquationSeparate(*operations)
