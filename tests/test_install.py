"""The package as users get it: in a new environment, far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.outside import program

ROOT = Path(__file__).parent.parent

USER_TESTS = """
def test_the_hero_walks(play):
    run = play("field", seed=1)
    run.press("move_up", steps=30)
    assert run.current.hero.figure.state == "run"

def test_the_picture(play, golden):
    golden.check("field", play("field", seed=1, steps=10, size=(160, 90)).frame())
"""


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture
def repository(tmp_path):
    """A repository of the files as they are now, committed or not."""
    git, copy = program("git"), tmp_path / "source"
    listed = subprocess.run([git, "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, capture_output=True, text=True)
    if listed.returncode:
        pytest.skip("this is not a git checkout")
    for name in filter(lambda name: (ROOT / name).is_file(), listed.stdout.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        run(git, *command, cwd=copy)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_the_installed_package_plays_and_tests(repository, tmp_path, form):
    home = tmp_path / "home"
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    home.mkdir()
    run(sys.executable, "-m", "venv", programs.parent, cwd=home)
    package = f"git+{repository.as_uri()}"
    if form == "wheel":
        run(programs / "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    run(programs / "pip", "install", "--no-compile", package, "pytest-xdist", cwd=home)
    shutil.move(repository, tmp_path / "gone")

    flags = "--headless --scene field --seed 1 --frames 5 --screenshot s.png --report r.json"
    run(programs / "emberframe", "play", *flags.split(), cwd=home)
    assert json.loads((home / "r.json").read_text())["draw_calls"] > 5

    (home / "test_mine.py").write_text(USER_TESTS)
    run(programs / "pytest", "--update-goldens", cwd=home)
    run(programs / "pytest", "-n", "2", cwd=home)
