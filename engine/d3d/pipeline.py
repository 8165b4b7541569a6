"""The pipeline state. The context writes it; the debug layer and the driver read it."""

from typing import Any, Final, NamedTuple

from msgspec import Struct, field

from engine.base.lifetime import is_freed
from engine.d3d.descriptors import (
    BlendDesc,
    Color,
    DepthStencilDesc,
    RasterizerDesc,
    Rect,
    RenderTargetBlendDesc,
    Viewport,
)
from engine.d3d.enums import Topology
from engine.d3d.formats import Format
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    InputBinding,
    InputLayout,
    RenderTargetView,
    ResourceView,
    SamplerState,
    Shader,
    ShaderResourceView,
    UnorderedAccessView,
    VertexAttribute,
)

VERTEX_SLOTS: Final = 16
CONSTANT_SLOTS: Final = 14
RESOURCE_SLOTS: Final = 128
SAMPLER_SLOTS: Final = 16
UNORDERED_SLOTS: Final = 8
TARGET_SLOTS: Final = 8
MAX_GROUPS: Final = 65535  # along each axis of a dispatch
STRIPS: Final = (Topology.LINE_STRIP, Topology.TRIANGLE_STRIP)  # where an index with all bits set starts anew

# Which parts have changed since the last draw. Plain integers, since `enum.Flag` is too slow for a draw's path.
SHADERS: Final = 1
CONSTANTS: Final = 2
RESOURCES: Final = 4
INPUT: Final = 8
TARGETS: Final = 16
VIEWPORT: Final = 32
RASTERIZER: Final = 64
BLEND: Final = 128
DEPTH_STENCIL: Final = 256
EVERYTHING: Final = 511

DEFAULT_RASTERIZER: Final = RasterizerDesc()
DEFAULT_BLEND: Final = BlendDesc()
DEFAULT_DEPTH_STENCIL: Final = DepthStencilDesc()


class VertexStream(NamedTuple):
    buffer: Buffer
    stride: int | None
    """None takes it from the input layout."""
    offset: int


class IndexStream(NamedTuple):
    buffer: Buffer
    format: Format
    offset: int


class StageBindings(Struct, eq=False):
    """One shader and its slots."""

    shader: Shader | None = None
    constant_buffers: list[Buffer | None] = field(default_factory=lambda: [None] * CONSTANT_SLOTS)
    resources: list[ShaderResourceView | None] = field(default_factory=lambda: [None] * RESOURCE_SLOTS)
    samplers: list[SamplerState | None] = field(default_factory=lambda: [None] * SAMPLER_SLOTS)
    unordered: list[UnorderedAccessView | None] = field(default_factory=lambda: [None] * (2 * UNORDERED_SLOTS))
    """The compiler gives counters slots too, which may lie beyond those that a program can set."""

    def view(self, slot: int, writable: bool) -> ResourceView | None:
        """What the shader finds in a t or u slot. A counter comes with its buffer, if that has one."""
        if not writable:
            return self.resources[slot]
        if self.shader and slot in self.shader.counters:
            owner = self.unordered[self.shader.counters[slot]]
            if owner and not is_freed(owner) and isinstance(owner.resource, Buffer) and owner.resource.counter:
                return owner.resource.counter
        return self.unordered[slot]


class Pipeline(Struct, eq=False):
    vs: StageBindings = field(default_factory=StageBindings)
    ps: StageBindings = field(default_factory=StageBindings)
    cs: StageBindings = field(default_factory=StageBindings)

    input_layout: InputLayout | None = None
    vertex_streams: list[VertexStream | None] = field(default_factory=lambda: [None] * VERTEX_SLOTS)
    index_stream: IndexStream | None = None
    topology: Topology = Topology.TRIANGLE_LIST

    rasterizer: RasterizerDesc = DEFAULT_RASTERIZER
    viewport: Viewport | None = None
    """None covers the targets."""
    scissor: Rect | None = None
    """None covers the targets."""

    render_targets: tuple[RenderTargetView | None, ...] = ()
    depth_stencil_view: DepthStencilView | None = None
    blend: BlendDesc = DEFAULT_BLEND
    blend_factor: Color = (1.0, 1.0, 1.0, 1.0)
    sample_mask: int = 0xFFFF_FFFF
    depth_stencil: DepthStencilDesc = DEFAULT_DEPTH_STENCIL
    stencil_ref: int = 0

    block: Any = None
    """The `StateBlock` that it holds, until any part of that is set by other means."""

    @property
    def targets(self) -> list[RenderTargetView | DepthStencilView]:
        """All that a draw writes to."""
        return [view for view in (*self.render_targets, self.depth_stencil_view) if view is not None]

    @property
    def target_size(self) -> tuple[int, int]:
        """What all the targets share. A draw with only unordered access has none, and then the viewport decides."""
        if sizes := [view.size for view in self.targets]:
            return min(size[0] for size in sizes), min(size[1] for size in sizes)
        assert self.viewport is not None
        left, top, width, height = map(round, self.viewport[:4])
        return max(left + width, 1), max(top + height, 1)

    @property
    def input_binding(self) -> InputBinding:
        """The layout matched to the vertex shader, once they have been validated."""
        assert self.vs.shader is not None
        return self.vs.shader.input_bindings[self.input_layout]

    def blend_of(self, slot: int) -> RenderTargetBlendDesc:
        """One entry serves all targets. With several, the targets past the last do not blend."""
        targets = self.blend.render_target
        if len(targets) == 1:
            return targets[0]
        return targets[slot] if slot < len(targets) else DEFAULT_BLEND.render_target[0]

    def stream_length(self, last: VertexAttribute) -> int:
        """How many whole elements the buffer in the slot of `last`, the attribute that ends each, holds."""
        buffer, stride, offset = self.stream(last.slot)
        spare = buffer.size - offset - last.offset - last.format.size
        return 0 if spare < 0 else spare // stride + 1 if stride else 0xFFFF_FFFF

    def stream(self, slot: int) -> tuple[Buffer, int, int]:
        """The buffer, stride and offset in a slot that the layout uses."""
        stream, layout = self.vertex_streams[slot], self.input_layout
        assert stream is not None
        assert layout is not None
        return stream.buffer, layout.strides[slot] if stream.stride is None else stream.stride, stream.offset
