"""The context's state setters. A call that changes nothing costs a comparison, and never reaches the driver."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, TypeVar

from engine.base.internal import Internal, internal
from engine.d3d import pipeline as parts
from engine.d3d.debug import commands
from engine.d3d.debug.ownership import check_owned
from engine.d3d.descriptors import Rect, Viewport
from engine.d3d.enums import Bind, Topology
from engine.d3d.formats import Format
from engine.d3d.objects import (
    BlendState,
    Buffer,
    ComputeShader,
    DepthStencilState,
    DepthStencilView,
    DeviceChild,
    InputLayout,
    ParentDevice,
    PixelShader,
    RasterizerState,
    RenderTargetView,
    Resource,
    ResourceView,
    SamplerState,
    Shader,
    ShaderResourceView,
    StateObject,
    Texture,
    UnorderedAccessView,
    VertexShader,
)
from engine.d3d.pipeline import IndexStream, Pipeline, StageBindings, VertexStream
from engine.d3d.state_block import Inputs, StateBlock, States

D = TypeVar("D")
Buffers = Sequence[Buffer | None]
Resources = Sequence[ShaderResourceView | Resource | None]
UnorderedViews = Sequence[UnorderedAccessView | Resource | None]
Samplers = Sequence[SamplerState | None]

_UNKNOWN = repeat(False)  # for each buffer that has no checked stream yet
_STALE = object()  # equals no state, so that the next one to be set is checked


class Binder:
    """`None` unbinds a slot or restores a default state. A resource stands for its default view."""

    def __init__(self, device: ParentDevice) -> None:
        self.device = device
        self.pipeline: Internal[Pipeline] = Pipeline()
        self.changed: Internal[int] = parts.EVERYTHING
        self.applied_pass: Internal[object] = None
        """The effect pass whose bindings are all still in place, so that applying it again can skip them."""
        self.state_blocks: Internal[dict[object, Any]] = {}
        """For `EffectPass.apply_with`. Releasing any object empties it, so no block outlives what it binds."""
        self._may_hold_released = False
        # Validated objects skip the checks when bound again: streams by their buffer's id, and the current states.
        self._vertex_streams: dict[int, VertexStream | None] = {id(None): None}
        self._index_streams: dict[int, IndexStream] = {}
        self._rasterizer: object = None
        self._blend: object = None
        self._depth_stencil: object = None

    def clear_state(self) -> None:
        """Unbind everything, and restore every default."""
        self.pipeline, self._may_hold_released = Pipeline(), False
        self._rasterizer = self._blend = self._depth_stencil = None
        self._touch(parts.EVERYTHING)

    def ia_set_input_layout(self, layout: InputLayout | None) -> None:
        if layout is not self.pipeline.input_layout:
            if layout is not None:
                check_owned(self.device, layout, InputLayout)
            self.pipeline.input_layout = layout
            self._touch_input()

    def ia_set_vertex_buffers(
        self, start_slot: int, buffers: Buffers, strides: Sequence[int] = (), offsets: Sequence[int] = ()
    ) -> None:
        """A stride that is left out comes from the input layout, and an offset is 0."""
        slots, place = self.pipeline.vertex_streams, slice(start_slot, start_slot + len(buffers))
        commands.check_slots("vertex buffer", start_slot, len(buffers), parts.VERTEX_SLOTS)
        streams: list[Any] = [*map(self._vertex_streams.get, map(id, buffers), _UNKNOWN)]
        if len(strides) or len(offsets) or False in streams:
            streams = list(map(self._vertex_stream, buffers, chain(strides, repeat(None)), chain(offsets, repeat(0))))
        if streams != slots[place]:
            slots[place] = streams
            self._touch_input()

    def ia_set_index_buffer(self, buffer: Buffer | None, format: Format = Format.R32_UINT, offset: int = 0) -> None:
        """`format` is `R16_UINT` or `R32_UINT`."""
        stream = self._index_streams.get(id(buffer))
        if buffer is not None and stream != (buffer, format, offset):
            stream = IndexStream(buffer, format, int(offset))
            commands.check_index_stream(self.device, stream)
            self._index_streams[id(buffer)] = stream
        if stream is not self.pipeline.index_stream:
            self.pipeline.index_stream = stream
            self._touch_input()

    def ia_set_primitive_topology(self, topology: Topology) -> None:
        """The default is a triangle list. In a strip, an index with all bits set starts a new one."""
        if topology is not self.pipeline.topology:
            self.pipeline.topology = topology if type(topology) is Topology else Topology(topology)
            self._touch_input()

    def vs_set_shader(self, shader: VertexShader | None) -> None:
        self._set_shader(self.pipeline.vs, shader, VertexShader)

    def vs_set_constant_buffers(self, start_slot: int, buffers: Buffers) -> None:
        self._set_constant_buffers(self.pipeline.vs, start_slot, buffers)

    def vs_set_shader_resources(self, start_slot: int, views: Resources) -> None:
        self._set_views(self.pipeline.vs.resources, start_slot, views, ShaderResourceView)

    def vs_set_samplers(self, start_slot: int, samplers: Samplers) -> None:
        self._set_samplers(self.pipeline.vs, start_slot, samplers)

    def ps_set_shader(self, shader: PixelShader | None) -> None:
        """With none, a draw writes depth and stencil only."""
        self._set_shader(self.pipeline.ps, shader, PixelShader)

    def ps_set_constant_buffers(self, start_slot: int, buffers: Buffers) -> None:
        self._set_constant_buffers(self.pipeline.ps, start_slot, buffers)

    def ps_set_shader_resources(self, start_slot: int, views: Resources) -> None:
        self._set_views(self.pipeline.ps.resources, start_slot, views, ShaderResourceView)

    def ps_set_samplers(self, start_slot: int, samplers: Samplers) -> None:
        self._set_samplers(self.pipeline.ps, start_slot, samplers)

    def ps_set_unordered_access_views(self, start_slot: int, views: UnorderedViews) -> None:
        """These slots are apart from the render targets'. With no target bound, the viewport gives the area to draw."""
        self._set_unordered(self.pipeline.ps, start_slot, views)

    def cs_set_shader(self, shader: ComputeShader | None) -> None:
        self._set_shader(self.pipeline.cs, shader, ComputeShader)

    def cs_set_constant_buffers(self, start_slot: int, buffers: Buffers) -> None:
        self._set_constant_buffers(self.pipeline.cs, start_slot, buffers)

    def cs_set_shader_resources(self, start_slot: int, views: Resources) -> None:
        self._set_views(self.pipeline.cs.resources, start_slot, views, ShaderResourceView)

    def cs_set_samplers(self, start_slot: int, samplers: Samplers) -> None:
        self._set_samplers(self.pipeline.cs, start_slot, samplers)

    def cs_set_unordered_access_views(self, start_slot: int, views: UnorderedViews) -> None:
        self._set_unordered(self.pipeline.cs, start_slot, views)

    def rs_set_state(self, state: RasterizerState | None) -> None:
        if state is not self._rasterizer:
            self.pipeline.rasterizer = self._desc(state, RasterizerState, parts.DEFAULT_RASTERIZER)
            self._rasterizer = state
            self._touch(parts.RASTERIZER)

    def rs_set_viewports(self, viewports: Sequence[Viewport]) -> None:
        """Takes one. With none, the default, the viewport covers whichever targets are bound."""
        commands.check_slots("viewport", 0, len(viewports), 1)
        viewport = Viewport(*viewports[0]) if viewports else None
        if viewport != self.pipeline.viewport:
            if viewport is not None:
                commands.check_viewport(viewport)
            self.pipeline.viewport = viewport
            self.changed |= parts.VIEWPORT

    def rs_set_scissor_rects(self, rects: Sequence[Rect]) -> None:
        """Takes one, or none. It applies while the rasteriser state has `scissor_enable`."""
        commands.check_slots("scissor rectangle", 0, len(rects), 1)
        rect = Rect(*map(int, rects[0])) if rects else None
        if rect != self.pipeline.scissor:
            self.pipeline.scissor = rect
            self.changed |= parts.VIEWPORT

    def om_set_render_targets(
        self,
        views: Sequence[RenderTargetView | Texture | None],
        depth_stencil_view: DepthStencilView | Texture | None = None,
    ) -> None:
        commands.check_slots("render target", 0, len(views), parts.TARGET_SLOTS)
        view_of, pipeline = self.device.view_of, self.pipeline
        colors = tuple(None if view is None else view_of(RenderTargetView, view) for view in views)
        depth = None if depth_stencil_view is None else view_of(DepthStencilView, depth_stencil_view)
        if colors != pipeline.render_targets or depth is not pipeline.depth_stencil_view:
            pipeline.render_targets, pipeline.depth_stencil_view = colors, depth
            self.changed |= parts.TARGETS

    def om_set_blend_state(
        self,
        state: BlendState | None,
        blend_factor: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
        sample_mask: int = 0xFFFF_FFFF,
    ) -> None:
        pipeline, factor = self.pipeline, tuple(blend_factor)
        if state is not self._blend or factor != pipeline.blend_factor or sample_mask != pipeline.sample_mask:
            red, green, blue, alpha = factor
            pipeline.blend = self._desc(state, BlendState, parts.DEFAULT_BLEND)
            self._blend, pipeline.blend_factor, pipeline.sample_mask = state, (red, green, blue, alpha), sample_mask
            self._touch(parts.BLEND)

    def om_set_depth_stencil_state(self, state: DepthStencilState | None, stencil_ref: int = 0) -> None:
        if state is not self._depth_stencil or stencil_ref != self.pipeline.stencil_ref:
            self.pipeline.depth_stencil = self._desc(state, DepthStencilState, parts.DEFAULT_DEPTH_STENCIL)
            self._depth_stencil, self.pipeline.stencil_ref = state, int(stencil_ref) & 0xFF
            self._touch(parts.DEPTH_STENCIL)

    @internal
    def set_inputs(self, inputs: Inputs) -> None:
        layout, buffers, indices, topology = inputs
        self.ia_set_input_layout(layout)
        self.ia_set_vertex_buffers(0, buffers)
        self.ia_set_index_buffer(indices)
        self.ia_set_primitive_topology(topology)

    @internal
    def set_states(self, states: States) -> None:
        blend, depth_stencil, rasterizer = states
        self.om_set_blend_state(blend)
        self.om_set_depth_stencil_state(depth_stencil)
        self.rs_set_state(rasterizer)

    @internal
    def restore(self, block: StateBlock) -> None:
        if block is not self.pipeline.block:
            self.changed |= block.write_to(self.pipeline)
            self.applied_pass = None
            self._rasterizer = self._blend = self._depth_stencil = _STALE

    @internal
    def forget(self, child: DeviceChild) -> None:
        """`child` is being released. It stays bound, so that a draw that still needs it can name it."""
        self._may_hold_released = True
        self.state_blocks.clear()
        self._rasterizer = self._blend = self._depth_stencil = _STALE
        self._vertex_streams.pop(id(child), None)
        self._index_streams.pop(id(child), None)
        self._touch(parts.EVERYTHING)

    def _vertex_stream(self, buffer: Buffer | None, stride: int | None, offset: int) -> VertexStream | None:
        if buffer is None:
            return None
        stream = VertexStream(buffer, None if stride is None else int(stride), int(offset))
        commands.check_vertex_stream(self.device, stream)
        if stride is None and not offset:
            self._vertex_streams[id(buffer)] = stream
        return stream

    def _touch(self, changed: int) -> None:
        """Note a change to something that an effect pass may set."""
        self.changed |= changed
        self.applied_pass = self.pipeline.block = None

    def _touch_input(self) -> None:
        self.changed |= parts.INPUT
        self.pipeline.block = None

    def _desc(self, state: StateObject[D] | None, kind: type[StateObject[D]], default: D) -> D:
        if state is None:
            return default
        return check_owned(self.device, state, kind).desc

    def _set_shader(self, stage: StageBindings, shader: Shader | None, kind: type[Shader]) -> None:
        if shader is not stage.shader:
            if shader is not None:
                check_owned(self.device, shader, kind)
            stage.shader = shader
            self._touch(parts.SHADERS)

    def _set_constant_buffers(self, stage: StageBindings, start_slot: int, buffers: Buffers) -> None:
        slots = stage.constant_buffers
        commands.check_slots("constant buffer", start_slot, len(buffers), len(slots))
        for slot, buffer in enumerate(buffers, start_slot):
            if buffer is not slots[slot]:
                if buffer is not None:
                    commands.check_buffer_use(self.device, buffer, Bind.CONSTANT_BUFFER)
                slots[slot] = buffer
                self._touch(parts.CONSTANTS)

    def _set_views(
        self,
        slots: list[Any],
        start_slot: int,
        views: Sequence[ResourceView | Resource | None],
        kind: type[ResourceView],
    ) -> None:
        commands.check_slots("view", start_slot, len(views), len(slots))
        for slot, given in enumerate(views, start_slot):
            view = None if given is None else self.device.view_of(kind, given)
            if view is not slots[slot]:
                slots[slot] = view
                self._touch(parts.RESOURCES)

    def _set_unordered(self, stage: StageBindings, start_slot: int, views: UnorderedViews) -> None:
        commands.check_slots("view", start_slot, len(views), parts.UNORDERED_SLOTS)
        self._set_views(stage.unordered, start_slot, views, UnorderedAccessView)

    def _set_samplers(self, stage: StageBindings, start_slot: int, samplers: Samplers) -> None:
        slots = stage.samplers
        commands.check_slots("sampler", start_slot, len(samplers), len(slots))
        for slot, sampler in enumerate(samplers, start_slot):
            if sampler is not slots[slot]:
                if sampler is not None:
                    check_owned(self.device, sampler, SamplerState)
                slots[slot] = sampler
                self._touch(parts.RESOURCES)
