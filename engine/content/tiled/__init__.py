"""Reads the maps of the Tiled editor, as TMX or TMJ, and paints them as Tiled does."""

from engine.content.tiled.document import FileReference, ImageLayer, ObjectLayer, Tile, TiledMap, TiledObject, TileLayer
from engine.content.tiled.reader import read_map

MAP_SUFFIXES = (".tmx", ".tmj")

__all__ = [
    "MAP_SUFFIXES",
    "FileReference",
    "ImageLayer",
    "ObjectLayer",
    "Tile",
    "TileLayer",
    "TiledMap",
    "TiledObject",
    "read_map",
]
