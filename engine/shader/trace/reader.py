"""Decodes the records in an instrumented shader's buffer into a `Trace`."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.shader import ir
from engine.shader.errors import Position
from engine.shader.ir.shapes import size, words
from engine.shader.trace.listing import Listing
from engine.shader.trace.sites import Site
from engine.shader.trace.spelling import fault_in, is_large_struct, place, same_line, spell
from engine.shader.trace.steps import Assignment, Call, Data, Fault, Line, Loop, Remark, Step, Trace

LARGEST_VALUE = 64  # scalars; a note leaves out one that is larger

_FORMATS = {"float": "<f", "int": "<i", "uint": "<I", "bool": "<I"}


def read_trace(pixel: tuple[int, int], rows: NDArray[np.uint32], sites: Sequence[Site], listing: Listing) -> Trace:
    reader = _Reader(Trace(pixel), listing)
    data, row = rows.astype("<u4").tobytes(), 1
    while row < len(rows) and (number := int(rows[row, 0])):
        site = sites[number - 1]
        length = (4 + sum(words(type) for type in site.types if size(type) <= LARGEST_VALUE)) // 4
        if row + length > len(rows):
            break
        source = _Words(data, 16 * row + 4)
        reader.take(site, [source.value(type) if size(type) <= LARGEST_VALUE else None for type in site.types])
        row += length
    reader.trace.is_truncated = row >= len(rows) or bool(rows[row, 0])
    return reader.trace


class _Words:
    def __init__(self, data: bytes, offset: int) -> None:
        self._data, self._offset = data, offset

    def value(self, type: ir.Type) -> Data:
        if isinstance(type, ir.Struct):
            return {member.name or f"_{at}": self.value(member.type) for at, member in enumerate(type.members)}
        if not isinstance(type, ir.Scalar):
            return tuple([self.value(type.part(0)) for _ in range(type.parts)])
        (number,) = struct.unpack_from("<d" if type.width == 64 else _FORMATS[type.kind], self._data, self._offset)
        self._offset += type.width // 8
        return bool(number) if type.kind == "bool" else number


class _Reader:
    def __init__(self, trace: Trace, listing: Listing) -> None:
        self.trace = trace
        self._listing = listing
        self._open: list[tuple[Call | Loop, Position | None]] = []

    def take(self, site: Site, values: list[Data]) -> None:
        match site.kind:
            case "assign":
                self._add(site, Assignment(site.label.format(*values[1:]), values[0]))
            case "output":
                self.trace.outputs[site.label.format(*values[1:])] = values[0]
            case "test":
                self._add(site, Remark(f"is {spell(values[0])}"))
            case "return":
                shown = ["{...}" if is_large_struct(each) else spell(each) for each in values]  # the caller shows it
                self._add(site, Remark(" ".join(["returns", *shown])))
            case "discard":
                self._add(site, Remark("discards the pixel"))
                self.trace.discarded = True
            case "line":
                self._line(site.position)
            case "call":
                self._look_for_faults(site, values)
                self._add(site, call := Call(site.label, [*map(Assignment, site.names, values)]))
                self._open.append((call, site.position))
            case "loop":
                self._line(site.position)
                self._steps.append(loop := Loop(site.position))
                self._open.append((loop, site.position))
            case "pass":
                self._innermost_loop.passes.append([])
            case "last_test":
                self._innermost_loop.last_test = self._innermost_loop.passes.pop()
            case "end_loop":
                self._open.pop()
            case "end_call":
                while not isinstance(self._open.pop()[0], Call):  # it returned from within loops
                    pass
        if site.kind != "call" and values:
            self._look_for_faults(site, values)

    @property
    def _innermost_loop(self) -> Loop:
        loop = self._open[-1][0]
        assert isinstance(loop, Loop)
        return loop

    @property
    def _steps(self) -> list[Step]:
        if not self._open:
            return self.trace.steps
        inner = self._open[-1][0]
        return inner.steps if isinstance(inner, Call) else inner.passes[-1]

    def _line(self, position: Position | None) -> Line:
        steps = self._steps
        last = steps[-1] if steps else None
        if isinstance(last, Line) and same_line(last.position, position):
            return last
        steps.append(line := Line(position, self._listing[position]))
        return line

    def _add(self, site: Site, event: Assignment | Remark | Call) -> None:
        events = self._line(site.position).events
        if event not in events[-1:]:
            events.append(event)

    def _look_for_faults(self, site: Site, values: list[Data]) -> None:
        faults, what = self.trace.faults, fault_in(tuple(values))
        if not what or (faults and (what != "NaN" or faults[-1].what == "NaN")):
            return
        value = next(each for each in values if fault_in(each) == what)
        if site.kind == "check" and not any(fault_in(each) == what for each in values[1:]):
            verb = "holds" if site.label.startswith("the ") else "gives"
            cause = f"{site.label.format(*map(spell, values[1:]))} {verb} {spell(value)}"
        elif what == "NaN" and faults:
            cause = f"{spell(value)} comes of arithmetic on an infinity, such as multiplying it by 0"
        else:
            cause = f"{spell(value)} comes of a constant in the source, or of a result too large for a float"
        line = self._line(site.position)
        faults.append(Fault(what, line.position, line.source, cause, tuple(self._context())))
        line.faults.append(faults[-1])

    def _context(self) -> Iterator[str]:
        for inner, position in reversed(self._open):
            if isinstance(inner, Call):
                yield f"{inner.name}, called at {place(position)}"
            else:
                yield f"pass {len(inner.passes)} of the loop at {place(position)}"
