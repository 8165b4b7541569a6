"""Turns a cell, as text or as JSON's or TOML's own value, into what its column holds."""

import math
import re
import reprlib
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum

from engine.base.errors import suggest
from engine.base.text import normalized
from engine.content.booleans import parse_bool
from engine.content.tables.numbers import Notation
from engine.content.tables.schema import Column, Scalar, fold

NOT_CALCULATED = "#UNCALCULATED!"
"""Stands for a workbook's formula whose result was never stored."""

_NOUNS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}
# What a formula that failed leaves behind, in the commonest languages.
_ERROR_VALUE = re.compile(r"#(N/[ADV]|NV|¡?[A-Z/0]{3,}!|¿?(NAME|NOM|NOMBRE|NOME)\?)|Err:\d{3}")
_LARGEST_INT = 2**63 - 1  # so that a column fits an array


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_error_value(cell: object) -> bool:
    return isinstance(cell, str) and bool(_ERROR_VALUE.fullmatch(cell))


def convert(cell: object, column: Column, notation: Notation) -> object:
    """Raises `ValueError`, with the cause and what was expected."""
    if is_error_value(cell):
        if cell == NOT_CALCULATED:
            raise ValueError("holds a formula with no result; open the file in a spreadsheet, recalculate and save it")
        raise ValueError(f"expected {describe(column)}, found {cell!r}; mend the formula that gave this error")
    if column.shape == "single":
        return _convert_scalar(cell, column.items[0], notation)
    parts = split(cell, column)
    if column.shape == "fixed" and len(parts) != len(column.items):
        raise ValueError(f"expected {describe(column)}, found {len(parts)} in {_show(cell)}")
    if isinstance(cell, str) and "," in cell and parts == [cell.strip()] and notation.decimal != ",":
        raise ValueError(f"{_show(cell)} could be one number or several; write | between them, or leave out the comma")
    return tuple(_convert_scalar(part, item, notation) for part, item in _pair(parts, column))


def scalars(value: object, column: Column) -> Iterator[tuple[object, Scalar]]:
    """Each single value of a converted cell, with its description."""
    return _pair(list(value) if isinstance(value, tuple) else [value], column)


def describe(column: Column) -> str:
    if column.shape == "single":
        return _describe_scalar(column.items[0])
    return f"{len(column.items) if column.shape == 'fixed' else 'some'} values with | between them"


def split(cell: object, column: Column) -> list[object]:
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [cell]
    if "|" in cell or ";" in cell:
        separator = r"[|;]"
    elif any(item.type in (int, float) for item in column.items):
        separator = r",?\s+"  # a comma with no space after it is a decimal mark
    else:
        separator = ","
    return [part.strip() for part in re.split(separator, cell) if part.strip()]


def _pair(parts: list[object], column: Column) -> Iterator[tuple[object, Scalar]]:
    return zip(parts, column.items * len(parts) if column.shape == "list" else column.items, strict=True)


def _convert_scalar(cell: object, scalar: Scalar, notation: Notation) -> object:
    value: object
    if scalar.type is str:
        value = _text(cell)
    elif scalar.type is bool:
        value = parse_bool(_without_point(cell))
    elif scalar.type is Enum:
        value = _choice(cell, scalar)
    else:
        value = _number(cell, scalar, notation)
    if value is None:
        raise ValueError(f"expected {_describe_scalar(scalar)}, found {_show(cell)}{_hint(cell, scalar)}")
    return value


def _text(cell: object) -> str | None:
    if type(cell) not in (str, int):
        return None
    text = normalized("NFC", str(cell).strip())
    if re.search(r"[\0\ufffd\ud800-\udfff]", text):
        raise ValueError(f"{_show(cell)} holds a damaged character; type it again and save the file as UTF-8")
    return text


def _without_point(cell: object) -> str:
    """pandas writes 1 as 1.0 in a column that has an empty cell."""
    return str(cell).strip().removesuffix(".0")


def _choice(cell: object, scalar: Scalar) -> object:
    text = str(cell).strip()
    for spelling in (text, _without_point(text)):
        if spelling in scalar.choices:
            return scalar.choices[spelling]
    # Folding drops hyphens, which must not turn -1 into 1.
    alike = [choice for name, choice in scalar.choices.items() if text[:1].isalpha() and fold(name) == fold(text)]
    return alike[0] if len(alike) == 1 else None


def _number(cell: object, scalar: Scalar, notation: Notation) -> int | float | None:
    exact = None
    if isinstance(cell, str):
        exact = notation.read(cell)
    elif isinstance(cell, int | float) and not isinstance(cell, bool):
        exact = Decimal(cell)
    if exact is None or not math.isfinite(exact):
        return None
    if scalar.type is int and (exact != int(exact) or abs(exact) > _LARGEST_INT):
        return None
    number = int(exact) if scalar.type is int else float(exact)
    return number if scalar.range is None or scalar.range.low <= number <= scalar.range.high else None


def _describe_scalar(scalar: Scalar) -> str:
    if scalar.type is Enum:
        return "one of " + ", ".join(scalar.choices)
    return f"{_NOUNS[scalar.type]} {scalar.range}" if scalar.range else _NOUNS[scalar.type]


def _hint(cell: object, scalar: Scalar) -> str:
    if scalar.choices and (hint := suggest(str(cell), scalar.choices)).endswith("?"):
        return f"; {hint}"
    if str(cell).startswith("="):
        return "; save the formula's value, not the formula"
    if scalar.type in (int, float) and re.fullmatch(
        r"\d{4}-\d\d-\d\d|\d\d?[./-] ?([^\W\d]{3}|\d\d?[./-]\d{2,4})|[^\W\d]{3}[ -]\d\d", str(cell)
    ):
        return "; the spreadsheet took the number for a date, so format the column as numbers and type it again"
    return ""


def _show(cell: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = 60
    return shortener.repr(cell)
