"""Run-time control flow: branches and loops. A result leaves one through a `Variable`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from engine.native.arithmetic import trailing_zeros
from engine.native.memory import Variable
from engine.native.module import current
from engine.native.values import BOOL, I32, Operand, Value


@contextmanager
def when(condition: Value) -> Iterator[None]:
    """Run the block if a scalar is true."""
    body = current()
    then, other, end = body.name(), body.name(), body.name()
    _branch(condition, then, other)
    yield
    body.jump(end)
    body.start(other)
    body.jump(end)
    body.start(end)
    body.end_of_when = len(body.lines)


@contextmanager
def otherwise() -> Iterator[None]:
    """The else of the `when` that stands right before it."""
    body = current()
    if body.end_of_when != len(body.lines):
        raise RuntimeError("`otherwise` must come right after a `when` block")
    ending, body.end_of_when = body.lines[-2:], -1
    del body.lines[-2:]
    yield
    body.lines += ending


@contextmanager
def repeat() -> Iterator[None]:
    """Run the block until a `break_if` holds."""
    body = current()
    top, end = body.name(), body.name()
    body.jump(top)
    body.start(top)
    body.loops.append((top, end))
    yield
    body.loops.pop()
    body.jump(top)
    body.start(end)


def each(first: Operand, stop: Operand | None = None, step: Operand = 1) -> Iterator[Value]:
    """Like `range`, counting up. Python runs the loop's block once, to write it, and must not `break` from it."""
    if stop is None:
        first, stop = 0, first
    type = next((bound.type for bound in (stop, first) if isinstance(bound, Value)), I32)
    counter = Variable(type(first))
    with repeat():
        index = counter.value
        break_if(index >= stop)
        counter.value = index + step
        yield index


def each_bit(word: Value) -> Iterator[Value]:
    """Loop over the numbers of an integer's set bits, from the lowest."""
    left = Variable(word)
    with repeat():
        bits = left.value
        break_if(bits == 0)
        left.value = bits & (bits - 1)
        yield trailing_zeros(bits)


def break_if(condition: Value) -> None:
    _go_if(condition, current().loops[-1][1])


def continue_if(condition: Value) -> None:
    _go_if(condition, current().loops[-1][0])


def leave(result: Value | None = None) -> None:
    """Return from the function."""
    body = current()
    body.lines.append(f"ret {'void' if result is None else result}")
    body.start(body.name())  # what is written next is never reached, but needs a block


class Label:
    """A place to jump to, for control flow that does not nest. Only `start` may follow a `jump`."""

    __slots__ = ("name",)

    def __init__(self) -> None:
        self.name = current().name()

    def start(self) -> None:
        current().start(self.name)

    def jump(self) -> None:
        current().jump(self.name)

    def jump_if(self, condition: Value, likely: bool = False) -> None:
        body, onward = current(), Label()
        weights = ', !prof !{!"branch_weights", i32 1000, i32 1}' * likely
        body.lines.append(f"br {BOOL(condition)}, label {self.name}, label {onward.name}{weights}")
        onward.start()


def jump_by(selector: Value, targets: Mapping[int, Label], default: Label) -> None:
    cases = " ".join(f"{selector.type(key)}, label {label.name}" for key, label in targets.items())
    current().lines.append(f"switch {selector}, label {default.name} [{cases}]")


def _go_if(condition: Value, label: str) -> None:
    _branch(~BOOL(condition), current().name(), label)


def _branch(condition: Value, then: str, other: str) -> None:
    body = current()
    body.lines.append(f"br {BOOL(condition)}, label {then}, label {other}")
    body.start(then)
