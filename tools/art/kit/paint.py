"""Colour. A model's texture is a strip of gradients, and a vertex picks a gradient with u and a shade with v."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from tools.art.kit.space import Array, array, mix

# Cells are wider than high, so that a distant model's mipmaps lose the gradient before they mix neighbours.
CELL_WIDTH, CELL_HEIGHT = 16, 8


def rgb(code: str) -> Array:
    """The sRGB colour, in 0..1, of a code such as `#ff8800`."""
    return array(list(bytes.fromhex(code.removeprefix("#")))) / 255


@dataclass(frozen=True)
class Swatch:
    """A paint, from its colour in a crevice to its colour on a ridge. `glow` is how much of it shines by itself."""

    dark: str
    light: str
    glow: float = 0.0

    def at(self, shade: ArrayLike) -> Array:
        return mix(rgb(self.dark), rgb(self.light), np.clip(array(shade), 0, 1)[..., None])


def strip(swatches: Sequence[Swatch]) -> tuple[Array, Array]:
    """The base colour and the emissive image. What a paint emits, it no longer reflects."""
    shades = np.linspace(1, 0, CELL_HEIGHT)
    colours = np.stack([swatch.at(shades) for swatch in swatches], axis=1).repeat(CELL_WIDTH, axis=1)
    glow = array([swatch.glow for swatch in swatches]).repeat(CELL_WIDTH)[:, None]
    return colours * (1 - 0.6 * glow), colours * glow


def strip_uv(cells: Array, shades: Array, count: int) -> Array:
    """Texture coordinates in a strip of `count` swatches."""
    rows = 0.5 + (1 - np.clip(shades, 0, 1)) * (CELL_HEIGHT - 1)
    return np.stack([(cells + 0.5) / count, rows / CELL_HEIGHT], axis=1)


def png(pixels: Array, bits: int = 8) -> bytes:
    """A PNG file of grey, RGB or RGBA values in 0..1. Only grey can have 16 bits."""
    levels = np.round(np.clip(pixels, 0, 1) * (2**bits - 1)).astype(f"uint{bits}")
    file = io.BytesIO()
    Image.fromarray(levels).save(file, "PNG", optimize=True)
    return file.getvalue()
