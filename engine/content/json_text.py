"""Parses JSON, once its size and depth are known to be within the limits."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import JSON_PARTS, JSON_VALUES, NESTING
from engine.content.messages import lower_first

_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_SIGNS = bytes(set(range(256)) - set(b'"[]{},:'))
_HIGH, _LOW = r"\\u[dD][89abAB][0-9a-fA-F]{2}", r"\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_HALF_A_CHARACTER = re.compile(f"{_HIGH}(?!{_LOW})|{_LOW}(?<!{_HIGH}{_LOW})")


def parse_json(text: str, path: str | Path, **hooks: Any) -> Any:
    """`hooks` go to `json.loads`, which unlike msgspec gives a fault's line, and takes the NaN that tools write."""
    check_json(text, path)
    try:
        return json.loads(text, **hooks)
    except json.JSONDecodeError as error:
        raise ContentError(path, f"line {error.lineno}, column {error.colno}: {_fault(error)}") from None
    except ValueError:
        raise ContentError(path, "holds a number with thousands of digits; shorten it") from None


def check_json(text: str, path: str | Path) -> None:
    """Check the limits by counting punctuation outside strings, which is far quicker than parsing."""
    if "\\" in text:
        text = text.replace("\\\\", "..").replace('\\"', "..")
    signs = np.frombuffer(text.encode(errors="replace").translate(_BRACES_AS_BRACKETS, _NOT_SIGNS), np.uint8)
    outside = signs[~np.logical_xor.accumulate(signs == ord('"'))].tobytes()
    opened = outside.count(b"[")
    JSON_PARTS.check(opened + outside.count(b":"), path)
    JSON_VALUES.check(opened + outside.count(b","), path)
    brackets = np.frombuffer(outside.translate(None, b'",:')[: 2 * opened], np.uint8)
    NESTING.check(np.where(brackets == ord("["), 1, -1).cumsum().max(initial=0), path)
    # Python would make a string of it, which can be neither printed, nor drawn, nor given to msgspec.
    if ("\\ud" in text or "\\uD" in text) and (half := _HALF_A_CHARACTER.search(text)):
        line = text.count("\n", 0, half.start()) + 1
        raise ContentError(path, f"line {line}: {half[0]} is only half of a character; remove it")


def looks_like_object(text: str) -> bool:
    """A comment counts, so that `parse_json` can say what is wrong with it."""
    return text.lstrip().startswith(("{", "//", "/*"))


def without_nulls(members: dict[str, Any]) -> dict[str, Any]:
    """An `object_hook` for files that scripts may write, with null where an editor leaves a member out."""
    if None not in members.values():
        return members
    return {name: value for name, value in members.items() if value is not None}


def whole_or_float(number: str) -> int | float:
    """A `parse_float` hook for files in which 1.0 and 1 are the same number."""
    value = float(number)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _fault(error: json.JSONDecodeError) -> str:
    before, here = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 80]
    if not here.strip():
        return "the JSON ends too soon; close its brackets, or save the file again"
    if re.match(r",\s*[]}]", before[-1:] + here) or re.match(r",\s*[]}]", here):
        return "JSON allows no comma before a closing bracket; remove it"
    if here.startswith(("//", "/*", "#")):
        return "JSON allows no comments; remove it"
    if here[0] in "'“”‘’":
        return 'JSON allows only plain double quotes; write "'
    cause = lower_first(error.msg).removesuffix(" at").removesuffix(" starting")
    return f"{cause} at {here[0]!r}; mend the JSON there"
