"""Runs the command that reads a file just over a limit, and judges how it ends. Linux only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tools.bench.limits.case import Case

# A small process of its own sets the caps and counts, since a child's peak of memory starts from its parent's.
_CAPPED = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30,) * 2)
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Refusal(NamedTuple):
    seconds: float  # of CPU time, with Python's start
    wall_seconds: float
    megabytes: float
    fault: str  # what is wrong with it, if anything


def refuse(case: Case, folder: Path) -> Refusal:
    path = case.write(folder, case.limit.most + 1)
    environment = os.environ | {"EMBERFRAME_CACHE": str(folder / "cache"), "OPENBLAS_NUM_THREADS": "1"}
    command, began = [sys.executable, "-c", _CAPPED, *case.command(path)], time.perf_counter()
    done = subprocess.run(command, cwd=Path(__file__).parents[3], env=environment, capture_output=True, text=True)
    status, seconds, kilobytes = done.stdout.split()
    is_right = status == "1" and "Traceback" not in done.stderr and case.is_named_by(done.stderr, folder)
    fault = "" if is_right else f"WRONG: status {status}, and {done.stderr.strip()[-200:]!r}"
    return Refusal(float(seconds), time.perf_counter() - began, int(kilobytes) / 1000, fault)
