"""Constant buffers, textures, samplers and buffers: their variables in the IR, and their registers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import get_args

from engine.shader import ir
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lowering.layout import Layout
from engine.shader.hlsl.lowering.places import Memory, ObjectAggregate, Place, temporary
from engine.shader.hlsl.lowering.values import Emitter, Handle, Value, ir_value
from engine.shader.hlsl.report import SourceError, UnsupportedError
from engine.shader.hlsl.syntax import Register
from engine.shader.hlsl.types import Array, Declared, Numeric, Object, Role, Struct, Type, attribute_number
from engine.shader.ir import ops

_DIMENSIONS = {
    "1D": ir.Dim.D1,
    "2D": ir.Dim.D2,
    "3D": ir.Dim.D3,
    "Cube": ir.Dim.CUBE,
    "Buffer": ir.Dim.BUFFER,
    "SubpassData": ir.Dim.SUBPASS,
}
_FORMAT_ENDINGS = {"float": "32f", "int": "32i", "uint": "32ui", "bool": "32ui", "unorm": "8", "snorm": "8_snorm"}
_COUNTER = Object("counter", Role.STRUCTURED, writable=True, element=types.UINT)


@dataclass(slots=True, eq=False)
class Resource:
    """One object that the application binds, or an array of them."""

    owner: Resources
    declared: Declared
    type: Object
    registers: Sequence[Register] = ()
    variable: ir.Variable | None = None  # made when first needed
    companions: dict[Object, Resource] = field(default_factory=dict)

    @property
    def letter(self) -> str:
        return register_letters(self.type)[0]

    @property
    def slots(self) -> int:
        return max(self.declared.type.count, 1) if isinstance(self.declared.type, Array) else 1

    @property
    def layout(self) -> Layout:
        return self.owner.layouts[self.type.packing or ("cbuffer" if self.type.role is Role.CONSTANTS else "tight")]

    def companion(self, type: Object) -> Resource:
        """What comes with it: the texture of a Direct3D 9 sampler, or the counter of a structured buffer."""
        if type not in self.companions:
            if self.companions:
                raise SourceError(
                    self.owner.b.at, f"'{self.declared.name}' is already used with another kind of texture"
                )
            is_counter, old = type is _COUNTER, self.declared
            declared = Declared(old.name + "_counter" * is_counter, old.at, old.type)
            self.companions[type] = Resource(self.owner, declared, type)
        return self.companions[type]


def register_letters(kind: Object) -> str:
    """A combined texture takes a t and an s register of the same number."""
    if kind.role is Role.SAMPLER or (kind.role is Role.CONSTANTS and not kind.is_storage):
        return "s" if kind.role is Role.SAMPLER else "b"
    return "ts" if kind.combined else "u" if kind.writable else "t"


class Resources:
    def __init__(self, b: Emitter) -> None:
        self.b = b
        self.layouts = {packing: Layout(b, packing, {}) for packing in get_args(types.Packing)}
        self._all: list[Resource] = []
        self._buffers: dict[tree.ConstantBuffer, Resource] = {}
        self._objects: dict[tuple[Declared, str], Resource] = {}
        self._indices: dict[tree.Variable, int] = {}

    def uniform(self, variable: tree.Variable) -> Place:
        """Reach a uniform from the current block."""
        b = self.b
        if isinstance(types.innermost(variable.type), Object):
            return self._object(variable, variable.name, variable.type)
        if variable.buffer is None:  # a push constant
            return contents(b, Handle(self._push_constant(variable)))
        numbers = None
        if self.layouts["cbuffer"].of(variable.type, variable.row_major):
            buffer = contents(b, Handle(self._constant_buffer(variable.buffer)))
            numbers = buffer.field(self._indices[variable], variable.type)
        return self._with_objects(variable, variable.name, variable.type, numbers)

    def _with_objects(self, root: tree.Variable, name: str, type: Type, numbers: Place | None) -> Place:
        """The objects inside a uniform are resources of their own, named as in "material.albedo"."""
        b = self.b
        if not type.has_objects:
            return numbers or temporary(b, type, b.zero(type))
        if isinstance(types.innermost(type), Object):
            return self._object(root, name, type)
        b.charge(len(types.parts(type)))
        parts = []
        for index, part in enumerate(types.parts(type)):
            inner = numbers if isinstance(numbers, Memory) else None
            if isinstance(type, Struct):
                part_name, inner_place = f"{name}.{type.fields[index].name}", inner and inner.field(index, part)
            else:
                part_name, inner_place = f"{name}[{index}]", inner and inner.element(b.constants.i32(index), part)
            parts.append(self._with_objects(root, part_name, part, inner_place))
        return ObjectAggregate(b, type, parts)

    def _object(self, root: tree.Variable, name: str, type: Type) -> Place:
        kind = types.innermost(type)
        assert isinstance(kind, Object)
        if (root, name) not in self._objects:
            declared = root if type is root.type else Declared(name, root.at, type)
            self._objects[root, name] = self._add(declared, kind, root.registers if declared is root else ())
        resource = self._objects[root, name]
        if isinstance(type, Array):
            return ResourceArray(self.b, type, resource)
        return temporary(self.b, type, Handle(resource))

    def _constant_buffer(self, buffer: tree.ConstantBuffer) -> Resource:
        if buffer not in self._buffers:
            self._indices |= {member: index for index, member in enumerate(buffer.members)}
            struct = Struct(buffer.name, [*buffer.members])
            declared = Declared(buffer.name, buffer.at, struct, attributes=buffer.attributes)
            self._buffers[buffer] = self._add(
                declared, Object("cbuffer", Role.CONSTANTS, element=struct), buffer.registers
            )
        return self._buffers[buffer]

    def _push_constant(self, variable: tree.Variable) -> Resource:
        if (variable, "") not in self._objects:
            self._objects[variable, ""] = self._add(
                variable, Object("cbuffer", Role.CONSTANTS, element=variable.type), ()
            )
        return self._objects[variable, ""]

    def _add(self, declared: Declared, type: Object, registers: Sequence[Register]) -> Resource:
        self._all.append(Resource(self, declared, type, registers))
        return self._all[-1]

    # Variables

    def variable(self, resource: Resource) -> ir.Variable:
        if resource.variable is None:
            declared, kind = resource.declared, resource.type
            type, storage = self._ir_type(resource)
            if isinstance(declared.type, Array):
                type = self.b.types.array(type, declared.type.count or None)
            decorations = ir.Decorations(
                attachment=attribute_number(declared.attributes, "vk::input_attachment_index"),
                read_only=storage is ir.Storage.BUFFER and not kind.writable,
                coherent="globallycoherent" in declared.modifiers,
                declared=str(kind) if storage is ir.Storage.BUFFER else "",
            )
            resource.variable = self.b.module.add_variable(type, storage, declared.name, decorations)
        return resource.variable

    def _ir_type(self, resource: Resource) -> tuple[ir.Type, ir.Storage]:
        b, kind, declared = self.b, resource.type, resource.declared
        if kind.role is Role.SAMPLER:
            return b.types.sampler, ir.Storage.HANDLE
        if kind.role is Role.TEXTURE and kind.element:
            image = self._image_type(kind, declared)
            return b.types.sampled_image(image) if kind.combined else image, ir.Storage.HANDLE
        struct = kind.element if kind.role is Role.CONSTANTS else None
        if isinstance(struct, Struct) and (block := resource.layout.struct(struct, is_block=True)):
            if kind.is_storage:
                return block.type, ir.Storage.BUFFER
            is_pushed = "vk::push_constant" in declared.attributes
            return block.type, ir.Storage.PUSH_CONSTANT if is_pushed else ir.Storage.UNIFORM
        is_buffer = kind.role in (Role.STRUCTURED, Role.BYTES)
        if is_buffer and (element := resource.layout.of(kind.element or types.UINT, kind.row_major)):
            array = b.types.array(element.type, None, resource.layout.stride(element))
            member = ir.Member("data", array, element.decorations._replace(offset=0))
            return b.types.struct(f"{declared.name}_buffer", [member], is_block=True), ir.Storage.BUFFER
        raise UnsupportedError(b.at, f"a shader cannot use '{declared.name}', which is of type '{kind}'")

    def _image_type(self, kind: Object, declared: Declared) -> ir.Image:
        assert kind.element
        component = types.components(kind.element)[0]
        assert isinstance(component, Numeric)
        family, format = component.base.family, ""
        if kind.writable:
            normalised = kind.normalised or "".join(declared.modifiers & {"unorm", "snorm"})
            format = {1: "r", 2: "rg"}.get(kind.element.count, "rgba") + _FORMAT_ENDINGS[normalised or family]
            chosen = str(next(iter(declared.attributes.get("vk::image_format", ())), "")).replace("snorm", "_snorm")
            format = chosen if chosen and chosen in ir.IMAGE_FORMATS else format
        texel = self.b.types.u32 if family == "bool" else self.b.scalar(component.base)
        return self.b.types.image(
            texel, _DIMENSIONS[kind.dimension], kind.arrayed, kind.multisampled, kind.writable, format
        )

    # Registers

    def assign_registers(self) -> None:
        """As Microsoft's compiler does, give the lowest free registers to what is used, in the order of declaration."""
        taken: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
        waiting = []
        for resource, chosen in self._with_registers():
            self.b.charge(resource.slots)
            if chosen:
                number, space = chosen
                for letter in register_letters(resource.type):
                    taken[letter, space].update(range(number, number + resource.slots))
                _bind(resource, number, space)
            elif resource.variable and resource.variable.type.storage is not ir.Storage.PUSH_CONSTANT:
                waiting.append(resource)
        tried: dict[tuple[str, int, int], int] = {}  # no run of so many registers is free below this one
        for resource in waiting:
            space = next((each.space for each in resource.registers if not each.letter), 0)
            used = [taken[letter, space] for letter in register_letters(resource.type)]
            firsts = count(tried.get(kind := (register_letters(resource.type), space, resource.slots), 0))
            runs = (range(at, at + resource.slots) for at in firsts)
            run = next(run for run in runs if all(each.isdisjoint(run) for each in used))
            number = tried[kind] = run.start
            for each in used:
                each.update(run)
            _bind(resource, number, space)

    def _with_registers(self) -> Iterator[tuple[Resource, tuple[int, int] | None]]:
        for resource in self._all:
            chosen = self._chosen_register(resource)
            yield resource, chosen
            for companion in resource.companions.values():
                yield companion, chosen if companion.letter == "t" else None

    def _chosen_register(self, resource: Resource) -> tuple[int, int] | None:
        attributes = resource.declared.attributes
        if (binding := attribute_number(attributes, "vk::binding")) is not None:
            return binding, attribute_number(attributes, "vk::binding", 1) or 0
        suitable = [each for each in resource.registers if each.letter and each.profile in ("", self.b.stage)]
        # Code for Vulkan gives a texture and its sampler any letter, since there the number is all that counts.
        best = min(suitable, key=lambda each: (each.letter != resource.letter, not each.profile), default=None)
        return (best.number, best.space) if best else None

    def declare(self, variable: tree.Variable) -> None:
        """Note a uniform, with no code, so that registers follow the order of declaration rather than that of use."""
        if isinstance(types.innermost(variable.type), Object):
            self._object(variable, variable.name, variable.type)
        elif variable.buffer:
            self._constant_buffer(variable.buffer)

    def keep_unused(self) -> None:
        """Let reflection see what is declared but not used."""
        for resource in self._all:
            if resource.variable is None:
                try:
                    self.variable(resource)
                except UnsupportedError:
                    continue
                if chosen := self._chosen_register(resource):
                    _bind(resource, *chosen)


def _bind(resource: Resource, number: int, space: int) -> None:
    if resource.variable and resource.variable.type.storage is not ir.Storage.PUSH_CONSTANT:
        resource.variable.decorations = resource.variable.decorations._replace(binding=number, space=space)


# Using a handle


def resource_of(b: Emitter, handle: Handle) -> Resource:
    if not isinstance(handle.resource, Resource):
        raise SourceError(b.at, "this texture, sampler or buffer was never given a value")
    return handle.resource


def pointer(b: Emitter, handle: Handle, *path: ir.Value | int) -> ir.Value:
    resource, index = resource_of(b, handle), handle.index
    if index is not None:
        path = (b.load(index) if isinstance(index, ir.Variable) else index, *path)
    return b.access(resource.owner.variable(resource), *path)


def contents(b: Emitter, handle: Handle, index: ir.Value | None = None) -> Place:
    """What a constant buffer holds, or one element of any other buffer."""
    resource = resource_of(b, handle)
    path = () if index is None else (0, index)
    return Memory(
        b, resource.type.element or types.UINT, pointer(b, handle, *path), resource.layout, resource.type.row_major
    )


def counter(b: Emitter, handle: Handle) -> ir.Value:
    companion = Handle(resource_of(b, handle).companion(_COUNTER), handle.index)
    return pointer(b, companion, 0, 0)


def from_texel(b: Emitter, texel: ir.Value, type: Type) -> Value:
    """The IR's texels have four components."""
    if isinstance(type, Numeric) and not type.is_grid:
        return b.convert(b.swizzle(texel, range(type.count)), b.scalar(type.base))
    return b.assemble(type, iter(b.scalars(texel)))


@dataclass(slots=True)
class ResourceArray(Place):
    """All dimensions of an array of resources lie along one in the IR."""

    resource: Resource
    first: ir.Value | None = None

    def load(self) -> Value:
        if not self.type.count:
            raise SourceError(self.b.at, "an array with no size cannot be copied; index it instead")
        self.b.charge(self.type.count)
        parts = enumerate(types.parts(self.type))
        return tuple(self.element(self.b.constants.i32(index), part).load() for index, part in parts)

    def element(self, index: ir.Value, type: Type) -> Place:
        b = self.b
        index = b.convert(index, b.types.i32)
        if type.count > 1:
            index = b.op(ops.IMul, index, b.constants.i32(type.count))
        if self.first:
            index = b.op(ops.IAdd, self.first, index)
        if isinstance(type, Array):
            return ResourceArray(b, type, self.resource, index)
        return temporary(b, type, Handle(self.resource, index))


@dataclass(slots=True)
class Texel(Place):
    handle: Handle
    coordinates: ir.Value
    layer: ir.Value | None = None  # the mip level or the sample

    def load(self) -> Value:
        b, kind = self.b, resource_of(self.b, self.handle).type
        image, layer = b.load(pointer(b, self.handle)), self.layer or b.constants.i32(0)
        op = ops.ImageRead if kind.writable or kind.dimension == "SubpassData" else ops.Fetch
        lod, sample = layer if kind.has_mips else None, layer if kind.multisampled else None
        return from_texel(b, b.image(op, image, self.coordinates, lod=lod, sample=sample), self.type)

    def store(self, value: Value) -> None:
        b = self.b
        image = b.load(pointer(b, self.handle))
        assert isinstance(image.type, ir.Image)
        if not (isinstance(self.type, Numeric) and self.type.count == 4 and not self.type.is_grid):
            components = [ir_value(each) for each in b.flatten(value, self.type)]
            value = b.vector(*components, *[b.number(components[0], 0)] * (4 - len(components)))
        b.image(ops.ImageWrite, image, self.coordinates, b.convert(ir_value(value), image.type.texel))

    def address(self) -> ir.Value:
        return self.b.op(ops.TexelPointer, pointer(self.b, self.handle), self.coordinates, self.b.constants.u32(0))
