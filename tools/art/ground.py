"""The four ground textures. They are calm, with little contrast, so that a horde stays readable on them."""

import numpy as np
from numpy.typing import ArrayLike

from tools.art.kit.canvas import Canvas, noise
from tools.art.kit.paint import Swatch
from tools.art.kit.space import Array, array, mix, ramp
from tools.art.palette import AMBER_LEAF, BONE, EARTH, FLAGSTONE, GOLD_LEAF, LITTER, MEADOW, MOSS, RED_LEAF

PIXELS = 512
METRES = 8.0

BLADE = array([(-0.1, 0), (0.1, 0), (0.12, -0.55), (0.3, -1), (-0.04, -0.55)])
LEAF = array([(0, -0.6), (0.2, -0.2), (0.45, -0.25), (0.3, 0.2), (0, 0.45), (-0.3, 0.2), (-0.45, -0.25), (-0.2, -0.2)])
PEBBLE = array([(0.5, 0), (0.3, 0.35), (-0.15, 0.4), (-0.5, 0.1), (-0.35, -0.3), (0.2, -0.38)])
SHADOW = array((0.18, 0.1, 0.14))


def _place(shape: Array, at: ArrayLike, metres: float, angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return array(shape @ array([(cos, sin), (-sin, cos)]) * metres / METRES + array(at))


def _mottle(random: np.random.Generator, contrast: float) -> Array:
    """Shades about 0.5, in soft-edged dabs."""
    dabs = ramp(noise(random, PIXELS, 14), -0.3, 0.3) - 0.5
    return 0.5 + contrast * (0.4 * noise(random, PIXELS, 5) + 0.5 * dabs)


def _strew(
    canvas: Canvas, random: np.random.Generator, shape: Array, paints: list[Swatch], count: int, metres: float
) -> None:
    """Scatter small things that each cast a little shadow."""
    for i in range(count):
        outline = _place(shape, random.random(2), metres * random.uniform(0.6, 1.3), random.uniform(0, 2 * np.pi))
        canvas.fill(outline + 0.12 * metres / METRES, SHADOW, 0.22)
        canvas.fill(outline, paints[i % len(paints)].at(random.uniform(0.35, 0.9)))


def grass() -> Array:
    random = np.random.default_rng(31)
    shades = _mottle(random, 0.2)
    canvas = Canvas(MEADOW.at(shades))
    for x, y in random.random((1500, 2)):
        shade = shades[int(y * PIXELS), int(x * PIXELS)] + random.choice((-0.16, 0.14, 0.24))
        heading = random.normal(0, 0.5)
        for fan in (-0.55, 0, 0.5):
            canvas.fill(_place(BLADE, (x, y), random.uniform(0.14, 0.28), heading + fan), MEADOW.at(shade))
    _strew(canvas, random, LEAF, [AMBER_LEAF, GOLD_LEAF], 36, 0.15)
    _strew(canvas, random, PEBBLE, [BONE], 30, 0.06)
    return canvas.pixels()


def path() -> Array:
    random = np.random.default_rng(32)
    canvas = Canvas(EARTH.at(_mottle(random, 0.2)))
    _strew(canvas, random, PEBBLE, [EARTH], 420, 0.1)
    _strew(canvas, random, PEBBLE, [EARTH, FLAGSTONE], 70, 0.24)
    return canvas.pixels()


def leaves() -> Array:
    random = np.random.default_rng(33)
    canvas = Canvas(LITTER.at(_mottle(random, 0.3)))
    _strew(canvas, random, LEAF, [LITTER], 1200, 0.26)
    _strew(canvas, random, LEAF, [AMBER_LEAF, AMBER_LEAF, GOLD_LEAF, RED_LEAF, LITTER], 1300, 0.23)
    return canvas.pixels()


def paving() -> Array:
    """Each pixel belongs to the nearest of some scattered points; moss grows where two are nearly as near."""
    random = np.random.default_rng(34)
    across = 9
    seeds = (np.indices((across, across)).reshape(2, -1).T + random.uniform(0.15, 0.85, (across**2, 2))) / across
    line = (np.arange(PIXELS) + 0.5) / PIXELS
    dy, dx = (np.abs((line[:, None] - seeds[:, axis] + 0.5) % 1 - 0.5).astype(np.float32) for axis in (0, 1))
    distances = np.cbrt(dy[:, None] ** 3 + dx**3)  # squarer stones than the straight distance gives
    first, second = np.moveaxis(np.sort(distances, axis=2)[..., :2], 2, 0)
    margin = (second - first) * METRES + 0.012 * noise(random, PIXELS, 30)
    tones = random.uniform(-0.3, 0.3, len(seeds))[distances.argmin(axis=2)]
    stone = FLAGSTONE.at(_mottle(random, 0.12) + tones - 0.3 * ramp(margin, 0.18, 0.06))
    return mix(MOSS.at(0.2), stone, ramp(margin, 0.04, 0.09)[..., None])
