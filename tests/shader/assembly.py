"""Short SPIR-V texts: a test gives only what is special about its shader."""

from engine.shader import spirv

_PIXEL_SHADER = """
OpCapability Shader
%std = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %coord %out
OpExecutionMode %main OriginUpperLeft
OpName %main "main"
OpName %coord "coord"
OpName %out "out"
{annotations}
OpDecorate %coord BuiltIn FragCoord
OpDecorate %out Location 0
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4
%action = OpTypeFunction %void
%int_ptr = OpTypePointer Function %int
%in_ptr = OpTypePointer Input %vec4
%out_ptr = OpTypePointer Output %int
%coord = OpVariable %in_ptr Input
%out = OpVariable %out_ptr Output
%true = OpConstantTrue %bool
%false = OpConstantFalse %bool
%minus = OpConstant %int -1
{integers}
{declarations}
%main = OpFunction %void None %action
%entry = OpLabel
{variables}
%at = OpLoad %vec4 %coord
%fx = OpCompositeExtract %float %at 0
%x = OpConvertFToS %int %fx
{code}
OpStore %out %result
OpReturn
OpFunctionEnd
{functions}
"""


def pixel_shader(code, declarations="", annotations="", variables="", functions=""):
    """`code` makes the integer %result from %x, the pixel's column. %0 to %10 are those integers."""
    integers = "\n".join(f"%{value} = OpConstant %int {value}" for value in range(11))
    return spirv.assemble(_PIXEL_SHADER.format_map(locals()), "test.spvasm")
