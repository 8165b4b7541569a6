"""Builds the LODs of large meshes without stalling a frame, on a thread."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.render.gpu.flatten import FlatModel
from engine.render.gpu.simplify import Geometry, simplified, welded_indices

_LARGE = 3 * 20_000  # indices; a smaller mesh takes a millisecond or two


class SimplifiedMesh(NamedTuple):
    geometry: Geometry
    welded: NDArray[np.uint32]


class LodBuilder:
    def __init__(self, *, in_background: bool) -> None:
        self.finished = 0
        """Counts the builds that have ended in the background, after each of which a coarser mesh can be drawn."""
        self._pool = ThreadPoolExecutor(1, "emberframe LODs") if in_background else None

    def build(self, flat: FlatModel, cell: float) -> Future[SimplifiedMesh]:
        if self._pool and len(flat.indices) >= _LARGE:
            future = self._pool.submit(_build, flat, cell)
            future.add_done_callback(self._count)
            return future
        done: Future[SimplifiedMesh] = Future()
        done.set_result(_build(flat, cell))
        return done

    def release(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _count(self, future: Future[SimplifiedMesh]) -> None:
        self.finished += 1


def _build(flat: FlatModel, cell: float) -> SimplifiedMesh:
    geometry = simplified(flat, cell)
    return SimplifiedMesh(geometry, welded_indices(geometry) if geometry.submeshes else geometry.indices)
