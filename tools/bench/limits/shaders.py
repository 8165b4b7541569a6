"""HLSL, effects and SPIR-V."""

import struct

from engine import shader
from engine.base import limits
from tools.bench.limits.case import case, repeated, shares

_SPIRV_HEAD = """OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "main"
{entries} OpExecutionMode %main OriginUpperLeft
%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %action = OpTypeFunction %void %yes = OpConstantTrue %bool
"""
_SPIRV_INSTRUCTIONS = 13  # of a module with nothing added


def _hlsl(before: str = "", body: str = "return x;") -> str:
    return f"float x;\n{before}\nfloat4 main() : SV_Target {{ {body} }}\n"


def _assembly(declarations: str = "", code: str = "", entries: str = "") -> str:
    main = f"%main = OpFunction %void None %action %start = OpLabel {code} OpReturn OpFunctionEnd\n"
    return _SPIRV_HEAD.format(entries=entries) + declarations + "\n" + main


def _array(element: str, count: int, storage: str) -> str:
    return f"""%count = OpConstant %int {count} %array = OpTypeArray {element} %count
        %pointer = OpTypePointer {storage} %array %it = OpVariable %pointer {storage}"""


def _doubling(first: str, twice: str, count: int) -> tuple[str, list[int]]:
    """Definitions of which each stands for two of the last, and those that together stand for `count` of the first."""
    set_bits = [bit for bit in range(count.bit_length()) if count >> bit & 1]
    return first + repeated(twice, count.bit_length() - 1), set_bits


@case(limits.SHADER_SOURCE_BYTES, "a.hlsl")
def long_source(size: int) -> str:
    return _hlsl().ljust(size)


@case(limits.SHADER_SOURCE_BYTES, "a.hlsl")
def long_includes(size: int) -> dict[str, str]:
    main = _hlsl('#include "b.h"').ljust(size // 2)
    return {"a.hlsl": main, "b.h": " " * (size - len(main))}


@case(limits.SHADER_INCLUDE_DEPTH, "a.hlsl")
def nested_includes(depth: int) -> dict[str, str]:
    headers = {f"a{n}.hlsl": f'#include "a{n + 1}.hlsl"' for n in range(depth - 1)}
    return headers | {"a.hlsl": _hlsl('#include "a0.hlsl"'), f"a{depth - 1}.hlsl": ""}


@case(limits.SHADER_TOKENS, "a.hlsl", share=0.9)
def a_token_a_line(count: int) -> str:
    return _hlsl(body="return x;" + "\n;" * count)


@case(limits.SHADER_TOKENS, "a.hlsl", share=0.9)
def doubling_macros(count: int) -> str:
    macros, bits = _doubling("#define M0 ;\n", "#define M{next} M{n} M{n}\n", count // 6 + 1)
    return _hlsl(macros, " ".join(f"M{bit}" for bit in bits) + " return x;")


@case(limits.SHADER_TOKENS, "a.hlsl", share=0.9)
def repeated_includes(count: int) -> dict[str, str]:
    return {"a.hlsl": _hlsl('#include "b.h"\n' * (count // 200 + 1)), "b.h": ""}


@case(limits.SHADER_TOKEN_LENGTH, "a.hlsl")
def long_name(length: int) -> str:
    return _hlsl(f"float {'y' * length};")


@case(limits.SHADER_NESTING, "a.hlsl", share=0.95)
def parentheses(depth: int) -> str:
    return _hlsl(body=f"return {'(' * depth}x{')' * depth};")


@case(limits.SHADER_NESTING, "a.spvasm")
def nested_types(depth: int) -> str:
    return _assembly("%t0 = OpTypeStruct" + repeated(" %t{next} = OpTypeStruct %t{n}", depth - 1))


@case(limits.SHADER_RECURSION, "a.hlsl", share=0.1)
def long_sum(terms: int) -> str:
    return _hlsl(body=f"return x{' + x' * terms};")


@case(limits.SHADER_CALL_DEPTH, "a.hlsl")
def nested_calls(depth: int) -> str:
    functions = "float f0() { return x; }" + repeated("float f{next}() {{ return f{n}(); }}\n", depth - 2)
    return _hlsl(functions, f"return f{depth - 2}();")


@case(limits.SHADER_ARRAY_ELEMENTS, "a.hlsl")
def long_array(length: int) -> str:
    return _hlsl(f"static float table[{length}];", "return table[x];")


@case(limits.VALUE_SCALARS, "a.hlsl")
def large_struct(scalars: int) -> str:
    fields = "".join(f"float a{n}[{part}];" for n, part in enumerate(shares(scalars, 50_000)))
    return _hlsl(f"struct Large {{ {fields} }};")


@case(limits.VALUE_SCALARS, "a.spvasm")
def large_variable(scalars: int) -> str:
    return _assembly(_array("%int", scalars, "Private"))


@case(limits.SHADER_INSTRUCTIONS, "a.hlsl", share=0.1)
def converted_arrays(count: int) -> str:
    conversions = "b = (int[100])a;" * (count // 300 + 1)
    return _hlsl("static float a[100]; static int b[100];", f"a[x] = x; {conversions} return b[x];")


@case(limits.SHADER_COPIES, "a.hlsl", share=0.2)
def unrolled_loops(count: int) -> str:
    inner = f"for (int j = 0; j < 10; j++) {{ sum += maps[j % 2][0]; {'sum *= x;' * 25} }}"
    outer = f"for (int i = 0; i < 2; i++) {{ sum += maps[i % 2][0]; {inner} }}"
    return _hlsl("Texture1D maps[2];", f"float4 sum = 0; {outer * (count // 1500 + 1)} return sum;")


@case(limits.SHADER_COPIES, "a.hlsl", share=0.2)
def doubling_calls(count: int) -> str:
    """A function that takes a struct with a texture in it is copied for each call."""
    first = "struct S { Texture1D map; }; S s; float4 f0(S t) { return t.map[0]; }"
    functions, bits = _doubling(first, "float4 f{next}(S t) {{ return f{n}(t) + f{n}(t); }}", count // 40 + 1)
    return _hlsl(functions, f"return {' + '.join(f'f{bit}(s)' for bit in bits)};")


@case(limits.SHADER_INSTRUCTIONS, "a.spvasm", share=0.1)
def inlined_calls(count: int) -> str:
    """GLSL cannot pass a pointer to a global, so these calls must all be inlined."""
    head = "= OpFunction %void None %taking %p{next} = OpFunctionParameter %pointer %l{next} = OpLabel"
    calls = "%a{n} = OpFunctionCall %void %f{n} %p{next} %b{n} = OpFunctionCall %void %f{n} %p{next}"
    first = f"%f0 {head.format(next=0)} %value = OpLoad %array %p0 OpStore %p0 %value OpReturn OpFunctionEnd\n"
    functions, bits = _doubling(first, f"%f{{next}} {head} {calls} OpReturn OpFunctionEnd\n", count // 2 + 1)
    code = " ".join(f"%call{bit} = OpFunctionCall %void %f{bit} %it" for bit in bits)
    return _assembly(_array("%int", 2, "Private") + " %taking = OpTypeFunction %void %pointer", code) + functions


@case(limits.SHADER_INSTRUCTIONS, "a.spvasm")
def long_assembly(count: int) -> str:
    return _assembly("OpNop\n" * (count - _SPIRV_INSTRUCTIONS))


@case(limits.SHADER_INSTRUCTIONS, "a.spv")
def long_bytecode(count: int) -> bytes:
    return shader.assemble(_assembly()) + struct.pack("<I", 1 << 16) * (count - _SPIRV_INSTRUCTIONS)


@case(limits.SHADER_INSTRUCTIONS, "a.hlsl", share=0.1)
def doubling_defaults(count: int) -> str:
    twice = "float f{next}(float a = f{n}() + f{n}()) {{ return a; }}"
    functions, bits = _doubling("float f0() { return x; }", twice, count // 5 + 1)
    return _hlsl(functions, f"return {' + '.join(f'f{bit}()' for bit in bits)};")


@case(limits.SHADER_INSTRUCTIONS, "a.hlsl", share=0.5)
def large_defaults(count: int) -> str:
    return _hlsl(repeated("float4 a{n}[100] = (float4[100])0;", count // 400 + 1))


@case(limits.SHADER_INSTRUCTIONS, "a.hlsl", share=0.5)
def inherited_fields(count: int) -> str:
    base = f"struct Base {{ {repeated('float a{n};', 500)} }};"
    return _hlsl(base + repeated("struct Heir{n} : Base {{}};", count // 500 + 1))


@case(limits.SHADER_OVERLOADS, "a.hlsl")
def many_overloads(count: int) -> str:
    return _hlsl(repeated("float f(float a[{next}]) {{ return a[0]; }}\n", count))


@case(limits.SHADER_ENTRY_POINTS, "a.fx")
def many_passes(count: int) -> str:
    passes = repeated("pass {{ PixelShader = compile ps_5_0 shade({n}); }}\n", count)
    return f"float4 shade(uniform int n) : SV_Target {{ return n; }} technique T {{ {passes} }}"


@case(limits.SHADER_ENTRY_POINTS, "a.hlsl")
def many_functions(count: int) -> str:
    return repeated("float4 shade{n}() : SV_Target {{ return {n}; }}\n", count)


@case(limits.SHADER_ENTRY_POINTS, "a.spvasm")
def many_entry_points(count: int) -> str:
    return _assembly(entries=repeated('OpEntryPoint Fragment %main "main{n}"\n', count - 1))


@case(limits.SPIRV_BYTES, "a.spvasm")
def large_assembly(size: int) -> str:
    return _assembly().ljust(size)


@case(limits.SPIRV_BYTES, "a.spv")
def large_bytecode(size: int) -> bytes:
    module = shader.assemble(_assembly())
    lengths = shares((size - len(module) + 3) // 4, 0xFFFF)
    return module + b"".join(struct.pack("<I", words << 16).ljust(4 * words, b"\0") for words in lengths)


@case(limits.CONTROL_NESTING, "a.spvasm")
def nested_branches(depth: int) -> str:
    opening = repeated("OpSelectionMerge %m{n} None OpBranchConditional %yes %t{n} %m{n} %t{n} = OpLabel\n", depth)
    return _assembly(code=opening + "".join(f"OpBranch %m{n} %m{n} = OpLabel\n" for n in reversed(range(depth))))


@case(limits.STAGE_VECTORS, "a.spvasm")
def many_inputs(count: int) -> str:
    declarations = "OpDecorate %it Location 0 OpDecorate %it Flat " + _array("%int", count, "Input")
    return _assembly(declarations, "%all = OpLoad %array %it")


@case(limits.RESOURCE_SLOTS, "a.spvasm")
def many_samplers(count: int) -> str:
    return _assembly("%sampler = OpTypeSampler " + _array("%sampler", count, "UniformConstant"))
