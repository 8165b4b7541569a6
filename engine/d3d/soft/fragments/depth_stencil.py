"""The depth and stencil tests, on the words of texels. They are the same before the pixel shader and after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.d3d.bit_fields import bit_fields
from engine.d3d.descriptors import DepthStencilDesc, DepthStencilOpDesc
from engine.d3d.enums import Comparison, StencilOp
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.native import F32, I32, U32, Value, maximum, minimum, select

_STENCIL_OPS: dict[StencilOp, Callable[[Value, Value], Value]] = {
    StencilOp.KEEP: lambda old, reference: old,
    StencilOp.ZERO: lambda old, reference: old.type(0),
    StencilOp.REPLACE: lambda old, reference: reference,
    StencilOp.INCR_SAT: lambda old, reference: minimum(old + 1, 255),
    StencilOp.DECR_SAT: lambda old, reference: maximum(old, 1) - 1,
    StencilOp.INVERT: lambda old, reference: ~old,
    StencilOp.INCR: lambda old, reference: old + 1,
    StencilOp.DECR: lambda old, reference: old - 1,
}
_STENCIL_PLACES = {Format.D24_UNORM_S8_UINT: (0, 24), Format.D32_FLOAT_S8X24_UINT: (1, 0)}  # word and shift


class TestResult(NamedTuple):
    passed_stencil: Value
    passed: Value  # both tests
    words: list[Value]


@dataclass(frozen=True, slots=True)
class DepthStencilTest:
    format: Format
    desc: DepthStencilDesc

    @classmethod
    def of(cls, format: Format, desc: DepthStencilDesc) -> "DepthStencilTest | None":
        """None if it would do nothing. Fields that cannot matter get their defaults, so that routines are shared."""
        if not (desc.stencil_enable and format.has_stencil):
            plain = DepthStencilDesc(depth_enable=True, depth_write=desc.depth_write, depth_func=desc.depth_func)
            return cls(format, plain) if desc.depth_enable else None
        if not desc.depth_enable:
            desc = replace(desc, depth_write=False, depth_func=Comparison.ALWAYS)
        return cls(format, replace(desc, depth_enable=True, label=""))

    @property
    def writes(self) -> bool:
        return self.desc.depth_write or (self.desc.stencil_enable and self.desc.stencil_write_mask != 0)

    def early_rejection(self) -> "DepthStencilTest | None":
        """A conservative early-Z test: it writes nothing, and rejects only what this test is sure to reject."""
        if self.desc.stencil_enable or self.desc.depth_func in (Comparison.NOT_EQUAL, Comparison.ALWAYS):
            return None
        return DepthStencilTest(self.format, replace(self.desc, depth_write=False))

    def run(
        self, words: Sequence[Value], covered: Value, depth: Value, is_front: Value, reference: Value
    ) -> TestResult:
        """Lanes outside `covered` keep their words."""
        desc, words = self.desc, list(words)
        ones = bit_fields(self.format)[0].ones
        new, old = texels.encode(self.format, [depth])[0], words[0] & ones
        kind = F32 if ones == 0xFFFF_FFFF else I32
        passed_depth = texels.COMPARISONS[desc.depth_func](new.view(kind), old.view(kind))

        passed_stencil = covered
        if desc.stencil_enable:
            word, shift = _STENCIL_PLACES[self.format]
            stencil = words[word] >> shift & 0xFF
            front, back = (
                self._stencil(face, stencil, stencil.type(reference.view(U32) & 0xFF), passed_depth)
                for face in (desc.front_face, desc.back_face)
            )
            passed_stencil = covered & select(is_front, front[0], back[0])
            change = (select(is_front, front[1], back[1]) ^ stencil) & (desc.stencil_write_mask & 0xFF)
            words[word] ^= select(covered, change << shift, 0)

        passed = passed_stencil & passed_depth
        if desc.depth_write:
            words[0] = select(passed, words[0] & (ones ^ 0xFFFF_FFFF) | new, words[0])
        return TestResult(passed_stencil, passed, words)

    def _stencil(self, face: DepthStencilOpDesc, old: Value, reference: Value, passed: Value) -> tuple[Value, Value]:
        """Whether one face passes, and its new value."""
        read_mask = self.desc.stencil_read_mask & 0xFF
        holds = texels.COMPARISONS[face.stencil_func](reference & read_mask, old & read_mask)
        ops = face.stencil_pass_op, face.stencil_depth_fail_op, face.stencil_fail_op
        on_pass, on_depth_fail, on_fail = (_STENCIL_OPS[op](old, reference) for op in ops)
        return holds, select(holds, select(passed, on_pass, on_depth_fail), on_fail)
