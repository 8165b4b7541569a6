"""Gathers a frame's models and crowds into one table of instances, so that culling them is a few array operations."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from engine.content.assets import Asset
from engine.content.model import Model
from engine.render.arrays import Floats, Ints
from engine.render.draw_list import CrowdItem, ModelItem
from engine.render.gpu.model import INSTANCE_WIDTHS, GpuMesh, GpuModel
from engine.render.gpu.textures import SlotTable
from engine.render.material import Material
from engine.render.passes.culling import spheres_inside
from engine.render.passes.frame import FINE_TRIANGLE, Frame
from engine.world.animation import Pose

# The table has a column for each instance, since NumPy is fastest along rows. These are its rows.
_WORLD, _TINT, _FLASH, _POSE = slice(0, 12), slice(12, 16), 16, 17
_ALPHA = 15
_ROWS = sum(INSTANCE_WIDTHS.values())
_MOST_SORTED = 2048

# What sets an instance apart from the rest of its batch.
_MIRRORED, _FADING, _COARSE, _KINDS = 1, 2, 4, 8


@dataclass(frozen=True, slots=True)
class Batch:
    """Instances that can be drawn together."""

    model: GpuModel
    mesh: GpuMesh
    poses: SlotTable | None
    material: Material
    shadow: bool


@dataclass(frozen=True, slots=True)
class Run:
    """The selected instances of one batch that need the same shader and states."""

    batch: Batch
    kind: int
    first: int
    count: int

    @property
    def is_mirrored(self) -> bool:
        return bool(self.kind & _MIRRORED)

    @property
    def is_fading(self) -> bool:
        return bool(self.kind & _FADING)

    @property
    def is_fine(self) -> bool:
        return not self.kind & _COARSE


class _Claim(NamedTuple):
    """Neighbouring columns of the table that belong to one batch."""

    length: int
    group: int
    extent: tuple[float, ...]  # centre, radius and largest triangle, as the model has them


class Instances:
    def __init__(self, frame: Frame, copy_of: Callable[[Asset[Model], Material], GpuModel], poses: SlotTable) -> None:
        """Single models are posed now, into `poses`."""
        draw = frame.draw
        count = len(draw.models) + sum(len(crowd.positions) for crowd in draw.crowds)
        self._frame = frame
        self._batches: dict[Batch, int] = {}
        self._table = np.zeros((_ROWS, count), np.float32)
        self._claims: list[_Claim] = []
        self._filled = 0
        self._poses: list[Floats] = []
        self._pose_slots = 0

        alike: dict[Any, list[ModelItem]] = defaultdict(list)
        for item in draw.models:
            alike[copy_of(item.asset, item.material), item.pose is not None, item.material, item.shadow].append(item)
        for (model, *_), items in alike.items():
            self._add_models(model, items, poses)
        for crowd in draw.crowds:
            self._add_crowd(copy_of(crowd.asset, crowd.material), crowd)
        if draw.crowds:
            _stand(draw.crowds, self._table[:, len(draw.models) :])
        if self._poses:
            poses.write(np.concatenate(self._poses))
        self._decode_tints()
        self._measure()

    def select(self, planes: Floats, *, smallest: float = 0.0, nearest_first: bool = False) -> tuple[Floats, list[Run]]:
        """Return a row for each instance that touches the volume, and the runs that these rows form.

        Those whose radius is under `smallest` times their depth are left out. `nearest_first` lets the depth test spare
        hidden pixels, and is obeyed while sorting is cheap.
        """
        wanted = spheres_inside(planes, self._centres, self._radii)
        chosen = np.flatnonzero(wanted & (self._radii >= smallest * self._depths) if smallest else wanted)
        is_everything = False
        if nearest_first and len(chosen) <= _MOST_SORTED:
            chosen = chosen[np.lexsort((self._depths[chosen], self._groups[chosen]))]
        elif self._is_in_order:
            is_everything = len(chosen) == self._filled
        else:
            chosen = chosen[np.argsort(self._groups[chosen], kind="stable")]
        rows = (self._table if is_everything else self._table.take(chosen, axis=1)).T

        batches, groups = list(self._batches), self._groups[chosen]
        runs = []
        for first, end in stretches(groups):
            group = int(groups[first])
            runs.append(Run(batches[group // _KINDS], group % _KINDS, first, end - first))
        return rows, runs

    def _add_models(self, model: GpuModel, items: list[ModelItem], table: SlotTable) -> None:
        poses = [item.pose for item in items if item.pose is not None]
        mesh = model.posable if poses else model.still
        sphere, first_slots = mesh.sphere, np.zeros(1, np.intp)
        if poses and mesh.spans:
            slots = mesh.palette.slots(_stacked(poses))
            sphere = mesh.sphere_around(slots)
            first_slots = self._pose_slots + np.arange(len(poses)) * mesh.palette.size
            self._poses.append(slots.reshape(-1, 3, 4))
            self._pose_slots += len(self._poses[-1])

        batch = Batch(model, mesh, table if poses else None, items[0].material, items[0].shadow)
        columns = self._claim(batch, len(items), sphere)
        columns[_WORLD] = np.array([item.transform for item in items]).reshape(-1, 16)[:, :12].T
        columns[_TINT] = np.array([item.tint for item in items]).T
        columns[_FLASH] = [item.flash for item in items]
        columns[_POSE] = first_slots

    def _add_crowd(self, model: GpuModel, crowd: CrowdItem) -> None:
        count = len(crowd.positions)
        if crowd.clips is None or not model.model.clips or not model.posable.spans:
            batch = Batch(model, model.still, None, crowd.material, crowd.shadow)
            columns = self._claim(batch, count, model.still.sphere)
        else:
            batch = Batch(model, model.posable, model.baked.table, crowd.material, crowd.shadow)
            columns = self._claim(batch, count, model.baked.sphere)
            columns[_POSE] = model.baked.first_slots(crowd.clips, crowd.times)
        columns[_TINT] = crowd.tints.reshape(-1, 4).T
        columns[_FLASH] = crowd.flashes

    def _claim(self, batch: Batch, count: int, sphere: Floats) -> Floats:
        """Return the table's next `count` columns."""
        x, y, z, radius = sphere.tolist()
        if batch.material.sway:
            gust = 1.2 * math.hypot(*self._frame.environment.wind)  # the most that Gust in frame.hlsli gives
            radius += abs(batch.material.sway) * gust * (abs(y) + radius)
        triangle = batch.mesh.largest_triangle if self._frame.preset.thrifty else 0
        group = self._batches.setdefault(batch, len(self._batches)) * _KINDS
        self._claims.append(_Claim(count, group, (x, y, z, radius, triangle)))
        self._filled += count
        return self._table[:, self._filled - count : self._filled]

    def _decode_tints(self) -> None:
        tints = self._table[_TINT]
        tinted = np.flatnonzero((tints[:3] != 1).any(axis=0))
        tints[:, tinted] = self._frame.linear(tints.take(tinted, axis=1).T).T

    def _measure(self) -> None:
        """Put each instance's sphere in the world, and note which ones cannot be drawn with the rest of their batch."""
        lengths = [claim.length for claim in self._claims]
        self._groups = np.array([claim.group for claim in self._claims], np.intp).repeat(lengths)
        extents = np.array([claim.extent for claim in self._claims], np.float32).reshape(-1, 5).T
        *centre, radii, triangles = extents.repeat(lengths, axis=1)

        x, y, z, origin = self._table[_WORLD].reshape(3, 4, -1).transpose(1, 0, 2)
        self._centres = origin + x * centre[0] + y * centre[1] + z * centre[2]
        self._depths = self._frame.depths(self._centres)
        squares = np.square(self._table[_WORLD]).reshape(3, 4, -1)[:, :3].sum(axis=0)
        scales = np.sqrt(squares.max(axis=0))
        self._radii = radii * scales

        volume = x[0] * (y[1] * z[2] - y[2] * z[1]) + x[1] * (y[2] * z[0] - y[0] * z[2])
        volume += x[2] * (y[0] * z[1] - y[1] * z[0])
        self._groups[volume < 0] += _MIRRORED
        self._groups[self._table[_ALPHA] < 1] += _FADING
        self._groups[triangles * scales > FINE_TRIANGLE] += _COARSE
        self._is_in_order = bool((self._groups[1:] >= self._groups[:-1]).all())


def _stand(crowds: list[CrowdItem], columns: Floats) -> None:
    """Write the matrices of all crowds at once, since a map's props are many crowds of a few members each."""
    sine, cosine = np.concatenate([crowd.facings.T for crowd in crowds], axis=1)
    across, up, along = np.concatenate([crowd.scales.T for crowd in crowds], axis=1)
    columns[0], columns[2] = cosine * across, sine * along
    columns[5] = up
    columns[8], columns[10] = -sine * across, cosine * along
    np.concatenate([crowd.positions.T for crowd in crowds], axis=1, out=columns[3:12:4])


def stretches(values: Ints) -> Iterator[tuple[int, int]]:
    """Yield where each stretch of equal values begins and ends."""
    if len(values):
        yield from pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)])


def _stacked(poses: list[Pose]) -> Pose:
    return Pose(
        np.array([pose.translations for pose in poses]),
        np.array([pose.rotations for pose in poses]),
        np.array([pose.scales for pose in poses]),
        np.array([pose.weights for pose in poses]),
    )
