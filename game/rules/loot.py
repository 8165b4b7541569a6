"""Things that lie on the ground until the hero comes near."""

import numpy as np
from numpy.typing import ArrayLike

from engine import DrawList, Owner
from game.rules.journal import Journal
from game.rules.vectors import Array, lengths, raised, unit

_SETTLING_TIME = 0.5  # long enough to be seen
_PULL_REACH, _PULL_SPEED = 4.0, 11.0
_GRASP = 1.2
_QUEST_ITEMS = ("herb", "key")
_PICKUP = np.dtype([("item", "U16"), ("amount", "i4"), ("position", "f4", 2), ("age", "f4")])


class Loot:
    def __init__(self, owner: Owner, journal: Journal) -> None:
        self._owner, self._journal = owner, journal
        items = journal.tables.items.value
        self._models = {item.id: owner.data.model(item.model) for item in items if item.model and not item.move}
        self.rows = np.zeros(0, _PICKUP)

    def drop(self, item: str, positions: ArrayLike, amounts: ArrayLike = 1) -> None:
        places = np.reshape(positions, (-1, 2))
        new = np.zeros(len(places), _PICKUP)
        new["item"], new["amount"], new["position"] = item, amounts, places
        self.rows = np.concatenate([self.rows, new])

    def places_of(self, item: str) -> Array:
        return np.asarray(self.rows["position"][self.rows["item"] == item])

    def step(self, hero: Array, dt: float) -> None:
        rows, journal = self.rows, self._journal
        if not len(rows):
            return
        rows["age"] += dt
        offsets = hero - rows["position"]
        distances, wanted = lengths(offsets), rows["age"] > _SETTLING_TIME
        if journal.owns("potion") == journal.tables.items.value["potion"].most:
            wanted &= rows["item"] != "potion"
        pulled = wanted & (distances < _PULL_REACH) & (rows["item"] == "coin")
        rows["position"][pulled] += unit(offsets[pulled]) * _PULL_SPEED * dt
        if (grasped := wanted & (distances < _GRASP)).any():
            self.rows = rows[~grasped]
            for item in np.unique(rows["item"][grasped]):
                self._collect(str(item), int(rows["amount"][grasped & (rows["item"] == item)].sum()))

    def draw(self, draw: DrawList) -> None:
        rows = self.rows
        hop = np.maximum(rows["age"] * (1 - rows["age"] / _SETTLING_TIME), 0) * 9
        turn = draw.time * 3 + rows["position"][:, 0]
        places = raised(rows["position"], self._owner.map.heights(rows["position"]) + 0.45 + hop + 0.08 * np.sin(turn))
        facings = np.column_stack([np.sin(turn), np.cos(turn)])
        for item, model in self._models.items():
            if (these := rows["item"] == item).any():
                draw.crowd(model, places[these], facings[these], scales=1.6 if item in _QUEST_ITEMS else 1.2)
        if (precious := rows["item"] != "coin").any():
            draw.particles(places[precious], 1.7, (1, 0.9, 0.55, 0.3), glow=1.2)

    def _collect(self, item: str, amount: int) -> None:
        owner, journal = self._owner, self._journal
        journal.give(item, amount)
        owner.sound.play("coin", volume=0.6, pitch=1 if item == "coin" else 0.7)
        if item != "coin":
            journal.announce("news.item", name=owner.text.get(f"items.{item}.name"))
        journal.note("gather", item, amount)
