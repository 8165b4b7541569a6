"""The glyph atlas."""

import numpy as np
from numpy.typing import NDArray

_FIRST_SIDE = 256
_LAST_SIDE = 4096
_GAP = 1  # keeps filtering from reaching a neighbour
_SOLID_SIDE = 4

# A region whose every texel is opaque, so that plain shapes can be drawn in the same run as text.
SOLID = (_SOLID_SIDE / 2,) * 4


class GlyphAtlas:
    """A shelf packer that doubles in size when full. Positions are in texels, so they stay valid."""

    def __init__(self) -> None:
        self.version = 0
        self.clear()

    def clear(self) -> None:
        self.pixels: NDArray[np.uint8] = np.zeros((_FIRST_SIDE, _FIRST_SIDE), np.uint8)
        self.overflowed = False
        self._shelves: dict[int, tuple[int, int]] = {}  # the next free place on the open shelf of each height
        self._free_row = 0
        self.add(np.full((_SOLID_SIDE, _SOLID_SIDE), 255, np.uint8))

    def add(self, coverage: NDArray[np.uint8]) -> tuple[int, int] | None:
        """Return the left and top of the copy, or None if even the largest atlas has no room."""
        height, width = coverage.shape
        while (place := self._allocate(width + _GAP, height + _GAP)) is None:
            if len(self.pixels) >= _LAST_SIDE:
                self.overflowed = True
                return None
            self.pixels = np.pad(self.pixels, (0, len(self.pixels)))
        x, y = place
        self.pixels[y : y + height, x : x + width] = coverage
        self.version += 1
        return place

    def _allocate(self, width: int, height: int) -> tuple[int, int] | None:
        side = len(self.pixels)
        height += -height % 8  # glyphs of nearly the same height share a shelf
        x, y = self._shelves.get(height, (side, 0))
        if x + width > side:
            if width > side or self._free_row + height > side:
                return None
            x, y = 0, self._free_row
            self._free_row += height
        self._shelves[height] = x + width, y
        return x, y
