"""The checker's top layer: HLSL 2021's templates. An instance is the same syntax, checked with its parameters bound."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from engine.base.limits import SHADER_NESTING
from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.checker import overloads
from engine.shader.hlsl.checker.assignment import AssignmentChecker
from engine.shader.hlsl.checker.calls import TemplateArguments
from engine.shader.hlsl.checker.declarations import DeclarationChecker
from engine.shader.hlsl.checker.scope import Alias, Overloads, Scope, Template, redefinition
from engine.shader.hlsl.checker.typenames import TYPE_MODIFIERS
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, counted, note, over_limit
from engine.shader.hlsl.types import Array, Form, Numeric, Object, Struct, Type

Argument = Type | int
Bindings = dict[str, Argument]
_Key = tuple[Template, tuple[Argument, ...]]

_COST_OF_AN_INSTANCE = 100  # in instructions, towards the limit that stops instances from multiplying


class Checker(DeclarationChecker):
    def __init__(self, unit: syntax.Unit, report: Report, is_effect: bool) -> None:
        super().__init__(unit, report, is_effect)
        self._structs: dict[_Key, Struct] = {}
        self._origins: dict[Type, _Key] = {}
        self._signatures: dict[_Key, tree.Function] = {}
        self._bodies: dict[tree.Function, tuple[syntax.Function, Scope]] = {}  # that are still to be checked
        self._open: list[tuple[_Key, syntax.Statement]] = []

    # Declarations

    def _declaration(self, node: syntax.Statement) -> None:
        if isinstance(node, syntax.Template):
            self._declare_template(node)
        else:
            super()._declaration(node)

    def _field(self, struct: Struct, node: syntax.Statement) -> None:
        if isinstance(node, syntax.Template):
            self._declare_template(node, struct)
        else:
            super()._field(struct, node)

    def _declare_template(self, node: syntax.Template, owner: Struct | None = None) -> None:
        declaration, at, template = node.declaration, node.declaration.at, Template(node, self.scope, owner)
        if isinstance(declaration, syntax.Variables):
            alias = self.scope.types.setdefault(at.text, Alias(at, types.VOID, is_struct=True, template=template))
            if not (earlier := alias.template):
                raise redefinition(at, alias.at)
            if declaration.type.arguments is not None:
                earlier.specialisations.append(node)
            elif earlier is not template and declaration.type.definition:
                if isinstance(first := earlier.node.declaration, syntax.Variables) and first.type.definition:
                    raise redefinition(at, alias.at)
                earlier.node = node
            return
        symbol = self.scope.symbols.setdefault(at.text, Overloads(at))
        if not isinstance(symbol, Overloads):
            raise redefinition(at, symbol.at)
        if node.parameters:
            symbol.templates.append(template)
            return
        function, scope = self._signature(declaration)
        for each in reversed(symbol.templates):
            with suppress(SourceError):
                key = self._deduce(each, declaration.name.arguments, [one.type for one in function.parameters])
                self._signatures[key], self._bodies[function] = self._with_this(function, owner), (declaration, scope)
                return
        raise SourceError(at, f"this specialisation of {at!r} matches no template above it")

    def declare_type(self, alias: Alias) -> None:
        """An instance of a struct is known by its arguments before its methods, which may name it, are checked."""
        if self._open and alias.at is self._open[-1][1].at and isinstance(struct := alias.type, Struct):
            key = self._open[-1][0]
            self._structs[key], self._origins[struct], struct.name = struct, key, _spelled(key)
        super().declare_type(alias)

    def recover(self, error: SourceError) -> None:
        """A method of a struct template need be valid only for the instances that call it."""
        in_struct = self._open and isinstance(self._open[-1][1], syntax.Variables)
        super().recover(
            UnsupportedError(error.at, error.message, *error.notes) if in_struct and error.message else error
        )

    # Arguments

    def _argument(self, node: syntax.TypeName | syntax.Expression, parameter: syntax.TemplateParameter) -> Argument:
        if isinstance(node, syntax.TypeName) != (parameter.type is None):
            raise SourceError(node.at, f"{parameter.at!r} takes a {'value' if parameter.type else 'type'}")
        return self._evaluate(node)

    def _evaluate(self, node: syntax.TypeName | syntax.Expression) -> Argument:
        if isinstance(node, syntax.TypeName):
            return self.type_name(node, TYPE_MODIFIERS, "a template's argument")[0]
        return self.integer(node, "a template's argument")

    def _stated(self, template: Template, nodes: TemplateArguments | None) -> Bindings:
        parameters = template.node.parameters
        if len(nodes := nodes or []) > len(parameters):
            raise SourceError(nodes[-1].at, f"this template takes {counted(len(parameters), 'argument')}")
        return {each.at.text: self._argument(node, each) for node, each in zip(nodes, parameters, strict=False)}

    def _bind(self, template: Template, node: syntax.Template, bindings: Bindings) -> Scope:
        """A scope in which each parameter has its argument. Defaults are added to `bindings`."""
        scope = template.scope.child(node.at)
        with self.inside(scope):
            for each in node.parameters:
                if (name := each.at.text) not in bindings and not each.default:
                    raise SourceError(each.at, f"nothing gives {each.at!r}; state it between '<' and '>'")
                if name not in bindings and each.default:
                    bindings[name] = self._argument(each.default, each)
                if isinstance(value := bindings[name], Type):
                    scope.types[name] = Alias(each.at, value)
                elif each.type:
                    type, _ = self.type_name(each.type, TYPE_MODIFIERS, "a template's parameter")
                    if not (isinstance(type, Numeric) and type.form is Form.SCALAR and not type.base.is_float):
                        raise SourceError(each.at, f"a template's parameter is a type or an integer, not '{type}'")
                    scope.symbols[name] = self.constant(each.at, type, value)
        return scope

    def _key(self, template: Template, bindings: Bindings) -> _Key:
        self._bind(template, template.node, bindings)
        return template, tuple(bindings[each.at.text] for each in template.node.parameters)

    def _deduce(
        self, template: Template, stated: TemplateArguments | None, given: Sequence[Type], weak: Sequence[bool] = ()
    ) -> _Key:
        """A `weak` argument, which is a literal, gives way to the others."""
        function, bindings, deduced = template.node.declaration, self._stated(template, stated), Bindings()
        assert isinstance(function, syntax.Function)
        names = {each.at.text for each in template.node.parameters} - bindings.keys()
        order = sorted(range(min(len(given), len(function.parameters))), key=lambda at: bool(weak) and weak[at])
        for at in order:
            parameter, type, found = function.parameters[at], given[at], Bindings()
            for size in parameter.declarators[0].sizes:
                if isinstance(type, Array):
                    self._match(size, type.length, names, found)
                    type = type.element
            self._match(parameter.type, type, names, found)
            for name, value in found.items():
                if deduced.setdefault(name, value) != value and not (weak and weak[at]):
                    raise SourceError(function.at, f"'{name}' would be both '{deduced[name]}' and '{value}'")
        return self._key(template, deduced | bindings)

    def _match(self, pattern: syntax.Node | None, value: Argument, names: set[str], found: Bindings) -> None:
        """Bind the `names` that `pattern` mentions to the parts of `value` that stand in their places."""
        if isinstance(pattern, syntax.Name) and isinstance(value, int) and pattern.at.text in names:
            found.setdefault(pattern.at.text, value)
        if not isinstance(pattern, syntax.TypeName) or isinstance(value, int) or pattern.name.qualifiers is not None:
            return
        if pattern.arguments is None and pattern.at.text in names:
            found.setdefault(pattern.at.text, value)
        parts: Sequence[Argument] = self._origins[value][1] if value in self._origins else ()
        if isinstance(value, Numeric) and pattern.at.text == ("matrix" if value.form is Form.MATRIX else "vector"):
            parts = [types.scalar(value.base), *[value.rows] * (value.form is Form.MATRIX), value.columns]
        elif isinstance(value, Object) and value.element:
            parts = [value.element]
        for inner, part in zip(pattern.arguments or (), parts, strict=False):
            self._match(inner, part, names, found)

    @contextmanager
    def _instantiating(self, at: Token, key: _Key, node: syntax.Statement) -> Iterator[None]:
        if len(self._open) >= SHADER_NESTING.most:
            raise over_limit(at, SHADER_NESTING, "end the template's recursion with a specialisation")
        self.evaluator.b.charge(_COST_OF_AN_INSTANCE, at)
        outer, reported = (self.function, self.targets, self.in_state_block), len(self.report.diagnostics)
        self.function, self.targets, self.in_state_block = None, AssignmentChecker(self.report, is_effect=False), False
        self._open.append((key, node))
        try:
            yield
        finally:
            self._open.pop()
            self.function, self.targets, self.in_state_block = outer
        self.report.explain(reported, note(at, f"in '{_spelled(key)}', which is needed here"))

    # Structs

    def _alias(self, node: syntax.TypeName) -> Alias:
        alias = super()._alias(node)
        if (
            node.arguments is not None
            and alias.type in self._origins
            and node.at.text == str(alias.type).partition("<")[0]
        ):
            alias = Alias(alias.at, types.VOID, template=self._origins[alias.type][0])  # within the template itself
        if not (template := alias.template):
            return alias
        if node.arguments is None:
            raise SourceError(node.at, f"{node.at!r} is a template; give its arguments, as in {node.at.text}<float>")
        with _blamed_on(node.at):
            key = self._key(template, self._stated(template, node.arguments))
        if key not in self._structs:
            chosen, scope = self._specialisation(key)
            declaration = chosen.declaration
            if not (isinstance(declaration, syntax.Variables) and declaration.type.definition):
                raise SourceError(node.at, f"'{_spelled(key)}' is declared but not defined")
            with self._instantiating(node.at, key, declaration), self.inside(scope):
                self.define_struct(declaration.type.definition)
        return Alias(alias.at, self._structs[key], template=template)

    def _specialisation(self, key: _Key) -> tuple[syntax.Template, Scope]:
        """Of those that match, the one with the fewest parameters left open; or else the template itself."""
        template, arguments = key
        for node in sorted(template.specialisations, key=lambda each: len(each.parameters)):
            assert isinstance(node.declaration, syntax.Variables)
            patterns, bindings = node.declaration.type.arguments or [], Bindings()
            for pattern, argument in zip(patterns, arguments, strict=False):
                self._match(pattern, argument, {each.at.text for each in node.parameters}, bindings)
            with suppress(SourceError), self.inside(scope := self._bind(template, node, bindings)):
                if self._key(template, self._stated(template, patterns)) == key:
                    return node, scope
        return template.node, self._bind(template, template.node, _bindings(key))

    # Functions

    def candidates(
        self, at: Token, symbol: Overloads, stated: TemplateArguments | None, arguments: list[tree.Expression]
    ) -> list[tree.Function]:
        if not symbol.templates:
            return symbol.functions
        given, weak = [each.type for each in arguments], [isinstance(each, tree.Constant) for each in arguments]
        plain = None if stated is not None else overloads.best(at, symbol.functions, given)
        viable, reasons = dict[tree.Function, _Key](), []
        for template in symbol.templates:
            try:
                function = self._instance(at, key := self._deduce(template, stated, given, weak))
            except SourceError as error:
                reasons.append(note(template.node.declaration.at, f"candidate template: {error.message}"))
                continue
            reasons += overloads.rejections([function], given)
            viable |= {} if overloads.mismatch_reason(function, given) else {function: key}
        best = min(
            viable, key=lambda each: (overloads.total_cost(each, given), _generality(viable[each][0])), default=None
        )
        if plain and (not best or overloads.total_cost(plain, given) <= overloads.total_cost(best, given)):
            return [plain]
        if not best:
            raise overloads.no_match(at, given, overloads.rejections(symbol.functions, given) + reasons)
        if pending := self._bodies.pop(best, None):
            with self._instantiating(at, viable[best], pending[0]):
                self._define(pending[0], best, pending[1])
        return [best]

    def _instance(self, at: Token, key: _Key) -> tree.Function:
        """Only its signature, so that an error there rules out just this candidate."""
        if key not in self._signatures:
            template = key[0]
            node = template.node.declaration
            assert isinstance(node, syntax.Function)
            with self._instantiating(at, key, node), self.inside(self._bind(template, template.node, _bindings(key))):
                function, scope = self._signature(node)
            self._signatures[key], self._bodies[function] = self._with_this(function, template.owner), (node, scope)
        return self._signatures[key]


@contextmanager
def _blamed_on(at: Token) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        error.at = at
        raise


def _bindings(key: _Key) -> Bindings:
    return {each.at.text: value for each, value in zip(key[0].node.parameters, key[1], strict=True)}


def _spelled(key: _Key) -> str:
    return f"{key[0].node.declaration.at.text}<{', '.join(str(each)[:60] for each in key[1])}>"


def _generality(template: Template) -> tuple[int, bool]:
    """Of two templates that suit a call equally, the one with fewer bare `T`s wins, and then the one with a body."""
    node, names = template.node.declaration, {each.at.text for each in template.node.parameters}
    assert isinstance(node, syntax.Function)
    return sum(each.type.at.text in names and not each.declarators[0].sizes for each in node.parameters), not node.body
