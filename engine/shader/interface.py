"""An entry point's interface: its inputs and outputs, flattened to vectors, and its resources' slots.

Reflection and the back ends both start from here, so they cannot disagree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from engine.base.limits import RESOURCE_SLOTS, STAGE_VECTORS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir import Dim, Storage, ops
from engine.shader.reflection import Dimension

UNSIZED_ARRAY_SLOTS = 16  # what an array of resources takes if it states no size

_DIMENSIONS: dict[Dim, Dimension] = {Dim.D1: "1d", Dim.D3: "3d", Dim.CUBE: "cube", Dim.BUFFER: "buffer"}
_Part = tuple[tuple[int, ...], ir.Type, str, ir.Decorations]


@dataclass(frozen=True, slots=True)
class Port:
    """A scalar or vector that passes between stages, at `path` within `variable`. A system value is not taken apart."""

    variable: ir.Variable
    path: tuple[int, ...]
    type: ir.Type
    name: str
    decorations: ir.Decorations
    semantic: str
    semantic_index: int
    used: bool


class Interface:
    def __init__(self, module: ir.Module, entry: ir.EntryPoint) -> None:
        self.entry = entry
        self.functions = ir.call_order([entry.function])
        self._used = _used_members(self.functions)
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        listed, by_storage = set(entry.interface), {Storage.INPUT: self.inputs, Storage.OUTPUT: self.outputs}
        for variable in module.variables:
            ports = by_storage.get(variable.type.storage)
            if ports is not None and (variable in listed or self.uses(variable)):
                ports += islice(self._ports(variable), STAGE_VECTORS.most + 1)
                if len(ports) > STAGE_VECTORS.most:
                    raise ShaderError(f"'{variable.name}': {STAGE_VECTORS.exceeded(len(ports))}")
        self.slots = _assign_slots(module.variables)  # by variable and register letter

    def uses(self, variable: ir.Variable) -> bool:
        return variable in self._used

    def _ports(self, variable: ir.Variable) -> Iterator[Port]:
        members, is_block = self._used.get(variable, set()), isinstance(variable.type.pointee, ir.Struct)
        location, step, last = 0, 0, ir.Decorations()
        for path, type, name, decorations in _vectors(variable):
            # Vectors that share a location or a semantic count up from it.
            location = location + 1 if decorations.location == last.location else decorations.location or 0
            step = step + 1 if decorations.semantic == last.semantic else 0
            last = decorations
            if decorations.builtin is None:
                decorations = decorations._replace(location=location)
            semantic, index = split_semantic(decorations.semantic)
            used = None in members or (path[0] in members if is_block and path else bool(members))
            yield Port(variable, path, type, name, decorations, semantic, index + step if semantic else 0, used)


def _vectors(variable: ir.Variable) -> Iterator[_Part]:
    def within(path: tuple[int, ...], type: ir.Type, name: str, decorations: ir.Decorations) -> Iterator[_Part]:
        if decorations.builtin is not None or isinstance(type, ir.Numeric):
            yield path, type, name, decorations
        elif isinstance(type, ir.Struct):
            for at, member in enumerate(type.members):
                stated = {field: value for field, value in member.decorations._asdict().items() if _is_set(value)}
                # A member without a location follows the one before it.
                decorations = decorations._replace(location=stated.get("location", decorations.location))
                title = f"{name}.{member.name}" if name else member.name
                yield from within((*path, at), member.type, title, decorations._replace(**stated))
        else:
            for at in range(type.parts):
                yield from within((*path, at), type.part(at), f"{name}[{at}]", decorations)

    return within((), variable.type.pointee, variable.name, variable.decorations)


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value != ""


def split_semantic(text: str) -> tuple[str, int]:
    name = text.rstrip("0123456789")
    return name.upper(), int(text[len(name) :][:9] or 0)


def _used_members(functions: list[ir.Function]) -> dict[ir.Value, set[int | None]]:
    """For each variable that the code mentions, the first indices that it is accessed by; None stands for all."""
    used: dict[ir.Value, set[int | None]] = {}
    for function in functions:
        for block in ir.blocks_in(function.body):
            for inst in block.insts:
                for arg in inst.args if inst.op is ops.Call else inst.args[:1]:
                    if isinstance(arg, ir.Variable):
                        first = inst.args[1] if inst.op is ops.Access and len(inst.args) > 1 else None
                        used.setdefault(arg, set()).add(first.bits if isinstance(first, ir.Literal) else None)
    return used


def slot_count(variable: ir.Variable) -> int:
    total = math.prod(size or UNSIZED_ARRAY_SLOTS for size in ir.dimensions(variable.type.pointee))
    if total > RESOURCE_SLOTS.most:
        raise ShaderError(f"'{variable.name}': {RESOURCE_SLOTS.exceeded(total)}")
    return total


def is_writable(variable: ir.Variable) -> bool:
    type = ir.innermost(variable.type.pointee)
    if isinstance(type, ir.Struct) and variable.type.storage is Storage.BUFFER:
        return not (variable.decorations.read_only or all(member.decorations.read_only for member in type.members))
    return isinstance(type, ir.Image) and type.writable


def image_of(variable: ir.Variable) -> ir.Image:
    type = ir.innermost(variable.type.pointee)
    image = type.image if isinstance(type, ir.SampledImage) else type
    assert isinstance(image, ir.Image)
    return image


def check_image_use(inst: ir.Inst, image: ir.Image) -> None:
    """Refuse what the IR's typing allows but no driver can do."""
    op, is_access = inst.op, inst.op in (ops.Fetch, ops.ImageRead, ops.ImageWrite)
    if op in ops.COMPARING and (image.dim is Dim.D3 or image.texel.kind != "float"):
        raise ShaderError(f"{image} cannot be compared with", inst.position)
    if op in (ops.Gather, ops.GatherCompare) and image.dim not in (Dim.D2, Dim.CUBE, Dim.RECT):
        raise ShaderError(f"texels cannot be gathered from {image}", inst.position)
    if is_access and image.writable == (op is ops.Fetch) and image.dim is not Dim.SUBPASS:
        raise ShaderError(f"{op.name} does not work on {image}", inst.position)
    if isinstance(inst.args[0].type, ir.SampledImage) and image.writable:
        raise ShaderError(f"{image} cannot be sampled", inst.position)
    if op is ops.Fetch and image.dim is Dim.CUBE:
        raise ShaderError("a cube map cannot be fetched from; sample it", inst.position)


def dimension_of(image: ir.Image) -> Dimension:
    return _DIMENSIONS.get(image.dim, "2d")


def register_letters(variable: ir.Variable) -> str:
    """Which of Direct3D's register files hold a resource: b, t, s or u, or both t and s."""
    storage, type = variable.type.storage, ir.innermost(variable.type.pointee)
    if storage in (Storage.UNIFORM, Storage.PUSH_CONSTANT):
        return "b"
    if storage not in (Storage.HANDLE, Storage.BUFFER):
        return ""
    if isinstance(type, ir.Sampler | ir.SampledImage):
        return "s" if isinstance(type, ir.Sampler) else "ts"
    return "u" if is_writable(variable) else "t"


def _assign_slots(variables: list[ir.Variable]) -> dict[tuple[ir.Variable, str], int]:
    """A register in space 0 is its own slot. Everything else follows the last of those."""
    slots: dict[tuple[ir.Variable, str], int] = {}
    free = dict.fromkeys("btsu", 0)
    for variable in sorted(
        variables, key=lambda each: each.decorations.binding is None or bool(each.decorations.space)
    ):
        register = None if variable.decorations.space else variable.decorations.binding
        for letter in register_letters(variable):
            slot = slots[variable, letter] = free[letter] if register is None else register
            free[letter] = max(free[letter], slot + slot_count(variable))
    return slots


def size_of(type: ir.Type, decorations: ir.Decorations) -> int:
    """The bytes from the start of a value in a buffer to its end. An array without a count has none."""
    if isinstance(type, ir.Struct):
        ends = ((each.decorations.offset or 0) + size_of(each.type, each.decorations) for each in type.members)
        return max(ends, default=0)
    if isinstance(type, ir.Array):
        return (type.count - 1) * (type.stride or 0) + size_of(type.element, decorations) if type.count else 0
    if isinstance(type, ir.Matrix):
        vectors, each = (type.column.count, type.count) if decorations.row_major else (type.count, type.column.count)
        return (vectors - 1) * (decorations.matrix_stride or 0) + each * type.column.scalar.width // 8
    assert isinstance(type, ir.Numeric)
    return type.count * type.scalar.width // 8
