"""The node hierarchy and skins."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from msgspec.structs import replace
from pyglm import glm

from engine.base.limits import MODEL_DEPTH
from engine.content.gltf import schema
from engine.content.gltf.accessors import Accessors
from engine.content.gltf.document import Document
from engine.content.gltf.lights import read_camera, read_light
from engine.content.model import Mesh, Node, Skin

_MIRROR_MATRIX = np.outer([-1, 1, 1, 1], [-1, 1, 1, 1]).astype(np.float32)


def read_nodes(document: Document, meshes: tuple[Mesh, ...]) -> tuple[tuple[Node, ...], list[int]]:
    """Return the nodes with parents first, and the new number of each of the file's nodes.

    Nodes outside the default scene stay, since joints may be among them, but show no mesh.
    """
    gltf = document.gltf
    # A file of meshes alone is a library, and whoever opens it wants to see them.
    described = gltf.nodes or tuple(schema.Node(name=mesh.name, mesh=i) for i, mesh in enumerate(gltf.meshes))
    _parents(document, described)
    described, outer = _split_shears(described)
    parents = _parents(document, described)
    order = _walk(described, [i for i in range(len(described)) if i not in parents])
    if len(order) < len(described):
        document.fail(f"nodes[{min(parents.keys() - order)}]", "its chain of parents is a loop")
    depths: dict[int, int] = {}
    for i in order:
        depths[i] = depths[parents[i]] + 1 if i in parents else 1
    MODEL_DEPTH.check(max(depths.values(), default=0), document.source.path)
    renumbered = np.argsort(order).tolist()
    shown = set(order)
    if gltf.scenes and gltf.nodes:
        roots = document.pick(gltf.scenes, gltf.scene, "scene").nodes
        for root in roots:
            document.pick(gltf.nodes, root, f"scenes[{gltf.scene}].nodes")
        shown = set(_walk(described, [outer.get(root, root) for root in roots]))
    shown -= set(_walk(described, [i for i in order if not described[i].extensions.visibility.visible]))
    joints_needed = [_joints_needed(mesh) for mesh in meshes]
    nodes = []
    for i in order:
        node, place = described[i], f"nodes[{i}]"
        mesh = node.mesh if i in shown else None
        weights = () if mesh is None else _weights(document, node, document.pick(meshes, mesh, f"{place}.mesh"))
        skin = None if mesh is None else _skin(document, node, joints_needed[mesh], place)
        parent = renumbered[parents[i]] if i in parents else -1
        extras = custom_properties(None if mesh is None else gltf.meshes[mesh].extras) | custom_properties(node.extras)
        light = read_light(document, node, place) if i in shown else None
        camera = read_camera(document, node, place) if i in shown else None
        nodes.append(Node(node.name, parent, *_transform(node), mesh, skin, weights, extras, light, camera))
    return tuple(nodes), renumbered[: len(described) - len(outer)]


def custom_properties(extras: Any) -> dict[str, Any]:
    """glTF allows any value, but editors write an object."""
    return extras if isinstance(extras, dict) else {}


def read_skins(document: Document, accessors: Accessors, renumbered: list[int]) -> tuple[Skin, ...]:
    skins = []
    for i, skin in enumerate(document.gltf.skins):
        joints = np.array([document.pick(renumbered, joint, f"skins[{i}].joints") for joint in skin.joints], np.intp)
        if skin.inverse_bind_matrices is None:
            matrices = np.tile(np.eye(4, dtype=np.float32), (len(joints), 1, 1))
        else:
            place = f"skins[{i}].inverseBindMatrices"
            columns = accessors.floats(skin.inverse_bind_matrices, place, "MAT4").reshape(-1, 4, 4)
            if len(columns) < len(joints):
                document.fail(place, f"has {len(columns)} matrices for {len(joints)} joints")
            matrices = np.ascontiguousarray(columns[: len(joints)].transpose(0, 2, 1) * _MIRROR_MATRIX)
        skins.append(Skin(skin.name, joints, matrices))
    return tuple(skins)


def _parents(document: Document, nodes: tuple[schema.Node, ...]) -> dict[int, int]:
    parents: dict[int, int] = {}
    for i, node in enumerate(nodes):
        for child in node.children:
            document.pick(nodes, child, f"nodes[{i}].children")
            if parents.setdefault(child, i) != i:
                document.fail(f"nodes[{child}]", f"has two parents, nodes {parents[child]} and {i}")
    return parents


def _walk(nodes: tuple[schema.Node, ...], roots: list[int]) -> list[int]:
    """List the roots and all below them, depth first."""
    seen: dict[int, None] = {}
    stack = roots[::-1]
    while stack:
        if (index := stack.pop()) not in seen:
            seen[index] = None
            stack.extend(reversed(nodes[index].children))
    return list(seen)


def _weights(document: Document, node: schema.Node, mesh: Mesh) -> tuple[float, ...]:
    assert node.mesh is not None
    given = node.weights or document.gltf.meshes[node.mesh].weights
    return given[: mesh.target_count] + (0.0,) * (mesh.target_count - len(given))


def _joints_needed(mesh: Mesh) -> int:
    return max((int(part.joints.max()) + 1 for part in mesh.primitives if part.joints is not None), default=0)


def _skin(document: Document, node: schema.Node, joints_needed: int, place: str) -> int | None:
    if node.skin is None or not joints_needed:
        return None
    joints = document.pick(document.gltf.skins, node.skin, f"{place}.skin").joints
    if joints_needed > len(joints):
        document.fail(place, f"its mesh names joint {joints_needed - 1}, but its skin has only {len(joints)}")
    return node.skin


def _split_shears(nodes: tuple[schema.Node, ...]) -> tuple[tuple[schema.Node, ...], dict[int, int]]:
    """A matrix that shears is a rotation, a scale and a rotation. Give the first two to a new, nameless parent.

    Returns the nodes, and the number of each new parent by its child's.
    """
    split, outer = list(nodes), {}
    for i, node in enumerate(nodes):
        if node.matrix is None or not _shears(node.matrix):
            continue
        matrix = np.array(node.matrix).reshape(4, 4).T
        left, scale, right = np.linalg.svd(matrix[:3, :3])
        inner, matrix[:3, :3] = np.eye(4), left * scale
        inner[:3, :3] = right
        split[i], outer[i] = replace(node, matrix=tuple(inner.T.ravel().tolist())), len(split)
        split.append(schema.Node(matrix=tuple(matrix.T.ravel().tolist()), children=(i,)))
    for i, node in enumerate(nodes if outer else ()):
        split[i] = replace(split[i], children=tuple(outer.get(child, child) for child in node.children))
    return tuple(split), outer


def _shears(matrix: tuple[float, ...]) -> bool:
    axes = [glm.dvec3(*matrix[start : start + 3]) for start in (0, 4, 8)]
    return any(abs(glm.dot(a, b)) > 1e-3 * glm.length(a) * glm.length(b) for a, b in combinations(axes, 2))


def _transform(node: schema.Node) -> tuple[schema.Vec3, schema.Vec4, schema.Vec3]:
    matrix = node.matrix
    translation, rotation, scale = (
        (node.translation, node.rotation, node.scale) if matrix is None else decompose(matrix)
    )
    length = math.hypot(*rotation)
    x, y, z, w = (part / length for part in rotation) if length else (0, 0, 0, 1)
    return (-translation[0], translation[1], translation[2]), (x, -y, -z, w), scale


def decompose(matrix: Sequence[float]) -> tuple[schema.Vec3, schema.Vec4, schema.Vec3]:
    """Split a column-major matrix into a translation, a rotation and a scale. A mirror shows as a negative x scale."""
    axes = [glm.dvec3(*matrix[start : start + 3]) for start in (0, 4, 8)]
    scale = [glm.length(axis) for axis in axes]
    if glm.dot(glm.cross(axes[0], axes[1]), axes[2]) < 0:
        scale[0] = -scale[0]
    units = [axis / length if length else axis for axis, length in zip(axes, scale, strict=True)]
    for i in range(3):
        if not scale[i]:  # a flattened axis has lost its direction, but the other two know it
            units[i] = glm.cross(units[i - 2], units[i - 1])
    turn = glm.quat_cast(glm.dmat3(*units))
    return (matrix[12], matrix[13], matrix[14]), (turn.x, turn.y, turn.z, turn.w), (scale[0], scale[1], scale[2])
