"""Sample positions, and addressing of a target's texels."""

from collections.abc import Iterable, Sequence
from typing import Final

from engine.d3d.formats import Format
from engine.d3d.soft.textures.memory import load_row, store_row
from engine.native import I32, I64, U8, Operand, Pointer, Record, Value, each, join, select, shuffle
from engine.shader.multisampling import SAMPLE_PATTERNS

SAMPLE_POSITIONS: Final = {count: [(16 * x, 16 * y) for x, y in SAMPLE_PATTERNS[count]] for count in (1, 2, 4, 8)}
"""For each count of samples that this driver offers, in subpixels from the centre."""


def each_sample(count: int) -> Iterable[Value]:
    return each(count) if count > 1 else [I32(0)]


class TexelBlock:
    """Two rows of texels in one sample's plane. The lanes of its words run along the upper, then the lower."""

    def __init__(self, start: Pointer, pitch: Value, format: Format, width: int) -> None:
        self._rows = start, start.skip(pitch)
        self._size = format.size
        self._width = width

    def load(self) -> list[Value]:
        upper, lower = (load_row(row, self._size, self._width) for row in self._rows)
        return [join(*pair) for pair in zip(upper, lower, strict=True)]

    def store(self, words: Sequence[Value]) -> None:
        for number, row in enumerate(self._rows):
            lanes = range(number * self._width, (number + 1) * self._width)
            store_row(row, self._size, [shuffle(word, lanes) for word in words])


class TargetMemory:
    """A render target or a depth buffer."""

    def __init__(self, record: Record, format: Format) -> None:
        self.format = format
        self._start, self._pitch, self._sample_pitch = Pointer(record.texels, U8), record.pitch, record.sample_pitch

    def block(self, place: Value, sample: Operand, width: int) -> TexelBlock:
        """`place` is x | y << 16."""
        x, y = place & 0xFFFF, place >> 16
        plane = sample.to(I64) if isinstance(sample, Value) else sample
        offset = self._sample_pitch * plane + y.to(I64) * self._pitch + x.to(I64) * self.format.size
        return TexelBlock(self._start.skip(offset), self._pitch, self.format, width)


def load_quads(quads: Sequence[TexelBlock]) -> list[Value]:
    return [join(*words) for words in zip(*(quad.load() for quad in quads), strict=True)]


def store_quads(quads: Sequence[TexelBlock], words: Sequence[Value], bits: Sequence[int], mask: Value) -> None:
    """Change those `bits` of each word. Quads may lie at one place, so each is read again after the one before."""
    changed = [select(mask, word.type(ones), 0) for word, ones in zip(words, bits, strict=True)]
    for number, quad in enumerate(quads):
        lanes = range(4 * number, 4 * number + 4)
        parts = zip(quad.load(), words, changed, strict=True)
        quad.store([old ^ (old ^ shuffle(new, lanes)) & shuffle(ones, lanes) for old, new, ones in parts])
