"""Indexed strips become lists, since a piece from the middle of one could not tell where the last cut was."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def unroll_strips(indices: NDArray[Any], corners: int) -> NDArray[Any]:
    """A row for each line or triangle. An index with all bits set cuts the strip."""
    if len(indices) < corners:
        return indices[:0]
    is_cut = indices == np.iinfo(indices.dtype).max
    windows = np.lib.stride_tricks.sliding_window_view
    starts = np.flatnonzero(~windows(is_cut, corners).any(axis=1))
    primitives: NDArray[Any] = windows(indices, corners)[starts]
    if corners == 3:
        cuts = np.append(-1, np.flatnonzero(is_cut))
        is_turned = (starts - cuts[np.searchsorted(cuts, starts) - 1]) % 2 == 0
        primitives[is_turned] = primitives[is_turned][:, (0, 2, 1)]
    return primitives
