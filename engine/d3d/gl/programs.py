"""Links bytecode into programs, and maps the driver's errors back to the HLSL that caused them."""

import ctypes
import re
from collections.abc import Mapping
from functools import cache
from itertools import groupby, islice
from typing import Any, NamedTuple

import moderngl
from msgspec import Struct
from msgspec.structs import replace

from engine import shader
from engine.d3d.formats import Format
from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext
from engine.d3d.objects import Shader, reflect
from engine.d3d.pipeline import CONSTANT_SLOTS, Pipeline
from engine.shader.effect import Stage
from engine.shader.errors import Position, ShaderError
from engine.shader.glsl.translation import Translation
from engine.shader.reflection import Texture

NEWEST_GLSL = 450
"""Newer contexts get it too, so that what a packed game ships serves every driver, whichever version it grants."""

# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error C1234: ...", and the others "ERROR: 0:12: ...".
_LOG_LINE = re.compile(r"^(ERROR: )?\d+[:(](?P<line>\d+)(?:\(\d+\)|\))? ?: (?(1)|error:? )(?P<cause>.*)$", re.MULTILINE)
_IMAGE_SUFFIXES = {"UNORM": "", "SNORM": "_snorm", "FLOAT": "f", "SINT": "i", "UINT": "ui"}
_PACKED_IMAGE_FORMATS = {Format.R10G10B10A2_UNORM: "rgb10_a2", Format.R11G11B10_FLOAT: "r11f_g11f_b10f"}
_STAGE_TITLES: dict[str, Stage] = {"vertex_shader": "vs", "fragment_shader": "ps", "compute_shader": "cs"}

ImageFormats = tuple[tuple[Stage, int, str], ...]
"""The stage, binding and GLSL format of each image that is read with another format than the shader declares."""


class Translator(Struct, frozen=True):
    """Turns the shaders of one pass into the GLSL that one context takes."""

    version: int
    clip_control: bool

    def __call__(self, shaders: Mapping[Stage, bytes]) -> dict[Stage, Translation]:
        for bytecode in shaders.values():
            reflect(bytecode)  # for the disk cache, when this runs ahead in another process
        done: dict[Stage, Translation] = {
            stage: shader.translate(code, self.version) for stage, code in shaders.items() if stage != "vs"
        }
        if "vs" in shaders:
            if "ps" not in done:  # OpenGL 3.3 and Apple's 4.1 leave a draw with no fragment shader undefined
                done["ps"] = shader.translate(_empty_pixel_shader(), self.version)
            feeds = done["ps"].varyings
            done["vs"] = shader.translate(shaders["vs"], self.version, feeds=feeds, clip_control=self.clip_control)
        return done


class UnitBinding(NamedTuple):
    """A texture unit, and the slots that feed it."""

    number: int
    stage: Stage
    texture_slot: int
    sampler_slot: int | None
    compares: bool
    declared: Texture


class GlProgram:
    """Shaders that are linked together, and where each of their slots is bound in OpenGL."""

    def __init__(
        self, gl: GlContext, translator: Translator, shaders: tuple[Shader, ...], formats: ImageFormats
    ) -> None:
        self._gl = gl
        self._shaders = {each.reflection.stage: each for each in shaders}
        self._translations = translator({stage: each.bytecode for stage, each in self._shaders.items()})
        for stage, binding, format in formats:
            translation, layout = self._translations[stage], f"layout(binding = {binding}, "
            source = re.sub(re.escape(layout) + r"\w+", layout + format, translation.source)
            self._translations[stage] = replace(translation, source=source)
        self._background = 0  # the name of the raw program that warms the driver's cache
        self.linked: Any = None
        """moderngl's program or compute shader."""

        self.constant_buffers: list[tuple[Stage, int, int]] = []  # stage, slot, binding
        self.textures: list[UnitBinding] = []
        stages = self._translations.items()
        self.storage = [(stage, block) for stage, each in stages for block in each.storage_blocks]
        self.images = [(stage, image) for stage, each in stages for image in each.images]
        self.writes = any(each.writes for each in shaders)
        self.clip_distances = max(each.clip_distances for _, each in stages)

        inputs = self._shaders["vs"].reflection.inputs if "vs" in self._shaders else ()
        outputs = self._shaders["ps"].reflection.outputs if "ps" in self._shaders else ()
        self.reads_vertex_id = any(each.system_value == "vertex_index" for each in inputs)
        self.written = frozenset(each.location for each in outputs if each.location is not None)

    def image_formats(self, pipeline: Pipeline) -> ImageFormats:
        """HLSL does not state an image's format, but OpenGL needs the true one in order to read from it."""
        views = [(stage, image, getattr(pipeline, stage).unordered[image.slot]) for stage, image in self.images]
        return tuple(
            (stage, image.binding, name)
            for stage, image, view in views
            if image.format
            and view
            and (bound := view.resource.desc.format)
            and (name := _glsl_format(bound)) != image.format
        )

    def link_in_background(self) -> bool:
        """Start linking on the driver's threads, or poll that. Return whether it has finished.

        moderngl cannot adopt the result, but `link` then finds it in the driver's shader cache.
        """
        raw, status = self._gl.raw, ctypes.c_int()
        if not self._background:
            self._background = raw.CreateProgram()
            for stage, translation in self._translations.items():
                name = raw.CreateShader(c.SHADER_TYPES[stage])
                raw.ShaderSource(name, 1, (ctypes.c_char_p * 1)(translation.source.strip().encode()), None)
                raw.CompileShader(name)
                raw.AttachShader(self._background, name)
                raw.DeleteShader(name)  # which takes effect when the program is deleted
            raw.LinkProgram(self._background)
        raw.GetProgramiv(self._background, c.COMPLETION_STATUS, ctypes.byref(status))
        return bool(status.value)

    def link(self) -> None:
        ctx, sources = self._gl.ctx, {stage: each.source for stage, each in self._translations.items()}
        try:
            self.linked = (
                ctx.compute_shader(sources["cs"]) if "cs" in sources else ctx.program(sources["vs"], sources["ps"])
            )
        except moderngl.Error as error:
            raise self._failure(str(error)) from None
        self._gl.raw.UseProgram(self.linked.glo)
        for stage in self._shaders:
            self._assign_blocks(stage, self._translations[stage])
            self._assign_texture_units(stage, self._translations[stage])

    def release(self) -> None:
        if self._background:
            self._gl.raw.DeleteProgram(self._background)
        if self.linked:
            self.linked.release()

    def _failure(self, message: str) -> ShaderError:
        """moderngl's message is a heading, a blank line, an underlined title, and the driver's log."""
        title, _, log = message.partition("\n\n")[2].partition("\n=")
        log, stage = log.lstrip("="), _STAGE_TITLES.get(title)
        if stage and stage in self._shaders:
            return explain(log, self._translations[stage], repr(self._shaders[stage]))
        what = "to link " + " with ".join(map(repr, self._shaders.values()))
        return explain(log or message, next(iter(self._translations.values())), what)

    def _assign_blocks(self, stage: Stage, translation: Translation) -> None:
        for block in translation.uniform_blocks:
            if member := self.linked.get(block.name, None):  # the driver may have optimised it away
                member.binding = binding = block.slot + CONSTANT_SLOTS * (stage == "ps")
                self.constant_buffers.append((stage, block.slot, binding))

    def _assign_texture_units(self, stage: Stage, translation: Translation) -> None:
        textures = self._shaders[stage].reflection.textures
        by_slot = {each.slot + index: each for each in textures if not each.writable for index in range(each.count)}
        for name, elements in groupby(translation.texture_units, lambda unit: unit.uniform.partition("[")[0]):
            if member := self.linked.get(name, None):
                first, count = len(self.textures), member.array_length
                self._gl.raw.Uniform1iv(member.location, count, (ctypes.c_int * count)(*range(first, first + count)))
                for number, unit in enumerate(islice(elements, count), first):
                    slots = unit.texture_slot, unit.sampler_slot
                    self.textures.append(UnitBinding(number, stage, *slots, unit.compares, by_slot[unit.texture_slot]))


def explain(log: str, translation: Translation, what: str) -> ShaderError:
    """Turn a driver's log into an error at the place in the HLSL that the GLSL came from."""
    position, cause = None, " ".join(log.split()).removeprefix("error: ")
    if found := _LOG_LINE.search(log):
        position, cause = translation.position_of(int(found["line"])), found["cause"].strip()
    if position is None:  # a failed link has no line, but the file still helps
        position = next((Position(at.file) for at in reversed(translation.positions) if at), None)
    return ShaderError(f"the OpenGL driver refused {what}: {cause}", position)


@cache
def _glsl_format(format: Format) -> str:
    if format in _PACKED_IMAGE_FORMATS:
        return _PACKED_IMAGE_FORMATS[format]
    return f"{'rgba'[: format.count]}{8 * format.dtype.itemsize}{_IMAGE_SUFFIXES[format.name.rpartition('_')[2]]}"


@cache
def _empty_pixel_shader() -> bytes:
    return shader.compile_source("void main() {}", name="the empty pixel shader")
