"""The inventory: what the hero owns, and what it adds up to."""

from collections.abc import Iterable
from functools import partial

from engine import Button, Label, Menu, Panel, Widget
from game.rules.hero import WEAPONS, Hero
from game.rules.journal import Journal
from game.tables import Item
from game.ui.canvas import GOLD
from game.ui.item_row import ItemRow


class Inventory(Menu):
    def __init__(self, journal: Journal, hero: Hero) -> None:
        self._journal, self._hero = journal, hero

    def build(self) -> Iterable[Widget]:
        owned = [item for item in self._journal.tables.items.value if self._journal.owns(item.id)]
        rows = Panel([self._row(item) for item in owned], background=False, height=min(76 * len(owned) - 8, 410))
        back = Button(self.words("menu.back"), self.back)
        return [Panel([self.heading("menu.bag"), Label(self._summary, color=GOLD), rows, back], width=800, gap=10)]

    def step(self, dt: float) -> None:
        if self.owner.key.last_pressed in self.owner.key.controls("bag"):
            self.back()
        else:
            super().step(dt)

    def _summary(self) -> str:
        journal, hero = self._journal, self._hero
        stats = {"level": journal.rank.level, "power": journal.power, "armour": journal.armour}
        return self.owner.text.get("bag.summary", **hero.shown_health, **stats)

    def _row(self, item: Item) -> ItemRow:
        return ItemRow(
            self.words(f"items.{item.id}.name"),
            partial(self._use, item),
            icon=self.owner.data.image(item.icon),
            about=self.words(f"items.{item.id}.about", share=item.heals or item.armour or item.edge),
            note=partial(self._note, item),
        )

    def _note(self, item: Item) -> str:
        if item.id == self._journal.progress.weapon:
            return self.owner.text.get("bag.in_hand")
        return f"× {self._journal.owns(item.id)}" if item.most > 1 else ""

    def _use(self, item: Item) -> None:
        if item.id in WEAPONS:
            self._hero.wield(item.id)
        elif item.heals and self._hero.can("potion"):
            self._hero.drink()
