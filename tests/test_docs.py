"""The manual's examples run, and its links lead somewhere."""

import os
import re
import sys

import numpy as np
import pytest

from engine import cResourceMgr
from engine.runtime.owner import FREE_ORDER
from tests.manual import Window, blocks, follow, python_blocks
from tests.outside import virtual_display
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def run_blocks(page, **names):
    examples = python_blocks(page)
    assert examples, f"{page} has no example"
    names["__name__"] = __name__
    for number, block in enumerate(examples, 1):
        exec(compile(block, f"{page}, block {number}", "exec"), names)
    return names


@pytest.mark.parametrize("manager", FREE_ORDER[:-1])
def test_each_manager_s_examples_run(manager, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with cResourceMgr.instance(headless=True, driver="null", game="ashvale") as owner:
        run_blocks(ROOT / "docs" / "managers" / f"{manager}.md", owner=owner)
    assert owner.leaks == ()


@pytest.mark.parametrize("page", ["world", "physics", "shaders", "saves"])
def test_the_examples_that_need_no_game_run(page, tmp_path):
    with cResourceMgr.instance(headless=True, driver="null", user_dir=tmp_path) as owner:
        run_blocks(ROOT / "docs" / f"{page}.md", owner=owner)
        owner.frame()
    assert owner.leaks == ()


def test_the_animation_examples_run():
    with cResourceMgr.instance(headless=True, driver="null", game="ashvale") as owner:
        run_blocks(ROOT / "docs" / "animation.md", owner=owner)


def test_the_runtime_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(ROOT / "docs" / "runtime.md", __file__="game.py")


def test_the_track_that_is_made_in_code_is_seen_from_above(play):
    run = play(run_blocks(ROOT / "docs" / "models.md")["Track"](), size=(64, 64), driver="auto")
    run.owner.camera.fixed((0, 30, -1), (0, 0, 0))
    run.step()
    red, _, blue = run.frame()[..., :3].transpose(2, 0, 1).astype(int)
    assert 0.1 < np.mean(red > blue + 40) < 0.4


def test_the_compiler_s_example_pass_works():
    run_blocks(ROOT / "docs" / "compiler.md")


@pytest.mark.slow
def test_the_example_tests_pass(pytester):
    pytester.makepyfile(test_examples="\n".join(python_blocks(ROOT / "docs" / "testing.md")))
    assert pytester.runpytest_subprocess("--update-goldens").ret == 0


@pytest.mark.slow
def test_the_readme_can_be_followed(tmp_path):
    """Its first block is for a fresh clone, and test_install.py runs that."""
    _, *steps = blocks(ROOT / "README.md")
    with virtual_display() as display:
        follow(steps, tmp_path, display)
        with Window([sys.executable, "walk.py"], tmp_path, os.environ | {"DISPLAY": display}) as window:
            start = window.wait_for(lambda picture: len(np.unique(picture)) > 50).astype(int)
            window.xdotool("mousemove", 600, 300, "keydown", "d")
            below_the_sky = np.s_[250:]
            window.wait_for(lambda picture: np.mean(abs(picture - start)[below_the_sky] > 40) > 0.1)


@pytest.mark.slow
def test_the_readme_s_cube_jumps_when_it_is_clicked(tmp_path):
    (source,) = [block.text for block in blocks(ROOT / "README.md") if block.options.get("file") == "cube.py"]
    (tmp_path / "cube.py").write_text(source, encoding="utf-8")

    def orange(picture):
        return np.argwhere(picture[..., 0].astype(int) > picture[..., 2].astype(int) + 80)

    with (
        virtual_display() as display,
        Window([sys.executable, "cube.py"], tmp_path, os.environ | {"DISPLAY": display}) as window,
    ):
        start = orange(window.wait_for(lambda picture: len(orange(picture)) > 1000))
        y, x = start.mean(axis=0).astype(int)

        def has_jumped(picture):
            """A slow machine may show no frame of one jump, so it clicks again each time that it looks."""
            window.xdotool("mousemove", x, y, "click", 1)
            return orange(picture)[:, 0].min(initial=y) < start[:, 0].min() - 20

        window.wait_for(has_jumped)


@pytest.mark.parametrize(("name", "lines"), [("cube.py", 8), ("walk.py", 15)])
def test_the_first_programs_are_short(name, lines):
    (source,) = [block.text for block in blocks(ROOT / "README.md") if block.options.get("file") == name]
    assert len(source.splitlines()) <= lines


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    def leads_somewhere(name, anchor):
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not leads_somewhere(*link)] == []


def test_the_readme_leads_to_every_page():
    linked = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in linked] == []
