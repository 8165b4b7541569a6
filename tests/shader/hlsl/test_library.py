"""Every entry of the library's tables gives valid code for every type that its signature accepts."""

import subprocess
from dataclasses import replace

import pytest

from engine import shader
from engine.shader import spirv
from engine.shader.hlsl import types
from engine.shader.hlsl.builtin import MismatchError, Passing, object_placeholders, placeholders
from engine.shader.hlsl.library import catalogue
from engine.shader.ir.validate import validate
from tests import outside

GENERICS = ["float", "int3", "uint", "bool2", "double2", "float1", "half1x3", "float3x3", "int2x3", "float1x1"]
UNSUPPORTED = {"abort", "noise", "GetRenderTargetSampleCount", "GetRenderTargetSamplePosition"}
OBJECTS = {
    f"{name}<{element}>" if kind.role is not types.Role.BYTES else name
    for name, kind in types.BUILT_IN.items()
    if isinstance(kind, types.Object) and name == kind.name and catalogue.methods(kind)
    for element in ("float4", "float", "uint2")
}


class Program:
    """Gathers calls, whose arguments and results the optimiser cannot see through."""

    def __init__(self):
        self.globals, self.statements = ["float seed;"], []

    def call(self, builtin, known, receiver=None):
        parameters = [each for each in builtin.parameters if known.get(each.type, True)]
        given = [known.get(each.type) or types.BUILT_IN.get(each.type) or known["T"] for each in parameters]
        try:
            result = builtin.bind(given, receiver, None).result
        except MismatchError:
            return
        if any(each.passing is Passing.REF for each in parameters) and known["T"].count > 1:
            return
        arguments = ", ".join(map(self._argument, parameters, given))
        call = f"{'object.' if receiver else ''}{builtin.name}({arguments})"
        self.statements.append(f"{call};" if result is types.VOID else f"total += (float){call};")

    def _argument(self, parameter, type):
        name = f"v{len(self.globals)}"
        if isinstance(type, types.Object):
            self.globals.append(f"{type} {name};")
        elif parameter.passing is Passing.REF:
            self.globals.append(f"RWStructuredBuffer<{type}> {name};")
            return f"{name}[0]"
        elif parameter.passing is Passing.OUT:
            self.globals.append(f"static {type} {name};")
        else:
            return "uv" if parameter.passing is Passing.INPUT else f"({type})seed"
        return name

    def check(self, stage):
        assert self.statements
        head = "[numthreads(1, 1, 1)] void main()" if stage == "cs" else "float main(float uv : UV) : SV_Target"
        body = "\n".join(["float total = 0;", *self.statements, "return total;" * (stage == "ps")])
        bytecode = shader.compile_source(
            "\n".join([*self.globals, f"{head} {{ {body} }}"]), stage=stage, optimize=False
        )
        validate(spirv.read(bytecode))
        judged = subprocess.run([outside.program("spirv-val"), "-"], input=bytecode, capture_output=True)
        assert judged.returncode == 0, judged.stderr.decode()


@pytest.mark.parametrize("generic", GENERICS)
def test_intrinsics(generic):
    program, known = Program(), placeholders(types.BUILT_IN[generic])
    for name, builtins in catalogue.functions().items():
        if name not in UNSUPPORTED and "Barrier" not in name and (generic == "float" or not name.startswith("tex")):
            for builtin in builtins:
                program.call(builtin, known)
    program.check("ps")


def test_barriers():
    program = Program()
    program.statements = [f"{name}();" for name in catalogue.functions() if "Barrier" in name]
    assert len(program.statements) == 6
    program.check("cs")


@pytest.mark.slow
@pytest.mark.parametrize("declared", sorted(OBJECTS))
def test_methods(declared):
    name, _, element = declared.removesuffix(">").partition("<")
    kind = replace(types.BUILT_IN[name], element=types.BUILT_IN.get(element))
    program, known = Program(), {**object_placeholders(kind, None), "T": types.UINT}
    program.globals.append("[[vk::input_attachment_index(0)]] " * name.startswith("Subpass") + f"{declared} object;")
    for builtins in catalogue.methods(kind).values():
        for builtin in builtins:
            program.call(builtin, known, kind)
    program.check("ps")


@pytest.mark.parametrize("call", ["abort()", "noise(1)", "GetRenderTargetSampleCount()", "WaveActiveSum(1)"])
def test_what_is_not_supported_is_named(call):
    with pytest.raises(shader.ShaderError, match=f"'{call.partition('(')[0]}' is not supported: "):
        shader.compile_source(f"float4 main() : SV_Target {{ {call}; return 0; }}")
