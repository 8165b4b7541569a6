"""The format of one save: what its file may be called, and the JSON around the game's data."""

import json
import re
import zlib
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from engine.base.errors import ContentError
from engine.base.storage import StoredFormat
from engine.base.text import decode_text
from engine.content.json_text import parse_json, whole_or_float
from engine.content.messages import explain_mismatch

SAVE_FORMAT: StoredFormat[dict[str, Any]] = StoredFormat("save", migrations=[])

_LONGEST_NAME = 160  # bytes, which leaves room for the suffixes on every file system
# What some system refuses in a file's name, or takes for a folder or a device.
_BAD_NAME = re.compile(
    r'^$|^[. ]|[. ]$|[<>:"/\\|?*\0-\x1f\ud800-\udfff]|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)',
    re.IGNORECASE,
)


class SaveError(ContentError):
    """A save could not be written or read. What the slot held before is still on disk."""


class DamagedError(Exception):
    """The bytes are no save of any version."""


class Save(NamedTuple):
    raw: bytes
    version: int
    data: Any


class _Label(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class _Envelope(_Label, forbid_unknown_fields=True):
    version: int
    data: Any
    checksum: str | None = None  # whoever edits a save by hand deletes it


def is_portable(name: str, longest: int = _LONGEST_NAME) -> bool:
    """Whether `name` means a plain file of its folder on Linux, Windows and macOS alike."""
    return not _BAD_NAME.search(name) and len(name.encode()) <= longest


def encode_save(version: int, data: Any) -> bytes:
    """Unlike msgspec's writer, Python's keeps infinity and NaN."""
    head = f'"format": {SAVE_FORMAT.version},\n"version": {version},\n"checksum": "{_checksum(version, data)}"'
    return f'{{\n{head},\n"data": {json.dumps(data)}\n}}\n'.encode()


def decode_save(raw: bytes, path: Path, game_version: int) -> Save:
    """A file that says it is newer is believed, whatever else it holds: only its own game can judge it."""
    try:
        tree = parse_json(decode_text(raw), path)
    except ContentError as error:
        raise DamagedError(error.problems[0].partition(";")[0]) from None
    try:
        found = msgspec.convert(tree, _Label).format
        if found > SAVE_FORMAT.version:
            raise _newer(path, f"file format {found}, and this one reads up to {SAVE_FORMAT.version}")
        envelope = msgspec.convert(SAVE_FORMAT.upgrade(tree, found), _Envelope)
    except msgspec.ValidationError as error:
        raise DamagedError(explain_mismatch(error)) from None
    if envelope.version > game_version:
        raise _newer(path, f"version {envelope.version}, and this one reads up to {game_version}")
    if envelope.checksum not in (None, _checksum(envelope.version, envelope.data)):
        raise DamagedError("its values do not match its checksum")
    return Save(raw, envelope.version, envelope.data)


def _checksum(version: int, data: Any) -> str:
    """Of the values rather than the bytes, so that a change of line ends or layout is no damage."""
    plain = json.loads(json.dumps([version, data]), parse_float=whole_or_float)
    return f"{zlib.crc32(json.dumps(plain, sort_keys=True).encode()):08x}"


def _newer(path: Path, detail: str) -> SaveError:
    return SaveError(path, f"was saved by a newer game ({detail}), and is left as it is; update the game")
