"""The `gl` driver: it owns the OpenGL context, and delegates each call to the module for that kind of object."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.d3d import pipeline as parts
from engine.d3d.descriptors import Box, Color
from engine.d3d.driver import Surface, run_indirect
from engine.d3d.enums import Bind, ColorWrite, Usage
from engine.d3d.features import Features
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl import mips
from engine.d3d.gl.bindings import Bindings, GlBufferView, GlSampler, GlView, constants_of
from engine.d3d.gl.buffers import BufferManager, GlBuffer, RingAllocation
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.draws import Draws
from engine.d3d.gl.framebuffers import Attachment, Framebuffers
from engine.d3d.gl.labels import Labels
from engine.d3d.gl.programs import NEWEST_GLSL, GlProgram, ImageFormats, Translator
from engine.d3d.gl.queries import GlQuery
from engine.d3d.gl.states import States
from engine.d3d.gl.textures import GlTexture, TextureShape
from engine.d3d.objects import (
    Buffer,
    DepthStencilView,
    DeviceChild,
    Query,
    RenderTargetView,
    ResourceView,
    SamplerState,
    Shader,
    ShaderResourceView,
    TargetView,
    Texture,
    UnorderedAccessView,
)
from engine.d3d.pipeline import IndexStream, Pipeline
from engine.shader.effect import Stage

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render")

# The parts of the pipeline on which each piece of OpenGL's state depends.
_INPUT = parts.SHADERS | parts.INPUT
_CONSTANTS = parts.SHADERS | parts.CONSTANTS
_RESOURCES = parts.SHADERS | parts.RESOURCES | parts.TARGETS
_AREA = parts.TARGETS | parts.VIEWPORT
_FIXED = _AREA | parts.RASTERIZER | parts.DEPTH_STENCIL | parts.BLEND


class GlDriver:
    name = "gl"

    def __init__(self, surface: Surface | None) -> None:
        gl = self._gl = GlContext(surface)
        self.renderer: str = gl.ctx.info["GL_RENDERER"]
        self.is_software = any(word in self.renderer.lower() for word in _SOFTWARE)
        self.features = _features(gl)
        version = min(gl.ctx.version_code, NEWEST_GLSL)
        self._translator = Translator(version, clip_control=gl.supports(450, "ARB_clip_control"))
        self.translator: Callable[[Mapping[Stage, bytes]], object] | None = self._translator
        is_parallel = gl.supports(None, "KHR_parallel_shader_compile", "ARB_parallel_shader_compile")
        self._links_in_background = is_parallel and not self.is_software  # which compiles at the first draw instead
        gl.ctx.clear_errors()  # `info` also asks for limits that a driver may lack

        if self._translator.clip_control:
            # For depth alone: with UPPER_LEFT, edges on pixel centres land one row away from Direct3D's.
            gl.raw.ClipControl(c.LOWER_LEFT, c.ZERO_TO_ONE)
        self._labels = Labels(gl)
        self._states = States(gl)
        self._framebuffers = Framebuffers(gl, self._states)
        self._buffers = BufferManager(gl)
        self._bindings = Bindings(gl, self._framebuffers, self._buffers)
        self._draws = Draws(gl, self._buffers)
        self._programs: DependentCache[object, GlProgram] = DependentCache(self._release_program)
        self.copy_buffer, self.multi_draw_indexed = self._buffers.copy, self._draws.multi_draw_indexed
        # These run for every draw, so they skip a level of calls.
        self.write_buffer, self.write_buffer_no_overwrite = self._buffers.write, self._buffers.write_no_overwrite
        self.draw, self.draw_indexed = self._draws.draw, self._draws.draw_indexed

        # What `bind` leaves for the draws.
        self._program: GlProgram
        self._target_size, self._has_targets = (0, 0), False
        self._viewport, self._depth_range = (0, 0, 0, 0), (0.0, 1.0)
        self._written: frozenset[int] = frozenset()
        self._color_masks: list[ColorWrite] = []

    def create(self, child: DeviceChild) -> object:
        self._gl.make_current()
        handle = self._create_handle(child)
        if child.device.debug and isinstance(handle, GlBuffer):
            self._labels.name(c.BUFFER, handle.buffer.glo, child.label)
        elif child.device.debug and isinstance(handle, GlTexture):
            self._labels.name(c.TEXTURE, handle.texture.glo, child.label)
        return handle

    def destroy(self, child: DeviceChild) -> None:
        if self._gl.is_lost:
            return
        self._gl.make_current()
        self._programs.forget(child)
        self._draws.forget(child)
        handle = child.handle
        if isinstance(handle, GlTexture | GlView):
            self._framebuffers.forget(handle.copy if isinstance(handle, GlView) else handle)
        if handle is not None and not isinstance(child, TargetView):
            handle.release()

    def link(self, shaders: tuple[Shader, ...], wait: bool) -> bool:
        self._gl.make_current()
        program = self._program_of(shaders)
        if not program.linked and (wait or not self._links_in_background or program.link_in_background()):
            self._link(program, shaders)
        return program.linked is not None

    def discard_buffer(self, buffer: Buffer) -> None:
        self._gl.make_current()
        buffer.handle.discard()

    def read_buffer(self, buffer: Buffer, offset: int, size: int) -> NDArray[np.uint8]:
        self._gl.make_current()
        handle: GlBuffer | RingAllocation = buffer.handle
        return handle.read(offset, size)

    def write_texture(self, texture: Texture, subresource: int, box: Box, data: NDArray[np.uint8]) -> None:
        self._gl.make_current()
        texture.handle.write(*texture.locate(subresource, box), data)

    def read_texture(self, texture: Texture, subresource: int) -> NDArray[Any]:
        self._gl.make_current()
        handle: GlTexture = texture.handle
        return handle.read(*texture.locate(subresource))

    def copy_texture(
        self, dest: Texture, dest_subresource: int, dest_box: Box, source: Texture, subresource: int, box: Box
    ) -> None:
        self._gl.make_current()
        to, origin = dest.locate(dest_subresource, dest_box), source.locate(subresource, box)
        self._framebuffers.copy(dest.handle, *to, source.handle, *origin)

    def generate_mips(self, texture: Texture) -> None:
        self._gl.make_current()
        handle: GlTexture = texture.handle
        if self.is_software and mips.can_generate(texture):
            smaller = mips.mip_chain(handle.read(0, handle.shape.box(0)), texture.format)
            for mip, texels in zip(range(1, texture.mip_levels), smaller, strict=False):
                handle.write(mip, handle.shape.box(mip), texels)
            return
        handle.generate_mips()
        if self.is_software:  # llvmpipe makes them on other threads, and a read or a copy does not wait for those
            self.finish()

    def clear_color(self, view: RenderTargetView, color: Color) -> None:
        self._gl.make_current()
        self._framebuffers.clear_color(view.handle, color)

    def clear_depth_stencil(self, view: DepthStencilView, depth: float | None, stencil: int | None) -> None:
        self._gl.make_current()
        self._framebuffers.clear_depth_stencil(view.handle, depth, stencil)

    def clear_unordered(self, view: UnorderedAccessView, texel: bytes) -> None:
        self._gl.make_current()
        if isinstance(view.resource, Texture):
            view.resource.handle.fill(view.mips.start, texel)
        else:
            view.resource.handle.fill(texel)

    def bind(self, pipeline: Pipeline, changed: int) -> None:
        if not self._gl.is_current:
            self._gl.make_current()
        if changed & parts.TARGETS or (changed & parts.VIEWPORT and not self._has_targets):
            self._select_targets(pipeline)
        if pipeline.block and pipeline.block.handle:
            self._program, constants, units = pipeline.block.handle
            self._bindings.bind_constants(constants)
            self._bindings.bind_units(units)
        else:
            changed = self._bind_shaders(pipeline, changed)
        if changed & _INPUT:
            self._states.set_clip_distances(self._program.clip_distances)
            self._draws.invalidate(pipeline, self._program)
        if changed & _FIXED or self._program.written != self._written:
            self._bind_fixed_state(pipeline, changed)

    def draw_indirect(self, index: IndexStream | None, arguments: Buffer, offset: int) -> None:
        if not self._draws.draw_indirect(index, arguments.handle.buffer, offset):
            run_indirect(self, index, arguments, offset, self.draw, self.draw_indexed)

    def dispatch(self, pipeline: Pipeline, x: int, y: int, z: int) -> None:
        self._bind_compute(pipeline).run(x, y, z)
        self._gl.ctx.memory_barrier()

    def dispatch_indirect(self, pipeline: Pipeline, arguments: Buffer, offset: int) -> None:
        self._bind_compute(pipeline).run_indirect(arguments.handle.buffer, offset)
        self._gl.ctx.memory_barrier()

    def set_marker(self, label: str) -> None:
        self._gl.make_current()
        self._labels.set_group(label)

    def begin_query(self, query: Query) -> None:
        self._gl.make_current()
        query.handle.begin()

    def end_query(self, query: Query) -> None:
        self._gl.make_current()
        query.handle.end()

    def query_result(self, query: Query, wait: bool) -> int | None:
        self._gl.make_current()
        handle: GlQuery = query.handle
        return handle.result(wait)

    def present(self, texture: Texture) -> None:
        if surface := self._gl.surface:
            self._gl.make_current()
            self._framebuffers.present(texture.handle, surface.size)
            surface.swap()

    def flush(self) -> None:
        self._gl.make_current()
        self._gl.raw.Flush()

    def finish(self) -> None:
        self._gl.make_current()
        self._gl.ctx.finish()

    def release(self) -> None:
        if not self._gl.is_lost:
            self._gl.make_current()
            self._bindings.release()
            self._buffers.release()
            self._draws.release()
            self._framebuffers.release()
        self._gl.release()

    def _create_handle(self, child: DeviceChild) -> object:
        gl = self._gl
        match child:
            case Buffer():
                return self._buffers.create(child.desc)
            case Texture():
                return self._create_texture(child)
            case ShaderResourceView(resource=Texture() as texture):
                return GlView(gl, child, texture)
            case ResourceView(resource=Buffer() as buffer) if buffer.desc.format:
                return GlBufferView(gl, buffer.handle.buffer, buffer.desc.format)
            case TargetView():
                return Attachment(child.resource.handle, child.mips.start, child.slices.start)
            case SamplerState():
                return GlSampler(gl, child.desc)
            case Query():
                return GlQuery(gl, child.kind)
        return None  # what OpenGL needs for the rest is made when they are first used together

    def _create_texture(self, texture: Texture) -> GlTexture:
        layers = texture.depth * texture.array_size
        shape = TextureShape(
            texture.dimension.stored_as, texture.format, *texture.size, layers, texture.mip_levels, texture.sample_count
        )
        handle = GlTexture(self._gl, shape)
        if texture.desc.bind_flags & (Bind.RENDER_TARGET | Bind.DEPTH_STENCIL):
            self._framebuffers.clear_to_zero(handle)
        elif texture.desc.usage is not Usage.IMMUTABLE:
            handle.write_zeros()
        return handle

    def _program_of(self, shaders: tuple[Shader, ...], formats: ImageFormats = ()) -> GlProgram:
        programs, key = self._programs, (shaders, formats)
        return programs.get(key) or programs.add(key, GlProgram(self._gl, self._translator, shaders, formats), shaders)

    def _linked_program(self, shaders: tuple[Shader, ...], pipeline: Pipeline) -> GlProgram:
        program = self._program_of(shaders)
        if program.images:
            program = self._program_of(shaders, program.image_formats(pipeline))
        if not program.linked:
            self._link(program, shaders)
        return program

    def _link(self, program: GlProgram, shaders: tuple[Shader, ...]) -> None:
        program.link()
        if shaders[-1].device.debug:
            self._labels.name(c.PROGRAM, program.linked.glo, shaders[-1].label)

    def _release_program(self, program: GlProgram) -> None:
        self._draws.forget(program)
        program.release()

    def _bind_shaders(self, pipeline: Pipeline, changed: int) -> int:
        """Choose the program and bind its slots. Return `changed`, with all that this disturbs."""
        if changed & parts.SHADERS or (changed & parts.RESOURCES and self._program.images):
            changed |= parts.SHADERS
            vertex, pixel = pipeline.vs.shader, pipeline.ps.shader
            assert vertex is not None
            self._program = self._linked_program((vertex, pixel) if pixel else (vertex,), pipeline)
        program = self._program
        if changed & _CONSTANTS:
            self._bindings.bind_constants(constants_of(program, pipeline))
        if changed & _RESOURCES:
            units, has_copies = self._bindings.units_of(program, pipeline)
            self._bindings.bind_units(units)
            if has_copies:
                self._select_targets(pipeline)
                changed = parts.EVERYTHING
            if program.storage or program.images:
                self._bindings.bind_storage(program, pipeline)
            elif pipeline.block and not has_copies:
                pipeline.block.handle = program, constants_of(program, pipeline), units
        return changed

    def _bind_compute(self, pipeline: Pipeline) -> Any:
        self._gl.make_current()
        assert pipeline.cs.shader is not None
        program = self._linked_program((pipeline.cs.shader,), pipeline)
        self._bindings.bind_constants(constants_of(program, pipeline))
        self._bindings.bind_units(self._bindings.units_of(program, pipeline)[0])
        self._bindings.bind_storage(program, pipeline)
        return program.linked

    def _select_targets(self, pipeline: Pipeline) -> None:
        views = (*pipeline.render_targets, pipeline.depth_stencil_view)
        first = next(filter(None, views), None)
        self._target_size, self._has_targets = first.size if first else pipeline.target_size, first is not None
        if first:
            self._framebuffers.select(tuple([view.handle if view else None for view in views]))
        else:
            self._framebuffers.select_empty(self._target_size)

    def _bind_fixed_state(self, pipeline: Pipeline, changed: int) -> None:
        if changed & _AREA and pipeline.viewport:
            left, top, width, height, near, far = pipeline.viewport
            self._viewport, self._depth_range = (round(left), round(top), round(width), round(height)), (near, far)
        elif changed & _AREA:
            self._viewport, self._depth_range = (0, 0, *self._target_size), (0.0, 1.0)
        if changed & (_AREA | parts.RASTERIZER):
            self._states.set_rasterizer(pipeline.rasterizer, self._depth_range)
        if changed & parts.DEPTH_STENCIL:
            self._states.set_depth_stencil(pipeline.depth_stencil, pipeline.stencil_ref)
        if changed & parts.BLEND:
            self._states.set_blend(pipeline.blend, pipeline.blend_factor, pipeline.sample_mask)
        if changed & (parts.BLEND | parts.TARGETS) or self._program.written != self._written:
            # OpenGL would fill the targets that the pixel shader does not write with undefined values.
            written = self._written = self._program.written
            self._color_masks = [
                pipeline.blend_of(slot).render_target_write_mask if slot in written else ColorWrite.NONE
                for slot in range(len(pipeline.render_targets) * self._has_targets)
            ]
        scissor = None
        if pipeline.rasterizer.scissor_enable and pipeline.scissor:
            left, top, right, bottom = pipeline.scissor
            scissor = left, top, max(right - left, 0), max(bottom - top, 0)
        self._framebuffers.configure(self._color_masks, pipeline.depth_stencil.depth_write, self._viewport, scissor)


def _features(gl: GlContext) -> Features:
    limits = gl.ctx.info
    missing: tuple[str, ...] = ()
    if not gl.supports(None, "EXT_texture_compression_s3tc"):
        missing += ("BC1", "BC2", "BC3")
    if not gl.supports(420, "ARB_texture_compression_bptc"):
        missing += ("BC6", "BC7")
    return Features(
        compute=gl.supports(430),
        cube_arrays=gl.supports(400),
        independent_blend=gl.supports(400),
        mirror_once=gl.supports(440, "ARB_texture_mirror_clamp_to_edge", "EXT_texture_mirror_clamp"),
        max_sample_count=max(1, min(limits["GL_MAX_COLOR_TEXTURE_SAMPLES"], limits["GL_MAX_DEPTH_TEXTURE_SAMPLES"])),
        max_texture_size=limits["GL_MAX_TEXTURE_SIZE"],
        max_texture3d_size=limits["GL_MAX_3D_TEXTURE_SIZE"],
        max_array_size=limits["GL_MAX_ARRAY_TEXTURE_LAYERS"],
        max_typed_buffer_elements=limits["GL_MAX_TEXTURE_BUFFER_SIZE"],
        formats=frozenset(format for format in Format if not format.name.startswith(missing)),
    )
