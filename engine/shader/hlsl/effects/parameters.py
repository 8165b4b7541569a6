"""Lists the globals that an application may set, with their defaults and annotations."""

from collections.abc import Sequence
from typing import Literal

from engine.shader.effect import Data, Parameter
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.effects.states import StateReader
from engine.shader.hlsl.lowering.evaluation import Evaluator
from engine.shader.hlsl.report import Report, SourceError
from engine.shader.hlsl.types import Object, Role

_KINDS: dict[Role, Literal["constant", "texture", "sampler", "buffer"]] = {
    Role.TEXTURE: "texture",
    Role.SAMPLER: "sampler",
    Role.STRUCTURED: "buffer",
    Role.BYTES: "buffer",
    Role.CONSTANTS: "constant",
}


class Parameters:
    def __init__(self, program: tree.Program, report: Report) -> None:
        self._program = program
        self._report = report
        self._evaluator = Evaluator(program.start, uniforms={})

    def list(self, reader: StateReader | None = None) -> dict[str, Parameter]:
        """State blocks mean something only in an effect, which gives a `reader` for them."""
        found = {}
        for variable in self._program.globals:
            inner = types.innermost(variable.type)
            kind = _KINDS.get(inner.role) if isinstance(inner, Object) else "constant"
            if kind is None or variable.storage is not tree.Storage.UNIFORM:
                continue
            block = variable.state_blocks[0] if reader and kind == "sampler" and variable.state_blocks else None
            found[variable.name] = Parameter(
                variable.name,
                kind,
                str(variable.type),
                semantic=variable.semantic.text if variable.semantic else "",
                annotations=self.annotations(variable.annotations),
                default=None if variable.type.has_objects else self._data(variable.initialiser),
                states=reader.sampler(block) if reader and block is not None else None,
                texture=self._texture_of(block or ()),
            )
        return found

    def annotations(self, annotations: Sequence[tree.Variable]) -> dict[str, Data]:
        return {each.at.text: self._data(each.initialiser) for each in annotations}

    def _data(self, node: tree.Expression | None) -> Data:
        try:
            return self._evaluator.data(node) if node else None
        except SourceError as error:
            self._report.add(error)
            return None

    def _texture_of(self, states: Sequence[tree.State]) -> str:
        for state in states:
            if state.at.text.lower() != "texture" or isinstance(value := state.values[0], tree.Null):
                continue
            if isinstance(value, tree.Reference) and isinstance(value.type, Object) and value.type.role is Role.TEXTURE:
                return value.variable.name
            self._report.error(value.at, f"{value.at!r} is not a texture that is declared above")
        return ""
