"""Writes small Tiled maps. One description, in the shape of the JSON format, can be saved in every form."""

import base64
import gzip
import json
import sys
import zlib
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import PIL.Image

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

X, Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
SIDE = 4
# Six tiles, in which every pixel differs from every other.
_LEVELS = np.random.default_rng(1).permutation(256)[: 6 * SIDE * SIDE].reshape(6, SIDE, SIDE)
TILES = np.stack([_LEVELS, 255 - _LEVELS, _LEVELS * 7 % 256, np.full_like(_LEVELS, 255)], axis=-1).astype(np.uint8)
SHEET = {"firstgid": 1, "name": "ground", "tilewidth": SIDE, "tileheight": SIDE, "image": "sheet.png"}
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def png(path, pixels, dtype=np.uint8):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(np.asarray(pixels).astype(dtype)).save(path)
    return path.name


def mosaic(gids):
    """What a grid of unflipped tiles looks like."""
    return np.vstack([np.hstack([TILES[gid - 1] * np.uint8(gid > 0) for gid in row]) for row in gids])


def properties(**values):
    types = {bool: "bool", int: "int", float: "float", str: "string"}
    typed = {name: value if isinstance(value, tuple) else (types[type(value)], value) for name, value in values.items()}
    return [{"name": name, "type": kind, "value": value} for name, (kind, value) in typed.items()]


def encoded(gids, form):
    gids = np.asarray(gids, "<u4")
    if form in ("csv", "xml"):
        return gids.ravel().tolist()
    return base64.b64encode(PACKERS[form.removeprefix("base64")](gids.tobytes())).decode()


def tile_layer(gids, form="csv", *, chunks_at=None, **fields):
    """`form` is csv, xml, base64, zlib, gzip or zstd. `chunks_at` cuts the layer into chunks of 2 x 2 from there."""
    gids = np.asarray(gids, np.uint32)
    layer = {"type": "tilelayer", "name": "tiles", "width": gids.shape[1], "height": gids.shape[0]}
    if form != "xml":
        layer["encoding"] = "csv" if form == "csv" else "base64"
    if form in PACKERS:
        layer["compression"] = form
    if chunks_at is None:
        return layer | {"data": encoded(gids, form)} | fields
    gids = np.pad(gids, [(0, side % 2) for side in gids.shape])
    corners = [(x, y) for y in range(0, gids.shape[0], 2) for x in range(0, gids.shape[1], 2)]
    chunks = [
        {"x": chunks_at[0] + x, "y": chunks_at[1] + y, "width": 2, "height": 2}
        | {"data": encoded(gids[y : y + 2, x : x + 2], form)}
        for x, y in corners
    ]
    return layer | {"chunks": chunks} | fields


def object_layer(*objects, **fields):
    numbered = [{"id": number} | thing for number, thing in enumerate(objects, 1)]
    return {"type": "objectgroup", "name": "things", "objects": numbered} | fields


def write_map(path, *layers, size=(3, 2), **fields):
    png(path.parent / "sheet.png", mosaic([[1, 2, 3], [4, 5, 6]]))
    header = {"orientation": "orthogonal", "width": size[0], "height": size[1], "tilewidth": SIDE, "tileheight": SIDE}
    return write(path, "map", header | {"tilesets": [SHEET], "layers": list(layers)} | fields)


def write(path, kind, tree):
    """The suffix chooses between XML and JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".tmx", ".tsx", ".tx"):
        indent(root := _element(kind, tree))
        path.write_bytes(tostring(root, "UTF-8", xml_declaration=True))
    else:
        path.write_text(json.dumps({"type": kind} | tree, indent=1, ensure_ascii=False), "utf-8")
    return path


_LISTS = {"tilesets": "tileset", "tiles": "tile", "objects": "object"}
_LAYERS = {"tilelayer": "layer"}


def _element(tag, tree):
    tree, node = dict(tree), Element(tag)
    if "data" in tree or "chunks" in tree:
        form = {key: tree.pop(key) for key in ("encoding", "compression") if key in tree}
        data = SubElement(node, "data", form)
        for chunk in tree.pop("chunks", []):
            _cells(SubElement(data, "chunk", {k: str(v) for k, v in chunk.items() if k != "data"}), chunk["data"], form)
        _cells(data, tree.pop("data", []), form)
    if "image" in tree:
        SubElement(node, "image", source=tree.pop("image"), trans=tree.pop("transparentcolor", "").lstrip("#"))
    for key, value in tree.items():
        if key in _LISTS:
            node.extend(_element(_LISTS[key], child) for child in value)
        elif key == "layers":
            node.extend(_element(_LAYERS.get(child["type"], child["type"]), child | {"type": None}) for child in value)
        elif key == "properties":
            SubElement(node, key).extend(_property("property", child) for child in value)
        elif key == "animation":
            SubElement(node, key).extend(_element("frame", frame) for frame in value)
        elif key in ("polygon", "polyline"):
            SubElement(node, key, points=" ".join(f"{point['x']},{point['y']}" for point in value))
        elif key in ("point", "ellipse", "capsule"):
            SubElement(node, key)
        elif isinstance(value, dict):
            node.append(_element(key, value))
        elif value is not None:
            node.set(key, str(int(value) if isinstance(value, bool) else value))
    return node


def _cells(node, data, form):
    if not form:
        node.extend(Element("tile", {"gid": str(gid)} if gid else {}) for gid in data)
    elif data:
        node.text = "\n" + (data if isinstance(data, str) else ",".join(map(str, data))) + "\n"


def _property(tag, entry):
    value = entry["value"]
    node = Element(tag, {key: entry[key] for key in ("name", "type") if key in entry})
    if entry["type"] == "list":
        node.extend(_property("item", item) for item in value)
    elif entry["type"] == "class":
        SubElement(node, "properties").extend(_property("property", member) for member in properties(**value))
    elif "\n" in str(value):
        node.text = value
    else:
        node.set("value", str(value).lower() if isinstance(value, bool) else str(value))
    return node
