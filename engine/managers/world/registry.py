"""Entity identity: each row's serial number, name and handle."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from engine.base.arrays import Ints
from engine.world.hierarchy import Hierarchy
from engine.world.rows import Rows, as_list, grown

if TYPE_CHECKING:
    from engine.managers.world.entity import Entity


class Registry:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.serials = np.zeros(0, np.int64)
        """Increasing in spawn order and never reused, unlike rows. A free row has 0."""
        self.last_serial = 0
        self.keys = np.zeros(0, np.int64)
        """Like serials, but a snapshot keeps them. A model's nodes have 0."""
        self.last_key = 0
        self.is_listed = np.zeros(0, np.bool_)
        """Whether a row is the game's to iterate over and to save, and not a manager's."""
        self.handles: list[Entity | None] = []
        """A group's members and a model's nodes get theirs when they are first asked for."""
        self.characters: dict[int, Any] = {}
        self.removals = 0
        self._names: dict[int, str] = {}
        self._named: dict[str, dict[int, None]] = {}
        self._copies: dict[str, dict[int, None]] = {}  # "coin" has the rows of "coin.001" and so on
        hierarchy.grew.subscribe(self._grow)

    def add(self, rows: Rows, *, has_key: bool = True) -> None:
        count, numbers = (1, 1) if isinstance(rows, int) else (len(rows), np.arange(1, len(rows) + 1))
        self.serials[rows], self.is_listed[rows] = self.last_serial + numbers, True
        self.last_serial += count
        if has_key:
            self.keys[rows] = self.last_key + numbers
            self.last_key += count

    def remove(self, rows: Ints) -> None:
        self.serials[rows], self.keys[rows], self.is_listed[rows] = 0, 0, False
        self.removals += 1
        for row in rows.tolist():
            self.handles[row] = None
            self.characters.pop(row, None)
            if row in self._names:
                self.rename(row, "")

    def listed(self) -> Ints:
        """In the order of spawning."""
        rows = np.flatnonzero(self.is_listed)
        return rows[np.argsort(self.serials[rows])]

    def name_of(self, row: int) -> str:
        return self._names.get(row, "")

    def rename(self, rows: Rows, name: str) -> None:
        for row in as_list(rows):
            if (old := self._names.pop(row, None)) is not None:
                for index, key in self._entries(old):
                    del index[key][row]
                    if not index[key]:
                        del index[key]
            if name:
                self._names[row] = name
                for index, key in self._entries(name):
                    index.setdefault(key, {})[row] = None

    def named(self, name: str) -> list[int]:
        """Oldest first."""
        return sorted(self._named.get(name, ()), key=self.serials.item)

    def named_with_copies(self, name: str) -> list[int]:
        """Oldest first, with those that Blender has numbered."""
        return sorted([*self._named.get(name, ()), *self._copies.get(name, ())], key=self.serials.item)

    def names(self) -> list[str]:
        return list(self._named)

    def _entries(self, name: str) -> list[tuple[dict[str, dict[int, None]], str]]:
        stem, _, number = name.rpartition(".")
        is_copy = stem and len(number) >= 3 and number.isdecimal()
        return [(self._named, name), (self._copies, stem)] if is_copy else [(self._named, name)]

    def _grow(self, capacity: int) -> None:
        self.serials, self.keys = grown(self.serials, capacity), grown(self.keys, capacity)
        self.is_listed = grown(self.is_listed, capacity)
        self.handles += [None] * (capacity - len(self.handles))
