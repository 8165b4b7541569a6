"""Rewrites Tiled's XML in the shape of its JSON, so that one reader serves both."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.parsers import expat

from engine.base.errors import ContentError
from engine.base.limits import MAP_ELEMENTS, NESTING, XML_PARTS, Budget

Json = dict[str, Any]

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}


@dataclass(slots=True)
class _Node:
    tag: str
    attributes: dict[str, str]
    line: int
    children: list[_Node] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    gids: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def all(self, tag: str) -> list[_Node]:
        return [child for child in self.children if child.tag == tag]


def xml_to_json(text: str, path: Path, budget: Budget) -> Json:
    """The result's "type" is the root's tag, and each element's "line" says where it began."""
    signs = text.count("<")
    budget.spend(signs + text.count("="), XML_PARTS)
    budget.spend(signs - text.count("</") - text.count("<tile"), MAP_ELEMENTS)  # which tiles are mere cells shows later
    root = _parse(text, path, budget)
    convert = {"map": _map, "tileset": _tileset, "template": _template}.get(root.tag, _element)
    return convert(root) | {"type": root.tag}


def _parse(text: str, path: Path, budget: Budget) -> _Node:
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    open_nodes = [_Node("", {}, 0)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        NESTING.check(len(open_nodes), path)
        parent, node = open_nodes[-1], _Node(tag, attributes, parser.CurrentLineNumber)
        if tag == "tile" and parent.tag in ("data", "chunk"):  # there may be millions, so they are not kept as nodes
            parent.gids.append(attributes.get("gid", "0"))
        else:
            budget.spend(tag.startswith("tile") + attributes.get("points", "").count(","), MAP_ELEMENTS)
            parent.children.append(node)
        open_nodes.append(node)

    def refuse(what: str) -> Callable[..., None]:
        """Entities and attribute defaults both allow an expansion bomb."""

        def handler(*_: object) -> None:
            raise ContentError(path, f"line {parser.CurrentLineNumber}: declares {what}; write its text out")

        return handler

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_nodes.pop()
    parser.CharacterDataHandler = lambda piece: open_nodes[-1].pieces.append(piece)
    parser.EntityDeclHandler = refuse("an XML entity")
    parser.AttlistDeclHandler = refuse("the default of an XML attribute")
    try:
        parser.Parse(text.encode(errors="replace"), True)
    except expat.ExpatError as error:
        place = f"line {error.lineno}, column {error.offset + 1}"
        raise ContentError(path, f"{place}: {expat.ErrorString(error.code)}; mend the XML there") from None
    return open_nodes[0].children[0]


def _element(node: _Node) -> Json:
    result: Json = {**node.attributes, "line": node.line, "properties": _properties(node)}
    for image in node.all("image"):
        result["image"] = image.attributes.get("source", "")
        result["transparentcolor"] = image.attributes.get("trans", "")
        for embedded in image.all("data"):
            result["image"] = f"data:;base64,{embedded.text}"
    return result


def _optional(node: _Node, tag: str, convert: Callable[[_Node], Json]) -> Json:
    children = node.all(tag)
    return {tag: convert(children[0])} if children else {}


def _properties(node: _Node) -> list[Json]:
    return [_property(child) for group in node.all("properties") for child in group.all("property")]


def _property(node: _Node) -> Json:
    value: object = node.attributes.get("value", node.text)
    if node.attributes.get("type") == "class":
        value = _properties(node)
    elif node.attributes.get("type") == "list":
        value = [_property(item) for item in node.all("item")]
    return {**node.attributes, "value": value}


def _map(node: _Node) -> Json:
    return _element(node) | {"tilesets": [_tileset(child) for child in node.all("tileset")], "layers": _layers(node)}


def _template(node: _Node) -> Json:
    return _optional(node, "object", _object) | _optional(node, "tileset", _tileset)


def _tileset(node: _Node) -> Json:
    offset = _optional(node, "tileoffset", _element)
    return _element(node) | offset | {"tiles": [_tile(child) for child in node.all("tile")]}


def _tile(node: _Node) -> Json:
    frames = [frame.attributes for animation in node.all("animation") for frame in animation.all("frame")]
    return _element(node) | {"animation": frames} | _optional(node, "objectgroup", _layer)


def _layers(node: _Node) -> list[Json]:
    return [_layer(child) for child in node.children if child.tag in _LAYER_TYPES]


def _layer(node: _Node) -> Json:
    layer = _element(node) | {"type": _LAYER_TYPES[node.tag], "layers": _layers(node)}
    layer["objects"] = [_object(child) for child in node.all("object")]
    for data in node.all("data"):
        layer |= {"encoding": "csv"} | data.attributes
        if chunks := data.all("chunk"):
            layer["chunks"] = [chunk.attributes | {"data": _cells(chunk)} for chunk in chunks]
        else:
            layer["data"] = _cells(data)
    return layer


def _cells(node: _Node) -> str:
    return ",".join(node.gids) or node.text


def _object(node: _Node) -> Json:
    thing = _element(node)
    for child in node.children:
        if child.tag in ("point", "ellipse", "capsule"):
            thing[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            points = child.attributes.get("points", "")
            pairs = (pair.partition(",") for pair in points.split(maxsplit=points.count(",")))
            thing[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
    return thing
