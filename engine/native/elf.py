"""A linker and loader for the x86-64 ELF objects that LLVM writes for us, so that cached code runs without LLVM.

That code is position-independent, has no variables, and calls little outside itself, so one kind of relocation does.
"""

import ctypes
import mmap
import os
import struct
import weakref
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

_HEADER = struct.Struct("<40xQ12xH")  # where the section headers are, and how many
_SECTION = struct.Struct("<4xIQ8xQQIIQ8x")
_SYMBOL = struct.Struct("<IBxHQ8x")
_RELOCATION = struct.Struct("<QIIq")
_SHT_SYMTAB, _SHT_RELA = 2, 4
_SHF_WRITE, _SHF_ALLOC = 1, 2
_STB_LOCAL = 0
_R_X86_64_PC32, _R_X86_64_PLT32 = 2, 4
_JUMP_TO_NEXT_ADDRESS = b"\xff\x25\0\0\0\0"  # jmp [rip]: the C library lies too far away for a 32-bit call


class _Section(NamedTuple):
    type: int
    flags: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int


class _Symbol(NamedTuple):
    name: str
    is_exported: bool
    place: int | None
    """In the image, if this object defines it."""


class ElfImage:
    """Object files, linked in executable memory."""

    def __init__(self, object_files: Sequence[bytes]) -> None:
        image, self._exports = link(object_files)
        libc, size = _libc(), max(len(image), 1)
        # Not Python's mmap, which would be unmapped at exit, under a daemon thread that is still running the code.
        self._start = libc.mmap(None, size, mmap.PROT_WRITE, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
        _check(self._start)
        self.close = weakref.finalize(self, libc.munmap, self._start, size)
        self.close.atexit = False
        ctypes.memmove(self._start, image, len(image))
        _check(libc.mprotect(self._start, size, mmap.PROT_READ | mmap.PROT_EXEC))

    def address(self, name: str) -> int:
        return int(self._start + self._exports[name])


def link(object_files: Sequence[bytes]) -> tuple[bytes, dict[str, int]]:
    """Return an image that runs at any page's address in this process, and the place in it of each exported name."""
    image = bytearray()
    objects = [_ObjectFile(data, image) for data in object_files]
    exports = {
        name: place for each in objects for name, exported, place in each.symbols if exported and place is not None
    }
    places = dict(exports)
    for each in objects:
        for site, (name, _, place), addend in each.relocations():
            if place is None and name not in places:
                address = ctypes.cast(_libc()[name], ctypes.c_void_p)
                places[name] = _append(image, _JUMP_TO_NEXT_ADDRESS + bytes(address), 16)
            struct.pack_into("<i", image, site, (places[name] if place is None else place) + addend - site)
    return bytes(image), exports


class _ObjectFile:
    """Making one appends its code and constants to the image."""

    def __init__(self, data: bytes, image: bytearray) -> None:
        self._data = data
        start, count = _HEADER.unpack_from(data)
        self._sections = [*map(_Section._make, _SECTION.iter_unpack(data[start : start + count * _SECTION.size]))]
        if any(section.flags & _SHF_WRITE and section.size for section in self._sections):
            raise NotImplementedError("machine code cannot have global variables")
        self._places = {
            number: _append(image, self._content(section), section.alignment)
            for number, section in enumerate(self._sections)
            if section.flags & _SHF_ALLOC
        }
        self.symbols = list(self._read_symbols())

    def relocations(self) -> Iterator[tuple[int, _Symbol, int]]:
        """Each place in the image that must hold the distance to a symbol, with that symbol and what to add."""
        for section in self._sections:
            if section.type == _SHT_RELA and section.info in self._places:
                for offset, kind, symbol, addend in _RELOCATION.iter_unpack(self._content(section)):
                    if kind not in (_R_X86_64_PC32, _R_X86_64_PLT32):
                        raise NotImplementedError(f"machine code cannot have ELF relocations of type {kind}")
                    yield self._places[section.info] + offset, self.symbols[symbol], addend

    def _read_symbols(self) -> Iterator[_Symbol]:
        for table in self._sections:
            if table.type == _SHT_SYMTAB:
                names = self._content(self._sections[table.link])
                for start, info, section, value in _SYMBOL.iter_unpack(self._content(table)):
                    name = names[start : names.index(0, start)].decode()
                    place = self._places[section] + value if section in self._places else None
                    yield _Symbol(name, info >> 4 != _STB_LOCAL, place)

    def _content(self, section: _Section) -> bytes:
        return self._data[section.offset : section.offset + section.size]


def _append(image: bytearray, data: bytes, alignment: int) -> int:
    image += bytes(-len(image) % max(alignment, 1))
    place = len(image)
    image += data
    return place


@cache
def _libc() -> Any:
    """All that the process has loaded, which includes the maths library."""
    libc = ctypes.CDLL(None, use_errno=True)
    pointer, size, number = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    libc.mmap.argtypes, libc.mmap.restype = (pointer, size, number, number, number, ctypes.c_long), ctypes.c_ssize_t
    libc.mprotect.argtypes, libc.munmap.argtypes = (pointer, size, number), (pointer, size)
    return libc


def _check(result: int) -> None:
    if result == -1:
        raise OSError(code := ctypes.get_errno(), f"cannot allocate executable memory: {os.strerror(code)}")
