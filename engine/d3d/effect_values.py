"""The values of an effect's parameters, by name: constants, constant buffers, textures, buffers and samplers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from engine.base.errors import suggest
from engine.base.lifetime import is_freed
from engine.d3d.constants import ConstantBuffer, ConstantMember, root_of
from engine.d3d.debug.commands import check_buffer_use
from engine.d3d.debug.ownership import check_owned
from engine.d3d.descriptors import SamplerDesc
from engine.d3d.device import Device
from engine.d3d.effect_states import sampler_desc
from engine.d3d.enums import Bind
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, ResourceView, SamplerState, ShaderResourceView, UnorderedAccessView
from engine.shader import reflection
from engine.shader.effect import Parameter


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
        self.constants: dict[str, ConstantMember] = {}
        """The names that have been looked up, for setting them quickly."""
        self.blocks: dict[str, ConstantBuffer | Buffer] = {}
        self.buffers: dict[str, Buffer] = {}
        """What is bound for each of the blocks."""
        self.uploads: dict[str, ConstantBuffer | None] = {}
        """The blocks again, less those that are plain buffers and have nothing to upload."""
        self.views: dict[str, ResourceView | None] = {}
        self.samplers: dict[str, SamplerState | None] = {}
        self.bindings: tuple[object, ...] | None = None
        """All the buffers, views and samplers, once `all_bindings` has listed them. A change must reset it."""
        self.layouts: dict[str, reflection.ConstantBuffer] = {}
        self._device, self._label, self._declared = device, label, declared
        self._own: dict[str, ConstantBuffer] = {}
        self._unused: set[str] = set()  # names that have been found to reach no shader
        self._writable: set[str] = set()
        self._readers: dict[str, list[str]] = {}  # of each texture, the Direct3D 9 samplers that name it
        self._given: dict[str, Any] = {}  # all that was set, but for the constants that a buffer holds
        self._given_samplers: dict[str, SamplerState | None] = {}  # apart, since a texture may have the same name
        self._previous_shapes: dict[str, object] = {}  # names from before reloads, with each constant's first shape
        try:
            for shader in shaders:
                self._declare(shader)
            self._names = {*declared, *self._shapes(), *self.blocks, *self.views, *self.samplers}
            for each in declared.values():
                if each.texture and each.name in self.views:
                    self._readers.setdefault(each.texture, []).append(each.name)
            self._set_defaults()
        except BaseException:
            self.release()
            raise

    def __contains__(self, name: str) -> bool:
        root = root_of(name)
        return root in self._names or f"{root}[0]" in self._names

    def set(self, name: str, value: Any) -> bool:
        """Return whether a binding changed."""
        if name in self._unused:
            self._given[name] = value
            return False
        if name in self.views or name in self.samplers:
            changed = self._set_binding(name, value)
            return (name in self._readers and self._set_readers(name, value)) or changed
        if name in self.blocks and isinstance(value, Buffer | ConstantBuffer | None):
            return self._set_block(name, value)
        if constant := self._constant(name):
            constant.set(value)
            return False
        if name in self.blocks:
            return self._set_members(name, value)
        if f"{name}[0]" in self.views or f"{name}[0]" in self.samplers:
            elements = value if isinstance(value, list | tuple) else [value]
            for index, element in enumerate(elements):
                self.set(f"{name}[{index}]", element)
            return True
        if root_of(name) not in self._declared and root_of(name) not in self._previous_shapes:
            raise self._unknown(name)
        self._given[name] = value
        if name not in self._readers:
            self._unused.add(name)
        return self._set_readers(name, value)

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

    def all_bindings(self) -> tuple[object, ...]:
        self.bindings = *self.buffers.values(), *self.uploads.values(), *self.views.values(), *self.samplers.values()
        return self.bindings

    def inherit(self, old: EffectValues) -> None:
        """Take over all that was set by name, as far as it fits. What was never set has the new defaults."""
        self._previous_shapes = dict.fromkeys(map(root_of, old._names)) | old._shapes() | old._previous_shapes
        kept = dict(old._given)
        for name, block in old._own.items():
            is_template = name in old._declared and name not in block  # two ConstantBuffer<T> may share members' names
            kept |= {f"{name}.{path}" if is_template else path: value for path, value in block.assigned().items()}
        for name, value in (*kept.items(), *old._given_samplers.items()):
            if is_freed(value):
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
                block = ConstantBuffer(self._device, layout, f"{self._label}: {layout.name}", counted=False)
                self.layouts[layout.name] = layout
                self._own[layout.name] = block
                self._use_block(layout.name, block)
            elif layout.members != self.layouts[layout.name].members:
                raise ValidationError(
                    "constant-buffer-layout",
                    f"the shaders of {self._label!r} disagree about cbuffer {layout.name}; declare it once for all",
                )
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

    def _constant(self, name: str) -> ConstantMember | None:
        root = root_of(name)
        for block_name, own in self._own.items():
            if root in own:
                block = self._block(block_name)
                changed = self._previous_shapes.get(root) not in (None, _shape(block.constant(root).field))
                try:
                    constant = self.constants[name] = block.constant(name)
                except ValidationError:
                    if changed:  # the path led somewhere before a reload
                        return None
                    raise
                constant.lenient = changed
                return constant
        block_name, _, member = name.partition(".")  # as HLSL reaches into a ConstantBuffer<T>
        return self._block(block_name).constant(member) if member and block_name in self._own else None

    def _block(self, name: str) -> ConstantBuffer:
        shared = self.blocks[name]
        return shared if isinstance(shared, ConstantBuffer) else self._own[name]

    def _set_members(self, name: str, value: Any) -> bool:
        if not isinstance(value, Mapping):
            raise ValidationError(
                "constant-shape",
                f"{name} of effect {self._label!r} is a cbuffer; give a dict of its members, or a ConstantBuffer",
            )
        self._block(name).update(value)
        return False

    def _set_binding(self, name: str, value: Any) -> bool:
        """A Direct3D 9 sampler is a texture and a sampler under one name, so the value decides which is meant."""
        if name not in self.views or (name in self.samplers and isinstance(value, SamplerState | SamplerDesc)):
            return self._set_sampler(name, value)
        if name in self._given and value is self._given[name]:
            return False
        kind = UnorderedAccessView if name in self._writable else ShaderResourceView
        self.views[name] = None if value is None else self._device.view_of(kind, value)
        self._given[name] = value
        return True

    def _set_readers(self, texture: str, value: Any) -> bool:
        changed = False
        for sampler in self._readers.get(texture, ()):
            changed |= self._set_binding(sampler, value)
        return changed

    def _set_sampler(self, name: str, value: SamplerState | SamplerDesc | None) -> bool:
        state = self._device.states.get(value) if isinstance(value, SamplerDesc) else value
        changed = state is not self.samplers[name]
        if changed and state is not None:
            check_owned(self._device, state, SamplerState)
        self.samplers[name] = self._given_samplers[name] = state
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
        self._use_block(name, value or self._own[name])
        self.constants.clear()
        return True

    def _use_block(self, name: str, block: Buffer | ConstantBuffer) -> None:
        self.blocks[name] = block
        self.buffers[name], self.uploads[name] = (block, None) if isinstance(block, Buffer) else (block.buffer, block)

    def _shapes(self) -> dict[str, object]:
        return {member.name: _shape(member) for layout in self.layouts.values() for member in layout.members}

    def _unknown(self, name: str) -> ValidationError:
        known = suggest(name, (root_of(each) for each in self._names if not each.startswith("$")))
        return ValidationError("parameter-unknown", f"effect {self._label!r} has no parameter {name!r}; {known}")


def _shape(field: reflection.Field) -> object:
    """What a value must look like to fit, whatever the offsets."""
    return field.shape, tuple((member.name, _shape(member)) for member in field.members)
