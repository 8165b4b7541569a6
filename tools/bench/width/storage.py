"""Tables, saves and recordings."""

from dataclasses import dataclass
from pathlib import Path

import engine
from tools.bench.width.case import Owner, Work, once


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    price: int
    weight: float


@once(10_000, 100_000)
def load_table_rows(owner: Owner, n: int, folder: Path) -> Work:
    rows = [f"item{i},Item {i},{i % 999},{i / 7:.2f}\n" for i in range(n)]
    (folder / "data").mkdir(exist_ok=True)
    (folder / f"data/items{n}.csv").write_text("id,name,price,weight\n" + "".join(rows))
    return lambda: owner.data.table(f"items{n}", Item)


def _saved(owner: Owner, megabytes: int) -> tuple[engine.SaveSlots[list[Item]], list[Item]]:
    slots = owner.data.saves(list[Item])
    bag = [Item(f"item{i}", f"Item {i}", i, i / 7) for i in range(megabytes * 11_500)]
    slots.write("quick", bag)
    return slots, bag


@once(1, 10, speedup=5, repeatable=True)
def save_write_megabytes(owner: Owner, n: int, folder: Path) -> Work:
    slots, bag = _saved(owner, n)
    return lambda: slots.write("quick", bag)


@once(1, 10, repeatable=True)
def save_read_megabytes(owner: Owner, n: int, folder: Path) -> Work:
    slots, _ = _saved(owner, n)
    return lambda: slots.read("quick")


@once(100, 200, speedup=25, repeatable=True)
def hashed_grid_side(owner: Owner, n: int, folder: Path) -> Work:
    """What a recording adds to a step of a scene that holds a list of lists."""

    class Board(engine.Scene):
        def enter(self) -> None:
            self.cells = [[(x * z) % 7 for x in range(n)] for z in range(n)]

    owner.start(Board())
    return owner.state_hash
