"""Mob kinds, and their fields as arrays."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.base.arguments import check_all_finite
from engine.base.errors import EngineError, suggest
from engine.content.assets import Asset
from engine.content.suffixes import MODELS
from engine.content.tables import AssetName, Range

if TYPE_CHECKING:
    from engine.content.model import Model

Amount = Annotated[float, Range(0, math.inf)]
Share = Annotated[float, Range(0, 1)]


@dataclass(frozen=True)
class MobKind:
    """A row of a table of mobs. Subclass it to add a game's own columns. Lengths are metres and times seconds."""

    id: str
    model: Annotated[str, AssetName(MODELS)] | None = None
    """Without a model, the mob is not drawn."""
    _: KW_ONLY
    health: Annotated[float, Range(0.001, math.inf)] = 10.0
    speed: Amount = 3.0
    radius: Amount = 0.4
    """Mobs keep this clear of each other, of walls and of the target."""
    body_height: Annotated[float, Range(0.5, 100)] = 1.8
    """The head room that it needs, and how high up rays and triggers find it."""
    scale: Amount = 1.0
    mass: Annotated[float, Range(0.001, math.inf)] = 1.0
    """Divides knock-back."""
    damage: Amount = 1.0
    reach: Amount = 0.6
    """The gap between its body and the target's across which it can strike."""
    attack_time: Amount = 0.8
    """The hit lands half way through. A kind with 0 never attacks."""
    cooldown: Amount = 1.0
    stagger: Amount = 0.25
    """How long a wound interrupts it."""
    sight: Amount = 12.0
    """It chases a target that comes this near."""
    eye_height: Amount = 0.0
    """Above 0, walls and hills hide the target: it neither notices one behind them nor attacks it from afar."""
    leash: Amount = 0.0
    """It gives up this far from its home. 0 is no limit."""
    wander: Amount = 4.0
    """How far from its home it strolls."""
    flee_below: Share = 0.0
    """The share of its health under which it runs away."""
    corpse_time: Amount = 2.0
    """How long it lies dead before it is removed."""
    idle_clip: str = ""
    """The name of a clip of the model. If it is left out, a clip is found by the words in its name."""
    run_clip: str = ""
    attack_clip: str = ""
    hit_clip: str = ""
    death_clip: str = ""

    def __post_init__(self) -> None:
        check_all_finite(**{name: getattr(self, name) for name in STATS})
        if not 0.5 <= self.body_height <= 100:
            raise ValueError(f"{self.id}: body_height must be from 0.5 to 100 metres, not {self.body_height}")


STATS = tuple(field.name for field in dataclasses.fields(MobKind) if isinstance(field.default, float))
KERNEL_STATS = (*STATS, "size")
"""The last is the place of a kind's size in `Kinds.sizes`."""


class Kinds:
    """A mob's `kind` column is its kind's place here. Redefining a kind keeps that place."""

    def __init__(self) -> None:
        self.version = 0
        self.rows: list[MobKind] = []
        self.models: list[Asset[Model] | None] = []
        self.stats = np.zeros((len(KERNEL_STATS), 0), np.float32)
        """A row for each of `KERNEL_STATS`, and a column for each kind."""
        self.sizes: list[tuple[float, float]] = []
        """The distinct pairs of a radius and a body's height. Kinds of one size share their flow fields."""
        self.size_of = np.zeros(0, np.intp)
        self._places: dict[str, int] = {}
        self._columns: dict[str, NDArray[Any]] = {}

    def place(self, name: str) -> int:
        if name not in self._places:
            raise EngineError(f"there is no kind of mob {name!r}; {suggest(name, self._places)}")
        return self._places[name]

    def put(self, kind: MobKind, model: Asset[Model] | None) -> None:
        """Take over `model`, which is released when the kind is redefined."""
        place = self._places.setdefault(kind.id, len(self.rows))
        replaced = self.models[place : place + 1]
        self.rows[place : place + 1], self.models[place : place + 1] = [kind], [model]
        self._columns.clear()
        self.version += 1
        sizes: dict[tuple[float, float], int] = {}
        self.size_of = np.array([sizes.setdefault((row.radius, row.body_height), len(sizes)) for row in self.rows])
        stats = [[getattr(row, name) for row in self.rows] for name in STATS]
        self.sizes, self.stats = list(sizes), np.array([*stats, self.size_of], np.float32)
        _release(replaced)

    def column(self, name: str) -> NDArray[Any]:
        """One field of every kind. A kind that lacks it has 0."""
        if name not in self._columns:
            fields = {field.name for row in self.rows for field in dataclasses.fields(row)}
            if self.rows and name not in fields:
                raise EngineError(f"no kind of mob has the field {name!r}; {suggest(name, fields)}")
            values = np.array([getattr(row, name, 0) for row in self.rows])
            self._columns[name] = values.astype(np.float32) if values.dtype.kind in "fi" else values
        return self._columns[name]

    def release(self) -> None:
        _release(self.models)


def _release(models: Iterable[Asset[Model] | None]) -> None:
    for model in models:
        if model is not None:
            model.release()
