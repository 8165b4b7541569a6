"""Reads PNG, JPEG, TGA, DDS and KTX2 files, and the BMP, GIF and WebP that map editors also take."""

from __future__ import annotations

import importlib
import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, IMAGE_SCANS, IMAGE_SIDE
from engine.content import hdr_images, ktx2
from engine.content.dds import decode_dds, measure_dds
from engine.content.image import Image
from engine.content.memo import memoizable
from engine.content.messages import explain_unknown
from engine.content.search_path import Source

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# Only these of Pillow's many decoders ever see a file. TGA has no signature, and goes by its suffix.
_SIGNATURES = {b"\x89PNG": "Png", b"\xff\xd8\xff": "Jpeg", b"BM": "Bmp", b"GIF8": "Gif", b"RIFF": "WebP"}
_PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, KeyError, TypeError, struct.error)
_JPEG_SCAN = re.compile(rb"\xff\xda\x00[\x08\x0a\x0c\x0e]")  # its marker, and its length for one to four channels
# Deflate packs 1,032 bytes into one at most, and a PNG's byte may be eight pixels. Only WebP packs them tighter.
_MOST_PIXELS_A_BYTE = 1032 * 8
_PNG_DEPTH = 12  # bytes after the name of the header chunk
_TGA_KIND, _TGA_PALETTE_DEPTH, _TGA_DEPTH, _TGA_DESCRIPTOR = 2, 7, 16, 17  # places in the header


@memoizable
def read_image(source: Source) -> Image:
    """A photo is turned upright. A model's or a map's texture is not: glTF forbids that, and UVs assume it is not."""
    return decode_image(source.read(IMAGE_BYTES), source.path, upright=True)


def decode_image(data: bytes, path: str | Path, *, upright: bool = False) -> Image:
    """The content decides the format, so a JPEG that was named .png still opens."""
    if data.startswith(b"DDS "):
        return decode_dds(data, path)
    if data.startswith(ktx2.SIGNATURE):
        return ktx2.decode_ktx2(data, path)
    if data.startswith(hdr_images.SIGNATURES):
        return hdr_images.decode_hdr(data, path)
    with _opened(data, path) as picture:
        if picture.format == "PNG":
            _scale_png_key(picture, depth=data[data.index(b"IHDR") + _PNG_DEPTH])
        if upright and picture.format == "JPEG" and "exif" in picture.info:
            _apply_orientation(picture)
        image = _decode(picture)
        return _fix_tga_alpha(image, data) if picture.format == "TGA" else image


def decoded_size(data: bytes, path: str | Path, *, unpacked: bool = False) -> int:
    """The bytes that `decode_image` would fill, by the header alone. `unpacked` counts blocks as plain pixels."""
    if data.startswith(b"DDS "):
        return measure_dds(data, path, unpacked=unpacked)
    if data.startswith(ktx2.SIGNATURE):
        return ktx2.measure_ktx2(data, path)
    if data.startswith(hdr_images.SIGNATURES):
        return hdr_images.measure_hdr(data, path)
    with _opened(data, path) as picture:
        return picture.width * picture.height * _pixel_bytes(picture)


@contextmanager
def _opened(data: bytes, path: str | Path) -> Iterator[ImageFile]:
    """Yield a picture that is within the limits, and not yet decoded."""
    kind = next((kind for signature, kind in _SIGNATURES.items() if data.startswith(signature)), None)
    if kind is None and not (data and str(path).lower().endswith(".tga")):
        raise ContentError(path, explain_unknown(data, "an image that the engine reads; save it as PNG"))
    kind = kind or "Tga"
    from PIL.Image import DecompressionBombError, DecompressionBombWarning

    # Pillow's own `open` would apply its size limit, and a warning, in place of ours.
    opener = getattr(importlib.import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
    try:
        _check_size(_canvas(data, kind), 4, data, path)
        if kind == "Jpeg":  # each scan is a pass over all the pixels, and may take only a few bytes
            IMAGE_SCANS.check(len(list(islice(_JPEG_SCAN.finditer(data), IMAGE_SCANS.most + 1))), path)
        with opener(io.BytesIO(_widen_tga(data) if kind == "Tga" else data)) as picture:
            _check_size(picture.size, _pixel_bytes(picture), data, path)
            yield picture
    except (*_PILLOW_ERRORS, DecompressionBombError, DecompressionBombWarning) as error:
        raise ContentError(path, f"is a damaged {kind.upper()} image ({error}); export it again") from None


def _check_size(size: tuple[int, int], pixel_bytes: int, data: bytes, path: str | Path) -> None:
    """The decoders fill in whatever pixels a file leaves out, so they would not notice a false size."""
    width, height = size
    IMAGE_SIDE.check(max(size), path)
    IMAGE_BYTES.check(width * height * pixel_bytes, path)
    if width * height > len(data) * _MOST_PIXELS_A_BYTE and not data.startswith(b"RIFF"):
        problem = f"claims {width}x{height} pixels, more than its {len(data):,} bytes can hold"
        raise ContentError(path, f"{problem}; export it again as PNG")


def _canvas(data: bytes, kind: str) -> tuple[int, int]:
    """The size of a GIF or a WebP, for which Pillow takes the memory as it opens the file."""
    if kind == "Gif":
        return _gif_canvas(data)
    match data[12:16] if kind == "WebP" else b"":
        case b"VP8X":
            return int.from_bytes(data[24:27], "little") + 1, int.from_bytes(data[27:30], "little") + 1
        case b"VP8L":
            (sides,) = struct.unpack_from("<I", data, 21)
            return (sides & 0x3FFF) + 1, (sides >> 14 & 0x3FFF) + 1
        case b"VP8 ":
            width, height = struct.unpack_from("<HH", data, 26)
            return width & 0x3FFF, height & 0x3FFF
    return 0, 0


def _gif_canvas(data: bytes) -> tuple[int, int]:
    """It grows to hold the first frame, which comes after the palette and any number of extensions."""
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    at = 13 + (6 << (flags & 7) if flags & 0x80 else 0)
    while data[at] != ord(","):
        if data[at] == ord("!"):
            at += 2
            while data[at]:
                at += 1 + data[at]
        at += 1
    left, top, across, down = struct.unpack_from("<4H", data, at + 1)
    return max(width, left + across), max(height, top + down)


def _is_16_bit_grey(picture: ImageFile) -> bool:
    return picture.mode.startswith("I")


def _pixel_bytes(picture: ImageFile) -> int:
    return 8 if _is_16_bit_grey(picture) else 4


def _decode(picture: ImageFile) -> Image:
    if not _is_16_bit_grey(picture):
        return Image.from_pixels(np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA")))
    grey = np.asarray(picture).astype(np.uint16)  # converting would clip it to 255
    alpha = np.full_like(grey, 0xFFFF)
    alpha[grey == picture.info.get("transparency", -1)] = 0
    return Image.from_pixels(np.dstack([grey, grey, grey, alpha]))


def _apply_orientation(picture: ImageFile) -> None:
    from PIL.ImageOps import exif_transpose

    with warnings.catch_warnings(action="ignore"):  # of damaged EXIF data, which cameras often write
        exif_transpose(picture, in_place=True)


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


def _fix_tga_alpha(image: Image, data: bytes) -> Image:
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
