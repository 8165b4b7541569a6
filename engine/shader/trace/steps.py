"""A trace: the lines that ran, in order, with the calls and loops that they are in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from engine.base.internal import Internal
from engine.shader.errors import Position, ShaderError

Data = Any  # a number or bool; a tuple for a vector, matrix or array; a dict for a struct; None for what is too large


@dataclass(slots=True, eq=False)
class Line:
    position: Position | None
    source: str
    events: list[Assignment | Remark | Call] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


class Assignment(NamedTuple):
    name: str  # as the source would spell it: "lights[2].color"
    value: Data


@dataclass(frozen=True, slots=True)
class Remark:
    """What a line did besides: "is true", "returns 0.5", "discards the pixel"."""

    text: str


@dataclass(slots=True, eq=False)
class Call:
    name: str
    arguments: list[Assignment]
    steps: list[Step] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Loop:
    position: Position | None
    passes: list[list[Step]] = field(default_factory=list)
    last_test: list[Step] = field(default_factory=list)  # what ran to find that there is no further pass


Step = Line | Loop


@dataclass(frozen=True, slots=True)
class Fault:
    """Where a NaN or an infinity first showed."""

    what: Literal["NaN", "infinity"]
    position: Position | None
    source: str
    cause: str
    """As in "sqrt(-1) gives NaN"."""
    within: tuple[str, ...]
    """The passes and calls around it, innermost first."""


class Trace:
    """What one run of a pixel shader did. Print it."""

    def __init__(self, pixel: tuple[int, int]) -> None:
        self.pixel: tuple[int, int] = pixel
        self.outputs: dict[str, Data] = {}
        """By semantic, as in "SV_Target0"."""
        self.faults: list[Fault] = []
        """The first NaN or infinity; and after an infinity, the first NaN."""
        self.discarded: bool = False
        self.error: ShaderError | None = None
        """For a loop that did not end."""
        self.steps: Internal[list[Step]] = []
        self.is_truncated: Internal[bool] = False

    def values(self, name: str) -> list[Data]:
        """Each value that was assigned to a variable or parameter of this name, in order."""
        return [each.value for each in walk(self.steps) if isinstance(each, Assignment) and each.name == name]

    def text(self, *, every_pass: bool = False) -> str:
        """Unless asked for `every_pass`, it leaves out the middle of a long loop."""
        from engine.shader.trace.report import report

        return report(self, every_pass)

    def __str__(self) -> str:
        return self.text()


def walk(steps: list[Step]) -> Iterator[Line | Assignment]:
    """Each line and each assignment, in order, within loops and calls too."""
    for step in steps:
        if isinstance(step, Loop):
            for each in (*step.passes, step.last_test):
                yield from walk(each)
            continue
        yield step
        for event in step.events:
            if isinstance(event, Call):
                yield from event.arguments
                yield from walk(event.steps)
            elif isinstance(event, Assignment):
                yield event
