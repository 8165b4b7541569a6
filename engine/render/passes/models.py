"""Draws models and crowds: culled, instanced, with the solid parts first and the translucent ones from the back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.content.assets import Asset
from engine.content.model import Model
from engine.d3d import Buffer, Cull, Topology
from engine.render.gpu.model import GpuModel
from engine.render.gpu.ownership import Holder
from engine.render.gpu.vertices import Stream
from engine.render.material import Material
from engine.render.passes.brushes import Brush, Brushes, Stroke
from engine.render.passes.frame import Frame
from engine.render.passes.instance_kernels import WORLD
from engine.render.passes.instances import Bucket, Instances, Sight
from engine.render.passes.painter import Painter

_MOST_SORTED_DRAWS = 512  # past this, translucent instances are sorted only among their own kind
_PORTION = 3 * 12_000  # indices
_BACKDROP = 50_000  # millimetres; what lies farther away is more often hidden by the ground than hides it

Call = tuple[Stroke, int, int]
"""A stroke, how many instances it draws, and the first one."""


class Layers(NamedTuple):
    """What the camera sees of the models, in the three layers between which other things are drawn."""

    rows: Floats
    near: dict[int, list[Call]]
    far: dict[int, list[Call]]
    translucent: list[tuple[Stroke, range]]


class ModelPass(Holder):
    def __init__(self, painter: Painter) -> None:
        super().__init__(painter.device)
        self.instances = Instances(self._copy_of, painter.arenas.poses)
        self._painter = painter
        self._seen = self.own(Stream(self.device, "instances"))
        self._casters = self.own(Stream(self.device, "shadow casters"))
        self._translucent = self.own(Stream(self.device, "translucent instances"))
        self._buffer: Buffer | None = None
        self._copies_edition = painter.copies.edition
        self._brushes = Brushes(painter)
        self._brushes_suit: object = None

    def gather(self, frame: Frame) -> None:
        painter = self._painter
        if self._copies_edition != painter.copies.edition:
            self._copies_edition = painter.copies.edition
            self.instances.forget()
        self.instances.gather(frame)
        if (suit := (frame.style, self.instances.edition, painter.shaders.edition)) != self._brushes_suit:
            self._brushes, self._brushes_suit = Brushes(painter), suit

    def draw_shadows(self, frame: Frame, sight: Sight) -> None:
        rows, runs = self.instances.select(frame, sight)
        known, calls = self._brushes.cast, defaultdict(list)
        for _, bucket, count, first in runs:
            strokes = known[bucket] if bucket in known else self._learn(frame, bucket, known, self._brushes.for_sun)
            for stroke in strokes:
                calls[stroke.brush].append((stroke, count, first))
        if calls:
            self._buffer = self._casters.write(rows)
            self.draw_solid(frame, calls)

    def look(self, frame: Frame) -> Layers:
        """Choose what the camera sees. Draw no shadows between this and `draw_translucent`."""
        sight = Sight(frame.planes, frame.width_of(frame.preset.model_error))
        rows, runs = self.instances.select(frame, sight, nearest_first=True)
        layers, known, calls = Layers(rows, {}, {}, []), self._brushes.seen, dict[int, list[Call]]()
        for depth, bucket, count, first in runs:
            strokes = known[bucket] if bucket in known else self._learn(frame, bucket, known, self._brushes.for_camera)
            for stroke in strokes:
                if (number := stroke.brush) not in calls:
                    if (brush := self._brushes.all[number]).is_fading or not brush.is_solid:
                        layers.translucent.append((stroke, range(first, first + count)))
                        continue
                    calls[number] = (layers.near if depth < _BACKDROP else layers.far)[number] = []
                calls[number].append((stroke, count, first))
        if calls:
            self._buffer = self._seen.write(rows)
        return layers

    def draw_solid(self, frame: Frame, calls: dict[int, list[Call]]) -> None:
        states = None
        for number, its_calls in calls.items():
            brush = self._brushes.all[number]
            if states != (brush.cull, brush.mirrored):
                self._painter.set_states(cull=brush.cull, mirrored=brush.mirrored)
            states = None if brush.material.shader else (brush.cull, brush.mirrored)  # a game's passes may set any
            if self._painter.rasteriser_waits:
                for portion in _portions(its_calls):
                    self._paint(frame, brush, portion)
                    self._painter.let_rasteriser_begin()
            else:
                self._paint(frame, brush, its_calls)

    def draw_translucent(self, frame: Frame, layers: Layers) -> None:
        if not layers.translucent:
            return
        strokes, members = zip(*layers.translucent, strict=True)
        rows = layers.rows[np.concatenate([np.arange(each.start, each.stop) for each in members])]
        kinds = np.repeat(np.arange(len(strokes)), [len(each) for each in members])
        centres = np.array([(*stroke.centre, 1) for stroke in strokes], np.float32)[kinds]
        nearness = -np.einsum("nij,nj->ni", rows[:, WORLD].reshape(-1, 3, 4), centres) @ frame.axes[2, :3]
        order = np.argsort(nearness, kind="stable")
        if np.count_nonzero(np.diff(kinds[order])) > max(_MOST_SORTED_DRAWS, len(strokes)):
            order = np.lexsort((nearness, kinds))

        self._buffer, kinds = self._translucent.write(rows[order]), kinds[order]
        for first, end in _stretches(kinds):
            stroke = strokes[kinds[first]]
            brush = self._brushes.all[stroke.brush]
            # The inside of a glass must be drawn before its outside, which blends over it.
            is_glass = brush.cull is Cull.NONE and brush.alpha == "blend" and brush.topology is Topology.TRIANGLE_LIST
            for cull in (Cull.FRONT, Cull.BACK) if is_glass else (brush.cull,):
                self._painter.set_states(blend=True, write_depth=brush.is_solid, cull=cull, mirrored=brush.mirrored)
                self._paint(frame, brush, [(stroke, end - first, first)])

    def _learn(
        self, frame: Frame, bucket: int, known: dict[int, list[Stroke]], find: Callable[[Frame, Bucket], list[Stroke]]
    ) -> list[Stroke]:
        known[bucket] = find(frame, self.instances.bucket(bucket))
        return known[bucket]

    def _paint(self, frame: Frame, brush: Brush, calls: list[Call]) -> None:
        painter, arena = self._painter, brush.arena
        variant = painter.variant(brush.material, brush.macros, brush.stock)
        variant.offer_lasting(brush.look.values)
        painter.assign(frame, variant, brush.material)
        if brush.is_posed:
            variant.offer({"Poses": painter.arenas.poses.texture})
        if brush.morphs is not None:
            variant.offer({"MorphOffsets": brush.morphs.texture})
        if brush.sway or brush.material.dissolve:
            variant.offer({"Sway": brush.sway, "DissolveWithin": brush.material.dissolve})
        painter.set_input(arena.layout, [arena.vertices.buffer, self._buffer], arena.indices.buffer, brush.topology)
        context = painter.context
        for _ in variant.passes(brush.technique):
            for stroke, count, first in calls:
                context.label = stroke.label
                context.draw_indexed_instanced(stroke.length, count, stroke.first, 0, first)

    def _copy_of(self, frame: Frame, asset: Asset[Model], material: Material) -> GpuModel:
        # A game's shader may sample the textures itself, its constants replace factors, and unlit colours are exact.
        is_plain = material.shader is None and not material.constants and material.lighting != "unlit"
        make = partial(GpuModel, self._painter.arenas, asset, frame.preset, srgb=frame.is_srgb, repaint=is_plain)
        return self._painter.copies.of_asset(asset, ("model", is_plain), make)


def _portions(calls: list[Call]) -> Iterator[list[Call]]:
    """Deal the instances out, in their order, so that each portion has about the same number of triangles."""
    portion, room = [], _PORTION
    for stroke, count, first in calls:
        while count:
            taken = min(count, room // stroke.length + 1)
            portion.append((stroke, taken, first))
            count, first, room = count - taken, first + taken, room - taken * stroke.length
            if room < 0:
                yield portion
                portion, room = [], _PORTION
    if portion:
        yield portion


def _stretches(values: Ints) -> Iterator[tuple[int, int]]:
    """Yield where each stretch of equal values begins and ends."""
    yield from pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)])
