"""Compare what GLSL draws through our compiler with what the OpenGL driver draws from the same text.

    python -m tools.conformance.shadertoy FOLDER/pygfx+shadertoy/examples/shadertoy_glsl_*.py

A file is a Shadertoy shader, or a Python file that holds one as its first string in triple quotes.
"""

import argparse
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from engine.shader.glsl_frontend.names import SHADERTOY
from engine.testing import run_shader

_VERTEX_SHADER = """#version 330
out vec2 uv;
void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0; gl_Position = vec4(uv * 2.0 - 1.0, 0, 1); }"""
_MAIN = "out vec4 toy_color; void main() { toy_color = vec4(0); mainImage(toy_color, gl_FragCoord.xy); }"
_SIZE = (160, 90)


def draw_natively(
    text: str,
    size: tuple[int, int],
    uniforms: Mapping[str, Any] | None = None,
    textures: Mapping[str, NDArray[Any]] | None = None,
) -> NDArray[np.float32]:
    """Draw a fragment shader with none of the engine. As in `run_shader`, row 0 of each picture is its top."""
    context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    try:
        program = context.program(vertex_shader=_VERTEX_SHADER, fragment_shader=text)
        values = dict(uniforms or {})
        for unit, (name, pixels) in enumerate((textures or {}).items()):
            data = np.ascontiguousarray(pixels[::-1], np.float32)
            context.texture((data.shape[1], data.shape[0]), 4, data, dtype="f4").use(unit + 1)
            values[name] = unit + 1
        for name, value in values.items():
            if name in [*program]:
                program[name] = value
        target = context.framebuffer([context.renderbuffer(size, dtype="f4")])
        target.use()
        target.clear()
        context.vertex_array(program, []).render(vertices=3)
        return np.frombuffer(target.read(components=4, dtype="f4"), np.float32).reshape(size[1], size[0], 4)[::-1]
    finally:
        context.release()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    uniforms = {"iResolution": (*_SIZE, 1), "iTime": 2.5, "iMouse": (40, 30, 20, 10), "iDate": (2020, 1, 2, 40000)}
    worst = 1.0
    for path in parser.parse_args().files:
        text = path.read_text(encoding="utf-8")
        text = text.split('"""')[1] if path.suffix == ".py" else text
        expected = draw_natively("\n".join(["#version 330", *SHADERTOY.values(), text, _MAIN]), _SIZE, uniforms)
        with tempfile.TemporaryDirectory() as folder:
            (toy := Path(folder, "toy.glsl")).write_text(text, encoding="utf-8")
            for driver in ("gl", "soft"):
                got = run_shader(toy, size=_SIZE, uniforms=uniforms, driver=driver)
                error = np.abs(np.nan_to_num(got).clip(0, 1) - np.nan_to_num(expected).clip(0, 1))[..., :3].max(axis=2)
                worst = min(worst, share := float((error <= 2 / 255).mean()))
                print(f"{path.stem} on {driver}: {share:.2%} within 2/255; mean error {255 * error.mean():.3f}/255")
    return int(worst < 0.98)


if __name__ == "__main__":
    sys.exit(main())
