"""Save slots: JSON files that survive a kill, a full disk, and a second or an older copy of the game."""

from __future__ import annotations

import json
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

import msgspec
import numpy as np

from engine.base.errors import ContentError, log
from engine.base.files import read_bytes, sweep_drafts, write_atomically
from engine.base.limits import SAVE_BYTES
from engine.base.paths import is_file
from engine.base.storage import damaged_name, locked
from engine.content.json_text import check_json
from engine.content.messages import explain_mismatch
from engine.managers.data.save_file import DamagedError, Save, SaveError, decode_save, encode_save, is_portable

T = TypeVar("T")

Migration = Callable[[Any], Any]
"""Takes one version's data, as dicts and lists, and returns the next version's."""

SaveTrouble = Literal["save_failed", "save_restored"]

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
        tell_player: Callable[[SaveTrouble], object],
    ) -> None:
        self.folder = folder
        self._kind = kind
        self._version = version
        self._migrations = dict(migrations)
        self._tell_player = tell_player

    def names(self) -> list[str]:
        """The slots that hold a save, latest first."""
        names = sorted({unicodedata.normalize("NFC", stem) for stem in self._stems()})
        times = {name: when for name in filter(is_portable, names) if (when := self.saved_at(name))}
        return sorted(times, key=times.__getitem__, reverse=True)

    def saved_at(self, name: str) -> datetime | None:
        """When the slot was last written, in local time, or None if it is empty."""
        for path in self._files(name):
            with suppress(OSError):
                return datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()
        return None

    def read(self, name: str) -> T | None:
        """Return None for an empty slot. A damaged save is set aside, and its backup is read instead."""
        with self._holding(name, "read") as (main, backup):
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
            self._tell_player("save_restored")
        return self._upgrade(save, path)

    def write(self, name: str, value: T) -> None:
        """Replace the slot's save, which becomes its backup. If that fails, tell the player and raise `SaveError`."""
        try:
            self._write(name, self._encode(value))
        except SaveError:
            self._tell_player("save_failed")
            raise

    def delete(self, name: str) -> None:
        """Remove the slot's save and its backup. Files that were set aside stay."""
        with self._holding(name, "deleted") as (main, backup):
            for path in filter(is_file, (backup, main)):  # in the other order, a kill would bring the backup back
                path.unlink()

    def _write(self, name: str, raw: bytes) -> None:
        with self._holding(name, "written", create=True) as (main, backup):
            try:  # what could not be read back must not take the place of what can
                SAVE_BYTES.check(len(raw), main)
                check_json(raw.decode(), main)
            except ContentError as error:
                raise SaveError(main, *error.problems) from None
            previous = self._load(main, must_move=True)
            self._load(backup, must_move=True)  # so that a newer or a damaged one is not overwritten either
            sweep_drafts(self.folder)
            if previous is not None:
                write_atomically(backup, previous.raw)
            write_atomically(main, raw)

    @contextmanager
    def _holding(self, name: str, purpose: str, *, create: bool = False) -> Iterator[tuple[Path, Path]]:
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

    def _files(self, name: str) -> tuple[Path, Path]:
        name = unicodedata.normalize("NFC", name)
        if not is_portable(name):
            raise SaveError(self.folder, f"{name!r} cannot name a save; use up to 50 letters, digits and spaces")
        if not is_file(self.folder / f"{name}{_SUFFIX}"):
            name = min((stem for stem in self._stems() if _folded(stem) == _folded(name)), default=name)
        return self.folder / f"{name}{_SUFFIX}", self.folder / f"{name}{_BACKUP_SUFFIX}"

    def _stems(self) -> set[str]:
        with suppress(OSError):
            files = os.listdir(self.folder)  # noqa: PTH208 - only the names are wanted
            return {file.rpartition(_SUFFIX)[0] for file in files if file.endswith((_SUFFIX, _BACKUP_SUFFIX))}
        return set()

    def _encode(self, value: T) -> bytes:
        data = json.loads(json.dumps(msgspec.to_builtins(value, str_keys=True, enc_hook=_to_plain)))
        try:
            self._convert(data)
        except msgspec.ValidationError as error:
            cause = explain_mismatch(error)
            raise TypeError(f"this value could not be read back, so it is not saved: {cause}") from None
        return encode_save(self._version, data)

    def _load(self, path: Path, *, must_move: bool = False) -> Save | None:
        """Return None if the file is missing or damaged. One that is merely out of reach is an error, and stays."""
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
        data = save.data
        for version in range(save.version, self._version):
            if version not in self._migrations:
                raise SaveError(path, f"is of version {save.version}; the game needs a migration from {version}")
            old, data = data, self._migrations[version](data)
            if data is None and old is not None:
                raise TypeError(f"the migration from version {version} returned None; it must return the new data")
        try:
            return self._convert(data)
        except msgspec.ValidationError as error:
            remedy = "if the saved type has changed, raise its version and add a migration"
            raise SaveError(path, f"{explain_mismatch(error)}; {remedy}") from None

    def _convert(self, data: Any) -> T:
        value: T = msgspec.convert(data, self._kind, str_keys=True, dec_hook=_from_plain)
        return value


def _folded(name: str) -> str:
    """One spelling for all that Windows or macOS takes to be the same name."""
    return unicodedata.normalize("NFC", name).casefold()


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
        return _array(value, None if dtype is Any else dtype)
    if _is_vector(kind):
        like = np.asarray(kind())
        if (numbers := _array(value, like.dtype)).shape != like.shape:
            raise ValueError(f"expected {len(like)} numbers")
        return kind(*numbers.tolist())
    raise TypeError(f"a {kind.__name__} cannot be saved")


def _array(value: Any, dtype: Any) -> np.ndarray[Any, Any]:
    try:
        with np.errstate(all="raise", under="ignore"):
            return np.array(value, dtype)
    except ArithmeticError as error:  # msgspec says where only for a ValueError
        raise ValueError(error) from None
