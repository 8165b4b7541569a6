"""Merges a model's meshes into one vertex list, so that it takes one draw call for each material.

A static model has its rest pose baked into the vertices. In a posable one every vertex is skinned to slots of a
matrix palette: a skinned mesh to its joints, and a rigid mesh to its node.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, extremes, unit
from engine.base.limits import MORPH_OFFSETS, SHOWN_VERTICES
from engine.content.model import Model, Node, Primitive, Topology
from engine.native import F32, Array, Variable, each, kernel, maximum
from engine.render.gpu.vertex_colors import VertexColors
from engine.world.animation import Pose, Rig
from engine.world.transforms import transform_points

_IDENTITY = np.eye(3, 4).tolist()

Attributes = dict[str, Floats]


class Submesh(NamedTuple):
    """The index range of one draw call."""

    material: int
    topology: Topology
    first: int
    length: int
    centre: Floats
    """In the rest pose. Translucent submeshes are sorted by it."""


class Palette:
    """A matrix palette's layout: a slot for each joint and each rigid mesh, then one for each morph weight."""

    def __init__(self, model: Model) -> None:
        self.rig = Rig.of(model)
        rigid_nodes = [
            index for index, node in enumerate(model.nodes) if node.mesh is not None and _is_rigid(model, node)
        ]
        *self.first_of_skin, first_rigid = np.cumsum([0, *(len(skin.joints) for skin in model.skins)]).tolist()
        self.slot_of_node = {node: first_rigid + index for index, node in enumerate(rigid_nodes)}
        self._nodes = np.concatenate([*(skin.joints for skin in model.skins), np.array(rigid_nodes, np.intp)])
        identities = np.tile(np.eye(4, dtype=np.float32), (len(rigid_nodes), 1, 1))
        self._binds = np.concatenate([*(skin.inverse_binds for skin in model.skins), identities])
        self.matrix_count = len(self._nodes)
        self.size = self.matrix_count + len(self.rig.rest.weights)

    def first_weight(self, node: int) -> int:
        return self.matrix_count + int(self.rig.first_weights[node])

    def slots(self, pose: Pose) -> Floats:
        """Return [..., size, 3, 4]."""
        slots = np.zeros((*pose.weights.shape[:-1], self.size, 3, 4), np.float32)
        slots[..., : self.matrix_count, :, :] = self.rig.matrices(pose)[..., self._nodes, :3, :] @ self._binds
        slots[..., self.matrix_count :, 0, 0] = pose.weights
        return slots


class FlatModel:
    def __init__(
        self, model: Model, name: str, *, posable: bool, pose: Pose | None = None, emissive: VertexColors | None = None
    ) -> None:
        """`pose` replaces the rest pose, and `emissive` the emissive textures."""
        self._emissive = emissive or {}
        self.palette = Palette(model)
        self._model = model
        self._posable = posable
        self._rest = self.palette.slots(pose or self.palette.rig.rest)
        self._morph_offsets: list[Floats] = []
        self._morph_slots = 0
        self.morph_reach = 0.0
        """How far morph weights from -1 to 1 can move a vertex."""

        shown = [
            (index, primitive)
            for index, node in enumerate(model.nodes)
            if node.mesh is not None
            for primitive in model.meshes[node.mesh].primitives
            if len(primitive.indices)
        ]
        SHOWN_VERTICES.check(sum(len(primitive.positions) for _, primitive in shown), name)
        MORPH_OFFSETS.check(sum(len(part.positions) * len(part.targets) for _, part in shown) * posable, name)
        self._has_tangents = any(primitive.tangents is not None for _, primitive in shown)
        self.has_morphs = posable and any(primitive.targets for _, primitive in shown)
        self.is_mirrored_by_clip = posable and _is_mirrored_by_a_clip(model)
        """Triangles are wound for the rest pose, so back faces cannot be culled if a clip mirrors them."""

        self.attributes: Attributes = {}
        """Rows of floats, by semantic."""
        self.indices = np.zeros(0, np.uint32)
        self.submeshes: list[Submesh] = []
        self.largest_triangle = 0.0
        """In the rest pose: the square root of twice its area."""
        if shown:
            self._merge(shown)

    @cached_property
    def influences(self) -> int:
        """How many joints the vertex shader must allow for: 0, 1 or 4."""
        if "BLENDWEIGHT" not in self.attributes:
            return 0
        return 4 if self.attributes["BLENDWEIGHT"][:, 1].any() else 1

    @property
    def morph_offsets(self) -> Floats:
        """A slot for each target of each vertex."""
        return np.concatenate(self._morph_offsets)

    @cached_property
    def is_faceted(self) -> bool:
        """Whether each triangle is rigid, and has one normal and one colour."""
        if self.influences or any(submesh.topology != "triangles" for submesh in self.submeshes):
            return False
        looks = [self.attributes[name] for name in ("NORMAL", "COLOR", "GLOW") if name in self.attributes]
        corners = np.hstack(looks)[self.indices.reshape(-1, 3)]
        return bool((corners == corners[:, :1]).all())

    @cached_property
    def rest_positions(self) -> Floats:
        """The vertices in the rest pose, ignoring morph targets."""
        if not self.influences:
            return self.attributes["POSITION"]
        joints = self._rest[self.attributes["BLENDINDICES"].astype(np.intp)]
        matrices = np.einsum("nk,nkij->nij", self.attributes["BLENDWEIGHT"], joints)
        return transform_points(matrices, self.attributes["POSITION"])

    @cached_property
    def rest_bounds(self) -> Floats:
        """The least and the greatest corner of `rest_positions`."""
        return extremes(self.rest_positions)

    def joint_spheres(self) -> Floats:
        """Return [matrices, 4]: each joint's bounding sphere in bind space. An unused joint has radius -1."""
        count = self.palette.matrix_count
        vertices, columns = np.nonzero(self.attributes["BLENDWEIGHT"])
        slots = self.attributes["BLENDINDICES"][vertices, columns].astype(np.intp)
        positions = self.attributes["POSITION"][vertices]
        sums = np.column_stack([np.bincount(slots, axis, count) for axis in positions.T])
        centres = sums / np.maximum(np.bincount(slots, minlength=count), 1)[:, None]
        radii = np.full(count, -1.0)
        np.maximum.at(radii, slots, np.linalg.norm(positions - centres[slots], axis=1) + self.morph_reach)
        return np.column_stack((centres, radii)).astype(np.float32)

    def _merge(self, shown: list[tuple[int, Primitive]]) -> None:
        groups: dict[tuple[int, Topology, int], list[tuple[NDArray[np.uint32], Floats]]] = defaultdict(list)
        pieces, first_vertex = [], 0
        for number, (node, primitive) in enumerate(shown):
            attributes = self._attributes(primitive)
            slots, weights = self._influences(node, primitive)
            pieces.append(self._skin_or_bake(attributes, node, primitive, slots, weights))

            at_rest = self._rest[slots[0, 0]]
            indices = primitive.indices + np.uint32(first_vertex)
            if primitive.topology == "triangles" and np.linalg.det(at_rest[:, :3]) < 0:
                indices = indices.reshape(-1, 3)[:, ::-1].ravel()
            is_sorted_alone = self._model.materials[primitive.material].alpha_mode == "blend"
            centre = at_rest[:, :3] @ [column.mean() for column in primitive.positions.T] + at_rest[:, 3]
            groups[primitive.material, primitive.topology, number if is_sorted_alone else -1].append((indices, centre))
            self.largest_triangle = max(self.largest_triangle, _largest_triangle(primitive, at_rest))
            first_vertex += len(primitive.positions)

        self.attributes = {semantic: np.concatenate([piece[semantic] for piece in pieces]) for semantic in pieces[0]}
        self.indices = np.concatenate([indices for group in groups.values() for indices, _ in group])
        first = 0
        for (material, topology, _), group in groups.items():
            count = sum(len(indices) for indices, _ in group)
            self.submeshes.append(
                Submesh(material, topology, first, count, np.mean([centre for _, centre in group], axis=0))
            )
            first += count

    def _attributes(self, primitive: Primitive) -> Attributes:
        count = len(primitive.positions)
        uvs = np.zeros((count, 4), np.float32)
        for column, uv_set in enumerate(uv_sets(self._model, primitive.material)):
            if uv_set < len(primitive.uvs):
                uvs[:, 2 * column : 2 * column + 2] = primitive.uvs[uv_set]
        attributes = {
            "POSITION": primitive.positions,
            "NORMAL": primitive.normals,
            "TEXCOORD": uvs,
            "COLOR": np.ones((count, 4), np.float32) if primitive.colors is None else primitive.colors,
        }
        if self._emissive:
            attributes["GLOW"] = self._emissive.get(primitive, np.ones((count, 3), np.float32))
        if self._has_tangents:
            attributes["TANGENT"] = (
                np.zeros((count, 4), np.float32) if primitive.tangents is None else primitive.tangents
            )
        return attributes

    def _influences(self, node: int, primitive: Primitive) -> tuple[NDArray[np.intp], Floats]:
        """Return each vertex's four slots and their weights, heaviest first."""
        skin, count = self._model.nodes[node].skin, len(primitive.positions)
        if skin is None or primitive.joints is None or primitive.weights is None:
            slot, weight = np.full(4, self.palette.slot_of_node[node]), np.array([1, 0, 0, 0], np.float32)
            return np.broadcast_to(slot, (count, 4)), np.broadcast_to(weight, (count, 4))
        order = np.argsort(-primitive.weights, axis=1, kind="stable")
        slots = primitive.joints.astype(np.intp) + self.palette.first_of_skin[skin]
        return np.take_along_axis(slots, order, axis=1), np.take_along_axis(primitive.weights, order, axis=1)

    def _skin_or_bake(
        self, attributes: Attributes, node: int, primitive: Primitive, slots: NDArray[np.intp], weights: Floats
    ) -> Attributes:
        """Add the skinning attributes, or for a static model bake the rest pose."""
        if not self._posable:
            morph_weights = self._rest[self.palette.first_weight(node) :, 0, 0]
            for target, weight in zip(primitive.targets, morph_weights, strict=False):
                _add_offsets(attributes, weight, target.positions, target.normals, target.tangents)
            is_rigid = not weights[:, 1].any() and (slots[:, 0] == slots[0, 0]).all()
            blended = self._rest[slots[0, 0]] if is_rigid else np.einsum("nk,nkij->nij", weights, self._rest[slots])
            return attributes if _is_identity(blended) else _transformed(attributes, blended)

        attributes |= {"BLENDINDICES": slots.astype(np.float32), "BLENDWEIGHT": weights}
        if self.has_morphs:
            attributes["MORPH"] = self._add_morphs(node, primitive)
        return attributes

    def _add_morphs(self, node: int, primitive: Primitive) -> Floats:
        count, targets = len(primitive.positions), len(primitive.targets)
        offsets = np.zeros((count, targets, 3, 4), np.float32)
        for index, target in enumerate(primitive.targets):
            for row, values in enumerate((target.positions, target.normals, target.tangents)):
                offsets[:, index, row, :3] = 0 if values is None else values
        self.morph_reach = max(self.morph_reach, np.linalg.norm(offsets[:, :, 0], axis=-1).sum(axis=1).max())

        morph = np.empty((count, 3), np.float32)
        morph[:, 0] = self._morph_slots + np.arange(count) * targets
        morph[:, 1:] = self.palette.first_weight(node), targets
        self._morph_offsets.append(offsets.reshape(-1, 3, 4))
        self._morph_slots += count * targets
        return morph


def uv_sets(model: Model, material: int) -> list[int]:
    """The two sets of texture coordinates that a material's vertices carry: those it uses, and then the lowest."""
    used = (use.uv_set for use in model.materials[material].textures)
    return sorted(list(dict.fromkeys([*used, 0, 1]))[:2])


def _is_rigid(model: Model, node: Node) -> bool:
    """Whether any of the node's mesh follows the node itself."""
    primitives = () if node.mesh is None else model.meshes[node.mesh].primitives
    return node.skin is None or any(part.joints is None or part.weights is None for part in primitives)


def _is_mirrored_by_a_clip(model: Model) -> bool:
    is_mirrored_at_rest = any(min(node.scale) < 0 for node in model.nodes)
    clips = [clip for clip in model.clips if clip.may_mirror or is_mirrored_at_rest]
    for channel in (channel for clip in clips for channel in clip.channels if channel.path == "scale"):
        scales = channel.values[:, 1] if channel.interpolation == "cubic" else channel.values
        at_rest = -1 if np.prod(model.nodes[channel.node].scale) < 0 else 1
        if (scales.prod(axis=1) * at_rest < 0).any():
            return True
    return False


def _largest_triangle(primitive: Primitive, matrix: Floats) -> float:
    if primitive.topology != "triangles":
        return 0.0
    squared = np.zeros(1, np.float32)
    _largest_cross_product(primitive.positions, primitive.indices, np.ascontiguousarray(matrix), squared)
    return float(squared[0] ** 0.25)


@kernel
def _largest_cross_product(positions: Array, indices: Array, matrix: Array, squared: Array) -> None:
    largest = Variable(F32(0))
    for first in each(0, indices.shape[0], 3):
        a, b, c = ([positions[indices[first + corner], axis] for axis in range(3)] for corner in range(3))
        (ux, uy, uz), (vx, vy, vz) = (
            [x * matrix[row, 0] + y * matrix[row, 1] + z * matrix[row, 2] for row in range(3)]
            for x, y, z in ([end[axis] - a[axis] for axis in range(3)] for end in (b, c))
        )
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        largest.value = maximum(x * x + y * y + z * z, largest.value)
    squared[0] = largest.value


def _is_identity(matrices: Floats) -> bool:
    return matrices.ndim == 2 and matrices.tolist() == _IDENTITY


def _add_offsets(attributes: Attributes, weight: float, *offsets: Floats | None) -> None:
    for semantic, values in zip(("POSITION", "NORMAL", "TANGENT"), offsets, strict=True):
        if weight and values is not None and semantic in attributes:
            attributes[semantic] = attributes[semantic].copy()
            attributes[semantic][:, :3] += weight * values


def _transformed(attributes: Attributes, matrices: Floats) -> Attributes:
    """Do what `Place` in vertex.hlsli does, with one [3, 4] matrix or one for each vertex."""
    x, y, z = np.moveaxis(matrices[..., :3].astype(np.float64), -2, 0)
    cofactors = np.stack((np.cross(y, z), np.cross(z, x), np.cross(x, y)), axis=-2)
    handedness = np.where((x * cofactors[..., 0, :]).sum(axis=-1, keepdims=True) < 0, np.float32(-1), np.float32(1))
    moved = {
        "POSITION": transform_points(matrices, attributes["POSITION"]),
        "NORMAL": unit(np.einsum("...ij,...j->...i", cofactors, attributes["NORMAL"])) * handedness,
    }
    if (tangents := attributes.get("TANGENT")) is not None:
        along = unit(np.einsum("...ij,...j->...i", matrices[..., :3], tangents[:, :3]))
        moved["TANGENT"] = np.hstack((along, tangents[:, 3:] * handedness))
    return attributes | moved
