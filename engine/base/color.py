"""Colours as games give them: by name, or as sRGB from 0 to 1."""

from collections.abc import Sequence
from functools import lru_cache
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import EngineError, suggest

_BRIGHTEST = 16  # a glow may pass 1, but this much would be over 600 times the light of white


def decode_srgb(levels: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the amounts of light that the levels stand for."""
    return np.where(levels <= 0.04045, levels / 12.92, ((np.abs(levels) + 0.055) / 1.055) ** 2.4)


def encode_srgb(light: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return the levels that stand for amounts of light."""
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def check_scale(color: Sequence[float]) -> None:
    """Those who come from pygame count to 255, and would get a blinding white with no word of why."""
    if not isfinite(sum(color)):
        raise ValueError(f"a colour must be finite, with no NaN or infinity, not {tuple(color)}")
    if max(color) > _BRIGHTEST:
        given = ", ".join(f"{part:g}" for part in color)
        raise ValueError(f"colours run from 0 to 1, so divide each part of ({given}) by 255")


def rgba(color: str | Sequence[float], opacity: float = 1) -> tuple[float, float, float, float]:
    if isinstance(color, str):
        color = parse_color(color)
    elif len(color) not in (3, 4):
        raise EngineError(f"{color!r} is not a colour; give a name, or red, green, blue and perhaps alpha from 0 to 1")
    red, green, blue, alpha = color if len(color) == 4 else (*color, 1)
    if not abs(red) + abs(green) + abs(blue) + abs(alpha) <= _BRIGHTEST:
        check_scale(color)
    return red, green, blue, alpha * opacity


@lru_cache(maxsize=1024)
def parse_color(name: str) -> tuple[float, ...]:
    """A CSS name, or hex as in "#39f"."""
    from PIL import ImageColor

    try:
        return (*(level / 255 for level in ImageColor.getrgb(name)), 1.0)[:4]
    except ValueError:
        remedy = 'write hex as "#39f" or "#3399ff"' if name.startswith("#") else suggest(name, ImageColor.colormap)
        raise EngineError(f"there is no colour {name!r}; {remedy}") from None
