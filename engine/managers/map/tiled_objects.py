"""Finds the props, obstacles and other objects of a Tiled map, in metres."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.content import suffixes
from engine.content.tiled import FileReference, ObjectLayer, Tile, TiledMap, TiledObject, TileLayer
from engine.content.tiled.document import Cells, Properties, transform, translation
from engine.managers.map.level import ENGINE_CLASSES, MapObject
from engine.managers.map.tiled_settings import (
    ObjectSettings,
    asset_name,
    is_solid,
    read_settings,
    reference,
    with_asset_names,
)
from engine.render.arrays import WHITE
from engine.render.material import Material
from engine.world.collision import Shape

_WIDEST_TRUNK = 0.75  # a radius. The camera passes what is thinner, but could come to rest inside a boulder
_DEFAULT_SETTINGS = ObjectSettings()


class ObjectFinder:
    """`to_world` takes the map's pixels to x and z. `cells` is the part of the map that becomes the terrain."""

    def __init__(self, tiled: TiledMap, to_world: glm.dmat3, cells: Cells) -> None:
        self.objects: list[MapObject] = []
        self.walls: NDArray[np.float32] | None = None
        """Heights [z, x] of the solid tiles that simply fill their cells."""
        self._tiled = tiled
        self._to_world = to_world
        self._cells = cells
        self._materials: dict[float, Material] = {}
        self._models: dict[FileReference, str | Path] = {}

        for layer, thing in tiled.placed_objects():
            self.objects += self._from_object(layer, thing)
        for tiles in tiled.layers:
            if isinstance(tiles, TileLayer):
                for gid, tile in tiles.tiles.items():
                    self.objects += self._from_tile(tiles, gid, tile)

    def _from_object(self, layer: ObjectLayer, thing: TiledObject) -> Iterator[MapObject]:
        """Yield the object, and then the obstacles that were drawn on its tile."""
        properties, tile = thing.properties, thing.tile
        model = self._model(properties, thing.class_name)
        has_outlines = tile is not None and bool(tile.shapes)
        solid_by_default = model is not None or thing.class_name == "solid" or has_outlines
        solid = is_solid(properties, is_solid(layer.properties, solid_by_default))
        # The properties of other objects are the game's own, and may mean anything.
        engine_keys = (
            ("yaw",) if thing.kind == "point" else ("height",) if thing.class_name in ("trigger", "portal") else ()
        )
        ours = properties if model or solid else {name: properties[name] for name in engine_keys if name in properties}
        settings = self._settings(
            ours, thing.place, strict=model is not None or thing.class_name in ENGINE_CLASSES - {""}
        )

        from_layer = self._to_world * translation(*layer.offset)
        shape = _shape(thing, from_layer, settings)
        shown = model if thing.visible and layer.visible else None
        is_shaped = not shape.is_point or (shown is not None and is_solid(properties, False))  # if only by its model
        made = self._object(shape, settings, shown, solid and is_shaped and not has_outlines)
        yield replace(
            made, name=thing.name, class_name=thing.class_name, properties=with_asset_names(properties), id=thing.id
        )
        if tile is not None and solid:
            yield from self._outlines(tile, from_layer * thing.image_frame(tile), settings)

    def _from_tile(self, layer: TileLayer, gid: int, tile: Tile) -> Iterator[MapObject]:
        """Yield one object for all the cells that hold this tile, flipped in this way."""
        properties = {**layer.properties, **tile.properties}
        model = self._model(properties, tile.class_name) if layer.visible else None
        solid = is_solid(properties, bool(tile.shapes) or (model is not None and "radius" in properties))
        if model is None and not solid:
            return
        settings = self._settings(properties, f"a tile of layer {layer.name!r}", strict=model is not None)
        rows, columns = layer.cells_with(gid)

        width, height = self._tiled.tile_size
        cell = width * self._to_world[0, 0], height * self._to_world[1, 1]
        copies = np.stack([columns, rows], axis=1) * cell
        first_cell = self._to_world * translation(*layer.offset)
        image = first_cell * tile.in_cell(gid, (width, height))
        center = transform(first_cell, width / 2, height / 2)

        if model is not None:
            prop = self._object(Shape.point(center, _yaw(image) + math.radians(settings.yaw)), settings, model, False)
            yield replace(prop, copies=copies, properties=with_asset_names(properties))
        if not solid:
            return
        if tile.shapes:
            yield from (replace(outline, copies=copies) for outline in self._outlines(tile, image, settings))
        elif settings.radius:
            post = self._object(Shape.circle(center, settings.radius * settings.scale), settings, None, True)
            yield replace(post, copies=copies)
        elif any(layer.offset) or not settings.blocks_rays or settings.blocks_camera is False:
            yield replace(self._object(Shape.box(center, np.abs(cell)), settings, None, True), copies=copies)
        else:
            self._add_walls(columns, rows, settings.height * settings.scale)

    def _add_walls(self, columns: NDArray[np.intp], rows: NDArray[np.intp], height: float) -> None:
        left, top, right, bottom = self._cells
        if self.walls is None:
            self.walls = np.zeros((bottom - top, right - left), dtype=np.float32)
        inside = (columns >= left) & (columns < right) & (rows >= top) & (rows < bottom)
        places = bottom - 1 - rows[inside], columns[inside] - left
        self.walls[places] = np.maximum(self.walls[places], height)

    def _outlines(self, tile: Tile, image: glm.dmat3, settings: ObjectSettings) -> Iterator[MapObject]:
        shapes = (_shape(outline, image, _DEFAULT_SETTINGS) for outline in tile.shapes)
        return (self._object(shape, settings, None, True) for shape in shapes if not shape.is_point)

    def _object(self, shape: Shape, settings: ObjectSettings, model: str | Path | None, solid: bool) -> MapObject:
        if settings.sway and settings.sway not in self._materials:
            self._materials[settings.sway] = Material(sway=settings.sway)
        is_wall = settings.blocks_rays and not 0 < settings.radius * settings.scale < _WIDEST_TRUNK
        return MapObject(
            shape,
            class_name="tile",
            model=model,
            scale=settings.scale,
            lift=settings.lift,
            tint=settings.tint or WHITE,
            material=self._materials.get(settings.sway),
            solid=solid,
            height=settings.height * settings.scale,
            blocks_rays=settings.blocks_rays,
            blocks_camera=is_wall if settings.blocks_camera is None else settings.blocks_camera,
        )

    def _settings(self, properties: Properties, place: str, *, strict: bool) -> ObjectSettings:
        return read_settings(properties, ObjectSettings, self._tiled.source, place, strict=strict)

    def _model(self, properties: Properties, class_name: str) -> str | Path | None:
        file = reference(properties, "model", self._tiled.source) if _has_model(properties, class_name) else None
        if file is not None and file not in self._models:
            file.holder.check_reference(file.path)
            self._models[file] = asset_name(file)
        return None if file is None else self._models[file]


def is_painted(thing: TiledObject) -> bool:
    """Whether a tile object lies flat on the ground. If it has a model, its tile only marks it in the editor."""
    return not _has_model(thing.properties, thing.class_name)


def _has_model(properties: Properties, class_name: str) -> bool:
    value = properties.get("model")
    path = value.path if isinstance(value, FileReference) else value
    return isinstance(path, str) and bool(path) and (class_name == "prop" or path.lower().endswith(suffixes.MODELS))


def _shape(thing: TiledObject, matrix: glm.dmat3, settings: ObjectSettings) -> Shape:
    matrix = matrix * thing.frame
    yaw = _yaw(matrix) + math.radians(settings.yaw)
    if thing.kind == "point":
        return Shape.circle(transform(matrix, 0, 0), settings.radius * settings.scale, yaw)
    if thing.kind in ("polygon", "polyline"):
        points = [transform(matrix, *point) for point in thing.points]
        return Shape.polygon(points, yaw) if thing.kind == "polygon" else Shape.line(points, yaw)

    center = transform(matrix, thing.width / 2, thing.height / 2)
    width, depth = abs(thing.width) * glm.length(matrix[0]), abs(thing.height) * glm.length(matrix[1])
    if thing.kind == "ellipse":
        return Shape.ellipse(center, (width, depth), yaw)
    rounding = min(width, depth) if thing.kind == "capsule" else 0.0
    return Shape.box(center, (width - rounding, depth - rounding), yaw, radius=rounding / 2)


def _yaw(matrix: glm.dmat3) -> float:
    """Return the heading that the top of an image or object points to."""
    return math.atan2(-matrix[1, 0], -matrix[1, 1]) + 0.0  # never -0.0
