"""Binding tables: Python writes a shader's bindings as 64-bit words, and the compiled routine reads them.

A table holds the shader's number in its batch, its scratch memory, its constant buffers, its structured buffers (each
with a size), its textures and its samplers.
"""

import struct
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from engine.base.lifetime import is_freed
from engine.d3d.descriptors import SamplerDesc
from engine.d3d.objects import Buffer, DeviceChild, ResourceView, Texture
from engine.d3d.pipeline import StageBindings
from engine.d3d.soft.memory import MemoryBlock, SoftBuffer
from engine.d3d.soft.records import has_fault
from engine.d3d.soft.textures.handles import SamplerHandle, SamplerKey, ViewKey
from engine.d3d.soft.textures.requests import ShaderTextures
from engine.native import I32, U8, U32, U64, Pointer, Record, Value, leave, when
from engine.shader import cpu
from engine.shader.cpu import Outcome, Port, Signature
from engine.shader.sources import digest

_DEFAULT_SAMPLER = SamplerHandle(SamplerDesc())


@dataclass(frozen=True, slots=True)
class BoundShaderKey:
    """A shader, with the kinds of its textures and samplers."""

    digest: bytes
    views: tuple[ViewKey | None, ...]
    samplers: tuple[SamplerKey, ...]
    bytecode: bytes = field(compare=False, repr=False)
    signature: Signature = field(compare=False, repr=False)


class SoftShader:
    """The handle of a shader."""

    def __init__(self, bytecode: bytes, threads: int) -> None:
        self.bytecode = bytecode
        self.signature = cpu.describe(bytecode)
        self.views: list[cpu.Texture | cpu.Buffer] = [*self.signature.textures, *self.signature.buffers]
        self.digest = digest(bytecode)
        self.scratch = MemoryBlock(threads * self.signature.scratch_bytes or 1)


class BindingTable:
    """A shader's bindings, valid until a view or a sampler changes. Buffer addresses are read anew by `table`."""

    def __init__(self, code: SoftShader, stage: StageBindings) -> None:
        def view_in(declared: cpu.Texture | cpu.Buffer) -> ResourceView | None:
            view = stage.view(declared.slot, declared.writable)
            return None if is_freed(view) else view

        signature = code.signature
        views = [view if view and view.handle else None for view in map(view_in, signature.textures)]
        buffers = [it if it and isinstance(it.resource, Buffer) else None for it in map(view_in, signature.buffers)]
        samplers = [_handle(stage.samplers[slot]) or _DEFAULT_SAMPLER for slot in signature.samplers]

        self.code = code
        view_keys = tuple(view.handle.key if view else None for view in views)
        sampler_keys = tuple(sampler.key for sampler in samplers)
        self.key = BoundShaderKey(code.digest, view_keys, sampler_keys, code.bytecode, signature)
        self.textures = {view.resource.handle for view in views if view and isinstance(view.resource, Texture)}
        self._views, self._samplers = [view and view.handle for view in views], samplers
        self._buffers: list[SoftBuffer | None] = [view.resource.handle if view else None for view in buffers]
        size = 2 + len(signature.constant_buffers) + 2 * len(buffers) + len(views) + len(samplers)
        self._pack = struct.Struct(f"{size}Q").pack

    def table(self, stage: StageBindings, number: int, uses: set[object]) -> bytes:
        """The blocks that it points to are added to `uses`."""
        words, bound = [number, self.code.scratch.address], stage.constant_buffers
        for slot, size in self.code.signature.constant_buffers:
            contents = _handle(bound[slot])
            uses.add(block := contents.padded(size) if contents else MemoryBlock(size + 1))
            words.append(block.address)
        for contents in self._buffers:
            uses.add(contents and contents.block)
            words += (contents.block.address, contents.size) if contents else (0, 0)
        words += [view.pin(uses) if view else 0 for view in self._views]
        return self._pack(*words, *[sampler.address for sampler in self._samplers])


def bound_in(stage: StageBindings) -> list[object]:
    """The cache key of a stage's `BindingTable`: its shader, views and samplers."""
    if stage.shader is None:
        return [None]
    code: SoftShader = stage.shader.handle
    views = [stage.view(each.slot, each.writable) for each in code.views]
    return [code, *views, *[stage.samplers[slot] for slot in code.signature.samplers]]


def _handle(child: DeviceChild | None) -> Any:
    """Without the debug layer, a slot can hold what has been released. That counts as empty."""
    return None if child is None or is_freed(child) else child.handle


class BindingHost:
    """The part of a shader's host that reads the table. A stage adds its inputs."""

    def __init__(self, shader: BoundShaderKey, address: Value, worker: Record) -> None:
        signature, words = shader.signature, count(2)
        self._shader = shader
        self._worker = worker
        self._table = table = Pointer(address, U64)
        self._constants = {slot: Pointer(table[next(words)], U8) for slot, _ in signature.constant_buffers}
        self._buffers = {each: (next(words), next(words)) for each in signature.buffers}
        views = {each: (key, next(words)) for each, key in zip(signature.textures, shader.views, strict=True)}
        samplers = {slot: (key, next(words)) for slot, key in zip(signature.samplers, shader.samplers, strict=True)}
        self.textures = ShaderTextures(
            view=lambda declared: (views[declared][0], table[views[declared][1]]),
            sampler=lambda slot: (samplers[slot][0], table[samplers[slot][1]]),
        )

    def run(self, covered: Value) -> Outcome:
        if self._shader.signature.may_not_end:
            with when(has_fault(self._worker)):
                leave()
        outcome = cpu.emit(self._shader.bytecode, self, covered)
        self.report_endless_loop(outcome.stuck)
        return outcome

    def report_endless_loop(self, loop: Value | None) -> None:
        if loop is not None:
            with when(loop != 0):
                Pointer(self._worker.fault, U64).swap_if(0, self._table[0] << 32 | loop.to(U32).to(U64))

    def constants(self, slot: int) -> Pointer:
        return self._constants[slot]

    def buffer(self, buffer: cpu.Buffer) -> tuple[Pointer, Value]:
        address, size = self._buffers[buffer]
        return Pointer(self._table[address], U8), self._table[size].to(I32)

    def scratch(self) -> Pointer:
        return Pointer(self._table[1], U8).skip(self._worker.number * self._shader.signature.scratch_bytes)

    def input(self, port: Port, component: int) -> Value:
        raise TypeError("this stage has no inputs")

    def input_at(self, port: Port, component: int, offset: tuple[Value, Value]) -> Value:
        raise TypeError("only a pixel shader interpolates")

    def sample_offset(self, sample: Value) -> tuple[Value, Value]:
        raise TypeError("only a pixel shader has samples")
