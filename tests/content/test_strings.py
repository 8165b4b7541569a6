import pytest

from engine import ContentError
from engine.base.unicode import plural_category
from engine.content.search_path import Source
from engine.content.strings import fill, read_strings


def read(folder, text, encoding="utf-8"):
    (folder / "ko.toml").write_text(text, encoding)
    return read_strings(Source(folder / "ko.toml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_reads_the_same_in_any_encoding(tmp_path, encoding):
    table = read(tmp_path, '[hud]\nkills = "늑대 {count}마리를 물리쳤습니다"\n', encoding)
    assert (table.language, table.forms) == ("ko", {"hud.kills": {"other": "늑대 {count}마리를 물리쳤습니다"}})


def test_every_bad_entry_is_reported(tmp_path):
    with pytest.raises(ContentError) as caught:
        read(tmp_path, 'a = 3\nb = "{oops"\nc = {one = "x"}\nd = "{x.__class__}"\ne = "{x:999999999}"\nok = "{{}}"')
    assert [problem[0] for problem in caught.value.problems] == list("abcde")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b = unquoted", "line 2.* in 'b = unquoted'"),
        ("b = “curly”", "line 2.*straight quotes"),
        ('b =\xa0"x"', "line 2.*plain spaces"),
        ('b = """open', "still open"),
    ],
)
def test_a_syntax_error_gives_its_place_and_remedy(tmp_path, line, message):
    with pytest.raises(ContentError, match=rf"ko\.toml: .*{message}"):
        read(tmp_path, f'a = "x"\n{line}')


def test_numbers_can_be_formatted_and_text_never_is():
    arguments = {"gold": 12345, "share": 0.256, "seconds": 7, "name": "{gold}"}
    assert fill("{gold:,} {share:.0%} {seconds:02} {name:02} {{x}}", arguments) == "12,345 26% 07 {gold} {x}"


@pytest.mark.parametrize(
    ("language", "categories"),
    [
        ("en", {0: "other", 1: "one", 1.5: "other", 21: "other"}),
        ("ko", {1: "other"}),
        ("pt-BR", {0: "one", 1: "one", 2: "other"}),
        ("ru", {1: "one", 3: "few", 5: "many", 11: "many", 12: "many", 21: "one", 22: "few"}),
        ("pl", {1: "one", 21: "many", 22: "few", 112: "many"}),
        ("lt", {1: "one", 2: "few", 10: "other", 11: "other", 21: "one", 1.5: "many"}),
        ("lv", {0: "zero", 11: "zero", 21: "one", 2: "other"}),
        ("sl", {101: "one", 102: "two", 3: "few", 5: "other"}),
        ("ga", {2: "two", 6: "few", 7: "many", 11: "other"}),
        ("cy", {0: "zero", 3: "few", 6: "many", 4: "other"}),
        ("fr", {0: "one", 1.5: "one", -1: "one", 1_000_000: "many"}),
        ("pt_PT", {0: "other", 1: "one"}),
        ("pirate", {1: "one", 2: "other", float("inf"): "other"}),
        ("ar", {0: "zero", 2: "two", 103: "few", 11: "many", 100: "other"}),
    ],
)
def test_plural_rules(language, categories):
    assert {count: plural_category(language, count) for count in categories} == categories
