"""Dead code elimination: instructions, carried values, constructs, variables and functions."""

from collections import defaultdict
from itertools import compress

from engine.shader import ir
from engine.shader.ir import Storage, ops
from engine.shader.passes.rewrite import target_parameters


def remove_dead_code(module: ir.Module, function: ir.Function) -> None:
    marker = _Marker(function)
    live = marker.run()
    for loop in marker.loops:
        loop.args = list(compress(loop.args, [param in live for param in loop.body.params]))
    for block in marker.blocks:
        block.insts = [inst for inst in block.insts if inst in live]
        if block.exit.target and block.exit.args:
            block.exit.args = list(
                compress(block.exit.args, [param in live for param in target_parameters(block.exit)])
            )
    for construct in marker.constructs:
        construct.results = [result for result in construct.results if result in live]
        for block in construct.blocks:
            block.params = [param for param in block.params if param in live]
    function.locals = [variable for variable in function.locals if variable in live]


def remove_dead_globals(module: ir.Module) -> None:
    """Resources, inputs and outputs stay, so that a program may set one that the shader has stopped using."""
    module.functions = ir.call_order(entry.function for entry in module.entry_points)
    internal = (Storage.PRIVATE, Storage.WORKGROUP)
    if any(variable.type.storage in internal for variable in module.variables):
        used = {arg for function in module.functions for inst in ir.insts_in(function.body) for arg in inst.args}
        module.variables = [each for each in module.variables if each in used or each.type.storage not in internal]


class _Marker:
    """Marks what side effects depend on as live."""

    def __init__(self, function: ir.Function) -> None:
        self.blocks: list[ir.Block] = []
        self.constructs: list[ir.Construct] = []
        self.loops: list[ir.Loop] = []
        self._needs: dict[ir.Value, list[ir.Value]] = defaultdict(list)  # besides an instruction's operands
        self._roots: list[ir.Value] = []
        self._locals: dict[ir.Value, ir.Value] = {variable: variable for variable in function.locals}
        self._analyze(function.body, [])

    def _analyze(self, block: ir.Block, owner: list[ir.Value]) -> None:
        """`owner` holds the construct that the block is in. That has to stay if anything in it has an effect."""
        self.blocks.append(block)
        needs, locals = self._needs, self._locals
        for inst in block.insts:
            if isinstance(inst, ir.Construct):
                self._construct(inst, owner)
            elif inst.op is ops.Store and inst.args[0] in locals:  # matters only if the variable is read
                needs[locals[inst.args[0]]] += (inst, *owner)
            elif inst.op.effect == "writes":
                self._roots += (inst, *owner)
            elif inst.op is ops.Access and inst.args[0] in locals:
                locals[inst] = locals[inst.args[0]]
        exit = block.exit
        for param, value in zip(target_parameters(exit), exit.args, strict=False):
            needs[param] += (value, *owner)
        if exit.target is None:
            self._roots += (*exit.args, *owner)
        elif [exit.target] != owner:
            needs[exit.target] += owner

    def _construct(self, construct: ir.Construct, owner: list[ir.Value]) -> None:
        self.constructs.append(construct)
        self._needs[construct] += owner
        for result in construct.results:
            self._needs[result].append(construct)
        if isinstance(construct, ir.Loop):
            self.loops.append(construct)
            for param, value in zip(construct.body.params, construct.args, strict=True):
                self._needs[param].append(value)
        else:
            self._needs[construct] += construct.args
        for block in construct.blocks:
            self._analyze(block, [construct])

    def run(self) -> set[ir.Value]:
        live: set[ir.Value] = set()
        pending, needs = self._roots, self._needs
        while pending:
            value = pending.pop()
            if value not in live:
                live.add(value)
                if type(value) is ir.Inst:
                    pending += value.args
                elif value in needs:
                    pending += needs[value]
        return live
