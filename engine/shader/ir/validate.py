"""Checks that a module keeps the IR's rules, so that passes and back ends need not."""

from collections.abc import Sequence

from engine.base.limits import CONTROL_NESTING, SHADER_INSTRUCTIONS
from engine.shader.errors import Position, ShaderError
from engine.shader.ir import ops
from engine.shader.ir.code import Block, Construct, Exit, Function, If, Inst, Loop, Switch, blocks_in
from engine.shader.ir.enums import Storage
from engine.shader.ir.module import STAGE_NAMES, EntryPoint, Module, call_order
from engine.shader.ir.rules import MismatchError, need
from engine.shader.ir.types import (
    Array,
    Decorations,
    Handle,
    Matrix,
    Numeric,
    Pointer,
    Scalar,
    Struct,
    Type,
    Types,
    innermost,
)
from engine.shader.ir.values import Constant, Value, Variable

_PIXEL_ONLY = ops.DERIVATIVE_OPS | ops.named("InterpolateAt") | {ops.Demote}
# Their typing looks at the operands themselves, so it cannot be remembered by their types.
_SEE_VALUES = {ops.Access, ops.Call, ops.ControlBarrier, ops.MemoryBarrier, ops.Gather, ops.GatherCompare}
_SEE_VALUES |= ops.ATOMICS


def validate(module: Module) -> None:
    """Raise a ShaderError for the first rule that is broken."""
    checker = TypeChecker(module.types)
    for function in module.functions:
        _FunctionValidator(module, function, checker).run()
    validate_interface(module)


class TypeChecker:
    """Applies the typing rules, and remembers what has passed."""

    def __init__(self, types: Types) -> None:
        self._types = types
        self._passed: set[tuple[object, ...]] = set()

    def check(self, inst: Inst) -> None:
        op = inst.op
        key = (op, inst.type, inst.literals, *(inst.args if op in _SEE_VALUES else [arg.type for arg in inst.args]))
        if key in self._passed:
            return
        result = _call(inst) if op is ops.Call else op.rule(self._types, inst.type, inst.args, inst.literals)
        if result is not inst.type:
            raise MismatchError(f"the result is {inst.type}, but must be {result}")
        self._passed.add(key)


def _call(inst: Inst) -> Type:
    function = inst.args[0]
    if not isinstance(function, Function):
        raise MismatchError("what it calls is not a function")
    check_values(inst.args[1:], [param.type for param in function.params], f"'{function.name}'")
    return function.type


def check_values(values: Sequence[Value], wanted: Sequence[Type], taker: str) -> None:
    found = [value.type for value in values]
    if found != wanted:
        raise MismatchError(f"{taker} takes ({', '.join(map(str, wanted))}), not ({', '.join(map(str, found))})")


def check_head(construct: Construct) -> None:
    """Check what a construct decides by."""
    if isinstance(construct, Loop):
        check_values(construct.args, [param.type for param in construct.body.params], "the body")
        return
    type = construct.args[0].type
    kind = type.kind if isinstance(type, Scalar) else ""
    if isinstance(construct, Switch):
        need(kind in ("int", "uint"), f"the selector is {type}, but must be an integer")
        labels = [label if label is None else label & 0xFFFFFFFF for row in construct.labels for label in row]
        need(None in labels and len(set(labels)) == len(labels), "it needs a default, and no label twice")
    else:
        need(kind == "bool", f"the condition is {type}, but must be a bool")


class _FunctionValidator:
    def __init__(self, module: Module, function: Function, checker: TypeChecker) -> None:
        self._function = function
        self._checker = checker
        self._returns = [] if function.type is module.types.void else [function.type]
        self._visible: set[Value] = {*module.variables, *module.functions, *function.locals}
        self._around: list[tuple[Construct, Block]] = []
        self._doing: tuple[str, Position | None] = ("", None)

    def run(self) -> None:
        try:
            self._block(self._function.body)
        except MismatchError as error:
            what, position = self._doing
            raise ShaderError(f"{what} in '{self._function.name}': {error}", position) from None

    def _block(self, block: Block) -> None:
        defined: list[Value] = [*block.params]
        self._visible.update(defined)
        for inst in block.insts:
            self._operands(inst.op.name, inst)
            if isinstance(inst, Construct):
                self._construct(inst)
                values: Sequence[Value] = inst.results
            else:
                self._checker.check(inst)
                values = [inst]
            defined += values
            self._visible.update(values)
        self._operands(block.exit.jump, block.exit)
        check_values(block.exit.args, self._carried(block.exit), "its target")
        self._visible.difference_update(defined)

    def _operands(self, what: str, user: Inst | Exit) -> None:
        self._doing = (what, user.position)
        for at, arg in enumerate(user.args, 1):
            if arg not in self._visible and not isinstance(arg, Constant):
                raise MismatchError(f"operand {at} is not defined before it, in its block or one around it")

    def _construct(self, construct: Construct) -> None:
        check_head(construct)
        need(len(self._around) < CONTROL_NESTING.most, CONTROL_NESTING.exceeded(len(self._around) + 1))
        for block in construct.blocks:
            self._around.append((construct, block))
            self._visible.update(construct.blocks[0].params)
            self._block(block)
            self._around.pop()
        self._visible.difference_update(construct.blocks[0].params)

    def _carried(self, exit: Exit) -> list[Type]:
        """Check that an exit can get to where it goes, and return the types that it must carry there."""
        target = exit.target
        crossed: list[tuple[Construct, Block]] = []
        for construct, block in reversed(self._around):
            crossed.append((construct, block))
            if isinstance(construct, Loop) and block is construct.continuing and exit.jump != "unreachable":
                need(exit.jump == "repeat", "a continuing block can only run to its end")
            if construct is target:
                break
            need(not (target and isinstance(construct, Loop)), "it cannot get out of more than one loop")
        else:
            need(target is None and exit.jump in ("return", "discard", "unreachable"), "it is not inside its target")
            return self._returns if exit.jump == "return" else []
        if isinstance(target, Loop) and exit.jump == "continue":
            return [param.type for param in target.continuing.params]
        if isinstance(target, Loop) and exit.jump == "repeat":
            need(crossed == [(target, target.continuing)], "it must end the continuing block")
            return [param.type for param in target.body.params]
        if isinstance(target, Switch) and exit.jump == "fall_through":
            need(len(crossed) == 1, "it must end a case")
            return []
        need(exit.jump == "leave", f"it cannot go to a {construct.op.name}")
        need(len(crossed) == 1 or not isinstance(target, If), "it can only leave the innermost If")
        inner_switch = any(isinstance(inner, Switch) for inner, _ in crossed[:-1])
        need(not (inner_switch and isinstance(target, Switch)), "it can only leave the innermost Switch")
        return [result.type for result in construct.results]


def validate_interface(module: Module) -> None:
    """Check the global variables and entry points, and what each stage may do."""
    if not module.entry_points:
        raise ShaderError("the module has no entry point")
    for variable in module.variables:
        try:
            _variable(variable)
        except MismatchError as error:
            name = variable.name or str(variable.type.pointee)
            raise ShaderError(f"{variable.type.storage.name.lower()} variable '{name}': {error}") from None
    for entry in module.entry_points:
        _entry_point(module, entry)


def _variable(variable: Variable) -> None:
    type, storage = variable.type.pointee, variable.type.storage
    element = innermost(type)
    need(not isinstance(element, Pointer), "it cannot hold a pointer")
    if storage is Storage.HANDLE:
        need(isinstance(element, Handle), "it must be a texture or sampler; put other values in a buffer")
    elif storage in (Storage.UNIFORM, Storage.PUSH_CONSTANT, Storage.BUFFER):
        need(isinstance(element, Struct), "it must be a struct")
        _layout(element, Decorations(), "it")
    elif storage in (Storage.INPUT, Storage.OUTPUT):
        _varying(type, variable.decorations, False)
    else:
        need(storage in (Storage.PRIVATE, Storage.WORKGROUP), "it cannot be global")


def _layout(type: Type, decorations: Decorations, what: str) -> None:
    if isinstance(type, Struct):
        for index, member in enumerate(type.members):
            name = f"member '{member.name or index}'"
            offset = member.decorations.offset
            need(offset is not None and offset % 4 == 0, f"{name} needs an offset that is a multiple of 4")
            _layout(member.type, member.decorations, name)
    elif isinstance(type, Array):
        need(type.stride is not None and type.stride % 4 == 0, f"{what} needs an array stride that is a multiple of 4")
        _layout(type.element, decorations, what)
    elif isinstance(type, Matrix):
        stride = decorations.matrix_stride
        need(stride and stride % 4 == 0, f"{what} needs a matrix stride that is a multiple of 4")
    else:
        need(isinstance(type, Numeric) and type.scalar.kind != "bool", f"{what} is {type}, which has no layout")


def _varying(type: Type, decorations: Decorations, placed: bool) -> None:
    placed = placed or decorations.builtin is not None or decorations.location is not None
    if isinstance(type, Struct):
        for member in type.members:
            _varying(member.type, member.decorations, placed)
            placed = placed or member.decorations.location is not None
    elif isinstance(type, Array | Matrix):
        need(type.parts, "it needs a size")
        _varying(type.part(0), decorations, placed)
    else:
        need(isinstance(type, Numeric), f"{type} cannot pass between stages")
        need(placed, "it needs a location or a built-in")


def _entry_point(module: Module, entry: EntryPoint) -> None:
    if entry.function.params or entry.function.type is not module.types.void:
        raise ShaderError(f"entry point '{entry.name}' must take and return nothing")
    if entry.stage == "cs" and len(entry.workgroup_size) != 3:
        raise ShaderError(f"compute shader '{entry.name}' needs a workgroup size")
    total = 0
    for function in call_order([entry.function]):
        for block in blocks_in(function.body):
            total += len(block.insts)
            if entry.stage != "ps":
                _not_for_pixels(block, STAGE_NAMES[entry.stage])
    if total > SHADER_INSTRUCTIONS.most:
        raise ShaderError(SHADER_INSTRUCTIONS.exceeded(total))


def _not_for_pixels(block: Block, stage: str) -> None:
    for inst in block.insts:
        if inst.op in _PIXEL_ONLY:
            raise ShaderError(f"{inst.op.name} needs neighbouring pixels, which a {stage} shader lacks", inst.position)
    if block.exit.jump == "discard":
        raise ShaderError(f"a {stage} shader cannot discard", block.exit.position)
