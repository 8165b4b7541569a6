"""Code generation state: the execution mask, and the scalars of each IR value."""

from collections.abc import Callable, Sequence
from typing import Protocol

from engine.native import BOOL, Operand, Pointer, Value, Variable
from engine.shader import ir
from engine.shader.cpu.arithmetic import Scalars, constant, element
from engine.shader.cpu.program import Program
from engine.shader.ir.shapes import scalars


class Cell(Protocol):
    @property
    def value(self) -> Value: ...

    @value.setter
    def value(self, new: Operand) -> None: ...


class Saved:
    """A variable in scratch memory, where it lasts while other threads of the group take their turn."""

    def __init__(self, frame: Pointer, offset: int, initial: Value) -> None:
        self._frame, self._offset, self._type = frame, offset, initial.type
        self.value = initial

    @property
    def _place(self) -> Pointer:
        """Worked out at each use, since that may come in another turn."""
        return (self._frame + self._offset).view(self._type)

    @property
    def value(self) -> Value:
        return self._place.load()

    @value.setter
    def value(self, new: Operand) -> None:
        self._place.store(new)


class State:
    def __init__(self, program: Program, covered: Value, cell: Callable[[Value], Cell] = Variable) -> None:
        self.program = program
        self.lanes = covered.lanes
        self.cell = cell
        self.no_lanes = BOOL[self.lanes](False)
        self.mask = covered  # the lanes that are running the code that is being emitted, helpers included
        self._covered = covered
        self._alive = Variable(covered) if program.signature.discards else None
        self._values: dict[ir.Value, Scalars] = {}
        self._kept: dict[ir.Value, list[Cell]] = {}

    @property
    def alive(self) -> Value:
        """The lanes that are real, and not helpers."""
        return self._alive.value if self._alive else self._covered

    def discard(self) -> None:
        assert self._alive
        self._alive.value &= ~self.mask

    def __getitem__(self, value: ir.Value) -> Scalars:
        if isinstance(value, ir.Constant):
            return [constant(literal) for literal in self.program.module.constants.components(value)]
        if value in self._kept:
            return [cell.value for cell in self._kept[value]]
        return self._values.get(value) or self.zeros(value)  # what is not defined has no scalar that is used

    def __setitem__(self, value: ir.Value, parts: Sequence[Value]) -> None:
        if value in self.program.kept:
            self._kept[value] = [self.cell(part) for part in parts]
        else:
            self._values[value] = list(parts)

    def zeros(self, value: ir.Value) -> Scalars:
        return [element(scalar)(0) for scalar in scalars(value.type)]

    def blanks(self, value: ir.Value) -> Scalars:
        """Zeros to start the variables that will hold a value: vectors if it may differ between lanes."""
        lanes = self.lanes if self.program.divergence.varies(value) else 1
        return [element(scalar)[lanes](0) for scalar in scalars(value.type)]

    def spread(self, value: Value) -> Value:
        return value.type[self.lanes](value)
