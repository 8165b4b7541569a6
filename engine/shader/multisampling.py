"""MSAA sample positions, shared by `GetSamplePosition` and the `soft` driver's rasteriser."""

from typing import Final

# fmt: off
SAMPLE_PATTERNS: Final = {
    1: [(0, 0)],
    2: [(4, 4), (-4, -4)],
    4: [(-2, -6), (6, -2), (-6, 2), (2, 6)],
    8: [(1, -3), (-1, 3), (5, 1), (-3, -5), (-5, 5), (-7, -1), (3, 7), (7, -7)],
    16: [(1, 1), (-1, -3), (-3, 2), (4, -1), (-5, -2), (2, 5), (5, 3), (3, -5),
         (-2, 6), (0, -7), (-4, -6), (-6, 4), (-8, 0), (7, -4), (6, 7), (-7, -8)],
}
"""Direct3D's standard patterns by their count of samples, in sixteenths of a pixel from its centre."""
# fmt: on
