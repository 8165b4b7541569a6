"""GLSL's built-in types, variables and constants, and the inputs that Shadertoy declares for a shader."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.shader.hlsl import types
from engine.shader.hlsl.types import BASES, Object, Role, Type
from engine.shader.ir import BuiltIn


def _numerics() -> Iterator[tuple[str, Type]]:
    for name in ("bool", "int", "uint", "float", "double"):
        for size in range(1, 5):
            yield (type := types.row(BASES[name], size)).glsl_name, type
    for base, prefix in ((types.FLOAT.base, ""), (types.DOUBLE.base, "d")):
        for columns in range(2, 5):
            yield f"{prefix}mat{columns}", types.matrix(base, columns, columns)
            yield from ((f"{prefix}mat{columns}x{rows}", types.matrix(base, columns, rows)) for rows in range(2, 5))


def _objects() -> Iterator[Object]:
    shapes = ("1D", "1DArray", "2D", "2DArray", "2DRect", "2DMS", "2DMSArray", "3D", "Cube", "CubeArray", "Buffer")
    for prefix, base in (("", types.FLOAT.base), ("i", types.INT.base), ("u", types.UINT.base)):
        for shape in shapes:
            dimension = shape.removesuffix("Array").removesuffix("MS").removesuffix("Rect")
            texture = Object(f"{prefix}texture{shape}", Role.TEXTURE, dimension, "Array" in shape, "MS" in shape)
            yield (texture := replace(texture, element=types.vector(base, 4)))
            yield replace(texture, name=f"{prefix}image{shape}", writable=True)
            # A buffer or a multisampled texture is only fetched from, so it needs no sampler.
            yield (combined := replace(texture, name=f"{prefix}sampler{shape}", combined=texture.has_mips))
            if not prefix and texture.has_mips and dimension != "3D":
                yield replace(combined, name=f"sampler{shape}Shadow")
        subpass = Object(f"{prefix}subpassInput", Role.TEXTURE, "SubpassData", element=types.vector(base, 4))
        yield from (subpass, replace(subpass, name=f"{subpass.name}MS", multisampled=True))
    yield from (Object(name, Role.SAMPLER) for name in ("sampler", "samplerShadow"))
    yield Object("atomic_uint", Role.STRUCTURED, writable=True, element=types.UINT)


TYPES: dict[str, Type] = {**dict(_numerics()), **{each.name: each for each in _objects()}, "void": types.VOID}


class SystemVariable(NamedTuple):
    type: str  # ending in "[]" for an array that its uses give a size
    builtin: BuiltIn | None  # None for the first colour outputs
    inputs: str = ""  # the stages in which it is one
    outputs: str = ""


VARIABLES = {
    "gl_VertexID": SystemVariable("int", BuiltIn.VERTEX_INDEX, "vs"),
    "gl_VertexIndex": SystemVariable("int", BuiltIn.VERTEX_INDEX, "vs"),
    "gl_InstanceID": SystemVariable("int", BuiltIn.INSTANCE_INDEX, "vs"),
    "gl_InstanceIndex": SystemVariable("int", BuiltIn.INSTANCE_INDEX, "vs"),
    "gl_BaseVertex": SystemVariable("int", BuiltIn.BASE_VERTEX, "vs"),
    "gl_BaseInstance": SystemVariable("int", BuiltIn.BASE_INSTANCE, "vs"),
    "gl_DrawID": SystemVariable("int", BuiltIn.DRAW_INDEX, "vs"),
    "gl_ViewIndex": SystemVariable("int", BuiltIn.VIEW_INDEX, "vs ps"),
    "gl_Position": SystemVariable("vec4", BuiltIn.POSITION, outputs="vs"),
    "gl_PointSize": SystemVariable("float", BuiltIn.POINT_SIZE, outputs="vs"),
    "gl_ClipDistance": SystemVariable("float[]", BuiltIn.CLIP_DISTANCE, "ps", "vs"),
    "gl_CullDistance": SystemVariable("float[]", BuiltIn.CULL_DISTANCE, "ps", "vs"),
    "gl_Layer": SystemVariable("int", BuiltIn.LAYER, "ps", "vs"),
    "gl_ViewportIndex": SystemVariable("int", BuiltIn.VIEWPORT_INDEX, "ps", "vs"),
    "gl_FragCoord": SystemVariable("vec4", BuiltIn.FRAG_COORD, "ps"),
    "gl_FrontFacing": SystemVariable("bool", BuiltIn.FRONT_FACING, "ps"),
    "gl_PointCoord": SystemVariable("vec2", BuiltIn.POINT_COORD, "ps"),
    "gl_PrimitiveID": SystemVariable("int", BuiltIn.PRIMITIVE_ID, "ps"),
    "gl_SampleID": SystemVariable("int", BuiltIn.SAMPLE_ID, "ps"),
    "gl_SamplePosition": SystemVariable("vec2", BuiltIn.SAMPLE_POSITION, "ps"),
    "gl_SampleMaskIn": SystemVariable("int[]", BuiltIn.SAMPLE_MASK, "ps"),
    "gl_HelperInvocation": SystemVariable("bool", BuiltIn.HELPER_INVOCATION, "ps"),
    "gl_FragColor": SystemVariable("vec4", None, outputs="ps"),
    "gl_FragData": SystemVariable("vec4[]", None, outputs="ps"),
    "gl_FragDepth": SystemVariable("float", BuiltIn.FRAG_DEPTH, outputs="ps"),
    "gl_FragStencilRef": SystemVariable("int", BuiltIn.STENCIL_REF, outputs="ps"),
    "gl_SampleMask": SystemVariable("int[]", BuiltIn.SAMPLE_MASK, outputs="ps"),
    "gl_NumWorkGroups": SystemVariable("uvec3", BuiltIn.NUM_WORKGROUPS, "cs"),
    "gl_WorkGroupID": SystemVariable("uvec3", BuiltIn.WORKGROUP_ID, "cs"),
    "gl_LocalInvocationID": SystemVariable("uvec3", BuiltIn.LOCAL_INVOCATION_ID, "cs"),
    "gl_GlobalInvocationID": SystemVariable("uvec3", BuiltIn.GLOBAL_INVOCATION_ID, "cs"),
    "gl_LocalInvocationIndex": SystemVariable("uint", BuiltIn.LOCAL_INVOCATION_INDEX, "cs"),
}

# Declarations that are made when their names are first used. The limits are the least that the specification allows.
_LIMITS = """VertexAttribs=16 VertexUniformComponents=1024 VertexUniformVectors=256 VertexOutputComponents=64
    VertexOutputVectors=16 VaryingComponents=60 VaryingFloats=60 VaryingVectors=15 VertexTextureImageUnits=16
    TextureImageUnits=16 CombinedTextureImageUnits=48 FragmentInputComponents=128 FragmentInputVectors=15
    FragmentUniformComponents=1024 FragmentUniformVectors=256 DrawBuffers=8 ClipDistances=8 CullDistances=8
    CombinedClipAndCullDistances=8 ImageUnits=8 Samples=4 ProgramTexelOffset=7 ComputeUniformComponents=1024
    ComputeTextureImageUnits=16 ComputeImageUniforms=8 ComputeAtomicCounters=8 ComputeAtomicCounterBuffers=1
    AtomicCounterBindings=1 FragmentImageUniforms=8 CombinedImageUniforms=8 CombinedShaderOutputResources=8"""
CONSTANTS = {
    **{f"gl_Max{each.partition('=')[0]}": f"const int gl_Max{each};" for each in _LIMITS.split()},
    "gl_MinProgramTexelOffset": "const int gl_MinProgramTexelOffset = -8;",
    "gl_MaxComputeWorkGroupCount": "const ivec3 gl_MaxComputeWorkGroupCount = ivec3(65535);",
    "gl_MaxComputeWorkGroupSize": "const ivec3 gl_MaxComputeWorkGroupSize = ivec3(1024, 1024, 64);",
    "gl_DepthRange": "const struct gl_DepthRangeParameters { float near, far, diff; } gl_DepthRange = {0., 1., 1.};",
}
SHADERTOY = {
    "iResolution": "uniform vec3 iResolution;",
    **{name: f"uniform float {name};" for name in ("iTime", "iGlobalTime", "iTimeDelta", "iFrameRate")},
    **{name: f"uniform vec4 {name};" for name in ("iMouse", "iDate")},
    "iFrame": "uniform int iFrame;",
    "iSampleRate": "uniform float iSampleRate = 44100.0;",
    "iChannelTime": "uniform float iChannelTime[4];",
    "iChannelResolution": "uniform vec3 iChannelResolution[4];",
    **{f"iChannel{number}": f"uniform sampler2D iChannel{number};" for number in range(4)},
}
SHADERTOY_MAIN = "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }"
