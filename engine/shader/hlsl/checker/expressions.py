"""Checks expressions other than calls."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from engine.shader.hlsl import conversions, literals, syntax, tree, types
from engine.shader.hlsl.checker import operators
from engine.shader.hlsl.checker.assignment import AssignmentChecker
from engine.shader.hlsl.checker.scope import Invalid, Member, Overloads
from engine.shader.hlsl.checker.typenames import TYPE_MODIFIERS, TypeChecker
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.library import catalogue
from engine.shader.hlsl.report import FollowOnError, Report, SourceError, did_you_mean, note
from engine.shader.hlsl.types import Numeric, Object, Role, Struct, Type


class ExpressionChecker(TypeChecker):
    def __init__(self, unit: syntax.Unit, report: Report, is_effect: bool) -> None:
        super().__init__(unit, report)
        self.targets = AssignmentChecker(report, is_effect)
        self.function: tree.Function | None = None
        self.loops = 0
        self.shaders = 0  # that the effect compiles
        self.in_state_block = False
        self.constants_wanted = 0  # counts the indices of objects and the offsets of samples, which loops may compute
        self._by_node: dict[type, Callable[[Any], tree.Expression]] = {
            syntax.Literal: self._literal,
            syntax.String: lambda node: tree.Text(node.at, types.STRING, node.value),
            syntax.Name: self._name,
            syntax.Unary: self._unary,
            syntax.Increment: self._increment,
            syntax.Binary: self._binary,
            syntax.Comma: self._comma,
            syntax.Assignment: self._assignment,
            syntax.Conditional: self._conditional,
            syntax.Cast: self._cast,
            syntax.SizeOf: self._size_of,
            syntax.Constructor: self._constructor,
            syntax.Member: self._member,
            syntax.Index: self._index,
            syntax.Braces: self._braces,
            syntax.Call: self.call,
            syntax.MethodCall: self.method_call,
            syntax.Compile: self.compile,
            syntax.Assembly: lambda node: tree.Shader(node.at, types.SHADER),
        }

    @abstractmethod
    def call(self, node: syntax.Call) -> tree.Expression: ...

    @abstractmethod
    def method_call(self, node: syntax.MethodCall) -> tree.Expression: ...

    @abstractmethod
    def compile(self, node: syntax.Compile) -> tree.Expression: ...

    def expression(self, node: syntax.Expression) -> tree.Expression:
        checked = self._by_node[type(node)](node)
        if self.report.observer:
            self.report.observer(node.at, checked, self.scope)
        return checked

    def coerced(self, node: syntax.Expression, type: Type) -> tree.Expression:
        return operators.coerce(self.expression(node), type, self.report)

    def list_items(self, node: syntax.Expression) -> list[tree.Expression]:
        """Inner braces mean nothing in an initialiser list."""
        if isinstance(node, syntax.Braces):
            return [part for item in node.items for part in self.list_items(item)]
        return [self.expression(node)]

    def this(self, at: Token) -> tree.Expression:
        if not (self.function and self.function.this):
            raise SourceError(at, f"{at!r} needs an object, but this is not inside one of its methods")
        return tree.Reference(at, self.function.this.type, self.function.this)

    def _literal(self, node: syntax.Literal) -> tree.Expression:
        at = node.at
        if at.kind is Kind.CHARACTER:
            return tree.Constant(at, types.INT, ord(literals.string(at)[0]))
        if at.kind is Kind.NAME:
            return tree.Null(at, types.NULL) if at.text == "NULL" else tree.Constant(at, types.BOOL, at.text == "true")
        value, name = literals.number(at)
        if isinstance(value, int) and value >= 1 << 31:
            wrapped = value % (1 << 32) - (name == "int" and value & 1 << 31) * 2
            if value >= 1 << 32:
                self.report.warn(at, f"{at.text} does not fit in 32 bits, and becomes {wrapped}")
            value = wrapped
        return tree.Constant(at, types.BUILT_IN[name], value)

    def _name(self, node: syntax.Name) -> tree.Expression:
        at = node.at
        match self.find(node):
            case tree.Variable() as variable:
                reference = tree.Reference(at, variable.type, variable)
                self.targets.mentioned(reference, self.loops)
                return reference
            case Member() as member:
                return _field(at, self.this(at), member)
            case _ if self.in_state_block and at.text not in types.BUILT_IN:
                return tree.Word(at, types.INT)
            case Invalid():
                raise FollowOnError(at, "")
            case Overloads() as overloads:
                raise SourceError(at, f"{at!r} is a function; call it", note(overloads.at, "it is declared here"))
            case None if at.text == "this":
                return self.this(at)
        if at.text in types.BUILT_IN:
            raise SourceError(at, f"expected a value, but {at!r} is a type")
        raise self.unknown(at, "name", self.names_near(node, tree.Variable | Member))

    def names_near(self, node: syntax.Name, kind: Any) -> Iterator[str]:
        for scope in self.scopes_for(node):
            yield from (name for name, symbol in scope.symbols.items() if isinstance(symbol, kind))

    @abstractmethod
    def overloaded(self, at: Token, operator: str, operands: list[tree.Expression]) -> tree.Expression | None:
        """The call of a user's operator, if the operands have one."""

    def _unary(self, node: syntax.Unary) -> tree.Expression:
        operand = self.expression(node.operand)
        return self.overloaded(node.at, node.at.text, [operand]) or operators.unary(node.at, operand)

    def _binary(self, node: syntax.Binary) -> tree.Expression:
        at, left, right = node.at, self.expression(node.left), self.expression(node.right)
        return self.overloaded(at, at.text, [left, right]) or operators.binary(at, left, right, self.report)

    def _size_of(self, node: syntax.SizeOf) -> tree.Expression:
        if isinstance(node.operand, syntax.TypeName):
            type, _ = self.type_name(node.operand, TYPE_MODIFIERS, "a type")
        else:
            type = self.expression(node.operand).type
        layout = None if type.has_objects else self.evaluator.resources.layouts["tight"].of(type, row_major=True)
        if layout is None:
            raise SourceError(node.at, f"'{type}' has no size")
        return tree.Constant(node.at, types.UINT, layout.size)

    def _comma(self, node: syntax.Comma) -> tree.Expression:
        parts = [self.expression(part) for part in node.parts]
        return tree.Sequence(node.at, parts[-1].type, parts)

    def _conditional(self, node: syntax.Conditional) -> tree.Expression:
        condition, if_true = self.expression(node.condition), self.expression(node.if_true)
        return operators.select(node.at, condition, if_true, self.expression(node.if_false), self.report)

    def _assignment(self, node: syntax.Assignment) -> tree.Expression:
        operator = node.at.text[:-1]
        value = self.expression(node.value)
        target = self.targets.target(self.expression(node.target), also_read=bool(operator))
        if operator and (call := self.overloaded(node.at, node.at.text, [target, value])):
            return call
        if not operator:
            return tree.Assign(node.at, target.type, target, operators.coerce(value, target.type, self.report))
        type = operators.operand_type(node.at, operator, target, value)
        operators.check_implicit(node.at, type, target.type, self.report)
        return tree.Assign(node.at, target.type, target, operators.operand(value, type, self.report), operator)

    def _increment(self, node: syntax.Increment) -> tree.Expression:
        target = self.targets.target(self.expression(node.operand), also_read=True)
        one, operator = tree.Constant(node.at, types.INT, 1), node.at.text[0]
        operators.numeric(target, f"the operand of {node.at!r}")
        step = operators.cast(one, operators.operand_type(node.at, operator, target, one))
        return tree.Assign(node.at, target.type, target, step, operator, gives_old=node.postfix)

    def _cast(self, node: syntax.Cast) -> tree.Expression:
        type, _ = self.type_name(node.type, TYPE_MODIFIERS, "a cast's type")
        return self._explicit(node.at, self.expression(node.operand), self.with_sizes(node.at, type, node.sizes))

    def _explicit(self, at: Token, operand: tree.Expression, type: Type) -> tree.Expression:
        if call := self.overloaded(at, f" {type}", [operand]):
            return call
        if not conversions.is_explicit(operand.type, type):
            raise SourceError(at, f"cannot convert '{operand.type}' to '{type}', even with a cast")
        return operators.cast(operand, type)

    def _constructor(self, node: syntax.Constructor) -> tree.Expression:
        type, _ = self.type_name(node.type, TYPE_MODIFIERS, "a constructor's type")
        if not isinstance(type, Numeric):
            raise SourceError(node.at, f"'{type}' has no constructor; initialise a variable with a list in braces")
        parts = [self.expression(argument) for argument in node.arguments]
        if len(parts) == 1 and (call := self.overloaded(node.at, f" {type}", parts)):
            return call
        if len(parts) == 1 and isinstance(parts[0].type, Numeric) and parts[0].type.count > type.count:
            return self._explicit(node.at, parts[0], type)
        if len(parts) == 1 and isinstance(parts[0].type, Numeric) and parts[0].type.count == 1 < type.count:
            self.report.warn(node.at, f"Microsoft's compilers refuse {type}(x) with one component; write ({type})x")
            return operators.cast(parts[0], type)
        return operators.compose(node.at, type, parts)

    def _braces(self, node: syntax.Braces) -> tree.Expression:
        """Only a state's value gets here, and its reader knows what to expect."""
        return tree.Compose(node.at, types.VOID, self.list_items(node))

    def _member(self, node: syntax.Member) -> tree.Expression:
        return self._member_of(node.at, self.expression(node.base))

    def _member_of(self, at: Token, base: tree.Expression) -> tree.Expression:
        base = operators.contents(base)
        if isinstance(base.type, Numeric):
            return operators.swizzle(at, base, base.type)
        if isinstance(base.type, Struct):
            symbols = self.struct_scopes[base.type].members
            match symbols.get(at.text):
                case Member() as member:
                    return _field(at, base, member)
                case tree.Variable() as static:
                    return tree.Reference(at, static.type, static)
                case Invalid():
                    raise FollowOnError(at, "")
            raise SourceError(at, f"'{base.type}' has no field {at!r}{did_you_mean(at.text, symbols)}")
        if isinstance(base.type, types.Array) and at.text == "Length":
            return tree.Constant(at, types.UINT, base.type.length)
        if isinstance(base.type, Object) and at.text == "Length" and (length := catalogue.length(base.type)):
            return tree.BuiltinCall(at, length.bind([], base.type, None).result, length, {"self": base})
        raise SourceError(at, f"'{base.type}' has no field {at!r}")

    def _index(self, node: syntax.Index) -> tree.Expression:
        match node.base:
            case syntax.Index(base=syntax.Member(at=Token(text="mips" | "sample")) as member) as inner:
                owner = self.expression(member.base)
                if _has_layers(owner.type, member.at.text):
                    layer = self.expression(inner.index)
                    return operators.texel(node.at, owner, self.expression(node.index), layer, self.report)
                base = self._member_of(member.at, owner)
                base = operators.element(inner.at, base, self.expression(inner.index), self.report)
            case _:
                base = self.expression(node.base)
        self.constants_wanted += isinstance(base.type, types.Array) and base.type.has_objects
        index = self.expression(node.index)
        return self.overloaded(node.at, "[]", [base, index]) or operators.element(node.at, base, index, self.report)


def _field(at: Token, base: tree.Expression, member: Member) -> tree.Field:
    if not isinstance(base.type, Struct) or member.index >= len(base.type.fields):
        raise SourceError(at, f"{at!r} is a field of another struct")
    field = tree.Field(at, base.type.fields[member.index].type, base, member.index)
    return tree.Bits(at, member.bitfield.type, field, 0, member.bitfield) if member.bitfield else field


def _has_layers(type: Type, member: str) -> bool:
    """Whether `texture.mips[level][xy]` or `texture.sample[index][xy]` applies."""
    if not (isinstance(type, Object) and type.role is Role.TEXTURE and type.dimension in ("1D", "2D", "3D")):
        return False
    return type.has_mips if member == "mips" else type.multisampled
