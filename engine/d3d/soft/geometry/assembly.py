"""The input assembler: which vertices a chunk of a draw needs, and which of them each primitive joins.

A chunk is either a run of primitives in one instance, or several whole instances of a small mesh.
"""

from typing import NamedTuple

from engine.d3d.soft.geometry import strips
from engine.d3d.soft.records import CHUNK, SEEN_VERTICES
from engine.native import (
    I32,
    I64,
    U32,
    U64,
    Pointer,
    Record,
    Value,
    Variable,
    each,
    lane_numbers,
    minimum,
    otherwise,
    select,
    when,
)

_WIDE = U32[8]


class Assembled(NamedTuple):
    vertices: Value
    primitives: Value


def assemble(draw: Record, worker: Record, chunk: Value, first_vertex: Value) -> Assembled:
    """Fill the worker's lists of ids, and its `corners`, for vertices that will be put from `first_vertex` on."""
    first = chunk % draw.chunks_per_instance * CHUNK
    first_instance = chunk // draw.chunks_per_instance * draw.instances_per_chunk
    windows = minimum(draw.primitives - first, CHUNK).to(I32)
    instances = minimum(draw.instances - first_instance, draw.instances_per_chunk).to(I32)
    vertices = _find_vertices(draw, worker, first, windows)

    first_id, listed = Variable(first.to(U32)), Variable(windows.to(U32))
    with when(draw.is_strip):
        first_id.value, listed.value = strips.unroll(draw, worker, first, windows)
    primitives = listed.value.to(I32)
    corners, size = primitives * draw.corners, draw.vertex_size

    for instance in each(instances):
        for at in each(0, vertices, _WIDE.lanes):
            _wide(worker.vertex_ids, instance * vertices + at).store(_wide(worker.vertex_ids, at).load())
            _wide(worker.instance_ids, instance * vertices + at).store(first_instance.to(U32) + instance.to(U32))
        for at in each(0, corners, _WIDE.lanes):
            slots = _wide(worker.slots, at).load() + (instance * vertices).to(U32)
            _wide(worker.corners, instance * corners + at).store(first_vertex + slots * size)
        for at in each(0, primitives, _WIDE.lanes):
            numbers = lane_numbers(_WIDE.lanes, U32) + first_id.value + at.to(U32)
            _wide(worker.primitive_ids, instance * primitives + at).store(numbers)
    (worker.corners + instances * corners).view(U32[48]).store(first_vertex)  # for the spare lanes of the last vector
    return Assembled(instances * vertices, instances * primitives)


def _wide(words: Pointer, index: Value) -> Pointer:
    return (words + index).view(_WIDE)


def _find_vertices(draw: Record, worker: Record, first: Value, windows: Value) -> Value:
    """List those of one instance in `vertex_ids`, and return how many. `slots` gets each index's place in it."""
    step = select(draw.is_strip, 1, draw.corners)
    start, count = first * step.to(I64), (windows - 1) * step + draw.corners
    found = Variable(count)
    with when(draw.index_size != 0):
        found.value = _read_indices(draw, worker, start, count)
    with otherwise():
        for at in each(0, count, _WIDE.lanes):
            slots = lane_numbers(_WIDE.lanes, U32) + at.to(U32)
            _wide(worker.slots, at).store(slots)
            _wide(worker.vertex_ids, at).store(slots + start.to(U32))
    return found.value


def _read_indices(draw: Record, worker: Record, first: Value, count: Value) -> Value:
    """A direct-mapped vertex cache: a recent index reuses its slot, so that its vertex is shaded once.

    An entry of `seen` is (index + 1) << 16 | slot. No branch depends on the indices.
    """
    indices, size, end = Pointer(draw.indices, U32), draw.index_size, draw.index_bytes
    bits = select(size == 2, U32(0xFFFF), 0xFFFF_FFFF)
    worker.seen.clear(SEEN_VERTICES)
    used = Variable(U32(0))
    for at in each(count.to(I64)):
        index = indices.skip(minimum((first + at) * size, end)).load() & bits
        entry, name, fresh = worker.seen + (index & SEEN_VERTICES - 1), index.to(U64) + 1, used.value
        seen = entry.load()
        is_new = seen >> 16 != name
        worker.vertex_ids[fresh] = index
        worker.slots[at] = slot = select(is_new, fresh, seen.to(U32) & 0xFFFF)
        entry.store(name << 16 | slot.to(U64))
        used.value = fresh + is_new.to(U32)
    return used.value.to(I32)
