"""Binning: which triangles of a chunk touch which tile.

Each column of tiles gets a bit for each triangle, and so does each row. A tile's triangles are the bits that its column
and its row share. That keeps their order, and its size does not depend on how large they are.
"""

from collections.abc import Iterator

from engine.d3d.soft.geometry.triangles import Bounds
from engine.d3d.soft.records import MAX_TRIANGLES, PADDING, TILE_BITS, TRIANGLE, memory_of
from engine.native import (
    I32,
    U8,
    U32,
    U64,
    Pointer,
    Record,
    Value,
    Variable,
    each,
    each_bit,
    least,
    maximum,
    minimum,
    select,
)

_WORD = U8[64]
_EMPTY_BOUNDS = (255, 255, 0, 0)  # bounds that hold no tile


def store_bounds(worker: Record, first: Value, bounds: Bounds) -> None:
    """Keep the tiles of a vector of triangles, until `fill_bins`."""
    shows = bounds.left <= bounds.right
    for side, pixels in enumerate(bounds):
        tiles = select(shows, pixels >> TILE_BITS, _EMPTY_BOUNDS[side]).to(U8)
        _side(worker, side, first).view(tiles.type).store(tiles)


def fill_bins(worker: Record, bins: Record, count: Value) -> Value:
    """Write the bits at `bins.bits`, and the rest of `bins`. Return how many bytes the bits take."""
    words = (count + 63) >> 6
    bins.words = words
    for side in range(4):
        _side(worker, side, count).store(_EMPTY_BOUNDS[side])
    bits, written = memory_of(worker).skip(bins.bits).view(U64), Variable(I32(0))
    for axis in range(2):
        first, last = _extent(worker, axis, words)
        bins.first[axis], bins.span[axis] = first, maximum(last + 1 - first, 0).to(U32)
        for line in each(first, last + 1):
            for word in each(words):
                low, high = _side(worker, axis, word * 64).load(), _side(worker, 2 + axis, word * 64).load()
                bits[written.value] = ((low <= line.to(U8)) & (high >= line.to(U8))).view(U64)
                written.value += 1
    return (written.value * U64.size).to(U32)


def touches(bins: Record, column: Value, row: Value) -> Value:
    first: Pointer = bins.first
    span: Pointer = bins.span
    return ((column - first[0]).to(U32) < span[0]) & ((row - first[1]).to(U32) < span[1])


def each_triangle(bins: Record, memory: Pointer, column: Value, row: Value) -> Iterator[Value]:
    """Loop over the offsets of the TRIANGLEs of a tile that the bins `touch`."""
    words, triangles = bins.words, bins.triangles
    bits = memory.skip(bins.bits).view(U64)
    in_column = bits + (column - bins.first[0]) * words
    in_row = bits + (bins.span[0].to(I32) + row - bins.first[1]) * words
    for word in each(words):
        shared, first = in_column[word] & in_row[word], triangles + word.to(U32) * (64 * TRIANGLE.itemsize)
        for bit in each_bit(shared):
            memory.skip(first + bit.to(U32) * TRIANGLE.itemsize).prefetch(TRIANGLE.itemsize)
        for bit in each_bit(shared):
            yield first + bit.to(U32) * TRIANGLE.itemsize


def _side(worker: Record, side: int, first: Value) -> Pointer:
    start: Pointer = worker.tile_bounds + side * (MAX_TRIANGLES + PADDING)
    return (start + first).view(_WORD)


def _extent(worker: Record, axis: int, words: Value) -> tuple[Value, Value]:
    lows, highs = Variable(_WORD(255)), Variable(_WORD(0))
    for word in each(words):
        lows.value = minimum(lows.value, _side(worker, axis, word * 64).load())
        highs.value = maximum(highs.value, _side(worker, 2 + axis, word * 64).load())
    return least(lows.value).to(I32), (~least(~highs.value)).to(I32)
