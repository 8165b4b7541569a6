"""Rich text: a string in which parts are coloured or bold, or are icons."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from engine.base.color import parse_color
from engine.base.errors import EngineError
from engine.base.internal import Internal, internal
from engine.content.assets import Asset, check_handle
from engine.content.strings import fill_pieces

if TYPE_CHECKING:
    from engine.content.image import Image

_TAG = re.compile(r"(\[\[|\[/?b\]|\[color=[^\[\]]*\]|\[/color\])")
_OBJECT = "\ufffc"


class Style(NamedTuple):
    color: tuple[float, ...] | None = None
    bold: bool = False
    cap: Literal["key", "button"] | None = None
    """The frame around a control's label: square or round."""
    image: Asset[Image] | None = None


PLAIN = Style()


class RichText(str):
    """Text with `[b]bold[/b]` and `[color=#f80]coloured[/color]` parts, which goes wherever a string is drawn.

    `{arguments}` are put in as in a string table, and are never markup. One that is a `RichText` keeps its own look.
    `[[` is a bracket. As a string it is the text without the tags.
    """

    styles: Internal[tuple[Style, ...]]
    """One for each character."""

    def __new__(cls, markup: str, /, **arguments: object) -> Self:
        try:
            return cls.from_pieces(_parse(markup, arguments))
        except KeyError as name:
            raise EngineError(f"{markup!r:.80} needs the argument {name}; pass it, or write a brace twice") from None

    @classmethod
    def icon(cls, image: Asset[Image]) -> RichText:
        """An image that sits in a line of text, as high as the letters. Pass it as an argument."""
        check_handle(image, "image")
        return cls.from_pieces([(_OBJECT, Style(image=image))])

    @classmethod
    @internal
    def from_pieces(cls, pieces: Iterable[tuple[str, Style]]) -> Self:
        texts, styles = [], []
        for text, outer in pieces:
            texts.append(text)
            if isinstance(text, RichText):
                styles += [
                    own._replace(color=own.color or outer.color, bold=own.bold or outer.bold) for own in text.styles
                ]
            else:
                styles += [outer] * len(text)
        made = str.__new__(cls, "".join(texts))
        made.styles = tuple(styles)
        return made

    def __add__(self, other: str) -> RichText:
        return self.from_pieces([(self, PLAIN), (other, PLAIN)]) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> RichText:
        return self.from_pieces([(other, PLAIN), (self, PLAIN)]) if isinstance(other, str) else NotImplemented

    def __eq__(self, other: object) -> bool:
        """Two that look different are unequal, so that a cache tells them apart."""
        return str.__eq__(self, other) is True and self.styles == getattr(other, "styles", self.styles)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __reduce__(self) -> tuple[object, ...]:
        """A copy must not be parsed again."""
        return self.from_pieces, (list(zip(self, self.styles, strict=True)),)


def _parse(markup: str, arguments: Mapping[str, object]) -> Iterator[tuple[str, Style]]:
    """A tag that is left open lasts to the end, and any other bracket is text."""
    colors: list[tuple[float, ...] | None] = [None]
    bold = 0
    for piece in _TAG.split(markup):
        if piece == "[b]" or (piece == "[/b]" and bold):
            bold += 1 if piece == "[b]" else -1
        elif piece.startswith("[color=") and _TAG.fullmatch(piece):
            colors.append(parse_color("".join(fill_pieces(piece[len("[color=") : -1], arguments)).strip()))
        elif piece == "[/color]" and len(colors) > 1:
            colors.pop()
        else:
            style = Style(colors[-1], bold > 0)
            yield from ((text, style) for text in fill_pieces("[" if piece == "[[" else piece, arguments))
