"""Reads the TOML files that people edit, as one flat table with dotted keys."""

import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError
from engine.base.limits import NESTING, TOML_KEY, TOML_TOKENS

# What word processors and web pages put in place of the characters that TOML wants.
_LOOK_ALIKES = {"[\xa0\u3000]": "use plain spaces", "[“”‘’]": "use straight quotes"}
_MOST_BITS = 1024  # tomllib takes any number in hexadecimal, even one that Python then refuses to print
# A string or a comment that is not closed runs to the end, so no text is scanned twice.
_TOKEN = re.compile(
    r"""(?P<opening>[\[{]) | (?P<closing>[\]}]) | \#[^\n]*+
    | (?P<dotted>\.[ \t]*+)?
      (?: [\w+:-]++
        | "{3}(?:[^"\\]++|\\.|"(?!""))*+"{0,5} | "(?:[^"\\\n]++|\\.)*+"?
        | '{3}(?:[^']++|'(?!''))*+'{0,5} | '[^'\n]*+'? )""",
    re.VERBOSE | re.DOTALL,
)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    _check_tokens(text, path)
    try:
        tree = tomllib.loads(text)
    except ValueError as error:  # a TOMLDecodeError, or an integer with too many digits
        raise ContentError(path, f"is not valid TOML: {error}; {_remedy(text, str(error))}") from None
    _check_tree(tree, path)
    return tree


def _check_tokens(text: str, path: Path) -> None:
    """tomllib is slow, recurses into brackets, and takes the square of a dotted key's length in time and memory."""
    brackets = dots = 0
    for count, token in enumerate(_TOKEN.finditer(text), 1):
        kind = token.lastgroup
        brackets += (kind == "opening") - (kind == "closing")
        dots = dots + 1 if kind == "dotted" else 0
        if brackets + dots > NESTING.most or count > TOML_TOKENS.most:
            NESTING.check(brackets + dots, path)
            TOML_TOKENS.check(count, path)


def _check_tree(tree: dict[str, Any], path: Path) -> None:
    """Headings, keys and brackets nest together, and a heading is a part of every key under it."""
    pending: list[tuple[Any, int, int]] = [(tree, 1, -1)]
    while pending:
        node, depth, length = pending.pop()
        NESTING.check(depth, path)
        for key, value in node.items() if isinstance(node, dict) else (("", item) for item in node):
            TOML_KEY.check(whole := length + len(key) + bool(key), path)
            if isinstance(value, dict | list):
                pending.append((value, depth + 1, whole))
            elif isinstance(value, int) and value.bit_length() > _MOST_BITS:
                raise ContentError(path, "holds a number with hundreds of digits; shorten it")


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
