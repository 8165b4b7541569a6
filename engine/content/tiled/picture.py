"""Composites a map's visible layers into one image."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image as Pillow
from pyglm import glm

from engine.base.limits import MAP_PAINT, Budget
from engine.content.image import Image
from engine.content.tiled.blending import blend
from engine.content.tiled.document import (
    Cells,
    ImageLayer,
    Layer,
    ObjectLayer,
    Pixels,
    Rgba,
    Tile,
    TiledMap,
    TileLayer,
    scaling,
    transform,
    translation,
)
from engine.content.tiled.extent import Box, Wanted, bounds, tile_objects

MOST_PIXELS = 4096
"""On one side of the picture. A larger map is painted with smaller tiles."""

_MOST_SINGLE_TILES = 250_000
# In pixels of plain painting that take as long.
_COST_OF_A_STAMP = 4000
_COST_OF_BLENDING = 16


def paint(tiled: TiledMap, cells: Cells, wanted: Wanted) -> Image | None:
    """Paint the part of the map within `cells`, with the tile objects that are `wanted`. None means a blank."""
    compositor = _Compositor(tiled, cells, wanted)
    layers, budget = list(filter(compositor.shows, tiled.layers)), Budget(tiled.source.path)
    for layer in layers:
        for cost in compositor.costs(layer):
            budget.spend(math.ceil(cost), MAP_PAINT)
    picture = None
    for layer in layers:
        picture = picture or Pillow.new("RGBA", compositor.size)
        if layer.mode == "normal":
            compositor.paint(layer, picture)
        else:
            compositor.paint(layer, alone := Pillow.new("RGBA", compositor.size))
            picture = Pillow.fromarray(blend(np.asarray(picture), np.asarray(alone), layer.mode))
    if picture is None:
        return None
    size = min(picture.width, MOST_PIXELS), min(picture.height, MOST_PIXELS)
    return Image.from_pixels(np.asarray(picture.resize(size, Pillow.Resampling.BOX)))


class _Compositor:
    def __init__(self, tiled: TiledMap, cells: Cells, wanted: Wanted) -> None:
        self._tiled = tiled
        self._cells = cells
        self._wanted = wanted
        (width, height), columns, rows = tiled.tile_size, cells[2] - cells[0], cells[3] - cells[1]
        self._cell = min(width, max(MOST_PIXELS // columns, 1)), min(height, max(MOST_PIXELS // rows, 1))
        self._shrink = scaling(self._cell[0] / width, self._cell[1] / height)
        self._from_map = self._shrink * translation(-cells[0] * width, -cells[1] * height)
        self.size = columns * self._cell[0], rows * self._cell[1]

    def shows(self, layer: Layer) -> bool:
        if isinstance(layer, ObjectLayer):
            return layer.visible and any(tile_objects(layer, self._wanted))
        return layer.visible and bool(not isinstance(layer, TileLayer) or layer.tiles)

    def costs(self, layer: Layer) -> Iterator[float]:
        """The pixels that `paint` would read and write."""
        whole = self.size[0] * self.size[1]
        if layer.mode != "normal":
            yield whole * _COST_OF_BLENDING
        if isinstance(layer, ImageLayer):
            yield layer.pixels.size // 4 + whole
        elif isinstance(layer, ObjectLayer):
            for _, tile, matrix in tile_objects(layer, self._wanted):
                yield self._blit_cost(tile, self._shrink * matrix)
        elif isinstance(layer, TileLayer):
            matrices = self._matrices(layer)
            one_by_one = self._paints_one_by_one(layer, matrices)
            yield 0 if one_by_one else min(layer.gids.size * self._cell[0] * self._cell[1], whole)
            for gid, tile in layer.tiles.items():
                stamps = len(layer.cells_with(gid)[0]) if one_by_one else 1
                yield stamps * self._blit_cost(tile, matrices[gid])

    def _blit_cost(self, tile: Tile, matrix: glm.dmat3) -> float:
        left, top, right, bottom = bounds(matrix, tile.size)
        return (
            _COST_OF_A_STAMP + tile.pixels.size // 4 + min(right - left, self.size[0]) * min(bottom - top, self.size[1])
        )

    def _matrices(self, layer: TileLayer) -> dict[int, glm.dmat3]:
        return {gid: self._shrink * tile.in_cell(gid, self._tiled.tile_size) for gid, tile in layer.tiles.items()}

    def _paints_one_by_one(self, layer: TileLayer, matrices: dict[int, glm.dmat3]) -> bool:
        spills = any(_spills(bounds(matrices[gid], tile.size), self._cell) for gid, tile in layer.tiles.items())
        return spills and bool(np.count_nonzero(layer.gids) <= _MOST_SINGLE_TILES)

    def paint(self, layer: Layer, picture: Pillow.Image) -> None:
        from_layer = self._from_map * translation(*layer.offset)
        if isinstance(layer, TileLayer):
            self._paint_tiles(layer, from_layer, picture)
        elif isinstance(layer, ImageLayer):
            _paint_image(layer, from_layer, picture)
        elif isinstance(layer, ObjectLayer):
            for thing, tile, matrix in tile_objects(layer, self._wanted):
                tint = (*layer.tint[:3], layer.tint[3] * thing.opacity)
                _blit(picture, _tinted(tile.pixels, tint), from_layer * matrix)

    def _paint_tiles(self, layer: TileLayer, from_layer: glm.dmat3, picture: Pillow.Image) -> None:
        size, (width, height) = self._tiled.tile_size, self._cell
        left, top = map(_nearest, transform(from_layer, layer.column * size[0], layer.row * size[1]))
        matrices = self._matrices(layer)
        if self._paints_one_by_one(layer, matrices):
            images = {gid: _tinted(tile.pixels, layer.tint) for gid, tile in layer.tiles.items()}
            for row, column in self._in_render_order(layer):
                gid = layer.gids.item(row, column)
                _blit(picture, images[gid], translation(left + column * width, top + row * height) * matrices[gid])
            return

        # No tile overlaps another, so the whole layer is one look-up in a palette of cells.
        first_row, first_column = max(-top // height, 0), max(-left // width, 0)
        seen = layer.gids[first_row:, first_column:][: picture.height // height + 1, : picture.width // width + 1]
        if not seen.size:
            return
        gids = np.unique(seen)
        palette = np.zeros((len(gids), height, width, 4), dtype=np.uint8)
        for index, gid in enumerate(gids.tolist()):
            if gid:
                cell = Pillow.new("RGBA", self._cell)
                _blit(cell, _tinted(layer.tiles[gid].pixels, layer.tint), matrices[gid])
                palette[index] = np.asarray(cell)
        cells = palette[np.searchsorted(gids, seen)].swapaxes(1, 2)
        image = Pillow.fromarray(cells.reshape(len(seen) * height, -1, 4))
        _alpha_composite(picture, image, left + first_column * width, top + first_row * height)

    def _in_render_order(self, layer: TileLayer) -> list[list[int]]:
        across, down = self._tiled.render_order.split("-")
        cells = np.argwhere(layer.gids)
        order = np.lexsort(
            (cells[:, 1] * (1 if across == "right" else -1), cells[:, 0] * (1 if down == "down" else -1))
        )
        return list(cells[order].tolist())


def _paint_image(layer: ImageLayer, from_layer: glm.dmat3, picture: Pillow.Image) -> None:
    image = _tinted(layer.pixels, layer.tint)
    if not any(layer.repeats):
        _blit(picture, image, from_layer)
        return
    lines = []
    for axis, repeats in enumerate(layer.repeats):  # which column, then which row, of the image each pixel shows
        line = np.floor((np.arange(picture.size[axis]) + 0.5 - from_layer[2, axis]) / from_layer[axis, axis])
        lines.append((line % image.size[axis] if repeats else line.clip(-1, image.size[axis])).astype(np.intp) + 1)
    bordered = np.pad(np.asarray(image), ((1, 1), (1, 1), (0, 0)))
    picture.alpha_composite(Pillow.fromarray(bordered[lines[1][:, None], lines[0]]))


def _spills(box: Box, cell: tuple[int, int]) -> bool:
    return box[0] < 0 or box[1] < 0 or box[2] > cell[0] or box[3] > cell[1]


def _tinted(pixels: Pixels, tint: Rgba) -> Pillow.Image:
    image = Pillow.fromarray(pixels)
    return (
        image
        if tint == (1, 1, 1, 1)
        else image.point([_nearest(level * part) for part in tint for level in range(256)])
    )


def _blit(picture: Pillow.Image, image: Pillow.Image, matrix: glm.dmat3) -> None:
    """Draw an image through an affine matrix: nearest when magnified, averaged when minified."""
    left, top, right, bottom = bounds(matrix, image.size)
    left, top = max(math.floor(left), 0), max(math.floor(top), 0)
    size = min(math.ceil(right), picture.width) - left, min(math.ceil(bottom), picture.height) - top
    if min(size) <= 0 or abs(glm.determinant(matrix)) < 1e-12:
        return
    scales = glm.length(matrix[0]), glm.length(matrix[1])
    width, height = (min(side, max(_nearest(side * scale), 1)) for side, scale in zip(image.size, scales, strict=True))
    if (width, height) != image.size:
        matrix = matrix * scaling(image.width / width, image.height / height)
        image = image.resize((width, height), Pillow.Resampling.BOX)
    back = glm.inverse(translation(-left, -top) * matrix)
    # Rounding drops the noise of floats, which depends on where on the map the picture begins.
    terms = [round(back[column, row], 7) for row in range(2) for column in range(3)]
    picture.alpha_composite(image.transform(size, Pillow.Transform.AFFINE, terms), (left, top))


def _alpha_composite(picture: Pillow.Image, image: Pillow.Image, left: int, top: int) -> None:
    if left < picture.width and top < picture.height:
        picture.alpha_composite(image, (max(left, 0), max(top, 0)), (max(-left, 0), max(-top, 0)))


def _nearest(value: float) -> int:
    """Unlike `round`, this treats all halves alike, so moving a map by whole pixels changes nothing else."""
    return math.floor(value + 0.500001)
