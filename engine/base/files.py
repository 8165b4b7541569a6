"""Bounded reads and atomic writes."""

import os
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine.base.errors import ContentError
from engine.base.limits import Limit
from engine.base.paths import real_path

# Windows cannot replace a file that is open, and virus scanners and sync clients open each new one for a moment.
_REPLACE_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


class FileStamp(NamedTuple):
    """The status fields that change when a file is written, replaced or renamed over."""

    touched_ns: int  # the later of its two times, since a copied file may keep an old time of modification
    modified_ns: int
    size: int
    inode: int

    def is_settled(self, now_ns: int) -> bool:
        """Whether a change from now on would alter the stamp. File times are coarse: two seconds on FAT."""
        is_coarse = self.modified_ns % 10_000_000 == 0
        return abs(now_ns - self.modified_ns) > (2_000_000_000 if is_coarse else 50_000_000)


def file_stamp(path: Path) -> FileStamp | None:
    """Return None for a file that is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return FileStamp(max(status.st_mtime_ns, status.st_ctime_ns), status.st_mtime_ns, status.st_size, status.st_ino)


def read_bytes(path: Path, limit: Limit) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # a pipe or a device has no size, and may have no end
            raise ContentError(path, "is not a regular file; name a file, not a folder, a pipe or a device")
        limit.check(status.st_size, path)
        return path.read_bytes()
    except (FileNotFoundError, ValueError):  # the second is for a name that no file can have
        raise ContentError(path, "there is no such file; check the name and the folder") from None
    except OSError as error:
        raise ContentError(path, f"cannot be read: {error.strerror}") from None


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` so that a reader sees the old file or the new one, whole. Raises `OSError`.

    `durable` makes that hold across a power cut too, at the cost of waiting for the disk.
    """
    path = real_path(path)  # replace the file that a link names, not the link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                _sync(file.fileno())
        _replace(path, draft)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    if durable:
        _sync_folder(path.parent)


def remove_temporary_files(folder: Path) -> None:
    """Remove what killed writers left. Hold the folder's lock, or a running writer's file may go too."""
    with suppress(OSError):
        for draft in folder.glob(".draft-*.tmp"):
            draft.unlink()


def _replace(path: Path, draft: Path) -> None:
    for pause in _REPLACE_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where that only reaches the drive's own cache, which writes in any order
        import fcntl

        with suppress(OSError):  # a network share has no such call
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _sync_folder(folder: Path) -> None:
    """A new name lasts only once its folder is on the disk. Windows and some file systems offer no way to ask."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def write_output(path: Path, data: bytes) -> None:
    """Write a file that the user asked for, such as a screenshot."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, must not be replaced
            path.write_bytes(data)
        else:
            write_atomically(path, data, durable=False)
    except OSError as error:
        raise ContentError(path, f"cannot be written: {error.strerror}; choose another place") from None


def cache_folder() -> Path:
    """The root of the disk caches."""
    if chosen := os.environ.get("EMBERFRAME_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("emberframe", appauthor=False)
