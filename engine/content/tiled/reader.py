"""Turns a map's file into a `TiledMap`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.base.errors import ContentError, log
from engine.base.limits import MAP_CELLS, MAP_LAYER_CELLS, MAP_LAYERS, MAP_PLACED, MAP_SIDE, MAP_TILES, Budget
from engine.content.search_path import Source
from engine.content.tiled import cells, schema
from engine.content.tiled.document import ID_MASK, ImageLayer, Layer, ObjectLayer, TiledMap, TileLayer
from engine.content.tiled.files import read_file
from engine.content.tiled.library import Library, place_of
from engine.content.tiled.properties import read_color, read_properties

_TOP = Layer(name="", properties={}, visible=True, tint=(1, 1, 1, 1), mode="normal", offset=(0, 0))


def read_map(source: Source) -> TiledMap:
    budget = Budget(source.path)
    entry = read_file(source, schema.Map, budget)
    if entry.orientation != "orthogonal":
        remedy = "only orthogonal maps can be used, so set Orientation to Orthogonal under Map > Map Properties"
        raise ContentError(source.path, f"the map's orientation is {entry.orientation}; {remedy}")
    if not entry.infinite:
        check_size(entry.width, entry.height, source.path)

    layers = tuple(_LayerReader(entry, source, budget).read(entry.layers, _TOP))
    area = 0, 0, entry.width, entry.height
    if entry.infinite:
        tiled = cells.span([(layer.gids, layer.column, layer.row) for layer in layers if isinstance(layer, TileLayer)])
        area = tiled if tiled[2] > tiled[0] else (0, 0, max(entry.width, 1), max(entry.height, 1))
        check_size(area[2] - area[0], area[3] - area[1], source.path)
    elif not (entry.width and entry.height):
        raise ContentError(source.path, f"the map is {entry.width} x {entry.height} tiles; make it 1 x 1 at least")

    tiled_map = TiledMap(
        source=source,
        cells=area,
        declared_rows=entry.height,
        tile_size=(entry.tilewidth, entry.tileheight),
        render_order=entry.renderorder,
        background=read_color(entry.backgroundcolor, source, "the background"),
        properties=read_properties(entry, source, "the map"),
        layers=layers,
    )
    counts = Counter(thing.id for thing in tiled_map.objects if thing.id)
    if repeated := [str(number) for number, count in counts.items() if count > 1]:
        ids = ", ".join(repeated[:10]) + ", ..." * (len(repeated) > 10)
        log.warning("%s: several objects have the id %s; a reference finds the first of them", source.path, ids)
    return tiled_map


def check_size(columns: int, rows: int, path: Path) -> None:
    MAP_CELLS.check(columns * rows, path)
    MAP_SIDE.check(max(columns, rows), path)


class _LayerReader:
    def __init__(self, entry: schema.Map, source: Source, budget: Budget) -> None:
        self._map = entry
        self._source = source
        self._budget = budget
        self._library = Library(budget)
        self._reserve()
        self._find_tile = self._library.tiles(entry.tilesets, source)

    def _reserve(self) -> None:
        """Count all that the layers and tilesets claim, before any of it is unpacked."""
        for entry in _every_layer(self._map.layers):
            self._budget.spend(1, MAP_LAYERS)
            if entry.type == "imagelayer" and entry.image:
                self._library.images.reserve(self._source, entry.image, entry.transparentcolor)
            for chunk in self._chunks(entry) if entry.type == "tilelayer" else ():
                check_size(chunk.width, chunk.height, self._source.path)
                self._budget.spend(chunk.width * chunk.height, MAP_LAYER_CELLS)
        self._library.reserve_images(self._map.tilesets, self._source)

    def read(self, entries: Iterable[schema.Layer], group: Layer) -> Iterator[Layer]:
        for entry in entries:
            place = place_of(entry, f"layer {entry.name!r}")
            common = self._common(entry, group, place)
            if entry.type == "group":
                yield from self.read(entry.layers, Layer(**common))
            elif entry.type == "tilelayer":
                yield self._tile_layer(entry, common, place)
            elif entry.type == "objectgroup":
                objects = tuple(self._library.object(thing, self._source, self._find_tile) for thing in entry.objects)
                yield ObjectLayer(objects, entry.draworder != "index", **common)
            elif entry.type != "imagelayer":
                log.warning("%s: %s: its type %r is unknown, so it is left out", self._source.path, place, entry.type)
            elif entry.image:
                pixels = self._library.image(self._source, entry.image, entry.transparentcolor, place)
                yield ImageLayer(pixels, (entry.repeatx, entry.repeaty), **common)

    def _common(self, entry: schema.Layer, group: Layer, place: str) -> dict[str, Any]:
        self._library.inherit(group.properties)
        red, green, blue, alpha = read_color(entry.tintcolor, self._source, place) or (1, 1, 1, 1)
        own_tint = red, green, blue, alpha * min(max(entry.opacity, 0), 1)
        # Before Tiled 0.15, an image layer's x and y were its offset.
        x, y = (entry.x, entry.y) if entry.type == "imagelayer" else (0, 0)
        return {
            "name": entry.name,
            "properties": {**group.properties, **read_properties(entry, self._source, place)},
            "visible": group.visible and entry.visible,
            "tint": tuple(outer * own for outer, own in zip(group.tint, own_tint, strict=True)),
            "mode": group.mode if entry.mode == "normal" else entry.mode,
            "offset": (group.offset[0] + (entry.offsetx or x), group.offset[1] + (entry.offsety or y)),
        }

    def _tile_layer(self, entry: schema.Layer, common: dict[str, Any], place: str) -> TileLayer:
        try:
            pieces = [self._piece(chunk, entry) for chunk in self._chunks(entry)]
        except cells.CellError as error:
            raise ContentError(
                self._source.path, f"{place}: {error}; mend it, or save the map again in Tiled"
            ) from None

        left, top, right, bottom = cells.span(pieces)
        if len(pieces) == 1:
            gids = pieces[0][0]
        else:
            check_size(right - left, bottom - top, self._source.path)
            between = (right - left) * (bottom - top) - sum(piece.size for piece, _, _ in pieces)
            self._budget.spend(max(between, 0), MAP_LAYER_CELLS)
            gids = np.zeros((bottom - top, right - left), dtype=np.uint32)
            for piece, x, y in pieces:
                gids[y - top : y - top + piece.shape[0], x - left : x - left + piece.shape[1]] = piece

        tiles = {}
        distinct, counts = np.unique(gids[gids != 0], return_counts=True)
        self._budget.spend(len(distinct), MAP_TILES)
        for gid, count in zip(distinct.tolist(), counts.tolist(), strict=True):
            if (tile := self._find_tile(gid)) is None:
                row, column = np.argwhere(gids == gid)[0] + (top, left)
                problem = f"{place}, column {column}, row {row}: no tileset has the tile {gid & ID_MASK}"
                raise ContentError(self._source.path, f"{problem}; paint that cell again, or restore the tileset")
            self._library.inherit(common["properties"], tile.properties, list(tile.shapes))
            has_model = "model" in tile.properties or "model" in common["properties"]
            self._budget.spend(count * (len(tile.shapes) + has_model), MAP_PLACED)
            tiles[gid] = tile
        return TileLayer(gids, left, top, tiles, **common)

    def _chunks(self, entry: schema.Layer) -> list[schema.Chunk]:
        is_blank = not (entry.data.strip() if isinstance(entry.data, str) else entry.data)
        if entry.chunks is not None or (self._map.infinite and is_blank):
            return entry.chunks or []
        width = self._map.width if entry.width is None else entry.width
        height = self._map.height if entry.height is None else entry.height
        return [schema.Chunk(int(entry.x), int(entry.y), width, height, entry.data or [])]

    def _piece(self, chunk: schema.Chunk, entry: schema.Layer) -> tuple[cells.Gids, int, int]:
        gids = cells.decode(chunk, entry)
        gids[gids & ID_MASK == 0] = 0  # an empty cell may carry flips
        return cells.trim(gids, chunk.x, chunk.y)


def _every_layer(entries: Iterable[schema.Layer]) -> Iterator[schema.Layer]:
    for entry in entries:
        yield entry
        yield from _every_layer(entry.layers)
