"""Turns accessors into arrays: strided, normalised, sparse, or with no data at all."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Floats
from engine.base.limits import MODEL_BYTES
from engine.content.gltf import schema
from engine.content.gltf.document import Document

_DTYPES: dict[int, np.dtype[Any]] = {
    5120: np.dtype("i1"),
    5121: np.dtype("u1"),
    5122: np.dtype("<i2"),
    5123: np.dtype("<u2"),
    5125: np.dtype("<u4"),
    5126: np.dtype("<f4"),
}


class Accessors:
    """Reads [count, width] arrays. `place` is where the index stood, and `types` what fits there."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._substitutes: dict[int, NDArray[Any]] = {}

    def substitute(self, index: int, values: NDArray[Any], place: str) -> None:
        """Give an accessor the values that a decoder has made."""
        accessor = self._document.pick(self._document.gltf.accessors, index, place)
        if values.shape[1] != schema.WIDTHS[accessor.type]:
            self._document.fail(place, f"accessor {index} is {accessor.type}, which its compressed data is not")
        if len(values) > accessor.count:
            self._document.budget.spend(values[accessor.count :].size * 4, MODEL_BYTES)
        # Indices that have outgrown their declared type keep the decoder's.
        self._substitutes[index] = (
            values if accessor.type == "SCALAR" else values.astype(_DTYPES[accessor.component_type])
        )

    def floats(self, index: int, place: str, *types: str, sanitize: bool = False) -> Floats:
        """With `sanitize`, NaN and infinity read as 0 and are no error: exporters leave them in degenerate corners."""
        values = np.array(self.unchecked_floats(index, place, *types))
        if not (finite := np.isfinite(values)).all():
            if not sanitize:
                self._document.fail(place, f"accessor {index} holds NaN or infinity")
            values[~finite] = 0
        return values

    def unchecked_floats(self, index: int, place: str, *types: str) -> Floats:
        """This may be a view into the file's buffer, and may hold NaN."""
        stored = self._stored(index, place, types)
        if stored.dtype.kind == "f":
            return stored
        values = stored.astype(np.float32)
        if self._document.gltf.accessors[index].normalized:
            values /= np.iinfo(stored.dtype).max
            values[values < -1] = -1
        return values

    def integers(self, index: int, place: str, *types: str) -> NDArray[np.uint32]:
        stored = self._stored(index, place, types)
        if stored.dtype.kind != "u":
            self._document.fail(place, f"accessor {index} must hold unsigned integers")
        return stored.astype(np.uint32)

    def _stored(self, index: int, place: str, types: tuple[str, ...]) -> NDArray[Any]:
        document = self._document
        accessor = document.pick(document.gltf.accessors, index, place)
        if accessor.type not in types:
            document.fail(place, f"accessor {index} is {accessor.type}, where {' or '.join(types)} is needed")
        shape, dtype = (accessor.count, schema.WIDTHS[accessor.type]), _DTYPES[accessor.component_type]
        place = f"accessors[{index}]"
        if index in self._substitutes:
            values = self._substitutes[index]
        elif accessor.buffer_view is None:
            values = np.zeros(shape, dtype)
        else:
            values = self._strided_view(accessor.buffer_view, accessor.byte_offset, shape, dtype, place)
        return values if accessor.sparse is None else self._patch(values, accessor.sparse, f"{place}.sparse")

    def _patch(self, base: NDArray[Any], sparse: schema.Sparse, place: str) -> NDArray[Any]:
        if sparse.count > len(base):
            self._document.fail(place, f"replaces {sparse.count:,} elements, but there are only {len(base):,}")
        indices, values = sparse.indices, sparse.values
        index_type = _DTYPES[indices.component_type]
        rows = self._strided_view(indices.buffer_view, indices.byte_offset, (sparse.count, 1), index_type, place)[:, 0]
        if (rows >= len(base)).any():
            self._document.fail(place, f"replaces element {rows.max():,}, but there are only {len(base):,}")
        patched = base.copy()
        shape = sparse.count, base.shape[1]
        patched[rows] = self._strided_view(values.buffer_view, values.byte_offset, shape, base.dtype, place)
        return patched

    def _strided_view(
        self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any], place: str
    ) -> NDArray[Any]:
        """Look at part of a buffer view, without copying."""
        data = self._document.view(view, f"{place}.bufferView")
        count, size = shape[0], shape[1] * dtype.itemsize
        if not count:
            return np.zeros(shape, dtype)
        stride = self._document.gltf.buffer_views[view].byte_stride or size
        if stride < size:
            self._document.fail(place, f"its elements take {size} bytes, but their stride is {stride}")
        end = offset + stride * (count - 1) + size
        if end > len(data):
            self._document.fail(place, f"ends at byte {end:,}, but its buffer view has only {len(data):,}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))
