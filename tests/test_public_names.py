import ast
import subprocess
import sys
from pathlib import Path

import pytest

import engine

PUBLIC_MODULES = {"engine", "engine.d3d", "engine.shader", "engine.testing", "engine.cli"}


@pytest.mark.parametrize("module", [engine, engine.d3d, engine.shader, engine.testing])
def test_every_exported_name_exists(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def test_ashvale_uses_only_public_names():
    private = []
    for path in (Path(__file__).parent.parent / "game").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("engine.")
                and node.module not in PUBLIC_MODULES
            ):
                private.append(f"{path.name}: {node.module}")
            if (
                isinstance(node, ast.Attribute)
                and node.attr[0] == "_" != node.attr[1]
                and ast.unparse(node.value) != "self"
            ):
                private.append(f"{path.name}: {ast.unparse(node)}")
    assert private == []


def test_the_compiler_loads_without_the_rest():
    script = "import sys; from engine import shader; shader.ShaderError; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"pygame", "moderngl", "pyglm", "engine.runtime", "engine.d3d"}.isdisjoint(loaded)
