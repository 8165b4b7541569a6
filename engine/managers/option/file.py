"""The player's options.toml: reading it, checking it, and changing it without disturbing the rest."""

from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from engine.base.errors import ContentError, log
from engine.base.files import read_bytes, remove_temporary_files, write_atomically
from engine.base.limits import OPTIONS_BYTES
from engine.base.paths import is_file
from engine.base.storage import StoredFormat, damaged_name, locked
from engine.base.text import decode_text
from engine.content.dotted_toml import flatten, parse_toml
from engine.managers.option.settings import BINDING_SETTING, BINDINGS, STANDARD_SETTINGS, OptionValue
from engine.platform.controls import NAMING_ADVICE

OPTIONS_FORMAT: StoredFormat[dict[str, Any]] = StoredFormat("options", migrations=[])
"""A migration takes and returns the values by dotted key."""


class DamagedOptionsError(ContentError):
    """The file is corrupt. One that is newer, or cannot be opened, raises a plain `ContentError` instead."""


def read_options(path: Path) -> dict[str, Any]:
    """Return the file's values by dotted key, as yet unchecked."""
    values = _parse(read_bytes(path, OPTIONS_BYTES), path)
    for key in values:
        # An unknown key may be a game's own, but one this close to a standard key is probably a typo.
        if key not in STANDARD_SETTINGS and (close := _nearest_standard_key(key)):
            log.warning("%s: the engine has no option %s; did you mean %s?", path, key, close)
    return values


def read_backup(path: Path) -> dict[str, Any] | None:
    """The values as the game last wrote them to `path`, or None if no good copy is left."""
    return None if (data := _read_valid_backup(path)) is None else _parse(data, path)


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
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path.parent):
        remove_temporary_files(path.parent)
        old, damaged = read_bytes(path, OPTIONS_BYTES) if is_file(path) else b"", None
        try:
            _parse(old, path)
        except DamagedOptionsError:
            old, damaged = _read_valid_backup(path) or b"", old
        new = _apply_changes(old, changes, path)
        if damaged is not None:  # by copying, since a kill after a move would leave no options at all
            write_atomically(aside := damaged_name(path), damaged)
            log.warning("%s: is damaged, and was set aside as %s", path, aside.name)
        write_atomically(path, new)
        with suppress(OSError):  # the options are safe by now
            write_atomically(_backup_of(path), new)


def _apply_changes(data: bytes, changes: Mapping[str, OptionValue | None], path: Path) -> bytes:
    from tomlkit.exceptions import TOMLKitError

    text, stored = _decode(data, path), _parse_as_stored(data, path)[0]
    wanted = _parse(data, path) | {key: _as_toml(value) for key, value in changes.items()}
    migrated = {key: wanted.get(key) for key in stored | wanted if repr(wanted.get(key)) != repr(stored.get(key))}
    try:
        text = _edit_toml(text if text.endswith("\n") or not text else text + "\n", migrated | dict(changes))
        written = _parse(text.encode(errors="surrogateescape"), path)
    except (TOMLKitError, ValueError, RecursionError, ContentError):
        written = None
    # A key may be spelt in two ways, and tomlkit can garble an unusual file, so the result is read back first.
    if written is None or any(repr(written.get(key)) != repr(value) for key, value in wanted.items()):
        raise ContentError(path, "cannot be changed safely; write each key once, under the heading of its table")
    new = (text.replace("\n", "\r\n") if b"\r" in data else text).encode(errors="surrogateescape")
    OPTIONS_BYTES.check(len(new), path)
    return new


def _backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak")


def _read_valid_backup(path: Path) -> bytes | None:
    try:
        data = read_bytes(_backup_of(path), OPTIONS_BYTES)
        _parse(data, path)
    except ContentError:
        return None
    return data


def _nearest_standard_key(key: str) -> str | None:
    section, _, name = key.casefold().rpartition(".")
    for standard in STANDARD_SETTINGS:
        its_section, _, its_name = standard.rpartition(".")
        if section in (its_section, "") and get_close_matches(name, [its_name], cutoff=0.85):
            return standard
    return None


def _edit_toml(text: str, changes: Mapping[str, object]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    document["version"] = OPTIONS_FORMAT.version
    for key, value in changes.items():
        table, name = _locate_key(key, document)
        is_section = isinstance(table.get(name), MutableMapping)
        if value is not None:
            if is_section:  # "hud" and "hud.scale" can only stand side by side with the second in quotes
                table.update(flatten({name: table.pop(name).unwrap()}))
            table[name] = _as_toml(value)
        elif not is_section:
            table.pop(name, None)
    return tomlkit.dumps(document)


def _as_toml(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def _decode(data: bytes, path: Path) -> str:
    """A comment in another code page is harmless, and is written back byte for byte."""
    return decode_text(data, path, errors="surrogateescape")


def _parse(data: bytes, path: Path) -> dict[str, Any]:
    return OPTIONS_FORMAT.upgrade(*_parse_as_stored(data, path))


def _parse_as_stored(data: bytes, path: Path) -> tuple[dict[str, Any], int]:
    """Return the values and their version. A file that names none was written by hand, and counts as the first."""
    try:
        values = dict(flatten(parse_toml(_decode(data, path), path)))
        if "\\udc" in repr(values):
            decode_text(data, path)  # raises: the invalid byte is in a key or a value
    except ContentError as error:
        raise DamagedOptionsError(path, *error.problems) from None
    version, latest = str(values.pop("version", 1)).strip()[:20], OPTIONS_FORMAT.version
    if not version.isdecimal() or not int(version):
        raise DamagedOptionsError(path, f"version cannot be {version!r}; write version = {latest}")
    if int(version) > latest:
        raise ContentError(path, f"has format version {version}, newer than {latest}; update the game")
    return values, int(version)


def _locate_key(key: str, table: MutableMapping[str, Any]) -> tuple[MutableMapping[str, Any], str]:
    """The table that holds `key`, which is made if need be, and the key's name within it."""
    while key not in table and "." in key:
        section, rest = key.split(".", 1)
        if not isinstance(table.setdefault(section, {}), MutableMapping):
            break  # a plain value has taken the section's name; a quoted key reads the same and leaves it alone
        table, key = table[section], rest
    return table, key
