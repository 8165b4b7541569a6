"""The effect runtime: techniques and passes that set the device, and parameters that are set by name."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from engine.base.errors import suggest
from engine.base.lifetime import is_retired, retire
from engine.d3d.debug import shaders as rules
from engine.d3d.effect_pass import EffectPass, Plan, Shaders
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, ComputeShader, DeviceChild, PixelShader, Shader, VertexShader, reflect
from engine.shader import reflection
from engine.shader.effect import CompiledEffect, Pass, Stage
from engine.shader.errors import Position, ShaderError

if TYPE_CHECKING:
    from engine.d3d.device import Device

_SHADER_TYPES: dict[Stage, type[Shader]] = {"vs": VertexShader, "ps": PixelShader, "cs": ComputeShader}

_Place = tuple[str, int]  # a technique, and the number of a pass in it
_Code = frozenset[tuple[Stage, bytes]]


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
                used = {each._place: each._plan for each in self._passes() if each._plan}
                plans = {place: self._try(place, plan, compiled, values) for place, plan in used.items()}
                undo.pop_all()
        except ValidationError as error:
            raise ShaderError(str(error), Position(compiled.files[0] if compiled.files else self.label)) from None
        self.compiled, self._values = compiled, values
        self._load_passes(plans)
        self._keep_only({_code(each._source) for each in self._passes() if each._plan})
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

    def _load_passes(self, plans: Mapping[_Place, Plan]) -> None:
        """Match `techniques` to `compiled`, keeping the objects that callers may hold."""
        old_passes = {each._place: each for each in self._passes()}
        old_techniques, self.techniques = self.techniques, {}
        for source in self.compiled.techniques:
            technique = self.techniques[source.name] = old_techniques.get(source.name) or EffectTechnique(source.name)
            technique.annotations, technique.passes = source.annotations, []
            for index, pass_source in enumerate(source.passes):
                each = old_passes.pop((source.name, index), None) or EffectPass(self, source.name, index, pass_source)
                each._source, each._plan = pass_source, plans.get(each._place)
                technique.passes.append(each)
        for (name, index), gone in old_passes.items():
            retire(gone, f"pass {index} of technique {name!r}, which a reload of {self!r} removed,")

    def _plan(self, source: Pass, place: _Place, values: EffectValues) -> Plan:
        label = f"{self.label}: {place[0]}/{source.name or place[1]}"
        if source.unsupported:
            raise ValidationError("unsupported", f"pass {label!r} cannot be applied: {source.unsupported}")
        shaders = self._shaders.setdefault(_code(source), {})
        for stage, bytecode in source.shaders.items():
            if stage not in shaders:
                shaders[stage] = self.device._create_shader(_SHADER_TYPES[stage], bytecode, label, counted=False)
        return Plan(source, shaders, values, self.device.states)

    def _try(self, place: _Place, old: Plan, compiled: CompiledEffect, values: EffectValues) -> Plan:
        """Return the plan that will replace that of a pass in use, with its shaders linked, or raise."""
        name, index = place
        passes = next((technique.passes for technique in compiled.techniques if technique.name == name), ())
        if index >= len(passes) or ("vs" in old.shaders and "vs" not in passes[index].shaders):
            raise ValidationError(
                "technique-unknown", f"pass {index} of technique {name!r} is in use, but is gone or empty; put it back"
            )
        plan = self._plan(passes[index], place, values)
        shaders = plan.shaders
        if vertex := shaders.get("vs"):
            layouts = {each for each in old.shaders.get("vs", vertex)._layouts if not is_retired(each)}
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
        return plan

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
