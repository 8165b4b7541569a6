"""The rules for binding, copying and querying. They hold with `debug` off too, since they guard memory."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from engine.d3d.debug.creation import check_bind_flag, check_mip_format, check_texel_data
from engine.d3d.debug.ownership import check_alive, check_owned
from engine.d3d.debug.shaders import match_layout, missing_counter
from engine.d3d.descriptors import Box, Viewport
from engine.d3d.enums import Bind, Map, QueryKind, Usage
from engine.d3d.errors import ValidationError
from engine.d3d.features import Features
from engine.d3d.formats import Format
from engine.d3d.objects import Buffer, ParentDevice, Query, Resource, Texture, UnorderedAccessView
from engine.d3d.pipeline import MAX_GROUPS, IndexStream, Pipeline, VertexStream

_MAX_STRIDE = 2048


def check_slots(what: str, start: int, count: int, total: int) -> None:
    if start < 0 or start + count > total:
        raise ValidationError(
            "slot-range", f"{what} slots {start} to {start + count - 1} were set; use 0 to {total - 1}"
        )


def check_buffer_use(device: ParentDevice, buffer: Buffer, flag: Bind) -> None:
    check_bind_flag(check_owned(device, buffer, Buffer), flag)


def check_vertex_stream(device: ParentDevice, stream: VertexStream) -> None:
    buffer, stride, offset = stream
    check_buffer_use(device, buffer, Bind.VERTEX_BUFFER)
    if offset < 0 or not 0 <= (stride or 0) <= _MAX_STRIDE:
        raise ValidationError(
            "vertex-stride", f"{buffer!r} has stride {stride} and offset {offset}; use 0 to 2048, and 0 or more"
        )


def check_index_stream(device: ParentDevice, stream: IndexStream) -> None:
    buffer, format, offset = stream
    check_buffer_use(device, buffer, Bind.INDEX_BUFFER)
    if format not in (Format.R16_UINT, Format.R32_UINT) or offset < 0 or offset % format.size:
        raise ValidationError(
            "index-format",
            f"{buffer!r} is bound as {format!r} at byte {offset}; use R16_UINT or R32_UINT, at a whole index",
        )


def check_viewport(viewport: Viewport) -> None:
    if min(viewport.width, viewport.height) < 0 or not 0 <= viewport.min_depth <= viewport.max_depth <= 1:
        raise ValidationError(
            "viewport-range", f"{viewport} cannot be set; use sides of 0 or more, and 0 <= min_depth <= max_depth <= 1"
        )


def check_bound_objects(pipeline: Pipeline) -> None:
    """What a draw needs must be alive. It was when it was bound, so this is only due after a release."""
    for view in pipeline.targets:
        check_alive(view, "a bound target")
    check_alive(shader := pipeline.vs.shader, "the vertex shader")
    check_alive(pipeline.ps.shader, "the pixel shader")
    if shader is not None and shader.inputs:
        check_alive(pipeline.input_layout, "the input layout")
        if pipeline.input_layout not in shader.input_bindings:
            match_layout(shader, pipeline.input_layout)
        for slot in pipeline.input_binding.slots:
            check_alive((stream := pipeline.vertex_streams[slot]) and stream.buffer, "a bound vertex buffer")


def check_drawable(pipeline: Pipeline, features: Features) -> None:
    """The least that a driver needs in order to draw at all."""
    shader, layout = pipeline.vs.shader, pipeline.input_layout
    if shader is None:
        raise ValidationError("shader-missing", "no vertex shader is set; call vs_set_shader, or apply an effect")
    if not (pipeline.depth_stencil_view or any(pipeline.render_targets)):
        _check_without_targets(pipeline, features)
    if layout not in shader.input_bindings:
        match_layout(shader, layout)
    for slot in shader.input_bindings[layout].slots:
        if pipeline.vertex_streams[slot] is None:
            raise ValidationError(
                "vertex-buffer-unbound", f"{layout!r} reads slot {slot}, which is empty; call ia_set_vertex_buffers"
            )


def _check_without_targets(pipeline: Pipeline, features: Features) -> None:
    if not (pipeline.ps.shader and pipeline.ps.shader.writes):
        raise ValidationError("target-missing", "there is nothing to draw on; call om_set_render_targets")
    if pipeline.viewport is None or max(pipeline.target_size) > features.max_texture_size:
        raise ValidationError(
            "viewport-missing",
            f"a draw with no target takes its area from the viewport, which is {pipeline.viewport}; "
            f"call rs_set_viewports with one that ends within {features.max_texture_size} pixels",
        )


def check_indexed(pipeline: Pipeline) -> IndexStream:
    if pipeline.index_stream is None:
        raise ValidationError("index-buffer-missing", "an indexed draw has no index buffer; call ia_set_index_buffer")
    check_alive(pipeline.index_stream.buffer, "the index buffer")
    return pipeline.index_stream


def check_dispatch(pipeline: Pipeline, groups: Sequence[int]) -> None:
    if pipeline.cs.shader is None:
        raise ValidationError("shader-missing", "no compute shader is set; call cs_set_shader, or apply an effect")
    check_alive(pipeline.cs.shader, "the compute shader")
    if min(groups) < 0 or max(groups) > MAX_GROUPS:
        raise ValidationError("dispatch-size", f"{groups} groups were dispatched; use 0 to {MAX_GROUPS} on each axis")


def check_indirect(device: ParentDevice, arguments: Buffer, offset: int, size: int) -> None:
    check_buffer_use(device, arguments, Bind.INDIRECT_ARGS)
    if offset % 4 or not 0 <= offset <= arguments.size - size:
        raise ValidationError(
            "indirect-range",
            f"the call reads {size} bytes at {offset} of {arguments!r}, which has {arguments.size}; "
            "use an offset within it that is a multiple of 4",
        )


def check_counter(device: ParentDevice, view: UnorderedAccessView | Buffer, count: int = 0) -> Buffer:
    """Return the buffer that holds the counter."""
    owner = device.view_of(UnorderedAccessView, view).resource
    if not isinstance(owner, Buffer) or owner.counter is None:
        raise missing_counter(owner)
    if not (isinstance(count, Integral) and 0 <= count < 1 << 32):
        raise ValidationError("counter-range", f"the counter of {owner!r} cannot be {count!r}; use 0 to 2**32 - 1")
    assert isinstance(owner.counter.resource, Buffer)
    return owner.counter.resource


def check_unordered_clear(view: UnorderedAccessView, values: Sequence[float], as_floats: bool) -> Format:
    """Return the format of one element."""
    format = view.resource.desc.format
    if np.shape(values) != (4,) or np.asarray(values).dtype.kind not in ("biuf" if as_floats else "biu"):
        kind = "numbers" if as_floats else "integers"
        raise ValidationError("clear-values", f"{view!r} cannot be cleared to {values!r}; give four {kind}")
    if as_floats and (format is None or format.is_integer):
        raise ValidationError("clear-format", f"{view!r} has no format of floats; use clear_unordered_access_view_uint")
    return format or Format.R32_UINT


def check_map(resource: Resource, mode: Map) -> None:
    needed = Usage.DYNAMIC if mode in (Map.WRITE_DISCARD, Map.WRITE_NO_OVERWRITE) else Usage.STAGING
    if resource.desc.usage is not needed:
        raise ValidationError(
            "map-usage",
            f"{resource!r} is {resource.desc.usage.name}, and Map.{mode.name} needs Usage.{needed.name}; "
            "change its usage, or use update_subresource or read",
        )


def check_buffer_range(buffer: Buffer, offset: int, size: int) -> None:
    if offset < 0 or size < 0 or offset + size > buffer.size:
        raise ValidationError(
            "region-range", f"bytes {offset} to {offset + size} are not all in {buffer!r}; stay within {buffer.size}"
        )


def check_buffer_write(device: ParentDevice, buffer: Buffer, offset: int, size: int) -> None:
    _check_mutable(check_owned(device, buffer, Buffer))
    check_buffer_range(buffer, offset, size)


def check_buffer_copy(device: ParentDevice, dest: Buffer, offset: int, source: Buffer, box: Box) -> None:
    size = box.right - box.left
    check_buffer_range(check_owned(device, source, Buffer), box.left, size)
    check_buffer_write(device, dest, offset, size)
    if dest is source and abs(offset - box.left) < size:
        raise ValidationError("copy-overlap", f"a copy within {dest!r} overlaps itself; go through another buffer")


def check_texture_write(texture: Texture, subresource: int, box: Box | None, size: int) -> Box:
    _check_mutable(texture)
    _check_single_sampled(texture)
    box = Box(*map(int, box)) if box else texture.box(subresource)
    _check_region(texture, subresource, box)
    check_texel_data(texture, box, size)
    return box


def check_readable(device: ParentDevice, resource: Resource, subresource: int) -> Texture:
    texture = check_owned(device, resource, Texture)
    _check_single_sampled(texture)
    _check_region(texture, subresource, texture.box(subresource))
    return texture


def check_same_shape(device: ParentDevice, dest: Resource, source: Resource) -> None:
    if _shape(check_owned(device, dest, Resource)) != _shape(check_owned(device, source, Resource)):
        raise ValidationError(
            "copy-mismatch", f"{source!r} and {dest!r} differ in kind or size; use copy_subresource_region for a part"
        )


def check_texture_copy(
    dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
) -> None:
    _check_mutable(dest)
    if dest.format is not source.format or dest.sample_count != source.sample_count:
        raise ValidationError(
            "copy-mismatch",
            f"{source!r} and {dest!r} differ in format or sample count; make them alike, or use resolve_subresource",
        )
    if source.sample_count > 1 and not box == dest_box == source.box() == dest.box():
        raise ValidationError("copy-mismatch", f"{source!r} is multisampled; copy it whole, to one of its size")
    _check_region(source, subresource, box)
    _check_region(dest, dest_subresource, dest_box)
    if dest is source and dest_subresource == subresource:
        raise ValidationError("copy-overlap", f"{dest!r} is copied onto itself; go through another texture")


def check_resolve(
    device: ParentDevice, dest: Texture, dest_subresource: int, source: Texture, subresource: int
) -> None:
    check_readable(device, dest, dest_subresource)
    _check_region(check_owned(device, source, Texture), subresource, source.box())
    _check_mutable(dest)
    if source.sample_count == 1 or dest.format is not source.format or dest.box(dest_subresource) != source.box():
        raise ValidationError(
            "resolve-mismatch",
            f"{source!r} cannot be resolved into {dest!r}; use a multisampled source of the same size and format",
        )


def check_generate_mips(texture: Texture) -> None:
    _check_mutable(texture)
    _check_single_sampled(texture)
    check_mip_format(texture)


def check_query_begin(query: Query, open_queries: list[Query]) -> None:
    if query.kind is QueryKind.TIMESTAMP:
        raise ValidationError("query-order", f"{query!r} is a timestamp, which has no beginning; call end alone")
    for other in open_queries:
        if other is query or QueryKind.TIME_ELAPSED not in (query.kind, other.kind):
            raise ValidationError("query-order", f"{other!r} is still open; end it before beginning {query!r}")


def check_query_end(query: Query, open_queries: list[Query]) -> None:
    if query.kind is not QueryKind.TIMESTAMP and query not in open_queries:
        raise ValidationError("query-order", f"{query!r} has not begun; call begin first")


def check_query_ended(query: Query) -> None:
    if not query.has_ended:
        raise ValidationError("query-order", f"{query!r} has not ended; call end before get_data")


def _shape(resource: Resource) -> object:
    if isinstance(resource, Texture):
        return resource.box(), resource.mip_levels, resource.array_size
    return isinstance(resource, Buffer) and resource.size


def _check_mutable(resource: Resource) -> None:
    if resource.desc.usage is Usage.IMMUTABLE:
        raise ValidationError(
            "usage-immutable", f"{resource!r} is IMMUTABLE; create it with Usage.DEFAULT to change it"
        )


def _check_single_sampled(texture: Texture) -> None:
    if texture.sample_count > 1:
        raise ValidationError(
            "texture-multisampled", f"{texture!r} is multisampled; use a plain texture, filled by resolve_subresource"
        )


def _check_region(texture: Texture, subresource: int, box: Box) -> None:
    if not 0 <= subresource < (total := texture.mip_levels * texture.array_size):
        raise ValidationError("region-range", f"{texture!r} has no subresource {subresource}; use 0 to {total - 1}")
    whole, (left, top, front, right, bottom, back) = texture.box(subresource), box
    if not (0 <= left < right <= whole.right and 0 <= top < bottom <= whole.bottom and 0 <= front < back <= whole.back):
        raise ValidationError("region-range", f"{box} is empty or not all in {texture!r}; stay within {whole}")
    if texture.format.is_compressed:
        for start, stop, side in zip(box[:3], box[3:], whole.size, strict=True):
            if start % 4 or (stop % 4 and stop != side):
                raise ValidationError("region-blocks", f"{box} cuts through blocks of {texture!r}; use multiples of 4")
