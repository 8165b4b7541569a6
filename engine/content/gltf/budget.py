"""Checks the sizes that a model's JSON claims against the limits, before any of its data is read."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.base import limits
from engine.content.gltf import schema
from engine.content.gltf.document import Document

GENERATED_BYTES = 40
"""For each index, when vertices, normals or tangents are made for it."""

_MATRIX_BYTES = 64


class _Drawn(NamedTuple):
    primitives: int = 0
    vertices: int = 0
    triangles: int = 0
    targets: int = 0


def check_budget(document: Document) -> None:
    """An index that is out of range counts as 0 here; the reader reports it later."""
    gltf, spend = document.gltf, document.budget.spend

    def instances(node: schema.Node) -> int:
        return _count(gltf, next(iter(node.extensions.instancing.attributes.values()), None))

    limits.MODEL_NODES.check(len(gltf.nodes or gltf.meshes) + sum(map(instances, gltf.nodes)), document.source.path)
    spend(sum(len(animation.channels) for animation in gltf.animations), limits.MODEL_PARTS)
    drawn = {index: _spend_mesh(document, mesh) for index, mesh in enumerate(gltf.meshes)}
    shown = [(node.mesh, instances(node) or 1) for node in gltf.nodes if node.mesh is not None]
    for index, copies in shown if gltf.nodes else dict.fromkeys(drawn, 1).items():
        mesh = drawn.get(index, _Drawn())
        spend(copies * mesh.primitives, limits.MODEL_PARTS)
        spend(copies * mesh.vertices, limits.SHOWN_VERTICES)
        spend(copies * mesh.triangles, limits.SHOWN_TRIANGLES)
        spend(copies * mesh.targets * 8, limits.MODEL_BYTES)  # the node's weights
    for skin in gltf.skins:
        spend(len(skin.joints), limits.MODEL_PARTS)
        spend(_stored_bytes(gltf, [skin.inverse_bind_matrices]) or len(skin.joints) * _MATRIX_BYTES, limits.MODEL_BYTES)
    samplers = [
        animation.samplers[channel.sampler]
        for animation in gltf.animations
        for channel in animation.channels
        if channel.sampler < len(animation.samplers)
    ]
    keys = [*{sampler.input for sampler in samplers}, *(sampler.output for sampler in samplers)]
    spend(_stored_bytes(gltf, keys), limits.MODEL_BYTES)


def _spend_mesh(document: Document, mesh: schema.Mesh) -> _Drawn:
    gltf, spend = document.gltf, document.budget.spend
    targets = max((len(primitive.targets) for primitive in mesh.primitives), default=0)
    spend(len(mesh.primitives) * (1 + targets), limits.MODEL_PARTS)
    vertices = triangles = 0
    for primitive in mesh.primitives:
        count = _count(gltf, primitive.attributes.get("POSITION"))
        corners = count if primitive.indices is None else _count(gltf, primitive.indices)
        corners *= 1 if primitive.mode in (schema.POINTS, schema.LINES, schema.TRIANGLES) else 3
        spend(_primitive_bytes(gltf, primitive, count, corners, targets), limits.MODEL_BYTES)
        vertices, triangles = vertices + count, triangles + corners // 3
    return _Drawn(len(mesh.primitives), vertices, triangles, targets)


def _primitive_bytes(gltf: schema.Gltf, primitive: schema.Primitive, vertices: int, corners: int, targets: int) -> int:
    attributes = primitive.attributes
    numbers = {primitive.material, *(mapping.material for mapping in primitive.extensions.variants.mappings)}
    textures = [
        each for n in numbers if n is not None and n < len(gltf.materials) for each in gltf.materials[n].textures
    ]
    uv_sets = min(max((texture.uv_set + 1 for texture in textures), default=0), schema.MOST_UV_SETS)
    blank_uvs = sum(f"TEXCOORD_{uv_set}" not in attributes for uv_set in range(uv_sets))
    blank_targets = targets - sum("POSITION" in target for target in primitive.targets)
    stored = _stored_bytes(gltf, [index for named in (attributes, *primitive.targets) for index in named.values()])
    total = stored + vertices * (8 * blank_uvs + 12 * blank_targets + 12 * ("NORMAL" not in attributes))
    if "NORMAL" not in attributes and primitive.mode >= schema.TRIANGLES:  # each corner becomes a vertex
        total += corners * (total // max(vertices, 1) + 12 * targets + GENERATED_BYTES)
    return total + max(corners, _count(gltf, primitive.indices)) * 4


def _count(gltf: schema.Gltf, index: int | None) -> int:
    return gltf.accessors[index].count if index is not None and index < len(gltf.accessors) else 0


def _stored_bytes(gltf: schema.Gltf, indices: Iterable[int | None]) -> int:
    """Every number is widened to four bytes."""
    accessors = (gltf.accessors[index] for index in indices if index is not None and index < len(gltf.accessors))
    return sum(accessor.count * schema.WIDTHS[accessor.type] * 4 for accessor in accessors)
