"""Lowers functions, calls and globals, each when it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from engine.base.limits import SHADER_CALL_DEPTH
from engine.shader import ir
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lexer import Token
from engine.shader.hlsl.lowering.places import Memory, Place, RValue, UniformArray, allocate, temporary
from engine.shader.hlsl.lowering.resources import Resources
from engine.shader.hlsl.lowering.statements import StatementLowering
from engine.shader.hlsl.lowering.values import Value, ir_value
from engine.shader.hlsl.report import SourceError, note, over_limit
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Array, Numeric, attribute_number

_COST_OF_A_CALL = 5  # in instructions; default values that hold calls can multiply them


class Lowering(StatementLowering):
    def __init__(self, stage: ir.Stage, at: Token) -> None:
        super().__init__(stage, at)
        self.resources = Resources(self.b)
        self.main = self.b.function
        self.prologues: dict[tree.Variable, ir.Block] = {}  # the code that gives each global its first value
        self.inputs: dict[tree.Variable, Place] = {}  # the entry's parameters, as the interpolators behind them
        self._functions: dict[object, ir.Function] = {}
        self._defined: set[tree.Function] = set()
        self._active: dict[tree.Function | tree.Variable, None] = {}

    @contextmanager
    def _lowering(self, what: tree.Function | tree.Variable, function: ir.Function, block: ir.Block) -> Iterator[None]:
        """Suspend the current function to lower another, or a global's initialiser."""
        b = self.b
        if what in self._active:
            cycle = " -> ".join(each.name for each in [*self._active, what][[*self._active].index(what) :])
            raise SourceError(b.at, f"shaders cannot recurse, but this does: {cycle}; use a loop")
        if len(self._active) >= SHADER_CALL_DEPTH.most:
            raise over_limit(b.at, SHADER_CALL_DEPTH, "make the chain shorter")
        outer = b.function, b.block, b.position, b.precise, b.at, self.returned, self.in_prelude
        b.function, b.block, self.returned, self.in_prelude = function, block, None, False
        b.precise = "precise" in what.modifiers
        self._active[what] = None
        try:
            yield
        finally:
            del self._active[what]
            b.function, b.block, b.position, b.precise, b.at, self.returned, self.in_prelude = outer

    # Variables

    def variable(self, variable: tree.Variable) -> Place:
        if place := self.bound.get(variable):
            return place
        if variable.storage is Storage.UNIFORM and not variable.assignments:
            if isinstance(variable.type, Array) and not variable.type.has_objects:
                return UniformArray(self.b, variable.type, variable, lambda: self.uniform(variable))
            return self.uniform(variable)
        if variable.storage is Storage.PARAMETER or (variable.storage is Storage.LOCAL and variable.assignments):
            raise SourceError(self.b.at, f"'{variable.name}' has no value before the function runs")
        block = ir.Block(ir.Exit("return"))
        branches, self.b.branches = self.b.branches, 0
        with self._lowering(variable, self.main, block):
            self.move_to(variable.at)
            self.bound[variable] = self._global(variable)
        self.b.branches = branches
        self.prologues[variable] = block
        return self.bound[variable]

    def uniform(self, variable: tree.Variable) -> Place:
        return self.resources.uniform(variable)

    def _global(self, variable: tree.Variable) -> Place:
        b, type = self.b, variable.type
        if variable.storage is Storage.SHARED:
            if b.stage != "cs":
                raise SourceError(b.at, f"'{variable.name}' is groupshared, so only a compute shader can use it")
            return Memory(b, type, b.module.add_variable(b.ir_type(type), ir.Storage.WORKGROUP, variable.name))
        if variable.storage is Storage.UNIFORM:
            value = self.uniform(variable).load()
        else:
            value = self.value(variable.initialiser) if variable.initialiser else b.zero(type)
        if variable.storage is Storage.SPECIALISED:
            return RValue(b, type, self._specialisable(variable, value))
        if isinstance(value, ir.Constant) and not variable.assignments:
            return RValue(b, type, value)
        if isinstance(value, ir.Literal | ir.Composite | ir.Null):
            return Memory(b, type, b.private(value.type, variable.name, value))
        place = allocate(b, type, variable.name, is_global=True)
        place.store(value)
        return place

    def _specialisable(self, variable: tree.Variable, default: Value) -> ir.Value:
        number = attribute_number(variable.attributes, "vk::constant_id")
        if number is None or not isinstance(default, ir.Literal):
            raise SourceError(variable.at, "a specialisation constant needs a constant id and a constant value")
        return self.b.constants.spec_constant(default, number, variable.name)

    def input(self, node: tree.Expression) -> Place:
        match node:
            case tree.Reference() if node.variable in self.inputs:
                return self.inputs[node.variable]
            case tree.Field():
                return self.input(node.base).field(node.index, node.type)
            case tree.Swizzle():
                return self.input(node.base).pick(node.components, node.type)
            case tree.Element(index=tree.Expression() as index):
                return self.input(node.base).element(self.ir_value(index), node.type)
        raise SourceError(node.at, "this must be a parameter of the pixel shader's entry point, or a part of one")

    # Calls

    def call(self, node: tree.Call) -> Value:
        """Copy in, call, and copy out."""
        b, function = self.b, node.function
        b.charge(_COST_OF_A_CALL)
        pairs = [*zip(function.parameters, node.arguments, strict=True)]
        if function.this and node.this:
            pairs.insert(0, (function.this, node.this))
        arguments: dict[tree.Variable, Place] = {}
        outputs: list[tuple[Place, Place]] = []
        for parameter, argument in pairs:
            if not parameter.passes_out:
                arguments[parameter] = self._argument(parameter, argument)
                continue
            type, target = parameter.type, self.output(argument)
            copy = arguments[parameter] = allocate(b, type, parameter.name)
            copy.store(b.cast(target.load(), target.type, type) if parameter.passes_in else b.zero(type))
            if argument is node.this and target.type.count > type.count:  # the object of an inherited method
                target = target.pick(range(type.count), type)
            if argument is not node.this or node.changes_this:
                outputs.append((copy, target))
        if not self.in_prelude:
            b.at = node.at
        result = self._expand(function, arguments) if node.from_prelude else self.invoke(function, arguments)
        for copy, target in outputs:
            target.store(b.cast(copy.load(), copy.type, target.type))
        return result

    def _argument(self, parameter: tree.Variable, node: tree.Expression) -> Place:
        place = self.place(node)
        if isinstance(place, UniformArray) and not parameter.assignments:
            return place
        return temporary(self.b, parameter.type, place.load())

    def _expand(self, prelude_function: tree.Function, arguments: dict[tree.Variable, Place]) -> Value:
        """Inline a prelude function, which returns only at its end, so that it folds at the call site."""
        assert prelude_function.body
        *steps, last = prelude_function.body
        self.bound |= arguments
        outer, self.in_prelude = self.in_prelude, True
        try:
            self.statements(steps if isinstance(last, tree.Return) else prelude_function.body)
            return self.value(last.value) if isinstance(last, tree.Return) and last.value else ()
        finally:
            self.in_prelude = outer

    def invoke(self, function: tree.Function, arguments: dict[tree.Variable, Place]) -> Value:
        """The IR cannot pass objects, so a function is lowered anew for each set of objects that it is given.

        The same goes for uniform arrays, for constants that may pick among objects, and for an effect's arguments.
        """
        b = self.b
        if function.unsupported:
            raise function.unsupported
        if function.body is None:
            raise SourceError(b.at, f"'{function.name}' is declared but has no body", note(function.at, "it is here"))
        fixed = {each: self._fixed(each, place) for each, place in arguments.items() if each.type.has_objects}
        is_reusable = all(isinstance(each.type, types.Object) and not each.passes_out for each in fixed)
        fixed |= {each: place for each, place in arguments.items() if _is_worth_specializing(function, each, place)}
        passed = {
            each: place.pointer if each.passes_out and isinstance(place, Memory) else ir_value(place.load())
            for each, place in arguments.items()
            if each not in fixed
        }
        returned = allocate(b, function.type, "result", once=True) if function.type.has_objects else None
        key = (function, *((each, _identity(fixed[each])) for each in fixed)) if is_reusable else None
        if key is None or returned or key not in self._functions:
            with b.copying() if function in self._defined else nullcontext():
                self._functions[key] = self._define(function, fixed, passed, returned)
            self._defined.add(function)
        result = b.call(self._functions[key], [*passed.values()])
        return returned.load() if returned else result

    def _fixed(self, parameter: tree.Variable, argument: Place) -> Place:
        if parameter.passes_out:
            return argument
        copy = allocate(self.b, parameter.type, parameter.name)
        copy.store(argument.load())
        return copy

    def _define(
        self,
        function: tree.Function,
        fixed: dict[tree.Variable, Place],
        passed: dict[tree.Variable, ir.Value],
        returned: Place | None,
    ) -> ir.Function:
        b = self.b
        result = b.types.void if returned else b.ir_type(function.type)
        lowered = b.module.add_function(function.name, result, [(each.name, passed[each].type) for each in passed])
        if result is not b.types.void:
            lowered.body.exit.args = [b.constants.zero(result)]
        with self._lowering(function, lowered, lowered.body):
            self.returned = returned
            self.move_to(function.at)
            self.bound |= fixed
            self._bind_parameters([*passed], lowered.params)
            self.statements(function.body or [])
        return lowered

    def _bind_parameters(self, parameters: Sequence[tree.Variable], values: Sequence[ir.Value]) -> None:
        for parameter, value in zip(parameters, values, strict=True):
            if parameter.passes_out:
                self.bound[parameter] = Memory(self.b, parameter.type, value)
            elif isinstance(parameter.type, Numeric) and not parameter.assignments:
                self.bound[parameter] = RValue(self.b, parameter.type, value)
            else:
                self.bound[parameter] = allocate(self.b, parameter.type, parameter.name)
                self.bound[parameter].store(value)


def _identity(fixed: Place) -> object:
    return fixed.uniform if isinstance(fixed, UniformArray) else fixed.load()


def _is_worth_specializing(function: tree.Function, parameter: tree.Variable, argument: Place) -> bool:
    if isinstance(argument, UniformArray):
        return True
    if parameter.assignments or not (isinstance(argument, RValue) and isinstance(argument.value, ir.Literal)):
        return False
    is_index = isinstance(argument.value.value, int) and function.wants_constants
    return is_index or "uniform" in parameter.modifiers
