"""The immediate context: it binds, draws, copies and reads back."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.internal import Internal, internal
from engine.base.threads import ThreadAffinity
from engine.d3d import pipeline as parts
from engine.d3d.binder import Binder
from engine.d3d.bit_fields import pack_float, pack_uint
from engine.d3d.debug import commands, creation
from engine.d3d.debug.draws import DrawChecker
from engine.d3d.debug.ownership import check_owned
from engine.d3d.descriptors import Box
from engine.d3d.driver import Bytes, Driver, read_arguments, run_indirect
from engine.d3d.enums import Bind, Map
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    ParentDevice,
    Query,
    RenderTargetView,
    Resource,
    ShaderResourceView,
    Texture,
    Texture1D,
    Texture3D,
    UnorderedAccessView,
    as_bytes,
)
from engine.d3d.pipeline import IndexStream


class Context(Binder):
    """`ID3D11DeviceContext`, with each method's name in snake case."""

    def __init__(self, device: ParentDevice, driver: Driver) -> None:
        super().__init__(device)
        self.draw_calls = 0
        """Counts draws and dispatches. Set it to 0 to count afresh."""
        self.label = ""
        """Names the draws that follow, in a pixel's history and, with the debug layer on, in RenderDoc."""
        self.draws_singly: Internal[bool] = False
        """Whether `multi_draw_indexed` makes a call for each draw even with no debug layer, so that a tool sees it."""
        self._driver = driver
        self._thread = ThreadAffinity("the device")
        self._debug_layer = DrawChecker() if device.debug else None
        self._checker = self._debug_layer  # None while the checks of draws are paused
        self._marker = ""
        self._index: IndexStream | None = None  # once it has been checked
        self._writable: set[DeviceChild] = set()  # buffers that have been checked
        self._open_queries: list[Query] = []

    def draw(self, vertex_count: int, start_vertex: int = 0) -> None:
        if self.changed or self._checker:
            self._check_draw(vertex_count, start_vertex, 1, 0)
        self._driver.draw(vertex_count, start_vertex, 1, 0)
        self.draw_calls += 1

    def draw_instanced(
        self, vertex_count: int, instance_count: int, start_vertex: int = 0, start_instance: int = 0
    ) -> None:
        if self.changed or self._checker:
            self._check_draw(vertex_count, start_vertex, instance_count, start_instance)
        self._driver.draw(vertex_count, start_vertex, instance_count, start_instance)
        self.draw_calls += 1

    def draw_indexed(self, index_count: int, start_index: int = 0, base_vertex: int = 0) -> None:
        index = self._index
        if self.changed or self._checker or not index:
            index = self._check_indexed_draw(index_count, start_index, base_vertex, 1, 0)
        self._driver.draw_indexed(index, index_count, start_index, base_vertex, 1, 0)
        self.draw_calls += 1

    def draw_indexed_instanced(
        self, index_count: int, instance_count: int, start_index: int = 0, base_vertex: int = 0, start_instance: int = 0
    ) -> None:
        index = self._index
        if self.changed or self._checker or not index:
            index = self._check_indexed_draw(index_count, start_index, base_vertex, instance_count, start_instance)
        self._driver.draw_indexed(index, index_count, start_index, base_vertex, instance_count, start_instance)
        self.draw_calls += 1

    @internal
    def multi_draw_indexed(self, draws: NDArray[np.int32], labels: Mapping[int, str] | None = None) -> None:
        """`draw_indexed_instanced` for each row of [n, 5] arguments, in one call where the driver can.

        No number may be negative. `labels` has each draw's label by its first index.
        """
        if not (self._checker or self.draws_singly):
            if self.changed:
                self._bind()
            self._index = self._index or commands.check_indexed(self.pipeline)
            if self._driver.multi_draw_indexed(self._index, draws):
                self.draw_calls += len(draws)
                return
        for arguments in draws.tolist():
            self.label = labels[arguments[2]] if labels else self.label
            self.draw_indexed_instanced(*arguments)

    def draw_instanced_indirect(self, arguments: Buffer, offset: int = 0) -> None:
        """`draw_instanced`, with its four arguments read from 32-bit integers at the byte `offset`."""
        commands.check_indirect(self.device, arguments, offset, 16)
        if self.changed:
            self._bind()
        self._draw_indirect(None, arguments, offset)

    def draw_indexed_instanced_indirect(self, arguments: Buffer, offset: int = 0) -> None:
        """`draw_indexed_instanced`, with its five arguments read from 32-bit integers at the byte `offset`."""
        commands.check_indirect(self.device, arguments, offset, 20)
        if self.changed:
            self._bind()
        self._draw_indirect(commands.check_indexed(self.pipeline), arguments, offset)

    def dispatch(self, groups_x: int, groups_y: int = 1, groups_z: int = 1) -> None:
        """Run the compute shader. Whatever comes next sees all that it wrote."""
        self._check_dispatch((groups_x, groups_y, groups_z))
        self.invalidate().dispatch(self.pipeline, int(groups_x), int(groups_y), int(groups_z))
        self.draw_calls += 1

    def dispatch_indirect(self, arguments: Buffer, offset: int = 0) -> None:
        """`dispatch`, with its three arguments read from 32-bit integers at the byte `offset`."""
        commands.check_indirect(self.device, arguments, offset, 12)
        self._check_dispatch(read_arguments(self._driver, arguments, offset, "3I") if self._checker else (0,))
        self.invalidate().dispatch_indirect(self.pipeline, arguments, int(offset))
        self.draw_calls += 1

    def set_structure_count(self, view: UnorderedAccessView | Buffer, count: int) -> None:
        """Set the counter of a structured buffer: 0 empties one that shaders append to."""
        self.write_buffer(commands.check_counter(self.device, view, count), struct.pack("I", count), 0)

    def copy_structure_count(self, dest: Buffer, offset: int, view: UnorderedAccessView | Buffer) -> None:
        """Copy the counter, on the GPU, to 4 bytes of `dest`, such as the arguments of an indirect draw."""
        counter = commands.check_counter(self.device, view)
        self.copy_subresource_region(check_owned(self.device, dest, Buffer), 0, offset, 0, 0, counter)

    def clear_unordered_access_view_uint(self, view: UnorderedAccessView | Resource, values: Sequence[int]) -> None:
        """Fill each of four channels with the low bits of its value. A buffer with no format takes the first value."""
        target = self.device.view_of(UnorderedAccessView, view)
        format = commands.check_unordered_clear(target, values, as_floats=False)
        self.invalidate().clear_unordered(target, pack_uint(format, values))

    def clear_unordered_access_view_float(self, view: UnorderedAccessView | Resource, values: Sequence[float]) -> None:
        """Fill a texture or a typed buffer, of a FLOAT, UNORM or SNORM format, with four channels."""
        target = self.device.view_of(UnorderedAccessView, view)
        format = commands.check_unordered_clear(target, values, as_floats=True)
        self.invalidate().clear_unordered(target, pack_float(format, values))

    def clear_render_target_view(self, view: RenderTargetView | Texture, color: Sequence[float]) -> None:
        """Fill all of it, whatever the viewport, scissor and masks. An sRGB target takes a linear colour."""
        red, green, blue, alpha = color if len(color) != 3 else (*color, 1.0)
        target = self.device.view_of(RenderTargetView, view)
        self.invalidate().clear_color(target, (red, green, blue, alpha))

    def clear_depth_stencil_view(
        self, view: DepthStencilView | Texture, depth: float | None = 1.0, stencil: int | None = 0
    ) -> None:
        """`None` leaves that part as it is."""
        target = self.device.view_of(DepthStencilView, view)
        self.invalidate().clear_depth_stencil(target, depth, stencil)

    def update_subresource(
        self,
        resource: Resource,
        data: Any,
        *,
        subresource: int = 0,
        box: Box | None = None,
        offset: int = 0,
        discard: bool = False,
    ) -> None:
        """Write to a buffer from the byte `offset`, or to a `box` of a texture: by default all of the subresource.

        `discard` gives up the rest of a buffer's contents, which saves waiting for the draws that still read them.
        """
        content = data if type(data) is bytes else as_bytes(data)
        if isinstance(resource, Buffer):
            # The full check runs once for a buffer, and for 64-bit numbers, which may be a mistake.
            is_checked = resource in self._writable and (content is data or getattr(data, "itemsize", 1) != 8)
            if not (is_checked and 0 <= offset <= resource.size - len(content)):
                commands.check_buffer_write(self.device, resource, offset, len(content))
                creation.check_buffer_data(resource, data)
                self._writable.add(resource)
            if discard:
                self._driver.discard_buffer(resource)
            self._driver.write_buffer(resource, content, offset)
            if self._debug_layer:
                self._debug_layer.record_write(resource, content, offset)
        else:
            texture = check_owned(self.device, resource, Texture)
            box = commands.check_texture_write(texture, subresource, box, len(content))
            self.invalidate().write_texture(texture, subresource, box, as_bytes(content))

    @contextmanager
    def map(
        self, resource: Resource, mode: Map, *, subresource: int = 0, offset: int = 0, size: int | None = None
    ) -> Iterator[NDArray[Any]]:
        """Yield an array shaped as `read` returns it. Leaving the `with` block unmaps it.

        `offset` and `size` choose bytes of a buffer. With `WRITE_NO_OVERWRITE`, giving `size` promises to write all
        of those, which saves copying the old ones.
        """
        commands.check_map(check_owned(self.device, resource, Resource), mode)
        discard = mode is Map.WRITE_DISCARD
        if isinstance(resource, Buffer):
            fresh = discard or (mode is Map.WRITE_NO_OVERWRITE and size is not None)
            size = resource.size - offset if size is None else size
            commands.check_buffer_range(resource, offset, size)
            memory = np.zeros(size, np.uint8) if fresh else self._driver.read_buffer(resource, offset, size)
        elif discard:
            texture = commands.check_readable(self.device, resource, subresource)
            memory = _shaped(texture, texture.format.zeros(*texture.box(subresource).size))
        else:
            memory = self.read(resource, subresource)
        memory.flags.writeable = mode is not Map.READ
        yield memory
        if mode is Map.WRITE_NO_OVERWRITE and isinstance(resource, Buffer):
            self._driver.write_buffer_no_overwrite(check_owned(self.device, resource, Buffer), memory, offset)
            if self._debug_layer:
                self._debug_layer.record_write(resource, memory, offset)
        elif mode is not Map.READ:
            self.update_subresource(resource, memory, subresource=subresource, offset=offset, discard=discard)

    def read(self, resource: Resource, subresource: int = 0) -> NDArray[Any]:
        """Wait for the GPU and return a copy, with no staging resource needed.

        A buffer gives bytes, to `.view()` as you like. A 2D texture gives `[height, width, channels]` in its format's
        type, with row 0 on top; a 1D one has no height, and a 3D one has its depth in front.
        """
        if isinstance(resource, Buffer):
            self._thread.check()
            return self._driver.read_buffer(check_owned(self.device, resource, Buffer), 0, resource.size)
        texture = commands.check_readable(self.device, resource, subresource)
        return _shaped(texture, self.invalidate().read_texture(texture, subresource))

    def copy_resource(self, dest: Resource, source: Resource) -> None:
        commands.check_same_shape(self.device, dest, source)
        for subresource in range(source.mip_levels * source.array_size if isinstance(source, Texture) else 1):
            self.copy_subresource_region(dest, subresource, 0, 0, 0, source, subresource)

    def copy_subresource_region(
        self,
        dest: Resource,
        dest_subresource: int,
        x: int,
        y: int,
        z: int,
        source: Resource,
        source_subresource: int = 0,
        box: Box | None = None,
    ) -> None:
        """Copy `box`, or all of the source's subresource, to `x, y, z`. In buffers, `x` counts bytes."""
        if isinstance(dest, Buffer) and isinstance(source, Buffer):
            box = box or Box(0, 0, 0, check_owned(self.device, source, Buffer).size, 1, 1)
            commands.check_buffer_copy(self.device, dest, x, source, box)
            self._driver.copy_buffer(dest, x, source, box)
            if self._debug_layer and Bind.INDEX_BUFFER in dest.desc.bind_flags:
                self._debug_layer.record_write(dest, self.read(dest), 0)
            return
        dest, source = check_owned(self.device, dest, Texture), check_owned(self.device, source, Texture)
        box = box or source.box(source_subresource)
        width, height, depth = box.size
        dest_box = Box(x, y, z, x + width, y + height, z + depth)
        commands.check_texture_copy(dest, dest_subresource, dest_box, source, source_subresource, box)
        self.invalidate().copy_texture(dest, dest_subresource, dest_box, source, source_subresource, box)

    def resolve_subresource(
        self, dest: Texture, dest_subresource: int, source: Texture, source_subresource: int = 0
    ) -> None:
        """Average the samples of a multisampled texture into a plain one of the same size and format."""
        commands.check_resolve(self.device, dest, dest_subresource, source, source_subresource)
        self.invalidate().copy_texture(dest, dest_subresource, source.box(), source, source_subresource, source.box())

    def generate_mips(self, view: ShaderResourceView | Texture) -> None:
        """Make each mip of the texture from the one above it."""
        texture = check_owned(self.device, self.device.view_of(ShaderResourceView, view).resource, Texture)
        commands.check_generate_mips(texture)
        self.invalidate().generate_mips(texture)

    def begin(self, query: Query) -> None:
        commands.check_query_begin(check_owned(self.device, query, Query), self._open_queries)
        self._driver.begin_query(query)
        self._open_queries.append(query)
        query.has_ended = False

    def end(self, query: Query) -> None:
        commands.check_query_end(check_owned(self.device, query, Query), self._open_queries)
        self._driver.end_query(query)
        if query in self._open_queries:
            self._open_queries.remove(query)
        query.has_ended = True

    def get_data(self, query: Query, *, wait: bool = False) -> int | None:
        """The result, or `None` if the GPU has not got there yet and `wait` is false."""
        commands.check_query_ended(check_owned(self.device, query, Query))
        return self._driver.query_result(query, wait)

    def flush(self) -> None:
        """Have the driver start on all that was asked of it, and go on meanwhile."""
        self._driver.flush()

    def finish(self) -> None:
        """Wait until the driver has done all that was asked of it."""
        self._thread.check()
        self._driver.finish()

    @internal
    def check_draws(self, enabled: bool) -> None:
        """Pause or resume the debug layer's checks of draws and dispatches, on a device that has it."""
        self._checker = self._debug_layer if enabled else None
        self.invalidate()
        self.set_marker("")

    @internal
    def set_marker(self, label: str) -> None:
        if label != self._marker:
            self._marker = label
            self._driver.set_marker(label)

    def _check_draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        if self.changed:
            self._bind()
        if self._checker:
            self.set_marker(self.label)
            self._checker.check_draw(count, first, instances, first_instance)

    def _check_indexed_draw(
        self, count: int, first: int, base: int, instances: int, first_instance: int
    ) -> IndexStream:
        if self.changed:
            self._bind()
        index = self._index = self._index or commands.check_indexed(self.pipeline)
        if self._checker:
            self.set_marker(self.label)
            self._checker.check_indexed_draw(index, count, first, base, instances, first_instance)
        return index

    def _draw_indirect(self, index: IndexStream | None, arguments: Buffer, offset: int) -> None:
        """The debug layer reads the arguments back, and so waits for the GPU."""
        if self._checker:
            self.set_marker(self.label)
            run_indirect(
                self._driver, index, arguments, offset, self._checker.check_draw, self._checker.check_indexed_draw
            )
        self._driver.draw_indirect(index, arguments, int(offset))
        self.draw_calls += 1

    def _check_dispatch(self, groups: Sequence[int]) -> None:
        commands.check_dispatch(self.pipeline, groups)
        if self._checker:
            self.set_marker(self.label)
            self._checker.check_compute(self.pipeline.cs)

    def _bind(self) -> None:
        self._thread.check()
        pipeline, changed = self.pipeline, self.changed
        if self._may_hold_released:
            commands.check_bound_objects(pipeline)
        is_known = pipeline.block and pipeline.block.handle and not changed & parts.TARGETS  # it has drawn before
        if changed != parts.RESOURCES and not is_known:
            commands.check_drawable(pipeline, self.device.features)
        if self._checker:
            self._checker.check_pipeline(pipeline)
        self._driver.bind(pipeline, changed)
        self.changed, self._index = 0, None

    @internal
    def write_buffer(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        self._driver.write_buffer(buffer, data, offset)
        if self._debug_layer:
            self._debug_layer.record_write(buffer, data, offset)

    @internal
    def invalidate(self) -> Driver:
        """Mark the whole pipeline dirty and return the driver, for a call that disturbs what it has bound."""
        self._thread.check()
        self.changed = parts.EVERYTHING
        return self._driver

    def forget(self, child: DeviceChild) -> None:
        super().forget(child)
        self._writable.discard(child)
        if isinstance(child, Query) and child in self._open_queries:
            self.end(child)
        if self._debug_layer:
            self._debug_layer.forget(child)


def _shaped(texture: Texture, texels: NDArray[Any]) -> NDArray[Any]:
    if isinstance(texture, Texture3D):
        return texels
    return texels.reshape(texels.shape[2 if isinstance(texture, Texture1D) else 1 :])
