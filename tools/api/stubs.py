"""Spells a public name as a stub."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pkgutil import resolve_name

import griffe

from tools.api.boundary import SHORTHANDS, STAND_INS
from tools.api.surface import is_constructed, look_up, members, parameters, public_bases

_WIDTH = 120
_KEPT_BASES = ("Enum", "Error", "Exception", "Flag", "Generic", "Protocol", "TypedDict", "list")
_KEPT_DECORATORS = ("staticmethod", "classmethod", "contextmanager")
_Kind = griffe.ParameterKind


def stub(name: str, thing: griffe.Object, indent: str = "") -> Iterator[str]:
    if isinstance(thing, griffe.Function):
        yield from (f"{indent}{_function(name, each)}" for each in thing.overloads or [thing])
    elif isinstance(thing, griffe.Class):
        yield _heading(name, thing)
    elif isinstance(thing, griffe.Attribute):
        yield f"{indent}{_attribute(name, thing)}" if indent else f"{name} = {_meaning(thing)}"
    if thing.docstring:
        yield from comment(thing.docstring.value, f"{indent}    ")
    if isinstance(thing, griffe.Class):
        if is_constructed(thing) and _is_record(thing):
            yield f"    def __init__({', '.join(_arguments_of_record(thing))})"
        for member in members(thing):
            yield from stub(member.name, member, "    ")


def comment(text: str, indent: str) -> Iterator[str]:
    for paragraph in text.split("\n\n"):
        words = " ".join(paragraph.split())
        yield from textwrap.wrap(words, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _source(expression: str | griffe.Expr | None) -> str:
    """With private aliases and constants written out, so that a reader sees them and a change to one shows."""
    if not isinstance(expression, griffe.Expr):
        return str(expression)
    return "".join(part if isinstance(part, str) else _name(part) for part in expression.iterate(flat=True))


def _name(name: griffe.Expr) -> str:
    thing = look_up(name.canonical_path)
    if thing is None or thing.path in SHORTHANDS:
        return str(name)
    if isinstance(thing, griffe.Attribute) and thing.parent is thing.module and "TypeVar" not in str(thing.value):
        return _meaning(thing)
    return STAND_INS.get(thing.path, str(name))


def _meaning(constant: griffe.Attribute) -> str:
    text = _source(constant.value)
    return text.strip("'") if str(constant.annotation) == "TypeAlias" else text


def _is_record(holder: griffe.Class) -> bool:
    return "dataclass" in holder.labels or "NamedTuple" in map(str, holder.bases)


def _arguments_of_record(holder: griffe.Class) -> Iterator[str]:
    """What a new field must not disturb: the order of those that go by position, and which are required."""
    arguments = inspect.signature(resolve_name(holder.path)).parameters.values()
    keywords = [each for each in arguments if each.kind is each.KEYWORD_ONLY]
    yield from (each.name + "=..." * (each.default is not each.empty) for each in arguments if each not in keywords)
    if required := [each.name for each in keywords if each.default is each.empty]:
        yield from ("*", *required)
    if len(keywords) > len(required):
        yield "**fields"


def _heading(name: str, holder: griffe.Class) -> str:
    bases = [base.name for base in public_bases(holder)[:1]]
    kept = (*_KEPT_BASES, "NamedTuple") if is_constructed(holder) else _KEPT_BASES  # a tuple cannot gain a field
    bases = bases or [str(base).lstrip("_") for base in holder.bases if any(kind in str(base) for kind in kept)]
    decorator = ""
    if "dataclass" in holder.labels:
        is_frozen = any("frozen=True" in str(each.value) for each in holder.decorators)
        decorator = "@dataclass(frozen=True) " if is_frozen else "@dataclass "
    return f"{decorator}class {name}({', '.join(bases)}):" if bases else f"{decorator}class {name}:"


def _attribute(name: str, attribute: griffe.Attribute) -> str:
    if name.isupper():  # a member of an enum
        return f"{name} = {attribute.value}" if isinstance(attribute.value, str) else name
    line = f"{name}: {_source(kind)}" if (kind := attribute.annotation or _evident_type(attribute)) else name
    if "property" in attribute.labels:
        return line + ("" if "writable" in attribute.labels else "  # read only")
    default = _default(attribute)
    return line if default is None else f"{line} = {default}"


def _default(attribute: griffe.Attribute) -> str | None:
    value, holder = attribute.value, attribute.parent
    if value is None or "class-attribute" not in attribute.labels or not isinstance(holder, griffe.Class):
        return None
    if isinstance(value, griffe.ExprCall) and value.canonical_path == "dataclasses.field":
        options = {each.name: each.value for each in value.arguments if isinstance(each, griffe.ExprKeyword)}
        return _source(options["default"]) if "default" in options else "..." if "default_factory" in options else None
    return _source(value) if isinstance(value, str) or _is_record(holder) else None


def _evident_type(attribute: griffe.Attribute) -> str | griffe.Expr | None:
    """For one that is set to a parameter, a new object or a literal."""
    value, holder = str(attribute.value), attribute.parent
    if isinstance(holder, griffe.Class) and value in holder.parameters:
        return holder.parameters[value].annotation
    if made := re.match(r"_ManagerAttribute\['?(\w+)'?\]|([A-Z]\w+)\(", value):
        return made[1] or made[2]
    with suppress(ValueError, SyntaxError):
        if "instance-attribute" in attribute.labels:
            return type(ast.literal_eval(value)).__name__
    return None


def _function(name: str, function: griffe.Function) -> str:
    parts: list[str] = []
    shown = parameters(function)
    for parameter in shown:
        stars = {_Kind.var_positional: "*", _Kind.var_keyword: "**"}.get(parameter.kind or _Kind.positional_only, "")
        if parameter.kind is _Kind.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        default = f" = {_source(parameter.default)}" if parameter.default is not None and not stars else ""
        parts.append(f"{stars}{parameter.name}: {_source(parameter.annotation)}{default}")
    if unnamed := sum(each.kind is _Kind.positional_only for each in shown):
        parts.insert(unnamed, "/")
    decorators = [str(each.value) for each in function.decorators]
    prefix = "".join(f"@{each} " for each in decorators if each in _KEPT_DECORATORS)
    return f"{prefix}def {name}({', '.join(parts)}) -> {_source(function.returns)}"
