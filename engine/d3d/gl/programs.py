"""Bytecode to linked programs, and a driver's complaints back to the HLSL that caused them."""

import ctypes
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from engine import shader
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.objects import Shader, reflect
from engine.d3d.pipeline import CONSTANT_SLOTS
from engine.shader.effect import Stage
from engine.shader.errors import Position, ShaderError
from engine.shader.glsl.translation import Translation
from engine.shader.reflection import Texture

# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error C1234: ...", and the others "ERROR: 0:12: ...".
_LOG_LINE = re.compile(r"^(ERROR: )?\d+[:(](?P<line>\d+)(?:\(\d+\)|\))? ?: (?(1)|error:? )(?P<cause>.*)$", re.MULTILINE)
_LOG_BYTES = 16384


@dataclass(frozen=True, slots=True)
class Translator:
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
                done["ps"] = shader.translate(_idle_pixel_shader(), self.version)
            feeds = done["ps"].varyings
            done["vs"] = shader.translate(shaders["vs"], self.version, feeds=feeds, clip_control=self.clip_control)
        return done


class Unit(NamedTuple):
    """A texture unit, and the slots that feed it."""

    number: int
    stage: Stage
    texture_slot: int
    sampler_slot: int | None
    compares: bool
    declared: Texture


class Program:
    """Shaders that are linked together, and where each of their slots is bound in OpenGL."""

    def __init__(self, gl: Api, translator: Translator, shaders: tuple[Shader, ...]) -> None:
        self._gl = gl
        self._shaders = {each.reflection.stage: each for each in shaders}
        self._translations = translator({stage: each.bytecode for stage, each in self._shaders.items()})
        self._compiled: dict[Stage, int] = {}
        self.name = 0
        self.is_linked = False

        self.constant_buffers: list[tuple[Stage, int, int]] = []  # stage, slot, binding
        self.textures: list[Unit] = []
        stages = self._translations.items()
        self.storage = [(stage, block) for stage, each in stages for block in each.storage_blocks]
        self.images = [(stage, image) for stage, each in stages for image in each.images]
        self.clip_distances = max(each.clip_distances for _, each in stages)

        inputs = self._shaders["vs"].reflection.inputs if "vs" in self._shaders else ()
        outputs = self._shaders["ps"].reflection.outputs if "ps" in self._shaders else ()
        self.reads_vertex_id = any(each.system_value == "vertex_index" for each in inputs)
        self.written = frozenset(each.location for each in outputs if each.location is not None)

    def link(self, wait: bool) -> bool:
        """Do all of the driver's work, or go on with it. Return False while the driver's own threads are at it."""
        gl = self._gl
        if not self.name:
            self._start()
        in_background = not wait and gl.has(None, "KHR_parallel_shader_compile", "ARB_parallel_shader_compile")
        if in_background and not _status(gl.GetProgramiv, self.name, c.COMPLETION_STATUS):
            return False
        if not _status(gl.GetProgramiv, self.name, c.LINK_STATUS):
            raise self._failure()
        gl.UseProgram(self.name)
        for stage in self._shaders:
            self._place_blocks(stage, self._translations[stage])
            self._place_textures(stage, self._translations[stage])
        self.is_linked = True
        return True

    def release(self) -> None:
        self._gl.DeleteProgram(self.name)

    def _start(self) -> None:
        gl = self._gl
        self.name = gl.CreateProgram()
        for stage, translation in self._translations.items():
            name = self._compiled[stage] = gl.CreateShader(c.SHADER_TYPES[stage])
            gl.ShaderSource(name, 1, (ctypes.c_char_p * 1)(translation.source.encode()), None)
            gl.CompileShader(name)
            gl.AttachShader(self.name, name)
            gl.DeleteShader(name)  # which takes effect when the program goes
        gl.LinkProgram(self.name)

    def _failure(self) -> ShaderError:
        gl = self._gl
        for stage, each in self._shaders.items():
            if not _status(gl.GetShaderiv, name := self._compiled[stage], c.COMPILE_STATUS):
                return explain(_log(gl.GetShaderInfoLog, name), self._translations[stage], repr(each))
        what = "to link " + " with ".join(map(repr, self._shaders.values()))
        return explain(_log(gl.GetProgramInfoLog, self.name), next(iter(self._translations.values())), what)

    def _place_blocks(self, stage: Stage, translation: Translation) -> None:
        for block in translation.uniform_blocks:
            index = self._gl.GetUniformBlockIndex(self.name, block.name.encode())
            if index != c.INVALID_INDEX:  # the driver may have optimised it away
                binding = block.slot + CONSTANT_SLOTS * (stage == "ps")
                self._gl.UniformBlockBinding(self.name, index, binding)
                self.constant_buffers.append((stage, block.slot, binding))

    def _place_textures(self, stage: Stage, translation: Translation) -> None:
        textures = self._shaders[stage].reflection.textures
        by_slot = {each.slot + index: each for each in textures if not each.writable for index in range(each.count)}
        for unit in translation.texture_units:
            location = self._gl.GetUniformLocation(self.name, unit.uniform.encode())
            if location >= 0:
                number, slot = len(self.textures), unit.texture_slot
                self._gl.Uniform1i(location, number)
                self.textures.append(Unit(number, stage, slot, unit.sampler_slot, unit.compares, by_slot[slot]))


def explain(log: str, translation: Translation, what: str) -> ShaderError:
    """Turn a driver's log into an error at the place in the HLSL that the GLSL came from."""
    position, cause = None, " ".join(log.split()).removeprefix("error: ")
    if found := _LOG_LINE.search(log):
        position, cause = translation.position_of(int(found["line"])), found["cause"].strip()
    if position is None:  # a failed link has no line, but the file still helps
        position = next((Position(at.file) for at in reversed(translation.positions) if at), None)
    return ShaderError(f"the OpenGL driver refused {what}: {cause}", position)


@cache
def _idle_pixel_shader() -> bytes:
    return shader.compile_source("void main() {}", name="the idle pixel shader")


def _status(get: Callable[..., None], name: int, which: int) -> bool:
    value = ctypes.c_int()
    get(name, which, ctypes.byref(value))
    return bool(value.value)


def _log(get: Callable[..., None], name: int) -> str:
    text = ctypes.create_string_buffer(_LOG_BYTES)
    get(name, _LOG_BYTES, None, text)
    return text.value.decode(errors="replace")
