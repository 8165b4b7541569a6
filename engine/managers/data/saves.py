"""Save slots: JSON files that survive a kill, a full disk, and a second or an older copy of the game."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from engine.base.errors import ContentError, log
from engine.base.files import read_bytes, remove_temporary_files, write_atomically
from engine.base.limits import SAVE_ARRAY_BYTES, SAVE_BYTES
from engine.base.paths import is_file
from engine.base.storage import damaged_name, locked
from engine.content.json_text import check_json
from engine.managers.data.save_decoder import Decoder
from engine.managers.data.save_encoder import Encoder, check_same
from engine.managers.data.save_file import (
    DamagedError,
    Save,
    SaveError,
    decode_save,
    encode_save,
    intact_version,
    is_portable,
)
from engine.managers.data.save_queue import SaveQueue
from engine.managers.data.save_tags import untag
from engine.managers.data.save_types import MismatchError, type_info

T = TypeVar("T")

Migration = Callable[[Any], Any]
"""Takes one version's data, as dicts and lists, and returns the next version's."""

_SUFFIX, _BACKUP_SUFFIX = ".json", ".json.bak"


class SaveSlots(Generic[T]):
    """Named saves of one type: a dataclass, or plain dicts and lists. `DataMgr.saves` makes it.

    Names that differ only in letter case are one slot, on every system.
    """

    def __init__(
        self,
        folder: Path,
        kind: Any,
        version: int,
        migrations: Mapping[int, Migration],
        queue: SaveQueue,
    ) -> None:
        self.folder = folder
        self._declared = type_info(kind)
        self._version = version
        self._migrations = dict(migrations)
        self._queue = queue

    def names(self) -> list[str]:
        """The slots that hold a save, latest first."""
        self._queue.finish()
        names = sorted({unicodedata.normalize("NFC", stem) for stem in self._stems()})
        times = {name: when for name in filter(is_portable, names) if (when := self.saved_at(name))}
        return sorted(times, key=times.__getitem__, reverse=True)

    def saved_at(self, name: str) -> datetime | None:
        """When the slot was last written, in local time, or None if it is empty."""
        self._queue.finish()
        for path in self._files(name):
            with suppress(OSError):
                return datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()
        return None

    def read(self, name: str) -> T | None:
        """Return None for an empty slot. A damaged save is set aside, and its backup is read instead."""
        self._queue.finish()
        with self._locked_files(name, "read") as (main, backup):
            had_main, had_backup = is_file(main), is_file(backup)
            path, save = main, self._load(main)
            if save is None:
                path, save = backup, self._load(backup)
        if save is None:
            if had_main or had_backup:
                raise SaveError(main, "is damaged, and there is no good backup; the file is kept in the same folder")
            return None
        if had_main and path == backup:
            log.warning("%s: the save before it is used instead", main)
            self._queue.trouble.emit("save_restored")
        return self._upgrade(save, path)

    def write(self, name: str, value: T, *, background: bool = False) -> None:
        """Replace the slot's save, which becomes its backup. If that fails, tell the player and raise `SaveError`.

        A value that would not be read back equal, types included, is a `TypeError` that gives its path.
        With `background`, the value is copied now and a thread waits for the disk. If that fails, the player is told.
        """
        try:
            self._check_name(name)
            write = partial(self._write, name, self._encode(value))
            if background:
                self._queue.submit(write)
            else:
                self._queue.finish()
                write()
        except SaveError:
            self._queue.trouble.emit("save_failed")
            raise

    def delete(self, name: str) -> None:
        """Remove the slot's save and its backup. Files that were set aside stay."""
        self._queue.finish()
        with self._locked_files(name, "deleted") as (main, backup):
            for path in filter(is_file, (backup, main)):  # in the other order, a kill would bring the backup back
                path.unlink()

    def _write(self, name: str, raw: bytes) -> None:
        with self._locked_files(name, "written", create=True) as (main, backup):
            try:  # never replace a readable save with one that exceeds the reader's limits
                SAVE_BYTES.check(len(raw), main)
                check_json(raw.decode(), main)
            except ContentError as error:
                raise SaveError(main, *error.problems) from None
            previous = self._read_if_valid(main)
            self._read_if_valid(backup)  # so that a newer or a damaged one is not overwritten either
            remove_temporary_files(self.folder)
            if previous is not None:
                write_atomically(backup, previous)
            write_atomically(main, raw)

    @contextmanager
    def _locked_files(self, name: str, purpose: str, *, create: bool = False) -> Iterator[tuple[Path, Path]]:
        """Give the slot's save and backup, while no other copy of the game can touch them."""
        main, _ = self._files(name)
        try:
            if create:
                self.folder.mkdir(parents=True, exist_ok=True)
            with locked(self.folder):
                yield self._files(name)
        except OSError as error:
            remedy = "close that one" if isinstance(error, TimeoutError) else "check the disk's space and rights"
            raise SaveError(main, f"cannot be {purpose}: {error.strerror}; {remedy}") from None

    def _check_name(self, name: str) -> None:
        if not is_portable(unicodedata.normalize("NFC", name)):
            raise SaveError(self.folder, f"{name!r} cannot name a save; use up to 50 letters, digits and spaces")

    def _files(self, name: str) -> tuple[Path, Path]:
        self._check_name(name)
        name = unicodedata.normalize("NFC", name)
        if not is_file(self.folder / f"{name}{_SUFFIX}"):
            name = min((stem for stem in self._stems() if _casefolded(stem) == _casefolded(name)), default=name)
        return self.folder / f"{name}{_SUFFIX}", self.folder / f"{name}{_BACKUP_SUFFIX}"

    def _stems(self) -> set[str]:
        with suppress(OSError):
            files = os.listdir(self.folder)  # noqa: PTH208 - only the names are wanted
            return {file.rpartition(_SUFFIX)[0] for file in files if file.endswith((_SUFFIX, _BACKUP_SUFFIX))}
        return set()

    def _encode(self, value: T) -> bytes:
        encoder = Encoder(self._declared)
        try:
            data = encoder.encode(value, self._declared)
            SAVE_ARRAY_BYTES.check(encoder.array_bytes, self.folder)
            if encoder.needs_check:
                untagged = untag(data, encoder.blobs, self.folder)
                check_same(value, Decoder(self._declared, is_typed=True).decode(untagged, self._declared))
            return encode_save(self._version, data, encoder.blobs)
        except (MismatchError, ValueError) as error:  # the second is for an integer with thousands of digits
            raise TypeError(f"this value could not be read back, so it is not saved: {error}") from None
        except ContentError as error:
            raise SaveError(self.folder, *error.problems) from None

    def _read_if_valid(self, path: Path) -> bytes | None:
        """The file's bytes if it is a valid save."""
        with suppress(ContentError):
            if (version := intact_version(raw := read_bytes(path, SAVE_BYTES))) and version <= self._version:
                return raw
        save = self._load(path, must_move=True)
        return None if save is None else save.raw

    def _load(self, path: Path, *, must_move: bool = False) -> Save | None:
        """Return None if the file is missing or damaged. One that cannot be opened raises, and is left alone."""
        if not is_file(path):
            return None
        try:
            return decode_save(read_bytes(path, SAVE_BYTES), path, self._version)
        except ContentError as error:
            raise SaveError(path, *error.problems) from None
        except DamagedError as cause:
            try:
                aside = path.rename(damaged_name(path))
                log.warning("%s: is damaged (%s), and was set aside as %s", path, cause, aside.name)
            except OSError as error:
                if must_move:
                    raise
                log.warning("%s: is damaged (%s), and cannot be set aside: %s", path, cause, error.strerror)
            return None

    def _upgrade(self, save: Save, path: Path) -> T:
        try:
            data = untag(save.data, save.blobs, path) if b"$" in save.raw else save.data
        except MismatchError as error:
            raise SaveError(path, f"{error}; undo that edit") from None
        except ContentError as error:
            raise SaveError(path, *error.problems) from None
        for version in range(save.version, self._version):
            if version not in self._migrations:
                raise SaveError(path, f"is of version {save.version}; the game needs a migration from {version}")
            old, data = data, self._migrations[version](data)
            if data is None and old is not None:
                raise TypeError(f"the migration from version {version} returned None; it must return the new data")
        decoder = Decoder(self._declared, is_typed=save.format > 1)
        try:
            is_final = data is save.data and save.version == self._version and self._declared.is_plain(data)
            value: T = data if is_final else decoder.decode(data, self._declared)
        except MismatchError as error:
            latest = self._version
            remedy = f"if the saved type has changed, pass version={latest + 1} and convert it in migrations[{latest}]"
            if save.version < latest:
                remedy = f"convert it in migrations[{latest - 1}], or in a new migration"
            raise SaveError(path, f"{error}; {remedy}") from None
        return value


def _casefolded(name: str) -> str:
    """One spelling for all that Windows or macOS takes to be the same name."""
    return unicodedata.normalize("NFC", name).casefold()
