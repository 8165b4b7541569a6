"""The blend modes of layers, which are those of the W3C's compositing standard."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.content.tiled.document import Pixels

_ROWS_AT_ONCE = 256  # bounds the memory that the floats take


def _hard_light(under: Any, over: Any) -> Any:
    return np.where(over <= 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: Any, over: Any) -> Any:
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lifted - under)


_MODES: dict[str, Callable[[Any, Any], Any]] = {
    "add": np.add,
    "multiply": np.multiply,
    "screen": lambda under, over: under + over - under * over,
    "overlay": lambda under, over: _hard_light(over, under),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": lambda under, over: np.minimum(under / np.maximum(1 - over, 1e-6), 1),
    "color-burn": lambda under, over: 1 - np.minimum((1 - under) / np.maximum(over, 1e-6), 1),
    "hard-light": _hard_light,
    "soft-light": _soft_light,
    "difference": lambda under, over: np.abs(under - over),
    "exclusion": lambda under, over: under + over - 2 * under * over,
}


def blend(under: Pixels, over: Pixels, mode: str) -> Pixels:
    """Composite `over` on `under`. A mode that is unknown counts as normal."""
    mix = _MODES.get(mode, lambda _, over: over)
    result = np.empty_like(under)
    for top in range(0, len(under), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        (back, back_alpha), (front, front_alpha) = (np.split(part[rows] / 255, [3], axis=2) for part in (under, over))
        both = back_alpha * front_alpha
        alpha = back_alpha + front_alpha - both
        color = mix(back, front) * both + front * (front_alpha - both) + back * (back_alpha - both)
        result[rows] = np.dstack([color / np.maximum(alpha, 1e-6), alpha]).clip(0, 1) * 255 + 0.5
    return result
