"""All that lasts from one area to the next, and the saves that keep it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from engine import Owner, SaveError, SaveSlots
from game.tables import AreaName, Tables, Weapon

_SLOT = "journey-"


def _to_the_keep(old: dict[str, Any]) -> dict[str, Any]:
    """The keep has taken the place of a maze that was made from a seed, and three nests that of forty imps."""
    new = {name: value for name, value in old.items() if name != "maze_seed"}
    return new | {"quest": "nests", "count": old.get("count", 0) * 3 // 40} if old["quest"] == "imps" else new


MIGRATIONS: dict[int, Callable[[Any], Any]] = {1: _to_the_keep}
"""Each turns the saved `Progress` of its version into that of the next."""
SAVE_VERSION = len(MIGRATIONS) + 1


@dataclass
class Progress:
    area: AreaName
    quest: str
    spawn: str = "hero"
    """The map object at which the hero appears."""
    count: int = 0
    """How much of the quest is done."""
    xp: int = 0
    wounds: float = 0.0
    items: dict[str, int] = field(default_factory=dict)
    weapon: Weapon = "sword"
    chests: set[int] = field(default_factory=set)
    """Those that have been opened."""
    learned: set[str] = field(default_factory=set)
    """The actions that need no more teaching."""
    kills: int = 0
    deaths: int = 0
    seconds: float = 0.0
    journey: int | None = None
    """The number of its save. A hero made by `--scene` has none, and is never saved."""

    @property
    def is_sane(self) -> bool:
        """Players edit saves."""
        amounts = self.count, self.xp, self.wounds, self.kills, self.deaths, self.seconds
        return all(0 <= amount < 1e15 for amount in (*amounts, *self.items.values()))


def starting_progress(area: AreaName, tables: Tables) -> Progress:
    start = tables.starts.value[area]
    items = dict(Counter(start.items), coin=start.gold)
    return Progress(area, start.quest, xp=start.xp, items=items)


class SaveGames:
    """Each new game has a save of its own, so none overwrites another."""

    def __init__(self, owner: Owner) -> None:
        self.slots: SaveSlots[Progress] = owner.data.saves(Progress, version=SAVE_VERSION, migrations=MIGRATIONS)

    def next_number(self) -> int:
        return max((_number_of(name) or 0 for name in self.slots.names()), default=0) + 1

    def write(self, progress: Progress) -> None:
        self.slots.write(f"{_SLOT}{progress.journey}", progress)


def checked_save(name: str, progress: Progress | None, tables: Tables) -> Progress:
    """What a slot holds, if it can be played. Otherwise it raises `SaveError`."""
    if progress is None:
        raise SaveError(name, "is gone; begin a new game")
    if (number := _number_of(name)) is None:
        raise SaveError(name, f"is no journey; name it {_SLOT}1, or with any number that is free")
    unknown = {progress.quest} - {*tables.quests.value.ids} | {*progress.items} - {*tables.items.value.ids}
    if unknown:
        raise SaveError(name, f"names {min(unknown)!r}, which no table has; put that row back")
    if not progress.is_sane:
        raise SaveError(name, "holds an amount that is negative or absurdly large; undo that edit")
    return replace(progress, journey=number)  # the file may be a copy of another


def _number_of(name: str) -> int | None:
    ending = name.removeprefix(_SLOT)
    return int(ending) if name.startswith(_SLOT) and ending.isdecimal() else None
