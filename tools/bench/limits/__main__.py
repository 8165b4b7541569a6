"""Times the refusal of a file just over each limit, in a new process under a cap of 2 GB. Linux only.

python -m tools.bench.limits [CASE ...]
"""

import json
import sys
import tempfile
from pathlib import Path

from tools.bench.limits import CASES
from tools.bench.limits.refusal import refuse

_MOST_SECONDS = 2


def main(names: list[str]) -> int:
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
    summary["wrong"] = sum(bool(result.fault) for result in results.values())
    print(json.dumps({key: round(value, 2) for key, value in summary.items()}))
    return int(bool(summary["wrong"]) or seconds[-1] > _MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
