"""Demanded-components analysis. Unused scalars are not computed, fetched or interpolated."""

from collections import defaultdict
from collections.abc import Iterable

from engine.base.limits import SHADER_INSTRUCTIONS
from engine.shader import ir
from engine.shader.errors import ShaderError
from engine.shader.ir import ops
from engine.shader.ir.shapes import REARRANGING, rearrange, size

Demand = dict[ir.Value, set[int]]

_MOVES_AN_INSTRUCTION = 16  # moving scalars about makes no code, and only takes a little time


def is_componentwise(op: ir.Op) -> bool:
    """Whether each component of the result depends on that component of the operands alone."""
    if op in (ops.Cross, ops.Normalize, ops.FaceForward, ops.Reflect, ops.Refract):
        return False
    return op in (ops.Select, ops.FConvert, ops.VectorTimesScalar, ops.MatrixTimesScalar) or op.signature[-1:].isupper()


def find_demand(function: ir.Function) -> Demand:
    """A value that nothing uses is left out."""
    finder = _Finder()
    finder.block(function.body)
    return dict(finder.demand)


class _Finder:
    """Walks backwards, so that it has seen every use of a value when it comes to the definition."""

    def __init__(self) -> None:
        self.demand: Demand = defaultdict(set)
        self._work = 0

    def block(self, block: ir.Block) -> None:
        exit = block.exit
        if exit.target and exit.jump == "leave":
            for result, value in zip(exit.target.results, exit.args, strict=False):
                self._need(value, self.demand.get(result, ()))
        else:  # loop-carried values are assumed to be used
            self._need_all(exit.args)
        for inst in reversed(block.insts):
            if isinstance(inst, ir.Construct):
                for inner in inst.blocks:
                    self.block(inner)
            if inst in self.demand or inst.op.effect == "writes":
                self._spend(inst)
                self._operands(inst)

    def _operands(self, inst: ir.Inst) -> None:
        if inst.op in REARRANGING:
            sources = rearrange(inst, [[(arg, at) for at in range(size(arg.type))] for arg in inst.args])
            for arg, at in map(sources.__getitem__, self.demand[inst]):
                self.demand[arg].add(at)
        elif is_componentwise(inst.op):
            for arg in inst.args:
                self._need(arg, self.demand[inst] if size(arg.type) > 1 else [0])
        else:
            self._need_all(inst.args)

    def _need(self, value: ir.Value, scalars: Iterable[int]) -> None:
        if wanted := set(scalars):
            self.demand[value] |= wanted

    def _need_all(self, values: Iterable[ir.Value]) -> None:
        for value in values:
            if not isinstance(value, ir.Constant):
                self._need(value, range(size(value.type)))

    def _spend(self, inst: ir.Inst) -> None:
        """Copying a large array takes code for each of its elements. A constant one comes from a table."""
        if not (inst.op is ops.Store and isinstance(inst.args[1], ir.Constant)):
            widest = max(size(value.type) for value in (inst, *inst.args))
            self._work += widest if inst.op not in REARRANGING else 1 + widest // _MOVES_AN_INSTRUCTION
        if self._work > SHADER_INSTRUCTIONS.most:
            raise ShaderError(
                f"copying values piece by piece: {SHADER_INSTRUCTIONS.exceeded(self._work)}", inst.position
            )
