"""Liveness across barriers: the values that a vector of threads must spill while it waits."""

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.ir.shapes import is_reference


def has_barrier(block: ir.Block) -> bool:
    return any(inst.op is ops.ControlBarrier for inst in ir.insts_in(block))


def kept_across_barriers(function: ir.Function) -> set[ir.Value]:
    finder = _Finder()
    finder.block(function.body)
    return finder.kept


class _Finder:
    """Numbers the stretches of code that no barrier can interrupt. A value is kept if another stretch uses it."""

    def __init__(self) -> None:
        self.kept: set[ir.Value] = set()
        self._stretch = 0
        self._defined_in: dict[ir.Value, int] = {}

    def block(self, block: ir.Block) -> None:
        self._define(block.params)
        for inst in block.insts:
            self._use(inst.args)
            if isinstance(inst, ir.Construct):
                is_interrupted = any(map(has_barrier, inst.blocks))
                for inner in inst.blocks:
                    self._stretch += is_interrupted
                    self.block(inner)
                self._stretch += is_interrupted
                self._define(inst.results)
            elif inst.op is ops.ControlBarrier:
                self._stretch += 1
            else:
                self._defined_in[inst] = self._stretch
        self._use(block.exit.args)

    def _define(self, params: list[ir.Parameter]) -> None:
        self._defined_in.update(dict.fromkeys(params, self._stretch))

    def _use(self, values: list[ir.Value]) -> None:
        for value in values:
            if isinstance(value, ir.Inst) and is_reference(value):
                self._use(value.args)
            elif self._defined_in.get(value, self._stretch) != self._stretch:
                self.kept.add(value)
