"""Decodes the cells of a tile layer, however they were encoded, compressed or cut into chunks."""

import binascii
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.compression import zstd
from engine.content.tiled.schema import Chunk, Layer

Gids = NDArray[np.uint32]

_WHITE_SPACE = b" \t\n\r\f\v"
_SPACES = bytes.maketrans(b"," + _WHITE_SPACE, b" " * 7)


class CellError(Exception):
    """Says what is wrong. The reader adds the file and the layer."""


def decode(chunk: Chunk, layer: Layer) -> Gids:
    count = chunk.width * chunk.height
    if isinstance(chunk.data, list):
        gids = np.array(chunk.data, dtype=np.uint32)
    elif layer.encoding == "csv":
        gids = _from_csv(chunk.data)
    else:
        # Decompress one cell more than expected, to detect an excess without inflating all of it.
        packed = _decompress(_from_base64(chunk.data), layer.compression, (count + 1) * 4)
        gids = np.frombuffer(packed, "<u4", len(packed) // 4).astype(np.uint32)
    if len(gids) != count:
        amount = "more" if len(gids) > count else f"only {len(gids):,}"
        raise CellError(f"{chunk.width} x {chunk.height} tiles are declared, but the data holds {amount}")
    return gids.reshape(chunk.height, chunk.width)


def trim(gids: Gids, column: int, row: int) -> tuple[Gids, int, int]:
    """Cut off empty margins. Return the rest, with its first column and row."""
    rows, columns = np.flatnonzero(gids.any(axis=1)), np.flatnonzero(gids.any(axis=0))
    if not len(rows):
        return gids[:0, :0], 0, 0
    return gids[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], column + int(columns[0]), row + int(rows[0])


def span(pieces: Sequence[tuple[Gids, int, int]]) -> tuple[int, int, int, int]:
    """Return the first column and row of all the pieces, then those past their last."""
    corners = [(x, y, x + gids.shape[1], y + gids.shape[0]) for gids, x, y in pieces if gids.size]
    left, top, right, bottom = zip(*corners or [(0, 0, 0, 0)], strict=True)
    return min(left), min(top), max(right), max(bottom)


def _from_csv(text: str) -> Gids:
    """There may be tens of millions of cells, so no object is made for each."""
    data = text.replace("\xa0", " ").encode().translate(_SPACES).strip()
    if stray := data.translate(None, b"0123456789 "):
        start = data.rfind(b" ", 0, data.index(stray[0])) + 1
        word = data[start : start + 20].partition(b" ")[0].decode(errors="replace")
        raise CellError(f"cell {len(_numbers(data[:start])) + 1} is {word!r}, which is not a tile's number")
    numbers = _numbers(data)
    if (too_large := numbers >= 2**32).any():
        raise CellError(f"cell {too_large.argmax() + 1} is too large for a tile's number")
    return numbers.astype(np.uint32)


def _numbers(data: bytes) -> NDArray[np.uint64]:
    return np.fromstring(data, np.uint64, sep=" ") if data else np.zeros(0, np.uint64)


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.replace("\xa0", " ").encode().translate(None, _WHITE_SPACE), strict_mode=True)
    except ValueError:
        raise CellError("the data is not base64") from None


def _decompress(data: bytes, method: str, most: int) -> bytes:
    if not method:
        return data
    if method not in ("zlib", "gzip", "zstd"):
        raise CellError(f"the compression {method!r} is not zlib, gzip or zstd")
    unpacker: Any
    failure: type[Exception]
    if method == "zstd":
        unpacker, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        unpacker, failure = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error  # either header
    try:
        unpacked: bytes = unpacker.decompress(data, most)
    except failure:
        raise CellError(f"the {method} data is damaged") from None
    if len(unpacked) < most and not unpacker.eof:
        raise CellError(f"the {method} data is cut short")
    return unpacked
