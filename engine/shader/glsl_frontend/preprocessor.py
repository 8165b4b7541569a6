"""GLSL's own directives and predefined macros."""

from engine.shader.hlsl import literals
from engine.shader.hlsl.lexer import Kind, Source, Token
from engine.shader.hlsl.preprocessor import Preprocessor
from engine.shader.hlsl.report import Report, SourceError
from engine.shader.sources import SourceFiles

_ES_VERSIONS = (100, 300, 310, 320)
_VERSIONS = (110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460)
_UNSTATED_VERSION = 330
_EXTENSIONS = """GL_OES_standard_derivatives GL_EXT_shader_texture_lod GL_EXT_frag_depth GL_EXT_draw_buffers
    GL_ARB_shader_texture_lod GL_GOOGLE_include_directive GL_EXT_control_flow_attributes GL_EXT_nonuniform_qualifier
    GL_EXT_scalar_block_layout GL_EXT_samplerless_texture_functions GL_EXT_shader_integer_mix
    GL_ARB_fragment_coord_conventions GL_ARB_explicit_attrib_location GL_ARB_separate_shader_objects
    GL_ARB_shading_language_420pack GL_ARB_texture_gather GL_ARB_gpu_shader5"""


class GlslPreprocessor(Preprocessor):
    def __init__(self, main: Source, files: SourceFiles, report: Report) -> None:
        super().__init__(main, files, report)
        self._directives |= {"version": self._version, "extension": self._extension}
        for name in ("GL_FRAGMENT_PRECISION_HIGH", *_EXTENSIONS.split()):
            self.predefine(name, "1")
        self.predefine("__VERSION__", str(_UNSTATED_VERSION))

    def _version(self, directive: Token, rest: list[Token]) -> None:
        if not rest or rest[0].kind is not Kind.NUMBER:
            raise SourceError(directive, "expected a number, as in #version 330")
        number, profile = literals.integer(rest[0]), rest[1].text if rest[1:] else "core"
        if number not in (*_VERSIONS, *_ES_VERSIONS):
            raise SourceError(rest[0], f"there is no GLSL version {number}; use one such as 330, 460 or 300 es")
        if profile not in ("core", "compatibility", "es"):
            raise SourceError(rest[1], f"unknown profile {rest[1]!r}; use core, compatibility or es")
        self._macros.undefine("__VERSION__")
        self.predefine("__VERSION__", str(number))
        self.predefine("GL_ES" if number in _ES_VERSIONS else "GL_core_profile", "1")

    def _extension(self, directive: Token, rest: list[Token]) -> None:
        """All that is supported is always enabled, and the rest is refused where it is used."""
        match [token.text for token in rest]:
            case [_, ":", "require" | "enable" | "warn" | "disable"]:
                return
        raise SourceError(directive, "expected a name and a behaviour, as in #extension GL_EXT_frag_depth : enable")
