"""The perspective divide, the viewport transform and the clip planes."""

from collections.abc import Sequence
from typing import Final

from engine.d3d.soft.records import MAX_PLANES, SUBPIXEL_BITS
from engine.native import I32, U32, Record, Value, clamp, rint, select

GUARD_BAND: Final = (-8000, 24000)
"""In pixels. Only what reaches beyond it is clipped, and no edge is then too long for 32-bit steps within a tile."""

DEPTH_PLANES: Final = 0b110000
FIRST_DISTANCE: Final = 6
"""The plane of the first clip distance. The bits of cull distances follow those of all planes."""
CLIPPED: Final = (1 << MAX_PLANES) - 1
UNDRAWABLE: Final = 1 << 31
"""The position is not finite."""

PIXEL: Final = 1 << SUBPIXEL_BITS


def plane_distances(position: Sequence[Value], rasterizer: Record) -> list[Value]:
    """Negative outside the guard band's four sides, the near plane and the far plane."""
    x, y, z, w = position
    guard = [rasterizer.guard[side] * w for side in range(4)]
    return [x - guard[0], guard[1] - x, y - guard[2], guard[3] - y, z, w - z]


def outside_bits(distances: Sequence[Value], first: int = 0) -> Value:
    """A distance that is NaN counts as outside."""
    bits = U32(0)
    for number, distance in enumerate(distances, first):
        bits |= select(distance >= 0, U32(0), 1 << number)
    return bits


def project(position: Sequence[Value], rasterizer: Record) -> tuple[Value, Value, Value]:
    """Return x and y in subpixels, which are in the guard band whatever the position, and 1 / w."""
    inverse_w = 1 / position[3]
    pixels = (position[axis] * inverse_w * rasterizer.scale[axis] + rasterizer.center[axis] for axis in range(2))
    x, y = (rint(clamp(each, *GUARD_BAND) * PIXEL).to(I32) - PIXEL // 2 for each in pixels)
    return x, y, inverse_w
