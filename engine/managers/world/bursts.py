"""One-shot particle bursts, which a world keeps until they have died away."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Sequence

    from engine.render.draw_list import DrawList
    from engine.render.emitter import Emitter


class _Burst(NamedTuple):
    emitter: Emitter
    origin: Sequence[float]
    start: float
    seed: int


class Bursts:
    """Only for the picture, so neither hashed nor saved."""

    def __init__(self) -> None:
        self._bursts: list[_Burst] = []
        self._count = 0
        self._before = self._now = 0.0

    def add(self, emitter: Emitter, origin: Sequence[float]) -> None:
        self._count += 1
        self._bursts.append(_Burst(emitter, origin, self._now, self._count))

    def advance(self, dt: float) -> None:
        self._before, self._now = self._now, self._now + dt
        if self._bursts:
            self._bursts = [burst for burst in self._bursts if self._before - burst.start < burst.emitter.life]

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        now = self._before + (self._now - self._before) * alpha
        by_emitter: defaultdict[int, list[_Burst]] = defaultdict(list)
        for burst in self._bursts:
            if burst.emitter.image is None or burst.emitter.image.alive:  # an overlay may have taken its image along
                by_emitter[id(burst.emitter)].append(burst)
        for bursts in by_emitter.values():
            emitters, origins, starts, seeds = zip(*bursts, strict=True)
            draw.burst(emitters[0], origins, [max(now - start, 0.0) for start in starts], seeds)
