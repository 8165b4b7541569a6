"""Cross-lane SIMD operations: construction, shuffles and reductions."""

from collections.abc import Iterable, Sequence

from engine.native.values import I32, U32, Operand, Type, Value, call, compute


def vector(element: Type, parts: Sequence[Operand]) -> Value:
    """A vector with a number or a scalar in each lane."""
    scalar, type = element[1], element[len(parts)]
    if len(parts) == 1:
        return scalar(parts[0])
    result = Value(type, f"<{', '.join(str(scalar(0 if isinstance(part, Value) else part)) for part in parts)}>")
    for index, part in enumerate(parts):
        if isinstance(part, Value):
            result = result.with_lane(index, part)
    return result


def lane_numbers(lanes: int, element: Type = I32) -> Value:
    return vector(element, range(lanes))


def shuffle(value: Value, order: Iterable[int], second: Value | None = None) -> Value:
    """The lanes that `order` names. Those of `second` are numbered after those of `value`."""
    order = list(order)
    if value.lanes == 1 and second is None:
        return value.type[len(order)](value)
    other = f"{value.type.llvm} poison" if second is None else value.type(second)
    return compute(value.type[len(order)], f"shufflevector {value}, {other}, {vector(I32, order)}")


def join(*parts: Value) -> Value:
    """One vector of the lanes of 1, 2, 4 or 8 equal ones."""
    if len(parts) == 1:
        return parts[0]
    low, high = join(*parts[: len(parts) // 2]), join(*parts[len(parts) // 2 :])
    return shuffle(low, range(2 * low.lanes), high)


def any_lane(mask: Value) -> Value:
    return mask if mask.lanes == 1 else _reduce("or", mask)


def all_lanes(mask: Value) -> Value:
    return mask if mask.lanes == 1 else _reduce("and", mask)


def least(integers: Value) -> Value:
    """The smallest lane."""
    return integers if integers.lanes == 1 else _reduce(f"{integers.type.kind[0]}min", integers)


def lane_bits(mask: Value) -> Value:
    """A U32 whose bit n is lane n."""
    return mask.view(Type("unsigned", mask.lanes)).to(U32)


def _reduce(operation: str, value: Value) -> Value:
    return call(f"llvm.vector.reduce.{operation}.{value.type.suffix}", value.type[1], value)
