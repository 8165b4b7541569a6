"""Divergence analysis: finds what may differ between lanes. Uniform values stay scalars, with ordinary branches.

A merge point is the end of a construct, or a loop's continuing block. Lanes reconverge there if some may arrive before
others. Values and merge points are the nodes of one graph, whose edges say "if this varies, so does that".
"""

from collections import defaultdict
from collections.abc import Iterable

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.passes.rewrite import target_parameters

MergePoint = ir.Construct | ir.Block
_Node = ir.Value | ir.Block


def merge_point_of(exit: ir.Exit) -> MergePoint | None:
    if isinstance(exit.target, ir.Loop) and exit.jump == "continue":
        return exit.target.continuing
    return exit.target if exit.jump == "leave" else None


class Divergence:
    def __init__(self, function: ir.Function, sources: Iterable[ir.Value]) -> None:
        """`sources` vary by their nature: inputs, arrays that each lane has its own of, samples and atomics."""
        self.loops: dict[ir.Loop, int] = {}  # those that iterate, numbered from 1; the rest run once
        self._edges: dict[_Node, list[_Node]] = defaultdict(list)
        self._crossings: dict[MergePoint, list[MergePoint]] = defaultdict(
            list
        )  # where the exits that skip a merge point go
        self._around: list[MergePoint] = []
        self._met: set[MergePoint] = set()
        self._discarding: set[MergePoint] = set()
        self._block(function.body)
        # A discarded lane may never meet the test that ends its loop, so it must be able to leave alone.
        self._varying = self._reach([*sources, *self._discarding.intersection(self.loops)])

    def varies(self, value: ir.Value) -> bool:
        return value in self._varying

    def reconverges(self, place: MergePoint) -> bool:
        return place in self._varying

    def narrows(self, place: MergePoint) -> bool:
        """Whether fewer lanes may arrive than set out, as some have gone past it."""
        return any(map(self.reconverges, self._crossings.get(place, ())))

    def _block(self, block: ir.Block) -> None:
        for inst in block.insts:
            if isinstance(inst, ir.Loop):
                self._loop(inst)
                continue
            for arg in inst.args:
                self._edges[arg].append(inst)
            if isinstance(inst, ir.Construct):
                self._inside(inst, inst.results, inst.blocks)
            elif inst.op is ops.Demote:
                self._discarding.update(self._around)
        self._exit(block.exit)

    def _loop(self, loop: ir.Loop) -> None:
        self._carry(loop.args, loop.body.params)
        self._around.append(loop)
        self._edges[loop] += loop.results
        self._inside(loop.continuing, loop.continuing.params, [loop.body])
        self._block(loop.continuing)
        self._around.pop()

    def _inside(self, place: MergePoint, params: list[ir.Parameter], blocks: list[ir.Block]) -> None:
        self._edges[place] += params
        self._around.append(place)
        for block in blocks:
            self._block(block)
        self._around.pop()

    def _exit(self, exit: ir.Exit) -> None:
        self._carry(exit.args, target_parameters(exit))
        if exit.jump == "continue" and isinstance(exit.target, ir.Loop):
            self.loops.setdefault(exit.target, len(self.loops) + 1)
        if (place := merge_point_of(exit)) is None:
            return
        # An exit cannot jump past a merge point where other lanes are waiting. At a continuing block, none are
        # until a `continue` has been met: so the test at the top of a loop stays a real branch.
        self._met.add(place)
        for crossed in self._around[self._around.index(place) + 1 :]:
            if isinstance(crossed, ir.Construct) or crossed in self._met:
                self._edges[crossed].append(place)
            self._crossings[crossed].append(place)

    def _carry(self, values: list[ir.Value], params: list[ir.Parameter]) -> None:
        for value, param in zip(values, params, strict=False):
            self._edges[value].append(param)

    def _reach(self, pending: list[_Node]) -> set[_Node]:
        reached: set[_Node] = set()
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                pending += self._edges.get(node, ())
        return reached
