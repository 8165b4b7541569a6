"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from engine import cResourceMgr
from engine.runtime.owner import FREE_ORDER

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def run_blocks(page, **names):
    blocks = python_blocks(page)
    assert blocks, f"{page} has no example"
    names["__name__"] = __name__
    for number, block in enumerate(blocks, 1):
        exec(compile(block, f"{page}, block {number}", "exec"), names)


@pytest.mark.parametrize("manager", FREE_ORDER[:-1])
def test_each_manager_s_examples_run(manager, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with cResourceMgr.instance(headless=True, driver="null", game="ashvale") as owner:
        run_blocks(ROOT / "docs" / "managers" / f"{manager}.md", owner=owner)
    assert owner.leaks == ()


def test_the_runtime_s_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(ROOT / "docs" / "runtime.md")


def test_the_example_tests_pass(pytester):
    blocks = [block for page in ("README.md", "docs/testing.md") for block in python_blocks(ROOT / page)]
    pytester.makepyfile(test_examples="\n".join(blocks))
    assert pytester.runpytest_subprocess("--update-goldens").ret == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_leads_to_every_page():
    linked = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in linked] == []
