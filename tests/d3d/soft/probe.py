"""Runs the soft driver's texture code on arrays, with no shader or triangle in the way."""

import ctypes

import numpy as np

from engine.d3d import Dimension, SamplerDesc
from engine.d3d.soft.textures.handles import SamplerHandle
from engine.d3d.soft.textures.requests import ShaderTextures
from engine.native import BOOL, I64, U32, Pointer, Type, each, export, load
from engine.shader.cpu.host import Sample
from engine.shader.cpu.signature import Texture


def run(write, columns, lanes=8, addresses=()):
    """Call `write(vectors, *addresses)` over `columns` of 32-bit numbers, and return its results' bits as columns."""
    columns = [np.ascontiguousarray(column) for column in columns]
    count, made = len(columns[0]), []
    assert count % lanes == 0

    def write_module(module):
        with export(module, "run", *[I64] * (2 + len(columns) + len(addresses))) as (size, out, *rest):
            for first in each(0, size, lanes):
                vectors = [
                    (Pointer(address, Type.of(column.dtype)) + first).view(Type.of(column.dtype)[lanes]).load()
                    for address, column in zip(rest, columns, strict=False)
                ]
                made.extend(write(vectors, *rest[len(columns) :]))
                for index, result in enumerate(made):
                    (Pointer(out, U32) + (size * index + first)).view(U32[lanes]).store(result.view(U32))

    code = load(write_module)
    results = np.zeros((len(made), count), np.uint32)
    numbers = [count, results.ctypes.data, *(column.ctypes.data for column in columns), *addresses]
    code.function("run", *[ctypes.c_int64] * len(numbers))(*numbers)
    code.release()
    return results.T


def declared(view, writable=False):
    key = view.key
    shape = "cube" if key.is_cube else f"{key.axes}d"
    return Texture(0, writable, shape, key.format.scalar, key.is_array, key.dimension is Dimension.TEXTURE2DMS)


def ask(view, question, columns, sampler=None, lanes=8):
    """Call `question(textures, vectors, mask)` with a view's handle and a sampler in every slot."""
    sampler = SamplerHandle(sampler or SamplerDesc())

    def write(vectors, view_address, sampler_address):
        textures = ShaderTextures(lambda _: (view.key, view_address), lambda _: (sampler.key, sampler_address))
        return question(textures, vectors, BOOL[lanes](True))

    return run(write, columns, lanes, [view.address, sampler.address])


def sample(view, sampler, places, lanes=8, gather=None, **extras):
    """An extra that is an array has a number for each place."""
    places = np.float32(places)
    varying = {name: np.float32(extra) for name, extra in extras.items() if isinstance(extra, np.ndarray)}

    def question(textures, vectors, mask):
        given = extras | dict(zip(varying, vectors[places.shape[1] :], strict=True))
        request = Sample(declared(view), 0, tuple(vectors[: places.shape[1]]), mask, **given)
        return textures.sample(request) if gather is None else textures.gather(request, gather)

    return ask(view, question, [*places.T, *varying.values()], sampler, lanes).view(np.float32)
