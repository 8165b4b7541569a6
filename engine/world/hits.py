"""What casts and contacts report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from pyglm import glm

from engine.world.bodies import ALL_LAYERS, Blocks
from engine.world.solids import Triple


@dataclass(frozen=True, slots=True)
class RayHit:
    """Where a ray or a moving shape first meets something. For the ground, the last three are all `None`."""

    point: glm.vec3
    normal: glm.vec3
    distance: float
    entity: Any = None
    """The `Entity` that was hit."""
    character: Any = None
    """The `Character` that was hit."""
    mob: Any = None
    """The `Mob` that was hit."""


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
