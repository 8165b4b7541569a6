"""What the readers share in turning a parser's complaint into one that a user can act on."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from engine.base.errors import ContentError


def explain_unknown(data: bytes, expected: str) -> str:
    """Say why a file is not what its name promises. `expected` ends the sentence "is not ..."."""
    if not data.strip():
        return "is empty; save or export it again"
    if data.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer in place of the real file; run `git lfs pull`"
    return f"is not {expected}"


def parse_json(text: str, path: str | Path, **hooks: Any) -> Any:
    """`hooks` go to `json.loads`, which unlike msgspec gives a fault's line, and takes the NaN that tools write."""
    try:
        return json.loads(text, **hooks)
    except json.JSONDecodeError as error:
        raise ContentError(path, f"line {error.lineno}, column {error.colno}: {_json_fault(error)}") from None
    except RecursionError:
        raise ContentError(path, "is nested too deeply to read; flatten it") from None
    except ValueError:
        raise ContentError(path, "holds a number with thousands of digits; shorten it") from None


def whole_or_float(number: str) -> int | float:
    """A `parse_float` hook for files in which 1.0 and 1 are the same number."""
    value = float(number)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _json_fault(error: json.JSONDecodeError) -> str:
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


def explain_mismatch(error: msgspec.ValidationError) -> str:
    """Turn msgspec's "Expected `int`, got `str` - at `$.a[0]`" into "a[0]: expected int, got str"."""
    cause, _, place = str(error).replace("`", "").partition(" - at $")
    cause = lower_first(re.sub(r" \| null\b", "", cause))
    cause = re.sub(r"float [<>]= -?3\.4e\+38", "a finite number", cause)
    return f"{place.lstrip('.')}: {cause}" if place else cause


def lower_first(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
