"""Writes a plan as a Tiled map, with its height and splat images."""

import json
import math
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from tools.art.kit.paint import png
from tools.art.kit.space import Vector, array
from tools.art.maps import ground
from tools.art.maps.grid import SAMPLES, around
from tools.art.maps.plan import BOULDERS, LOW_AND_WIDE, OBLONG, ROUND, Mark, Plan, Prop

TILE_PIXELS = 16
LOWEST, HIGHEST = -2.0, 14.0


def files(name: str, plan: Callable[[], Plan]) -> dict[str, Callable[[], bytes]]:
    return {
        f"maps/{name}.tmj": lambda: _tiled_map(name, plan()),
        f"maps/{name}_height.png": lambda: _height_map(plan()),
        f"maps/{name}_splat.png": lambda: png(plan().cover[::-1]),
    }


def _height_map(plan: Plan) -> bytes:
    return png((plan.heights[::-SAMPLES, ::SAMPLES] - LOWEST) / (HIGHEST - LOWEST), bits=16)


def _tiled_map(name: str, plan: Plan) -> bytes:
    settings = _properties(
        height_map=PurePosixPath(f"{name}_height.png"),
        height_offset=LOWEST,
        height_scale=HIGHEST - LOWEST,
        splat_map=PurePosixPath(f"{name}_splat.png"),
        **{f"ground_{i}": PurePosixPath(f"../textures/{texture}.png") for i, texture in enumerate(plan.textures)},
        ground_repeat=ground.METRES,
    )
    if plan.water_level is not None:
        settings += _properties(water_level=plan.water_level, wade_depth=0.3)
    layers = {
        "rules": [*(_mark(plan, mark) for mark in plan.marks), _boundary(plan)],
        "props": [_prop(plan, prop) for prop in plan.props],
    }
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
        "width": plan.size,
        "height": plan.size,
        "tilewidth": TILE_PIXELS,
        "tileheight": TILE_PIXELS,
        "nextlayerid": len(layers) + 1,
        "nextobjectid": len(objects) + 1,
        "properties": settings,
        "tilesets": [],
        "layers": [{"id": i, "name": layer, **shown, "objects": layers[layer]} for i, layer in enumerate(layers, 1)],
    }
    # One object a line keeps the file small and its diffs readable.
    return (json.dumps(document, separators=(",", ":")).replace('{"name":"",', '\n{"name":"",') + "\n").encode()


def _mark(plan: Plan, mark: Mark) -> dict[str, Any]:
    if mark.size is None:
        properties = _properties(yaw=mark.yaw, **mark.properties)
        return _object(plan, mark.kind, mark.place, name=mark.name, point=True, properties=properties)
    fields = {"name": mark.name, "ellipse": True, "properties": _properties(**mark.properties)}
    return _oblong(plan, mark.kind, mark.place, mark.size, mark.yaw, **fields)


def _boundary(plan: Plan) -> dict[str, Any]:
    corners = TILE_PIXELS * array([around((0, 0), plan.boundary, bearing) for bearing in range(0, 361, 15)])
    ring = [{"x": x, "y": y} for x, y in corners.round().astype(int).tolist()]
    centre = (plan.size / 2, plan.size / 2)
    return _object(plan, "solid", centre, name="boundary", polyline=ring, properties=_properties(blocks_rays=False))


def _prop(plan: Plan, prop: Prop) -> dict[str, Any]:
    model, place = PurePosixPath(f"../models/{prop.model}.glb"), (prop.x, prop.z)
    if prop.model in OBLONG:
        *size, height = OBLONG[prop.model]
        # Like a tree trunk, a low thing is not worth a jolt of the camera.
        properties = _properties(model=model, height=height, blocks_camera=height > 3)
        return _oblong(plan, "prop", place, size, prop.yaw, properties=properties)
    settings = {"yaw": round(prop.yaw, 0), "scale": round(prop.scale, 2)}
    if prop.lift:
        settings["lift"] = round(prop.lift, 2)
    is_in_reach = math.dist(place, (plan.size / 2, plan.size / 2)) < plan.boundary + 2
    if prop.model in ROUND and (is_in_reach or prop.model in BOULDERS):
        settings["radius"], settings["height"] = ROUND[prop.model]
        if prop.model in LOW_AND_WIDE:
            settings["blocks_camera"] = False
    return _object(plan, "prop", place, point=True, properties=_properties(model=model, **settings))


def _object(plan: Plan, kind: str, place: Vector, **fields: Any) -> dict[str, Any]:
    x, y = round(place[0] * TILE_PIXELS), round((plan.size - place[1]) * TILE_PIXELS)
    return {"name": "", "type": kind, "x": x, "y": y, "visible": True, **fields}


def _oblong(plan: Plan, kind: str, centre: Vector, size: Vector, yaw: float, **fields: Any) -> dict[str, Any]:
    """Tiled places a rectangle or an ellipse by its top left corner, and turns it about that."""
    corner = around(around(centre, size[0] / 2, yaw - 90), size[1] / 2, yaw)
    width, height = (round(metres * TILE_PIXELS) for metres in size)
    return _object(plan, kind, corner, width=width, height=height, rotation=yaw, **fields)


def _properties(**values: PurePosixPath | str | float | bool) -> list[dict[str, Any]]:
    kinds: dict[type, str] = {PurePosixPath: "file", str: "string", bool: "bool"}
    return [
        {
            "name": name,
            "type": kinds.get(type(value), "float"),
            "value": value if isinstance(value, float | int) else str(value),
        }
        for name, value in values.items()
    ]
