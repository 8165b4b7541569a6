"""The vertex routine: it fetches a list of vertices, runs the shader on them, and projects the results."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.d3d.objects import VertexAttribute
from engine.d3d.soft import texels
from engine.d3d.soft.bindings import BindingHost, BoundShaderKey
from engine.d3d.soft.geometry import projection
from engine.d3d.soft.linkage import Linkage, VaryingWord
from engine.d3d.soft.records import DRAW, MAX_DISTANCES, MAX_PLANES, RASTERIZER, STREAM, WORKER
from engine.d3d.soft.rows import ROW, load_columns, store_columns
from engine.native import F32, I32, PTR, U8, U32, Module, Pointer, Record, Value, each, export, lane_numbers, select
from engine.shader.cpu import Port

_DEFAULTS = (0, 0, 0, 1)


@dataclass(frozen=True, slots=True)
class VertexKey:
    lanes: int
    shader: BoundShaderKey
    linkage: Linkage
    attributes: tuple[
        tuple[int, VertexAttribute], ...
    ]  # by location. The slots are numbered as the draw's streams are.

    def write(self, module: Module) -> None:
        """main(draw, worker, count, vertices) shades `count` of the worker's `vertex_ids` and `instance_ids`."""
        with export(module, "main", PTR, PTR, I32, PTR) as (draw_address, worker_address, count, vertices):
            draw, worker = Record(draw_address, DRAW), Record(worker_address, WORKER)
            size = self.linkage.vertex_size
            for first in each(0, count, self.lanes):
                host = _VertexHost(self, draw, worker, first)
                outputs = host.run(lane_numbers(self.lanes) < count - first).outputs
                words = _words(self, outputs, Record(draw.rasterizer, RASTERIZER))
                start = Pointer(vertices, ROW).skip(first * size)
                for row in range(size // ROW.size):
                    rows = [start.skip(lane * size) + row for lane in range(self.lanes)]
                    store_columns(rows, words[4 * row : 4 * row + 4])


class _VertexHost(BindingHost):
    def __init__(self, key: VertexKey, draw: Record, worker: Record, first: Value) -> None:
        super().__init__(key.shader, draw.vertex_slots, worker)
        self._draw = draw
        self._vertex: Value = (worker.vertex_ids + first).view(U32[key.lanes]).load()
        self._instance: Value = (worker.instance_ids + first).view(U32[key.lanes]).load()
        rates = {attribute.slot: attribute.step_rate for _, attribute in key.attributes}
        elements = {slot: self._locate(Record(draw.streams, STREAM)[slot], rate) for slot, rate in rates.items()}
        self._fetched = {
            location: _fetch(attribute, elements[attribute.slot]) for location, attribute in key.attributes
        }

    def input(self, port: Port, component: int) -> Value:
        match port.system_value:
            case "":
                return self._fetched[port.location][port.component + component]
            case "vertex_id" | "vertex_index":
                return self._vertex
            case "instance_id" | "instance_index":
                return self._instance
            case "base_vertex" | "base_instance":
                return U32(self._draw.base_vertex if port.system_value == "base_vertex" else self._draw.first_instance)
        return U32(0)

    def _locate(self, stream: Record, step_rate: int) -> list[Pointer]:
        """Where each lane's element starts. One that the buffer does not hold reads as zeros."""
        if step_rate:
            number = self._instance // min(step_rate, 0xFFFF_FFFF) + self._draw.first_instance
        else:
            number = self._vertex + self._draw.base_vertex
        offsets = select(number < stream.count, stream.start + number * stream.stride, stream.zeros)
        buffer = Pointer(stream.buffer, U8)
        return [buffer.skip(offsets.lane(lane)).view(ROW) for lane in range(offsets.lanes)]


def _fetch(attribute: VertexAttribute, elements: Sequence[Pointer]) -> list[Value]:
    """Each is fetched before the shader begins, once for all its components. LLVM drops what is never read."""
    format, rows = attribute.format, [element.skip(attribute.offset) for element in elements]
    words = [column.view(U32) for column in load_columns(rows)[: -(-format.size // 4)]]
    if format.size < 4:
        words[0] &= (1 << 8 * format.size) - 1
    return texels.decode(format, words)


def _words(key: VertexKey, outputs: dict[Port, list[Value]], rasterizer: Record) -> list[Value]:
    """The words of a VERTEX, and its varyings."""
    floats = F32[key.lanes]

    def system(name: str) -> list[Value]:
        port = key.shader.signature.output(name)
        return [floats(value) for value in outputs[port][:MAX_DISTANCES]] if port else []

    def word(varying: VaryingWord) -> Value:
        given = outputs[varying.output]
        if varying.component < len(given):
            value = given[varying.component]
        else:
            value = given[0].type(_DEFAULTS[min(varying.component, 3)])
        return value.view(F32) * position[3] if varying.is_linear else value.type[key.lanes](value)

    position = system("position")
    position += [floats(number) for number in _DEFAULTS[len(position) :]]
    outside = projection.outside_bits(projection.plane_distances(position, rasterizer) + system("clip_distance"))
    outside &= rasterizer.planes
    outside |= projection.outside_bits(system("cull_distance"), MAX_PLANES)
    x, y, z, w = position
    is_finite = x * 0 + y * 0 + z * 0 + w * 0 == 0
    outside |= select(is_finite, U32(0), projection.UNDRAWABLE)
    return [*projection.project(position, rasterizer), outside, *position, *map(word, key.linkage.varyings)]
