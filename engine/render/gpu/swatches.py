"""Finds the textures that vertex colours can stand in for, which saves a software rasteriser most of its work.

Low-poly models are often painted from a tiny palette, of which each triangle shows one colour or one even gradient.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.content.model import Model, ModelMaterial, Primitive, TextureUse
from engine.render.arrays import Floats, sample_grid, to_linear

_MOST_TEXELS = 256 * 256
_WIDEST_TRIANGLE = 8  # texels; in a wider one, the probes could miss a detail
_TOLERANCE = 0.05  # between square roots of light: about a dozen levels on the screen, at the worst probe
_PROBES = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)], np.float32) / 6

Glows = dict[Primitive, Floats]


def without_swatches(model: Model, *, srgb: bool) -> tuple[Model, Glows]:
    """Return a model that looks the same, and for each primitive that has lost its emissive texture, that colour."""
    primitives = [primitive for mesh in model.meshes for primitive in mesh.primitives]
    materials: list[ModelMaterial] = []
    colors: Glows = {}
    glows: Glows = {}
    for index, material in enumerate(model.materials):
        users = [primitive for primitive in primitives if primitive.material == index]
        if material.alpha_mode == "opaque" and not material.unlit:
            if found := _vertex_colors(model, users, material.base_color_texture, srgb):
                material, colors = replace(material, base_color_texture=None), colors | found
            if found := _vertex_colors(model, users, material.emissive_texture, srgb):
                material, glows = replace(material, emissive_texture=None), glows | found
        materials.append(material)
    if not colors and not glows:
        return model, {}

    painted = {old: _painted(old, colors[old]) if old in colors else old for old in primitives}
    meshes = tuple(replace(mesh, primitives=tuple(painted[old] for old in mesh.primitives)) for mesh in model.meshes)
    changed = replace(model, meshes=meshes, materials=tuple(materials))
    return changed, {painted[old]: glow[:, :3] for old, glow in glows.items()}


def _vertex_colors(model: Model, primitives: list[Primitive], use: TextureUse | None, srgb: bool) -> Glows:
    """The texture's colour at each vertex, or nothing if any triangle would then look different."""
    if use is None or not use.smooth:
        return {}
    image = model.images[use.image]
    if image.format != "rgba8" or image.width * image.height > _MOST_TEXELS:
        return {}
    texels = to_linear(image.to_floats()) if srgb else image.to_floats()

    found = {}
    for primitive in primitives:
        if primitive.topology != "triangles" or not len(primitive.indices):
            return {}
        transform = np.array(use.transform, np.float32)
        uvs = primitive.uvs[use.uv_set] @ transform[:, :2].T + transform[:, 2]
        triangles = primitive.indices.reshape(-1, 3)
        stays_inside = (np.abs(uvs - 0.5) <= 0.5001 - 0.5 / np.array(image.size)).all()  # so addressing plays no part
        if not stays_inside or (np.ptp(uvs[triangles], axis=1) * image.size).max() > _WIDEST_TRIANGLE:
            return {}
        colors = sample_grid(texels, uvs)
        sampled = sample_grid(texels, (_PROBES @ uvs[triangles]).reshape(-1, 2))
        if np.abs(np.sqrt(sampled) - np.sqrt(_PROBES @ colors[triangles]).reshape(-1, 4)).max() > _TOLERANCE:
            return {}
        found[primitive] = colors
    return found


def _painted(primitive: Primitive, colors: Floats) -> Primitive:
    return replace(primitive, colors=colors if primitive.colors is None else primitive.colors * colors)
