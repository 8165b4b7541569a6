"""Format versions, folder locks and names for damaged files: shared by saves, options and recordings."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")

LOCK_TIMEOUT = 3.0  # seconds; the other copy may be stopped in a debugger


class StoredFormat(Struct, Generic[T], frozen=True):
    """A layout that every later release must read. Its version rises only by adding a migration."""

    name: str
    migrations: Sequence[Callable[[T], T]]
    """The first turns version 1 into version 2, and so on."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def upgrade(self, content: T, version: int) -> T:
        """Bring the content of a file of `version`, from 1 to the present one, up to date."""
        for migration in self.migrations[version - 1 :]:
            content = migration(content)
        return content


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other copies of the game out of `folder`. The system lifts the lock if this one is killed.

    Raises `TimeoutError` if another holds it for long. Where nothing can be locked, the block runs all the same.
    """
    with ExitStack() as undo:
        try:
            _wait_for(_open_lock(folder, undo))
        except TimeoutError:
            raise
        except OSError:  # no such folder, or a file system with no locks
            pass
        yield


def damaged_name(path: Path) -> Path:
    """A free name under which to keep a damaged file, beside it."""
    names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _wait_for(take: Callable[[], None]) -> None:
    deadline = time.monotonic() + LOCK_TIMEOUT
    while True:
        with suppress(BlockingIOError, PermissionError):  # the second is how Windows says that it is taken
            return take()
        if time.monotonic() > deadline:
            raise TimeoutError(errno.ETIMEDOUT, "Another copy of the game is holding the folder")
        time.sleep(0.001)


if sys.platform == "win32":
    import msvcrt

    def _open_lock(folder: Path, undo: ExitStack) -> Callable[[], None]:
        file = undo.enter_context((folder / ".lock").open("ab"))

        def take() -> None:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            undo.callback(msvcrt.locking, file.fileno(), msvcrt.LK_UNLCK, 1)

        return take

else:
    import fcntl

    def _open_lock(folder: Path, undo: ExitStack) -> Callable[[], None]:
        """The folder itself is locked, which unlike a lock file needs neither room on the disk nor a right to write."""
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        undo.callback(os.close, descriptor)
        return lambda: fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
