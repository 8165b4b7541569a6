"""Reads PNG, JPEG, TGA and DDS files, and the BMP, GIF and WebP that map editors also take."""

from __future__ import annotations

import importlib
import io
import struct
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, IMAGE_SIDE
from engine.content.dds import decode_dds
from engine.content.image import Image
from engine.content.memo import shareable
from engine.content.messages import explain_unknown
from engine.content.search_path import Source

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# Only these of Pillow's many decoders ever see a file. TGA has no signature, and goes by its suffix.
_SIGNATURES = {b"\x89PNG": "Png", b"\xff\xd8\xff": "Jpeg", b"BM": "Bmp", b"GIF8": "Gif", b"RIFF": "WebP"}
_PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, KeyError, TypeError, struct.error)


@shareable
def read_image(source: Source) -> Image:
    return decode_image(source.read(IMAGE_BYTES), source.path)


def decode_image(data: bytes, path: str | Path) -> Image:
    """The content decides the format, so a JPEG that was named .png still opens."""
    if data.startswith(b"DDS "):
        return decode_dds(data, path)
    kind = next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None)
    if kind is None and not (data and str(path).lower().endswith(".tga")):
        raise ContentError(path, explain_unknown(data, "an image that the engine reads; save it as PNG"))
    kind = kind or "Tga"
    from PIL.Image import DecompressionBombError

    # Pillow's own `open` would apply its size limit, and a warning, in place of ours.
    opener = getattr(importlib.import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
    try:
        with opener(io.BytesIO(data)) as picture:
            return _decode(picture, path)
    except (*_PILLOW_ERRORS, DecompressionBombError) as error:
        raise ContentError(path, f"is a damaged {kind.upper()} image ({error}); export it again") from None


def _decode(picture: ImageFile, path: str | Path) -> Image:
    is_16_bit_grey = picture.mode.startswith("I")
    IMAGE_SIDE.check(max(picture.size), path)
    IMAGE_BYTES.check(picture.width * picture.height * (8 if is_16_bit_grey else 4), path)
    if not is_16_bit_grey:
        return Image.from_pixels(np.asarray(picture.convert("RGBA")))
    grey = np.asarray(picture).astype(np.uint16)  # converting would clip it to 255
    alpha = np.full_like(grey, 0xFFFF)
    alpha[grey == picture.info.get("transparency", -1)] = 0
    return Image.from_pixels(np.dstack([grey, grey, grey, alpha]))
