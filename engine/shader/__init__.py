"""The shader compiler: HLSL and effect files to SPIR-V, and SPIR-V to GLSL. It is usable alone."""

from engine.shader.api import (
    assemble,
    check_file,
    compile_effect,
    compile_file,
    compile_source,
    disassemble,
    optimize,
    reflect,
    to_glsl,
)
from engine.shader.api import translate as translate  # for the gl driver alone, so not in __all__
from engine.shader.effect import CompiledEffect
from engine.shader.errors import ShaderError

__all__ = [
    "CompiledEffect",
    "ShaderError",
    "assemble",
    "check_file",
    "compile_effect",
    "compile_file",
    "compile_source",
    "disassemble",
    "optimize",
    "reflect",
    "to_glsl",
]
