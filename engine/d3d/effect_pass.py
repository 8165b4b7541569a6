"""One pass of an effect: what it binds, worked out once, and the handle that callers keep."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from engine.d3d import effect_states
from engine.d3d import pipeline as parts
from engine.d3d.constants import ConstantBuffer
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.errors import ValidationError
from engine.d3d.objects import ComputeShader, PixelShader, Shader, VertexShader
from engine.shader import reflection
from engine.shader.effect import Pass, Stage

if TYPE_CHECKING:
    from engine.d3d.context import Context
    from engine.d3d.effect import Effect
    from engine.d3d.states import CommonStates

Shaders = dict[Stage, Shader]


class _Slot(NamedTuple):
    """A slot that a pass fills, and where its value is kept."""

    stage: Stage
    kind: str  # which list of the stage
    slot: int
    values: Mapping[str, Any]
    name: str


class Plan:
    """All that one compilation of a pass binds."""

    def __init__(self, source: Pass, shaders: Shaders, values: EffectValues, states: CommonStates) -> None:
        self.shaders = shaders
        self.source = source
        self._slots = [slot for stage, shader in shaders.items() for slot in _slots(stage, shader, values)]
        blend, depth, rasterizer = source.blend, source.depth_stencil, source.rasterizer
        self._blend = None if blend is None else states.get(effect_states.blend_desc(blend))
        self._depth = None if depth is None else states.get(effect_states.depth_stencil_desc(depth))
        self._rasterizer = None if rasterizer is None else states.get(effect_states.rasterizer_desc(rasterizer))

    def bind(self, context: Context) -> list[ConstantBuffer]:
        """Return the constant buffers that the pass reads."""
        shaders, pipeline = self.shaders, context._pipeline
        if "cs" in shaders:
            context._set_shader(pipeline.cs, shaders["cs"], ComputeShader)
        if "vs" in shaders:
            context._set_shader(pipeline.vs, shaders["vs"], VertexShader)
        if "vs" in shaders or "ps" in shaders:
            context._set_shader(pipeline.ps, shaders.get("ps"), PixelShader)
        if self._rasterizer:
            context.rs_set_state(self._rasterizer)
        if self._depth:
            context.om_set_depth_stencil_state(self._depth, self.source.stencil_ref)
        if self._blend:
            context.om_set_blend_state(self._blend, self.source.blend_factor, self.source.sample_mask)

        blocks = []
        for stage, kind, slot, values, name in self._slots:  # checked when they were set, so they go straight in
            slots, value = getattr(getattr(pipeline, stage), kind), values[name]
            if isinstance(value, ConstantBuffer):
                blocks.append(value)
                value = value.buffer
            if slots[slot] is not value:
                slots[slot] = value
                context._changed |= parts.CONSTANTS if kind == "constant_buffers" else parts.RESOURCES
        return blocks


class EffectPass:
    """Stays good across reloads."""

    def __init__(self, effect: Effect, technique: str, index: int, source: Pass) -> None:
        self._effect = effect
        self._context = effect.device.context
        self._place = technique, index
        self._source = source
        self._plan: Plan | None = None  # until it is first applied
        self._blocks: list[ConstantBuffer] = []

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def annotations(self) -> Mapping[str, Any]:
        return self._source.annotations

    def apply(self) -> None:
        """Bind the pass's shaders, parameters and states, and upload changed constants. Call it after setting them.

        A state that the pass does not mention stays as the context has it.
        """
        if self._context._applied is not self:
            self._bind()
        for block in self._blocks:
            if block.dirty:
                block.upload()

    def _bind(self) -> None:
        values = self._effect._values
        source = select(self._source, values)
        if self._plan is None or self._plan.source.shaders != source.shaders:
            self._plan = self._effect._plan(source, self._place, values)
        self._blocks = self._plan.bind(self._context)
        self._context._applied = None if source.selectors else self  # a constant may choose other shaders next time


def select(source: Pass, values: EffectValues) -> Pass:
    """The pass with the shaders that its parameters choose, as in `PixelShader = (Shaders[Index]);`."""
    for stage, selector in source.selectors.items():
        index = int(values.get(selector.parameter) or 0)
        if not 0 <= index < len(selector.shaders):
            raise ValidationError(
                "shader-index",
                f"{selector.parameter} is {index}, and chooses a shader; use 0 to {len(selector.shaders) - 1}",
            )
        source = replace(source, shaders=source.shaders | {stage: selector.shaders[index]})
    return source


def _slots(stage: Stage, shader: Shader, values: EffectValues) -> list[_Slot]:
    groups: list[tuple[reflection.Resource, str, Mapping[str, Any]]] = []
    groups += [(each, "constant_buffers", values.blocks) for each in shader.reflection.constant_buffers]
    groups += [(each, "samplers", values.samplers) for each in shader.reflection.samplers]
    groups += [(each, "unordered" if each.writable else "resources", values.views) for each in shader.views]
    return [
        _Slot(stage, kind, slot, table, name)
        for resource, kind, table in groups
        if resource.used
        for slot, name in slot_names(resource)
    ]
