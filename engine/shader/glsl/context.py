"""The GLSL writer's context: names, types and constants, and the declarations that they need."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.shader import ir
from engine.shader.errors import Position, ShaderError
from engine.shader.glsl import features, helpers
from engine.shader.glsl.features import Feature, Requirements
from engine.shader.ir.printer import shortest

AXES = "xyzw"
_PREFIXES = {"bool": "b", "int": "i", "uint": "u", "float": "", "double": "d"}
_NOT_A_WORD = re.compile(r"[^A-Za-z0-9]+")
_RESERVED_START = re.compile(r"[0-9]|(gl|ef)(_|$)", re.IGNORECASE)
_SMALLEST_NORMAL = 2.0**-126


def bare(text: str) -> str:
    """Every operator expression is kept in parentheses of its own. Where it stands alone, they can go."""
    return text[1:-1] if text[0] == "(" and text[-1] == ")" else text


def call(function: str, args: Iterable[str]) -> str:
    return f"{function}({', '.join(map(bare, args))})"


def word(hint: str) -> str:
    """Letters, digits and single underscores."""
    return _NOT_A_WORD.sub("_", hint[:64]).strip("_")


def scalar_name(scalar: ir.Scalar) -> str:
    return "double" if scalar.width == 64 else scalar.kind


def vector_name(scalar: str, count: int) -> str:
    return scalar if count == 1 else f"{_PREFIXES[scalar]}vec{count}"


def cast(text: str, type: ir.Type, kind: str) -> str:
    """Give a scalar or vector the kind that GLSL wants. Between int and uint, that keeps its bits."""
    assert isinstance(type, ir.Numeric)
    return text if type.scalar.kind == kind else f"{vector_name(kind, type.count)}({bare(text)})"


def first(text: str, type: ir.Type, count: int) -> str:
    """The first components of a vector that may have more."""
    return f"{text}.{AXES[:count]}" if type.parts > count else text


def _has_rows(type: ir.Type) -> bool:
    return isinstance(type, ir.Array) and isinstance(type.element, ir.Array)


class Context:
    def __init__(self, module: ir.Module, stage: ir.Stage, highest: int) -> None:
        self.module = module
        self.stage = stage
        self.requirements = Requirements(highest)
        self.position: Position | None = None  # of what is being written
        self.declarations: list[str] = []  # structs, constants and helpers, each before its first use
        self._taken: Counter[str] = Counter()
        self._types: dict[ir.Type, str] = {}
        self._rows: dict[str, str] = {}
        self._computed: set[str] = set()  # tables that GLSL does not count as constant
        self._constants: dict[ir.Constant, str] = {}
        self._helpers: set[tuple[str, ...]] = set()

    def require(self, feature: Feature) -> None:
        self.requirements.add(feature, self.position)

    def error(self, problem: str) -> ShaderError:
        return ShaderError(problem, self.position)

    def name(self, hint: str = "") -> str:
        """A new name. It ends in "_N", as no keyword or built-in of any driver does."""
        stem = word(hint) if hint else ""
        if stem and _RESERVED_START.match(stem):
            stem = "x" + stem
        self._taken[stem] += 1
        return f"{stem}_{self._taken[stem]}"

    def type(self, type: ir.Type) -> str:
        if type not in self._types:
            self._types[type] = self._new_type(type)
        return self._types[type]

    def _new_type(self, type: ir.Type) -> str:
        match type:
            case ir.Void():
                return "void"
            case ir.Scalar() | ir.Vector():
                if type.scalar.width == 64:
                    self.require(features.DOUBLES)
                return vector_name(scalar_name(type.scalar), type.count)
            case ir.Matrix():
                rows = "" if type.count == type.column.count else f"x{type.column.count}"
                return f"{self.type(type.column)[:-4]}mat{type.count}{rows}"
            case ir.Array(element=ir.Array() as row) if type.count:
                return f"{self._row(row)}[{type.count}]"
            case ir.Array() if type.count:
                return f"{self.type(type.element)}[{type.count}]"
            case ir.Struct():
                members = [f"{self.type(type.part(at))} {self.member(type, at)};" for at in range(type.parts)]
                name = self.name(type.name or "Struct")
                self.declarations.append(f"struct {name} {{ {' '.join(members) or 'int unused;'} }};")
                return name
        raise self.error(f"GLSL cannot keep {type} in a variable; make sure that it is always the same global")

    def _row(self, array: ir.Type) -> str:
        """Before GLSL 430 an array cannot hold an array, but it can hold a struct that does."""
        spelt = self.type(array)
        if spelt not in self._rows:
            self._rows[spelt] = self.name("Row")
            self.declarations.append(f"struct {self._rows[spelt]} {{ {spelt} row; }};")
        return self._rows[spelt]

    def member(self, struct: ir.Struct, index: int) -> str:
        stem = word(struct.members[index].name)
        return f"{'x' * bool(_RESERVED_START.match(stem))}{stem}_{index}"

    def part(self, type: ir.Type, index: int | str) -> str:
        """What follows a composite to pick one part of it."""
        if isinstance(type, ir.Vector) and isinstance(index, int):
            return "." + AXES[index]
        if isinstance(type, ir.Struct):
            return "." + self.member(type, int(index))
        return f"[{index}].row" if _has_rows(type) else f"[{index}]"

    def path(self, type: ir.Type, indices: Iterable[int]) -> str:
        text = ""
        for index in indices:
            text, type = text + self.part(type, index), type.part(index)
        return text

    def compose(self, type: ir.Type, parts: Sequence[str]) -> str:
        if _has_rows(type):
            parts = [call(self._row(type.part(0)), [part]) for part in parts]
        return call(self.type(type), parts or ["0"])

    def constant(self, constant: ir.Constant) -> str:
        if constant not in self._constants:
            self._constants[constant] = self._new_constant(ir.default_of(constant))
        return self._constants[constant]

    def _new_constant(self, constant: ir.Constant) -> str:
        type, constants = constant.type, self.module.constants
        if isinstance(type, ir.Scalar):
            return self._literal(constants.components(constant)[0])
        name = self.type(type)
        parts = [self.constant(constants.part(constant, index)) for index in range(type.parts)]
        text = self.compose(type, parts[:1] if isinstance(type, ir.Vector) and len(set(parts)) == 1 else parts)
        if isinstance(type, ir.Vector | ir.Matrix):
            return text
        table = self.name("constant")
        if "BitsToFloat" in text or "packDouble" in text or not self._computed.isdisjoint(parts):
            self._computed.add(table)
        self.declarations.append(f"{'const ' * (table not in self._computed)}{name} {table} = {text};")
        return table

    def _literal(self, literal: ir.Literal) -> str:
        value, type = literal.value, literal.type
        if type.kind == "bool":
            return "true" if value else "false"
        if type.kind == "uint":
            return f"{value}u"
        if type.kind == "int":
            text = "int(0x80000000u)" if value == -(2**31) else str(value)
        elif type.width == 64:
            self.require(features.DOUBLES)
            halves = f"uvec2({literal.bits & 0xFFFFFFFF}u, {literal.bits >> 32}u)"
            text = f"{value!r}lf" if math.isfinite(value) else f"packDouble2x32({halves})"
        elif math.isfinite(value) and not 0 < abs(value) < _SMALLEST_NORMAL:
            text = shortest(literal)
        else:
            text = f"uintBitsToFloat({literal.bits:#x}u)"
        return f"({text})" if text[0] == "-" else text

    def helper(self, name: str, result: tuple[str, int], params: Sequence[str]) -> None:
        """Declare a helper for the given scalar names, and for vectors of them if the result has more than one."""
        scalar, count = result
        for size in dict.fromkeys([1, count]):
            types = [vector_name(param, size) for param in params]
            if (name, *types) not in self._helpers:
                self._helpers.add((name, *types))
                if size == 1:
                    self.declarations.append(helpers.for_scalars(name, scalar, types))
                else:
                    self.declarations.append(helpers.for_vectors(name, vector_name(scalar, size), types, size))
