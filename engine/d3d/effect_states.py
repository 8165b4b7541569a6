"""The state blocks of an effect file, as descriptors. The compiler has checked their names and values."""

from dataclasses import replace
from enum import Enum
from typing import Any, TypeVar

from engine.base.errors import suggest
from engine.d3d.descriptors import (
    BlendDesc,
    DepthStencilDesc,
    DepthStencilOpDesc,
    RasterizerDesc,
    RenderTargetBlendDesc,
    SamplerDesc,
)
from engine.d3d.enums import ColorWrite, Comparison
from engine.d3d.errors import ValidationError
from engine.shader.effect import States

D = TypeVar("D", BlendDesc, RenderTargetBlendDesc, DepthStencilDesc, DepthStencilOpDesc, RasterizerDesc, SamplerDesc)


def rasterizer_desc(states: States) -> RasterizerDesc:
    return _with(RasterizerDesc(), states)


def blend_desc(states: States) -> BlendDesc:
    targets = tuple(_with(RenderTargetBlendDesc(), target) for target in states.get("render_target") or [{}])
    return BlendDesc(targets, alpha_to_coverage_enable=bool(states.get("alpha_to_coverage_enable")))


def depth_stencil_desc(states: States) -> DepthStencilDesc:
    desc = _with(DepthStencilDesc(), states)
    return replace(
        desc,
        depth_write=states.get("depth_write_mask") != "ZERO",
        front_face=_face(states, "front_face_"),
        back_face=_face(states, "back_face_"),
    )


def sampler_desc(states: States) -> SamplerDesc:
    filter = states.get("filter", "MIN_MAG_MIP_LINEAR")
    plain = {**states, "filter": filter.removeprefix("COMPARISON_"), "comparison_func": None}
    function = states.get("comparison_func", "NEVER" if filter.startswith("COMPARISON_") else None)
    return replace(_with(SamplerDesc(), plain), comparison_func=function and Comparison[function])


def _face(states: States, prefix: str) -> DepthStencilOpDesc:
    own = {name.removeprefix(prefix): value for name, value in states.items() if name.startswith(prefix)}
    return _with(DepthStencilOpDesc(), {name if "func" in name else f"{name}_op": own[name] for name in own})


def _with(desc: D, states: States) -> D:
    """States that `desc` has no field for, such as MultisampleEnable, make no difference here."""
    changes = {name: _like(getattr(desc, name), value) for name, value in states.items() if hasattr(desc, name)}
    return replace(desc, **changes)


def _like(default: object, value: Any) -> Any:
    if isinstance(default, ColorWrite):
        return ColorWrite(value & 15)
    if isinstance(default, Enum):
        if value not in type(default).__members__:
            known = suggest(value, type(default).__members__)
            raise ValidationError("unsupported", f"an effect asks for {value}, which the device lacks; {known}")
        return type(default)[value]
    return tuple(value) if isinstance(value, list) else value
