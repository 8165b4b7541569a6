"""Kernels: JIT-compiled loops over NumPy arrays, for what does not vectorise in NumPy."""

import ctypes
from collections.abc import Callable, Hashable
from functools import cache, update_wrapper
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from engine.base.errors import EngineError
from engine.native.cache import load
from engine.native.extension import ARRAY_OBJECT, BYTE_ORDER_OFFSET, OTHER_TYPES, BuiltIn, signature, write_function
from engine.native.flow import leave, when
from engine.native.lanes import any_lane
from engine.native.memory import Pointer, Record
from engine.native.module import Module
from engine.native.values import I64, PTR, U8, U64, Operand, Type, Value, as_index

Index = Operand | tuple[Operand, ...]

_OUT_OF_RANGE = -(2**63)
_in_use: list[tuple[str, list[Any]]] = []


class Array:
    """A NumPy array inside a kernel, with any strides. An index out of range, or negative, raises `IndexError`.

    A vector of indices gathers or scatters.
    """

    __iter__ = None

    def __init__(self, address: Value, element: Type, dimensions: int) -> None:
        array = Record(address, ARRAY_OBJECT)
        self.element = element
        self.shape = [Pointer(array.shape, I64)[axis] for axis in range(dimensions)]
        self._strides = [Pointer(array.strides, I64)[axis] for axis in range(dimensions)]
        self._data = Pointer(array.data, element)

    def __getitem__(self, index: Index) -> Value:
        return self._place(index).load()

    def __setitem__(self, index: Index, value: Operand) -> None:
        self._place(index).store(value)

    def row(self, index: Operand, width: int) -> Pointer:
        """The first `width` elements of a row of a 2D array, as one vector. They must lie side by side."""
        with when((self.shape[1] < width) | (self._strides[1] != self.element.size)):
            leave(I64(_OUT_OF_RANGE))
        return self._place((index, 0)).view(self.element[width])

    def _place(self, index: Index) -> Pointer:
        place = self._data
        for part, size, stride in zip(
            index if isinstance(index, tuple) else [index], self.shape, self._strides, strict=True
        ):
            position = as_index(part).to(I64)
            with when(any_lane(position.to(U64) >= size.to(U64))):
                leave(I64(_OUT_OF_RANGE))
            place = place.skip(position * stride)
        return place


class Bundle:
    """A struct of arrays, numbers and other bundles, passed to a kernel as one argument.

    A subclass annotates its fields as a kernel sees them, and its methods write code. Python makes one with `pack`.
    """

    @classmethod
    def pack(cls, **fields: Any) -> "Packed":
        kinds = tuple((name, _passed_as(value)[1], _kind(value)) for name, value in fields.items())
        packed = _packed_type(cast(Hashable, cls), kinds)()
        for name, value in fields.items():
            setattr(packed, name, value)
        packed.given = fields
        return packed


class Packed(ctypes.Structure):
    """A bundle outside a kernel. It shares its arrays, and keeps them alive."""

    bundle: type[Bundle]
    given: dict[str, Any]


@cache
def _packed_type(bundle: type[Bundle], fields: tuple[tuple[str, Any, object], ...]) -> type[Packed]:
    """Each set of types gets a class, so that a kernel tells its versions apart as cheaply as for a number."""
    layout = [(name, kind if isinstance(kind, type(Packed)) else c_type) for name, c_type, kind in fields]
    return type(bundle.__name__, (Packed,), {"_fields_": layout, "bundle": bundle})


def _kind(argument: object) -> object:
    return (argument.dtype, argument.ndim) if type(argument) is np.ndarray else type(argument)


class Kernel:
    """Compiles at its first call with each set of types, and keeps the code as long as the process."""

    def __init__(self, write: Callable[..., Value | None]) -> None:
        update_wrapper(self, write)
        self._write = write
        self._versions: dict[object, BuiltIn] = {}
        self._latest: Callable[..., int] = lambda *_: OTHER_TYPES

    def __call__(self, *arguments: Any) -> int:
        if (result := self._latest(*arguments)) == OTHER_TYPES:
            types = signature(arguments)
            version = self._versions.get(types) or self._versions.setdefault(types, self.compile(arguments))
            self._latest = version.call
            result = version.call(*arguments)
        if result == _OUT_OF_RANGE:
            raise IndexError(f"{self._write.__name__} reached outside an array")
        return result

    def compile(self, arguments: tuple[Any, ...]) -> BuiltIn:
        _check_array_layout()
        types = [_passed_as(argument)[0] for argument in arguments]

        def write_body(parameters: list[Value]) -> None:
            result = self._write(*map(_received, parameters, arguments))
            if result is not None:
                leave(result.to(I64))

        def write(module: Module) -> None:
            write_function(module, arguments, types, write_body)

        key = _name(self._write), [_described(argument) for argument in arguments]
        is_the_engines = key[0].startswith("engine.") and "<locals>" not in key[0]  # so its source is in the stamp
        code = load(write, key=key if is_the_engines else None, thorough=True)
        if is_the_engines:
            _in_use.append(key)
        return BuiltIn(code, self._write.__name__, arguments)


def kernel(write: Callable[..., Value | None]) -> Kernel:
    """Make a function of arrays and numbers that runs as machine code, and may return an integer.

    `write` gets an `Array` for an array, I64 for an int, F64 for a float, BOOL for a bool, and a NumPy scalar's type.
    For what `Bundle.pack` made, it gets an object of that class.
    """
    return Kernel(write)


def versions_in_use() -> list[tuple[str, list[Any]]]:
    """The name of each of the engine's kernels that has run, with what it took, in a form that JSON can hold."""
    return list(_in_use)


def compile_ahead(name: str, takes: list[Any]) -> None:
    """Put one of those in the disk cache."""
    resolve_name(name).compile(tuple(map(_example, takes)))


@cache
def _check_array_layout() -> None:
    """A NumPy with another `PyArrayObject` would otherwise make kernels read and write at random."""
    array = np.zeros((2, 3, 5), np.int16)[:, :, 1::2]
    fields = np.frombuffer(ctypes.string_at(id(array), ARRAY_OBJECT.itemsize), ARRAY_OBJECT)[0]
    extents = (tuple((ctypes.c_int64 * 3).from_address(int(fields[name]))) for name in ("shape", "strides"))
    found = fields["data"], fields["ndim"], fields["descr"], *extents
    has_byte_order = ctypes.string_at(id(array.dtype) + BYTE_ORDER_OFFSET, 1) == b"="
    if found != (array.ctypes.data, 3, id(array.dtype), array.shape, array.strides) or not has_byte_order:
        raise EngineError(f"NumPy {np.__version__} lays out its arrays in a way that is not supported; install NumPy 2")


def _name(thing: Any) -> str:
    return f"{thing.__module__}:{thing.__qualname__}"


def _described(argument: Any) -> Any:
    if isinstance(argument, Packed):
        return {_name(argument.bundle): {name: _described(field) for name, field in argument.given.items()}}
    return np.asarray(argument).dtype.str + (f"[{argument.ndim}]" if type(argument) is np.ndarray else "")


def _example(description: Any) -> Any:
    if isinstance(description, dict):
        ((bundle, fields),) = description.items()
        return resolve_name(bundle).pack(**{name: _example(field) for name, field in fields.items()})
    dtype, is_array, dimensions = description.rstrip("]").partition("[")
    return np.zeros((0,) * int(dimensions), dtype) if is_array else np.dtype(dtype).type(0)


def _passed_as(argument: object) -> tuple[Type, Any]:
    if type(argument) is np.ndarray:
        if not argument.dtype.isnative or argument.dtype.kind not in "biuf":
            raise TypeError(f"a kernel takes arrays of numbers in this machine's byte order, not of {argument.dtype}")
        return PTR, ctypes.py_object
    if isinstance(argument, Packed):
        return PTR, ctypes.POINTER(type(argument))
    if not isinstance(argument, int | float | np.number | np.bool_):
        raise TypeError(f"a kernel takes arrays and numbers, not {type(argument).__name__}")
    dtype = np.asarray(argument).dtype
    return Type.of(dtype), np.ctypeslib.as_ctypes_type(dtype)


def _received(parameter: Value, argument: object) -> Array | Bundle | Value:
    if type(argument) is np.ndarray:
        return Array(parameter, Type.of(argument.dtype), argument.ndim)
    if not isinstance(argument, Packed):
        return parameter
    bundle = argument.bundle()
    for name, field in argument.given.items():
        place = Pointer(parameter, U8).skip(getattr(type(argument), name).offset)
        value = place.address if isinstance(field, Packed) else place.view(_passed_as(field)[0]).load()
        setattr(bundle, name, _received(value, field))
    return bundle
