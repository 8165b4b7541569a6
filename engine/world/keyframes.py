"""The keys of a clip in a form that one kernel samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.native import F32, Array, Value, Variable, break_if, each, kernel, maximum, otherwise, repeat, select, when
from engine.world.quaternions import normalized
from engine.world.transforms import slerp_value

_STEP, _LINEAR, _CUBIC = range(3)
_INTERPOLATIONS = {"step": _STEP, "linear": _LINEAR, "cubic": _CUBIC}


class Track(NamedTuple):
    """The keys of one row of up to four numbers."""

    row: int
    is_rotation: bool
    interpolation: str
    times: Floats
    values: Floats  # [keys, width]; if cubic, [keys, 3, width]: in-tangent, value, out-tangent


class Keyframes:
    """Tracks laid end to end. A row of `rest` that none of them moves stays as it is."""

    def __init__(self, rest: Floats, tracks: Sequence[Track]) -> None:
        self._rest, self._one_time = rest, np.zeros(1)
        self._times = np.concatenate([[], *(track.times for track in tracks)], dtype=np.float64)
        keys = [track.values.reshape(-1, track.values.shape[-1]) for track in tracks]
        self._values = np.zeros((sum(map(len, keys)), 4), np.float32)
        self._tracks = np.empty((len(tracks), 6), np.int64)
        first_time = first_value = 0
        for facts, track, values in zip(self._tracks, tracks, keys, strict=True):
            interpolation, count = _INTERPOLATIONS[track.interpolation], len(track.times)
            facts[:] = track.row, track.is_rotation, interpolation, first_time, count, first_value
            self._values[first_value : first_value + len(values), : values.shape[1]] = values
            first_time, first_value = first_time + count, first_value + len(values)

    def sample(self, times: NDArray[np.float64]) -> Floats:
        """Return [..., rows, 4]. Before a track's first key and after its last, that key holds."""
        rows = np.empty(times.shape + self._rest.shape, np.float32)
        rows[...] = self._rest
        if len(self._tracks):
            _sample(self._tracks, self._times, self._values, times.ravel(), rows.reshape(-1, 4), len(self._rest))
        return rows

    def sample_one(self, time: float) -> Floats:
        """The same for one time, with less overhead."""
        rows, self._one_time[0] = self._rest.copy(), time
        _sample(self._tracks, self._times, self._values, self._one_time, rows, len(rows))
        return rows


@kernel
def _sample(tracks: Array, key_times: Array, values: Array, times: Array, rows: Array, pose_rows: Value) -> None:
    for pose in each(times.shape[0]):
        time = times[pose]
        for track in each(tracks.shape[0]):
            row, is_rotation, interpolation, first_time, count, first_value = (tracks[track, n] for n in range(6))
            key = _key_before(key_times, first_time, count, time)
            following = select(key + 1 < count, key + 1, key)
            began = key_times[first_time + key]
            gap = key_times[first_time + following] - began
            amount = select(gap > 0, maximum(time - began, 0) / gap, 0).to(F32)

            result = rows.row(pose * pose_rows + row, 4)
            with when(interpolation == _CUBIC):
                start, leaving = (values.row(first_value + 3 * key + n, 4).load() for n in (1, 2))
                arriving, end = (values.row(first_value + 3 * following + n, 4).load() for n in (0, 1))
                value = _hermite(start, leaving * gap.to(F32), arriving * gap.to(F32), end, amount)
                result.store(select(is_rotation != 0, normalized(value), value))
            with otherwise():
                start, end = (values.row(first_value + n, 4).load() for n in (key, following))
                between = select(is_rotation != 0, slerp_value(start, end, amount), start + (end - start) * amount)
                result.store(select(interpolation == _STEP, start, between))


def _key_before(times: Array, first: Value, count: Value, time: Value) -> Value:
    """The last of a track's keys that is not after `time`, or else its first."""
    low, high = Variable(count.type(0)), Variable(count)
    with repeat():
        break_if(high.value - low.value <= 1)
        middle = (low.value + high.value) >> 1
        is_past = times[first + middle] <= time
        low.value, high.value = select(is_past, middle, low.value), select(is_past, high.value, middle)
    return low.value


def _hermite(start: Value, leaving: Value, arriving: Value, end: Value, amount: Value) -> Value:
    left = 1 - amount
    tangents = amount * left * (left * leaving - amount * arriving)
    return start + (end - start) * (amount * amount * (3 - 2 * amount)) + tangents
