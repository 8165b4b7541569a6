"""`python -m tools.bench.width`"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import click

from tools.bench.row import ROOT
from tools.bench.width.case import Case, growth
from tools.bench.width.worker import all_cases

_NOISE_MS = 0.2
"""Differences under this are lost in the empty frame that was subtracted."""


@dataclass(frozen=True)
class Result:
    case: Case
    ms: list[float]
    rival_ms: list[float] | None

    @property
    def growth(self) -> float:
        return growth(self.case.sizes, [max(each, _NOISE_MS) for each in self.ms])

    @property
    def misses(self) -> bool:
        if not (self.rival_ms and self.case.speedup):
            return False
        return self.ms[-1] > max(self.rival_ms[-1] / self.case.speedup, _NOISE_MS)

    def __str__(self) -> str:
        times = ", ".join(f"{n:,}: {ms:.3g}" for n, ms in zip(self.case.sizes, self.ms, strict=True))
        line = f"{self.case.name:<28} {times:<44} growth {self.growth:5.2f}"
        if self.rival_ms:
            line += f"  against {self.rival_ms[-1]:.3g}: {self.rival_ms[-1] / self.ms[-1]:.2f} times as fast"
        return f"{line}; MISSES {self.case.speedup:.2g}" if self.misses else line


@click.command()
@click.argument("names", metavar="[CASE]...", nargs=-1)
@click.option("--against", metavar="PYTHON", type=click.Path(exists=True), help="A Python with Emberframe 0.1.0.")
@click.option("--rounds", default=1, show_default=True, help="Runs of each case, of which the best counts.")
def main(names: tuple[str, ...], against: str | None, rounds: int) -> None:
    """Time each public feature at two or three sizes, in CPU milliseconds on `high` with drawing off.

    A name stands for all the cases that begin with it. Growth is an exponent: 1 is linear, and 2 quadratic.
    """
    known = all_cases()
    cases = [case for name, case in known.items() if name.startswith(names or "")]
    if not cases:
        raise click.UsageError(f"there is no such case; the cases are {', '.join(known)}")
    results = []
    for case in cases:
        pythons = [sys.executable, against] if against and case.speedup else [sys.executable]
        runs = [[_run(python, case) for python in pythons] for _ in range(rounds)]
        ours, *rival = ([min(times) for times in zip(*side, strict=True)] for side in zip(*runs, strict=True))
        results.append(Result(case, ours, rival[0] if rival else None))
        click.echo(results[-1])
    worst = max(result.growth for result in results)
    click.echo(json.dumps({"worst_growth": round(worst, 2), "misses": sum(result.misses for result in results)}))


def _run(python: str, case: Case) -> list[float]:
    # The folder shows the child these cases but not this engine, so each Python uses the engine that it has installed.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tools").symlink_to(ROOT / "tools")
        command: list[str | Path] = [Path(python).absolute(), "-m", "tools.bench.width.worker", case.name]
        environment = os.environ | {"GALLIUM_NOOP": "1"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(f"{case.name} failed in {python}:\n{done.stderr}")
    return list(json.loads(done.stdout.splitlines()[-1]))


if __name__ == "__main__":
    main()
