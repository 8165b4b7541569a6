"""The overlays of development mode: statistics, errors, notices and the progress of a replay."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from engine.managers.time import STEP

if TYPE_CHECKING:
    from engine.render.draw_list import DrawList

GRAPH_FRAMES = 96

_PANEL = (0.04, 0.04, 0.07, 0.8)
_DIM = (0.7, 0.73, 0.8)
_ON_TIME, _LATE = (0.45, 0.85, 0.5), (1.0, 0.6, 0.3)
_ERROR_BACKGROUND = (0.22, 0.03, 0.05)
_MARK = (1.0, 0.8, 0.3)
_MAX_ERROR_LINES = 8  # the terminal has them all


def draw_stats(
    draw: DrawList, frame_seconds: Sequence[float], rows: Sequence[tuple[str, str]], footer: Sequence[str]
) -> None:
    """A graph of frame times, on which a line marks one step, above a table."""
    sprites, unit = draw.sprites, max(draw.size[1] / 900, 0.7)
    left, top, width, line, graph = 20 * unit, 90 * unit, 288 * unit, 17 * unit, 56 * unit
    size, floor = 13 * unit, top + line + graph
    sprites.rect(
        (left - 10 * unit, top - 8 * unit, width + 20 * unit, graph + line * (len(rows) + len(footer) + 2.4)),
        _PANEL,
        radius=6,
    )
    slowest = max([2 * STEP, *frame_seconds])
    if frame_seconds:
        sprites.text(
            f"frame {frame_seconds[-1] * 1000:.1f} ms, worst {max(frame_seconds) * 1000:.1f}", (left, top), size=size
        )
    for place, seconds in enumerate(frame_seconds):
        height, bar = graph * seconds / slowest, width / GRAPH_FRAMES
        sprites.rect((left + place * bar, floor - height, bar, height), _ON_TIME if seconds <= STEP * 1.05 else _LATE)
    sprites.rect((left, floor - graph * STEP / slowest, width, 1), (1, 1, 1, 0.5))
    for place, (name, value) in enumerate(rows):
        y = floor + line * (place + 0.3)
        sprites.text(name, (left, y), size=size, color=_DIM)
        sprites.text(value, (left + width, y), size=size, anchor="top_right", fit=width * 0.7)
    for place, words in enumerate(footer, len(rows)):
        sprites.text(words, (left, floor + line * (place + 0.6)), size=size, color=_DIM, fit=width)


def draw_notice(draw: DrawList, words: str) -> None:
    (width, height), size = draw.size, _text_size(draw)
    top = height - draw.sprites.measure(words, size=size, wrap=width - 2 * size)[1] - size
    draw.sprites.rect((0, top, width, height - top), _PANEL)
    draw.sprites.text(words, (size, top + size / 2), size=size, color=_MARK, wrap=width - 2 * size)


def draw_progress(draw: DrawList, step: int, goal: int) -> None:
    (width, height), size = draw.size, _text_size(draw)
    draw.sprites.rect((0, 0, width, height), _PANEL[:3])
    draw.sprites.text(f"Replaying step {step:,} of {goal:,}", (width / 2, height / 2), size=size, anchor="bottom")
    draw.sprites.bar((width * 0.3, height / 2 + size, width * 0.4, size / 2), step / goal, _ON_TIME)


def draw_errors(draw: DrawList, errors: Sequence[str]) -> None:
    """A banner along the bottom, which leaves most of the picture in view."""
    sprites, (width, height) = draw.sprites, draw.size
    size = _text_size(draw)
    lines, room = "\n".join(errors).splitlines()[:_MAX_ERROR_LINES], width - 2 * size

    def line_height(line: str) -> float:
        return size / 3 if _is_carets(line) else sprites.measure(line or " ", size=size, wrap=room)[1]

    def advance(text: str) -> float:  # the bar makes trailing spaces count
        return sprites.measure(f"{text}|", size=size)[0] - sprites.measure("|", size=size)[0]

    y = height - min(sum(map(line_height, lines)) + size, height / 4)
    sprites.rect((0, y - size, width, height - y + size), _ERROR_BACKGROUND)
    for above, line in pairwise(["", *lines]):
        if _is_carets(line):  # the font is not monospaced, so they become a mark under what they point at
            start, end = advance(above[: line.index("^")]), advance(above[: len(line)])
            sprites.rect((size + start, y, max(end - start, size / 2), size / 6), _MARK)
        else:
            sprites.text(line, (size, y), size=size, wrap=room)
        y += line_height(line)


def _text_size(draw: DrawList) -> float:
    width, height = draw.size
    return min(height / 32, width / 57, 20 * max(height / 1080, 1))


def _is_carets(line: str) -> bool:
    return "^" in line and not line.strip(" ^~")
