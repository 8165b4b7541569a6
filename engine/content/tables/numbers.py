"""Numbers as spreadsheets write them around the world: 1234.5, "1.234,5", 1'234.5, 1 234,5, 1,2E+03, 25%."""

import re
from collections.abc import Iterable
from decimal import Decimal

from msgspec import Struct

from engine.base.text import normalized


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<sign>[+-]?)(?=[{decimal}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<mark>[ '’{thousands}])\d{{3}}(?:(?P=mark)\d{{3}})*)"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d{{1,3}})?(?P<percent> ?%)?"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,2})?")  # nearly every cell, and never in doubt
_LONGEST = 400


class Notation(Struct, frozen=True):
    """How to read the one form that is a number in both conventions: 1.250 or 1,250."""

    decimal: str | None = None  # the mark that the file's other numbers use
    usual: str = "."  # the mark that is decimal when they do not tell

    @staticmethod
    def infer(cells: Iterable[str], usual: str) -> "Notation":
        marks: set[str] = set()
        for cell in cells:
            if len(readings := _readings(cell)) == 1:
                marks.update(readings)
        return Notation(marks.pop() if len(marks) == 1 else None, usual)

    def read(self, text: str) -> Decimal | None:
        """Return None if `text` is no number. Raises `ValueError` if it could be either of two."""
        if _PLAIN.fullmatch(text):
            return Decimal(text)
        readings = _readings(text)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if self.decimal is not None:
            return readings[self.decimal]
        if self.usual in text:
            return readings[self.usual]
        small, large = sorted(readings.values(), key=abs)
        raise ValueError(
            f"{text!r} could mean {small.normalize():f} or {large}, and the file's other numbers do not tell which; "
            "write it with no thousands separator, or with a fourth decimal"
        )


def _readings(text: str) -> dict[str, Decimal]:
    """The value that `text` has with each decimal mark that fits it."""
    text = normalized("NFKC", text).strip().replace("−", "-")
    readings = {}
    for decimal, pattern in _PATTERNS.items():
        if len(text) <= _LONGEST and (parts := pattern.fullmatch(text)):
            whole = parts["whole"].replace(parts["mark"] or " ", "")
            value = Decimal(f"{parts['sign']}{whole}.{parts['fraction'] or ''}{parts['exponent'] or ''}")
            readings[decimal] = value.scaleb(-2) if parts["percent"] else value
    return readings
