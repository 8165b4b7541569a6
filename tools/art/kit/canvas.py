"""Images that tile: noise, and a canvas whose edges wrap."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from tools.art.kit.space import Array, array

OVERSAMPLING = 2


def noise(random: np.random.Generator, size: int, waves: float) -> Array:
    """A smooth square field of mean 0 and deviation 1, with about `waves` hills from edge to edge."""
    frequencies = np.fft.fftfreq(size, 1 / size)
    spectrum = np.fft.fft2(random.standard_normal((size, size)))
    field = np.fft.ifft2(spectrum * np.exp(-((np.hypot(frequencies[:, None], frequencies) / waves) ** 2))).real
    return array((field - field.mean()) / field.std())


class Canvas:
    """A square to paint on, with coordinates from 0 to 1. What leaves one edge comes in at the opposite one."""

    def __init__(self, background: Array) -> None:
        levels = np.round(np.clip(background, 0, 1) * 255).astype(np.uint8)
        self._image = Image.fromarray(levels.repeat(OVERSAMPLING, axis=0).repeat(OVERSAMPLING, axis=1))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def fill(self, outline: ArrayLike, colour: Array, opacity: float = 1.0) -> None:
        points = array(outline)
        ink = tuple(round(255 * value) for value in (*colour, opacity))
        (left, top), (right, bottom) = np.floor([points.min(axis=0), points.max(axis=0)]).astype(int)
        for column in range(left, right + 1):
            for row in range(top, bottom + 1):
                self._draw.polygon(np.floor((points - (column, row)) * self._image.width).ravel().tolist(), ink)

    def pixels(self) -> Array:
        return array(self._image.reduce(OVERSAMPLING)) / 255
