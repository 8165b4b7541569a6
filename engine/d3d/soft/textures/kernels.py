"""Format-dependent kernels: encoding a clear colour, resolving MSAA, and generating mips."""

import ctypes
from collections.abc import Callable, Hashable

import numpy as np
from numpy.typing import NDArray

from engine.d3d.descriptors import Color, SamplerDesc
from engine.d3d.formats import Format
from engine.d3d.soft import texels
from engine.d3d.soft.textures.filtering import byte_offset
from engine.d3d.soft.textures.handles import (
    LEVEL,
    SAMPLER,
    VIEW,
    SamplerHandle,
    SamplerKey,
    ViewHandle,
    ViewKey,
    describe,
)
from engine.d3d.soft.textures.memory import load_row, store_row
from engine.d3d.soft.textures.sampling import Lookup, Sampling
from engine.d3d.soft.textures.storage import TARGET_PADDING, Texels
from engine.native import (
    BOOL,
    F32,
    I32,
    PTR,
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

_LANES = TARGET_PADDING[0]


class Kernels:
    """Each is compiled when it is first needed. All the texels that they are given must be padded to whole blocks."""

    def __init__(self) -> None:
        self._loaded: dict[Hashable, tuple[Callable[..., None], MachineCode]] = {}
        self._linear = SamplerHandle(SamplerDesc())

    def encode(self, format: Format, color: Color) -> NDArray[np.uint8]:
        """The bytes of one texel."""
        channels = np.zeros(4, f"{format.dtype.kind}4" if format.is_integer else "f4")
        if format.is_integer:
            bounds = np.iinfo(format.dtype)
            channels[:] = np.nan_to_num(np.array(color, float)).clip(bounds.min, bounds.max)
        else:
            with np.errstate(over="ignore"):
                channels[:] = color
        self._run(_write_encode, (format,), channels.ctypes.data)
        return np.frombuffer(channels, np.uint8, format.size)

    def resolve(self, format: Format, dest: Texels, samples: Texels) -> None:
        levels = describe(dest), describe(samples)
        self._run(_write_resolve, (format, len(samples)), *(level.ctypes.data for level in levels))

    def downsample(self, format: Format, dest: Texels, source: ViewHandle) -> None:
        """Fill `dest` with a linear sample for the centre of each texel."""
        key, level = (format, source.key, self._linear.key), describe(dest)
        self._run(_write_downsample, key, level.ctypes.data, source.address, self._linear.address)

    def release(self) -> None:
        while self._loaded:
            _, (_, code) = self._loaded.popitem()
            code.release()

    def _run(self, write: Callable[..., None], key: tuple[Hashable, ...], *addresses: int) -> None:
        """`write` takes the key's parts, then the addresses."""

        def write_module(module: Module) -> None:
            with export(module, "run", *[PTR] * len(addresses)) as parameters:
                write(*key, *parameters)

        if (write, key) not in self._loaded:
            code = load(write_module, key=(write.__name__, key))
            self._loaded[write, key] = code.function("run", *[ctypes.c_void_p] * len(addresses)), code
        self._loaded[write, key][0](*addresses)


def _write_encode(format: Format, address: Value) -> None:
    memory = Pointer(address, U32)
    for index, word in enumerate(texels.encode(format, [memory[channel] for channel in range(4)])):
        memory[index] = word


def _write_resolve(format: Format, count: int, dest_address: Value, source_address: Value) -> None:
    dest, source = Record(dest_address, LEVEL), Record(source_address, LEVEL)

    def mean(samples: range, column: Value, row: Value) -> list[Value]:
        """By halves, so that equal samples give exactly their value."""
        if len(samples) == 1:
            start = _address(source, format, column, row, I32(samples.start))
            return texels.decode(format, load_row(start, format.size, _LANES))
        even, odd = mean(samples[::2], column, row), mean(samples[1::2], column, row)
        return [a * 0.5 + b * 0.5 for a, b in zip(even, odd, strict=True)]

    _write_each_texel(format, dest, lambda column, row, _: mean(range(count), column, row))


def _write_downsample(format: Format, view_key: ViewKey, sampler_key: SamplerKey, *addresses: Value) -> None:
    dest, view, sampler = map(Record, addresses, (LEVEL, VIEW, SAMPLER))

    def sample(column: Value, row: Value, layer: Value) -> list[Value]:
        indices = [F32[_LANES](index.to(F32)) for index in (column + lane_numbers(_LANES), row, layer)]
        centres = [(indices[axis] + 0.5) / dest.extent[axis] for axis in range(view_key.axes)]
        lookup = Lookup(centres + indices[view_key.axes :], BOOL(True))
        return Sampling(view_key, view, sampler_key, sampler, lookup).sample()

    _write_each_texel(format, dest, sample)


def _write_each_texel(format: Format, level: Record, color: Callable[[Value, Value, Value], list[Value]]) -> None:
    """`color` gives those of `_LANES` texels from a column, a row and a layer."""
    for layer in each(level.size[2]):
        for row in each(level.size[1]):
            for column in each(0, level.size[0], _LANES):
                words = texels.encode(format, color(column, row, layer))
                store_row(_address(level, format, column, row, layer), format.size, words)


def _address(level: Record, format: Format, *indices: Value) -> Pointer:
    return Pointer(level.texels, U8).skip(byte_offset(level, format.size, indices))
