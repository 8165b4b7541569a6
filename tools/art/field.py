"""Writes the field as a Tiled map, with its height and splat images."""

import json
import math
from collections.abc import Iterator
from typing import Any

from tools.art import ground, valley
from tools.art.kit.paint import png
from tools.art.kit.space import Vector, array
from tools.art.scenery import BOUNDARY, OBLONG, ROUND, SHEDDING, Prop, around, props
from tools.art.valley import CENTRE, GATE, SIZE, START, WATER_LEVEL

TILE_PIXELS = 16


def height_map() -> bytes:
    metres = valley.heights()[:: -valley.SAMPLES, :: valley.SAMPLES]
    return png((metres - valley.LOWEST) / (valley.HIGHEST - valley.LOWEST), bits=16)


def splat_map() -> bytes:
    trees = [prop for prop in props() if prop.model in SHEDDING]
    shares = valley.cover(((tree.x, tree.z), SHEDDING[tree.model] * tree.scale) for tree in trees)
    return png(shares[::-1])


def tiled_map() -> bytes:
    settings = _properties(
        height_map="field_height.png",
        height_offset=valley.LOWEST,
        height_scale=valley.HIGHEST - valley.LOWEST,
        splat_map="field_splat.png",
        **{f"ground_{i}": f"../textures/{name}.png" for i, name in enumerate(("grass", "path", "leaves", "paving"))},
        ground_repeat=ground.METRES,
        water_level=WATER_LEVEL,
        wade_depth=0.3,
    )
    layers = {"rules": list(_rules()), "props": [_prop_object(prop) for prop in props()]}
    objects = [entry for entries in layers.values() for entry in entries]
    for number, entry in enumerate(objects, 1):
        entry["id"] = number
    shown = {"type": "objectgroup", "draworder": "topdown", "opacity": 1, "visible": True, "x": 0, "y": 0}
    document = {
        "type": "map",
        "version": "1.10",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        "infinite": False,
        "width": SIZE,
        "height": SIZE,
        "tilewidth": TILE_PIXELS,
        "tileheight": TILE_PIXELS,
        "nextlayerid": len(layers) + 1,
        "nextobjectid": len(objects) + 1,
        "properties": settings,
        "tilesets": [],
        "layers": [{"id": i, "name": name, **shown, "objects": layers[name]} for i, name in enumerate(layers, 1)],
    }
    # One object a line keeps the file small and its diffs readable.
    return (json.dumps(document, separators=(",", ":")).replace('{"name":"",', '\n{"name":"",') + "\n").encode()


def _rules() -> Iterator[dict[str, Any]]:
    """What the game reads but nobody sees."""
    yield _object("spawn", START, name="hero", point=True)
    yield _oblong("spawn", (48, 55), (60, 46), name="mobs", ellipse=True)
    for side in (-1, 1):
        yield _oblong("solid", (GATE[0] + 1.8 * side, GATE[1]), (1.1, 1.1), ellipse=True)
    corners = TILE_PIXELS * array([around((0, 0), BOUNDARY, bearing) for bearing in range(0, 361, 15)])
    ring = [{"x": x, "y": y} for x, y in corners.round().astype(int).tolist()]
    yield _object("solid", CENTRE, name="boundary", polyline=ring, properties=_properties(blocks_rays=False))


def _prop_object(prop: Prop) -> dict[str, Any]:
    model, place = f"../models/{prop.model}.glb", (prop.x, prop.z)
    if prop.model in OBLONG:
        *size, height = OBLONG[prop.model]
        return _oblong("prop", place, size, prop.yaw, properties=_properties(model=model, height=height))
    settings = {"yaw": round(prop.yaw, 0), "scale": round(prop.scale, 2)}
    if prop.model in ROUND and math.dist(place, CENTRE) < BOUNDARY + 2:
        settings["radius"], settings["height"] = ROUND[prop.model]
    return _object("prop", place, point=True, properties=_properties(model=model, **settings))


def _object(kind: str, place: Vector, **fields: Any) -> dict[str, Any]:
    x, y = round(place[0] * TILE_PIXELS), round((SIZE - place[1]) * TILE_PIXELS)
    return {"name": "", "type": kind, "x": x, "y": y, "visible": True, **fields}


def _oblong(kind: str, centre: Vector, size: Vector, yaw: float = 0, **fields: Any) -> dict[str, Any]:
    """Tiled places a rectangle or an ellipse by its top left corner, and turns it about that."""
    corner = around(around(centre, size[0] / 2, yaw - 90), size[1] / 2, yaw)
    width, height = (round(metres * TILE_PIXELS) for metres in size)
    return _object(kind, corner, width=width, height=height, rotation=yaw, **fields)


def _properties(**values: str | float | bool) -> list[dict[str, Any]]:
    """Every text here is the name of a file."""
    kinds: dict[type, str] = {str: "file", bool: "bool"}
    return [{"name": name, "type": kinds.get(type(value), "float"), "value": value} for name, value in values.items()]
