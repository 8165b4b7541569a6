"""Helpers above the device: who owns which object, vertex data by semantic, and copies that follow their source."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, Protocol, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from engine.content.assets import Asset, AssetKey
from engine.d3d import Bind, Buffer, BufferDesc, Device, Format, InputElement, Usage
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
        self._device.context.update_subresource(self._buffer, rows.astype(np.float32, copy=False), discard=True)
        return self._buffer

    def release(self) -> None:
        if self._buffer is not None:
            self._buffer.release()
            self._buffer = None


class Copies:
    """The GPU's copies of assets and descriptions. Each goes when its source is reloaded, released or forgotten."""

    def __init__(self) -> None:
        self.edition = 0
        """Rises whenever a copy goes."""
        self._copies: dict[Hashable, Any] = {}
        self._assets: list[tuple[Hashable, AssetKey[Any], int]] = []  # with the version that the copy was made of
        self._sources: list[tuple[Hashable, ref[Any]]] = []

    def of_asset(self, asset: Asset[Any], kind: Hashable, make: Callable[[], R]) -> R:
        asset.value  # noqa: B018 - waits for a background load, and refuses a released handle
        key = asset.key, kind
        if key not in self._copies:
            self._add(key, make(), [asset])
        copy: R = self._copies[key]
        return copy

    def of_object(self, source: object, assets: list[Asset[Any]], make: Callable[[], R]) -> R:
        """The copy must not refer to `source`, or neither would ever go. It depends on `assets` too."""
        key = id(source)
        if key not in self._copies:
            self._add(key, make(), assets)
            self._sources.append((key, ref(source)))
        copy: R = self._copies[key]
        return copy

    def sweep(self) -> None:
        """Call this before each frame."""
        stale = [key for key, asset, version in self._assets if asset.version != version or not asset.alive]
        if stale := stale + [key for key, source in self._sources if source() is None]:
            self._drop(dict.fromkeys(stale))

    def release(self) -> None:
        self._drop(dict.fromkeys(reversed(self._copies)))

    def _add(self, key: Hashable, copy: Releasable, assets: list[Asset[Any]]) -> None:
        self._copies[key] = copy
        self._assets += [(key, asset.key, asset.version) for asset in assets]

    def _drop(self, keys: Collection[Hashable]) -> None:
        self.edition += 1
        self._assets = [entry for entry in self._assets if entry[0] not in keys]
        self._sources = [entry for entry in self._sources if entry[0] not in keys]
        for key in keys:
            self._copies.pop(key).release()


def grid_triangles(corners: NDArray[Any]) -> NDArray[np.uint32]:
    """Take a [z, x] grid of vertex numbers, and return [cells, 6] indices of triangles that face up."""
    first, along_x, along_z, opposite = corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]
    return np.stack((first, along_z, opposite, first, opposite, along_x), axis=-1).reshape(-1, 6).astype(np.uint32)
