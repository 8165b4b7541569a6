"""Shows results as a Markdown table and as a plot."""

import os
import platform
import re
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tools.bench.runner import Result, Runs

_OURS, _RIVAL, _INK, _FAINT = "#d9541e", "#aab1b9", "#22262b", "#5d656e"
_BAR, _FROM_THE_LINE = 0.32, 0.18  # a bar's thickness, and where its middle is, in lines of the plot


def table(results: Sequence[Result]) -> str:
    head = ["| Work | Emberframe | Against | Ratio | Target | Holds |", "|---|---|---|---|---|---|"]
    return "\n".join([*head, *(f"| {' | '.join(_cells(result))} |" for result in results)])


def _cells(result: Result) -> list[str]:
    row = result.row
    against = ratio = target = holds = ""
    if row.rival and result.rival is not None:
        against = f"{row.rival.label}: {_amount(result.rival, row.unit)}"
        ratio = _ratio(result.ours / result.rival, row.most)
    if row.most is not None:
        target = _ratio(row.most, row.most) if row.rival else _amount(row.most, row.unit)
        holds = "yes" if result.holds else "**no**"
    return [row.work, _amount(result.ours, row.unit), against, ratio, target, holds]


def method(runs: Runs) -> str:
    """Say what the figures were measured with, and how."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    processor = f"{cores} cores of {model[1] if model else platform.machine()}"
    drawn = f", drawn by {' and '.join(runs.renderers)}" if runs.renderers else ""
    sentences = [f"Measured on {processor}, with Python {platform.python_version()} on {platform.system()}{drawn}."]
    if (rounds := max(map(len, runs.printed.values()), default=0)) > 1:
        sentences.append(f"A headline figure that has a target is the median of {rounds} runs.")
    if runs.loads and (load := statistics.median(runs.loads)) > cores + 1:
        sentences.append(f"**The machine was busy (load {load:.0f}), which distorts these figures.**")
    return "\n".join(sentences)


def plot(results: Sequence[Result], path: Path) -> None:
    """Draw a pair of bars for each result that has a rival, each pair to its own scale."""
    from matplotlib.figure import Figure

    pairs = [result for result in results if result.rival is not None]
    figure = Figure(figsize=(9.5, 0.7 + 0.56 * len(pairs)), layout="constrained")
    axes = figure.subplots()
    for line, result in enumerate(pairs):
        _draw_pair(axes, line, result)
    axes.set_yticks(range(len(pairs)), [result.row.work.replace("`", "") for result in pairs], color=_INK)
    axes.set(xlim=(0, 1.7), ylim=(max(len(pairs), 1) - 0.5, -0.5), xticks=[], frame_on=False)
    axes.tick_params(length=0)
    figure.suptitle(
        "Shorter is better. Each pair has its own scale, and the black mark is our target.", color=_FAINT, size=10
    )
    figure.savefig(path, dpi=110)


def _draw_pair(axes: Any, line: int, result: Result) -> None:
    row, ours, rival, limit = result.row, result.ours, result.rival, result.limit or 0
    assert row.rival is not None
    assert rival is not None
    longest = max(ours, rival, limit)

    def bar(y: float, label: str, value: float, color: str, ink: str, words_after: float) -> None:
        axes.barh(y, value / longest, _BAR, color=color)
        words = f"{label}: {_amount(value, row.unit)}"
        axes.text(words_after / longest + 0.015, y, words, va="center", size=9, color=ink)

    bar(line - _FROM_THE_LINE, row.ours.label, ours, _OURS, _INK, words_after=max(ours, limit))
    bar(line + _FROM_THE_LINE, row.rival.label, rival, _RIVAL, _FAINT, words_after=rival)
    if limit:
        axes.vlines(limit / longest, line - 0.38, line + 0.02, color=_INK, linewidth=1.5)


def _amount(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number}%" if unit == "%" else f"{number} {unit}"


def _ratio(ratio: float, most: float | None) -> str:
    """A row whose target is to be several times faster says so, and the others give ours over the rival's."""
    return f"{1 / ratio:.0f} times faster" if most is not None and most < 0.5 else f"{round(ratio, 2):g}"
