"""Samples a model's clips into poses, blends poses, and says where a pose puts each node."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.errors import EngineError, suggest
from engine.world.transforms import Floats, compose, normalize, slerp


class Animated(Protocol):
    """What a rig needs of a model: its nodes, parents first, and its clips."""

    @property
    def nodes(self) -> Sequence[Any]: ...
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
        part = np.full(1, amount, np.float32)
        return Pose(
            _lerp(self.translations, other.translations, part),
            slerp(self.rotations, other.rotations, part),
            _lerp(self.scales, other.scales, part),
            _lerp(self.weights, other.weights, part),
        )


class Rig:
    """A model's nodes and clips, arranged so that a whole pose takes a few array operations."""

    def __init__(self, model: Animated) -> None:
        nodes = model.nodes
        self.names: tuple[str, ...] = tuple(node.name for node in nodes)
        self.parents = np.array([node.parent for node in nodes], np.intp)
        self.clip_names: tuple[str, ...] = tuple(clip.name for clip in model.clips)
        self.durations = np.array([clip.duration for clip in model.clips], np.float32)
        self.first_weights = np.cumsum([0, *(len(node.weights) for node in nodes)])
        """Where each node's morph weights begin in a pose."""
        self.rest = Pose(
            np.array([node.translation for node in nodes], np.float32).reshape(-1, 3),
            np.array([node.rotation for node in nodes], np.float32).reshape(-1, 4),
            np.array([node.scale for node in nodes], np.float32).reshape(-1, 3),
            np.array([weight for node in nodes for weight in node.weights], np.float32),
        )
        self.is_placeholder = model.is_placeholder
        self._clips = model.clips
        self._tracks: dict[int, list[_Tracks]] = {}
        self._generations = [(children, self.parents[children]) for children in _generations(self.parents)]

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
        """Return the index of a node. Joints are nodes."""
        return 0 if self.is_placeholder else _index("node", node, self.names)

    def duration(self, clip: str | int) -> float:
        return float(self.durations[self.clip(clip)])

    def sample(self, clip: str | int, time: ArrayLike, *, loop: bool = False) -> Pose:
        """Return the pose `time` seconds into a clip. Past its end the clip starts again if `loop`, and else holds."""
        index = self.clip(clip)
        times = np.asarray(time, np.float64)
        if loop and self.durations[index] > 0:
            times = times % self.durations[index]
        if index not in self._tracks:
            self._tracks[index] = self._gather(self._clips[index].channels)

        rest = self.rest
        parts = {
            "translation": _copies(rest.translations, times.shape),
            "rotation": _copies(rest.rotations, times.shape),
            "scale": _copies(rest.scales, times.shape),
            "weights": _copies(rest.weights[:, None], times.shape),
        }
        for tracks in self._tracks[index]:
            parts[tracks.path][..., tracks.targets, :] = tracks.sample(times)
        return Pose(parts["translation"], parts["rotation"], parts["scale"], parts["weights"][..., 0])

    def matrices(self, pose: Pose) -> Floats:
        """Return [nodes, 4, 4]: from each node's space to the model's."""
        if pose.rotations.shape[-2] != len(self.names) or pose.weights.shape[-1] != len(self.rest.weights):
            raise ValueError("this pose belongs to another model; sample it from this model's rig")
        matrices = compose(pose.translations, pose.rotations, pose.scales)
        for children, parents in self._generations:
            matrices[..., children, :, :] = matrices[..., parents, :, :] @ matrices[..., children, :, :]
        return matrices

    def socket(self, pose: Pose, node: str | int) -> Floats:
        """Return the [4, 4] matrix that carries a held thing from `node` to the model's space."""
        return self.matrices(pose)[..., self.node(node), :, :]

    def _gather(self, channels: Sequence[Any]) -> list[_Tracks]:
        groups: dict[tuple[str, str], list[tuple[int, Floats, Floats]]] = defaultdict(list)
        for channel in channels:
            group = groups[channel.path, channel.interpolation]
            if channel.path == "weights":  # nodes differ in their number of weights, so each is a track of its own
                slots = range(self.first_weights[channel.node], self.first_weights[channel.node + 1])
                group += [(slot, channel.times, channel.values[..., n : n + 1]) for n, slot in enumerate(slots)]
            else:
                group.append((channel.node, channel.times, channel.values))
        return [_Tracks(path, interpolation, group) for (path, interpolation), group in groups.items() if group]


_RIGS: WeakKeyDictionary[Animated, Rig] = WeakKeyDictionary()


class _Tracks:
    """The channels of a clip that are of one kind, laid end to end on one time line so that one search serves all."""

    def __init__(self, path: str, interpolation: str, tracks: Sequence[tuple[int, Floats, Floats]]) -> None:
        targets, times, values = zip(*tracks, strict=True)
        self.path = path
        self.targets = np.array(targets)
        self._interpolation = interpolation
        self._values = np.concatenate(values)
        self._times = np.concatenate(times).astype(np.float64)
        counts = np.array([len(keys) for keys in times])
        self._last = np.cumsum(counts) - 1
        self._begins, self._ends = self._times[self._last - counts + 1], self._times[self._last]
        self._shifts = np.arange(len(tracks)) * np.ceil(np.ptp(self._times) + 1)
        self._line = self._times + np.repeat(self._shifts, counts)

    def sample(self, times: NDArray[np.float64]) -> Floats:
        """Return [..., tracks, width]."""
        times = np.minimum(np.maximum(times[..., None], self._begins), self._ends)
        before = self._line.searchsorted(times + self._shifts, side="right") - 1
        start: Floats = self._values[before]
        if self._interpolation == "step":
            return start

        after = np.minimum(before + 1, self._last)
        gap = self._times[after] - self._times[before]
        amount = ((times - self._times[before]) / np.maximum(gap, 1e-12)).astype(np.float32)[..., None]
        end = self._values[after]
        if self._interpolation == "cubic":
            value = _hermite(start, end, amount, gap.astype(np.float32)[..., None])
            return normalize(value) if self.path == "rotation" else value
        return slerp(start, end, amount) if self.path == "rotation" else _lerp(start, end, amount)


def _lerp(start: Floats, end: Floats, amount: Floats) -> Floats:
    result: Floats = start + (end - start) * amount
    return result


def _hermite(start: Floats, end: Floats, amount: Floats, seconds: Floats) -> Floats:
    """Keys are [..., 3, width]: in-tangent, value, out-tangent."""
    left = 1 - amount
    tangents = seconds * amount * left * (left * start[..., 2, :] - amount * end[..., 0, :])
    result: Floats = _lerp(start[..., 1, :], end[..., 1, :], amount * amount * (3 - 2 * amount)) + tangents
    return result


def _copies(array: Floats, batch: tuple[int, ...]) -> Floats:
    return np.broadcast_to(array, batch + array.shape).copy() if batch else array.copy()


def _generations(parents: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Group the nodes that have a parent by their depth."""
    depths: list[int] = []
    groups: dict[int, list[int]] = defaultdict(list)
    for node, parent in enumerate(parents.tolist()):
        depths.append(0 if parent < 0 else depths[parent] + 1)
        groups[depths[-1]].append(node)
    return [np.array(groups[depth]) for depth in range(1, len(groups))]


def _index(what: str, wanted: str | int, names: tuple[str, ...]) -> int:
    if isinstance(wanted, str):
        if wanted not in names:
            raise EngineError(f"the model has no {what} {wanted!r}; {suggest(wanted, names)}")
        return names.index(wanted)
    if not 0 <= wanted < len(names):
        raise EngineError(f"the model has no {what} number {wanted}; it has {len(names)}")
    return wanted
