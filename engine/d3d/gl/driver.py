"""The driver itself: it owns the context, and hands each job to the module that knows it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d import pipeline as parts
from engine.d3d.descriptors import Box, Color, Rect, Viewport
from engine.d3d.driver import Bytes, Features, Surface
from engine.d3d.enums import Bind, Usage
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl import mips
from engine.d3d.gl.api import Api
from engine.d3d.gl.buffers import ConstantRing, GlBuffer, RingConstants
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.draws import Draws
from engine.d3d.gl.fixed_state import FixedState
from engine.d3d.gl.framebuffers import Attachment, Framebuffers
from engine.d3d.gl.host import Host
from engine.d3d.gl.programs import Program, Translator
from engine.d3d.gl.queries import GlQuery
from engine.d3d.gl.slots import GlSampler, GlView, Slots
from engine.d3d.gl.textures import GlTexture, Shape
from engine.d3d.gl.vertex_arrays import VertexArrays
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    Query,
    RenderTargetView,
    SamplerState,
    Shader,
    ShaderResourceView,
    TargetView,
    Texture,
)
from engine.d3d.pipeline import Pipeline
from engine.shader.effect import Stage

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")

# The parts of the pipeline on which each piece of OpenGL's state depends.
_INPUT = parts.SHADERS | parts.INPUT
_CONSTANTS = parts.SHADERS | parts.CONSTANTS
_RESOURCES = parts.SHADERS | parts.RESOURCES | parts.TARGETS
_AREA = parts.TARGETS | parts.VIEWPORT
_SCISSOR = _AREA | parts.RASTERIZER
_FIXED = _SCISSOR | parts.DEPTH_STENCIL | parts.BLEND


class GlDriver:
    name = "gl"

    def __init__(self, surface: Surface | None) -> None:
        self._host = Host(surface)
        self._context, gl = self._host.context, self._host.gl
        self._gl = gl
        self.renderer: str = gl.GetString(c.RENDERER).decode(errors="replace")
        self.is_software = any(word in self.renderer.lower() for word in _SOFTWARE)
        self.features = _features(gl)
        self._translator = Translator(gl.version, clip_control=gl.has(450, "ARB_clip_control"))
        self.translator: Callable[[Mapping[Stage, bytes]], object] | None = self._translator

        if self._translator.clip_control:
            # For depth alone: with UPPER_LEFT, edges on pixel centres land one row away from Direct3D's.
            gl.ClipControl(c.LOWER_LEFT, c.ZERO_TO_ONE)
        gl.PixelStorei(c.PACK_ALIGNMENT, 1)
        gl.PixelStorei(c.UNPACK_ALIGNMENT, 1)
        self._state = FixedState(gl)
        self._framebuffers = Framebuffers(gl, self._state)
        self._ring = ConstantRing(self._context, gl, self.is_software)
        self._slots = Slots(gl, self._framebuffers, self._ring)
        self._arrays = VertexArrays(gl)
        self._draws = Draws(self._host, self._arrays)
        self.draw, self.draw_indexed = self._draws.draw, self._draws.draw_indexed
        self._programs: DependentCache[tuple[Shader, ...], Program] = DependentCache(Program.release)

        # What `bind` leaves for the draws.
        self._program: Program
        self._target_size = 0, 0
        self._written: frozenset[int] = frozenset()

    def create(self, child: DeviceChild) -> object:
        gl = self._host.enter()
        match child:
            case Buffer() if self._ring.takes(child.desc):
                return RingConstants(self._ring, child.size)
            case Buffer():
                return GlBuffer(self._context, gl, child.desc)
            case Texture():
                return self._create_texture(child)
            case ShaderResourceView(resource=Texture() as texture):
                return GlView(gl, child, texture)
            case TargetView():
                return Attachment(child.resource.handle, child.mips.start, child.slices.start)
            case SamplerState():
                return GlSampler(gl, child.desc)
            case Query():
                return GlQuery(gl, child.kind)
        return None  # what OpenGL needs for the rest is made when they are first used together

    def destroy(self, child: DeviceChild) -> None:
        if self._host.is_lost:
            return
        self._host.enter()
        self._programs.forget(child)
        self._arrays.forget(child)
        if child.handle is not None and not isinstance(child, TargetView):
            self._framebuffers.forget(child.handle.texture if _owns_texture(child.handle) else child.handle)
            child.handle.release()

    def link(self, shaders: tuple[Shader, ...], wait: bool) -> bool:
        self._host.enter()
        program = self._program_of(shaders)
        return program.is_linked or program.link(wait)

    def write_buffer(self, buffer: Buffer, data: Bytes, offset: int) -> None:
        if not self._host.has_turn:
            self._host.enter()
        buffer.handle.write(data, offset)

    def discard_buffer(self, buffer: Buffer) -> None:
        self._host.enter()
        buffer.handle.discard()

    def read_buffer(self, buffer: Buffer, offset: int, size: int) -> NDArray[np.uint8]:
        self._host.enter()
        handle: GlBuffer | RingConstants = buffer.handle
        return handle.read(offset, size)

    def copy_buffer(self, dest: Buffer, offset: int, source: Buffer, box: Box) -> None:
        self._host.enter()
        size = box.right - box.left
        if isinstance(dest.handle, GlBuffer) and isinstance(source.handle, GlBuffer):
            self._context.copy_buffer(dest.handle.buffer, source.handle.buffer, size, box.left, offset)
        else:
            dest.handle.write(source.handle.read(box.left, size), offset)

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None:
        self._host.enter()
        texture.handle.write(*_region(texture, subresource, box), data)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        self._host.enter()
        handle: GlTexture = texture.handle
        return handle.read(*_region(texture, subresource, texture.box(subresource)))

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        self._host.enter()
        to, origin = _region(dest, dest_subresource, dest_box), _region(source, subresource, box)
        self._framebuffers.copy(dest.handle, *to, source.handle, *origin)

    def generate_mips(self, texture: Texture) -> None:
        self._host.enter()
        handle: GlTexture = texture.handle
        if self.is_software and mips.can_make(texture):
            smaller = mips.below(handle.read(0, handle.shape.box(0)), texture.format)
            for mip, texels in zip(range(1, texture.mip_levels), smaller, strict=False):
                handle.write(mip, handle.shape.box(mip), texels)
            return
        handle.generate_mips()
        if self.is_software:  # llvmpipe makes them on other threads, and a read or a copy does not wait for those
            self.finish()

    def clear_color(self, view: RenderTargetView, color: Color) -> None:
        self._host.enter()
        self._framebuffers.clear_color(view.handle, color)

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None:
        self._host.enter()
        self._framebuffers.clear_depth_stencil(view.handle, depth, stencil)

    def bind(self, pipeline: Pipeline, changed: int) -> None:
        if not self._host.has_turn:
            self._host.enter()
        if changed & parts.SHADERS:
            vertex, pixel = pipeline.vs.shader, pipeline.ps.shader
            assert vertex is not None
            self._program = self._use((vertex, pixel) if pixel else (vertex,))
            self._state.set_clip_distances(self._program.clip_distances)
        if changed & _INPUT:
            self._draws.restart(pipeline, self._program.reads_vertex_id)
        if changed & _CONSTANTS:
            self._slots.bind_constants(self._program, pipeline)
        if changed & parts.TARGETS:
            self._bind_targets(pipeline)
        if changed & _RESOURCES and self._slots.bind_resources(self._program, pipeline):
            self._bind_targets(pipeline)
            changed = parts.EVERYTHING
        if changed & _FIXED or self._program.written != self._written:
            self._bind_fixed_state(pipeline, changed)

    def dispatch(self, pipeline: Pipeline, x: int, y: int, z: int) -> None:
        gl = self._host.enter()
        assert pipeline.cs.shader is not None
        program = self._use((pipeline.cs.shader,))
        self._slots.bind_constants(program, pipeline)
        self._slots.bind_resources(program, pipeline)
        gl.DispatchCompute(x, y, z)
        gl.MemoryBarrier(c.ALL_BARRIER_BITS)

    def begin_query(self, query: Query) -> None:
        self._host.enter()
        query.handle.begin()

    def end_query(self, query: Query) -> None:
        self._host.enter()
        query.handle.end()

    def query_result(self, query: Query, wait: bool) -> int | None:
        self._host.enter()
        handle: GlQuery = query.handle
        return handle.result(wait)

    def present(self, texture: Texture) -> None:
        if surface := self._host.surface:
            self._host.enter()
            self._framebuffers.show(texture.handle, surface.size)
            surface.swap()

    def flush(self) -> None:
        self._host.enter().Flush()

    def finish(self) -> None:
        self._host.enter()
        self._context.finish()

    def release(self) -> None:
        if not self._host.is_lost:
            self._host.enter()
            self._slots.release()
            self._ring.release()
        self._host.release()

    def _create_texture(self, texture: Texture) -> GlTexture:
        layers = texture.depth * texture.array_size
        shape = Shape(
            texture.dimension, texture.format, *texture.size, layers, texture.mip_levels, texture.sample_count
        )
        handle = GlTexture(self._gl, shape)
        if texture.desc.bind_flags & (Bind.RENDER_TARGET | Bind.DEPTH_STENCIL):
            self._framebuffers.clear_to_zero(handle)
        elif texture.desc.usage is not Usage.IMMUTABLE:
            handle.write_zeros()
        return handle

    def _program_of(self, shaders: tuple[Shader, ...]) -> Program:
        programs = self._programs
        return programs.get(shaders) or programs.add(shaders, Program(self._gl, self._translator, shaders), shaders)

    def _use(self, shaders: tuple[Shader, ...]) -> Program:
        program = self._program_of(shaders)
        if not program.is_linked:
            program.link(wait=True)
        self._gl.UseProgram(program.name)
        return program

    def _bind_targets(self, pipeline: Pipeline) -> None:
        views = (*pipeline.render_targets, pipeline.depth_stencil_view)
        self._framebuffers.bind(tuple([view.handle if view else None for view in views]))
        self._target_size = next(filter(None, views)).size

    def _bind_fixed_state(self, pipeline: Pipeline, changed: int) -> None:
        state = self._state
        if changed & _AREA:
            state.set_viewport(pipeline.viewport or Viewport(0, 0, *self._target_size))
        if changed & _SCISSOR:
            cuts = pipeline.rasterizer.scissor_enable
            state.set_scissor((pipeline.scissor or Rect(0, 0, *self._target_size)) if cuts else None)
        if changed & parts.RASTERIZER:
            state.set_rasterizer(pipeline.rasterizer)
        if changed & parts.DEPTH_STENCIL:
            state.set_depth_stencil(pipeline.depth_stencil, pipeline.stencil_ref)
        if changed & parts.BLEND or self._program.written != self._written:
            self._written = self._program.written
            state.set_blend(pipeline.blend, pipeline.blend_factor, pipeline.sample_mask, self._written)


def _owns_texture(handle: object) -> bool:
    return isinstance(handle, GlView) and handle.is_copy


def _region(texture: Texture, subresource: int, box: Box) -> tuple[int, Box]:
    """The mip of a subresource, and the box moved to its layer."""
    layer, mip = divmod(subresource, texture.mip_levels)
    return mip, box._replace(front=box.front + layer, back=box.back + layer) if layer else box


def _features(gl: Api) -> Features:
    missing: tuple[str, ...] = ()
    if not gl.has(None, "EXT_texture_compression_s3tc"):
        missing += ("BC1", "BC2", "BC3")
    if not gl.has(420, "ARB_texture_compression_bptc"):
        missing += ("BC6", "BC7")
    return Features(
        compute=gl.has(430),
        cube_arrays=gl.has(400),
        independent_blend=gl.has(400),
        mirror_once=gl.has(440, "ARB_texture_mirror_clamp_to_edge", "EXT_texture_mirror_clamp"),
        max_sample_count=min(gl.integer(c.MAX_COLOR_TEXTURE_SAMPLES), gl.integer(c.MAX_DEPTH_TEXTURE_SAMPLES)),
        max_texture_size=gl.integer(c.MAX_TEXTURE_SIZE),
        max_texture3d_size=gl.integer(c.MAX_3D_TEXTURE_SIZE),
        max_array_size=gl.integer(c.MAX_ARRAY_TEXTURE_LAYERS),
        formats=frozenset(format for format in Format if not format.name.startswith(missing)),
    )
