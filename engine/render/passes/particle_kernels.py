"""Kernels that build the vertices of particle billboards and trails."""

from engine.native import F32, Array, Operand, Value, each, kernel, vector
from engine.render.kernel_parts import broadcast_at, color_of, linear_color, plane_distance, point_of

WIDTHS = {"POSITION": 3, "TEXCOORD": 2, "COLOR": 4, "GLOW": 1}
VERTEX = sum(WIDTHS.values())
POSITION, UV, COLOR, GLOW = slice(0, 3), slice(3, 5), slice(5, 9), 9
CORNERS = ((0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1))
"""Of the two triangles of a quad. A row of `quads` holds all their vertices."""


@kernel
def build_billboards(
    quads: Array,
    sort_keys: Array,
    first: Value,
    positions: Array,
    sizes: Array,
    colors: Array,
    glow: Value,
    axes: Array,
    is_srgb: Value,
) -> Value:
    """Write a quad for each particle from the row `first` on, and return the row after the last."""
    right, up = (vector(F32, point_of(axes, axis)) for axis in range(2))
    ahead = [axes[2, n] for n in range(4)]
    for n in each(positions.shape[0]):
        centre, size, color = point_of(positions, n), broadcast_at(sizes, n), linear_color(color_of(colors, n), is_srgb)
        sort_keys[first + n] = -plane_distance(ahead, centre)
        for corner, (u, v) in enumerate(CORNERS):
            place = vector(F32, centre) + (right * (u - 0.5) - up * (v - 0.5)) * size
            _write(quads, first + n, corner, place, (u, v), color, glow)
    return first + positions.shape[0]


@kernel
def build_ribbon(quads: Array, inner: Array, outer: Array, colors: Array, glow: Value, is_srgb: Value) -> None:
    """Write a quad for each step of a trail. Its inner edge shows the rim of the disc, which is clear."""
    color = linear_color(color_of(colors, 0), is_srgb)
    for n in each(quads.shape[0]):
        for corner, (later, is_outer) in enumerate(CORNERS):
            place = vector(F32, point_of(outer if is_outer else inner, n + later))
            faded = color.with_lane(3, color.lane(3) * (n + later).to(F32) / quads.shape[0].to(F32))
            _write(quads, n, corner, place, (0.5, 0.5 if is_outer else 1.0), faded, glow)


def _write(
    quads: Array, row: Value, corner: int, place: Value, uv: tuple[Operand, Operand], color: Value, glow: Value
) -> None:
    vertex = quads.row(row, len(CORNERS) * VERTEX).view(F32) + corner * VERTEX
    for part, value in ((POSITION, place), (UV, vector(F32, uv)), (COLOR, color)):
        (vertex + part.start).view(value.type).store(value)
    vertex[GLOW] = glow.to(F32)
