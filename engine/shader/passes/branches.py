"""Removes the branches that cannot be taken, and the code that cannot be reached."""

from engine.shader import ir
from engine.shader.passes.rewrite import Replacements, substitute


def prune_branches(module: ir.Module, function: ir.Function) -> bool:
    """Say whether a branch was decided, which may leave more to fold."""
    pruner = _Pruner()
    pruner.block(function.body)
    return pruner.decided


class _Pruner:
    def __init__(self) -> None:
        self.decided = False
        self._replacements: Replacements = {}
        self._left: set[ir.Construct] = set()
        self._in_continuing = False

    def block(self, block: ir.Block) -> None:
        pending, block.insts = block.insts[::-1], []
        exit = block.exit
        arrivals: dict[ir.Inst, ir.Exit] = {}  # for each If that was opened up, the end of the side that is taken
        while pending:
            inst = pending.pop()
            if inst in arrivals:
                substitute(arrivals[inst], self._replacements)
                assert isinstance(inst, ir.Construct)
                self._replacements.update(zip(inst.results, arrivals[inst].args, strict=True))
                continue
            if self._replacements:
                substitute(inst, self._replacements)
            if isinstance(inst, ir.If) and isinstance(inst.args[0], ir.Literal):
                self.decided = True
                taken = inst.then if inst.args[0].bits else inst.otherwise
                if taken.exit.target is inst:
                    arrivals[inst] = taken.exit
                    pending.append(inst)
                else:
                    pending, exit = [], taken.exit
                pending += taken.insts[::-1]
                continue
            block.insts.append(inst)
            if isinstance(inst, ir.Construct) and not self._construct(inst):
                pending, exit = [], ir.Exit("unreachable")
        block.exit = exit
        substitute(exit, self._replacements)
        if exit.target and exit.jump in ("leave", "fall_through"):
            self._left.add(exit.target)

    def _construct(self, construct: ir.Construct) -> bool:
        """Say whether anything after it can run."""
        if isinstance(construct, ir.Switch) and isinstance(construct.args[0], ir.Literal):
            self._keep_taken_case(construct, construct.args[0].bits)
        outer = self._in_continuing
        for block in construct.blocks:
            self._in_continuing = outer or (isinstance(construct, ir.Loop) and block is construct.continuing)
            self.block(block)
        self._in_continuing = outer
        # SPIR-V wants a continuing block to end in its back edge, even after an endless loop.
        return construct in self._left or outer

    def _keep_taken_case(self, switch: ir.Switch, selector: int) -> None:
        """The switch itself stays, since a `break` anywhere in the case leaves it."""
        blocks = {
            label if label is None else label & 0xFFFFFFFF: at for at, row in enumerate(switch.labels) for label in row
        }
        first = last = blocks.get(selector, blocks[None])
        while switch.blocks[last].exit.jump == "fall_through" and last + 1 < len(switch.blocks):
            last += 1
        switch.blocks = switch.blocks[first : last + 1]
        # The cases that it falls into still need labels, so they get ones that the selector does not have.
        switch.labels = [((selector + at) & 0xFFFFFFFF if at else None,) for at in range(len(switch.blocks))]
