"""Parses names, types and expressions."""

from bisect import bisect_right

from engine.shader.hlsl import literals, syntax, types
from engine.shader.hlsl.cursor import PRECEDENCE, Cursor
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.preprocessor import Preprocessed
from engine.shader.hlsl.report import Report


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RESERVED_MODIFIERS = _words(
    """const static uniform extern volatile inline typedef groupshared in out inout row_major column_major unorm snorm
    unsigned nointerpolation"""
)
# The others are ordinary names, except in front of a type.
MODIFIERS = _RESERVED_MODIFIERS | _words(
    """precise shared export globallycoherent linear centroid noperspective sample
    point line triangle lineadj triangleadj"""
)
STRUCT_WORDS = _words("struct class interface")
KEYWORDS = (
    _RESERVED_MODIFIERS
    | _words("if else for while do switch case default break continue discard return true false void")
    | _words("struct cbuffer tbuffer namespace register packoffset sampler_state")
)
_ASSIGNMENTS = _words("= += -= *= /= %= <<= >>= &= |= ^=")
_LITERAL_WORDS = _words("true false NULL")
_PREFIXES = _words("+ - ! ~")
_POSTFIXES = _words(". [ ++ --")


class ExpressionParser(Cursor):
    keywords = KEYWORDS
    precedence = PRECEDENCE

    def __init__(self, text: Preprocessed, report: Report) -> None:
        super().__init__(text.tokens, text.start)
        self.report = report
        self._packings = text.packings
        # `(a) - b` is a cast only if `a` is a type, so the parser tracks which names are.
        self.scopes: list[dict[str, bool]] = [{}]
        self._declared_types: set[str] = set()
        self.function_templates: set[str] = set()

    # Names and types

    def declare(self, name: Token, is_type: bool) -> None:
        self.scopes[-1][name.text] = is_type
        if is_type:
            self._declared_types.add(name.text)

    def is_type(self, name: str) -> bool:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return name in self._declared_types or types.built_in(name) is not None

    def at_identifier(self) -> bool:
        return self.token.kind is Kind.NAME and self.token.text not in self.keywords

    def identifier(self, what: str = "a name") -> Token:
        if not self.at_identifier():
            raise self.unexpected(what)
        return self.advance()

    def name(self, what: str = "a name") -> syntax.Name:
        rooted = self.accept("::")
        path = [self.identifier(what)]
        while self.accept("::"):
            path.append(self.identifier())
        return syntax.Name(path[-1], tuple(path[:-1]) if rooted or len(path) > 1 else None)

    def last_of_name(self, ahead: int) -> int:
        """Given how far ahead a name starts, return how far ahead its last word is."""
        ahead += self.peek(ahead).text == "::"
        while self.peek(ahead + 1).text == "::":
            ahead += 2
        return ahead

    def at_modifier(self, ahead: int = 0) -> bool:
        word = self.peek(ahead).text
        if word not in MODIFIERS:
            return False
        return word in _RESERVED_MODIFIERS or (self.peek(ahead + 1).kind is Kind.NAME and not self.is_type(word))

    def modifiers(self, found: dict[str, Token]) -> dict[str, Token]:
        while self.at_modifier():
            word = self.advance()
            if found.setdefault(word.text, word) is not word:
                self.report.error(word, f"{word!r} is given twice")
        return found

    def type_name(self) -> syntax.TypeName:
        modifiers = self.modifiers({})
        if (
            self.token.text in ("typename", "enum")
            and self.peek().kind is Kind.NAME
            and not self.is_type(self.token.text)
        ):
            self.advance()
        _, packs_rows = self._packings[bisect_right(self._packings, (self.index, True)) - 1]
        is_struct = self.token.text in STRUCT_WORDS and self.peek().text not in ("(", ")", ";", "=")
        if is_struct and self.advance() and self.token.text == "{":
            name = syntax.Name(self.previous.respelled(Kind.NAME, "(unnamed struct)"))
        elif "unsigned" in modifiers and not self.is_type(self.token.text):
            name = syntax.Name(modifiers["unsigned"].respelled(Kind.NAME, "int"))
        else:
            name = syntax.Name(self.advance()) if self.token.text == "void" else self.name("a type")
        arguments = self.type_arguments() if self.token.text == "<" else None
        if arguments is not None and self.token.text == "::" and self.peek(2).text != "(":
            owner, _ = syntax.TypeName(name.at, name, {}, arguments), self.advance()
            name, arguments = syntax.Name(self.identifier("a type"), (), owner), None
        return syntax.TypeName(name.at, name, self.modifiers(modifiers), arguments, is_struct, None, packs_rows)

    def type_arguments(self) -> list[syntax.TypeName | syntax.Expression]:
        self.expect("<")
        arguments: list[syntax.TypeName | syntax.Expression] = []
        while not self.token.text.startswith(">") and (not arguments or self.accept(",")):
            arguments.append(self.nested(lambda: self.type_or_value(is_first=not arguments)))
        self.expect_closing_angle()
        return arguments

    def type_or_value(self, is_first: bool = False) -> syntax.TypeName | syntax.Expression:
        """A name that nothing declares is more likely a misspelt type if it comes first."""
        word = self.peek(last := self.last_of_name(0))
        is_unknown = self.at_identifier() and word.text not in (
            "NULL",
            "sizeof",
            *(name for each in self.scopes for name in each),
        )
        is_type = (self.is_type(word.text) or (is_first and is_unknown)) and not self.is_value(last + 1)
        if is_type or self.at_modifier() or self.token.text in ("typename", "struct", "void"):
            return self.type_name()
        return self._binary(PRECEDENCE["+"])

    def is_value(self, ahead: int) -> bool:
        """Given what follows a type's name, whether that starts a constructor or names a static member."""
        depth = 0
        while self.peek(ahead).text == "<" or (depth > 0 and self.peek(ahead).text not in (";", "{", "")):
            depth += {"<": 1, ">": -1, ">>": -2}.get(self.peek(ahead).text, 0)
            ahead += 1
        following = self.peek(ahead).text
        return depth == 0 and (following == "(" or (following == "::" and not self.is_type(self.peek(ahead + 1).text)))

    def sizes(self) -> list[syntax.Expression | None]:
        sizes = []
        while self.accept("["):
            sizes.append(None if self.token.text == "]" else self.expression())
            self.expect("]")
        return sizes

    # Expressions

    def expression(self) -> syntax.Expression:
        parts = [self.assignment()]
        while self.accept(","):
            parts.append(self.assignment())
        return syntax.Comma(parts[-1].at, parts) if len(parts) > 1 else parts[0]

    def initialiser(self) -> syntax.Expression:
        if self.token.text != "{":
            return self.assignment()
        braces = syntax.Braces(self.advance(), [])
        while self.token.text != "}":
            braces.items.append(self.nested(self.initialiser))
            if not self.accept(","):
                break
        self.expect("}", "to end the list")
        return braces

    def assignment(self) -> syntax.Expression:
        left = self._binary(1)
        if self.token.text == "?":
            at = self.advance()
            if_true = self.nested(self.expression)
            self.expect(":")
            return syntax.Conditional(at, left, if_true, self.nested(self.assignment))
        if self.token.text in _ASSIGNMENTS:
            return syntax.Assignment(self.advance(), left, self.nested(self.assignment))
        return left

    def arguments(self) -> list[syntax.Expression]:
        self.expect("(")
        return self.nested(lambda: self.listed(self.assignment, ")"))

    def _binary(self, lowest: int) -> syntax.Expression:
        left = self.unary()
        while (level := self.precedence.get(self.token.text, 0)) >= lowest:
            left = syntax.Binary(self.advance(), left, self._binary(level + 1))
        return left

    def unary(self) -> syntax.Expression:
        text = self.token.text
        if text in _PREFIXES:
            return syntax.Unary(self.advance(), self.nested(self.unary))
        if text in ("++", "--"):
            return syntax.Increment(self.advance(), self.nested(self.unary), postfix=False)
        if text == "(" and (cast := self._cast()):
            return cast
        operand = self.primary()
        while self.token.text in _POSTFIXES:
            operand = self._postfix(operand)
        return operand

    def _cast(self) -> syntax.Cast | None:
        last = self.last_of_name(1)
        named = (
            self.is_type(self.peek(last).text)
            and self.peek(last + 1).text in (")", "[", "<")
            and not self.is_value(last + 1)
        )
        if not (named or self.at_modifier(1) or self.peek().text == "struct"):
            return None
        at, type, sizes = self.advance(), self.type_name(), self.sizes()
        self.expect(")")
        return syntax.Cast(at, type, sizes, self.nested(self.unary))

    def _postfix(self, base: syntax.Expression) -> syntax.Expression:
        at = self.advance()
        if at.text == "[":
            index = self.nested(self.expression)
            self.expect("]")
            return syntax.Index(at, base, index)
        if at.text != ".":
            return syntax.Increment(at, base, postfix=True)
        if self.token.text == "template" and self.peek().kind is Kind.NAME:
            self.advance()
        name = self.identifier("a member's name")
        if self.token.text == "(":
            return syntax.MethodCall(name, base, self.arguments())
        if (
            self.token.text == "<"
            and (name.text in self.function_templates or self.is_type(self.peek().text))
            and self.is_value(0)
        ):
            types = self.type_arguments()
            return syntax.MethodCall(name, base, self.arguments(), types)
        return syntax.Member(name, base)

    def primary(self) -> syntax.Expression:
        token = self.token
        if token.kind is Kind.NUMBER:
            return self._number()
        if token.kind is Kind.CHARACTER or token.text in _LITERAL_WORDS:
            return syntax.Literal(self.advance())
        if token.kind is Kind.NAME or token.text == "::":
            return self._named()
        if self.accept("("):
            inner = self.nested(self.expression)
            self.expect(")")
            return inner
        if token.kind is Kind.STRING:
            pieces = []
            while self.token.kind is Kind.STRING:
                pieces.append(literals.string(self.advance()))
            return syntax.String(token, "".join(pieces))
        raise self.unexpected("an expression")

    def _number(self) -> syntax.Expression:
        """The lexer takes `1.0.xxx` as one token, as C does."""
        token = self.advance()
        digits, _, swizzle = token.text.rpartition(".")
        if not (digits and swizzle) or swizzle.strip("xr"):
            return syntax.Literal(token)
        literal = syntax.Literal(token.respelled(Kind.NUMBER, digits))
        return syntax.Member(token.respelled(Kind.NAME, swizzle), literal)

    def _named(self) -> syntax.Expression:
        last = self.last_of_name(0)
        if self.peek(last + 1).text in ("(", "<") and self.is_type(self.peek(last).text):
            type = self.type_name()
            if type.name.owner:
                return type.name
            if not self.accept("::"):
                return syntax.Constructor(type.at, type, self.arguments())
            name = syntax.Name(self.identifier(), (), type)
        elif self.token.text == "sizeof":
            at, _, operand, _ = self.advance(), self.expect("("), self.nested(self.type_or_value), self.expect(")")
            return syntax.SizeOf(at, operand)
        else:
            name = self.name("an expression")
        if self.token.text == "<" and name.at.text in self.function_templates and self.is_value(0):
            name.arguments = self.type_arguments()
        return syntax.Call(name.at, name, self.arguments()) if self.token.text == "(" else name
