"""The waypoints that mobs follow, end to end in one array so that a whole crowd advances at once."""

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.managers.mob.columns import MobColumns, Rows
from engine.world.rows import grown

_SPARE = 256


class Waypoints:
    def __init__(self) -> None:
        self.points = np.zeros((0, 3), np.float32)
        """The y is NaN where the game gave none."""
        self._most = _SPARE  # points, before those that no mob follows are dropped

    def assign(self, mobs: MobColumns, rows: Rows, waypoints: Floats, all_columns: list[MobColumns]) -> None:
        mobs["_waypoints_end"][rows] = 0
        if len(self.points) > self._most:
            self._drop_unused([(each["_waypoint"], each["_waypoints_end"]) for each in all_columns])
            self._most = 2 * len(self.points) + _SPARE
        first, self.points = len(self.points), grown(self.points, len(self.points) + len(waypoints), np.nan)
        self.points[first:, :: 1 if waypoints.shape[1] == 3 else 2] = waypoints
        mobs["_waypoint"][rows], mobs["_waypoints_end"][rows] = first, len(self.points)

    def _drop_unused(self, ranges: list[tuple[NDArray[np.int32], NDArray[np.int32]]]) -> None:
        changes = np.zeros(len(self.points) + 1, np.intp)
        for starts, ends in ranges:
            finished = starts >= ends
            starts[finished] = ends[finished] = 0
            changes += np.bincount(starts, minlength=len(changes)) - np.bincount(ends, minlength=len(changes))
        used = np.cumsum(changes)[:-1] > 0
        new_places = np.concatenate([[0], np.cumsum(used)])
        for starts, ends in ranges:
            starts[:], ends[:] = new_places[starts], new_places[ends]
        self.points = self.points[used]
