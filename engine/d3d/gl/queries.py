"""Occlusion and timer queries."""

import ctypes

from engine.d3d.enums import QueryKind
from engine.d3d.gl import constants as c
from engine.d3d.gl.context import GlContext

_COUNTERS = {QueryKind.OCCLUSION: c.SAMPLES_PASSED, QueryKind.OCCLUSION_PREDICATE: c.ANY_SAMPLES_PASSED}


class GlQuery:
    """A time span is the difference of two timestamps, because OpenGL's own kind cannot nest."""

    def __init__(self, gl: GlContext, kind: QueryKind) -> None:
        self._raw = gl.raw
        self._counter = _COUNTERS.get(kind)
        self._is_span = kind is QueryKind.TIME_ELAPSED
        self._names = (ctypes.c_uint * 2)()
        self._raw.GenQueries(2, self._names)
        self._start, self._name = self._names

    def begin(self) -> None:
        if self._counter:
            self._raw.BeginQuery(self._counter, self._name)
        else:
            self._raw.QueryCounter(self._start, c.TIMESTAMP)

    def end(self) -> None:
        if self._counter:
            self._raw.EndQuery(self._counter)
        else:
            self._raw.QueryCounter(self._name, c.TIMESTAMP)

    def result(self, wait: bool) -> int | None:
        if not wait and not self._get(self._name, c.QUERY_RESULT_AVAILABLE):
            return None
        start = self._get(self._start, c.QUERY_RESULT) if self._is_span else 0
        return self._get(self._name, c.QUERY_RESULT) - start

    def release(self) -> None:
        self._raw.DeleteQueries(2, self._names)

    def _get(self, name: int, what: int) -> int:
        value = ctypes.c_uint64()
        self._raw.GetQueryObjectui64v(name, what, ctypes.byref(value))
        return value.value
