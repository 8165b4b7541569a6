"""Circle and sector overlap queries on mobs."""

import numpy as np

from engine.managers.mob.columns import MobColumns, MobState, Rows
from engine.native import F32, I64, Array, Value, Variable, clamp, continue_if, each, kernel
from engine.world.plane import XZ

Pair = tuple[float, float]


def in_sector(mobs: MobColumns, center: Pair, radius: float, heading: Pair, cosine: float) -> Rows:
    """The rows of the living mobs that touch it, nearest first. A `cosine` of -1 makes it a whole circle."""
    rows, distances = np.empty(len(mobs), np.intp), np.empty(len(mobs), np.float32)
    columns = mobs["position"], mobs["state"], mobs["kind"], mobs.kinds.column("radius")
    count = _search(*columns, rows, distances, *center, float(radius), *heading, cosine)
    return rows.take(distances[:count].argsort(kind="stable"))


@kernel
def _search(
    positions: Array, states: Array, kinds: Array, radii: Array, rows: Array, distances: Array, *sector: Value
) -> Value:
    x, z, radius, heading_x, heading_z, cosine = (number.to(F32) for number in sector)
    heading, count = XZ(heading_x, heading_z).unit(), Variable(I64(0))
    for row in each(positions.shape[0]):
        offset = XZ.load(positions, row) - XZ(x, z)
        distance, own = offset.length(), radii[clamp(kinds[row].to(I64), 0, radii.shape[0] - 1)]
        continue_if(~(distance <= radius + own) | (states[row] == MobState.DIE.value))
        continue_if(offset.dot(heading) < distance * cosine - own)
        rows[count.value], distances[count.value] = row, distance
        count.value += 1
    return count.value
