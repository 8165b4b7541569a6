"""What a ray cast tells a game."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pyglm import glm

if TYPE_CHECKING:
    from engine.managers.character.character import Character
    from engine.managers.mob.handle import Mob
    from engine.managers.world.entity import Entity


@dataclass(frozen=True, slots=True)
class RayHit:
    """Where a ray or a moving shape first meets something. For the ground, the last three are all `None`."""

    point: glm.vec3
    normal: glm.vec3
    distance: float
    entity: Entity | None = None
    character: Character | None = None
    """The one whose capsule was hit, or that carries what was."""
    mob: Mob | None = None
