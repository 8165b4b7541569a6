"""Each entity's look, colour and visibility, and the columns that the renderer reads."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Ints
from engine.managers.world.library import Library, Look
from engine.render.entity_set import DrawStyle, EntitySet
from engine.world.hierarchy import Hierarchy
from engine.world.rows import Rows, grown

_SPARE_LOOKS = 32


class Appearance:
    def __init__(self, hierarchy: Hierarchy, library: Library) -> None:
        self.entities = EntitySet(hierarchy)
        self.looks = [Look()]
        self.look_of = np.zeros(0, np.int32)
        self.is_hidden = np.zeros(0, np.bool_)
        """Each row's own flag."""
        self.is_uninstanced = np.zeros(0, np.bool_)
        """Rows that are left out of instancing, since their model's nodes or a manager draw them."""
        self.version = 0
        self._hierarchy, self._library = hierarchy, library
        self._numbers = {Look(): 0}
        self._style_of_look = np.full(1, -1, np.int32)
        self._hidden_counts = np.zeros(0, np.int32)  # how many of a row and its ancestors are hidden
        self._compact_threshold = _SPARE_LOOKS
        hierarchy.grew.subscribe(self._grow)

    def __getitem__(self, row: int) -> Look:
        return self.looks[self.look_of.item(row)]

    def is_shown(self, row: int) -> bool:
        return not self._hidden_counts.item(row)

    def shown_rows(self) -> Ints:
        """The visible rows that have a model."""
        size = self._hierarchy.size
        has_model = np.array([look.model is not None and look.shadow != "only" for look in self.looks])
        return np.flatnonzero(has_model[self.look_of[:size]] & (self._hidden_counts[:size] == 0))

    def number_of(self, look: Look) -> int:
        """Intern a look, and return its index. Raises if it cannot be drawn. The index is valid until `compact`."""
        if look not in self._numbers:
            if look.model is not None:
                self._library.shown(look)
            if len(self.looks) == len(self._style_of_look):
                self._style_of_look = grown(self._style_of_look, 2 * len(self.looks), -1)
            self._numbers[look] = len(self.looks)
            self.looks.append(look)
        return self._numbers[look]

    def set_look(self, rows: Rows, look: Look) -> None:
        self.look_of[rows] = self.number_of(look)
        self.publish(rows)

    def change_looks(self, rows: Ints, change: Callable[[Look], Look]) -> None:
        old, inverse = np.unique(self.look_of[rows], return_inverse=True)
        self.look_of[rows] = np.array([self.number_of(change(self.looks[each])) for each in old.tolist()])[inverse]
        self.publish(rows)

    def set_tints(self, rows: Rows, tints: ArrayLike) -> None:
        self.entities.tints[rows] = tints
        self.entities.changed.mark_rows(rows)
        self.version += 1

    def set_hidden(self, rows: Ints, hidden: object) -> None:
        flipped = rows[self.is_hidden[rows] != hidden]
        self.is_hidden[flipped] ^= True
        self.inherit(flipped)

    def inherit(self, rows: Rows) -> None:
        """Propagate visibility down the subtrees of rows whose flags or parents have changed."""
        below = self._hierarchy.subtrees(rows)
        counts, above = np.zeros(len(below), np.int32), below.copy()
        while (alive := above >= 0).any():
            counts[alive] += self.is_hidden[above[alive]]
            above[alive] = self._hierarchy.parents[above[alive]]
        self._hidden_counts[below] = counts
        self.publish(below)

    def adopt(self, rows: Rows, parents: Rows) -> None:
        """`inherit` for new rows, before they are given a look."""
        self._hidden_counts[rows] = self._hidden_counts[parents]

    def publish(self, rows: Rows) -> None:
        """Bring the renderer's columns up to date."""
        entities = self.entities
        if isinstance(rows, int):
            is_drawn = not (self._hidden_counts.item(rows) or self.is_uninstanced.item(rows))
            entities.style_of[rows] = self._style(self.look_of.item(rows)) if is_drawn else -1
        else:
            looks = np.where((self._hidden_counts[rows] == 0) & ~self.is_uninstanced[rows], self.look_of[rows], 0)
            for number in np.flatnonzero(np.bincount(looks[self._style_of_look[looks] < 0])).tolist():
                self._style(number)
            entities.style_of[rows] = self._style_of_look[looks]
        entities.changed.mark_rows(rows)
        self.version += 1

    def remove(self, rows: Ints) -> None:
        self.look_of[rows], self.is_hidden[rows], self.is_uninstanced[rows], self._hidden_counts[rows] = (
            0,
            False,
            False,
            0,
        )
        self.entities.style_of[rows], self.entities.tints[rows] = -1, 1
        self.version += 1

    def needs_compacting(self) -> bool:
        """Whether so many looks have been made that unused ones may be piling up."""
        return len(self.looks) > self._compact_threshold

    def compact(self) -> None:
        """Drop the looks that no row has, and derive the models of the rest again if their files have changed."""
        rows = np.arange(self._hierarchy.size)
        used, inverse = np.unique(self.look_of[rows], return_inverse=True)
        kept = [self.looks[number] for number in used.tolist()]
        self.looks, self._numbers, self.entities.styles = [Look()], {Look(): 0}, []
        self._style_of_look[:] = -1
        self.look_of[rows] = np.array([self.number_of(look) for look in kept], np.int32)[inverse]
        self.publish(rows)
        self._library.keep_only(kept)
        self._compact_threshold = 2 * len(kept) + _SPARE_LOOKS

    def _style(self, number: int) -> int:
        """The index of a look's draw style. It is created lazily, so that unused looks take no GPU memory."""
        look, styles = self.looks[number], self.entities.styles
        if self._style_of_look.item(number) < 0 and look.model is not None:
            self._style_of_look[number] = len(styles)
            styles.append(
                DrawStyle(self._library.shown(look), self._library.material(look), look.shadow, look.is_static)
            )
        return int(self._style_of_look.item(number))

    def _grow(self, capacity: int) -> None:
        self.look_of, self._hidden_counts = grown(self.look_of, capacity), grown(self._hidden_counts, capacity)
        self.is_hidden, self.is_uninstanced = grown(self.is_hidden, capacity), grown(self.is_uninstanced, capacity)
