"""Particles as a function of time, so that they hold no state and cannot disturb the simulation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.render.arrays import WHITE, Color, Floats, Vector, rgba

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.image import Image


class Swarm(NamedTuple):
    positions: Floats
    sizes: Floats
    colors: Floats


@dataclass(frozen=True, slots=True)
class Emitter:
    """A kind of spark, smoke or dust, for `DrawList.burst` and `DrawList.stream`."""

    count: int = 16
    life: float = 0.6
    """The longest, in seconds. Each particle lives for 60% to 100% of it."""
    velocity: Vector = (0.0, 1.0, 0.0)
    spread: float = 2.0
    """The most speed that is added in a random direction."""
    area: Vector = (0.0, 0.0, 0.0)
    """The size of the box in which particles start."""
    gravity: float = 0.0
    drag: float = 0.0
    sizes: tuple[float, ...] = (0.2, 0.1)
    """Diameters, spaced evenly over a particle's life."""
    colors: tuple[Color, ...] = (WHITE, (1.0, 1.0, 1.0, 0.0))
    """Spaced likewise."""
    glow: float = 0.0
    """Above 0 the particles add light of that strength. At 0 they cover what is behind, and are lit by the scene."""
    image: Asset[Image] | None = None
    """Without one, a soft disc."""

    def burst(self, origins: Floats, ages: Floats, seeds: NDArray[Any]) -> Swarm:
        """The particles that were all thrown from each origin `ages` seconds ago."""
        return self._fly(origins, np.repeat(ages[:, None], self.count, axis=1), self._names(seeds))

    def stream(self, origins: Floats, time: float, seeds: NDArray[Any]) -> Swarm:
        """The particles of sources that have always run: each one starts anew when its life is over."""
        names = self._names(seeds)
        lives, part = np.divmod(time / self.life + _random(names, 1)[..., 0].astype(np.float64), 1.0)
        return self._fly(origins, (part * self.life).astype(np.float32), _scramble(names) + lives.astype(np.int64))

    def _names(self, seeds: NDArray[Any]) -> NDArray[np.int64]:
        return _scramble(seeds.astype(np.int64))[:, None] + np.arange(self.count)

    def _fly(self, origins: Floats, ages: Floats, names: NDArray[np.int64]) -> Swarm:
        dice = _random(names, 7)
        progress = ages / (self.life * (0.6 + 0.4 * dice[..., 0]))
        source, particle = np.nonzero((progress >= 0) & (progress < 1))
        dice, progress, age = dice[source, particle], progress[source, particle], ages[source, particle, None]

        up, turn = 2 * dice[:, 1] - 1, 2 * np.pi * dice[:, 2]
        outward = np.sqrt(1 - up * up)
        direction = np.column_stack((outward * np.cos(turn), up, outward * np.sin(turn)))
        velocity = np.asarray(self.velocity) + direction * self.spread * (0.3 + 0.7 * dice[:, 3:4])
        flight = -np.expm1(-self.drag * age) / self.drag if self.drag else age
        positions = origins[source] + (dice[:, 4:] - 0.5) * np.asarray(self.area) + velocity * flight
        positions[:, 1:2] -= 0.5 * self.gravity * age * age

        sizes = _ramp(np.array(self.sizes)[:, None], progress)[:, 0]
        colors = _ramp(np.array([rgba(color) for color in self.colors]), progress)
        return Swarm(positions.astype(np.float32), sizes, colors)


def _scramble(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Hash to 32 bits."""
    for _ in range(2):
        numbers = ((numbers ^ (numbers >> 16)) & 0xFFFFFFFF) * 0x45D9F3B & 0xFFFFFFFF
    return numbers ^ (numbers >> 16)


def _random(names: NDArray[np.int64], count: int) -> Floats:
    """`count` numbers from 0 to 1 for each name, and always the same ones."""
    return ((_scramble(names[..., None] * count + np.arange(count)) >> 8) / (1 << 24)).astype(np.float32)


def _ramp(stops: NDArray[Any], progress: NDArray[Any]) -> Floats:
    """Blend [stops, channels] by a progress that is under 1."""
    place = progress * (len(stops) - 1)
    before = place.astype(np.intp)
    start, end = stops[before], stops[np.minimum(before + 1, len(stops) - 1)]
    return np.asarray(start + (end - start) * (place - before)[:, None], np.float32)
