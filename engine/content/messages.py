"""What the readers share in turning a parser's complaint into one that a user can act on."""

import json
import re
from collections.abc import Callable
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


def parse_json(text: str, path: str | Path, make_object: Callable[[list[tuple[str, Any]]], Any] | None = None) -> Any:
    try:
        return json.loads(text, object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        cause = lower_first(error.msg).removesuffix(" at").removesuffix(" starting")
        raise ContentError(path, f"line {error.lineno}, column {error.colno}: {cause}; mend the JSON there") from None
    except RecursionError:
        raise ContentError(path, "is nested too deeply to read; flatten it") from None
    except ValueError:
        raise ContentError(path, "holds a number with thousands of digits; shorten it") from None


def explain_mismatch(error: msgspec.ValidationError) -> str:
    """Turn msgspec's "Expected `int`, got `str` - at `$.a[0]`" into "a[0]: expected int, got str"."""
    cause, _, place = str(error).replace("`", "").partition(" - at $")
    cause = lower_first(re.sub(r" \| null\b", "", cause))
    return f"{place.lstrip('.')}: {cause}" if place else cause


def lower_first(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
