"""Gives a model the clips of another whose joints have the same names and axes, as Mixamo's do."""

import re
from dataclasses import replace

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.base.errors import EngineError
from engine.content.model import Channel, Clip, Model
from engine.content.rest_pose import node_matrices

# "mixamorig:Hips", "mixamorig1:Hips", "mixamorigHips" and "Armature|Hips" are all "hips".
_NAMESPACE = re.compile(r".*[:|]|mixamorig\d*_?")


class Retargeting:
    """Rotations carry over. The target keeps its own bones' lengths, and the root's way is scaled to its size."""

    def __init__(self, source: Model, target: Model) -> None:
        self._source, self._target = source, target
        joints = {joint for skin in target.skins for joint in skin.joints.tolist()}
        ranked = sorted(range(len(target.nodes)), key=lambda i: (i in joints, target.nodes[i].mesh is None, -i))
        by_name = {key: i for i in ranked for key in (_bare(target.nodes[i].name), target.nodes[i].name) if key}
        animated = {channel.node for clip in source.clips for channel in clip.channels}
        found = {
            i: by_name.get(source.nodes[i].name, by_name.get(_bare(source.nodes[i].name))) for i in sorted(animated)
        }
        self._nodes = {i: node for i, node in found.items() if node is not None}
        self.unmatched = [source.nodes[i].name for i, node in found.items() if node is None]
        """The animated nodes that the target lacks."""
        if len(self.unmatched) > len(self._nodes):
            theirs, ours = ", ".join(self.unmatched[:3]), ", ".join(target.nodes[i].name for i in ranked[::-1][:3])
            raise EngineError(f"most of its joints ({theirs}, ...) are not in the model ({ours}, ...); name them alike")
        self._frames = [np.concatenate([node_matrices(each), np.eye(4)[None]]) for each in (source, target)]
        self._size = self._relative_size()

    def clip(self, clip: Clip, name: str) -> Clip:
        moved = (self._channel(channel) for channel in clip.channels if channel.node in self._nodes)
        return Clip(name, clip.duration, tuple(each for each in moved if each is not None), may_mirror=clip.may_mirror)

    def _relative_size(self) -> float:
        """By the bones that both have."""
        source, target = (frames[:, :3, 3] for frames in self._frames)
        bones = [(i, parent) for i in self._nodes if (parent := self._source.nodes[i].parent) in self._nodes]
        theirs = sum(np.linalg.norm(source[i] - source[parent]) for i, parent in bones)
        ours = sum(np.linalg.norm(target[self._nodes[i]] - target[self._nodes[parent]]) for i, parent in bones)
        return float(ours / theirs) if theirs and ours else 1.0

    def _channel(self, channel: Channel) -> Channel | None:
        number = self._nodes[channel.node]
        theirs, ours, values = self._source.nodes[channel.node], self._target.nodes[number], channel.values
        if channel.path == "weights":
            return replace(channel, node=number) if values.shape[-1] == len(ours.weights) else None
        # From the space of the source's parent to that of the target's: two rigs may differ in their unit and up axis.
        resize = np.diag([self._size] * 3 + [1])
        change = np.linalg.pinv(self._frames[1][ours.parent]) @ resize @ self._frames[0][theirs.parent]
        unit = float(np.cbrt(abs(np.linalg.det(change))))
        is_root = self._is_root(channel.node)
        if channel.path == "scale":
            values = values * np.divide(ours.scale, theirs.scale, out=np.ones(3), where=np.not_equal(theirs.scale, 0))
        elif channel.path == "rotation":
            values = values @ _turning(change[:3, :3] / unit).T if is_root and unit else values
        elif is_root:
            values = _shifted(values @ change[:3, :3].T, change[:3, 3], channel)
        else:
            values = _shifted(
                values * unit, np.subtract(ours.translation, np.multiply(theirs.translation, unit)), channel
            )
        return replace(channel, node=number, values=values.astype(np.float32))

    def _is_root(self, node: int) -> bool:
        while (node := self._source.nodes[node].parent) >= 0:
            if node in self._nodes:
                return False
        return True


def _bare(name: str) -> str:
    return _NAMESPACE.sub("", name.casefold(), count=1)


def _shifted(values: Floats, offset: np.ndarray, channel: Channel) -> Floats:
    """A cubic key's tangents are no places."""
    return np.asarray(values + (np.outer([0, 1, 0], offset) if channel.interpolation == "cubic" else offset))


def _turning(rotation: np.ndarray) -> np.ndarray:
    """The 4x4 matrix that multiplies a quaternion x, y, z, w by this rotation from the left."""
    turn = glm.normalize(glm.quat_cast(glm.mat3(*rotation.T.ravel().tolist())))
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    return np.array([(w, -z, y, x), (z, w, -x, y), (-y, x, w, z), (-x, -y, -z, w)])
