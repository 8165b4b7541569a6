"""Spells the public names as a stub, one page a module."""

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import griffe

from tools.api.surface import MODULES, ROOT, exported, handed_out, members, public_bases

_WIDTH = 120
_KEPT_BASES = ("Enum", "Error", "Exception", "Flag", "Generic", "NamedTuple", "Protocol")
_CALLED_ON_THE_CLASS = ("staticmethod", "classmethod")


def pages() -> dict[Path, str]:
    others = handed_out()
    return {ROOT / "docs" / "api" / f"{module}.md": _page(module, others[module]) for module in MODULES}


def signatures(page: str) -> set[str]:
    """The lines that programs depend on, each with its class."""
    found, holder = set(), ""
    for line in "".join(re.findall(r"```pyi\n(.*?)```", page, re.DOTALL)).splitlines():
        if line.strip() and not line.lstrip().startswith("#"):
            holder = holder if line.startswith(" ") else line
            found.add(f"{holder}{line}" if line.startswith(" ") else line)
    return found


def _page(module: str, others: list[griffe.Class]) -> str:
    text = (
        f"# `{module}`\n\nAll that is public in this module. `python -m tools.api` writes this page from the source.\n"
    )
    text += "".join(_section(name, thing) for name, thing in exported(module).items())
    if others:
        text += "\n## Returned, but not imported\n\n```pyi\n"
        text += "\n".join("".join(_lines(each.name, each)) for each in others) + "```\n"
    return text


def _section(name: str, thing: griffe.Object) -> str:
    lines = ["__version__: str\n"] if name == "__version__" else _lines(name, thing)
    return f"\n## `{name}`\n\n```pyi\n{''.join(lines)}```\n"


def _lines(name: str, thing: griffe.Object, indent: str = "") -> Iterator[str]:
    if isinstance(thing, griffe.Function):
        yield from (f"{indent}{_function(name, each)}\n" for each in thing.overloads or [thing])
    elif isinstance(thing, griffe.Class):
        yield f"{_heading(name, thing)}\n"
    elif isinstance(thing, griffe.Attribute):
        yield f"{indent}{_attribute(name, thing)}\n"
    if thing.docstring:
        prefix = "    # " if isinstance(thing, griffe.Class) else f"{indent}    # "
        for paragraph in thing.docstring.value.split("\n\n"):
            yield (
                textwrap.fill(" ".join(paragraph.split()), _WIDTH, initial_indent=prefix, subsequent_indent=prefix)
                + "\n"
            )
    if isinstance(thing, griffe.Class):
        for member in members(thing):
            yield from _lines(member.name, member, "    ")


def _heading(name: str, holder: griffe.Class) -> str:
    bases = [base.name for base in public_bases(holder)[:1]]
    bases = bases or [str(base) for base in holder.bases if any(kind in str(base) for kind in _KEPT_BASES)]
    decorators = "".join(f"@{each.value} " for each in holder.decorators if "dataclass" in str(each.value))
    decorators = re.sub(r"(, )?(slots|eq)=\w+", "", decorators).replace("(, ", "(").replace("()", "")
    return f"{decorators}class {name}({', '.join(bases)}):".replace("():", ":")


def _attribute(name: str, attribute: griffe.Attribute) -> str:
    line = f"{name}: {kind}" if (kind := attribute.annotation or _evident_type(attribute)) else name
    if "property" in attribute.labels:
        return line + ("" if "writable" in attribute.labels else "  # read only")
    holder = attribute.parent
    is_default = holder is not None and "dataclass" in holder.labels and "class-attribute" in attribute.labels
    is_constant = isinstance(attribute.value, str) and "class-attribute" in attribute.labels
    return f"{line} = {attribute.value}" if attribute.value is not None and (is_default or is_constant) else line


def _evident_type(attribute: griffe.Attribute) -> object:
    """For one that is set to a parameter, a new object or a literal."""
    value, holder = str(attribute.value), attribute.parent
    if isinstance(holder, griffe.Class) and value in holder.parameters:
        return holder.parameters[value].annotation
    if made := re.match(r"_Owned\[(\w+)\]|([A-Z]\w+)\(", value):
        return made[1] or made[2]
    with suppress(ValueError, SyntaxError):
        if "instance-attribute" in attribute.labels:
            return type(ast.literal_eval(value)).__name__
    return None


def _function(name: str, function: griffe.Function) -> str:
    kinds = griffe.ParameterKind
    parts: list[str] = []
    for parameter in function.parameters:
        if parameter.name in ("self", "cls"):
            continue
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind or kinds.positional_only, "")
        if parameter.kind is kinds.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        default = f" = {parameter.default}" if parameter.default is not None and not stars else ""
        parts.append(f"{stars}{parameter.name}: {parameter.annotation}{default}")
    decorator = "".join(f"@{label} " for label in _CALLED_ON_THE_CLASS if label in function.labels)
    return f"{decorator}def {name}({', '.join(parts)}) -> {function.returns}"
