"""The instance table, which holds every model to draw, and from which each view culls its own list.

Scenery stays at the head of the table between frames. A frame's models and crowds follow it, and then, for
one view at a time, the entities that are near that view.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.model import Model
from engine.render.crowds import CrowdItem
from engine.render.draw_list import MODEL_ROW, ModelBatch, ModelItem
from engine.render.entity_set import DrawStyle, EntitySet
from engine.render.gpu.heap import TextureHeap
from engine.render.gpu.model import GpuMesh, GpuModel
from engine.render.gpu.simplify import LOD_COUNT
from engine.render.material import DEFAULT_MATERIAL, Material, Shadow
from engine.render.passes import instance_kernels as kernels
from engine.render.passes.entities import EntityIndex
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import (
    BILLBOARD,
    CULL_DATA,
    DEPTH,
    DYNAMIC_SHADOW,
    FIRST,
    KINDS,
    LENGTH,
    ROW,
    RUN,
    STATIC_SHADOW,
    UNBOUNDED,
    VISIBLE,
    WORLD,
)
from engine.world.animation import Pose

_MAX_SORTED = 2048
_MAX_STATIC_SWAY = 0.02  # it would move a tree's shadow by a texel or two
_SPARE_BATCHES = 256  # a game that makes new materials all the time must not pile up their batches
_GEOMETRY_COLUMNS = np.r_[WORLD, ROW - 3 : ROW]  # the columns of a row that move vertices
_NO_CLIPS, _NO_CLIP_TABLE = np.zeros(1, np.int32), np.zeros((0, 4), np.float32)


class Batch(Struct, frozen=True, eq=False):
    """Instances that can be drawn together."""

    number: int
    model: GpuModel
    mesh: GpuMesh
    is_posed: bool
    material_ref: ref[Material]
    """Weak, since a batch outlasts its last use and must not keep the material's images alive."""
    has_static_shadow: bool
    """Whether it is scenery whose shadow is cached, and so drawn without sway."""
    roles: int
    """Those that follow from its material alone."""

    @property
    def material(self) -> Material:
        return self.material_ref() or DEFAULT_MATERIAL


class Bucket(NamedTuple):
    """The instances of one batch that need the same shader, states and triangles."""

    batch: Batch
    kind: int
    lod: int


class CullParams(NamedTuple):
    """The culling and LOD parameters of one view."""

    planes: Floats
    cell: tuple[float, float]
    """The LOD error allowed, in metres: a slope by depth, and a constant."""
    roles: int = VISIBLE | UNBOUNDED
    smallest: float = 0.0
    """Instances whose radius is under this fraction of their depth are culled."""


class Instances:
    def __init__(
        self,
        gpu_model: Callable[[Frame, Asset[Model], Material], GpuModel],
        poses: TextureHeap,
        rigid_shaders: set[str],
    ) -> None:
        """Single models are posed on each frame, into `poses`."""
        self.version = 0
        """Incremented when the buckets are renumbered."""
        self.scenery_version = 0
        self._has_static_scenery = False
        self._gpu_model = gpu_model
        self._poses = poses
        self._rigid_shaders = rigid_shaders
        self._first_slot = self._slot_count = 0  # of the range of `poses` that they have
        self._batches: list[Batch] = []
        self._batch_of: dict[Hashable, Batch] = {}
        self._batches_used = self._gust = 0
        self._scenery: object = None
        self._scenery_materials: dict[Material, object] = {}  # the names that each had, which decide its batch
        self._scenery_size = self._scenery_batches = self._size = 0
        self._posed: dict[Batch, list[Floats]] = {}  # this frame's poses of single models
        self._run_of = np.zeros(0, np.int32)
        self._indexes: WeakKeyDictionary[EntitySet, EntityIndex] = WeakKeyDictionary()
        self._static_sets: list[int] = []
        self._allocate(0)

    @property
    def has_static_shadows(self) -> bool:
        return self._has_static_scenery or bool(self._static_sets)

    @property
    def bucket_count(self) -> int:
        return len(self._batches) * KINDS * LOD_COUNT

    def reset(self) -> None:
        """Drop all batches. Call this when a `GpuModel` may have been freed."""
        self.version += 1
        self._batches, self._batch_of, self._scenery = [], {}, None

    def gather(self, frame: Frame) -> None:
        draw = frame.draw
        if len(self._batches) > _SPARE_BATCHES + 2 * self._batches_used:
            self.reset()
        # The most that Gust in frame.hlsli gives, rounded up so that a changing wind leaves the scenery alone.
        self._gust = math.ceil(1.2 * math.hypot(*draw.environment.wind))
        scenery = self._gust, len(self._rigid_shaders), [(each, len(each.crowds)) for each in draw.sceneries]
        if scenery != self._scenery or any(each.names != had for each, had in self._scenery_materials.items()):
            self._add_scenery(frame)
            self._scenery = scenery
        self._size, self._batches_used = self._scenery_size, self._scenery_batches
        self._posed = {}
        if draw.models or draw.model_batches:
            self._add_models(frame)
        for crowd in draw.crowds:
            self._add_crowd(frame, crowd)
        self._update_entities(frame)

    def select(
        self, frame: Frame, params: CullParams, *, nearest_first: bool = False
    ) -> tuple[Floats, NDArray[np.int32]]:
        """Cull and group. Return the visible rows and their runs, which are valid until the next call.

        `nearest_first` sorts for early depth rejection; within a run, only while there are few instances.
        """
        size = self._place_entities(frame, params)
        cull_data, merge = self._cull_data[:size], not nearest_first or size > 2 * _MAX_SORTED
        roles, layers = params.roles, frame.caster_layers
        if roles & VISIBLE:
            roles, layers = roles | 1 << kernels.HIDDEN_SHIFT + frame.camera.part, frame.layers
        count = size and kernels.cull(
            cull_data,
            roles,
            layers,
            params.planes,
            frame.axes,
            params.smallest,
            *params.cell,
            merge,
            self._visible,
        )
        if not count:
            return self._grouped[:0], self._runs[:0]
        visible = self._visible[:count]
        if nearest_first and count <= _MAX_SORTED:
            visible = _nearest_first(visible)
        runs = self._runs[: kernels.group(self._rows, visible, self._run_of, self._runs, self._grouped)]
        rows = self._grouped[: runs.item(-1, FIRST) + runs.item(-1, LENGTH)]
        return rows, _nearest_first(runs) if nearest_first and count > _MAX_SORTED else runs

    def signature(self, frame: Frame, params: CullParams) -> object:
        """A value that changes whenever the shape of what `select` gives does."""
        rows, runs = self.select(frame, params)
        buckets, changing = runs[:, 1:].tolist(), set[object]()
        for batch in {self._batches[bucket // LOD_COUNT // KINDS] for bucket, *_ in buckets}:
            material = batch.material
            if material.sway or material.billboard or (material.shader and material.shader not in self._rigid_shaders):
                changing.add((frame.draw.time, frame.view.view.to_bytes()))
            if batch in self._posed:
                changing.update(hash((n, each.tobytes())) for n, each in enumerate(self._posed[batch]))
        return self.version, buckets, hash(rows[:, _GEOMETRY_COLUMNS].tobytes()), changing

    def bucket(self, number: int) -> Bucket:
        group, lod = divmod(number, LOD_COUNT)
        return Bucket(self._batches[group // KINDS], group % KINDS, lod)

    def _update_entities(self, frame: Frame) -> None:
        depends_on, static_sets = (self.version, self._gust, len(self._rigid_shaders), frame.preset.caches_shadows), []
        for entities in frame.draw.entity_sets:
            index = self._indexes.get(entities) or self._indexes.setdefault(entities, EntityIndex())
            self.scenery_version += index.update(entities, depends_on, partial(self._describe, frame))
            self._batches_used += index.style_count
            static_sets += [id(entities)] * index.has_static_shadows
        self.scenery_version += static_sets != self._static_sets
        self._static_sets = static_sets

    def _describe(self, frame: Frame, style: DrawStyle) -> list[float]:
        is_static = style.is_static and _has_static_shadow(frame, style.material)
        batch = self._batch(frame, style.asset, style.material, False, is_static)
        return [*batch.mesh.bounds.tolist(), *self._batch_columns(batch, style.shadow)]

    def _place_entities(self, frame: Frame, params: CullParams) -> int:
        """Return the size of the table with them."""
        size = self._size
        for entities in frame.draw.entity_sets:
            index = self._indexes[entities]
            if most := index.cull(params.planes):
                self._ensure_capacity(size, size + most)
                size += index.place(entities, params.roles, self._rows, self._cull_data, size, frame.is_srgb)
        return size

    def _add_scenery(self, frame: Frame) -> None:
        self._scenery, self._size, self._batches_used, self._has_static_scenery = None, 0, 0, False
        self._scenery_materials = {}
        for crowd in (crowd for scenery in frame.draw.sceneries for crowd in scenery.crowds):
            material = crowd.material
            self._scenery_materials[material] = material.names
            is_static = _has_static_shadow(frame, material)
            self._has_static_scenery |= is_static and bool(crowd.shadow)
            self._add_crowd(frame, crowd, is_static=is_static)
        self._scenery_size, self._scenery_batches = self._size, self._batches_used
        self.scenery_version += 1

    def _add_crowd(self, frame: Frame, crowd: CrowdItem, *, is_static: bool = False) -> None:
        asset, positions, facings, scales, clips, times, tints, flashes, material, shadow, fades = crowd
        is_posed = clips is not None and bool(asset.value.clips)
        batch = self._batch(frame, asset, material, is_posed, is_static)
        if batch.is_posed:
            bounds, clip_table = batch.model.baked.bounds, batch.model.baked.clip_table
        else:
            bounds, clip_table, clips = batch.mesh.bounds, _NO_CLIP_TABLE, _NO_CLIPS
        writer = self._reserve(frame, batch, len(positions), shadow)
        if not kernels.place_crowd(
            positions, facings, scales, tints, flashes, clips, times, fades, clip_table, bounds, *writer
        ):
            count = len(asset.value.clips)
            raise ValueError(f"{asset.name} has {count} clips, so `clips` must lie from -1 to {count - 1}")

    def _add_models(self, frame: Frame) -> None:
        """All in one call of the kernel, since a frame may have thousands of models and hundreds of batches."""
        alike: dict[Hashable, list[ModelItem]] = defaultdict(list)
        for item in frame.draw.models:
            alike[item.asset.key, item.material, item.shadow, item.hidden_from, item.pose is None].append(item)
        groups = [(items[0], len(items), items[0].pose and _stacked(items)) for items in alike.values()]
        batches: list[tuple[ModelItem | ModelBatch, int, Pose | None]] = [
            *groups,
            *((each, len(each.rows), each.poses) for each in frame.draw.model_batches),
        ]
        resolved = [self._batch(frame, like.asset, like.material, poses is not None) for like, _, poses in batches]
        sizes = [batch.mesh.palette.size * batch.is_posed for batch in resolved]
        self._ensure_pose_capacity(sum([size * count for size, (_, count, _) in zip(sizes, batches, strict=True)]))

        styles: list[float] = []
        posed, first_slot = [], self._first_slot
        for batch, size, (like, count, poses) in zip(resolved, sizes, batches, strict=True):
            bounds = batch.mesh.bounds
            if size and poses:
                posed.append(batch.mesh.palette.slots(poses))
                bounds = batch.mesh.bounds_in(posed[-1])
                if like.shadow:
                    self._posed.setdefault(batch, []).append(posed[-1])
            columns = self._batch_columns(batch, like.shadow, like.hidden_from)
            styles += *bounds.tolist(), *columns, count, first_slot, size
            first_slot += count * size
        if posed:
            self._poses.write(self._first_slot, np.concatenate(posed, axis=None))

        rows = [item.row for items in alike.values() for item in items]
        rows += [each.rows.tobytes() for each in frame.draw.model_batches]
        given = np.frombuffer(b"".join(rows), np.float32).reshape(-1, MODEL_ROW)
        first, self._size = self._size, self._size + len(given)
        self._ensure_capacity(first, self._size)
        self._batches_used += len(batches)
        table = np.array(styles, np.float32).reshape(len(batches), -1)
        kernels.place_models(given, table, self._rows, self._cull_data, first, frame.is_srgb)

    def _ensure_pose_capacity(self, slots: int) -> None:
        if slots > self._slot_count:
            first = self._poses.reserve(2 * slots)
            if self._slot_count:
                self._poses.remove(self._first_slot)
            self._first_slot, self._slot_count = first, 2 * slots

    def _batch(
        self, frame: Frame, asset: Asset[Model], material: Material, posed: bool, is_static: bool = False
    ) -> Batch:
        asset.check_alive()
        key = asset.key, ref(material), material.names, posed, is_static
        if batch := self._batch_of.get(key):
            return batch
        model = self._gpu_model(frame, asset, material)
        posed = posed and not model.posable.is_empty
        mesh = model.posable if posed else model.static
        roles = min(math.ceil(max(material.dissolve, 0)), 0x7FFF) << kernels.DISSOLVE_SHIFT  # exact as a float
        if material.billboard:
            roles |= BILLBOARD
        batch = Batch(len(self._batches), model, mesh, posed, ref(material), is_static, roles)
        self._batches.append(batch)
        self._batch_of[key] = batch
        if len(self._run_of) < self.bucket_count:
            self._run_of = np.full(2 * self.bucket_count, -1, np.int32)
        return batch

    def _reserve(self, frame: Frame, batch: Batch, count: int, shadow: Shadow) -> tuple[object, ...]:
        """Reserve the table's next rows, and return the arguments of the kernels' `InstanceWriter`."""
        first, self._size = self._size, self._size + count
        self._ensure_capacity(first, self._size)
        self._batches_used += 1
        return self._rows, self._cull_data, first, *self._batch_columns(batch, shadow), frame.is_srgb

    def _batch_columns(self, batch: Batch, shadow: Shadow, hidden_from: int = 0) -> tuple[float, int, int, int]:
        """The sway, the batch's number, the roles and the layer, as `InstanceWriter` takes them."""
        material, role = batch.material, 0 if shadow == "only" else VISIBLE
        if shadow:
            role |= STATIC_SHADOW if batch.has_static_shadow else DYNAMIC_SHADOW
        if material.shader and material.shader not in self._rigid_shaders:
            role |= UNBOUNDED
        role |= batch.roles | hidden_from << kernels.HIDDEN_SHIFT
        return float(abs(material.sway) * self._gust), batch.number, role, int(material.layer)

    def _ensure_capacity(self, used: int, size: int) -> None:
        if size > len(self._rows):
            old = self._rows, self._cull_data
            self._allocate(size + size // 2)
            self._rows[:used], self._cull_data[:used] = (table[:used] for table in old)

    def _allocate(self, size: int) -> None:
        self._rows, self._grouped = np.empty((size, ROW), np.float32), np.empty((size, ROW), np.float32)
        self._visible, self._runs = np.empty((size, RUN), np.int32), np.empty((size, RUN), np.int32)
        self._cull_data = np.empty((size, CULL_DATA), np.float32)


def _nearest_first(runs: NDArray[np.int32]) -> NDArray[np.int32]:
    return runs.take(runs[:, DEPTH].argsort(kind="stable"), axis=0)


def _has_static_shadow(frame: Frame, material: Material) -> bool:
    return (
        frame.preset.caches_shadows
        and not (material.shader or material.billboard)
        and abs(material.sway) <= _MAX_STATIC_SWAY
    )


def _stacked(items: list[ModelItem]) -> Pose:
    poses = [item.pose for item in items if item.pose]
    if len(poses) == 1:
        return poses[0]
    return Pose(
        np.array([pose.translations for pose in poses]),
        np.array([pose.rotations for pose in poses]),
        np.array([pose.scales for pose in poses]),
        np.array([pose.weights for pose in poses]),
    )
