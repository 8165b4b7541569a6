"""A Tiled map with its tilesets, templates and groups resolved. Lengths are Tiled's: pixels, with y down."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.content.search_path import Source

Pixels = NDArray[np.uint8]
Rgba = tuple[float, float, float, float]
Properties = Mapping[str, Any]
Cells = tuple[int, int, int, int]
"""The first column and row, then those past the last."""

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
ID_MASK = (1 << 28) - 1  # the bit below the flips turns hexagons
_FEW_TILES = 64  # looking for each of so many is quicker than sorting the cells


@dataclass(frozen=True, slots=True)
class FileReference:
    """The value of a file property. The path is relative to the map, tileset or template that holds it."""

    holder: Source
    path: str


@dataclass(frozen=True, eq=False)
class Tile:
    pixels: Pixels
    class_name: str
    properties: Properties
    shapes: tuple[TiledObject, ...]
    """From the collision editor."""
    offset: tuple[float, float]
    anchor: tuple[float, float]
    """The point of a tile object that its position names, as shares of its width and height."""
    fills_cell: bool
    keeps_aspect: bool

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def in_cell(self, flips: int, cell: tuple[int, int]) -> glm.dmat3:
        """Return the matrix from the tile's image to a cell's space. A large tile grows up and to the right."""
        width, height = cell if self.fills_cell else self.size
        drawn_height = width if flips & FLIP_DIAGONAL else height
        return translation(0, cell[1] - drawn_height) * self.in_box(flips, width, height)

    def in_box(self, flips: int, width: float, height: float) -> glm.dmat3:
        """Return the matrix from the tile's image to a box that has its top left at the origin."""
        x, y = width / self.size[0], height / self.size[1]
        if self.keeps_aspect:
            x = y = min(x, y)
        matrix = scaling(x, y) * translation(-self.size[0] / 2, -self.size[1] / 2)
        if flips & FLIP_DIAGONAL:
            matrix, width, height = glm.dmat3(0, 1, 0, 1, 0, 0, 0, 0, 1) * matrix, height, width
        mirror = scaling(-1 if flips & FLIP_X else 1, -1 if flips & FLIP_Y else 1)
        return translation(width / 2 + self.offset[0] * x, height / 2 + self.offset[1] * y) * mirror * matrix


@dataclass(frozen=True, eq=False)
class TiledObject:
    id: int
    name: str
    class_name: str
    properties: Properties
    kind: Literal["point", "rectangle", "ellipse", "capsule", "polygon", "polyline"]
    x: float
    y: float
    width: float
    height: float
    rotation: float
    points: tuple[tuple[float, float], ...]
    tile: Tile | None
    flips: int
    visible: bool
    opacity: float
    place: str
    """Where it is in its file, for messages."""

    @property
    def frame(self) -> glm.dmat3:
        """The matrix to the layer's space from the object's, in which a rectangle has its top left at the origin."""
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        across, down = (0, 0) if self.tile is None else self.tile.anchor
        turned = glm.dmat3(cos, sin, 0, -sin, cos, 0, self.x, self.y, 1)
        return turned * translation(-across * self.width, -down * self.height)

    def image_frame(self, tile: Tile) -> glm.dmat3:
        """The matrix to the layer's space from that of the object's tile's image."""
        return self.frame * tile.in_box(self.flips, self.width, self.height)


@dataclass(frozen=True, eq=False, kw_only=True)
class Layer:
    """The groups round a layer are folded into it."""

    name: str
    properties: Properties
    visible: bool
    tint: Rgba
    """Its alpha includes the opacity."""
    mode: str
    offset: tuple[float, float]


@dataclass(frozen=True, eq=False)
class TileLayer(Layer):
    gids: NDArray[np.uint32]
    """[row, column], without empty margins. Each is a tile's id with the flip bits, or 0."""
    column: int
    row: int
    tiles: Mapping[int, Tile]
    """By each value in `gids` but 0."""

    def cells_with(self, gid: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows and the columns, on the map. Asking for every gid costs about as much as asking for a few."""
        if len(self.tiles) <= _FEW_TILES:
            places = np.flatnonzero(self.gids == gid)
        else:
            order, gids = self._sorted
            places = order[gids.searchsorted(np.uint32(gid)) : gids.searchsorted(np.uint32(gid), "right")]
        rows, columns = np.divmod(places, self.gids.shape[1])
        return rows + self.row, columns + self.column

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
        order = self.gids.argsort(axis=None, kind="stable")
        return order, self.gids.ravel()[order]


@dataclass(frozen=True, eq=False)
class ObjectLayer(Layer):
    objects: tuple[TiledObject, ...]
    sorted_by_y: bool


@dataclass(frozen=True, eq=False)
class ImageLayer(Layer):
    pixels: Pixels
    repeats: tuple[bool, bool]


@dataclass(frozen=True, eq=False)
class TiledMap:
    source: Source
    cells: Cells
    """The declared size, or for an infinite map what its tiles span."""
    declared_rows: int
    tile_size: tuple[int, int]
    render_order: str
    background: Rgba | None
    properties: Properties
    layers: tuple[Layer, ...]
    """From the bottom up."""

    @property
    def width(self) -> int:
        return self.cells[2] - self.cells[0]

    @property
    def height(self) -> int:
        return self.cells[3] - self.cells[1]

    @property
    def objects(self) -> list[TiledObject]:
        return [thing for _, thing in self.placed_objects()]

    def placed_objects(self) -> Iterator[tuple[ObjectLayer, TiledObject]]:
        return ((layer, thing) for layer in self.layers if isinstance(layer, ObjectLayer) for thing in layer.objects)


def translation(x: float, y: float) -> glm.dmat3:
    return glm.dmat3(1, 0, 0, 0, 1, 0, x, y, 1)


def scaling(x: float, y: float) -> glm.dmat3:
    return glm.dmat3(x, 0, 0, 0, y, 0, 0, 0, 1)


def transform(matrix: glm.dmat3, x: float, y: float) -> tuple[float, float]:
    point = matrix * glm.dvec3(x, y, 1)
    return point.x, point.y
