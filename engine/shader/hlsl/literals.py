"""Reads the value of a number, character or string token."""

import math
import re

from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import SourceError

_INTEGER = re.compile(r"(?:0x(?P<hex>[0-9a-f]{1,32})|(?P<octal>0[0-7]{0,31})|(?P<decimal>[1-9][0-9]{0,31}))([ul]{0,3})")
_FLOAT = re.compile(r"((?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)(f|h|l|lf|)")
_RADIXES = {"hex": 16, "octal": 8, "decimal": 10}
_FLOAT_SUFFIXES = {"": "float", "f": "float", "h": "half", "l": "double", "lf": "double"}
_SPECIAL_FLOATS = {"1.#inf": math.inf, "1.#ind": math.nan, "1.#qnan": math.nan}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))")
_ESCAPED = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def number(token: Token) -> tuple[int | float, str]:
    """Return a number's value, and the name of its type."""
    text = token.text.lower()
    if match := _INTEGER.fullmatch(text):
        form = next(name for name in _RADIXES if match[name])
        value = int(match[form], _RADIXES[form])
        unsigned = "u" in match[4] or (form != "decimal" and value >= 1 << 31)
        return value, "uint" if unsigned else "int"
    if (match := _FLOAT.fullmatch(text)) and not text.isdigit():
        return float(match[1]), _FLOAT_SUFFIXES[match[2]]
    if text in _SPECIAL_FLOATS:
        return _SPECIAL_FLOATS[text], "float"
    raise SourceError(token, f"{token!r} is not a valid number")


def integer(token: Token) -> int:
    value, _ = number(token)
    if not isinstance(value, int):
        raise SourceError(token, f"expected an integer, but found {token!r}")
    return value


def string(token: Token) -> str:
    """Return the text between the quotes of a string or character."""
    if "\ufffd" in token.text:
        raise SourceError(token, "this string is not valid UTF-8; save the file as UTF-8")
    return _ESCAPE.sub(_unescape, token.text[1:-1])


def _unescape(match: re.Match[str]) -> str:
    hexadecimal, octal, other = match.groups()
    if other:
        return _ESCAPED.get(other, str(other))
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))
