"""The rasteriser, depth-stencil and blend states. Only the calls in which one differs from the last are made."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from engine.d3d.descriptors import BlendDesc, Color, DepthStencilDesc, RasterizerDesc, Rect, Viewport
from engine.d3d.enums import Cull, Fill
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.pipeline import DEFAULT_BLEND, DEFAULT_DEPTH_STENCIL, TARGET_SLOTS

_Call = tuple[str, tuple[object, ...]]
_STATES_KEPT = 256  # a blend factor may be new in every frame
_OPEN_BLEND = ((1.0, 1.0, 1.0, 1.0), 0xFFFF_FFFF, frozenset([0]))


class _Part:
    """One kind of state. `spell` gives the calls that set it up, which must work in any order."""

    def __init__(self, gl: Api, spell: Callable[..., Iterator[_Call]]) -> None:
        self._gl = gl
        self._spell = spell
        self._known: dict[Hashable, tuple[frozenset[_Call], object]] = {}
        self._sent: frozenset[_Call] = frozenset()

    def set(self, desc: object, *settings: Hashable) -> None:
        key = id(desc), settings  # a descriptor is slow to hash, so it is kept alive instead
        if key not in self._known:
            if len(self._known) == _STATES_KEPT:
                self._known.clear()
            self._known[key] = frozenset(self._spell(desc, *settings)), desc
        calls = self._known[key][0]
        if calls is not self._sent:
            for name, arguments in calls - self._sent:
                getattr(self._gl, name)(*arguments)
            self._sent = calls


class FixedState:
    def __init__(self, gl: Api) -> None:
        self._gl = gl
        self.set_rasterizer = _Part(gl, self._rasterizer_calls).set
        self.set_depth_stencil = _Part(gl, self._depth_stencil_calls).set
        self.set_blend = _Part(gl, self._blend_calls).set
        self._viewport: object = None
        self._scissor: Rect | None = None
        self._clip_distances = 0

        gl.Disable(c.DITHER)
        gl.Enable(c.FRAMEBUFFER_SRGB)
        gl.Enable(c.TEXTURE_CUBE_MAP_SEAMLESS)
        gl.ProvokingVertex(c.FIRST_VERTEX_CONVENTION)

    def unmask(self) -> None:
        """Let a clear or a blit reach every pixel and channel of its one target, as Direct3D's do."""
        self.set_scissor(None)
        self.set_depth_stencil(DEFAULT_DEPTH_STENCIL, 0)
        self.set_blend(DEFAULT_BLEND, *_OPEN_BLEND)

    def set_viewport(self, viewport: Viewport) -> None:
        if viewport != self._viewport:
            self._viewport = viewport
            self._gl.Viewport(*map(round, viewport[:4]))
            self._gl.DepthRange(viewport.min_depth, viewport.max_depth)

    def set_scissor(self, scissor: Rect | None) -> None:
        if scissor != self._scissor:
            self._scissor = scissor
            self._gl.switch(c.SCISSOR_TEST, scissor)
            if scissor:
                left, top, right, bottom = scissor
                self._gl.Scissor(left, top, max(right - left, 0), max(bottom - top, 0))

    def set_clip_distances(self, count: int) -> None:
        if count != self._clip_distances:
            for index in range(min(count, self._clip_distances), max(count, self._clip_distances)):
                self._gl.switch(c.CLIP_DISTANCE0 + index, index < count)
            self._clip_distances = count

    def _rasterizer_calls(self, desc: RasterizerDesc) -> Iterator[_Call]:
        yield _call("PolygonMode", c.FRONT_AND_BACK, c.FILL if desc.fill_mode is Fill.SOLID else c.LINE)
        yield _switch(c.CULL_FACE, desc.cull_mode is not Cull.NONE)
        yield _call("CullFace", c.FRONT if desc.cull_mode is Cull.FRONT else c.BACK)
        yield _call("FrontFace", c.CW if desc.front_counter_clockwise else c.CCW)  # vertex shaders mirror y
        yield _switch(c.DEPTH_CLAMP, not desc.depth_clip_enable)
        biased = desc.depth_bias or desc.slope_scaled_depth_bias
        yield _switch(c.POLYGON_OFFSET_FILL, biased)
        yield _switch(c.POLYGON_OFFSET_LINE, biased)
        if biased and self._gl.has(460, "ARB_polygon_offset_clamp"):
            yield _call("PolygonOffsetClamp", desc.slope_scaled_depth_bias, desc.depth_bias, desc.depth_bias_clamp)
        elif biased:
            yield _call("PolygonOffset", desc.slope_scaled_depth_bias, desc.depth_bias)

    def _depth_stencil_calls(self, desc: DepthStencilDesc, reference: int) -> Iterator[_Call]:
        yield _switch(c.DEPTH_TEST, desc.depth_enable)
        yield _call("DepthMask", desc.depth_write)
        yield _call("DepthFunc", c.COMPARISONS[desc.depth_func])
        yield _switch(c.STENCIL_TEST, desc.stencil_enable)
        yield _call("StencilMask", desc.stencil_write_mask)
        if desc.stencil_enable:
            for side, face in ((c.FRONT, desc.front_face), (c.BACK, desc.back_face)):
                test = c.COMPARISONS[face.stencil_func], reference, desc.stencil_read_mask
                operations = face.stencil_fail_op, face.stencil_depth_fail_op, face.stencil_pass_op
                yield _call("StencilFuncSeparate", side, *test)
                yield _call("StencilOpSeparate", side, *(c.STENCIL_OPS[operation] for operation in operations))

    def _blend_calls(
        self, desc: BlendDesc, factor: Color, sample_mask: int, written: frozenset[int]
    ) -> Iterator[_Call]:
        """`written` holds the slots that the pixel shader writes. OpenGL would fill the others with rubbish."""
        yield _call("BlendColor", *factor)
        yield _switch(c.SAMPLE_ALPHA_TO_COVERAGE, desc.alpha_to_coverage_enable)
        yield _switch(c.SAMPLE_MASK, sample_mask != 0xFFFF_FFFF)
        yield _call("SampleMaski", 0, sample_mask)
        given = desc.render_target
        targets = given * TARGET_SLOTS if len(given) == 1 else given + DEFAULT_BLEND.render_target * TARGET_SLOTS
        for slot, target in enumerate(targets[:TARGET_SLOTS]):
            mask = target.render_target_write_mask.value if slot in written else 0
            blends = target.blend_enable and slot in written
            yield _call("ColorMaski", slot, mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1)
            yield _call("Enablei" if blends else "Disablei", c.BLEND, slot)
            if blends:
                suffix, where = ("i", [slot]) if self._gl.has(400) else ("", [])
                yield _call(f"BlendFuncSeparate{suffix}", *where, *(c.BLENDS[each] for each in target.formula[:4]))
                yield _call(f"BlendEquationSeparate{suffix}", *where, *(c.BLEND_OPS[op] for op in target.formula[4:]))


def _call(name: str, *arguments: Any) -> _Call:
    return name, arguments


def _switch(capability: int, on: object) -> _Call:
    return _call("Enable" if on else "Disable", capability)
