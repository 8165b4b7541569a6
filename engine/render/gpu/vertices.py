"""Input layouts, dynamic vertex buffers and grid triangulation."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.d3d import Bind, Buffer, BufferDesc, Device, Format, InputElement, Usage

_FLOAT_FORMATS = (Format.R32_FLOAT, Format.R32G32_FLOAT, Format.R32G32B32_FLOAT, Format.R32G32B32A32_FLOAT)


def elements(widths: Mapping[str, int], *, per_instance: bool = False) -> list[InputElement]:
    """Describe interleaved floats, given how many each semantic has. Vertices use slot 0, and instances slot 1."""
    slot = int(per_instance)
    return [
        InputElement(semantic, _FLOAT_FORMATS[width - 1], input_slot=slot, instance_step_rate=slot)
        for semantic, width in widths.items()
    ]


class DynamicBuffer:
    """A dynamic vertex buffer that is discarded on each write, and grows to fit."""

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


def grid_triangles(corners: NDArray[Any]) -> NDArray[np.uint32]:
    """Take a [z, x] grid of vertex numbers, and return [cells, 6] indices of triangles that face up."""
    first, along_x, along_z, opposite = corners[:-1, :-1], corners[:-1, 1:], corners[1:, :-1], corners[1:, 1:]
    return np.stack((first, along_z, opposite, first, opposite, along_x), axis=-1).reshape(-1, 6).astype(np.uint32)
