"""Evaluates constant expressions by lowering them, so that the IR's folding is the only arithmetic."""

from collections.abc import Iterator, Mapping

from engine.shader import ir
from engine.shader.effect import Data
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering.functions import Lowering
from engine.shader.hlsl.lowering.places import Place, RValue, temporary
from engine.shader.hlsl.lowering.values import Value
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Form, Numeric, Struct, Type


class _NotConstantError(SourceError):
    pass


class Evaluator(Lowering):
    """With `uniforms`, each uniform counts as a constant too: the number given there, or else its default."""

    def __init__(self, at: Token, uniforms: Mapping[tree.Variable, int] | None = None) -> None:
        super().__init__("ps", at)
        self._uniforms = uniforms
        self.uniforms_read: dict[tree.Variable, None] = {}

    def integer(self, node: tree.Expression, what: str) -> int:
        try:
            (number,) = self.b.constants.components(self._constant(node))
        except _NotConstantError as error:
            raise SourceError(node.at, f"{what} must be a constant{error.message}") from None
        return int(self.b.constants.components(self._folded(self.b.convert(number, self.b.types.i32)))[0].value)

    def data(self, node: tree.Expression) -> Data:
        """The value as plain Python, or None if it is not a constant."""
        while isinstance(node, tree.Cast) and node.type is types.STRING:
            node = node.operand
        if isinstance(node, tree.Text):
            return node.value
        if isinstance(node, tree.Reference) and node.type is types.STRING and node.variable.initialiser:
            return self.data(node.variable.initialiser)
        if node.type is types.VOID:
            return None
        self.b.charge(node.type.count, node.at)
        try:
            literals = self.b.constants.components(self._constant(node)) if node.type.count else []
        except _NotConstantError:
            return None
        return _shaped(node.type, (literal.value for literal in literals))

    def _constant(self, node: tree.Expression) -> ir.Constant:
        self.b.at = node.at
        return self._folded(self.value(node))

    def _folded(self, value: Value) -> ir.Constant:
        if not isinstance(value, ir.Constant):
            raise _NotConstantError(self.b.at, "")
        return value

    def variable(self, variable: tree.Variable) -> Place:
        if variable.storage is Storage.UNIFORM:
            return self.uniform(variable)
        if variable in self.bound:
            return self.bound[variable]
        if variable.storage not in (Storage.LOCAL, Storage.STATIC):
            raise _NotConstantError(self.b.at, f", but '{variable.name}' is not known until the shader runs")
        if "const" not in variable.modifiers and self._uniforms is None:
            raise _NotConstantError(self.b.at, f", but '{variable.name}' is a variable; declare it const")
        return super().variable(variable)

    def uniform(self, variable: tree.Variable) -> Place:
        b, type = self.b, variable.type
        if self._uniforms is None:
            raise _NotConstantError(
                b.at,
                f", but '{variable.name}' is a uniform; declare it '{'' if types.in_glsl.get() else 'static '}const'",
            )
        self.uniforms_read[variable] = None
        if variable in self._uniforms:
            return RValue(b, type, self._folded(b.cast(b.constants.i32(self._uniforms[variable]), types.INT, type)))
        return temporary(b, type, self.value(variable.initialiser) if variable.initialiser else b.zero(type))

    def invoke(self, function: tree.Function, arguments: dict[tree.Variable, Place]) -> Value:
        raise _NotConstantError(self.b.at, f", but it calls '{function.name}'")

    def _assign(self, node: tree.Assign) -> Value:
        raise _NotConstantError(node.at, ", but it assigns to a variable")


def _shaped(type: Type, numbers: Iterator[bool | int | float]) -> Data:
    if isinstance(type, Array):
        return [_shaped(type.element, numbers) for _ in range(type.length if type.count else 0)]
    if isinstance(type, Struct):
        return {member.name: _shaped(member.type, numbers) for member in type.fields if member.type.count}
    assert isinstance(type, Numeric)
    rows = [[next(numbers) for _ in range(type.columns)] for _ in range(type.rows)]
    return {Form.SCALAR: rows[0][0], Form.VECTOR: rows[0], Form.MATRIX: rows}[type.form]
