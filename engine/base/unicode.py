"""Unicode text segmentation and CLDR plural rules, from ICU. It is loaded on first use."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import Any

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")

# ICU gives these the same rule as a language that it does not know.
_NO_PLURALS = (
    "bm bo dz hnj id ig ii in ja jbo jv jw kde kea km ko lkt lo ms my nqo osa sah ses sg su th to tpi wo yo yue zh"
)
# The CLDR data in Babel 2.19 is newer than ICU's, and gives these the rule of another language.
_NEWER_THAN_ICU = {"gl": "it", "tg": "hi", "vi": "hi"}


def grapheme_boundaries(text: str) -> list[int]:
    """From 0 to the length: where each user-perceived character starts or ends (UAX 29)."""
    return list(range(len(text) + 1)) if text.isascii() else _boundaries("CharacterBreaker", text)


def word_boundaries(text: str) -> list[int]:
    return _boundaries("WordBreaker", text)


def line_boundaries(text: str) -> list[int]:
    """Where a line may end (UAX 14). Thai, Lao, Khmer and Burmese, which have no spaces, go by a dictionary."""
    return _boundaries("LineBreaker", text)


@lru_cache(1024)
def plural_category(language: str, count: float) -> str:
    """A language that CLDR does not list counts like English."""
    return str(_plural_rule(language).format({"n": abs(count)}))


def _boundaries(breaker: str, text: str) -> list[int]:
    from icu4py import breakers

    # The segments' own offsets count UTF-16 units, and a lone surrogate cannot be passed.
    segments = getattr(breakers, breaker)(text.encode(errors="replace").decode(), "en")
    return list(accumulate(map(len, segments), initial=0))


@lru_cache(64)
def _plural_rule(language: str) -> Any:
    from icu4py.messageformat import MessageFormat

    pattern = "{n,plural," + "".join(f"{name}{{{name}}}" for name in PLURAL_CATEGORIES) + "}"
    tag = language.replace("-", "_") if re.fullmatch(r"[\w-]{2,30}", language, re.ASCII) else "en"
    rule = MessageFormat(pattern, _NEWER_THAN_ICU.get(tag.lower().partition("_")[0], tag))
    is_known = rule.format({"n": 1}) != "other" or tag.lower().partition("_")[0] in _NO_PLURALS.split()
    return rule if is_known else MessageFormat(pattern, "en")
