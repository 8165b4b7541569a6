"""Pickups, as rows of one array."""

import math

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from engine import DrawList, Owner
from game.rules.journal import Journal
from game.rules.vectors import SAME_FLOOR, Array, lengths

_SETTLING_TIME = 0.5  # long enough to be seen
_MAGNET_RANGE, _MAGNET_SPEED = 4.0, 11.0
_PICKUP_RANGE = 1.2
_QUEST_ITEMS = ("herb", "key")
_PICKUP = np.dtype([("item", "i4"), ("amount", "i4"), ("position", "f4", 3), ("age", "f4")])


class Loot:
    def __init__(self, owner: Owner, journal: Journal) -> None:
        self._owner, self._journal = owner, journal
        items = journal.tables.items.value
        self._models = {item.id: owner.data.model(item.model) for item in items if item.model and not item.move}
        self._items = ["coin", "potion"]  # a row names its item by its place here
        self._keep(np.zeros(0, _PICKUP))

    def drop(self, item: str, positions: ArrayLike, amounts: ArrayLike = 1) -> None:
        places = np.asarray(positions).reshape(-1, 3)
        if len(places):
            if item not in self._items:
                self._items.append(item)
            new = np.zeros(len(places), _PICKUP)
            new["item"], new["amount"], new["position"] = self._items.index(item), amounts, places
            end = self.rows["item"].searchsorted(self._items.index(item), "right")
            self._keep(np.concatenate([self.rows[:end], new, self.rows[end:]], dtype=_PICKUP))

    def positions_of(self, item: str) -> list[glm.vec3]:
        return [glm.vec3(place) for place in self.rows["position"][self._spans.get(item, slice(0))].tolist()]

    def step(self, hero: glm.vec3, dt: float) -> None:
        rows, journal = self.rows, self._journal
        if not len(rows):
            return
        places, ages = rows["position"], rows["age"]
        ages += dt
        offsets = np.array(hero.to_list(), np.float32) - places
        distances = lengths(offsets[:, ::2])
        wanted = (ages > _SETTLING_TIME) & (distances < _MAGNET_RANGE)
        if not np.count_nonzero(wanted):
            return
        wanted &= abs(offsets[:, 1]) < SAME_FLOOR
        if journal.owns("potion") == journal.tables.items.value["potion"].most:
            wanted[self._spans["potion"]] = False
        coins = self._spans["coin"]
        pulls = wanted[coins] * (_MAGNET_SPEED * dt / np.maximum(distances[coins], _PICKUP_RANGE))
        places[coins] += offsets[coins] * pulls[:, None]
        if np.count_nonzero(picked_up := wanted & (distances < _PICKUP_RANGE)):
            amounts = {item: int(rows["amount"][span] @ picked_up[span]) for item, span in self._spans.items()}
            self._keep(rows[~picked_up])
            for item in sorted(item for item in amounts if amounts[item]):
                self._collect(item, amounts[item])

    def draw(self, draw: DrawList) -> None:
        if not len(self.rows):
            return
        places, ages = self.rows["position"].copy(), self.rows["age"]
        hop = np.maximum(ages * (9 - ages * (9 / _SETTLING_TIME)), 0)
        facings = np.sin(places[:, :1] + (draw.time * 3, draw.time * 3 + math.pi / 2))
        places[:, 1] += 0.45 + hop + 0.08 * facings[:, 0]
        for item, span in self._spans.items():
            if span.stop > span.start and item in self._models:
                draw.crowd(self._models[item], places[span], facings[span], scales=1.6 if item in _QUEST_ITEMS else 1.2)
        if (coins := self._spans["coin"].stop) < len(places):
            draw.particles(places[coins:], 1.7, (1, 0.9, 0.55, 0.3), glow=1.2)

    def _keep(self, rows: Array) -> None:
        """They are in order of their items, so those of one item are a slice."""
        self.rows = rows
        ends = rows["item"].searchsorted(range(len(self._items) + 1)).tolist()
        self._spans = {item: slice(*ends[n : n + 2]) for n, item in enumerate(self._items)}

    def _collect(self, item: str, amount: int) -> None:
        owner, journal = self._owner, self._journal
        journal.give(item, amount)
        owner.sound.play("coin", volume=0.6, pitch=1 if item == "coin" else 0.7)
        if item != "coin":
            journal.announce("news.item", name=owner.text.get(f"items.{item}.name"))
        journal.report("gather", item, amount)
