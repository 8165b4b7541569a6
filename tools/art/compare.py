"""Tells whether two files hold the same art.

Their bytes cannot say: compressors differ between versions, an Ogg stream has a random serial number, and
processors round sines differently.
"""

import io
import json
import struct
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import soundfile
from PIL import Image

from tools.art.kit.gltf import COMPONENT_TYPES
from tools.art.kit.space import Array, array

_FILE_HEADER, _CHUNK_HEADER = 12, 8  # bytes, in a .glb


def holds(path: Path, data: bytes) -> bool:
    """Whether the file has the content that `data` has. One that is missing or damaged does not."""
    try:
        stored = path.read_bytes()
        return stored == data or _same(path.suffix, stored, data)
    except (OSError, ValueError, LookupError, struct.error, soundfile.SoundFileError):
        return False


def _same(suffix: str, a: bytes, b: bytes) -> bool:
    match suffix:
        case ".png":
            return _close(_pixels(a), _pixels(b), 1)
        case ".wav":
            return _close(_samples(a), _samples(b), 1e-4)
        case ".ogg":
            return _close(_samples(a), _samples(b), 0.02)
        case ".glb":
            return _Unpacked.of(a).is_like(_Unpacked.of(b))
        case _:
            return bool(json.loads(a) == json.loads(b))


def _close(a: Array, b: Array, tolerance: float) -> bool:
    return a.shape == b.shape and bool(np.abs(a - b).max() <= tolerance)


def _pixels(data: bytes) -> Array:
    return array(Image.open(io.BytesIO(data)))


def _samples(data: bytes) -> Array:
    return array(soundfile.read(io.BytesIO(data))[0])


class _Unpacked(NamedTuple):
    """One of our own models."""

    structure: dict[str, Any]
    numbers: Array
    """Those of all its accessors."""
    images: list[Array]

    @classmethod
    def of(cls, glb: bytes) -> Self:
        document, binary = _chunks(glb)
        views = [binary[view["byteOffset"] :][: view["byteLength"]] for view in document.pop("bufferViews")]
        dtypes = {code: dtype for dtype, code in COMPONENT_TYPES.items()}
        accessors = document.pop("accessors")
        numbers = [np.frombuffer(views[each["bufferView"]], dtypes[each["componentType"]]) for each in accessors]
        images = [_pixels(views[image["bufferView"]]) for image in document.get("images", ())]
        del document["buffers"]
        return cls(document, array(np.concatenate(numbers)), images)

    def is_like(self, other: Self) -> bool:
        alike = self.structure == other.structure and _close(self.numbers, other.numbers, 1e-4)
        return alike and all(_close(a, b, 1) for a, b in zip(self.images, other.images, strict=True))


def _chunks(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """The JSON and the binary one."""
    (length,) = struct.unpack_from("<I", glb, _FILE_HEADER)
    start = _FILE_HEADER + _CHUNK_HEADER
    return json.loads(glb[start : start + length]), glb[start + length + _CHUNK_HEADER :]
