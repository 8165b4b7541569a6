"""The tilesets, templates and images of one map, each read once, and the objects that are made from them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from engine.base.errors import ContentError, log
from engine.base.limits import MAP_INHERITED, MAP_TEMPLATE_DEPTH, Budget
from engine.content.placeholders import checkerboard
from engine.content.search_path import Source
from engine.content.tiled import schema
from engine.content.tiled.document import ID_MASK, Pixels, Properties, Tile, TiledObject
from engine.content.tiled.files import read_file
from engine.content.tiled.images import Images
from engine.content.tiled.properties import read_properties

FindTile = Callable[[int], Tile | None]

_ANCHORS = {
    f"{vertical}{horizontal}" or "center": (x, y)
    for vertical, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for horizontal, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}
_BUILT_INTO_TILED = (":/", "qrc:/")  # the markers of its automapping rules
_INHERITED = ("name", "width", "height", "rotation", "opacity", "visible", "gid")
_SHAPES = ("polygon", "polyline", "point", "ellipse", "capsule")


class _Template(NamedTuple):
    object: schema.Object
    properties: Properties
    find_tile: FindTile | None


def place_of(element: schema.Element, what: str) -> str:
    return f"line {element.line}: {what}" if element.line else what


class Library:
    def __init__(self, budget: Budget) -> None:
        self.images = Images(budget)
        self._budget = budget
        self._entries: dict[Path, schema.Tileset] = {}
        self._tilesets: dict[Path, Tileset] = {}
        self._templates: dict[tuple[Path, str], _Template] = {}
        self._opening: list[Path] = []

    def image(self, source: Source, reference: str, transparent: str, place: str) -> Pixels:
        pixels = self.images.get(source, reference, transparent, place)
        return checkerboard().pixels if pixels is None else pixels

    def reserve_images(self, entries: Sequence[schema.Tileset], source: Source) -> None:
        for entry in entries:
            holder = source
            if entry.source and not entry.source.startswith(_BUILT_INTO_TILED):
                holder = source.follow(entry.source)
                if holder.path in self._entries:
                    continue
                entry = self._entry(holder)
            owners: list[schema.Tileset | schema.Tile] = [entry, *_described_tiles(entry).values()]
            for owner in owners:
                if owner.image:
                    self.images.reserve(holder, owner.image, owner.transparentcolor)

    def inherit(self, *values: object) -> None:
        """Charge inherited values to the budget, since a small file can have them copied many times."""
        self._budget.spend(sum(map(_weight, values)), MAP_INHERITED)

    def tiles(self, entries: Sequence[schema.Tileset], source: Source) -> FindTile:
        """Return the function that finds a tile by its gid among these tilesets."""
        entries = sorted(entries, key=lambda entry: entry.firstgid)
        firsts, tilesets = [entry.firstgid for entry in entries], [self._tileset(entry, source) for entry in entries]

        def find(gid: int) -> Tile | None:
            index = bisect_right(firsts, gid & ID_MASK) - 1
            return None if index < 0 else tilesets[index].tile((gid & ID_MASK) - firsts[index])

        return find

    def object(self, entry: schema.Object, source: Source, find_tile: FindTile) -> TiledObject:
        """An object's own values come first, then its template's, then its tile's."""
        place = place_of(entry, f"object {entry.name!r}" if entry.name else f"object {entry.id}")
        properties = read_properties(entry, source, place)
        if entry.template:
            template = self._template(source, entry.template)
            self.inherit(template.properties, template.object.polygon, template.object.polyline)
            properties = _merged(template.properties, properties)
            if entry.gid is None and template.find_tile is not None:
                find_tile = template.find_tile
            entry = _inherit(entry, template.object)

        gid = entry.gid or 0
        tile = find_tile(gid) if gid & ID_MASK else None
        if gid & ID_MASK and tile is None:
            raise ContentError(source.path, f"{place}: no tileset has the tile {gid & ID_MASK}; choose its tile again")
        if tile is not None:
            self.inherit(tile.properties, list(tile.shapes))
        natural = (0, 0) if tile is None else tile.size
        width, height = entry.width or natural[0], entry.height or natural[1]
        kind: Any = next(
            (shape for shape in _SHAPES if getattr(entry, shape)), "rectangle" if width or height else "point"
        )
        return TiledObject(
            id=entry.id,
            name=entry.name or "",
            class_name=entry.type or entry.class_ or (tile.class_name if tile else ""),
            properties=_merged(tile.properties, properties) if tile else properties,
            kind=kind,
            x=entry.x,
            y=entry.y,
            width=width,
            height=height,
            rotation=entry.rotation or 0.0,
            points=tuple((point.x, point.y) for point in entry.polygon or entry.polyline or ()),
            tile=tile,
            flips=gid & ~ID_MASK,
            visible=entry.visible is not False,
            opacity=1.0 if entry.opacity is None else min(max(entry.opacity, 0.0), 1.0),
            place=place,
        )

    def _tileset(self, entry: schema.Tileset, source: Source) -> Tileset | _BlankTileset:
        if not entry.source:
            return Tileset(entry, source, self)
        if entry.source.startswith(_BUILT_INTO_TILED):
            log.warning("%s: the tileset %s is part of Tiled itself, so its tiles are blank", source.path, entry.source)
            return _BlankTileset()
        file = source.follow(entry.source)
        if file.path in self._opening:
            raise ContentError(file.path, "refers to itself through a template; detach the template in Tiled")
        if file.path not in self._tilesets:
            self._opening.append(file.path)
            MAP_TEMPLATE_DEPTH.check(len(self._opening), file.path)
            self._tilesets[file.path] = Tileset(self._entry(file), file, self)
            self._opening.pop()
        return self._tilesets[file.path]

    def _entry(self, file: Source) -> schema.Tileset:
        if file.path not in self._entries:
            entry = self._entries[file.path] = read_file(file, schema.Tileset, self._budget)
            if entry.source:
                raise ContentError(file.path, f"holds no tiles, but refers to {entry.source!r}; use that file itself")
        return self._entries[file.path]

    def _template(self, source: Source, reference: str) -> _Template:
        if (source.path, reference) not in self._templates:
            file = source.follow(reference)
            entry = read_file(file, schema.Template, self._budget)
            if entry.object.template:
                raise ContentError(file.path, "its object refers to a template in turn; detach that in Tiled")
            if entry.tileset is not None and not entry.tileset.source:
                raise ContentError(file.path, "has a tileset embedded; export that to a file, as templates need")
            find_tile = None if entry.tileset is None else self._when_needed(entry.tileset, file)
            properties = read_properties(entry.object, file, "the object")
            self._templates[source.path, reference] = _Template(entry.object, properties, find_tile)
        return self._templates[source.path, reference]

    def _when_needed(self, entry: schema.Tileset, source: Source) -> FindTile:
        """A template's tileset is not opened for an object that has a tile of its own."""
        finder = cache(lambda: self.tiles([entry], source))
        return lambda gid: finder()(gid)


class Tileset:
    """Tiles are cut from one sheet, or else each has an image of its own."""

    def __init__(self, entry: schema.Tileset, source: Source, library: Library) -> None:
        self._entry = entry
        self._source = source
        self._library = library
        self._place = place_of(entry, f"tileset {entry.name!r}")
        self._sheet = None
        if entry.image:
            self._sheet = library.images.get(source, entry.image, entry.transparentcolor, self._place)
        if entry.image and not (entry.tilewidth and entry.tileheight):
            raise ContentError(source.path, f"{self._place}: its tiles have no size; set tilewidth and tileheight")
        self._described = _described_tiles(entry)
        self._placeholder = cache(lambda: checkerboard(entry.tilewidth, entry.tileheight).pixels)
        self._tiles = {number: self._make(number) for number in self._described}

    def tile(self, number: int) -> Tile | None:
        if number not in self._tiles:
            self._tiles[number] = self._make(number)
        return self._tiles[number]

    def _make(self, number: int) -> Tile | None:
        tileset, entry = self._entry, self._described.get(number) or schema.Tile()
        pixels = self._pixels(entry.animation[0].tileid if entry.animation else number)
        if pixels is None or not pixels.size:
            return None
        shapes = entry.objectgroup.objects if entry.objectgroup else []
        return Tile(
            pixels=pixels,
            class_name=entry.type or entry.class_,
            properties=read_properties(entry, self._source, place_of(entry, f"tile {number}")),
            shapes=tuple(self._library.object(shape, self._source, lambda _: None) for shape in shapes),
            offset=(tileset.tileoffset.x, tileset.tileoffset.y),
            anchor=_ANCHORS.get(tileset.objectalignment, _ANCHORS["bottomleft"]),
            fills_cell=tileset.tilerendersize == "grid",
            keeps_aspect=tileset.fillmode == "preserve-aspect-fit",
        )

    def _pixels(self, number: int) -> Pixels | None:
        if (tile := self._described.get(number)) and tile.image:
            image = self._library.image(self._source, tile.image, tile.transparentcolor, self._place)
            return image[tile.y :, tile.x :][: tile.height or None, : tile.width or None]
        if self._sheet is None:
            return self._placeholder() if self._entry.image else None
        # The sheet's real size decides, as in Tiled: the declared one may be missing or out of date.
        entry, (height, width) = self._entry, self._sheet.shape[:2]
        across, down = entry.tilewidth + entry.spacing, entry.tileheight + entry.spacing
        columns, rows = (
            (width - entry.margin + entry.spacing) // across,
            (height - entry.margin + entry.spacing) // down,
        )
        if columns <= 0 or number >= columns * rows:
            return None
        top, left = entry.margin + number // columns * down, entry.margin + number % columns * across
        return self._sheet[top : top + entry.tileheight, left : left + entry.tilewidth]


class _BlankTileset:
    def tile(self, number: int) -> Tile:
        return Tile(np.zeros((1, 1, 4), np.uint8), "", {}, (), (0, 0), (0, 1), fills_cell=True, keeps_aspect=False)


def _described_tiles(tileset: schema.Tileset) -> dict[int, schema.Tile]:
    tiles = dict(tileset.tiles) if isinstance(tileset.tiles, dict) else {tile.id: tile for tile in tileset.tiles}
    for number, properties in tileset.tileproperties.items():
        tile = tiles.setdefault(number, schema.Tile())
        tile.properties, tile.propertytypes = properties, tileset.tilepropertytypes.get(number, {})
    return tiles


def _inherit(entry: schema.Object, template: schema.Object) -> schema.Object:
    has_shape = any(getattr(entry, shape) is not None for shape in _SHAPES)
    fields = _INHERITED if has_shape else _INHERITED + _SHAPES
    inherited = {name: getattr(template, name) for name in fields if getattr(entry, name) is None}
    return msgspec.structs.replace(
        entry, **inherited, type=entry.type or entry.class_ or template.type or template.class_
    )


def _merged(base: Properties, own: Properties) -> dict[str, Any]:
    """A property that is a class takes each member that it leaves unset from the base."""
    merged = dict(base)
    for name, value in own.items():
        both_classes = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = _merged(base[name], value) if both_classes else value
    return merged


def _weight(value: object) -> int:
    """How many properties, points and outlines `value` holds."""
    if isinstance(value, TiledObject):
        return len(value.points)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + _weight(part) for part in parts)
