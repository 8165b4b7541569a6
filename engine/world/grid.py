"""Square cells over a rectangle of the ground, numbered row by row."""

import math

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles
from engine.native import F64, I64, Array, Bundle, Value, clamp, each, kernel
from engine.world.plane import XZ
from engine.world.points import Bounds


class Grid:
    """A ring of extra cells round `bounds` takes in all that is beyond, and gives each inner cell four neighbours."""

    def __init__(self, bounds: Bounds, cell: float) -> None:
        self.cell = cell = float(cell)
        self.x, self.z = bounds[0] - cell, bounds[1] - cell
        self.columns = math.ceil((bounds[2] - bounds[0]) / cell - 1e-9) + 2
        self.rows = math.ceil((bounds[3] - bounds[1]) / cell - 1e-9) + 2
        self.count = self.columns * self.rows
        self.neighbours = np.array([-1, 1, -self.columns, self.columns])
        self.native = NativeGrid.pack(x=self.x, z=self.z, cell=cell, columns=self.columns, rows=self.rows)

    def cells_at(self, points: Doubles) -> NDArray[np.intp]:
        cells = np.empty(len(points), np.intp)
        _cells_at(self.native, points, cells)
        return cells

    def centers(self, cells: NDArray[np.intp]) -> Doubles:
        rows, columns = np.divmod(cells, self.columns)
        return np.stack([self.x + (columns + 0.5) * self.cell, self.z + (rows + 0.5) * self.cell], axis=1)


class NativeGrid(Bundle):
    x: Value
    z: Value
    cell: Value
    columns: Value
    rows: Value

    def column_at(self, x: Value) -> Value:
        return clamp((x - self.x) / self.cell, 0, (self.columns - 1).to(F64)).to(I64)

    def row_at(self, z: Value) -> Value:
        return clamp((z - self.z) / self.cell, 0, (self.rows - 1).to(F64)).to(I64)

    def cell_at(self, point: XZ) -> Value:
        return self.row_at(point.z) * self.columns + self.column_at(point.x)

    def center(self, column: Value, row: Value) -> XZ:
        return XZ(self.x + (column.to(F64) + 0.5) * self.cell, self.z + (row.to(F64) + 0.5) * self.cell)

    def neighbours(self, cell: Value) -> list[Value]:
        return [cell - 1, cell + 1, cell - self.columns, cell + self.columns]


@kernel
def _cells_at(grid: NativeGrid, points: Array, cells: Array) -> None:
    for row in each(points.shape[0]):
        cells[row] = grid.cell_at(XZ.load(points, row))
