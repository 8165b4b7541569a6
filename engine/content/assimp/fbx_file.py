"""Scans an FBX file for what assimp-py does not give: axes, the unit, embedded images, and claimed sizes."""

import base64
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from engine.base.errors import ContentError
from engine.base.limits import MODEL_BYTES, MODEL_PARTS, NESTING, Budget
from engine.content.messages import explain_unknown

BINARY = b"Kaydara FBX Binary  \0"
FIRST_RECORD = 27
DAMAGED = "is an FBX file that is cut short or damaged; export it again"

_WIDE_FROM = 7500  # the version at which offsets became 64 bits
_OLDEST = 7100
_SCALARS = {ord(code): struct.Struct(f"<{form}") for code, form in zip("YCIFDLB", "h?ifdqb", strict=True)}
_ITEM_BYTES = {ord(code): size for code, size in zip("fdlibc", (4, 8, 8, 4, 1, 1), strict=True)}
_LENGTH = struct.Struct("<I")
_WITH_VALUES = {b"P", b"Deformer", b"Model", b"RelativeFilename", b"Filename", b"Content", b"Creator"}

_TEXT_VERSION = re.compile(rb"^\s*FBXVersion:\s*(\d{1,9})", re.MULTILINE)
_TEXT_SETTING = re.compile(rb'P:\s*"(\w+Axis(?:Sign)?|UnitScaleFactor)"[^\n]*,\s*([-+\d.eE]+)\s*$', re.MULTILINE)
_TEXT_CLASS = re.compile(rb'^[ \t]*(?:Deformer|Model):[^\n]*"(\w+)"\s*\{', re.MULTILINE)
_TEXT_IMAGE = re.compile(rb'Filename:\s*"([^"\n]*)"\s*Content:((?:[\s,]*+"[^"]*+")*+)')


@dataclass
class FbxFile:
    settings: dict[str, float] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)  # by `image_key`
    classes: set[bytes] = field(default_factory=set)  # of its models and deformers, such as b"Skin"
    has_curves: bool = False
    is_from_blender: bool = False


def image_key(reference: str) -> str:
    return PureWindowsPath(reference).name.casefold()


def record_header(data: bytes) -> struct.Struct:
    return struct.Struct("<QQQB" if _binary_version(data) >= _WIDE_FROM else "<IIIB")


def _binary_version(data: bytes) -> int:
    return int.from_bytes(data[FIRST_RECORD - 4 : FIRST_RECORD], "little")


def scan(data: bytes, path: Path) -> FbxFile:
    is_binary, declared = data.startswith(BINARY), _TEXT_VERSION.search(data, 0, 1 << 16)
    if not is_binary and not declared:
        raise ContentError(path, explain_unknown(data, "FBX; export the model again"))
    version = int(declared[1]) if declared and not is_binary else _binary_version(data)
    if 0 < version < _OLDEST:
        raise ContentError(path, f"is FBX {version / 1000}, from before 2011; export it as a later FBX, or as .glb")
    try:
        return _BinaryScan(data, path).file if is_binary else _scan_text(data, path)
    except (struct.error, LookupError, ValueError):
        raise ContentError(path, DAMAGED) from None


def _scan_text(data: bytes, path: Path) -> FbxFile:
    MODEL_BYTES.check(sum(map(int, re.findall(rb":\s*\*(\d{1,20})\s*\{", data))) * 4, path)
    if data.count(b"{") > data.count(b"}"):
        raise ValueError("a block is not closed")
    return FbxFile(
        settings={name.decode(): float(value) for name, value in reversed(_TEXT_SETTING.findall(data))},
        images={
            image_key(name.decode(errors="replace")): b"".join(map(base64.b64decode, content.split(b'"')[1::2]))
            for name, content in _TEXT_IMAGE.findall(data)
            if content
        },
        classes=set(_TEXT_CLASS.findall(data)),
        has_curves=b"KeyTime:" in data,
    )


class _BinaryScan:
    """A record is its end, the count and the bytes of its values, its name, the values, and then its own records."""

    def __init__(self, data: bytes, path: Path) -> None:
        self.file = FbxFile()
        self._data, self._path, self._budget = data, path, Budget(path)
        self._header = record_header(data)
        self._image_name = ""
        self._records(FIRST_RECORD, len(data) + 1, b"", 1)

    def _records(self, at: int, limit: int, parent: bytes, depth: int) -> None:
        NESTING.check(depth, self._path)
        data, header = self._data, self._header
        while at < limit:
            end, count, size, length = header.unpack_from(data, at)
            if not end:
                return
            start = at + header.size + length
            if not start + size <= end <= min(limit, len(data)):
                raise ValueError("a record overruns")
            name = data[start - length : start]
            if parent == b"Objects":
                self._budget.spend(1, MODEL_PARTS)
                self.file.has_curves |= name == b"AnimationCurve"
            if count and data[start] in _ITEM_BYTES:
                self._budget.spend(_LENGTH.unpack_from(data, start + 1)[0] * _ITEM_BYTES[data[start]], MODEL_BYTES)
            elif name in _WITH_VALUES:
                self._note(name, parent, self._values(start, min(count, 5)))
            is_skipped = name == b"Connections" or (name == b"Properties70" and parent != b"GlobalSettings")
            if start + size < end and not is_skipped:
                self._records(start + size, end, name, depth + 1)
            at = end

    def _values(self, at: int, count: int) -> list[bytes | float]:
        values: list[bytes | float] = []
        for _ in range(count):
            if (scalar := _SCALARS.get(self._data[at])) is not None:
                values.append(scalar.unpack_from(self._data, at + 1)[0])
                at += 1 + scalar.size
            else:
                end = at + 5 + _LENGTH.unpack_from(self._data, at + 1)[0]
                values.append(self._data[at + 5 : end])
                at = end
        return values

    def _note(self, name: bytes, parent: bytes, values: list[bytes | float]) -> None:
        match name, parent, values:
            case b"P", b"Properties70", [bytes(key), _, _, _, int(value) | float(value)]:
                self.file.settings[key.decode(errors="replace")] = value
            case b"Deformer" | b"Model", b"Objects", [_, _, bytes(kind)]:
                self.file.classes.add(kind)
            case b"RelativeFilename" | b"Filename", b"Video", [bytes(reference)] if reference:
                self._image_name = image_key(reference.decode(errors="replace"))
            case b"Content", b"Video", [bytes(content)] if content:
                self.file.images[self._image_name] = content
            case b"Creator", _, [bytes(creator)]:
                self.file.is_from_blender |= b"Blender" in creator
