"""Moves texels between memory and vectors of words, which hold one texel in each lane."""

from collections.abc import Sequence

from engine.d3d.soft.rows import shuffle_groups, transpose
from engine.native import U8, U16, U32, U64, Pointer, Value, join, shuffle, vector


def gather(base: Pointer, offsets: Value, count: int) -> list[Value]:
    """`count` words from each lane's offset in bytes. Three are loaded as four, so a word must follow them.

    One wide load for each lane and a few shuffles beat a gather instruction for each word, where there is one at all.
    """
    if count > 4:
        return gather(base, offsets, 4) + gather(base.skip(16), offsets, count - 4)
    element = {1: U32, 2: U64}.get(count, U32[4])
    loaded = [base.skip(offsets.lane(lane)).view(element).load() for lane in range(offsets.lanes)]
    if offsets.lanes == 1:
        return [loaded[0].view(U32).lane(word) for word in range(count)]
    if count == 1:
        return [vector(U32, loaded)]
    # Shuffles are quickest within groups of four lanes, so each texel is loaded into the group where it will stay.
    if count == 2:
        left, right = (vector(U64, [it for n, it in enumerate(loaded) if n & 2 == half]).view(U32) for half in (0, 2))
        return [shuffle_groups(left, right, (0, 2, 4, 6)), shuffle_groups(left, right, (1, 3, 5, 7))]
    return transpose([join(*loaded[lane::4]) for lane in range(4)])[:count]


def scatter(base: Pointer, offsets: Value, size: int, words: Sequence[Value], mask: Value) -> None:
    """Store texels of `size` bytes."""
    element = {1: U8, 2: U16}.get(size, U32)
    for index, word in enumerate(words):
        base.skip(4 * index).skip(offsets).view(element).store(word.to(element), mask)


def load_row(start: Pointer, size: int, lanes: int) -> list[Value]:
    """Texels of `size` bytes that lie side by side."""
    element, count = {1: U8, 2: U16}.get(size, U32), -(-size // 4)
    row = start.view(element[lanes * count]).load().to(U32)
    return [shuffle(row, range(word, lanes * count, count)) for word in range(count)]


def store_row(start: Pointer, size: int, words: Sequence[Value]) -> None:
    element, lanes = {1: U8, 2: U16}.get(size, U32), words[0].lanes
    order = [word * lanes + lane for lane in range(lanes) for word in range(len(words))]
    whole = join(*words, words[0]) if len(words) == 3 else join(*words)
    start.view(element[len(order)]).store(shuffle(whole, order).to(element))
