"""Function inlining."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from typing import Literal

from engine.base.limits import CONTROL_NESTING, SHADER_INSTRUCTIONS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir import ops
from engine.shader.passes.rewrite import Replacements, is_opaque, substitute

Which = Literal["required", "chosen", "all"]

SMALL_FUNCTION = 24  # instructions
LARGE_FUNCTION = 96  # a chain of single calls would otherwise be copied once for each of its links
_DEEPEST_CHOICE = CONTROL_NESTING.most // 2  # leaves room for what must be inlined


def must_inline(function: ir.Function) -> bool:
    """GLSL can neither pass a texture and its sampler apart, nor refer to anything but by copying it."""
    for value in (function, *function.params):
        type = value.type
        if isinstance(type, ir.Pointer) and type.storage is not ir.Storage.FUNCTION:
            return True
        if is_opaque(type.pointee if isinstance(type, ir.Pointer) else type):
            return True
    return False


class Inliner:
    """Give it each function after all those that it calls.

    By choice it takes a function that is small, or has one caller, so the code cannot grow much; but none that returns
    early or discards, as the driver does better with those.
    """

    def __init__(self, module: ir.Module, functions: list[ir.Function], which: Which = "chosen") -> None:
        self._module = module
        self._which = which
        calls = [inst for function in functions for inst in ir.insts_in(function.body) if inst.op is ops.Call]
        self._callers = Counter(inst.args[0] for inst in calls)
        self._entries = {entry.function for entry in module.entry_points}
        self._callees: dict[ir.Function, _CalleeInfo] = {}
        self._budget = SHADER_INSTRUCTIONS.most

    def run(self, function: ir.Function) -> None:
        if self._callers:
            self._block(ir.Builder(self._module, function), function.body, {}, 0)

    def _block(self, b: ir.Builder, block: ir.Block, results: Replacements, depth: int) -> None:
        insts, block.insts = block.insts, []
        for inst in insts:
            if results:
                substitute(inst, results)
            if inst.op is ops.Call and (info := self._chosen(b.function, inst, depth)):
                b.block, b.position = block, inst.position
                results[inst] = _expand(b, inst, info)
                continue
            block.insts.append(inst)
            if isinstance(inst, ir.Construct):
                for inner in inst.blocks:
                    self._block(b, inner, results, depth + 1)
        substitute(block.exit, results)

    def _chosen(self, caller: ir.Function, call: ir.Inst, depth: int) -> "_CalleeInfo | None":
        callee = call.args[0]
        assert isinstance(callee, ir.Function)
        info = self._callees.get(callee) or self._callees.setdefault(callee, _CalleeInfo(callee))
        if not info.is_required and self._which != "all":
            is_only_call = self._callers[callee] == 1 and (info.size <= LARGE_FUNCTION or caller in self._entries)
            is_cheap = info.size <= SMALL_FUNCTION or is_only_call
            fits = depth + info.depth <= _DEEPEST_CHOICE and info.size <= self._budget - SHADER_INSTRUCTIONS.most // 2
            if self._which == "required" or not (is_cheap and fits and info.has_single_exit):
                return None
        self._budget -= info.size + 1
        if self._budget < 0:
            raise ShaderError(f"inlining: {SHADER_INSTRUCTIONS.exceeded(SHADER_INSTRUCTIONS.most - self._budget)}")
        if depth + info.depth + 2 > CONTROL_NESTING.most:
            raise ShaderError(f"inlining: {CONTROL_NESTING.exceeded(depth + info.depth + 2)}", call.position)
        return info


class _CalleeInfo:
    def __init__(self, function: ir.Function) -> None:
        blocks = ir.blocks_in(function.body)
        depths = {function.body: 0}
        for block in blocks:
            for inst in block.insts:
                if isinstance(inst, ir.Construct):
                    depths.update(dict.fromkeys(inst.blocks, depths[block] + 1))
        self.function = function
        self.is_required = must_inline(function)
        self.size = sum(len(block.insts) for block in blocks) + len(function.locals)
        self.depth = max(depths.values())
        self.has_single_exit = function.body.exit.jump == "return" and not any(
            block.exit.jump in ("return", "discard") for block in blocks[1:]
        )


def _expand(b: ir.Builder, call: ir.Inst, info: _CalleeInfo) -> ir.Value:
    """Add a copy of the callee's code, and return its result."""
    callee = info.function
    copies: Replacements = dict(zip(callee.params, call.args[1:], strict=True))
    for variable in callee.locals:
        copies[variable] = b.local(variable.type.pointee, variable.name)
        if variable.initializer:
            b.store(copies[variable], variable.initializer)
    body = ir.Block(ir.Exit("unreachable"))
    _copy_block(callee.body, body, copies)
    if info.has_single_exit:
        b.block.insts += body.insts
        return body.exit.args[0] if body.exit.args else call

    # Returning becomes leaving a loop that runs once.
    result = None if isinstance(callee.type, ir.Void) else b.local(callee.type, "result")
    returned = b.local(b.types.boolean, "returned")
    b.store(returned, b.constants.boolean(False))
    once = b.loop()
    once.blocks[0] = body

    def leave(loop: ir.Loop, values: list[ir.Value]) -> None:
        if result and values:
            b.store(result, values[0])
        b.store(returned, b.constants.boolean(True))
        b.leave(loop, *(b.constants.undef(each.type) for each in loop.results))

    _redirect_returns(b, body, once, returned, leave)
    return b.load(result) if result else call


def _redirect_returns(
    b: ir.Builder, block: ir.Block, loop: ir.Loop, returned: ir.Value, leave: Callable[[ir.Loop, list[ir.Value]], None]
) -> bool:
    """Make each return leave the innermost loop, and pass that on after each loop. Say whether there was any."""
    found = False
    insts, block.insts = block.insts, []
    with b.inside(block):
        for inst in insts:
            block.insts.append(inst)
            if isinstance(inst, ir.Loop):
                if _redirect_returns(b, inst.body, inst, returned, leave):
                    found = True
                    with b.inside(b.if_(b.load(returned)).then):
                        leave(loop, [])
            elif isinstance(inst, ir.Construct):
                for inner in inst.blocks:
                    found |= _redirect_returns(b, inner, loop, returned, leave)
        if block.exit.jump == "return":
            found = True
            leave(loop, block.exit.args)
    return found


def _copy_params(params: list[ir.Parameter], copies: Replacements) -> list[ir.Parameter]:
    new = [ir.Parameter(param.type, param.name) for param in params]
    copies.update(zip(params, new, strict=True))
    return new


def _copy_block(source: ir.Block, block: ir.Block, copies: Replacements) -> None:
    for inst in source.insts:
        args = [copies.get(arg, arg) for arg in inst.args]
        new: ir.Inst
        if isinstance(inst, ir.Construct):
            new = copies[inst] = copy(inst)
            new.args, new.results = args, _copy_params(inst.results, copies)
            new.blocks = [ir.Block(each.exit) for each in inst.blocks]
            for old, inner in zip(inst.blocks, new.blocks, strict=True):
                inner.params = _copy_params(old.params, copies)
                _copy_block(old, inner, copies)
        else:
            new = copies[inst] = ir.Inst(inst.op, inst.type, args, inst.literals, inst.position)
            new.name, new.precise = inst.name, inst.precise
        block.insts.append(new)
    exit = source.exit
    target = copies[exit.target] if exit.target else None
    assert target is None or isinstance(target, ir.Construct)
    block.exit = ir.Exit(exit.jump, target, [copies.get(arg, arg) for arg in exit.args], exit.position)
