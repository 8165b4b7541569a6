"""Strips. Each window of two or three indices is a primitive, unless it holds a cut: an index with all bits set."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.soft.records import CHUNK
from engine.native import I64, U32, Array, Pointer, Record, Value, Variable, each, kernel, select, when


class _StripCursor:
    """A position in a strip."""

    def __init__(self, primitives: Value, run: Value) -> None:
        self.primitives = Variable(primitives)
        self.run = Variable(run)  # the primitives since the last cut

    def step(self, is_cut: Value) -> None:
        self.primitives.value += (~is_cut).to(U32)
        self.run.value = select(is_cut, 0, self.run.value + 1)


def find_checkpoints(indices: NDArray[Any], corners: int) -> bytes:
    """The cursor at the start of each chunk, since a chunk alone cannot tell where the last cut was."""
    windows = len(indices) - corners + 1
    checkpoints = np.zeros((max(-(-windows // CHUNK), 1), 2), np.uint32)
    if windows > CHUNK:
        _scan_strip(indices, corners, np.iinfo(indices.dtype).max, checkpoints)
    return checkpoints.tobytes()


@kernel
def _scan_strip(indices: Array, corners: Value, cut: Value, checkpoints: Array) -> None:
    cursor = _StripCursor(U32(0), U32(0))
    for at in each(indices.shape[0] - corners + 1):
        with when(at % CHUNK == 0):
            checkpoints[at // CHUNK, 0], checkpoints[at // CHUNK, 1] = cursor.primitives.value, cursor.run.value
        a, b, c = (indices[at + offset].to(I64) == cut for offset in (0, 1, corners - 1))
        cursor.step(a | b | c)


def unroll(draw: Record, worker: Record, first: Value, windows: Value) -> tuple[Value, Value]:
    """Turn the worker's `slots` into those of a list. Return the id of its first primitive, and how many it has."""
    corners, is_indexed = draw.corners, draw.index_size != 0
    cut = select(draw.index_size == 2, U32(0xFFFF), 0xFFFF_FFFF)
    cursor = _StripCursor(first.to(U32), first.to(U32))
    with when(is_indexed):
        cursor.primitives.value, cursor.run.value = (
            Pointer(draw.checkpoints, U32)[first // CHUNK * 2 + n] for n in range(2)
        )
    first_id = cursor.primitives.value

    worker.strip.copy_from(worker.slots, windows + 2)
    for at in each(windows):
        a, b, c = slots = [worker.strip[at + offset] for offset in (0, 1, corners - 1)]
        is_flipped = (corners == 3) & (cursor.run.value & 1 != 0)
        listed = worker.slots + (cursor.primitives.value - first_id) * corners.to(U32)
        listed[0], listed[1], listed[2] = a, select(is_flipped, c, b), select(is_flipped, b, c)
        a, b, c = (worker.vertex_ids[slot] == cut for slot in slots)
        cursor.step(is_indexed & (a | b | c))
    return first_id, cursor.primitives.value - first_id
