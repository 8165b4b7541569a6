"""Binds what is in the stages' slots to the places where a program reads it."""

import ctypes

from engine.d3d.descriptors import SamplerDesc
from engine.d3d.enums import Comparison, Dimension, Filter
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.gl.buffers import ConstantRing
from engine.d3d.gl.framebuffers import Framebuffers
from engine.d3d.gl.programs import Program
from engine.d3d.gl.textures import GlTexture, Shape, has_views
from engine.d3d.objects import ShaderResourceView, Texture, dimension_of
from engine.d3d.pipeline import Pipeline, Stage
from engine.shader.reflection import Texture as DeclaredTexture

_BLANK_FORMATS = {"float": Format.R8G8B8A8_UNORM, "int": Format.R8G8B8A8_SINT, "uint": Format.R8G8B8A8_UINT}


class GlSampler:
    """Whether to compare is up to the shader, since OpenGL leaves a mismatch undefined."""

    def __init__(self, gl: Api, desc: SamplerDesc) -> None:
        self._gl = gl
        self._desc = desc
        self._names = [0, 0]  # without and with comparison

    def name(self, compares: bool) -> int:
        if not self._names[compares]:
            self._names[compares] = self._create(compares)
        return self._names[compares]

    def release(self) -> None:
        for name in self._names:
            self._gl.delete("Samplers", name)

    def _create(self, compares: bool) -> int:
        gl, desc, filter = self._gl, self._desc, self._desc.filter
        name = gl.new("Samplers")
        minify = c.NEAREST_MIPMAP_NEAREST + filter.min_linear + 2 * filter.mip_linear
        gl.SamplerParameteri(name, c.TEXTURE_MIN_FILTER, minify)
        gl.SamplerParameteri(name, c.TEXTURE_MAG_FILTER, c.LINEAR if filter.mag_linear else c.NEAREST)
        gl.SamplerParameteri(name, c.TEXTURE_WRAP_S, c.ADDRESSES[desc.address_u])
        gl.SamplerParameteri(name, c.TEXTURE_WRAP_T, c.ADDRESSES[desc.address_v])
        gl.SamplerParameteri(name, c.TEXTURE_WRAP_R, c.ADDRESSES[desc.address_w])
        gl.SamplerParameterf(name, c.TEXTURE_LOD_BIAS, desc.mip_lod_bias)
        gl.SamplerParameterf(name, c.TEXTURE_MIN_LOD, desc.min_lod)
        gl.SamplerParameterf(name, c.TEXTURE_MAX_LOD, desc.max_lod)
        gl.SamplerParameterfv(name, c.TEXTURE_BORDER_COLOR, (ctypes.c_float * 4)(*desc.border_color))
        if compares:  # and no anisotropy, with which llvmpipe compares wrongly
            function = c.COMPARISONS[desc.comparison_func or Comparison.LESS_EQUAL]
            gl.SamplerParameteri(name, c.TEXTURE_COMPARE_MODE, c.COMPARE_REF_TO_TEXTURE)
            gl.SamplerParameteri(name, c.TEXTURE_COMPARE_FUNC, function)
        elif filter is Filter.ANISOTROPIC and gl.has(460, "EXT_texture_filter_anisotropic"):
            gl.SamplerParameterf(name, c.TEXTURE_MAX_ANISOTROPY, desc.max_anisotropy)
        return name


class GlView:
    """What a shader samples: the texture itself, an alias of a part, or before OpenGL 4.3 a copy of the part."""

    def __init__(self, gl: Api, view: ShaderResourceView, texture: Texture) -> None:
        self.source: GlTexture = texture.handle
        self._mip, self._layer = view.mips.start, view.slices.start
        width, height, depth = texture.box(self._mip).size
        shape = self.source.shape._replace(
            dimension=view.dimension, width=width, height=height, layers=depth * len(view.slices), mips=len(view.mips)
        )
        self.is_copy = shape != self.source.shape and not has_views(gl)
        if shape == self.source.shape:
            self.texture = self.source
        else:
            self.texture = GlTexture(gl, shape, None if self.is_copy else (self.source, self._mip, self._layer))
        self._copied_version = -1

    def refresh(self, framebuffers: Framebuffers) -> None:
        if self._copied_version != self.source.version:
            for mip in range(self.texture.shape.mips):
                dest = self.texture.shape.box(mip)
                box = dest._replace(front=self._layer, back=self._layer + dest.back)
                framebuffers.copy(self.texture, mip, dest, self.source, self._mip + mip, box)
            self._copied_version = self.source.version

    def release(self) -> None:
        if self.texture is not self.source:
            self.texture.release()


class Slots:
    """Remembers what OpenGL has bound, by object rather than by name, since names are used again."""

    def __init__(self, gl: Api, framebuffers: Framebuffers, ring: ConstantRing) -> None:
        self._gl = gl
        self._framebuffers = framebuffers
        self._ring = ring
        units = gl.integer(c.MAX_COMBINED_TEXTURE_IMAGE_UNITS)
        self._textures: list[GlTexture | None] = [None] * units
        self._samplers: list[tuple[GlSampler | None, bool]] = [(None, False)] * units
        self._blanks: dict[Shape, GlTexture] = {}
        self._default_sampler = GlSampler(gl, SamplerDesc())
        self._editing_unit = c.TEXTURE0 + units - 1
        gl.ActiveTexture(self._editing_unit)

    def bind_constants(self, program: Program, pipeline: Pipeline) -> None:
        ring = self._ring
        for stage, slot, binding in program.constant_buffers:
            buffer = getattr(pipeline, stage).constant_buffers[slot]
            handle = buffer and buffer.handle
            if ring.bound[binding] is not handle:
                ring.bind(binding, handle)

    def bind_resources(self, program: Program, pipeline: Pipeline) -> bool:
        """Return whether that took a copy, which disturbs the framebuffer and the masks."""
        gl, copied = self._gl, False
        for number, stage_name, texture_slot, sampler_slot, compares, declared in program.textures:
            stage: Stage = getattr(pipeline, stage_name)
            view = stage.resources[texture_slot]
            if view is None or view.handle is None:
                texture = self._blank(declared, compares)
            else:
                texture = view.handle.texture
                if view.handle.is_copy:
                    view.handle.refresh(self._framebuffers)
                    copied = True
            if self._textures[number] is not texture:
                self._textures[number] = texture
                gl.ActiveTexture(c.TEXTURE0 + number)
                gl.BindTexture(texture.target, texture.name)
                gl.ActiveTexture(self._editing_unit)
            sampler = None
            if sampler_slot is not None:
                state = stage.samplers[sampler_slot]
                sampler = state.handle if state else self._default_sampler
            if self._samplers[number] != (sampler, compares):
                self._samplers[number] = sampler, compares
                gl.BindSampler(number, sampler.name(compares) if sampler else 0)
        if program.storage or program.images:
            self._bind_storage(program, pipeline)
        return copied

    def release(self) -> None:
        self._default_sampler.release()
        for blank in self._blanks.values():
            blank.release()

    def _bind_storage(self, program: Program, pipeline: Pipeline) -> None:
        for stage_name, block in program.storage:
            stage: Stage = getattr(pipeline, stage_name)
            view = (stage.unordered if block.writable else stage.resources)[block.slot]
            name = view.resource.handle.name if view and view.dimension is Dimension.BUFFER else 0
            self._gl.BindBufferBase(c.SHADER_STORAGE_BUFFER, block.binding, name)
        for stage_name, image in program.images:
            view = getattr(pipeline, stage_name).unordered[image.slot]
            if view and view.dimension is not Dimension.BUFFER:
                texture: GlTexture = view.resource.handle
                texture.version += 1
                internal = c.FORMATS[texture.shape.format].internal
                self._gl.BindImageTexture(image.binding, texture.name, view.mips.start, True, 0, c.READ_WRITE, internal)

    def _blank(self, declared: DeclaredTexture, compares: bool) -> GlTexture:
        """An empty slot reads as zeros in Direct3D, but as opaque black in OpenGL."""
        dimension = dimension_of(declared)
        assert dimension is not None
        format = Format.D16_UNORM if compares else _BLANK_FORMATS[declared.scalar]
        layers = 6 if declared.dimension == "cube" else 1
        shape = Shape(dimension, format, 1, 1, layers, samples=2 if declared.multisampled else 1)
        if shape not in self._blanks:
            self._blanks[shape] = GlTexture(self._gl, shape)
            if not declared.multisampled:
                self._blanks[shape].write_zeros()
        return self._blanks[shape]
