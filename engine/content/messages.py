"""Helpers that turn a parser's error into a message for the user."""

import re

import msgspec

EMPTY = "is empty; save or export it again"


def explain_unknown(data: bytes, expected: str) -> str:
    """Say why a file is not what its name promises. `expected` ends the sentence "is not ..."."""
    return f"is not {expected}" if data.strip() else EMPTY


def explain_mismatch(error: msgspec.ValidationError) -> str:
    """Turn msgspec's "Expected `int`, got `str` - at `$.a[0]`" into "a[0]: expected int, got str"."""
    cause, _, place = str(error).replace("`", "").partition(" - at $")
    cause = lower_first(re.sub(r" \| null\b", "", cause))
    cause = re.sub(r"float [<>]= -?3\.4e\+38", "a finite number", cause)
    return f"{place.lstrip('.')}: {cause}" if place else cause


def lower_first(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
