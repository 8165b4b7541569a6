"""Passes over the IR. Each changes a module in place, keeps it valid, and takes time in proportion to its size."""

from collections.abc import Callable

from engine.shader import ir
from engine.shader.passes.branches import prune_branches
from engine.shader.passes.cse import share_subexpressions
from engine.shader.passes.dead import remove_dead_code, remove_dead_globals
from engine.shader.passes.fold import fold_constants
from engine.shader.passes.inline import Inliner, must_inline
from engine.shader.passes.promote import is_array, promote_locals
from engine.shader.passes.rewrite import is_opaque
from engine.shader.passes.specialize import specialize

__all__ = ["legalize", "optimize", "simplify", "specialize"]

_MOST_ROUNDS = 4


def optimize(module: ir.Module) -> None:
    """Callees come first, so that they are small by the time that they are weighed for inlining."""
    functions = ir.call_order(entry.function for entry in module.entry_points)
    inliner = Inliner(module, functions)
    for function in functions:
        inliner.run(function)
        simplify(module, function)
    remove_dead_globals(module)


def simplify(module: ir.Module, function: ir.Function, keeps_in_memory: Callable[[ir.Type], bool] = is_array) -> None:
    """All the passes that work within one function."""
    promote_locals(module, function, keeps_in_memory)
    for _ in range(_MOST_ROUNDS):
        fold_constants(module, function)
        if not prune_branches(module, function):
            break
    share_subexpressions(module, function)
    remove_dead_code(module, function)


def legalize(module: ir.Module) -> None:
    """Trace every texture, sampler and buffer back to its global, as a back end needs. Most modules need nothing."""
    if not any(must_inline(each) or _keeps_handles(each) for each in module.functions):
        return
    functions = ir.call_order(entry.function for entry in module.entry_points)
    inliner = Inliner(module, functions, "required")
    for function in functions:
        inliner.run(function)
        promote_locals(module, function, keeps_in_memory=lambda type: True)
        fold_constants(module, function)
        remove_dead_code(module, function)


def _keeps_handles(function: ir.Function) -> bool:
    return any(map(is_opaque, {variable.type.pointee for variable in function.locals}))
