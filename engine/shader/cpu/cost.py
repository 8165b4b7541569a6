"""Cost model: whether running a block with an empty mask is cheaper than branching around it."""

from engine.shader import ir
from engine.shader.cpu.arithmetic import TRANSCENDENTAL
from engine.shader.ir import ops
from engine.shader.ir.shapes import REARRANGING, size

_BRANCH_COST = 16  # in simple vector instructions; it is often mispredicted
_SLOW = TRANSCENDENTAL | {ops.UDiv, ops.SDiv, ops.UMod, ops.SRem, ops.SMod, ops.Refract}
_SLOW |= {ops.VectorTimesMatrix, ops.MatrixTimesVector, ops.MatrixTimesMatrix, ops.Determinant, ops.MatrixInverse}


def is_cheap(block: ir.Block) -> bool:
    """A cheap block has no control flow, and does nothing that lanes outside the mask could notice."""
    return len(block.insts) <= 4 * _BRANCH_COST and sum(map(_cost, block.insts)) < _BRANCH_COST


def _cost(inst: ir.Inst) -> int:
    if inst.op in REARRANGING or inst.op in (ops.Access, ops.Demote):
        return 0
    if inst.op is ops.Load and isinstance(pointer := inst.args[0].type, ir.Pointer):
        return size(inst.type) if pointer.storage is ir.Storage.UNIFORM else _BRANCH_COST
    if inst.op.effect != "pure" or inst.op in _SLOW:
        return _BRANCH_COST
    return max(size(value.type) for value in (inst, *inst.args))
