"""Runs the front end's phases in order, and hands each module on to the passes and the SPIR-V writer."""

from collections.abc import Mapping

import msgspec

from engine.base.limits import SHADER_ENTRY_POINTS
from engine.shader import ir, passes, spirv
from engine.shader.effect import CompiledEffect, CompiledShader, Stage
from engine.shader.errors import Position, ShaderError
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.checker import check
from engine.shader.hlsl.effects.parameters import Parameters
from engine.shader.hlsl.effects.states import StateReader
from engine.shader.hlsl.effects.techniques import EffectCompiler
from engine.shader.hlsl.lexer import Source
from engine.shader.hlsl.lowering.entry import lower
from engine.shader.hlsl.parser import parse
from engine.shader.hlsl.preprocessor import preprocess
from engine.shader.hlsl.report import Report, SourceError, did_you_mean, note, over_limit
from engine.shader.sources import SourceFiles

# An output with one of these semantics gives away the stage of its function.
_STAGE_SEMANTICS: dict[str, Stage] = {"SV_POSITION": "vs", "SV_TARGET": "ps", "SV_DEPTH": "ps"}


class Compilation:
    """One source with one set of defines, checked once for any number of entry points."""

    def __init__(
        self, name: str, text: str, defines: Mapping[str, str], files: SourceFiles, optimize: bool, is_effect: bool
    ) -> None:
        self.report = Report()
        self._name = name
        self._files = files
        self._optimize = optimize
        unit = parse(preprocess(Source(name, text), defines, files, self.report), self.report)
        self.program = check(unit, self.report, is_effect)

    def shader(self, entry: str, stage: Stage) -> CompiledShader:
        function = self._entry(entry)
        bytecode = self._finish(self._lower(function, stage))
        states = StateReader(self.program, self.report, is_effect=False)
        parameters = Parameters(self.program, self.report).read(states, function)
        self.report.stop_if_failed()
        return CompiledShader(bytecode, parameters, tuple(self._files.digests), self.report.warnings)

    def effect(self) -> CompiledEffect:
        compiled = EffectCompiler(self.program, self.report, self._finish).compile()
        return msgspec.structs.replace(compiled, files=tuple(self._files.digests), warnings=self.report.warnings)

    def everything(self) -> list[str]:
        """Compile the techniques, or else each function that looks like an entry point. Return their names."""
        if self.program.techniques:
            return [technique.name for technique in self.effect().techniques]
        entries = [
            (each, stage) for each in self.program.functions if each.body is not None and (stage := _stage_of(each))
        ]
        if len(entries) > SHADER_ENTRY_POINTS.most:
            raise over_limit(entries[SHADER_ENTRY_POINTS.most][0].at, SHADER_ENTRY_POINTS, "split the file")
        for function, stage in entries:
            if function.unsupported:
                self.report.warn(function.unsupported.at, function.unsupported.message)
            else:
                self._finish(self._lower(function, stage))
        return [function.name for function, _ in entries if not function.unsupported]

    def _entry(self, name: str) -> tree.Function:
        defined = [
            each for each in self.program.functions if not each.this and (each.body is not None or each.unsupported)
        ]
        found = [each for each in defined if each.name == name]
        if len(found) > 1:
            other = note(found[0].at, "another is here")
            raise SourceError(found[-1].at, f"the entry point '{name}' cannot be overloaded", other).fatal()
        if not found:
            likely = [each.name for each in defined if _stage_of(each)]
            remedy = did_you_mean(name, (each.name for each in defined))
            remedy = remedy or (f"; choose from {', '.join(likely[:12])}" if likely else "")
            raise ShaderError(
                f"there is no function '{name}' to start the shader at{remedy}", Position(self._name, 1, 1)
            )
        return found[0]

    def _lower(self, function: tree.Function, stage: Stage) -> ir.Module:
        try:
            return lower(self.program, function, stage)
        except SourceError as error:
            raise error.fatal() from None

    def _finish(self, module: ir.Module) -> bytes:
        if self._optimize:
            passes.optimize(module)
        return spirv.write(module)


def _stage_of(function: tree.Function) -> Stage | None:
    if "numthreads" in function.attributes:
        return "cs"
    if function.this or {"maxvertexcount", "domain"} & function.attributes.keys():
        return None
    outputs = [function, *(each for each in function.parameters if each.passes_out)]
    inputs = [each for each in function.parameters if each.passes_in and "uniform" not in each.modifiers]
    if not all(each.semantic or isinstance(types.innermost(each.type), types.Struct) for each in inputs):
        return None
    semantics = {name for each in outputs for name in _semantics(each)}
    if stage := next((stage for name, stage in _STAGE_SEMANTICS.items() if name in semantics), None):
        return stage
    return "vs" if "POSITION" in semantics else "ps" if semantics and semantics <= {"COLOR", "DEPTH"} else None


def _semantics(declared: types.Declared) -> set[str]:
    if declared.semantic:
        return {declared.semantic.text.upper().rstrip("0123456789")}
    fields = declared.type.fields if isinstance(declared.type, types.Struct) and declared.type.count else []
    return {name for member in fields for name in _semantics(member)}
