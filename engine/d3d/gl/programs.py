"""Bytecode to linked programs, and a driver's complaints back to the HLSL that caused them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import moderngl

from engine import shader
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.objects import Shader, reflect
from engine.d3d.pipeline import CONSTANT_SLOTS
from engine.shader.effect import Stage
from engine.shader.errors import Position, ShaderError
from engine.shader.glsl.translation import StorageBinding, TextureUnit, Translation
from engine.shader.reflection import Texture

# Mesa writes "0:12(5): error: ...", NVIDIA "0(12) : error C1234: ...", and the others "ERROR: 0:12: ...".
_LOG_LINE = re.compile(r"^(ERROR: )?\d+[:(](?P<line>\d+)(?:\(\d+\)|\))? ?: (?(1)|error:? )(?P<cause>.*)$", re.MULTILINE)
_STAGE_TITLES: dict[Stage, str] = {"vs": "vertex_shader", "ps": "fragment_shader", "cs": "compute_shader"}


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
            feeds = done["ps"].varyings if "ps" in done else ()
            done["vs"] = shader.translate(shaders["vs"], self.version, feeds=feeds, clip_control=self.clip_control)
        return done


class Program:
    """Shaders that are linked together, and where each of their slots is bound in OpenGL."""

    def __init__(self, context: Any, gl: Api, translator: Translator, shaders: tuple[Shader, ...]) -> None:
        reflections = {each.reflection.stage: each.reflection for each in shaders}
        translations = translator({each.reflection.stage: each.bytecode for each in shaders})
        try:
            self.linked = _link(context, translations)
        except moderngl.Error as error:
            raise explain(str(error), translations, " with ".join(map(repr, shaders))) from None

        self.constant_buffers: list[tuple[Stage, int, int]] = []  # stage, slot, binding
        self.textures: list[tuple[Stage, TextureUnit, Texture]] = []  # a unit's number is its place here
        self.storage: list[tuple[Stage, StorageBinding]] = []
        self.images: list[tuple[Stage, StorageBinding]] = []
        gl.UseProgram(self.linked.glo)
        for stage, translation in translations.items():
            self._place_blocks(gl, stage, translation)
            self._place_textures(gl, stage, translation, reflections[stage].textures)
            self.storage += [(stage, block) for block in translation.storage_blocks]
            self.images += [(stage, image) for image in translation.images]

        inputs = reflections["vs"].inputs if "vs" in reflections else ()
        outputs = reflections["ps"].outputs if "ps" in reflections else ()
        self.locations = [each.location for each in inputs if each.used and each.location is not None]
        self.reads_vertex_id = any(each.system_value == "vertex_index" for each in inputs)
        self.written = frozenset(each.location for each in outputs if each.location is not None)
        self.clip_distances = translations["vs"].clip_distances if "vs" in translations else 0

    def release(self) -> None:
        self.linked.release()

    def _place_blocks(self, gl: Api, stage: Stage, translation: Translation) -> None:
        for block in translation.uniform_blocks:
            index = gl.GetUniformBlockIndex(self.linked.glo, block.name.encode())
            if index != c.INVALID_INDEX:  # the driver may have optimised it away
                binding = block.slot + CONSTANT_SLOTS * (stage == "ps")
                gl.UniformBlockBinding(self.linked.glo, index, binding)
                self.constant_buffers.append((stage, block.slot, binding))

    def _place_textures(self, gl: Api, stage: Stage, translation: Translation, textures: tuple[Texture, ...]) -> None:
        by_slot = {each.slot + index: each for each in textures if not each.writable for index in range(each.count)}
        for unit in translation.texture_units:
            location = gl.GetUniformLocation(self.linked.glo, unit.uniform.encode())
            if location >= 0:
                gl.Uniform1i(location, len(self.textures))
                self.textures.append((stage, unit, by_slot[unit.texture_slot]))


def _link(context: Any, translations: Mapping[Stage, Translation]) -> Any:
    if "cs" in translations:
        return context.compute_shader(translations["cs"].source)
    return context.program(**{_STAGE_TITLES[stage]: each.source for stage, each in translations.items()})


def explain(report: str, translations: Mapping[Stage, Translation], what: str) -> ShaderError:
    """Turn moderngl's report (a headline, a title that names the stage, and the driver's log) into an error."""
    title, _, log = report.partition("=\n")
    named = [each for stage, each in translations.items() if _STAGE_TITLES[stage] in title]
    suspects = named or list(translations.values())
    position, cause = None, " ".join((log or report).split())
    if found := _LOG_LINE.search(log):
        position, cause = suspects[0].position_of(int(found["line"])), found["cause"]
    if position is None:  # a failed link has no line, but the file still helps
        position = next((Position(at.file) for each in suspects for at in reversed(each.positions) if at), None)
    return ShaderError(f"the OpenGL driver refused {what}: {cause}", position)
