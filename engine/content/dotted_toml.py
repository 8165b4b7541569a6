"""Reads the TOML files that people edit, as one flat table with dotted keys."""

import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError

# What word processors and web pages put in place of the characters that TOML wants.
_LOOK_ALIKES = {"[\xa0\u3000]": "use plain spaces", "[“”‘’]": "use straight quotes"}


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # a TOMLDecodeError, or an integer with too many digits
        raise ContentError(path, f"is not valid TOML: {error}; {_remedy(text, str(error))}") from None
    except RecursionError:
        raise ContentError(path, "its values are nested too deeply; flatten them") from None


def _remedy(text: str, error: str) -> str:
    if not (place := re.search(r"line (\d+), column (\d+)", error)):
        return "close the quote or bracket that is still open"
    line = text.split("\n")[int(place[1]) - 1]
    culprit = line[int(place[2]) - 1 :]
    remedy = next(
        (remedy for pattern, remedy in _LOOK_ALIKES.items() if re.match(pattern, culprit)), "mend the mistake"
    )
    return f"{remedy} in {line!r:.100}"


def flatten(
    table: dict[str, Any], is_leaf: Callable[[dict[str, Any]], bool] = lambda table: False
) -> Iterator[tuple[str, Any]]:
    """Yield each value with its dotted key, in the file's order. A table for which `is_leaf` holds is one value."""
    pending = list(reversed(table.items()))
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict) and not is_leaf(value):
            pending += [(f"{key}.{name}", inner) for name, inner in reversed(value.items())]
        else:
            yield key, value
