"""The bounds of a map's visible layers. Large tiles, offsets and objects may exceed its declared size."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from pyglm import glm

from engine.content.tiled.document import (
    Cells,
    ImageLayer,
    Layer,
    ObjectLayer,
    Tile,
    TiledMap,
    TiledObject,
    TileLayer,
    transform,
    translation,
)

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Wanted = Callable[[TiledObject], bool]


def painted_cells(tiled: TiledMap, wanted: Wanted) -> Cells | None:
    """Return the cells that painting would touch, on the map or off it. Layers that repeat for ever do not count."""
    boxes = _visible_boxes(tiled, Layer, wanted)
    return _enclosing_cells(boxes, tiled) if boxes else None


def framed_cells(tiled: TiledMap, wanted: Wanted) -> Cells | None:
    """Return the cells that a picture of the whole map must hold: those of its tiles, or with none, of its images.

    A tile object that only hangs over the edge of the tile layers moves nothing. One that stands beyond it counts.
    """
    tiles, objects = _visible_boxes(tiled, TileLayer, wanted), _visible_boxes(tiled, ObjectLayer, wanted)
    if tiles:
        left, top, right, bottom = _union(tiles)
        objects = [
            (x0, y0, x1, y1)
            for x0, y0, x1, y1 in objects
            if not (left <= round((x0 + x1) / 2, 4) <= right and top <= round((y0 + y1) / 2, 4) <= bottom)
        ]
    return _enclosing_cells(tiles + objects, tiled) if tiles or objects else painted_cells(tiled, wanted)


def tile_objects(layer: ObjectLayer, wanted: Wanted) -> Iterator[tuple[TiledObject, Tile, glm.dmat3]]:
    """Yield the objects in the order of painting, each with the matrix from its tile's image to the layer."""
    for thing in sorted(layer.objects, key=lambda thing: thing.y) if layer.sorted_by_y else layer.objects:
        if thing.tile is not None and thing.visible and wanted(thing):
            yield thing, thing.tile, thing.image_frame(thing.tile)


def bounds(matrix: glm.dmat3, size: tuple[int, ...]) -> Box:
    corners = [transform(matrix, x, y) for x in (0, size[0]) for y in (0, size[1])]
    xs, ys = [round(x, 6) for x, _ in corners], [round(y, 6) for _, y in corners]
    return min(xs), min(ys), max(xs), max(ys)


def _visible_boxes(tiled: TiledMap, kind: type[Layer], wanted: Wanted) -> list[Box]:
    layers = (layer for layer in tiled.layers if layer.visible and isinstance(layer, kind))
    return [box for layer in layers for box in _boxes(layer, tiled.tile_size, wanted)]


def _union(boxes: list[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def _enclosing_cells(boxes: list[Box], tiled: TiledMap) -> Cells:
    left, top, right, bottom = np.round(np.divide(_union(boxes), tiled.tile_size * 2), 6).tolist()
    left, top = math.floor(left), math.floor(top)
    return left, top, max(math.ceil(right), left + 1), max(math.ceil(bottom), top + 1)


def _boxes(layer: Layer, cell: tuple[int, int], wanted: Wanted) -> Iterator[Box]:
    """Yield boxes that together just enclose what a layer paints, in the map's pixels."""
    to_map = translation(*layer.offset)
    if isinstance(layer, ImageLayer) and not any(layer.repeats):
        yield bounds(to_map, layer.pixels.shape[1::-1])
    elif isinstance(layer, ObjectLayer):
        yield from (bounds(to_map * matrix, tile.size) for _, tile, matrix in tile_objects(layer, wanted))
    elif isinstance(layer, TileLayer):
        boxes = {gid: bounds(to_map * tile.in_cell(gid, cell), tile.size) for gid, tile in layer.tiles.items()}
        if len(alike := set(boxes.values())) == 1:  # as in nearly every layer
            last_row, last_column = layer.row + layer.gids.shape[0] - 1, layer.column + layer.gids.shape[1] - 1
            spans = [(alike.pop(), (np.array([layer.row, last_row]), np.array([layer.column, last_column])))]
        else:
            spans = [(box, layer.cells_with(gid)) for gid, box in boxes.items()]
        for (left, top, right, bottom), (rows, columns) in spans:
            x, y = columns * cell[0], rows * cell[1]
            yield x.min() + left, y.min() + top, x.max() + right, y.max() + bottom
