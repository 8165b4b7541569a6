"""The saves and options in `released/`, which 0.1.0 wrote by running this file with that folder as its argument."""

import math
import sys
from dataclasses import dataclass, field
from datetime import date
from enum import Enum, IntFlag
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglm import glm


class Rank(Enum):
    SQUIRE = "squire"
    KNIGHT = "knight"


class Seen(IntFlag):
    CAVE = 1
    KEEP = 2


class Cell(NamedTuple):
    row: int
    column: int


@dataclass
class Item:
    name: str


@dataclass
class Sword(Item):
    damage: int = 0


@dataclass
class Hero:
    name: str
    ranks: dict[Rank, float]
    seen: Seen
    mode: Literal["easy", "hard"]
    bag: list[Item]
    keys: dict[int, tuple[str, bool]]
    visited: frozenset[tuple[int, int]]
    cell: Cell
    place: glm.vec3
    tile: glm.ivec2 | None
    turn: glm.quat
    fog: NDArray[np.uint8]
    heights: np.ndarray
    born: date
    token: bytes
    notes: Any
    health: int = field(init=False)

    def __post_init__(self):
        self.health = 100


def hero():
    value = Hero(
        name="늑대 Größe 🐺",
        ranks={Rank.KNIGHT: math.inf, Rank.SQUIRE: 0.5},
        seen=Seen.CAVE | Seen.KEEP,
        mode="hard",
        bag=[Item("rope"), Sword("axe", 9)],
        keys={10: ("gate", True), -9: ("chest", False)},
        visited=frozenset({(1, 2)}),
        cell=Cell(3, 4),
        place=glm.vec3(1, -2.5, 0.1),
        tile=glm.ivec2(5, 6),
        turn=glm.quat(1, 2, 3, 4),
        fog=np.eye(7, dtype=np.uint8),
        heights=np.array([0.5, 1e300]),
        born=date(2020, 2, 29),
        token=b"\0\xff",
        notes={"$class": "Sword", "list": [None, {"$tuple": [1]}]},
    )
    value.health = 35
    return value


SAVES = {
    "hero": (Hero, hero()),
    "Plain 1": (dict, {"$set": [1, 2], "price": {"$": 2**70}, "nested": [{"$dict": [["a", 1.0]]}, "$vec3"]}),
    "best": (int, 12),
}
OPTIONS = {"language": "ko", "audio.music": 0.25, "game.name": "Größe", "game.lives": 5, "keys.jump": ("j", "pad_b")}


def define_options(owner):
    owner.option.define("game.name", "")
    owner.option.define("game.lives", 3)
    owner.key.bind("jump", "space")


if __name__ == "__main__":
    from engine import cResourceMgr

    with cResourceMgr.instance(headless=True, driver="null", user_dir=sys.argv[1]) as owner:
        owner.data.saves(int).write("best", 11)  # which becomes the backup
        for name, (kind, value) in SAVES.items():
            owner.data.saves(kind).write(name, value)
        define_options(owner)
        for key, value in OPTIONS.items():
            owner.option[key] = value
