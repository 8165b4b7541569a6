"""The LLVM text that is being written. Writing text is several times quicker than building llvmlite's objects."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any


class Module:
    """Functions that are compiled together."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.declarations: dict[str, str] = {}
        self.shared: dict[Hashable, Any] = {}
        """Subroutines and tables, so that each is written once."""
        self.subroutines: dict[str, str] = {}
        """The text of each one that it calls, directly or not."""

    def __str__(self) -> str:
        return "\n".join([*self.declarations.values(), *self.definitions])


class Body:
    """The instructions of one function."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.slots: list[str] = []
        """Stack slots go first, where LLVM looks for those that it can turn into registers."""
        self.lines: list[str] = []
        self.loops: list[tuple[str, str]] = []
        """The labels that `continue_if` and `break_if` go to, innermost last."""
        self.end_of_when = -1
        """Where `otherwise` may follow."""
        self._names = 0

    def name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def compute(self, instruction: str) -> str:
        """Write an instruction that has a result, and return the result's name."""
        name = self.name()
        self.lines.append(f"{name} = {instruction}")
        return name

    def start(self, label: str) -> None:
        self.lines.append(f"{label[1:]}:")

    def jump(self, label: str) -> None:
        self.lines.append(f"br label {label}")

    def define(self, heading: str) -> None:
        """Add the finished function to the module."""
        self.module.definitions.append("\n".join([f"define {heading} nounwind {{", *self.slots, *self.lines, "}"]))


_body: ContextVar[Body] = ContextVar("body")


def current() -> Body:
    """The function that operators write to."""
    try:
        return _body.get()
    except LookupError:
        raise RuntimeError("native code can be written only inside `export` or a kernel") from None


@contextmanager
def writing(module: Module) -> Iterator[Body]:
    token = _body.set(Body(module))
    try:
        yield _body.get()
    finally:
        _body.reset(token)
