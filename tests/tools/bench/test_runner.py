import json
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from click import ClickException
from click.testing import CliRunner

from tools.bench import __main__ as command
from tools.bench import report
from tools.bench.draws import check_pictures
from tools.bench.row import ROOT, BenchmarkError, Figure, Program, Row
from tools.bench.rows import headline_rows, other_rows
from tools.bench.runner import Result, Runs, turns

OURS, THEIRS, THIRD = (Figure(label, Program(label.lower())) for label in ("Ours", "Theirs", "Third"))
RACE = Row("race", "A race", OURS, THEIRS, 1 / 50)
LIMIT = Row("limit", "A limit", THIRD, None, 3, "%")


def printing(monkeypatch, **figures):
    """Have each program print its next figure, and fail when it has none."""

    def run(program):
        if not figures[program.module]:
            raise BenchmarkError(f"{program.module} broke")
        return {"median_ms": figures[program.module].pop(0)}

    monkeypatch.setattr(Program, "run", run)


def test_contenders_take_turns_and_a_shared_program_runs_once_a_round():
    order = turns({RACE: 3, Row("again", "", OURS, None, 1): 3, LIMIT: 1})
    assert [program.module for program in order] == ["ours", "theirs", "third", "theirs", "ours", "ours", "theirs"]


def test_a_figure_is_the_median_of_its_rounds_and_a_failure_costs_only_its_own_row(monkeypatch):
    printing(monkeypatch, ours=[9, 1, 2], theirs=[100, 120, 90], third=[])
    runs = Runs()
    for program in turns({LIMIT: 3, RACE: 3}):
        runs.run(program)
    assert runs.results([LIMIT, RACE]) == [Result(RACE, 2, 100)]
    assert list(runs.failures.values()) == ["third broke"]


def test_the_table_says_which_rows_hold():
    results = [Result(RACE, 2, 100), Result(RACE, 2.5, 100), Result(LIMIT, 3.1, None)]
    assert report.table(results).splitlines()[2:] == [
        "| A race | 2 ms | Theirs: 100 ms | 50 times faster | 50 times faster | yes |",
        "| A race | 2.5 ms | Theirs: 100 ms | 40 times faster | 50 times faster | **no** |",
        "| A limit | 3.1% |  |  | 3% | **no** |",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")
def test_figures_from_a_busy_machine_say_so():
    assert "busy (load 9000)" in report.method(Runs(loads=[0, 9000, 9001]))
    assert "busy" not in report.method(Runs(loads=[0, 1, 9001]))


def test_a_program_that_prints_no_figures_is_named_with_its_last_words():
    with pytest.raises(BenchmarkError, match=r"`GALLIUM_NOOP=1 python -m tools.bench.nothing` failed: .*No module"):
        Program("nothing", drawing=False).run()


def test_the_figures_of_a_program_that_fails_do_not_count(monkeypatch):
    done = subprocess.CompletedProcess([], 1, stdout='{"median_ms": 1}\n', stderr="Error: it drew nothing\n")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: done)
    with pytest.raises(BenchmarkError, match="failed: Error: it drew nothing"):
        OURS.program.run()
    done.returncode = 0
    assert OURS.program.run() == {"median_ms": 1}


@pytest.mark.parametrize(("bare", "ours", "fault"), [(b"\0", b"\0", "drew nothing"), (b"a", b"b", "effect did not")])
def test_the_draws_count_only_if_all_give_one_picture(bare, ours, fault):
    with pytest.raises(ClickException, match=fault):
        check_pictures({"moderngl": bare, "effect": ours})


def test_every_benchmark_has_a_row_and_every_row_a_name_of_its_own():
    rows = headline_rows(None) + other_rows()
    folder = ROOT / "tools" / "bench"
    files = [file for file in folder.rglob("*.py") if '__name__ == "__main__"' in file.read_text(encoding="utf-8")]
    modules = {".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__main__") for file in files}
    assert {row.ours.program.module for row in rows} == modules - {"__main__", "limits.load", "width.worker"}
    assert len({row.name for row in rows}) == len(rows)


def test_an_unknown_row_is_bad_usage():
    result = CliRunner().invoke(command.main, ["boxez"])
    assert (result.exit_code, "there is no row 'boxez'; the rows are headline, boxes-off" in result.output) == (2, True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not find_spec("matplotlib"), reason="needs Linux and the extra `bench`")
def test_the_command_writes_the_table_and_the_plot_and_renews_the_page(monkeypatch, tmp_path):
    page, plot = tmp_path / "page.md", tmp_path / "page.png"
    page.write_text(command._PAGE.read_text(encoding="utf-8"), encoding="utf-8")
    patches = {"headline_rows": lambda _: [RACE], "other_rows": lambda: [LIMIT], "_PAGE": page, "_PLOT": plot}
    for name, value in patches.items():
        monkeypatch.setattr(command, name, value)
    printing(monkeypatch, ours=[1], theirs=[70], third=[4])
    assert CliRunner().invoke(command.main, ["--rounds=1", f"--out={tmp_path}", "--docs"]).exit_code == 1
    assert re.findall(r"^\| (A .*?) \|", (tmp_path / "results.md").read_text(), re.MULTILINE) == ["A race", "A limit"]
    assert json.loads((tmp_path / "runs.json").read_text())["python -m tools.bench.theirs"] == [{"median_ms": 70}]
    assert re.findall(r"\| (\d+) times faster \| 50", page.read_text(encoding="utf-8")) == ["70"]
    assert plot.read_bytes() == (tmp_path / "results.png").read_bytes()
