"""Reads and writes buffers by address.

GLSL 330 cannot place a member at an offset, and no GLSL layout packs as Direct3D does. So a constant buffer is an array
of registers, a storage buffer is an array of words, and one mechanism gives every layout exactly.
"""

from collections.abc import Iterator
from typing import NamedTuple

from engine.shader import ir
from engine.shader.glsl.context import AXES, Context, bare, call, cast, vector_name
from engine.shader.glsl.resources import Element, Resources, holds_floats
from engine.shader.ir import Storage

_LAST_INDEX = 1 << 24  # of an array without a count: a constant index past it would overflow the address


class Address(NamedTuple):
    """A place in a buffer: `offset` bytes, plus a stride for each unit of each index that is not a constant."""

    buffer: Element
    type: ir.Type
    name: str = ""
    offset: int = 0
    indices: tuple[tuple[str, int], ...] = ()
    layout: ir.Decorations = ir.Decorations()  # of the member that it lies in
    spread: int = 0  # between the components of a vector that are not side by side

    def part(self, index: int | str) -> "Address":
        type, layout = self.type, self.layout
        if isinstance(type, ir.Array) and layout.offset is None:  # not inside a buffer yet, but an array of them
            return self._replace(buffer=self.buffer.at(type, index), type=type.element)
        if isinstance(type, ir.Struct):
            name, member_type, layout = type.members[int(index)]
            return Address(self.buffer, member_type, name, self.offset + (layout.offset or 0), self.indices, layout)
        spread = 0
        if isinstance(type, ir.Array):
            stride = type.stride or 0
        elif isinstance(type, ir.Matrix):
            size, between = type.column.scalar.width // 8, layout.matrix_stride or 0
            stride, spread = (size, between) if layout.row_major else (between, 0)
        else:
            assert isinstance(type, ir.Vector)
            stride = self.spread or type.scalar.width // 8
        if isinstance(index, str):
            offset, indices = self.offset, (*self.indices, (index, stride))
        else:
            offset, indices = self.offset + min(index, (type.parts or _LAST_INDEX) - 1) * stride, self.indices
        return Address(self.buffer, type.part(0), self.name, offset, indices, layout, spread)

    def position(self, unit: int, extra: int = 0) -> str:
        """The address, `extra` bytes on, in units of so many bytes."""
        terms = [index if stride == unit else f"{index} * {stride // unit}" for index, stride in self.indices]
        constant = (self.offset + extra) // unit & 0x3FFFFFFF
        return " + ".join([*terms, str(constant)] if constant or not terms else terms)


class Buffers:
    def __init__(self, context: Context, resources: Resources) -> None:
        self._context = context
        self._resources = resources
        self._float_registers: dict[ir.Variable, bool] = {}

    def word(self, address: Address, extra: int = 0) -> str:
        words = self._resources.words(address.buffer)
        if address.buffer.variable.type.storage is Storage.BUFFER:
            return f"{words}[{address.position(4, extra)}]"
        if _by_register(address):
            return f"{words}[{address.position(16, extra)}].{AXES[(address.offset + extra) // 4 % 4]}"
        return f"{words}[({address.position(4, extra)}) >> 2][({address.position(4, extra)}) & 3]"

    def length(self, array: Address) -> str:
        assert isinstance(array.type, ir.Array)
        words = f"{self._resources.words(array.buffer)}.length()"
        return f"uint(({words} - {array.offset // 4}) / {max((array.type.stride or 0) // 4, 1)})"

    def load(self, address: Address) -> str:
        type, context = address.type, self._context
        if isinstance(type, ir.Numeric) and type.scalar.width == 32:
            return self._load_numbers(address, type)
        if isinstance(type, ir.Scalar):
            context.type(type)
            return f"packDouble2x32(uvec2({self.word(address)}, {self.word(address, 4)}))"
        if isinstance(type, ir.Matrix) and address.layout.row_major:
            types = context.module.types
            stored = types.matrix(types.vector(type.column.scalar, type.count), type.column.count)
            as_stored = address._replace(type=stored, layout=address.layout._replace(row_major=False))
            return f"transpose({self.load(as_stored)})"
        context.type(type)
        return context.compose(type, [self.load(address.part(index)) for index in range(type.parts)])

    def _load_numbers(self, address: Address, type: ir.Numeric) -> str:
        variable = address.buffer.variable
        is_uniform = variable.type.storage is not Storage.BUFFER
        if variable not in self._float_registers:
            self._float_registers[variable] = is_uniform and holds_floats(variable.type.pointee)
        floats, start = self._float_registers[variable], address.offset // 4 % 4
        if is_uniform and _by_register(address) and not address.spread and start + type.count <= 4:
            swizzle = "." + AXES[start : start + type.count] if type.count < 4 else ""
            text = f"{self._resources.words(address.buffer)}[{address.position(16)}]{swizzle}"
        else:
            words = [self.word(address, index * (address.spread or 4)) for index in range(type.count)]
            text = call(vector_name("float" if floats else "uint", type.count), words) if words[1:] else words[0]
        if floats or type.scalar.kind == "uint":
            return text
        return f"uintBitsToFloat({text})" if type.scalar.kind == "float" else f"{self._context.type(type)}({text})"

    def store(self, address: Address, value: str) -> Iterator[str]:
        """Statements that store `value`, which they repeat."""
        type = address.type
        if not isinstance(type, ir.Scalar):
            for index in range(type.parts):
                yield from self.store(address.part(index), value + self._context.part(type, index))
        elif type.width == 64:
            for half in range(2):
                yield f"{self.word(address, 4 * half)} = unpackDouble2x32({bare(value)}).{AXES[half]};"
        else:
            bits = call("floatBitsToUint", [value]) if type.kind == "float" else bare(cast(value, type, "uint"))
            yield f"{self.word(address)} = {bits};"


def _by_register(address: Address) -> bool:
    return all(stride % 16 == 0 for _, stride in address.indices)
