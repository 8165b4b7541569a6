"""Submits mobs to the draw list: one crowd a kind, each mob at its own place in its own clip."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from engine.base.arrays import Floats
from engine.content.assets import check_handle
from engine.managers.mob.ai import WANDER_SPEED
from engine.managers.mob.clips import CLIP_KEYWORDS, choose_clips
from engine.managers.mob.columns import FIRST_PLANES, LANES, MobColumns, MobState, padded
from engine.managers.mob.kinds import Kinds, MobKind
from engine.managers.mob.lanes import Lanes, MobBatch, StepFlags, gather, run
from engine.native import (
    F32,
    I32,
    I64,
    Array,
    Pointer,
    Value,
    Variable,
    clamp,
    each,
    floor,
    kernel,
    maximum,
    select,
    when,
)
from engine.render.arrays import finite_floats
from engine.render.crowds import CrowdItem
from engine.render.material import DEFAULT_MATERIAL

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.render.draw_list import DrawList

_IDLE, _RUN, _ATTACK, _HIT, _DEATH = range(len(CLIP_KEYWORDS))
_SINKING_TIME = 0.6

# The rows of the table that the kernel fills, which has a column for each mob.
_POSITION, _FACING, _SCALE, _CLIP, _TIME, _TINT, _FLASH = slice(0, 3), slice(3, 5), 5, 6, 7, slice(8, 12), 12
_FADE = slice(13, 16)
_ROWS = 16

# The rows of the history, which tells how each mob was last drawn: its clip, the time in that, and its timer; and the
# pose that is fading out, as a clip, a time and a share. Only drawing reads it, so it is no part of a mob's state.
_NEVER_DRAWN = np.array([-2, 0, 0, 0, 0, 0], np.float32)[:, None]
_FADE_TIME = 0.15


class MobRenderer:
    """Keeps its instance buffer and clip table between frames."""

    def __init__(self) -> None:
        self._table = np.empty((_ROWS, 0), np.float32)
        self._history, self._history_ids = np.tile(_NEVER_DRAWN, LANES), b""
        self._clip_table = np.empty((3, 0), np.float32)
        self._clip_table_versions: list[int] = []

    def submit(self, mobs: MobColumns, draw: DrawList, alpha: float, step: float) -> None:
        """`step` is how much game time lies between the two steps that `alpha` blends."""
        count, models = len(mobs), mobs.kinds.models
        if self._table.shape[1] < count:
            self._table = np.zeros((_ROWS, padded(count + count // 4)), np.float32)
        clip_table, history = self._clip_table_of(mobs.kinds), self._history_of(mobs)
        flags = run(_write_instances, mobs, clip_table, float(alpha), float(step), history, self._table)
        if flags & StepFlags.NOT_FINITE:
            finite_floats(self._table[:_CLIP, :count], "a mob's position, facing and scale")
            finite_floats(self._table[_TIME : _FADE.start, :count], "a mob's timer, tint and flash")
        if not flags & StepFlags.MIXED_KINDS:
            _submit(draw, models[mobs["kind"][0]], self._table[:, :count])
            return
        table, ends, start = np.empty((_ROWS, count), np.float32), np.zeros(len(models), np.intp), 0
        _sort_by_kind(self._table, mobs["kind"], table, ends)
        for model, end in zip(models, ends.tolist(), strict=True):
            if end > start:
                _submit(draw, model, table[:, start:end])
            start = end

    def _history_of(self, mobs: MobColumns) -> Floats:
        """Its columns follow the mobs' rows, which move when some are removed."""
        if (ids := mobs["id"].tobytes()) != self._history_ids:
            rows, is_left = mobs.find(np.frombuffer(self._history_ids, mobs["id"].dtype))
            old, self._history = self._history, np.tile(_NEVER_DRAWN, padded(len(mobs) + 1))
            self._history[:, rows] = old[:, : len(is_left)].compress(is_left, axis=1)
            self._history_ids = ids
        return self._history

    def _clip_table_of(self, kinds: Kinds) -> Floats:
        """The rows are clip, duration and rate, and each kind has a column for each of its clips."""
        versions = [kinds.version, *(model.version if model else 0 for model in kinds.models)]
        if self._clip_table_versions != versions:
            self._clip_table_versions = versions
            self._table[_FADE] = 0  # the kernel writes these only while some kind has clips
            self._history[:] = _NEVER_DRAWN  # a clip's number may now mean another clip, or none
            models = [model.value if model and model.alive else None for model in kinds.models]
            self._clip_table = np.hstack([*map(_clip_table, kinds.rows, models)])
        return self._clip_table


def _clip_table(kind: MobKind, model: Model | None) -> Floats:
    clips, chosen = model.clips if model else (), choose_clips(kind, model)
    durations = [(clips[clip].duration if clip >= 0 else 0) + 1e-6 for clip in chosen]
    rates = [1.0] * len(CLIP_KEYWORDS)
    # An attack's clip is stretched over the attack, so that the blow shows when it lands.
    rates[_ATTACK] = durations[_ATTACK] / max(kind.attack_time, 1e-3)
    return np.array([chosen, durations, rates], np.float32)


def _submit(draw: DrawList, model: Asset[Model] | None, table: Floats) -> None:
    """`DrawList.crowd` would check each column of each kind again."""
    if model is not None:
        check_handle(model, "model")
        placement = table[_POSITION].T, table[_FACING].T, table[_SCALE][:, None]
        clips, colors = (table[_CLIP].view(np.int32), table[_TIME]), (table[_TINT].T, table[_FLASH])
        draw.crowds.append(CrowdItem(model, *placement, *clips, *colors, DEFAULT_MATERIAL, True, table[_FADE].T))


@kernel
def _write_instances(
    block: Array, stats: Array, count: Value, clip_table: Array, alpha: Value, step: Value, history: Array, table: Array
) -> Value:
    batch, alpha, step = MobBatch(block, stats, count), alpha.to(F32), step.to(F32)
    tables = [clip_table.row(row, 1) for row in range(3)]
    rows, first_kind = [table.row(row, LANES).view(F32) for row in range(_ROWS)], block[FIRST_PLANES["kind"], 0]
    past = [history.row(row, LANES).view(F32) for row in range(len(_NEVER_DRAWN))]
    highest_clip = Variable(F32(-1))
    for column in each(clip_table.shape[1]):
        highest_clip.value = maximum(clip_table[0, column], highest_clip.value)
    has_clips = highest_clip.value >= 0
    for mobs in batch:
        place = mobs.last_position + (mobs.position - mobs.last_position) * alpha
        height = mobs.last_height + (mobs.height - mobs.last_height) * alpha
        facing = (mobs.last_facing + (mobs.facing - mobs.last_facing) * alpha).unit()

        timer, motion = maximum(mobs.timer - (1 - alpha) * step, 0), _clip_slot(mobs)
        left = clamp((mobs.stat.corpse_time - timer) / _SINKING_TIME, 0, 1)
        scale = mobs.scale * mobs.stat.scale * select(motion == _DEATH, left, 1)

        clip, duration, rate = gather(tables, mobs.kind * len(CLIP_KEYWORDS) + motion)
        played = select(mobs.are(MobState.WANDER), timer * (1.5 * WANDER_SPEED), timer) + 10 * mobs.quirk
        time = select(motion <= _RUN, maximum(played - floor(played / duration) * duration, 0), timer * rate)

        placement, look = (place.x, height, place.z, facing.x, facing.z, scale), (time, *mobs.tint, mobs.flash)
        _store(rows[: _FADE.start], mobs.first, (*placement, clip.to(I32).view(F32), *look))
        with when(has_clips):
            history_rows = [(row + mobs.first).view(F32[LANES]) for row in past]
            _store(rows[_FADE], mobs.first, _fade(history_rows, clip, time, timer))
        mobs.flag(sum((value * 0 for value in (*placement, *look)), F32[LANES](0)) != 0, StepFlags.NOT_FINITE)
        mobs.flag(mobs.kind != first_kind, StepFlags.MIXED_KINDS)
    return batch.flags


def _store(rows: list[Pointer], first: Value, values: tuple[Value, ...]) -> None:
    for row, value in zip(rows, values, strict=True):
        (row + first).view(F32[LANES]).store(value)


def _fade(history: list[Pointer], clip: Value, time: Value, timer: Value) -> tuple[Value, Value, Value]:
    """Bring the history up to date, and return the clip, the time and the share of the pose that is fading out."""
    last_clip, last_time, last_timer, old_clip, old_time, share = (row.load() for row in history)
    restarts = timer < last_timer
    changes = (restarts | (clip != last_clip)) & (last_clip >= -1)
    returns = changes & (share > 0) & (clip == old_clip) & (clip != last_clip)  # the two poses only change places
    replaces = returns | (changes & (share <= 0.5))  # of three poses, the faintest goes
    share = select(returns, 1 - share, select(replaces, 1, share))
    share = maximum(share - select(restarts, timer, timer - last_timer) / _FADE_TIME, 0)
    old_clip, old_time = select(replaces, last_clip, old_clip), select(replaces, last_time, old_time)
    for row, value in zip(history, (clip, time, timer, old_clip, old_time, share), strict=True):
        row.store(value)
    return old_clip, old_time, share * share * (3 - 2 * share)


@kernel
def _sort_by_kind(table: Array, kinds: Array, ordered: Array, places: Array) -> None:
    """Copy the table's columns, kind after kind. `places` starts as zeros, and ends as where each kind ends."""
    for mob in each(kinds.shape[0]):
        places[kinds[mob]] += 1
    total = Variable(I64(0))
    for kind in each(places.shape[0]):
        places[kind], total.value = total.value, total.value + places[kind]
    for mob in each(kinds.shape[0]):
        place = places[kinds[mob]]
        places[kinds[mob]] = place + 1
        for row in range(_ROWS):
            ordered[row, place] = table[row, mob]


def _clip_slot(mobs: Lanes) -> Value:
    motion = select(mobs.velocity.is_nonzero(), I32(_RUN), _IDLE)
    for state, shown in ((MobState.ATTACK, _ATTACK), (MobState.HURT, _HIT), (MobState.DIE, _DEATH)):
        motion = select(mobs.are(state), shown, motion)
    return motion
