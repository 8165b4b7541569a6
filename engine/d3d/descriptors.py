"""Frozen descriptions of resources, views and states. Names and defaults are Direct3D 11's."""

from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from engine.base.internal import internal
from engine.d3d.enums import (
    Address,
    Bind,
    Blend,
    BlendOp,
    ColorWrite,
    Comparison,
    Cull,
    Dimension,
    Fill,
    Filter,
    StencilOp,
    Usage,
)
from engine.d3d.formats import Format

Color = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class BufferDesc:
    byte_width: int = 0
    """0 takes the size of the initial data."""
    bind_flags: Bind = Bind.NONE
    usage: Usage = Usage.DEFAULT
    _: KW_ONLY
    structure_byte_stride: int = 0
    """The size of one element of a structured buffer."""
    counter: bool = False
    """Gives a structured buffer the counter that `Append`, `Consume` and `IncrementCounter` use. It starts at 0."""
    format: Format | None = None
    """Makes it a typed buffer, which shaders see as `Buffer<T>` or `RWBuffer<T>`."""
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Texture1DDesc:
    width: int
    format: Format = Format.R8G8B8A8_UNORM
    bind_flags: Bind = Bind.SHADER_RESOURCE
    usage: Usage = Usage.DEFAULT
    _: KW_ONLY
    mip_levels: int = 1
    """0 makes the whole chain."""
    array_size: int = 1
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Texture2DDesc:
    width: int
    height: int
    format: Format = Format.R8G8B8A8_UNORM
    bind_flags: Bind = Bind.SHADER_RESOURCE
    usage: Usage = Usage.DEFAULT
    _: KW_ONLY
    mip_levels: int = 1
    """0 makes the whole chain."""
    array_size: int = 1
    cube: bool = False
    """The slices are faces, six to a cube, in the order +x, -x, +y, -y, +z, -z."""
    sample_count: int = 1
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Texture3DDesc:
    width: int
    height: int
    depth: int
    format: Format = Format.R8G8B8A8_UNORM
    bind_flags: Bind = Bind.SHADER_RESOURCE
    usage: Usage = Usage.DEFAULT
    _: KW_ONLY
    mip_levels: int = 1
    """0 makes the whole chain."""
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class ShaderResourceViewDesc:
    most_detailed_mip: int = 0
    mip_levels: int | None = None
    """None takes all the rest."""
    first_array_slice: int = 0
    array_size: int | None = None
    """None takes all the rest."""
    _: KW_ONLY
    dimension: Dimension | None = None
    """None follows the resource, except that one slice is not an array."""
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class RenderTargetViewDesc:
    mip_slice: int = 0
    array_slice: int = 0
    """A slice of an array, a face of a cube, or a depth slice of a 3D texture."""
    _: KW_ONLY
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class DepthStencilViewDesc:
    mip_slice: int = 0
    array_slice: int = 0
    _: KW_ONLY
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class UnorderedAccessViewDesc:
    mip_slice: int = 0
    _: KW_ONLY
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class InputElement:
    semantic: str
    """With its index, if that is not 0: "POSITION", "TEXCOORD1"."""
    format: Format
    input_slot: int = 0
    aligned_byte_offset: int | None = None
    """None puts it after the element before it in the same slot."""
    instance_step_rate: int = 0
    """0 for data per vertex; n for data that advances once in n instances."""


@dataclass(frozen=True, slots=True)
class RenderTargetBlendDesc:
    blend_enable: bool = False
    src_blend: Blend = Blend.ONE
    dest_blend: Blend = Blend.ZERO
    blend_op: BlendOp = BlendOp.ADD
    src_blend_alpha: Blend = Blend.ONE
    dest_blend_alpha: Blend = Blend.ZERO
    blend_op_alpha: BlendOp = BlendOp.ADD
    render_target_write_mask: ColorWrite = ColorWrite.ALL

    @property
    @internal
    def formula(self) -> tuple[Blend, Blend, Blend, Blend, BlendOp, BlendOp]:
        factors = self.src_blend, self.dest_blend, self.src_blend_alpha, self.dest_blend_alpha
        return *factors, self.blend_op, self.blend_op_alpha


@dataclass(frozen=True, slots=True)
class BlendDesc:
    render_target: tuple[RenderTargetBlendDesc, ...] = (RenderTargetBlendDesc(),)
    """One entry serves all targets. With several, each target has its own, and those past the end do not blend."""
    _: KW_ONLY
    alpha_to_coverage_enable: bool = False
    label: str = field(default="", compare=False)

    @classmethod
    def of(cls, src: Blend, dest: Blend, op: BlendOp = BlendOp.ADD, *, label: str = "") -> "BlendDesc":
        """Blend colour and alpha alike, in all targets."""
        return cls((RenderTargetBlendDesc(True, src, dest, op, src, dest, op),), label=label)


@dataclass(frozen=True, slots=True)
class DepthStencilOpDesc:
    stencil_fail_op: StencilOp = StencilOp.KEEP
    stencil_depth_fail_op: StencilOp = StencilOp.KEEP
    stencil_pass_op: StencilOp = StencilOp.KEEP
    stencil_func: Comparison = Comparison.ALWAYS


@dataclass(frozen=True, slots=True, kw_only=True)
class DepthStencilDesc:
    depth_enable: bool = True
    depth_write: bool = True
    depth_func: Comparison = Comparison.LESS
    stencil_enable: bool = False
    stencil_read_mask: int = 0xFF
    stencil_write_mask: int = 0xFF
    front_face: DepthStencilOpDesc = DepthStencilOpDesc()
    back_face: DepthStencilOpDesc = DepthStencilOpDesc()
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class RasterizerDesc:
    fill_mode: Fill = Fill.SOLID
    cull_mode: Cull = Cull.BACK
    _: KW_ONLY
    front_counter_clockwise: bool = False
    depth_bias: int = 0
    depth_bias_clamp: float = 0.0
    slope_scaled_depth_bias: float = 0.0
    depth_clip_enable: bool = True
    scissor_enable: bool = False
    label: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class SamplerDesc:
    filter: Filter = Filter.MIN_MAG_MIP_LINEAR
    address_u: Address = Address.CLAMP
    address_v: Address = Address.CLAMP
    address_w: Address = Address.CLAMP
    _: KW_ONLY
    mip_lod_bias: float = 0.0
    max_anisotropy: int = 1
    comparison_func: Comparison | None = None
    """Setting it makes a comparison sampler."""
    border_color: Color = (1.0, 1.0, 1.0, 1.0)
    min_lod: float = -1000.0
    max_lod: float = 1000.0
    label: str = field(default="", compare=False)


class Viewport(NamedTuple):
    top_left_x: int
    top_left_y: int
    width: int
    height: int
    min_depth: float = 0.0
    max_depth: float = 1.0


class Rect(NamedTuple):
    """`right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int


class Box(NamedTuple):
    """Texels of a texture, or bytes of a buffer from `left` to `right`. The last three lie just outside."""

    left: int
    top: int
    front: int
    right: int
    bottom: int
    back: int

    @property
    def size(self) -> tuple[int, int, int]:
        return self.right - self.left, self.bottom - self.top, self.back - self.front
