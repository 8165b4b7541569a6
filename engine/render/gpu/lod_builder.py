"""Builds the LODs of large meshes without stalling a frame: on a thread, and through the disk cache."""

from __future__ import annotations

import hashlib
import io
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.disk_cache import CacheEntry, source_stamp
from engine.render.gpu.flatten import FlatModel, Submesh
from engine.render.gpu.simplify import Geometry, simplified, welded_indices

_LARGE = 3 * 20_000  # indices; a smaller mesh takes a few milliseconds


class SimplifiedMesh(NamedTuple):
    geometry: Geometry
    welded: NDArray[np.uint32]


class LodBuilder:
    def __init__(self, *, in_background: bool) -> None:
        self.finished = 0
        """Counts the builds that have ended in the background, after each of which a coarser mesh can be drawn."""
        self._pool = ThreadPoolExecutor(1, "emberframe LODs") if in_background else None

    def build(self, flat: FlatModel, cell: float) -> Future[SimplifiedMesh]:
        is_large = len(flat.indices) >= _LARGE
        if self._pool and is_large:
            future = self._pool.submit(_cached, flat, cell)
            future.add_done_callback(self._count)
            return future
        done: Future[SimplifiedMesh] = Future()
        done.set_result(_cached(flat, cell) if is_large else _build(flat, cell))
        return done

    def release(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _count(self, future: Future[SimplifiedMesh]) -> None:
        self.finished += 1


def _build(flat: FlatModel, cell: float) -> SimplifiedMesh:
    geometry = simplified(flat, cell)
    return SimplifiedMesh(geometry, welded_indices(geometry) if geometry.submeshes else geometry.indices)


def _cached(flat: FlatModel, cell: float) -> SimplifiedMesh:
    digest = hashlib.sha256()
    for array in (flat.indices, flat.rest_positions, *flat.attributes.values()):
        digest.update(np.ascontiguousarray(array).data)
    layout = list(flat.attributes), [submesh[:4] for submesh in flat.submeshes]
    entry = CacheEntry("lods", (source_stamp("render/gpu"), digest.hexdigest(), layout, cell))
    if data := entry.read():
        stored = np.load(io.BytesIO(data))
        ranges = zip(*(stored[name].tolist() for name in Submesh._fields[:4]), stored["centre"], strict=True)
        attributes = {semantic: stored[semantic] for semantic in flat.attributes}
        return SimplifiedMesh(
            Geometry(attributes, stored["indices"], [Submesh(*each) for each in ranges]), stored["welded"]
        )
    geometry, welded = coarse = _build(flat, cell)
    columns = {name: np.array([getattr(each, name) for each in geometry.submeshes]) for name in Submesh._fields}
    arrays: dict[str, Any] = {"indices": geometry.indices, "welded": welded, **geometry.attributes, **columns}
    np.savez(file := io.BytesIO(), **arrays)
    entry.write(file.getbuffer())
    return coarse
