"""Tiled's files as they are written, in the terms of its JSON format. XML is brought to the same shape first."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

# The bounds also keep out infinities and NaN.
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]
Integer = Annotated[int, Meta(ge=-(2**31), le=2**31)]
Count = Annotated[int, Meta(ge=0, le=2**31)]
Side = Annotated[int, Meta(ge=1, le=16_384)]
Gid = Annotated[int, Meta(ge=0, le=2**32 - 1)]
Data = str | list[Gid]


class Property(Struct):
    name: str = ""
    type: str = "string"
    value: Any = ""


class Element(Struct, kw_only=True):
    line: int = 0
    """Known only for XML."""
    properties: list[Property] | dict[str, Any] = []
    """A mapping before Tiled 1.2, with the types in `propertytypes`."""
    propertytypes: dict[str, str] = {}


class Point(Struct):
    x: Number = 0
    y: Number = 0


class Object(Element):
    """What is None comes from the template, if there is one."""

    id: Count = 0
    template: str = ""
    x: Number = 0
    y: Number = 0
    name: str | None = None
    type: str | None = None
    class_: str | None = field(default=None, name="class")  # Tiled 1.9's name for `type`
    width: Number | None = None
    height: Number | None = None
    rotation: Number | None = None
    opacity: Number | None = None
    visible: bool | None = None
    gid: Gid | None = None
    point: bool | None = None
    ellipse: bool | None = None
    capsule: bool | None = None
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None


class Chunk(Struct):
    x: Integer
    y: Integer
    width: Count
    height: Count
    data: Data


class Layer(Element):
    type: str = "objectgroup"
    name: str = ""
    visible: bool = True
    opacity: Number = 1
    tintcolor: str = ""
    mode: str = "normal"
    offsetx: Number = 0
    offsety: Number = 0
    x: Number = 0
    y: Number = 0

    width: Count | None = None
    height: Count | None = None
    encoding: Literal["", "csv", "base64"] = ""
    compression: str = ""
    data: Data | None = None
    chunks: list[Chunk] | None = None

    draworder: str = "topdown"
    objects: list[Object] = []

    image: str = ""
    transparentcolor: str = ""
    repeatx: bool = False
    repeaty: bool = False

    layers: list[Layer] = []


class Frame(Struct):
    tileid: Count


class Tile(Element):
    id: Count = 0
    type: str = ""
    class_: str = field(default="", name="class")
    image: str = ""
    transparentcolor: str = ""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    objectgroup: Layer | None = None


class Tileset(Element):
    firstgid: Count = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    margin: Count = 0
    spacing: Count = 0
    image: str = ""
    transparentcolor: str = ""
    tileoffset: Point = field(default_factory=Point)
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: list[Tile] | dict[int, Tile] = []
    """A mapping by id before Tiled 1.2, with the tiles' properties in the next two."""
    tileproperties: dict[int, dict[str, Any]] = {}
    tilepropertytypes: dict[int, dict[str, str]] = {}


class Template(Struct):
    object: Object
    tileset: Tileset | None = None


class Map(Element):
    width: Count
    height: Count
    tilewidth: Side
    tileheight: Side
    layers: list[Layer]
    orientation: str = "orthogonal"
    renderorder: Literal["right-down", "right-up", "left-down", "left-up"] = "right-down"
    infinite: bool = False
    backgroundcolor: str = ""
    tilesets: list[Tileset] = []
