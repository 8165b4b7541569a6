"""docs/api/ is the list of public names, with their signatures. It is kept for ever, so a change must be seen."""

import re

import pytest
from click.testing import CliRunner

from engine import cResourceMgr
from engine.runtime.owner import FREE_ORDER
from tools.api import __main__ as command
from tools.api.boundary import INTERNAL
from tools.api.pages import pages, signatures


@pytest.fixture(scope="module")
def reference():
    return pages()


def test_no_public_signature_has_changed_or_gone(reference):
    for path, text in reference.items():
        assert signatures(path.read_text(encoding="utf-8")) - signatures(text) == set(), "programs rely on these"


def test_the_reference_is_up_to_date(reference):
    for path, text in reference.items():
        assert path.read_text(encoding="utf-8") == text, "run: python -m tools.api"


def test_every_public_attribute_shows_its_type(reference):
    assert re.findall(r"^    [a-z]\w*$", "\n".join(reference.values()), re.MULTILINE) == []


def test_the_reference_misses_nothing_that_a_living_manager_shows(reference):
    listed = set().union(*map(signatures, reference.values()))
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        for thing in (owner, owner.draw, *(getattr(owner, name) for name in FREE_ORDER)):
            kind = type(thing).__name__
            lines = " ".join(line for line in listed if line.startswith(f"class {kind}:"))
            known = {*re.findall(r"(\w+)[(:]", lines), *INTERNAL.get(kind, "").split()}
            assert {name for name in dir(thing) if name[0] != "_"} - known == set(), kind


def test_the_tool_adds_freely_and_drops_only_when_told(tmp_path, monkeypatch):
    def rewrite(members, *flags):
        monkeypatch.setattr(command, "pages", lambda: {tmp_path / "page.md": f"```pyi\nclass A:\n{members}```\n"})
        return CliRunner().invoke(command.main, flags)

    assert rewrite("    def f(x: int) -> None\n").exit_code == 0
    assert rewrite("    def f(x: int) -> None\n        # Reworded.\n    y: int\n").exit_code == 0
    refused = rewrite("    y: int\n")
    assert (refused.exit_code, "def f(x: int)" in refused.output) == (1, True)
    assert rewrite("    y: int\n", "--accept").exit_code == 0
    assert "def f" not in (tmp_path / "page.md").read_text()
