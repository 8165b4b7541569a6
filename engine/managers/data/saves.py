"""Save slots: JSON files that survive a crash, a full disk, and an older copy of the game."""

from __future__ import annotations

import json
import re
import time
import unicodedata
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, get_args, get_origin

import msgspec
import numpy as np

from engine.base.errors import ContentError, log
from engine.base.files import read_bytes, write_atomically
from engine.base.limits import SAVE_BYTES
from engine.base.text import decode_text
from engine.content.messages import explain_mismatch, parse_json, whole_or_float
from engine.content.search_path import is_file

T = TypeVar("T")

Migration = Callable[[Any], Any]
"""Takes one version's data, as dicts and lists, and returns the next version's."""

FORMAT = 1  # of the file around the game's data

_SUFFIX, _BACKUP_SUFFIX = ".json", ".json.bak"
_LONGEST_NAME = 160  # bytes, which leaves room for the suffixes on every file system
# What some system refuses in a file's name, or takes for a folder or a device.
_BAD_NAME = re.compile(r'^$|^[. ]|[. ]$|[<>:"/\\|?*\0-\x1f\ud800-\udfff]|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.I)
_DAY = 24 * 60 * 60


class SaveError(ContentError):
    """A save could not be written or read. What the slot held before is still on disk."""


class _DamagedError(Exception):
    pass


class _Envelope(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    version: int
    data: Any
    checksum: str | None = None  # whoever edits a save by hand deletes it


class _Stored(NamedTuple):
    raw: bytes
    version: int
    data: Any


class SaveSlots(Generic[T]):
    """Named saves of one type: a dataclass, or plain dicts and lists. `DataMgr.saves` makes it."""

    def __init__(self, folder: Path, kind: Any, version: int, migrations: Mapping[int, Migration]) -> None:
        self.folder = folder
        self._kind = kind
        self._version = version
        self._migrations = dict(migrations)

    def names(self) -> list[str]:
        """The slots that hold a save, latest first."""
        files = (path.name for suffix in (_SUFFIX, _BACKUP_SUFFIX) for path in self.folder.glob(f"*{suffix}"))
        names = {unicodedata.normalize("NFC", file.rpartition(_SUFFIX)[0]) for file in files}
        times = {name: when for name in sorted(filter(_is_good_name, names)) if (when := self.saved_at(name))}
        return sorted(times, key=times.__getitem__, reverse=True)

    def saved_at(self, name: str) -> datetime | None:
        """When the slot was last written, in local time, or None if it is empty."""
        for path in self._files(name):
            with suppress(OSError):
                return datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()
        return None

    def read(self, name: str) -> T | None:
        """Return None for an empty slot. A damaged save is set aside, and its backup is read instead."""
        main, backup = self._files(name)
        was_used = is_file(main) or is_file(backup)
        if stored := self._load(main):
            return self._upgrade(stored, main)
        if stored := self._load(backup):
            log.warning("%s: the save before it is used instead", main)
            return self._upgrade(stored, backup)
        if was_used:
            raise SaveError(main, "is damaged, and there is no good backup; it was set aside in the same folder")
        return None

    def write(self, name: str, value: T) -> None:
        """Replace the slot's save, which becomes its backup. Raises `SaveError` if it cannot, so tell the player."""
        main, backup = self._files(name)
        raw = self._encode(value, main)
        previous = self._load(main)
        self._load(backup)  # so that a newer or a damaged one is not overwritten either
        try:
            if previous is None and is_file(main):  # damaged, and it could not be moved
                _set_aside(main)
            if previous is not None:
                write_atomically(backup, previous.raw)
            write_atomically(main, raw)
        except OSError as error:
            raise SaveError(main, f"cannot be written: {error.strerror}; check the disk's space and rights") from None
        self._sweep()

    def delete(self, name: str) -> None:
        for path in reversed(self._files(name)):  # backup first, or a crash in between would bring it back
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise SaveError(path, f"cannot be deleted: {error.strerror}; check the folder's rights") from None

    def _files(self, name: str) -> tuple[Path, Path]:
        name = unicodedata.normalize("NFC", name)
        if not _is_good_name(name):
            raise SaveError(self.folder, f"{name!r} cannot name a save; use up to 50 letters, digits and spaces")
        return self.folder / f"{name}{_SUFFIX}", self.folder / f"{name}{_BACKUP_SUFFIX}"

    def _encode(self, value: T, path: Path) -> bytes:
        data = msgspec.to_builtins(value, str_keys=True, enc_hook=_to_plain)
        body = json.dumps(data)  # unlike msgspec's writer, it keeps infinity and NaN
        data = json.loads(body)
        try:
            self._convert(data)
        except msgspec.ValidationError as error:
            raise TypeError(
                f"this value could not be read back, so it is not saved: {explain_mismatch(error)}"
            ) from None
        head = f'"format": {FORMAT},\n"version": {self._version},\n"checksum": "{_checksum(self._version, data)}"'
        raw = f'{{\n{head},\n"data": {body}\n}}\n'.encode()
        if len(raw) > SAVE_BYTES.most:
            raise SaveError(path, f"{SAVE_BYTES.exceeded(len(raw))}; save less")
        return raw

    def _load(self, path: Path) -> _Stored | None:
        """Return None if the file is missing or damaged. One that is merely out of reach is an error, and stays."""
        if not is_file(path):
            return None
        try:
            raw = read_bytes(path, SAVE_BYTES)
        except ContentError as error:
            raise SaveError(path, *error.problems) from None
        try:
            envelope = _open(raw, path)
        except _DamagedError as cause:
            try:
                log.warning("%s: is damaged (%s), and was set aside as %s", path, cause, _set_aside(path).name)
            except OSError as error:
                log.warning("%s: is damaged (%s), and cannot be set aside: %s", path, cause, error.strerror)
            return None
        if envelope.version > self._version:
            raise _newer(path, f"version {envelope.version}, and this one reads up to {self._version}")
        return _Stored(raw, envelope.version, envelope.data)

    def _upgrade(self, stored: _Stored, path: Path) -> T:
        data = stored.data
        for version in range(stored.version, self._version):
            if version not in self._migrations:
                raise SaveError(path, f"is of version {stored.version}; the game needs a migration from {version}")
            data = self._migrations[version](data)
            if data is None:
                raise TypeError(f"the migration from version {version} returned None; it must return the new data")
        try:
            return self._convert(data)
        except msgspec.ValidationError as error:
            remedy = "if the saved type has changed, raise its version and add a migration"
            raise SaveError(path, f"{explain_mismatch(error)}; {remedy}") from None

    def _convert(self, data: Any) -> T:
        value: T = msgspec.convert(data, self._kind, str_keys=True, dec_hook=_from_plain)
        return value

    def _sweep(self) -> None:
        """Remove the drafts that crashes left. A recent one may belong to another copy of the game."""
        for draft in self.folder.glob(".*.tmp"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _DAY:
                    draft.unlink()


def _is_good_name(name: str) -> bool:
    return not _BAD_NAME.search(name) and len(name.encode()) <= _LONGEST_NAME


def _open(raw: bytes, path: Path) -> _Envelope:
    try:
        tree = parse_json(decode_text(raw), path)
    except ContentError as error:
        raise _DamagedError(error.problems[0].partition(";")[0]) from None
    if isinstance(tree, dict) and isinstance(found := tree.get("format"), int) and found > FORMAT:
        raise _newer(path, f"file format {found}, and this one reads up to {FORMAT}")
    try:
        envelope = msgspec.convert(tree, _Envelope)
    except msgspec.ValidationError as error:
        raise _DamagedError(explain_mismatch(error)) from None
    if envelope.checksum not in (None, _checksum(envelope.version, envelope.data)):
        raise _DamagedError("its values do not match its checksum")
    return envelope


def _checksum(version: int, data: Any) -> str:
    """Of the values rather than the bytes, so that a change of line ends or layout is no damage."""
    plain = json.loads(json.dumps([version, data]), parse_float=whole_or_float)
    return f"{zlib.crc32(json.dumps(plain, sort_keys=True).encode()):08x}"


def _newer(path: Path, detail: str) -> SaveError:
    return SaveError(path, f"was saved by a newer game ({detail}), and is left as it is; update the game")


def _set_aside(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


def _is_vector(kind: type) -> bool:
    return kind.__module__.endswith("glm") and kind.__name__.rstrip("1234").endswith(("vec", "quat"))


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if _is_vector(type(value)):
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be saved; use dataclasses, numbers, strings, lists and dicts")


def _from_plain(kind: Any, value: Any) -> Any:
    if (get_origin(kind) or kind) is np.ndarray:
        [dtype] = get_args(get_args(kind)[-1]) if get_args(kind) else [None]  # NDArray[X] is ndarray[shape, dtype[X]]
        return np.array(value, None if dtype is Any else dtype)
    if _is_vector(kind):
        return kind(*value)
    raise TypeError(f"a {kind.__name__} cannot be saved")
