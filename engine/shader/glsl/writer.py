"""Translates a SPIR-V entry point to GLSL."""

from collections.abc import Sequence

from engine.shader import ir, passes, spirv
from engine.shader.errors import ShaderError
from engine.shader.glsl.buffers import Buffers
from engine.shader.glsl.context import Context, bare
from engine.shader.glsl.functions import write_function
from engine.shader.glsl.resources import Resources
from engine.shader.glsl.stages import StageInterface
from engine.shader.glsl.statements import Line, Shared
from engine.shader.glsl.translation import Translation, Varying
from engine.shader.interface import Interface
from engine.shader.ir import BuiltIn, Storage
from engine.shader.passes.discard import defer_discards
from engine.shader.passes.inline import Inliner
from engine.shader.passes.speculate import flattened_branches, speculate


def translate(
    bytecode: bytes, version: int = 330, *, feeds: Sequence[Varying] | None = None, clip_control: bool = False
) -> Translation:
    """Translate the first entry point for a driver whose highest GLSL is `version`.

    A vertex shader is linked by giving it the `varyings` of its pixel shader as `feeds`. It negates y, and without
    `clip_control` it also moves depth from 0..1 to OpenGL's -1..1.
    """
    module = spirv.read(bytecode)
    if any(map(flattened_branches, module.functions)):
        module = spirv.read(spirv.write(_speculated(module)))  # reading turns the values of exits back into locals
    passes.legalize(module)
    entry = module.entry_points[0]
    if entry.stage == "ps":
        defer_discards(module, entry)
    interface = Interface(module, entry)
    context = Context(module, entry.stage, version)
    stage, resources = StageInterface(context, interface, feeds), Resources(context, interface)
    shared = Shared(context, stage, resources, Buffers(context, resources), dict(stage.names))
    variables = [line for each in module.variables if interface.uses(each) and (line := _variable(shared, each))]

    code: list[Line] = []
    for function in interface.functions:
        shared.names[function] = context.name(function.name or "function")
        code += [("", None), *write_function(shared, function)]
    main = [*resources.prologue, *stage.before, f"{shared.names[entry.function]}();", *stage.after]
    if BuiltIn.POSITION in stage.written:
        # Drawn upside down, the picture has Direct3D's origin and fill rule.
        main.append("gl_Position.y = -gl_Position.y;")
        if not clip_control:
            main.append("gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;")

    context.position = None
    declarations = [*context.declarations, *resources.declarations(), *stage.declarations, *variables]
    head = [*context.requirements.header(), "", *declarations]
    tail = ["", "void main() {", *(f"    {statement}" for statement in main), "}"]
    lines = [*((text, None) for text in head), *code, *((text, None) for text in tail)]
    return Translation(
        "\n".join([text for text, _ in lines]) + "\n",
        context.requirements.version,
        tuple(stage.varyings),
        tuple(resources.uniform_blocks),
        tuple(resources.texture_units),
        tuple(resources.storage_blocks),
        tuple(resources.images),
        stage.clip_distances,
        tuple([position for _, position in lines]),
    )


def _speculated(module: ir.Module) -> ir.Module:
    functions = ir.call_order([module.entry_points[0].function])
    inliner = Inliner(module, functions, "all")
    for function in functions:
        inliner.run(function)
        passes.simplify(module, function)
    speculate(functions[-1])
    return module


def _variable(shared: Shared, variable: ir.Variable) -> str:
    """Declare a global that is neither a resource nor a part of the stage's interface."""
    context, storage = shared.context, variable.type.storage
    if storage not in (Storage.PRIVATE, Storage.WORKGROUP, Storage.INPUT, Storage.OUTPUT) or variable in shared.names:
        return ""
    name = shared.names[variable] = context.name(variable.name)
    declaration = f"{context.type(variable.type.pointee)} {name}"
    if storage is not Storage.WORKGROUP:
        return declaration + (f" = {bare(context.constant(variable.initializer))};" if variable.initializer else ";")
    if context.stage != "cs" or variable.initializer:
        raise ShaderError(f"'{variable.name}' is groupshared, so it needs a compute shader and has no initial value")
    return f"shared {declaration};"
