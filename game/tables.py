"""The columns of the tables in assets/data."""

from dataclasses import dataclass, field
from typing import Annotated

from engine import AssetName, MobKind, Range, RowOf


@dataclass(frozen=True)
class Foe(MobKind):
    """The engine has defaults for these. Requiring them catches a column that was deleted by mistake."""

    model: Annotated[str, AssetName()] = field()
    health: Annotated[float, Range(1, 1_000_000)] = field()
    speed: Annotated[float, Range(0, 100)] = field()
    damage: Annotated[float, Range(0, 1_000_000)] = field(kw_only=True)
    count: Annotated[int, Range(0, 100_000)] = field(kw_only=True)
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
