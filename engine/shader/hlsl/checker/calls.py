"""Checks calls of functions, methods, intrinsics and the methods of objects."""

from abc import abstractmethod

from engine.base.limits import SHADER_ENTRY_POINTS
from engine.shader.errors import Diagnostic
from engine.shader.hlsl import conversions, syntax, tree, types
from engine.shader.hlsl.builtin import Binding, Builtin, MismatchError, Passing
from engine.shader.hlsl.checker import operators, overloads
from engine.shader.hlsl.checker.expressions import ExpressionChecker
from engine.shader.hlsl.checker.scope import Invalid, Member, Overloads
from engine.shader.hlsl.checker.typenames import TYPE_MODIFIERS
from engine.shader.hlsl.lexer import Kind, Token
from engine.shader.hlsl.library import catalogue
from engine.shader.hlsl.report import (
    AS_GLSL,
    FollowOnError,
    SourceError,
    UnsupportedError,
    counted,
    did_you_mean,
    note,
    over_limit,
)
from engine.shader.hlsl.types import Numeric, Object, Struct, Type

TemplateArguments = list[syntax.TypeName | syntax.Expression]

_STREAM_OUTPUT_ARGUMENTS = (2, 6)


class CallChecker(ExpressionChecker):
    @abstractmethod
    def prelude_function(self, definition: syntax.Function, generic: Numeric | None) -> tree.Function:
        """Check a function of the prelude, for one meaning of T."""

    @abstractmethod
    def candidates(
        self, at: Token, symbol: Overloads, stated: TemplateArguments | None, arguments: list[tree.Expression]
    ) -> list[tree.Function]:
        """The functions of a name, with the instance of a template if that suits the arguments best."""

    def overloaded(self, at: Token, operator: str, operands: list[tree.Expression]) -> tree.Expression | None:
        first, *rest = operands
        if not (isinstance(first.type, Struct) or (rest and isinstance(rest[0].type, Struct))):
            return None
        name = f"operator{operator}"
        method = self.struct_scopes[first.type].members.get(name) if isinstance(first.type, Struct) else None
        free, spelled = self.scope.outwards(), at.respelled(Kind.NAME, name)
        function = next(
            (each.symbols[name] for each in free if name in each.symbols and each not in self.struct_scopes.values()),
            None,
        )
        if isinstance(method, Overloads):
            functions = self.candidates(spelled, method, None, rest)
            if not function or overloads.best(spelled, functions, [each.type for each in rest]):
                return self._resolve(spelled, functions, [], rest, first)
        if isinstance(function, Overloads):
            return self._resolve(spelled, self.candidates(spelled, function, None, operands), [], operands)
        return None

    def call(self, node: syntax.Call) -> tree.Expression:
        at, symbol = node.at, self.find(node.callee)
        arguments = [self.expression(argument) for argument in node.arguments]
        builtins = [] if node.callee.qualifiers else catalogue.functions().get(at.text, [])
        functions = (
            self.candidates(at, symbol, node.callee.arguments, arguments) if isinstance(symbol, Overloads) else []
        )
        if (
            isinstance(symbol, tree.Variable | Member)
            and not builtins
            and (call := self.overloaded(at, "()", [self.expression(node.callee), *arguments]))
        ):
            return call
        if functions or builtins:
            return self._resolve(at, functions, builtins, arguments)
        if at.text == "ConstructGSWithSO" and len(arguments) in _STREAM_OUTPUT_ARGUMENTS:
            return tree.Shader(at, types.SHADER)
        if isinstance(symbol, Invalid):
            raise FollowOnError(at, "")
        if symbol:
            raise SourceError(at, f"{at!r} is not a function", note(symbol.at, "it is declared here"))
        if reason := catalogue.why_unsupported(at.text):
            raise UnsupportedError(at, f"{at!r} is not supported: {reason}")
        if hlsl_name := catalogue.GLSL_HINTS.get(at.text):
            raise SourceError(at, f"{at!r} is GLSL; in HLSL write '{hlsl_name}', or {AS_GLSL}")
        raise self.unknown(at, "function", [*self.names_near(node.callee, Overloads), *catalogue.functions()])

    def method_call(self, node: syntax.MethodCall) -> tree.Expression:
        at, base = node.at, operators.contents(self.expression(node.base))
        operators.refuse_unsupported(at, base.type)
        arguments = [self.expression(argument) for argument in node.arguments]
        known: list[str] = []
        if isinstance(base.type, Struct) and base.type.is_interface:
            raise UnsupportedError(at, "calls through an interface (dynamic linkage) are not supported")
        if isinstance(base.type, Struct):
            symbols = self.struct_scopes[base.type].members
            if isinstance(symbol := symbols.get(at.text), Overloads):
                return self._resolve(
                    at, self.candidates(at, symbol, node.type_arguments, arguments), [], arguments, base
                )
            known = [*symbols]
        elif isinstance(base.type, Object):
            methods = catalogue.methods(base.type)
            if at.text in methods:
                stated = next((each for each in node.type_arguments or () if isinstance(each, syntax.TypeName)), None)
                chosen = self.type_name(stated, TYPE_MODIFIERS, "a type")[0] if stated else None
                return self._resolve(at, [], methods[at.text], arguments, base, chosen)
            known = [*methods]
        raise SourceError(at, f"'{base.type}' has no method {at!r}{did_you_mean(at.text, known)}")

    def compile(self, node: syntax.Compile) -> tree.Expression:
        """The arguments are for the uniform parameters of the shader's function."""
        at, symbol = node.call.at, self.find(node.call.callee)
        self.shaders += 1
        if self.shaders > SHADER_ENTRY_POINTS.most:
            raise over_limit(node.at, SHADER_ENTRY_POINTS, "split the effect")
        if isinstance(symbol, Invalid):
            raise FollowOnError(at, "")
        if not isinstance(symbol, Overloads):
            raise self.unknown(at, "function", self.names_near(node.call.callee, Overloads))
        outer, self.in_state_block = self.in_state_block, False
        try:
            given = [self.expression(argument) for argument in node.call.arguments]
        finally:
            self.in_state_block = outer
        uniforms: list[tree.Variable] = []
        for function in reversed(symbol.functions):
            uniforms = [each for each in function.parameters if "uniform" in each.modifiers]
            defaults = [each.initialiser for each in uniforms[len(given) :] if each.initialiser]
            if len(given) + len(defaults) == len(uniforms):
                pairs = zip([*given, *defaults], uniforms, strict=True)
                arguments = [operators.coerce(value, each.type, self.report) for value, each in pairs]
                return tree.Shader(node.at, types.SHADER, function, arguments)
        message = f"{at!r} has {counted(len(uniforms), 'uniform parameter')}, but is given {len(given)}"
        raise SourceError(at, message, note(symbol.at, "it is declared here"))

    def _resolve(
        self,
        at: Token,
        functions: list[tree.Function],
        builtins: list[Builtin],
        arguments: list[tree.Expression],
        receiver: tree.Expression | None = None,
        chosen: Type | None = None,
    ) -> tree.Expression:
        """A function of the user's beats an intrinsic of the same name, unless it needs harsher conversions."""
        given = [argument.type for argument in arguments]
        function = overloads.best(at, functions, given)
        rejections: list[Diagnostic] = []
        for builtin in builtins:
            try:
                binding = builtin.bind(given, receiver.type if receiver else None, chosen)
            except MismatchError as mismatch:
                rejections.append(Diagnostic("note", f"candidate {mismatch}"))
                continue
            if function and overloads.total_cost(function, given) <= binding.cost(given):
                break
            return self._builtin_call(at, builtin, binding, arguments, receiver)
        if function is None:
            raise overloads.no_match(at, given, overloads.rejections(functions, given) + rejections)
        return self._function_call(at, function, arguments, receiver)

    def _function_call(
        self, at: Token, function: tree.Function, given: list[tree.Expression], receiver: tree.Expression | None
    ) -> tree.Call:
        defaults = [each.initialiser for each in function.parameters[len(given) :] if each.initialiser]
        arguments = [
            self._output(value, each.type, each.passes_in)
            if each.passes_out
            else operators.coerce(value, each.type, self.report)
            for value, each in zip([*given, *defaults], function.parameters, strict=True)
        ]
        self.constants_wanted += function.wants_constants
        if function.this is None:
            return tree.Call(at, function.type, function, arguments)
        receiver = receiver or self.this(at)
        if not conversions.is_implicit(receiver.type, function.this.type):
            raise SourceError(at, f"{at!r} is a method of '{function.this.type}', and needs one to be called on")
        return tree.Call(at, function.type, function, arguments, receiver, self.targets.receiver(receiver))

    def _builtin_call(
        self,
        at: Token,
        builtin: Builtin,
        binding: Binding,
        given: list[tree.Expression],
        receiver: tree.Expression | None,
    ) -> tree.Expression:
        arguments = {"self": receiver} if receiver else {}
        for value, (parameter, type) in zip(given, binding.parameters, strict=False):
            if parameter.passing is Passing.IN:
                arguments[parameter.name] = operators.coerce(value, type, self.report)
            elif parameter.passing is Passing.INPUT:
                arguments[parameter.name] = value
            else:
                arguments[parameter.name] = self._output(value, type, also_read=False)
        if "offset" in arguments and builtin.name.startswith("Sample"):
            self.constants_wanted += 1
        if isinstance(builtin.emit, syntax.Function):
            prelude_function = self.prelude_function(builtin.emit, binding.generic)
            return tree.Call(at, binding.result, prelude_function, [*arguments.values()], from_prelude=True)
        return tree.BuiltinCall(at, binding.result, builtin, arguments, binding.generic)

    def _output(self, value: tree.Expression, type: Type, also_read: bool) -> tree.Expression:
        operators.check_implicit(value.at, type, value.type, self.report)
        return self.targets.output(value, also_read)
