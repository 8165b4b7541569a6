"""Finds what is public: the exported names, their members, and the classes that those hand out."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import griffe

from tools.api.boundary import CONSTRUCTED, INTERNAL

ROOT = Path(__file__).parents[2]
MODULES = {
    "engine": "engine._api",
    "engine.testing": "engine.testing",
    "engine.d3d": "engine.d3d",
    "engine.shader": "engine.shader",
}
"""Each public module, and where its `__all__` is."""

_PROTOCOLS = re.compile(r"_|__(init|call|iter|len|contains|[gs]etitem|enter)__")  # `_` is a dataclass's KW_ONLY


@cache
def _engine() -> griffe.Module:
    package = griffe.load("engine", search_paths=[ROOT], resolve_aliases=True, resolve_external=False)
    assert isinstance(package, griffe.Module)
    return package


def exported(module: str) -> dict[str, griffe.Object]:
    home = _engine()[MODULES[module].removeprefix("engine.")]
    return {str(name): _resolved(home[str(name)]) for name in sorted(home.exports, key=str)}


def handed_out() -> dict[str, list[griffe.Class]]:
    """By module, the classes that no one imports, but whose values a public name returns or holds."""
    seen = {thing.path for module in MODULES for thing in exported(module).values()}
    found: dict[str, list[griffe.Class]] = {module: [] for module in MODULES}
    for module in reversed(MODULES):  # the lowest layer first, so that each class stands beside its own kind
        waiting = list(exported(module).values())
        while waiting:
            for each in _classes_given_by(waiting.pop()):
                if each.path not in seen:
                    seen.add(each.path)
                    waiting.append(each)
                    found[module].append(each)
    return {module: sorted(classes, key=lambda each: each.name) for module, classes in found.items()}


def public_bases(holder: griffe.Class) -> list[griffe.Class]:
    paths = {thing.path for module in MODULES for thing in exported(module).values()}
    return [base for base in holder.mro() if base.path in paths]


def members(holder: griffe.Class) -> Iterator[griffe.Object]:
    """Its own, and those of its bases that are not listed themselves."""
    bases = public_bases(holder)
    listed = {each.path for base in bases for each in (base, *base.mro())}
    found: dict[str, griffe.Object] = {}
    for each in (holder, *holder.mro()):
        if each.path not in listed:
            found |= {name: _resolved(member) for name, member in each.members.items() if name not in found}
    internal = {name for each in (holder, *holder.mro()) for name in INTERNAL.get(each.name, "").split()}
    if holder.name not in CONSTRUCTED:
        internal.add("__init__")  # a dataclass's fields say the same
    for name, member in found.items():
        if name not in internal and (not name.startswith("_") or _PROTOCOLS.fullmatch(name)):
            yield member


def _classes_given_by(thing: griffe.Object) -> Iterator[griffe.Class]:
    for part in members(thing) if isinstance(thing, griffe.Class) else [thing]:
        annotation = part.returns if isinstance(part, griffe.Function) else getattr(part, "annotation", None)
        keywords = [each.annotation for each in getattr(part, "parameters", ()) if "Unpack" in str(each.annotation)]
        expressions = [each for each in (annotation, *keywords) if isinstance(each, griffe.Expr)]
        for name in (name for each in expressions for name in each.iterate(flat=True)):
            path = getattr(name, "canonical_path", "")
            if path.startswith("engine.") and isinstance(each := _look_up(path), griffe.Class):
                yield each


def _look_up(path: str) -> griffe.Object | None:
    try:
        return _resolved(_engine()[path.removeprefix("engine.")])
    except (KeyError, griffe.AliasResolutionError):
        return None


def _resolved(thing: griffe.Object | griffe.Alias) -> griffe.Object:
    return thing.final_target if isinstance(thing, griffe.Alias) else thing
