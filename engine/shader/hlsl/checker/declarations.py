"""Checks functions, structs, constant buffers, namespaces and techniques."""

from collections.abc import Sequence
from functools import cache

from engine.base.limits import SHADER_OVERLOADS
from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.builtin import placeholders
from engine.shader.hlsl.checker.calls import TemplateArguments
from engine.shader.hlsl.checker.scope import Alias, Invalid, Member, Overloads, Scope, redefinition
from engine.shader.hlsl.checker.statements import may_fall_through
from engine.shader.hlsl.checker.typenames import TYPE_MODIFIERS, check_size
from engine.shader.hlsl.checker.variables import INTERPOLATION, VariableChecker
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, note, over_limit
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Form, Numeric, Struct

_FIELD = TYPE_MODIFIERS | INTERPOLATION | {"uniform", "volatile", "globallycoherent"}
_RESULT = TYPE_MODIFIERS | INTERPOLATION | {"static", "inline", "export", "extern", "shared"}
_PARAMETER = _FIELD | {"in", "out", "inout", "point", "line", "triangle", "lineadj", "triangleadj"}


class DeclarationChecker(VariableChecker):
    def candidates(
        self, at: Token, symbol: Overloads, stated: TemplateArguments | None, arguments: list[tree.Expression]
    ) -> list[tree.Function]:
        return symbol.functions

    def declarations(self, nodes: Sequence[syntax.Statement]) -> None:
        for node in nodes:
            try:
                self._declaration(node)
            except SourceError as error:
                self.report.add(error)

    def _declaration(self, node: syntax.Statement) -> None:
        match node:
            case syntax.Variables():
                self.globals(node)
            case syntax.Function():
                with self.inside(next(iter(self.scopes_for(node.name)))):
                    self._define(node, *self._declare_function(node))
            case syntax.Enum():
                self.enum(node)
            case syntax.ConstantBuffer():
                self._constant_buffer(node)
            case syntax.Namespace():
                scope = self.scope.symbols.setdefault(node.at.text, self.scope.child(node.at, node.at.text))
                if not isinstance(scope, Scope):
                    raise redefinition(node.at, scope.at)
                with self.inside(scope):
                    self.declarations(node.members)
            case syntax.Technique():
                passes = [
                    tree.Pass(each.at, each.name, self.annotations(each.annotations), self.states(each.states))
                    for each in node.passes
                ]
                self.program.techniques.append(
                    tree.Technique(node.at, node.name, self.annotations(node.annotations), passes)
                )

    def _constant_buffer(self, node: syntax.ConstantBuffer) -> None:
        head, outer = node.head, self.buffer
        attributes = self.attributes(node.attributes)
        self.buffer = tree.ConstantBuffer(head.at.text, head.at, [], head.registers, attributes)
        self.declarations(node.members)
        self.buffer = outer

    # Functions

    def _declare_function(self, node: syntax.Function, owner: Struct | None = None) -> tuple[tree.Function, Scope]:
        """Return the function, which may have had a prototype, and the scope of its parameters."""
        try:
            function, scope = self._signature(node)
        except SourceError as error:
            if not isinstance(error, UnsupportedError):
                self.scope.symbols.setdefault(node.at.text, Invalid(node.at))
                raise
            function, scope = tree.Function(node.at.text, node.at, types.VOID, unsupported=error), self.scope
        self._with_this(function, owner)
        overloads = self.scope.symbols.setdefault(node.at.text, Overloads(node.at))
        if not isinstance(overloads, Overloads):
            raise redefinition(node.at, overloads.at)
        wanted = [parameter.type for parameter in function.parameters]
        for earlier in overloads.functions:
            if [parameter.type for parameter in earlier.parameters] == wanted:
                return _merge(earlier, function, has_body=node.body is not None), scope
        if node.name.qualifiers and self.scope in self.struct_scopes.values():
            raise SourceError(node.at, f"the struct declares no method {node.at!r} with these parameters")
        if len(overloads.functions) == SHADER_OVERLOADS.most:  # each call is compared with them all
            raise over_limit(node.at, SHADER_OVERLOADS, "give some of them other names")
        overloads.functions.append(function)
        self.program.functions.append(function)
        return function, scope

    def _with_this(self, function: tree.Function, owner: Struct | None) -> tree.Function:
        if owner and "static" not in function.modifiers:
            function.this = tree.Variable(
                "this", function.at, owner, frozenset({"in", "out"}), storage=Storage.PARAMETER
            )
        return function

    def _signature(self, node: syntax.Function) -> tuple[tree.Function, Scope]:
        result, modifiers = self.type_name(node.result, _RESULT, "a function")
        name, attributes = self.scope.prefix + node.at.text, self.attributes(node.attributes)
        function = tree.Function(name, node.at, result, modifiers, node.semantic, attributes)
        if result is types.VOID and node.semantic:
            self.report.error(node.semantic, "a void function cannot have a semantic")
        scope = self.scope.child(node.at)
        with self.inside(scope):
            for parameter in node.parameters:
                function.parameters += self.variables(parameter, _PARAMETER, "a parameter", _finish_parameter)
        for earlier, later in zip(function.parameters, function.parameters[1:], strict=False):
            if earlier.initialiser and not later.initialiser and "uniform" not in earlier.modifiers:
                raise SourceError(later.at, f"{later.at!r} needs a default value, as the parameter before it has one")
        return function, scope

    def _define(self, node: syntax.Function, function: tree.Function, scope: Scope) -> None:
        if node.body is None or function.unsupported:
            return
        outer = self.function, self.returns, self.loops, self.switches
        self.function, self.returns, self.loops, self.switches = function, 0, 0, 0
        wanted = self.constants_wanted
        with self.inside(scope):
            function.body = self.statements(node.body.statements)
        function.wants_constants = self.constants_wanted > wanted
        if function.type is not types.VOID and not (self.skipped_names or function.unsupported):
            if not self.returns:
                self.report.error(node.at, f"{node.at!r} must return a value of '{function.type}', but has no 'return'")
            elif may_fall_through(function.body) and not self.report.failed:
                self.report.warn(node.at, f"not every path through {node.at!r} returns a value; the others give zero")
        self.function, self.returns, self.loops, self.switches = outer

    def prelude_function(self, definition: syntax.Function, generic: Numeric | None) -> tree.Function:
        return _prelude_function(definition, generic)

    # Structs

    def define_struct(self, body: syntax.StructBody) -> Struct:
        struct = Struct(self.scope.prefix + body.at.text, is_interface=body.is_interface)
        scope = self.struct_scopes[struct] = self.scope.child(body.at, body.at.text)
        for base in body.bases:
            self._inherit(struct, scope, base)
        with self.inside(scope):
            for member in body.members:
                try:
                    self._field(struct, member)
                except SourceError as error:
                    self.report.add(error)
        check_size(body.at, struct)
        if body.at.text.isidentifier():
            self.declare_type(Alias(body.at, struct, is_struct=True))
        with self.inside(scope):  # a method may call one that comes after it
            methods = [member for member in body.members if isinstance(member, syntax.Function)]
            for node, declared in [(method, self._declare_function(method, struct)) for method in methods]:
                self._define(node, *declared)
        return struct

    def _inherit(self, struct: Struct, scope: Scope, node: syntax.TypeName) -> None:
        """An interface has neither fields nor bodies, so it adds nothing."""
        base, _ = self.type_name(node, frozenset(), "a base")
        if not isinstance(base, Struct) or (struct.parent and not base.is_interface):
            raise SourceError(node.at, "a struct can inherit from one struct, and from interfaces")
        struct.parent = struct.parent if base.is_interface else base
        self.evaluator.b.charge(len(self.struct_scopes[base].members), node.at)
        struct.bitfields |= base.bitfields
        for member in base.fields:
            struct.add(member)
        scope.inherited |= self.struct_scopes[base].members

    def _field(self, struct: Struct, node: syntax.Statement) -> None:
        if isinstance(node, syntax.Function):
            return
        if isinstance(node, syntax.Enum):
            self.enum(node)
            return
        if not isinstance(node, syntax.Variables):
            raise SourceError(node.at, "a struct holds only fields, methods and types")
        if "static" in node.type.modifiers:
            self.globals(node)
            return
        for member, declarator in zip(
            self.variables(node, _FIELD, "a field", _finish_field), node.declarators, strict=False
        ):
            if declarator.width:
                self._bitfield(struct, member, declarator.width)
            elif self.scope.symbols.get(member.at.text) is member:
                self.scope.symbols[member.at.text] = Member(member.at, len(struct.fields))
                struct.add(member)

    def _bitfield(self, struct: Struct, member: tree.Variable, node: syntax.Expression) -> None:
        """Bitfields fill 32-bit words from the low end, and none spans two. The struct's field is the word."""
        type, width = member.type, self.integer(node, "a bitfield's width")
        if not (isinstance(type, Numeric) and type.form is Form.SCALAR and not type.base.is_float):
            raise SourceError(member.at, f"a bitfield must be an integer or an enum, not '{type}'")
        if not bool(member.name) <= width <= 32:
            raise SourceError(node.at, f"a bitfield has from 1 to 32 bits, not {width}")
        used = self._bits_used.get((struct, len(struct.fields) - 1), 32)
        if used + width > 32:
            struct.add(types.Declared(member.name, member.at, types.UINT, member.modifiers, member.semantic))
            struct.bitfields[len(struct.fields) - 1], used = [], 0
        index = len(struct.fields) - 1
        self._bits_used[struct, index] = used + width if width else 32
        if member.name:
            struct.bitfields[index].append(bitfield := types.Bitfield(type, used, width))
            self.scope.symbols[member.name] = Member(member.at, index, bitfield)


def _finish_parameter(parameter: tree.Variable, declarator: syntax.Declarator) -> None:
    parameter.name, parameter.storage, parameter.registers = declarator.at.text, Storage.PARAMETER, declarator.registers
    if declarator.sizes and declarator.sizes[0] is None:
        raise SourceError(declarator.at, "an array parameter needs a size")
    if "const" in parameter.modifiers and not parameter.passes_in:
        raise SourceError(declarator.at, "an output cannot be const")
    if tree.mentions_locals(parameter.initialiser):
        raise SourceError(declarator.at, "a default value cannot use another parameter")
    if parameter.passes_out and parameter.initialiser:
        raise SourceError(declarator.at, "an output cannot have a default value")


def _finish_field(member: tree.Variable, declarator: syntax.Declarator) -> None:
    member.name = declarator.at.text
    if declarator.sizes and declarator.sizes[0] is None:
        raise SourceError(declarator.at, "an array in a struct needs a size")
    if member.initialiser:
        raise SourceError(declarator.at, "a field cannot have an initialiser")


def _merge(earlier: tree.Function, later: tree.Function, has_body: bool) -> tree.Function:
    """Calls already refer to the prototype, so it takes on what the definition says."""
    if has_body and earlier.body is not None:
        raise redefinition(later.at, earlier.at)
    if earlier.type != later.type:
        message = f"{later.at!r} was declared to return '{earlier.type}'"
        raise SourceError(later.at, message, note(earlier.at, "the earlier declaration is here"))
    if has_body:
        for old, new in zip(earlier.parameters, later.parameters, strict=True):
            if (old.passes_in, old.passes_out) != (new.passes_in, new.passes_out):
                raise SourceError(
                    new.at, f"{new.at!r} is passed otherwise in the prototype", note(old.at, "it is here")
                )
            new.initialiser = new.initialiser or old.initialiser
        earlier.at, earlier.semantic, earlier.parameters = later.at, later.semantic, later.parameters
        earlier.attributes |= later.attributes
    return earlier


@cache
def _prelude_function(definition: syntax.Function, generic: Numeric | None) -> tree.Function:
    checker = DeclarationChecker(syntax.Unit(definition.at, [], set()), Report(), is_effect=False)
    checker.scope.types = {name: Alias(definition.at, type) for name, type in placeholders(generic).items()}
    checker.declarations([definition])
    checker.report.stop_if_failed()
    return checker.program.functions[0]
