"""Evaluates the condition of `#if` and `#elif`."""

import operator
from collections.abc import Callable

from engine.shader.hlsl import literals
from engine.shader.hlsl.cursor import PRECEDENCE, Cursor
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.macros import Macros
from engine.shader.hlsl.report import SourceError


def _divide(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_UNARY: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda left, right: bool(left or right),
    "&&": lambda left, right: bool(left and right),
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "<<": lambda left, right: left << (right & 63),
    ">>": lambda left, right: left >> (right & 63),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
}


def holds(directive: Token, tokens: list[Token], macros: Macros) -> bool:
    expanded = macros.expand(_replace_defined(directive, tokens, macros))
    condition = _Condition(_replace_defined(directive, expanded, macros), directive)
    value = condition.conditional(live=True)
    if not condition.done:
        raise condition.unexpected("the end of the condition")
    return value != 0


def _replace_defined(directive: Token, tokens: list[Token], macros: Macros) -> list[Token]:
    cursor, output = Cursor(tokens, directive), []
    while not cursor.done:
        token = cursor.advance()
        if token.text == "defined":
            parenthesised = cursor.accept("(")
            if cursor.token.kind is not Kind.NAME:
                raise cursor.unexpected("a macro's name")
            token = token.respelled(Kind.NUMBER, "1" if cursor.advance().text in macros else "0")
            if parenthesised:
                cursor.expect(")")
        output.append(token)
    return output


class _Condition(Cursor):
    """Computes in 64 bits while it parses. `live` is false in an operand that `&&`, `||` or `?:` passes over."""

    def conditional(self, live: bool) -> int:
        value = self._binary(1, live)
        if not self.accept("?"):
            return value
        chosen = self.nested(lambda: self.conditional(live and value != 0))
        self.expect(":")
        other = self.nested(lambda: self.conditional(live and value == 0))
        return chosen if value else other

    def _binary(self, lowest: int, live: bool) -> int:
        left = self._operand(live)
        while (level := PRECEDENCE.get(self.token.text, 0)) >= lowest:
            sign = self.advance()
            decided = sign.text == ("||" if left else "&&")
            right = self._binary(level + 1, live and not decided)
            if right == 0 and sign.text in "/%":
                if live:
                    raise SourceError(sign, "division by zero in a condition")
                right = 1
            left = (_BINARY[sign.text](left, right) + (1 << 63)) % (1 << 64) - (1 << 63)
        return left

    def _operand(self, live: bool) -> int:
        if self.token.text in _UNARY:
            return _UNARY[self.advance().text](self.nested(lambda: self._operand(live)))
        if self.accept("("):
            value = self.nested(lambda: self.conditional(live))
            self.expect(")")
            return value
        match self.token.kind:
            case Kind.NUMBER:
                return literals.integer(self.advance())
            case Kind.CHARACTER:
                return ord(literals.string(self.advance())[0])
            case Kind.NAME:
                return self.advance().text == "true"
        raise self.unexpected("a number or a macro")
