"""Coarse culling of an `EntitySet`, so that a view's cost follows what is near it and not the size of the world.

Rows are kept in Morton order, in blocks of 64 with a box around each. A block is refitted when one of its rows changes.
The instances of the blocks that views have seen are cached, so those at rest are only copied.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.base.arrays import Floats
from engine.native import (
    F32,
    I64,
    Array,
    Value,
    Variable,
    all_lanes,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    select,
    sqrt,
    vector,
    when,
)
from engine.render.entity_set import DrawStyle, EntitySet
from engine.render.kernel_parts import planes_in_lanes
from engine.render.passes.instance_kernels import BILLBOARD, CULL_DATA, ROW, STATIC_SHADOW, UNBOUNDED, InstanceWriter
from engine.world.hierarchy_kernels import History
from engine.world.rows import grown

BLOCK = 64
SWAY, BATCH, ROLE, LAYER, STYLE_WIDTH = 6, 7, 8, 9, 10  # a style's row begins with its mesh's bounds

# What is known of a block in the cache: its place there, how many instances it has, their roles, and the last frame
# for which they hold.
_PLACE, _COUNT, _ROLES, _VALID_UNTIL = range(4)
_NOT_CACHED = (-1, 0, 0, -1)
_TOUCHED, _MOVING = 1, 2

_MIN_ROWS_TO_SORT = 512
_FRAMES_BETWEEN_CHECKS, _FRAMES_BETWEEN_SORTS = 10, 120
_EMPTY = 1e30


class EntityIndex:
    def __init__(self) -> None:
        self.style_count = 0
        self.has_static_shadows = False
        self._styles: list[DrawStyle] | None = None
        self._depends_on: object = None
        self._materials: dict[Any, object] = {}  # the names that each had, which decide its batch
        self._table: Floats = np.zeros((0, STYLE_WIDTH), np.float32)
        self._order, self._slot_of = np.zeros(0, np.int32), np.zeros(0, np.int32)
        self._is_static = np.zeros(0, np.bool_)
        self._boxes: Floats = np.zeros((0, 8), np.float32)
        self._seen = np.zeros(0, np.int32)
        self._seen_count = self._most_seen = 0
        self._frame = 0
        self._entries = np.zeros((0, 4), np.int64)
        self._cached_rows: Floats = np.zeros((0, ROW), np.float32)
        self._cached_cull_data: Floats = np.zeros((0, CULL_DATA), np.float32)
        self._places_used = np.zeros(1, np.int64)
        self._is_srgb = False
        self._static_moved_in: object = None  # the step in which something with a cached shadow was moving
        self._sorted_spread, self._frames_until_sort = 0.0, 0

    def update(self, entities: EntitySet, depends_on: object, describe: Callable[[DrawStyle], list[float]]) -> bool:
        """Apply the set's changes, and return whether they invalidate cached shadows.

        `describe` gives a style's row of the table, which holds while `depends_on` stays equal.
        """
        rows = entities.changed.take()
        is_rebuilt = self._update_styles(entities, depends_on, describe)
        self._fit(entities.hierarchy.capacity)
        self._frames_until_sort, self._frame = self._frames_until_sort - 1, self._frame + 1
        if is_rebuilt:
            rows = np.arange(entities.hierarchy.size)
        static = self._refit(entities, rows) if len(rows) else 0
        may_sort = len(rows) and entities.hierarchy.size >= _MIN_ROWS_TO_SORT and self._frames_until_sort <= 0
        if may_sort and self._spread() > 2 * self._sorted_spread:
            self._sort(entities)
        elif may_sort:
            self._frames_until_sort = _FRAMES_BETWEEN_CHECKS
        was_moving, step = self._static_moved_in is not None, entities.hierarchy.history[-1]
        self._static_moved_in = step if static & _MOVING or self._static_moved_in == step else None
        return bool(static) or was_moving

    def cull(self, planes: Floats) -> int:
        """Find the blocks that a view may see. Return the most rows that `place` will write."""
        self._seen_count = _cull_blocks(self._boxes, planes, self._seen)
        return self._seen_count * BLOCK

    def place(self, entities: EntitySet, roles: int, rows: Floats, cull_data: Floats, first: int, is_srgb: bool) -> int:
        """Write those blocks' entities to the instance table, and return how many there are."""
        blocks, cache = self._seen[: self._seen_count], self._fit_cache(is_srgb)
        columns = self._order, entities.style_of, entities.tints, self._table
        moment = self._frame, entities.alpha, is_srgb
        _fill_cache(blocks, self._entries, *cache, self._places_used, *columns, *moment, *entities.hierarchy.history)
        return _copy_cached(blocks, self._entries, *cache, roles, rows, cull_data, first)

    def _fit_cache(self, is_srgb: bool) -> tuple[Floats, Floats]:
        """It is emptied when a moving camera has filled it with several views' worth of blocks."""
        self._most_seen = max(self._most_seen, self._seen_count)
        if self._places_used[0] > 4 * self._most_seen or is_srgb != self._is_srgb:
            self._entries[:], self._places_used[0], self._is_srgb = _NOT_CACHED, 0, is_srgb
        if (size := min(self._places_used.item() + self._seen_count, len(self._entries)) * BLOCK) > len(
            self._cached_rows
        ):
            self._cached_rows, self._cached_cull_data = (
                grown(each, size + size // 4) for each in (self._cached_rows, self._cached_cull_data)
            )
        return self._cached_rows, self._cached_cull_data

    def _update_styles(
        self, entities: EntitySet, depends_on: object, describe: Callable[[DrawStyle], list[float]]
    ) -> bool:
        is_rebuilt = (
            entities.styles is not self._styles
            or depends_on != self._depends_on
            or any(material.names != had for material, had in self._materials.items())
        )
        if is_rebuilt:
            self._styles, self._depends_on, self._materials = entities.styles, depends_on, {}
            self._table = self._table[:0]
        if added := entities.styles[len(self._table) :]:
            self._table = np.concatenate([self._table, np.array([describe(style) for style in added], np.float32)])
            self._materials |= {style.material: style.material.names for style in added}
        if is_rebuilt or added:
            self.style_count = len(self._table)
            self.has_static_shadows = bool((self._table[:, ROLE].astype(int) & STATIC_SHADOW).any())
        return is_rebuilt

    def _fit(self, capacity: int) -> None:
        if (known := len(self._order)) < capacity:
            added = np.arange(known, capacity, dtype=np.int32)
            self._order, self._slot_of = np.concatenate([self._order, added]), np.concatenate([self._slot_of, added])
            self._is_static = grown(self._is_static, capacity)
            blocks = -(-capacity // BLOCK)
            self._boxes = grown(self._boxes, blocks, np.repeat([_EMPTY, -_EMPTY], 4))
            self._seen, self._entries = grown(self._seen, blocks), grown(self._entries, blocks, _NOT_CACHED)

    def _refit(self, entities: EntitySet, rows: Any) -> int:
        columns = self._slot_of, self._order, entities.style_of, self._table, self._is_static
        stale = np.zeros(len(self._boxes), np.bool_)
        return _refit(rows, *columns, stale, self._boxes, self._entries, *entities.hierarchy.history)

    def _spread(self) -> float:
        """The sum of the boxes' sides, which grows as the order goes stale."""
        return float(np.maximum(self._boxes[:, 4:7] - self._boxes[:, :3], 0).sum())

    def _sort(self, entities: EntitySet) -> None:
        size = entities.hierarchy.size
        self._order[:size] = np.argsort(_morton_codes(entities.hierarchy.matrices[:size, :, 3]), kind="stable")
        self._slot_of[self._order[:size]] = np.arange(size)
        self._refit(entities, np.arange(size))
        self._sorted_spread, self._frames_until_sort = self._spread(), _FRAMES_BETWEEN_SORTS


def _morton_codes(points: Floats) -> Any:
    """Of cells of 1 m, with 21 bits to an axis."""
    cells = np.nan_to_num(points + 2**20).clip(0, 2**21 - 1).astype(np.int64)
    masks = 0x1F00000000FFFF, 0x1F0000FF0000FF, 0x100F00F00F00F00F, 0x10C30C30C30C30C3, 0x1249249249249249
    for shift, mask in zip((32, 16, 8, 4, 2), masks, strict=True):
        cells = (cells | cells << shift) & mask
    return cells[:, 0] | cells[:, 1] << 1 | cells[:, 2] << 2


@kernel
def _refit(
    rows: Array,
    slot_of: Array,
    order: Array,
    style_of: Array,
    table: Array,
    is_static: Array,
    stale: Array,
    boxes: Array,
    entries: Array,
    *history: Any,
) -> Value:
    motion, touches_static = History(*history), Variable(I64(0))
    for n in each(rows.shape[0]):
        row = rows[n]
        stale[slot_of[row] >> 6], was_static, is_static[row] = True, is_static[row], False
        with when(style_of[row] >= 0):
            is_static[row] = table[style_of[row], ROLE].to(I64) & STATIC_SHADOW != 0
        touches_static.value |= (was_static | is_static[row]).to(I64) * _TOUCHED
        touches_static.value |= (is_static[row] & motion.is_moving(row)).to(I64) * _MOVING
    for block in each(boxes.shape[0]):
        continue_if(~stale[block])
        entries[block, _VALID_UNTIL] = -1
        low, high = Variable(F32[4](_EMPTY)), Variable(F32[4](-_EMPTY))
        for slot in each(block * BLOCK, minimum((block + 1) * BLOCK, order.shape[0])):
            row = order[slot]
            continue_if(style_of[row] < 0)
            style = table.row(style_of[row], STYLE_WIDTH).view(F32)
            _enclose(motion.latest(row), style, low, high)
            with when(motion.is_moving(row)):
                _enclose(motion.earlier(row), style, low, high)
        boxes.row(block, 8).view(F32[4])[0], boxes.row(block, 8).view(F32[4])[1] = low.value, high.value
    return touches_static.value


def _enclose(matrix: list[Value], style: Any, low: Variable, high: Variable) -> None:
    x, y, z, radius = (style[n] for n in range(4))
    squares = matrix[0] * matrix[0] + matrix[1] * matrix[1] + matrix[2] * matrix[2]
    scale = sqrt(maximum(maximum(squares.lane(0), squares.lane(1)), squares.lane(2)))
    reach = (radius + style[SWAY] * (abs(y) + radius)) * scale
    role = style[ROLE].to(I64)
    reach += select(role & BILLBOARD != 0, 2 * sqrt(x * x + y * y + z * z) * scale, 0.0)
    reach = select(role & UNBOUNDED != 0, _EMPTY, reach)
    centre = vector(F32, [*(m.lane(0) * x + m.lane(1) * y + m.lane(2) * z + m.lane(3) for m in matrix), 0])
    low.value, high.value = minimum(centre - reach, low.value), maximum(centre + reach, high.value)


@kernel
def _cull_blocks(boxes: Array, planes: Array, seen: Array) -> Value:
    sides, count = planes_in_lanes(planes), Variable(I64(0))
    for block in each(boxes.shape[0]):
        box = boxes.row(block, 8).view(F32)
        continue_if(box[0] > box[4])
        x, y, z = (sides[axis] * select(sides[axis] > 0, box[4 + axis], box[axis]) for axis in range(3))
        continue_if(~all_lanes(x + y + z + sides[3] >= 0))
        seen[count.value] = block.to(seen.element)
        count.value += 1
    return count.value


@kernel
def _fill_cache(
    blocks: Array,
    entries: Array,
    rows: Array,
    cull_data: Array,
    places_used: Array,
    order: Array,
    style_of: Array,
    tints: Array,
    table: Array,
    frame: Value,
    alpha: Value,
    is_srgb: Value,
    *history: Any,
) -> None:
    motion = History(*history)
    for n in each(blocks.shape[0]):
        block = blocks[n].to(I64)
        continue_if(entries[block, _VALID_UNTIL] >= frame)
        with when(entries[block, _PLACE] < 0):
            entries[block, _PLACE] = places_used[0]
            places_used[0] += 1
        first = entries[block, _PLACE] * BLOCK
        count, roles, valid_until = Variable(I64(0)), Variable(I64(0)), Variable(I64(2**62))
        for slot in each(block * BLOCK, minimum((block + 1) * BLOCK, order.shape[0])):
            row = order[slot]
            continue_if(style_of[row] < 0)
            style = table.row(style_of[row], STYLE_WIDTH).view(F32)
            writer = InstanceWriter(
                rows, cull_data, first, style[SWAY], style[BATCH], style[ROLE], style[LAYER], is_srgb
            )
            matrix = [[line.lane(column) for column in range(4)] for line in motion.interpolated(row, alpha)]
            writer.fill(count.value, writer.padded(style), matrix, tints.row(row, 4).load(), F32[4](0))
            count.value, roles.value = count.value + 1, roles.value | style[ROLE].to(I64)
            valid_until.value = select(motion.is_moving(row), frame, valid_until.value)
        for column, known in ((_COUNT, count), (_ROLES, roles), (_VALID_UNTIL, valid_until)):
            entries[block, column] = known.value


@kernel
def _copy_cached(
    blocks: Array,
    entries: Array,
    cached_rows: Array,
    cached_cull_data: Array,
    roles: Value,
    rows: Array,
    cull_data: Array,
    first: Value,
) -> Value:
    end = Variable(first)
    for n in each(blocks.shape[0]):
        place, count, its_roles = (entries[blocks[n], column] for column in (_PLACE, _COUNT, _ROLES))
        continue_if(its_roles & roles == 0)
        for source, target, width in ((cached_rows, rows, ROW), (cached_cull_data, cull_data, CULL_DATA)):
            target.row(end.value, width).copy_from(source.row(place * BLOCK, width), count)
        end.value += count
    return end.value - first
