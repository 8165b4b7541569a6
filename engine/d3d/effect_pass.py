"""Effect passes, and their precomputed bindings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from engine.base.internal import Internal, internal
from engine.d3d import effect_states
from engine.d3d import pipeline as parts
from engine.d3d.constants import ConstantBuffer
from engine.d3d.context import Context
from engine.d3d.device import Device
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Shader
from engine.d3d.pipeline import Pipeline
from engine.d3d.state_block import Inputs, StateBlock, States
from engine.d3d.states import CommonStates
from engine.shader import reflection
from engine.shader.effect import Pass, Stage

Shaders = dict[Stage, Shader]


class _Slots(NamedTuple):
    """The slots that a pass fills in one list of one stage, and where their values are kept."""

    of: Callable[[Pipeline], list[Any]]
    part: int
    values: Mapping[str, Any]
    names: list[tuple[int, str]]
    bound: Callable[[list[Any]], object]
    wanted: Callable[[Mapping[str, Any]], object]
    """Getters for the bound values and the wanted ones, to compare them all at once."""


class PassBindings:
    """The shaders, states and slots that one compilation of a pass binds."""

    def __init__(self, source: Pass, shaders: Shaders, values: EffectValues, states: CommonStates) -> None:
        self.shaders = shaders
        self.source = source
        self.values = values
        self._slots = [slots for stage, shader in shaders.items() for slots in _slots(stage, shader, values)]
        layouts = [layout for shader in shaders.values() for layout in shader.reflection.constant_buffers]
        self._block_names = list(dict.fromkeys(layout.name for layout in layouts if layout.used))
        self._stages = [(attrgetter(stage), shader) for stage, shader in ({"ps": None} | shaders).items()]
        if shaders.keys() <= {"cs"}:  # a pass that draws sets the pixel shader even if it has none
            del self._stages[0]
        blend, depth, rasterizer = source.blend, source.depth_stencil, source.rasterizer
        self._blend = None if blend is None else states.get(effect_states.blend_desc(blend))
        self._depth = None if depth is None else states.get(effect_states.depth_stencil_desc(depth))
        self._rasterizer = None if rasterizer is None else states.get(effect_states.rasterizer_desc(rasterizer))

    def bind(self, context: Context) -> list[ConstantBuffer]:
        """Return the constant buffers that the pass reads."""
        pipeline, changed = context.pipeline, 0
        for stage_of, shader in self._stages:
            if (stage := stage_of(pipeline)).shader is not shader:
                stage.shader = shader
                changed |= parts.SHADERS
        if self._rasterizer:
            context.rs_set_state(self._rasterizer)
        if self._depth:
            context.om_set_depth_stencil_state(self._depth, self.source.stencil_ref)
        if self._blend:
            context.om_set_blend_state(self._blend, self.source.blend_factor, self.source.sample_mask)

        for slots_of, part, values, names, bound, wanted in self._slots:
            if bound(slots := slots_of(pipeline)) != wanted(values):
                changed |= part
                for slot, name in names:  # checked when they were set, so they go straight in
                    slots[slot] = values[name]
        context.changed |= changed
        pipeline.block = None
        return [*filter(None, map(self.values.uploads.get, self._block_names))]


class EffectPass:
    """One pass of a technique. It stays valid across reloads."""

    def __init__(
        self, device: Device, pass_id: tuple[str, int], source: Pass, plan_for: Callable[[EffectPass], PassBindings]
    ) -> None:
        self.pass_id: Internal[tuple[str, int]] = pass_id
        self.source: Internal[Pass] = source
        self.plan: Internal[PassBindings | None] = None  # until it is first applied
        self._plan_for = plan_for
        self._context = device.context
        self._write = device.backend.write_buffer
        self._blocks: list[ConstantBuffer] = []

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def annotations(self) -> Mapping[str, Any]:
        return self.source.annotations

    def apply(self) -> None:
        """Bind the pass's shaders, parameters and states, and upload changed constants. Call it after setting them.

        A state that the pass does not mention stays as the context has it.
        """
        if self._context.applied_pass is not self:
            self._bind()
        for block in self._blocks:
            if block.dirty:
                block.dirty = False
                self._write(block.buffer, block.data, 0)

    @internal
    def apply_with(self, inputs: Inputs, states: States) -> None:
        """Set the input and the states, and `apply`. A combination that has been seen is restored in one step."""
        context, plan = self._context, self.plan
        key = plan and (plan, inputs, states, plan.values.bindings or plan.values.all_bindings())
        if (kept := context.state_blocks.get(key)) is None:
            context.set_inputs(inputs)
            context.set_states(states)
            self.apply()
            if plan and not (self.source.selectors or any(shader.writes for shader in plan.shaders.values())):
                context.state_blocks[key] = StateBlock(context.pipeline, len(inputs[1])), self._blocks
            return
        context.restore(kept[0])
        for block in kept[1]:
            if block.dirty:
                block.upload()

    def _bind(self) -> None:
        self.plan = self._plan_for(self)
        self._blocks = self.plan.bind(self._context)
        self._context.applied_pass = None if self.source.selectors else self  # the selector may change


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


def _slots(stage: Stage, shader: Shader, values: EffectValues) -> Iterator[_Slots]:
    groups: list[tuple[str, int, Mapping[str, Any], Sequence[reflection.Resource]]] = [
        ("constant_buffers", parts.CONSTANTS, values.buffers, shader.reflection.constant_buffers),
        ("samplers", parts.RESOURCES, values.samplers, shader.reflection.samplers),
        ("resources", parts.RESOURCES, values.views, [each for each in shader.views if not each.writable]),
        ("unordered", parts.RESOURCES, values.views, [each for each in shader.views if each.writable]),
    ]
    for kind, part, table, declared in groups:
        if names := [name for each in declared if each.used for name in slot_names(each)]:
            bound, wanted = (itemgetter(*keys) for keys in zip(*names, strict=True))
            yield _Slots(attrgetter(f"{stage}.{kind}"), part, table, names, bound, wanted)
