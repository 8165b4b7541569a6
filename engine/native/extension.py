"""Makes machine code a built-in function, as an extension module would, through CPython's stable ABI.

The function checks and unpacks its own arguments. Doing that in Python and ctypes takes longer than most kernels run.
"""

import ctypes
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine.native.flow import leave, when
from engine.native.functions import call_at, export
from engine.native.machine import MachineCode
from engine.native.memory import Pointer, Record, local_array
from engine.native.module import Module, writing
from engine.native.values import F64, I32, I64, PTR, U8, U64, Type, Value, compute

# The start of NumPy's `PyArrayObject`. Reading it directly costs nothing, whereas asking for an
# address in Python costs a microsecond an array.
ARRAY_OBJECT = np.dtype(
    [
        ("header", np.uint8, object.__basicsize__),
        ("data", np.uint64),
        ("ndim", np.int32),
        ("shape", np.uint64),
        ("strides", np.uint64),
        ("base", np.uint64),
        ("descr", np.uint64),
    ],
    align=True,
)
BYTE_ORDER_OFFSET = object.__basicsize__ + 10
"""In a `PyArray_Descr`, after the scalar type, the kind and the type code."""
OTHER_TYPES = -(2**63) + 1
"""What a function returns, having done nothing, for arguments of other types than it was made for."""

_SWAPPED = ord(">" if sys.byteorder == "little" else "<")
_METH_FASTCALL = 0x80
_BUFFER_WORDS = 10  # the size of a `Py_buffer`, which begins with the address
_API = (
    "PyFloat_AsDouble",
    "PyLong_AsUnsignedLongLongMask",
    "PyLong_FromLongLong",
    "PyObject_IsTrue",
    "PyObject_GetBuffer",
    "PyBuffer_Release",
)
_ADDRESSES = [ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value for name in _API]
_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def signature(arguments: Sequence[Any]) -> tuple[Any, ...]:
    """What a function checks: each argument's type, and for an array, its element's and its number of dimensions."""
    return tuple(
        [
            (each.dtype.char, each.dtype.isnative, each.ndim) if type(each) is np.ndarray else type(each)
            for each in arguments
        ]
    )


def write_function(
    module: Module, examples: Sequence[Any], types: Sequence[Type], write: Callable[[list[Value]], object]
) -> None:
    """Export a function of arguments like `examples`, whose body `write` gets them as `types` and may leave with I64.

    An array arrives as the address of its object, and a ctypes structure as that of its fields.
    """
    with writing(module) as body:
        parameters = [Value(type, body.name()) for type in types]
        write(parameters)
        body.lines.append(f"ret {I64(0)}")
        body.define(f"internal i64 @body({', '.join(map(str, parameters))})")
    with export(module, "function", PTR, PTR, I64, returns=PTR) as (links, given, count):
        # Cached code can hold no address, so they come in an array, which is the function's `self`.
        table, objects = Pointer(Record(links, ARRAY_OBJECT).data, PTR), Pointer(given, PTR)

        def refuse_if(differs: Value) -> None:
            with when(differs):
                leave(_call(table, "PyLong_FromLongLong", PTR, I64(OTHER_TYPES)))

        refuse_if(count != len(examples))
        for n, example in enumerate(examples):
            refuse_if(_type_of(objects[n]) != table[len(_API) + 2 * n])
            if type(example) is np.ndarray:
                array = Record(objects[n], ARRAY_OBJECT)
                refuse_if((array.ndim != example.ndim) | (_type_of(array.descr) != table[len(_API) + 2 * n + 1]))
                refuse_if(Pointer(array.descr, U8)[BYTE_ORDER_OFFSET] == _SWAPPED)
        values = [_unpacked(table, objects[n], *pair) for n, pair in enumerate(zip(examples, types, strict=True))]
        result = compute(I64, f"call i64 @body({', '.join(map(str, values))})")
        leave(_call(table, "PyLong_FromLongLong", PTR, result))


class BuiltIn:
    """`call` is what `write_function` exported, for arguments like `examples`. It works while this object lives."""

    def __init__(self, code: MachineCode, name: str, examples: Sequence[Any]) -> None:
        self._code = code
        self._types = [kind for each in examples for kind in (type(each), type(getattr(each, "dtype", None)))]
        definition = _MethodDef(name.encode(), code.address("function"), _METH_FASTCALL, None)
        # Never freed, like an extension's: Python reads it while it destroys `call`, which may outlast this object.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(definition))
        links = np.array([*_ADDRESSES, *map(id, self._types)], np.uint64)
        self.call: Callable[..., int] = _new_function(ctypes.addressof(definition), links, None)


def _type_of(thing: Value) -> Value:
    """The last field of a `PyObject`."""
    return Pointer(thing, PTR).skip(object.__basicsize__ - PTR.size).load()


def _unpacked(table: Pointer, thing: Value, example: object, type: Type) -> Value:
    """None of these conversions can fail, since the object's type has been checked."""
    if isinstance(example, np.ndarray):
        return thing
    if isinstance(example, ctypes.Structure):
        buffer = local_array(PTR, _BUFFER_WORDS)
        _call(table, "PyObject_GetBuffer", I32, thing, buffer.address, I32(0))
        fields = buffer[0]
        call_at(table[_API.index("PyBuffer_Release")], buffer.address)
        return fields
    if type.kind == "bool":
        return _call(table, "PyObject_IsTrue", I32, thing) != 0
    if type.kind == "float":
        return _call(table, "PyFloat_AsDouble", F64, thing).to(type)
    return _call(table, "PyLong_AsUnsignedLongLongMask", U64, thing).to(type)


def _call(table: Pointer, name: str, returns: Type, *arguments: Value) -> Value:
    return compute(returns, f"call {returns.llvm} {table[_API.index(name)].name}({', '.join(map(str, arguments))})")
