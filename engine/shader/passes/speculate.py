"""`[flatten]`: runs both sides of an `if` for every pixel, so that derivatives inside it are defined."""

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.passes.cse import is_repeatable

_FLATTEN = 1  # SPIR-V's selection control


def flattened_branches(function: ir.Function) -> list[ir.If]:
    """Those for which the hint can change a value: they take a derivative, or call something that might."""
    branches = [inst for inst in ir.insts_in(function.body) if isinstance(inst, ir.If) and inst.hint == _FLATTEN]
    relevant = ops.DERIVATIVE_OPS | {ops.Call}
    return [each for each in branches if any(inst.op in relevant for inst in _contents(each))]


def speculate(function: ir.Function) -> None:
    """Hoist all that has no side effect out of each such branch. Calls must be inlined, and locals promoted."""
    branches = set[ir.Inst](flattened_branches(function))
    branches |= {inst for each in branches for inst in _contents(each) if isinstance(inst, ir.If)}
    for block in reversed(ir.blocks_in(function.body)) if branches else ():
        block.insts = [each for inst in block.insts for each in (*(_hoist(inst) if inst in branches else ()), inst)]


def _hoist(branch: ir.Inst) -> list[ir.Inst]:
    assert isinstance(branch, ir.If)
    hoisted = []
    for block in branch.blocks:
        insts, block.insts, pinned, has_written = block.insts, [], set[ir.Value](), False
        for inst in insts:
            whole = [inst, *_contents(inst)]
            constructs = [each for each in whole if isinstance(each, ir.Construct)]
            exits = [inner.exit for each in constructs for inner in each.blocks]
            writes = any(each.op.effect == "writes" and not isinstance(each, ir.Construct) for each in whole)
            is_stale = has_written and any(
                each.op in (ops.Load, ops.ImageRead) and not is_repeatable(each) for each in whole
            )
            operands = [arg for users in (whole, exits) for user in users for arg in user.args]
            if writes or is_stale or {exit.target for exit in exits} - {*constructs} or not pinned.isdisjoint(operands):
                block.insts.append(inst)
                pinned.update([inst, *(result for each in constructs for result in each.results)])
                has_written |= writes
            else:
                hoisted.append(inst)
    return hoisted


def _contents(inst: ir.Inst) -> list[ir.Inst]:
    return [each for block in inst.blocks for each in ir.insts_in(block)] if isinstance(inst, ir.Construct) else []
