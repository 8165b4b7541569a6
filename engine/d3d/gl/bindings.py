"""Samplers and shader resource views, and binding the stages' slots to a program's units and blocks."""

import ctypes
from typing import Any

import moderngl

from engine.d3d.descriptors import SamplerDesc
from engine.d3d.enums import Address, Comparison, Dimension, Filter
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.buffers import BufferManager
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.framebuffers import Framebuffers
from engine.d3d.gl.programs import GlProgram
from engine.d3d.gl.textures import GlTexture, RawTexture, TextureShape
from engine.d3d.objects import Buffer, ShaderResourceView, Texture, dimension_of
from engine.d3d.pipeline import Pipeline, StageBindings
from engine.shader.reflection import Texture as DeclaredTexture

Constants = list[tuple[int, Buffer | None]]
"""Uniform block bindings, each with its buffer."""
Units = list[tuple[int, Any, Any]]
"""Texture units, each with its texture and sampler."""

_BLANK_FORMATS = {"float": Format.R8G8B8A8_UNORM, "int": Format.R8G8B8A8_SINT, "uint": Format.R8G8B8A8_UINT}


class GlSampler(dict[bool, Any]):
    """moderngl's samplers, by whether they compare. The shader decides, since OpenGL leaves a mismatch undefined."""

    def __init__(self, gl: GlContext, desc: SamplerDesc) -> None:
        self._gl = gl
        self._desc = desc

    def __missing__(self, compares: bool) -> Any:
        gl, desc, filter = self._gl, self._desc, self._desc.filter
        addresses = desc.address_u, desc.address_v, desc.address_w
        minify = moderngl.NEAREST_MIPMAP_NEAREST + filter.min_linear + 2 * filter.mip_linear
        sampler = self[compares] = gl.ctx.sampler(
            *(address is Address.WRAP for address in addresses),
            filter=(minify, moderngl.LINEAR if filter.mag_linear else moderngl.NEAREST),
            # llvmpipe compares wrongly with anisotropy
            anisotropy=desc.max_anisotropy if filter is Filter.ANISOTROPIC and not compares else 1,
            compare_func=c.COMPARISON_NAMES[desc.comparison_func or Comparison.LESS_EQUAL] if compares else "",
            border_color=desc.border_color if Address.BORDER in addresses else None,
            min_lod=desc.min_lod,
            max_lod=desc.max_lod,
        )
        if desc.mip_lod_bias or not {*addresses} <= {Address.WRAP, Address.CLAMP}:
            name, unit = ctypes.c_int(), gl.ctx.default_texture_unit
            sampler.use(unit)  # moderngl does not publish a sampler's name, so ask OpenGL
            gl.raw.ActiveTexture(c.TEXTURE0 + unit)
            gl.raw.GetIntegerv(c.SAMPLER_BINDING, ctypes.byref(name))
            sampler.clear(unit)
            gl.raw.SamplerParameterf(name.value, c.TEXTURE_LOD_BIAS, desc.mip_lod_bias)
            for axis, address in zip(c.WRAP_AXES, addresses, strict=True):
                gl.raw.SamplerParameterf(name.value, axis, c.ADDRESSES[address])
        return sampler

    def release(self) -> None:
        for sampler in self.values():
            sampler.release()


class GlView:
    """A shader resource view: the texture itself, an OpenGL view of a part, or else a copy of the part."""

    def __init__(self, gl: GlContext, view: ShaderResourceView, texture: Texture) -> None:
        source: GlTexture = texture.handle
        self._source, self._mip, self._layer = source, view.mips.start, view.slices.start
        width, height, depth = texture.box(self._mip).size
        shape = source.shape._replace(
            dimension=view.dimension.stored_as,
            width=width,
            height=height,
            layers=depth * len(view.slices),
            mips=len(view.mips),
        )
        self.copy: GlTexture | None = None
        self._copied_version = -1
        if shape == source.shape:
            self.texture = source.texture
        elif source.is_immutable and gl.supports(430, "ARB_texture_view"):
            target, internal = c.TARGETS[shape.dimension], c.FORMATS[shape.format].internal
            self.texture = RawTexture(gl, target)
            extent = self._mip, shape.mips, self._layer, len(view.slices)
            gl.raw.TextureView(self.texture.glo, target, source.texture.glo, internal, *extent)
        else:
            self.copy = GlTexture(gl, shape)
            self.texture = self.copy.texture

    def refresh(self, copy: GlTexture, framebuffers: Framebuffers) -> None:
        if self._copied_version != self._source.version:
            for mip in range(copy.shape.mips):
                dest = copy.shape.box(mip)
                box = dest._replace(front=self._layer, back=self._layer + dest.back)
                framebuffers.copy(copy, mip, dest, self._source, self._mip + mip, box)
            self._copied_version = self._source.version

    def release(self) -> None:
        if self.texture is not self._source.texture:
            self.texture.release()


class GlBufferView:
    """A view of a typed buffer, which is a buffer texture."""

    copy = None

    def __init__(self, gl: GlContext, buffer: Any, format: Format) -> None:
        self.texture = RawTexture(gl, c.TARGETS[Dimension.BUFFER])
        self.release = self.texture.release
        self.texture.use(gl.ctx.default_texture_unit)
        gl.raw.TexBuffer(c.TARGETS[Dimension.BUFFER], c.FORMATS[format].internal, buffer.glo)


def constants_of(program: GlProgram, pipeline: Pipeline) -> Constants:
    return [
        (binding, getattr(pipeline, stage).constant_buffers[slot]) for stage, slot, binding in program.constant_buffers
    ]


class Bindings:
    """Remembers what is bound by object rather than by name, since OpenGL reuses names."""

    def __init__(self, gl: GlContext, framebuffers: Framebuffers, buffers: BufferManager) -> None:
        self._gl = gl
        self._framebuffers = framebuffers
        self._buffers = buffers
        self._textures: list[object] = [None] * gl.ctx.default_texture_unit
        self._samplers: list[object] = [None] * gl.ctx.default_texture_unit
        self._blanks: dict[TextureShape, GlTexture | GlBufferView] = {}
        self._zeros = gl.ctx.buffer(bytes(4))
        self._default_sampler = GlSampler(gl, SamplerDesc())
        self._load_sampler = GlSampler(gl, SamplerDesc(Filter.MIN_MAG_MIP_POINT))  # integers allow no other filter

    def bind_constants(self, constants: Constants) -> None:
        buffers = self._buffers
        for binding, buffer in constants:
            handle = buffer.handle if buffer else None
            if buffers.bound[binding] is not handle:
                buffers.bind_constants(binding, handle)

    def bind_units(self, units: Units) -> None:
        for unit, texture, sampler in units:
            if self._textures[unit] is not texture:
                self._textures[unit] = texture
                texture.use(unit)
            if self._samplers[unit] is not sampler:
                self._samplers[unit] = sampler
                sampler.use(unit)

    def units_of(self, program: GlProgram, pipeline: Pipeline) -> tuple[Units, bool]:
        """Also return whether a view is a copy. Those are brought up to date, which changes the bound framebuffer."""
        units, has_copies = [], False
        for unit, stage_name, texture_slot, sampler_slot, compares, declared in program.textures:
            stage: StageBindings = getattr(pipeline, stage_name)
            view = stage.resources[texture_slot]
            if view is None or view.handle is None:
                texture = self._blank(declared, compares).texture
            else:
                texture = view.handle.texture
                if view.handle.copy:
                    view.handle.refresh(view.handle.copy, self._framebuffers)
                    has_copies = True
            if sampler_slot is None:
                sampler = self._load_sampler[False]
            else:
                state = stage.samplers[sampler_slot]
                sampler = (state.handle if state else self._default_sampler)[compares]
            units.append((unit, texture, sampler))
        return units, has_copies

    def release(self) -> None:
        self._zeros.release()
        self._default_sampler.release()
        self._load_sampler.release()
        for blank in self._blanks.values():
            blank.release()

    def bind_storage(self, program: GlProgram, pipeline: Pipeline) -> None:
        for stage_name, block in program.storage:
            stage: StageBindings = getattr(pipeline, stage_name)
            view = stage.view(block.slot, block.writable)
            if view and view.dimension is Dimension.BUFFER:
                view.resource.handle.buffer.bind_to_storage_buffer(block.binding)
            else:
                self._gl.raw.BindBufferBase(c.SHADER_STORAGE_BUFFER, block.binding, 0)
        for stage_name, image in program.images:
            view = getattr(pipeline, stage_name).unordered[image.slot]
            if view and (format := view.resource.desc.format):
                handle = view.handle or view.resource.handle
                if isinstance(handle, GlTexture):
                    handle.version += 1
                handle.texture.bind_to_image(image.binding, level=view.mips.start, format=c.FORMATS[format].internal)

    def _blank(self, declared: DeclaredTexture, compares: bool) -> GlTexture | GlBufferView:
        """An empty slot reads as zeros in Direct3D, but as opaque black in OpenGL."""
        dimension = dimension_of(declared)
        assert dimension is not None
        format = Format.D16_UNORM if compares else _BLANK_FORMATS[declared.scalar]
        layers = 6 if declared.dimension == "cube" else 1
        shape = TextureShape(dimension.stored_as, format, 1, 1, layers, samples=2 if declared.multisampled else 1)
        if shape not in self._blanks and dimension is Dimension.BUFFER:
            self._blanks[shape] = GlBufferView(self._gl, self._zeros, format)
        elif shape not in self._blanks:
            blank = self._blanks[shape] = GlTexture(self._gl, shape)
            if not declared.multisampled:
                blank.write_zeros()
        return self._blanks[shape]
