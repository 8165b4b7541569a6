"""The abstract syntax tree, before name resolution and type checking."""

from __future__ import annotations

from msgspec import Struct

from engine.shader.hlsl.lexer import Token


class Node(Struct, eq=False):
    at: Token  # where messages point: the operator, keyword or declared name


# Expressions


class Expression(Node):
    pass


class Literal(Expression):
    """A number, a character, `true`, `false` or `NULL`."""


class String(Expression):
    value: str


class Name(Expression):
    qualifiers: tuple[Token, ...] | None = None  # what precedes '::'; empty for the global namespace
    owner: TypeName | None = None  # or that, as in `Box<float>::size`
    arguments: list[TypeName | Expression] | None = None  # of a function template


class Unary(Expression):
    operand: Expression


class Increment(Expression):
    operand: Expression
    postfix: bool


class Binary(Expression):
    left: Expression
    right: Expression


class Comma(Expression):
    parts: list[Expression]


class Assignment(Expression):
    target: Expression
    value: Expression


class Conditional(Expression):
    condition: Expression
    if_true: Expression
    if_false: Expression


class Cast(Expression):
    type: TypeName
    sizes: list[Expression | None]
    operand: Expression


class Constructor(Expression):
    type: TypeName
    arguments: list[Expression]


class Call(Expression):
    callee: Name
    arguments: list[Expression]


class MethodCall(Expression):
    base: Expression
    arguments: list[Expression]
    type_arguments: list[TypeName | Expression] | None = None


class SizeOf(Expression):
    operand: TypeName | Expression


class Member(Expression):
    base: Expression


class Index(Expression):
    base: Expression
    index: Expression


class Braces(Expression):
    """An initialiser list."""

    items: list[Expression]


class Compile(Expression):
    """`compile vs_2_0 main(true)` or `CompileShader(vs_5_0, main(true))`; `at` is the profile."""

    call: Call


class Assembly(Expression):
    """An `asm` block, whose text is skipped."""


# Declarations


class Attribute(Node):
    name: str  # in lower case, with any namespace: "unroll", "vk::binding"
    arguments: list[Expression]


class TypeName(Node):
    name: Name
    modifiers: dict[str, Token] = {}
    arguments: list[TypeName | Expression] | None = None  # between '<' and '>'
    is_struct: bool = False  # written as `struct Name`
    definition: StructBody | None = None
    packs_rows: bool = False  # the default that `#pragma pack_matrix` gives here


class StructBody(Node):
    bases: list[TypeName]
    members: list[Statement]
    is_interface: bool


class Register(Node):
    """`register(t3, space1)`, or `packoffset(c3.y)`."""

    letter: str
    number: int
    space: int = 0
    component: int = 0
    profile: str = ""  # the one stage that it applies to, as in register(vs, c0)


class State(Node):
    """`Name[index] = value;`, or a call such as `SetBlendState(a, b, c);`."""

    values: list[Expression]
    index: int | None = None
    is_call: bool = False


class Declarator(Node):
    sizes: list[Expression | None] = []
    semantic: Token | None = None
    registers: list[Register] = []
    packoffset: Register | None = None
    annotations: list[Variables] = []
    initialiser: Expression | None = None
    state_blocks: list[list[State]] | None = None
    width: Expression | None = None  # of a bitfield


class Statement(Node, kw_only=True):
    attributes: tuple[Attribute, ...] = ()


class Variables(Statement):
    """Variables, fields, typedefs or one parameter, or only a struct."""

    type: TypeName
    declarators: list[Declarator]


class Function(Statement):
    result: TypeName
    name: Name
    parameters: list[Variables]
    semantic: Token | None
    body: Block | None


class Enum(Statement):
    is_scoped: bool
    base: TypeName | None
    enumerators: list[Declarator]


class TemplateParameter(Node):
    type: TypeName | None  # None for `typename T`
    default: TypeName | Expression | None


class Template(Statement):
    """A function or a struct. With arguments after its name, it specialises an earlier template."""

    parameters: list[TemplateParameter]
    declaration: Function | Variables


class ConstantBuffer(Statement):
    head: Declarator
    members: list[Statement]


class Namespace(Statement):
    members: list[Statement]


class Pass(Node):
    name: str
    annotations: list[Variables]
    states: list[State]


class Technique(Statement):
    name: str
    annotations: list[Variables]
    passes: list[Pass]


# Statements


class Block(Statement):
    statements: list[Statement]


class Evaluate(Statement):
    expression: Expression


class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement | None


class Loop(Statement):
    """`for`, `while` or `do`."""

    start: Statement | None
    condition: Expression | None
    step: Expression | None
    body: Statement


class Case(Node):
    label: Expression | None  # None for `default`
    statements: list[Statement]


class Switch(Statement):
    selector: Expression
    cases: list[Case]


class Return(Statement):
    value: Expression | None


class Jump(Statement):
    """`break`, `continue` or `discard`."""


class Unit(Node):
    declarations: list[Statement]
    skipped_names: set[str]  # in statements that did not parse, which may have declared them
