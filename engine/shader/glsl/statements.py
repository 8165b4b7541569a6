"""Writes the instructions of one function, other than its control flow."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from engine.shader import ir
from engine.shader.errors import Position
from engine.shader.glsl import features
from engine.shader.glsl.buffers import Address, Buffers
from engine.shader.glsl.expressions import expression, is_splat, subscript
from engine.shader.glsl.resources import Element, Resources, image_of
from engine.shader.glsl.spelling import Spelling, bare, call, cast
from engine.shader.glsl.stages import StageInterface
from engine.shader.glsl.textures import Handle, Textures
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

    spelling: Spelling
    stage: StageInterface
    resources: Resources
    buffers: Buffers
    names: dict[ir.Value, str]  # of functions and global variables


def count_uses(function: ir.Function) -> Counter[ir.Value]:
    """How often each value is used. A use in another block counts double, as that rules out inlining too."""
    uses: Counter[ir.Value] = Counter()
    for block in ir.blocks_in(function.body):
        own = set(block.insts)
        args = list(block.exit.args)
        for inst in block.insts:
            if inst.op is ops.Access:  # a pointer is written out at each of its own uses
                args += inst.args * 2
            elif (inst.op is ops.Shuffle and inst.args[0] is inst.args[1]) or (
                inst.op is ops.Compose and is_splat(inst)
            ):
                args.append(inst.args[0])
            else:
                args += inst.args
        uses.update(args)
        uses.update([arg for arg in args if arg not in own])
    return uses


def _is_name(text: str) -> bool:
    """A variable or a part of one costs nothing to repeat."""
    return text.replace(".", "").isidentifier()


class _Texts(dict[ir.Value, str]):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared.names)
        self._spelling = shared.spelling

    def __missing__(self, value: ir.Value) -> str:
        if not isinstance(value, ir.Constant):
            raise self._spelling.error(f"GLSL cannot use {value.type} as a value")
        self[value] = self._spelling.constant(value)
        return self[value]


class StatementWriter:
    """Every value gets a text: an expression if it is pure and has one use, in its own block; else a temporary."""

    def __init__(self, shared: Shared, function: ir.Function) -> None:
        self.spelling = shared.spelling
        self.lines: list[Line] = []
        self.indent = ""
        self.texts = _Texts(shared)
        self._shared = shared
        self._uses = count_uses(function)
        self._textures = Textures(shared.spelling, shared.resources, self.texts.__getitem__)
        self._addresses: dict[ir.Value, Address] = {}
        self._handles: dict[ir.Value, Handle] = {}

    def line(self, text: str) -> None:
        self.lines.append((self.indent + text, self.spelling.position))

    def write(self, inst: ir.Inst) -> None:
        if method := _METHODS.get(inst.op):
            method(self, inst)
        elif inst in self._uses:
            texts = self.texts
            self._define(
                inst, expression(self.spelling, inst, [texts[arg] for arg in inst.args]), inst.op.effect == "pure"
            )

    def _define(self, inst: ir.Inst, text: str, is_pure: bool, hint: str = "") -> None:
        if (
            is_pure
            and not inst.precise
            and ((self._uses[inst] < 2 and len(text) < _LONGEST_EXPRESSION) or _is_name(text))
        ):
            self.texts[inst] = text
        else:
            self.texts[inst] = self._temporary(inst.type, text, inst.name or hint, inst.precise)

    def _temporary(self, type: ir.Type, text: str, hint: str = "", precise: bool = False) -> str:
        if precise:
            self.spelling.require(features.PRECISE)
        name = self.spelling.name(hint)
        self.line(f"{'precise ' * precise}{self.spelling.type(type)} {name} = {bare(text)};")
        return name

    def _held(self, value: ir.Value) -> str:
        """A text that may be repeated."""
        text = self.texts[value]
        return text if _is_name(text) or isinstance(value, ir.Constant) else self._temporary(value.type, text)

    # Memory

    def _address(self, pointer: ir.Value) -> Address:
        if isinstance(pointer, ir.Variable):
            return Address(Element(pointer), pointer.type.pointee)
        if pointer not in self._addresses:
            raise self.spelling.error(f"GLSL cannot pass {pointer.type} around")
        return self._addresses[pointer]

    def _handle(self, value: ir.Value) -> Handle:
        if isinstance(value, ir.Variable) and value.type.storage is Storage.HANDLE:
            return Handle(Element(value))
        if value not in self._handles:
            raise self.spelling.error("it is not clear which texture or sampler this is; do not choose one at run time")
        return self._handles[value]

    def _index(self, value: ir.Value) -> int | str:
        if isinstance(value, ir.Constant):
            return self.spelling.module.constants.components(value)[0].bits
        return cast(self.texts[value], value.type, "int")

    def _access(self, inst: ir.Inst) -> None:
        base, *indices = inst.args
        type, storage = _pointer(base).pointee, _pointer(base).storage
        if storage in _IN_BUFFERS:
            address = self._address(base)
            for index in indices:
                address = address.part(self._index(index))
            self._addresses[inst] = address
        elif storage is Storage.HANDLE:
            element = self._handle(base).resource
            for index in indices:
                assert isinstance(type, ir.Array)
                element, type = element.at(type, self._index(index)), type.element
            self._handles[inst] = Handle(element)
        else:
            text = self.texts[base]
            for index in indices:
                text += subscript(self.spelling, type, index, self.texts[index])
                type = type.part(index.bits if isinstance(index, ir.Literal) else 0)
            self.texts[inst] = text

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
            self._define(inst, self._shared.buffers.load(address), False, address.name)
        else:
            self._define(inst, self.texts[pointer], storage in READ_ONLY)

    def _store(self, inst: ir.Inst) -> None:
        pointer, value = inst.args
        if isinstance(value, ir.Inst) and not _is_name(self.texts[value]):  # most of the line is the value's
            self.spelling.position = value.position or inst.position
        if _pointer(pointer).storage is Storage.BUFFER:
            for statement in self._shared.buffers.store(self._address(pointer), self._held(value)):
                self.line(statement)
        else:
            self.line(f"{self.texts[pointer]} = {bare(self.texts[value])};")

    def _array_length(self, inst: ir.Inst) -> None:
        self._define(inst, self._shared.buffers.length(self._address(inst.args[0]).part(inst.literals[0])), True)

    def _atomic(self, inst: ir.Inst) -> None:
        op, pointer = inst.op, inst.args[0]
        prefix, place, kind = self._atomic_place(pointer)
        values = inst.args[:3:-1] if op is ops.AtomicCompareExchange else inst.args[3:]
        assert isinstance(inst.type, ir.Scalar)
        if _ATOMIC_KINDS.get(op, kind) == kind:
            text = call(prefix + op.glsl, [place, *(cast(self.texts[value], value.type, kind) for value in values)])
        else:  # GLSL takes the sign from the memory, so the other one needs a loop
            sign, value = _ATOMIC_KINDS[op], self._held(values[0])
            text, seen = self.spelling.name("old"), self.spelling.name("seen")
            new = f"{kind}({op.glsl.lower()}({sign}({text}), {sign}({bare(value)})))"
            self.line(f"{kind} {text}, {seen} = {prefix}Add({place}, {kind}(0));")
            swap = f"{seen} = {prefix}CompSwap({place}, {text}, {new});"
            self.line(f"do {{ {text} = {seen}; {swap} }} while ({seen} != {text});")
        self._define(inst, text if kind == inst.type.kind else f"{inst.type.kind}({text})", False)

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
        if self.spelling.stage != "cs":
            if inst.op is ops.ControlBarrier:
                raise self.spelling.error("only a compute shader can wait for its group")
            self.spelling.require(features.IMAGES)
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
            self._define(inst, self._textures.write(inst, self._handle(inst.args[0])), False)

    def _texel_pointer(self, inst: ir.Inst) -> None:
        element = self._handle(inst.args[0]).resource
        image = image_of(element.variable)
        args = [self._shared.resources.image(element, reads=True), self._textures.texel_address(image, inst.args[1])]
        self.texts[inst] = ", ".join([*args, *[str(self._index(inst.args[2]))] * image.multisampled])

    # The rest

    def _call(self, inst: ir.Inst) -> None:
        text = call(self.texts[inst.args[0]], [self.texts[arg] for arg in inst.args[1:]])
        if inst in self._uses and not isinstance(inst.type, ir.Void):
            self._define(inst, text, False)
        else:
            self.line(text + ";")

    def _insert(self, inst: ir.Inst) -> None:
        if inst.op is ops.Insert:
            part, whole = inst.args
            pick = self.spelling.path(inst.type, inst.literals)
        else:
            whole, part, index = inst.args
            pick = subscript(self.spelling, inst.type, index, self.texts[index])
        self._define(inst, self.texts[whole], False)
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
            self._define(inst, self.texts[whole] + self.spelling.path(type, inst.literals), True)

    def _split(self, inst: ir.Inst) -> None:
        spelling, type, second = self.spelling, inst.type, self.spelling.name("part")
        kind = "int" if inst.op is ops.FrexpStruct else "float"
        if feature := features.BY_FUNCTION.get(inst.op.glsl):
            spelling.require(feature)
        stored = type.part(1)
        assert isinstance(stored, ir.Numeric)
        natural = (
            spelling.module.types.numeric(spelling.module.types.i32, stored.count) if kind == "int" else type.part(0)
        )
        self.line(f"{spelling.type(natural)} {second};")
        first = self._temporary(type.part(0), call(inst.op.glsl, [self.texts[inst.args[0]], second]))
        self._define(inst, spelling.compose(type, [first, spelling.compose(stored, [second])]), False)

    def _interpolate(self, inst: ir.Inst) -> None:
        pointer = inst.args[0]
        indices: list[ir.Value] = []
        while isinstance(pointer, ir.Inst):
            indices[:0] = pointer.args[1:]
            pointer = pointer.args[0]
        path = tuple(map(self._index, indices))
        for (variable, start), source in self._shared.stage.sources.items():
            if variable is pointer and path[: len(start)] == start:
                self.spelling.require(features.INTERPOLATION)
                where = [
                    self.texts[x] if inst.op is ops.InterpolateAtOffset else str(self._index(x)) for x in inst.args[1:]
                ]
                text = call("i" + inst.op.name[1:], [source, *where])
                self._define(inst, text + "".join(f"[{index}]" for index in path[len(start) :]), False)
                return
        raise self.spelling.error("only an input from the vertex shader, picked by constants, can be interpolated")

    def _demote(self, inst: ir.Inst) -> None:
        self.line("discard;")


def _pointer(value: ir.Value) -> ir.Pointer:
    assert isinstance(value.type, ir.Pointer)
    return value.type


def _named(*prefixes: str) -> list[ir.Op]:
    return [op for op in ops.BY_OPCODE.values() if op.name.startswith(prefixes)]


_METHODS: dict[ir.Op, Callable[[StatementWriter, ir.Inst], None]] = {
    **dict.fromkeys(_named("Image"), StatementWriter._texture),
    **dict.fromkeys(_named("Atomic"), StatementWriter._atomic),
    **dict.fromkeys(_named("InterpolateAt"), StatementWriter._interpolate),
    **dict.fromkeys([ops.Combine, ops.Uncombine], StatementWriter._combine),
    **dict.fromkeys([ops.ControlBarrier, ops.MemoryBarrier], StatementWriter._barrier),
    **dict.fromkeys([ops.Insert, ops.InsertDynamic], StatementWriter._insert),
    **dict.fromkeys([ops.ModfStruct, ops.FrexpStruct], StatementWriter._split),
    ops.Access: StatementWriter._access,
    ops.ArrayLength: StatementWriter._array_length,
    ops.Call: StatementWriter._call,
    ops.Demote: StatementWriter._demote,
    ops.Extract: StatementWriter._extract,
    ops.Load: StatementWriter._load,
    ops.Store: StatementWriter._store,
    ops.TexelPointer: StatementWriter._texel_pointer,
}
