"""Reads FBX, binary or text, upright and in metres."""

import math
import struct
from typing import Any

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import MODEL_BYTES
from engine.content.assimp.convert import convert_scene
from engine.content.assimp.fbx_file import DAMAGED, FbxFile, scan
from engine.content.assimp.fbx_stand_in import with_stand_in
from engine.content.assimp.process import HAS_BONES, Scene, import_scene
from engine.content.assimp.surfaces import Color, Map, Slot, Surface
from engine.content.model import Model
from engine.content.search_path import Source

# By Assimp's aiTextureType. The later ones are from physically based materials, and win.
_SLOTS: dict[int, Slot] = {
    1: "color",
    4: "emissive",
    5: "bump",
    6: "normal",
    8: "opacity",
    12: "color",
    13: "normal",
    14: "emissive",
    15: "metallic",
    16: "roughness",
    17: "occlusion",
}
_BLENDER_SLOTS: dict[int, Slot] = {7: "roughness", 11: "metallic"}  # written as shininess and reflection
_AXES = {"CoordAxis": 0, "UpAxis": 1, "FrontAxis": 2}  # each with its default
_REMEDY = "use Python 3.12 or later, or export the model as .glb"


def read_fbx(source: Source) -> Model:
    data = source.read(MODEL_BYTES)
    file = scan(data, source.path)
    if not HAS_BONES and (b"Cluster" in file.classes or (file.has_curves and b"LimbNode" in file.classes)):
        raise ContentError(source.path, f"has a skeleton, which assimp-py cannot read on Python 3.11; {_REMEDY}")
    if not HAS_BONES and file.has_curves:
        source.warn(f"its clips are left out, since assimp-py cannot read them on Python 3.11; {_REMEDY}")
    if b"BlendShape" in file.classes:
        source.warn("its blend shapes are left out; export the model as .glb to keep them")
    metres = file.settings.get("UnitScaleFactor", 1) / 100
    if not 1e-9 < metres < 1e9:
        raise ContentError(source.path, f"its unit is {metres} m; export it again")
    scene = _import(data, file, source)
    surfaces = [_surface(material, file, source) for material in scene["materials"]]
    return convert_scene(scene, source, surfaces, file.images, _axes(file), metres)


def _import(data: bytes, file: FbxFile, source: Source) -> Scene:
    if b"Line" in file.classes:  # assimp-py refuses a scene that has anything but triangles
        source.warn("its curves are left out")
        data = data.replace(b"S\4\0\0\0Line", b"S\4\0\0\0Null").replace(b', "Line" {', b', "Null" {')
    if b"Mesh" in file.classes:
        return import_scene(data, source.path)
    try:
        scene = import_scene(with_stand_in(data), source.path)
    except (struct.error, ValueError):
        raise ContentError(source.path, DAMAGED) from None
    return scene | {"meshes": [], "nodes": [(*node[:3], ()) for node in scene["nodes"]]}


def _axes(file: FbxFile) -> np.ndarray:
    """The matrix that takes the file's right, up and front to x, y and z."""
    axes = [file.settings.get(name, default) for name, default in _AXES.items()]
    matrix = np.eye(4)
    if set(axes) == {0, 1, 2}:
        signs = [math.copysign(1, file.settings.get(f"{name}Sign", 1)) for name in _AXES]
        matrix[:3] = matrix[[int(axis) for axis in axes]] * np.array(signs)[:, None]
    return matrix


def _surface(material: dict[str, Any], file: FbxFile, source: Source) -> Surface:
    def color(key: str, default: float) -> Color:
        red, green, blue = (
            value[:3] if isinstance(value := material.get(key), list) and len(value) > 2 else [default] * 3
        )
        return red, green, blue

    def number(key: str, default: float) -> float:
        return value if isinstance(value := material.get(key), float) and math.isfinite(value) else default

    placing = material.get("UVTRANSFORM_BASE")
    is_placed = isinstance(placing, list) and len(placing) == 5 and math.isfinite(sum(placing))
    offset_u, offset_v, scale_u, scale_v, _ = placing if isinstance(placing, list) and is_placed else (0, 0, 1, 1, 0)
    slots = _SLOTS | _BLENDER_SLOTS if file.is_from_blender else _SLOTS
    textures = sorted((int(kind), names) for kind, names in material.get("TEXTURES", {}).items())
    return Surface(
        name=str(material.get("NAME", "")),
        color=color("COLOR_DIFFUSE", 0.8),
        opacity=number("OPACITY", 1) or 1,  # exporters disagree on whether 0 is clear or solid
        emissive=color("COLOR_EMISSIVE", 0),
        roughness=1 - math.sqrt(max(number("SHININESS", 0), 0)) / 10,  # the inverse of what Blender writes
        metallic=number("REFLECTIVITY", 0) if file.is_from_blender else 0,
        maps={
            slots[kind]: Map(source, names[0], (scale_u, scale_v), (offset_u, offset_v))
            for kind, names in textures
            if kind in slots and names and names[0]
        },
    )
