"""What holds for every game that `emberframe new` writes."""

import os
from pathlib import Path

import pytest

import engine
from engine.cli import main
from engine.cli.new import TEMPLATES
from tests.processes import python
from tests.support import slow

MOST_LINES = 300
every_template = pytest.mark.parametrize("template", TEMPLATES)
one_quickly = pytest.mark.parametrize("template", [name if name == "island" else slow(name) for name in TEMPLATES])


@pytest.fixture
def project(tmp_path, template):
    assert main(["new", str(tmp_path / "my_game"), "--template", template]) == 0
    return tmp_path / "my_game"


@one_quickly
def test_it_passes_its_own_tests(project):
    assert " passed" in python("-m", "pytest", cwd=project)


@one_quickly
def test_its_assets_are_good(project):
    assert main(["check", str(project / "assets"), "--game", str(project)]) == 0


@every_template
def test_it_is_short(project):
    modules = [path for path in project.rglob("*.py") if "tests" not in path.relative_to(project).parts]
    assert 0 < sum(len(path.read_text(encoding="utf-8").splitlines()) for path in modules) < MOST_LINES


@pytest.mark.slow
@every_template
def test_it_passes_a_strict_type_check(project, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("MYPYPATH", os.fspath(Path(engine.__file__).parent.parent))
    monkeypatch.setenv("MYPY_CACHE_DIR", os.fspath(tmp_path_factory.getbasetemp() / "mypy"))
    assert "Success" in python("-m", "mypy", "--strict", "--follow-imports=silent", "game.py", cwd=project)


@pytest.mark.slow
@every_template
def test_random_input_raises_nothing(project):
    soak = "-m", "tools.soak", "input", "--game", os.fspath(project), "--minutes", "0.5", "--driver", "null"
    assert "1,800 steps" in python(*soak, cwd=Path(engine.__file__).parent.parent)
