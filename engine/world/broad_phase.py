"""The broad phase: which colliders' bounding boxes a box touches, at rest or on its way along a line."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, Ints
from engine.native import (
    F64,
    I64,
    U8,
    Array,
    Bundle,
    Value,
    Variable,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
    when,
)
from engine.world.rows import NO_ROWS, grown

_FAN_OUT = 16
_LEAST_LOOSE, _LOOSE_SHARE = 64, 32  # so many static colliders, and one in so many, may change before a rebuild


class BroadPhase:
    """A bounding volume hierarchy of static colliders. Others, and those that changed since it was built, are loose."""

    def __init__(self) -> None:
        self.boxes: Floats = np.zeros((0, 2, 3), np.float32)
        """By row: the least and greatest corners in the world."""
        self._is_loose, self._found = np.zeros(0, np.bool_), NO_ROWS
        self._rows = self._loose = NO_ROWS
        self._build(NO_ROWS, NO_ROWS)

    def update(self, rows: Ints, bounds: Floats, matrices: Floats, kinds: NDArray[np.uint8], static: int) -> None:
        """Follow the rows that have come or moved. `kinds` has 0 for no collider, and `static` for one that stays."""
        if len(self.boxes) < (capacity := len(kinds)):
            self.boxes, self._is_loose = grown(self.boxes, capacity), grown(self._is_loose, capacity)
            self._found = np.empty(capacity, np.intp)
            self._build(self._rows, self._loose)
        if _place(rows, bounds, matrices, self.boxes, self._is_loose):
            self._is_loose &= kinds != 0
            self._loose = self._is_loose.nonzero()[0]
            if np.count_nonzero(kinds[self._loose] == static) > _LEAST_LOOSE + len(self._rows) // _LOOSE_SHARE:
                self._build(np.flatnonzero(kinds == static), np.flatnonzero(kinds > static))

    def find(self, blocks: NDArray[np.uint8], kinds: NDArray[np.uint8], *query: float) -> list[int]:
        """`query` is a mask for each of the two columns, the least and greatest corners of a box, and its motion."""
        if not (count := _find(self._tree, self._loose, blocks, kinds, *query)):
            return []
        return sorted(self._found[:count].tolist())

    def _build(self, rows: Ints, loose: Ints) -> None:
        self._rows, self._loose = rows[_morton_codes(self.boxes[rows]).argsort(kind="stable")], loose
        self._is_loose[:] = False
        self._is_loose[loose] = True
        leaves = _enclose(self.boxes[self._rows])
        levels = {"branches": _enclose(leaves), "leaves": leaves, "rows": self._rows}
        self._tree = _Tree.pack(**levels, boxes=self.boxes, is_loose=self._is_loose, found=self._found)


def _morton_codes(boxes: Floats) -> Ints:
    """Of the ranks along x and z, which one far collider cannot squeeze together as it would coordinates."""
    codes = boxes[:, :, ::2].sum(axis=1).argsort(axis=0, kind="stable").argsort(axis=0) * 0xFFFF // max(len(boxes), 1)
    for shift, mask in (8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555):
        codes = (codes | codes << shift) & mask
    return np.asarray(codes[:, 0] | codes[:, 1] << 1)


def _enclose(boxes: Floats) -> Floats:
    """The box round each run of `_FAN_OUT` boxes."""
    firsts = np.arange(0, len(boxes), _FAN_OUT)
    return np.stack([np.fmin.reduceat(boxes[:, 0], firsts), np.fmax.reduceat(boxes[:, 1], firsts)], axis=1)


class _Tree(Bundle):
    branches: Array
    leaves: Array
    rows: Array
    boxes: Array
    is_loose: Array
    found: Array


@kernel
def _place(rows: Array, bounds: Array, matrices: Array, boxes: Array, is_loose: Array) -> Value:
    """Transform the rows' own boxes into the world. Return how many were not loose before."""
    count = Variable(I64(0))
    for n in each(rows.shape[0]):
        row = rows[n]
        for axis in range(3):
            ends = [[matrices[row, axis, k] * bounds[row, side, k] for side in (0, 1)] for k in range(3)]
            for side, pick in enumerate((minimum, maximum)):
                x, y, z = (pick(*pair) for pair in ends)
                boxes[row, side, axis] = x + y + z + matrices[row, axis, 3]
        count.value += (~is_loose[row]).to(I64)
        is_loose[row] = True
    return count.value


@kernel
def _find(tree: _Tree, loose: Array, blocks: Array, kinds: Array, *query: Value) -> Value:
    (wanted_blocks, wanted_kinds), low, high = query[:2], query[2:5], query[5:8]
    motion = [part.to(F64) for part in query[8:]]
    rates, count = [1 / select(abs(part) < 1e-30, 1e-30, part) for part in motion], Variable(I64(0))

    def meets(boxes: Array, index: Value) -> Value:
        """The slab test, against the box grown by the one that moves."""
        slabs = [
            ((boxes[index, 0, n].to(F64) - high[n]) * rates[n], (boxes[index, 1, n].to(F64) - low[n]) * rates[n])
            for n in range(3)
        ]
        enter = reduce(maximum, (minimum(*slab) for slab in slabs), F64(0))
        return enter <= reduce(minimum, (maximum(*slab) for slab in slabs), F64(1))

    def children(node: Value, level: Array) -> Iterator[Value]:
        return each(node * _FAN_OUT, minimum((node + 1) * _FAN_OUT, level.shape[0]))

    def visit(row: Value) -> None:
        continue_if((blocks[row] & wanted_blocks.to(U8) == 0) | (kinds[row] & wanted_kinds.to(U8) == 0))
        with when(meets(tree.boxes, row)):
            tree.found[count.value] = row
            count.value += 1

    for branch in each(tree.branches.shape[0]):
        continue_if(~meets(tree.branches, branch))
        for leaf in children(branch, tree.leaves):
            continue_if(~meets(tree.leaves, leaf))
            for place in children(leaf, tree.rows):
                continue_if(tree.is_loose[tree.rows[place]])
                visit(tree.rows[place])
    for place in each(loose.shape[0]):
        visit(loose[place])
    return count.value
