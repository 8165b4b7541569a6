"""Particles as a function of time, so that they hold no state and cannot disturb the simulation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arguments import check_all_finite
from engine.base.arrays import Floats
from engine.base.color import rgba
from engine.base.internal import internal
from engine.render.arrays import WHITE, Color, Vector
from engine.render.emitter_kernel import COLOR, POSITION, SIZE, WIDTH, simulate

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.image import Image


class Particles(NamedTuple):
    positions: Floats
    sizes: Floats
    colors: Floats


@dataclass(frozen=True, kw_only=True)
class Emitter:
    """A kind of spark, smoke or dust, for `World.burst`, `DrawList.burst` and `DrawList.stream`."""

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
    _tables: tuple[Floats, Floats, Floats] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_all_finite(**vars(self))
        for name in ("velocity", "area", "sizes"):  # copied, since an edit in place would not reach the tables
            object.__setattr__(self, name, tuple(getattr(self, name)))
        motion = np.array((*self.velocity, *self.area, self.spread, self.gravity, self.drag), np.float32)
        sizes = np.array(self.sizes, np.float32).reshape(-1, 1)
        colors = np.array([rgba(color) for color in self.colors], np.float32)
        object.__setattr__(self, "_tables", (motion, sizes, colors))

    @internal
    def burst(self, origins: Floats, ages: Floats, seeds: NDArray[Any]) -> Particles:
        """The particles that were all thrown from each origin `ages` seconds ago."""
        return self._simulate(origins, np.asarray(ages, np.float64), seeds, repeats=False)

    @internal
    def stream(self, origins: Floats, time: float, seeds: NDArray[Any]) -> Particles:
        """The particles of sources that have always run: each one starts anew when its life is over."""
        return self._simulate(origins, np.array((time,), np.float64), seeds, repeats=True)

    def _simulate(
        self, origins: Floats, clocks: NDArray[np.float64], seeds: NDArray[Any], *, repeats: bool
    ) -> Particles:
        table = np.empty((len(origins) * self.count, WIDTH), np.float32)
        sources = np.asarray(origins, np.float32), clocks, np.asarray(seeds, np.int64)
        alive = simulate(table, *sources, int(self.count), float(self.life), repeats, *self._tables)
        return Particles(table[:alive, POSITION], table[:alive, SIZE], table[:alive, COLOR])
