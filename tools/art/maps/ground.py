"""The ground textures. They are calm, with little contrast, so that a horde stays readable on them."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tools.art.kit.canvas import Canvas, noise
from tools.art.kit.paint import Swatch
from tools.art.kit.space import Array, array, mix, ramp
from tools.art.palette import (
    AMBER_LEAF,
    BONE,
    COBBLE,
    EARTH,
    FLAGSTONE,
    GOLD_LEAF,
    LITTER,
    MEADOW,
    MOSS,
    OBSIDIAN,
    RED_LEAF,
    SCORIA,
    VAULT,
)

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


def _crazy_paving(seed: int, across: int, paint: Swatch, joints: Array, gap: float) -> Array:
    """Each pixel belongs to the nearest of some scattered points; a joint runs where two are nearly as near."""
    random = np.random.default_rng(seed)
    distances, rows, columns = _nearby_points(random, across)
    nearest, second = np.moveaxis(np.sort(distances, axis=2)[..., :2], 2, 0)
    margin = (second - nearest) * METRES / across / gap + 0.13 * noise(random, PIXELS, 30)
    tones = random.uniform(-0.3, 0.3, (across, across))[rows, columns]
    tone = np.take_along_axis(tones, distances.argmin(axis=2)[..., None], axis=2)[..., 0]
    stone = paint.at(_mottle(random, 0.12) + tone - 0.3 * ramp(margin, 2, 0.67))
    return mix(joints, stone, ramp(margin, 0.45, 1)[..., None])


def _nearby_points(random: np.random.Generator, across: int) -> tuple[Array, np.ndarray, np.ndarray]:
    """Scatter a point in each cell of a grid that wraps.

    For each pixel and each of the nine cells about it, return the distance to its point, and the cell's row and column.
    """
    points = _coordinates(across) + random.uniform(0.15, 0.85, (across, across, 2))
    pixels = (_coordinates(PIXELS)[:, :, None] + 0.5) * across / PIXELS
    cells = pixels.astype(int) + _coordinates(3).reshape(9, 2) - 1
    rows, columns = np.moveaxis(cells % across, 3, 0)
    offsets = np.abs(points[rows, columns] + cells // across * across - pixels)
    return np.cbrt((offsets**3).sum(axis=3)), rows, columns  # squarer stones than the straight distance gives


def _coordinates(size: int) -> np.ndarray:
    """Each place of a square holds its own (row, column)."""
    return np.moveaxis(np.indices((size, size)), 0, 2)


def paving() -> Array:
    return _crazy_paving(34, 9, FLAGSTONE, MOSS.at(0.2), gap=0.09)


def cobbles() -> Array:
    return _crazy_paving(35, 17, COBBLE, LITTER.at(0.5) * 0.4 + COBBLE.at(0) * 0.6, gap=0.06)


def slabs() -> Array:
    """The arena's floor."""
    return _crazy_paving(36, 5, SCORIA, SHADOW, gap=0.09)


def cinders() -> Array:
    random = np.random.default_rng(37)
    canvas = Canvas(OBSIDIAN.at(_mottle(random, 0.3)))
    _strew(canvas, random, PEBBLE, [OBSIDIAN], 300, 0.4)
    return canvas.pixels()


def dungeon_floor() -> Array:
    """Courses of square-cut flags with chipped corners."""
    random = np.random.default_rng(38)
    canvas = Canvas(OBSIDIAN.at(_mottle(random, 0.2) - 0.15))
    for row in range(8):
        joints = np.cumsum([0, *random.permutation([1, 1, 1, 1.5, 1.5, 1.2, 0.8])]) + random.random()
        for left, right in pairwise(joints):
            outline = (_flag(right - left, random) + array((left, row))) / METRES
            tone = random.uniform(0.45, 0.75)
            canvas.fill(outline, VAULT.at(tone + 0.15))
            canvas.fill(mix(outline, outline.mean(axis=0), 0.07) + 0.002, VAULT.at(tone))
    _strew(canvas, random, PEBBLE, [VAULT], 90, 0.12)
    return canvas.pixels() * (0.85 + 0.3 * _mottle(random, 0.3)[..., None])


def masonry() -> Array:
    """The keep's walls: ten courses of dressed stone, each lit along its upper edge."""
    random = np.random.default_rng(39)
    canvas = Canvas(OBSIDIAN.at(_mottle(random, 0.2) - 0.25))
    for row in range(10):
        joints = np.cumsum([0, *random.permutation([1.2, 1.6, 2, 1.4, 1.8])]) + 2 * random.random()
        for left, right in pairwise(joints):
            outline = (_flag(right - left, random) + array((left, row))) / (METRES, 10)
            tone = random.uniform(0.4, 0.75)
            canvas.fill(outline, VAULT.at(tone + 0.22))
            canvas.fill(mix(outline, outline.mean(axis=0), 0.05) + array((0, 0.004)), VAULT.at(tone))
    _strew(canvas, random, PEBBLE, [VAULT], 60, 0.14)
    return canvas.pixels() * (0.75 + 0.5 * _mottle(random, 0.4)[..., None])


def _flag(length: float, random: np.random.Generator) -> Array:
    corners = array([(0.03, 0.03), (length - 0.03, 0.03), (length - 0.03, 0.97), (0.03, 0.97)])
    cuts = [mix(corners, np.roll(corners, step, axis=0), random.uniform(0.02, 0.13, (4, 1))) for step in (1, -1)]
    return np.stack(cuts, axis=1).reshape(-1, 2)
