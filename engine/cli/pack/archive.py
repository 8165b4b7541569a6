"""Archives a packed game, as .zip on Windows and .tar.gz elsewhere."""

import platform
import sys
import tarfile
import zipfile
from pathlib import Path

from engine.cli.pack.progress import with_progress

_SYSTEMS = {"win32": "windows", "darwin": "macos"}


def write_archive(folder: Path) -> Path:
    """Write it beside the folder. Outside Windows it is a tar, which keeps links and the right to execute."""
    stem = f"{folder.stem}-{_SYSTEMS.get(sys.platform, sys.platform)}-{platform.machine().lower()}"
    members = [(path, path.relative_to(folder.parent)) for path in (folder, *sorted(folder.rglob("*")))]
    if sys.platform == "win32":
        archive = folder.with_name(f"{stem}.zip")
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
            for path, name in with_progress("Archiving", members):
                zipped.write(path, name)
    else:
        archive = folder.with_name(f"{stem}.tar.gz")
        with tarfile.open(archive, "w:gz", compresslevel=4) as tar:
            for path, name in with_progress("Archiving", members):
                tar.add(path, name, recursive=False, filter=_anonymous)
    return archive


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
