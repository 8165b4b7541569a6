"""From launch to the first frame of Ashvale's title: `python -m tools.bench.launch [--cold]`. Linux only.

The clock runs from before the process is made until the frame has been drawn at 1280x720, as it does for the horde's
peers. Python's bytecode is compiled beforehand, as installing does. `--cold` empties the engine's cache and Mesa's.
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from tools.bench.row import ROOT

# `emberframe play`, which then tells when its own clock started: the report counts from there.
_PLAY = "import sys, engine.cli as cli; status = cli.main(sys.argv[1:]); print(cli.LAUNCHED_AT); sys.exit(status)"


def launch(folder: Path, *more_flags: str) -> float:
    """Return the seconds that it took, with the caches and the player's files in `folder`."""
    report = folder / "report.json"
    caches = {"EMBERFRAME_CACHE": str(folder / "engine"), "MESA_SHADER_CACHE_DIR": str(folder)}
    flags = ["--headless", "--frames", "1", "--driver", "gl", "--user-dir", str(folder), "--report", str(report)]
    command = [sys.executable, "-c", _PLAY, "play", *flags, *more_flags]
    began = time.perf_counter()  # on Linux, all processes share this clock
    done = subprocess.run(command, cwd=ROOT, env=os.environ | caches, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr.strip())
    until_its_clock_started = float(done.stdout.split()[-1]) - began
    return until_its_clock_started + float(json.loads(report.read_text())["first_frame_s"])


@click.command()
@click.option("--cold", is_flag=True, help="Start with empty caches.")
@click.option("--runs", type=click.IntRange(min=1), default=1, show_default=True)
def main(cold: bool, runs: int) -> None:
    """Print the median seconds as JSON."""
    for package in ("engine", "game"):
        compileall.compile_dir(ROOT / package, quiet=2)
    with tempfile.TemporaryDirectory() as root:
        if not cold:
            launch(Path(root))
        seconds = [launch(Path(tempfile.mkdtemp(dir=root) if cold else root)) for _ in range(runs)]
    median = round(statistics.median(seconds), 3)
    click.echo(json.dumps({"caches": "cold" if cold else "warm", "first_frame_s": median}))


if __name__ == "__main__":
    main()
