"""GLSL's implicit conversions, constructors and overload resolution."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.shader.errors import Diagnostic
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.builtin import Builtin, Passing
from engine.shader.hlsl.checker import operators, overloads
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import SourceError, counted, note
from engine.shader.hlsl.types import Numeric, Type

# What each conversion costs when overloads compete. No others are implicit.
_COSTS = {("float", "double"): 1, ("int", "uint"): 2, ("int", "float"): 2, ("uint", "float"): 2}
_COSTS |= {("int", "double"): 3, ("uint", "double"): 3}


def cost(source: Type, target: Type) -> int | None:
    """None if `source` does not convert implicitly."""
    if source is target or source == target:
        return None if source is types.VOID else 0
    if isinstance(source, Numeric) and isinstance(target, Numeric) and source.of(target.base) is target:
        return _COSTS.get((source.base.family, target.base.family))
    return None


def coerce(value: tree.Expression, type: Type) -> tree.Expression:
    if cost(value.type, type) is None:
        can_construct = isinstance(type, Numeric) and isinstance(value.type, Numeric)
        remedy = f"; write {type}(x)" if can_construct and value.type.count in (1, *range(type.count, 17)) else ""
        raise SourceError(value.at, f"cannot convert '{value.type}' to '{type}'{remedy}")
    return value if value.type == type else operators.cast(value, type)


def common_base(left: Numeric, right: Numeric) -> types.Base | None:
    low, high = sorted([left.base, right.base], key=lambda base: base.rank)
    return high if low.family == high.family or (low.family, high.family) in _COSTS else None


def construct(at: Token, type: Numeric, parts: list[tree.Expression]) -> tree.Expression:
    """A scalar, vector or matrix from components in order. The last argument may have some to spare."""
    given = 0
    for part in parts:
        operators.numeric(part, f"an argument of {type}()")
        if given >= type.count:
            raise SourceError(part.at, f"'{type}' has {counted(type.count, 'component')}, so this argument is not used")
        given += part.type.count
    if given == 1 or (len(parts) == 1 and parts[0].type is type):
        return operators.cast(parts[0], type)
    if given > type.count:
        last = parts.pop()
        kept, base = last.type.count - (given - type.count), operators.numeric(last, "").base
        parts.append(tree.Swizzle(last.at, types.row(base, kept), last, tuple(range(kept))))
    return operators.compose(at, type, parts)


class Overload(NamedTuple):
    """One signature of a user's function or of a built-in one."""

    target: tree.Function | Builtin
    result: Type
    parameters: tuple[tuple[str, Type, Passing], ...]

    @classmethod
    def of(cls, function: tree.Function) -> "Overload":
        passings = [
            Passing.IN if not each.passes_out else Passing.REF if each.passes_in else Passing.OUT
            for each in function.parameters
        ]
        pairs = zip(function.parameters, passings, strict=True)
        return cls(function, function.type, tuple((each.name, each.type, passing) for each, passing in pairs))

    @property
    def types(self) -> tuple[Type, ...]:
        return tuple(type for _, type, _ in self.parameters)

    def costs(self, given: Sequence[Type]) -> list[int] | None:
        if len(given) != len(self.parameters):
            return None
        costs = []
        for argument, (_, type, passing) in zip(given, self.parameters, strict=True):
            each = cost(type, argument) if passing is Passing.OUT else cost(argument, type)
            if each is None or (each and passing in (Passing.REF, Passing.INPUT)):
                return None
            costs.append(each)
        return costs

    def describe(self, name: str) -> str:
        listed = (
            f"{'out ' * (passing is Passing.OUT)}{type} {each}".strip() for each, type, passing in self.parameters
        )
        return f"{self.result} {name}({', '.join(listed)})"


def resolve(at: Token, candidates: Sequence[Overload], given: Sequence[Type]) -> Overload:
    """The overload that is at least as good as every other for each argument. Of two that are alike, the earlier."""
    viable: dict[tuple[Type, ...], tuple[Overload, list[int]]] = {}
    for each in candidates:
        if (costs := each.costs(given)) is not None:
            if not any(costs):
                return each
            viable.setdefault(each.types, (each, costs))
    for each, costs in viable.values():
        rivals = [others for other, others in viable.values() if other is not each]
        if all(costs != others and all(map(int.__le__, costs, others)) for others in rivals):
            return each
    if viable:
        notes = [_note(at, each) for each, _ in viable.values()]
        raise SourceError(
            at, f"the call {overloads.spell_call(at, given)} is ambiguous; convert an argument", *notes[:8]
        )
    nearest = sorted(
        candidates, key=lambda each: (len(each.types) != len(given), -sum(map(_is_alike, each.types, given)))
    )
    raise overloads.no_match(at, given, [*dict.fromkeys(_note(at, each) for each in nearest[:8])][:4])


def _is_alike(parameter: Type, argument: Type) -> bool:
    return cost(argument, parameter) is not None


def _note(at: Token, overload: Overload) -> Diagnostic:
    text = f"candidate: {overload.describe(at.text)}"
    return note(overload.target.at, text) if isinstance(overload.target, tree.Function) else Diagnostic("note", text)
