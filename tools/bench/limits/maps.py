"""Tiled's maps, tilesets and templates."""

import base64
import json
import math
import zlib

import numpy as np
from numpy.typing import ArrayLike

from engine.base import limits
from tools.bench.limits.case import Content, case, repeated, shares
from tools.bench.limits.media import png, square_png

Files = dict[str, Content]


def _tmx(body: str = "", size: tuple[int, int] = (1, 1), tiles: str = "", more: str = "", sheet: int = 1) -> Files:
    """Its tiles are single pixels, `sheet` of them along each side of the image."""
    tileset = f'<tileset firstgid="1" tilewidth="1" tileheight="1"><image source="a.png"/>{tiles}</tileset>'
    attributes = f'width="{size[0]}" height="{size[1]}" tilewidth="1" tileheight="1" {more}'
    return {"a.tmx": f"<map {attributes}>{tileset}{body}</map>", "a.png": png(sheet, sheet)}


def _tmj(*layers: object, size: tuple[int, int] = (1, 1)) -> str:
    return json.dumps({"width": size[0], "height": size[1], "tilewidth": 1, "tileheight": 1, "layers": layers})


def _layer(gids: ArrayLike, more: str = "") -> str:
    cells = np.atleast_2d(np.asarray(gids, "<u4"))
    data = base64.b64encode(zlib.compress(cells.tobytes(), 1)).decode()
    size = f'width="{cells.shape[1]}" height="{cells.shape[0]}"'
    return f'<layer {size} {more}><data encoding="base64" compression="zlib">{data}</data></layer>'


def _square(cells: int) -> tuple[int, int]:
    """Exactly so many cells if that is a square, and else a few more."""
    return (side := math.isqrt(cells)), -(-cells // side)


@case(limits.NESTING, "a.tmx")
def nested_groups(depth: int) -> Files:
    return _tmx("<group>" * (depth - 1) + "</group>" * (depth - 1))


@case(limits.XML_PARTS, "a.tmx", share=0.9)
def cells_as_tags(count: int) -> Files:
    width, height = _square(count)
    return _tmx(f"<layer><data>{'<tile/>' * (width * height)}</data></layer>", (width, height))


@case(limits.MAP_BYTES, "a.tmj")
def large_map(size: int) -> str:
    return _tmj().ljust(size)


@case(limits.MAP_BYTES, "a.tmx")
def large_tilesets(size: int) -> Files:
    files = _tmx('<tileset firstgid="2" source="a.tsx"/>')
    return files | {"a.tsx": "<tileset/>".ljust(size - len(files["a.tmx"]))}


@case(limits.MAP_SIDE, "a.tmx")
def long_map(width: int) -> Files:
    return _tmx(_layer([1] * width), (width, 1))


@case(limits.MAP_CELLS, "a.tmx")
def many_csv_tiles(count: int) -> Files:
    width, height = _square(count)
    return _tmx(f'<layer><data encoding="csv">{"1," * (width * height)}</data></layer>', (width, height))


@case(limits.MAP_CELLS, "a.tmx")
def chunks_far_apart(count: int) -> Files:
    width, height = _square(count)
    chunks = (f'<chunk x="{x}" y="{y}" width="1" height="1">1</chunk>' for x, y in ((0, 0), (width - 1, height - 1)))
    return _tmx(f'<layer><data encoding="csv">{"".join(chunks)}</data></layer>', more='infinite="1"')


@case(limits.MAP_CELLS, "a.tmx")
def layers_far_apart(count: int) -> Files:
    width, height = _square(count)
    return _tmx(_layer(np.ones((width // 2, width))) + _layer([1], f'y="{height - 1}"'), more='infinite="1"')


@case(limits.MAP_LAYERS, "a.tmx")
def many_layers(count: int) -> Files:
    return _tmx(_layer(np.ones((32, 32))) * count, (32, 32))


@case(limits.MAP_LAYER_CELLS, "a.tmx", share=0.9)
def compressed_layers(count: int) -> Files:
    width, height = _square(count // 8 + 1)
    return _tmx(_layer(np.ones((height, width))) * 8, (width, height))


@case(limits.MAP_ELEMENTS, "a.tmx")
def many_xml_objects(count: int) -> Files:
    objects = repeated('<object x="{n}" width="2" height="2"/>', count - 4)
    return _tmx(f"<objectgroup>{objects}</objectgroup>")


@case(limits.MAP_ELEMENTS, "a.tmj")
def many_json_objects(count: int) -> str:
    return _tmj({"objects": [{"x": n, "width": 2, "height": 2} for n in range(count - 2)]})


@case(limits.MAP_ELEMENTS, "a.tmx")
def many_points(count: int) -> Files:
    return _tmx(f'<objectgroup><object><polyline points="{repeated("{n},0 ", count - 6)}"/></object></objectgroup>')


@case(limits.MAP_TILES, "a.tmx")
def many_different_tiles(count: int) -> Files:
    """All are solid, so that each is looked for among the cells."""
    width, height = _square(count)
    gids = np.minimum(np.arange(width * height), count - 1).reshape(height, width) + 1
    solid = '<properties><property name="solid" value="true"/></properties>'
    return _tmx(f"<group>{solid}{_layer(gids)}</group>", (width, height), sheet=width + 1)


@case(limits.MAP_INHERITED, "a.tmx", share=0.9)
def reused_template(count: int) -> Files:
    width, height = _square(count)
    properties = repeated('<property name="p{n}"/>', width)
    template = f"<template><object><properties>{properties}</properties></object></template>"
    objects = '<object template="a.tx"/>' * height
    return _tmx(f"<objectgroup>{objects}</objectgroup>") | {"a.tx": template}


@case(limits.MAP_PLACED, "a.tmx", share=0.9)
def many_outlines(count: int) -> Files:
    width, height = _square(count // 4 + 1)
    outlines = '<object width="1" height="1"/>' * 4
    tile = f'<tile id="0"><objectgroup>{outlines}</objectgroup></tile>'
    return _tmx(_layer(np.ones((height, width))), (width, height), tile)


@case(limits.MAP_PAINT, "a.tmx", share=0.2)
def overlapping_images(pixels: int) -> Files:
    side = min(math.isqrt(pixels // 16), 4096)
    return _tmx('<imagelayer><image source="a.png"/></imagelayer>' * len(shares(pixels, side * side)), (side, side))


@case(limits.MAP_TEMPLATE_DEPTH, "a.tmx")
def chained_tilesets(depth: int) -> Files:
    files = _tmx('<tileset firstgid="2" source="a0.tsx"/>')
    for n in range(depth):
        outline = f'<objectgroup><object template="a{n}.tx"/></objectgroup>' * (n < depth - 1)
        files[f"a{n}.tsx"] = f'<tileset><tile id="0"><image source="a.png"/>{outline}</tile></tileset>'
        files[f"a{n}.tx"] = f'<template><tileset firstgid="1" source="a{n + 1}.tsx"/><object gid="1"/></template>'
    return files


@case(limits.IMAGE_BYTES, "a.tmx", share=0.5)
def many_map_images(size: int) -> Files:
    layers = repeated('<imagelayer visible="0"><image source="a{n}.png"/></imagelayer>', 4)
    return _tmx(layers) | {f"a{n}.png": square_png(size // 4) for n in range(4)}
