"""Finds what is public: the exported names, their members, and the types that their signatures mention."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import griffe

from tools.api.boundary import CONSTRUCTED, SHORTHANDS, STAND_INS

ROOT = Path(__file__).parents[2]
MODULES = ("engine", "engine.testing", "engine.d3d", "engine.shader")
"""The public ones."""

_MARKED_PROPERTY = "internal"
_SPECIAL = re.compile(r"__(init|call|iter|len|bool|contains|(get|set|del)item|enter)__")


class _LabelMarkedProperties(griffe.Extension):
    def on_attribute_instance(self, *, node: ast.AST | griffe.ObjectNode, attr: griffe.Attribute, **_: object) -> None:
        if "internal" in map(ast.unparse, getattr(node, "decorator_list", ())):
            attr.labels.add(_MARKED_PROPERTY)


@cache
def _engine() -> griffe.Module:
    extensions = griffe.load_extensions(_LabelMarkedProperties())
    package = griffe.load(
        "engine", search_paths=[ROOT], extensions=extensions, resolve_aliases=True, resolve_external=False
    )
    assert isinstance(package, griffe.Module)
    return package


def look_up(path: str) -> griffe.Object | None:
    """What a dotted path names in the engine, after following imports."""
    try:
        return _resolved(_engine()[path.removeprefix("engine.")]) if path.startswith("engine.") else None
    except (KeyError, griffe.AliasResolutionError):
        return None


@cache
def exported(module: str) -> dict[str, griffe.Object]:
    home = _engine() if module == "engine" else _engine()[module.removeprefix("engine.")]
    return {str(name): _resolved(home[str(name)]) for name in sorted(home.exports or (), key=str)}


@cache
def _exported_paths() -> set[str]:
    return {thing.path for module in MODULES for thing in exported(module).values()}


def is_constructed(holder: griffe.Class) -> bool:
    return any(
        holder.name in names.split() and exported(module)[holder.name] is holder
        for module, names in CONSTRUCTED.items()
    )


@cache
def mentioned() -> dict[str, list[griffe.Object]]:
    """By module, the classes and shorthands that no one imports, but that a public signature names."""
    seen = set(_exported_paths())
    found: dict[str, dict[str, griffe.Object]] = {module: {} for module in MODULES}
    for module in reversed(MODULES):  # the lowest layer first, so that each class stands beside its own kind
        waiting = list(exported(module).values())
        while waiting:
            for each in _types_named_by(waiting.pop()):
                if each.path not in seen:
                    seen.add(each.path)
                    waiting.append(each)
                    if each.is_class or each.path in SHORTHANDS:
                        found[module][each.name] = each
    return {module: [things[name] for name in sorted(things)] for module, things in found.items()}


def public_bases(holder: griffe.Class) -> list[griffe.Class]:
    return [base for base in holder.mro() if base.path in _exported_paths()]


def members(holder: griffe.Class) -> Iterator[griffe.Object]:
    """Its own, and those of its bases that are not listed themselves.

    A method is listed where it first appears, and again where an override takes other parameters.
    """
    family = holder, *holder.mro()
    listed = [each for base in public_bases(holder) for each in (base, *base.mro())]
    found: dict[str, griffe.Object] = {}
    for each in family:
        if each not in listed:
            found |= {name: _resolved(member) for name, member in each.members.items() if name not in found}
    hidden = internal_names(holder)
    hidden |= {
        name
        for each in listed
        for name, method in each.functions.items()
        if name != "__init__" and _parameter_names(found.get(name, method)) == _parameter_names(method)
    }
    if not is_constructed(holder) or "dataclass" in holder.labels:
        hidden.add("__init__")
    for name, member in found.items():
        if name not in hidden and (not name.startswith("_") or _SPECIAL.fullmatch(name)):
            yield member


def _parameter_names(member: griffe.Object) -> list[str]:
    return [each.name for each in member.parameters] if isinstance(member, griffe.Function) else []


def internal_names(holder: griffe.Class) -> set[str]:
    """The members that the class or a base marks with `@internal` or `Internal[...]`."""
    family = holder, *holder.mro()
    return {name for each in family for name, member in each.members.items() if _is_marked(member)}


def _is_marked(thing: griffe.Object | griffe.Alias | griffe.Parameter) -> bool:
    if isinstance(thing, griffe.Function):
        return any(str(each.value) == "internal" for each in thing.decorators)
    if isinstance(thing, griffe.Attribute) and "property" in thing.labels:  # griffe drops a property's decorators
        return _MARKED_PROPERTY in thing.labels
    return bool(re.match(r"(ClassVar\[)?Internal\[", str(getattr(thing, "annotation", ""))))


def parameters(function: griffe.Function) -> list[griffe.Parameter]:
    return [each for each in function.parameters if each.name not in ("self", "cls") and not _is_marked(each)]


def _types_named_by(thing: griffe.Object) -> Iterator[griffe.Object]:
    for part in members(thing) if isinstance(thing, griffe.Class) else [thing]:
        annotations = []
        if isinstance(part, griffe.Function):
            for form in part.overloads or [part]:
                annotations += [form.returns, *(each.annotation for each in parameters(form))]
        elif isinstance(part, griffe.Attribute):
            annotations = [part.value if part is thing else part.annotation]
        expressions = [each for each in annotations if isinstance(each, griffe.Expr)]
        for name in (name for each in expressions for name in each.iterate(flat=True)):
            each = look_up(getattr(name, "canonical_path", ""))
            if each is not None and (each.is_class or each.is_attribute) and each.path not in STAND_INS:
                yield each


def _resolved(thing: griffe.Object | griffe.Alias) -> griffe.Object:
    return thing.final_target if isinstance(thing, griffe.Alias) else thing
