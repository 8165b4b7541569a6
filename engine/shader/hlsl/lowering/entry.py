"""Lowers one entry point, with all that it reaches, to a module."""

from collections.abc import Sequence
from dataclasses import replace

from engine.base.limits import GROUP_THREADS
from engine.shader import ir
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.lowering.functions import Lowering
from engine.shader.hlsl.lowering.interface import Interface
from engine.shader.hlsl.lowering.places import Place, allocate, temporary
from engine.shader.hlsl.lowering.resources import Resources
from engine.shader.hlsl.report import SourceError
from engine.shader.hlsl.tree import Storage
from engine.shader.hlsl.types import Object, attribute_number

_DEEPEST_GROUP = 64  # threads along z


def lower(
    program: tree.Program, function: tree.Function, stage: ir.Stage, uniforms: Sequence[tree.Expression] | None = None
) -> ir.Module:
    """An effect gives `uniforms` for the function's uniform parameters; otherwise the application sets them."""
    if function.unsupported:
        raise function.unsupported
    lowering = Lowering(stage, function.at)
    b = lowering.b
    main = lowering.main = b.function = b.module.add_function(function.at.text, b.types.void)
    b.block, b.position = main.body, function.at.position
    parameters = [each for each in function.parameters if "uniform" in each.modifiers]
    proxies = _as_globals(function, parameters) if uniforms is None else []
    declare_uniforms(lowering.resources, [*program.globals, *proxies])
    given = uniforms or [tree.Reference(each.at, each.type, each) for each in proxies]
    modes = _run(lowering, function, dict(zip(parameters, given, strict=True)))
    finish_globals(lowering, program, keep_unused=uniforms is None)
    if stage == "ps" and "earlydepthstencil" in function.attributes:
        modes.add(ir.Mode.EARLY_FRAGMENT_TESTS)
    b.module.add_entry_point(main, stage, _group_size(function) if stage == "cs" else (), modes)
    return b.module


def finish_globals(lowering: Lowering, program: tree.Program, keep_unused: bool) -> None:
    """Initialise the globals that were used, in the order of their declarations, and assign registers."""
    order = {variable: index for index, variable in enumerate(program.globals)}
    prologues = sorted(lowering.prologues.items(), key=lambda item: order.get(item[0], -1))
    lowering.main.body.insts[:0] = [inst for _, block in prologues for inst in block.insts]
    lowering.resources.assign_registers()
    if keep_unused:
        lowering.resources.keep_unused()


def _as_globals(function: tree.Function, parameters: Sequence[tree.Variable]) -> list[tree.Variable]:
    buffer = tree.ConstantBuffer("$Params", function.at)
    proxies = [replace(each, storage=Storage.UNIFORM, assignments=0, buffer=buffer) for each in parameters]
    buffer.members = [each for each in proxies if not isinstance(types.innermost(each.type), Object)]
    return proxies


def declare_uniforms(resources: Resources, variables: Sequence[tree.Variable]) -> None:
    """Loose globals come first, so that they get b0."""
    uniforms = [each for each in variables if each.storage is Storage.UNIFORM]
    for variable in sorted(uniforms, key=lambda each: not (each.buffer and each.buffer.name.startswith("$"))):
        resources.declare(variable)


def _run(lowering: Lowering, function: tree.Function, uniforms: dict[tree.Variable, tree.Expression]) -> set[ir.Mode]:
    """Read the inputs, call the function and write the outputs."""
    b = lowering.b
    inputs, outputs = Interface(b, is_output=False), Interface(b, is_output=True)
    varying = [each for each in function.parameters if each not in uniforms]
    lowering.inputs = {each: inputs.add(each, each.name) for each in varying if each.passes_in}
    result = outputs.add(function, function.name) if function.type is not types.VOID else None
    written = {each: outputs.add(each, each.name) for each in varying if each.passes_out}
    legacy_position = outputs.legacy_position() if b.stage == "vs" else None
    inputs.finish()
    outputs.finish()

    arguments: dict[tree.Variable, Place] = {}
    for parameter in function.parameters:
        if parameter in uniforms:
            value = lowering.value(uniforms[parameter])
        else:
            value = lowering.inputs[parameter].load() if parameter.passes_in else b.zero(parameter.type)
        if parameter.passes_out:
            arguments[parameter] = allocate(b, parameter.type, parameter.name)
            arguments[parameter].store(value)
        else:
            arguments[parameter] = temporary(b, parameter.type, value)
    returned = lowering.invoke(function, arguments)
    if result:
        result.store(returned)
    for parameter, output in written.items():
        output.store(arguments[parameter].load())
    if legacy_position:
        legacy_position[1].store(legacy_position[0].load())
    return outputs.modes


def _group_size(function: tree.Function) -> list[int]:
    if len(function.attributes.get("numthreads", ())) != 3:
        raise SourceError(function.at, "a compute shader needs [numthreads(x, y, z)] in front of its function")
    x, y, z = size = [attribute_number(function.attributes, "numthreads", axis) or 0 for axis in range(3)]
    if not 1 <= x * y * z <= GROUP_THREADS.most or z > _DEEPEST_GROUP:
        most = f"z at most {_DEEPEST_GROUP} and at most {GROUP_THREADS.most:,} threads in all"
        raise SourceError(function.at, f"[numthreads] takes constants of at least 1, with {most}")
    return size
