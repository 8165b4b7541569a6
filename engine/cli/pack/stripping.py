"""Strips a Linux pack's libraries, since some wheels and Python builds there carry debug information."""

import struct
import sys
from pathlib import Path

from engine.cli.pack.progress import with_progress
from engine.content.decoders import DECODERS

# Python and the engine's libraries. One that a game brings may check its own file, or forbid changes to it.
_STRIPPED = (
    *("libpython3", "python3.", "lib-dynload", "_cffi_backend", "backports", "glcontext", "icu4py", "llvmlite"),
    *("moderngl", "msgspec", "numpy", "PIL", "pillow", "pyglm", "rapier3d", "uharfbuzz", *DECODERS),
)
_ELF_64 = b"\x7fELF\x02\x01"  # little-endian
_HEADER = struct.Struct("<32xQQ6xHHHHH")  # where the program and section headers lie, and their sizes and counts
_SEGMENT = struct.Struct("<II6Q")
_PT_LOAD = 1
_LARGEST_PAGE = 1 << 16


def strip_libraries(contents: Path) -> None:
    found = sorted(contents.rglob("*.so*")) if sys.platform == "linux" else []
    for path in with_progress("Stripping", found):
        if path.relative_to(contents).parts[0].startswith(_STRIPPED) and path.is_file() and not path.is_symlink():
            path.write_bytes(stripped(path.read_bytes()))


def stripped(library: bytes) -> bytes:
    """Only the segments of an ELF file, which are all that the loader reads. Any other file comes back as it is.

    GNU strip lays a file out anew, and so damages some that patchelf has edited, as it has most of those in wheels.
    """
    if not library.startswith(_ELF_64):
        return library
    table, _, entry_size, count, *_ = _HEADER.unpack_from(library)
    segments = [_SEGMENT.unpack_from(library, table + entry_size * index) for index in range(count)]
    page = min(_LARGEST_PAGE, max(alignment for kind, *_, alignment in segments if kind == _PT_LOAD))
    ranges = [(0, _HEADER.size), (table, table + entry_size * count)]
    ranges += [(offset, offset + size) for _, _, offset, _, _, size, _, _ in segments]

    result, moved, end = bytearray(), {}, 0
    for start, stop in sorted(ranges):
        if start > end:  # whole pages of a gap go, so that each segment keeps its place within a page
            result += bytes((start - end) % page)
            end = start
        moved[start] = len(result) - (end - start)
        result += library[end:stop]
        end = max(end, stop)

    struct.pack_into("<QQ", result, 32, moved[table], 0)
    struct.pack_into("<HH", result, 60, 0, 0)  # there are no section headers now
    for index, (kind, flags, offset, *rest, alignment) in enumerate(segments):
        fields = kind, flags, moved[offset], *rest, min(alignment, page) if kind == _PT_LOAD else alignment
        _SEGMENT.pack_into(result, moved[table] + entry_size * index, *fields)
    return bytes(result)
