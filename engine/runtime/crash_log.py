"""Crash logs: the traceback, with the versions, driver, seed and scenes."""

from __future__ import annotations

import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.errors import EngineError
from engine.base.files import write_atomically
from engine.base.version import __version__

if TYPE_CHECKING:
    from engine.managers.owner import Owner
    from engine.runtime.settings import Settings

LOGS_KEPT = 20
LIBRARIES = ("numpy", "pygame", "pygame-ce", "moderngl", "llvmlite", "pyglm", "pillow", "msgspec")

_NOTE = "A crash log was written to "


class CrashLog:
    """A context manager that logs an exception once, and adds the log's path to it as a note."""

    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self.settings: Settings | None = None
        """`None` until the settings are resolved. Nothing is logged before then."""
        self.driver = "none yet"
        """Cached, since the device is already released when a teardown error is logged."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.record(error)

    def record(self, error: BaseException | None) -> None:
        settings = self.settings
        if settings is None or not isinstance(error, Exception):
            return
        if isinstance(error, EngineError) and settings.headless:
            return  # the message is complete, and goes to a terminal
        if path_of(error):
            return
        if path := _save(self._describe(error, settings), None if settings.user_dir_is_scratch else settings.user_dir):
            error.add_note(f"{_NOTE}{path}")

    def _describe(self, error: Exception, settings: Settings) -> str:
        facts = {
            **_system_facts(settings.game.name),
            "driver": self.driver,
            "seed": settings.seed,
            "step": self._query_manager("time", lambda: self._owner.time.steps),
            "scenes": self._query_manager("scene", lambda: ", ".join(self._owner.scene.names) or "none"),
            "command": " ".join(sys.argv),
        }
        return _format(facts, "".join(traceback.format_exception(error)))

    def _query_manager(self, manager: str, query: Callable[[], object]) -> object:
        return query() if self._owner.is_alive(manager) else "unknown"


def path_of(error: BaseException) -> str | None:
    """The log that was written for `error`."""
    notes = map(str, getattr(error, "__notes__", ()))
    return next((note.removeprefix(_NOTE) for note in notes if note.startswith(_NOTE)), None)


def save_details(game: str, details: str) -> Path | None:
    """Log a failure that the engine did not see: one before it started, or in native code."""
    return _save(_format(_system_facts(game), details), None)


def _system_facts(game: str) -> dict[str, object]:
    import platform

    return {
        "time": datetime.now().astimezone().isoformat(" ", "seconds"),
        "game": game,
        "engine": f"Emberframe {__version__}",
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "libraries": _library_versions(),
        "system": platform.platform(),
    }


def _format(facts: dict[str, object], details: str) -> str:
    return "".join([*(f"{name}: {fact}\n" for name, fact in facts.items()), "\n", details])


def _library_versions() -> str:
    from importlib import metadata

    found = []
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found.append(f"{name} {metadata.version(name)}")
    return ", ".join(found) or "unknown"


def _save(text: str, user_dir: Path | None) -> Path | None:
    """A log that cannot be written must not hide the error that it is about."""
    name = f"crash-{datetime.now():%Y%m%d-%H%M%S-%f}-{os.getpid()}.log"
    data = text.encode(errors="backslashreplace")
    if user_dir is not None:
        with suppress(OSError):
            write_atomically(path := user_dir / "crashes" / name, data, durable=False)
            _prune(path.parent)
            return path
    with suppress(OSError):
        write_atomically(path := Path(tempfile.gettempdir(), f"emberframe-{name}"), data, durable=False)
        return path
    return None


def _prune(folder: Path) -> None:
    with suppress(OSError):
        for old in sorted(folder.glob("crash-*.log"))[:-LOGS_KEPT]:
            old.unlink()
