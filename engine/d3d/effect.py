"""The effect runtime: techniques and passes that set the device, and parameters that are set by name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from engine.base.errors import suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import is_freed, mark_freed, unless_freed
from engine.d3d.debug import shaders as rules
from engine.d3d.device import Device
from engine.d3d.effect_pass import EffectPass, PassBindings, Shaders, select
from engine.d3d.effect_values import EffectValues, slot_names
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, ComputeShader, DeviceChild, PixelShader, Shader, VertexShader, reflect
from engine.shader import reflection
from engine.shader.effect import CompiledEffect, Pass, Stage
from engine.shader.errors import Position, ShaderError

_SHADER_TYPES: dict[Stage, type[Shader]] = {"vs": VertexShader, "ps": PixelShader, "cs": ComputeShader}

_PassId = tuple[str, int]  # a technique, and the number of a pass in it
_ShaderSet = frozenset[tuple[Stage, bytes]]


class EffectTechnique:
    def __init__(self, name: str) -> None:
        self.name = name
        self.passes: list[EffectPass] = []
        self.annotations: Mapping[str, Any] = {}


class Effect(DeviceChild):
    """A compiled effect file on a device. A pass costs nothing until it is first applied.

    `effect[name] = value` sets a constant (numbers, a matrix as its rows, a struct as a dict), a texture or buffer, a
    sampler, or under a cbuffer's name a dict of members, or a `ConstantBuffer` or `Buffer` to replace the effect's own.
    """

    device: Device

    def __init__(self, device: Device, compiled: CompiledEffect, label: str = "") -> None:
        super().__init__(device, label)
        self.compiled = compiled
        self.techniques: dict[str, EffectTechnique] = {}
        self.shaders: Internal[dict[_ShaderSet, Shaders]] = {}
        self.values: Internal[EffectValues] = self._make_values(compiled)
        self.overrides: Internal[dict[str, Any]] = {}
        """Values from the inspector, which `update` does not replace."""
        self._load_passes({})
        device.adopt(self)

    def __setitem__(self, name: str, value: Any) -> None:
        if constant := self.values.constants.get(name):
            constant.set(value)
        elif self.values.set(name, value):
            self.device.context.applied_pass = self.values.bindings = None

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def update(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            self[name] = self.overrides.get(name, value)

    def layout(self, name: str) -> reflection.ConstantBuffer:
        """The layout of a cbuffer, for making a `ConstantBuffer` that several effects share."""
        if name not in self.values.layouts:
            known = suggest(name, self.values.layouts)
            raise ValidationError("parameter-unknown", f"{self!r} has no cbuffer {name!r}; {known}")
        return self.values.layouts[name]

    def apply(self, technique: str | None = None, pass_index: int = 0) -> None:
        """Apply one pass; by default the first of the first technique."""
        try:
            chosen = self.techniques[next(iter(self.techniques), "") if technique is None else technique]
            selected = chosen.passes[pass_index]
        except LookupError:
            raise self._unknown_pass(technique or "", pass_index) from None
        selected.apply()

    @internal
    def prepare(self, compiled: CompiledEffect) -> bool:
        """Begin the links that `reload(compiled)` will need, on the driver's own threads if it has any.

        Return whether they are over, so that the reload will not wait for them. Faults are left for it to report.
        """
        try:
            found = {pass_id: source for pass_id in self._plans() if (source := _find(compiled, pass_id))}
            sources = {pass_id: select(source, self.values) for pass_id, source in found.items()}
            self._release_shaders(keep=sources.values())
            links = [self._link(self._shaders_of(source, pass_id), wait=False) for pass_id, source in sources.items()]
        except (ShaderError, ValidationError):
            return True
        return all(links)

    def reload(self, compiled: CompiledEffect) -> None:
        """Swap all passes together, and keep what was set by name. Only changed passes that are in use are linked.

        Raises `ShaderError`, with the effect as it was, if such a pass is gone, does not link, or no longer fits the
        input layouts, targets, textures and shared constant buffers that it is used with.
        """
        try:
            self._swap(compiled)
        except ValidationError as error:
            raise ShaderError(str(error), Position(compiled.files[0] if compiled.files else self.label)) from None
        finally:
            self._release_shaders()

    @unless_freed
    def release(self) -> None:
        for each in self._passes():
            mark_freed(each, f"a pass of {self!r}")
        self.techniques = {}
        self._release_shaders()
        self.values.release()
        super().release()

    def _passes(self) -> list[EffectPass]:
        return [each for technique in self.techniques.values() for each in technique.passes]

    def _plans(self) -> dict[_PassId, PassBindings]:
        """The bindings of the passes that are in use."""
        return {each.pass_id: each.plan for each in self._passes() if each.plan}

    def _swap(self, compiled: CompiledEffect) -> None:
        values = self._make_values(compiled)
        try:
            values.inherit(self.values)
            plans = {
                pass_id: self._check_replacement(pass_id, old, compiled, values)
                for pass_id, old in self._plans().items()
            }
        except BaseException:
            values.release()
            raise
        self.values.release()
        self.compiled, self.values = compiled, values
        self._load_passes(plans)
        self.device.context.applied_pass = None

    def _make_values(self, compiled: CompiledEffect) -> EffectValues:
        return EffectValues(
            self.device, self.label, compiled.parameters, [reflect(code) for code in compiled.bytecodes]
        )

    def _load_passes(self, plans: Mapping[_PassId, PassBindings]) -> None:
        """Match `techniques` to `compiled`, keeping the objects that callers may hold."""
        old_passes = {each.pass_id: each for each in self._passes()}
        old_techniques, self.techniques = self.techniques, {}
        for source in self.compiled.techniques:
            technique = self.techniques[source.name] = old_techniques.get(source.name) or EffectTechnique(source.name)
            technique.annotations, technique.passes = source.annotations, []
            for index, pass_source in enumerate(source.passes):
                pass_id = source.name, index
                each = old_passes.pop(pass_id, None) or EffectPass(self.device, pass_id, pass_source, self._plan_for)
                each.source, each.plan = pass_source, plans.get(pass_id)
                technique.passes.append(each)
        for (name, index), gone in old_passes.items():
            mark_freed(gone, f"pass {index} of technique {name!r}, which a reload of {self!r} removed,")

    def _plan_for(self, applied: EffectPass) -> PassBindings:
        source = select(applied.source, self.values)
        if applied.plan is None or (source.selectors and applied.plan.source.shaders != source.shaders):
            return self._plan(source, applied.pass_id, self.values)
        return applied.plan

    def _plan(self, source: Pass, pass_id: _PassId, values: EffectValues) -> PassBindings:
        return PassBindings(source, self._shaders_of(source, pass_id), values, self.device.states)

    def _shaders_of(self, source: Pass, pass_id: _PassId) -> Shaders:
        label = f"{self.label}: {pass_id[0]}/{source.name or pass_id[1]}"
        if source.unsupported:
            raise ValidationError("unsupported", f"pass {label!r} cannot be applied: {source.unsupported}")
        shaders = self.shaders.setdefault(_shader_set(source), {})
        for stage, bytecode in source.shaders.items():
            if stage not in shaders:
                shaders[stage] = self.device.create_shader(_SHADER_TYPES[stage], bytecode, label, counted=False)
        return shaders

    def _link(self, shaders: Shaders, wait: bool) -> bool:
        groups = [tuple(shaders[stage] for stage in stages if stage in shaders) for stages in (("vs", "ps"), ("cs",))]
        done = [self.device.context.invalidate().link(group, wait) for group in groups if group]
        return all(done)

    def _check_replacement(
        self, pass_id: _PassId, old: PassBindings, compiled: CompiledEffect, values: EffectValues
    ) -> PassBindings:
        """Return the plan that will replace that of a pass in use, with its shaders linked, or raise."""
        source = _find(compiled, pass_id)
        if source is None or ("vs" in old.shaders and "vs" not in source.shaders):
            raise ValidationError(
                "technique-unknown",
                f"pass {pass_id[1]} of technique {pass_id[0]!r} is in use, but is gone or empty; put it back",
            )
        plan = self._plan(select(source, values), pass_id, values)
        shaders = plan.shaders
        if vertex := shaders.get("vs"):
            for layout in list(old.shaders.get("vs", vertex).input_bindings):
                if not is_freed(layout):
                    rules.match_layout(vertex, layout)
            if "ps" in shaders:
                rules.check_linkage(vertex, shaders["ps"])
        if "ps" in shaders and "ps" in old.shaders:
            rules.check_same_targets(old.shaders["ps"], shaders["ps"])
        self._link(shaders, wait=True)
        for shader in shaders.values():
            _check_values(shader, values)
        return plan

    def _release_shaders(self, keep: Iterable[Pass] = ()) -> None:
        """Release the shaders that no pass in use needs."""
        wanted = [*keep, *(plan.source for plan in self._plans().values())]
        for code in self.shaders.keys() - map(_shader_set, wanted):
            for shader in self.shaders.pop(code).values():
                shader.release()

    def _unknown_pass(self, technique: str, index: int) -> ValidationError:
        if technique and technique not in self.techniques:
            problem = f"has no technique {technique!r}; {suggest(technique, self.techniques)}"
        else:
            problem = f"has no pass {index} in technique {technique or next(iter(self.techniques), '')!r}; add it"
        return ValidationError("technique-unknown", f"{self!r} {problem}")


def _shader_set(source: Pass) -> _ShaderSet:
    return frozenset(source.shaders.items())


def _find(compiled: CompiledEffect, pass_id: _PassId) -> Pass | None:
    name, index = pass_id
    passes = next((technique.passes for technique in compiled.techniques if technique.name == name), ())
    return passes[index] if index < len(passes) else None


def _check_values(shader: Shader, values: EffectValues) -> None:
    for layout in shader.reflection.constant_buffers:
        if layout.used and isinstance(block := values.blocks[layout.name], Buffer):
            rules.check_constant_buffer(shader, layout, block)
    for declared in shader.views:
        for slot, name in slot_names(declared):
            if view := values.views[name]:
                rules.check_view(shader, declared, view)
            elif not (declared.writable and slot in shader.counters):
                rules.check_may_be_unbound(shader, declared)
