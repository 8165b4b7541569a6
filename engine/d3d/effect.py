"""The effect runtime: techniques and passes that set the device, and parameters that are set by name."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.base.errors import suggest
from engine.base.lifetime import is_retired, retire
from engine.d3d import effect_states
from engine.d3d import pipeline as parts
from engine.d3d.constants import ConstantBuffer
from engine.d3d.debug import shaders as rules
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, ComputeShader, DeviceChild, PixelShader, Shader, VertexShader, reflect
from engine.shader import reflection
from engine.shader.effect import CompiledEffect, Pass, Stage
from engine.shader.errors import Position, ShaderError

if TYPE_CHECKING:
    from engine.d3d.context import Context
    from engine.d3d.device import Device

_SHADER_TYPES: dict[Stage, type[Shader]] = {"vs": VertexShader, "ps": PixelShader, "cs": ComputeShader}

Shaders = dict[Stage, Shader]
_Code = frozenset[tuple[Stage, bytes]]


class _Slot(NamedTuple):
    """A slot that a pass fills, and where its value is kept."""

    stage: Stage
    kind: str  # which list of the stage
    slot: int
    values: Mapping[str, Any]
    name: str


class EffectPass:
    """Stays good across reloads."""

    def __init__(self, effect: Effect, technique: str, index: int) -> None:
        self._effect = effect
        self._context: Context = effect.device.context
        self._place = technique, index
        self._shaders: Shaders = {}  # empty until the pass is first applied
        self._slots: list[_Slot] = []
        self._blocks: list[str] = []
        self._uploads: list[ConstantBuffer] = []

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
        for block in self._uploads:
            if block.dirty:
                block.upload()

    def _load(self, source: Pass, shaders: Shaders) -> None:
        self._source, self._shaders = source, shaders
        if not shaders:
            return
        states, values = self._effect.device.states, self._effect._values
        blend, depth, rasterizer = source.blend, source.depth_stencil, source.rasterizer
        self._blend = None if blend is None else states.get(effect_states.blend_desc(blend))
        self._depth = None if depth is None else states.get(effect_states.depth_stencil_desc(depth))
        self._rasterizer = None if rasterizer is None else states.get(effect_states.rasterizer_desc(rasterizer))
        self._slots = [slot for stage, shader in shaders.items() for slot in _slots(stage, shader.reflection, values)]
        self._blocks = list({slot.name for slot in self._slots if slot.values is values.blocks})

    def _bind(self) -> None:
        if not self._shaders:
            self._load(self._source, self._effect._shaders_for(self._source, self._place))
        context, shaders, pipeline = self._context, self._shaders, self._context._pipeline
        if "cs" in shaders:
            context._set_shader(pipeline.cs, shaders["cs"], ComputeShader)
        if "vs" in shaders:
            context._set_shader(pipeline.vs, shaders["vs"], VertexShader)
        if "vs" in shaders or "ps" in shaders:
            context._set_shader(pipeline.ps, shaders.get("ps"), PixelShader)

        # The values were checked when they were set, so they go straight into the slots.
        for stage, kind, slot, values, name in self._slots:
            slots, value = getattr(getattr(pipeline, stage), kind), values[name]
            if isinstance(value, ConstantBuffer):
                value = value.buffer
            if slots[slot] is not value:
                slots[slot] = value
                context._changed |= parts.CONSTANTS if kind == "constant_buffers" else parts.RESOURCES
        blocks = self._effect._values.blocks
        self._uploads = [block for name in self._blocks if isinstance(block := blocks[name], ConstantBuffer)]

        if self._rasterizer:
            context.rs_set_state(self._rasterizer)
        if self._depth:
            context.om_set_depth_stencil_state(self._depth, self._source.stencil_ref)
        if self._blend:
            context.om_set_blend_state(self._blend, self._source.blend_factor, self._source.sample_mask)
        context._applied = self


class EffectTechnique:
    def __init__(self, name: str) -> None:
        self.name = name
        self.passes: list[EffectPass] = []
        self.annotations: Mapping[str, Any] = {}


class Effect(DeviceChild):
    """A compiled effect file on a device. A pass costs nothing until it is first applied.

    `effect[name] = value` sets a constant (numbers, a matrix as its rows, a struct as a dict), a texture or buffer, a
    sampler, or under a cbuffer's name a `ConstantBuffer` or `Buffer` to use in place of the effect's own.
    """

    def __init__(self, device: Device, compiled: CompiledEffect, label: str = "") -> None:
        super().__init__(device, label)
        self.compiled = compiled
        self.techniques: dict[str, EffectTechnique] = {}
        self._shaders: dict[_Code, Shaders] = {}
        self._values = self._make_values(compiled)
        self._load_passes({})
        device._adopt(self)

    def __setitem__(self, name: str, value: Any) -> None:
        if constant := self._values.constants.get(name):
            constant.set(value)
        elif self._values.set(name, value):
            self.device.context._applied = None

    def __getitem__(self, name: str) -> Any:
        return self._values.get(name)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def update(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self[name] = value

    def layout(self, name: str) -> reflection.ConstantBuffer:
        """The layout of a cbuffer, for making a `ConstantBuffer` that several effects share."""
        if name not in self._values.layouts:
            known = suggest(name, self._values.layouts)
            raise ValidationError("parameter-unknown", f"{self!r} has no cbuffer {name!r}; {known}")
        return self._values.layouts[name]

    def apply(self, technique: str | None = None, pass_index: int = 0) -> None:
        """Apply one pass; by default the first of the first technique."""
        try:
            chosen = self.techniques[next(iter(self.techniques), "") if technique is None else technique]
            selected = chosen.passes[pass_index]
        except LookupError:
            raise self._no_pass(technique or "", pass_index) from None
        selected.apply()

    def reload(self, compiled: CompiledEffect) -> None:
        """Swap all passes together, and keep what was set by name. Only changed passes that are in use are linked.

        Raises `ShaderError`, with the effect as it was, if such a pass is gone, does not link, or no longer fits the
        input layouts, textures and shared constant buffers that it is used with.
        """
        old_shaders, old_values = self._shaders, self._values
        self._shaders = dict(old_shaders)
        try:
            with ExitStack() as undo:
                undo.callback(self._keep_only, set(old_shaders))
                values = self._make_values(compiled)
                undo.callback(values.release)
                values.inherit(old_values)
                _check_shared_blocks(old_values, values)
                ready = {each._place: self._try(each, compiled, values) for each in self._passes() if each._shaders}
                undo.pop_all()
        except ValidationError as error:
            raise ShaderError(str(error), Position(compiled.files[0] if compiled.files else self.label)) from None
        self.compiled, self._values = compiled, values
        self._load_passes(ready)
        self._keep_only({_code(each._source) for each in self._passes() if each._shaders})
        old_values.release()
        self.device.context._applied = None

    def release(self) -> None:
        self._keep_only(set())
        self._values.release()
        for each in self._passes():
            retire(each, f"a pass of {self!r}")
        super().release()

    def _passes(self) -> list[EffectPass]:
        return [each for technique in self.techniques.values() for each in technique.passes]

    def _make_values(self, compiled: CompiledEffect) -> EffectValues:
        return EffectValues(
            self.device, self.label, compiled.parameters, [reflect(code) for code in compiled.bytecodes]
        )

    def _load_passes(self, ready: Mapping[tuple[str, int], Shaders]) -> None:
        """Match `techniques` to `compiled`, keeping the objects that callers may hold."""
        old_passes = {each._place: each for each in self._passes()}
        old_techniques, self.techniques = self.techniques, {}
        for source in self.compiled.techniques:
            technique = self.techniques[source.name] = old_techniques.get(source.name) or EffectTechnique(source.name)
            technique.annotations, technique.passes = source.annotations, []
            for index, pass_source in enumerate(source.passes):
                each = old_passes.pop((source.name, index), None) or EffectPass(self, source.name, index)
                each._load(pass_source, ready.get(each._place, {}))
                technique.passes.append(each)
        for (name, index), gone in old_passes.items():
            retire(gone, f"pass {index} of technique {name!r}, which a reload of {self!r} removed,")

    def _shaders_for(self, source: Pass, place: tuple[str, int]) -> Shaders:
        label = f"{self.label}: {place[0]}/{source.name or place[1]}"
        if source.unsupported:
            raise ValidationError("unsupported", f"pass {label!r} cannot be applied: {source.unsupported}")
        shaders = self._shaders.setdefault(_code(source), {})
        for stage, bytecode in source.shaders.items():
            if stage not in shaders:
                shaders[stage] = self.device._create_shader(_SHADER_TYPES[stage], bytecode, label, counted=False)
        return shaders

    def _try(self, used: EffectPass, compiled: CompiledEffect, values: EffectValues) -> Shaders:
        """Return the linked shaders that will replace those of a pass in use, or raise."""
        name, index = used._place
        passes = next((technique.passes for technique in compiled.techniques if technique.name == name), ())
        if index >= len(passes) or ("vs" in used._shaders and "vs" not in passes[index].shaders):
            raise ValidationError(
                "technique-unknown", f"pass {index} of technique {name!r} is in use, but is gone or empty; put it back"
            )
        shaders = self._shaders_for(passes[index], used._place)
        if vertex := shaders.get("vs"):
            layouts = {each for each in used._shaders.get("vs", vertex)._layouts if not is_retired(each)}
            for layout in layouts:
                rules.check_layout(vertex, layout)
            vertex._layouts |= layouts
            if "ps" in shaders:
                rules.check_linkage(vertex, shaders["ps"])
            self.device._link(*(shaders[stage] for stage in ("vs", "ps") if stage in shaders))
        if "cs" in shaders:
            self.device._link(shaders["cs"])
        for shader in shaders.values():
            _check_values(shader, values)
        return shaders

    def _keep_only(self, wanted: set[_Code]) -> None:
        for code in self._shaders.keys() - wanted:
            for shader in self._shaders.pop(code).values():
                shader.release()

    def _no_pass(self, technique: str, index: int) -> ValidationError:
        if technique and technique not in self.techniques:
            problem = f"has no technique {technique!r}; {suggest(technique, self.techniques)}"
        else:
            problem = (
                f"has no pass {index} in {f'technique {technique!r}' if technique else 'a first technique'}; add it"
            )
        return ValidationError("technique-unknown", f"{self!r} {problem}")


def _code(source: Pass) -> _Code:
    return frozenset(source.shaders.items())


def _slots(stage: Stage, shader: reflection.Reflection, values: EffectValues) -> list[_Slot]:
    groups: list[tuple[reflection.Resource, str, Mapping[str, Any]]] = []
    groups += [(each, "constant_buffers", values.blocks) for each in shader.constant_buffers]
    groups += [(each, "samplers", values.samplers) for each in shader.samplers]
    groups += [(each, "unordered" if each.writable else "resources", values.views) for each in rules.views_used(shader)]
    return [
        _Slot(stage, kind, slot, table, name)
        for resource, kind, table in groups
        if resource.used
        for slot, name in slot_names(resource)
    ]


def _check_shared_blocks(old: EffectValues, new: EffectValues) -> None:
    for name, block in old.shared_blocks().items():
        if name in new.blocks and not is_retired(block):
            new.set(name, block)


def _check_values(shader: Shader, values: EffectValues) -> None:
    for layout in shader.reflection.constant_buffers:
        if layout.used and isinstance(block := values.blocks[layout.name], Buffer):
            rules.check_constant_buffer(shader, layout, block)
    for declared in rules.views_used(shader.reflection):
        for _, name in slot_names(declared):
            if view := values.views[name]:
                rules.check_view(shader, declared, view)
            else:
                rules.check_may_be_unbound(shader, declared)
