"""Tells whether two files hold the same art.

Their bytes cannot say: compressors differ between versions, an Ogg stream has a random serial number, and
processors round sines differently.
"""

import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from PIL import Image

from tools.art.kit.gltf import COMPONENT_TYPES
from tools.art.kit.space import Array, array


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
            (outline, numbers, images), (other_outline, other_numbers, other_images) = _unpack(a), _unpack(b)
            return outline == other_outline and _close(numbers, other_numbers, 1e-4) and _close(images, other_images, 1)
        case _:
            return bool(json.loads(a) == json.loads(b))


def _close(a: Array, b: Array, tolerance: float) -> bool:
    return a.shape == b.shape and bool(np.abs(a - b).max() <= tolerance)


def _pixels(data: bytes) -> Array:
    return array(Image.open(io.BytesIO(data)))


def _samples(data: bytes) -> Array:
    return array(soundfile.read(io.BytesIO(data))[0])


def _unpack(glb: bytes) -> tuple[dict[str, Any], Array, Array]:
    """One of our own models as its structure, all the numbers of its accessors, and its images."""
    (length,) = struct.unpack_from("<I", glb, 12)
    document, binary = json.loads(glb[20 : 20 + length]), glb[28 + length :]
    views = [binary[view["byteOffset"] :][: view["byteLength"]] for view in document.pop("bufferViews")]
    dtypes = {code: dtype for dtype, code in COMPONENT_TYPES.items()}
    numbers = [
        np.frombuffer(views[each["bufferView"]], dtypes[each["componentType"]]) for each in document.pop("accessors")
    ]
    images = [_pixels(views[image["bufferView"]]) for image in document["images"]]
    del document["buffers"]
    return document, array(np.concatenate(numbers)), array(images)
