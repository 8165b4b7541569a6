"""One map in use: its level, the assets that it holds, and all that is derived from them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import cos, sin
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.base.color import rgba
from engine.base.lifetime import Scope, Scopes
from engine.base.state import StateHash
from engine.managers.map.level import WALL_HEIGHT, Level, MapObject
from engine.render.crowds import Scenery
from engine.render.landscape import Water
from engine.world.collision import Blocks, Boxes, Part
from engine.world.collision.boxes import region_below
from engine.world.heightfield import HeightField
from engine.world.points import as_points
from engine.world.site import Site

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.managers.data import DataMgr
    from engine.render.draw_list import DrawList
    from engine.render.material import Material

_UNCLIMBABLE = 1000.0


class Stage:
    def __init__(self, level: Level, scopes: Scopes, data: DataMgr, holdings: Scope) -> None:
        """`holdings` takes the assets that are loaded for the level, and is closed by whoever made the stage."""
        self.level = level
        self.holdings = holdings
        self.ground = level.terrain.height_field
        self.water = None if level.water_level is None else Water(level.water_level, level.terrain)
        self.objects: dict[MapObject, None] = {}
        self._scopes = scopes
        self._data = data
        self._models: dict[str | Path, Asset[Model]] = {}
        for thing in level.objects:
            self.add(thing)

    def add(self, thing: MapObject) -> None:
        if thing.model is not None and thing.model not in self._models:
            with self._scopes.using(self.holdings):
                self._models[thing.model] = self._data.model(thing.model)
        self.objects[thing] = None
        self._outdate(thing)

    def remove(self, thing: MapObject) -> None:
        self.objects.pop(thing, None)
        self._outdate(thing)

    def _outdate(self, thing: MapObject) -> None:
        vars(self).pop("by_class", None)
        vars(self).pop("digest", None)
        if thing.solid:
            vars(self).pop("site", None)
        if thing.model is not None:
            vars(self).pop("_props", None)

    @cached_property
    def by_class(self) -> dict[str, list[MapObject]]:
        groups = defaultdict(list)
        for thing in self.objects:
            groups[thing.class_name].append(thing)
        return dict(groups)

    @cached_property
    def site(self) -> Site:
        parts = [*self._fixed_parts(), *(_part(thing) for thing in self.objects if thing.solid)]
        return Site(self.ground, parts, self.level.max_slope, self.level.path_cell)

    @cached_property
    def digest(self) -> str:
        """A recording hashes the state on every step, and the map seldom changes."""
        state, level = StateHash(), self.level
        state.add(level.bounds, level.max_slope, level.path_cell, self.ground.samples, self.site.obstacles.state)
        state.add(repr([(thing.name, thing.class_name, thing.shape) for thing in self.objects]))
        return state.hexdigest()

    def draw(self, draw: DrawList, ground_material: Material | None) -> None:
        draw.terrain(self.level.terrain, ground_material)
        if self.water is not None:
            draw.water(self.water)
        draw.scenery(self._props)

    def _fixed_parts(self) -> Iterator[Part]:
        level = self.level
        if level.walls is not None:
            heights = level.walls * np.float32(WALL_HEIGHT) if level.walls.dtype == bool else level.walls
            for height in np.unique(heights[heights > 0]):
                yield Part(Boxes.cells(heights == height, level.bounds), float(height), Blocks.ALL)
        if level.water_level is not None and (bed := level.water_level - level.wade_depth) > self.ground.lowest:
            yield Part(region_below(self.ground.samples, bed, level.bounds), _UNCLIMBABLE, Blocks.WALKING)

    @cached_property
    def _props(self) -> Scenery:
        groups = defaultdict(list)
        for thing in self.objects:
            if thing.model is not None:
                groups[thing.model, thing.material].append(thing)
        scenery = Scenery()
        for (model, material), things in groups.items():
            positions, facings, scales, tints = _batch(things, self.ground)
            scenery.add(self._models[model], positions, facings, scales=scales, tints=tints, material=material)
        return scenery


class _Props(NamedTuple):
    positions: Floats
    facings: Floats
    scales: Floats
    tints: Floats


def _batch(things: Sequence[MapObject], ground: HeightField) -> _Props:
    places = [as_points((0, 0) if thing.copies is None else thing.copies) + thing.shape.center for thing in things]
    xz = np.concatenate(places)

    def per_copy(values: list[object]) -> Floats:
        return np.repeat(np.array(values, dtype=np.float32), [len(copies) for copies in places], axis=0)

    y = ground.heights(xz) + per_copy([thing.lift for thing in things])
    return _Props(
        np.insert(xz, 1, y, axis=1).astype(np.float32),
        per_copy([(sin(thing.yaw), cos(thing.yaw)) for thing in things]),
        per_copy([thing.scale for thing in things]),
        per_copy([rgba(thing.tint) for thing in things]),
    )


def _part(thing: MapObject) -> Part:
    boxes = thing.shape.boxes
    blocks = Blocks.WALKING | Blocks.RAYS * thing.blocks_rays | Blocks.CAMERA * thing.blocks_camera
    return Part(boxes if thing.copies is None else boxes.repeated(as_points(thing.copies)), thing.height, blocks)
