"""Ownership of the renderer's device resources."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from typing import Any, TypeVar
from weakref import ref

from engine.base.lifetime import Releasable
from engine.content.assets import Asset, AssetKey
from engine.d3d import Device

R = TypeVar("R", bound=Releasable)


class ResourceOwner:
    """Releases the resources that it owns, in reverse order."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._owned: list[Releasable] = []

    def own(self, thing: R) -> R:
        self._owned.append(thing)
        return thing

    def release(self) -> None:
        while self._owned:
            self._owned.pop().release()


class GpuCache:
    """GPU copies of assets and other objects. An entry goes when its source is reloaded, released or collected."""

    def __init__(self) -> None:
        self.version = 0
        """Incremented whenever an entry is freed."""
        self._copies: dict[Hashable, Any] = {}
        self._assets: list[tuple[Hashable, AssetKey[Any], int]] = []  # with the version that the copy was made of
        self._sources: list[tuple[Hashable, ref[Any]]] = []
        self._changes_seen: int | None = None  # `AssetKey.changes` at the last sweep

    def of_asset(self, asset: Asset[Any], kind: Hashable, make: Callable[[], R]) -> R:
        asset.check_alive()
        key = asset.key, kind
        if key not in self._copies:
            self._add(key, make(), [asset])
        copy: R = self._copies[key]
        return copy

    def of_object(self, source: object, assets: list[Asset[Any]], make: Callable[[], R]) -> R:
        """The entry must not refer to `source`, which would keep it alive. A change of `assets` frees it too."""
        key = id(source)
        if key not in self._copies:
            self._add(key, make(), assets)
            self._sources.append((key, ref(source)))
        copy: R = self._copies[key]
        return copy

    def sweep(self) -> None:
        """Free the stale entries. Call this before each frame."""
        stale = [key for key, source in self._sources if source() is None]
        if self._changes_seen != (changes := AssetKey.changes):
            self._changes_seen = changes
            stale[:0] = [key for key, asset, version in self._assets if asset.version != version or not asset.alive]
        if stale:
            self._drop(dict.fromkeys(stale))

    def release(self) -> None:
        self._drop(dict.fromkeys(reversed(self._copies)))

    def _add(self, key: Hashable, copy: Releasable, assets: list[Asset[Any]]) -> None:
        self._copies[key], self._changes_seen = copy, None
        self._assets += [(key, asset.key, asset.version) for asset in assets]

    def _drop(self, keys: Collection[Hashable]) -> None:
        self.version += 1
        self._assets = [entry for entry in self._assets if entry[0] not in keys]
        self._sources = [entry for entry in self._sources if entry[0] not in keys]
        for key in keys:
            self._copies.pop(key).release()
