"""Bakes material colours and palette textures into vertex colours, for larger batches and cheaper shaders.

Low-poly models often have a material for each colour, or a tiny palette texture of which each triangle shows one
colour or one linear gradient. Without the texture, a software rasteriser does far less work.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.color import decode_srgb
from engine.content.model import Model, ModelMaterial, Primitive, TextureUse
from engine.native import (
    F32,
    I64,
    Array,
    Value,
    all_lanes,
    any_lane,
    clamp,
    continue_if,
    each,
    kernel,
    leave,
    maximum,
    minimum,
    sqrt,
    vector,
    when,
)

_WHITE = (1, 1, 1, 1)
_MAX_TEXELS = 256 * 256
_WIDEST_TRIANGLE = 8  # texels; in a wider one, the probes could miss a detail
_TOLERANCE = 0.05  # between square roots of light: about a dozen levels on the screen, at the worst probe
_PROBES_ALONG = 6  # steps from one corner of a triangle to the next
_LINEAR_OF_BYTE = decode_srgb(np.arange(256, dtype=np.float32) / np.float32(255))

VertexColors = dict[Primitive, Floats]


def bake_base_colors(model: Model) -> Model:
    """Return an equivalent model with white materials. Those that differed only in colour are merged."""
    if all(material.base_color == _WHITE for material in model.materials):
        return model
    numbers: dict[ModelMaterial, int] = {}
    changed = {}
    for primitive in (primitive for mesh in model.meshes for primitive in mesh.primitives):
        material = model.materials[primitive.material]
        number = numbers.setdefault(replace(material, name="", base_color=_WHITE), len(numbers))
        colors = np.full((len(primitive.positions), 4), material.base_color, np.float32)
        changed[primitive] = replace(_multiplied(primitive, colors), material=number)
    return _rebuilt(model, changed, list(numbers))


def bake_palette_textures(model: Model, *, srgb: bool) -> tuple[Model, VertexColors]:
    """Return an equivalent model without palette textures, and the emissive vertex colours that replace them.

    Primitives that emit nothing get black, so that all such models share one shader and one material.
    """
    primitives = [primitive for mesh in model.meshes for primitive in mesh.primitives]
    materials: list[ModelMaterial] = []
    colors: VertexColors = {}
    emissive: VertexColors = {}
    for index, material in enumerate(model.materials):
        users = [primitive for primitive in primitives if primitive.material == index]
        if material.alpha_mode == "opaque" and not material.unlit:
            if found := _vertex_colors(model, users, material.base_color_texture, srgb):
                material, colors = replace(material, base_color_texture=None), colors | found
            glow = _vertex_colors(model, users, material.emissive_texture, srgb)
            if found and material.emissive_texture is None:
                glow = {primitive: np.ones_like(found[primitive]) for primitive in users}
            if glow:
                emissive |= {
                    primitive: glow[primitive][:, :3] * np.array(material.emissive, np.float32) for primitive in users
                }
                material = replace(material, emissive=(1, 1, 1), emissive_texture=None)
        materials.append(material)
    if not colors and not emissive:
        return model, {}

    painted = {old: _multiplied(old, colors[old]) if old in colors else old for old in primitives}
    return _rebuilt(model, painted, materials), {painted[old]: glow for old, glow in emissive.items()}


def _vertex_colors(model: Model, primitives: list[Primitive], use: TextureUse | None, srgb: bool) -> VertexColors:
    """The texture's colour at each vertex, or nothing if any triangle would then look different."""
    if use is None or not use.smooth:
        return {}
    image = model.images[use.image]
    if image.format != "rgba8" or image.width * image.height > _MAX_TEXELS:
        return {}

    places = {}
    for primitive in primitives:
        if primitive.topology != "triangles" or not len(primitive.indices):
            return {}
        transform = np.array(use.transform, np.float32)
        uvs = primitive.uvs[use.uv_set] @ transform[:, :2].T + transform[:, 2]
        if not (np.abs(uvs - 0.5) <= 0.5001 - 0.5 / np.array(image.size)).all():  # addressing would play a part
            return {}
        places[primitive] = (uvs * image.size - 0.5).astype(np.float32)

    texels = image.to_floats()
    if srgb:
        texels[..., :3] = _LINEAR_OF_BYTE.take(image.pixels[..., :3])
    found = {primitive: np.empty((len(places[primitive]), 4), np.float32) for primitive in primitives}
    for primitive, colors in found.items():
        if not _is_linear_per_triangle(texels, places[primitive], primitive.indices.reshape(-1, 3), colors):
            return {}
    return found


@kernel
def _is_linear_per_triangle(texels: Array, places: Array, triangles: Array, colors: Array) -> Value:
    """Sample the colour of each vertex, and return whether blending those shows every triangle as the texture does."""
    for vertex in each(places.shape[0]):
        colors.row(vertex, 4).store(_sample(texels, _place(places, vertex)))
    for triangle in each(triangles.shape[0]):
        a, b, c = (_place(places, triangles[triangle, corner]) for corner in range(3))
        at_a, at_b, at_c = (colors.row(triangles[triangle, corner], 4).load() for corner in range(3))
        with when(any_lane(maximum(maximum(abs(a - b), abs(b - c)), abs(c - a)) > _WIDEST_TRIANGLE)):
            leave(I64(False))
        continue_if(all_lanes((a == b) & (b == c)))
        for towards_b in each(_PROBES_ALONG + 1):
            for towards_c in each(_PROBES_ALONG + 1 - towards_b):
                u, v = towards_b.to(F32) / _PROBES_ALONG, towards_c.to(F32) / _PROBES_ALONG
                sampled = _sample(texels, a + (b - a) * u + (c - a) * v)
                blended = at_a + (at_b - at_a) * u + (at_c - at_a) * v
                with when(any_lane(abs(sqrt(sampled) - sqrt(abs(blended))) > _TOLERANCE)):
                    leave(I64(False))
    return I64(True)


def _place(places: Array, vertex: Value) -> Value:
    return vector(F32, (places[vertex, 0], places[vertex, 1]))


def _mix(start: Value, end: Value, amount: Value) -> Value:
    return start + (end - start) * amount


def _sample(texels: Array, place: Value) -> Value:
    """Sample bilinearly. `place` is in texels from the centre of the first."""
    last_y, last_x = texels.shape[0] - 1, texels.shape[1] - 1
    x, y = clamp(place.lane(0), 0, last_x.to(F32)), clamp(place.lane(1), 0, last_y.to(F32))
    left, top = x.to(I64), y.to(I64)
    top_left, top_right, bottom_left, bottom_right = (
        vector(F32, [texels[row, column, channel] for channel in range(4)])
        for row in (top, minimum(top + 1, last_y))
        for column in (left, minimum(left + 1, last_x))
    )
    across, down = x - left.to(F32), y - top.to(F32)
    return _mix(_mix(top_left, top_right, across), _mix(bottom_left, bottom_right, across), down)


def _rebuilt(model: Model, primitives: dict[Primitive, Primitive], materials: list[ModelMaterial]) -> Model:
    meshes = tuple(replace(mesh, primitives=tuple(primitives[old] for old in mesh.primitives)) for mesh in model.meshes)
    return replace(model, meshes=meshes, materials=tuple(materials))


def _multiplied(primitive: Primitive, colors: Floats) -> Primitive:
    return replace(primitive, colors=colors if primitive.colors is None else primitive.colors * colors)
