"""Turns a Tiled map into a level."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import ContentError
from engine.base.lifetime import Scope
from engine.content.assets import Asset
from engine.content.image import Image
from engine.content.image_files import read_image
from engine.content.memo import memoizable
from engine.content.placeholders import checkerboard
from engine.content.search_path import Source
from engine.content.tiled import TiledMap, read_map
from engine.content.tiled.document import Cells, scaling, transform, translation
from engine.content.tiled.picture import paint
from engine.managers.map.level import Level
from engine.managers.map.tiled_objects import ObjectFinder, is_painted
from engine.managers.map.tiled_settings import MapSettings, read_settings, reference, with_asset_names
from engine.render.landscape import MAX_LAYERS, Terrain, TerrainLayer

_DEFAULT_BACKGROUND = (0.12, 0.12, 0.15)
_PIXEL_ART_TILE_SIZE = 32  # tiles this small are pixel art


@dataclass(frozen=True, eq=False)
class MapFile:
    """A level, and the images for its terrain. They are kept apart since each user must release its own assets."""

    level: Level
    textures: tuple[Image | None, ...]
    picture: Image | None
    width: int
    height: int
    object_count: int

    def textured(self, asset_scope: Scope) -> Level:
        def hold(image: Image | None) -> Asset[Image] | None:
            if image is None:
                return None
            asset = Asset.of(image, "a map's ground")
            asset_scope.adopt(asset.release)
            return asset

        terrain = self.level.terrain
        assert terrain is not None
        layers = (replace(layer, image=hold(image)) for layer, image in zip(terrain.layers, self.textures, strict=True))
        return replace(self.level, terrain=replace(terrain, layers=tuple(layers), picture=hold(self.picture)))


@memoizable
def read_map_file(source: Source) -> MapFile:
    tiled = read_map(source)
    # An infinite map keeps its origin, so that painting at its edge does not move what is on it.
    return convert(tiled, tiled.cells, origin=(0, tiled.declared_rows))


def convert(tiled: TiledMap, cells: Cells, origin: tuple[int, int]) -> MapFile:
    """Make a level of these `cells`. The corner of the grid at the column and row `origin` gets x = z = 0."""
    settings = read_settings(tiled.properties, MapSettings, tiled.source, "the map")
    width, height = tiled.tile_size
    metres = settings.tile_size / width
    to_world = scaling(metres, -metres) * translation(-origin[0] * width, -origin[1] * height)
    x0, z0 = transform(to_world, cells[0] * width, cells[3] * height)
    x1, z1 = transform(to_world, cells[2] * width, cells[1] * height)

    found = ObjectFinder(tiled, to_world, cells)
    picture = paint(tiled, cells, is_painted)
    textures, splat = _splatting(tiled)
    terrain = Terrain(_heights(tiled, settings), (x1 - x0, z1 - z0), (x0, z0), crisp=width <= _PIXEL_ART_TILE_SIZE)
    if any(textures):
        terrain = replace(terrain, layers=(TerrainLayer(size=settings.ground_repeat),) * len(textures), splat=splat)
    elif picture or tiled.background:
        terrain = replace(terrain, layers=(TerrainLayer(color=(tiled.background or _DEFAULT_BACKGROUND)[:3]),))

    level = Level(
        terrain,
        found.objects,
        walls=found.walls,
        water_level=settings.water_level,
        wade_depth=settings.wade_depth,
        max_slope=math.radians(settings.max_slope),
        path_cell=settings.path_cell or settings.tile_size / math.ceil(settings.tile_size),
        properties=with_asset_names(tiled.properties),
    )
    return MapFile(level, textures, picture, tiled.width, tiled.height, len(tiled.objects))


def _image(tiled: TiledMap, name: str, placeholder: Callable[[], Image] = checkerboard) -> Image | None:
    if (file := reference(tiled.properties, name, tiled.source)) is None:
        return None
    try:
        return read_image(file.holder.follow(file.path))
    except ContentError as error:
        file.holder.use_placeholder(file.path, error)
        return placeholder()


def _finite(image: Image) -> NDArray[np.float32]:
    """A floating-point image may mark missing samples with NaN or infinity."""
    return np.nan_to_num(image.to_floats(), posinf=0, neginf=0)


def _heights(tiled: TiledMap, settings: MapSettings) -> NDArray[np.float32]:
    image = _image(tiled, "height_map", lambda: Image.from_pixels([[0.5]]))  # level ground can still be walked on
    grey = np.zeros((1, 1), np.float32) if image is None else _finite(image)[::-1, :, 0]
    grey = np.broadcast_to(grey, np.maximum(grey.shape, 2))
    return (grey * settings.height_scale + settings.height_offset).astype(np.float32)


def _splatting(tiled: TiledMap) -> tuple[tuple[Image | None, ...], NDArray[Any] | None]:
    """Return the ground's textures, one at least, and their weights."""
    textures = {channel: image for channel in range(MAX_LAYERS) if (image := _image(tiled, f"ground_{channel}"))}
    splat = _image(tiled, "splat_map")
    if splat is None:
        return (next(iter(textures.values()), None),), None
    if not textures:
        raise ContentError(tiled.source.path, "the map has a splat_map but nothing to blend; set ground_0 and others")
    return tuple(textures.values()), _finite(splat)[::-1, :, list(textures)]
