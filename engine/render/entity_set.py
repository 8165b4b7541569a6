"""A world's entities as the renderer sees them: columns that last from frame to frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.world.hierarchy import Hierarchy
from engine.world.rows import grown

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.model import Model
    from engine.render.material import Material, Shadow


class DrawStyle(NamedTuple):
    """What the entities that are drawn together have in common."""

    asset: Asset[Model]
    material: Material
    shadow: Shadow
    is_static: bool
    """Whether they seldom move, so that their shadows are worth caching."""


class EntitySet:
    """After writing to `style_of` or `tints`, pass the rows to `changed.mark_rows`."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self.styles: list[DrawStyle] = []
        """Append to it, or replace the whole list."""
        self.style_of: NDArray[np.int32] = np.zeros(0, np.int32)
        """Numbers in `styles`, or -1 for a row that is not drawn."""
        self.tints: Floats = np.zeros((0, 4), np.float32)
        self.changed = hierarchy.watch()
        self.alpha = 1.0
        hierarchy.grew.subscribe(self._grow)

    def _grow(self, capacity: int) -> None:
        self.style_of, self.tints = grown(self.style_of, capacity, -1), grown(self.tints, capacity, 1)
