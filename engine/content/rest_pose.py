"""A model's triangles in its own space, as its rest pose puts them: for bounds, colliders and picking."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.arrays import Floats
from engine.content.model import Model, Node, Primitive


class RestGeometry(NamedTuple):
    points: Floats
    triangles: NDArray[np.uint32]
    bounds: Floats
    """[2, 3]; zero if there are no points."""


_KNOWN: WeakKeyDictionary[Model, RestGeometry] = WeakKeyDictionary()


def rest_geometry(model: Model) -> RestGeometry:
    if model not in _KNOWN:
        _KNOWN[model] = _flatten(model)
    return _KNOWN[model]


def _flatten(model: Model) -> RestGeometry:
    matrices = node_matrices(model)
    points, triangles, first = [np.zeros((0, 3), np.float32)], [np.zeros((0, 3), np.uint32)], 0
    for node, matrix in zip(model.nodes, matrices, strict=True):
        for primitive in () if node.mesh is None else model.meshes[node.mesh].primitives:
            each = matrix
            if node.skin is not None and primitive.joints is not None and primitive.weights is not None:
                skin = model.skins[node.skin]
                joints = matrices[skin.joints] @ skin.inverse_binds
                each = sum(joints[primitive.joints[:, n]] * primitive.weights[:, n, None, None] for n in range(4))
            points.append((each[..., :3, :3] * _morphed(primitive, node)[:, None, :]).sum(axis=2) + each[..., :3, 3])
            if primitive.topology == "triangles":
                corners = primitive.indices.reshape(-1, 3) + np.uint32(first)
                triangles.append(corners[:, ::-1] if np.linalg.det(matrix) < 0 else corners)
            first += len(primitive.positions)
    every = np.concatenate(points, dtype=np.float32)
    bounds = np.array([every.min(axis=0), every.max(axis=0)]) if first else np.zeros((2, 3), np.float32)
    return RestGeometry(every, np.concatenate(triangles), bounds)


def _morphed(primitive: Primitive, node: Node) -> Floats:
    offsets = (target.positions * weight for target, weight in zip(primitive.targets, node.weights, strict=False))
    return sum(offsets, primitive.positions)


def node_matrices(model: Model) -> Floats:
    matrices: list[glm.mat4] = []
    for node in model.nodes:
        x, y, z, w = node.rotation
        own = glm.translate(node.translation) * glm.mat4_cast(glm.quat(w, x, y, z)) * glm.scale(node.scale)
        matrices.append(glm.mat4(own if node.parent < 0 else matrices[node.parent] * own))
    return np.array([matrix.to_list() for matrix in matrices], np.float32).reshape(-1, 4, 4).transpose(0, 2, 1)
