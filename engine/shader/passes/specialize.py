"""Replaces specialisation constants with their final values."""

from collections.abc import Mapping

from engine.base.errors import suggest
from engine.base.limits import SHADER_ARRAY_ELEMENTS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir.values import Number


def specialize(module: ir.Module, values: Mapping[int | str, Number]) -> None:
    """Give the constants with these ids or names these values, and all others their defaults."""
    constants = module.constants
    known = {key for each in constants.specializable for key in (each.spec_id, each.name) if key not in (None, "")}
    for key in values.keys() - known:
        raise ShaderError(f"there is no specialisation constant {key!r}; {suggest(str(key), map(str, known))}")
    specializer = _Specializer(module, values)
    for variable in [*module.variables, *(local for function in module.functions for local in function.locals)]:
        specializer.retype(variable)
        variable.initializer = variable.initializer and specializer.constant(variable.initializer)
    for function in module.functions:
        specializer.function(function)
    for entry in module.entry_points:
        entry.workgroup_size = tuple(map(specializer.constant, entry.workgroup_size))
    constants.specializable.clear()


class _Specializer:
    def __init__(self, module: ir.Module, values: Mapping[int | str, Number]) -> None:
        self._types = module.types
        self._constants = module.constants
        self._new_types: dict[ir.Type, ir.Type] = {}
        self._settled: dict[ir.Constant, ir.Constant] = {}
        for each in module.constants.specializable:
            value = values.get(each.name, each.default.value if each.spec_id is None else values.get(each.spec_id))
            self._settled[each] = each.default if value is None else module.constants.scalar(each.default.type, value)

    def function(self, function: ir.Function) -> None:
        self.retype(function)
        for block in ir.blocks_in(function.body):
            results = [result for inst in block.insts if isinstance(inst, ir.Construct) for result in inst.results]
            for value in (*block.params, *block.insts, *results):
                self.retype(value)
            users: list[ir.Inst | ir.Exit] = [*block.insts, block.exit]
            for user in users:
                user.args = [self.constant(arg) if isinstance(arg, ir.Constant) else arg for arg in user.args]

    def retype(self, value: ir.Value) -> None:
        value.type = self._type(value.type)

    def _type(self, type: ir.Type) -> ir.Type:
        if type not in self._new_types:
            self._new_types[type] = self._resized(type)
        return self._new_types[type]

    def _resized(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Pointer):
            return self._types.pointer(self._type(type.pointee), type.storage)
        if isinstance(type, ir.Struct):
            members = [member._replace(type=self._type(member.type)) for member in type.members]
            return self._types.struct(type.name, members, type.is_block)
        if not isinstance(type, ir.Array):
            return type
        count = type.count
        if type.sized_by:
            count = int(self._constants.components(self.constant(type.sized_by))[0].value)
            if not 0 < count <= max(SHADER_ARRAY_ELEMENTS.most, type.parts):
                raise ShaderError(f"a specialisation constant gives an array {count:,} elements")
        return self._types.array(self._type(type.element), count, type.stride)

    def constant(self, constant: ir.Constant) -> ir.Constant:
        if constant not in self._settled:
            self._settled[constant] = self._settle(constant)
        return self._settled[constant]

    def _settle(self, constant: ir.Constant) -> ir.Constant:
        type = self._type(constant.type)
        if isinstance(constant, ir.SpecExpression):
            args = [self.constant(arg) for arg in constant.args]
            resized = any(arg.type.parts != old.type.parts for arg, old in zip(args, constant.args, strict=True))
            if resized or type.parts != constant.type.parts:
                raise ShaderError(f"a constant of {constant.type} cannot change its size")
            return self._constants.expression(constant.op, type, args, constant.literals) or self._constants.undef(type)
        if type is constant.type:
            return constant
        if not isinstance(constant, ir.Composite):
            return self._constants.zero(type)
        if type.parts != len(constant.parts):
            raise ShaderError(f"a constant of {constant.type} cannot change its size")
        return self._constants.composite(type, map(self.constant, constant.parts))
