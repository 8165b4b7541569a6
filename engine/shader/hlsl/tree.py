"""The checked tree. Names are resolved, every expression has a type, and every conversion is written out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from msgspec import Struct

from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import UnsupportedError
from engine.shader.hlsl.syntax import Register
from engine.shader.hlsl.types import Attributes, Bitfield, Declared, Numeric, Type


class Storage(Enum):
    LOCAL = "local"
    PARAMETER = "parameter"
    STATIC = "static"
    SHARED = "groupshared"
    UNIFORM = "uniform"
    SPECIALISED = "specialisation constant"
    INPUT = "input"  # GLSL's stage inputs and outputs are globals
    OUTPUT = "output"


@dataclass(slots=True, eq=False)
class Variable(Declared):
    storage: Storage = Storage.LOCAL
    initialiser: Expression | None = None  # or the default of a uniform or a parameter
    registers: list[Register] = field(default_factory=list)
    packoffset: Register | None = None
    buffer: ConstantBuffer | None = None
    annotations: list[Variable] = field(default_factory=list)
    state_blocks: list[list[State]] | None = None
    assignments: int = 0  # how many places in the source assign to it, besides its declaration

    @property
    def passes_in(self) -> bool:
        return "in" in self.modifiers or not self.passes_out

    @property
    def passes_out(self) -> bool:
        return "out" in self.modifiers


@dataclass(slots=True, eq=False)
class ConstantBuffer:
    name: str
    at: Token
    members: list[Variable] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    attributes: Attributes = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Function(Declared):
    """Its `type`, `semantic` and `modifiers` are those of its result."""

    parameters: list[Variable] = field(default_factory=list)
    this: Variable | None = None
    body: list[Statement] | None = None
    wants_constants: bool = False  # it indexes an array of objects, or gives a sample an offset
    unsupported: UnsupportedError | None = None  # reported only if a shader needs the function

    def __str__(self) -> str:
        parameters = ", ".join(
            f"{('inout ' if each.passes_in else 'out ') * each.passes_out}{each.type} {each.name}".strip()
            for each in self.parameters
        )
        return f"{self.type} {self.name}({parameters})"


class State(Struct):
    at: Token
    values: list[Expression]
    index: int | None
    is_call: bool


class Pass(Struct):
    at: Token
    name: str
    annotations: list[Variable]
    states: list[State]


class Technique(Struct):
    at: Token
    name: str
    annotations: list[Variable]
    passes: list[Pass]


@dataclass(slots=True)
class Program:
    start: Token
    globals: list[Variable] = field(default_factory=list)  # static locals too
    functions: list[Function] = field(default_factory=list)
    techniques: list[Technique] = field(default_factory=list)


# Expressions


class Expression(Struct, eq=False):
    at: Token
    type: Type


class Constant(Expression):
    """A literal scalar, with all its digits until it is converted to the type that it ends up as."""

    value: bool | int | float


class Text(Expression):
    value: str


class Null(Expression):
    pass


class Word(Expression):
    """A name in a state block that nothing declares, such as `LINEAR`."""


class Shader(Expression):
    """A compiled shader in an effect. With no function, `at` names what is not supported."""

    function: Function | None = None
    arguments: list[Expression] = []  # for the function's uniform parameters


class Reference(Expression):
    variable: Variable


class Field(Expression):
    base: Expression
    index: int


class Bits(Field):
    """A bitfield within `base`, which is its word."""

    bitfield: Bitfield


class Element(Expression):
    """Of an array, a vector, a matrix or a structured buffer; with no index, what a `ConstantBuffer<T>` holds."""

    base: Expression
    index: Expression | None


class Texel(Expression):
    base: Expression
    coordinates: Expression
    layer: Expression | None = None  # the mip level or the sample


class Swizzle(Expression):
    """Some components of `base`: a swizzle, or a cast to something smaller that is assigned to."""

    base: Expression
    components: tuple[int, ...]


class Cast(Expression):
    operand: Expression


class Compose(Expression):
    """A constructor or an initialiser list: the components of all the parts, each converted."""

    parts: list[Expression]


class Unary(Expression):
    operator: str
    operand: Expression


class Binary(Expression):
    """Both operands have one type."""

    operator: str
    left: Expression
    right: Expression


class Select(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


class Branch(Select):
    """Evaluates only the side that is chosen, as GLSL's `?:`, `&&` and `||` do."""


class Assign(Expression):
    """With an operator, the target's old value is first converted to the type of `value`."""

    target: Expression
    value: Expression
    operator: str = ""
    gives_old: bool = False


class Sequence(Expression):
    parts: list[Expression]


class Call(Expression):
    """An argument that passes out keeps its own type; any other has its parameter's."""

    function: Function
    arguments: list[Expression]
    this: Expression | None = None
    changes_this: bool = False
    from_prelude: bool = False  # from the prelude


class BuiltinCall(Expression):
    builtin: Builtin
    arguments: dict[str, Expression]  # by parameter; a method's object is "self"
    generic: Numeric | None = None  # what T stands for


def mentions_locals(node: object) -> bool:
    """Whether an expression needs a variable that exists only while its function runs."""
    return any(variable.storage in (Storage.LOCAL, Storage.PARAMETER) for variable in variables_in(node))


def variables_in(node: object) -> Iterator[Variable]:
    pending, seen = [node], set()
    while pending:
        match part := pending.pop():
            case Reference():
                yield part.variable
            case Expression() if part not in seen:  # all the calls of a function share its default values
                seen.add(part)
                pending += [getattr(part, name) for name in part.__struct_fields__]
            case list() | dict():
                pending += part.values() if isinstance(part, dict) else part


# Statements


class Statement(Struct, eq=False):
    at: Token


class Declare(Statement):
    variable: Variable


class Evaluate(Statement):
    expression: Expression


class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]
    attributes: Attributes


class Counter(Struct):
    """The variable of a `for` loop that only its step changes."""

    variable: Variable
    first: Expression


class Loop(Statement):
    condition: Expression | None
    step: Expression | None
    body: list[Statement]
    tests_first: bool
    attributes: Attributes
    counter: Counter | None  # only if the body would gain from having it as a constant


class Case(Struct):
    labels: list[int | None]  # None for the default
    body: list[Statement]


class Switch(Statement):
    selector: Expression
    cases: list[Case]


class Return(Statement):
    value: Expression | None


class Jump(Statement):
    kind: Literal["break", "continue", "discard"]
