"""The waypoints that mobs follow, end to end in one array so that a whole crowd advances at once."""

import numpy as np

from engine.base.arrays import Floats
from engine.managers.mob.columns import MobColumns, Rows


class Waypoints:
    def __init__(self) -> None:
        self.points = np.zeros((0, 2), np.float32)

    def assign(self, mobs: MobColumns, rows: Rows, waypoints: Floats) -> None:
        mobs["_waypoints_end"][rows] = 0
        self._drop_unused(mobs)
        mobs["_waypoint"][rows] = len(self.points)
        self.points = np.concatenate([self.points, waypoints])
        mobs["_waypoints_end"][rows] = len(self.points)

    def _drop_unused(self, mobs: MobColumns) -> None:
        starts, ends = mobs["_waypoint"], mobs["_waypoints_end"]
        finished = starts >= ends
        starts[finished] = ends[finished] = 0
        size = len(self.points) + 1
        used = np.cumsum(np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size))[:-1] > 0
        new_places = np.concatenate([[0], np.cumsum(used)])
        starts[:], ends[:] = new_places[starts], new_places[ends]
        self.points = self.points[used]
