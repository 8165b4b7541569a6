"""Occlusion and timer queries."""

import ctypes

from engine.d3d.enums import QueryKind
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api

_COUNTERS = {QueryKind.OCCLUSION: c.SAMPLES_PASSED, QueryKind.OCCLUSION_PREDICATE: c.ANY_SAMPLES_PASSED}


class GlQuery:
    """A time span is the difference of two timestamps, because OpenGL's own kind cannot nest."""

    def __init__(self, gl: Api, kind: QueryKind) -> None:
        self._gl = gl
        self._counter = _COUNTERS.get(kind)
        self._name = gl.new("Queries")
        self._start = gl.new("Queries") if kind is QueryKind.TIME_ELAPSED else 0

    def begin(self) -> None:
        if self._counter:
            self._gl.BeginQuery(self._counter, self._name)
        else:
            self._gl.QueryCounter(self._start, c.TIMESTAMP)

    def end(self) -> None:
        if self._counter:
            self._gl.EndQuery(self._counter)
        else:
            self._gl.QueryCounter(self._name, c.TIMESTAMP)

    def result(self, wait: bool) -> int | None:
        if not wait and not self._get(self._name, c.QUERY_RESULT_AVAILABLE):
            return None
        start = self._get(self._start, c.QUERY_RESULT) if self._start else 0
        return self._get(self._name, c.QUERY_RESULT) - start

    def release(self) -> None:
        self._gl.delete("Queries", self._name)
        self._gl.delete("Queries", self._start)

    def _get(self, name: int, what: int) -> int:
        value = ctypes.c_uint64()
        self._gl.GetQueryObjectui64v(name, what, ctypes.byref(value))
        return value.value
