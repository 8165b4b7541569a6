"""One way to reach one limit."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from engine.base.limits import Limit

_GAME = """
from dataclasses import dataclass
from engine import Game

@dataclass
class Item:
    id: int
    prices: tuple[int, ...] = ()

GAME = Game("Limits", schemas={"items": Item})
"""


class Padded(NamedTuple):
    """`head`, and then zeros up to `size`, which take no room on most disks."""

    head: bytes
    size: int


Content = str | bytes | Padded
Make = Callable[[int], Content | Mapping[str, Content]]
"""Returns the file that has this amount, or that file and those that it refers to, by name."""

M = TypeVar("M", bound=Make)


@dataclass(frozen=True)
class Case:
    name: str
    limit: Limit
    file: str
    make: Make
    share: float
    """A file of this share of the limit passes. It is below 1 where the amount cannot be made exactly."""
    read: Callable[[Path], object] | None
    """For a file that `emberframe check` does not read."""

    def write(self, folder: Path, amount: int) -> Path:
        made = self.make(amount)
        for name, content in {"game.py": _GAME, **(made if isinstance(made, Mapping) else {self.file: made})}.items():
            with (folder / name).open("wb") as file:
                if isinstance(content, Padded):
                    file.write(content.head)
                    file.truncate(content.size)
                else:
                    file.write(content.encode() if isinstance(content, str) else content)
        return folder / self.file

    def load(self, path: Path) -> object:
        from engine.cli.checker import Checker

        return self.read(path) if self.read else Checker(str(path.parent)).check(path)

    def is_named_by(self, message: str, folder: Path) -> bool:
        """Whether the message gives one of the files, and the limit's name and value."""
        return str(folder) in message and self.limit.what in message and f"limit of {self.limit.most:,}" in message

    def command(self, path: Path) -> list[str]:
        if self.read:
            return [sys.executable, "-m", "tools.bench.limits.load", self.name, str(path)]
        return [sys.executable, "-c", _EMBERFRAME, "check", str(path), "--game", str(path.parent)]


_EMBERFRAME = "from engine.cli import main; raise SystemExit(main())"

CASES: dict[str, Case] = {}


def case(
    limit: Limit, file: str, *, share: float = 1, read: Callable[[Path], object] | None = None
) -> Callable[[M], M]:
    def enter(make: M) -> M:
        assert make.__name__ not in CASES
        CASES[make.__name__] = Case(make.__name__, limit, file, make, share, read)
        return make

    return enter


def repeated(pattern: str, count: int) -> str:
    """Each copy has its number in place of {n}, and the next one in place of {next}."""
    return "".join(pattern.format(n=n, next=n + 1) for n in range(count))


def shares(amount: int, most: int) -> list[int]:
    """Split `amount` into parts of at most `most`."""
    whole, rest = divmod(amount, most)
    return [most] * whole + [rest] * bool(rest)
