"""String tables: text/LANGUAGE.toml, with named arguments and plurals."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from engine.base.errors import ContentError, log, suggest
from engine.base.limits import STRINGS_BYTES
from engine.base.unicode import PLURAL_CATEGORIES, plural_category
from engine.content.dotted_toml import flatten, parse_toml
from engine.content.search_path import Source

# Unlike str.format, this reaches no attributes, and its widths are too small to exhaust memory.
_FIELD = re.compile(r"\{\{|\}\}|\{(?P<name>[^\W\d]\w*)(?::(?P<format>\+?\d{0,2},?(?:\.\d)?[df%]?))?\}")
_MOST_WARNINGS = 100


class StringTable(Struct, frozen=True):
    language: str
    forms: Mapping[str, Mapping[str, str]]  # by key, then by plural category; a plain string has only "other"

    def __len__(self) -> int:
        return len(self.forms)

    def arguments(self, key: str) -> set[str]:
        """The names that a string needs values for."""
        forms = self.forms[key]
        named = {field["name"] for form in forms.values() for field in _FIELD.finditer(form) if field["name"]}
        return named | {"count"} if len(forms) > 1 else named

    def template(self, key: str, count: object) -> str:
        """A form called `zero` is used for 0 in any language."""
        forms = self.forms[key]
        if len(forms) == 1:
            return forms["other"]
        try:
            number = float(count)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            raise KeyError("count") from None
        if number == 0 and "zero" in forms:
            return forms["zero"]
        return forms.get(plural_category(self.language, number), forms["other"])


def fill(template: str, arguments: Mapping[str, object]) -> str:
    """Put in the arguments, in one pass, so that what they contain is never looked at. Raises `KeyError`."""
    return "".join(fill_pieces(template, arguments))


def fill_pieces(template: str, arguments: Mapping[str, object]) -> Iterator[str]:
    """An argument that is a string comes out as the same object."""
    start = 0
    for field in _FIELD.finditer(template):
        yield template[start : field.start()]
        yield _formatted(arguments[field["name"]], field["format"] or "") if field["name"] else field[0][0]
        start = field.end()
    yield template[start:]


def _formatted(value: object, spec: str) -> str:
    try:
        return (str(value) if isinstance(value, Enum) else value) if isinstance(value, str) else format(value, spec)
    except (TypeError, ValueError):  # a number's format for something else
        return str(value)


def read_strings(source: Source) -> StringTable:
    """Raises a `ContentError` with every bad entry."""
    return parse_strings(source.decode(source.read(STRINGS_BYTES)), source.path)


def parse_strings(text: str, path: Path) -> StringTable:
    table, problems = {}, []
    for key, value in flatten(parse_toml(text, path), _is_plural):
        table[key] = value if isinstance(value, dict) else {"other": value}
        problems += [f"{key}: {problem}" for problem in _problems(table[key])]
    if problems:
        raise ContentError(path, *problems)
    return StringTable(path.stem, table)


def warn_of_unknown_arguments(path: Path, translation: StringTable, original: StringTable) -> None:
    """Only a warning, since a game may pass arguments that the original has no use for."""
    keys = filter(original.forms.__contains__, translation.forms)
    unknown = ((key, name) for key in keys for name in sorted(translation.arguments(key) - original.arguments(key)))
    for key, name in islice(unknown, _MOST_WARNINGS):
        hint = suggest(name, original.arguments(key))
        log.warning("%s: %s: %s.toml has no argument {%s} here; %s", path, key, original.language, name, hint)


def _is_plural(table: dict[str, Any]) -> bool:
    return (
        bool(table)
        and table.keys() <= {*PLURAL_CATEGORIES}
        and not any(isinstance(form, dict) for form in table.values())
    )


def _problems(forms: dict[str, Any]) -> list[str]:
    problems = [] if "other" in forms else ["a plural needs the form `other`; add it"]
    for form in forms.values():
        if not isinstance(form, str):
            problems.append(f"{form!r:.60} is not text; put it in quotes")
        elif re.search("[{}]", _FIELD.sub("", form)):
            problems.append(f"{form!r:.60} has a stray brace; write an argument as {{name}}, and a brace twice")
    return problems
