"""The package as users get it: in a new environment, far from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from engine.cli.new import TEMPLATES
from tests import packs
from tests.manual import Window, blocks, follow
from tests.outside import program, virtual_display
from tests.processes import ROOT, run

USER_TESTS = """
def test_the_hero_walks(play):
    run = play("field", seed=1)
    run.press("move_up", steps=30)
    assert run.current.hero.figure.state == "run"

def test_the_picture(play, golden):
    golden.check("field", play("field", seed=1, steps=10, size=(160, 90)).frame())
"""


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


def install(package, tmp_path):
    """Return a new environment's folder of programs."""
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "venv", programs.parent, cwd=tmp_path)
    run(programs / "pip", "install", package, cwd=tmp_path)
    return programs


@pytest.fixture(autouse=True)
def _nothing_of_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.mark.slow
def test_ashvale_plays_and_is_tested_from_a_git_install(repository, tmp_path):
    programs, home = install(f"git+{repository.as_uri()}", tmp_path), tmp_path / "home"
    home.mkdir()
    run(programs / "pip", "install", "pytest-xdist", cwd=home)
    shutil.move(repository, tmp_path / "gone")

    flags = "--headless --scene field --seed 1 --frames 5 --screenshot s.png --report r.json"
    run(programs / "emberframe", "play", *flags.split(), cwd=home)
    assert json.loads((home / "r.json").read_text())["draw_calls"] > 5

    (home / "test_mine.py").write_text(USER_TESTS)
    run(programs / "pytest", "--update-goldens", cwd=home)
    run(programs / "pytest", "-n", "2", cwd=home)


def share_of(picture, color):
    """How much of a picture has the gems' colour, before or after the edit."""
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    return np.mean({"cyan": (green > red + 40) & (blue > 230), "magenta": (red > green + 60) & (blue > 230)}[color])


def edit_python_while_it_plays(template, emberframe, folder, display):
    run(emberframe, "new", template, "--template", template, cwd=folder)
    source, proof = folder / template / "game.py", folder / template / "edited"
    with Window([emberframe, "play", ".", "--dev"], source.parent, os.environ | {"DISPLAY": display}) as window:
        window.wait_for(lambda picture: len(np.unique(picture[::4, ::4])) > 50)
        source.write_text(
            re.sub(r"(    def draw\(.*\n)", r"\1        open('edited', 'w').close()\n", source.read_text("utf-8")),
            "utf-8",
        )
        window.wait_for(lambda picture: proof.exists())


@pytest.mark.slow
def test_from_a_wheel_to_a_packed_game_by_the_manual(repository, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=tmp_path)
    programs = install(*tmp_path.glob("*.whl"), tmp_path)
    shutil.rmtree(repository)
    edited = []

    def edit_the_shader(window):
        window.wait_for(lambda picture: share_of(picture, "cyan") > 0.0005)
        before = share_of(window.picture(), "magenta")
        shader = window.folder / "assets" / "shaders" / "gem.fx"
        shader.write_text(shader.read_text().replace("float3(0.1, 0.9, 1.4)", "float3(20, -20, 20)"))
        edited.append(window.wait_for(lambda picture: share_of(picture, "magenta") > before + 0.0005))

    with virtual_display() as display:
        road = blocks(ROOT / "docs" / "starters.md") + blocks(ROOT / "docs" / "shipping.md")
        follow(road, tmp_path / "home", display, programs, on_window=edit_the_shader)
        assert len(edited) == 1
        for template in TEMPLATES:
            edit_python_while_it_plays(template, programs / "emberframe", tmp_path, display)

        # The friend has the archive, and no Python, engine or sources.
        (archive,) = tmp_path.glob("home/my_game/dist/*.tar.gz")
        shutil.unpack_archive(archive, tmp_path / "friend")
        for folder in (tmp_path / "home", programs.parent):
            shutil.rmtree(folder)
        bare = {"HOME": str(tmp_path), "PATH": "", "DISPLAY": display, "SDL_AUDIODRIVER": "dummy"}
        packed = tmp_path / "friend" / "My_Game" / "My_Game"
        packs.check_first_launch_compiles_nothing(packed, bare)
        for flags in ([], ["--driver", "soft"], ["--dev"]):
            with Window([packed, "--seed", "0", *flags], tmp_path, bare) as window:
                window.wait_for(lambda picture: share_of(picture, "magenta") > 0.0005)
        packs.play(packed, bare, "--size", "64x64")
        packs.check_licenses(packed.parent)
        assert packs.size_of(packed.parent) - packs.size_of(packed.parent / "_internal/llvmlite") < 160e6
        packs.check_lgpl_libraries_can_be_replaced(packed, bare)
        packs.check_a_failure_shows_a_box(packed, bare)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "machine", "words"),
    [("macosx-13.0-universal2", "x86_64", "an Intel Mac"), ("win-arm64", "ARM64", "x64")],
)
def test_an_install_stops_at_once_on_a_system_with_no_wheels(tmp_path, system, machine, words):
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path, "hatchling")
    script = f"""
import platform, sysconfig, hatchling.build
sysconfig.get_platform, platform.machine = lambda: {system!r}, lambda: {machine!r}
hatchling.build.build_wheel({str(tmp_path)!r})"""
    variables = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=variables, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Emberframe cannot be installed on")
    assert words in done.stderr


@pytest.mark.slow
def test_the_readme_s_commands_work_in_a_fresh_clone(repository):
    clone_commands = next(block for block in blocks(ROOT / "README.md") if block.language == "console")
    play, test = (line.split() for line in clone_commands.text.splitlines())
    run("env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", sys.executable, *play[1:], cwd=repository)
    assert (repository / "screenshots" / "field.png").stat().st_size > 100_000
    run(sys.executable, *test[1:], "tests/base", cwd=repository)
