"""Buffers that many meshes share, so that going from one mesh to the next binds nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from engine.d3d import Bind, Buffer, BufferDesc, Device
from engine.render.gpu.objects import Owner, elements

INSTANCE_WIDTHS = {"WORLD0": 4, "WORLD1": 4, "WORLD2": 4, "TINT": 4, "STATE": 2}

_FIRST_SIZE = 1 << 18  # bytes


class Heap:
    """Lends ranges of one buffer, which grows to fit and goes when the last range is given back."""

    def __init__(self, device: Device, bind: Bind, item_size: int, label: str) -> None:
        self.buffer: Buffer | None = None
        """Growing replaces it, so bind it after adding."""
        self._device = device
        self._bind = bind
        self._item_size = item_size
        self._label = label
        self._lent: list[tuple[int, int]] = []  # first and end, in rising order

    def add(self, items: NDArray[Any]) -> int:
        """Store at least one item in the first gap that is wide enough, and return where they begin."""
        count, first, place = items.nbytes // self._item_size, 0, 0
        for start, end in self._lent:
            if start - first >= count:
                break
            first, place = end, place + 1
        buffer = self._holding((first + count) * self._item_size)
        self._device.context.update_subresource(buffer, items, offset=first * self._item_size)
        self._lent.insert(place, (first, first + count))
        return first

    def remove(self, first: int) -> None:
        del self._lent[bisect_left(self._lent, (first, first))]
        if not self._lent:
            self.release()

    def release(self) -> None:
        self._lent.clear()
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


class Arena(Owner):
    """The vertices and indices of all the models whose vertices are laid out alike."""

    def __init__(self, device: Device, widths: Mapping[str, int]) -> None:
        super().__init__(device)
        layout = elements(widths) + elements(INSTANCE_WIDTHS, per_instance=True)
        self.layout = self.own(device.create_input_layout(layout, "models"))
        self.vertices = self.own(Heap(device, Bind.VERTEX_BUFFER, 4 * sum(widths.values()), "model vertices"))
        self.indices = self.own(Heap(device, Bind.INDEX_BUFFER, 4, "model indices"))


class Arenas(Owner):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._by_layout: dict[tuple[tuple[str, int], ...], Arena] = {}

    def of(self, widths: Mapping[str, int]) -> Arena:
        key = tuple(widths.items())
        if key not in self._by_layout:
            self._by_layout[key] = self.own(Arena(self.device, widths))
        return self._by_layout[key]
