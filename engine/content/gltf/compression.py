"""Draco and meshopt compression. Each decoder is imported when a file first needs it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.base.limits import MODEL_BYTES
from engine.content.gltf import schema

if TYPE_CHECKING:
    from engine.content.gltf.document import Document

_DRACO_HEADER = 11  # "DRACO", the version, the kind of geometry, the method and two bytes of flags
_DRACO_MESH, _DRACO_EDGEBREAKER, _DRACO_HAS_METADATA = 1, 1, 0x80
_DRACO_WORKING_BYTES = 64  # what the decoder takes for each face or point, besides the result


def decode_meshopt(document: Document, packed: schema.Meshopt, place: str) -> memoryview:
    import meshopt

    data = document.buffer_range(packed, place)
    document.budget.spend(packed.count * packed.byte_stride, MODEL_BYTES)
    try:
        rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
    except (ValueError, RuntimeError) as error:
        document.fail(place, f"its meshopt data is damaged ({error})")
    return np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data


def decode_draco(document: Document, primitive: schema.Primitive, place: str) -> dict[str, NDArray[Any]]:
    """Return the compressed attributes by name, as [count, width], and the triangles as "indices"."""
    import DracoPy

    packed = primitive.extensions.draco
    assert packed is not None
    place = f"{place}.extensions.KHR_draco_mesh_compression"
    data = bytes(document.view(packed.buffer_view, f"{place}.bufferView"))
    try:
        document.budget.spend(_draco_claim(data) * _DRACO_WORKING_BYTES, MODEL_BYTES)
        mesh = DracoPy.decode(data)
        arrays = {name: mesh.get_attribute_by_unique_id(key)["data"] for name, key in packed.attributes.items()}
        decoded = {name: array.reshape(len(array), -1) for name, array in arrays.items()}
        if isinstance(mesh, DracoPy.DracoMesh):
            decoded["indices"] = np.asarray(mesh.faces, np.uint32).reshape(-1, 1)
    except (DracoPy.FileTypeException, ValueError, RuntimeError, TypeError, LookupError, AttributeError, MemoryError):
        document.fail(place, "its Draco data is damaged")
    return decoded


def _draco_claim(data: bytes) -> int:
    """The faces and points that a stream's header claims, which the decoder would allocate."""
    if not data.startswith(b"DRACO\2"):
        raise ValueError("not a Draco stream of version 2")
    stream = _Varints(data, _DRACO_HEADER)
    if data[_DRACO_HEADER - 1] & _DRACO_HAS_METADATA:
        for _ in range(stream.take()):
            stream.take()
            stream.skip_metadata()
        stream.skip_metadata()
    if data[7] != _DRACO_MESH:
        return int.from_bytes(data[stream.at : stream.at + 4], "little")
    if data[6] < 2:
        raise ValueError("older than glTF's Draco 2.2")
    stream.at += data[8] == _DRACO_EDGEBREAKER  # the kind of traversal
    return stream.take() + stream.take()


class _Varints:
    """Raises `IndexError` at the end of the data."""

    def __init__(self, data: bytes, at: int) -> None:
        self._data, self.at = data, at

    def take(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte, self.at = self._data[self.at], self.at + 1
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return value

    def skip_metadata(self) -> None:
        for _ in range(self.take()):
            self.at += 1 + self._data[self.at]  # a name
            size = self.take()
            self.at += size
        for _ in range(self.take()):
            self.at += 1 + self._data[self.at]
            self.skip_metadata()
