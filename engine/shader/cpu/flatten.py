"""Turns an entry point, with all that it calls, into one function that keeps its values in registers."""

from engine.shader import ir, passes
from engine.shader.ir import Storage
from engine.shader.ir.shapes import size
from engine.shader.passes.discard import demote_discards
from engine.shader.passes.inline import Inliner
from engine.shader.passes.rewrite import Replacements, substitute
from engine.shader.passes.speculate import speculate

_LARGEST_IN_REGISTERS = 64  # scalars


def flatten(module: ir.Module, entry: ir.EntryPoint, outputs: list[ir.Variable]) -> ir.Function:
    """The function returns the values of `outputs`, from its end alone. It has no `discard` exit, and no call."""
    main = module.add_function(entry.name, module.types.void)
    b = ir.Builder(module, main)
    b.call(entry.function, [])
    main.body.exit = ir.Exit("return", None, [b.load(variable) for variable in outputs])
    functions = ir.call_order([main])
    inliner = Inliner(module, functions, "all")
    for function in functions:
        demote_discards(module, function)
        inliner.run(function)
        if function is main:
            _adopt_globals(module, main)
        passes.simplify(module, function, lambda type: size(type) > _LARGEST_IN_REGISTERS)
    speculate(main)
    return main


def _adopt_globals(module: ir.Module, main: ir.Function) -> None:
    """With no other function left to share them, static globals and outputs are only locals."""
    adopted: Replacements = {}
    for variable in module.variables:
        if variable.type.storage in (Storage.PRIVATE, Storage.OUTPUT):
            local = ir.Variable(module.types.pointer(variable.type.pointee), variable.name, None, variable.initializer)
            main.locals.append(local)
            adopted[variable] = local
    for inst in ir.insts_in(main.body):
        substitute(inst, adopted)
