"""Square cells over a rectangle of the ground, numbered row by row."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.world.heightfield import Bounds, Floats


class Grid:
    """A ring of extra cells round `bounds` takes in all that is beyond, and gives each inner cell four neighbours."""

    def __init__(self, bounds: Bounds, cell: float) -> None:
        self.cell = cell
        self.x, self.z = bounds[0] - cell, bounds[1] - cell
        self.columns = math.ceil((bounds[2] - bounds[0]) / cell - 1e-9) + 2
        self.rows = math.ceil((bounds[3] - bounds[1]) / cell - 1e-9) + 2
        self.count = self.columns * self.rows
        self.neighbours = np.array([-1, 1, -self.columns, self.columns])

    def columns_at(self, x: Floats) -> NDArray[np.intp]:
        return np.minimum(np.maximum((x - self.x) / self.cell, 0), self.columns - 1).astype(np.intp)

    def rows_at(self, z: Floats) -> NDArray[np.intp]:
        return np.minimum(np.maximum((z - self.z) / self.cell, 0), self.rows - 1).astype(np.intp)

    def cells_at(self, x: Floats, z: Floats) -> NDArray[np.intp]:
        return self.rows_at(z) * self.columns + self.columns_at(x)

    def cell_at(self, x: float, z: float) -> int:
        column = int(min(max((x - self.x) / self.cell, 0), self.columns - 1))
        return int(min(max((z - self.z) / self.cell, 0), self.rows - 1)) * self.columns + column

    def centers(self, cells: NDArray[np.intp]) -> Floats:
        rows, columns = np.divmod(cells, self.columns)
        return np.stack([self.x + (columns + 0.5) * self.cell, self.z + (rows + 0.5) * self.cell], axis=1)


def distinct(values: NDArray[np.intp]) -> NDArray[np.intp]:
    """Like `np.unique`, at a fraction of its cost for the short arrays of a query."""
    values = np.sort(values)
    is_first = np.ones(len(values), dtype=bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]
