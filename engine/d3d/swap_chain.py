"""The swap chain: the back buffer, and presenting it."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.base.lifetime import mark_freed, unless_freed
from engine.d3d.debug import creation
from engine.d3d.descriptors import Texture2DDesc
from engine.d3d.device import Device
from engine.d3d.enums import Bind
from engine.d3d.formats import Format
from engine.d3d.objects import Texture2D


class SwapChain:
    """An offscreen back buffer, so a frame is the same with a window and without. It keeps its contents."""

    def __init__(self, device: Device, size: tuple[int, int], format: Format = Format.R8G8B8A8_UNORM) -> None:
        creation.check_swap_chain_format(format)
        self.device = device
        self.format = format
        self.back_buffer: Texture2D = self._create(size)

    @property
    def size(self) -> tuple[int, int]:
        return self.back_buffer.size

    def resize(self, size: tuple[int, int]) -> None:
        """Replace `back_buffer`, and release the old one with its views. A minimised window's 0 x 0 gives 1 x 1."""
        if _at_least_one(size) != self.size:
            old, self.back_buffer = self.back_buffer, self._create(size)
            old.release()

    def present(self) -> None:
        """Show the back buffer in the device's window, stretched to fit. With no window, do nothing."""
        self.device.context.set_marker("")  # a capture tool wants no group open at the end of a frame
        self.device.context.invalidate().present(self.back_buffer)

    def read(self) -> NDArray[np.uint8]:
        """The back buffer as `[height, width, 4]`, with row 0 on top."""
        return self.device.context.read(self.back_buffer)

    @unless_freed
    def release(self) -> None:
        self.back_buffer.release()
        mark_freed(self, "the swap chain")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()

    def _create(self, size: tuple[int, int]) -> Texture2D:
        bind = Bind.RENDER_TARGET | Bind.SHADER_RESOURCE
        return self.device.create_texture2d(Texture2DDesc(*_at_least_one(size), self.format, bind, label="back buffer"))


def _at_least_one(size: tuple[int, int]) -> tuple[int, int]:
    return max(int(size[0]), 1), max(int(size[1]), 1)
