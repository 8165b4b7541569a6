"""Declares the buffers and textures that the code uses, and fills the binding tables."""

import math
from dataclasses import dataclass
from itertools import product

from engine.base.limits import RESOURCE_SLOTS, SHADER_INSTRUCTIONS
from engine.shader import ir
from engine.shader.glsl import features
from engine.shader.glsl.context import Context, bare
from engine.shader.glsl.translation import StorageBinding, TextureUnit, UniformBlock
from engine.shader.interface import UNSIZED_ARRAY_SLOTS, Interface, image_of, is_writable, size_of, slot_count
from engine.shader.ir import Dim, Storage

_SHARED_BINDINGS = 8  # the fewest storage blocks and images that a driver offers one program
_DIMS = {Dim.D3: "3D", Dim.CUBE: "Cube", Dim.RECT: "2DRect", Dim.BUFFER: "Buffer"}
_DEFAULT_FORMATS = {"float": "rgba32f", "int": "r32i", "uint": "r32ui"}


@dataclass(frozen=True, slots=True)
class Element:
    """A resource, or one element of an array of them. Arrays of arrays count as one long one."""

    variable: ir.Variable
    index: int | str = 0

    def fixed(self, index: int | str, value: int) -> "Element":
        return Element(self.variable, min(value, slot_count(self.variable) - 1)) if self.index == index else self

    def at(self, array: ir.Array, index: int | str) -> "Element":
        span = math.prod(size or UNSIZED_ARRAY_SLOTS for size in ir.dimensions(array.element))
        if isinstance(index, int):
            index = min(index, (array.count or UNSIZED_ARRAY_SLOTS) - 1)
        if isinstance(index, int) and isinstance(self.index, int):
            return Element(self.variable, self.index + index * span)
        step = f"{index} * {span}" if span > 1 else str(index)
        return Element(self.variable, f"({self.index} + {step})" if self.index else f"({step})" if span > 1 else step)


class Resources:
    def __init__(self, context: Context, interface: Interface) -> None:
        self._context = context
        self._slots = interface.slots
        self._lines: list[str] = []
        self._names: dict[object, str] = {}
        self._accesses = 0
        self._bindings_taken = {"blocks": 0, "images": 0}
        self._images: dict[ir.Variable, bool] = {}  # whether each is read
        self.prologue: list[str] = []
        self.uniform_blocks: list[UniformBlock] = []
        self.texture_units: list[TextureUnit] = []
        self.storage_blocks: list[StorageBinding] = []
        self.images: list[StorageBinding] = []

    def declarations(self) -> list[str]:
        for variable, is_read in self._images.items():
            self._declare_image(variable, is_read)
        return self._lines

    def _subscript(self, element: Element) -> str:
        if not isinstance(element.variable.type.pointee, ir.Array):
            return ""
        if isinstance(element.index, str):
            self._context.require(features.INDEXED_RESOURCES)
        return f"[{bare(str(element.index))}]"

    def _global_name(self, hint: str) -> str:
        """Uniforms are shared by the stages of a program, but Direct3D's slots are not."""
        return self._context.name(f"{self._context.stage}_{hint}")

    def _binding(self, kind: str, count: int) -> int:
        """A pixel shader counts down from the last binding, so that it keeps clear of the vertex shader's."""
        self._context.require(features.BINDINGS)
        taken = self._bindings_taken[kind]
        if self._context.stage == "ps" and taken + count <= _SHARED_BINDINGS:
            self._bindings_taken[kind] += count
            return _SHARED_BINDINGS - taken - count
        first = max(taken, _SHARED_BINDINGS) if self._context.stage == "ps" else taken
        self._bindings_taken[kind] = first + count
        return first

    # Buffers

    def words(self, element: Element) -> str:
        """The array that holds all of a buffer."""
        self._accesses += 1  # a few instructions that copy large arrays can ask for very many
        if self._accesses > SHADER_INSTRUCTIONS.most:
            raise self._context.error(f"copying buffers piece by piece: {SHADER_INSTRUCTIONS.exceeded(self._accesses)}")
        if element.variable not in self._names:
            self._declare_block(element.variable)
        return f"{self._names[element.variable]}{self._subscript(element)}.data"

    def _declare_block(self, variable: ir.Variable) -> None:
        struct, count = ir.innermost(variable.type.pointee), slot_count(variable)
        assert isinstance(struct, ir.Struct)
        hint = variable.name or struct.name or "buffer"
        block, instance = self._global_name(hint), self._names.setdefault(variable, self._context.name(hint))
        is_array = isinstance(variable.type.pointee, ir.Array)
        if variable.type.storage is Storage.BUFFER:
            self._context.require(features.STORAGE_BUFFERS)
            writable, binding = is_writable(variable), self._binding("blocks", count)
            slot = self._slots[variable, "u" if writable else "t"]
            self.storage_blocks += [StorageBinding(binding + at, slot + at, writable) for at in range(count)]
            coherent = variable.decorations.coherent or any(each.decorations.coherent for each in struct.members)
            qualifiers = "coherent " * coherent + "readonly " * (not writable)
            head, data = f"layout(std430, binding = {binding}) {qualifiers}buffer", "uint data[];"
        else:
            slot = self._slots[variable, "b"]
            self.uniform_blocks += [UniformBlock(block + f"[{at}]" * is_array, slot + at) for at in range(count)]
            registers = max(1, -(-size_of(struct, variable.decorations) // 16))
            head, data = "layout(std140) uniform", f"{'vec4' if holds_floats(struct) else 'uvec4'} data[{registers}];"
        self._lines.append(f"{head} {block} {{ {data} }} {instance}{f'[{count}]' * is_array};")

    # Textures

    def texture(self, texture: Element, sampler: Element | None, compares: bool) -> str:
        """The uniform for a pair. An index that is only known at run time needs one for each pair that it may pick."""
        pair = [each for each in (texture, sampler) if each]
        if sampler and sampler.variable is texture.variable:
            pair = [texture]
        choices = [range(slot_count(x.variable)) if isinstance(x.index, str) else [x.index] for x in pair]
        key = (compares, bool(sampler), *[(x.variable, x.index if isinstance(x.index, int) else None) for x in pair])
        varying = [(x.index, len(each)) for x, each in zip(pair, choices, strict=True) if isinstance(x.index, str)]
        total = math.prod(size for _, size in varying)
        if total > RESOURCE_SLOTS.most:
            raise self._context.error(RESOURCE_SLOTS.exceeded(total))
        if key not in self._names:
            name = self._names[key] = self._global_name("_".join(each.variable.name or "texture" for each in pair))
            for at, picks in enumerate(product(*choices)):
                texture_slot = self._slots[texture.variable, "t"] + picks[0]
                sampler_slot = self._slots[sampler.variable, "s"] + picks[-1] if sampler else None
                self.texture_units.append(
                    TextureUnit(name + f"[{at}]" * bool(varying), texture_slot, sampler_slot, compares)
                )
            type = self._image_type("sampler", texture.variable) + "Shadow" * compares
            self._lines.append(f"uniform {type} {name}{f'[{total}]' * bool(varying)};")
        if not varying:
            return self._names[key]
        self._context.require(features.INDEXED_RESOURCES)
        index = varying[0][0] if len(varying) == 1 else f"{varying[0][0]} * {varying[1][1]} + {varying[1][0]}"
        return f"{self._names[key]}[{index}]"

    def size(self, uniform: str, type: str, query: str) -> str:
        """A texture's size, asked for once as the shader starts. In a divergent loop softpipe would answer wrongly."""
        if uniform.endswith("]"):
            return f"{type}({query})"
        if query not in self._names:
            name = self._names[query] = self._context.name(f"{uniform}_size")
            self._lines.append(f"{type} {name};")
            self.prologue.append(f"{name} = {type}({query});")
        return self._names[query]

    def image(self, element: Element, reads: bool) -> str:
        variable = element.variable
        if variable not in self._names:
            self._context.require(features.IMAGES)
            self._names[variable] = self._global_name(variable.name or "image")
        self._images[variable] = reads or self._images.get(variable, False)
        return self._names[variable] + self._subscript(element)

    def _declare_image(self, variable: ir.Variable, is_read: bool) -> None:
        """Only reading needs a format. Without one, the shader can write to a texture of any."""
        image, count = image_of(variable), slot_count(variable)
        format = (image.format or _DEFAULT_FORMATS[image.texel.kind]) if is_read else ""
        binding, slot = self._binding("images", count), self._slots[variable, "u"]
        self.images += [StorageBinding(binding + at, slot + at, True, format) for at in range(count)]
        layout = f"layout(binding = {binding}, {format})" if is_read else f"layout(binding = {binding}) writeonly"
        size = f"[{count}]" * isinstance(variable.type.pointee, ir.Array)
        qualifiers = layout + " coherent" * variable.decorations.coherent
        self._lines.append(f"{qualifiers} uniform {self._image_type('image', variable)} {self._names[variable]}{size};")

    def _image_type(self, noun: str, variable: ir.Variable) -> str:
        image = image_of(variable)
        if image.dim is Dim.CUBE and image.arrayed:
            self._context.require(features.CUBE_ARRAYS)
        prefix = {"int": "i", "uint": "u"}.get(image.texel.kind, "")
        return f"{prefix}{noun}{_DIMS.get(image.dim, '2D')}{'MS' * image.multisampled}{'Array' * image.arrayed}"


def holds_floats(type: ir.Type) -> bool:
    """Whether all of it is 32-bit floats. Other bits are not safe in a float register, which may flush denormals."""
    type = ir.innermost(type)
    if isinstance(type, ir.Struct):
        return all(map(holds_floats, {member.type for member in type.members}))
    type = type.column if isinstance(type, ir.Matrix) else type
    return isinstance(type, ir.Numeric) and type.scalar.kind == "float" and type.scalar.width == 32
