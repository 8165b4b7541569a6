"""Lists the globals that an application may set, with their defaults and annotations."""

from collections.abc import Sequence
from typing import Literal

from engine.shader.effect import Data, Parameter
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.effects.states import StateReader
from engine.shader.hlsl.lowering.evaluation import Evaluator
from engine.shader.hlsl.report import Report, SourceError, did_you_mean
from engine.shader.hlsl.types import Object, Role

_Kind = Literal["constant", "texture", "sampler", "buffer"]
_KINDS: dict[Role, _Kind] = {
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
        self._textures = {each.name for each in program.globals if _kind(each) == "texture"}

    def read(self, states: StateReader, entry: tree.Function | None = None) -> dict[str, Parameter]:
        """Outside an effect, the application also sets the uniform parameters of the `entry` point."""
        found = {}
        for variable in self._program.globals:
            if (kind := _kind(variable)) is None:
                continue
            block = variable.state_blocks[0] if kind == "sampler" and variable.state_blocks else None
            found[variable.name] = Parameter(
                variable.name,
                kind,
                str(variable.type),
                semantic=variable.semantic.text if variable.semantic else "",
                annotations=self.annotations(variable.annotations),
                default=None if variable.type.has_objects else self._data(variable.initialiser),
                states=None if block is None else states.sampler(block),
                texture=self._texture_of(block or ()),
            )
        for each in entry.parameters if entry else ():
            if "uniform" in each.modifiers and not each.type.has_objects:
                found[each.name] = Parameter(
                    each.name, "constant", str(each.type), default=self._data(each.initialiser)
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
        """The texture may be declared further down."""
        for state in states:
            if state.at.text.lower() != "texture" or isinstance(value := state.values[0], tree.Null):
                continue
            name = value.variable.name if isinstance(value, tree.Reference) else value.at.text
            if name in self._textures:
                return name
            hint = did_you_mean(name, self._textures)
            self._report.warn(value.at, f"there is no texture {value.at!r}, so none is bound to this sampler{hint}")
        return ""


def _kind(variable: tree.Variable) -> _Kind | None:
    if variable.storage is not tree.Storage.UNIFORM:
        return None
    inner = types.innermost(variable.type)
    return _KINDS.get(inner.role) if isinstance(inner, Object) else "constant"
