"""Loading models, images and maps."""

import json
import math
from pathlib import Path

import numpy as np
from PIL import Image

import engine
from tools.bench.width.case import EachFrame, Owner, Work, once, play
from tools.bench.width.props import lattice, lattice_glb, points


@once(100_000, 1_000_000)
def load_triangles(owner: Owner, n: int, folder: Path) -> Work:
    (path := folder / f"{n}.glb").write_bytes(lattice_glb(n))
    return _first_frame(owner, int, lambda draw: draw.model(owner.data.model(path)))


@once(100_000, 1_000_000, speedup=20)
def load_coarser_triangles(owner: Owner, n: int, folder: Path) -> Work:
    """The frame in which a model is first seen from afar."""
    model = engine.Asset.of(engine.Model.from_triangles(*lattice(n)))
    eye = [0, 8, -15]

    def set_up() -> EachFrame:
        owner.camera.fixed(lambda: eye, (0, 0, 0))
        return lambda draw: draw.model(model)

    play(owner, set_up)
    owner.frame()
    eye[:] = 0, 200, -400
    return owner.frame


@once(1024**2, 4096**2)
def load_texture_pixels(owner: Owner, n: int, folder: Path) -> Work:
    Image.effect_noise((math.isqrt(n),) * 2, 3).convert("RGB").save(path := folder / f"{n}.png", compress_level=1)
    return _first_frame(owner, int, lambda draw: draw.sprites.image(owner.data.image(path), (0, 0, 99, 99)))


@once(320**2, 1024**2)
def load_map_tiles(owner: Owner, n: int, folder: Path) -> Work:
    Image.effect_noise((32, 16), 50).save(folder / "tiles.png")
    side, wall = math.isqrt(n), {"id": 1, "properties": [{"name": "solid", "type": "bool", "value": True}]}
    tiles = {"firstgid": 1, "name": "t", "image": "tiles.png", "imagewidth": 32, "imageheight": 16, "tiles": [wall]}
    cells = (1 + (np.random.default_rng(1).random(n) < 0.05)).tolist()
    grid, tile = {"width": side, "height": side}, {"tilewidth": 16, "tileheight": 16}
    (path := folder / f"{n}.tmj").write_text(json.dumps({
        "type": "map", "orientation": "orthogonal", **grid, **tile,
        "tilesets": [{**tiles, **tile, "columns": 2, "tilecount": 2}],
        "layers": [{"type": "tilelayer", "name": "ground", **grid, "data": cells}],
    }))  # fmt: skip
    return _first_frame(owner, lambda: (owner.map.load(path), owner.map.path((2, 2), (9, 9))))


@once(100, 1000, speedup=None)
def load_level_nodes(owner: Owner, n: int, folder: Path) -> Work:
    (path := folder / f"level{n}.glb").write_bytes(lattice_glb(200, points(n, 20)))
    return _first_frame(owner, lambda: owner.map.load(path))


def _first_frame(owner: Owner, load: Work, each_frame: EachFrame = None) -> Work:
    def set_up() -> EachFrame:
        load()
        return each_frame

    def work() -> None:
        play(owner, set_up)
        owner.frame()

    return work
