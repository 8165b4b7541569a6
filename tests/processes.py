"""Starting other processes, waiting for what they do, and seeing what this one holds."""

import gc
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent
PATIENCE = 180  # seconds, so that only a hang fails, however busy the machine is


def run(*command, cwd=ROOT, **variables):
    """Return what a command printed. It must succeed."""
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def python(*arguments, **options):
    return run(sys.executable, *arguments, **options)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, explain=lambda: "", pause=0.02):
    """Ask until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain: {explain()}"
        time.sleep(pause)
    return result


def usage():
    """Resident pages, threads and open files, on Linux."""
    gc.collect()
    process = Path("/proc/self")
    resident = int((process / "statm").read_text().split()[1])
    return resident, len(list((process / "task").iterdir())), len(list((process / "fd").iterdir()))
