"""2,000 separate PBR objects of 200 models and 200 materials, under a shadowed sun.

`GALLIUM_NOOP=1 python -m tools.bench.objects --peer emberframe|panda3d`. Panda3D uses simplepbr with its one shadow
map, and we use `high`, with three.
"""

import ctypes
import json
import math
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from tools.bench.stopwatch import Stopwatch

_OBJECTS, _KINDS, _SIZE = 2000, 200, (1280, 720)
_RANDOM = np.random.default_rng(1)
_PLACES = _RANDOM.uniform(-25, 25, (_OBJECTS, 2)).tolist()
_SURFACES = _RANDOM.uniform(0.1, 1, (_KINDS, 5)).tolist()  # colour, metalness and roughness


def _mesh(kind: int) -> tuple[Any, Any, Any]:
    """A lumpy ball of 128 triangles: its positions, normals and triangles."""
    pitch, yaw = np.meshgrid(np.linspace(0, math.pi, 9), np.linspace(0, math.tau, 9), indexing="ij")
    normals = np.dstack([np.sin(pitch) * np.sin(yaw), np.cos(pitch), np.sin(pitch) * np.cos(yaw)]).reshape(-1, 3)
    corners = np.arange(81).reshape(9, 9)[:-1, :-1].reshape(-1, 1)
    return (
        normals * (0.4 + 0.1 * np.sin(normals * kind)),
        normals,
        (corners + np.array((0, 9, 10, 0, 10, 1))).reshape(-1, 3),
    )


def _emberframe(pairs: list[tuple[int, int]], entities: bool) -> Callable[[], object]:
    from pyglm import glm

    from engine import Asset, DrawList, Material, Model, Scene, cResourceMgr

    models = [Asset.of(Model.from_triangles(p, t, normals=n)) for p, n, t in map(_mesh, range(_KINDS))]
    materials = [
        Material(constants={"BaseColor": (r, g, b, 1), "Metallic": m, "Roughness": s}) for r, g, b, m, s in _SURFACES
    ]
    things = [
        (models[model], (x, 0, z), materials[material])
        for (model, material), (x, z) in zip(pairs, _PLACES, strict=True)
    ]
    drawn = [] if entities else [(model, glm.translate(place), material) for model, place, material in things]

    class Objects(Scene):
        def enter(self) -> None:
            self.owner.camera.fixed((0, 35, -45), (0, 0, 0))
            for model, place, material in things if entities else ():
                self.owner.world.spawn(model, place, material=material)

        def draw(self, draw: DrawList, alpha: float) -> None:
            for model, transform, material in drawn:
                draw.model(model, transform, material=material)

    owner = cResourceMgr.instance(headless=True, driver="gl", debug=False, quality="high", size=_SIZE)
    owner.start(Objects())
    return owner.frame


def _panda3d(pairs: list[tuple[int, int]]) -> Callable[[], object]:
    import simplepbr
    from direct.showbase.ShowBase import ShowBase
    from panda3d import core

    core.load_prc_file_data("", "load-display p3headlessgl\naudio-library-name null\nwin-size {} {}".format(*_SIZE))
    base = ShowBase(windowType="offscreen")
    simplepbr.init(enable_shadows=True)
    base.camera.set_pos(0, -45, 35)
    base.camera.look_at(0, 0, 0)
    base.camLens.set_min_fov(50)
    sun = base.render.attach_new_node(core.DirectionalLight("sun"))
    sun.node().set_shadow_caster(True, 2048, 2048)
    sun.node().get_lens().set_film_size(80, 80)
    sun.node().get_lens().set_near_far(-60, 60)
    sun.set_hpr(40, -50, 0)
    base.render.set_light(sun)

    models, materials = [], []
    for kind, (*color, metallic, roughness) in enumerate(_SURFACES):
        positions, normals, triangles = _mesh(kind)
        data = core.GeomVertexData("ball", core.GeomVertexFormat.get_v3n3(), core.Geom.UH_static)
        data.modify_array_handle(0).copy_data_from(np.hstack([positions, normals]).astype(np.float32))
        geom, faces, node = core.Geom(data), core.GeomTriangles(core.Geom.UH_static), core.GeomNode("ball")
        for corners in triangles.tolist():
            faces.add_vertices(*corners)
        geom.add_primitive(faces)
        node.add_geom(geom)
        models.append(core.NodePath(node))
        materials.append(material := core.Material())
        material.base_color, material.metallic, material.roughness = (*color, 1), metallic, roughness
    for (model, surface), (x, y) in zip(pairs, _PLACES, strict=True):
        thing = models[model].copy_to(base.render)
        thing.set_pos(x, y, 0)
        thing.set_material(materials[surface])
    gl = ctypes.CDLL("libGL.so.1")  # Panda3D leaves its context current on this thread
    return lambda: (base.taskMgr.step(), gl.glFinish())


@click.command()
@click.option("--peer", type=click.Choice(["emberframe", "panda3d"]), default="emberframe", show_default=True)
@click.option("--mixed", is_flag=True, help="Pair models and materials at random, so that almost no two are alike.")
@click.option("--singly", is_flag=True, help="Call draw.model for each on every frame, instead of spawning entities.")
@click.option("--frames", type=click.IntRange(min=1), default=40, show_default=True)
def main(peer: str, mixed: bool, singly: bool, frames: int) -> None:
    """Print the times of a frame as JSON."""
    pairs = [(n % _KINDS, int(_RANDOM.integers(_KINDS)) if mixed else n % _KINDS) for n in range(_OBJECTS)]
    frame = _panda3d(pairs) if peer == "panda3d" else _emberframe(pairs, entities=not singly)
    stopwatch = Stopwatch()
    for _ in range(5):
        frame()
    for _ in range(frames):
        with stopwatch.lap():
            frame()
    click.echo(json.dumps({"peer": peer, **stopwatch.figures()}))


if __name__ == "__main__":
    main()
