"""Buffers and textures that many meshes share, so that going from one mesh to the next binds nothing."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.d3d import Bind, Box, Buffer, BufferDesc, Device, Format, Texture2D, Texture2DDesc
from engine.render.gpu.ownership import Holder
from engine.render.gpu.vertices import elements

INSTANCE_WIDTHS = {"WORLD0": 4, "WORLD1": 4, "WORLD2": 4, "TINT": 4, "STATE": 2}

_FIRST_SIZE = 1 << 18  # bytes
_SLOTS_IN_A_ROW = 1024  # as SlotTexel in vertex.hlsli has it


class _Ranges:
    """Which items of a store are in use."""

    def __init__(self) -> None:
        self._lent: list[tuple[int, int]] = []  # first and end, in rising order

    def remove(self, first: int) -> None:
        """Give a range back. The memory goes with the last one."""
        del self._lent[bisect_left(self._lent, (first, first))]
        if not self._lent:
            self.release()

    def release(self) -> None:
        self._lent.clear()

    def _first_gap(self, count: int) -> int:
        first = 0
        for start, end in self._lent:
            if start - first >= count:
                break
            first = end
        return first

    def _lend(self, first: int, count: int) -> int:
        insort(self._lent, (first, first + count))
        return first


class Heap(_Ranges):
    """Lends ranges of one buffer, which grows to fit."""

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
        buffer = self._holding((first + count) * self._item_size)
        self._device.context.update_subresource(buffer, items, offset=first * self._item_size)
        return self._lend(first, count)

    def release(self) -> None:
        super().release()
        if self.buffer is not None:
            self.buffer.release()
            self.buffer = None

    def _holding(self, size: int) -> Buffer:
        old = self.buffer
        if old is not None and old.size >= size:
            return old
        desc = BufferDesc(max(size + size // 2, _FIRST_SIZE), self._bind, label=self._label)
        self.buffer = self._device.create_buffer(desc)
        if old is not None:
            self._device.context.copy_subresource_region(self.buffer, 0, 0, 0, 0, old)
            old.release()
        return self.buffer


class SlotHeap(_Ranges):
    """The same for a float texture, which a vertex shader reads as a list of slots of 3 x 4 numbers."""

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
        """Lend whole rows, and return their first slot."""
        count += -count % _SLOTS_IN_A_ROW
        first, old = self._first_gap(count), self.texture
        if (rows := (first + count) // _SLOTS_IN_A_ROW) > (old.height if old else 0):
            height = max(rows, min(2 * rows, self._device.features.max_texture_size))
            desc = Texture2DDesc(3 * _SLOTS_IN_A_ROW, height, Format.R32G32B32A32_FLOAT, label=self._label)
            self.texture = self._device.create_texture2d(desc)
            if old is not None:
                self._device.context.copy_subresource_region(self.texture, 0, 0, 0, 0, old)
                old.release()
        return self._lend(first, count)

    def write(self, first: int, slots: Floats) -> None:
        """Fill a range from its start."""
        assert self.texture is not None
        update, width = self._device.context.update_subresource, self.texture.width
        texels, top = slots.reshape(-1, 4), first // _SLOTS_IN_A_ROW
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


class Loans:
    """Ranges of any heaps, which are given back together."""

    def __init__(self) -> None:
        self._ranges: list[tuple[_Ranges, int]] = []

    def add(self, heap: Heap | SlotHeap, items: NDArray[Any]) -> int:
        first = heap.add(items)
        self._ranges.append((heap, first))
        return first

    def release(self) -> None:
        while self._ranges:
            heap, first = self._ranges.pop()
            heap.remove(first)


class Arena(Holder):
    """The vertices and indices of all the models whose vertices are laid out alike."""

    def __init__(self, device: Device, widths: Mapping[str, int]) -> None:
        super().__init__(device)
        layout = elements(widths) + elements(INSTANCE_WIDTHS, per_instance=True)
        self.layout = self.own(device.create_input_layout(layout, "models"))
        self.vertices = self.own(Heap(device, Bind.VERTEX_BUFFER, 4 * sum(widths.values()), "model vertices"))
        self.indices = self.own(Heap(device, Bind.INDEX_BUFFER, 4, "model indices"))


class Arenas(Holder):
    """Where all models are stored."""

    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self.poses = self.own(SlotHeap(device, "poses"))
        self._by_layout: dict[tuple[tuple[str, int], ...], Arena] = {}

    def of(self, widths: Mapping[str, int]) -> Arena:
        key = tuple(widths.items())
        if key not in self._by_layout:
            self._by_layout[key] = self.own(Arena(self.device, widths))
        return self._by_layout[key]
