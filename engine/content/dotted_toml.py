"""Reads the TOML files that people edit, as one flat table with dotted keys."""

import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:  # a TOMLDecodeError, or an integer with too many digits
        raise ContentError(path, f"is not valid TOML: {error}; mend that line") from None
    except RecursionError:
        raise ContentError(path, "its values are nested too deeply; flatten them") from None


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
