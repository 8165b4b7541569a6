"""Keeps all that there is to draw of models in one table of instances, and picks from it what each view needs.

Scenery lies at the head of the table and stays there. A frame's models and crowds follow it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.model import Model
from engine.render.crowds import CrowdItem
from engine.render.draw_list import ModelItem
from engine.render.gpu.heap import SlotHeap
from engine.render.gpu.model import GpuMesh, GpuModel
from engine.render.gpu.simplify import LEVELS
from engine.render.material import Material
from engine.render.passes import instance_kernels as kernels
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import (
    DEPTH,
    FACTS,
    FIRST,
    KINDS,
    LENGTH,
    MOVING_SHADOW,
    NO_SHADOW,
    ROW,
    RUN,
    STILL_SHADOW,
)
from engine.world.animation import Pose

_MOST_SORTED = 2048
_SLIGHT_SWAY = 0.02  # it would move a tree's shadow by a texel or two
_SPARE_BATCHES = 256  # a game that makes new materials all the time must not pile up their batches
_NO_CLIPS, _NO_TIMETABLE = np.zeros(1, np.int32), np.zeros((0, 4), np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    """Instances that can be drawn together."""

    number: int
    model: GpuModel
    mesh: GpuMesh
    is_posed: bool
    material: Material
    has_still_shadow: bool
    """Whether it is scenery whose shadow is kept from frame to frame, as it is at rest."""


class Bucket(NamedTuple):
    """The instances of one batch that need the same shader, states and triangles."""

    batch: Batch
    kind: int
    level: int


class Sight(NamedTuple):
    """What one view of the world wants."""

    planes: Floats
    cell: tuple[float, float]
    """Detail may be lost within a cell of this width: so much for each metre from the camera, and so much more."""
    roles: int = NO_SHADOW | MOVING_SHADOW | STILL_SHADOW
    smallest: float = 0.0
    """Those whose radius is under this part of their depth are left out."""


class Instances:
    def __init__(self, copy_of: Callable[[Frame, Asset[Model], Material], GpuModel], poses: SlotHeap) -> None:
        """Single models are posed on each frame, into `poses`."""
        self.edition = 0
        """Rises when the buckets are numbered anew."""
        self.scenery_version = 0
        self.has_still_shadows = False
        self._copy_of = copy_of
        self._poses = poses
        self._first_slot = self._slot_count = 0  # of the range of `poses` that they have
        self._batches: list[Batch] = []
        self._batch_of: dict[Hashable, Batch] = {}
        self._claims = self._gust = 0
        self._scenery: object = None
        self._scenery_materials: dict[Material, bool] = {}  # whether each had constants, which decides its batch
        self._scenery_size = self._scenery_claims = self._size = 0
        self._run_of = np.zeros(0, np.int32)
        self._allocate(0)

    def forget(self) -> None:
        """Call this when a model's copy may have gone."""
        self.edition += 1
        self._batches, self._batch_of, self._scenery = [], {}, None

    def gather(self, frame: Frame) -> None:
        draw = frame.draw
        if len(self._batches) > _SPARE_BATCHES + 2 * self._claims:
            self.forget()
        # The most that Gust in frame.hlsli gives, rounded up so that a changing wind leaves the scenery alone.
        self._gust = math.ceil(1.2 * math.hypot(*frame.environment.wind))
        scenery = self._gust, [(each, len(each.crowds)) for each in draw.sceneries]
        if scenery != self._scenery or any(
            bool(each.constants) != had for each, had in self._scenery_materials.items()
        ):
            self._add_scenery(frame)
            self._scenery = scenery
        self._size, self._claims = self._scenery_size, self._scenery_claims
        if draw.models:
            self._add_models(frame)
        for crowd in draw.crowds:
            self._add_crowd(frame, crowd)

    def select(self, frame: Frame, sight: Sight, *, nearest_first: bool = False) -> tuple[Floats, list[list[int]]]:
        """Return the rows that a view needs, which last until the next call, and the runs that they form.

        `nearest_first` lets the depth test spare hidden pixels. Within a run it is obeyed while sorting is cheap.
        """
        facts, joins = self._facts[: self._size], not nearest_first or self._size > 2 * _MOST_SORTED
        count = self._size and kernels.cull(
            facts, sight.roles, sight.planes, frame.axes, sight.smallest, *sight.cell, joins, self._picks
        )
        if not count:
            return self._chosen[:0], []
        picks = self._picks[:count]
        if nearest_first and count <= _MOST_SORTED:
            picks = picks.take(picks[:, DEPTH].argsort(kind="stable"), axis=0)
        runs = self._runs[: kernels.group(self._rows, picks, self._run_of, self._runs, self._chosen)].tolist()
        return self._chosen[: runs[-1][FIRST] + runs[-1][LENGTH]], sorted(runs) if nearest_first else runs

    def bucket(self, number: int) -> Bucket:
        group, level = divmod(number, LEVELS)
        return Bucket(self._batches[group // KINDS], group % KINDS, level)

    def _add_scenery(self, frame: Frame) -> None:
        self._scenery, self._size, self._claims, self.has_still_shadows = None, 0, 0, False
        self._scenery_materials = {}
        for crowd in (crowd for scenery in frame.draw.sceneries for crowd in scenery.crowds):
            material = crowd.material
            self._scenery_materials[material] = bool(material.constants)
            is_still = frame.preset.keeps_shadows and material.shader is None and abs(material.sway) <= _SLIGHT_SWAY
            self.has_still_shadows |= is_still and crowd.shadow
            self._add_crowd(frame, crowd, is_still=is_still)
        self._scenery_size, self._scenery_claims = self._size, self._claims
        self.scenery_version += 1

    def _add_crowd(self, frame: Frame, crowd: CrowdItem, *, is_still: bool = False) -> None:
        asset, positions, facings, scales, clips, times, tints, flashes, material, shadow = crowd
        is_posed = clips is not None and bool(asset.value.clips)
        batch = self._batch(frame, asset, material, is_posed, is_still)
        if batch.is_posed:
            extent, timetable = batch.model.baked.extent, batch.model.baked.timetable
        else:
            extent, timetable, clips = batch.mesh.extent, _NO_TIMETABLE, _NO_CLIPS
        claim = self._claim(frame, batch, len(positions), shadow)
        if not kernels.place_crowd(positions, facings, scales, tints, flashes, clips, times, timetable, extent, *claim):
            count = len(asset.value.clips)
            raise ValueError(f"{asset.name} has {count} clips, so `clips` must lie from -1 to {count - 1}")

    def _add_models(self, frame: Frame) -> None:
        alike: dict[tuple[Batch, bool], list[ModelItem]] = defaultdict(list)
        for item in frame.draw.models:
            alike[self._batch(frame, item.asset, item.material, item.pose is not None), item.shadow].append(item)
        self._fit_poses(
            sum([len(items) * batch.mesh.palette.size for (batch, _), items in alike.items() if batch.is_posed])
        )

        posed, first_slot = [], self._first_slot
        for (batch, shadow), items in alike.items():
            extent, size = batch.mesh.extent, batch.mesh.palette.size * batch.is_posed
            if batch.is_posed:
                posed.append(batch.mesh.palette.slots(_stacked([item.pose for item in items if item.pose])))
                extent = batch.mesh.extent_in(posed[-1])
            transforms = np.array([item.transform for item in items])
            looks = np.array(
                [(*item.tint, item.flash, first_slot + n * size) for n, item in enumerate(items)], np.float32
            )
            claim = self._claim(frame, batch, len(items), shadow)
            kernels.place_models(transforms, looks, extent, *claim)
            first_slot += len(items) * size
        if posed:
            self._poses.write(self._first_slot, np.concatenate(posed, axis=None))

    def _fit_poses(self, slots: int) -> None:
        if slots > self._slot_count:
            first = self._poses.reserve(2 * slots)
            if self._slot_count:
                self._poses.remove(self._first_slot)
            self._first_slot, self._slot_count = first, 2 * slots

    def _batch(
        self, frame: Frame, asset: Asset[Model], material: Material, posed: bool, is_still: bool = False
    ) -> Batch:
        asset.value  # noqa: B018 - refuses a released handle
        key = asset.key, material, not material.constants, posed, is_still
        if batch := self._batch_of.get(key):
            return batch
        model = self._copy_of(frame, asset, material)
        posed = posed and not model.posable.is_empty
        batch = Batch(len(self._batches), model, model.posable if posed else model.still, posed, material, is_still)
        self._batches.append(batch)
        self._batch_of[key] = batch
        if len(self._run_of) < (buckets := len(self._batches) * KINDS * LEVELS):
            self._run_of = np.full(2 * buckets, -1, np.int32)
        return batch

    def _claim(self, frame: Frame, batch: Batch, count: int, shadow: bool) -> tuple[object, ...]:
        """Take the table's next rows, and return the arguments of the kernels' `_Claim`."""
        first, end = self._size, self._size + count
        if end > len(self._rows):
            old = self._rows, self._facts
            self._allocate(end + end // 2)
            self._rows[:first], self._facts[:first] = (table[:first] for table in old)
        self._size = end
        self._claims += 1
        role = NO_SHADOW if not shadow else STILL_SHADOW if batch.has_still_shadow else MOVING_SHADOW
        sway = float(abs(batch.material.sway) * self._gust)
        return self._rows, self._facts, first, sway, batch.number, role, frame.is_srgb

    def _allocate(self, size: int) -> None:
        self._rows, self._chosen = np.empty((size, ROW), np.float32), np.empty((size, ROW), np.float32)
        self._picks, self._runs = np.empty((size, RUN), np.int32), np.empty((size, RUN), np.int32)
        self._facts = np.empty((size, FACTS), np.float32)


def _stacked(poses: list[Pose]) -> Pose:
    if len(poses) == 1:
        return poses[0]
    return Pose(
        np.array([pose.translations for pose in poses]),
        np.array([pose.rotations for pose in poses]),
        np.array([pose.scales for pose in poses]),
        np.array([pose.weights for pose in poses]),
    )
