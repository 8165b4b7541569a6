"""What this process holds, for benchmarks of growth. Linux only."""

import gc
import json
from pathlib import Path


def holdings() -> dict[str, float]:
    gc.collect()
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "memory, MiB": int(status["VmRSS"].split()[0]) / 1024,
        "threads": int(status["Threads"]),
        "file descriptors": len(list(Path("/proc/self/fd").iterdir())),
    }


def print_growth(early: dict[str, float], late: dict[str, float]) -> None:
    growth = {name: 100 * (late[name] / before - 1) for name, before in early.items()}
    for name, before in early.items():
        print(f"{name}: {before:.0f} -> {late[name]:.0f} ({growth[name]:+.1f}%)")
    print(json.dumps({"worst_growth_percent": round(max(growth.values()), 2)}))
