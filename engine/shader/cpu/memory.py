"""Loads, stores and atomics. Out of bounds, as in Direct3D, reading gives 0 and writing does nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine import native
from engine.native import F32, I32, U32, Pointer, Value, select
from engine.shader import ir
from engine.shader.cpu.algebra import from_words, to_words
from engine.shader.cpu.arithmetic import Scalars
from engine.shader.cpu.atomics import update_lanes
from engine.shader.cpu.host import Atomic
from engine.shader.ir import shapes

_LONGEST_ZEROS = 256  # words


class Region(NamedTuple):
    """Memory that holds one variable."""

    start: Pointer
    has_layout: bool = False  # its types say where their parts lie; otherwise they are packed
    words: Value | None = None  # its size, if that is known only when the code runs
    lanes: int = 1  # if each lane has its own copy, a word of all of them lies together


class Place(NamedTuple):
    """A part of a region. Offsets are in words."""

    region: Region
    type: ir.Type
    offset: Value | int = 0
    inside: Value | None = None  # whether each index was within its array; None if that is certain
    layout: ir.Decorations = ir.Decorations()  # of the member that it lies in
    spread: int = 0  # between the components of a vector that are not side by side

    def part(self, index: Value | int) -> "Place":
        type, inside = self.type, self.inside
        if isinstance(type, ir.Struct):
            assert isinstance(index, int)
            member = type.members[index]
            if self.region.has_layout:
                start = (member.decorations.offset or 0) // 4
            else:
                start = sum(shapes.words(each.type) for each in type.members[:index])
            return Place(self.region, member.type, _wrapped(self.offset + start), inside, member.decorations)
        stride, spread = self._stride()
        # An array with no count ends with its buffer. This bound only keeps its offset from wrapping round.
        count = type.parts or (2**29 // max(stride, 1) if self.region.words is not None else 0)
        if not (isinstance(index, int) and index < count):
            fits = I32[1 if isinstance(index, int) else index.lanes](index).view(U32) < count
            inside = fits if inside is None else inside & fits
        offset = _wrapped(self.offset + _wrapped(index * stride))
        return Place(self.region, type.part(0), offset, inside, self.layout, spread)

    def _stride(self) -> tuple[int, int]:
        """Between the parts of an array, matrix or vector, and then between the components of each."""
        type = self.type
        if not self.region.has_layout or isinstance(type, ir.Vector):
            return self.spread or shapes.words(type.part(0)), 0
        if isinstance(type, ir.Matrix):
            between = (self.layout.matrix_stride or 0) // 4
            return (shapes.words(type.column.scalar), between) if self.layout.row_major else (between, 0)
        assert isinstance(type, ir.Array)
        return (type.stride or 0) // 4, 0

    def length(self) -> Value:
        """Of an array that ends a buffer."""
        assert self.region.words is not None
        return native.maximum(self.region.words - self.offset, 0) // max(self._stride()[0], 1)

    def load(self, wanted: set[int]) -> Scalars:
        """Only the `wanted` scalars are read."""
        types = shapes.scalars(self.type)
        steps = [
            [start + word for word in range(shapes.words(type))]
            for start, type in zip(self._starts(), types, strict=True)
        ]
        needed = [step for at in sorted(wanted) for step in steps[at]]
        found = dict(zip(needed, self._read(needed, F32 if types[0].kind == "float" else I32), strict=True))
        return from_words([found.get(step, I32(0)) for each in steps for step in each], types)

    def store(self, values: Scalars, mask: Value) -> None:
        steps = [
            start + word
            for start, value in zip(self._starts(), values, strict=True)
            for word in range(-(-value.type.bits // 32))
        ]
        words, (address, inside) = to_words(values), self._address(max(steps, default=0))
        mask = mask if inside is None else mask & inside
        if self.region.lanes > 1 and address.address.lanes == 1:  # one vector holds the word of every lane
            address = _choose(inside, address, self.region.start)
            for step, word in zip(steps, words, strict=True):
                there = address.view(word.type[mask.lanes]) + step
                there.store(select(mask, word, there.load()))
            return
        for lane in native.each_bit(native.lane_bits(mask)):
            there = Pointer(address.address.lane(lane), I32)
            for step, word in zip(steps, words, strict=True):
                there.view(word.type[1])[step * self.region.lanes] = word.lane(lane)

    def update(self, operation: Atomic, value: Value, expected: Value | None, mask: Value) -> Value:
        address, inside = self._address(0)
        return update_lanes(address, operation, value, expected, mask if inside is None else mask & inside)

    def _starts(self) -> Iterator[int]:
        """The offset of each scalar from this place."""
        pending = [Place(self.region, self.type, 0, None, self.layout, self.spread)]
        while pending:
            place = pending.pop()
            if isinstance(place.type, ir.Scalar):
                assert isinstance(place.offset, int)
                yield place.offset
            pending += [place.part(index) for index in reversed(range(place.type.parts))]

    def _address(self, last: int) -> tuple[Pointer, Value | None]:
        """Where the place is, and whether it is safe to touch that and the `last` words after it."""
        region, offset, inside = self.region, self.offset, self.inside
        if region.words is not None:
            fits = (native.maximum(region.words - last, 0)).view(U32) > _unsigned(offset)
            inside = fits if inside is None else inside & fits
        if region.lanes > 1:
            offset = _wrapped(offset * region.lanes)
            if isinstance(offset, Value) and offset.lanes > 1:
                offset += native.lane_numbers(region.lanes)
        return region.start.view(I32) + offset, inside

    def _read(self, steps: list[int], type: native.Type) -> Scalars:
        region = self.region
        if region.lanes > 1:  # the start of the array is always there to be read
            address, inside = self._address(0)
            address = _choose(inside, address, region.start)
            pointer = address.view(type[region.lanes // address.address.lanes])
            words = [pointer.skip(4 * step * region.lanes).load() for step in steps]
            return words if inside is None else [select(inside, word, 0) for word in words]
        if len(steps) > 1 and max(steps) - min(steps) >= _LONGEST_ZEROS:
            return self._read(steps[: len(steps) // 2], type) + self._read(steps[len(steps) // 2 :], type)
        address, inside = self._address(max(steps))
        address += min(steps)
        if inside is not None:
            address = _choose(inside, address, native.table(np.zeros(_LONGEST_ZEROS, np.int32)))
        return [address.view(type)[step - min(steps)] for step in steps]


def table_of(constants: ir.Constants, constant: ir.Constant) -> Pointer:
    literals = constants.components(constant)
    data = b"".join(literal.bits.to_bytes(literal.type.width // 8, "little") for literal in literals)
    return native.table(np.frombuffer(data, np.int32))


def _choose(condition: Value | None, if_true: Pointer, if_false: Pointer) -> Pointer:
    return if_true if condition is None else Pointer(select(condition, if_true.address, if_false.address), I32)


def _wrapped(offset: Value | int) -> Value | int:
    """Only an offset that is out of bounds can be so large."""
    return min(offset, 2**31 - 1) if isinstance(offset, int) else offset


def _unsigned(offset: Value | int) -> Value:
    return U32(offset) if isinstance(offset, int) else offset.view(U32)
