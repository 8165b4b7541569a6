"""Times the refusal of a file just over each limit, in a new process under a cap of 2 GB. Linux only."""

import json
import tempfile
from pathlib import Path

import click

from tools.bench.limits import CASES
from tools.bench.limits.refusal import refuse


@click.command(help=__doc__)
@click.argument("names", metavar="[CASE]...", nargs=-1, type=click.Choice(list(CASES)))
def main(names: tuple[str, ...]) -> None:
    results = {}
    print(f"{'case':24} {'CPU, s':>7} {'wall, s':>8} {'MB':>5}  limit")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            result = results[name] = refuse(CASES[name], Path(folder))
        figures = f"{result.seconds:7.2f} {result.wall_seconds:8.2f} {result.megabytes:5.0f}"
        print(f"{name:24} {figures}  {result.fault or CASES[name].limit.what}", flush=True)
    seconds = sorted(result.seconds for result in results.values())
    summary = {"cases": len(results), "median_s": seconds[len(seconds) // 2], "slowest_s": seconds[-1]}
    summary["most_mb"] = max(result.megabytes for result in results.values())
    print(json.dumps({key: round(value, 2) for key, value in summary.items()}))
    if wrong := [name for name, result in results.items() if result.fault]:
        raise click.ClickException(f"wrongly refused: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
