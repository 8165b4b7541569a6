"""Quests, levels and inventory: the rules by which progress changes."""

import logging
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from engine import Owner, SaveError, Table
from game.rules.progress import Progress, SaveGames
from game.tables import Item, Quest, Rank, Tables, Talk

_SPARE_POTIONS = 2
_log = logging.getLogger("emberframe")


class Announcement(NamedTuple):
    words: str
    time: float


class Journal:
    def __init__(self, owner: Owner, tables: Tables, progress: Progress) -> None:
        self._owner = owner
        self.tables = tables
        self.progress = progress
        self.announcements: list[Announcement] = []
        self.on_quest_done: Callable[[Quest], object] = lambda quest: None
        self.on_level_up: Callable[[], object] = lambda: None

    # Quests

    @property
    def quest(self) -> Quest:
        return self.tables.quests.value[self.progress.quest]

    def has_reached(self, quest: str) -> bool:
        order = self.tables.quests.value.ids
        return order.index(self.progress.quest) >= order.index(quest)

    def report(self, event: str, target: str, count: int = 1) -> None:
        """Report something that the hero did, which may advance the quest."""
        quest = self.quest
        wanted = "slay" if quest.goal == "rout" else quest.goal
        if event == wanted and quest.target in ("", target) and quest.area == self.progress.area:
            self.progress.count += count
            if self.progress.count >= quest.count:
                self._finish(quest)

    def talk_of(self, speaker: str) -> Talk:
        due = [talk for talk in self.tables.talks.value if talk.speaker == speaker and self.has_reached(talk.since)]
        return due[-1]

    def _finish(self, quest: Quest) -> None:
        progress, order = self.progress, self.tables.quests.value.ids
        progress.quest, progress.count = order[order.index(quest.id) + 1], 0
        self._owner.sound.play("quest", priority=2)
        self.announce("news.quest", name=self._owner.text.get(f"quests.{progress.quest}.name"))
        if quest.takes:
            progress.items.pop(quest.takes, None)
        for gift in dict.fromkeys(quest.gifts):
            self.give(gift, quest.gifts.count(gift))
            self.announce("news.item", name=self._owner.text.get(f"items.{gift}.name"))
        self.give("coin", quest.gold)
        self.earn(quest.xp)
        self.on_quest_done(quest)
        self.save()

    # Levels

    @property
    def rank(self) -> Rank:
        return self._ranks()[0]

    @property
    def rank_progress(self) -> float:
        rank, above = self._ranks()
        return (self.progress.xp - rank.xp) / (above.xp - rank.xp) if above else 1.0

    def _ranks(self) -> tuple[Rank, Rank | None]:
        return _ranks_around(self.tables.ranks.value, self.progress.xp)

    def earn(self, xp: int) -> None:
        before = self.rank
        self.progress.xp += xp
        if self.rank != before:
            self._owner.sound.play("level_up", priority=2)
            self.announce("news.level", level=self.rank.level)
            self.on_level_up()

    # Inventory

    def owns(self, item: str) -> int:
        return self.progress.items.get(item, 0)

    def give(self, item: str, count: int = 1) -> None:
        """A negative count takes away."""
        self.progress.items[item] = min(self.owns(item) + count, self.tables.items.value[item].most)

    def price(self, item: Item) -> int:
        """An improvement costs more each time. A potion does not."""
        return item.price if item.heals else item.price * (self.owns(item.id) + 1)

    def can_buy(self, item: Item) -> bool:
        return self.owns(item.id) < item.most and self.owns("coin") >= self.price(item)

    def buy(self, item: Item) -> None:
        self.give("coin", -self.price(item))
        self.give(item.id)

    @property
    def power(self) -> float:
        """Multiplies the hero's blows."""
        return self.rank.power * (1 + sum(item.edge * self.owns(item.id) for item in self.tables.items.value))

    @property
    def armour(self) -> float:
        """The share of each wound that the hero is spared."""
        return min(sum(item.armour * self.owns(item.id) for item in self.tables.items.value), 0.9)

    def pay_for_death(self) -> int:
        """Make the hero ready for another try, never without potions, and return the gold that this cost."""
        cost = self.owns("coin") // 4
        self.give("coin", -cost)
        self.give("potion", max(_SPARE_POTIONS - self.owns("potion"), 0))
        self.progress.wounds, self.progress.deaths = 0, self.progress.deaths + 1
        self.save()
        return cost

    # Saving and announcements

    def save(self) -> bool:
        if self.progress.journey is None:
            return False
        try:
            SaveGames(self._owner).write(self.progress)
        except SaveError as error:
            _log.warning("%s", error)  # the engine tells the player
            return False
        return True

    def announce(self, key: str, /, **arguments: object) -> None:
        words = self._owner.text.get(key, **arguments)
        earlier = [each for each in self.announcements[-3:] if each.words != words]
        self.announcements = [*earlier, Announcement(words, self._owner.time.now)]


@lru_cache(maxsize=1)  # the HUD and the hero ask many times a frame
def _ranks_around(table: Table[Rank], xp: int) -> tuple[Rank, Rank | None]:
    """The highest that has been reached, and the next."""
    ranks = list(table)
    rank = next((rank for rank in reversed(ranks) if rank.xp <= xp), ranks[0])
    return rank, next((other for other in ranks if other.xp > max(xp, rank.xp)), None)
