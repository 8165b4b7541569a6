"""Appends code to a function. An operation on constants gives a constant, and adds no code."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from engine.shader.errors import Position
from engine.shader.ir import ops, rules
from engine.shader.ir.code import Block, Construct, Exit, Function, If, Inst, Jump, Loop, Switch
from engine.shader.ir.enums import ImageOperand, Memory, Scope
from engine.shader.ir.module import Module
from engine.shader.ir.ops import Op
from engine.shader.ir.types import Numeric, Pointer, Scalar, Type, Vector
from engine.shader.ir.values import Constant, Parameter, Value, Variable


class Builder:
    """Adds to the end of `block`. Each instruction gets the current `position` and `precise`.

    With no function it only evaluates: what is not a `Constant` afterwards is thrown away.
    """

    def __init__(self, module: Module, function: Function | None = None) -> None:
        self.module = module
        self.types = module.types
        self.constants = module.constants
        self.function = function or Function("", module.types.void, Block(Exit("return")))
        self.block = self.function.body
        self.position: Position | None = None
        self.precise = False
        self.operations = 0  # so far, with those that were folded

    def op(self, op: Op, *args: Value, type: Type | None = None, literals: tuple[int, ...] = ()) -> Value:
        """Any operation. State its `type` only where the operands do not settle it."""
        self.operations += 1
        if type is None:
            if op.signature:
                type = rules.natural_result(self.types, op.signature, [arg.type for arg in args])
            else:
                type = op.rule(self.types, None, args, literals)
        if op.fold and args and isinstance(args[0], Constant):
            constants = [arg for arg in args if isinstance(arg, Constant)]
            if len(constants) == len(args) and (folded := self.constants.expression(op, type, constants, literals)):
                return folded
        inst = Inst(op, type, [*args], literals, self.position)
        inst.precise = self.precise
        self.block.insts.append(inst)
        return inst

    # Memory

    def local(self, type: Type, name: str = "") -> Variable:
        """A variable of the function. Inside a loop it keeps its value from one pass to the next."""
        self.function.locals.append(Variable(self.types.pointer(type), name))
        return self.function.locals[-1]

    def load(self, pointer: Value) -> Value:
        assert isinstance(pointer.type, Pointer)
        return self.op(ops.Load, pointer, type=pointer.type.pointee)

    def store(self, pointer: Value, value: Value) -> None:
        self.op(ops.Store, pointer, value, type=self.types.void)

    def access(self, pointer: Value, *indices: Value | int) -> Value:
        """A pointer to a part of what `pointer` points to."""
        path = [self.constants.i32(index) if isinstance(index, int) else index for index in indices]
        return self.op(ops.Access, pointer, *path) if path else pointer

    def atomic(self, op: Op, pointer: Value, *values: Value) -> Value:
        """Gives the old value. AtomicCompareExchange takes the new value, then the one to compare with."""
        orders = [self.constants.u32(0)] * (2 if op is ops.AtomicCompareExchange else 1)
        return self.op(op, pointer, self.constants.u32(Scope.DEVICE), *orders, *values)

    def barrier(self, memory: Memory, wait_for_group: bool) -> None:
        scope = self.constants.u32(Scope.WORKGROUP if memory == Memory.WORKGROUP else Scope.DEVICE)
        order = self.constants.u32(memory | Memory.ACQUIRE_RELEASE)
        if wait_for_group:
            self.op(ops.ControlBarrier, self.constants.u32(Scope.WORKGROUP), scope, order)
        else:
            self.op(ops.MemoryBarrier, scope, order)

    # Composites

    def compose(self, type: Type, parts: Sequence[Value]) -> Value:
        """A composite from all its parts. A vector's may be vectors too."""
        if len(parts) == 1 and parts[0].type is type:
            return parts[0]
        return self.op(ops.Compose, *parts, type=type) if parts else self.constants.zero(type)

    def extract(self, composite: Value, *path: int) -> Value:
        return self.op(ops.Extract, composite, literals=path)

    def insert(self, composite: Value, part: Value, *path: int) -> Value:
        return self.op(ops.Insert, part, composite, type=composite.type, literals=path)

    def parts(self, composite: Value) -> list[Value]:
        return [self.extract(composite, index) for index in range(composite.type.parts)]

    def splat(self, scalar: Value, count: int) -> Value:
        assert isinstance(scalar.type, Scalar)
        return self.compose(self.types.numeric(scalar.type, count), [scalar] * count)

    def swizzle(self, value: Value, picks: Sequence[int]) -> Value:
        """Any components of a scalar or vector."""
        if not isinstance(value.type, Vector):
            return self.splat(value, len(picks))
        if len(picks) == 1:
            return self.extract(value, picks[0])
        if list(picks) == list(range(value.type.count)):
            return value
        type = self.types.vector(value.type.scalar, len(picks))
        return self.op(ops.Shuffle, value, value, type=type, literals=tuple(picks))

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        """Choose by a condition for each component, or by one for values of any type."""
        type = if_true.type
        if not isinstance(type, Numeric):
            pairs = zip(self.parts(if_true), self.parts(if_false), strict=True)
            return self.compose(type, [self.select(condition, *pair) for pair in pairs])
        if isinstance(condition.type, Scalar):
            condition = self.splat(condition, type.count)
        return self.op(ops.Select, condition, if_true, if_false, type=type)

    # Conversions

    def convert(self, value: Value, scalar: Scalar) -> Value:
        """Convert each component of a scalar or vector, as a cast in HLSL does."""
        source = value.type
        assert isinstance(source, Numeric)
        type, kind = self.types.numeric(scalar, source.count), source.scalar.kind
        if type is source:
            return value
        if scalar.kind == "bool":
            differs = ops.FUnordNotEqual if kind == "float" else ops.INotEqual
            return self.op(differs, value, self.constants.zero(source), type=type)
        if kind == "bool":
            return self.select(value, self.constants.splat(type, 1), self.constants.zero(type))
        if kind == "float":
            return self.op({"float": ops.FConvert, "int": ops.FToS, "uint": ops.FToU}[scalar.kind], value, type=type)
        if scalar.kind == "float":
            return self.op(ops.SToF if kind == "int" else ops.UToF, value, type=type)
        if isinstance(value, Constant):  # a bitcast may not be specialised, but a sum may
            return self.op(ops.IAdd, value, self.constants.zero(source), type=type)
        return self.op(ops.Bitcast, value, type=type)

    def bitcast(self, value: Value, type: Type) -> Value:
        return value if value.type is type else self.op(ops.Bitcast, value, type=type)

    def relayout(self, value: Value, type: Type) -> Value:
        """Copy between types that differ only in layout, or in holding a uint where the other has a bool."""
        if value.type is type:
            return value
        if isinstance(type, Numeric):
            return self.convert(value, type.scalar)
        return self.compose(type, [self.relayout(part, type.part(at)) for at, part in enumerate(self.parts(value))])

    # Images

    def image(
        self,
        op: Op,
        *args: Value,
        bias: Value | None = None,
        lod: Value | None = None,
        grad: tuple[Value, Value] | None = None,
        offset: Value | None = None,
        offsets: Value | None = None,
        sample: Value | None = None,
        min_lod: Value | None = None,
    ) -> Value:
        """Sample, fetch, gather, read or write: the image, the coordinate, then any reference, component or texel."""
        dx, dy = grad or (None, None)
        optional = [
            (ImageOperand.BIAS, bias),
            (ImageOperand.LOD, lod),
            (ImageOperand.GRAD, dx),
            (ImageOperand.GRAD, dy),
            (ImageOperand.CONST_OFFSET if isinstance(offset, Constant) else ImageOperand.OFFSET, offset),
            (ImageOperand.CONST_OFFSETS, offsets),
            (ImageOperand.SAMPLE, sample),
            (ImageOperand.MIN_LOD, min_lod),
        ]
        mask = sum({flag.value for flag, value in optional if value})
        return self.op(op, *args, *(value for _, value in optional if value), literals=(mask,) if mask else ())

    # Control flow

    def call(self, function: Function, args: Sequence[Value]) -> Value:
        """A pointer that is passed must be a whole variable, not a part of one."""
        return self.op(ops.Call, function, *args, type=function.type)

    def if_(self, condition: Value) -> If:
        branch = If(self.types.void, condition, self.position)
        self.block.insts.append(branch)
        return branch

    def loop(self) -> Loop:
        loop = Loop(self.types.void, self.position)
        self.block.insts.append(loop)
        return loop

    def switch(self, selector: Value) -> Switch:
        """Fill it with `add_case`, and give it a default, even an empty one."""
        switch = Switch(self.types.void, selector, self.position)
        self.block.insts.append(switch)
        return switch

    def result(self, construct: Construct, type: Type) -> Value:
        """Give a construct one more result, which each exit that leaves it must then carry."""
        construct.results.append(Parameter(type))
        return construct.results[-1]

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """Fill a block of a construct. Unless told otherwise, it ends as it would in C, but a case breaks."""
        outer, self.block = self.block, block
        try:
            yield
        finally:
            self.block = outer

    def exit(self, jump: Jump, target: Construct | None = None, *args: Value) -> None:
        """End the block. Whatever is added after this can never run, and is dropped."""
        self.block.exit = Exit(jump, target, args, self.position)
        self.block = Block(Exit("unreachable"))

    def leave(self, construct: Construct, *results: Value) -> None:
        self.exit("leave", construct, *results)

    def leave_unless(self, condition: Value, loop: Loop) -> None:
        """The test of a `for` or `while` loop."""
        self.if_(condition).otherwise.exit = Exit("leave", loop, (), self.position)

    def return_(self, *value: Value) -> None:
        self.exit("return", None, *value)

    def discard(self) -> None:
        self.exit("discard")

    def do_while(self) -> tuple[Loop, Variable]:
        """A loop that is tested at its end: its continuing block stores in the variable whether to go round again."""
        again = self.local(self.types.boolean, "again")
        self.store(again, self.constants.boolean(True))
        loop = self.loop()
        with self.inside(loop.body):
            self.leave_unless(self.load(again), loop)
        return loop, again
