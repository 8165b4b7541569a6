"""Animations."""

from typing import cast

import numpy as np

from engine.base.arrays import Floats, unit
from engine.content.gltf import schema
from engine.content.gltf.accessors import Accessors
from engine.content.gltf.document import Document
from engine.content.model import Animated, Channel, Clip, Interpolation, Mesh

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
# The accessor type of each property, and what negating x does to it.
_PROPERTIES = {
    "translation": ("VEC3", np.array([-1, 1, 1], np.float32)),
    "rotation": ("VEC4", np.array([1, -1, -1, 1], np.float32)),
    "scale": ("VEC3", np.ones(1, np.float32)),
    "weights": ("SCALAR", np.ones(1, np.float32)),
}


def read_clips(
    document: Document, accessors: Accessors, meshes: tuple[Mesh, ...], renumbered: list[int]
) -> tuple[Clip, ...]:
    reader = _ChannelReader(document, accessors, meshes, renumbered)
    clips: dict[str, Clip] = {}
    for i, animation in enumerate(document.gltf.animations):
        read = (reader.read(animation, j, f"animations[{i}]") for j in range(len(animation.channels)))
        channels = tuple(channel for channel in read if channel is not None)
        name = animation.name or f"clip{i}"
        while name in clips:
            name += f".{i}"
        clips[name] = Clip(name, max([0.0, *(float(channel.times[-1]) for channel in channels)]), channels)
    return tuple(clips.values())


class _ChannelReader:
    def __init__(
        self, document: Document, accessors: Accessors, meshes: tuple[Mesh, ...], renumbered: list[int]
    ) -> None:
        self._document = document
        self._accessors = accessors
        self._meshes = meshes
        self._renumbered = renumbered
        self._times: dict[int, Floats] = {}  # the channels of a clip mostly share theirs

    def read(self, animation: schema.Animation, number: int, place: str) -> Channel | None:
        """Return None for a channel that moves nothing in the model, such as an extension's."""
        document, channel = self._document, animation.channels[number]
        node, path = channel.target.node, channel.target.path
        if node is None or path not in _PROPERTIES:
            return None
        mesh = document.pick(document.gltf.nodes, node, f"{place}.channels[{number}].target.node").mesh
        sampler = document.pick(animation.samplers, channel.sampler, f"{place}.channels[{number}].sampler")
        place = f"{place}.samplers[{channel.sampler}]"
        accessor_type, mirror = _PROPERTIES[path]
        times = self._read_times(sampler.input, f"{place}.input")
        values = self._accessors.floats(sampler.output, f"{place}.output", accessor_type) * mirror
        width = values.shape[1]
        if path == "weights":
            width = 0 if mesh is None else document.pick(self._meshes, mesh, f"nodes[{node}].mesh").target_count
        if not width or not len(times):
            return None
        interpolation = _INTERPOLATIONS[sampler.interpolation]
        per_key = (3, width) if interpolation == "cubic" else (width,)
        needed = len(times) * width * (3 if interpolation == "cubic" else 1)
        if values.size != needed:
            document.fail(f"{place}.output", f"has {values.size:,} numbers, but {len(times):,} keys need {needed:,}")
        if path == "rotation" and interpolation != "cubic":
            values = unit(values, (0, 0, 0, 1))
        return Channel(self._renumbered[node], cast(Animated, path), interpolation, times, values.reshape(-1, *per_key))

    def _read_times(self, index: int, place: str) -> Floats:
        if index not in self._times:
            times = self._accessors.floats(index, place, "SCALAR")[:, 0]
            gap = np.diff(times).min(initial=np.inf)
            if gap < 0:
                self._document.fail(place, "its times run backwards")
            self._times[index] = times if gap else _separate_equal_times(times)
        return self._times[index]


def _separate_equal_times(times: Floats) -> Floats:
    """Exporters write a jump as two keys at one time. Move them apart, so that no interval is empty."""
    ramp = np.arange(len(times)) * max(1e-6, 2 * float(np.spacing(np.abs(times).max())))
    return np.array(np.maximum.accumulate(times - ramp) + ramp, np.float32)
