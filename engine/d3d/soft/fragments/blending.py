"""Blending and write masks."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from engine.d3d.bit_fields import bit_fields
from engine.d3d.descriptors import RenderTargetBlendDesc
from engine.d3d.enums import Blend, BlendOp
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.d3d.soft.fragments.targets import TexelBlock, load_quads, store_quads
from engine.native import F32, Value, clamp, maximum, minimum, select


@dataclass(frozen=True, slots=True)
class TargetOutput:
    """How one slot is written."""

    slot: int
    format: Format
    desc: RenderTargetBlendDesc

    @property
    def blends(self) -> bool:
        return self.desc.blend_enable and not self.format.is_integer

    def merge(self, quads: Sequence[TexelBlock], color: Sequence[Value], factor: Sequence[Value], mask: Value) -> None:
        if self.blends:
            dest = texels.decode(self.format, load_quads(quads))
            color = _blend(self.desc, self._clamped(color), dest, self._clamped(factor))
        bits = texels.channel_bits(self.format, self.desc.render_target_write_mask)
        store_quads(quads, texels.encode(self.format, color), bits, mask)

    def _clamped(self, color: Sequence[Value]) -> list[Value]:
        """Clamp a blend's input to the range of a normalised format. NaN becomes 0."""
        floats = [channel.view(F32) for channel in color]
        match texels.RANGES.get(bit_fields(self.format)[0].kind):
            case (0.0, high):
                return [clamp(channel, 0.0, high) for channel in floats]
            case (low, high):
                return [clamp(select(channel == channel, channel, 0.0), low, high) for channel in floats]
        return floats


def _blend(desc: RenderTargetBlendDesc, source: list[Value], dest: list[Value], constant: list[Value]) -> list[Value]:
    def factor(blend: Blend, channel: int) -> Value:
        if blend.name.startswith("INV_"):
            return 1 - factor(Blend[blend.name.removeprefix("INV_")], channel)
        if blend is Blend.SRC_ALPHA_SAT:
            return minimum(source[3], 1 - dest[3]) if channel < 3 else F32(1)
        return {
            Blend.ONE: F32(1),
            Blend.SRC_COLOR: source[channel],
            Blend.SRC_ALPHA: source[3],
            Blend.DEST_COLOR: dest[channel],
            Blend.DEST_ALPHA: dest[3],
            Blend.BLEND_FACTOR: constant[channel],
        }[blend]

    def blended(channel: int, from_source: Blend, from_dest: Blend, op: BlendOp) -> Value:
        new, old = source[channel], dest[channel]
        if op in (BlendOp.MIN, BlendOp.MAX):
            return minimum(new, old) if op is BlendOp.MIN else maximum(new, old)
        sides = (
            (-new if op is BlendOp.REV_SUBTRACT else new, from_source),
            (-old if op is BlendOp.SUBTRACT else old, from_dest),
        )
        # A factor of zero drops its term, even one that is infinite or NaN.
        terms = [value * factor(blend, channel) for value, blend in sides if blend is not Blend.ZERO]
        return reduce(operator.add, terms) if terms else old.type(0)

    color = desc.src_blend, desc.dest_blend, desc.blend_op
    alpha = desc.src_blend_alpha, desc.dest_blend_alpha, desc.blend_op_alpha
    return [blended(channel, *(color if channel < 3 else alpha)) for channel in range(4)]
