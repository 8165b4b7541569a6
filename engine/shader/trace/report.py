"""Prints a trace in three columns: the place, the source, and what it did."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.shader.trace.spelling import is_large_struct, place, spell
from engine.shader.trace.steps import Assignment, Call, Data, Line, Loop, Step, Trace, walk

_WIDEST_SOURCE = 72  # a longer line has its values below it
_SHORT_LOOP, _FIRST_PASSES, _LAST_PASSES = 32, 8, 2
_BAR = "| "


class _Row(NamedTuple):
    place: str
    text: str
    values: list[str]


def report(trace: Trace, every_pass: bool) -> str:
    rows = list(_Printer(every_pass).steps(trace.steps, ""))
    left = max((len(row.place) for row in rows), default=0)
    middle = max((len(row.text) for row in rows if row.values and len(row.text) <= _WIDEST_SOURCE), default=0)
    lines = []
    for where, text, values in rows:
        bars = text[: len(text) - len(text.lstrip(_BAR))]
        texts = [text, *[bars] * (len(values) - (len(text) <= middle))]
        results = [""] * (len(texts) - len(values)) + values
        for number, (source, result) in enumerate(zip(texts, results, strict=True)):
            lines.append(f"{'' if number else where:{left}}  {source:{middle}}  {result}".rstrip())
    return "\n".join([*lines, "", *_summary(trace)])


def _summary(trace: Trace) -> Iterator[str]:
    x, y = trace.pixel
    if trace.error and trace.error.position:
        yield f"The loop at {place(trace.error.position)} does not end, so this is only the start."
    elif trace.is_truncated:
        yield f"Pixel {x},{y} ran for longer than a trace can hold, so this is only the start."
    elif trace.discarded:
        yield f"Pixel {x},{y} is discarded."
    else:
        outputs = ", ".join(f"{name} = {spell(value)}" for name, value in trace.outputs.items())
        yield f"Pixel {x},{y} gives {outputs or 'no output'}."
    for fault in trace.faults:
        yield ""
        where = f"{fault.position.file}:{fault.position.line}: " if fault.position else ""
        yield f"{where}first {fault.what}: {fault.cause}"
        yield f"    {fault.source}"
        yield from (f"  in {each}" for each in fault.within)


class _Printer:
    def __init__(self, every_pass: bool) -> None:
        self._every_pass = every_pass
        self._printed: dict[str, str] = {}  # the last value under each name

    def steps(self, steps: list[Step], bars: str) -> Iterator[_Row]:
        for step in steps:
            yield from self._line(step, bars) if isinstance(step, Line) else self._loop(step, bars)

    def _line(self, line: Line, bars: str) -> Iterator[_Row]:
        row = _Row(place(line.position), bars + line.source.expandtabs(1), [])
        is_pending = True
        for event in line.events:
            if isinstance(event, Call):
                if is_pending:
                    yield row
                arguments = [text for argument in event.arguments for text in self._assignment(*argument)]
                yield _Row("", f"{bars}+ {event.name}", arguments)
                yield from self.steps(event.steps, bars + _BAR)
                row, is_pending = _Row(row.place, f"{bars}...", []), False
            else:
                row.values.extend(self._assignment(*event) if isinstance(event, Assignment) else [event.text])
                is_pending = True
        row.values.extend(f"^^^ first {fault.what}" for fault in line.faults)
        if is_pending or row.values:
            yield row

    def _assignment(self, name: str, value: Data) -> list[str]:
        """Of a large struct, only the members that are not as they were last printed."""
        members = dict(_members(name, value))
        changed = [f"{member} = {text}" for member, text in members.items() if self._printed.get(member) != text]
        self._printed |= members
        if not is_large_struct(value):
            return [f"{name} = {spell(value)}"]
        if len(changed) == len(members):
            return changed
        return [*changed, f"{'the rest of ' * bool(changed)}{name} is as above"]

    def _loop(self, loop: Loop, bars: str) -> Iterator[_Row]:
        count, skipped = len(loop.passes), 0
        for number, steps in enumerate(loop.passes, 1):
            is_at_an_end = number <= _FIRST_PASSES or number > count - _LAST_PASSES
            if not (self._every_pass or count <= _SHORT_LOOP or is_at_an_end or _has_fault(steps)):
                skipped += 1
                continue
            if skipped:
                yield _Row("", f"{bars}+ ({skipped:,} more pass{'es' * (skipped > 1)})", [])
            skipped = 0
            yield _Row("", f"{bars}+ pass {number} of {count}", [])
            yield from self.steps(steps, bars + _BAR)
        if loop.last_test:
            yield _Row("", f"{bars}+ the test that ends it", [])
            yield from self.steps(loop.last_test, bars + _BAR)
        elif not count:
            yield _Row("", f"{bars}+ no passes", [])


def _members(name: str, value: Data) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict):
        yield name, spell(value)
        return
    for member, part in value.items():
        yield from _members(f"{name}.{member}", part)


def _has_fault(steps: list[Step]) -> bool:
    return any(isinstance(each, Line) and each.faults for each in walk(steps))
