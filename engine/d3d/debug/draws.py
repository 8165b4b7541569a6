"""The rules for draws and dispatches, which `Device(debug=True)` turns on."""

import numpy as np

from engine.base.errors import log
from engine.base.lifetime import is_freed
from engine.d3d import pipeline as parts
from engine.d3d.debug import shaders
from engine.d3d.debug.ownership import check_alive
from engine.d3d.driver import Bytes
from engine.d3d.enums import Bind
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, DeviceChild, ResourceView, Shader, as_bytes
from engine.d3d.pipeline import IndexStream, Pipeline, StageBindings
from engine.shader import reflection

_MAX_CACHED = 1024

_Streams = list[tuple[Buffer, int, int]]  # each vertex buffer, with the elements that it holds and its step rate


class _Indices:
    """A copy of an index buffer, to tell which vertices a draw reaches without asking the GPU."""

    def __init__(self, size: int) -> None:
        self.data = np.zeros(size, np.uint8)
        self.spans: dict[object, tuple[int, int] | None] = {}

    def span(self, stream: IndexStream, first: int, count: int, strip: bool) -> tuple[int, int] | None:
        """The lowest and the highest index, or None if there are none."""
        size = stream.format.size
        key = stream.offset + first * size, count, size, strip
        if key not in self.spans:
            if len(self.spans) >= _MAX_CACHED:
                self.spans.clear()
            indices = self.data[key[0] : key[0] + count * size].view(stream.format.dtype)
            if strip:
                indices = indices[indices != (1 << 8 * size) - 1]
            self.spans[key] = (int(indices.min()), int(indices.max())) if indices.size else None
        return self.spans[key]


class DrawChecker:
    def __init__(self) -> None:
        self._pipeline = Pipeline()
        self._indices: dict[DeviceChild, _Indices] = {}
        self._streams: _Streams = []
        self._valid: dict[object, _Streams] = {}
        self._warned: set[tuple[str, str]] = set()

    def record_write(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        flags = buffer.desc.bind_flags
        if Bind.INDEX_BUFFER in flags and Bind.UNORDERED_ACCESS not in flags:  # what a shader writes is not known here
            indices = self._indices_of(buffer)
            indices.data[offset : offset + len(data)] = as_bytes(data)
            indices.spans.clear()

    def forget(self, child: DeviceChild) -> None:
        self._indices.pop(child, None)
        self._valid.clear()

    def check_pipeline(self, pipeline: Pipeline) -> None:
        """A frame binds the same few combinations of objects as the one before, so those that passed are cached."""
        self._pipeline = pipeline
        targets = pipeline.render_targets, pipeline.depth_stencil_view
        key = _bound(pipeline.vs), _bound(pipeline.ps), targets, pipeline.input_layout, *pipeline.vertex_streams
        streams = self._valid.get(key)
        if streams is None:
            self._check_bindings(pipeline)
            if len(self._valid) >= _MAX_CACHED:
                self._valid.clear()
            ends = pipeline.input_binding.slots.values()
            streams = [(pipeline.stream(it.slot)[0], pipeline.stream_length(it), it.step_rate) for it in ends]
            self._valid[key] = streams
        self._streams = streams

    def check_compute(self, stage: StageBindings) -> None:
        _check_constants(stage)
        self._check_resources(stage, _unordered_views(stage))

    def check_draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        if count < 0 or first < 0 or instances < 0 or first_instance < 0:
            raise _negative(count, first, instances, first_instance)
        if count and instances:
            self._check_vertex_range(first, first + count - 1, instances, first_instance)

    def check_indexed_draw(
        self, stream: IndexStream, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        if count < 0 or first < 0 or instances < 0 or first_instance < 0:
            raise _negative(count, first, instances, first_instance)
        held = (stream.buffer.size - stream.offset) // stream.format.size
        if first + count > held:
            raise ValidationError(
                "draw-past-indices",
                f"the draw reads indices {first} to {first + count - 1}, but {stream.buffer!r} holds {held} of "
                f"{stream.format!r}; draw fewer, or check the format",
            )
        span = self._indices_of(stream.buffer).span(stream, first, count, self._pipeline.topology in parts.STRIPS)
        if span and instances:
            self._check_vertex_range(span[0] + base_vertex, span[1] + base_vertex, instances, first_instance)

    def _indices_of(self, buffer: Buffer) -> _Indices:
        if buffer not in self._indices:
            self._indices[buffer] = _Indices(buffer.size)
        return self._indices[buffer]

    def _check_vertex_range(self, lowest: int, highest: int, instances: int, first_instance: int) -> None:
        for buffer, held, step_rate in self._streams:
            last = first_instance + (instances - 1) // step_rate if step_rate else highest
            if last >= held or (lowest < 0 and not step_rate):
                what = f"instance {last}" if step_rate else f"vertices {lowest} to {last}"
                raise ValidationError(
                    "draw-past-vertices",
                    f"the draw reads {what}, but {buffer!r} holds {held}; draw fewer, or check the stride and offset",
                )

    def _check_bindings(self, pipeline: Pipeline) -> None:
        vertex, pixel = pipeline.vs.shader, pipeline.ps.shader
        assert vertex is not None
        if pixel:
            shaders.check_linkage(vertex, pixel)
        _check_targets(pipeline)
        for stage in (pipeline.vs, pipeline.ps):
            _check_constants(stage)
            self._check_resources(stage, [*pipeline.targets, *_unordered_views(pipeline.ps)])
        _check_pixel_writes(pipeline)

    def _check_resources(self, stage: StageBindings, written: list[ResourceView]) -> None:
        shader = stage.shader
        if shader is None:
            return
        for declared in shader.views:
            for slot in range(declared.slot, declared.slot + declared.count):
                view = stage.view(slot, declared.writable)
                if declared.writable and slot in shader.counters:
                    _check_counter(stage.unordered[shader.counters[slot]], view)
                elif view is None:
                    self._report_unbound(shader, declared)
                if view is None:
                    continue
                check_alive(view, f"{declared.name} of {shader!r}")
                shaders.check_view(shader, declared, view)
                if not declared.writable and any(view.overlaps(target) for target in written):
                    raise ValidationError(
                        "read-write-hazard",
                        f"{shader!r} reads {view.resource!r} as {declared.name} while it is being written; "
                        "write to another resource, or view other mips or slices",
                    )
        for sampler in shader.reflection.samplers:
            if sampler.used:
                check_alive(stage.samplers[sampler.slot], f"{sampler.name} of {shader!r}")

    def _report_unbound(self, shader: Shader, declared: reflection.Texture | reflection.Buffer) -> None:
        shaders.check_may_be_unbound(shader, declared)
        if (shader.label, declared.name) not in self._warned:
            self._warned.add((shader.label, declared.name))
            log.warning(
                f"nothing is bound to {declared.name} (t{declared.slot}) of {shader!r}, so it reads as zeros; "
                "bind a texture to it [texture-unbound]"
            )


def _bound(stage: StageBindings) -> object:
    """The shader, and the slots up to the last that it uses."""
    if (shader := stage.shader) is None:
        return None
    constants, resources, samplers = shader.slot_counts
    return (
        shader,
        *stage.constant_buffers[:constants],
        *stage.resources[:resources],
        *stage.samplers[:samplers],
        *stage.unordered * shader.writes,
    )


def _unordered_views(stage: StageBindings) -> list[ResourceView]:
    """The live views that the stage's shader writes to."""
    declared = [each for each in stage.shader.views if each.writable] if stage.shader and stage.shader.writes else []
    views = [stage.view(each.slot + index, True) for each in declared for index in range(each.count)]
    return [view for view in views if view and not is_freed(view)]


def _check_counter(owner: ResourceView | None, counter: ResourceView | None) -> None:
    """A missing or released buffer is reported under its own name."""
    if counter is None and owner and not is_freed(owner):
        raise shaders.missing_counter(owner.resource)


def _check_pixel_writes(pipeline: Pipeline) -> None:
    streams = [pipeline.stream(slot)[0] for slot in pipeline.input_binding.slots]
    for view in _unordered_views(pipeline.ps):
        if view.resource in streams or any(map(view.overlaps, pipeline.targets)):
            raise ValidationError(
                "read-write-hazard",
                f"{pipeline.ps.shader!r} writes to {view.resource!r}, which is also a target or a vertex buffer of "
                "the draw; write to another resource",
            )


def _negative(*numbers: int) -> ValidationError:
    return ValidationError("draw-negative", f"a draw was given {min(numbers)}; use counts and starts of 0 or more")


def _check_constants(stage: StageBindings) -> None:
    if stage.shader is None:
        return
    for declared in stage.shader.reflection.constant_buffers:
        if declared.used:
            buffer = stage.constant_buffers[declared.slot]
            check_alive(buffer, f"cbuffer {declared.name}")
            shaders.check_constant_buffer(stage.shader, declared, buffer)


def _check_targets(pipeline: Pipeline) -> None:
    targets = pipeline.targets
    for index, view in enumerate(targets):
        first = targets[0]
        if view.size != first.size or view.resource.sample_count != first.resource.sample_count:
            raise ValidationError(
                "target-size",
                f"{view!r} is {view.size} with {view.resource.sample_count} samples, but {first!r} is {first.size} "
                f"with {first.resource.sample_count}; bind targets that are alike",
            )
        if any(
            view.resource is other.resource and (view.mips, view.slices) == (other.mips, other.slices)
            for other in targets[:index]
        ):
            raise ValidationError("target-twice", f"{view!r} is bound to two slots; give each slot its own target")
    shader, colors = pipeline.ps.shader, dict(enumerate(pipeline.render_targets))
    for output in shader.reflection.outputs if shader else ():
        color = None if output.location is None else colors.get(output.location)
        if color and color.resource.format.scalar != output.scalar:
            raise ValidationError(
                "target-type",
                f"{shader!r} writes {output.scalar} to {color!r}, which is {color.resource.format!r}; "
                f"return {color.resource.format.scalar}, or change the format",
            )
