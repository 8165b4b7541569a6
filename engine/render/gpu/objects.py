"""Helpers above the device: who owns which object, vertex data by semantic, and copies that follow their source."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Protocol, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from engine.content.assets import Asset
from engine.d3d import Bind, Buffer, BufferDesc, Device, Format, InputElement, Map, Usage
from engine.render.arrays import Floats

_FLOAT_FORMATS = (Format.R32_FLOAT, Format.R32G32_FLOAT, Format.R32G32B32_FLOAT, Format.R32G32B32A32_FLOAT)


class Releasable(Protocol):
    def release(self) -> None: ...


R = TypeVar("R", bound=Releasable)


class Owner:
    """Releases what it was given to own, last first."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._owned: list[Releasable] = []

    def own(self, thing: R) -> R:
        self._owned.append(thing)
        return thing

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()


def elements(widths: Mapping[str, int], *, per_instance: bool = False) -> list[InputElement]:
    """Describe interleaved floats, given how many each semantic has. Vertices use slot 0, and instances slot 1."""
    slot = int(per_instance)
    return [
        InputElement(semantic, _FLOAT_FORMATS[width - 1], input_slot=slot, instance_step_rate=slot)
        for semantic, width in widths.items()
    ]


class Stream:
    """A vertex buffer that is rewritten all the time, and grows to fit."""

    def __init__(self, device: Device, label: str) -> None:
        self._device = device
        self._label = label
        self._buffer: Buffer | None = None

    def write(self, rows: Floats) -> Buffer:
        if self._buffer is None or self._buffer.size < rows.nbytes:
            self.release()
            desc = BufferDesc(1 << rows.nbytes.bit_length(), Bind.VERTEX_BUFFER, Usage.DYNAMIC, label=self._label)
            self._buffer = self._device.create_buffer(desc)
        with self._device.context.map(self._buffer, Map.WRITE_DISCARD, size=rows.nbytes) as memory:
            memory.view(np.float32).reshape(rows.shape)[...] = rows
        return self._buffer

    def release(self) -> None:
        if self._buffer is not None:
            self._buffer.release()
            self._buffer = None


class Copies:
    """The GPU's copies of assets and descriptions. Each goes when its source is reloaded, released or forgotten."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[Any, Callable[[], bool]]] = {}

    def of_asset(self, asset: Asset[Any], kind: Hashable, make: Callable[[], R]) -> R:
        asset.value  # noqa: B018 - waits for a background load, and refuses a released handle
        return self._get((asset.key, kind), make, lambda: _unchanged([asset]))

    def of_object(self, source: object, assets: list[Asset[Any]], make: Callable[[], R]) -> R:
        """The copy must not refer to `source`, or neither would ever go. It depends on `assets` too."""

        def watch() -> Callable[[], bool]:
            alive, unchanged = ref(source), _unchanged(assets)
            return lambda: alive() is not None and unchanged()

        return self._get(id(source), make, watch)

    def sweep(self) -> None:
        """Call this before each frame."""
        for key in [key for key, (_, is_current) in self._entries.items() if not is_current()]:
            self._entries.pop(key)[0].release()

    def release(self) -> None:
        while self._entries:
            self._entries.popitem()[1][0].release()

    def _get(self, key: Hashable, make: Callable[[], R], watch: Callable[[], Callable[[], bool]]) -> R:
        if key not in self._entries:
            self._entries[key] = make(), watch()
        copy: R = self._entries[key][0]
        return copy


def _unchanged(assets: list[Asset[Any]]) -> Callable[[], bool]:
    versions = [(asset.key, asset.version) for asset in assets]
    return lambda: all(key.alive and key.version == version for key, version in versions)


def grid_triangles(corners: NDArray[Any]) -> NDArray[np.uint32]:
    """Take a [z, x] grid of vertex numbers, and return [cells, 6] indices of triangles that face up."""
    first, along_x, along_z, opposite = corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]
    return np.stack((first, along_z, opposite, first, opposite, along_x), axis=-1).reshape(-1, 6).astype(np.uint32)
