"""The `soft` driver. Draws are queued, and any other call that touches their memory waits for them first."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import native
from engine.d3d import pipeline as parts
from engine.d3d.descriptors import Box, Color
from engine.d3d.driver import Bytes, Surface, read_arguments, run_indirect
from engine.d3d.enums import Bind, QueryKind
from engine.d3d.errors import DriverError
from engine.d3d.features import Features
from engine.d3d.formats import Format
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    Query,
    RenderTargetView,
    Shader,
    Texture,
    UnorderedAccessView,
)
from engine.d3d.pipeline import MAX_GROUPS, IndexStream, Pipeline
from engine.d3d.soft import compute
from engine.d3d.soft.batches import BatchQueue
from engine.d3d.soft.bindings import SoftShader
from engine.d3d.soft.draws import DrawRecorder
from engine.d3d.soft.fragments.targets import SAMPLE_POSITIONS
from engine.d3d.soft.fragments.watching import FragmentCollector, PixelWatcher
from engine.d3d.soft.linkage import link
from engine.d3d.soft.memory import MemoryBlock, SoftBuffer
from engine.d3d.soft.routines import Routines
from engine.d3d.soft.textures.operations import TextureOperations
from engine.d3d.soft.workers import Workers
from engine.shader import cpu
from engine.shader.effect import Stage

_MAX_THREADS = 16
_MAX_COPY_ON_WRITE = 1 << 18  # bytes. Writing to a larger buffer waits for the draws that read it.
_OCCLUSIONS = (QueryKind.OCCLUSION, QueryKind.OCCLUSION_PREDICATE)


@dataclass(slots=True)
class _QueryRange:
    """The handle of a query: a count of samples or of nanoseconds, at its two ends."""

    begin: int = 0
    end: int = 0


class SoftDriver:
    name = "soft"
    is_software = True
    features = Features(
        compute=True,
        cube_arrays=True,
        independent_blend=True,
        mirror_once=True,
        max_sample_count=max(SAMPLE_POSITIONS),
        max_texture_size=16384,
        max_texture3d_size=2048,
        max_array_size=2048,
        max_typed_buffer_elements=1 << 27,
        formats=frozenset(Format),
    )

    def __init__(self, surface: Surface | None) -> None:
        self._lanes = _setting("EMBERFRAME_SOFT_LANES", (4, 8, 16)) or native.widest_lanes()
        threads = _setting("EMBERFRAME_SOFT_THREADS", range(1, _MAX_THREADS + 1)) or min(_cores(), _MAX_THREADS)
        self.renderer = f"CPU, {self._lanes} lanes, {threads} thread{'s' * (threads > 1)}"
        self.translator: Callable[[Mapping[Stage, bytes]], object] | None = _describe_all
        self.watcher: PixelWatcher | None = None
        """Set it to record the history of one pixel."""
        self._surface = surface
        self._textures = TextureOperations()
        self._routines = Routines()
        self._workers = Workers(threads)
        self._queue = BatchQueue(self._lanes, self._routines, self._workers)
        self._recorder = DrawRecorder(self._lanes, self._routines, self._queue)
        self._open_occlusions = 0

    def create(self, child: DeviceChild) -> object:
        match child:
            case Buffer():
                return SoftBuffer(child.size)
            case Shader():
                return SoftShader(child.bytecode, self._workers.count)
            case Query():
                return _QueryRange()
        return self._textures.create(child)

    def destroy(self, child: DeviceChild) -> None:
        """Queued batches keep their memory alive. Waiting here only bounds how much of it they hold."""
        self._recorder.forget()
        if isinstance(child, Buffer):
            self._queue.filling.orphaned_bytes += child.size
        elif isinstance(child, Texture):
            self._queue.wait_for(child.handle)

    def link(self, shaders: tuple[Shader, ...], wait: bool) -> bool:
        """Routines depend on state that only a draw knows, so this just checks that the shaders fit."""
        if len(shaders) == 2:
            link(*(shader.handle.signature for shader in shaders))
        return True

    def write_buffer(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        self._writable(buffer).write(data, offset)

    write_buffer_no_overwrite = write_buffer

    def discard_buffer(self, buffer: Buffer) -> None:
        if self._queue.uses(buffer.handle.block):
            self._move(buffer, MemoryBlock(len(buffer.handle.block.data)))

    def read_buffer(self, buffer: Buffer, offset: int, size: int) -> NDArray[np.uint8]:
        contents: SoftBuffer = buffer.handle  # draws and dispatches that write to it finish at once
        return contents.view(offset, size).copy()

    def copy_buffer(self, dest: Buffer, offset: int, source: Buffer, box: Box) -> None:
        self.write_buffer(dest, self.read_buffer(source, box.left, box.right - box.left), offset)

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None:
        self._after_draws(texture).write_texture(texture, subresource, box, data)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        return self._after_draws(texture).read_texture(texture, subresource)

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        self._after_draws(dest, source).copy_texture(dest, dest_subresource, dest_box, source, subresource, box)

    def generate_mips(self, texture: Texture) -> None:
        self._after_draws(texture).generate_mips(texture)

    def clear_color(self, view: RenderTargetView, color: Color) -> None:
        self._after_draws(view.resource).clear_color(view, color)

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None:
        self._after_draws(view.resource).clear_depth_stencil(view, depth, stencil)

    def clear_unordered(self, view: UnorderedAccessView, texel: bytes) -> None:
        if isinstance(buffer := view.resource, Buffer):
            self.discard_buffer(buffer)
            self.write_buffer(buffer, texel * (buffer.size // len(texel)), 0)
        elif isinstance(view.resource, Texture):
            self._after_draws(view.resource).fill(view.resource, view.mips.start, texel)

    def bind(self, pipeline: Pipeline, changed: int) -> None:
        self._recorder.pipeline = pipeline
        self._recorder.stale |= changed

    def draw(self, count: int, first: int, instances: int, first_instance: int) -> None:
        self.draw_indexed(None, count, 0, first, instances, first_instance)

    def draw_indexed(
        self, index: IndexStream | None, count: int, first: int, base_vertex: int, instances: int, first_instance: int
    ) -> None:
        call = index, int(count), int(first), int(base_vertex), int(instances), int(first_instance)
        if self.watcher:
            self._draw_watched(self.watcher, lambda: self._record(call))
        else:
            self._record(call)

    def multi_draw_indexed(self, index: IndexStream, draws: NDArray[np.int32]) -> bool:
        return False

    def draw_indirect(self, index: IndexStream | None, arguments: Buffer, offset: int) -> None:
        run_indirect(self, index, arguments, offset, self.draw, self.draw_indexed)

    def dispatch(self, pipeline: Pipeline, x: int, y: int, z: int) -> None:
        self.finish()
        self._recorder.trim_routines()
        compute.dispatch(pipeline.cs, (x, y, z), self._lanes, self._routines, self._workers)

    def dispatch_indirect(self, pipeline: Pipeline, arguments: Buffer, offset: int) -> None:
        groups = read_arguments(self, arguments, offset, "3I")
        if max(groups) <= MAX_GROUPS:
            self.dispatch(pipeline, *groups)

    def set_marker(self, label: str) -> None:
        """Pixel history reads `Context.label` itself."""

    def begin_query(self, query: Query) -> None:
        query.handle.begin = self._measure(query, opens=1)

    def end_query(self, query: Query) -> None:
        query.handle.end = self._measure(query, opens=-1)

    def query_result(self, query: Query, wait: bool) -> int | None:
        span: _QueryRange = query.handle
        self._queue.check()
        return int(span.end > span.begin) if query.kind is QueryKind.OCCLUSION_PREDICATE else span.end - span.begin

    def present(self, texture: Texture) -> None:
        textures = self._after_draws(texture)
        if self._surface:
            self._surface.show(textures.image(texture))

    def flush(self) -> None:
        self._queue.submit()

    def finish(self) -> None:
        self._queue.drain()
        self._queue.check()

    def release(self) -> None:
        self._workers.release()
        self._routines.release()
        self._textures.release()

    def _record(self, call: tuple[IndexStream | None, int, int, int, int, int]) -> None:
        shader = self._recorder.pipeline.ps.shader
        if shader is None or not shader.writes:
            self._recorder.draw(*call)
            return
        # Unordered access writes in place, and to memory that any tile may read, so the draw runs alone.
        self.finish()
        self._queue.filling.is_serial = shader.handle.signature.depends_on_order
        self._recorder.draw(*call)
        self.finish()

    def _writable(self, buffer: Buffer) -> SoftBuffer:
        contents: SoftBuffer = buffer.handle
        if self._queue.uses(contents.block):
            if contents.size <= _MAX_COPY_ON_WRITE:
                self._move(buffer, MemoryBlock(contents.block.data))
            else:
                self._queue.wait_for(contents.block)
        return contents

    def _move(self, buffer: Buffer, block: MemoryBlock) -> None:
        """Orphan the buffer: queued draws keep the old memory."""
        buffer.handle.block = block
        self._queue.filling.orphaned_bytes += buffer.size
        is_constants = buffer.desc.bind_flags is Bind.CONSTANT_BUFFER
        self._recorder.stale |= parts.CONSTANTS if is_constants else parts.CONSTANTS | parts.INPUT

    def _after_draws(self, *textures: Texture) -> TextureOperations:
        for texture in textures:
            self._queue.wait_for(texture.handle)
        self._queue.check()
        return self._textures

    def _measure(self, query: Query, opens: int) -> int:
        self._queue.drain()
        if query.kind not in _OCCLUSIONS:
            return time.perf_counter_ns()
        self._open_occlusions += opens
        self._recorder.counts = self._open_occlusions > 0
        self._recorder.stale |= parts.DEPTH_STENCIL
        return self._workers.passed

    def _draw_watched(self, watcher: PixelWatcher, draw: Callable[[], None]) -> None:
        recorder, (x, y) = self._recorder, watcher.pixel
        width, height = recorder.pipeline.target_size
        if not (0 <= x < width and 0 <= y < height and watcher.begin_draw(recorder.pipeline)):
            draw()
            return
        self.finish()
        recorder.collector = collector = FragmentCollector(recorder.pipeline, (x, y))
        recorder.stale = parts.EVERYTHING
        try:
            draw()
            self.finish()
        finally:
            recorder.collector = None
            recorder.forget()
        watcher.end_draw(collector.fragments)


def _describe_all(shaders: Mapping[Stage, bytes]) -> None:
    """Fills the disk cache with the shader signatures, which depend on no pipeline state."""
    for bytecode in shaders.values():
        cpu.describe(bytecode)


def _setting(name: str, allowed: range | tuple[int, ...]) -> int | None:
    text = os.environ.get(name, "").strip()
    if text and text not in map(str, allowed):
        choices = f"{allowed[0]} to {allowed[-1]}" if isinstance(allowed, range) else ", ".join(map(str, allowed))
        raise DriverError(f"{name} is {text!r}; use {choices}, or unset it")
    return int(text) if text else None


def _cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
