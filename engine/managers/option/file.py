"""The player's options.toml: reading it, checking it, and changing it without disturbing the rest."""

from collections.abc import Mapping, MutableMapping
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError, log
from engine.base.files import read_bytes, write_atomically
from engine.base.limits import OPTIONS_BYTES
from engine.base.text import decode_text
from engine.content.dotted_toml import flatten, parse_toml
from engine.managers.option.settings import BINDING_SETTING, BINDINGS, STANDARD_SETTINGS, OptionValue
from engine.platform.controls import NAMING_ADVICE

FORMAT_VERSION = 1


class NewerOptionsError(ContentError):
    """The file comes from a later version of the game, which may still want it as it is."""


def read_options(path: Path) -> dict[str, Any]:
    """Return the file's values by dotted key, as yet unchecked."""
    values = _parse(read_bytes(path, OPTIONS_BYTES), path)
    for key in values:
        # An unknown key may be a game's own, but hardly one that is a slip away from one of ours.
        if key not in STANDARD_SETTINGS and (close := _nearest_standard_key(key)):
            log.warning("%s: the engine has no option %s; did you mean %s?", path, key, close)
    return values


def check_options(path: Path) -> dict[str, Any]:
    """Return the file's values, or raise a `ContentError` with every bad one. Unknown keys may be a game's own."""
    values, problems = read_options(path), []
    for key, value in values.items():
        if setting := BINDING_SETTING if key.startswith(BINDINGS) else STANDARD_SETTINGS.get(key):
            try:
                values[key] = setting.accept(value)
            except ValueError as remedy:
                problems.append(describe_bad_value(key, value, remedy))
    if problems:
        raise ContentError(path, *problems)
    return values


def describe_bad_value(key: str, value: object, remedy: ValueError) -> str:
    if key.startswith(BINDINGS) and not str(remedy).endswith("?"):
        return f"{key} cannot be {value!r:.80}; {NAMING_ADVICE}"
    return f"{key} cannot be {value!r:.80}; {remedy}"


def write_options(path: Path, changes: Mapping[str, OptionValue | None]) -> None:
    """Apply `changes` to the file as it is now, so that edits from elsewhere survive. None removes a key.

    Raises `OSError` or `ContentError`.
    """
    from tomlkit.exceptions import TOMLKitError

    data = _read_or_set_aside(path)
    text = decode_text(data)
    wanted = _parse(data, path) | {key: _as_toml(value) for key, value in changes.items()}
    try:
        text = _edited(text if text.endswith("\n") or not text else text + "\n", changes)
        written = _parse(text.encode(), path)
    except (TOMLKitError, ValueError, ContentError):
        written = None
    # A key may be spelt in two ways, and tomlkit can garble an unusual file, so the result is read back first.
    if written is None or any(repr(written.get(key)) != repr(value) for key, value in wanted.items()):
        raise ContentError(path, "cannot be changed safely; write each key once, under the heading of its table")
    write_atomically(path, (text.replace("\n", "\r\n") if b"\r" in data else text).encode())


def _nearest_standard_key(key: str) -> str | None:
    section, _, name = key.casefold().rpartition(".")
    for standard in STANDARD_SETTINGS:
        its_section, _, its_name = standard.rpartition(".")
        if section in (its_section, "") and get_close_matches(name, [its_name], cutoff=0.85):
            return standard
    return None


def _edited(text: str, changes: Mapping[str, OptionValue | None]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    document.setdefault("version", FORMAT_VERSION)
    for key, value in changes.items():
        table, name = _place_of(key, document)
        is_section = isinstance(table.get(name), MutableMapping)
        if value is not None:
            if is_section:  # "hud" and "hud.scale" can only stand side by side with the second in quotes
                table.update(flatten({name: table.pop(name).unwrap()}))
            table[name] = _as_toml(value)
        elif not is_section:
            table.pop(name, None)
    return tomlkit.dumps(document)


def _as_toml(value: OptionValue | None) -> object:
    return list(value) if isinstance(value, tuple) else value


def _parse(data: bytes, path: Path) -> dict[str, Any]:
    values = dict(flatten(parse_toml(decode_text(data), path)))
    version = str(values.pop("version", FORMAT_VERSION)).strip()[:20]
    if not version.isdecimal():
        raise ContentError(path, f"version cannot be {version!r}; write version = {FORMAT_VERSION}")
    if int(version) > FORMAT_VERSION:
        raise NewerOptionsError(path, f"has format version {version}, not {FORMAT_VERSION}; update the game")
    return values


def _read_or_set_aside(path: Path) -> bytes:
    """Return what the file holds, or nothing after moving an unreadable one out of harm's way."""
    if not path.exists():
        return b""
    try:
        data = read_bytes(path, OPTIONS_BYTES)
        _parse(data, path)
    except NewerOptionsError:
        raise
    except ContentError:
        aside = next(name for n in count(1) if not (name := path.with_name(f"{path.name}.bad{n}")).exists())
        path.rename(aside)
        log.warning("%s could not be read, so it is kept as %s and a new one is written", path, aside.name)
        return b""
    return data


def _place_of(key: str, table: MutableMapping[str, Any]) -> tuple[MutableMapping[str, Any], str]:
    """The table that holds `key`, which is made if need be, and the key's name within it."""
    while key not in table and "." in key:
        section, rest = key.split(".", 1)
        if not isinstance(table.setdefault(section, {}), MutableMapping):
            break  # a plain value has taken the section's name; a quoted key reads the same and leaves it alone
        table, key = table[section], rest
    return table, key
