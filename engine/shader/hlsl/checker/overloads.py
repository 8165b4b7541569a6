"""Overload resolution."""

from collections.abc import Sequence

from engine.shader.errors import Diagnostic
from engine.shader.hlsl import conversions, tree
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import SourceError, note, wrong_count
from engine.shader.hlsl.types import Type

_MOST_CANDIDATES_SHOWN = 8


def best(at: Token, functions: Sequence[tree.Function], arguments: Sequence[Type]) -> tree.Function | None:
    """Return the function that needs the mildest conversions, or None if the arguments suit none."""
    viable = [function for function in functions if not mismatch_reason(function, arguments)]
    if len(viable) <= 1:
        return viable[0] if viable else None
    costs = [total_cost(function, arguments) for function in viable]
    lowest = min(costs)
    winners = [function for function, cost in zip(viable, costs, strict=True) if cost == lowest]
    if len(winners) > 1:
        notes = [note(each.at, f"candidate: {each}") for each in winners[:_MOST_CANDIDATES_SHOWN]]
        raise SourceError(at, f"the call {spell_call(at, arguments)} is ambiguous; cast an argument", *notes)
    return winners[0]


def total_cost(function: tree.Function, arguments: Sequence[Type]) -> conversions.Cost:
    return conversions.total_cost(arguments, [each.type for each in function.parameters])


def mismatch_reason(function: tree.Function, arguments: Sequence[Type]) -> str:
    """Why `function` cannot take these arguments; empty if it can."""
    most = len(function.parameters)
    fewest = sum(parameter.initialiser is None for parameter in function.parameters)
    if not fewest <= len(arguments) <= most:
        return wrong_count(fewest, most, len(arguments))
    for number, (given, parameter) in enumerate(zip(arguments, function.parameters, strict=False), 1):
        if parameter.passes_in and not conversions.is_implicit(given, parameter.type):
            return f"argument {number} cannot be converted from '{given}' to '{parameter.type}'"
        if parameter.passes_out and not passes_back(parameter.type, given):
            return f"argument {number} is '{given}', which cannot receive an output of '{parameter.type}'"
    return ""


def passes_back(parameter: Type, argument: Type) -> bool:
    return conversions.is_implicit(parameter, argument) and argument.count <= parameter.count


def no_match(at: Token, arguments: Sequence[Type], candidates: Sequence[Diagnostic]) -> SourceError:
    message = f"no overload matches the call {spell_call(at, arguments)}"
    return SourceError(at, message, *candidates[:_MOST_CANDIDATES_SHOWN])


def rejections(functions: Sequence[tree.Function], arguments: Sequence[Type]) -> list[Diagnostic]:
    return [
        note(function.at, f"candidate {function}: {mismatch_reason(function, arguments)}") for function in functions
    ]


def spell_call(at: Token, arguments: Sequence[Type]) -> str:
    return f"'{at.text}({', '.join(map(str, arguments))})'"
