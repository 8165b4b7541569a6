"""Checks WAV and Ogg files and finds their length. Decoding is left to the mixer, which a silent run never starts."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.base.errors import ContentError
from engine.base.limits import SOUND_BYTES, SOUND_SECONDS
from engine.content.memo import shareable
from engine.content.search_path import Source

_EXPORT_AGAIN = "export it again as Ogg Vorbis or 16-bit WAV"
_PCM, _FLOAT, _EXTENSIBLE = 0x1, 0x3, 0xFFFE
_WAV_BITS = {_PCM: (8, 16, 24, 32), _FLOAT: (32,), 0x2: (4,), 0x11: (4,), 0x6: (8,), 0x7: (8,)}  # and ADPCM, A/µ-law
_OGG_PAGE = struct.Struct("<4sBBqIIIB")
_OPUS_RATE = 48_000
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True, slots=True)
class SoundFile:
    path: Path
    seconds: float
    channels: int
    encoded: bytes = field(repr=False)


class _DamagedError(Exception):
    pass


@shareable
def read_sound(source: Source) -> SoundFile:
    data = source.read(SOUND_BYTES)
    try:
        if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
            frames, rate, channels = _measure_wav(data)
        elif data.startswith(b"OggS"):
            frames, rate, channels = _measure_ogg(data)
        else:
            raise _DamagedError("is neither a WAV nor an Ogg file")
        if not (1 <= channels <= 8 and 1000 <= rate <= 768_000):
            raise _DamagedError(f"claims {channels} channels at {rate} Hz")
        if frames <= 0:
            raise _DamagedError("holds no sound")
    except struct.error:
        raise ContentError(source.path, f"is cut short; {_EXPORT_AGAIN}") from None
    except _DamagedError as cause:
        raise ContentError(source.path, f"{cause}; {_EXPORT_AGAIN}") from None
    SOUND_SECONDS.check(frames // rate, source.path)
    return SoundFile(source.path, frames / rate, channels, data)


def _measure_wav(data: bytes) -> tuple[int, int, int]:
    at, header = 12, b""
    while True:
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


def _measure_ogg(data: bytes) -> tuple[int, int, int]:
    pages = list(_ogg_pages(data))
    first, frames = pages[0][1], max(granule for granule, _ in pages)
    if first.startswith(b"\x01vorbis"):
        channels, rate = struct.unpack_from("<BI", first, 11)
        return frames, rate, channels
    if first.startswith(b"OpusHead"):
        channels, skipped = struct.unpack_from("<BH", first, 9)
        return frames - skipped, _OPUS_RATE, channels
    raise _DamagedError("holds neither Vorbis nor Opus sound")


def _ogg_pages(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each page's position in samples, and its body. Whatever follows the last page, such as a tag, is ignored."""
    at = 0
    while at < len(data):
        magic, _, flags, granule, _, _, checksum, segments = _OGG_PAGE.unpack_from(data, at)
        body = at + _OGG_PAGE.size + segments
        end = body + sum(data[body - segments : body])
        if end > len(data):
            raise _DamagedError("is cut short")
        if magic != b"OggS" or ogg_checksum(data[at:end]) != checksum:
            raise _DamagedError(f"is damaged near byte {at:,}")
        yield granule, data[body:end]
        if flags & 4:  # the end of the stream
            return
        at = end


def ogg_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's with the bits in the other order and no inversions."""
    blanked = page[:22] + bytes(4) + page[26:]  # without the checksum itself
    mirrored = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_REVERSED_BITS), "big")
