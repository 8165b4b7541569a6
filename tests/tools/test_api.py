"""docs/api/ is the list of public names, with their signatures. It is kept for ever, so a change must be seen."""

import re
from dataclasses import KW_ONLY, field, make_dataclass

import click
import pytest
from click.testing import CliRunner

from engine import cResourceMgr
from engine.runtime.owner import FREE_ORDER
from tools.api import __main__ as command
from tools.api.flags import usage
from tools.api.pages import pages, signatures
from tools.api.stubs import stub
from tools.api.surface import exported, internal_names, look_up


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


def test_an_override_is_listed_only_if_it_takes_other_parameters():
    character = "\n".join(stub("Character", exported("engine")["Character"]))
    assert "def play(state" in character
    assert "def stop(" not in character


def test_the_reference_misses_nothing_that_a_living_manager_shows(reference):
    listed = set().union(*map(signatures, reference.values()))
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        for thing in (owner, owner.draw, *(getattr(owner, name) for name in FREE_ORDER)):
            kind = type(thing).__name__
            heads = tuple(f"class {base.__name__}{mark}" for base in type(thing).__mro__ for mark in ":(")
            lines = " ".join(line for line in listed if line.startswith(heads))
            known = {*re.findall(r"(\w+)[(:]", lines), *internal_names(look_up(f"{type(thing).__module__}.{kind}"))}
            assert {name for name in dir(thing) if name[0] != "_"} - known == set(), kind


def breaks(before, after):
    old, new = (signatures("\n".join(["```text", *lines, "```"])) for lines in (before, after))
    return bool(old - new)


LEVEL, TERRAIN = ("level", float), ("terrain", object, None)
REST = ("_", KW_ONLY), ("area", object, None)


@pytest.mark.parametrize(
    ("fields", "is_break"),
    [
        ([LEVEL, TERRAIN, *REST, ("foam", float, 1.0)], False),
        ([LEVEL, TERRAIN, *REST, ("foam", float, field())], True),
        ([LEVEL, ("foam", float, 1.0), TERRAIN, *REST], True),
        ([LEVEL, *REST, TERRAIN], True),
    ],
)
def test_a_field_that_would_break_a_call_is_seen(monkeypatch, fields, is_break):
    water = exported("engine")["Water"]
    before = list(stub("Water", water))
    monkeypatch.setattr(water.path, make_dataclass("Water", fields))
    assert breaks(before, stub("Water", water)) == is_break


@pytest.mark.parametrize(
    ("flags", "is_break"),
    [
        ([click.Option(["--seed"], default=0, help="Reworded."), click.Option(["--new"])], False),
        ([click.Option(["--seed"], default=0), click.Option(["--new"], required=True)], True),
        ([click.Option(["--seed"], default=0), click.Argument(["file"])], True),
        ([click.Option(["--seed"], default=1)], True),
        ([click.Option(["--seeds"], default=0)], True),
    ],
)
def test_a_flag_that_would_break_a_command_line_is_seen(flags, is_break):
    before = usage("play", click.Command("play", params=[click.Option(["--seed"], default=0)]))
    assert breaks(before, usage("play", click.Command("play", params=flags))) == is_break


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
