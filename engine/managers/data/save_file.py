"""A save's file format: portable names, the JSON envelope and its checksum."""

import json
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from engine.base.errors import ContentError
from engine.base.storage import StoredFormat
from engine.base.text import decode_text
from engine.content.json_text import parse_json, whole_or_float
from engine.content.messages import explain_mismatch
from engine.managers.data.save_tags import escape

_HEAD = re.compile(
    rb'(\{\n"format": (?P<format>\d{1,9}),\n"version": (?P<version>\d{1,9}),\n"checksum": "\w{8})'
    rb"-(?P<bytes>[0-9a-f]{8})"
)
_LONGEST_NAME = 160  # bytes, which leaves room for the suffixes on every file system
# What some system refuses in a file's name, or takes for a folder or a device.
_BAD_NAME = re.compile(
    r'^$|^[. ]|[. ]$|[<>:"/\\|?*\0-\x1f\ud800-\udfff]|^(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)',
    re.IGNORECASE,
)


class SaveError(ContentError):
    """A save could not be written or read. What the slot held before is still on disk."""


class DamagedError(Exception):
    """The file is corrupt: it is not a valid save of any version."""


class Save(NamedTuple):
    raw: bytes
    format: int  # the one that it was stored in
    version: int
    data: Any
    blobs: list[str]


class _Header(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


class _Envelope(_Header, forbid_unknown_fields=True):
    version: int
    data: Any
    checksum: str | None = None  # whoever edits a save by hand deletes it
    blobs: list[str] = []


def _allow_tags(tree: dict[str, Any]) -> dict[str, Any]:
    """Format 1 to 2."""
    old = msgspec.convert(tree, _Envelope)
    _verify(old, _checksum_of_format_1)
    return {"format": 2, "version": old.version, "data": escape(old.data)}


SAVE_FORMAT: StoredFormat[dict[str, Any]] = StoredFormat("save", migrations=[_allow_tags])


def is_portable(name: str, longest: int = _LONGEST_NAME) -> bool:
    """Whether `name` means a plain file of its folder on Linux, Windows and macOS alike."""
    return not _BAD_NAME.search(name) and len(name.encode()) <= longest


def encode_save(version: int, data: Any, blobs: list[str]) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(data), indent=0).decode()
    if "null" in text or not text.isascii():  # only Python's slower writer keeps infinity and NaN, and escapes the rest
        text = json.dumps(data, check_circular=False)
    tail = ',\n"blobs": [\n"' + '",\n"'.join(blobs) + '"\n]' if blobs else ""  # base64 needs no escaping
    head = (
        f'{{\n"format": {SAVE_FORMAT.version},\n"version": {version},\n"checksum": "{_checksum(version, data, blobs)}'
    )
    body = f'",\n"data": {text}{tail}\n}}\n'.encode()
    return b"%s-%08x%s" % (head.encode(), zlib.crc32(body, zlib.crc32(head.encode())), body)


def intact_version(raw: bytes) -> int | None:
    """Fast path: the save's version if its byte checksum matches, so that it needs no further validation."""
    head = _HEAD.match(raw)
    if head is None or int(head["format"]) != SAVE_FORMAT.version:
        return None
    is_intact = zlib.crc32(memoryview(raw)[head.end() :], zlib.crc32(head[1])) == int(head["bytes"], 16)
    return int(head["version"]) if is_intact else None


def decode_save(raw: bytes, path: Path, game_version: int) -> Save:
    """A file that says it is newer is never taken for damaged: only the game that wrote it can check it."""
    try:
        tree = parse_json(decode_text(raw, path), path)
    except ContentError as error:
        raise DamagedError(error.problems[0].partition(";")[0]) from None
    try:
        found = msgspec.convert(tree, _Header).format
        if found > SAVE_FORMAT.version:
            raise _newer(path, f"file format {found}, and this one reads up to {SAVE_FORMAT.version}")
        if isinstance(version := tree.get("version"), int) and version > game_version:
            raise _newer(path, f"version {version}, and this one reads up to {game_version}")
        envelope = msgspec.convert(SAVE_FORMAT.upgrade(tree, found), _Envelope)
    except msgspec.ValidationError as error:
        raise DamagedError(explain_mismatch(error)) from None
    if intact_version(raw) is None:
        _verify(envelope, _checksum)
    return Save(raw, found, envelope.version, envelope.data, envelope.blobs)


def _verify(envelope: _Envelope, checksum: Callable[[int, Any, list[str]], str]) -> None:
    if envelope.checksum is None:
        return
    if envelope.checksum.partition("-")[0] != checksum(envelope.version, envelope.data, envelope.blobs):
        raise DamagedError("its values do not match its checksum")


def _checksum(version: int, data: Any, blobs: list[str]) -> str:
    """A checksum of the values rather than the bytes, so that a change of line ends or layout is no damage."""
    text = msgspec.json.encode([version, data], order="sorted")
    for end in b",", b"]", b"}":  # many tools write 1.0 as 1
        text = text.replace(b"-0.0" + end, b"0" + end).replace(b".0" + end, end)
    checksum = zlib.crc32(text)
    for blob in blobs:
        checksum = zlib.crc32(blob.encode(), checksum)
    return f"{checksum:08x}"


def _checksum_of_format_1(version: int, data: Any, blobs: list[str]) -> str:
    plain = [version, json.loads(json.dumps(data), parse_float=whole_or_float)]
    return f"{zlib.crc32(json.dumps(plain, sort_keys=True).encode()):08x}"


def _newer(path: Path, detail: str) -> SaveError:
    return SaveError(path, f"was saved by a newer game ({detail}), and is left as it is; update the game")
