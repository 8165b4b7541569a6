"""Tells GLSL from HLSL, and which stages a GLSL file holds, without loading a compiler."""

import re
from pathlib import PurePath
from typing import Literal

from engine.shader.effect import Stage

Language = Literal["hlsl", "glsl"]

GLSL_TECHNIQUE = "$glsl"  # the one technique of a GLSL file that is compiled as an effect
HLSL_SUFFIXES = (".hlsl", ".hlsli", ".fx", ".fxh")
STAGE_SUFFIXES: dict[str, Stage] = {".vert": "vs", ".frag": "ps", ".comp": "cs", ".vs": "vs", ".fs": "ps"}
STAGE_MACROS: dict[Stage, str] = {"vs": "VERTEX_SHADER", "ps": "FRAGMENT_SHADER", "cs": "COMPUTE_SHADER"}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# Only comments and unconditional directives may come first, so one in `#if 0` or in a comment changes nothing.
_VERSION = re.compile(r"(?:[\s\ufeff]|//[^\n]*|/\*.*?\*/|#(?![ \t]*(?:version|if))[^\n]*)*+#[ \t]*version\b", re.DOTALL)


def language_of(name: str, text: str) -> Language:
    return "glsl" if name.lower().endswith(".glsl") or _VERSION.match(text) else "hlsl"


def stages_of(name: str, text: str) -> list[Stage]:
    """By the file's suffix, or else by the stage macros that it tests, or else by what it mentions."""
    if stage := STAGE_SUFFIXES.get(PurePath(name.lower().removesuffix(".glsl")).suffix):
        return [stage]
    code = _COMMENT.sub(" ", text)
    conditions = " ".join(re.findall(r"^[ \t]*#[ \t]*(?:el)?if.*", code, re.MULTILINE))
    tested = [stage for stage, macro in STAGE_MACROS.items() if re.search(rf"\b{macro}\b", conditions)]
    if len(tested) == 1 and "cs" not in tested and len(re.findall(r"\bvoid\s+main\b", code)) > 1:
        return ["vs", "ps"]  # the other one is under #else
    return tested or ["cs" if "local_size_" in code else "vs" if re.search(r"\bgl_Position\b", code) else "ps"]
