from __future__ import annotations

import json
import math
import os
from dataclasses import asdict, dataclass
from enum import Enum
from typing import Annotated, Literal

import pytest

from engine import Game, cResourceMgr
from engine.base.errors import ContentError
from engine.content.memo import memoizing
from engine.content.search_path import SearchPath, Source
from engine.content.strings import read_strings
from engine.content.tables import AssetName, Catalog, Range, RowOf, plain_rows
from engine.content.tables.schema import Schema


class Temper(Enum):
    CALM = 1
    HOT_HEADED = 2


@dataclass(frozen=True)
class Mob:
    id: str
    name: str
    max_hp: Annotated[int, Range(1, 9999)]
    speed: Annotated[float, Range(0)]
    flies: bool = False


@dataclass(frozen=True)
class Item:
    id: str
    dropped_by: Annotated[str, RowOf("mobs")] | None
    model: Annotated[str | None, AssetName(".glb")] = None
    made_from: tuple[Annotated[str, RowOf("items")], ...] = ()
    slot: Literal["hand", "head"] = "hand"
    temper: Temper = Temper.CALM
    tint: Annotated[tuple[float, float, float], Range(0, 1)] = (1, 1, 1)


@dataclass(frozen=True)
class Level:
    level: int
    least: float
    most: float = math.inf

    def __post_init__(self):
        if self.least > self.most:
            raise ValueError("least is above most; swap them")


@dataclass(frozen=True)
class Shop:
    id: str
    markup: float
    prices: tuple[float, ...]
    stars: Literal[1, 2, 3] = 1


CLEAN = "id,name,max_hp,speed,flies\nwolf,Grey wolf,1200,4.5,false\nbat,Bat,8,1.25,true\n"
ROWS = [Mob("wolf", "Grey wolf", 1200, 4.5, False), Mob("bat", "Bat", 8, 1.25, True)]
SEMICOLONS = CLEAN.replace(",", ";")


@pytest.fixture
def read(tmp_path):
    root = tmp_path / "assets"
    (root / "data").mkdir(parents=True)
    (root / "data/mobs.csv").write_text(CLEAN)
    (root / "sword.glb").touch()
    catalog = Catalog(SearchPath([root]), {"mobs": Mob, "items": Item, "levels": Level, "shops": Shop})

    def read(text, name="mobs.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return catalog.reader(name)(Source(tmp_path / name))

    return read


@pytest.fixture
def problems(read):
    def problems(*arguments):
        with pytest.raises(ContentError) as caught:
            read(*arguments)
        return list(caught.value.problems)

    return problems


FORMS = {
    "clean": CLEAN,
    "semicolons and points": SEMICOLONS,
    "semicolons and commas": SEMICOLONS.replace(".", ","),
    "thousands, German": SEMICOLONS.replace(".", ",").replace("1200", "1.200").replace("1,25", "1,250"),
    "thousands, French": SEMICOLONS.replace(".", ",").replace("1200", "1\u202f200"),
    "thousands, Swiss": SEMICOLONS.replace("1200", "1'200").replace("1.25", "1.250"),
    "thousands, English": CLEAN.replace("1200", '"1,200.00"'),
    "quoted decimal commas": CLEAN.replace("4.5", '"4,5"').replace("1.25", '"1,25"'),
    "exponents and percent": CLEAN.replace("1200", "1.2E+03").replace("1.25", "125%"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "unusual sep": "sep=~\n" + CLEAN.replace(",", "~"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": 'Mobs, by name, for "Act 1";;;;\nname\n;;;;\n' + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "comments": CLEAN.replace("bat,", "# old,Old,1,1,no\nbat,"),
    "repeated header": CLEAN.replace("bat,", "id,name,max_hp,speed,flies\nbat,"),
    "column order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "headings": CLEAN.replace("id,name,max_hp", " ID , Name\u00a0,Max HP"),
    "all quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "TRUE": CLEAN.replace("true", "TRUE").replace("false", "FALSE"),
    "yes": CLEAN.replace("true", "yes").replace("false", "No"),
    "1": CLEAN.replace("true", "1").replace("false", "0"),
    "1.0": CLEAN.replace("true", "1.0").replace("false", "0.0"),
    "WAHR": CLEAN.replace("true", "WAHR").replace("false", "FALSCH"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(read, form, caplog):
    assert list(read(FORMS[form])) == ROWS
    assert not caplog.records


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_needs_no_declaration(read, encoding):
    assert read(CLEAN.replace("Bat", "늑대"), encoding=encoding)["bat"].name == "늑대"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Стальной меч", "cp1251"), ("Żelazny łuk", "cp1250"), ("铁剑", "gbk"), ("똠방", "cp949"), ("Größe", "cp1252")],
)
def test_a_code_page_is_declared_and_never_guessed(tmp_path, name, encoding):
    def read(saved_as, suffix=".csv", text=CLEAN, **declared):
        (path := tmp_path / f"mobs{suffix}").write_bytes(text.replace("Bat", name).encode(saved_as))
        with cResourceMgr.instance(
            game=Game("Den", assets=[tmp_path], **declared), headless=True, driver="null"
        ) as owner:
            try:
                return owner.data.table("../mobs", Mob).value["bat"].name
            finally:
                path.unlink()

    with pytest.raises(ContentError, match=r"mobs\.csv: line 3: .*\.xlsx.*UTF-8.*text_encoding"):
        read(encoding)
    for saved_as in encoding, "utf-8", "utf-8-sig":
        assert read(saved_as, text_encoding=encoding) == name
        assert read(saved_as, ".toml", 'bat = {name = "Bat", max_hp = 1, speed = 1}', text_encoding=encoding) == name


def test_the_declared_code_page_holds_for_strings_and_a_games_own_files(tmp_path):
    (path := tmp_path / "text/en.toml").parent.mkdir()
    path.write_bytes('wolf = "늑대"'.encode("cp949"))
    game = Game("Den", assets=[tmp_path], text_encoding="cp949")
    with cResourceMgr.instance(game=game, headless=True, driver="null") as owner:
        assert owner.data.load("text/en.toml", read_strings).value.forms == {"wolf": {"other": "늑대"}}
        assert owner.data.load(path, Source.read_text).value == 'wolf = "늑대"'


@pytest.mark.parametrize("encoding", ["korean949", "base64", None])
def test_an_unknown_encoding_is_refused_at_once(encoding):
    with pytest.raises(ValueError, match="text_encoding cannot be"):
        Game("Den", text_encoding=encoding)


def test_a_row_of_totals_is_no_row(read, caplog):
    assert (list(read(CLEAN + "Total,,1208,5.75,\n")), caplog.messages) == (ROWS, [])


def test_quoted_cells_hold_delimiters_quotes_and_lines(read):
    assert read(CLEAN.replace("Bat", '"a, ""b"";\r\nc"'))["bat"].name == 'a, "b";\nc'


KEYED = {row.id: {name: value for name, value in asdict(row).items() if name != "id"} for row in ROWS}
TOML_ROW = '{}\nname = "{}"\nmax_hp = {}\nspeed = {}\nflies = {}\n'
TOML = TOML_ROW.format("WOLF", "Grey wolf", 1200, 4.5, "false") + TOML_ROW.format("BAT", "Bat", 8, 1.25, "true")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mobs.json", json.dumps([asdict(row) for row in ROWS])),
        ("mobs.json", json.dumps({"$schema": "mobs.schema.json", "rows": [asdict(row) for row in ROWS]})),
        ("Mobs.JSON", json.dumps(KEYED)),
        ("mobs.toml", TOML.replace("WOLF", "[wolf]").replace("BAT", "[bat]")),
        ("mobs.toml", TOML.replace("WOLF", "[mobs.wolf]").replace("BAT", "[mobs.bat]")),
        ("mobs.toml", TOML.replace("WOLF", '[[mobs]]\nid = "wolf"').replace("BAT", '[[mobs]]\nid = "bat"')),
    ],
)
def test_json_and_toml(read, name, text):
    assert list(read(text, name)) == ROWS


def test_a_table_gives_rows_by_id_and_columns(read):
    table = read(CLEAN)
    assert (table.ids, len(table), "bat" in table, table.get("cat")) == (("wolf", "bat"), 2, True, None)
    assert table.column("speed").tolist() == [4.5, 1.25]
    with pytest.raises(KeyError, match="mobs has no row 'wolv'; did you mean 'wolf'"):
        table["wolv"]


def test_all_errors_come_at_once_with_row_and_column(problems):
    assert problems("Title\n" + CLEAN + "\nrat,,1.5,fast,perhaps\nbat,Bat,0,nan,\n") == [
        "row 6, column 'name': expected text, found nothing",
        "row 6, column 'max_hp': expected a whole number from 1 to 9999, found '1.5'",
        "row 6, column 'speed': expected a number of 0 or more, found 'fast'",
        "row 6, column 'flies': expected true or false, found 'perhaps'",
        "row 7, column 'max_hp': expected a whole number from 1 to 9999, found '0'",
        "row 7, column 'speed': expected a number of 0 or more, found 'nan'",
        "row 7, column 'id': 'bat' is already in row 4; rename one",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;name;max_hp;speed\na;A;1;1.250\n", "row 2, column 'speed': '1.250' could mean 1.25 or 1250"),
        ('id,name,max_hp,speed\na,A,1,"1,250"\n', "'1,250' could mean 1.25 or 1250"),
        ("id,name,max_hp,speed\na,A,1,4,5\n", "row 2: '5' stands beyond the last column, 'speed'; put quotes"),
        ('id,max_hp,speed,name\na,1,1,"A\nb,1,1,B\n', "row 2: a quote is not closed"),
        ('id,max_hp,speed,name\na,1,1,"A\nb,1,1,"B"\n', "row 2: a quote is not closed"),
        ("id,name,speed\na,A,1\nb,B,1\n", "row 1: the column 'max_hp' is missing"),
        ("id,name,max_hp,speed,Speed\na,A,1,1,2\n", "row 1: there are two columns 'speed'"),
        (CLEAN.replace("flies", "fliess"), "row 1: the column 'fliess' is unknown; did you mean 'flies'?"),
        (CLEAN.replace("speed", "sped"), "did you mean 'speed'?"),
        ("wolf,Wolf,1,1\n", "has no header; begin it with a row that names the columns: id, name"),
        (CLEAN.replace("4.5", "04. Mai"), "took the number for a date"),
        (CLEAN.replace("4.5", "=B2*2"), "not the formula"),
        (CLEAN.replace("4.5", "1e999"), "expected a number"),
        (CLEAN.replace("Bat", "B\ufffdt"), "holds a damaged character"),
        ("\n", "is empty"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_one_fault_gets_one_message(problems, text, message):
    [problem] = problems(text)
    assert message in problem


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("levels.json", '{"1": {"least": 1}, "1": {"least": 2}}', "the key '1' stands twice"),
        ("levels.json", '[{"level": 1, "least": true}]', "row 1, column 'least': expected a number, found True"),
        ("levels.json", '[{"level": 1, "least": NaN}]', "expected a number, found nan"),
        ("levels.json", '[{"level": 1, "least": 1%s}]' % ("0" * 400), "expected a number"),
        ("levels.json", '[{"level": 1}]', "column 'least': expected a number, found nothing"),
        ("levels.json", '[{"level": 1, "least": 1, "mostt": 2}]', "did you mean 'most'?"),
        ("levels.json", "[1]", "row 1: expected a row of named values"),
        ("levels.json", "[\n{,}]", "line 2, column 2"),
        ("levels.json", '[{"level": 1} ,\n]', "no comma before a closing bracket"),
        ("levels.json", "// levels\n[]", "line 1, column 1: JSON allows no comments"),
        ("levels.json", "[{“level”: 1}]", "only plain double quotes"),
        ("levels.json", "[\u00a0]", "expecting value at '\\xa0'"),
        ("levels.json", "[{}\n", "ends too soon"),
        ("levels.toml", "[1]\nleast =\n", "line 2"),
        ("levels.toml", "[1]\nleast = 5\nmost = 2\n", "row '1': least is above most; swap them"),
        ("level.csv", "", "no schema for a table named 'level'; did you mean 'levels'?"),
    ],
)
def test_faults_in_other_formats(problems, name, text, message):
    [problem] = problems(text, name)
    assert message in problem


def test_an_unknown_column_only_warns(read, caplog):
    assert read(CLEAN.replace("flies", "notes"))["bat"].flies is False
    assert "the column 'notes' is unknown, and is ignored" in caplog.text


def test_a_total_that_is_no_sum_is_a_row_and_warns_until_it_is_commented_out(read, caplog):
    assert len(read(CLEAN + "Total,Total,9,9,\n")) == 3
    assert "row 4: 'Total' is not the sum of the rows, and is read as one" in caplog.text
    assert list(read(CLEAN + "# Total,Total,9,9,\n")) == ROWS


def test_a_number_among_choices_may_have_a_point(read):
    assert read("id,markup,prices,stars\ninn,1,1,2.0\n", "shops.csv")["inn"].stars == 2


def test_an_empty_id_is_not_offered_as_a_choice(problems):
    assert problems("id,dropped_by,made_from\n,wolf,\nhelm,,ore\n", "items.csv")[-1].endswith("choose from helm")


def test_a_short_row_is_never_filled_with_defaults(problems):
    [problem] = problems(CLEAN.replace(",false", ""))
    assert problem.startswith("row 2: has 4 cells under 5 headings; write one ','")


def test_a_wrong_split_that_may_have_changed_a_number_is_an_error(problems):
    [problem] = problems("id;name;max_hp;speed,\nwolf;Wolf;9;4,5\n")
    assert "row 2: a spreadsheet has split its lines at ',' by mistake, and may have dropped zeros" in problem


@pytest.mark.parametrize(
    "text",
    [
        "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("\n", ";;\n"),
        SEMICOLONS.replace(".", ",").replace("flies", "flies,"),
    ],
    ids=["quoted", "padded", "split at its decimal commas"],
)
def test_a_file_that_was_opened_with_the_wrong_delimiter_and_saved_again(read, caplog, text):
    assert list(read(text)) == ROWS
    assert "by mistake" in caplog.text


def test_a_row_that_is_longer_than_the_others_is_an_error(read, problems, caplog):
    assert list(read(CLEAN.replace("e\n", "e,\n"))) == ROWS
    assert not caplog.text
    assert "row 2: has 6 cells under 5 headings" in problems(CLEAN.replace("4.5,false", "4,1,"))[0]


@pytest.mark.parametrize("value", ["#REF!", "#N/A", "#DIV/0!", "#NAME?", "#WERT!", "Err:502"])
def test_a_failed_formula_is_neither_a_comment_nor_text(problems, value):
    found = problems(CLEAN.replace("bat,Bat", f"{value},{value}"))
    assert [problem.partition(":")[0] for problem in found] == ["row 3, column 'id'", "row 3, column 'name'"]
    assert "mend the formula" in found[0]


def test_a_heading_with_a_unit_is_not_passed_over(problems):
    assert "did you mean 'flies'?" in problems(CLEAN.replace("flies", "Flies (yes/no)"))[0]


def test_unicodes_own_line_ends(read):
    assert list(read(CLEAN.replace("\n", "\u2028"))) == ROWS


def test_choices_lists_and_references(read):
    items = read(
        "id;dropped by;model;made from;slot;temper;tint\n"
        "sword;wolf;sword.glb;ore | coal;HEAD;Hot headed;1 0,5 0\n"
        "ore;;;;;;\n"
        "coal;bat;;ore, coal;;;0, 0, 1\n",
        "items.csv",
    )
    assert list(items) == [
        Item("sword", "wolf", "sword.glb", ("ore", "coal"), "head", Temper.HOT_HEADED, (1, 0.5, 0)),
        Item("ore", None),
        Item("coal", "bat", made_from=("ore", "coal"), tint=(0, 0, 1)),
    ]


@pytest.mark.parametrize("cell", ["100,200", "100,200,300", "1,5"])
def test_numbers_with_only_commas_between_them_are_not_taken_for_one(problems, cell):
    [problem] = problems(f'id,markup,prices\ninn,1.5,"{cell}"\n', "shops.csv")
    assert f"'{cell}' could be one number or several" in problem


@pytest.mark.parametrize(
    ("markup", "cell", "prices"),
    [("1,5", "2,5", (2.5,)), ("1.5", "100, 200", (100, 200)), ("1.5", "1,000|2,000", (1000, 2000))],
)
def test_commas_in_a_list_of_numbers_that_leave_no_doubt(read, markup, cell, prices):
    assert read(f"id;markup;prices\ninn;{markup};{cell}\n", "shops.csv")["inn"].prices == prices


def test_bad_choices_lists_and_references(problems):
    found = problems(
        "id,dropped_by,model,made_from,slot,tint\na,wolv,swor.glb,a|z,hed,1 1\nb,,a.png,,,1 1 2\nc,,../sword.glb,,,\n",
        "items.csv",
    )
    expected = [
        "column 'dropped_by': expected an id from the table mobs, found 'wolv'; did you mean 'wolf'?",
        "did you mean 'sword.glb'?",
        "column 'made_from': expected an id from the table items, found 'z'",
        "column 'slot': expected one of hand, head, found 'hed'; did you mean 'head'?",
        "column 'tint': expected 3 values with | between them, found 2",
        "column 'model': expected the name of a .glb file, found 'a.png'",
        "column 'tint': expected a number from 0 to 1, found '2'",
        "lies outside the asset folders",
    ]
    assert [part for part, problem in zip(expected, found, strict=True) if part not in problem] == []


def test_a_missing_table_is_reported_once(problems, tmp_path):
    (tmp_path / "assets/data/mobs.csv").unlink()
    [problem] = problems("id,dropped_by\na,wolf\nb,bat\n", "items.csv")
    assert "refers to the table mobs, which cannot be read" in problem


def test_endless_errors_are_cut_short(problems):
    assert problems("level,least\n" + "x,1\n" * 5000, "levels.csv")[-1].startswith("stopped after 1,000 errors")


def test_a_schema_with_an_impossible_column_is_the_programmers_error(tmp_path):
    @dataclass
    class Bad:
        id: str
        extra: dict[str, int]

    (tmp_path / "bad.csv").write_text("id\n")
    with pytest.raises(TypeError, match=r"Bad\.extra: a column cannot be"):
        Catalog(SearchPath([]), {"bad": Bad}).reader("bad.csv")(Source(tmp_path / "bad.csv"))


def test_plain_rows_hold_nothing_that_json_cannot(read):
    assert plain_rows(read("level,least\n1,2", "levels.csv"), Level) == [{"level": 1, "least": 2, "most": None}]


def test_a_full_header_ends_the_search_for_one(read, monkeypatch):
    asked, column = set(), Schema.column
    monkeypatch.setattr(Schema, "column", lambda schema, heading: asked.add(heading) or column(schema, heading))
    assert list(read(CLEAN)) == ROWS
    assert asked == {"id", "name", "max_hp", "speed", "flies"}


def test_a_remembered_sheet_is_read_once_and_checked_each_time(tmp_path, monkeypatch, caplog):
    path, model = tmp_path / "items.csv", tmp_path / "sword.glb"
    path.write_text("id,dropped_by,model,notes\nsword,,sword.glb,sharp\n")
    os.utime(path, (10**9, 10**9))
    reads, read_bytes = [], Source.read
    monkeypatch.setattr(Source, "read", lambda source, limit: reads.append(source.path) or read_bytes(source, limit))
    reader = Catalog(SearchPath([tmp_path]), {"items": Item}).reader(path)
    with memoizing():
        for _ in range(2):
            model.touch()
            assert list(reader(Source(path))) == [Item("sword", None, "sword.glb")]
            model.unlink()
            with pytest.raises(ContentError, match="no such asset"):
                reader(Source(path))
    assert reads == [path]
    assert caplog.text.count("'notes' is unknown") == 4
