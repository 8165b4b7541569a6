"""What this process holds, for benchmarks of growth. Linux only."""

import gc
import json
from functools import cache
from pathlib import Path


def _status(name: str) -> int:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[name].split()[0])


@cache
def _libraries_kib() -> int:
    """As at the first look. The system drops their idle pages at any time, which would hide as much growth."""
    return _status("RssFile")


def holdings() -> dict[str, float]:
    gc.collect()
    own_kib = _status("RssAnon") + _status("RssShmem") + _status("VmSwap")
    return {
        "memory, MiB": (own_kib + _libraries_kib()) / 1024,
        "threads": _status("Threads"),
        "file descriptors": len(list(Path("/proc/self/fd").iterdir())),
    }


def print_growth(early: dict[str, float], late: dict[str, float]) -> None:
    growth = {name: 100 * (late[name] / before - 1) for name, before in early.items()}
    for name, before in early.items():
        print(f"{name}: {before:.0f} -> {late[name]:.0f} ({growth[name]:+.1f}%)")
    print(json.dumps({"worst_growth_percent": round(max(growth.values()), 2)}))
