"""The default folder for a player's saves and options."""

import hashlib
import os
import re
import sys
from pathlib import Path

from engine.base.errors import log
from engine.base.files import write_atomically
from engine.base.packed import is_packed
from engine.base.paths import real_path
from engine.base.storage import locked

SCRIPT_NAME = "Emberframe"
"""The name of a program that has no `Game`. In 0.1.0 all of those shared the folder of this name."""

_COPIED = ".copied-from-shared"


def game_folder(name: str) -> Path:
    """It is made by the first write, so that a run that saves nothing leaves nothing."""
    import platformdirs

    return platformdirs.user_data_path(_sanitize(name), appauthor=False)


def script_folder() -> Path:
    """Named after the script's whole path, since many scripts are called main.py."""
    main = sys.executable if is_packed() else getattr(sys.modules["__main__"], "__file__", None)
    script = real_path(Path(main or "interactive"))  # a REPL or notebook is keyed by its working folder
    digest = hashlib.sha256(os.fsencode(os.path.normcase(script))).hexdigest()[:10]
    shared = game_folder(SCRIPT_NAME)
    folder = shared / "scripts" / f"{_sanitize(script.stem)[:40]}-{digest}"
    try:
        _copy_once(shared, folder)
    except OSError as error:
        log.warning("%s: the saves and options in %s cannot be copied here: %s", folder, shared, error.strerror)
    return folder


def _copy_once(shared: Path, folder: Path) -> None:
    """Migrate from the shared folder. Its files do not say which script wrote them, so each script gets a copy."""
    if (folder / _COPIED).exists():
        return
    patterns = ("options.toml", "options.toml.bak", "saves/*.json", "saves/*.json.bak")
    if not (files := [path for pattern in patterns for path in shared.glob(pattern) if path.is_file()]):
        return
    (folder / "saves").mkdir(parents=True, exist_ok=True)
    with locked(folder), locked(folder / "saves"):
        for path in files:
            if not (copy := folder / path.relative_to(shared)).exists():
                write_atomically(copy, path.read_bytes())
                os.utime(copy, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))  # which orders the slots
        (folder / _COPIED).touch()


def _sanitize(name: str) -> str:
    return re.sub(r"[^\w -]", "_", name)
