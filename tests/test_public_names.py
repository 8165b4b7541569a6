import ast
from importlib import import_module

import pytest

from tests.processes import ROOT, python

PUBLIC_MODULES = ["engine", "engine.d3d", "engine.shader", "engine.testing"]


@pytest.mark.parametrize("module", [import_module(name) for name in PUBLIC_MODULES], ids=PUBLIC_MODULES)
def test_every_exported_name_exists(module):
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def private_names_in(source):
    public = {f"{module}.{name}" for module in PUBLIC_MODULES for name in import_module(module).__all__}
    public |= {*PUBLIC_MODULES, "engine.cli.main"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            within = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported = {within + alias.name for alias in node.names}
            yield from (name for name in imported - public if name.startswith("engine."))
        elif (
            isinstance(node, ast.Attribute)
            and node.attr[0] == "_" != node.attr[1]
            and ast.unparse(node.value) != "self"
        ):
            yield ast.unparse(node)


@pytest.mark.parametrize(
    "source", ["import engine.base", "from engine import base", "from engine.d3d import gl", "a._b"]
)
def test_a_private_name_is_noticed(source):
    assert list(private_names_in(source))


def test_ashvale_uses_only_public_names():
    found = {path: list(private_names_in(path.read_text(encoding="utf-8"))) for path in ROOT.glob("game/**/*.py")}
    assert found == {path: [] for path in found} != {}


def test_the_compiler_loads_without_the_rest():
    script = "import sys; from engine import shader; shader.ShaderError; print(*sys.modules)"
    loaded = python("-c", script).split()
    assert "engine.shader" in loaded
    assert {"pygame", "moderngl", "pyglm", "engine.runtime", "engine.d3d"}.isdisjoint(loaded)
