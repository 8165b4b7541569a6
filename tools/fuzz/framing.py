"""Writes the lengths and checksums that would otherwise stop a mutated file at the reader's first check."""

import struct
import zlib
from collections.abc import Sequence

_OGG_HEADER = 27


def glb(text: bytes, binary: bytes) -> bytes:
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def split_glb(data: bytes) -> tuple[bytes, bytes]:
    end = 20 + int.from_bytes(data[12:16], "little")
    return data[20:end], data[end + 8 :]


def ogg_page(packets: Sequence[bytes], granule: int = 0, flags: int = 0) -> bytes:
    """Each packet is shorter than 255 bytes."""
    header = struct.pack("<4sBBqIIIB", b"OggS", 0, flags, granule, 1, 0, 0, len(packets))
    return _checked_ogg(header + bytes(map(len, packets)) + b"".join(packets))


def repaired(data: bytes) -> bytes:
    if data.startswith(b"OggS"):
        return _checked_ogg(data)
    return _checked_png(data) if data.startswith(b"\x89PNG") else data


def _checked_ogg(data: bytes) -> bytes:
    from engine.content.sound_headers import ogg_checksum

    pages, at = bytearray(data), 0
    while at + _OGG_HEADER <= len(pages):
        body = at + _OGG_HEADER + pages[at + _OGG_HEADER - 1]
        end = body + sum(pages[at + _OGG_HEADER : body])
        pages[at + 22 : at + 26] = ogg_checksum(bytes(pages[at:end])).to_bytes(4, "little")
        at = end
    return bytes(pages)


def _checked_png(data: bytes) -> bytes:
    chunks, at = bytearray(data), 8
    while (end := at + 8 + int.from_bytes(chunks[at : at + 4])) + 4 <= len(chunks):
        chunks[end : end + 4] = zlib.crc32(chunks[at + 4 : end]).to_bytes(4)
        at = end + 4
    return bytes(chunks)
