"""VertexAttribute interpolation for the pixel shader. The quads in one vector may belong to different triangles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.d3d.soft.bindings import BindingHost, BoundShaderKey
from engine.d3d.soft.fragments.targets import SAMPLE_POSITIONS
from engine.d3d.soft.geometry.projection import PIXEL
from engine.d3d.soft.linkage import Reads
from engine.d3d.soft.records import MERGER, TRIANGLE, memory_of
from engine.d3d.soft.rows import ROW, broadcast, row_at
from engine.native import F32, I32, U32, Operand, Record, Value, join, lane_numbers, select, table
from engine.shader.cpu import Port

Offset = tuple[Operand, Operand]
"""In subpixels from the centre of a pixel."""

CENTER: Offset = (0.0, 0.0)

_WORDS = {name: field[1] // 4 for name, field in (TRIANGLE.fields or {}).items()}


def depth_at(plane: Sequence[Value], dx: Value, dy: Value) -> Value:
    """The one formula, so that early and late tests agree to the bit."""
    return plane[0] + plane[2] * dy + plane[1] * dx


def sample_position(samples: int, sample: Value) -> tuple[Value, Value]:
    if samples == 1:
        return F32(0), F32(0)
    x, y = (
        table(np.array(axis, np.float32))[sample & samples - 1] for axis in zip(*SAMPLE_POSITIONS[samples], strict=True)
    )
    return x, y


class Weights(NamedTuple):
    """Perspective-correct barycentric weights of the second and third vertices, and 1 / w."""

    second: Value
    third: Value
    inverse_w: Value


class Quads:
    """Some QUADs from the queue, with a lane for each of their pixels."""

    def __init__(self, worker: Record, queued: Sequence[Record], samples: int) -> None:
        self.lanes = 4 * len(queued)
        self.samples = samples
        self._memory = memory_of(worker)
        self._triangles = [Record(self._memory.skip(quad.triangle).address, TRIANGLE) for quad in queued]
        self._vertices = [[*(each.vertices[n] for n in range(3)), each.provoking] for each in self._triangles]
        self.places = [quad.place for quad in queued]

        def per_lane(field: str) -> Value:
            return join(*(U32[4](getattr(quad, field)) for quad in queued))

        pixel, place = lane_numbers(self.lanes, U32) & 3, per_lane("place")
        self.x, self.y = ((place & 0xFFFF) + (pixel & 1)).to(I32), ((place >> 16) + (pixel >> 1)).to(I32)
        self._alive = per_lane("alive") >> pixel
        self._inside = per_lane("inside") >> pixel if samples > 1 else self._alive
        self._dx = (self.x * PIXEL - self._field("xs").view(I32)).to(F32)
        self._dy = (self.y * PIXEL - self._field("ys").view(I32)).to(F32)

    @property
    def is_front(self) -> Value:
        return self._field("is_front").view(U32) != 0

    @property
    def primitive(self) -> Value:
        return self._field("primitive").view(U32)

    def alive(self, sample: Value | None = None) -> Value:
        """The pixels in which that sample, or any, has passed the early tests."""
        return self._alive & (0x1111_1111 if sample is None else U32(1) << 4 * sample.to(U32)) != 0

    def coverage(self) -> Value:
        """A bit for each sample that the triangle covers."""
        return sum((self._inside >> 3 * sample & 1 << sample for sample in range(self.samples)), U32(0))

    def centroid(self) -> Offset:
        """The centre if all samples are covered or none is, and else the first that is."""
        coverage = self.coverage()
        x, y = F32(0), F32(0)
        for sample, place in reversed(list(enumerate(SAMPLE_POSITIONS[self.samples]))):
            is_chosen = (coverage >> sample & 1 != 0) & (coverage != (1 << self.samples) - 1)
            x, y = select(is_chosen, place[0], x), select(is_chosen, place[1], y)
        return x, y

    def depth(self, offset: Offset) -> Value:
        return depth_at([self._field("depth", term) for term in range(3)], *self._from_first_vertex(offset))

    def weights(self, offset: Offset) -> Weights:
        dx, dy = self._from_first_vertex(offset)
        second, third = (self._field("weights", n) * dx + self._field("weights", n + 1) * dy for n in (0, 2))
        a, b, c = (self._field("inverse_ws", corner) for corner in range(3))
        inverse_w = a + second * (b - a) + third * (c - a)
        w = 1 / inverse_w
        return Weights(second * b * w, third * c * w, inverse_w)

    def interpolate(self, word: int, weights: Weights) -> Value:
        """A value that is equal at all three vertices comes out exactly so."""
        a, b, c = (self._vertex_rows(corner, word // 4) for corner in range(3))
        first, to_second, to_third = (broadcast(rows, word % 4) for rows in (a, b - a, c - a))
        return first + weights.second * to_second + weights.third * to_third

    def flat(self, word: int) -> Value:
        return broadcast(self._vertex_rows(3, word // 4), word % 4)

    def _from_first_vertex(self, offset: Offset) -> tuple[Value, Value]:
        return (self._dx, self._dy) if offset is CENTER else (self._dx + offset[0], self._dy + offset[1])

    def _field(self, name: str, index: int = 0) -> Value:
        row, word = divmod(_WORDS[name] + index, 4)
        return broadcast(join(*(row_at(triangle, row).load() for triangle in self._triangles)), word)

    def _vertex_rows(self, corner: int, row: int) -> Value:
        return join(*(self._memory.skip(vertices[corner]).view(ROW)[row] for vertices in self._vertices))


class PixelHost(BindingHost):
    def __init__(
        self, shader: BoundShaderKey, reads: Reads, draw: Record, worker: Record, quads: Quads, sample: Value | None
    ) -> None:
        """`sample` is given if the shader runs once for each."""
        super().__init__(shader, draw.pixel_slots, worker)
        self._quads = quads
        self._height = Record(draw.merger, MERGER).height if shader.signature.origin_lower_left else None
        self._words = {(port, component): word for port, component, word in reads}
        self._sample = sample
        self._here = CENTER if sample is None else sample_position(quads.samples, sample)
        # LLVM drops those that no input uses.
        self._weights = {"center": quads.weights(CENTER)}
        if quads.samples > 1:
            self._weights["sample"] = quads.weights(self._here)
            self._weights["centroid"] = quads.weights(quads.centroid() if sample is None else self._here)

    def input(self, port: Port, component: int) -> Value:
        if (port.place, component) in self._words:
            return self._varying(port, component, self._weights.get(port.at, self._weights["center"]))
        return self._system_value(port.system_value, component)

    def input_at(self, port: Port, component: int, offset: tuple[Value, Value]) -> Value:
        if (port.place, component) in self._words:
            return self._varying(port, component, self._quads.weights((offset[0] * PIXEL, offset[1] * PIXEL)))
        return self._system_value(port.system_value, component)

    def sample_offset(self, sample: Value) -> tuple[Value, Value]:
        x, y = sample_position(self._quads.samples, sample.view(I32))
        return x / PIXEL, y / PIXEL

    def _varying(self, port: Port, component: int, weights: Weights) -> Value:
        word = self._words[port.place, component]
        if port.interpolation == "flat" or port.kind != "float":
            return self._quads.flat(word)
        value = self._quads.interpolate(word, weights)
        return value * weights.inverse_w if port.interpolation == "linear" else value

    def _system_value(self, name: str, component: int) -> Value:
        quads, sample = self._quads, self._sample
        match name, component:
            case "frag_coord", 0 | 1:
                place = (quads.x, quads.y)[component].to(F32) + self._system_value("sample_position", component)
                return place if component == 0 or self._height is None else self._height - place
            case "frag_coord", 2:
                return quads.depth(self._here)
            case "frag_coord", 3:
                return self._weights.get("sample", self._weights["center"]).inverse_w
            case "sample_position", _:
                return F32(self._here[component]) / PIXEL + 0.5
            case "point_coord", _:
                return F32(0.5)
            case "front_facing", _:
                return quads.is_front.to(U32)
            case "primitive_id", _:
                return quads.primitive
            case "sample_id", _ if sample is not None:
                return sample
            case "sample_mask", _:
                return quads.coverage() & (-1 if sample is None else U32(1) << sample.to(U32))
        return U32(0)
