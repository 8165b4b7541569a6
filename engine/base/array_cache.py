"""Keeps computed arrays in the disk cache."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.base.disk_cache import cached_value, source_stamp

T = TypeVar("T", bound=np.generic)


def cached_array(compute: Callable[..., NDArray[T]], *arguments: object) -> NDArray[T]:
    """Return `compute(*arguments)`, read-only. `compute` is a function of the engine that depends on nothing else.

    The arguments are arrays, numbers, and tuples or lists of those.
    """

    def make() -> tuple[str, tuple[int, ...], bytes]:
        array = compute(*arguments)
        return array.dtype.str, array.shape, array.tobytes()

    inputs = msgspec.msgpack.encode(arguments, enc_hook=_digest)
    key = compute.__module__, compute.__qualname__, source_stamp(), np.__version__, inputs
    dtype, shape, data = cached_value("arrays", key, tuple[str, tuple[int, ...], bytes], make)
    return np.frombuffer(data, dtype).reshape(shape)


def _digest(array: Any) -> object:
    return array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).digest()
