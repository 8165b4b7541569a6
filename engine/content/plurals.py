"""Plural rules. The categories are those of Unicode's CLDR, for whole numbers."""

from collections.abc import Callable

CATEGORIES = frozenset(("zero", "one", "two", "few", "many", "other"))


def _is_slavic_few(n: int) -> bool:
    return 2 <= n % 10 <= 4 and not 12 <= n % 100 <= 14


def _russian(n: int) -> str:
    return "one" if n % 10 == 1 and n % 100 != 11 else "few" if _is_slavic_few(n) else "many"


def _arabic(n: int) -> str:
    if n <= 2:
        return ("zero", "one", "two")[n]
    return "few" if 3 <= n % 100 <= 10 else "many" if n % 100 >= 11 else "other"


_FAMILIES: dict[str, Callable[[int], str]] = {
    "id ja km ko lo ms my th vi zh": lambda n: "other",
    "am bn fa fr hi pt": lambda n: "one" if n <= 1 else "other",
    "be ru uk": _russian,
    "bs hr sr": lambda n: _russian(n).replace("many", "other"),
    "pl": lambda n: "one" if n == 1 else "few" if _is_slavic_few(n) else "many",
    "cs sk": lambda n: "one" if n == 1 else "few" if 2 <= n <= 4 else "other",
    "ro": lambda n: "one" if n == 1 else "few" if n == 0 or 1 <= n % 100 <= 19 else "other",
    "he": lambda n: {1: "one", 2: "two"}.get(n, "other"),
    "ar": _arabic,
}
_RULES = {language: rule for languages, rule in _FAMILIES.items() for language in languages.split()}


def plural_category(language: str, count: float) -> str:
    """A language that is not listed counts like English."""
    if count % 1:
        return "other"
    if rule := _RULES.get(language.lower().replace("_", "-").split("-")[0]):
        return rule(abs(int(count)))
    return "one" if abs(count) == 1 else "other"
