"""Skeletons, and how a pose places their joints.

A pose maps channels to triples, and a channel that is left out is at rest:

    "chest": (pitch, yaw, roll)     turns a joint against its parent
    "hips.move": (x, y, z)          shifts it
    "hips.grow": (x, y, z)          adds to its scale of 1
    "foot.L.at": (x, y, z)          puts the end of a limb there, by bending the two joints above it

The end of a limb is placed and turned in the root's space, so a foot stays flat on the ground whatever the hips do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tools.art.kit.mesh import Mesh
from tools.art.kit.part import other_side
from tools.art.kit.space import Array, Vector, about, array, between, euler, unit

Pose: TypeAlias = Mapping[str, Vector]

REST = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Joint:
    name: str
    parent: str | None
    at: Vector
    """Where it rests in the model, unturned."""
    bends: Vector | None = None
    """For the end of a limb: the way that the knee or elbow above it points."""

    def mirrored(self) -> "Joint":
        flip = array((-1, 1, 1))
        bends = None if self.bends is None else flip * self.bends
        return Joint(other_side(self.name), other_side(self.parent or ""), flip * self.at, bends)


@dataclass
class Placement:
    """A joint's transform in its parent's space."""

    translation: Array
    rotation: Array
    scale: Array

    def matrix(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.rotation * self.scale, self.translation
        return matrix


class Rig:
    """Joints, parents first. Each joint on the left (`.L`) gets its twin on the right."""

    def __init__(self, *joints: Joint) -> None:
        twins = [joint.mirrored() for joint in joints if joint.name.endswith(".L")]
        self.joints = {joint.name: joint for joint in (*joints, *twins)}
        self.root = joints[0].name

    def rest(self, name: str) -> Array:
        return array(self.joints[name].at)

    def offset(self, name: str) -> Array:
        parent = self.joints[name].parent
        return self.rest(name) - (self.rest(parent) if parent else 0)

    def place(self, pose: Pose) -> dict[str, Placement]:
        known = {name + kind for name in self.joints for kind in ("", ".move", ".grow", ".at")}
        if unknown := sorted(pose.keys() - known):
            raise ValueError(f"the rig has no channel {unknown[0]!r}; its joints are {', '.join(self.joints)}")
        placed = {
            name: Placement(
                translation=self.offset(name) + pose.get(f"{name}.move", REST),
                rotation=euler(*pose.get(name, REST)),
                scale=1 + array(pose.get(f"{name}.grow", REST)),
            )
            for name in self.joints
        }
        for name in self.joints:
            if f"{name}.at" in pose:
                self._reach(placed, name, array(pose[f"{name}.at"]))
        return placed

    def deform(self, mesh: Mesh, placed: Mapping[str, Placement]) -> Array:
        """Where a skinned mesh's vertices go."""
        positions = np.zeros_like(mesh.positions)
        for name, weight in mesh.weights.items():
            matrix = self._combined(placed, self._lineage(name))
            positions += weight[:, None] * ((mesh.positions - self.rest(name)) @ matrix[:3, :3].T + matrix[:3, 3])
        return positions

    def _lineage(self, name: str) -> list[str]:
        """The joints from the root down to this one."""
        parent = self.joints[name].parent
        return [*self._lineage(parent), name] if parent else [name]

    @staticmethod
    def _combined(placed: Mapping[str, Placement], names: Sequence[str]) -> Array:
        matrix = np.eye(4)
        for name in names:
            matrix = matrix @ placed[name].matrix()
        return matrix

    def _reach(self, placed: Mapping[str, Placement], end: str, goal: Array) -> None:
        """Fold the limb until it is as long as the way to the goal, then swing it there."""
        _, *trunk, upper, lower, _ = self._lineage(end)
        to_trunk = np.linalg.inv(self._combined(placed, trunk))
        way = (to_trunk @ (*(goal - self.rest(self.root)), 1))[:3] - placed[upper].translation
        upper_bone, lower_bone = self.offset(lower), self.offset(end)
        a, b = np.linalg.norm(upper_bone), np.linalg.norm(lower_bone)
        span = np.clip(np.linalg.norm(way), abs(a - b) + 1e-3, (a + b) * 0.999)  # never quite shut or straight
        line = unit(upper_bone + lower_bone)
        hinge = np.cross(line, array(self.joints[end].bends))
        fold = np.degrees(np.arccos((a * a + span * span - b * b) / (2 * a * span)))  # by the law of cosines
        knee = a * about(hinge, fold) @ line

        swing = between(line, way)
        upper_turn = swing @ between(upper_bone, knee)
        lower_turn = swing @ between(lower_bone, line * span - knee)
        trunk_turn = np.eye(3)
        for name in trunk:
            trunk_turn = trunk_turn @ placed[name].rotation
        placed[upper].rotation = upper_turn
        placed[lower].rotation = upper_turn.T @ lower_turn
        placed[end].rotation = (trunk_turn @ lower_turn).T @ placed[end].rotation


def symmetric(pose: Pose) -> dict[str, Vector]:
    """The pose, with the right side doing what the left does."""
    return {**flipped({name: value for name, value in pose.items() if ".L" in name}), **pose}


def flipped(pose: Pose) -> dict[str, Vector]:
    """The pose in a mirror."""
    signs, of_a_turn = {"move": (-1, 1, 1), "at": (-1, 1, 1), "grow": (1, 1, 1)}, (1, -1, -1)
    return {other_side(name): array(value) * signs.get(name.split(".")[-1], of_a_turn) for name, value in pose.items()}
