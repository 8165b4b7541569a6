"""The typing of operators, swizzles, indexing and initialisers, given operands that are already checked."""

import re
from functools import cache

from engine.base import limits
from engine.shader.hlsl import conversions, tree, types
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, counted, over_limit
from engine.shader.hlsl.types import Array, Form, Numeric, Object, Role, Type

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})
_LOGICAL = frozenset({"&&", "||"})
_SHIFTS = frozenset({"<<", ">>"})
_BITWISE = frozenset({"&", "|", "^", "~"}) | _SHIFTS
_MATRIX_SWIZZLES = (re.compile(r"(_m[0-3][0-3]){1,4}"), re.compile(r"(_[1-4][1-4]){1,4}"))


def contents(value: tree.Expression) -> tree.Expression:
    """A `ConstantBuffer<T>` stands for the struct that it holds."""
    if isinstance(value.type, Object) and value.type.role is Role.CONSTANTS and value.type.element:
        return tree.Element(value.at, value.type.element, value, None)
    return value


def cast(value: tree.Expression, type: Type) -> tree.Expression:
    """Convert where that is known to be allowed."""
    if value.type is type:
        return value
    if isinstance(value, tree.Constant) and isinstance(type, Numeric) and type.base.is_float:
        number = tree.Constant(value.at, types.scalar(type.base), float(value.value))
        return number if number.type is type else tree.Cast(value.at, type, number)
    source = value if isinstance(type, Object) else contents(value)
    return source if source.type is type else tree.Cast(value.at, type, source)


def coerce(value: tree.Expression, type: Type, report: Report) -> tree.Expression:
    """Convert implicitly."""
    if value.type is not type or type is types.VOID:
        check_implicit(value.at, value.type, type, report)
    return cast(value, type)


def check_implicit(at: Token, source: Type, target: Type, report: Report) -> None:
    if not conversions.is_implicit(source, target):
        remedy = " without a cast" if target is not types.VOID and conversions.is_explicit(source, target) else ""
        raise SourceError(at, f"cannot convert '{source}' to '{target}'{remedy}")
    _warn_of_truncation(at, source, target, report)


def _warn_of_truncation(at: Token, source: Type, target: Type, report: Report) -> None:
    if source.count > target.count and isinstance(source, Numeric):
        report.warn(at, f"implicit truncation of '{source}' to '{target}'; use a swizzle or a cast if that is meant")


def numeric(value: tree.Expression, purpose: str) -> Numeric:
    if not isinstance(value.type, Numeric):
        raise SourceError(value.at, f"{purpose} must be a scalar, vector or matrix, not '{value.type}'")
    return value.type


def single(value: tree.Expression, purpose: str) -> Numeric:
    if not (isinstance(value.type, Numeric) and value.type.count == 1):
        remedy = "; use any() or all()" if purpose == "a condition" and isinstance(value.type, Numeric) else ""
        raise SourceError(value.at, f"{purpose} must be a scalar, not '{value.type}'{remedy}")
    return value.type


def as_index(value: tree.Expression, purpose: str) -> tree.Expression:
    return cast(value, types.UINT if single(value, purpose).base.family == "uint" else types.INT)


def unary(at: Token, operand: tree.Expression) -> tree.Expression:
    type = numeric(operand, f"the operand of {at!r}")
    type = type.of(types.BOOL.base if at.text == "!" else _arithmetic_base(at, at.text, [type]))
    if at.text == "-" and isinstance(operand, tree.Constant) and type.base.is_float:
        return tree.Constant(at, type, -operand.value)
    return tree.Unary(at, type, at.text, cast(operand, type))


def operand_type(at: Token, operator: str, left: tree.Expression, right: tree.Expression) -> Numeric:
    """The type to which both operands of a binary operator are converted."""
    first, second = left.type, right.type
    if isinstance(first, Numeric) and isinstance(second, Numeric):
        shape = first if first is second else conversions.common_shape(first, second)
        if shape:
            return shape.of(_arithmetic_base(at, operator, [first, second]))
    is_product = operator == "*" and any(isinstance(each, Numeric) and each.is_grid for each in (first, second))
    remedy = "; use mul() for a matrix product" if is_product else ""
    raise SourceError(at, f"{at!r} cannot combine '{first}' and '{second}'{remedy}")


def _arithmetic_base(at: Token, operator: str, operands: list[Numeric]) -> types.Base:
    if operator in _LOGICAL:
        return types.BOOL.base
    base = conversions.common_base(operands)
    if operator in _BITWISE and base.is_float:
        raise SourceError(at, f"{at!r} needs integers, not '{base.name}'")
    if operator in _SHIFTS:
        base = operands[0].base
    return types.INT.base if base.family == "bool" and operator not in ("==", "!=") else base


def binary(at: Token, left: tree.Expression, right: tree.Expression, report: Report) -> tree.Expression:
    type = operand_type(at, at.text, left, right)
    result = type.of(types.BOOL.base) if at.text in _COMPARISONS else type
    return tree.Binary(at, result, at.text, operand(left, type, report), operand(right, type, report))


def operand(value: tree.Expression, type: Numeric, report: Report) -> tree.Expression:
    """Convert to a common shape, which may cut down more freely than an assignment does."""
    _warn_of_truncation(value.at, value.type, type, report)
    return cast(value, type)


def select(
    at: Token, condition: tree.Expression, if_true: tree.Expression, if_false: tree.Expression, report: Report
) -> tree.Expression:
    test, first, second = numeric(condition, "a condition"), if_true.type, if_false.type
    mismatch = SourceError(at, f"the two sides of '?' are '{first}' and '{second}', which have no common type")
    if not (isinstance(first, Numeric) and isinstance(second, Numeric)):
        if first != second:
            raise mismatch
        single(condition, "a condition")
        return tree.Select(at, first, cast(condition, types.BOOL), if_true, if_false)
    shape = conversions.common_shape(first, second)
    if shape is None:
        raise mismatch
    if shape.count == 1:
        shape = test if test.count > 1 else shape
    elif test.count > 1 and (test.rows, test.columns) != (shape.rows, shape.columns):
        raise SourceError(at, f"a condition of '{test}' cannot choose between values of '{shape}'")
    type = shape.of(conversions.common_base([first, second]))
    condition = cast(condition, types.BOOL if test.count == 1 else type.of(types.BOOL.base))
    return tree.Select(at, type, condition, operand(if_true, type, report), operand(if_false, type, report))


def swizzle(at: Token, base: tree.Expression, type: Numeric) -> tree.Expression:
    components = _swizzled(at.text, type)
    if components is None:
        example = "_m00 or _11" if type.form is Form.MATRIX else "xyzw"[: type.count] + " or " + "rgba"[: type.count]
        raise SourceError(at, f"'{type}' has no component {at!r}; name up to four, like {example}")
    return tree.Swizzle(at, types.row(type.base, len(components)), base, components)


def _swizzled(text: str, type: Numeric) -> tuple[int, ...] | None:
    if type.form is not Form.MATRIX:
        return _vector_components(text, type.count) if len(text) <= 4 else None
    for first, pattern in enumerate(_MATRIX_SWIZZLES):
        if pattern.fullmatch(text):
            cells = [(int(cell[-2]) - first, int(cell[-1]) - first) for cell in text.split("_")[1:]]
            if all(row < type.rows and column < type.columns for row, column in cells):
                return tuple(row * type.columns + column for row, column in cells)
    return None


@cache
def _vector_components(text: str, count: int) -> tuple[int, ...] | None:
    letters = next((each[:count] for each in ("xyzw", "rgba") if not text.strip(each[:count])), "")
    return tuple(map(letters.index, text)) if letters else None


def element(at: Token, base: tree.Expression, index: tree.Expression, report: Report) -> tree.Expression:
    match base.type:
        case Array(element=type, length=length):
            pass
        case Numeric(form=Form.VECTOR, columns=length) as vector:
            type = types.scalar(vector.base)
        case Numeric(form=Form.MATRIX, rows=length) as matrix:
            type = types.vector(matrix.base, matrix.columns)
        case Object(role=Role.STRUCTURED, element=Type() as type):
            length = 0
        case Object(role=Role.TEXTURE, dimension="1D" | "2D" | "3D" | "Buffer"):
            return texel(at, base, index, None, report)
        case _:
            refuse_unsupported(at, base.type)
            raise SourceError(at, f"'{base.type}' cannot be indexed")
    index = as_index(index, "an index")
    if isinstance(index, tree.Constant) and length and not 0 <= index.value < length:
        raise SourceError(index.at, f"index {index.value} is outside '{base.type}'")
    return tree.Element(at, type, base, index)


def texel(
    at: Token, base: tree.Expression, coordinates: tree.Expression, layer: tree.Expression | None, report: Report
) -> tree.Texel:
    assert isinstance(base.type, Object)
    assert base.type.element
    wanted = types.row(types.INT.base, base.type.axes + base.type.arrayed)
    layer = layer and cast(as_index(layer, "a level or sample"), types.INT)
    return tree.Texel(at, base.type.element, base, coerce(coordinates, wanted, report), layer)


def compose(at: Token, type: Type, parts: list[tree.Expression]) -> tree.Expression:
    given = sum(part.type.count for part in parts)
    wanted = (
        type.count
        if [part.type for part in parts] == types.parts(type) and all(part.type.depth for part in parts)
        else types.initialisers(type)
    )
    if given != wanted:
        raise SourceError(at, f"'{type}' needs {counted(wanted, 'component')}, but is given {given}")
    if given > limits.SHADER_INSTRUCTIONS.most:
        raise over_limit(at, limits.SHADER_INSTRUCTIONS, "keep so much data in a buffer or a texture")
    if type.has_objects or any(part.type.has_objects for part in parts):
        if given != type.count:
            raise SourceError(at, "a list cannot initialise both bitfields and objects; assign them one by one")
        sources = [(part, component) for part in parts for component in types.components(part.type)]
        for (part, source), target in zip(sources, types.components(type), strict=True):
            if not conversions.fills(source, target):
                raise SourceError(part.at, f"cannot convert '{source}' to '{target}'")
    for part in parts:
        if part.type is types.VOID:
            raise SourceError(part.at, "this has no value")
    if isinstance(type, Numeric):
        component = types.scalar(type.base)
        parts = [cast(part, component) if isinstance(part, tree.Constant) else part for part in parts]
    return tree.Compose(at, type, parts)


def refuse_unsupported(at: Token, type: Type) -> None:
    if isinstance(type, Object) and type.role is Role.UNSUPPORTED:
        raise UnsupportedError(at, f"'{type}' is not supported: only vertex, pixel and compute shaders of model 5 are")
