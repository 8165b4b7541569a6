"""Runs the project's benchmarks, and writes a table and a plot: `python -m tools.bench`. Linux only."""

import json
import os
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import click

from tools.bench import report
from tools.bench.row import ROOT, Row
from tools.bench.rows import headline_rows, other_rows
from tools.bench.runner import Result, Runs, turns

_PAGE, _PLOT = ROOT / "docs" / "performance.md", ROOT / "docs" / "images" / "performance.png"
_TABLE_ON_THE_PAGE = re.compile(r"(?<=<!-- table -->\n).*(?=<!-- end of table -->)", re.DOTALL)


@click.command()
@click.argument("names", metavar="[ROW]...", nargs=-1)
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The animated mob; by default our wolf.",
)
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1), help="Runs of each headline program.")
@click.option(
    "--out",
    default=ROOT / "build" / "bench",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results; by default build/bench.",
)
@click.option("--docs", is_flag=True, help="Also put the headline rows' table and plot into docs/performance.md.")
@click.option("--list", "only_list", is_flag=True, help="Show the rows and their commands, and run nothing.")
def main(names: Sequence[str], model: Path | None, rounds: int, out: Path, docs: bool, only_list: bool) -> None:
    """Run the rows named, or all. `headline` names those of docs/performance.md.

    The status is 1 if a program failed or a row missed its target.
    """
    headline = headline_rows(model)
    rows = _chosen(names, headline, other_rows())
    if only_list:
        for row in rows:
            click.echo("\n    ".join([f"{row.name}: {row.work}", *map(str, row.programs)]))
        return
    if docs and not set(headline) <= set(rows):
        raise click.UsageError("--docs needs all the headline rows; name none, or name `headline`")
    if missing := [name for name in ("matplotlib", "tqdm") if not find_spec(name)]:
        raise click.ClickException(f"{missing[0]} is missing; install it and the peers with: pip install -e '.[bench]'")

    out.mkdir(parents=True, exist_ok=True)
    runs = _run({row: rounds if row in headline and (row.rival or row.most) else 1 for row in rows})
    results = runs.results(rows)
    click.echo(_write(results, runs, out))
    for failure in runs.failures.values():
        click.echo(failure, err=True)
    if docs:
        _update_docs(headline, runs)
    raise SystemExit(bool(runs.failures) or not all(result.holds for result in results))


def _chosen(names: Sequence[str], headline: list[Row], others: list[Row]) -> list[Row]:
    known = {"headline": headline} | {row.name: [row] for row in headline + others}
    if unknown := [name for name in names if name not in known]:
        raise click.UsageError(f"there is no row {unknown[0]!r}; the rows are {', '.join(known)}")
    return list(dict.fromkeys(row for name in names or known for row in known[name]))


def _run(rounds: dict[Row, int]) -> Runs:
    from tqdm import tqdm

    runs = Runs()
    for program in (progress := tqdm(turns(rounds), unit="run", disable=None)):
        progress.set_postfix_str(" ".join([program.module, *program.arguments[:1]]))
        runs.loads.append(os.getloadavg()[0])
        runs.run(program)
    return runs


def _write(results: list[Result], runs: Runs, folder: Path) -> str:
    text = _text(results, runs)
    (folder / "results.md").write_text(text, encoding="utf-8")
    printed = {str(program): figures for program, figures in runs.printed.items()}
    (folder / "runs.json").write_text(json.dumps(printed, indent=1), encoding="utf-8")
    report.plot(results, folder / "results.png")
    return f"{text}\nThe table, the plot and the figures of every run are in {folder}."


def _update_docs(rows: list[Row], runs: Runs) -> None:
    results = runs.results(rows)
    if len(results) < len(rows):
        raise click.ClickException(f"{_PAGE} is unchanged, since some of its rows have no figures")
    page = _PAGE.read_text(encoding="utf-8")
    _PAGE.write_text(_TABLE_ON_THE_PAGE.sub(lambda _: _text(results, runs), page), encoding="utf-8")
    report.plot(results, _PLOT)


def _text(results: list[Result], runs: Runs) -> str:
    return f"{report.table(results)}\n\n{report.method(runs)}\n"


if __name__ == "__main__":
    main()
