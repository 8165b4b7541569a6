"""Compares our lighting with Blender's Cycles: `python -m tools.conformance.cycles SKY.hdr MODEL.glb...`.

Each model is rendered by both under one sky, with the same camera and no sun. The error is the mean difference in sRGB
levels from 0 to 255, over the pixels that the model covers.
"""

import json
import math
import subprocess
from pathlib import Path

import click
import numpy as np
from PIL import Image
from pyglm import glm

from engine import DrawList, Environment, Material, RenderTarget, Scene, View, cResourceMgr
from engine.base.arrays import Floats
from engine.content.image_files import decode_image
from engine.render.gpu.flatten import FlatModel
from tools.fresh import fresh_engine

_SIDE, _SAMPLES, _FOV = 192, 96, math.radians(30)
_TOWARDS_CAMERA = glm.normalize(glm.vec3(-0.45, 0.3, 1))

# Our (x, y, z) is Blender's (-x, -z, y), and the middle of our panorama is a quarter turn from that of Blender's.
_BLENDER = """
import bpy, json, math, sys
from mathutils import Vector
job = json.loads(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
import numpy; numpy.bool = bool  # for the importer of Blender 3.4
bpy.ops.import_scene.gltf(filepath=job["model"])
scene = bpy.context.scene
for thing in list(scene.objects):
    thing.animation_data_clear()
    if thing.type in ("LIGHT", "CAMERA"):
        bpy.data.objects.remove(thing)
scene.world = bpy.data.worlds.new("sky")
scene.world.use_nodes = True
tree = scene.world.node_tree
way, turn, sky = (tree.nodes.new("ShaderNode" + kind) for kind in ("TexCoord", "Mapping", "TexEnvironment"))
sky.image = bpy.data.images.load(job["sky"])
turn.inputs["Rotation"].default_value[2] = math.pi / 2
tree.links.new(way.outputs["Generated"], turn.inputs["Vector"])
tree.links.new(turn.outputs[0], sky.inputs[0])
tree.links.new(sky.outputs[0], tree.nodes["Background"].inputs[0])
eye, target = (Vector((-x, -z, y)) for x, y, z in (job["eye"], job["target"]))
scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(camera)
camera.location, camera.rotation_euler = eye, (target - eye).to_track_quat("-Z", "Y").to_euler()
camera.data.angle = job["fov"]
camera.data.clip_start, camera.data.clip_end = (eye - target).length / 10, (eye - target).length * 10
scene.render.engine, scene.render.film_transparent = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = job["samples"], False, 1.0
scene.render.resolution_x = scene.render.resolution_y = job["side"]
scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", job["output"]
bpy.ops.render.render(write_still=True)
"""


class Shot(Scene):
    def __init__(self, sky: Path, model: Path) -> None:
        self._paths = sky, model
        self.plain, self.occluded = (RenderTarget((_SIDE, _SIDE), hdr=True) for _ in range(2))

    def enter(self) -> None:
        self._sky, self._model = self.owner.data.image(self._paths[0]), self.owner.data.model(self._paths[1])
        points = FlatModel(self._model.value, "model", posable=False).attributes["POSITION"]
        self.target = glm.vec3(*(points.min(axis=0) + points.max(axis=0)) / 2)
        self._radius = float(np.linalg.norm(points - np.array(self.target), axis=1).max())
        self.eye = self.target + _TOWARDS_CAMERA * self._radius / math.sin(_FOV / 2)

    def draw(self, draw: DrawList, alpha: float) -> None:
        draw.environment = Environment(sky_image=self._sky, sun_intensity=0, shadows=False, fog=False)
        draw.view = View.look_at(self.eye, self.target, fov=_FOV, near=self._radius, far=10 * self._radius)
        draw.model(self._model)
        draw.camera(draw.view, target=self.plain)
        draw.camera(draw.view, target=self.occluded, post=True)
        draw.post(Material("builtin/ambient_occlusion.fx", constants={"Radius": self._radius / 4}), stage="opaque")


def compare(owner: cResourceMgr, sky: Path, model: Path, folder: Path) -> tuple[list[Floats], list[float]]:
    """Return the pictures of Cycles, of ours, and of ours with ambient occlusion; and the last two's errors."""
    owner.start(shot := Shot(sky, model))
    owner.frame()
    if not (output := folder / f"{model.stem}-{sky.stem}.exr").exists():
        job = {"model": str(model), "sky": str(sky), "output": str(output), "side": _SIDE, "samples": _SAMPLES}
        job |= {"eye": shot.eye.to_list(), "target": shot.target.to_list(), "fov": _FOV}
        command = ["blender", "--background", "--python-exit-code", "1", "--python-expr", _BLENDER]
        subprocess.run([*command, "--", json.dumps(job)], check=True, stdout=subprocess.DEVNULL)
    images = decode_image(output.read_bytes(), output), shot.plain.value, shot.occluded.value
    covered = images[0].to_floats()[..., 3] > 0.99
    pictures = [_levels(image.to_floats()[..., :3]) for image in images]
    errors = [float(np.abs(picture - pictures[0])[covered].mean()) for picture in pictures[1:]]
    return [np.where(covered[..., None], picture, np.float32(60)) for picture in pictures], errors


def _levels(light: Floats) -> Floats:
    light = light.clip(0, 1)
    return np.asarray(255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055), np.float32)


@click.command()
@click.argument("sky", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("models", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--output", type=click.Path(resolve_path=True, path_type=Path), default="build/cycles", show_default=True)
def main(sky: Path, models: tuple[Path, ...], output: Path) -> None:
    """Print each model's error, and write sheet.png. Cycles' pictures are kept in the folder for the next run."""
    output.mkdir(parents=True, exist_ok=True)
    with fresh_engine(driver="auto", quality="high", size=(16, 16)) as owner:
        pictures, errors = zip(*(compare(owner, sky, model, output) for model in models), strict=True)
    for name, (plain, occluded) in zip(
        [*(model.stem for model in models), "mean"], [*errors, np.mean(errors, axis=0)], strict=True
    ):
        click.echo(f"{name:28} {plain:5.1f}   with ambient occlusion {occluded:5.1f}")
    Image.fromarray(np.hstack([np.vstack(column) for column in pictures]).astype(np.uint8)).save(output / "sheet.png")


if __name__ == "__main__":
    main()
