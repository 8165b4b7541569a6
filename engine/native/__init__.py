"""A JIT compiler for SIMD kernels: a small typed builder with operators, over LLVM.

Python runs once, to write the code. So a Python `if` or `for` decides what is written, while `when` and `each` are
decided when the code runs:

    @kernel
    def count_near(xs: Array, reach: Value) -> Value:
        found = Variable(I64(0))
        for i in each(xs.shape[0]):
            with when(abs(xs[i]) < reach):
                found.value += 1
        return found.value

Arithmetic is IEEE's with no fusing or reordering, so it gives the same bits on every processor, but for a NaN's.
"""

from engine.native.arithmetic import (
    ceil,
    clamp,
    count_bits,
    floor,
    fma,
    leading_zeros,
    maximum,
    minimum,
    rint,
    select,
    sqrt,
    trailing_zeros,
    trunc,
)
from engine.native.cache import load
from engine.native.flow import Label, break_if, continue_if, each, each_bit, jump_by, leave, otherwise, repeat, when
from engine.native.functions import call_at, export, subroutine
from engine.native.kernels import Array, Bundle, Kernel, Packed, compile_ahead, kernel, versions_in_use
from engine.native.lanes import all_lanes, any_lane, join, lane_bits, lane_numbers, least, shuffle, vector
from engine.native.machine import MachineCode, converts_halves, load_llvm, widest_lanes
from engine.native.memory import CACHE_LINE, Pointer, Record, Variable, local_array, table
from engine.native.module import Module
from engine.native.values import BOOL, F16, F32, F64, I8, I16, I32, I64, PTR, U8, U16, U32, U64, Operand, Type, Value

__all__ = [
    "BOOL",
    "CACHE_LINE",
    "F16",
    "F32",
    "F64",
    "I8",
    "I16",
    "I32",
    "I64",
    "PTR",
    "U8",
    "U16",
    "U32",
    "U64",
    "Array",
    "Bundle",
    "Kernel",
    "Label",
    "MachineCode",
    "Module",
    "Operand",
    "Packed",
    "Pointer",
    "Record",
    "Type",
    "Value",
    "Variable",
    "all_lanes",
    "any_lane",
    "break_if",
    "call_at",
    "ceil",
    "clamp",
    "compile_ahead",
    "continue_if",
    "converts_halves",
    "count_bits",
    "each",
    "each_bit",
    "export",
    "floor",
    "fma",
    "join",
    "jump_by",
    "kernel",
    "lane_bits",
    "lane_numbers",
    "leading_zeros",
    "least",
    "leave",
    "load",
    "load_llvm",
    "local_array",
    "maximum",
    "minimum",
    "otherwise",
    "repeat",
    "rint",
    "select",
    "shuffle",
    "sqrt",
    "subroutine",
    "table",
    "trailing_zeros",
    "trunc",
    "vector",
    "versions_in_use",
    "when",
    "widest_lanes",
]
