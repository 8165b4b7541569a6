"""From loading a model to its first frame: `python -m tools.bench.loading --peer NAME [--model FILE] [--cached]`.

The engine is running and has drawn a box before the clock starts. Each run is a new process. Shader caches are warm
on both sides; the model cache is empty, or with `--cached` holds what an earlier run left.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

_SIZE = 640, 360
_SIDE = 708  # squares, for a little over a million triangles


def _write_hills(path: Path) -> None:
    import numpy as np

    from tools.fuzz.framing import glb

    z, x = np.mgrid[-1 : 1 : (_SIDE + 1) * 1j, -1 : 1 : (_SIDE + 1) * 1j].reshape(2, -1)
    positions = np.column_stack([x, 0.1 * np.sin(9 * x) * np.sin(9 * z), z])
    normals = np.column_stack(
        [-0.9 * np.cos(9 * x) * np.sin(9 * z), np.ones_like(x), -0.9 * np.sin(9 * x) * np.cos(9 * z)]
    )
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    corners = np.arange(len(x)).reshape(_SIDE + 1, -1)[:-1, :-1].reshape(-1, 1)
    indices = (corners + np.array([0, _SIDE + 1, 1, 1, _SIDE + 1, _SIDE + 2])).astype("<u4").reshape(-1, 1)
    arrays = [*(each.astype("<f4") for each in (positions, normals, np.column_stack([x, z]))), indices]
    offsets = np.cumsum([0, *(each.nbytes for each in arrays)]).tolist()
    kinds = zip(arrays, (5126, 5126, 5126, 5125), ("VEC3", "VEC3", "VEC2", "SCALAR"), strict=True)
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": offsets[-1]}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": at, "byteLength": a.nbytes} for at, a in zip(offsets, arrays, strict=False)
        ],
        "accessors": [
            {"bufferView": n, "componentType": c, "type": t, "count": len(a)} for n, (a, c, t) in enumerate(kinds)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    path.write_bytes(glb(json.dumps(tree).encode(), b"".join(each.tobytes() for each in arrays)))


def _emberframe(model: Path, cache: Path) -> Callable[[], bool]:
    """Start the engine, and return the timed work. That says whether the picture has changed."""
    from engine import Environment, Scene, cResourceMgr

    owner = cResourceMgr.instance(headless=True, driver="gl", debug=False, size=_SIZE, user_dir=cache / "user")
    owner.start(Scene())
    owner.draw.environment = Environment.plain()
    owner.world.spawn("box", (0, -1, 0))
    owner.camera.fixed((0, 2, 4), (0, 0.5, 0))
    owner.frame()
    empty = owner.screenshot()

    def load() -> bool:
        asset = owner.data.model(model)
        entity = owner.world.spawn(asset)
        if asset.value.clips:
            entity.play(asset.value.clip_names[0])
        owner.frame()
        return bool((owner.graphics.swap_chain.read() != empty).any())

    return load


def _panda3d(model: Path, cache: Path) -> Callable[[], bool]:
    from direct.actor.Actor import Actor
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    settings = f"load-display p3headlessgl\naudio-library-name null\nwin-size {_SIZE[0]} {_SIZE[1]}\n"
    core.load_prc_file_data("", f"{settings}model-cache-dir {cache / 'engine/models'}")
    base = ShowBase(windowType="offscreen")
    base.camera.set_pos(0, -4, 2)
    base.camera.look_at(0, 0, 0.5)
    base.loader.load_model("models/box").reparent_to(base.render)
    base.render.set_light(base.render.attach_new_node(core.DirectionalLight("sun")))

    def picture() -> bytes:
        base.taskMgr.step()
        return bytes(base.win.get_screenshot().get_ram_image())

    empty = picture()

    def load() -> bool:
        node = base.loader.load_model(str(model))
        if node.find("**/+Character"):
            node = Actor(node, copy=False)
            node.loop(node.get_anim_names()[0])
        node.reparent_to(base.render)
        return picture() != empty

    return load


_PEERS = {"emberframe": _emberframe, "panda3d": _panda3d}


def _run(peer: str, model: Path, cache: Path) -> dict[str, float]:
    caches = {"EMBERFRAME_CACHE": str(cache / "engine"), "MESA_SHADER_CACHE_DIR": str(cache)}
    command = [sys.executable, "-m", __spec__.name, "--peer", peer, "--model", str(model), "--once-in", str(cache)]
    done = subprocess.run(command, env=os.environ | caches, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr.strip())
    figures: dict[str, float] = json.loads(done.stdout.splitlines()[-1])
    return figures


@click.command()
@click.option("--peer", type=click.Choice(list(_PEERS)), default="emberframe", show_default=True)
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="By default, a million triangles of hills.")
@click.option("--cached", is_flag=True, help="Keep the model cache of an earlier run.")
@click.option("--runs", type=click.IntRange(min=1), default=3, show_default=True)
@click.option("--once-in", type=click.Path(path_type=Path), hidden=True)
def main(peer: str, model: Path | None, cached: bool, runs: int, once_in: Path | None) -> None:
    """Print the median milliseconds as JSON."""
    if once_in and model:
        load = _PEERS[peer](model, once_in)
        wall, cpu = time.perf_counter(), time.process_time()
        if not load():
            raise click.ClickException("the model is not in the picture")
        click.echo(json.dumps({"ms": 1e3 * (time.perf_counter() - wall), "cpu_ms": 1e3 * (time.process_time() - cpu)}))
        return
    with tempfile.TemporaryDirectory() as name:
        folder, samples = Path(name), []
        if model is None:
            _write_hills(model := folder / "hills.glb")
        for _ in range(runs + 1):  # the first fills the caches
            if not cached:
                shutil.rmtree(folder / "engine" / "models", ignore_errors=True)
            samples.append(_run(peer, model.resolve(), folder))
    click.echo(json.dumps({key: round(statistics.median(each[key] for each in samples[1:]), 1) for key in samples[0]}))


if __name__ == "__main__":
    main()
