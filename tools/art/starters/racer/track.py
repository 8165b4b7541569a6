"""The circuit: a banked figure of eight with a jump, and the ground under it."""

from functools import cached_property

import numpy as np

from tools.art.kit.canvas import noise
from tools.art.kit.paint import rgb
from tools.art.kit.space import Array, Y, array, mix, ramp, unit
from tools.art.kit.surface import Material, Surface, grid

CORNERS = array(
    [
        *[(-84, 0, -43), (-48, 0, -43), (-22, 0, -24), (0, 0, 0), (26, 0, 30), (60, 1, 55), (100, 3, 56)],
        *[(132, 4, 34), (141, 5, -2), (126, 6, -36), (90, 7, -53), (52, 8.5, -42), (24, 10, -19), (0, 10.5, 0)],
        *[(-27, 9.5, 23), (-54, 7, 50), (-85, 5, 62), (-120, 4, 63), (-155, 1, 64), (-196, 0, 65), (-228, 0, 54)],
        *[(-236, 0, 24), (-214, 0, 6), (-190, 0, -4), (-180, 0, -26), (-158, 0, -44), (-120, 0, -43)],
    ]
)
ROWS = 360
HALF_WIDTH, BARRIER_HEIGHT, BARRIER_WIDTH, DECK = 7.0, 0.95, 0.5, 1.0
STEEPEST_BANK = 21
LAKE, WATER_LEVEL = array((-124, 0, 66)), -4.0
RAMP_ROWS, GAP_ROWS, RAMP_HEIGHT = 6, 6, 1.5


class Track:
    """Rows at even distances along the centre line, of which the first is the start line."""

    def __init__(self) -> None:
        line = _smoothed(_resampled(CORNERS), 3.5)
        self.spacing = float(np.linalg.norm(np.roll(line, -1, axis=0) - line, axis=1).mean())
        self.lip = self.row_at(LAKE[0] + 8, LAKE[2], line)
        ahead = _tangents(line)
        self.curvature = _smoothed(np.cross(ahead, np.roll(ahead, -1, axis=0))[:, 1:2] / self.spacing, 4)[:, 0]
        """Positive turns left."""
        bank = _smoothed(np.radians(STEEPEST_BANK) * np.tanh(self.curvature * 70)[:, None], 6)
        # Lifted so that the low edge stays up, but gradually: a hump at each bend would throw the cars off.
        self.line = line + Y * HALF_WIDTH * _smoothed(np.abs(np.sin(bank)), 14)
        self.centres = self.line.copy()
        rise = np.linspace(0, 1, RAMP_ROWS + 1) ** 2
        self.centres[self.lip - RAMP_ROWS : self.lip + 1, 1] += RAMP_HEIGHT * rise
        self.ahead = _tangents(self.line)
        level = unit(np.cross(Y, self.ahead))
        self.left = level * np.cos(bank) - np.cross(self.ahead, level) * np.sin(bank)
        self.up = np.cross(self.ahead, self.left)
        self.paved = [row % ROWS for row in range(self.lip + GAP_ROWS, self.lip + ROWS + 1)]
        """The rows from the landing round to the lip."""
        self.bridge = int(np.linalg.norm(line - (0, 10, 0), axis=1).argmin())

    def row_at(self, x: float, z: float, line: Array | None = None) -> int:
        return int(np.linalg.norm((self.line if line is None else line)[:, ::2] - (x, z), axis=1).argmin())

    def at(self, row: int, left: float = 0, up: float = 0) -> Array:
        return array(self.centres[row] + self.left[row] * left + self.up[row] * up)

    def frame(self, row: int) -> Array:
        """The rotation of a thing that stands on the road and faces along it."""
        return np.stack([self.left[row], self.up[row], self.ahead[row]], axis=1)

    def heading(self, row: int) -> float:
        return float(np.degrees(np.arctan2(self.ahead[row, 0], self.ahead[row, 2])))

    def clearance(self, points: Array) -> Array:
        """From each of [n, 2] points to the centre line."""
        return array(np.linalg.norm(points[:, None] - self.line[:, ::2], axis=2).min(axis=1))

    def road(self) -> Surface:
        across = np.linspace(-HALF_WIDTH, HALF_WIDTH, 4)
        return self._strip([(x, 0) for x in across], Material("asphalt", _asphalt(), roughness=0.9), 5)

    def barriers(self) -> list[Surface]:
        """With the deck's sides, underside and two ends."""
        inner, outer, top = HALF_WIDTH, HALF_WIDTH + BARRIER_WIDTH, BARRIER_HEIGHT
        stripes = np.repeat([[rgb("#f6efe2")], [rgb("#12a3a8")]], 32, axis=0).repeat(4, axis=1)
        painted, concrete = Material("barrier", stripes), Material("concrete", color="#d9c3a8")
        faces = [([(inner, 0), (inner, top)], painted), ([(inner, top), (outer, top)], painted)]
        faces += [([(outer, top), (outer, -DECK)], painted)]
        faces += [([(-x, y) for x, y in edge[::-1]], material) for edge, material in faces]
        surfaces = [self._strip(*face, 4) for face in (*faces, ([(outer, -DECK), (-outer, -DECK)], concrete))]
        for row, side in ((self.paved[0], 1), (self.paved[-1], -1)):
            for low, high, start, end in ((-DECK, 0, -outer, outer), (0, top, inner, outer), (0, top, -outer, -inner)):
                corners = [[self.at(row, x, y) for x in (start, end)[::side]] for y in (low, high)]
                surfaces.append(grid(array(corners), concrete))
        return surfaces

    def ground(self) -> Surface:
        # Fine where the cars go, and ever coarser towards the horizon.
        x, z = (span * t + 520 * t**9 for span, t in ((270, np.linspace(-1, 1, 72)), (170, np.linspace(-1, 1, 50))))
        places = np.stack(np.meshgrid(x - 45, z), axis=2)
        heights = self.heights(places.reshape(-1, 2)).reshape(places.shape[:2])
        patches = noise(np.random.default_rng(3), 72, 9)[:50, :, None]
        colors = mix(rgb("#dd9558"), rgb("#f5c888"), ramp(patches, -1.5, 1.5))
        colors = mix(colors, rgb("#86ac48"), ramp(heights, -0.6, -2.4)[..., None])
        sand = 0.93 + 0.022 * noise(np.random.default_rng(4), 96, 10) + 0.018 * noise(np.random.default_rng(5), 96, 40)
        points = np.dstack([places[..., 0], heights, places[..., 1]])
        return grid(points, Material("sand", sand, roughness=1), places / 14, colors)

    def heights(self, points: Array) -> Array:
        """Of the ground at [n, 2] points: dunes that meet the road's low edge, but for the bridge and the lake."""
        distances = np.linalg.norm(points[:, None] - self.line[:, ::2], axis=2)
        weights = (distances + 4) ** -4
        (x, z), away = points.T, ramp(distances.min(axis=1), 16, 60)
        dunes = 3 + 2 * np.sin(x / 23 + 2 * np.sin(z / 37)) + 1.5 * np.sin(z / 17 + x / 41)
        land = mix(weights @ self._verges / weights.sum(axis=1), dunes, away)
        land = np.minimum(land, (self._verges + 0.3 * np.maximum(distances - 14, 0)).min(axis=1))
        return mix(land, WATER_LEVEL - 3, ramp(np.hypot((x - LAKE[0]) / 34, (z - LAKE[2]) / 52), 1.1, 0.3))

    @cached_property
    def _verges(self) -> Array:
        low_edges = self.line[:, 1] - HALF_WIDTH * np.abs(self.left[:, 1]) - 0.45
        return mix(low_edges, -0.4, ramp(np.abs(np.arange(ROWS) - self.bridge), 42, 20))

    def _strip(self, section: list[tuple[float, float]], material: Material, rows_a_tile: int) -> Surface:
        points = array([[self.at(row, *place) for place in section] for row in self.paved])
        uvs = np.stack(np.meshgrid(np.linspace(0, 1, len(section)), np.arange(len(points)) / rows_a_tile), axis=2)
        return grid(points, material, uvs)


def _asphalt() -> Array:
    """The road's whole width, with kerbs, worn lanes and dashes."""
    size = 256
    v, u = (np.indices((size, size)) + 0.5) / size
    out, random = np.abs(u - 0.5), np.random.default_rng(2)
    wear = 0.012 * noise(random, size, 60).round() - 0.018 * np.cos(out * 4 * np.pi - np.pi)
    image = rgb("#66606a") + wear[..., None]
    image[(out < 0.008) & (v < 0.4)] = rgb("#ffd36a")
    image[(out > 0.42) & (out < 0.432) | (out > 0.445)] = rgb("#f6efe2")
    image[(out > 0.445) & (v * 4 % 1 < 0.5)] = rgb("#e2402f")
    return array(image)


def _resampled(corners: Array) -> Array:
    loop = np.vstack([corners, corners[:1]])
    distances = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(loop, axis=0), axis=1))])
    wanted = np.linspace(0, distances[-1], ROWS, endpoint=False)
    return np.stack([np.interp(wanted, distances, axis) for axis in loop.T], axis=1)


def _smoothed(loop: Array, rows: float) -> Array:
    """A Gaussian blur round the loop, so that curvature, and with it the bank, has no jumps."""
    kernel = np.exp(-2 * (np.pi * rows * np.fft.rfftfreq(len(loop))) ** 2)
    return array(np.fft.irfft(np.fft.rfft(loop, axis=0) * kernel[:, None], axis=0))


def _tangents(loop: Array) -> Array:
    return unit(np.roll(loop, -1, axis=0) - np.roll(loop, 1, axis=0))
