"""Steps through tokens, for the parser and for the conditions of `#if`."""

from collections.abc import Callable
from typing import TypeVar

from engine.base import limits
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.report import SourceError, over_limit

T = TypeVar("T")

PRECEDENCE = {
    operator: level
    for level, operators in enumerate(["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"], 1)
    for operator in operators.split()
}


class MissingError(SourceError):
    """A token that should follow the previous one is not there."""


class Cursor:
    def __init__(self, tokens: list[Token], last: Token) -> None:
        """`last` gives the place of the end where there are no tokens."""
        self._tokens = [*tokens, _just_after(tokens[-1] if tokens else last, Kind.END)]
        self.index = 0
        self.token = self._tokens[0]
        self.depth = 0

    @property
    def done(self) -> bool:
        return self.token.kind is Kind.END

    @property
    def previous(self) -> Token:
        return self._tokens[max(self.index - 1, 0)]

    def peek(self, ahead: int = 1) -> Token:
        return self._tokens[min(self.index + ahead, len(self._tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        if token.kind is not Kind.END:
            self.index += 1
            self.token = self._tokens[self.index]
        return token

    def seek(self, index: int) -> None:
        self.index = index
        self.token = self._tokens[index]

    def accept(self, text: str) -> Token | None:
        return self.advance() if self.token.text == text else None

    def expect(self, text: str, purpose: str = "") -> Token:
        if self.token.text == text:
            return self.advance()
        wanted = f"'{text}' {purpose}".strip()
        if self.index and self.previous.position[:2] != self.token.position[:2]:
            raise MissingError(_just_after(self.previous, Kind.PUNCTUATION), f"expected {wanted}")
        raise self.unexpected(wanted)

    def expect_closing_angle(self) -> None:
        """Take one '>', even from the front of '>>' or '>='."""
        token = self.token
        if len(token.text) > 1 and token.text[0] == ">":
            self.token = self._tokens[self.index] = token.respelled(Kind.PUNCTUATION, token.text[1:])
        else:
            self.expect(">")

    def unexpected(self, wanted: str) -> SourceError:
        if self.token.kind is Kind.PUNCTUATION and self.token.text.startswith('"'):
            return SourceError(self.token, "this string has no closing quote")
        if self.token.kind is Kind.PUNCTUATION and not (self.token.text.isascii() and self.token.text.isprintable()):
            character = f"U+{ord(self.token.text[0]):04X}"
            return SourceError(self.token, f"the character {character} may appear only in comments and strings")
        return SourceError(self.token, f"expected {wanted}, but found {self.token!r}")

    def nested(self, parse: Callable[[], T]) -> T:
        """Call `parse` one level deeper."""
        self.depth += 1
        try:
            if self.depth > limits.SHADER_NESTING.most:
                raise over_limit(self.token, limits.SHADER_NESTING, "move the inner part to a variable or function")
            return parse()
        finally:
            self.depth -= 1

    def listed(self, parse: Callable[[], T], closer: str) -> list[T]:
        """Parse items between commas, up to and including `closer`."""
        items: list[T] = []
        if self.token.text != closer:
            items.append(parse())
            while self.accept(","):
                items.append(parse())
        self.expect(closer)
        return items


def _just_after(token: Token, kind: Kind) -> Token:
    if token.expanded_from:
        return token.respelled(kind, "")
    return Token(kind, "", token.source, token.offset + len(token.text))
