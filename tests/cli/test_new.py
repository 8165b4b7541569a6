import json
import os
import tomllib
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest

import engine
from engine.cli import main
from tests.processes import python


def test_a_new_game_has_its_hidden_files(project):
    assert {".gitignore", ".github", "pyproject.toml"} <= {path.name for path in project.iterdir()}


def test_an_unknown_template_is_answered_with_the_known_ones(tmp_path, capsys):
    assert main(["new", str(tmp_path), "--template", "common"]) == 2
    assert "island" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_type_checker_sees_through_the_owner(project, monkeypatch):
    monkeypatch.setenv("MYPYPATH", os.fspath(Path(engine.__file__).parent.parent))
    (project / "probe.py").write_text("from game import Island\nreveal_type(Island().owner.mob)\n")
    checked = python("-m", "mypy", "--strict", "--follow-imports=silent", "game.py", "probe.py", cwd=project)
    assert "MobMgr" in checked


@pytest.mark.parametrize(
    ("folder", "title", "name"),
    [("space_race-2", "Space Race 2", "space-race-2"), ("용사 $it's", "용사 It S", "it-s"), ("___", "Game", "game")],
)
def test_the_folder_names_the_game(tmp_path, folder, title, name):
    assert main(["new", str(tmp_path / folder)]) == 0
    assert f'"{title}"' in (tmp_path / folder / "game.py").read_text(encoding="utf-8")
    assert tomllib.loads((tmp_path / folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]["name"] == name


def test_nothing_is_written_if_one_file_is_in_the_way(tmp_path, capsys):
    (tmp_path / "game.py").write_text("mine")
    assert main(["new", str(tmp_path)]) == 1
    assert "already holds game.py" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("game.py", "mine")]


@pytest.mark.parametrize(
    ("origin", "requirement"),
    [
        (None, f"emberframe>={engine.__version__}"),
        ({"url": "file:///wheels/emberframe.whl"}, "emberframe @ file:///wheels/emberframe.whl"),
        (
            {"url": "https://example.invalid/e.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            "emberframe @ git+https://example.invalid/e.git@abc",
        ),
    ],
)
def test_the_project_takes_the_engine_from_where_this_one_came(tmp_path, monkeypatch, origin, requirement):
    installed = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda name: installed)
    main(["new", str(tmp_path)])
    assert tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"]["dependencies"] == [requirement]
