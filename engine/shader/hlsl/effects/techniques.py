"""Compiles the passes of an effect, and lists its parameters."""

from collections.abc import Callable, Iterator
from typing import Any

from engine.shader import effect, ir
from engine.shader.effect import CompiledEffect, Stage
from engine.shader.hlsl import tree, types
from engine.shader.hlsl.effects import vocabulary
from engine.shader.hlsl.effects.parameters import Parameters
from engine.shader.hlsl.effects.states import StateReader
from engine.shader.hlsl.lowering.entry import lower
from engine.shader.hlsl.lowering.evaluation import Evaluator
from engine.shader.hlsl.report import Report, SourceError, UnsupportedError, note
from engine.shader.hlsl.types import Array, Numeric

_STAGES: dict[str, Stage] = {"vertexshader": "vs", "pixelshader": "ps", "computeshader": "cs"}
_OTHER_STAGES = {"geometryshader": "geometry", "hullshader": "tessellation", "domainshader": "tessellation"}
# The pass's fields that each call, or each assignment of a whole state object, sets from its values.
_STATE_OBJECTS = {
    "rasterizerstate": ("RasterizerState", "rasterizer"),
    "depthstencilstate": ("DepthStencilState", "depth_stencil", "StencilRef"),
    "blendstate": ("BlendState", "blend", "BlendFactor", "MultiSampleMask"),
}
_PASS_STATES = [
    *vocabulary.PASS_RASTERIZER,
    *vocabulary.PASS_DEPTH_STENCIL,
    *vocabulary.PASS_BLEND,
    *vocabulary.PASS_VALUES,
    *(names[0] for names in _STATE_OBJECTS.values()),
    *(name.removesuffix("shader").title() + "Shader" for name in [*_STAGES, *_OTHER_STAGES]),
]
_MOST_CHOICES = 256


class EffectCompiler:
    def __init__(self, program: tree.Program, report: Report, finish: Callable[[ir.Module], bytes]) -> None:
        self._program = program
        self._report = report
        self._finish = finish
        self._evaluator = Evaluator(program.start, uniforms={})
        self._states = StateReader(program, report, is_effect=True)
        self._parameters = Parameters(program, report)
        self._bytecodes: dict[tuple[object, ...], bytes] = {}

    def compile(self) -> CompiledEffect:
        parameters = self._parameters.read(self._states)
        techniques = [
            effect.Technique(
                each.name, tuple(map(self._pass, each.passes)), self._parameters.annotations(each.annotations)
            )
            for each in self._program.techniques
        ]
        self._report.stop_if_failed()
        return CompiledEffect(tuple(techniques), parameters)

    # Passes

    def _pass(self, node: tree.Pass) -> effect.Pass:
        reader, assigned = self._states, [each for each in node.states if not each.is_call]
        reader.check_names(assigned, _PASS_STATES, "pass")
        fields: dict[str, Any] = {"shaders": {}, "selectors": {}, **reader.read(assigned, vocabulary.PASS_VALUES)}
        for state in node.states:
            try:
                self._set(state, fields)
            except UnsupportedError as error:
                self._report.warn(error.at, f"{error.message}; the pass that needs it cannot be applied")
                fields.setdefault("unsupported", error.message)
            except SourceError as error:
                self._report.add(error)
        one_by_one = {
            "rasterizer": reader.read(assigned, vocabulary.PASS_RASTERIZER),
            "depth_stencil": reader.pass_depth_stencil(assigned),
            "blend": reader.pass_blend(assigned),
        }
        fields |= {key: fields.get(key, {}) | states for key, states in one_by_one.items() if states}
        return effect.Pass(node.name, annotations=self._parameters.annotations(node.annotations), **fields)

    def _set(self, state: tree.State, fields: dict[str, Any]) -> None:
        name, value = state.at.text.lower().removeprefix("set" * state.is_call), state.values[0]
        if name in _STAGES:
            self._set_shader(_STAGES[name], value, fields)
        elif name in _OTHER_STAGES and not isinstance(_source(value), tree.Null):
            raise UnsupportedError(state.at, f"{_OTHER_STAGES[name]} shaders are not supported")
        elif name in _STATE_OBJECTS:
            type, key, *others = _STATE_OBJECTS[name]
            fields[key] = self._state_object(value, type)
            for other, argument in zip(others, state.values[1:], strict=False):
                field = vocabulary.PASS_VALUES[other]
                fields[field.key] = self._states.value(argument, field.kind, other)

    def _state_object(self, node: tree.Expression, type: str) -> effect.States:
        """NULL puts back the defaults."""
        if isinstance(node, tree.Null) or (isinstance(node, tree.Constant) and not node.value):
            return {}
        index, base = 0, node
        if isinstance(node, tree.Element) and node.index:
            index, base = self._evaluator.integer(node.index, "the index"), node.base
        if not isinstance(base, tree.Reference) or str(node.type) != type or not 0 <= index < base.type.count:
            raise SourceError(node.at, f"{node.at!r} is not a {type} that is declared above")
        states = base.variable.state_blocks[index] if base.variable.state_blocks else []
        if type == "BlendState":
            return self._states.blend(states)
        return self._states.block(
            states, vocabulary.RASTERIZER if type == "RasterizerState" else vocabulary.DEPTH_STENCIL, type
        )

    # Shaders

    def _set_shader(self, stage: Stage, node: tree.Expression, fields: dict[str, Any]) -> None:
        evaluator = Evaluator(node.at, uniforms={})
        if shader := _chosen(node, evaluator):
            fields["shaders"][stage] = self._bytecode(shader, stage)
        scalars = [each for each in evaluator.uniforms_read if isinstance(each.type, Numeric) and each.type.count == 1]
        if len(scalars) == 1:
            shaders = tuple(self._bytecode(each, stage) for each in _choices(node, scalars[0]))
            fields["selectors"][stage] = effect.Selector(scalars[0].name, shaders)
        elif evaluator.uniforms_read:
            self._report.warn(
                node.at, "only one scalar parameter can choose a shader, so this always uses the defaults"
            )

    def _bytecode(self, shader: tree.Shader, stage: Stage) -> bytes:
        if shader.function is None:
            raise UnsupportedError(shader.at, f"{shader.at!r} is not supported")
        if not shader.at.text.lower().startswith(f"{stage}_"):
            raise SourceError(shader.at, f"{shader.at!r} is not a profile for this stage; use {stage}_5_0")
        arguments = [Evaluator(shader.at).data(each) for each in shader.arguments]
        key = (shader.function, stage, shader if None in arguments else repr(arguments))
        if key not in self._bytecodes:
            try:
                self._bytecodes[key] = self._finish(lower(self._program, shader.function, stage, shader.arguments))
            except SourceError as error:
                error.notes += (note(shader.at, "while compiling this shader"),)
                raise
        return self._bytecodes[key]


def _source(node: tree.Expression) -> tree.Expression:
    """Follow casts and variables back to what was written for an object. One that was given nothing is NULL."""
    while True:
        if isinstance(node, tree.Cast):
            node = node.operand
        elif isinstance(node, tree.Compose) and not isinstance(node.type, Array) and len(node.parts) == 1:
            node = node.parts[0]
        elif isinstance(node, tree.Reference) and node.type.has_objects:
            node = node.variable.initialiser or tree.Null(node.at, types.NULL)
        elif node.at.text.upper() in ("NULL", "0"):
            return tree.Null(node.at, types.NULL)
        else:
            return node


def _chosen(node: tree.Expression, evaluator: Evaluator) -> tree.Shader | None:
    source = _source(node)
    if isinstance(source, tree.Element) and source.index and isinstance(array := _source(source.base), tree.Compose):
        index = evaluator.integer(source.index, "the index of a shader")
        if not 0 <= index < len(array.parts):
            raise SourceError(source.index.at, f"index {index} is outside '{array.type}'")
        return _chosen(array.parts[index], evaluator)
    if isinstance(source, tree.Select):
        return _chosen(source.if_true if evaluator.integer(source.condition, "this") else source.if_false, evaluator)
    if isinstance(source, tree.Null):
        return None
    if not isinstance(source, tree.Shader):
        raise SourceError(node.at, "expected a shader, such as CompileShader(ps_5_0, main()), or NULL")
    return source


def _choices(node: tree.Expression, parameter: tree.Variable) -> Iterator[tree.Shader]:
    """Try each value of the parameter, until one is out of range."""
    for value in range(2 if parameter.type is types.BOOL else _MOST_CHOICES):
        try:
            shader = _chosen(node, Evaluator(node.at, uniforms={parameter: value}))
        except SourceError:
            return
        if shader is None:
            return
        yield shader
