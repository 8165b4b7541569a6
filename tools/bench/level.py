"""From launch to the first frame of a large glTF level, against Panda3D: `python -m tools.bench.level`. Linux only.

We make entities and colliders of it, put a character in it and play a step. Panda3D only loads and shows it. Each
figure is the CPU time of a whole process. "Cold" is a level that the engine has not seen; shaders are cached.
"""

import json
import math
import os
import resource
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click
import numpy as np

from tools.bench.row import ROOT

_SPACING = 2.0
_RINGS, _SIDES = 5, 10  # of a rock, which so has 100 triangles

_OURS = """
import os, sys
from pathlib import Path
from engine import Scene, cResourceMgr
owner = cResourceMgr.instance(headless=True, driver="gl", debug=False, quality="low", user_dir=sys.argv[2])
owner.start(Scene())
owner.map.load(Path(sys.argv[1]))
owner.character.spawn(None, (0, 2, 0))
owner.camera.fixed((0, 90, -120), (0, 0, 0))
owner.step()
assert owner.screenshot().std() > 1
os._exit(0)
"""
_PANDA3D = """
import os, sys
from panda3d import core
core.load_prc_file_data("", "load-display p3headlessgl\\naudio-library-name null\\nmodel-cache-dir\\nwin-size 1280 720")
from direct.showbase.ShowBase import ShowBase
base = ShowBase(windowType="offscreen")
base.loader.load_model(sys.argv[1]).reparent_to(base.render)
base.camera.set_pos(0, -120, 90)
base.camera.look_at(0, 0, 0)
base.graphicsEngine.render_frame()
assert base.win.get_screenshot()
os._exit(0)
"""


def write_level(path: Path, nodes: int, meshes: int, seed: int) -> None:
    """A field of rocks, which are linked copies of so many `meshes`."""
    random, side = np.random.default_rng(seed), math.ceil(math.sqrt(nodes))
    down, round_ = np.meshgrid(np.linspace(0.2, 2.9, _RINGS + 1), np.arange(_SIDES) * math.tau / _SIDES, indexing="ij")
    normals = np.stack([np.sin(down) * np.cos(round_), np.cos(down), np.sin(down) * np.sin(round_)], -1).reshape(-1, 3)
    first = np.arange(_RINGS * _SIDES)
    beside = first - first % _SIDES + (first + 1) % _SIDES
    indices = np.column_stack([first, beside, first + _SIDES, beside, beside + _SIDES, first + _SIDES]).ravel()
    binary, gltf = bytearray(), dict[str, Any](asset={"version": "2.0"}, bufferViews=[], accessors=[], meshes=[])

    def accessor(array: Any, **fields: object) -> int:
        gltf["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes})
        gltf["accessors"].append({"bufferView": len(gltf["accessors"]), "count": len(array), **fields})
        binary.extend(array.tobytes())
        return len(gltf["accessors"]) - 1

    for _ in range(meshes):
        points = (normals * random.uniform(0.8, 1.2, (len(normals), 1))).astype("<f4")
        bounds = {"min": points.min(axis=0).tolist(), "max": points.max(axis=0).tolist()}
        attributes = {
            "POSITION": accessor(points, componentType=5126, type="VEC3", **bounds),
            "NORMAL": accessor(normals.astype("<f4"), componentType=5126, type="VEC3"),
        }
        triangles = accessor(indices.astype("<u2"), componentType=5123, type="SCALAR")
        gltf["meshes"].append({"primitives": [{"attributes": attributes, "indices": triangles}]})
    places = [[(n % side - side // 2) * _SPACING, 0, (n // side - side // 2) * _SPACING] for n in range(nodes)]
    gltf["nodes"] = [{"name": f"rock.{n}", "mesh": n % meshes, "translation": at} for n, at in enumerate(places)]
    gltf |= {"scene": 0, "scenes": [{"nodes": list(range(nodes))}], "buffers": [{"byteLength": len(binary)}]}
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def cpu_seconds(program: str, level: Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, environment = used(), os.environ | {"EMBERFRAME_CACHE": str(level.parent / "cache")}
    command = [sys.executable, "-c", program, str(level), str(level.parent)]
    if (done := subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)).returncode:
        raise click.ClickException(done.stderr.strip())
    return round(used() - before, 3)


@click.command()
@click.option("--nodes", default=5000, show_default=True, type=click.IntRange(1))
@click.option("--meshes", default=500, show_default=True, type=click.IntRange(1), help="How many of them differ.")
def main(nodes: int, meshes: int) -> None:
    """Print the seconds as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        write_level(other := Path(folder, "other.glb"), min(nodes, 500), min(meshes, 50), seed=0)
        write_level(level := Path(folder, "level.glb"), nodes, meshes, seed=1)
        for program in _OURS, _PANDA3D:
            cpu_seconds(program, other)
        runs = {"cold_s": _OURS, "panda3d_s": _PANDA3D, "warm_s": _OURS}
        click.echo(json.dumps({name: cpu_seconds(program, level) for name, program in runs.items()}))


if __name__ == "__main__":
    main()
