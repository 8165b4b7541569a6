"""Builds a `Reflection` from bytecode."""

import re
from typing import Any

from engine.shader import ir, spirv
from engine.shader.interface import (
    Interface,
    Port,
    dimension_of,
    image_of,
    is_writable,
    register_letters,
    size_of,
    slot_count,
)
from engine.shader.ir import Storage
from engine.shader.reflection import (
    Buffer,
    ConstantBuffer,
    Element,
    Field,
    Reflection,
    Sampler,
    ScalarName,
    SpecializationConstant,
    Texture,
)

_DECLARED_MATRIX = re.compile(r"(column_major )?[a-z0-9]+?([1-4])x([1-4])")


def reflect(bytecode: bytes) -> Reflection:
    """Describe the first entry point."""
    module = spirv.read(bytecode)
    entry = module.entry_points[0]
    interface = Interface(module, entry)
    constant_buffers, textures, samplers, buffers = [], [], [], []
    for variable in module.variables:
        type = ir.innermost(variable.type.pointee)
        for letter in register_letters(variable):
            common = _resource(variable, interface, letter)
            if letter == "s":
                samplers.append(Sampler(**common))
            elif not isinstance(type, ir.Struct):
                textures.append(_texture(image_of(variable), common))
            elif variable.type.storage is Storage.BUFFER:
                buffers.append(_buffer(variable, type, module.from_hlsl, common))
            else:
                size = -(-size_of(type, variable.decorations) // 16) * 16
                constant_buffers.append(ConstantBuffer(size=size, members=_fields(type, module.from_hlsl), **common))
    constants = module.constants
    return Reflection(
        entry.stage,
        entry.name,
        tuple(map(_element, interface.inputs)),
        tuple(map(_element, interface.outputs)),
        tuple(constant_buffers),
        tuple(textures),
        tuple(samplers),
        tuple(buffers),
        tuple(
            SpecializationConstant(constant.name, constant.spec_id, constant.default.value)
            for constant in constants.specializable
            if constant.spec_id is not None
        ),
        tuple(constants.components(size)[0].bits for size in entry.workgroup_size),
        module.opengl_origin,
    )


def _scalar_name(scalar: ir.Scalar) -> ScalarName:
    return "double" if scalar.width == 64 else scalar.kind


def _element(port: Port) -> Element:
    type, builtin = ir.innermost(port.type), port.decorations.builtin
    scalar = _scalar_name(type.scalar) if isinstance(type, ir.Numeric) else "float"
    location, system_value = (port.decorations.location, "") if builtin is None else (None, builtin.name.lower())
    components = port.type.parts or 1
    return Element(port.name, port.semantic, port.semantic_index, location, scalar, components, system_value, port.used)


def _resource(variable: ir.Variable, interface: Interface, letter: str) -> dict[str, Any]:
    type = ir.innermost(variable.type.pointee)
    return {
        "name": variable.name or (type.name if isinstance(type, ir.Struct) else ""),
        "slot": interface.slots[variable, letter],
        "count": slot_count(variable),
        "space": variable.decorations.space or 0,
        "register": variable.decorations.binding,
        "used": interface.uses(variable),
    }


def _texture(image: ir.Image, common: dict[str, Any]) -> Texture:
    return Texture(
        dimension=dimension_of(image),
        scalar=image.texel.kind,
        arrayed=image.arrayed,
        multisampled=image.multisampled,
        writable=image.writable,
        format=image.format,
        **common,
    )


def _buffer(variable: ir.Variable, type: ir.Struct, from_hlsl: bool, common: dict[str, Any]) -> Buffer:
    last = type.members[-1].type if type.members else None
    return Buffer(
        writable=is_writable(variable),
        stride=last.stride or 0 if isinstance(last, ir.Array) and last.count is None else 0,
        members=_fields(type, from_hlsl),
        declared=variable.decorations.declared,
        **common,
    )


def _fields(struct: ir.Struct, from_hlsl: bool) -> tuple[Field, ...]:
    return tuple(_field(member, from_hlsl) for member in struct.members)


def _field(member: ir.Member, from_hlsl: bool) -> Field:
    type, decorations = member.type, member.decorations
    offset, size = decorations.offset or 0, size_of(type, decorations)
    axes: list[tuple[int, int]] = []  # a count and a stride for each
    while isinstance(type, ir.Array):
        axes.append((type.parts, type.stride or 0))
        type = type.element
    array_rank = len(axes)
    if isinstance(type, ir.Struct):
        shape, strides = tuple(axis[0] for axis in axes), tuple(axis[1] for axis in axes)
        return Field(member.name, offset, size, None, shape, strides, array_rank, _fields(type, from_hlsl))

    numeric = type.column if isinstance(type, ir.Matrix) else type
    assert isinstance(numeric, ir.Numeric)
    step = numeric.scalar.width // 8
    if isinstance(type, ir.Matrix):
        stride = decorations.matrix_stride or 0
        between, within = (step, stride) if decorations.row_major else (stride, step)
        vectors = [(type.count, between), (numeric.count, within)]
        axes += vectors if from_hlsl or decorations.declared else vectors[::-1]
    elif isinstance(type, ir.Vector):
        axes.append((type.count, step))
    if declared := _DECLARED_MATRIX.fullmatch(decorations.declared):
        # HLSL's other matrices are arrays of vectors, with no axis where they have only one row or column.
        by_columns, rows, columns = bool(declared[1]), int(declared[2]), int(declared[3])
        counts = (columns, rows) if by_columns else (rows, columns)
        if not isinstance(type, ir.Matrix) and len(axes) >= sum(count > 1 for count in counts):
            inner, outer = (axes.pop() if count > 1 else (1, step) for count in counts[::-1])
            array_rank = len(axes)
            axes += [inner, outer] if by_columns else [outer, inner]
    scalar = "bool" if decorations.declared.rpartition(" ")[2].startswith("bool") else _scalar_name(numeric.scalar)
    shape, strides = tuple(axis[0] for axis in axes), tuple(axis[1] for axis in axes)
    return Field(member.name, offset, size, scalar, shape, strides, array_rank)
