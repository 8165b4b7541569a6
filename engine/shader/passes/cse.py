"""Common subexpression elimination."""

from engine.shader import ir
from engine.shader.ir import ops
from engine.shader.ir.rules import READ_ONLY
from engine.shader.passes.rewrite import Replacements, substitute

_Key = tuple[object, ...]


def share_subexpressions(module: ir.Module, function: ir.Function) -> None:
    _block(function.body, {}, {})


def is_repeatable(inst: ir.Inst) -> bool:
    """Whether the same operands give the same result, wherever it runs."""
    if inst.op is ops.Load:
        pointer = inst.args[0].type
        return isinstance(pointer, ir.Pointer) and pointer.storage in READ_ONLY
    return inst.op.effect == "pure" and inst.op is not ops.Combine  # SPIR-V wants that beside its use


def _block(block: ir.Block, known: dict[_Key, ir.Inst], replacements: Replacements) -> None:
    kept, added = [], []
    for inst in block.insts:
        substitute(inst, replacements)
        if isinstance(inst, ir.Construct):
            for inner in inst.blocks:
                _block(inner, known, replacements)
        elif is_repeatable(inst):
            key = (inst.op, inst.type, inst.literals, inst.precise, *inst.args)
            earlier = known.setdefault(key, inst)
            if earlier is not inst:
                replacements[inst] = earlier
                continue
            added.append(key)
        kept.append(inst)
    substitute(block.exit, replacements)
    block.insts = kept
    for key in added:
        del known[key]
