"""Checks the declarations of variables and typedefs, with their initialisers, annotations and state blocks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.shader.hlsl import syntax, tree, types
from engine.shader.hlsl.checker import operators
from engine.shader.hlsl.checker.scope import Alias, Invalid, redefinition
from engine.shader.hlsl.checker.statements import StatementChecker, Statements
from engine.shader.hlsl.checker.typenames import TYPE_MODIFIERS
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.report import Report, SourceError, counted, did_you_mean
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Numeric, Object, Type

INTERPOLATION = frozenset({"linear", "centroid", "nointerpolation", "noperspective", "sample"})
_LOCAL = TYPE_MODIFIERS | {"static", "volatile"}
_GLOBAL = _LOCAL | INTERPOLATION | {"uniform", "extern", "shared", "groupshared", "globallycoherent", "inline"}

# The calls that a state block may hold, with the fewest and most arguments of each.
_STATE_CALLS = {
    "SetBlendState": (3, 3),
    "SetDepthStencilState": (2, 2),
    "SetRasterizerState": (1, 1),
    "OMSetRenderTargets": (2, 9),
    **{f"Set{stage}Shader": (1, 1) for stage in ("Vertex", "Hull", "Domain", "Geometry", "Pixel", "Compute")},
}


class VariableChecker(StatementChecker):
    def __init__(self, unit: syntax.Unit, report: Report, is_effect: bool) -> None:
        super().__init__(unit, report, is_effect)
        self.program = tree.Program(unit.at)
        self.buffer = tree.ConstantBuffer("$Globals", unit.at)  # where uniforms go just now
        self._bits_used: dict[tuple[Type, int], int] = {}  # in each word of bitfields
        self._statement_by_node[syntax.Enum] = self.enum

    def locals(self, node: syntax.Variables) -> Statements:
        declared = self.variables(node, _LOCAL, "a local variable", self._local)
        return [tree.Declare(each.at, each) for each in declared if each.storage is Storage.LOCAL]

    def globals(self, node: syntax.Variables) -> None:
        for attribute in node.attributes:
            if "::" not in attribute.name:
                self.report.error(attribute.at, f"attribute {attribute.at!r} cannot be put on a variable")
        self.variables(node, _GLOBAL, "a global variable", self._global)

    def variables(
        self,
        node: syntax.Variables,
        allowed: frozenset[str],
        what: str,
        finish: Callable[[tree.Variable, syntax.Declarator], None],
    ) -> list[tree.Variable]:
        """Declare each variable in the current scope, once `finish` has applied the rules of its kind."""
        if "typedef" in node.type.modifiers:
            self._typedefs(node)
            return []
        if not node.declarators:
            self._bare_struct(node.type)
            return []
        try:
            type, modifiers = self.type_name(node.type, allowed, what)
        except SourceError:
            for declarator in node.declarators:
                self.scope.symbols.setdefault(declarator.at.text, Invalid(declarator.at))
            raise
        return [*self._declare_each(node, type, modifiers, what, finish)]

    def _declare_each(
        self,
        node: syntax.Variables,
        type: Type,
        modifiers: frozenset[str],
        what: str,
        finish: Callable[[tree.Variable, syntax.Declarator], None],
    ) -> Iterator[tree.Variable]:
        attributes = self.attributes(node.attributes)
        for declarator in node.declarators:
            name = declarator.at
            variable = tree.Variable(
                self.scope.prefix + name.text, name, type, modifiers, declarator.semantic, attributes
            )
            try:
                if declarator.width and what != "a field":
                    raise SourceError(declarator.width.at, "only a struct's field can be a bitfield")
                self._complete(variable, declarator)
                finish(variable, declarator)
                if name.text:
                    self.scope.declare(name, variable)
            except SourceError as error:
                self.recover(error)
                self.scope.symbols.setdefault(name.text, Invalid(name) if declarator.sizes else variable)
            yield variable

    def _complete(self, variable: tree.Variable, declarator: syntax.Declarator) -> None:
        """Apply the sizes and the initialiser, which may supply the outermost size."""
        at, sizes, initialiser = declarator.at, declarator.sizes, declarator.initialiser
        if variable.type is types.VOID:
            raise SourceError(at, "a variable cannot be 'void'")
        if sizes and sizes[0] is None:
            element = self.with_sizes(at, variable.type, sizes[1:])
            self._complete_unsized(variable, element, declarator)
            return
        variable.type = self.with_sizes(at, variable.type, sizes)
        if isinstance(initialiser, syntax.Braces):
            variable.initialiser = operators.compose(initialiser.at, variable.type, self.list_items(initialiser))
        elif initialiser:
            variable.initialiser = self.coerced(initialiser, variable.type)

    def _complete_unsized(self, variable: tree.Variable, element: Type, declarator: syntax.Declarator) -> None:
        at = declarator.at
        if declarator.state_blocks:
            variable.type = self.array(at, element, len(declarator.state_blocks))
        elif declarator.initialiser:
            items = self.list_items(declarator.initialiser)
            given = sum(item.type.count for item in items)
            each = element.count if items and items[0].type == element else types.initialisers(element)
            if not (given and each) or given % each:
                raise SourceError(at, f"{counted(given, 'component')} cannot fill a whole number of '{element}'")
            variable.type = self.array(at, element, given // each)
            variable.initialiser = operators.compose(at, variable.type, items)
        elif isinstance(element, Object) and self.function is None and "static" not in variable.modifiers:
            variable.type = Array(element, 0)
        else:
            raise SourceError(at, "this array needs a size or an initialiser")

    def _local(self, variable: tree.Variable, declarator: syntax.Declarator) -> None:
        variable.name = declarator.at.text
        if declarator.semantic:
            self.report.error(declarator.semantic, "a local variable cannot have a semantic")
        if "static" in variable.modifiers and self._needs_locals(variable.initialiser):
            if "const" not in variable.modifiers:  # with const, it can be an ordinary local
                raise SourceError(variable.at, "a static gets its value before the shader starts, so not from a local")
        elif "static" in variable.modifiers:
            variable.storage = Storage.STATIC
            self.program.globals.append(variable)
        elif not declarator.initialiser and "const" in variable.modifiers:
            raise SourceError(variable.at, f"{variable.at!r} is const, so it needs an initialiser")
        elif not declarator.initialiser:
            self.targets.declared_unset(variable, self.loops)

    def _needs_locals(self, value: tree.Expression | None) -> bool:
        return value is not None and tree.mentions_locals(value) and self.evaluator.data(value) is None

    def _global(self, variable: tree.Variable, declarator: syntax.Declarator) -> None:
        at = declarator.at
        if isinstance(types.BUILT_IN.get(at.text), Numeric):
            raise SourceError(at, f"{at!r} is a type, so a global cannot have that name")
        variable.registers, variable.packoffset = declarator.registers, declarator.packoffset
        variable.annotations = self.annotations(declarator.annotations)
        if declarator.state_blocks is not None:
            if len(declarator.state_blocks) != variable.type.count and (variable.type.has_objects or declarator.sizes):
                blocks = counted(variable.type.count, "state block")
                raise SourceError(at, f"'{variable.type}' needs {blocks}, but has {len(declarator.state_blocks)}")
            variable.state_blocks = [self.states(block) for block in declarator.state_blocks]
        variable.storage = _storage_of_global(variable)
        if variable.storage is Storage.UNIFORM:
            self._uniform(variable)
        elif variable.storage is Storage.SPECIALISED:
            if not (variable.initialiser and isinstance(variable.type, Numeric) and variable.type.count == 1):
                raise SourceError(at, "a specialisation constant must be a scalar with an initialiser")
        elif variable.storage is Storage.SHARED and variable.type.has_objects:
            raise SourceError(at, f"groupshared memory cannot hold '{variable.type}'")
        self.program.globals.append(variable)

    def _uniform(self, variable: tree.Variable) -> None:
        is_object = isinstance(types.innermost(variable.type), Object)
        if variable.initialiser and not is_object and self.evaluator.data(variable.initialiser) is None:
            message = f"the default value of {variable.at!r} must be a constant; make it static to compute it"
            raise SourceError(variable.initialiser.at, message)
        if "vk::push_constant" in variable.attributes:
            if not isinstance(variable.type, types.Struct | Object):
                raise SourceError(variable.at, "a push constant must be a struct")
        elif not is_object:
            variable.buffer = self.buffer
            self.buffer.members.append(variable)

    def enum(self, node: syntax.Enum) -> Statements:
        """An enum is an integer with a type of its own, so that functions can be overloaded on it."""
        integer = self.type_name(node.base, frozenset(), "an enum's base")[0] if node.base else types.INT
        if not (isinstance(integer, Numeric) and integer.count == 1 and integer.base.family in ("int", "uint")):
            raise SourceError(node.at, f"an enum's base must be 'int' or 'uint', not '{integer}'")
        type, scope, value = integer, self.scope.child(node.at, node.at.text), 0
        if node.at.text != "enum":
            type = types.scalar(replace(integer.base, name=self.scope.prefix + node.at.text))
            self.declare_type(Alias(node.at, type))
            self.struct_scopes[type] = scope
        for each in node.enumerators:
            with self.inside(scope):
                value = self.integer(each.initialiser, "an enumerator's value") if each.initialiser else value
            constant = self.constant(each.at, type, value)
            for home in (scope,) if node.is_scoped else (scope, self.scope):
                home.declare(each.at, constant)
            value += 1
        return []

    def constant(self, name: Token, type: Type, value: int) -> tree.Variable:
        initialiser = tree.Constant(name, type, value)
        return tree.Variable(
            name.text, name, type, frozenset({"const"}), storage=Storage.STATIC, initialiser=initialiser
        )

    def _typedefs(self, node: syntax.Variables) -> None:
        type, modifiers = self.type_name(node.type, TYPE_MODIFIERS | {"typedef"}, "a typedef")
        for declarator in node.declarators:
            named = self.with_sizes(declarator.at, type, declarator.sizes)
            self.declare_type(Alias(declarator.at, named, modifiers - {"typedef"}))

    def declare_type(self, alias: Alias) -> None:
        name = alias.at
        if name.text in ("vector", "matrix") or (self.scope is self.global_scope and name.text in types.BUILT_IN):
            raise SourceError(name, f"{name!r} is a built-in type, and cannot be declared again")
        earlier = self.scope.types.setdefault(name.text, alias)
        if earlier.type != alias.type:
            raise redefinition(name, earlier.at)

    def _bare_struct(self, node: syntax.TypeName) -> None:
        """With no body, this declares the name ahead, which HLSL has no use for."""
        if node.definition:
            if not node.at.text.isidentifier():
                raise SourceError(node.at, "a struct with no name must declare a variable")
            self.type_name(node, frozenset(), "a struct's definition")

    def annotations(self, nodes: Sequence[syntax.Variables]) -> list[tree.Variable]:
        found: list[tree.Variable] = []
        with self.inside(self.scope.child(self.scope.at)):
            for node in nodes:
                found += self.variables(node, TYPE_MODIFIERS, "an annotation", lambda *_: None)
        return found

    def states(self, nodes: Sequence[syntax.State]) -> list[tree.State]:
        """Only an effect gives states a meaning, so here any name may be set, to any undeclared word."""
        checked = []
        self.in_state_block = True
        try:
            for node in nodes:
                if node.is_call:
                    _check_state_call(node)
                checked.append(tree.State(node.at, [*map(self.expression, node.values)], node.index, node.is_call))
        finally:
            self.in_state_block = False
        return checked


def _storage_of_global(variable: tree.Variable) -> Storage:
    if "vk::constant_id" in variable.attributes:
        return Storage.SPECIALISED
    if "groupshared" in variable.modifiers:
        return Storage.SHARED
    return Storage.STATIC if "static" in variable.modifiers else Storage.UNIFORM


def _check_state_call(node: syntax.State) -> None:
    if node.at.text not in _STATE_CALLS:
        raise SourceError(node.at, f"unknown state function {node.at!r}{did_you_mean(node.at.text, _STATE_CALLS)}")
    fewest, most = _STATE_CALLS[node.at.text]
    if not fewest <= len(node.values) <= most:
        raise SourceError(node.at, f"{node.at!r} takes {counted(fewest, 'argument')}, not {len(node.values)}")
