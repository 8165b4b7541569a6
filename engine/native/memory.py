"""Variables, and memory seen as elements or as NumPy records. Nothing here checks a bound."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.native.module import current
from engine.native.values import BOOL, I32, I64, PTR, U8, Operand, Type, Value, as_index, call, compute

Update = Literal["add", "sub", "and", "or", "xor", "min", "max", "xchg"]
CACHE_LINE = 64


class Variable:
    """A value that changes, as in `total.value += x`. It ends up in a register."""

    __slots__ = ("_slot", "type")

    def __init__(self, initial: Value) -> None:
        self.type = initial.type
        self._slot = _stack_slot(self.type.llvm)
        self.value = initial

    @property
    def value(self) -> Value:
        return compute(self.type, f"load {self.type.llvm}, {self._slot}")

    @value.setter
    def value(self, new: Operand) -> None:
        current().lines.append(f"store {self.type(new)}, {self._slot}")


class Pointer:
    """Elements of one type, at any alignment. A vector of indices gathers or scatters."""

    __slots__ = ("address", "element")
    __iter__ = None  # it has no end

    def __init__(self, address: Value, element: Type) -> None:
        """`address` is a PTR or a 64-bit integer, or a vector of them."""
        self.address = address.to(PTR)
        self.element = element

    def __add__(self, index: Operand) -> "Pointer":
        return self._step(f"[{self.element.size} x i8]", index)

    def __getitem__(self, index: Operand) -> Value:
        return (self + index).load()

    def __setitem__(self, index: Operand, value: Operand) -> None:
        (self + index).store(value)

    def skip(self, size: Operand) -> "Pointer":
        """Move by bytes."""
        return self._step("i8", size)

    def view(self, element: Type) -> "Pointer":
        return Pointer(self.address, element)

    def load(self, mask: Value | None = None) -> Value:
        """Lanes outside `mask` read nothing and are zero. Where a clamped address will do, no mask is quicker."""
        if self.element.kind == "bool":
            return self.view(U8[self.element.lanes]).load(mask) != 0
        type = self._loaded
        if self.address.lanes == 1 and mask is None:
            return compute(type, f"load {type.llvm}, {self.address}, align 1")
        name = "load" if self.address.lanes == 1 else "gather"
        return call(self._masked(name), type, self.address, I32(1), self._mask(mask), type(0))

    def store(self, value: Operand, mask: Value | None = None) -> None:
        """Where lanes share an address, the last one stays."""
        value = self._loaded(value)
        if self.element.kind == "bool":
            self.view(U8[self.element.lanes]).store(value.to(U8), mask)
        elif self.address.lanes == 1 and mask is None:
            current().lines.append(f"store {value}, {self.address}, align 1")
        else:
            name = "store" if self.address.lanes == 1 else "scatter"
            call(self._masked(name), None, value, self.address, I32(1), self._mask(mask))

    def update_atomically(self, update: Update, operand: Operand) -> Value:
        """Change one aligned integer, and return what it was."""
        unsigned = "u" if update in ("min", "max") and self.element.kind == "unsigned" else ""
        return compute(self.element, f"atomicrmw {unsigned}{update} {self.address}, {self.element(operand)} seq_cst")

    def prefetch(self, size: int = 1) -> None:
        """Start to bring so many bytes into the cache. Any address will do."""
        for offset in (*range(0, size - 1, CACHE_LINE), size - 1):
            call("llvm.prefetch.p0", None, self.skip(offset).address, I32(0), I32(3), I32(1))

    def load_shared(self) -> Value:
        """Atomic load, with acquire ordering, of one aligned integer."""
        type = self.element
        return compute(type, f"load atomic {type.llvm}, {self.address} acquire, align {type.size}")

    def swap_if(self, expected: Operand, new: Operand) -> Value:
        """Atomic compare-and-swap. Returns the old value."""
        type = self.element
        pair = current().compute(f"cmpxchg {self.address}, {type(expected)}, {type(new)} seq_cst seq_cst")
        return compute(type, f"extractvalue {{{type.llvm}, i1}} {pair}, 0")

    def copy_from(self, source: "Pointer", count: Operand) -> None:
        call("llvm.memmove.p0.p0.i64", None, self.address, source.address, self._bytes(count), BOOL(False))

    def clear(self, count: Operand) -> None:
        call("llvm.memset.p0.i64", None, self.address, U8(0), self._bytes(count), BOOL(False))

    @property
    def _loaded(self) -> Type:
        return self.element if self.address.lanes == 1 else self.element[self.address.lanes]

    def _bytes(self, count: Operand) -> Value:
        return as_index(count).to(I64) * self.element.size

    def _mask(self, mask: Value | None) -> Value:
        return BOOL[self._loaded.lanes](True if mask is None else mask)

    def _masked(self, operation: str) -> str:
        return f"llvm.masked.{operation}.{self._loaded.suffix}.{self.address.type.suffix}"

    def _step(self, unit: str, count: Operand) -> "Pointer":
        if isinstance(count, int) and count == 0:
            return self
        index = as_index(count)
        type = PTR[max(index.lanes, self.address.lanes)]
        return Pointer(compute(type, f"getelementptr {unit}, {self.address}, {index}"), self.element)


class Record:
    """A NumPy structured value in memory, so Python and machine code share one description of it.

    Reading a field loads it, and assigning stores it. A field that is an array is a `Pointer`, one that is a structure
    is a `Record`, and `record[n]` is the nth record from here. Keep an address in a `np.uint64` field.
    """

    __slots__ = ("address", "dtype")
    __iter__ = None
    address: Value
    dtype: np.dtype[Any]

    def __init__(self, address: Value, dtype: np.dtype[Any]) -> None:
        object.__setattr__(self, "address", address.to(PTR))
        object.__setattr__(self, "dtype", dtype)

    def __getitem__(self, index: Operand) -> "Record":
        return Record(Pointer(self.address, U8).skip(as_index(index).to(I64) * self.dtype.itemsize).address, self.dtype)

    def __getattr__(self, name: str) -> Any:
        address, dtype = self._place(name)
        if dtype.base.names:
            return Record(address, dtype.base)
        return self.field(name) if dtype.shape else self.field(name).load()

    def __setattr__(self, name: str, value: Operand) -> None:
        self.field(name).store(value)

    def field(self, name: str) -> Pointer:
        address, dtype = self._place(name)
        return Pointer(address, Type.of(dtype.base))

    def _place(self, name: str) -> tuple[Value, np.dtype[Any]]:
        fields: Mapping[str, Any] = self.dtype.fields or {}
        if name not in fields:
            raise AttributeError(f"the record has no field {name!r}; it has {', '.join(fields)}")
        return Pointer(self.address, U8).skip(fields[name][1]).address, fields[name][0]


def local_array(element: Type, count: int) -> Pointer:
    """Memory on the stack, not cleared. Keep it small: some systems give a thread only half a megabyte."""
    return Pointer(_stack_slot(f"[{element.size * count} x i8], align {CACHE_LINE}"), element)


def table(numbers: NDArray[Any]) -> Pointer:
    """Constants that become part of the code."""
    module, data = current().module, numbers.tobytes()
    if data not in module.shared:
        name = module.shared[data] = f"@table{len(module.definitions)}"
        escaped = "".join(f"\\{byte:02x}" for byte in data)
        module.definitions.append(f'{name} = private constant [{len(data)} x i8] c"{escaped}", align 16')
    return Pointer(Value(PTR, module.shared[data]), Type.of(numbers.dtype))


def _stack_slot(what: str) -> Value:
    body = current()
    name = body.name()
    body.slots.append(f"{name} = alloca {what}")
    return Value(PTR, name)
