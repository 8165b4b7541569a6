"""Checks GLSL's expressions: strict conversions, matrix products, short circuits, constructors and calls."""

from collections.abc import Sequence

from engine.shader.glsl_frontend import library, textures
from engine.shader.glsl_frontend.conversions import Overload, coerce, common_base, construct, cost, resolve
from engine.shader.glsl_frontend.names import TYPES
from engine.shader.glsl_frontend.parser import DeclaredCondition
from engine.shader.hlsl import literals, syntax, tree, types
from engine.shader.hlsl.builtin import Builtin, Passing
from engine.shader.hlsl.checker import operators
from engine.shader.hlsl.checker.assignment import AssignmentChecker
from engine.shader.hlsl.checker.declarations import DeclarationChecker
from engine.shader.hlsl.checker.scope import Invalid, Overloads
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.report import FollowOnError, Report, SourceError, UnsupportedError, counted, note
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Form, Numeric, Object, Role, Type

_INTEGER_OPERATORS = frozenset({"%", "&", "|", "^", "<<", ">>", "~"})
_ORDERINGS = {"<": "lessThan", "<=": "lessThanEqual", ">": "greaterThan", ">=": "greaterThanEqual"}
_STPQ = str.maketrans("stpq", "xyzw")
_UNSUPPORTED = ("subgroup", "sparse", "rayQuery", "traceRay", "EmitVertex", "EndPrimitive", "ballot", "beginInvocation")
# GLSL with the same value as a function of HLSL's.
_HLSL_HINTS = {
    "lerp": "mix(x, y, s)",
    "frac": "fract(x)",
    "saturate": "clamp(x, 0.0, 1.0)",
    "fmod": "x - y * trunc(x / y)",
    "rsqrt": "inversesqrt(x)",
    "atan2": "atan(y, x)",
    **{f"float{size}": f"vec{size}" for size in (2, 3, 4)},
}


class _Assignments(AssignmentChecker):
    def target(self, value: tree.Expression, also_read: bool) -> tree.Expression:
        if isinstance(value, tree.Compose | tree.Cast) or value.type.has_objects:
            raise SourceError(value.at, "this cannot be assigned to")
        return super().target(value, also_read)

    def _check_variable(self, reference: tree.Reference) -> None:
        variable = reference.variable
        if variable.storage in (Storage.UNIFORM, Storage.INPUT):
            message = f"cannot assign to the {variable.storage.value} '{variable.name}'; copy it to a local"
            raise SourceError(reference.at, message, note(variable.at, "it is declared here"))
        super()._check_variable(reference)


class ExpressionChecker(DeclarationChecker):
    def __init__(self, unit: syntax.Unit, report: Report) -> None:
        super().__init__(unit, report, is_effect=False)
        self.targets = _Assignments(report, is_effect=False)
        self._by_node |= {DeclaredCondition: self._assignment}
        self._effects = 0  # counts assignments and calls, which a short circuit must really skip
        self.unsized: set[tree.Variable] = set()  # arrays that are as long as their constant indices need

    def coerced(self, node: syntax.Expression, type: Type) -> tree.Expression:
        return coerce(self.expression(node), type)

    def _literal(self, node: syntax.Literal) -> tree.Expression:
        if node.at.kind is Kind.CHARACTER or node.at.text == "NULL":
            raise SourceError(node.at, f"GLSL has no such literal as {node.at.text}")
        literal = super()._literal(node)
        if literal.type is types.UINT and "u" not in node.at.text.lower():  # large hexadecimals are ints too
            return tree.Constant(node.at, types.INT, (literals.integer(node.at) + 2**31) % 2**32 - 2**31)
        return operators.cast(literal, types.FLOAT) if literal.type is types.BUILT_IN["half"] else literal

    # Operators

    def _boolean(self, node: syntax.Expression, purpose: str) -> tree.Expression:
        value = self.expression(node)
        if value.type is not types.BOOL:
            is_vector = isinstance(value.type, Numeric) and value.type.base is types.BOOL.base
            remedy = "use any(), all() or not()" if is_vector else "compare it with something"
            raise SourceError(value.at, f"{purpose} must be a 'bool', not '{value.type}'; {remedy}")
        return value

    def _unary(self, node: syntax.Unary) -> tree.Expression:
        if node.at.text == "!":
            return operators.unary(node.at, self._boolean(node.operand, "the operand of '!'"))
        operand = self.expression(node.operand)
        _operand_type(node.at, node.at.text, operand.type, operand.type)
        return operators.unary(node.at, operand)

    def _binary(self, node: syntax.Binary) -> tree.Expression:
        at, operator = node.at, node.at.text
        if operator in ("&&", "||", "^^"):
            left, effects = self._boolean(node.left, f"an operand of {at!r}"), self._effects
            right = self._boolean(node.right, f"an operand of {at!r}")
            if operator == "^^" or self._effects == effects:
                return tree.Binary(at, types.BOOL, operator.replace("^^", "!="), left, right)
            decided = tree.Constant(at, types.BOOL, operator == "||")
            return tree.Branch(at, types.BOOL, left, *((decided, right) if operator == "||" else (right, decided)))
        left, right = self.expression(node.left), self.expression(node.right)
        if operator in ("==", "!="):
            left, right = _unified(at, left, right)
            if left.type.has_objects or not left.type.count:
                raise SourceError(at, f"values of '{left.type}' cannot be compared")
            if left.type.count == 1 and isinstance(left.type, Numeric):
                return tree.Binary(at, types.BOOL, operator, left, right)
            equal = tree.BuiltinCall(at, types.BOOL, library.EQUAL, {"a": left, "b": right})
            return equal if operator == "==" else tree.Unary(at, types.BOOL, "!", equal)
        if operator == "*" and (product := _product(at, left, right)):
            return product
        type = _operand_type(at, operator, left.type, right.type)
        if operator in _ORDERINGS and type.count > 1:
            raise SourceError(at, f"{at!r} compares scalars, not '{type}'; use {_ORDERINGS[operator]}()")
        result = types.BOOL if operator in _ORDERINGS else type
        return tree.Binary(at, result, operator, operators.cast(left, type), operators.cast(right, type))

    def _conditional(self, node: syntax.Conditional) -> tree.Expression:
        condition, effects = self._boolean(node.condition, "a condition"), self._effects
        if_true, if_false = _unified(node.at, self.expression(node.if_true), self.expression(node.if_false))
        is_eager = self._effects == effects or if_true.type.has_objects
        return (tree.Select if is_eager else tree.Branch)(node.at, if_true.type, condition, if_true, if_false)

    def _assignment(self, node: syntax.Assignment) -> tree.Expression:
        at, operator, value = node.at, node.at.text[:-1], self.expression(node.value)
        effects, target = self._effects, self.targets.target(self.expression(node.target), also_read=bool(operator))
        has_effects, self._effects = self._effects > effects, self._effects + 1
        if operator == "*" and (product := _product(at, target, value)):
            if has_effects:
                raise SourceError(at, "the target of this product has side effects; put its index in a variable first")
            product.arguments = dict(sorted(product.arguments.items()))  # the right side goes first
            operator, value = "", product
        if operator and _operand_type(at, operator, target.type, value.type) is not target.type:
            raise SourceError(at, f"the result of {at!r} with '{value.type}' does not fit in '{target.type}'")
        value = operators.cast(value, target.type) if operator else coerce(value, target.type)
        return tree.Assign(at, target.type, target, value, operator)

    def _increment(self, node: syntax.Increment) -> tree.Expression:
        self._effects += 1
        increment = super()._increment(node)
        _operand_type(node.at, "+", increment.type, increment.type)
        return increment

    # Parts of values

    def _member_of(self, at: Token, base: tree.Expression) -> tree.Expression:
        if isinstance(base.type, Array | Numeric) and (isinstance(base.type, Array) or base.type.form is Form.MATRIX):
            raise SourceError(at, f"'{base.type}' has no field {at!r}; index it")
        if isinstance(base.type, Numeric) and not at.text.strip("stpq"[: base.type.count]):
            at = at.respelled(Kind.NAME, at.text.translate(_STPQ))
        return super()._member_of(at, base)

    def _index(self, node: syntax.Index) -> tree.Expression:
        base, index = self.expression(node.base), self._whole(node.index, "an index")
        if isinstance(base.type, Object):
            raise SourceError(node.at, f"'{base.type}' cannot be indexed")
        if isinstance(base, tree.Reference) and base.variable in self.unsized and isinstance(base.type, Array):
            number = self.evaluator.integer(index, f"an index into '{base.variable.name}', which has no size,")
            length = max(base.type.length, number + 1, 1)
            base.type = base.variable.type = self.array(node.at, base.type.element, length)
        self.constants_wanted += isinstance(base.type, Array) and base.type.has_objects
        return operators.element(node.at, base, index, self.report)

    def method_call(self, node: syntax.MethodCall) -> tree.Expression:
        base = self.expression(node.base)
        if node.at.text == "length" and not node.arguments:
            match base.type, base:
                case Array(length=0), tree.Field(base=tree.Element(index=None, base=block)):
                    return tree.BuiltinCall(node.at, types.INT, library.RUNTIME_LENGTH, {"self": block})
                case (
                    Array(length=size) | Numeric(form=Form.MATRIX, rows=size) | Numeric(form=Form.VECTOR, count=size),
                    _,
                ) if size:
                    return tree.Constant(node.at, types.INT, size)
        raise SourceError(node.at, f"'{base.type}' has no method {node.at!r}")

    # Constructors and calls

    def _construct(self, at: Token, type: Type, parts: list[tree.Expression]) -> tree.Expression:
        if isinstance(type, Numeric):
            first = parts[0].type if len(parts) == 1 else None
            if type.is_grid and isinstance(first, Numeric) and first.form is not Form.VECTOR:
                return tree.BuiltinCall(at, type, library.MATRIX_FROM, {"x": parts[0]})
            return construct(at, type, parts)
        if isinstance(type, Object):
            match [part.type for part in parts]:
                case [Object(role=Role.TEXTURE, combined=False) as texture, Object(role=Role.SAMPLER)] if (
                    "sampler" in type.name and _same_shape(texture, type)
                ):
                    return tree.BuiltinCall(at, type, textures.COMBINE, {"texture": parts[0], "sampler": parts[1]})
            raise SourceError(at, f"'{type}' is made of a texture of the same shape, and a sampler")
        wanted = types.parts(type)
        if len(parts) != len(wanted) or not wanted:
            raise SourceError(at, f"'{type}' needs {counted(len(wanted), 'value')}, but is given {len(parts)}")
        return operators.compose(at, type, [coerce(*pair) for pair in zip(parts, wanted, strict=True)])

    def call(self, node: syntax.Call) -> tree.Expression:
        at, name, symbol = node.at, node.at.text, self.find(node.callee)
        arguments = [self.expression(argument) for argument in node.arguments]
        given = [argument.type for argument in arguments]
        candidates = [*map(Overload.of, symbol.functions)] if isinstance(symbol, Overloads) else []
        candidates += library.overloads(name.removesuffix("ARB")) or (
            textures.overloads(name, given[0]) if given else []
        )
        if not candidates:
            type = next(
                (scope.types[name].type for scope in self.scope.outwards() if name in scope.types), TYPES.get(name)
            )
            if type and not name.startswith("texture"):
                return self._construct(at, type, arguments)
            if name == "nonuniformEXT" and len(arguments) == 1:
                return arguments[0]
            if name == library.NOTHING.name:
                return tree.BuiltinCall(at, types.VOID, library.NOTHING, {})
        if not (candidates := candidates or textures.examples(name)):
            raise self._no_function(node)
        for unsupported in (each.target.unsupported for each in candidates if isinstance(each.target, tree.Function)):
            if unsupported and len(candidates) == 1:
                raise unsupported
        return self._call(at, resolve(at, candidates, given), arguments)

    def _no_function(self, node: syntax.Call) -> SourceError:
        at, symbol = node.at, self.find(node.callee)
        if isinstance(symbol, Invalid):
            return FollowOnError(at, "")
        if symbol:
            return SourceError(at, f"{at!r} is not a function", note(symbol.at, "it is declared here"))
        if at.text.startswith(_UNSUPPORTED):
            return UnsupportedError(at, f"{at!r} is not supported")
        if hint := _HLSL_HINTS.get(at.text):
            return SourceError(at, f"{at!r} is HLSL; in GLSL write '{hint}'")
        known = [*self.names_near(node.callee, Overloads), *library.functions(), *textures.names(), *TYPES]
        return self.unknown(at, "function", known)

    def _call(self, at: Token, overload: Overload, given: Sequence[tree.Expression]) -> tree.Expression:
        target, arguments = overload.target, []
        for value, (_, type, passing) in zip(given, overload.parameters, strict=True):
            if passing in (Passing.OUT, Passing.REF):
                self._effects += 1
                arguments.append(self.targets.target(value, also_read=passing is Passing.REF))
            else:
                arguments.append(coerce(value, type))
        if isinstance(target, Builtin):
            self._effects += overload.result is types.VOID or "tomic" in target.name
            named = {name: value for (name, _, _), value in zip(overload.parameters, arguments, strict=True)}
            return tree.BuiltinCall(at, overload.result, target, named)
        self._effects += 1
        self.constants_wanted += target.wants_constants
        return tree.Call(at, overload.result, target, arguments)

    # Statements

    def _condition(self, node: syntax.Expression) -> tree.Expression:
        try:
            condition = self._boolean(node, "a condition")
        except SourceError as error:
            self.recover(error)
            condition = tree.Constant(node.at, types.BOOL, False)
        self.targets.end_statement()
        return condition

    def _loop(self, node: syntax.Loop) -> list[tree.Statement]:
        with self.inside(self.scope.child(node.at)):  # unlike HLSL's, its variables end with it
            declared = self.locals(node.condition.declaration) if isinstance(node.condition, DeclaredCondition) else []
            return declared + super()._loop(node)

    def selector(self, node: syntax.Expression) -> tree.Expression:
        return self._whole(node, "the selector of a switch")

    def _whole(self, node: syntax.Expression, what: str) -> tree.Expression:
        value = self.expression(node)
        if value.type not in (types.INT, types.UINT):
            raise SourceError(node.at, f"{what} must be an integer, not '{value.type}'")
        return value

    def integer(self, node: syntax.Expression, what: str) -> int:
        self._freeze(checked := self._whole(node, what), what)
        return self.evaluator.integer(checked, what)

    def _freeze(self, value: tree.Expression, what: str) -> None:
        """Types have fixed sizes here, so a specialisation constant that gives one becomes an ordinary constant."""
        for variable in tree.variables_in(value):
            if variable.storage is Storage.SPECIALISED:
                variable.storage = Storage.STATIC
                self.report.warn(
                    value.at, f"'{variable.name}' gives {what}, so it keeps its default value; set it with a macro"
                )
            if variable.initialiser and "const" in variable.modifiers and "frozen" not in variable.modifiers:
                variable.modifiers |= {"frozen"}
                self._freeze(variable.initialiser, what)


def _same_shape(texture: Object, sampler: Object) -> bool:
    return all(
        getattr(texture, name) == getattr(sampler, name)
        for name in ("dimension", "arrayed", "multisampled", "writable", "element")
    )


def _unified(at: Token, left: tree.Expression, right: tree.Expression) -> tuple[tree.Expression, tree.Expression]:
    if left.type == right.type:
        return left, right
    for type in (left.type, right.type):
        if None not in (cost(left.type, type), cost(right.type, type)):
            return coerce(left, type), coerce(right, type)
    raise SourceError(at, f"{at!r} cannot combine '{left.type}' and '{right.type}'")


def _operand_type(at: Token, operator: str, left: Type, right: Type) -> Numeric:
    """The type to which both operands of a componentwise operator are converted."""
    if not (isinstance(left, Numeric) and isinstance(right, Numeric)) or types.BOOL.base in (left.base, right.base):
        wrong = left if not isinstance(left, Numeric) or left.base is types.BOOL.base else right
        raise SourceError(at, f"{at!r} needs numbers, not '{wrong}'")
    shape, base = right if left.count == 1 else left, common_base(left, right)
    if base is None or (right.count > 1 and right.of(base) is not shape.of(base)):
        raise SourceError(at, f"{at!r} cannot combine '{left}' and '{right}'")
    if operator in _INTEGER_OPERATORS and base.is_float:
        raise SourceError(at, f"{at!r} needs integers, not '{base.name}'" + "; use mod()" * (operator == "%"))
    return shape.of(left.base if operator in ("<<", ">>") else base)


def _product(at: Token, left: tree.Expression, right: tree.Expression) -> tree.BuiltinCall | None:
    """`*` of a matrix with a vector or a matrix; None for any other operands."""
    first, second = left.type, right.type
    if not (isinstance(first, Numeric) and isinstance(second, Numeric) and (first.is_grid or second.is_grid)):
        return None
    if 1 in (first.count, second.count):
        return None
    base, inner = common_base(first, second), first.rows if first.is_grid else first.count
    if base is None or inner != second.columns:
        raise SourceError(at, f"{at!r} cannot multiply '{first}' by '{second}'")
    if first.is_grid and second.is_grid:
        result = types.matrix(base, second.rows, first.columns)
    else:
        result = types.vector(base, first.columns if first.is_grid else second.rows)
    arguments = {"b": operators.cast(left, first.of(base)), "a": operators.cast(right, second.of(base))}
    return tree.BuiltinCall(at, result, library.PRODUCT, arguments)
