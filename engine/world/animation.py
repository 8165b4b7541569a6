"""Skeletal animation: clip sampling, pose blending and joint matrices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats
from engine.base.errors import EngineError, suggest
from engine.base.internal import Internal, internal
from engine.world.keyframes import Keyframes, Track
from engine.world.transforms import compose, slerp

_PARTS = ("translation", "rotation", "scale")


class Animated(Protocol):
    """What a rig needs of a model: its nodes, parents first, its skins and its clips."""

    @property
    def nodes(self) -> Sequence[Any]: ...
    @property
    def skins(self) -> Sequence[Any]: ...
    @property
    def clips(self) -> Sequence[Any]: ...
    @property
    def is_placeholder(self) -> bool: ...


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """Each node's place relative to its parent. Poses sampled at an array of times have that array's axes first."""

    translations: Floats  # [nodes, 3]
    rotations: Floats  # [nodes, 4], as x, y, z, w
    scales: Floats  # [nodes, 3]
    weights: Floats  # those of all morph targets, node after node

    def blend(self, other: Pose, amount: float) -> Pose:
        """Return the pose `amount` of the way to `other`."""
        part = float(amount)
        return Pose(
            _lerp(self.translations, other.translations, part),
            slerp(self.rotations, other.rotations, part),
            _lerp(self.scales, other.scales, part),
            _lerp(self.weights, other.weights, part),
        )


class Rig:
    """A model's nodes and clips, arranged so that a whole pose takes one call of a kernel."""

    def __init__(self, model: Animated) -> None:
        nodes = model.nodes
        self.names: tuple[str, ...] = tuple(node.name for node in nodes)
        self.parents: Internal[NDArray[np.intp]] = np.array([node.parent for node in nodes], np.intp)
        self.clip_names: tuple[str, ...] = tuple(clip.name for clip in model.clips)
        self.durations: Internal[Floats] = np.array([clip.duration for clip in model.clips], np.float32)
        self.first_weights: Internal[NDArray[np.intp]] = np.cumsum([0, *(len(node.weights) for node in nodes)])
        """Where each node's morph weights begin in a pose."""
        self.rest = Pose(
            np.array([node.translation for node in nodes], np.float32).reshape(-1, 3),
            np.array([node.rotation for node in nodes], np.float32).reshape(-1, 4),
            np.array([node.scale for node in nodes], np.float32).reshape(-1, 3),
            np.array([weight for node in nodes for weight in node.weights], np.float32),
        )
        self.is_placeholder: Internal[bool] = model.is_placeholder
        self._clips = model.clips
        # Exporters let a mesh have the name of a joint. The joint is meant, and then a node that shows nothing.
        joints = {joint for skin in model.skins for joint in skin.joints.tolist()}
        ranked = sorted(range(len(nodes)), key=lambda i: (i in joints, nodes[i].mesh is None, -i))
        self._by_name: dict[str | int, int] = {self.names[i]: i for i in ranked}
        self._keyframes: dict[str, Keyframes] = {}
        self.node_count: Internal[int] = len(nodes)
        self.seconds: Internal[dict[str, float]] = dict(zip(self.clip_names, self.durations.tolist(), strict=True))

    @staticmethod
    def of(model: Animated) -> Rig:
        """Return the one rig of `model`. Ask again on each use, and a reloaded model is followed."""
        if (rig := _RIGS.get(model)) is None:
            rig = _RIGS[model] = Rig(model)
        return rig

    def clip(self, clip: str | int) -> int:
        """Return the index of a clip."""
        return 0 if self.is_placeholder else _index("clip", clip, self.clip_names)

    def node(self, node: str | int) -> int:
        """Return the index of a node. Joints are nodes, and win over other nodes of their name."""
        if node in self._by_name:
            return self._by_name[node]
        return 0 if self.is_placeholder else _index("node", node, self.names)

    def duration(self, clip: str | int) -> float:
        return float(self.durations[self.clip(clip)])

    def sample(self, clip: str | int, time: ArrayLike, *, loop: bool = False) -> Pose:
        """Return the pose `time` seconds into a clip. Past its end the clip starts again if `loop`, and else holds."""
        index = self.clip(clip)
        times = np.asarray(time, np.float64)
        if loop and self.durations[index] > 0:
            times = np.asarray(times % self.durations[index])
        return self.pose_of(self._keys(self.clip_names[index]).sample(times))

    @internal
    def sample_rows(self, clip: str, time: float) -> Floats:
        """Return a new array, laid out as `rest_rows` is."""
        return self._keys(clip).sample_one(time)

    @internal
    def pose_of(self, rows: Floats) -> Pose:
        n = self.node_count
        return Pose(rows[..., :n, :3], rows[..., n : 2 * n, :], rows[..., 2 * n : 3 * n, :3], rows[..., 3 * n :, 0])

    @internal
    def find(self, name: str) -> int | None:
        return self._by_name.get(name)

    def matrices(self, pose: Pose) -> Floats:
        """Return [nodes, 4, 4]: from each node's space to the model's."""
        if pose.rotations.shape[-2] != len(self.names) or pose.weights.shape[-1] != len(self.rest.weights):
            raise ValueError("this pose belongs to another model; sample it from this model's rig")
        return compose(pose.translations, pose.rotations, pose.scales, self.parents)

    def socket(self, pose: Pose, node: str | int) -> Floats:
        """Return the [4, 4] matrix that carries a held thing from `node` to the model's space.

        The node's scale at rest is left out, since that is the exporter's unit: the held thing is in metres.
        """
        index = self.node(node)
        return np.asarray(self.matrices(pose)[..., index, :, :] * self.unit_scales[index])

    @cached_property
    @internal
    def unit_scales(self) -> Floats:
        """[nodes, 4]: the factors for a node's matrix's columns that undo its scale at rest."""
        lengths = np.linalg.norm(self.matrices(self.rest)[:, :3, :3], axis=1)
        factors = np.ones((len(lengths), 4), np.float32)
        # Rounding is no unit, and a node that is hidden by a scale of 0 has none to tell.
        np.divide(1, lengths, out=factors[:, :3], where=(np.abs(lengths - 1) > 1e-4) & (lengths > 1e-12))
        return factors

    @cached_property
    @internal
    def rest_rows(self) -> Floats:
        """A pose as rows of four numbers: the translations, the rotations, the scales, and a row for each weight."""
        parts = self.rest.translations, self.rest.rotations, self.rest.scales, self.rest.weights[:, None]
        return np.concatenate([np.pad(part, ((0, 0), (0, 4 - part.shape[1]))) for part in parts])

    def _keys(self, clip: str) -> Keyframes:
        if clip not in self._keyframes:
            channels = self._clips[self.clip_names.index(clip)].channels
            self._keyframes[clip] = Keyframes(self.rest_rows, list(self._tracks(channels)))
        return self._keyframes[clip]

    def _tracks(self, channels: Sequence[Any]) -> Iterator[Track]:
        for channel in channels:
            keys = channel.interpolation, channel.times
            if channel.path == "weights":
                for n, slot in enumerate(range(*self.first_weights[channel.node : channel.node + 2])):
                    yield Track(3 * len(self.names) + slot, False, *keys, channel.values[..., n : n + 1])
            else:
                row = _PARTS.index(channel.path) * len(self.names) + channel.node
                yield Track(row, channel.path == "rotation", *keys, channel.values)


_RIGS: WeakKeyDictionary[Animated, Rig] = WeakKeyDictionary()


def _lerp(start: Floats, end: Floats, amount: float) -> Floats:
    return start + (end - start) * amount


def _index(what: str, wanted: str | int, names: tuple[str, ...]) -> int:
    if isinstance(wanted, str):
        if wanted not in names:
            raise EngineError(f"the model has no {what} {wanted!r}; {suggest(wanted, names)}")
        return names.index(wanted)
    if not 0 <= wanted < len(names):
        raise EngineError(f"the model has no {what} number {wanted}; it has {len(names)}")
    return wanted
