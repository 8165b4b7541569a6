"""Line breaking, at the places that Unicode allows."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate, pairwise

from engine.base.unicode import grapheme_boundaries, line_boundaries

_HANGUL = "[\u1100-\u11ff\u3130-\u318f\uac00-\ud7af]"
# Korean puts spaces between words, and reads best when they stay whole. A soft hyphen would not show.
_NO_BREAK = re.compile(f"(?<={_HANGUL})(?=\\w)|(?<=[\\w%)\\]])(?={_HANGUL})|(?<=\xad)")
_SPACES = " \u3000\u200b\u2060"


def wrap(text: str, width: float, advances: Sequence[float], joined: Collection[int] = ()) -> Iterator[range]:
    """Split a paragraph into lines no wider than `width`. Only a word that fits on no line is cut.

    `advances` has each character's width, and no line ends at an index in `joined`.
    """
    offsets = list(accumulate(advances, initial=0.0))

    def trimmed(start: int, end: int) -> range:
        while end > start and text[end - 1] in _SPACES:
            end -= 1
        return range(start, end)

    def fits(start: int, end: int) -> bool:
        return offsets[trimmed(start, end).stop] - offsets[start] <= width + 1e-6

    start = 0
    for piece, end in pairwise(_breaks(text, fits, joined)):
        if not fits(start, end) and trimmed(start, piece) and trimmed(piece, end):
            yield trimmed(start, piece)
            start = piece
    yield trimmed(start, len(text))


def _breaks(text: str, fits: Callable[[int, int], bool], joined: Collection[int]) -> Iterator[int]:
    allowed = [at for at in line_boundaries(text) if at not in joined and not _NO_BREAK.match(text, at)]
    yield 0
    for start, end in pairwise(dict.fromkeys([0, *allowed, len(text)])):
        if fits(start, end):
            yield end
        else:
            yield from (start + at for at in grapheme_boundaries(text[start:end])[1:] if start + at not in joined)
