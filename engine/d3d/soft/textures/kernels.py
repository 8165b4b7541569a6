"""The work on whole textures that must know what the bits mean: encoding a colour, resolving, and making mips."""

import ctypes
from collections.abc import Callable, Hashable

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Color, SamplerDesc
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.d3d.soft.textures.handles import SAMPLER, VIEW, SamplerHandle, SamplerKey, ViewHandle, ViewKey
from engine.d3d.soft.textures.memory import load_row, store_row
from engine.d3d.soft.textures.sampling import Lookup, Sampling
from engine.d3d.soft.textures.storage import BLOCK, Texels
from engine.native import (
    BOOL,
    F32,
    I64,
    U8,
    U32,
    MachineCode,
    Module,
    Pointer,
    Record,
    Value,
    each,
    export,
    lane_numbers,
    load,
)

_LANES = BLOCK[0]
_LAYOUT_FIELDS = 6


class Kernels:
    """Each is compiled when it is first needed. All the texels that they are given must be padded to whole blocks."""

    def __init__(self) -> None:
        self._code: list[MachineCode] = []
        self._functions: dict[Hashable, Callable[..., None]] = {}
        self._linear = SamplerHandle(SamplerDesc())

    def encode(self, format: Format, color: Color) -> NDArray[np.uint8]:
        """The bytes of one texel."""
        if format.is_integer:
            bounds = np.iinfo(format.dtype)
            channels = (
                np.clip(np.nan_to_num(np.array(color, float)), bounds.min, bounds.max)
                .astype(np.int64)
                .astype(np.uint32)
            )
        else:
            with np.errstate(over="ignore"):
                channels = np.array(color, np.float32)
        self._run(_write_encode, (format,), channels.ctypes.data)
        return np.frombuffer(channels, np.uint8, format.size)

    def resolve(self, format: Format, dest: Texels, samples: Texels) -> None:
        self._run(_write_resolve, (format, len(samples)), *_layout(dest), *_layout(samples))

    def shrink(self, format: Format, dest: Texels, source: ViewHandle) -> None:
        """Fill `dest` with a linear sample for the centre of each texel."""
        key = format, source.key, self._linear.key
        self._run(_write_shrink, key, *_layout(dest), source.address, self._linear.address)

    def release(self) -> None:
        self._functions.clear()
        while self._code:
            self._code.pop().release()

    def _run(self, write: Callable[..., None], key: tuple[Hashable, ...], *numbers: int) -> None:
        def write_module(module: Module) -> None:
            with export(module, "run", *[I64] * len(numbers)) as parameters:
                write(*key, *parameters)

        if (write, key) not in self._functions:
            self._code.append(load(write_module, key=(write.__name__, key)))
            self._functions[write, key] = self._code[-1].function("run", *[ctypes.c_int64] * len(numbers))
        self._functions[write, key](*numbers)


def _layout(array: Texels) -> tuple[int, ...]:
    return array.ctypes.data, *array.shape[:3], *array.strides[:2]


class _Layout:
    """The other end of `_layout`."""

    def __init__(self, format: Format, numbers: tuple[Value, ...]) -> None:
        self._size = format.size
        self._address, self.layers, self.rows, self.columns, self._layer_pitch, self._pitch = numbers

    def at(self, layer: Value | int, row: Value, column: Value) -> Pointer:
        return Pointer(self._address, U8).skip(self._layer_pitch * layer + self._pitch * row + column * self._size)


def _write_encode(format: Format, address: Value) -> None:
    memory = Pointer(address, U32)
    for index, word in enumerate(texels.encode(format, [memory[channel] for channel in range(4)])):
        memory[index] = word


def _write_resolve(format: Format, count: int, *numbers: Value) -> None:
    dest, source = _Layout(format, numbers[:_LAYOUT_FIELDS]), _Layout(format, numbers[_LAYOUT_FIELDS:])
    for row in each(dest.rows):
        for column in each(0, dest.columns, _LANES):
            colors = [
                texels.decode(format, load_row(source.at(n, row, column), format.size, _LANES)) for n in range(count)
            ]
            while len(colors) > 1:  # in pairs, so that equal samples give exactly their value
                colors = [
                    [(a + b) * 0.5 for a, b in zip(*pair, strict=True)]
                    for pair in zip(colors[::2], colors[1::2], strict=True)
                ]
            store_row(dest.at(0, row, column), format.size, texels.encode(format, colors[0]))


def _write_shrink(format: Format, view_key: ViewKey, sampler_key: SamplerKey, *numbers: Value) -> None:
    dest, (view, sampler) = _Layout(format, numbers[:_LAYOUT_FIELDS]), numbers[_LAYOUT_FIELDS:]

    def centre(index: Value, count: Value) -> Value:
        return F32[_LANES]((index.to(F32) + 0.5) / count.to(F32))

    for layer in each(dest.layers):
        w = centre(layer, dest.layers) if view_key.axes == 3 else F32[_LANES](layer.to(F32))
        for row in each(dest.rows):
            v = centre(row, dest.rows)
            for column in each(0, dest.columns, _LANES):
                lookup = Lookup([centre(column.to(F32) + lane_numbers(_LANES, F32), dest.columns), v, w], BOOL(True))
                color = Sampling(view_key, Record(view, VIEW), sampler_key, Record(sampler, SAMPLER), lookup).sample()
                store_row(dest.at(layer, row, column), format.size, texels.encode(format, color))
