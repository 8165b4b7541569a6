"""Checks WAV and Ogg files and finds their length. Decoding is left to the mixer, which a silent run never starts."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.base.errors import ContentError
from engine.base.limits import SOUND_BYTES, SOUND_PACKED_SECONDS, SOUND_PIECES, SOUND_SECONDS
from engine.content.memo import memoizable
from engine.content.search_path import Source

_EXPORT_AGAIN = "export it again as Ogg Vorbis or 16-bit WAV"
_PCM, _FLOAT, _EXTENSIBLE = 0x1, 0x3, 0xFFFE
_WAV_BITS = {_PCM: (8, 16, 24, 32), _FLOAT: (32,), 0x2: (4,), 0x11: (4,), 0x6: (8,), 0x7: (8,)}  # and ADPCM, A/µ-law
_RATES = range(1000, 768_001)
_OGG_PAGE = struct.Struct("<4sBBqIIIB")
_END_OF_STREAM = 4  # a page's flag
_VORBIS_HEADERS, _OPUS_HEADERS = 3, 2  # packets
_OPUS_RATE = 48_000
_OPUS_FRAMES = np.array([480, 960, 1920, 2880] * 3 + [480, 960] * 2 + [120, 240, 480, 960] * 4)  # by configuration
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True, slots=True)
class SoundFile:
    path: Path
    seconds: float
    channels: int
    encoded: bytes = field(repr=False)


class _DamagedError(Exception):
    pass


@memoizable
def read_sound(source: Source) -> SoundFile:
    data = source.read(SOUND_BYTES)
    try:
        if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
            frames, rate, channels = _measure_wav(data, source.path)
        elif data.startswith(b"OggS"):
            pages = list(_ogg_pages(data, source.path))
            frames, rate, channels = _measure_ogg(pages, source.path)
            data = data[: pages[-1].end]  # the mixer would go on into another stream, which nobody has measured
        else:
            raise _DamagedError("is neither a WAV nor an Ogg file")
        if not (1 <= channels <= 8 and rate in _RATES):
            raise _DamagedError(f"claims {channels} channels at {rate} Hz")
        if frames <= 0:
            raise _DamagedError("holds no sound")
    except struct.error:
        raise ContentError(source.path, f"is cut short; {_EXPORT_AGAIN}") from None
    except _DamagedError as cause:
        raise ContentError(source.path, f"{cause}; {_EXPORT_AGAIN}") from None
    SOUND_SECONDS.check(frames // rate, source.path)
    return SoundFile(source.path, frames / rate, channels, data)


def _measure_wav(data: bytes, path: Path) -> tuple[int, int, int]:
    at, header = 12, b""
    for number in count(1):
        SOUND_PIECES.check(number, path)
        name, size = struct.unpack_from("<4sI", data, at)
        at += 8
        if name == b"data":
            break
        if name == b"fmt ":
            header = data[at : at + size]
        at += size + size % 2
    encoding, channels, rate, _, block_size, bits = struct.unpack_from("<HHIIHH", header)
    if encoding == _EXTENSIBLE:
        (encoding,) = struct.unpack_from("<H", header, 24)
    if bits not in _WAV_BITS.get(encoding, ()) or not block_size:
        raise _DamagedError(f"has {bits}-bit samples in WAV encoding {encoding:#x}, which cannot be played")
    # A program that writes to a pipe cannot go back to fill in the size, and leaves a huge one.
    if len(data) - at < size < 0x7FFF0000:
        raise _DamagedError("is cut short")
    frames_per_block = struct.unpack_from("<H", header, 18)[0] if bits == 4 else 1
    return min(size, len(data) - at) // block_size * frames_per_block, rate, channels


class _Page(NamedTuple):
    granule: int  # its position, in samples
    segments: bytes  # their lengths; one of less than 255 ends a packet
    body: bytes
    end: int


def _measure_ogg(pages: list[_Page], path: Path) -> tuple[int, int, int]:
    """The mixer decodes every packet, however short the positions say that the sound is."""
    first, frames = pages[0].body, max(page.granule for page in pages)
    segments = b"".join(page.segments for page in pages)
    if first.startswith(b"\x01vorbis"):
        channels, rate, block_sizes = struct.unpack_from("<BI12xB", first, 11)
        packed = (len(segments) - segments.count(255) - _VORBIS_HEADERS) * 2 ** (block_sizes >> 4) // 2
    elif first.startswith(b"OpusHead"):
        channels, skipped = struct.unpack_from("<BH", first, 9)
        frames, rate = frames - skipped, _OPUS_RATE
        packed = _opus_frames(segments, b"".join(page.body for page in pages))
    else:
        raise _DamagedError("holds neither Vorbis nor Opus sound")
    if rate in _RATES:
        SOUND_SECONDS.check(frames // rate, path)
        SOUND_PACKED_SECONDS.check(packed // rate, path)
    return frames, rate, channels


def _opus_frames(segments: bytes, packets: bytes) -> int:
    """A packet's first two bytes give its length in time."""
    most_packets = (SOUND_PACKED_SECONDS.most + 1) * _OPUS_RATE // _OPUS_FRAMES.min() + _OPUS_HEADERS
    lengths = np.frombuffer(segments, np.uint8)[: most_packets + len(packets) // 255]
    starts = lengths.cumsum(dtype=np.intp)[lengths < 255][_OPUS_HEADERS - 1 : -1]
    data = np.frombuffer(packets, np.uint8)
    kinds, counts = data.take(starts, mode="clip"), data.take(starts + 1, mode="clip") & 63
    return int((_OPUS_FRAMES[kinds >> 3] * np.choose(kinds & 3, [1, 2, 2, np.maximum(counts, 1)])).sum())


def _ogg_pages(data: bytes, path: Path) -> Iterator[_Page]:
    """Those of the first stream. Whatever follows it, such as a tag, is ignored."""
    SOUND_PIECES.check(data.count(b"OggS"), path)
    at = 0
    while True:
        magic, _, flags, granule, _, _, checksum, segment_count = _OGG_PAGE.unpack_from(data, at)
        body = at + _OGG_PAGE.size + segment_count
        segments = data[body - segment_count : body]
        end = body + sum(segments)
        if end > len(data):
            raise _DamagedError("is cut short")
        if magic != b"OggS" or ogg_checksum(data[at:end]) != checksum:
            raise _DamagedError(f"is damaged near byte {at:,}")
        yield _Page(granule, segments, data[body:end], end)
        if flags & _END_OF_STREAM or end == len(data):
            return
        at = end


def ogg_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's with the bits in the other order and no inversions."""
    blanked = page[:22] + bytes(4) + page[26:]  # without the checksum itself
    mirrored = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_REVERSED_BITS), "big")
