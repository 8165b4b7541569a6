"""The loops over a `Hierarchy`. A matrix is a row of 12 numbers: the top three rows of the 4 x 4."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from engine.native import (
    F32,
    Array,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    repeat,
    select,
    sqrt,
    when,
)
from engine.world.transforms import local_rows

PARENT, FIRST_CHILD, NEXT, PREVIOUS = range(4)  # links; -1 for none
MOVED_AT, CUT_AT = range(2)  # stamps: the last step in which a row moved, and the last in which it jumped


@kernel
def attach(rows: Array, parents: Array, links: Array) -> None:
    for n in each(rows.shape[0]):
        row, parent = rows[n].to(links.element), parents[minimum(n, parents.shape[0] - 1)].to(links.element)
        old, following, preceding = (links[row, column] for column in (PARENT, NEXT, PREVIOUS))
        with when(following >= 0):
            links[following, PREVIOUS] = preceding
        with when(preceding >= 0):
            links[preceding, NEXT] = following
        with when((preceding < 0) & (old >= 0)):
            links[old, FIRST_CHILD] = following
        links[row, PARENT], links[row, NEXT], links[row, PREVIOUS] = parent, -1, -1
        with when(parent >= 0):
            first = links[row, NEXT] = links[parent, FIRST_CHILD]
            links[parent, FIRST_CHILD] = row
            with when(first >= 0):
                links[first, PREVIOUS] = row


@kernel
def mark_subtrees(roots: Array, links: Array, found: Array) -> None:
    for n in each(roots.shape[0]):
        continue_if(found[roots[n]])
        with _descending(roots[n], links) as row:
            found[row] = True


@kernel
def update(
    touched: Array,
    positions: Array,
    rotations: Array,
    scales: Array,
    links: Array,
    dirty: Array,
    matrices: Array,
    previous: Array,
    stamps: Array,
    step: Value,
    changed: Array,
) -> None:
    """Compose the matrices of the touched subtrees, each row once, keeping those that the step began with."""
    now = step.to(stamps.element)
    for n in each(touched.shape[0]):
        dirty[touched[n]] = True
    for n in each(touched.shape[0]):
        continue_if(~dirty[touched[n]])
        continue_if(_dirty_ancestor(touched[n], links, dirty) >= 0)
        with _descending(touched[n], links) as row:
            dirty[row], changed[row] = False, True
            with when(stamps[row, MOVED_AT] != now):
                stamps[row, MOVED_AT] = now
                previous.row(row, 12).store(matrices.row(row, 12).load())
            own = local_rows(positions, rotations, scales, row)
            lines, parent = [Variable(line) for line in own[:3]], links[row, PARENT]
            with when(parent >= 0):
                above = matrices.row(parent, 12).view(F32)
                for line, result in enumerate(lines):
                    a, b, c, d = (part * above[4 * line + column] for column, part in enumerate(own))
                    result.value = a + b + c + d
                with when(stamps[parent, CUT_AT] == now):
                    stamps[row, CUT_AT] = now
            for line, result in enumerate(lines):
                matrices.row(row, 12).view(F32[4])[line] = result.value


class History(NamedTuple):
    """A kernel's view of `Hierarchy.history`. A matrix here is three vectors of four lanes."""

    matrices: Array
    previous: Array
    stamps: Array
    last_step: Value

    def latest(self, row: Value) -> list[Value]:
        return [self.matrices.row(row, 12).view(F32[4])[line] for line in range(3)]

    def earlier(self, row: Value) -> list[Value]:
        return [self.previous.row(row, 12).view(F32[4])[line] for line in range(3)]

    def is_moving(self, row: Value) -> Value:
        step = self.last_step.to(self.stamps.element)
        return (self.stamps[row, MOVED_AT] == step) & (self.stamps[row, CUT_AT] != step)

    def interpolated(self, row: Value, alpha: Value) -> list[Value]:
        """Blend the axes and give them back their length, or a thing that spins fast would shrink between steps."""
        end, amount = self.latest(row), alpha.to(F32)
        lines = [Variable(line) for line in end]
        with when(self.is_moving(row) & (amount < 1)):
            start = self.earlier(row)
            blend = [a + (b - a) * amount for a, b in zip(start, end, strict=True)]
            was, now = sqrt(_dots(start, start)), sqrt(_dots(end, end))
            gain = (was + (now - was) * amount) / maximum(sqrt(_dots(blend, blend)), 1e-20)
            agree = _dots(start, end)
            turned_far = minimum(minimum(agree.lane(0), agree.lane(1)), agree.lane(2)) < 0  # a blend would collapse
            for line, last, between in zip(lines, end, blend, strict=True):
                line.value = select(turned_far, last, between * gain).with_lane(3, between.lane(3))
        return [line.value for line in lines]


@kernel
def interpolate(row: Value, alpha: Value, out: Array, *history: Any) -> None:
    for number, line in enumerate(History(*history).interpolated(row, alpha)):
        out.row(number, 4).store(line)


def _dots(first: list[Value], second: list[Value]) -> Value:
    """The dot product of each pair of columns."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def _dirty_ancestor(row: Value, links: Array, dirty: Array) -> Value:
    ancestor = Variable(links[row, PARENT])
    with repeat():
        break_if(ancestor.value < 0)
        break_if(dirty[ancestor.value])
        ancestor.value = links[ancestor.value, PARENT]
    return ancestor.value


@contextmanager
def _descending(root: Value, links: Array) -> Iterator[Value]:
    """Run the block for each row of a subtree, parents first. It follows the links, so it needs no stack."""
    top = root.to(links.element)
    row = Variable(top)
    with repeat():
        yield row.value
        following = Variable(links[row.value, FIRST_CHILD])
        with repeat():
            break_if((following.value >= 0) | (row.value == top))
            following.value, row.value = links[row.value, NEXT], links[row.value, PARENT]
        break_if(following.value < 0)
        row.value = following.value
