"""Demote-to-helper: a discarded pixel keeps running, as in Direct3D, so that its neighbours' derivatives stay right."""

from engine.shader import ir
from engine.shader.ir import Storage, ops
from engine.shader.passes.rewrite import Replacements, substitute

HELPER_LOOP_LIMIT = 1024  # iterations that a helper may keep a loop running, since a `discard` may be its only exit


def demote_discards(module: ir.Module, function: ir.Function) -> None:
    """Replace each `discard` exit with a `Demote` and an ordinary exit."""
    owners = {
        block: inst for inst in ir.insts_in(function.body) if isinstance(inst, ir.Construct) for block in inst.blocks
    }
    for block in ir.blocks_in(function.body):
        if block.exit.jump == "discard":
            owner, position = owners.get(block), block.exit.position
            carried = owner.results if owner else [function] * (function.type is not module.types.void)
            values = [module.constants.undef(each.type) for each in carried]
            block.insts.append(ir.Inst(ops.Demote, module.types.void, [], (), position))
            block.exit = ir.Exit("leave" if owner else "return", owner, values, position)


def defer_discards(module: ir.Module, entry: ir.EntryPoint) -> None:
    """Emulate demotion for GLSL, where derivatives are undefined after `discard`: set a flag, and discard at the end.

    A shader that takes no derivative after a discard is left alone.
    """
    functions, summaries = ir.call_order([entry.function]), dict[ir.Value, str]()
    for function in functions:
        summaries[function] = _events(function.body, summaries)
    if "d" not in summaries[entry.function].partition("k")[2]:
        return
    types, constants = module.types, module.constants
    flag = module.add_variable(types.boolean, Storage.PRIVATE, "discarded", None, constants.boolean(False))
    iterations = module.add_variable(types.i32, Storage.PRIVATE, "helper_iterations", None, constants.i32(0))
    for function in functions:
        demote_discards(module, function)
        _guard(ir.Builder(module, function), flag, iterations)
    b = ir.Builder(module, module.add_function(entry.name, types.void))
    b.call(entry.function, [])
    b.if_(b.load(flag)).then.exit = ir.Exit("discard")
    entry.function = b.function


def _events(block: ir.Block, summaries: dict[ir.Value, str]) -> str:
    """Derivatives ("d") and discards ("k") in the order in which they can run, without repeats."""
    events = ""
    for inst in block.insts:
        if isinstance(inst, ir.Construct):
            events += "".join(_events(inner, summaries) for inner in inst.blocks) * (1 + isinstance(inst, ir.Loop))
        elif inst.op is ops.Call:
            events += summaries[inst.args[0]]
        else:
            events += "d" * (inst.op in ops.DERIVATIVE_OPS) + "k" * (inst.op is ops.Demote)
    before, discard, after = (events + "k" * (block.exit.jump == "discard")).partition("k")
    return before[:1] + discard + "d" * ("d" in after)


def _guard(b: ir.Builder, flag: ir.Variable, iterations: ir.Variable) -> None:
    """Keep a helper from writing to resources, and from looping for ever."""
    replacements: Replacements = {}
    for block in ir.blocks_in(b.function.body):
        insts, block.insts, b.block = block.insts, [], block
        for inst in insts:
            b.position = inst.position
            substitute(inst, replacements)
            if inst.op is ops.Demote:
                b.store(flag, b.constants.boolean(True))
            elif _writes_resource(inst):
                result = b.local(inst.type) if inst.op.has_result else None
                with b.inside(b.if_(b.load(flag)).otherwise):
                    b.block.insts.append(inst)
                    if result:
                        b.store(result, inst)
                replacements |= {inst: b.load(result)} if result else {}
            else:
                block.insts.append(inst)
        substitute(block.exit, replacements)
    for loop in [inst for inst in ir.insts_in(b.function.body) if isinstance(inst, ir.Loop)]:
        insts, loop.body.insts, b.block, b.position = loop.body.insts, [], loop.body, loop.position
        b.store(iterations, count := b.op(ops.IAdd, b.load(iterations), b.convert(b.load(flag), b.types.i32)))
        b.if_(b.op(ops.SGreaterThan, count, b.constants.i32(HELPER_LOOP_LIMIT))).then.exit = ir.Exit("discard")
        loop.body.insts += insts


def _writes_resource(inst: ir.Inst) -> bool:
    if inst.op is ops.Store:
        return isinstance(pointer := inst.args[0].type, ir.Pointer) and pointer.storage is Storage.BUFFER
    return inst.op is ops.ImageWrite or inst.op in ops.ATOMICS
