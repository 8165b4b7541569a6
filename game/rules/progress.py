"""All that lasts from one area to the next, and the saves that keep it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine import Owner, SaveError, SaveSlots
from game.tables import AreaName, Tables, Weapon

_SLOT = "journey-"
MIGRATIONS: dict[int, Callable[[Any], Any]] = {}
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
    maze_seed: int = 0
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
        amounts = self.count, self.xp, self.wounds, self.maze_seed, self.kills, self.deaths, self.seconds
        return all(0 <= amount < 1e15 for amount in (*amounts, *self.items.values()))


def starting_progress(area: AreaName, owner: Owner, tables: Tables) -> Progress:
    start = tables.starts.value[area]
    items = dict(Counter(start.items), coin=start.gold)
    maze_seed = int(owner.time.random("maze").integers(2**31))
    return Progress(area, start.quest, xp=start.xp, items=items, maze_seed=maze_seed)


class SaveGames:
    """Each new game has a save of its own, so none overwrites another."""

    def __init__(self, owner: Owner) -> None:
        self._slots: SaveSlots[Progress] = owner.data.saves(Progress, version=SAVE_VERSION, migrations=MIGRATIONS)

    def numbers(self) -> list[int]:
        """The newest first."""
        endings = (name.removeprefix(_SLOT) for name in self._slots.names() if name.startswith(_SLOT))
        return sorted((int(ending) for ending in endings if ending.isdecimal()), reverse=True)

    def read(self, number: int, tables: Tables) -> Progress:
        progress = self._slots.read(f"{_SLOT}{number}")
        if progress is None:
            raise SaveError(f"{_SLOT}{number}", "is gone; begin a new game")
        unknown = {progress.quest} - {*tables.quests.value.ids} | {*progress.items} - {*tables.items.value.ids}
        if unknown:
            raise SaveError(f"{_SLOT}{number}", f"names {min(unknown)!r}, which no table has; put that row back")
        if not progress.is_sane:
            raise SaveError(f"{_SLOT}{number}", "holds an amount that is negative or absurdly large; undo that edit")
        progress.journey = number  # the file may be a copy of another
        return progress

    def write(self, progress: Progress) -> None:
        self._slots.write(f"{_SLOT}{progress.journey}", progress)

    def delete(self, number: int) -> None:
        self._slots.delete(f"{_SLOT}{number}")
