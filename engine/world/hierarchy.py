"""The transform hierarchy: a row for each entity, with its local transform and its world matrix.

Writers mark rows as touched. The next reader updates the subtrees of those rows only, so what is at rest costs nothing.
A pose is a world position and rotation, as [x, y, z, qx, qy, qz, qw].
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.arrays import Floats, Ints
from engine.base.lifetime import Signal
from engine.world import frame_kernels
from engine.world import hierarchy_kernels as kernels
from engine.world.hierarchy_kernels import CUT_AT, FIRST_CHILD, NEXT, PARENT
from engine.world.rows import NO_ROWS, Rows, grown, put_rows

_IDENTITY = (0, 0, 0, 1)
_MANY = 2000  # rows, which no longer fit in the processor's nearer caches


class Hierarchy:
    """A row keeps its number until it is removed. The arrays are replaced as they grow, so do not keep them."""

    def __init__(self) -> None:
        self.size = 0
        """All rows in use lie below this."""
        self.positions: Floats = np.zeros((0, 3), np.float32)
        self.rotations: Floats = np.zeros((0, 4), np.float32)
        self.scales: Floats = np.zeros((0, 3), np.float32)
        self.coordinates: Any = None
        """`positions` as one flat view, which Python indexes several times faster than an array."""
        self.touched: list[int] = []
        """The rows whose local transform was written since the last update."""
        self._touched_batches: list[Ints] = []
        self.grew: Signal[[int]] = Signal()
        """Gives the new capacity, so that other tables with the same rows can follow."""
        self.revision = 0
        """Counts the updates."""
        self.revisions = np.zeros(0, np.int64)
        """The last update in which each row moved."""
        self.tags = np.zeros(0, np.uint8)
        self.moved_tags = 0
        """The union of the `tags` of all that has moved, so that their owner can tell without looking at rows."""
        self._matrices: Floats = np.zeros((0, 12), np.float32)
        self._previous: Floats = np.zeros((0, 12), np.float32)
        self._links = np.zeros((0, 4), np.int32)
        self._stamps = np.zeros((0, 2), np.int32)
        self._marks, self._queue = np.zeros(0, np.uint8), np.zeros(0, np.int32)
        self._sorted: tuple[Ints, NDArray[np.int32]] | None = None  # the last large update, until a link changes
        self._free: list[int] = []
        self._step = 2  # stamps start at 0, which must be neither this step nor the last

    @property
    def capacity(self) -> int:
        return len(self.positions)

    # Structure

    def add(self) -> int:
        """Return a new root with the identity transform."""
        row = self._free.pop() if self._free else self._extend(1)
        self.teleported(row)
        return row

    def add_many(self, count: int) -> Ints:
        reused = [self._free.pop() for _ in range(min(count, len(self._free)))]
        first = self._extend(count - len(reused))
        rows = np.concatenate([np.array(reused, np.intp), np.arange(first, self.size)])
        self.teleported(rows)
        return rows

    def remove(self, rows: Ints) -> None:
        """`rows` must be whole subtrees."""
        self.attach(rows, -1)
        self.positions[rows], self.rotations[rows], self.scales[rows] = 0, _IDENTITY, 1
        self._free += rows[::-1].tolist()

    def attach(self, rows: Rows, parents: Rows) -> None:
        """Give rows one parent, or one each; -1 for none. The caller rules out cycles."""
        kernels.attach(np.atleast_1d(rows), np.atleast_1d(parents), self._links)
        self._sorted = None
        self.touch(rows)

    @property
    def parents(self) -> NDArray[np.int32]:
        return self._links[:, PARENT]

    def parent(self, row: int) -> int:
        return int(self._links.item(row, PARENT))

    def lineage(self, row: int) -> list[int]:
        """The row, then its ancestors from the nearest."""
        rows = []
        while row >= 0:
            rows.append(row)
            row = self.parent(row)
        return rows

    def children(self, row: int) -> list[int]:
        """In the order in which they were attached."""
        rows, child = [], self._links.item(row, FIRST_CHILD)
        while child >= 0:
            rows.append(child)
            child = self._links.item(child, NEXT)
        return rows[::-1]

    def subtrees(self, rows: Rows) -> Ints:
        """The rows and all their descendants, each once, in rising order."""
        if isinstance(rows, int) and self._links.item(rows, FIRST_CHILD) < 0:
            return np.array([rows])
        return np.sort(self._walk(np.atleast_1d(rows))).astype(np.intp)

    # Changes

    def touch(self, rows: Rows) -> None:
        """Call this after writing to `positions`, `rotations` or `scales`."""
        if isinstance(rows, int):
            self.touched.append(rows)
        else:
            self._touched_batches.append(rows.copy())

    def set_transforms(self, rows: Ints, positions: Floats, rotations: Floats, scales: Floats) -> None:
        """Write local transforms, one for each row. Rows of -1 are skipped."""
        written = np.empty_like(rows)
        local = self.positions, self.rotations, self.scales
        count = kernels.set_transforms(rows, written, positions, rotations, scales, *local)
        self._touched_batches.append(written[:count])

    def teleported(self, rows: Rows) -> None:
        """This step's move of these subtrees is a jump, which is neither interpolated nor swept."""
        self._stamps[rows, CUT_AT] = self._step
        self.touch(rows)

    def were_teleported(self, rows: Ints) -> NDArray[np.bool_]:
        return np.asarray(self._stamps[rows, CUT_AT] == self._step)

    @property
    def is_stale(self) -> bool:
        return bool(self.touched or self._touched_batches)

    def update(self) -> None:
        if self.touched or self._touched_batches:
            singles = np.fromiter(self.touched, np.intp, len(self.touched))
            rows = self._update_order(
                np.concatenate([singles, *self._touched_batches]) if self._touched_batches else singles
            )
            self.touched, self._touched_batches, self.revision = [], [], self.revision + 1
            local = self.positions, self.rotations, self.scales
            tables = self.revisions, self.tags, *local, self._links, self._matrices, self._previous, self._stamps
            self.moved_tags |= kernels.update(rows, self._step, self.revision, *tables)

    def end_step(self) -> None:
        self.update()
        self._step += 1

    def watch(self) -> MovedRows:
        """Every row counts as moved at first."""
        return MovedRows(self)

    # World space, in batches

    @property
    def matrices(self) -> Floats:
        """[rows, 3, 4], from each row's space to the world's."""
        self.update()
        return self._matrices.reshape(-1, 3, 4)

    @property
    def history(self) -> tuple[object, ...]:
        """The arguments from which a kernel makes a `History`."""
        self.update()
        return self._matrices, self._previous, self._stamps, self._step - 1

    def poses(self, rows: Ints) -> Floats:
        return np.hstack([self.matrices[rows, :, 3], self._world_rotations(rows)])

    def stretches(self, rows: Ints, poses: Floats) -> Floats:
        """[n, 3, 3]: what the world matrices do besides their poses, which is to scale, mirror and shear."""
        stretches = self.scales[rows][:, :, None] * np.eye(3, dtype=np.float32)
        self.update()
        frame_kernels.read_stretches(rows, poses[:, 3:].copy(), stretches.reshape(-1, 9), self._matrices, self._links)
        return stretches

    def set_poses(self, rows: Ints, poses: Floats) -> None:
        is_root = self.parents[rows] < 0
        roots, placed = (rows, poses) if is_root.all() else (rows[is_root], poses[is_root])
        put_rows(self.positions, roots, placed[:, :3])
        put_rows(self.rotations, roots, placed[:, 3:])
        self.touch(roots)
        if len(roots) == len(rows):
            return
        depths, above = np.zeros(len(rows), np.intp), self.parents[rows]
        while (has_more := above >= 0).any():
            depths += has_more
            above = np.where(has_more, self.parents[above], -1)
        for depth in np.unique(depths[~is_root]):  # parents first, since a row is placed within its parent
            level = depths == depth
            self._write_positions(rows[level], poses[level, :3])
            frame_kernels.write_rotations(rows[level], poses[level, 3:], *self._frames)
            self.touch(rows[level])

    def to_parent_space(self, rows: Ints, twists: Floats) -> None:
        """Take displacements and turns' axes, [n, 6], from the world's space to that of each row's parent, in place."""
        self.update()
        frame_kernels.to_parent_space(rows, twists, self._matrices, *self._frames)

    # World space, one row

    def matrix(self, row: int) -> glm.mat4:
        return as_mat4(self.matrices[row])

    def interpolated(self, row: int, alpha: float) -> Floats:
        """The [4, 4] matrix `alpha` of the way through the last step."""
        return self.interpolated_rows(np.array([row]), alpha).reshape(4, 4)

    def interpolated_rows(self, rows: Ints, alpha: float) -> Floats:
        matrices = np.empty((len(rows), 4, 4), np.float32)
        kernels.interpolate(rows, float(alpha), matrices.reshape(-1, 4), *self.history)
        return matrices

    def pose(self, row: int) -> tuple[float, ...]:
        return *self.matrices[row, :, 3].tolist(), *xyzw(self.world_rotation(row))

    def world_rotation(self, row: int) -> glm.quat:
        rotation = self.rotations[row] if self.parent(row) < 0 else self._world_rotations(np.array([row]))[0]
        return quaternion(rotation.tolist())

    def to_local(self, row: int, point: glm.vec3) -> glm.vec3:
        """Not finite if the row is scaled to nothing."""
        local = glm.dvec4(glm.affineInverse(glm.dmat4(self.matrix(row))) * glm.dvec4(point.x, point.y, point.z, 1))
        return glm.vec3(local.x, local.y, local.z)

    def set_world_position(self, row: int, position: glm.vec3) -> None:
        """Under a parent that is scaled to nothing no position will do, and the row stays."""
        if self.parent(row) >= 0:
            self._write_positions(np.array([row]), np.array([position.to_list()], np.float32))
        elif glm.length(position) < float("inf"):
            self.positions[row] = position.to_list()
        self.touched.append(row)

    def set_world_rotation(self, row: int, rotation: glm.quat) -> None:
        frame_kernels.write_rotations(np.array([row]), np.array([xyzw(rotation)], np.float32), *self._frames)
        self.touched.append(row)

    @property
    def _frames(self) -> tuple[Floats, Floats, NDArray[np.int32]]:
        return self.rotations, self.scales, self._links

    def _world_rotations(self, rows: Ints) -> Floats:
        rotations = np.empty((len(rows), 4), np.float32)
        frame_kernels.read_rotations(rows, rotations, *self._frames)
        return rotations

    def _write_positions(self, rows: Ints, points: Floats) -> None:
        self.update()
        frame_kernels.write_positions(rows, points, self.positions, self._matrices, self._links)

    def _update_order(self, roots: Ints) -> NDArray[np.int32]:
        """Their subtrees, parents first. Many are sorted, since memory is read three times as fast in row order."""
        if self._sorted is not None and len(roots) == len(self._sorted[0]) and (roots == self._sorted[0]).all():
            return self._sorted[1]
        if len(rows := self._walk(roots)) <= _MANY + self.size // 16:
            return rows
        self._sorted = roots, np.empty_like(rows)
        kernels.sort_rows(rows, self._links, self._marks, self._sorted[1])
        return self._sorted[1]

    def _walk(self, roots: Ints) -> NDArray[np.int32]:
        """Breadth first. The result lasts until the next call."""
        return self._queue[: kernels.list_subtrees(roots, self._links, self._marks, self._queue)]

    def _extend(self, count: int) -> int:
        first, self.size = self.size, self.size + count
        if self.size > self.capacity:
            capacity = self.size + self.size // 8 + 64
            self.positions = grown(self.positions, capacity)
            self.rotations = grown(self.rotations, capacity, _IDENTITY)
            self.scales = grown(self.scales, capacity, 1)
            self._matrices, self._previous = grown(self._matrices, capacity), grown(self._previous, capacity)
            self._links, self._stamps = grown(self._links, capacity, -1), grown(self._stamps, capacity)
            self._marks, self.tags = grown(self._marks, capacity), grown(self.tags, capacity)
            self.revisions = grown(self.revisions, capacity)
            self._queue = np.zeros(capacity, np.int32)
            self.coordinates = self.positions.reshape(-1).data
            self.grew.emit(capacity)
        return first


class MovedRows:
    """One reader's record of the rows that were added, moved or removed. It costs nothing until it is read."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._revision = hierarchy, 0
        self._marks: NDArray[np.bool_] | None = None

    def mark_rows(self, rows: Rows) -> None:
        """Count these as moved, for this reader only."""
        self._grown_marks()[rows] = True

    def take(self, among: NDArray[np.bool_] | None = None) -> Ints:
        """Return them in rising order, and forget them. `among` has a flag for each row."""
        hierarchy = self._hierarchy
        hierarchy.update()
        if self._revision == hierarchy.revision and self._marks is None:
            return NO_ROWS
        flags = hierarchy.revisions > self._revision
        if self._marks is not None:
            flags |= self._grown_marks()
        self._revision, self._marks = hierarchy.revision, None
        return (flags if among is None else flags & among).nonzero()[0]

    def _grown_marks(self) -> NDArray[np.bool_]:
        capacity = self._hierarchy.capacity
        if self._marks is None:
            self._marks = np.zeros(capacity, np.bool_)
        elif len(self._marks) < capacity:
            self._marks = grown(self._marks, capacity)
        return self._marks


def quaternion(parts: list[float]) -> glm.quat:
    """From x, y, z, w. pyglm's constructor takes w first."""
    return glm.quat(parts[3], parts[0], parts[1], parts[2])


def xyzw(rotation: glm.quat | glm.dquat) -> tuple[float, float, float, float]:
    return rotation.x, rotation.y, rotation.z, rotation.w


def as_mat4(matrix: Floats) -> glm.mat4:
    """From [3, 4] or [4, 4]."""
    right, up, forward, origin = matrix[:3].T.tolist()
    return glm.mat4(*[*right, 0, *up, 0, *forward, 0, *origin, 1])
