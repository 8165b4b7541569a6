from dataclasses import dataclass
from typing import Annotated

import pytest

from engine import ContentError, Game, RowOf, cResourceMgr
from engine.cli.checker import Checker
from engine.content.search_path import SearchPath, Source
from engine.content.tables import Catalog
from tools.fuzz.workbooks import workbook, worksheet


@dataclass(frozen=True)
class Mob:
    id: str
    health: int
    speed: float = 1.0
    name: str = ""
    flies: bool = False
    leader: Annotated[str, RowOf("mobs")] | None = None


HEADER = ["ID", "Health", "speed", "name", "flies", "leader"]
CLEAN = [HEADER, ["wolf", 1200, 1.255, "Стальной 狼", False, 7], [7, 8, "2,5", 1.5, True]]
ROWS = [Mob("wolf", 1200, 1.255, "Стальной 狼", False, "7"), Mob("7", 8, 2.5, "1.5", True)]


@pytest.fixture
def read(tmp_path):
    def read(content, after=""):
        data = content if isinstance(content, bytes) else workbook({"Sheet1": worksheet(content, after)})
        (path := tmp_path / "mobs.xlsx").write_bytes(data)
        return list(Catalog(SearchPath([]), {"mobs": Mob}).reader(path)(Source(path)))

    return read


@pytest.mark.parametrize(
    "rows",
    [
        CLEAN,
        [["Mobs"], [], *CLEAN[:2], [], ["# a note", 5], HEADER, CLEAN[2], [""]],
        [[None, None, *row] for row in [[], *CLEAN]],
        [*CLEAN[:2], [7, b"><f>0.8*10</f><v>7.9999999999999991</v>", *CLEAN[2][2:], b' t="str"><f>""</f><v></v>']],
    ],
    ids=["clean", "title and comments", "margins", "formulas"],
)
def test_a_workbook_reads_as_its_csv_would(read, rows, caplog):
    assert (repr(read(rows)), caplog.messages) == (repr(ROWS), [])


def test_a_cell_that_is_merged_down_holds_for_each_row(read):
    rows = [HEADER, ["a", 1, 3], ["b", 2], ["c", 3]]
    assert [mob.speed for mob in read(rows, '<mergeCells><mergeCell ref="C2:C3"/></mergeCells>')] == [3, 3, 1]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (b' t="e"><f>A9</f><v>#REF!</v>', "found '#REF!'; mend the formula"),
        (b"><f>1+1</f><v></v>", "a formula with no result"),
        (b"><f>1+1</f>", "a formula with no result"),
        (b' s="1"><v>45000</v>', "took the number for a date"),
    ],
)
def test_a_cell_with_no_usable_value_is_never_the_default(read, cell, message):
    with pytest.raises(ContentError, match=f"row 3, column 'speed': .*{message}"):
        read([[], HEADER, ["wolf", 1, cell]])


def test_a_zero_that_waits_for_recalculation_is_no_value(read):
    sheets = {"a": worksheet([HEADER, ["wolf", b"><f>1-1</f><v>0</v>"]])}
    assert read(workbook(sheets)) == [Mob("wolf", 0)]
    with pytest.raises(ContentError, match="a formula with no result"):
        read(workbook(sheets, '<calcPr fullCalcOnLoad="1"/>'))


def test_which_sheet_is_the_table(read):
    clean, old, notes = worksheet(CLEAN), worksheet([HEADER[:2], ["old", 1]]), worksheet([["name"], ["Read me"]])
    assert read(workbook({"Notes": notes, ".Old": old, "New": clean, "Empty": worksheet([])})) == ROWS
    assert read(workbook({"Old": old, "MOBS": clean})) == ROWS
    with pytest.raises(ContentError, match="the sheets 'Old' and 'New' could each be the table; name the right one"):
        read(workbook({"Old": old, "New": clean}))
    with pytest.raises(ContentError, match="has no header"):
        read(workbook({"Empty": worksheet([])}))


@pytest.mark.parametrize("damage", [lambda data: data[:-30], lambda data: b"id,health\n", lambda data: b""])
def test_a_damaged_workbook_is_named(read, damage):
    with pytest.raises(ContentError, match=r"mobs\.xlsx: is not a readable workbook"):
        read(damage(workbook({"a": worksheet(CLEAN)})))


def test_a_game_loads_reloads_and_checks_a_workbook(tmp_path):
    (path := tmp_path / "data/mobs.xlsx").parent.mkdir()
    path.write_bytes(workbook({"a": worksheet(CLEAN)}))
    game = Game("Den", assets=[tmp_path], schemas={"mobs": Mob})
    with cResourceMgr.instance(game=game, headless=True, driver="null") as owner:
        table = owner.data.table("mobs")
        assert (list(table.value), path in owner.data.watched_files()) == (ROWS, True)
        path.write_bytes(workbook({"a": worksheet([HEADER, ["bear", 9]])}))
        owner.data.reload_files([path])
        assert list(table.value) == [Mob("bear", 9)]
    (tmp_path / "game.py").write_text(
        f"import engine\nfrom {__name__} import Mob\nGAME = engine.Game('Den', schemas={{'mobs': Mob}})"
    )
    assert Checker(str(tmp_path)).check(path).summary == "a table of 1 row"
