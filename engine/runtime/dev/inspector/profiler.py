"""Profiles a few frames by manager, pass and the game's own functions, and writes a trace that Perfetto opens."""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from time import perf_counter
from types import CodeType, FrameType
from typing import TYPE_CHECKING, NamedTuple

from engine.base.files import write_output
from engine.base.lifetime import Scope
from engine.d3d import Query, QueryKind, Texture2D
from engine.managers.manager import Manager

if TYPE_CHECKING:
    from engine.runtime.owner import cResourceMgr

FRAMES = 60
CATEGORIES = {"manager": "Managers", "game": "The game's functions", "pass": "Passes", "gpu": "Passes, on the GPU"}
_MANAGER_HOOKS = ("fixed_update", "submit_draws")


class Span(NamedTuple):
    category: str
    """A key of `CATEGORIES`."""
    name: str
    start: float
    seconds: float


class Total(NamedTuple):
    category: str
    name: str
    milliseconds: float
    """For each frame, with all that it calls."""
    calls: float


class Profiler:
    """Tracing every call slows Python down, so its times are for comparing with each other. The GPU's are true."""

    def __init__(self, owner: cResourceMgr, is_game_file: Callable[[str], bool]) -> None:
        self._owner, self._is_game_file = owner, cache(is_game_file)
        self.spans: list[Span] = []
        self.frames_left = 0
        self._hooks = Scope()
        self._open: list[tuple[FrameType, str, str, float]] = []
        self._timestamps: list[tuple[str | None, float, Query]] = []

    def start(self) -> None:
        self.stop()
        self.spans, self.frames_left = [], FRAMES + 1
        self._hooks.adopt(self._owner.loop.before_frame.subscribe(self._begin_frame).release)
        if renderer := self._owner.graphics.renderer:
            self._hooks.adopt(self._owner.loop.after_draw.subscribe(lambda _: self._mark(None)).release)
            self._hooks.adopt(renderer.pass_done.subscribe(self._mark).release)

    def stop(self) -> None:
        self._hooks.close()
        self.frames_left = 0
        self._open.clear()
        self._collect_passes()

    def totals(self) -> list[Total]:
        """The slowest first."""
        seconds = defaultdict[tuple[str, str], list[float]](list)
        for span in self.spans:
            seconds[span.category, span.name].append(span.seconds)
        rows = (Total(*key, sum(each) * 1000 / FRAMES, len(each) / FRAMES) for key, each in seconds.items())
        return sorted(rows, key=lambda row: -row.milliseconds)

    def write_trace(self, path: Path) -> None:
        """In the Trace Event format, with the GPU as a second thread."""
        events = [
            {"name": name, "cat": category, "ph": "X", "ts": start * 1e6, "dur": seconds * 1e6}
            | {"pid": 1, "tid": 2 if category == "gpu" else 1}
            for category, name, start, seconds in self.spans
        ]
        threads = [
            {"name": "thread_name", "ph": "M", "pid": 1, "tid": number, "args": {"name": name}}
            for number, name in ((1, "Game"), (2, "GPU"))
        ]
        write_output(path, json.dumps({"traceEvents": threads + events}).encode())

    def _begin_frame(self) -> None:
        if self.frames_left == FRAMES + 1:
            previous = sys.getprofile()
            self._hooks.adopt(lambda: sys.setprofile(previous))
            sys.setprofile(self._trace)
        self.frames_left -= 1
        if not self.frames_left:
            self.stop()

    def _trace(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            if label := self._label(frame.f_code, frame):
                self._open.append((frame, *label, perf_counter()))
        elif event == "return" and self._open and self._open[-1][0] is frame:
            _, category, name, start = self._open.pop()
            self.spans.append(Span(category, name, start, perf_counter() - start))

    def _label(self, code: CodeType, frame: FrameType) -> tuple[str, str] | None:
        if code.co_name in _MANAGER_HOOKS and isinstance(frame.f_locals.get("self"), Manager):
            return "manager", f"{type(frame.f_locals['self']).__name__}.{code.co_name}"
        return ("game", code.co_qualname) if self._is_game_file(code.co_filename) else None

    def _mark(self, finished_pass: str | None, written: Sequence[Texture2D] = ()) -> None:
        query = self._owner.device.create_query(QueryKind.TIMESTAMP)
        self._owner.device.context.end(query)
        self._timestamps.append((finished_pass, perf_counter(), query))

    def _collect_passes(self) -> None:
        """Each pass lasts from the mark before it. The GPU's clock is lined up with ours at the start of a frame."""
        marks, self._timestamps = self._timestamps, []
        cpu_before = gpu_before = offset = 0.0
        for name, cpu, query in marks:
            gpu = (self._owner.device.context.get_data(query, wait=True) or 0) / 1e9
            query.release()
            if name is None:
                offset = cpu - gpu
            elif cpu_before:
                self.spans.append(Span("pass", name, cpu_before, cpu - cpu_before))
                self.spans.append(Span("gpu", name, gpu_before + offset, gpu - gpu_before))
            cpu_before, gpu_before = cpu, gpu
