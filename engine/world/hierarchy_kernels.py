"""The loops over a `Hierarchy`. A matrix is a row of 12 numbers: the top three rows of the 4 x 4."""

from typing import Any, NamedTuple

from engine.native import (
    F32,
    I32,
    I64,
    U8,
    Array,
    Value,
    Variable,
    break_if,
    continue_if,
    each,
    kernel,
    maximum,
    minimum,
    otherwise,
    repeat,
    select,
    sqrt,
    vector,
    when,
)
from engine.world.transforms import local_rows

PARENT, FIRST_CHILD, NEXT, PREVIOUS = range(4)  # links; -1 for none
MOVED_AT, CUT_AT = range(2)  # stamps: the last step in which a row moved, and the last in which it jumped
_GIVEN, _QUEUED = 1, 2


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
def set_transforms(rows: Array, written: Array, *tables: Array) -> Value:
    """Copy positions, rotations and scales from the first three tables to rows of the last three, and list those."""
    count = Variable(I64(0))
    for n in each(rows.shape[0]):
        with when(rows[n] >= 0):
            for source, column, width in zip(tables[:3], tables[3:], (3, 4, 3), strict=True):
                for axis in range(width):
                    column[rows[n], axis] = source[n, axis].to(F32)
            written[count.value] = rows[n]
            count.value += 1
    return count.value


@kernel
def list_subtrees(roots: Array, links: Array, marks: Array, queue: Array) -> Value:
    """Fill `queue` with the roots and their descendants, each once and parents first, and return how many they are.

    `marks` is all 0, before and after.
    """
    count, done = Variable(I64(0)), Variable(I64(0))

    def push(row: Value) -> None:
        queue[count.value] = row.to(queue.element)
        count.value += 1

    for n in each(roots.shape[0]):
        marks[roots[n]] = _GIVEN
    for n in each(roots.shape[0]):
        with when((marks[roots[n]] == _GIVEN) & (_marked_ancestor(roots[n], links, marks) < 0)):
            marks[roots[n]] = _QUEUED
            push(roots[n])
    for n in each(roots.shape[0]):
        marks[roots[n]] = 0
    with repeat():
        break_if(done.value == count.value)
        child = Variable(links[queue[done.value], FIRST_CHILD])
        done.value += 1
        with repeat():
            break_if(child.value < 0)
            push(child.value)
            child.value = links[child.value, NEXT]
    return count.value


@kernel
def sort_rows(rows: Array, links: Array, marks: Array, ordered: Array) -> None:
    """Copy rows that come parents first to `ordered`, in rising order as far as parents still come first.

    `marks` is all 0, before and after.
    """
    count = Variable(I64(0))

    def take(row: Value) -> None:
        ordered[count.value], marks[row] = row.to(ordered.element), 0
        count.value += 1

    for n in each(rows.shape[0]):
        marks[rows[n]] = _QUEUED
    for row in each(marks.shape[0]):
        continue_if(marks[row] == 0)
        parent = links[row, PARENT]
        with when((parent < 0) | (marks[maximum(parent, 0)] == 0)):
            take(row)
    for n in each(select(count.value < rows.shape[0], rows.shape[0], 0)):
        with when(marks[rows[n]] != 0):
            take(rows[n])


@kernel
def update(rows: Array, step: Value, revision: Value, revisions: Array, tags: Array, *tables: Array) -> Value:
    """Compose the world matrices of rows that come parents first, keeping those that the step began with.

    Return the union of their tags. The tables are contiguous and as long as `revisions`, whose check of a row thus
    serves for all of them.
    """
    positions, rotations, scales, links, matrices, previous, stamps = (
        table.row(0, 1).view(table.element) for table in tables
    )
    now, moved_tags = step.to(I32), Variable(U8(0))
    for n in each(rows.shape[0]):
        row = rows[n].to(I64)
        revisions[row] = revision
        moved_tags.value |= tags[row]
        matrix, stamp = (matrices + 12 * row).view(F32[4]), stamps + 2 * row
        with when(stamp[MOVED_AT] != now):
            stamp[MOVED_AT] = now
            (previous + 12 * row).view(F32[12]).store(matrix.view(F32[12]).load())
        position, scale = ([table[3 * row + axis] for axis in range(3)] for table in (positions, scales))
        own = local_rows(position, (rotations + 4 * row).view(F32[4]).load(), scale)
        parent = links[4 * row + PARENT].to(I64)
        with when(parent < 0):
            for line in range(3):
                matrix[line] = own[line]
        with otherwise():
            for line in range(3):
                a, b, c, d = (part * matrices[12 * parent + 4 * line + column] for column, part in enumerate(own))
                matrix[line] = (a + b) + (c + d)
            with when(stamps[2 * parent + CUT_AT] == now):
                stamp[CUT_AT] = now
    return moved_tags.value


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
def interpolate(rows: Array, alpha: Value, out: Array, *history: Any) -> None:
    """`out` has four lines for each row."""
    for n in each(rows.shape[0]):
        for number, line in enumerate([*History(*history).interpolated(rows[n], alpha), vector(F32, [0, 0, 0, 1])]):
            out.row(4 * n + number, 4).store(line)


def _dots(first: list[Value], second: list[Value]) -> Value:
    """The dot product of each pair of columns."""
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def _marked_ancestor(row: Value, links: Array, marks: Array) -> Value:
    ancestor = Variable(links[row, PARENT])
    with repeat():
        break_if(ancestor.value < 0)
        break_if(marks[ancestor.value] != 0)
        ancestor.value = links[ancestor.value, PARENT]
    return ancestor.value
