"""Animations. A character has thousands of short channels, so each property's keys are converted in one batch."""

from collections import defaultdict
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats, unit
from engine.content.gltf import schema
from engine.content.gltf.accessors import Accessors
from engine.content.gltf.document import Document
from engine.content.model import Animated, Channel, Clip, Interpolation, Mesh

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
# The accessor type of each property, and what negating x does to it.
_PROPERTIES: dict[Any, tuple[str, Floats]] = {
    "translation": ("VEC3", np.array([-1, 1, 1], np.float32)),
    "rotation": ("VEC4", np.array([1, -1, -1, 1], np.float32)),
    "scale": ("VEC3", np.ones(1, np.float32)),
    "weights": ("SCALAR", np.ones(1, np.float32)),
}


class _Track(NamedTuple):
    """A channel whose keys are still as the file has them."""

    node: int
    path: Animated
    sampler: schema.AnimationSampler
    width: int
    stored: NDArray[Any]
    place: str


def read_clips(
    document: Document, accessors: Accessors, meshes: tuple[Mesh, ...], renumbered: list[int]
) -> tuple[Clip, ...]:
    reader = _TrackReader(document, accessors, meshes)
    tracks = [reader.read(animation, f"animations[{i}]") for i, animation in enumerate(document.gltf.animations)]
    values = iter(_convert_keys([track for clip in tracks for track in clip], accessors))
    clips: dict[str, Clip] = {}
    for i, animation in enumerate(document.gltf.animations):
        times = {track.sampler.input: reader.times[track.sampler.input] for track in tracks[i]}
        # A clip that was cut from a longer timeline keeps that timeline's times.
        if start := min((keys[0] for keys in times.values()), default=0):
            times = {index: _strictly_rising(keys - start) for index, keys in times.items()}
        channels = tuple(
            Channel(renumbered[node], path, _INTERPOLATIONS[sampler.interpolation], times[sampler.input], next(values))
            for node, path, sampler, *_ in tracks[i]
        )
        name = animation.name or f"clip{i}"
        while name in clips:
            name += f".{i}"
        duration = max((float(keys[-1]) for keys in times.values()), default=0.0)
        scales = np.concatenate([[], *(channel.values.ravel() for channel in channels if channel.path == "scale")])
        clips[name] = Clip(name, duration, channels, may_mirror=bool((scales < 0).any()))
    return tuple(clips.values())


class _TrackReader:
    def __init__(self, document: Document, accessors: Accessors, meshes: tuple[Mesh, ...]) -> None:
        self._document = document
        self._accessors = accessors
        self._meshes = meshes
        self.times: dict[int, Floats] = {}  # by accessor; the channels of a clip mostly share theirs

    def read(self, animation: schema.Animation, place: str) -> list[_Track]:
        """Leave out the channels that move nothing in the model, such as an extension's."""
        document, nodes, tracks = self._document, self._document.gltf.nodes, []
        for number, channel in enumerate(animation.channels):
            node, path = channel.target.node, channel.target.path
            if node is None or path not in _PROPERTIES:
                continue
            if node >= len(nodes) or channel.sampler >= len(animation.samplers):
                document.pick(nodes, node, f"{place}.channels[{number}].target.node")
                document.pick(animation.samplers, channel.sampler, f"{place}.channels[{number}].sampler")
            sampler, output = animation.samplers[channel.sampler], f"{place}.samplers[{channel.sampler}].output"
            if sampler.input not in self.times:
                self.times[sampler.input] = self._read_times(sampler.input, output.replace("output", "input"))
            stored = self._accessors.unchecked_floats(sampler.output, output, _PROPERTIES[path][0])
            width, keys = stored.shape[1], len(self.times[sampler.input])
            if path == "weights":
                mesh = nodes[node].mesh
                width = 0 if mesh is None else document.pick(self._meshes, mesh, f"nodes[{node}].mesh").target_count
            if needed := keys * width * (3 if sampler.interpolation == "CUBICSPLINE" else 1):
                if stored.size != needed:
                    document.fail(output, f"has {stored.size:,} numbers, but {keys:,} keys need {needed:,}")
                tracks.append(_Track(node, path, sampler, width, stored, output))  # type: ignore[arg-type]
        return tracks

    def _read_times(self, index: int, place: str) -> Floats:
        times = self._accessors.floats(index, place, "SCALAR")[:, 0]
        if (times[1:] < times[:-1]).any():
            self._document.fail(place, "its times run backwards")
        return _strictly_rising(times)


def _convert_keys(tracks: list[_Track], accessors: Accessors) -> list[Floats]:
    batches: dict[tuple[Animated, bool], list[int]] = defaultdict(list)
    for number, track in enumerate(tracks):
        batches[track.path, track.sampler.interpolation == "CUBICSPLINE"].append(number)
    converted: dict[int, Floats] = {}
    for (path, is_cubic), numbers in batches.items():
        accessor_type, mirror = _PROPERTIES[path]
        stored = [tracks[number].stored for number in numbers]
        rows = np.concatenate(stored) * mirror
        if not np.isfinite(rows).all():
            for number in numbers:  # until one of them raises
                accessors.floats(tracks[number].sampler.output, tracks[number].place, accessor_type)
        if path == "rotation" and not is_cubic:
            rows = unit(rows, (0, 0, 0, 1))
        for number, (start, end) in zip(numbers, pairwise(accumulate(map(len, stored), initial=0)), strict=True):
            keys, width = rows[start:end], tracks[number].width
            converted[number] = keys.reshape(-1, 3, width) if is_cubic else keys.reshape(-1, width)
    return [converted[number] for number in range(len(tracks))]


def _strictly_rising(times: Floats) -> Floats:
    """Exporters write a jump as two keys at one time. Move them apart, so that no interval is empty."""
    if (times[1:] > times[:-1]).all():
        return times
    ramp = np.arange(len(times)) * max(1e-6, 2 * float(np.spacing(np.abs(times).max())))
    return np.array(np.maximum.accumulate(times - ramp) + ramp, np.float32)
