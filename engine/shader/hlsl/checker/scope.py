"""Symbols and lexical scopes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.shader.hlsl import syntax, tree
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import SourceError, note
from engine.shader.hlsl.types import Bitfield, Struct, Type


@dataclass(slots=True)
class Alias:
    """A struct's name, or a typedef, which may carry modifiers."""

    at: Token
    type: Type
    modifiers: frozenset[str] = frozenset()
    is_struct: bool = False
    template: Template | None = None  # then `type` is void


@dataclass(slots=True)
class Overloads:
    at: Token
    functions: list[tree.Function] = field(default_factory=list)
    templates: list[Template] = field(default_factory=list)


@dataclass(slots=True)
class Member:
    """A field, as its struct's methods see it."""

    at: Token
    index: int
    bitfield: Bitfield | None = None


@dataclass(slots=True, eq=False)
class Template:
    node: syntax.Template
    scope: Scope
    owner: Struct | None = None  # of a method
    specialisations: list[syntax.Template] = field(default_factory=list)


@dataclass(slots=True)
class Invalid:
    """Its declaration was wrong, and that has been reported."""

    at: Token


@dataclass(slots=True, eq=False)
class Scope:
    at: Token
    parent: Scope | None = None
    prefix: str = ""  # "Outer::Inner::" within namespaces and structs
    symbols: dict[str, Symbol] = field(default_factory=dict)
    types: dict[str, Alias] = field(default_factory=dict)  # apart, so that `Light Light;` leaves the type usable
    inherited: dict[str, Symbol] = field(default_factory=dict)  # from a struct's bases
    loop_variables: set[str] = field(default_factory=set)  # outlive their loops, and give way to later declarations

    @property
    def members(self) -> dict[str, Symbol]:
        return self.inherited | self.symbols if self.inherited else self.symbols

    def child(self, at: Token, name: str = "") -> Scope:
        return Scope(at, self, f"{self.prefix}{name}::" if name else self.prefix)

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> Symbol | None:
        scope: Scope | None = self
        while scope:
            if symbol := scope.symbols.get(name) or scope.inherited.get(name):
                return symbol
            scope = scope.parent
        return None

    def declare(self, name: Token, symbol: Symbol) -> None:
        if name.text in self.symbols and name.text not in self.loop_variables:
            raise redefinition(name, self.symbols[name.text].at)
        self.loop_variables.discard(name.text)
        self.symbols[name.text] = symbol


Symbol = tree.Variable | Overloads | Member | Invalid | Scope


def redefinition(name: Token, earlier: Token) -> SourceError:
    return SourceError(name, f"{name!r} is already declared", note(earlier, "the earlier declaration is here"))
