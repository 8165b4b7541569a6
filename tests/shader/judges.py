"""Outside programs that judge what the compiler makes, and a way to run bytecode."""

import subprocess
import tempfile
from pathlib import Path

from engine import shader
from engine.testing import run_compute, run_shader
from tests.outside import program

_GLSL_STAGES = {"vs": "vert", "ps": "frag", "cs": "comp"}


def tool(name, *arguments, given):
    run = subprocess.run([program(name), *arguments], input=given, capture_output=True)
    assert run.returncode == 0, (run.stderr + run.stdout).decode(errors="replace")
    return run.stdout


def check_spirv(bytecode):
    tool("spirv-val", "--scalar-block-layout", "-", given=bytecode)


def check_glsl(source, stage, excusing=None):
    """Warnings count too: what glslang only frowns on, some drivers refuse."""
    said = tool("glslangValidator", "--stdin", "-S", _GLSL_STAGES[stage], given=source.encode()).decode()
    remarks = [line for line in said.splitlines() if line not in ("", "stdin") and not (excusing and excusing in line)]
    assert not remarks, f"{said}\n{source}"


def compiled(text, stage="ps", optimize=True):
    return shader.compile_source(text, stage=stage, optimize=optimize, cache=False)


def run(bytecode, runner=run_shader, **options):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "shader.spv").write_bytes(bytecode)
        return runner(path, **options)


def compute(bytecode, **options):
    return run(bytecode, run_compute, **options)
