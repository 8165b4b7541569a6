"""Line breaking: at spaces, and in Chinese and Japanese between nearly any two characters.

Korean puts spaces between words and reads best when they stay whole, so Hangul counts as letters.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator

_UNSPACED = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_NEVER_FIRST = frozenset(
    "!%),.:;?]}’”…‥、。，．・：；！？％）］｝〉》」』】〕〗〙〜～ー々ゝゞヽヾぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶ"
)
_NEVER_LAST = frozenset("([{‘“（［｛〈《「『【〔〖〘￥＄")
_SPACES = " \u3000\u200b"


def wrap(text: str, width: float, measure: Callable[[str], float]) -> list[str]:
    """Split `text` into lines no wider than `width`. Only a word that fits on no line is cut."""
    return [line for paragraph in text.split("\n") for line in _wrap_paragraph(paragraph, width, measure)]


def _wrap_paragraph(text: str, width: float, measure: Callable[[str], float]) -> Iterator[str]:
    line = ""
    for word in _words(text):
        fits_a_line = measure(word.rstrip(_SPACES)) <= width
        for piece in [word] if fits_a_line else word:
            if line.strip(_SPACES) and measure((line + piece).rstrip(_SPACES)) > width:
                yield line.rstrip(_SPACES)
                line = ""
            line += piece
    yield line.rstrip(_SPACES)


def _words(text: str) -> Iterator[str]:
    """The runs that stay together, each with the spaces after it."""
    start = 0
    for at in range(1, len(text)):
        if _may_break(text[at - 1], text[at]):
            yield text[start:at]
            start = at
    yield text[start:]


def _may_break(before: str, after: str) -> bool:
    if after in _SPACES or after in _NEVER_FIRST or before in _NEVER_LAST or unicodedata.combining(after):
        return False
    if before in _SPACES or (before in "-–—" and after.isalpha()):
        return True
    return bool(_UNSPACED.match(before) or _UNSPACED.match(after))
