"""Suballocated buffers and textures, which meshes share so that changing mesh needs no rebinding."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.d3d import Bind, Box, Buffer, BufferDesc, Device, Format, Texture2D, Texture2DDesc
from engine.render.gpu.lod_builder import LodBuilder
from engine.render.gpu.ownership import ResourceOwner
from engine.render.gpu.textures import SharedTextures
from engine.render.gpu.vertices import elements

INSTANCE_WIDTHS = {"WORLD0": 4, "WORLD1": 4, "WORLD2": 4, "TINT": 4, "STATE": 4}

_FIRST_SIZE = 1 << 18  # bytes
_SLOTS_PER_ROW = 1024  # as SlotTexel in vertex.hlsli has it


class _Allocator:
    """A first-fit range allocator."""

    def __init__(self) -> None:
        self._used: list[tuple[int, int]] = []  # first and end, in rising order

    def remove(self, first: int) -> None:
        """Free a range. The resource is released with the last one."""
        del self._used[bisect_left(self._used, (first, first))]
        if not self._used:
            self.release()

    def release(self) -> None:
        self._used.clear()

    def _first_gap(self, count: int) -> int:
        first = 0
        for start, end in self._used:
            if start - first >= count:
                break
            first = end
        return first

    def _allocate(self, first: int, count: int) -> int:
        insort(self._used, (first, first + count))
        return first


class BufferHeap(_Allocator):
    """Allocates ranges of one buffer, which grows to fit."""

    def __init__(self, device: Device, bind: Bind, item_size: int, label: str) -> None:
        super().__init__()
        self.buffer: Buffer | None = None
        """Growing replaces it, so bind it after adding."""
        self._device = device
        self._bind = bind
        self._item_size = item_size
        self._label = label

    def add(self, items: NDArray[Any]) -> int:
        """Store at least one item, and return where they begin."""
        count = items.nbytes // self._item_size
        first = self._first_gap(count)
        buffer = self._grown_to((first + count) * self._item_size)
        self._device.context.update_subresource(buffer, items, offset=first * self._item_size)
        return self._allocate(first, count)

    def release(self) -> None:
        super().release()
        if self.buffer is not None:
            self.buffer.release()
            self.buffer = None

    def _grown_to(self, size: int) -> Buffer:
        old = self.buffer
        if old is not None and old.size >= size:
            return old
        desc = BufferDesc(max(size + size // 2, _FIRST_SIZE), self._bind, label=self._label)
        self.buffer = self._device.create_buffer(desc)
        if old is not None:
            self._device.context.copy_subresource_region(self.buffer, 0, 0, 0, 0, old)
            old.release()
        return self.buffer


class TextureHeap(_Allocator):
    """Allocates from a float texture, which vertex shaders read as an array of 3 x 4 slots."""

    def __init__(self, device: Device, label: str) -> None:
        super().__init__()
        self.texture: Texture2D | None = None
        self._device = device
        self._label = label

    def add(self, slots: Floats) -> int:
        first = self.reserve(slots.size // 12)
        self.write(first, slots)
        return first

    def reserve(self, count: int) -> int:
        """Allocate whole rows, and return their first slot."""
        count += -count % _SLOTS_PER_ROW
        first, old = self._first_gap(count), self.texture
        if (rows := (first + count) // _SLOTS_PER_ROW) > (old.height if old else 0):
            height = max(rows, min(2 * rows, self._device.features.max_texture_size))
            desc = Texture2DDesc(3 * _SLOTS_PER_ROW, height, Format.R32G32B32A32_FLOAT, label=self._label)
            self.texture = self._device.create_texture2d(desc)
            if old is not None:
                self._device.context.copy_subresource_region(self.texture, 0, 0, 0, 0, old)
                old.release()
        return self._allocate(first, count)

    def write(self, first: int, slots: Floats) -> None:
        """Fill a range from its start."""
        assert self.texture is not None
        update, width = self._device.context.update_subresource, self.texture.width
        texels, top = slots.reshape(-1, 4), first // _SLOTS_PER_ROW
        rows, rest = divmod(len(texels), width)
        if rows:
            update(self.texture, texels[: rows * width], box=Box(0, top, 0, width, top + rows, 1))
        if rest:
            update(self.texture, texels[-rest:], box=Box(0, top + rows, 0, rest, top + rows + 1, 1))

    def release(self) -> None:
        super().release()
        if self.texture is not None:
            self.texture.release()
            self.texture = None


class Allocations:
    """Allocations from any heaps, which are freed together."""

    def __init__(self) -> None:
        self._ranges: list[tuple[_Allocator, int]] = []

    def add(self, heap: BufferHeap | TextureHeap, items: NDArray[Any]) -> int:
        first = heap.add(items)
        self._ranges.append((heap, first))
        return first

    def release(self) -> None:
        while self._ranges:
            heap, first = self._ranges.pop()
            heap.remove(first)


class GeometryPool(ResourceOwner):
    """The vertex and index buffers of all models with one vertex layout."""

    def __init__(self, device: Device, widths: Mapping[str, int]) -> None:
        super().__init__(device)
        layout = elements(widths) + elements(INSTANCE_WIDTHS, per_instance=True)
        self.layout = self.own(device.create_input_layout(layout, "models"))
        self.vertices = self.own(BufferHeap(device, Bind.VERTEX_BUFFER, 4 * sum(widths.values()), "model vertices"))
        self.indices = self.own(BufferHeap(device, Bind.INDEX_BUFFER, 4, "model indices"))


class GeometryPools(ResourceOwner):
    """The geometry pools by vertex layout, the texture of poses, and the models' images."""

    def __init__(self, device: Device, lods: LodBuilder) -> None:
        super().__init__(device)
        self.lods = self.own(lods)
        self.poses = self.own(TextureHeap(device, "poses"))
        self.textures = SharedTextures(device)
        self._by_layout: dict[tuple[tuple[str, int], ...], GeometryPool] = {}

    def of(self, widths: Mapping[str, int]) -> GeometryPool:
        key = tuple(widths.items())
        if key not in self._by_layout:
            self._by_layout[key] = self.own(GeometryPool(self.device, widths))
        return self._by_layout[key]
