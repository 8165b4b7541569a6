"""Parses GLSL. Statements and operators are HLSL's; types, qualifiers and declarations differ."""

from engine.shader.glsl_frontend.names import TYPES
from engine.shader.hlsl import syntax
from engine.shader.hlsl.cursor import PRECEDENCE
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.parser.declarations import DeclarationParser
from engine.shader.hlsl.report import SourceError

_RESERVED_QUALIFIERS = frozenset("const uniform in out inout attribute varying".split())  # noqa: SIM905
_PRECISIONS = frozenset({"lowp", "mediump", "highp", "nonuniformEXT"})  # none changes the code
# Older versions allow the later qualifiers as names, so they count only in front of another word.
QUALIFIERS = (
    _RESERVED_QUALIFIERS
    | _PRECISIONS
    | {"buffer", "shared", "flat", "smooth", "noperspective", "centroid", "sample", "patch", "invariant", "precise"}
    | {"coherent", "volatile", "restrict", "readonly", "writeonly"}
)
KEYWORDS = (
    _RESERVED_QUALIFIERS
    | {"if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "discard", "return"}
    | {"true", "false", "void", "struct"}
)


class TypeName(syntax.TypeName):
    sizes: list[syntax.Expression | None] = []  # noqa: RUF012 (msgspec copies it)
    layout: tuple[syntax.Attribute, ...] = ()


class InterfaceBlock(syntax.Statement):
    """`uniform Name { ... } instance[2];`"""

    qualifiers: TypeName
    members: list[syntax.Statement]
    instance: syntax.Declarator | None


class Qualification(syntax.Statement):
    """Qualifiers with no type: defaults, as in `layout(std140) uniform;`, or `invariant gl_Position;`."""

    qualifiers: TypeName
    names: list[Token]


class DeclaredCondition(syntax.Assignment):
    """`while (bool more = next())`"""

    declaration: syntax.Variables


class GlslParser(DeclarationParser):
    keywords = KEYWORDS
    precedence = {**{operator: 2 * level for operator, level in PRECEDENCE.items()}, "^^": 3}  # noqa: RUF012

    def state_blocks(self) -> list[list[syntax.State]]:
        raise self.unexpected("';'")

    # Types

    def at_modifier(self, ahead: int = 0) -> bool:
        word = self.peek(ahead).text
        if word not in QUALIFIERS:
            return word == "layout" and self.peek(ahead + 1).text == "("
        return word in _RESERVED_QUALIFIERS or self.peek(ahead + 1).kind is Kind.NAME

    def _qualifiers(self) -> TypeName:
        """A type whose name is still to come."""
        type = TypeName(self.token, syntax.Name(self.token))
        while self.at_modifier() or (self.token.text == "buffer" and type.layout):
            word = self.advance()
            if word.text == "layout":
                self.expect("(")
                type.layout += tuple(self.listed(self._layout_qualifier, ")"))
            elif word.text not in _PRECISIONS and type.modifiers.setdefault(word.text, word) is not word:
                self.report.error(word, f"{word!r} is given twice")
        if self.token.text == "subroutine" and (self.peek().text == "(" or self.peek().kind is Kind.NAME):
            raise SourceError(self.token, "subroutines are not supported; choose the function with a switch")
        return type

    def _layout_qualifier(self) -> syntax.Attribute:
        name = self.identifier("a layout qualifier")
        return syntax.Attribute(name, name.text.lower(), [self.nested(self.assignment)] if self.accept("=") else [])

    def type_name(self) -> TypeName:
        return self._specifier(self._qualifiers())

    def _specifier(self, type: TypeName) -> TypeName:
        if keyword := self.accept("struct"):
            type.at = keyword.respelled(Kind.NAME, "(unnamed struct)") if self.token.text == "{" else self.identifier()
            type.is_struct, type.definition = True, syntax.StructBody(type.at, [], self.members(), False)
        else:
            type.at = self.accept("void") or self.identifier("a type")
        type.name, type.sizes = syntax.Name(type.at), self.sizes()
        return type

    # Expressions

    def _cast(self) -> None:
        """GLSL has constructors in place of casts."""
        if self.peek().text in TYPES and self.peek(2).text == ")" and self.peek(3).kind in (Kind.NAME, Kind.NUMBER):
            raise SourceError(self.token, f"GLSL has no casts; write {self.peek().text}(x)")

    def primary(self) -> syntax.Expression:
        if not self.at_identifier():
            return super().primary()
        if self.peek().text == "[" and self.peek(self._after_sizes(1)).text == "(":
            type = self.type_name()
            return syntax.Constructor(type.at, type, self.arguments())
        name = syntax.Name(self.advance())
        return syntax.Call(name.at, name, self.arguments()) if self.token.text == "(" else name

    def _after_sizes(self, ahead: int) -> int:
        """How far ahead the first token is that follows a run of square brackets."""
        depth = 0
        while ((token := self.peek(ahead)).text == "[" or depth) and token.kind is not Kind.END and token.text != ";":
            depth += (token.text == "[") - (token.text == "]")
            ahead += 1
        return ahead

    # Declarations

    def _at_declaration(self) -> bool:
        if self.at_modifier() or self.token.text in ("struct", "void"):
            return True
        return self.at_identifier() and self.peek(self._after_sizes(1)).kind is Kind.NAME

    def _simple(self) -> syntax.Statement:
        if self.token.text in ("demote", "terminateInvocation") and self.peek().text == ";":
            self.token = self.token.respelled(Kind.NAME, "discard")  # which already keeps derivatives right
            return self._jump()
        return super()._simple()

    def loop_condition(self) -> syntax.Expression:
        if not self._at_declaration():
            return self.expression()
        type, name = self.type_name(), self.identifier()
        declaration = syntax.Variables(name, type, [syntax.Declarator(name)])
        return DeclaredCondition(self.expect("="), syntax.Name(name), self.assignment(), declaration)

    def _attributed(self) -> syntax.Statement:
        self.attributes()
        return self.declaration()

    def variables(self) -> syntax.Statement:
        declaration = self.declaration()
        if isinstance(declaration, syntax.Function) and declaration.body:
            raise SourceError(declaration.at, "a function cannot be defined inside another; is a '}' missing?")
        return declaration

    def declaration(self) -> syntax.Statement:
        if self.token.text == "precision" and self.peek().kind is Kind.NAME:
            at, _ = self.advance(), self.type_name()
            self.end_statement()
            return syntax.Block(at, [])
        type = self._qualifiers()
        if type.modifiers or type.layout:
            if self.at_identifier() and self.peek().text == "{":
                return self._interface_block(type)
            if self.token.text == ";" or (self.peek().text in (",", ";") and self.token.text not in TYPES):
                return Qualification(type.at, type, self.listed(self.identifier, ";"))
        self._specifier(type)
        if self.at_identifier() and self.peek().text == "(":
            return self._function(type, syntax.Name(self.advance()))
        if self.token.text == ";" and not type.is_struct:
            return syntax.Block(self.advance(), [])
        return self._with_sizes(self._declarators(type))

    def _with_sizes(self, variables: syntax.Variables) -> syntax.Variables:
        """`float[2] a[3]` is `float a[3][2]`."""
        type = variables.type
        assert isinstance(type, TypeName)
        for declarator in variables.declarators:
            declarator.sizes += type.sizes
        type.sizes, variables.attributes = [], type.layout
        return variables

    def _declarator(self, name: Token, is_type: bool = False) -> syntax.Declarator:
        return syntax.Declarator(name, self.sizes(), initialiser=self.initialiser() if self.accept("=") else None)

    def _bindings(self, declarator: syntax.Declarator) -> syntax.Declarator:
        return declarator

    def _parameter(self) -> syntax.Variables:
        parameter = self._with_sizes(super()._parameter())
        if default := parameter.declarators[0].initialiser:
            raise SourceError(default.at, "GLSL has no default arguments; write an overload")
        return parameter

    def _interface_block(self, qualifiers: TypeName) -> InterfaceBlock:
        block = InterfaceBlock(self.advance(), qualifiers, self.members(), None)
        if self.at_identifier() and self.peek().kind is not Kind.NAME:
            block.instance = syntax.Declarator(self.advance(), self.sizes())
        self.end_statement()
        return block
