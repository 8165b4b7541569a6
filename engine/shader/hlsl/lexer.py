"""Splits source text into preprocessing tokens, which remember where they came from."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

from msgspec import Struct

from engine.base import limits
from engine.shader.errors import Position, ShaderError


class Kind(Enum):
    NAME = 1  # the values are the groups of _TOKEN
    NUMBER = 2
    STRING = 3
    CHARACTER = 4
    OPEN_COMMENT = 5
    PUNCTUATION = 6
    END = 7


_TOKEN = re.compile(
    r"""(?:[^\S\n]+ | //[^\n]* | /\*.*?\*/ | [\ufeff\x00\x1a])*+
    (?: ([A-Za-z_][A-Za-z0-9_]*)
      | ([0-9]\.\#[A-Z]+ | 0[xX]\w* | \.?[0-9](?:[eE][-+]|[\w.])*)
      | ("(?:[^"\\\n]|\\.)*+")
      | ('(?:[^'\\\n]|\\[^\n][0-9a-fA-F]*)')
      | (/\*.*)
      | (<<= | >>= | \.\.\. | \#\# | :: | \+\+ | -- | && | \|\| | \^\^ | << | >> | [-+*/%&|^<>=!]= | "[^\n]* | [^\n])
      | (\n\s*|\Z) )""",
    re.VERBOSE | re.DOTALL,
)
# In Shift JIS, GBK and Big5, the second byte of a comment's last character may be that of a backslash.
_CONTINUATION = re.compile(r"\\(?<![^\x00-\x7f]\\)[ \t]*+\n")
_KINDS = {kind.value: kind for kind in Kind}


class Source:
    """One inclusion of one file."""

    def __init__(self, name: str, text: str, included_at: "Token | None" = None) -> None:
        self.name = name
        self.included_at = included_at
        self.text = _CONTINUATION.sub("", text)  # joining continued lines before lexing keeps every token whole
        self._written = text
        self._renumberings = [(0, name, 1)]

    def renumber(self, offset: int, line: int, name: str | None) -> None:
        """Obey `#line`: the line after the one at `offset` gets this number."""
        index = self._index(offset) + 1
        self._renumberings.append((index, name or self._renumberings[-1][1], line - index))

    def position(self, offset: int) -> Position:
        index = self._index(offset)
        _, name, shift = self._renumberings[bisect_right(self._renumberings, index, key=itemgetter(0)) - 1]
        return Position(name, index + shift, offset - self._starts[index] + 1)

    def line(self, offset: int) -> str:
        return self._lines[self._index(offset)]

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    @cached_property
    def _lines(self) -> list[str]:
        return self._written.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        """Where each written line begins in the joined text."""
        lengths = [
            len(_CONTINUATION.sub("", line + "\n")) if "\\" in line else len(line) + 1 for line in self._lines[:-1]
        ]
        return [0, *accumulate(lengths)]


class Token(Struct, eq=False, gc=False):
    kind: Kind
    text: str
    source: Source
    offset: int
    spaced: bool = False  # white space comes before it
    expanded_from: "Token | None" = None  # the use of the macro whose body it is from
    generation: int = 0  # the length of that chain
    no_expand: bool = False  # it names a macro inside that macro's own expansion, so it never expands

    @property
    def site(self) -> "Token":
        """The token that the user wrote here: this one, or the outermost macro that led to it."""
        token = self
        while token.expanded_from:
            token = token.expanded_from
        return token

    @property
    def position(self) -> Position:
        site = self.site
        return site.source.position(site.offset)

    def respelled(self, kind: Kind, text: str) -> "Token":
        return Token(kind, text, self.source, self.offset, self.spaced, self.expanded_from, self.generation)

    def __repr__(self) -> str:
        return "the end of the input" if self.kind is Kind.END else f"'{self.text}'"


def lex(source: Source) -> Iterator[list[Token]]:
    """Yield the tokens of each line that has any. No spelling fails here, since `#if 0` may skip any text."""
    line: list[Token] = []
    end_of_line, most, longest = Kind.END.value, limits.SHADER_TOKENS.most, limits.SHADER_TOKEN_LENGTH.most
    for match in _TOKEN.finditer(source.text):
        group = match.lastindex or end_of_line
        if group != end_of_line:
            start, end = match.span(group)
            if end - start > longest and group != Kind.OPEN_COMMENT.value:
                place = source.position(start) if source.name else None
                raise ShaderError(f"{limits.SHADER_TOKEN_LENGTH.exceeded(end - start)}; shorten it", place)
            line.append(Token(_KINDS[group], match[group], source, start, start > match.start() or not line))
        if (group == end_of_line and line) or len(line) > most:  # so long a line is refused as soon as it is seen
            yield line
            line = []


def spell(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()
