"""Adds a triangle to an FBX file that has only a skeleton and clips, since assimp-py refuses a scene with no mesh."""

import re
import struct
from typing import NamedTuple

from engine.base.limits import NESTING
from engine.content.assimp.fbx_file import BINARY, FIRST_RECORD, record_header
from engine.content.assimp.pivots import HELPER

_NAME = f"{HELPER}stand-in".encode()  # so that its node is dropped as a helper is
_GEOMETRY, _MODEL = 2**62 + 1, 2**62 + 2
_VERTICES, _POLYGON = (0, 0, 0, 1, 0, 0, 0, 1, 0), (0, 1, -3)
_TEXT = {
    b"Objects": b'Geometry: %d, "Geometry::", "Mesh" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n'
    b'PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: %d, "Model::%s", "Mesh" {\nVersion: 232\n}\n'
    % (_GEOMETRY, _MODEL, _NAME),
    b"Connections": b'C: "OO",%d,0\nC: "OO",%d,%d\n' % (_MODEL, _GEOMETRY, _MODEL),
}


class _Record(NamedTuple):
    name: bytes
    value_count: int
    values: bytes
    children: list["_Record"] | None  # Assimp tells an empty block from none


def with_stand_in(data: bytes) -> bytes:
    """Raises `struct.error` or `ValueError` for a damaged file."""
    if not data.startswith(BINARY):
        return re.sub(rb"(?m)^(Objects|Connections):\s*\{", lambda start: start[0] + b"\n" + _TEXT[start[1]], data)
    vertices = _Record(b"Vertices", 1, b"d" + struct.pack("<3I9d", 9, 0, 72, *_VERTICES), None)
    polygon = _Record(b"PolygonVertexIndex", 1, b"i" + struct.pack("<3I3i", 3, 0, 12, *_POLYGON), None)
    version = _Record(b"Version", 1, b"I" + struct.pack("<i", 232), None)
    additions = {
        b"Objects": [
            _record(b"Geometry", [_GEOMETRY, b"\0\1Geometry", b"Mesh"], vertices, polygon),
            _record(b"Model", [_MODEL, _NAME + b"\0\1Model", b"Mesh"], version),
        ],
        b"Connections": [_record(b"C", [b"OO", _MODEL, 0]), _record(b"C", [b"OO", _GEOMETRY, _MODEL])],
    }
    header = record_header(data)
    records = _read(data, header, FIRST_RECORD, len(data), 1)
    for record in records:
        if record.children is not None:
            record.children.extend(additions.get(record.name, ()))
    _write(records, header, output := bytearray(data[:FIRST_RECORD]))
    return bytes(output)


def _record(name: bytes, values: list[int | bytes], *children: _Record) -> _Record:
    packed = (
        b"L" + struct.pack("<q", v) if isinstance(v, int) else b"S" + struct.pack("<I", len(v)) + v for v in values
    )
    return _Record(name, len(values), b"".join(packed), list(children) or None)


def _read(data: bytes, header: struct.Struct, at: int, limit: int, depth: int) -> list[_Record]:
    records = []
    while at < limit and (fields := header.unpack_from(data, at))[0]:
        end, count, size, length = fields
        start = at + header.size + length
        if not start + size <= end <= limit or depth > NESTING.most:
            raise ValueError("a record overruns")
        children = _read(data, header, start + size, end, depth + 1) if start + size < end else None
        records.append(_Record(data[start - length : start], count, data[start : start + size], children))
        at = end
    return records


def _write(records: list[_Record], header: struct.Struct, output: bytearray) -> None:
    """Each record holds the offset of its own end in the file, so none can be inserted without rewriting the rest."""
    for name, count, values, children in records:
        start = len(output)
        output += bytes(header.size) + name + values
        if children is not None:
            _write(children, header, output)
        header.pack_into(output, start, len(output), count, len(values), len(name))
    output += bytes(header.size)
