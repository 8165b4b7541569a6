"""Writes the instructions of one function, other than its control flow."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from engine.shader import ir
from engine.shader.errors import Position
from engine.shader.glsl import features
from engine.shader.glsl.buffers import Address, Buffers
from engine.shader.glsl.context import Context, bare, call, cast
from engine.shader.glsl.expressions import expression, is_splat, subscript
from engine.shader.glsl.resources import Element, Resources
from engine.shader.glsl.stages import StageInterface
from engine.shader.glsl.textures import Handle, Textures
from engine.shader.interface import image_of
from engine.shader.ir import Memory, Storage, ops
from engine.shader.ir.rules import READ_ONLY

Line = tuple[str, Position | None]

_LONGEST_EXPRESSION = 100
_IN_BUFFERS = (Storage.UNIFORM, Storage.PUSH_CONSTANT, Storage.BUFFER)
_BARRIERS = {
    Memory.BUFFERS: "memoryBarrierBuffer();",
    Memory.IMAGES: "memoryBarrierImage();",
    Memory.WORKGROUP: "memoryBarrierShared();",
}
_ATOMIC_KINDS = {ops.AtomicSMin: "int", ops.AtomicSMax: "int", ops.AtomicUMin: "uint", ops.AtomicUMax: "uint"}


@dataclass(slots=True)
class Shared:
    """What all the functions of a shader have in common."""

    context: Context
    stage: StageInterface
    resources: Resources
    buffers: Buffers
    names: dict[ir.Value, str]  # of functions and global variables


def _operand_uses(inst: ir.Inst) -> list[ir.Value]:
    """The operands of an instruction, as often as its text has them."""
    op, args = inst.op, inst.args
    if op is ops.Access or op is ops.Fetch:  # a pointer is repeated at each use, and an address in its bounds check
        return args * 2
    is_swizzle = op is ops.Shuffle and args[0] is args[1]
    return args[:1] if is_swizzle or (op is ops.Compose and is_splat(inst)) else args


def count_uses(function: ir.Function) -> Counter[ir.Value]:
    """How often each value is used. A use in another block counts double, as that rules out inlining too."""
    uses: Counter[ir.Value] = Counter()
    for block in ir.blocks_in(function.body):
        own = set(block.insts)
        args = list(block.exit.args)
        for inst in block.insts:
            args += _operand_uses(inst)
        uses.update(args)
        uses.update([arg for arg in args if arg not in own])
    return uses


def _is_name(text: str) -> bool:
    """A variable or a part of one costs nothing to repeat."""
    return text.replace(".", "").isidentifier()


def _needs_temporary(inst: ir.Inst, text: str, uses: int) -> bool:
    """For a pure value, which may move to its use, unless that repeats its work or makes a line hard to read."""
    return inst.precise or ((uses > 1 or len(text) > _LONGEST_EXPRESSION) and not _is_name(text))


class _Texts(dict[ir.Value, str]):
    def __init__(self, shared: Shared) -> None:
        self._shared = shared

    def __missing__(self, value: ir.Value) -> str:
        context = self._shared.context
        text = context.constant(value) if isinstance(value, ir.Constant) else self._shared.names.get(value)
        if text is None:
            raise context.error(f"GLSL cannot use {value.type} as a value")
        self[value] = text
        return text


class StatementWriter:
    """Every value gets a text: an expression if it is pure and has one use, in its own block; else a temporary."""

    def __init__(self, shared: Shared, function: ir.Function) -> None:
        self.context = shared.context
        self.lines: list[Line] = []
        self.indent = ""
        self.texts = _Texts(shared)
        self._shared = shared
        self._uses = count_uses(function)
        self._textures = Textures(shared.context, shared.resources, self.texts.__getitem__)
        self._addresses: dict[ir.Value, Address] = {}
        self._bounds: dict[ir.Value, list[str]] = {}  # what must hold for a pointer to be within its arrays
        self._handles: dict[ir.Value, Handle] = {}

    def line(self, text: str) -> None:
        self.lines.append((self.indent + text, self.context.position))

    def write(self, inst: ir.Inst) -> None:
        if method := self._METHODS.get(inst.op):
            method(self, inst)
        elif inst in self._uses:
            text = expression(self.context, inst, [self.texts[arg] for arg in inst.args])
            self._define(inst, text, is_pure=inst.op.effect == "pure")

    def _define(self, inst: ir.Inst, text: str, is_pure: bool = False, hint: str = "") -> None:
        if not is_pure or _needs_temporary(inst, text, self._uses[inst]):
            text = self._temporary(inst.type, text, inst.name or hint, inst.precise)
        self.texts[inst] = text

    def _temporary(self, type: ir.Type, text: str, hint: str = "", precise: bool = False) -> str:
        if precise:
            self.context.require(features.PRECISE)
        name = self.context.name(hint)
        self.line(f"{'precise ' * precise}{self.context.type(type)} {name} = {bare(text)};")
        return name

    def _reusable(self, value: ir.Value) -> str:
        """A text that may be repeated."""
        text = self.texts[value]
        return text if _is_name(text) or isinstance(value, ir.Constant) else self._temporary(value.type, text)

    # Memory

    def _address(self, pointer: ir.Value) -> Address:
        if isinstance(pointer, ir.Variable):
            return Address(Element(pointer), pointer.type.pointee)
        if pointer not in self._addresses:
            raise self.context.error(f"GLSL cannot pass {pointer.type} around")
        return self._addresses[pointer]

    def _handle(self, value: ir.Value) -> Handle:
        if isinstance(value, ir.Variable) and value.type.storage is Storage.HANDLE:
            return Handle(Element(value))
        if value not in self._handles:
            raise self.context.error("it is not clear which texture or sampler this is; do not choose one at run time")
        return self._handles[value]

    def _index(self, value: ir.Value) -> int | str:
        if isinstance(value, ir.Constant):
            return self.context.module.constants.components(value)[0].bits
        return cast(self.texts[value], value.type, "int")

    def _access(self, inst: ir.Inst) -> None:
        base, *indices = inst.args
        type, storage = _pointer(base).pointee, _pointer(base).storage
        if storage in _IN_BUFFERS:
            address, bounds = self._address(base), [*self._bounds.get(base, ())]
            for index in indices:
                if isinstance(address.type, ir.Array) and not address.type.count and address.layout.offset is not None:
                    bounds.append(
                        f"{cast(self.texts[index], index.type, 'uint')} < {self._shared.buffers.length(address)}"
                    )
                address = address.part(self._index(index))
            self._addresses[inst], self._bounds[inst] = address, bounds
        elif storage is Storage.HANDLE:
            element = self._handle(base).resource
            for index in indices:
                assert isinstance(type, ir.Array)
                element, type = element.at(type, self._index(index)), type.element
            self._handles[inst] = Handle(element)
        else:
            text, bounds = self.texts[base], [*self._bounds.get(base, ())]
            for index in indices:
                if isinstance(type, ir.Array) and not isinstance(index, ir.Constant):
                    bounds.append(f"{cast(self.texts[index], index.type, 'uint')} < {type.parts}u")
                text += subscript(self.context, type, index, self.texts[index])
                type = type.part(index.bits if isinstance(index, ir.Literal) else 0)
            self.texts[inst], self._bounds[inst] = text, bounds

    def _load(self, inst: ir.Inst) -> None:
        pointer = inst.args[0]
        storage = _pointer(pointer).storage
        if storage is Storage.HANDLE:
            resource = self._handle(pointer).resource
            self._handles[inst] = Handle(resource, resource if isinstance(inst.type, ir.SampledImage) else None)
        elif inst not in self._uses:
            return
        elif storage in _IN_BUFFERS:
            address = self._address(pointer)
            self._define(inst, self._checked(inst, self._shared.buffers.load(address)), hint=address.name)
        else:
            self._define(inst, self._checked(inst, self.texts[pointer]), is_pure=storage in READ_ONLY)

    def _checked(self, inst: ir.Inst, text: str) -> str:
        """Zero in place of what an instruction reads through a pointer that is out of bounds."""
        if not (bounds := self._bounds.get(inst.args[0])):
            return text
        return f"({' && '.join(bounds)} ? {text} : {self.texts[self.context.module.constants.zero(inst.type)]})"

    def _store(self, inst: ir.Inst) -> None:
        pointer, value = inst.args
        if isinstance(value, ir.Inst) and not _is_name(self.texts[value]):  # most of the line is the value's
            self.context.position = value.position or inst.position
        guard = f"if ({' && '.join(bounds)}) " if (bounds := self._bounds.get(pointer)) else ""
        if _pointer(pointer).storage is Storage.BUFFER:
            statements = " ".join(self._shared.buffers.store(self._address(pointer), self._reusable(value)))
            self.line(f"{guard}{{ {statements} }}")
        else:
            self.line(f"{guard}{self.texts[pointer]} = {bare(self.texts[value])};")

    def _array_length(self, inst: ir.Inst) -> None:
        self._define(
            inst, self._shared.buffers.length(self._address(inst.args[0]).part(inst.literals[0])), is_pure=True
        )

    def _atomic(self, inst: ir.Inst) -> None:
        op, pointer = inst.op, inst.args[0]
        prefix, place, kind = self._atomic_place(pointer)
        # The values follow the scope and the memory orders. GLSL wants the one to compare with first.
        values = [inst.args[5], inst.args[4]] if op is ops.AtomicCompareExchange else inst.args[3:]
        assert isinstance(inst.type, ir.Scalar)
        if _ATOMIC_KINDS.get(op, kind) == kind:
            text = call(prefix + op.glsl, [place, *(cast(self.texts[value], value.type, kind) for value in values)])
        else:  # GLSL takes the sign from the memory, so the other one needs a loop
            sign, value = _ATOMIC_KINDS[op], self._reusable(values[0])
            text, seen = self.context.name("old"), self.context.name("seen")
            new = f"{kind}({op.glsl.lower()}({sign}({text}), {sign}({bare(value)})))"
            self.line(f"{kind} {text}, {seen} = {prefix}Add({place}, {kind}(0));")
            swap = f"{seen} = {prefix}CompSwap({place}, {text}, {new});"
            self.line(f"do {{ {text} = {seen}; {swap} }} while ({seen} != {text});")
        self._define(inst, self._checked(inst, text if kind == inst.type.kind else f"{inst.type.kind}({text})"))

    def _atomic_place(self, pointer: ir.Value) -> tuple[str, str, str]:
        """The start of the function's name, its first arguments, and the kind of integer that GLSL sees there."""
        type = _pointer(pointer)
        assert isinstance(type.pointee, ir.Scalar)
        if type.storage is Storage.BUFFER:
            return "atomic", self._shared.buffers.word(self._address(pointer)), "uint"
        return "imageAtomic" if type.storage is Storage.IMAGE else "atomic", self.texts[pointer], type.pointee.kind

    def _barrier(self, inst: ir.Inst) -> None:
        order = self._index(inst.args[-1])
        assert isinstance(order, int)
        if self.context.stage != "cs":
            if inst.op is ops.ControlBarrier:
                raise self.context.error("only a compute shader can wait for its group")
            self.context.require(features.IMAGES)
            self.line("memoryBarrier();")
            return
        for memory, statement in _BARRIERS.items():
            if order & memory:
                self.line(statement)
        if inst.op is ops.ControlBarrier:
            self.line("barrier();")

    # Textures

    def _combine(self, inst: ir.Inst) -> None:
        sampler = self._handle(inst.args[1]).resource if inst.op is ops.Combine else None
        self._handles[inst] = Handle(self._handle(inst.args[0]).resource, sampler)

    def _texture(self, inst: ir.Inst) -> None:
        if not inst.op.has_result:
            self.line(self._textures.write(inst, self._handle(inst.args[0])) + ";")
        elif inst in self._uses:
            self._define(inst, self._textures.write(inst, self._handle(inst.args[0])))

    def _texel_pointer(self, inst: ir.Inst) -> None:
        element = self._handle(inst.args[0]).resource
        image = image_of(element.variable)
        args = [self._shared.resources.image(element, reads=True), self._textures.texel_address(image, inst.args[1])]
        self.texts[inst] = ", ".join([*args, *[str(self._index(inst.args[2]))] * image.multisampled])

    # The rest

    def _call(self, inst: ir.Inst) -> None:
        text = call(self.texts[inst.args[0]], [self.texts[arg] for arg in inst.args[1:]])
        if inst in self._uses and not isinstance(inst.type, ir.Void):
            self._define(inst, text)
        else:
            self.line(text + ";")

    def _insert(self, inst: ir.Inst) -> None:
        if inst.op is ops.Insert:
            part, whole = inst.args
            pick = self.context.path(inst.type, inst.literals)
        else:
            whole, part, index = inst.args
            pick = subscript(self.context, inst.type, index, self.texts[index])
        self._define(inst, self.texts[whole])
        self.line(f"{self.texts[inst]}{pick} = {bare(self.texts[part])};")

    def _extract(self, inst: ir.Inst) -> None:
        whole, type = inst.args[0], inst.args[0].type
        if whole in self._handles:
            element = self._handles[whole].resource
            for index in inst.literals:
                assert isinstance(type, ir.Array)
                element, type = element.at(type, index), type.element
            self._handles[inst] = Handle(element, element if isinstance(type, ir.SampledImage) else None)
        elif inst in self._uses:
            self._define(inst, self.texts[whole] + self.context.path(type, inst.literals), is_pure=True)

    def _split(self, inst: ir.Inst) -> None:
        """GLSL gives the second result through a parameter, and an exponent always as a signed integer."""
        context, types = self.context, self.context.module.types
        if feature := features.BY_FUNCTION.get(inst.op.glsl):
            context.require(feature)
        first_type, second_type = inst.type.part(0), inst.type.part(1)
        given = types.numeric(types.i32, first_type.parts or 1) if inst.op is ops.FrexpStruct else first_type
        second = context.name("part")
        self.line(f"{context.type(given)} {second};")
        first = self._temporary(first_type, call(inst.op.glsl, [self.texts[inst.args[0]], second]))
        self._define(inst, context.compose(inst.type, [first, context.compose(second_type, [second])]))

    def _interpolate(self, inst: ir.Inst) -> None:
        """This needs the real input, not the copy that the code sees."""
        pointer, *where = inst.args
        path: tuple[int | str, ...] = ()
        while isinstance(pointer, ir.Inst):
            path = (*map(self._index, pointer.args[1:]), *path)
            pointer = pointer.args[0]
        sources = self._shared.stage.sources
        if (pointer, path) in sources:
            source, component = sources[pointer, path], ""
        elif path and (pointer, path[:-1]) in sources:
            source, component = sources[pointer, path[:-1]], f"[{path[-1]}]"
        else:
            raise self.context.error("only an input from the vertex shader, picked by constants, can be interpolated")
        self.context.require(features.INTERPOLATION)
        args = [str(self._index(each)) if inst.op is ops.InterpolateAtSample else self.texts[each] for each in where]
        self._define(inst, call(inst.op.glsl, [source, *args]) + component)

    def _demote(self, inst: ir.Inst) -> None:
        self.line("discard;")

    _METHODS: ClassVar[dict[ir.Op, Callable[["StatementWriter", ir.Inst], None]]] = {
        **dict.fromkeys(ops.named("Image"), _texture),
        **dict.fromkeys(ops.ATOMICS, _atomic),
        **dict.fromkeys(ops.named("InterpolateAt"), _interpolate),
        **dict.fromkeys([ops.Combine, ops.Uncombine], _combine),
        **dict.fromkeys([ops.ControlBarrier, ops.MemoryBarrier], _barrier),
        **dict.fromkeys([ops.Insert, ops.InsertDynamic], _insert),
        **dict.fromkeys([ops.ModfStruct, ops.FrexpStruct], _split),
        ops.Access: _access,
        ops.ArrayLength: _array_length,
        ops.Call: _call,
        ops.Demote: _demote,
        ops.Extract: _extract,
        ops.Load: _load,
        ops.Store: _store,
        ops.TexelPointer: _texel_pointer,
    }


def _pointer(value: ir.Value) -> ir.Pointer:
    assert isinstance(value.type, ir.Pointer)
    return value.type
