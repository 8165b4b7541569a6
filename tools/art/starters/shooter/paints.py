"""The temple's colours and textures: sandstone under torchlight, and turquoise for all that is hostile or magical."""

from functools import cache

import numpy as np

from tools.art.kit.canvas import Canvas, noise
from tools.art.kit.paint import Swatch, rgb
from tools.art.kit.shapes import oval
from tools.art.kit.space import Array, mix, ramp
from tools.art.kit.surface import Material

STONE = Swatch("#7a5c48", "#e6cfa4")
DARK_STONE = Swatch("#3c2e2c", "#94765c")
SAND = Swatch("#b08c5c", "#dcc08c")
OCHRE = Swatch("#6e2418", "#c8583a")
TEAL = Swatch("#14484e", "#3c9c98")
LAPIS = Swatch("#141c48", "#3c58b0")
GOLD = Swatch("#9a5c14", "#ffd868", glow=0.12)
ONYX = Swatch("#14121e", "#4c4a68")
FROND = Swatch("#1c3c2c", "#6c9c48")
MAGIC = Swatch("#10c0b8", "#b0fff0", glow=1.0)
SUNLIT = Swatch("#d88418", "#ffe890", glow=0.55)

# The expedition's things
PLANK = Swatch("#5c3c24", "#cc9c5c")
WALNUT = Swatch("#44241a", "#b87040")
OLIVE = Swatch("#2c3424", "#7c8858")
GUNMETAL = Swatch("#303034", "#b8b4ac")
DANGER = Swatch("#701410", "#ec4028")
CREAM = Swatch("#b8b0a0", "#fffaf0", glow=0.2)
LAMP = Swatch("#ff8c20", "#fff0b0", glow=1.0)

SIZE = 256


def _masonry(seed: int, rows: list[list[float]], paint: Swatch, joint: float) -> tuple[Array, Array]:
    """The colours and the relief of courses of worn stones. Each row lists where its joints are, from 0 to 1."""
    random = np.random.default_rng(seed)
    v, u = (np.mgrid[:SIZE, :SIZE] + 0.5) / SIZE
    inset, tone = np.zeros((2, SIZE, SIZE))
    for number, joints in enumerate(rows):
        within = (v * len(rows)).astype(int) == number
        across = np.abs((u[..., None] - joints + 0.5) % 1 - 0.5).min(axis=2)
        up = (0.5 - np.abs(v * len(rows) % 1 - 0.5)) / len(rows)
        inset[within] = (across * up / np.hypot(across, up))[within]  # a smooth minimum, which rounds the corners
        tone[within] = random.uniform(-1, 1, len(joints))[np.searchsorted(joints, u) % len(joints)][within]
    wear, grain = noise(random, SIZE, 9), noise(random, SIZE, 45)
    face = ramp(inset + 0.002 * wear, joint * 0.1, joint)
    pits = ramp(grain + 0.5 * wear, 2, 3.2)
    shade = face * (0.42 + 0.13 * tone + 0.035 * noise(random, SIZE, 5) + 0.018 * grain - 0.2 * pits) + 0.28
    relief = 0.007 * face + 0.0008 * wear - 0.0012 * pits
    return np.round(paint.at(shade) * 85) / 85, relief  # fewer levels make a smaller file


@cache
def wall() -> Material:
    rows = [[0.1, 0.55], [0.3, 0.82], [0.05, 0.42, 0.68], [0.24, 0.86]]
    image, relief = _masonry(1, rows, Swatch("#54403a", "#f0d8ac"), 0.018)
    return Material("wall", image, roughness=1, relief=relief)


@cache
def paving() -> Material:
    rows = [[0.0, 0.3, 0.52, 0.78], [0.14, 0.4, 0.68, 0.88], [0.02, 0.26, 0.58, 0.8], [0.12, 0.44, 0.7]]
    image, relief = _masonry(2, rows, Swatch("#3c3438", "#d4c0a4"), 0.011)
    return Material("paving", image, roughness=1, relief=relief * 0.6)


@cache
def frieze() -> Material:
    """Lotus flowers and sun discs between stripes, in faded paint."""
    cream, teal, red, gold, blue = map(rgb, ("#e0c898", "#2c8080", "#b04830", "#e0a838", "#283c78"))
    canvas = Canvas(np.ones((128, 128, 3)) * cream)
    for top, bottom, colour in (0, 0.07, blue), (0.09, 0.14, red), (0.86, 0.91, red), (0.93, 0.999, blue):
        canvas.fill([(0, top), (0.999, top), (0.999, bottom), (0, bottom)], colour)
    for lean, colour in (-0.3, teal), (0.3, teal), (-0.16, blue), (0.16, blue), (0, teal):
        height = 0.6 - 1.8 * lean**2
        petal = [(0, 0), (lean / 2 - 0.06, 0.6 * height), (lean, height), (lean / 2 + 0.06, 0.6 * height)]
        canvas.fill([(0.5 + x, 0.8 - y) for x, y in petal], colour)
    canvas.fill(np.add(oval(0.09, 0.06, 12), (0.5, 0.78)), gold)
    canvas.fill(np.add(oval(0.11, 0.11, 16), (0, 0.36)), red)
    canvas.fill([(0, 0.52), (0.09, 0.82), (-0.09, 0.82)], gold)
    faded = mix(canvas.pixels(), cream * 0.85, 0.5 * ramp(noise(np.random.default_rng(3), 128, 12), 0, 2.5)[..., None])
    return Material("frieze", np.round(faded * 51) / 51, roughness=1)


def bullet_hole() -> Array:
    """A dark pit in a pale, chipped rim."""
    y, x = (np.mgrid[:64, :64] - 31.5) / 32
    radius = np.hypot(x, y) * (1 + 0.13 * noise(np.random.default_rng(4), 64, 9))
    grey = 0.03 + 0.2 * ramp(radius, 0.2, 0.4)
    return np.dstack([grey, 0.85 * grey, 0.75 * grey, ramp(radius, 0.85, 0.3) * ramp(np.hypot(x, y), 1, 0.9)])
