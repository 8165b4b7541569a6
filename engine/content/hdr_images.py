"""Reads the two formats that HDR skies come in: Radiance (.hdr) and OpenEXR (.exr). Both hold linear light."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import IMAGE_BYTES, IMAGE_SIDE
from engine.content.image import Image

RADIANCE, OPENEXR = b"#?", b"\x76\x2f\x31\x01"
SIGNATURES = RADIANCE, OPENEXR

_HEADER = re.compile(rb"(.{0,65536}?)\r?\n\r?\n([-+])Y +(\d{1,9}) +([-+])X +(\d{1,9}) *\r?\n", re.DOTALL)
_PIXEL_BYTES = 16
_MAX_PIXELS_PER_BYTE = 127 / 8  # four runs of 127, in two bytes each


def measure_hdr(data: bytes, path: str | Path) -> int:
    """Check the size that the header claims, and return the bytes that decoding would fill."""
    width, height = _radiance_header(data, path)[:2] if data.startswith(RADIANCE) else _exr_size(data, path)
    if min(width, height) < 1:
        raise ContentError(path, f"has a size of {width}x{height} pixels; export it again")
    IMAGE_SIDE.check(max(width, height), path)
    IMAGE_BYTES.check(size := width * height * _PIXEL_BYTES, path)
    return size


def decode_hdr(data: bytes, path: str | Path) -> Image:
    measure_hdr(data, path)
    pixels = _decode_radiance(data, path) if data.startswith(RADIANCE) else _decode_exr(data, path)
    pixels.flags.writeable = False  # which spares a copy
    return Image.from_pixels(pixels)


def _radiance_header(data: bytes, path: str | Path) -> tuple[int, int, re.Match[bytes]]:
    if (header := _HEADER.match(data)) is None:
        raise ContentError(path, "is a Radiance image with no size of the form '-Y height +X width'; export it again")
    if b"FORMAT=32-bit_rle_xyze" in header[1]:
        raise ContentError(path, "is a Radiance image in XYZ colours; export it as RGB")
    return int(header[5]), int(header[3]), header


def _decode_radiance(data: bytes, path: str | Path) -> Any:
    from engine.content.rgbe import unpack_rows  # which needs the JIT

    width, height, header = _radiance_header(data, path)
    body = np.frombuffer(data, np.uint8, offset=header.end())
    damaged = ContentError(path, "is a Radiance image that is cut short or damaged; export it again")
    if width * height > len(body) * _MAX_PIXELS_PER_BYTE:
        raise damaged
    try:
        unpack_rows(body, rgbe := np.empty((height, width, 4), np.uint8))
    except IndexError:
        raise damaged from None
    rgbe = rgbe[:: 1 if header[2] == b"-" else -1, :: 1 if header[4] == b"+" else -1]
    scales = np.ldexp(np.arange(256) > 0, np.arange(256) - 136, dtype=np.float64).astype(np.float32)
    pixels = rgbe * scales[rgbe[..., 3:]]
    pixels[..., 3] = 1
    return pixels


def _open_exr(data: bytes, path: str | Path, **options: bool) -> Any:
    """The first part."""
    import OpenEXR

    try:
        return OpenEXR.File(io.BytesIO(data), **options).parts[0]
    except (RuntimeError, IndexError, ValueError, OSError):  # a file that is cut short opens with no parts
        raise ContentError(path, "is an OpenEXR image that is cut short or damaged; export it again") from None


def _exr_size(data: bytes, path: str | Path) -> tuple[int, int]:
    header = _open_exr(data, path, header_only=True).header
    (left, top), (right, bottom) = (corner.tolist() for corner in header["dataWindow"])
    width, height = right - left + 1, bottom - top + 1
    IMAGE_BYTES.check(4 * len(header["channels"]) * width * height, path)
    return width, height


def _decode_exr(data: bytes, path: str | Path) -> Any:
    channels = _open_exr(data, path, separate_channels=True).channels
    # A render's colours may be in a layer, as in Blender's "ViewLayer.Combined.R".
    layers = sorted(
        (name[:-1] for name in channels if name.rpartition(".")[2] == "R"),
        key=lambda name: (bool(name), "Combined" not in name),
    )
    names = [layers[0] + part for part in "RGB"] if layers else ["Y"] * 3
    planes = [channels[name].pixels for name in names if name in channels]
    if (
        len(planes) < 3
        or "RY" in channels
        or any(plane.dtype.kind != "f" or plane.shape != planes[0].shape for plane in planes)
    ):
        raise ContentError(
            path, f"has the channels {', '.join(channels):.200}; export it as RGB, in half or full floats"
        )
    alpha = channels[name].pixels if (name := names[0][:-1] + "A") in channels else np.ones_like(planes[0])
    pixels = np.dstack([*planes, alpha]).astype(planes[0].dtype, copy=False)
    np.divide(
        pixels[..., :3], pixels[..., 3:], out=pixels[..., :3], where=(pixels[..., 3:] > 1e-3) & (pixels[..., 3:] < 1)
    )  # premultiplied
    return pixels
