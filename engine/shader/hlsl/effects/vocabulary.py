"""The states that an effect may set, the values that each takes, and what it is called in Direct3D 11."""

from collections.abc import Callable
from typing import NamedTuple

from engine.shader.effect import Data


class Choice(NamedTuple):
    """Enumerants in the order of their numbers, which start at `first`; and Direct3D 9's names for some of them."""

    names: str
    first: int = 1
    aliases: tuple[tuple[str, str], ...] = ()


class Field(NamedTuple):
    key: str  # in `States`
    kind: Choice | Callable[[Data], Data]


def color(value: Data) -> list[float]:
    """Four floats, or Direct3D 9's 0xAARRGGBB."""
    if isinstance(value, int):
        return [(value >> shift & 0xFF) / 255 for shift in (16, 8, 0, 24)]
    red, green, blue, alpha = map(float, value if isinstance(value, list) else [value] * 4)
    return [red, green, blue, alpha]


def mask(value: Data) -> int:
    return int(value) & 0xFFFF_FFFF


def _byte(value: Data) -> int:
    return int(value) & 0xFF


def _channels(value: Data) -> int:
    return 0xF if value is True else int(value) & 0xF


def _flag(value: Data) -> bool:
    return float(value) != 0


COMPARISON = Choice("NEVER LESS EQUAL LESS_EQUAL GREATER NOT_EQUAL GREATER_EQUAL ALWAYS")
STENCIL_OP = Choice("KEEP ZERO REPLACE INCR_SAT DECR_SAT INVERT INCR DECR")
BLEND_OP = Choice("ADD SUBTRACT REV_SUBTRACT MIN MAX")
BLEND = Choice(
    """ZERO ONE SRC_COLOR INV_SRC_COLOR SRC_ALPHA INV_SRC_ALPHA DEST_ALPHA INV_DEST_ALPHA DEST_COLOR INV_DEST_COLOR
    SRC_ALPHA_SAT - - BLEND_FACTOR INV_BLEND_FACTOR SRC1_COLOR INV_SRC1_COLOR SRC1_ALPHA INV_SRC1_ALPHA"""
)
ADDRESS = Choice("WRAP MIRROR CLAMP BORDER MIRROR_ONCE")
STAGE_FILTER = Choice("NONE POINT LINEAR ANISOTROPIC", 0, (("PYRAMIDALQUAD", "LINEAR"), ("GAUSSIANQUAD", "LINEAR")))
# Indexed by three bits, which say whether the min, mag and mip filters are linear.
PLAIN_FILTERS = (
    "MIN_MAG_MIP_POINT",
    "MIN_MAG_POINT_MIP_LINEAR",
    "MIN_POINT_MAG_LINEAR_MIP_POINT",
    "MIN_POINT_MAG_MIP_LINEAR",
    "MIN_LINEAR_MAG_MIP_POINT",
    "MIN_LINEAR_MAG_POINT_MIP_LINEAR",
    "MIN_MAG_LINEAR_MIP_POINT",
    "MIN_MAG_MIP_LINEAR",
)
FILTER = Choice(
    " ".join(prefix + name for prefix in ("", "COMPARISON_") for name in [*PLAIN_FILTERS, "ANISOTROPIC"]),
    first=1 << 32,  # their numbers are not consecutive, so none is taken
    aliases=(("POINT", PLAIN_FILTERS[0]), ("LINEAR", PLAIN_FILTERS[-1])),
)

# Words that stand for numbers.
NUMBERS = {"TRUE": 1, "FALSE": 0, "NONE": 0, "RED": 1, "GREEN": 2, "BLUE": 4, "ALPHA": 8, "ALL": 15}

RASTERIZER = {
    "FillMode": Field("fill_mode", Choice("WIREFRAME SOLID", 2)),
    "CullMode": Field("cull_mode", Choice("NONE FRONT BACK", 1, (("CW", "FRONT"), ("CCW", "BACK")))),
    "FrontCounterClockwise": Field("front_counter_clockwise", _flag),
    "DepthBias": Field("depth_bias", int),
    "DepthBiasClamp": Field("depth_bias_clamp", float),
    "SlopeScaledDepthBias": Field("slope_scaled_depth_bias", float),
    "DepthClipEnable": Field("depth_clip_enable", _flag),
    "ScissorEnable": Field("scissor_enable", _flag),
    "MultisampleEnable": Field("multisample_enable", _flag),
    "AntialiasedLineEnable": Field("antialiased_line_enable", _flag),
}

_FACE = {
    "Fail": Field("fail", STENCIL_OP),
    "DepthFail": Field("depth_fail", STENCIL_OP),
    "Pass": Field("pass", STENCIL_OP),
    "Func": Field("func", COMPARISON),
}
DEPTH_STENCIL = {
    "DepthEnable": Field("depth_enable", _flag),
    "DepthWriteMask": Field("depth_write_mask", Choice("ZERO ALL", 0)),
    "DepthFunc": Field("depth_func", COMPARISON),
    "StencilEnable": Field("stencil_enable", _flag),
    "StencilReadMask": Field("stencil_read_mask", _byte),
    "StencilWriteMask": Field("stencil_write_mask", _byte),
    **{
        f"{face}FaceStencil{name}": Field(f"{face.lower()}_face_stencil_{key}", kind)
        for face in ("Front", "Back")
        for name, (key, kind) in _FACE.items()
    },
}

BLEND_STATE = {
    "AlphaToCoverageEnable": Field("alpha_to_coverage_enable", _flag),
    "BlendEnable": Field("blend_enable", _flag),
    "SrcBlend": Field("src_blend", BLEND),
    "DestBlend": Field("dest_blend", BLEND),
    "BlendOp": Field("blend_op", BLEND_OP),
    "SrcBlendAlpha": Field("src_blend_alpha", BLEND),
    "DestBlendAlpha": Field("dest_blend_alpha", BLEND),
    "BlendOpAlpha": Field("blend_op_alpha", BLEND_OP),
    "RenderTargetWriteMask": Field("render_target_write_mask", _channels),
}

SAMPLER = {
    "Filter": Field("filter", FILTER),
    "AddressU": Field("address_u", ADDRESS),
    "AddressV": Field("address_v", ADDRESS),
    "AddressW": Field("address_w", ADDRESS),
    "MipLODBias": Field("mip_lod_bias", float),
    "MaxAnisotropy": Field("max_anisotropy", int),
    "ComparisonFunc": Field("comparison_func", COMPARISON),
    "BorderColor": Field("border_color", color),
    "MinLOD": Field("min_lod", float),
    "MaxLOD": Field("max_lod", float),
    # Direct3D 9
    "MinFilter": Field("min_filter", STAGE_FILTER),
    "MagFilter": Field("mag_filter", STAGE_FILTER),
    "MipFilter": Field("mip_filter", STAGE_FILTER),
    "MipMapLodBias": Field("mip_lod_bias", float),
    "MaxMipLevel": Field("min_lod", float),
}

# Direct3D 9 sets states one by one in the pass.
PASS_RASTERIZER = {
    "FillMode": RASTERIZER["FillMode"],
    "CullMode": RASTERIZER["CullMode"],
    "DepthBias": Field("depth_bias", lambda value: round(float(value) * (1 << 24))),
    "SlopeScaleDepthBias": RASTERIZER["SlopeScaledDepthBias"],
    "ScissorTestEnable": RASTERIZER["ScissorEnable"],
    "MultiSampleAntialias": RASTERIZER["MultisampleEnable"],
    "AntialiasedLineEnable": RASTERIZER["AntialiasedLineEnable"],
}
PASS_DEPTH_STENCIL = {
    "ZEnable": DEPTH_STENCIL["DepthEnable"],
    "ZWriteEnable": Field("depth_write_mask", lambda value: "ALL" if _flag(value) else "ZERO"),
    "ZFunc": DEPTH_STENCIL["DepthFunc"],
    "StencilEnable": DEPTH_STENCIL["StencilEnable"],
    "StencilMask": DEPTH_STENCIL["StencilReadMask"],
    "StencilWriteMask": DEPTH_STENCIL["StencilWriteMask"],
    "TwoSidedStencilMode": Field("two_sided", _flag),
    **{
        f"{prefix}Stencil{name.replace('Depth', 'Z')}": Field(f"{face}_face_stencil_{key}", kind)
        for prefix, face in (("", "front"), ("CCW_", "back"))
        for name, (key, kind) in _FACE.items()
    },
}
PASS_BLEND = {
    **{name: field for name, field in BLEND_STATE.items() if name.startswith(("Src", "Dest", "BlendOp"))},
    "AlphaBlendEnable": BLEND_STATE["BlendEnable"],
    "SeparateAlphaBlendEnable": Field("separate_alpha", _flag),
    "ColorWriteEnable": BLEND_STATE["RenderTargetWriteMask"],
}
PASS_VALUES = {
    **dict.fromkeys(["StencilRef", "DS_StencilRef"], Field("stencil_ref", _byte)),
    **dict.fromkeys(["BlendFactor", "AB_BlendFactor"], Field("blend_factor", lambda value: tuple(color(value)))),
    **dict.fromkeys(["MultiSampleMask", "AB_SampleMask"], Field("sample_mask", mask)),
}

# How the names of Direct3D 9's fixed-function states begin. Direct3D 11 has nothing that they could set.
_FIXED_FUNCTION = """address alphaarg alphafunc alphaop alpharef alphatest ambient bordercolor bumpenv clip colorarg
    colorop colorvertex colorwriteenable diffuse dither dmapoffset elementindex emissive fog fvf lastpixel light
    localviewer magfilter material maxaniso maxmip minfilter mipfilter mipmap normalize pixelshaderconstant point
    projection rangefog resultarg sampler shademode specular srgb texcoord texture vertexblend vertexshaderconstant
    view world wrap"""
FIXED_FUNCTION = tuple(_FIXED_FUNCTION.split())
