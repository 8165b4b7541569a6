"""The values of an effect's parameters, by name: constants, constant buffers, textures, buffers and samplers."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from engine.base.errors import suggest
from engine.base.lifetime import is_retired
from engine.d3d.constants import Constant, ConstantBuffer, root_of
from engine.d3d.debug.commands import check_buffer_use
from engine.d3d.debug.ownership import check_owned
from engine.d3d.descriptors import SamplerDesc
from engine.d3d.effect_states import sampler_desc
from engine.d3d.enums import Bind
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, SamplerState, ShaderResourceView, UnorderedAccessView, View
from engine.shader import reflection
from engine.shader.effect import Parameter

if TYPE_CHECKING:
    from engine.d3d.device import Device


def slot_names(resource: reflection.Resource) -> Iterator[tuple[int, str]]:
    """Each slot that a declaration takes, with the name that sets it."""
    if resource.count == 1:
        yield resource.slot, resource.name
    else:
        yield from ((resource.slot + index, f"{resource.name}[{index}]") for index in range(resource.count))


class EffectValues:
    """Belongs to one compilation of an effect. A reload makes a new one, which inherits from the old."""

    def __init__(
        self, device: Device, label: str, declared: Mapping[str, Parameter], shaders: Iterable[reflection.Reflection]
    ) -> None:
        self.constants: dict[str, Constant] = {}
        """The names that have been looked up, for setting them quickly."""
        self.blocks: dict[str, ConstantBuffer | Buffer] = {}
        self.views: dict[str, View | None] = {}
        self.samplers: dict[str, SamplerState | None] = {}
        self.layouts: dict[str, reflection.ConstantBuffer] = {}
        self._device, self._label, self._declared = device, label, declared
        self._own: dict[str, ConstantBuffer] = {}
        self._writable: set[str] = set()
        self._given: dict[str, Any] = {}  # all that was set, but for the constants that a buffer holds
        self._former: dict[
            str, object
        ] = {}  # the names from before reloads, with the shape that each constant first had
        for shader in shaders:
            self._declare(shader)
        try:
            self._set_defaults()
        except BaseException:
            self.release()
            raise

    def __contains__(self, name: str) -> bool:
        root = root_of(name)
        tables: tuple[Container[object], ...] = (
            self._declared,
            self.blocks,
            self.views,
            self.samplers,
            *self._own.values(),
        )
        return f"{root}[0]" in self.views or any(root in table for table in tables)

    def set(self, name: str, value: Any) -> bool:
        """Return whether a binding changed."""
        if name in self.views or name in self.samplers:
            return self._set_binding(name, value)
        if name in self.blocks and isinstance(value, Buffer | ConstantBuffer | None):
            return self._set_block(name, value)
        if constant := self._constant(name):
            constant.set(value)
            return False
        if f"{name}[0]" in self.views or f"{name}[0]" in self.samplers:
            elements = value if isinstance(value, list | tuple) else [value]
            for index, element in enumerate(elements):
                self.set(f"{name}[{index}]", element)
            return True
        if root_of(name) not in self._declared and root_of(name) not in self._former:
            raise self._unknown(name)
        self._given[name] = value
        # A Direct3D 9 texture reaches shaders through the samplers that name it.
        users = [each.name for each in self._declared.values() if each.texture == name and each.name in self.views]
        for user in users:
            self._set_binding(user, value)
        return bool(users)

    def get(self, name: str) -> Any:
        if name in self._given:
            return self._given[name]
        if constant := self._constant(name):
            return constant.get()
        for table in (self.views, self.samplers, self.blocks):
            if name in table:
                return table[name]
        if name in self._declared:
            return self._declared[name].default
        raise self._unknown(name)

    def inherit(self, old: EffectValues) -> None:
        """Take over all that was set by name, as far as it fits. What was never set has the new defaults."""
        self._former = dict.fromkeys(old._names()) | old._shapes() | old._former
        kept = dict(old._given)
        for block in old._own.values():
            kept |= block.assigned()
        for name, value in kept.items():
            if is_retired(value):
                continue
            if name in self.blocks and name in old.blocks:
                self.set(name, value)  # a shared buffer that no longer fits must stop the reload
            else:
                with suppress(ValidationError):  # it has become another kind of parameter
                    self.set(name, value)

    def release(self) -> None:
        for block in self._own.values():
            block.release()

    def _declare(self, shader: reflection.Reflection) -> None:
        for layout in shader.constant_buffers:
            if layout.name not in self.blocks:
                block = ConstantBuffer(self._device, layout, f"{self._label}: {layout.name}", _counted=False)
                self.layouts[layout.name] = layout
                self.blocks[layout.name] = self._own[layout.name] = block
        resources: list[reflection.Texture | reflection.Buffer] = [*shader.textures, *shader.buffers]
        for resource in resources:
            for _, name in slot_names(resource):
                self.views[name] = None
                if resource.writable:
                    self._writable.add(name)
        for sampler in shader.samplers:
            self.samplers |= {name: None for _, name in slot_names(sampler)}

    def _set_defaults(self) -> None:
        for name, parameter in self._declared.items():
            if parameter.states is not None and name in self.samplers:
                self.samplers[name] = self._device.states.get(sampler_desc(parameter.states))
            elif parameter.default is not None and (constant := self._constant(name)):
                constant.set(parameter.default)
                constant.assigned = False
        self.constants.clear()

    def _constant(self, name: str) -> Constant | None:
        root = root_of(name)
        for block_name, own in self._own.items():
            if root in own:
                shared = self.blocks[block_name]
                block = shared if isinstance(shared, ConstantBuffer) else own
                constant = self.constants[name] = block.constant(name)
                former = self._former.get(root)
                constant.lenient = former is not None and former != _shape(block.constant(root).field)
                return constant
        return None

    def _set_binding(self, name: str, value: Any) -> bool:
        """A Direct3D 9 sampler is a texture and a sampler under one name, so the value decides which is meant."""
        if isinstance(value, SamplerDesc):
            value = self._device.states.get(value)
        table: dict[str, Any]
        bound: object
        if name not in self.views or (name in self.samplers and isinstance(value, SamplerState)):
            table, bound = self.samplers, value and check_owned(self._device, value, SamplerState)
        else:
            kind = UnorderedAccessView if name in self._writable else ShaderResourceView
            table, bound = self.views, None if value is None else self._device._view(kind, value)
        self._given[name] = value
        changed, table[name] = table[name] is not bound, bound
        return changed

    def _set_block(self, name: str, value: Buffer | ConstantBuffer | None) -> bool:
        if value is self.blocks[name]:
            return False
        if isinstance(value, ConstantBuffer):
            if check_owned(self._device, value, ConstantBuffer).layout.members != self.layouts[name].members:
                raise ValidationError(
                    "constant-buffer-layout",
                    f"{value!r} is not laid out as cbuffer {name} of {self._label!r}; declare it once, in an include",
                )
        elif value is not None:
            check_buffer_use(self._device, value, Bind.CONSTANT_BUFFER)
        self._given[name] = value
        self.blocks[name] = value or self._own[name]
        self.constants.clear()
        return True

    def _shapes(self) -> dict[str, object]:
        return {member.name: _shape(member) for layout in self.layouts.values() for member in layout.members}

    def _names(self) -> list[str]:
        return [*self._declared, *self._shapes(), *self.blocks, *map(root_of, (*self.views, *self.samplers))]

    def _unknown(self, name: str) -> ValidationError:
        known = suggest(name, (each for each in self._names() if not each.startswith("$")))
        return ValidationError("parameter-unknown", f"effect {self._label!r} has no parameter {name!r}; {known}")


def _shape(field: reflection.Field) -> object:
    """What a value must look like to fit, whatever the offsets."""
    return field.shape, tuple((member.name, _shape(member)) for member in field.members)
