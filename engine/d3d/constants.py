"""Constant buffers whose members are set by name, whatever their packing."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine.base.errors import suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import unless_freed
from engine.d3d.descriptors import BufferDesc
from engine.d3d.device import Device
from engine.d3d.enums import Bind, Usage
from engine.d3d.errors import ValidationError
from engine.d3d.objects import Buffer, DeviceChild
from engine.shader import reflection
from engine.shader.reflection import Field

_CODES = {"bool": "I", "int": "i", "uint": "I", "float": "f", "double": "d"}
# The pyglm values whose own bytes are right for a float member of this shape and these strides.
_GLM_TYPES: dict[object, type] = {
    ((2,), (4,)): glm.vec2,
    ((3,), (4,)): glm.vec3,
    ((4,), (4,)): glm.vec4,
    ((4, 4), (4, 16)): glm.mat4,
}
_PLAIN = (float, tuple, int, bool)
_STEP = re.compile(r"\[(\d+)\]|\.?(\w+)|(.)")


class ConstantMember:
    """One member of a constant buffer, or a part of one."""

    def __init__(self, owner: ConstantBuffer, name: str, field: Field) -> None:
        self.name = name
        self.field = field
        self.assigned = False
        self.lenient = False
        """Accept any value, and keep what fits. For a member whose type a reload has changed under a running game."""
        self._owner = owner
        self._glm_type = _GLM_TYPES.get((field.shape, field.strides)) if field.scalar == "float" else None
        self._memory = memoryview(owner.data)[field.offset : field.offset + 4 * math.prod(field.shape)]
        self._array = self._view(field) if field.scalar in ("float", "int", "uint") else None
        # A number or a vector is packed without NumPy, which would take several times as long.
        self._pack = None
        if self._array is not None and field.strides in ((), (4,)):
            self._pack = struct.Struct(f"<{self._array.size}{self._array.dtype.char}").pack

    def set(self, value: Any) -> None:
        kind = type(value)
        if kind is self._glm_type:
            self._memory[:] = value.to_bytes()
        elif self._pack and kind in _PLAIN:
            try:
                self._memory[:] = self._pack(*value) if kind is tuple else self._pack(value)
            except (struct.error, OverflowError):
                self._set(self.field, value, self.name)
        elif kind is np.ndarray and (array := self._array) is not None and _is_like(value, array):
            array[...] = value
        else:
            self._set(self.field, value, self.name)
        self._owner.dirty = self.assigned = True

    def get(self) -> Any:
        return self._get(self.field)

    def _set(self, field: Field, value: Any, name: str) -> None:
        try:
            if field.scalar:
                self._set_numbers(field, value)
            elif isinstance(value, Mapping):
                for key, member in value.items():
                    self._set(member_of(field, key, name), member, f"{name}.{key}")
            elif field.array_rank and len(value) <= field.shape[0]:
                for index, element in enumerate(value):
                    self._set(element_of(field, index, name), element, f"{name}[{index}]")
            else:
                raise ValueError
        except (TypeError, ValueError):
            if not self.lenient:
                problem = f"{name} is {_type_name(field)}, but was given {_describe_value(value)}"
                raise ValidationError(
                    "constant-shape", f"{self._owner!r}: {problem}; give {_expected_value(field)}"
                ) from None
        except ValidationError:
            if not self.lenient:
                raise

    def _set_numbers(self, field: Field, value: Any) -> None:
        view = self._array if field is self.field and self._array is not None else self._view(field)
        given = _numbers(value)
        if field.scalar == "bool":
            given = given != 0
        if given.size == view.size and (given.ndim <= 1 or given.shape == view.shape):
            view[...] = given.reshape(view.shape)
        elif field.array_rank and given.shape[1:] == view.shape[1:] and given.ndim and len(given) <= len(view):
            view[: len(given)] = given
        elif self.lenient and given.ndim == view.ndim:
            both = tuple(slice(min(sides)) for sides in zip(given.shape, view.shape, strict=True))
            view[both] = given[both]
        elif self.lenient and given.size and 0 in (given.ndim, view.ndim):  # as HLSL converts a scalar
            view[...] = given.flat[0]
        else:
            raise ValueError

    def _get(self, field: Field) -> Any:
        if field.scalar is None:
            return {member.name: self._get(member_of(field, member.name, self.name)) for member in field.members}
        values = self._view(field).astype(bool if field.scalar == "bool" else _CODES[field.scalar])
        return values if field.shape else values.item()

    def _view(self, field: Field) -> NDArray[Any]:
        assert field.scalar is not None
        return np.ndarray(field.shape, _CODES[field.scalar], self._owner.data, field.offset, field.strides)


class ConstantBuffer(DeviceChild):
    """A buffer laid out as a shader's cbuffer, with a copy on the CPU that is uploaded when it has changed.

    A name is a member, or a path into one: `"lights[2].color"`, or `"lights.color"` for that of every element.
    """

    def __init__(
        self, device: Device, layout: reflection.ConstantBuffer, label: str = "", *, counted: Internal[bool] = True
    ) -> None:
        super().__init__(device, label or layout.name)
        self.layout = layout
        self.data: Internal[bytearray] = bytearray(layout.size)
        self.dirty: Internal[bool] = False
        self._constants: dict[str, ConstantMember] = {}
        self._members = {member.name for member in layout.members}
        self._root = Field(layout.name, 0, layout.size, None, members=layout.members)
        desc = BufferDesc(max(layout.size, 16), Bind.CONSTANT_BUFFER, Usage.DYNAMIC, label=self.label)
        self.buffer: Buffer = device.create_buffer(desc, counted=False)
        self._write = device.backend.write_buffer
        device.adopt(self, counted)

    def __setitem__(self, name: str, value: Any) -> None:
        self.constant(name).set(value)

    def __getitem__(self, name: str) -> Any:
        """A number, an array with a matrix's rows first, or for a struct a dict."""
        return self.constant(name).get()

    def __contains__(self, name: object) -> bool:
        return root_of(str(name)) in self._members

    def update(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            (self._constants.get(name) or self.constant(name)).set(value)

    @internal
    def upload(self) -> None:
        """An effect does this when a pass is applied. Call it yourself if you bind `buffer` by hand."""
        if self.dirty:
            self._write(self.buffer, self.data, 0)
            self.dirty = False

    @internal
    def constant(self, name: str) -> ConstantMember:
        if name not in self._constants:
            field = self._root
            for index, member, invalid in _STEP.findall(name):
                field = element_of(field, int(index), name) if index else member_of(field, member or invalid, name)
            self._constants[name] = ConstantMember(self, name, field)
        return self._constants[name]

    @internal
    def assigned(self) -> dict[str, Any]:
        """The values of all the names that have been set."""
        return {name: constant.get() for name, constant in self._constants.items() if constant.assigned}

    @unless_freed
    def release(self) -> None:
        self.buffer.release()
        super().release()


def root_of(name: str) -> str:
    """The member that a path starts from."""
    return name.partition(".")[0].partition("[")[0]


def member_of(field: Field, name: str, path: str) -> Field:
    """A member of a struct, or in an array of structs the array of that member."""
    for member in field.members:
        if member.name == name:
            return replace(
                member,
                offset=field.offset + member.offset,
                shape=field.shape + member.shape,
                strides=field.strides + member.strides,
                array_rank=field.array_rank + member.array_rank,
            )
    known = suggest(name, (member.name for member in field.members))
    raise ValidationError("parameter-unknown", f"{path}: {field.name} has no member {name!r}; {known}")


def element_of(field: Field, index: int, path: str) -> Field:
    if not field.shape or index >= field.shape[0]:
        raise ValidationError(
            "parameter-unknown", f"{path}: {field.name} is {_type_name(field)}; use an index that lies within it"
        )
    offset, rank = field.offset + index * field.strides[0], max(field.array_rank - 1, 0)
    return replace(field, offset=offset, shape=field.shape[1:], strides=field.strides[1:], array_rank=rank)


def _is_like(given: NDArray[Any], member: NDArray[Any]) -> bool:
    return given.shape == member.shape and given.dtype.kind == member.dtype.kind


def _numbers(value: Any) -> NDArray[Any]:
    if isinstance(value, glm.array):  # as a whole, NumPy would see its matrices transposed
        value = value.to_list()
    given = np.asarray(value)
    if given.dtype.kind not in "biuf":
        raise TypeError
    return given


def _type_name(field: Field) -> str:
    sides = "x".join(map(str, field.shape[field.array_rank :]))
    return f"{field.scalar or 'struct'}{sides}" + "".join(f"[{side}]" for side in field.shape[: field.array_rank])


def _expected_value(field: Field) -> str:
    if field.scalar is None:
        return f"a list of up to {field.shape[0]} dicts" if field.shape else "a dict"
    return f"numbers of shape {field.shape}" if field.shape else "one number"


def _describe_value(value: Any) -> str:
    with suppress(TypeError, ValueError):
        return f"numbers of shape {_numbers(value).shape}"
    return f"a {type(value).__name__}"
