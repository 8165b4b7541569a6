"""What the cases fill their scenes with."""

import json
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

import engine
from tools.bench.width.case import Owner

BOX, ROBOT = "builtin/box.glb", "builtin/robot.glb"


def spots(n: int, gap: float = 1.5) -> list[tuple[float, float]]:
    """A square grid of (x, z) round the origin."""
    side = math.ceil(math.sqrt(n))
    return [((i % side - side / 2) * gap, (i // side - side / 2) * gap) for i in range(n)]


def points(n: int, gap: float = 1.5, y: float = 0.5) -> list[tuple[float, float, float]]:
    return [(x, y, z) for x, z in spots(n, gap)]


def transforms(n: int) -> list[Any]:
    """All in view."""
    return [glm.translate(point) for point in points(n, 30 / math.sqrt(n), y=0)]


def rocky(owner: Owner, size: int = 128, more: Sequence[engine.MapObject] = ()) -> NDArray[Any]:
    """Hills, with a rock on every 100 square metres. Returns 1,000 open points."""
    random, axis = np.random.default_rng(1), np.linspace(0, size / 10, size + 1)
    terrain = engine.Terrain(np.sin(axis)[:, None] * np.cos(axis), (size, size), (-size / 2, -size / 2))
    centers = random.uniform(-size / 2, size / 2, (size * size // 100, 2))
    rocks = [engine.MapObject(engine.Shape.circle(center, 1), solid=True, model=BOX) for center in centers]
    owner.map.use(engine.Level(terrain, [*rocks, *more]))
    return owner.map.random_points(random, 1000, 0.5)


def horde(owner: Owner, n: int) -> NDArray[Any]:
    owner.mob.define([engine.MobKind("robot", ROBOT, health=1e9)])
    return owner.mob.spawn("robot", spots(n))


def lattice(triangles: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The positions and indices of a rippled square."""
    side = round(math.sqrt(triangles / 2)) + 1
    x, z = np.meshgrid(*[np.linspace(-10, 10, side)] * 2)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    indices = np.add(corner, (0, side, 1, 1, side, side + 1))
    return np.column_stack([x.ravel(), np.sin(x * z).ravel() / 4, z.ravel()]).astype("f4"), indices.reshape(-1, 3)


def lattice_glb(triangles: int, places: Sequence[Sequence[float]] = ((0, 0, 0),)) -> bytes:
    """A glTF file with a node of one lattice at each place."""
    positions, indices = lattice(triangles)
    blob = positions.tobytes() + indices.astype("u4").tobytes()
    corners = {"bufferView": 0, "byteOffset": positions.nbytes, "componentType": 5125, "type": "SCALAR"}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(places)))}],
        "nodes": [{"name": f"part{i}", "mesh": 0, "translation": place} for i, place in enumerate(places)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(blob)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(blob)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3"},
            {**corners, "count": indices.size},
        ],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN") + blob
    return struct.pack("<4sII", b"glTF", 2, len(chunks) + 12) + chunks


def icon() -> engine.Asset[engine.Image]:
    return engine.Asset.of(engine.Image.from_pixels(np.full((8, 8, 4), 200, np.uint8)))
