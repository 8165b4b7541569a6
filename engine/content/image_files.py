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
_PNG_DEPTH = 12  # bytes after the name of the header chunk
_TGA_KIND, _TGA_PALETTE_DEPTH, _TGA_DEPTH, _TGA_DESCRIPTOR = 2, 7, 16, 17  # places in the header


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
        with opener(io.BytesIO(_widen_tga(data) if kind == "Tga" else data)) as picture:
            if kind == "Png":
                _scale_png_key(picture, depth=data[data.index(b"IHDR") + _PNG_DEPTH])
            image = _decode(picture, path)
        return _mend_tga_alpha(image, data) if kind == "Tga" else image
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


def _scale_png_key(picture: ImageFile, depth: int) -> None:
    """Pillow brings the pixels to 8 bits, but leaves the transparent colour at the file's depth."""
    key = picture.info.get("transparency")
    if key is None:
        return
    if picture.mode == "L" and key < 1 << depth:
        picture.info["transparency"] = key * 255 // ((1 << depth) - 1)
    elif picture.mode == "RGB" and depth == 16:
        picture.info["transparency"] = tuple(channel >> 8 for channel in key)


def _widen_tga(data: bytes) -> bytes:
    """15-bit colours are stored as 16-bit ones are, and Pillow knows only those."""
    for place in (_TGA_PALETTE_DEPTH, _TGA_DEPTH):
        if data[place : place + 1] == bytes([15]):
            data = data[:place] + bytes([16]) + data[place + 1 :]
    return data


def _mend_tga_alpha(image: Image, data: bytes) -> Image:
    """Pillow takes spare bits for alpha, and a set top bit of 16 for transparent."""
    kind = data[_TGA_KIND] & 7  # 1 has a palette, 2 is colour and 3 is grey
    depth = data[_TGA_PALETTE_DEPTH if kind == 1 else _TGA_DEPTH]
    declares_alpha = data[_TGA_DESCRIPTOR] & 15
    pixels = image.pixels.copy()
    alpha = pixels[..., 3]
    if kind != 3 and depth in (15, 16):
        has_cut_outs = depth == 16 and declares_alpha and not alpha.all()
        alpha[:] = 255 - alpha if has_cut_outs else 255
    elif not declares_alpha and not alpha.any():  # some programs write real alpha without declaring it
        alpha[:] = 255
    return Image.from_pixels(pixels)
