"""Finds intrinsics and methods by name."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from engine.shader.hlsl import syntax
from engine.shader.hlsl.builtin import Builtin
from engine.shader.hlsl.lexer import Source
from engine.shader.hlsl.library import buffers, intrinsics, textures
from engine.shader.hlsl.parser import parse
from engine.shader.hlsl.preprocessor import preprocess
from engine.shader.hlsl.report import Report
from engine.shader.hlsl.types import Object, Role
from engine.shader.sources import SourceFiles

# By the beginning of the name.
_UNSUPPORTED = {
    ("Wave", "Quad"): "wave intrinsics need shader model 6",
    ("TraceRay", "ReportHit", "CallShader", "DispatchRays"): "ray tracing needs shader model 6",
    ("DispatchMesh", "SetMeshOutputCounts"): "mesh shaders need shader model 6",
    ("Process2D", "ProcessIsoline", "ProcessQuad", "ProcessTri"): "there are no tessellation stages",
    ("printf", "errorf"): "a shader has nowhere to print; write the value to a target or a buffer",
}
# HLSL with the same value as a function of GLSL's. `fmod` is not `mod`: it differs for negative operands.
GLSL_HINTS = {
    "mix": "lerp(x, y, a)",
    "fract": "frac(x)",
    "mod": "x - y * floor(x / y)",
    "inversesqrt": "rsqrt(x)",
    "dFdx": "ddx(x)",
    "dFdy": "-ddy(x)",  # y points down
    **{f"vec{size}": f"float{size}" for size in (2, 3, 4)},
}


@cache
def functions() -> dict[str, list[Builtin]]:
    return _by_name([*intrinsics.TABLE, *textures.DIRECT3D_9, *buffers.FUNCTIONS, *_prelude()])


def methods(kind: Object) -> dict[str, list[Builtin]]:
    return _by_name([*textures.methods(kind), *buffers.methods(kind)])


def length(kind: Object) -> Builtin | None:
    """Microsoft's compiler gives resources a `Length`, without documenting it."""
    return textures.LENGTH if kind.role is Role.TEXTURE and kind.element else buffers.LENGTHS.get(kind.role)


def why_unsupported(name: str) -> str:
    return next((reason for beginnings, reason in _UNSUPPORTED.items() if name.startswith(beginnings)), "")


def _by_name(builtins: Iterable[Builtin]) -> dict[str, list[Builtin]]:
    table: dict[str, list[Builtin]] = {}
    for builtin in builtins:
        table.setdefault(builtin.name, []).append(builtin)
    return table


def _prelude() -> Iterable[Builtin]:
    text, report = files(__package__).joinpath("prelude.hlsl").read_text(encoding="utf-8"), Report()
    placeholders = "typedef float T, Scalar, Bools, Ints, Uints, Floats;"  # so that they parse as types
    unit = parse(preprocess(Source("<prelude>", placeholders + text), {}, SourceFiles(), report), report)
    report.stop_if_failed()
    return [_prelude_builtin(each) for each in unit.declarations if isinstance(each, syntax.Function)]


def _prelude_builtin(function: syntax.Function) -> Builtin:
    parameters = [
        " ".join([*each.type.modifiers, each.type.at.text, each.declarators[0].at.text]) for each in function.parameters
    ]
    builtin = Builtin(f"{function.result.at.text} {function.at.text}({', '.join(parameters)})", function)
    match function.attributes:
        case [syntax.Attribute(name="over", arguments=[syntax.String(value=over)])]:
            builtin.over = over
    return builtin
