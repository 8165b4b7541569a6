"""Emberframe, as a game would use it: one scene that spawns a kind of mob. Its y is up and its z is north."""

import atexit
import base64
import json
import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine import DrawList, Environment, MobKind, Model, Scene, cResourceMgr
from tools.bench.horde import scene
from tools.bench.horde.scene import Horde, Peer, Triple

_FLOAT, _UNSIGNED_SHORT = 5126, 5123  # glTF's component types


class Chase(Scene):
    def __init__(self, horde: Horde) -> None:
        self._horde = horde

    def enter(self) -> None:
        owner, model = self.owner, self._horde.model
        self._ground = owner.data.model("ground.gltf")
        owner.camera.fixed(_upright(scene.EYE), (0, 0, 0))
        owner.camera.perspective(math.radians(scene.VERTICAL_FOV), near=scene.NEAR, far=scene.FAR)

        name = "box.gltf" if model is None else model.resolve()  # only a Path may lie outside the asset folders
        scale = 1.0 if model is None else scene.MODEL_LENGTH / _length(owner.data.model(name).value)
        # With no body and no attack, a mob that sees the whole ground just walks straight at the target.
        kind = MobKind("mob", name, speed=scene.SPEED, scale=scale, radius=0, reach=0, attack_time=0, sight=1000)  # type: ignore[arg-type]
        owner.mob.define([kind])
        owner.mob.spawn("mob", scene.start_positions(self._horde.mobs))

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.model(self._ground)


def start(horde: Horde) -> Peer:
    def frame(x: float, y: float) -> None:
        owner.mob.set_target((x, y), radius=0)
        owner.frame()

    def screenshot(path: str) -> None:
        from PIL import Image

        Image.fromarray(owner.screenshot()[..., :3]).save(path)

    scratch = tempfile.TemporaryDirectory()
    atexit.register(scratch.cleanup)
    folder = Path(scratch.name)
    _write_box(folder / "box.gltf", scene.BOX, 0, scene.RUST)
    _write_box(folder / "ground.gltf", scene.GROUND, -scene.GROUND[2], scene.GRASS)
    owner = cResourceMgr.instance(
        headless=True, driver="gl", debug=False, size=horde.size, assets=folder, user_dir=folder
    )
    owner.draw.environment = replace(Environment.plain(), sun_direction=_upright(scene.SUN), background=scene.SKY)
    owner.start(Chase(horde))
    return Peer(owner.device.renderer, frame, screenshot)


def _upright(point: Triple) -> Triple:
    east, north, up = point
    return east, up, north


def _length(model: Model) -> float:
    points = np.concatenate([primitive.positions for mesh in model.meshes for primitive in mesh.primitives])
    return float(np.ptp(points, axis=0).max())


def _write_box(path: Path, size: Triple, bottom: float, color: tuple[float, ...]) -> None:
    """Write the peers' box as a modelling tool would: glTF, with y up and shared vertices."""
    corners = np.fromiter(scene.box_vertices(size, bottom), "<f4").reshape(-1, 2, 3)[..., [0, 2, 1]]
    corners[..., 2] *= -1
    vertices, indices = np.unique(corners, axis=0, return_inverse=True)
    data = vertices.tobytes() + indices.astype("<u2").tobytes()
    vectors = {"bufferView": 0, "componentType": _FLOAT, "type": "VEC3", "count": len(vertices)}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}}],
        "accessors": [
            {**vectors, "min": vertices[:, 0].min(axis=0).tolist(), "max": vertices[:, 0].max(axis=0).tolist()},
            {**vectors, "byteOffset": 12},
            {"bufferView": 1, "componentType": _UNSIGNED_SHORT, "type": "SCALAR", "count": len(corners)},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertices.nbytes, "byteStride": 24},
            {"buffer": 0, "byteOffset": vertices.nbytes, "byteLength": len(data) - vertices.nbytes},
        ],
        "buffers": [
            {"byteLength": len(data), "uri": f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"}
        ],
    }
    path.write_text(json.dumps(document))
