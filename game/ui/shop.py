"""A villager's wares."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from engine import Button, Label, Menu, Panel, Widget
from game.rules.journal import Journal
from game.tables import Item
from game.ui.canvas import GOLD
from game.ui.item_row import ItemRow


class Shop(Menu):
    def __init__(self, journal: Journal, seller: str, wares: list[Item]) -> None:
        self.journal, self._seller, self.wares = journal, seller, wares

    def build(self) -> Iterable[Widget]:
        self.rows = {item.id: self._row(item) for item in self.wares}
        purse = Label(lambda: self.owner.text.get("shop.purse", gold=self.journal.owns("coin")), color=GOLD)
        # The focus starts here, so that one press too many in the dialogue before buys nothing.
        self.ui.focus = self.leave = Button(self.words("shop.leave"), self.back)
        return [
            Panel([self.heading(f"shop.{self._seller}"), purse, *self.rows.values(), self.leave], width=720, gap=10)
        ]

    def step(self, dt: float) -> None:
        """The key that turned the dialogue's pages chooses here too. On a pad it is B, which leaves as ever."""
        key, ui_input = self.owner.key, self.owner.key.ui_input()
        if key.last_pressed in key.controls("interact") and not (ui_input.back or ui_input.click):
            self.ui.update(replace(ui_input, accept=True), self.owner.camera.size)
        else:
            super().step(dt)

    def _row(self, item: Item) -> ItemRow:
        return ItemRow(
            partial(self._name, item),
            partial(self._buy, item),
            icon=self.owner.data.image(item.icon),
            about=self.words(f"items.{item.id}.about", share=item.heals or item.armour or item.edge),
            note=partial(self._price, item),
        )

    def _name(self, item: Item) -> str:
        text = self.owner.text.get
        return text("shop.ware", name=text(f"items.{item.id}.name"), owned=self.journal.owns(item.id), most=item.most)

    def _price(self, item: Item) -> str:
        full = self.journal.owns(item.id) >= item.most
        key = "shop.full" if full else "shop.price" if self.journal.can_buy(item) else "shop.too_dear"
        return self.owner.text.get(key, gold=self.journal.price(item))

    def _buy(self, item: Item) -> None:
        if self.journal.can_buy(item):
            self.journal.buy(item)
            self.owner.sound.play("buy", priority=2)
        else:
            self.owner.sound.play("block", pitch=0.6, priority=2)
