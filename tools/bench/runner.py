"""Runs the programs of some rows in turns, so that a busy spell of the machine slows all contenders alike."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tools.bench.row import BenchmarkError, Figure, Program, Row


@dataclass(frozen=True)
class Result:
    row: Row
    ours: float
    rival: float | None

    @property
    def limit(self) -> float | None:
        """The most that ours may be, in its own unit."""
        return self.row.most if self.rival is None or self.row.most is None else self.row.most * self.rival

    @property
    def holds(self) -> bool:
        return self.limit is None or self.ours <= self.limit


def turns(rounds: Mapping[Row, int]) -> list[Program]:
    """Each round runs a program once, however many rows read it. Every other round goes backwards."""
    order: list[Program] = []
    for number in range(max(rounds.values(), default=0)):
        due = dict.fromkeys(program for row in rounds if rounds[row] > number for program in row.programs)
        order += reversed(due) if number % 2 else due
    return order


@dataclass
class Runs:
    """All that the programs have printed so far."""

    printed: dict[Program, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))
    failures: dict[Program, str] = field(default_factory=dict)
    loads: list[float] = field(default_factory=list)
    """The machine's load average as each began."""

    def run(self, program: Program) -> None:
        """One that fails is not tried again, and stops no other."""
        if program not in self.failures:
            try:
                figures = program.run()
            except BenchmarkError as error:
                self.failures[program] = str(error)
            else:
                self.printed[program].append(figures)

    def results(self, rows: Iterable[Row]) -> list[Result]:
        """Each figure is its median over the rounds. A row is left out if one of its programs gave nothing."""
        return [
            Result(row, self._median(row.ours), self._median(row.rival) if row.rival else None)
            for row in rows
            if all(program in self.printed for program in row.programs)
        ]

    @property
    def renderers(self) -> list[str]:
        drawn = (run for program, runs in self.printed.items() if program.drawing for run in runs)
        return sorted({run["renderer"] for run in drawn if "renderer" in run})

    def _median(self, figure: Figure) -> float:
        return float(statistics.median(run[figure.key] for run in self.printed[figure.program]))
