"""A table's row and a saved game, with a field of every kind that each may have."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.content.tables import AssetName, Range, RowOf


class Temper(Enum):
    CALM = 1
    WILD = "wild"


@dataclass
class Creature:
    id: str
    max_hp: Annotated[int, Range(1, 10**6)]
    speed: float
    flies: bool = False
    temper: Temper = Temper.CALM
    size: Literal["small", "large", -1] = "small"
    tint: tuple[float, float, float] = (1, 1, 1)
    drops: tuple[int, ...] = ()
    leader: Annotated[str, RowOf("creatures")] | None = None
    notes: Annotated[str, AssetName(".toml")] | None = None


@dataclass
class Progress:
    name: str
    level: int
    health: float
    position: glm.vec3
    explored: NDArray[np.uint8]
    bag: dict[int, tuple[str, int]]
    quests: set[str] = field(default_factory=set)
    rest: Any = None
    temper: Temper | int = 0
