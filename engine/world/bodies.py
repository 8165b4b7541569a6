"""Which rows have bodies and colliders, and the geometric questions about them that need no simulation."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from enum import IntFlag
from operator import attrgetter
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats, Ints
from engine.base.errors import EngineError
from engine.base.lifetime import Signal
from engine.native import F64, I64, U8, Array, Value, Variable, continue_if, each, kernel, when
from engine.world.hierarchy import Hierarchy
from engine.world.rows import Rows, as_list, grown
from engine.world.solids import Ground, Solid, transformed

BodyKind = Literal["static", "kinematic", "dynamic", "trigger"]

KIND_CODES: dict[str, int] = {kind: 1 << bit for bit, kind in enumerate(get_args(BodyKind))}
MOST_LAYERS = 28  # of Rapier's 32 group bits; the rest say which queries a collider blocks
ALL_LAYERS = (1 << MOST_LAYERS) - 1


class Blocks(IntFlag):
    """What a collider stands in the way of."""

    WALKING = 1
    RAYS = 2
    CAMERA = 4
    BODIES = 8
    PATHS = 16
    ALL = 31


@dataclass(frozen=True, slots=True)
class Body:
    """A row with a solid and no `kind` is a part of the nearest body above it, or static if there is none."""

    kind: BodyKind | None = None
    collider: str | Solid | None = "auto"
    """As the game gave it. `solid` is what that means for the entity's model."""
    solid: Solid | None = None
    mass: float = 1.0
    friction: float = 0.5
    bounce: float = 0.0
    damping: float = 0.0
    angular_damping: float = 0.05
    gravity_scale: float = 1.0
    locked: tuple[str, ...] = ()
    layer: str = "default"
    can_sleep: bool = True
    blocks: Blocks = Blocks.ALL
    has_listeners: bool = False
    """Whether touches count even where neither side is dynamic. Finding those costs time."""

    def as_part_of(self, owner: Body) -> Body:
        """A part takes from its body whatever it has left at the default."""
        shared = (name for name in ("friction", "bounce", "layer") if getattr(self, name) == getattr(NO_BODY, name))
        return replace(self, **{name: getattr(owner, name) for name in shared})


NO_BODY = Body()
_NO_BOUNDS = np.zeros((2, 3), np.float32)
_settings = attrgetter(*(field.name for field in fields(Body) if field.name not in ("collider", "solid")))


class Bodies:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self.kinds: NDArray[np.uint8] = np.zeros(0, np.uint8)
        """For each row, the code of the kind of body that it is or is part of, or 0."""
        self.present: NDArray[np.bool_] = np.zeros(0, np.bool_)
        """Where `kinds` is not 0."""
        self.checksums = np.zeros(0, np.uint32)
        """Of each row's description, for the state hash."""
        self.edited: dict[int, None] = {}
        """The rows whose description has changed since the simulation last looked, in order."""
        self.removing: Signal[[list[int]]] = Signal()
        self.needs_simulation = False
        self.layers = {"default": ALL_LAYERS}
        """The layers in the order of their bits, each with the mask of those that it collides with."""
        self._bodies: dict[int, Body] = {}
        self._blocks = np.zeros(0, np.uint8)
        self._boxes: Floats = np.zeros((0, 2, 3), np.float32)
        self._is_box_stale = np.zeros(0, np.bool_)
        self._moved, self._unversioned = hierarchy.watch(), hierarchy.watch()
        self._versioned_blocks = np.zeros(0, np.uint8)
        self._versions, self._latest_version = np.zeros(Blocks.ALL + 1, np.int64), 0  # for each set of blocks
        hierarchy.grew.subscribe(self._grow)
        self._grow(hierarchy.capacity)

    def __getitem__(self, row: int) -> Body:
        return self._bodies.get(row, NO_BODY)

    def rows(self) -> list[int]:
        """Those that have a description, oldest first."""
        return list(self._bodies)

    def set(self, rows: Rows, body: Body) -> None:
        self.bit_of(body.layer)
        for row in as_list(rows):
            self._bodies[row] = body
        self.checksums[rows] = zlib.crc32(repr(_settings(body)).encode())
        self._blocks[rows] = body.blocks if body.solid else 0
        self.needs_simulation |= body.kind in ("dynamic", "trigger") or body.has_listeners
        self.regroup(rows)

    def regroup(self, rows: Rows) -> None:
        """Find anew which body each collider of these subtrees belongs to."""
        for row in self.hierarchy.subtrees(rows).tolist():
            if (body := self._bodies.get(row)) is not None:
                self.present[row] = present = body.kind is not None or body.solid is not None
                self.kinds[row] = present and KIND_CODES[body.kind or self[self.owner(row)].kind or "static"]
                self.edited[row] = None
        self.hierarchy.touch(rows)

    def remove(self, rows: Ints) -> None:
        if known := [row for row in rows.tolist() if row in self._bodies]:
            self.removing.emit(known)
            for row in known:
                del self._bodies[row]
                self.edited.pop(row, None)
            self.kinds[known], self.present[known], self._blocks[known], self.checksums[known] = 0, False, 0, 0

    def reorder(self, rows: list[int]) -> None:
        """Make these the newest of `rows()`."""
        self._bodies |= {row: self._bodies.pop(row) for row in rows if row in self._bodies}

    def owner(self, row: int) -> int:
        """The row of the body that this row's collider belongs to."""
        if self[row].kind:
            return row
        return next((above for above in self.hierarchy.lineage(row) if self[above].kind), row)

    # Collision layers

    def bit_of(self, layer: str) -> int:
        """A layer comes into being when it is first named."""
        if layer not in self.layers:
            if len(self.layers) == MOST_LAYERS:
                raise EngineError(f"a world has at most {MOST_LAYERS} collision layers, so {layer!r} cannot be added")
            self.layers[layer] = ALL_LAYERS
        return 1 << list(self.layers).index(layer)

    def mask_of(self, row: int) -> int:
        """The layers that a row collides with."""
        return self.layers[self[row].layer]

    def reset_layers(self) -> None:
        self.layers = dict.fromkeys(self.layers, ALL_LAYERS)
        self.edited |= dict.fromkeys(self._bodies)

    def set_collides(self, first: str, second: str, collides: bool) -> None:
        for layer, bit in ((first, self.bit_of(second)), (second, self.bit_of(first))):
            self.layers[layer] = self.layers[layer] | bit if collides else self.layers[layer] & ~bit
        self.edited |= dict.fromkeys(self._bodies)

    # Geometry

    def matching(self, rows: Ints | slice, blocks: Blocks, kinds: Iterable[str]) -> NDArray[np.bool_]:
        codes = sum(KIND_CODES[kind] for kind in kinds)
        return np.asarray((self._blocks[rows] & int(blocks) != 0) & (self.kinds[rows] & codes != 0))

    def version(self, blocks: int) -> int:
        """A number that rises whenever a collider that blocks any of these comes, goes, moves or is edited.

        Characters and joints move on every step, so readers compare this before they look for what has changed.
        """
        if len(rows := self._unversioned.take()):
            self._latest_version += 1
            _stamp_versions(rows, self._blocks, self._versioned_blocks, self._versions, self._latest_version)
        return int(self._versions.item(blocks))

    def boxes(self, rows: Ints) -> Floats:
        """[n, 2, 3]: the least and greatest corners of the colliders in the world."""
        self._mark_stale_boxes()
        if len(stale := rows[self._is_box_stale[rows]]):
            bounds = np.array([solid.bounds if (solid := self[row].solid) else _NO_BOUNDS for row in stale.tolist()])
            self._boxes[stale], self._is_box_stale[stale] = world_boxes(bounds, self.hierarchy.matrices[stale]), False
        return self._boxes[rows]

    def within(
        self, low: ArrayLike, high: ArrayLike, blocks: Blocks, kinds: Iterable[str] = ("static", "kinematic")
    ) -> Ints:
        """The rows whose boxes touch this one."""
        self._mark_stale_boxes()
        rows, codes = np.empty(len(self.kinds), np.intp), sum(KIND_CODES[kind] for kind in kinds)
        tables = self._blocks, self.kinds, self._boxes, self._is_box_stale
        rows = rows[: _list_candidates(np.array([low, high], np.float64), int(blocks), codes, rows, *tables)]
        boxes = self.boxes(rows)
        return rows[_touch(boxes[:, 0], boxes[:, 1], low, high)]

    def triangles(self, row: int, low: ArrayLike, high: ArrayLike) -> Floats:
        """[m, 3, 3] in the world: all of a convex collider's, and those of any other that may touch the box."""
        solid = self[row].solid
        assert solid is not None
        if isinstance(solid, Ground):
            points, indices = solid.patch(np.asarray(low, np.float32), np.asarray(high, np.float32))
        else:
            points, indices = transformed(solid.surface(), self.hierarchy.matrices[row])
        corners = points[indices]
        return corners if solid.is_convex else corners[_touch(corners.min(axis=1), corners.max(axis=1), low, high)]

    def watch(self, blocks: Blocks, kinds: Iterable[str]) -> ChangedBoxes:
        return ChangedBoxes(self, blocks, tuple(kinds))

    def _mark_stale_boxes(self) -> None:
        if len(self._boxes) < (capacity := self.hierarchy.capacity):
            self._boxes, self._is_box_stale = grown(self._boxes, capacity), grown(self._is_box_stale, capacity)
        self._is_box_stale[self._moved.take()] = True

    def _grow(self, capacity: int) -> None:
        self.kinds, self.present = grown(self.kinds, capacity), grown(self.present, capacity)
        self._blocks, self.checksums = grown(self._blocks, capacity), grown(self.checksums, capacity)
        self._versioned_blocks = grown(self._versioned_blocks, capacity)


class ChangedBoxes:
    """One reader's record of where colliders have come, moved or gone since it began to watch."""

    def __init__(self, bodies: Bodies, blocks: Blocks, kinds: tuple[str, ...]) -> None:
        self._bodies, self._blocks, self._kinds = bodies, blocks, kinds
        self._moved = bodies.hierarchy.watch()
        self._boxes: Floats = np.zeros((0, 2, 3), np.float32)
        self._known = np.zeros(0, np.bool_)
        self._version = -1
        self.take()

    def take(self) -> Floats:
        """Return [k, 2, 3], the old boxes and the new, and forget them."""
        seen, self._version = self._version, self._bodies.version(self._blocks)
        if seen == self._version or not len(rows := self._moved.take()):
            return self._boxes[:0]
        if len(self._known) < (capacity := self._bodies.hierarchy.capacity):
            self._boxes, self._known = grown(self._boxes, capacity), grown(self._known, capacity)
        old = self._boxes[rows[self._known[rows]]]
        self._known[rows] = matching = self._bodies.matching(rows, self._blocks, self._kinds)
        if not matching.any():
            return old
        self._boxes[rows[matching]] = new = self._bodies.boxes(rows[matching])
        return np.concatenate([old, new])


@kernel
def _stamp_versions(rows: Array, blocks: Array, earlier_blocks: Array, versions: Array, version: Value) -> None:
    changed = Variable(U8(0))
    for n in each(rows.shape[0]):
        changed.value |= blocks[rows[n]] | earlier_blocks[rows[n]]
        earlier_blocks[rows[n]] = blocks[rows[n]]
    for mask in each(versions.shape[0]):
        with when(mask.to(U8) & changed.value != 0):
            versions[mask] = version


@kernel
def _list_candidates(box: Array, blocks: Value, codes: Value, rows: Array, *tables: Array) -> Value:
    """List the matching rows whose boxes span the same x and z as `box`, or are out of date, and count them."""
    row_blocks, kinds, boxes, is_stale = tables
    count = Variable(I64(0))
    for row in each(kinds.shape[0]):
        x, z = ((boxes[row, 0, n].to(F64) <= box[1, n]) & (boxes[row, 1, n].to(F64) >= box[0, n]) for n in (0, 2))
        continue_if(~((x & z) | is_stale[row]))
        with when((row_blocks[row] & blocks.to(U8) != 0) & (kinds[row] & codes.to(U8) != 0)):
            rows[count.value] = row
            count.value += 1
    return count.value


def world_boxes(bounds: Floats, matrices: Floats) -> Floats:
    """The upright boxes [n, 2, 3] around local boxes [n, 2, 3] under matrices [n, 3, 4]."""
    ends = matrices[:, None, :, :3] * bounds[:, :, None, :]
    boxes: Floats = np.stack([ends.min(axis=1), ends.max(axis=1)], axis=1).sum(axis=3) + matrices[:, None, :, 3]
    return boxes


def _touch(lows: Floats, highs: Floats, low: ArrayLike, high: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(((lows <= np.asarray(high)) & (highs >= np.asarray(low))).all(axis=1))
