"""Transposes between arrays of structs (rows of four words) and structs of arrays (a lane for each row).

Loading whole rows and transposing them is several times quicker than gathering word by word.
"""

from collections.abc import Sequence

from engine.native import F32, Pointer, Record, Value, join, shuffle

ROW = F32[4]


def row_at(place: Pointer | Record, number: int = 0) -> Pointer:
    return Pointer(place.address, ROW) + number


def load_columns(rows: Sequence[Pointer]) -> list[Value]:
    """Four vectors of F32, whose lane n comes from row n."""
    return transpose([join(*(row.load() for row in rows[first::4])) for first in range(4)])


def store_columns(rows: Sequence[Pointer], columns: Sequence[Value]) -> None:
    """The reverse. Columns may have any 32-bit type, and if there are fewer than four the rest is zero."""
    words = [column.view(F32) for column in columns] + [F32[len(rows)](0)] * (4 - len(columns))
    stacked = transpose(words)
    for number, row in enumerate(rows):
        first = number & ~3
        row.store(shuffle(stacked[number & 3], range(first, first + 4)))


def broadcast(rows: Value, word: int) -> Value:
    """Given a row for each quad, fill each quad with one word of its own."""
    return shuffle(rows, [(lane & ~3) + word for lane in range(rows.lanes)])


def transpose(vectors: Sequence[Value]) -> list[Value]:
    """Each group of four lanes on its own."""
    a, b, c, d = vectors
    halves = [
        (shuffle_groups(a, b, pattern), shuffle_groups(c, d, pattern)) for pattern in ((0, 4, 1, 5), (2, 6, 3, 7))
    ]
    return [shuffle_groups(ab, cd, pattern) for ab, cd in halves for pattern in ((0, 1, 4, 5), (2, 3, 6, 7))]


def shuffle_groups(first: Value, second: Value, order: Sequence[int]) -> Value:
    """In each group of four lanes, those that `order` names: 0 to 3 are of `first`, and 4 to 7 of `second`."""
    lanes = first.lanes
    return shuffle(first, [group + n % 4 + n // 4 * lanes for group in range(0, lanes, 4) for n in order], second)
