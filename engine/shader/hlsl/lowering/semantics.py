"""The system-value semantics of each stage."""

from typing import NamedTuple

from engine.shader.hlsl import types
from engine.shader.hlsl.types import BOOL, FLOAT, FLOAT4, INT, UINT, Numeric
from engine.shader.ir import BuiltIn, Mode

_UINT3 = types.vector(UINT.base, 3)
_FLOAT2 = types.vector(FLOAT.base, 2)


class SystemValue(NamedTuple):
    builtin: BuiltIn
    type: Numeric  # of the IR's variable
    mode: Mode | None = None


_DISTANCES = {
    "SV_ClipDistance": SystemValue(BuiltIn.CLIP_DISTANCE, FLOAT),
    "SV_CullDistance": SystemValue(BuiltIn.CULL_DISTANCE, FLOAT),
}
_LAYERS = {
    "SV_RenderTargetArrayIndex": SystemValue(BuiltIn.LAYER, UINT),
    "SV_ViewportArrayIndex": SystemValue(BuiltIn.VIEWPORT_INDEX, UINT),
}

# By stage and by whether it is an output. The names without "SV_" are Direct3D 9's.
SYSTEM_VALUES: dict[tuple[str, bool], dict[str, SystemValue]] = {
    ("vs", False): {
        "SV_VertexID": SystemValue(BuiltIn.VERTEX_INDEX, UINT),
        "SV_InstanceID": SystemValue(BuiltIn.INSTANCE_INDEX, UINT),
        "SV_ViewID": SystemValue(BuiltIn.VIEW_INDEX, UINT),
    },
    ("vs", True): {
        "SV_Position": SystemValue(BuiltIn.POSITION, FLOAT4),
        "PSIZE": SystemValue(BuiltIn.POINT_SIZE, FLOAT),
        **_DISTANCES,
        **_LAYERS,
    },
    ("ps", False): {
        "SV_Position": SystemValue(BuiltIn.FRAG_COORD, FLOAT4),
        "VPOS": SystemValue(BuiltIn.FRAG_COORD, FLOAT4),
        "SV_IsFrontFace": SystemValue(BuiltIn.FRONT_FACING, BOOL),
        "VFACE": SystemValue(BuiltIn.FRONT_FACING, BOOL),
        "SV_PrimitiveID": SystemValue(BuiltIn.PRIMITIVE_ID, UINT),
        "SV_SampleIndex": SystemValue(BuiltIn.SAMPLE_ID, UINT),
        "SV_Coverage": SystemValue(BuiltIn.SAMPLE_MASK, UINT),
        "SV_ViewID": SystemValue(BuiltIn.VIEW_INDEX, UINT),
        **_DISTANCES,
        **_LAYERS,
    },
    ("ps", True): {
        "SV_Depth": SystemValue(BuiltIn.FRAG_DEPTH, FLOAT),
        "DEPTH": SystemValue(BuiltIn.FRAG_DEPTH, FLOAT),
        "SV_DepthGreaterEqual": SystemValue(BuiltIn.FRAG_DEPTH, FLOAT, Mode.DEPTH_GREATER),
        "SV_DepthLessEqual": SystemValue(BuiltIn.FRAG_DEPTH, FLOAT, Mode.DEPTH_LESS),
        "SV_Coverage": SystemValue(BuiltIn.SAMPLE_MASK, UINT),
        "SV_StencilRef": SystemValue(BuiltIn.STENCIL_REF, UINT),
    },
    ("cs", False): {
        "SV_DispatchThreadID": SystemValue(BuiltIn.GLOBAL_INVOCATION_ID, _UINT3),
        "SV_GroupID": SystemValue(BuiltIn.WORKGROUP_ID, _UINT3),
        "SV_GroupThreadID": SystemValue(BuiltIn.LOCAL_INVOCATION_ID, _UINT3),
        "SV_GroupIndex": SystemValue(BuiltIn.LOCAL_INVOCATION_INDEX, UINT),
    },
    ("cs", True): {},
}
PASSED_THROUGH = ("SV_VERTEXID", "SV_INSTANCEID")  # between the stages, these are like any other semantic
TARGETS = ("SV_TARGET", "COLOR")
MOST_TARGETS = 8

# What [[vk::builtin("...")]] may name.
VULKAN_BUILTINS = {
    "PointSize": SystemValue(BuiltIn.POINT_SIZE, FLOAT),
    "PointCoord": SystemValue(BuiltIn.POINT_COORD, _FLOAT2),
    "HelperInvocation": SystemValue(BuiltIn.HELPER_INVOCATION, BOOL),
    "BaseVertex": SystemValue(BuiltIn.BASE_VERTEX, INT),
    "BaseInstance": SystemValue(BuiltIn.BASE_INSTANCE, INT),
    "DrawIndex": SystemValue(BuiltIn.DRAW_INDEX, INT),
}

# The IR keeps these in arrays.
ARRAYED = (BuiltIn.CLIP_DISTANCE, BuiltIn.CULL_DISTANCE, BuiltIn.SAMPLE_MASK)


def system_value(stage: str, is_output: bool, name: str) -> SystemValue | None:
    """`name` is in capitals, without its number."""
    return next((value for known, value in SYSTEM_VALUES[stage, is_output].items() if known.upper() == name), None)
