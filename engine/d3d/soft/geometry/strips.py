"""Strips. Each window of two or three indices is a primitive, unless it holds a cut: an index with all bits set."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d.soft.records import PIECE
from engine.native import I64, U32, Array, Pointer, Record, Value, Variable, each, kernel, select, when


class _Walk:
    """How far a strip has come."""

    def __init__(self, primitives: Value, run: Value) -> None:
        self.primitives = Variable(primitives)
        self.run = Variable(run)  # the primitives since the last cut

    def step(self, is_cut: Value) -> None:
        self.primitives.value += (~is_cut).to(U32)
        self.run.value = select(is_cut, 0, self.run.value + 1)


def find_bookmarks(indices: NDArray[Any], corners: int) -> bytes:
    """The state of the walk at the start of each piece, which could not tell where the last cut was."""
    windows = len(indices) - corners + 1
    bookmarks = np.zeros((max(-(-windows // PIECE), 1), 2), np.uint32)
    if windows > PIECE:
        _walk_through(indices, corners, np.iinfo(indices.dtype).max, bookmarks)
    return bookmarks.tobytes()


@kernel
def _walk_through(indices: Array, corners: Value, cut: Value, bookmarks: Array) -> None:
    walk = _Walk(U32(0), U32(0))
    for at in each(indices.shape[0] - corners + 1):
        with when(at % PIECE == 0):
            bookmarks[at // PIECE, 0], bookmarks[at // PIECE, 1] = walk.primitives.value, walk.run.value
        a, b, c = (indices[at + offset].to(I64) == cut for offset in (0, 1, corners - 1))
        walk.step(a | b | c)


def unroll(draw: Record, worker: Record, first: Value, windows: Value) -> tuple[Value, Value]:
    """Turn the worker's `slots` into those of a list. Return the id of its first primitive, and how many it has."""
    corners, is_indexed = draw.corners, draw.index_size != 0
    cut = select(draw.index_size == 2, U32(0xFFFF), 0xFFFF_FFFF)
    walk = _Walk(first.to(U32), first.to(U32))
    with when(is_indexed):
        walk.primitives.value, walk.run.value = (Pointer(draw.bookmarks, U32)[first // PIECE * 2 + n] for n in range(2))
    first_id = walk.primitives.value

    worker.strip.copy_from(worker.slots, windows + 2)
    for at in each(windows):
        a, b, c = slots = [worker.strip[at + offset] for offset in (0, 1, corners - 1)]
        is_turned = (corners == 3) & (walk.run.value & 1 != 0)
        listed = worker.slots + (walk.primitives.value - first_id) * corners.to(U32)
        listed[0], listed[1], listed[2] = a, select(is_turned, c, b), select(is_turned, b, c)
        a, b, c = (worker.vertex_ids[slot] == cut for slot in slots)
        walk.step(is_indexed & (a | b | c))
    return first_id, walk.primitives.value - first_id
