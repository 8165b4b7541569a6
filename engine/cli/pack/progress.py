"""One line for each step of packing, with a bar where there is a terminal."""

from collections.abc import Iterable, Iterator
from typing import Literal, TypeVar, get_args

import click

T = TypeVar("T")
Step = Literal[
    "Checking assets", "Compiling shaders", "Freezing", "Compiling kernels", "Stripping", "Launching it", "Archiving"
]


def with_progress(step: Step, items: Iterable[T]) -> Iterator[T]:
    """Go through `items`. If they have no length, the bar shows only that work goes on."""
    steps = get_args(Step)
    with click.progressbar(items, label=f"[{steps.index(step) + 1}/{len(steps)}] {step:17}") as bar:
        yield from bar
