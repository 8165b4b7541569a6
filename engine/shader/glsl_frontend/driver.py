"""Runs the GLSL front end. A file is preprocessed and checked once for each stage, with that stage's macro."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from engine.shader import passes, spirv
from engine.shader.effect import CompiledEffect, CompiledShader, Data, Parameter, Pass, Stage, States, Technique
from engine.shader.errors import Position, ShaderError
from engine.shader.glsl_frontend.declarations import GlslChecker
from engine.shader.glsl_frontend.entry import lower
from engine.shader.glsl_frontend.parser import GlslParser
from engine.shader.glsl_frontend.preprocessor import GlslPreprocessor
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.checker.templates import Checker
from engine.shader.hlsl.effects.parameters import Parameters
from engine.shader.hlsl.effects.states import StateReader
from engine.shader.hlsl.lexer import Source, Token
from engine.shader.hlsl.macros import Macro
from engine.shader.hlsl.parser import parse
from engine.shader.hlsl.preprocessor import Preprocessed
from engine.shader.hlsl.report import Report, SourceError, did_you_mean, note
from engine.shader.hlsl.types import Array, Numeric, Object, Role, Struct, Type
from engine.shader.languages import GLSL_TECHNIQUE, HLSL_SUFFIXES, STAGE_MACROS, language_of, stages_of
from engine.shader.sources import SourceFiles

# What OpenGL gives a texture that has no sampler object, and what a comparison needs.
_REPEATING: States = {"address_u": "WRAP", "address_v": "WRAP", "address_w": "WRAP"}
_COMPARING: States = {"filter": "COMPARISON_MIN_MAG_MIP_LINEAR", "comparison_func": "LESS_EQUAL"}


class Checked(NamedTuple):
    checker: GlslChecker
    opengl_origin: bool
    macros: dict[str, Macro]


class GlslCompilation:
    def __init__(self, name: str, text: str, defines: Mapping[str, str], files: SourceFiles, optimize: bool) -> None:
        self.report = Report()
        self._name = name
        self._text = text
        self._defines = defines
        self._files = files
        self._optimize = optimize

    def shader(self, entry: str, stage: Stage) -> CompiledShader:
        with glsl_messages():
            checked = self.check(stage)
            bytecode, parameters = self._compile(checked, entry, keep_unused=True), self._parameters(checked)
        return CompiledShader(bytecode, parameters, tuple(self._files.digests), self.report.warnings)

    def effect(self) -> CompiledEffect:
        """One pass of the file's stages. A fragment shader takes the vertex shader of its own name, if there is one."""
        with glsl_messages():
            stages = {stage: self.check(stage) for stage in stages_of(self._name, self._text)}
            if [*stages] == ["ps"] and (sibling := self._vertex_file()):
                stages = {"vs": self.check("vs", sibling), **stages}
            is_opengl = all(each.opengl_origin for each in stages.values())
            stages = {stage: each._replace(opengl_origin=is_opengl) for stage, each in stages.items()}
            _share_uniforms([each.checker.buffer for each in stages.values()])
            shaders = {stage: self._compile(each, "main", keep_unused=False) for stage, each in stages.items()}
            parameters = {name: value for each in stages.values() for name, value in self._parameters(each).items()}
        technique = Technique(GLSL_TECHNIQUE, (Pass("", shaders),))
        return CompiledEffect((technique,), parameters, tuple(self._files.digests), self.report.warnings)

    def everything(self) -> list[str]:
        """Check each stage that the file seems to hold, and compile those that have a `main`."""
        compiled = []
        with glsl_messages():
            for stage in stages_of(self._name, self._text):
                if "main" in (checked := self.check(stage)).checker.global_scope.symbols:
                    self._compile(checked, "main", keep_unused=False)
                    compiled.append(f"main ({stage})")
        return compiled

    def check(self, stage: Stage, source: Source | None = None) -> Checked:
        report, defines = self.report, {STAGE_MACROS[stage]: "1", **self._defines}
        text = GlslPreprocessor(source or Source(self._name, self._text), self._files, report).run(defines)
        header, tokens = None, text.tokens
        if len(self._files.digests) > (self._name in self._files.digests) and (hlsl := [*filter(_is_hlsl, tokens)]):
            tokens = [token for token in tokens if not _is_hlsl(token)]
            with glsl_messages(False):
                header = Checker(unit := parse(Preprocessed(hlsl, text.start), report), report, is_effect=False)
                header.declarations(unit.declarations)
        unit = GlslParser(Preprocessed(tokens, text.start), report).unit()
        checker = GlslChecker(unit, report, stage, header)
        checker.check(unit)
        report.stop_if_failed()
        return Checked(checker, not (checker.is_vulkan or header or "VULKAN" in text.macros), text.macros)

    def _vertex_file(self) -> Source | None:
        path = Path(self._name)
        name = re.sub(r"\.frag(?=(\.glsl)?$)", ".vert", path.name, flags=re.IGNORECASE)
        try:
            found = self._files.find(name, [path]) if name != path.name else None
        except ShaderError:
            return None
        text = self._files.read(found) if found else ""
        return Source(str(found), text) if found and language_of(found.name, text) == "glsl" else None

    def _compile(self, checked: Checked, entry: str, keep_unused: bool) -> bytes:
        defined = [each for each in checked.checker.program.functions if each.body is not None or each.unsupported]
        found = [each for each in defined if each.name == entry]
        if not found:
            hint = did_you_mean(entry, (each.name for each in defined))
            raise ShaderError(
                f"there is no function '{entry}' to start the shader at{hint}", Position(self._name, 1, 1)
            )
        try:
            if found[1:] or found[0].parameters or found[0].type is not types.VOID:
                raise SourceError(found[-1].at, f"an entry point must be declared as 'void {entry}()'")
            module = lower(checked.checker, found[0], checked.opengl_origin, keep_unused)
        except SourceError as error:
            raise error.fatal() from None
        if self._optimize:
            passes.optimize(module)
        return spirv.write(module)

    def _parameters(self, checked: Checked) -> dict[str, Parameter]:
        program = checked.checker.program
        found = Parameters(program, self.report).read(StateReader(program, self.report, is_effect=False))
        for variable in program.globals:
            if variable.name not in found or "glsl" not in variable.modifiers:
                continue
            changes: dict[str, Data] = {"default": _by_rows(found[variable.name].default, variable.type)}
            if isinstance(kind := variable.type, Object) and (kind.combined or kind.role is Role.SAMPLER):
                changes["states"] = (
                    _COMPARING if kind.name.endswith("Shadow") else _REPEATING if checked.opengl_origin else None
                )
            elif isinstance(kind, Object) and kind.is_storage and isinstance(kind.element, Struct):
                # It also answers to the block's name or, if that is its own, to that of the last member.
                alias = kind.element.fields[-1].name if kind.name == variable.name else kind.name
                changes |= {"kind": "buffer", "texture": alias if alias not in found else ""}
                found.setdefault(alias, Parameter(alias, "buffer", kind.name))
            found[variable.name] = msgspec.structs.replace(found[variable.name], **changes)
        return found


@contextmanager
def glsl_messages(is_glsl: bool = True) -> Iterator[None]:
    token = types.in_glsl.set(is_glsl)
    try:
        yield
    finally:
        types.in_glsl.reset(token)


def _is_hlsl(token: Token) -> bool:
    source = token.site.source
    return source.included_at is not None and source.name.lower().endswith(HLSL_SUFFIXES)


def _by_rows(data: Data, type: Type) -> Data:
    """A default value as the application sets one, with a matrix as its rows."""
    if isinstance(data, dict) and isinstance(type, Struct):
        return {member.name: _by_rows(data[member.name], member.type) for member in type.fields}
    if isinstance(data, list) and isinstance(type, Array):
        return [_by_rows(each, type.element) for each in data]
    return [[*row] for row in zip(*data, strict=True)] if data and isinstance(type, Numeric) and type.is_grid else data


def _share_uniforms(buffers: list[tree.ConstantBuffer]) -> None:
    """As in OpenGL, the stages of one program have one set of loose uniforms."""
    every: dict[str, tree.Variable] = {}
    for member in (member for buffer in buffers for member in buffer.members):
        if str((first := every.setdefault(member.name, member)).type) != str(member.type):
            message = f"the uniform '{member.name}' is '{first.type}' in another stage"
            raise SourceError(member.at, message, note(first.at, "it is declared here")).fatal()
    for buffer in buffers:
        buffer.members = [*(every | {member.name: member for member in buffer.members}).values()]
