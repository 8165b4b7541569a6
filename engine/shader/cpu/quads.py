"""Derivatives over the lanes of a 2x2 quad: top left, top right, bottom left, bottom right."""

from collections.abc import Callable

from engine.native import Value, shuffle
from engine.shader import ir
from engine.shader.ir import ops


def _picked(value: Value, corners: tuple[int, int, int, int]) -> Value:
    if value.lanes == 1:
        return value
    return shuffle(value, [first + corner for first in range(0, value.lanes, 4) for corner in corners])


def any_in_quad(mask: Value) -> Value:
    mask = mask | _picked(mask, (1, 0, 3, 2))
    return mask | _picked(mask, (2, 3, 0, 1))


def _fine_x(value: Value) -> Value:
    return _picked(value, (1, 1, 3, 3)) - _picked(value, (0, 0, 2, 2))


def _fine_y(value: Value) -> Value:
    return _picked(value, (2, 3, 2, 3)) - _picked(value, (0, 1, 0, 1))


def _coarse_x(value: Value) -> Value:
    return _picked(value, (1, 1, 1, 1)) - _picked(value, (0, 0, 0, 0))


def _coarse_y(value: Value) -> Value:
    return _picked(value, (2, 2, 2, 2)) - _picked(value, (0, 0, 0, 0))


# A derivative that does not say which it is may be either. Ours are fine, as Mesa's are.
FORMS: dict[ir.Op, Callable[[Value], Value]] = {
    **dict.fromkeys([ops.DPdx, ops.DPdxFine], _fine_x),
    **dict.fromkeys([ops.DPdy, ops.DPdyFine], _fine_y),
    **dict.fromkeys([ops.Fwidth, ops.FwidthFine], lambda value: abs(_fine_x(value)) + abs(_fine_y(value))),
    ops.DPdxCoarse: _coarse_x,
    ops.DPdyCoarse: _coarse_y,
    ops.FwidthCoarse: lambda value: abs(_coarse_x(value)) + abs(_coarse_y(value)),
}
