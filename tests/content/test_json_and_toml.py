"""The counting that comes before parsing must see a file as the parser does."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base.errors import ContentError
from engine.base.limits import NESTING
from engine.content.dotted_toml import parse_toml
from engine.content.json_text import parse_json

PATH = Path("a")
SIGNS = "[{.a" * NESTING.most
AWKWARD = st.text('[]{},:."\\\n😀u', max_size=8)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(AWKWARD, AWKWARD)
def test_only_the_brackets_outside_strings_nest(key, value):
    def nested(depth):
        return f"{{{json.dumps(key)}: [{json.dumps(value)}, {'[' * (depth - 2)}{']' * (depth - 2)}]}}"

    assert parse_json(nested(NESTING.most), PATH)[key][0] == value
    with pytest.raises(ContentError, match="129 levels of nesting"):
        parse_json(nested(NESTING.most + 1), PATH)


@pytest.mark.parametrize("text", [r"\ud83d", r"\uDE00", r"\ude00\ud83d", r"\ud83d\\\ude00", r"\ud83d\ude00\ude00"])
def test_half_a_character_is_refused(text):
    with pytest.raises(ContentError, match=r"line 2: \\u.... is only half of a character"):
        parse_json(f'[\n"{text}"]', PATH)


def test_what_only_looks_like_half_a_character():
    assert parse_json(r'["\ud83d\ude00", "C:\\ud800"]', PATH) == ["😀", "C:\\ud800"]


@pytest.mark.parametrize(
    "value",
    [f'"\\"{SIGNS}"', f"'{SIGNS}\\'", f'"""\n""{SIGNS}\\\n""""', f"'''\n''{SIGNS}''''", f"1 # {SIGNS}"],
    ids=range(5),
)
def test_toml_s_strings_and_comments_do_not_nest(value):
    assert parse_toml(f"a = {value}\nb = 1", PATH)["b"] == 1
    with pytest.raises(ContentError, match="levels of nesting"):
        parse_toml(f"a = {value}\nb = {'[' * 5000}", PATH)


def test_toml_s_headings_keys_and_brackets_nest_together():
    with pytest.raises(ContentError, match="levels of nesting"):
        parse_toml(f"[{'a.' * 50}a]\n{'b.' * 50}b = {'[' * 50}{']' * 50}", PATH)


def test_a_number_too_long_to_print_is_refused():
    assert parse_toml(f"a = [0x{'f' * 256}]", PATH) == {"a": [2**1024 - 1]}
    with pytest.raises(ContentError, match="hundreds of digits"):
        parse_toml(f"a = [0x{'f' * 9000}]", PATH)
