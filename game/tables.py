"""The columns of the tables in assets/data."""

from dataclasses import dataclass
from typing import Annotated

from engine import MobKind, Range, RowOf


@dataclass(frozen=True)
class Foe(MobKind):
    count: Annotated[int, Range(0, 100_000)] = 0
    """How many roam the field."""


@dataclass(frozen=True)
class Swing:
    """One blow of the hero's combo. Frames count from the start of the clip, at 60 a second."""

    id: str
    clip: str
    damage: Annotated[float, Range(0, 10_000)]
    reach: Annotated[float, Range(0, 20)]
    arc: Annotated[float, Range(0, 360)]
    knock_back: Annotated[float, Range(0, 50)]
    lunge: Annotated[float, Range(0, 20)]
    """The speed at which the hero steps into the blow."""
    blow_frame: Annotated[int, Range(1, 600)]
    follow_frame: Annotated[int, Range(1, 600)]
    """From here on, another move may cut the swing short."""
    next: Annotated[str, RowOf("swings")] | None = None


SCHEMAS: dict[str, type] = {"mobs": Foe, "swings": Swing}
