"""What libsndfile does not report of a sound file: loop points, the speaker layout, and truncation or damage."""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, field

from engine.base.errors import ContentError
from engine.base.limits import SOUND_PIECES

EXPORT_AGAIN = "export it again as Ogg Vorbis or 16-bit WAV"

_EXTENSIBLE = 0xFFFE
_OGG_PAGE = struct.Struct("<4sBBqIIIB")
_END_OF_STREAM = 4  # a page's flag
_MAX_TAG_BYTES = 16 << 20  # tags after that much cover art are not read
_OPUS_RATE = 48_000  # of its loop points, whatever rate it decodes to
_FLAC_COMMENTS, _FLAC_LAST_BLOCK = 4, 0x80
_MP3_KILOBITS = (  # of MPEG-2, and of MPEG-1
    (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
)
_LOOP_TAG = re.compile(rb"LOOP[-_]?(START|END|LENGTH)=\s*(\d{1,12}|(?:\d{1,4}:){0,2}\d{1,6}(?:\.\d{1,9})?)\s*", re.I)
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Header(Struct):
    is_ogg: bool = False
    channel_mask: int = 0
    loop_rate: int | None = None
    loop_tags: dict[str, str] = field(default_factory=dict)
    """START, END and LENGTH, each in frames, or as a time such as 1:02.5."""

    def loop(self, rate: int) -> tuple[int, int]:
        """The loop's first frame and the one after its last, which is 0 if the file does not say."""

        def frames(name: str) -> int:
            text = self.loop_tags.get(name, "0")
            if text.isdecimal():
                return int(text) * rate // (self.loop_rate or rate)
            return round(rate * sum(float(part) * 60**place for place, part in enumerate(text.split(":")[::-1])))

        return frames("START"), frames("START") + frames("LENGTH") if frames("LENGTH") else frames("END")


def read_header(file: BinaryIO, path: Path, *, verify: bool) -> Header:
    """With `verify`, check every page of an Ogg file, and not just those of its header."""
    magic = file.read(12)
    try:
        if magic[:4] == b"RIFF" and magic[8:] == b"WAVE":
            return _wav_header(file, path)
        if magic[:4] == b"OggS":
            return _ogg_header(file, path, verify)
        if magic[:4] == b"fLaC":
            return _flac_header(file, path)
    except struct.error:
        raise _cut_short(path) from None
    if magic[:3] == b"ID3" or int.from_bytes(magic[:2]) >= 0xFFE0:  # an MP3's tag, or its first frame
        _check_mp3_length(file, path)
        return Header()
    raise ContentError(path, f"is not a WAV, Ogg, FLAC or MP3 file; {EXPORT_AGAIN}")


def _cut_short(path: Path) -> ContentError:
    return ContentError(path, f"is cut short; {EXPORT_AGAIN}")


def _wav_header(file: BinaryIO, path: Path) -> Header:
    header, at, has_data, length = Header(), 12, False, file.seek(0, os.SEEK_END)
    for number in count(1):
        if has_data and at + 8 > length:
            break
        SOUND_PIECES.check(number, path)
        file.seek(at)
        name, size = struct.unpack("<4sI", file.read(8))
        body, at = file.read(min(size, 64)), at + 8
        if name == b"fmt " and len(body) >= 24 and struct.unpack_from("<H", body)[0] == _EXTENSIBLE:
            (header.channel_mask,) = struct.unpack_from("<I", body, 20)
        elif name == b"smpl" and len(body) >= 52 and any(body[28:32]):
            first, last = struct.unpack_from("<II", body, 44)
            header.loop_tags = {"START": str(first), "END": str(last and last + 1)}
        elif name == b"data":
            has_data = True
            if length - at < size < 0x7FFF0000:  # a program that writes to a pipe leaves a huge size
                raise _cut_short(path)
        at += size + size % 2
        if (has_data and not name.isascii()) or not any(name):  # padding, or a tag in another format
            break
    return header


def _ogg_header(file: BinaryIO, path: Path, verify: bool) -> Header:
    pages, packets, ended = _ogg_pages(file, path), bytearray(), 0
    first = next(pages)[1]
    if not first.startswith((b"\x01vorbis", b"OpusHead")):
        raise ContentError(path, f"holds neither Vorbis nor Opus sound; {EXPORT_AGAIN}")
    for segments, body in pages:  # the second packet holds the comments
        packets += body[: _MAX_TAG_BYTES - len(packets)]
        if ended := len(segments) - segments.count(255):
            break
    if not ended:
        raise _cut_short(path)
    for _ in pages if verify else ():
        pass
    is_opus = first.startswith(b"Opus")
    tags = _loop_tags(bytes(packets[len(b"OpusTags" if is_opus else b"\x03vorbis") :]), path)
    return Header(is_ogg=True, loop_rate=_OPUS_RATE if is_opus else None, loop_tags=tags)


def _flac_header(file: BinaryIO, path: Path) -> Header:
    file.seek(4)
    for number in count(1):
        SOUND_PIECES.check(number, path)
        kind, size = divmod(struct.unpack(">I", file.read(4))[0], 1 << 24)
        if kind & ~_FLAC_LAST_BLOCK == _FLAC_COMMENTS:
            return Header(loop_tags=_loop_tags(file.read(size), path))
        if kind & _FLAC_LAST_BLOCK:
            break
        file.seek(size, os.SEEK_CUR)
    return Header()


def _check_mp3_length(file: BinaryIO, path: Path) -> None:
    """With no header that states its length, libsndfile guesses it from the first frame, and plays no further."""
    file.seek(0)
    tag = file.read(10)
    file.seek(10 + sum(byte << 7 * place for place, byte in enumerate(tag[:5:-1])) if tag[:3] == b"ID3" else 0)
    data, at, bitrates = file.read(1 << 18), 0, set()
    if re.search(rb"Xing|Info", data[:64]):
        return
    while len(head := data[at : at + 3]) == 3 and head[0] == 0xFF and head[1] & 0xE6 == 0xE2:  # a frame of layer III
        version, bitrate, rate = head[1] >> 3 & 3, head[2] >> 4, head[2] >> 2 & 3
        if version == 1 or not 0 < bitrate < 15 or rate == 3:
            break
        bitrates.add(kilobits := _MP3_KILOBITS[version == 3][bitrate - 1])
        at += (144_000 if version else 288_000) * kilobits // (44_100, 48_000, 32_000)[rate] + (head[2] >> 1 & 1)
    if len(bitrates) > 1:
        raise ContentError(path, f"has a variable bit rate but does not state its length; {EXPORT_AGAIN}")


def _loop_tags(comments: bytes, path: Path) -> dict[str, str]:
    """From a block of Vorbis comments: a vendor's name, a count, and then each comment after its length."""
    at, tags = 4 + struct.unpack_from("<I", comments)[0], {}
    (total,) = struct.unpack_from("<I", comments, at)
    SOUND_PIECES.check(total, path)
    at += 4
    for _ in range(total):
        if at + 4 > len(comments):
            break
        start = at + 4
        at = start + struct.unpack_from("<I", comments, at)[0]
        if tag := _LOOP_TAG.fullmatch(comments, start, at):
            tags[tag[1].decode().upper()] = tag[2].decode()
    return tags


def _ogg_pages(file: BinaryIO, path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The segment lengths and the body of each page of the first stream. What follows it, such as a tag, is ignored."""
    length, _ = file.seek(0, os.SEEK_END), file.seek(0)
    for number in count(1):
        SOUND_PIECES.check(number, path)
        at, head = file.tell(), file.read(_OGG_PAGE.size)
        magic, _, flags, _, _, _, checksum, segment_count = _OGG_PAGE.unpack(head)
        segments = file.read(segment_count)
        body = file.read(sum(segments))
        if len(segments) < segment_count or len(body) < sum(segments):
            raise _cut_short(path)
        if magic != b"OggS" or ogg_checksum(head + segments + body) != checksum:
            raise ContentError(path, f"is damaged near byte {at:,}; {EXPORT_AGAIN}")
        yield segments, body
        if flags & _END_OF_STREAM or file.tell() == length:
            return


def ogg_checksum(page: bytes) -> int:
    """Ogg's CRC is zlib's with the bits in the other order and no inversions."""
    blanked = page[:22] + bytes(4) + page[26:]  # without the checksum itself
    mirrored = zlib.crc32(blanked.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_REVERSED_BITS), "big")
