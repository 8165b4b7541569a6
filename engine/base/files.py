"""Reads that fail with a clear message, and writes that never leave half a file."""

import os
import secrets
from pathlib import Path
from typing import NamedTuple

from engine.base.errors import ContentError
from engine.base.limits import Limit


class FileStamp(NamedTuple):
    """What differs once a file has been written, replaced or renamed over."""

    touched_ns: int  # the later of its two times, since a copied file may keep an old time of modification
    modified_ns: int
    size: int
    inode: int


def file_stamp(path: Path) -> FileStamp | None:
    """Return None for a file that is not there."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return FileStamp(max(status.st_mtime_ns, status.st_ctime_ns), status.st_mtime_ns, status.st_size, status.st_ino)


def read_bytes(path: Path, limit: Limit) -> bytes:
    try:
        limit.check(path.stat().st_size, path)
        return path.read_bytes()
    except FileNotFoundError:
        raise ContentError(path, "there is no such file; check the name and the folder") from None
    except OSError as error:
        raise ContentError(path, f"cannot be read: {error.strerror}") from None


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` so that a reader sees the old file or the new one, whole. Raises `OSError`.

    `durable` makes that hold across a power cut too, at the cost of waiting for the disk.
    """
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout, must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()  # replace the file that a link names, not the link
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_output(path: Path, data: bytes) -> None:
    """Write a file that the user asked for, such as a screenshot."""
    try:
        write_atomically(path, data, durable=False)
    except OSError as error:
        raise ContentError(path, f"cannot be written: {error.strerror}; choose another place") from None


def cache_folder() -> Path:
    """Where the engine keeps what it can make again."""
    if chosen := os.environ.get("EMBERFRAME_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("emberframe", appauthor=False)
