"""Which types convert to which, by the rules of Microsoft's compiler for shader model 5."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.shader.hlsl import types
from engine.shader.hlsl.types import Base, Form, Numeric, Object, Role, Struct, Type


def is_implicit(source: Type, target: Type) -> bool:
    """Whether `source` converts without a cast."""
    if source == target:
        return source is not types.VOID
    if isinstance(source, Numeric) and isinstance(target, Numeric):
        return source.count == 1 or target.count == 1 or _reshapes(source, target)
    if isinstance(target, Object):
        return _stands_for(source, target)
    if isinstance(source, Object):
        return source.role is Role.CONSTANTS and source.element is target
    if isinstance(source, Numeric) or isinstance(target, Numeric):
        return False
    if isinstance(source, Struct) and isinstance(target, Struct) and target.is_interface:
        return True
    if isinstance(source, Struct) and source.parent and is_implicit(source.parent, target):
        return True
    return source.count == target.count > 0 and types.components(source) == types.components(target)


def is_explicit(source: Type, target: Type) -> bool:
    """Whether `source` converts with a cast."""
    if target is types.VOID or is_implicit(source, target):
        return True
    if isinstance(source, Numeric) and source.count == 1:
        return not target.has_objects
    if source is types.VOID or (isinstance(source, Numeric) and isinstance(target, Numeric)):
        return False
    cuts_rows = (isinstance(source, Numeric) and source.is_grid) or (isinstance(target, Numeric) and target.rows > 1)
    if source.count < target.count or (cuts_rows and source.count != target.count):
        return False
    return all(map(fills, types.components(source), types.components(target)))


def fills(source: Type, target: Type) -> bool:
    """Whether one component of an initialiser list can become one of the variable."""
    return _stands_for(source, target) if isinstance(target, Object) else isinstance(source, Numeric)


def _reshapes(source: Numeric, target: Numeric) -> bool:
    if source.form is target.form:
        return source.rows >= target.rows and source.columns >= target.columns
    return source.count == target.count or (source.count > target.count and not source.is_grid and target.rows == 1)


def _stands_for(source: Type, target: Object) -> bool:
    if not isinstance(source, Object):
        return source is types.NULL
    if source.role is Role.SAMPLER and target.role is Role.SAMPLER:
        same_kind = ("Comparison" in source.name) == ("Comparison" in target.name)
        return same_kind and (source.dimension == target.dimension or not (source.dimension and target.dimension))
    if source is types.SHADER:
        return target.name.endswith("Shader")
    return source == target or (target.name == "texture" and source.role is Role.TEXTURE)


def kept(source: Type, target: Type) -> tuple[int, ...]:
    """Which components of `source` a conversion to something no larger keeps."""
    if isinstance(source, Numeric) and isinstance(target, Numeric) and source.form is target.form:
        return tuple(row * source.columns + column for row in range(target.rows) for column in range(target.columns))
    return tuple(range(target.count))


def common_base(operands: Iterable[Numeric]) -> Base:
    base = max((operand.base for operand in operands), key=lambda base: base.rank)
    return base if types.BASES.get(base.name) is base else types.BASES[base.family]  # an enum becomes its integer


def common_shape(left: Numeric, right: Numeric) -> Numeric | None:
    """The operand whose shape both take: a single value spreads, and otherwise the larger is cut down."""
    if left.count == 1 and right.count == 1:
        return left if right.form is Form.SCALAR else right
    if left.count == 1 or right.count == 1:
        return right if left.count == 1 else left
    small, large = (left, right) if left.count <= right.count else (right, left)
    if small.form is large.form:
        return small if _reshapes(large, small) else None
    return small if small.count == large.count or not (small.is_grid or large.is_grid) else None


class Cost(NamedTuple):
    """How many arguments of a call suffer each conversion, worst first. The overload that compares lowest wins."""

    truncated: int = 0
    lowered_family: int = 0
    raised_family: int = 0
    narrowed: int = 0
    sign_changed: int = 0
    widened: int = 0
    spread: int = 0
    to_unusual: int = 0  # an int prefers a float to a half or a double


def total_cost(arguments: Iterable[Type], parameters: Iterable[Type]) -> Cost:
    return Cost(*map(sum, zip(*map(_cost, arguments, parameters), strict=True)))


def _cost(source: Type, target: Type) -> Cost:
    if not (isinstance(source, Numeric) and isinstance(target, Numeric)):
        return Cost(truncated=target.count < source.count, widened=source != target)
    old, new = source.base, target.base
    old_kind, new_kind = (0 if base.family == "bool" else 1 + base.is_float for base in (old, new))
    sign_changed = {old.name, new.name} == {"int", "uint"}
    resized = old_kind == new_kind and not sign_changed
    return Cost(
        truncated=target.count < source.count,
        lowered_family=new_kind < old_kind,
        raised_family=new_kind > old_kind,
        narrowed=resized and new.rank < old.rank,
        sign_changed=sign_changed,
        widened=resized and new is not old and new.rank >= old.rank,
        spread=target.count > source.count,
        to_unusual=new is not old and new.name not in ("int", "uint", "float"),
    )
