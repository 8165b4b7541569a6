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
from engine.world.broad_phase import BroadPhase
from engine.world.hierarchy import Hierarchy
from engine.world.rows import Rows, as_list, grown
from engine.world.solids import Ground, Solid, Triple, transformed

BodyKind = Literal["static", "kinematic", "dynamic", "trigger"]

KIND_CODES: dict[str, int] = {kind: 1 << bit for bit, kind in enumerate(get_args(BodyKind))}
_SOLID_KINDS = KIND_CODES["static"] | KIND_CODES["kinematic"] | KIND_CODES["dynamic"]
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
STILL = (0.0, 0.0, 0.0)
_PADDING = 0.05  # Rapier rounds, and thickens flat hulls
_settings = attrgetter(*(field.name for field in fields(Body) if field.name not in ("collider", "solid", "blocks")))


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
        self._bounds: Floats = np.zeros((0, 2, 3), np.float32)  # of each solid, in its own space
        self._broad_phase, self._moved = BroadPhase(), hierarchy.watch()
        self._versions: dict[int, int] = {}  # for each set of blocks that has been asked about
        self._indexed_versions: dict[int, int] = {}  # those at which the broad phase last served them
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
        self.checksums[rows] = zlib.crc32(repr((_settings(body), int(body.blocks))).encode())
        self._set_blocks(rows, body.blocks if body.solid else 0)
        self._bounds[rows] = body.solid.bounds if body.solid else 0
        self.needs_simulation |= body.kind in ("dynamic", "trigger") or body.has_listeners
        self.regroup(rows)

    def regroup(self, rows: Rows) -> None:
        """Find anew which body each collider of these subtrees belongs to."""
        kinds, present = self.kinds.data, self.present.data  # Python writes to these several times faster
        for row in self.hierarchy.subtrees(rows).tolist():
            if (body := self._bodies.get(row)) is not None:
                present[row] = is_present = body.kind is not None or body.solid is not None
                kinds[row] = is_present and KIND_CODES[body.kind or self[self.owner(row)].kind or "static"]
                self.edited[row] = None
        self.hierarchy.touch(rows)

    def remove(self, rows: Ints) -> None:
        if known := [row for row in rows.tolist() if row in self._bodies]:
            self.removing.emit(known)
            for row in known:
                del self._bodies[row]
                self.edited.pop(row, None)
            rows = np.array(known)
            self.kinds[rows], self.present[rows], self.checksums[rows] = 0, False, 0
            self._set_blocks(rows, 0)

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
        return np.asarray((self.hierarchy.tags[rows] & int(blocks) != 0) & (self.kinds[rows] & codes != 0))

    def version(self, blocks: int) -> int:
        """A number that rises whenever a collider that blocks any of these comes, goes, moves or is edited.

        Characters and joints move on every step, so readers compare this before they look for what has changed.
        """
        hierarchy = self.hierarchy
        hierarchy.update()
        if moved := hierarchy.moved_tags:
            self._versions = {mask: version + bool(mask & moved) for mask, version in self._versions.items()}
            hierarchy.moved_tags = 0
        return self._versions.setdefault(int(blocks), 0)

    def boxes(self, rows: Ints) -> Floats:
        """[n, 2, 3]: the least and greatest corners of the colliders in the world."""
        self._update_broad_phase()
        return self._broad_phase.boxes[rows]

    def within(
        self,
        low: Iterable[float],
        high: Iterable[float],
        blocks: Blocks,
        kinds: Iterable[str] = ("static", "kinematic"),
    ) -> Ints:
        """The rows whose boxes touch this one."""
        codes = sum(KIND_CODES[kind] for kind in kinds)
        return np.array(self._find(blocks, codes, *map(float, low), *map(float, high), *STILL), np.intp)

    def along(self, start: Triple, motion: Triple, reach: float, blocks: Blocks) -> list[int]:
        """The solid colliders that a cast may meet, if no part of what is cast is more than `reach` from its line."""
        (x, y, z), reach = start, reach + _PADDING
        return self._find(
            blocks, _SOLID_KINDS, x - reach, y - reach, z - reach, x + reach, y + reach, z + reach, *motion
        )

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

    def _find(self, blocks: Blocks, codes: int, *swept_box: float) -> list[int]:
        if self._indexed_versions.get(blocks) != (version := self.version(blocks)):
            self._indexed_versions[blocks] = version
            self._update_broad_phase()
        return self._broad_phase.find(self.hierarchy.tags, self.kinds, int(blocks), codes, *swept_box)

    def _update_broad_phase(self) -> None:
        if len(rows := self._moved.take(self.present)):
            self._broad_phase.update(rows, self._bounds, self.hierarchy.matrices, self.kinds, KIND_CODES["static"])

    def _set_blocks(self, rows: Rows, blocks: int) -> None:
        """They are the hierarchy's tags. What a row has blocked until now counts as moved."""
        tags = self.hierarchy.tags
        self.hierarchy.moved_tags |= int(tags[rows] if isinstance(rows, int) else np.bitwise_or.reduce(tags[rows]))
        tags[rows] = blocks

    def _grow(self, capacity: int) -> None:
        self.kinds, self.present = grown(self.kinds, capacity), grown(self.present, capacity)
        self._bounds, self.checksums = grown(self._bounds, capacity), grown(self.checksums, capacity)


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


def world_boxes(bounds: Floats, matrices: Floats) -> Floats:
    """The upright boxes [n, 2, 3] around local boxes [n, 2, 3] under matrices [n, 3, 4]."""
    ends = matrices[:, None, :, :3] * bounds[:, :, None, :]
    boxes: Floats = np.stack([ends.min(axis=1), ends.max(axis=1)], axis=1).sum(axis=3) + matrices[:, None, :, 3]
    return boxes


def _touch(lows: Floats, highs: Floats, low: ArrayLike, high: ArrayLike) -> NDArray[np.bool_]:
    return np.asarray(((lows <= np.asarray(high)) & (highs >= np.asarray(low))).all(axis=1))
