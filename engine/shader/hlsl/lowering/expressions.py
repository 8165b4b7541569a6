"""Lowers expressions, each to a value or to a place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from engine.shader import ir
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.builtin import Passing
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering import resources
from engine.shader.hlsl.lowering.call_site import CallSite
from engine.shader.hlsl.lowering.operators import BINARY, UNARY
from engine.shader.hlsl.lowering.places import Bits, ComponentList, Converted, Place, temporary, with_bits
from engine.shader.hlsl.lowering.values import Emitter, Handle, Value, ir_value
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.types import Array, Form, Numeric, Object
from engine.shader.ir.module import STAGE_NAMES


class ExpressionLowering(ABC):
    def __init__(self, stage: ir.Stage, at: Token) -> None:
        self.b = Emitter(stage, at)
        self.unrolling = 0
        self._places: dict[type, Callable[[Any], Place]] = {
            tree.Reference: lambda node: self.variable(node.variable),
            tree.Field: lambda node: self.place(node.base).field(node.index, node.type),
            tree.Bits: lambda node: Bits(self.b, node.type, self.place(node.base), node.bitfield),
            tree.Element: self._element,
            tree.Texel: self._texel,
            tree.Swizzle: lambda node: self.place(node.base).pick(node.components, node.type),
        }
        self._values: dict[type, Callable[[Any], Value]] = {
            **dict.fromkeys(self._places, lambda node: self.place(node).load()),
            **dict.fromkeys([tree.Text, tree.Null, tree.Shader], lambda node: Handle(None)),
            tree.Word: self._word,
            tree.Constant: lambda node: self.b.constants.scalar(self.b.scalar(node.type.base), node.value),
            tree.Cast: lambda node: self.b.cast(self.value(node.operand), node.operand.type, node.type),
            tree.Compose: self._compose,
            tree.Unary: self._unary,
            tree.Binary: self._binary,
            tree.Select: self._select,
            tree.Branch: self._short_circuit,
            tree.Assign: self._assign,
            tree.Sequence: lambda node: [self.value(part) for part in node.parts][-1],
            tree.Call: self.call,
            tree.BuiltinCall: self._builtin,
        }

    @abstractmethod
    def variable(self, variable: tree.Variable) -> Place: ...

    @abstractmethod
    def call(self, node: tree.Call) -> Value: ...

    @abstractmethod
    def input(self, node: tree.Expression) -> Place:
        """Find the input of the pixel shader that `node` names."""

    def value(self, node: tree.Expression) -> Value:
        return self._values[type(node)](node)

    def ir_value(self, node: tree.Expression) -> ir.Value:
        return ir_value(self._values[type(node)](node))

    def place(self, node: tree.Expression) -> Place:
        lower = self._places.get(type(node))
        return lower(node) if lower else temporary(self.b, node.type, self.value(node))

    def output(self, node: tree.Expression) -> Place:
        """The place of something that is assigned to."""
        if isinstance(node, tree.Compose):
            scalar, parts = types.components(node.type)[0], [*map(self.output, node.parts)]
            return ComponentList(
                self.b, node.type, [part.pick([at], scalar) for part in parts for at in range(part.type.count)]
            )
        if isinstance(node, tree.Cast):
            return Converted(self.b, node.type, self.output(node.operand))
        return self.place(node)

    def _handle(self, node: tree.Expression) -> Handle:
        handle = self.value(node)
        assert isinstance(handle, Handle)
        return handle

    def _word(self, node: tree.Word) -> Value:
        raise SourceError(node.at, f"unknown name {node.at!r}")

    def _element(self, node: tree.Element) -> Place:
        whole = node.base.type
        if isinstance(whole, Object):
            return resources.contents(
                self.b, self._handle(node.base), self.ir_value(node.index) if node.index else None
            )
        assert node.index
        index, base = self.ir_value(node.index), self.place(node.base)  # in the order of Microsoft's compiler
        length = whole.length if isinstance(whole, Array) else whole.count // node.type.count
        if isinstance(index, ir.Literal) and length and index.bits >= length:
            if not self.unrolling:  # where a pass that never runs may reach past the end
                raise SourceError(node.index.at, f"index {index.value} is outside '{whole}'")
            index = self.b.constants.i32(length - 1)
        self.b.at = node.at
        return base.element(index, node.type)

    def _texel(self, node: tree.Texel) -> Place:
        handle, layer = self._handle(node.base), self.ir_value(node.layer) if node.layer else None
        return resources.Texel(self.b, node.type, handle, self.ir_value(node.coordinates), layer)

    def _compose(self, node: tree.Compose) -> Value:
        b, type = self.b, node.type
        if type is types.VOID:
            raise SourceError(node.at, "expected a value, but found a list")
        values = [(self.value(part), part.type) for part in node.parts]
        if isinstance(type, Numeric) and all(_is_piece(part.type, type) for part in node.parts):
            return b.compose(b.ir_type(type), [b.convert(ir_value(value), b.scalar(type.base)) for value, _ in values])
        if not isinstance(type, Numeric) and [part.type for part in node.parts] == types.parts(type) != []:
            return b.join(type, [value for value, _ in values])
        components = [component for pair in values for component in b.flatten(*pair)]
        return b.assemble(
            type, iter(components) if len(components) == type.count else self._packed(type, iter(components))
        )

    def _packed(self, type: types.Type, given: Iterator[Value]) -> Iterator[Value]:
        """The components of `type`, from a list that has a value for each bitfield."""
        if not isinstance(type, Array | types.Struct):
            yield from islice(given, type.count)
        for index, part in enumerate(types.parts(type)):
            if not (isinstance(type, types.Struct) and index in type.bitfields):
                yield from self._packed(part, given)
                continue
            word: ir.Value = self.b.constants.u32(0)
            for bitfield in type.bitfields[index]:
                word = with_bits(self.b, word, bitfield, ir_value(next(given)))
            yield word

    def _unary(self, node: tree.Unary) -> Value:
        return self.b.by_rows(node.type, partial(UNARY[node.operator], self.b), self.ir_value(node.operand))

    def _binary(self, node: tree.Binary) -> Value:
        left, right = self.ir_value(node.left), self.ir_value(node.right)
        return self.b.by_rows(node.type, partial(BINARY[node.operator], self.b), left, right)

    def _select(self, node: tree.Select) -> Value:
        """Both sides are always evaluated."""
        condition, if_true, if_false = (
            self.ir_value(node.condition),
            self.value(node.if_true),
            self.value(node.if_false),
        )
        if isinstance(condition, ir.Literal):
            return if_true if condition.value else if_false
        if not node.type.count:
            return if_true
        if isinstance(if_true, ir.Value) and isinstance(if_false, ir.Value):
            self.b.charge(node.type.count)
            return self.b.by_rows(node.type, self.b.select, condition, if_true, if_false)
        if if_true != if_false:
            raise SourceError(node.at, f"which '{node.type}' this is would be decided at run time; use 'if' instead")
        return if_true

    def _short_circuit(self, node: tree.Branch) -> Value:
        b, condition = self.b, self.ir_value(node.condition)
        if isinstance(condition, ir.Literal):
            return self.value(node.if_true if condition.value else node.if_false)
        result = None if node.type is types.VOID else b.local(b.ir_type(node.type))
        for block, side in zip(b.if_(condition).blocks, (node.if_true, node.if_false), strict=True):
            with b.inside(block):
                value = self.value(side)
                if result:
                    b.store(result, ir_value(value))
        return b.load(result) if result else ()

    def _assign(self, node: tree.Assign) -> Value:
        b = self.b
        value, target = self.value(node.value), self.output(node.target)
        b.at, old = node.at, value
        if node.operator:
            old, working = target.load(), node.value.type
            left = ir_value(b.cast(old, node.type, working))
            result = b.by_rows(working, partial(BINARY[node.operator], b), left, ir_value(value))
            value = b.cast(result, working, node.type)
        target.store(value)
        return old if node.gives_old else value

    def _builtin(self, node: tree.BuiltinCall) -> Value:
        builtin, site = node.builtin, CallSite(self.b, node.type, node.generic)
        if builtin.pixels_only and self.b.stage != "ps":
            remedy = f"; {builtin.remedy}" if builtin.remedy else ""
            stage = STAGE_NAMES[self.b.stage]
            raise SourceError(
                node.at, f"{node.at!r} works only in a pixel shader, and this is a {stage} shader{remedy}"
            )
        for name, argument in node.arguments.items():
            passing = builtin.passings.get(name, Passing.IN)
            if passing is Passing.IN:
                site.values[name] = self.value(argument)
            else:
                site.places[name] = self.input(argument) if passing is Passing.INPUT else self.output(argument)
            site.given[name] = argument.type
        self.b.at = node.at
        assert callable(builtin.emit)
        result: Value | None = builtin.emit(site)
        return result or ()


def _is_piece(part: types.Type, whole: Numeric) -> bool:
    """Whether the IR takes `part` as it is: a vector takes any scalars and vectors, and a matrix its rows."""
    if not isinstance(part, Numeric) or part.is_grid:
        return False
    return not whole.is_grid or (part.form is Form.VECTOR and part.count == whole.columns)
