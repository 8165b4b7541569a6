"""The checker's lowest layer: scopes, type names, modifiers and attributes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from engine.base import limits
from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.checker.scope import Alias, Scope, Symbol
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering.evaluation import Evaluator
from engine.shader.hlsl.report import (
    AS_GLSL,
    FollowOnError,
    Report,
    SourceError,
    UnsupportedError,
    did_you_mean,
    over_limit,
)
from engine.shader.hlsl.types import Array, Form, Numeric, Object, Role, Type

TYPE_MODIFIERS = frozenset({"const", "precise", "row_major", "column_major", "unorm", "snorm"})
_CONFLICTS = [
    ("row_major", "column_major"),
    ("unorm", "snorm"),
    ("static", "uniform"),
    ("static", "extern"),
    ("groupshared", "uniform"),
    ("out", "uniform"),
]
_GLSL_TYPE = re.compile(r"[biud]?vec[2-4]|d?mat[2-4](x[2-4])?")
_LATER_TYPES = ("int64_t", "uint64_t", "int16_t", "uint16_t", "float16_t")


class TypeChecker(ABC):
    def __init__(self, unit: syntax.Unit, report: Report) -> None:
        self.report = report
        self.scope = self.global_scope = Scope(unit.at)
        self.struct_scopes: dict[Type, Scope] = {}
        self.evaluator = Evaluator(unit.at)
        self.skipped_names = unit.skipped_names

    @abstractmethod
    def expression(self, node: syntax.Expression) -> tree.Expression: ...

    @abstractmethod
    def define_struct(self, body: syntax.StructBody) -> types.Struct: ...

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = outer

    def scopes_for(self, name: syntax.Name) -> Iterable[Scope]:
        """Where to look for the last word of a name."""
        if name.qualifiers is None:
            return self.scope.outwards()
        if name.owner:
            owner, _ = self.type_name(name.owner, frozenset(), "a type")
            if owner not in self.struct_scopes:
                raise SourceError(name.at, f"'{owner}' has no member {name.at!r}")
            return [self.struct_scopes[owner]]
        scopes = [*self.scope.outwards()] if name.qualifiers else [self.global_scope]
        for word in name.qualifiers:
            inner = next(filter(None, (self._named_scope(scope, word.text) for scope in scopes)), None)
            if inner is None:
                raise self.unknown(word, "namespace or struct", (each for scope in scopes for each in scope.symbols))
            scopes = [inner]
        return scopes

    def _named_scope(self, within: Scope, name: str) -> Scope | None:
        if isinstance(symbol := within.symbols.get(name), Scope):
            return symbol
        return self.struct_scopes.get(within.types[name].type) if name in within.types else None

    def find(self, name: syntax.Name) -> Symbol | None:
        if name.qualifiers is None:
            return self.scope.find(name.at.text)
        return next(iter(self.scopes_for(name))).members.get(name.at.text)

    def unknown(self, name: Token, kind: str, known: Iterable[str]) -> SourceError:
        if name.text in self.skipped_names:
            return FollowOnError(name, "")
        return SourceError(name, f"unknown {kind} {name!r}{did_you_mean(name.text, known)}")

    # Types

    def type_name(self, node: syntax.TypeName, allowed: frozenset[str], what: str) -> tuple[Type, frozenset[str]]:
        """Resolve a type, and gather its modifiers with those of its typedef. `what` is being declared."""
        alias = Alias(node.at, self.define_struct(node.definition)) if node.definition else self._alias(node)
        type = alias.type
        if (node.arguments is not None and not (node.definition or alias.template)) or (
            isinstance(type, Object) and type.role in (Role.STRUCTURED, Role.CONSTANTS)
        ):
            type = self._with_arguments(node, type)
        modifiers = alias.modifiers
        if node.modifiers:
            modifiers = self._modifiers(node, alias, type, allowed, what)
            type = _unsigned(node.at, type) if "unsigned" in node.modifiers else type
        if node.packs_rows and _is_matrix(types.innermost(type)) and "column_major" not in modifiers:
            modifiers |= {"row_major"}
        return type, modifiers

    def _alias(self, node: syntax.TypeName) -> Alias:
        name = node.at
        alias = next((scope.types[name.text] for scope in self.scopes_for(node.name) if name.text in scope.types), None)
        if alias is None and (built_in := types.built_in(name.text)):
            alias = Alias(name, built_in)
        if alias is None and name.text.startswith(_LATER_TYPES):
            raise UnsupportedError(name, f"{name!r} needs shader model 6, which is not supported")
        if alias is None and _GLSL_TYPE.fullmatch(name.text):
            raise SourceError(name, f"unknown type {name!r}, which is GLSL; {AS_GLSL}")
        if alias is None:
            declared = (each for scope in self.scopes_for(node.name) for each in scope.types)
            raise self.unknown(name, "type", [*declared, *types.BUILT_IN])
        if node.is_struct and not alias.is_struct:
            raise SourceError(name, f"{name!r} is not the name of a struct; remove 'struct'")
        return alias

    def _modifiers(
        self, node: syntax.TypeName, alias: Alias, type: Type, allowed: frozenset[str], what: str
    ) -> frozenset[str]:
        written = dict(node.modifiers)
        for word, at in written.items():
            if word not in allowed and word != "unsigned":
                self.report.error(at, f"{what} cannot be {at!r}")
            elif word in ("row_major", "column_major") and not _is_matrix(type):
                self.report.error(at, f"{at!r} applies to matrices, not to '{type}'")
            elif word in ("unorm", "snorm") and not (isinstance(type, Numeric) and type.base.is_float):
                self.report.error(at, f"{at!r} applies to floating-point types, not to '{type}'")
        if "inout" in written:
            written["in"] = written["out"] = written["inout"]
        modifiers = alias.modifiers.union(written)
        for first, second in _CONFLICTS:
            if first in modifiers and second in modifiers:
                at = written.get(second) or written.get(first) or node.at
                self.report.error(at, f"{what} cannot be both '{first}' and '{second}'")
        return modifiers

    def _with_arguments(self, node: syntax.TypeName, type: Type) -> Type:
        name, arguments = node.at.text, node.arguments or []
        if isinstance(type, Object) and (type.role is Role.UNSUPPORTED or (type.element and not arguments)):
            return type
        is_container = isinstance(type, Object) and (type.element or type.role in (Role.STRUCTURED, Role.CONSTANTS))
        if not is_container and name not in ("vector", "matrix"):
            raise SourceError(node.at, f"{node.at!r} takes nothing between '<' and '>'")
        if not arguments or not isinstance(arguments[0], syntax.TypeName):
            raise SourceError(node.at, f"{node.at!r} needs the type of its elements, as in {name}<float4>")
        element, modifiers = self.type_name(arguments[0], TYPE_MODIFIERS, "an element")
        sizes = [self.integer(each, "a size") for each in arguments[1:] if isinstance(each, syntax.Expression)]
        if isinstance(type, Object):
            return _container(node.at, type, element, modifiers)
        is_scalar = isinstance(element, Numeric) and element.form is Form.SCALAR
        if not is_scalar or len(sizes) != 1 + (name == "matrix") or not all(1 <= size <= 4 for size in sizes):
            example = "matrix<float, 4, 3>" if name == "matrix" else "vector<float, 3>"
            raise SourceError(node.at, f"expected a scalar type and sizes from 1 to 4, as in {example}")
        assert isinstance(element, Numeric)
        return types.matrix(element.base, *sizes) if name == "matrix" else types.vector(element.base, *sizes)

    def with_sizes(self, at: Token, type: Type, sizes: Sequence[syntax.Expression | None]) -> Type:
        """Make an array of `type` for each size, of which none may be missing."""
        for size in reversed(sizes):
            if size is None:
                raise SourceError(at, "this array needs a size")
            type = self.array(size.at, type, self.integer(size, "an array's size"))
        return type

    def array(self, at: Token, element: Type, length: int) -> Array:
        if length < 1:
            raise SourceError(at, f"an array's size must be at least 1, not {length}")
        if element is types.VOID:
            raise SourceError(at, "there are no arrays of 'void'")
        array = Array(element, length)
        if length > limits.SHADER_ARRAY_ELEMENTS.most:
            raise over_limit(at, limits.SHADER_ARRAY_ELEMENTS, "keep so much data in a buffer or a texture")
        check_size(at, array)
        return array

    def integer(self, node: syntax.Expression, what: str) -> int:
        checked = self.expression(node)
        if not (isinstance(checked.type, Numeric) and checked.type.count == 1):
            raise SourceError(node.at, f"{what} must be an integer, not '{checked.type}'")
        return self.evaluator.integer(checked, what)

    def attributes(self, nodes: Sequence[syntax.Attribute]) -> types.Attributes:
        """An argument that is neither a constant number nor a string becomes "": it matters only to who uses it."""
        found: types.Attributes = {}
        spellings: set[str] = set()
        for node in nodes:
            if node.at.text in spellings:
                self.report.error(node.at, f"attribute {node.at!r} is given twice")
            spellings.add(node.at.text)
            values = [self.evaluator.data(self.expression(argument)) for argument in node.arguments]
            found[node.name] = tuple(value if isinstance(value, int | str) else "" for value in values)
        return found


def check_size(at: Token, type: Type) -> None:
    if type.count > limits.VALUE_SCALARS.most:
        raise over_limit(at, limits.VALUE_SCALARS, "keep so much data in a buffer or a texture")
    if type.depth > limits.SHADER_NESTING.most:
        raise over_limit(at, limits.SHADER_NESTING, "nest fewer structs and arrays")


def _is_matrix(type: Type) -> bool:
    return isinstance(type, Numeric) and type.form is Form.MATRIX


def _unsigned(at: Token, type: Type) -> Type:
    if not (isinstance(type, Numeric) and type.base.family == "int"):
        raise SourceError(at, f"'unsigned' applies to 'int', not to '{type}'")
    return type.of(types.UINT.base)


def _container(at: Token, container: Object, element: Type, modifiers: frozenset[str]) -> Object:
    if element.has_objects or element is types.VOID:
        raise SourceError(at, f"{at!r} cannot hold '{element}'")
    if container.role is Role.TEXTURE:
        families = {each.base.family for each in types.components(element) if isinstance(each, Numeric)}
        if not 1 <= element.count <= 4 or len(families) != 1 or "double" in families:
            raise SourceError(at, f"a texel has one to four 32-bit components of one type, unlike '{element}'")
    if container.role is Role.CONSTANTS and not isinstance(element, types.Struct):
        raise SourceError(at, f"{at!r} holds a struct, not '{element}'")
    normalised = "".join(modifiers & {"unorm", "snorm"})
    return replace(container, element=element, normalised=normalised, row_major="row_major" in modifiers)
