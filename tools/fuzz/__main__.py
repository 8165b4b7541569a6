"""Fuzzes each parser with atheris, from seeds of our own. Anything but an `EngineError` is a fault.

    pip install -e ".[fuzz]"
    python -m tools.fuzz [TARGET ...] [--seconds 300]

Under the work folder, each target keeps its corpus, from which the next run goes on, one input and traceback for each
kind of fault, and the lines that were never reached.
"""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from tools.fuzz.targets import TARGETS


@click.command(help=__doc__)
@click.argument("names", metavar="[TARGET]...", nargs=-1, type=click.Choice(list(TARGETS)))
@click.option("--seconds", default=300.0, show_default=True, help="CPU time for each target, without its start-up.")
@click.option("--work", type=click.Path(path_type=Path), default=".fuzz", show_default=True, help="The work folder.")
def main(names: tuple[str, ...], seconds: float, work: Path) -> None:
    if not (find_spec("atheris") and find_spec("coverage")):
        raise click.ClickException('fuzzing needs atheris and coverage: pip install -e ".[fuzz]"')
    print("| Target | CPU, s | Inputs | Accepted | Edges | Lines | Faults |\n|---|---|---|---|---|---|---|", flush=True)
    faults = sum(_fuzz(name, seconds, work / name) for name in names or TARGETS)
    if faults:
        raise click.ClickException(f"the inputs and tracebacks are in {work / '*' / 'faults'}")


def _fuzz(name: str, seconds: float, folder: Path) -> int:
    """Print the target's row, and return the number of kinds of fault."""
    shutil.rmtree(folder / "faults", ignore_errors=True)
    (folder / "faults").mkdir(parents=True)
    worker, log = [sys.executable, "-m", "tools.fuzz.worker"], folder / "log.txt"
    with log.open("w") as file:
        run = subprocess.run([*worker, "fuzz", name, folder, str(seconds)], stdout=subprocess.PIPE, stderr=file)
    if run.returncode:
        raise click.ClickException(f"the fuzzer of {name} died; see {log}")
    tally = json.loads(run.stdout)
    edges = int(re.findall(r" cov: (\d+)", log.read_text(errors="replace"))[-1])
    lines = float(subprocess.check_output([*worker, "cover", name, folder]))
    faults = len(list((folder / "faults").glob("*.traceback")))
    counts = f"{tally['seconds']:.0f} | {tally['inputs']:,} | {tally['accepted'] / tally['inputs']:.0%}"
    print(f"| `{name}` | {counts} | {edges:,} | {lines:.0f}% | {faults} |", flush=True)
    return faults


if __name__ == "__main__":
    main()
