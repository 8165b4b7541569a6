"""What casts and contacts report."""

from __future__ import annotations

from typing import NamedTuple

from engine.world.bodies import ALL_LAYERS, Blocks
from engine.world.solids import Triple


class CastHit(NamedTuple):
    """`distance` is in multiples of the cast's direction. The point and the normal are on what was hit."""

    row: int
    distance: float
    point: Triple
    normal: Triple


class Filter(NamedTuple):
    """Which colliders a query sees."""

    blocks: Blocks = Blocks.RAYS
    exclude: tuple[int, ...] = ()
    """Rows. A body's row stands for its parts too."""
    layers: int = ALL_LAYERS
    triggers: bool = False
