"""The shape of a benchmark: programs that print figures, and rows that compare two of them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
_PATIENCE = 600  # seconds


class BenchmarkError(Exception):
    """A program failed, or gave no figures."""


@dataclass(frozen=True)
class Program:
    """A module of `tools.bench` whose last line of output is one flat JSON object. Each run is a new process."""

    module: str
    arguments: tuple[str, ...] = ()
    drawing: bool = True
    """Without it Mesa draws nothing, which leaves the cost that a player with a GPU pays."""

    def __str__(self) -> str:
        command = " ".join(["python -m", f"tools.bench.{self.module}", *self.arguments])
        return command if self.drawing else f"GALLIUM_NOOP=1 {command}"

    def run(self) -> dict[str, Any]:
        command = [sys.executable, "-m", f"tools.bench.{self.module}", *self.arguments]
        environment = {name: value for name, value in os.environ.items() if name != "GALLIUM_NOOP"}
        if not self.drawing:
            environment["GALLIUM_NOOP"] = "1"
        try:
            done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=_PATIENCE)
        except subprocess.TimeoutExpired:
            raise BenchmarkError(f"`{self}` did not end within {_PATIENCE} s") from None
        if done.returncode:  # whatever figures it printed are then of work that went wrong
            last_words = (done.stderr.strip() or f"its status was {done.returncode}").splitlines()[-1]
            raise BenchmarkError(f"`{self}` failed: {last_words}")
        try:
            return dict(json.loads(done.stdout.splitlines()[-1]))
        except (IndexError, TypeError, ValueError):
            raise BenchmarkError(f"`{self}` did not end with a line of JSON") from None


@dataclass(frozen=True)
class Figure:
    """One number that a program prints. Less is better."""

    label: str
    program: Program
    key: str = "median_ms"


@dataclass(frozen=True)
class Row:
    """It holds if `ours` is at most `most` times `rival`. With no rival, `most` is a limit in `unit`, or None."""

    name: str
    work: str
    ours: Figure
    rival: Figure | None = None
    most: float | None = None
    unit: str = "ms"

    @property
    def programs(self) -> list[Program]:
        """Ours first, and each once."""
        return list(dict.fromkeys(figure.program for figure in (self.ours, self.rival) if figure))
