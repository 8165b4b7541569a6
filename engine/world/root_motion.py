"""Root motion: how a clip carries the whole model over the ground."""

from bisect import bisect_right
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.arrays import Floats
from engine.world.animation import Rig

_RATE = 120  # samples a second, which meets the keys of clips at 24, 30 and 60
_MOST_SAMPLES = 4096
_LEAST_TRAVEL = 0.002  # of the rig's size


class RootMotion:
    """The root is the node that moves sideways in its parent's space and carries the most others."""

    def __init__(self, rig: Rig, clip: str) -> None:
        self._duration = rig.duration(clip)
        times = np.linspace(0, self._duration, min(round(self._duration * _RATE) or 1, _MOST_SAMPLES) + 1)
        translations = rig.sample(clip, times).translations
        matrices = np.concatenate([rig.matrices(rig.sample(clip, 0)), np.eye(4, dtype=np.float32)[None]])
        to_model = matrices[rig.parents, :3, :3]  # a root's parent is -1, and so the identity
        paths = np.einsum("nij,tnj->nti", to_model, translations - translations[0])[..., ::2]
        carried = np.ones(len(rig.parents) + 1)
        for node in reversed(range(len(rig.parents))):
            carried[rig.parents[node]] += carried[node]
        moves = np.abs(paths).max(axis=(1, 2)) > _LEAST_TRAVEL * np.ptp(matrices[:, :3, 3], axis=0).max()
        self._node = int(np.argmax(carried[:-1] * moves))
        self._to_parent = np.linalg.pinv(to_model[self._node])[:, ::2].astype(np.float32)
        self._times, self._path = times.tolist(), (paths[self._node] * moves[self._node]).tolist()

    @staticmethod
    def of(rig: Rig, clip: str) -> "RootMotion":
        known = _KNOWN.setdefault(rig, {})
        if clip not in known:
            known[clip] = RootMotion(rig, clip)
        return known[clip]

    def travelled(self, time: float, *, loop: bool) -> tuple[float, float]:
        """The way (x, z) from the clip's start, with each cycle's added."""
        if not self._duration:
            return 0.0, 0.0
        cycles, time = divmod(time, self._duration) if loop else (0.0, min(time, self._duration))
        key = min(max(bisect_right(self._times, time), 1), len(self._times) - 1)
        share = (time - self._times[key - 1]) / (self._times[key] - self._times[key - 1])
        (x0, z0), (x1, z1), (whole_x, whole_z) = self._path[key - 1], self._path[key], self._path[-1]
        return cycles * whole_x + x0 + (x1 - x0) * share, cycles * whole_z + z0 + (z1 - z0) * share

    def remove(self, rows: Floats, time: float, *, keep_sway: bool) -> None:
        """Take it out of the pose at `time`, within the clip. A cycle may keep what it does besides its steady way."""
        if keep_sway and self._duration:
            way = tuple(part * time / self._duration for part in self._path[-1])
        else:
            way = self.travelled(time, loop=False)
        rows[self._node, :3] -= self._to_parent @ np.array(way, np.float32)


_KNOWN: WeakKeyDictionary[Rig, dict[str, RootMotion]] = WeakKeyDictionary()
