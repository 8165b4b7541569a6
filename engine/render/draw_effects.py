"""The draw list's effects: particles, trails and debug lines."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arguments import check_finite
from engine.base.arrays import Floats, Points
from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal
from engine.content.assets import Asset, check_handle
from engine.render.arrays import (
    WHITE,
    Color,
    broadcast,
    colors_of,
    copied_points,
    one_or_each,
    points,
)
from engine.render.emitter import Emitter, Particles

if TYPE_CHECKING:
    from engine.content.image import Image


class ParticleItem(NamedTuple):
    """As in a crowd, an array may hold one value for all."""

    positions: Floats
    sizes: Floats
    colors: Floats
    glow: float
    image: Asset[Image] | None


class TrailItem(NamedTuple):
    inner: Floats
    outer: Floats
    color: Floats
    glow: float


class LineItem(NamedTuple):
    starts: Floats
    ends: Floats
    colors: Floats
    on_top: bool


class EffectList(FiniteAttributes):
    time: float
    particle_batches: Internal[list[ParticleItem]]
    trails: Internal[list[TrailItem]]
    lines: Internal[list[LineItem]]

    def particles(
        self,
        positions: ArrayLike,
        sizes: ArrayLike = 0.2,
        colors: ArrayLike = WHITE,
        *,
        glow: float = 0.0,
        image: Asset[Image] | None = None,
    ) -> None:
        """Draw discs or images that face the camera. `Emitter` explains `glow`."""
        if image is not None:
            check_handle(image, "image")
        positions = points(positions, "positions")
        if count := len(positions):
            sizes, colors = one_or_each(sizes, (count,), "sizes"), colors_of(colors, count, "colors")
            self.particle_batches.append(
                ParticleItem(positions, sizes, colors, check_finite("glow", float(glow)), image)
            )

    def burst(self, emitter: Emitter, origins: Points, ages: ArrayLike, seeds: ArrayLike = 0) -> None:
        """Draw bursts that began `ages` seconds ago. Bursts with different `seeds` differ."""
        origins = copied_points(origins, "origins")
        if count := len(origins):
            batch = emitter.burst(
                origins, one_or_each(ages, (count,), "ages"), one_or_each(seeds, (count,), "seeds", np.int64)
            )
            self._add_emitted(emitter, batch)

    def stream(self, emitter: Emitter, origins: Points, *, seeds: ArrayLike | None = None) -> None:
        """Draw sources that never stop, such as fires. By default their `seeds` are their places in the list."""
        origins = copied_points(origins, "origins")
        if count := len(origins):
            numbers = np.arange(count) if seeds is None else one_or_each(seeds, (count,), "seeds", np.int64)
            self._add_emitted(emitter, emitter.stream(origins, self.time, numbers))

    def trail(self, inner: ArrayLike, outer: ArrayLike, color: Color = WHITE, *, glow: float = 1.0) -> None:
        """Draw a ribbon between two [n, 3] paths, oldest point first. It fades with age and towards `inner`."""
        inner = points(inner, "inner")
        if len(inner) > 1:
            self.trails.append(
                TrailItem(
                    inner,
                    broadcast(outer, inner.shape, "outer"),
                    colors_of(color, 1, "color"),
                    check_finite("glow", float(glow)),
                )
            )

    def line(self, start: Points, end: Points, color: ArrayLike = WHITE, *, on_top: bool = False) -> None:
        """Draw one debug line, or a batch. `on_top` shows it through everything."""
        starts = copied_points(start, "start")
        if count := len(starts):
            ends = broadcast(np.array(end, np.float32, ndmin=2), (count, 3), "end")
            colors = colors_of(color, count, "color")[:, :3]
            colors = colors if len(colors) == count else colors.repeat(count, axis=0)
            self.lines.append(LineItem(starts, ends, colors, on_top))

    def _add_emitted(self, emitter: Emitter, particles: Particles) -> None:
        """They need no checks: the emitter's numbers have had theirs."""
        if emitter.image is not None:
            check_handle(emitter.image, "image")
        if len(particles.positions):
            self.particle_batches.append(ParticleItem(*particles, float(emitter.glow), emitter.image))
