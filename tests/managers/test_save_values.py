"""What is read from a save equals what was written, types included."""

from __future__ import annotations

import dataclasses
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import InitVar, dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntFlag, StrEnum
from random import Random
from typing import Any, Generic, Literal, NamedTuple, TypedDict, TypeVar, Union
from uuid import UUID

import numpy as np
import pytest
from numpy.typing import NDArray
from pyglm import glm

from engine.managers.data import SaveError, SaveSlots
from engine.managers.data.save_queue import SaveQueue
from tests.support import slow

T = TypeVar("T")


@dataclass(frozen=True)
class Item:
    name: str


@dataclass(frozen=True, slots=True)
class Sword(Item):
    damage: int = 0


@dataclass
class Bag:
    items: list[Item]
    rest: Any = None


@dataclass
class Box(Generic[T]):
    content: T


@dataclass
class Tree:
    children: list[Tree | Item]


@dataclass
class Stranger:
    pass


@dataclass
class Hero:
    most: int
    health: int = field(init=False)

    def __post_init__(self):
        self.health = self.most
        self.title = f"of {self.most}"


@dataclass
class Rolled:
    seed: InitVar[int]
    strength: int = 0

    def __post_init__(self, seed):
        self.strength = seed % 7


class Rank(StrEnum):
    SQUIRE = "squire"
    TAG = "$class"


class Way(Enum):
    UP = (0, 1)
    HALF = 0.5
    ONE = 1


class Seen(IntFlag):
    CAVE = 1
    KEEP = 2


class Cell(NamedTuple):
    row: int
    column: int


class Stats(TypedDict):
    place: glm.vec3
    best: tuple[int, int]


@pytest.fixture
def saves(tmp_path):
    return lambda kind, version=1, migrations=None: SaveSlots(tmp_path, kind, version, migrations or {}, SaveQueue())


def described(value):
    """Equal for two values only if every type, order and bit is."""
    if dataclasses.is_dataclass(value):
        inner = [described(getattr(value, each.name)) for each in dataclasses.fields(value)]
    elif isinstance(value, dict):
        inner = [(described(key), described(item)) for key, item in value.items()]
    elif isinstance(value, set | frozenset):
        inner = sorted(repr(described(item)) for item in value)
    elif isinstance(value, list | tuple | deque):
        inner = [*map(described, value)]
    elif isinstance(value, np.ndarray | np.generic):
        inner = value.dtype, value.shape, value.tobytes()
    else:
        inner = repr(value.to_list() if hasattr(value, "to_list") else value)
    return type(value), inner, getattr(value, "maxlen", None), getattr(value, "default_factory", None)


KEYS = {
    int: [0, -7, 2**70, True, np.int16(-3)],
    float: [0.1, -0.0, 1.0, 3, math.inf, 1e300, np.float32(0.1), np.float64(2)],
    bool: [True, False, np.True_],
    str: ["", "7", "null", "늑대 🐺", "$", "$class", "$tuple", '"$set"', "\0\r\n", "squire"],
    None: [None],
    bytes: [b"", b"\0\xff", bytes(range(256))],
    Rank: [*Rank],
    Way: [*Way],
    Seen: [Seen(0), Seen.CAVE | Seen.KEEP],
    Literal["a", 1, True, Way.UP]: ["a", 1, True, Way.UP],
    Item: [Item("rope"), Sword("axe", 9)],
    Cell: [Cell(1, 2)],
    tuple[int, str]: [(1, "2")],
    glm.ivec2: [glm.ivec2(1, -2)],
    date: [date(2020, 2, 29), datetime(2020, 1, 2, 3, 4, 5, 6), datetime(2020, 1, 2, tzinfo=UTC)],
    complex: [1 - 2j],
    Decimal: [Decimal("1.10")],
    UUID: [UUID(int=5)],
    timedelta: [timedelta(days=-1, microseconds=3)],
}
LEAVES = KEYS | {
    glm.vec3: [glm.vec3(1, 0.1, math.inf)],
    glm.dvec2: [glm.dvec2(0.1, 1e300)],
    glm.bvec2: [glm.bvec2(True, False)],
    glm.quat: [glm.quat(1, 2, 3, 4)],
    glm.mat3x2: [glm.mat3x2(1, 2, 3, 4, 5, 6)],
    float | None: [math.nan, None],
    NDArray[np.float32]: [np.zeros((0, 3), "f4"), np.arange(60, dtype="f4").reshape(6, 10).T, np.array(0.1)],
    np.ndarray: [
        *(np.arange(size).astype(kind) for size in (3, 40) for kind in ("?", ">u2", "u8", "f2", "c8", "U2", "M8[s]")),
        np.ones(2, [("at", "f4", (3,)), ("id", "i8")]),
    ],
    Stats: [{"place": glm.vec3(1), "best": (1, 2)}],
    Tree: [Tree([Tree([Sword("a")]), Item("b")])],
    Hero: [Hero(5)],
}


def typed_value(random, depth):
    """A type, and a function that makes values of it."""
    if depth == 0 or random.random() < 0.15:
        hint = random.choice([*LEAVES])
        return hint, lambda: random.choice(LEAVES[hint])
    (inner, make), (other, make_other) = typed_value(random, depth - 1), typed_value(random, depth - 1)
    key = random.choice([*KEYS])

    def some():
        return [make() for _ in range(random.randrange(4))]

    def keyed():
        return {random.choice(KEYS[key]): item for item in some()}

    return random.choice(
        [
            (list[inner], some),
            (tuple[inner, ...], lambda: tuple(some())),
            (tuple[inner, other], lambda: (make(), make_other())),
            (Sequence[inner], lambda: random.choice([list, tuple])(some())),
            (deque[inner], lambda: deque(some(), random.choice([None, 0, 5]))),
            (set[key], lambda: set(keyed())),
            (frozenset[key], lambda: frozenset(keyed())),
            (dict[key, inner], keyed),
            (dict, keyed),
            (Mapping[key, inner], lambda: random.choice([OrderedDict, lambda d: defaultdict(list, d)])(keyed())),
            (Counter[key], lambda: Counter(list(keyed()))),
            (Box[inner], lambda: Box(make())),
            (Union[inner, other], lambda: random.choice([make, make_other])()),  # noqa: UP007 - None | None fails
            (Any, make),
        ]
    )


@pytest.mark.parametrize("examples", [300, slow(5000)])
def test_any_value_of_the_declared_type_comes_back(saves, monkeypatch, examples):
    monkeypatch.setattr("os.fsync", int)
    for seed in range(examples):
        hint, make = typed_value(Random(seed), 3)
        value, slots = make(), saves(tuple[hint, tuple[*LEAVES, Box] | None])  # the second names every class
        slots.write("a", (value, None))
        assert described(slots.read("a")[0]) == described(value), (seed, hint)


@pytest.mark.parametrize("examples", [600, slow(10_000)])
def test_any_value_that_is_accepted_comes_back_whatever_the_type(saves, monkeypatch, examples):
    monkeypatch.setattr("os.fsync", int)
    accepted = 0
    for seed in range(examples):
        random = Random(seed)
        slots, value = saves(typed_value(random, 2)[0]), typed_value(random, 2)[1]()
        try:
            slots.write("a", value)
        except TypeError:
            continue
        accepted += 1
        assert described(slots.read("a")) == described(value), seed
    assert examples / 20 < accepted < examples / 2


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (Bag, Bag([Sword("axe", 9)], rest={Sword("key"): {Item("rope")}})),
        (dict, {"bag": {7: 3}}),
        (dict, {"at": glm.vec3(1, 2, 3), "seen": {4}}),
        (Bag, Bag([], rest=[{"$class": "Sword", "name": "axe"}, {"$tuple": [1]}, {"$dict": []}])),
        (Rolled, Rolled(10)),
    ],
)
def test_a_save_comes_back_as_it_was_written(saves, kind, value):
    saves(kind).write("a", value)
    assert described(saves(kind).read("a")) == described(value)


def changed(value, **attributes):
    vars(value).update(attributes)
    return value


def test_what_was_saved_wins_over_post_init(saves):
    saves(Hero).write("a", changed(Hero(100), health=35))
    assert vars(saves(Hero).read("a")) == {"most": 100, "health": 35, "title": "of 100"}


def loop():
    (items := []).append(items)
    return items


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        (Bag, Bag([Item("a"), Item(5)]), r"items\[1\]\.name: expected str, found the int 5"),
        (Bag, Bag((Item("a"),)), "items: expected list, found the tuple"),
        (Bag, Bag([], {"on": [print]}), r"rest\['on'\]\[0\]: a builtin_function_or_method cannot be saved"),
        (Bag, Bag([], Stranger()), "rest: the save's type does not name the class Stranger"),
        (dict, {"a": {range(1): 1}}, r"\['a'\] \(the key range\(0, 1\)\): a range cannot be saved"),
        (dict, {"a": np.array([None])}, r"\['a'\]: an array of object cannot be saved"),
        (dict, {"a": np.ma.masked_array([1], [True])}, r"\['a'\]: a MaskedArray cannot be saved"),
        (dict, {"a": defaultdict(lambda: 1)}, r"\['a'\]: a defaultdict of"),
        (list[str], ["\ud83d\ude00"], r"\[0\]: .* half of a character"),
        (list[Bag], [changed(Bag([]), gold=5)], r"\[0\]\.gold: is not a field, and would be lost"),
        (Hero, changed(Hero(1), title="king"), "title: would be read back as 'of 1'"),
        (tuple[int, int], (1, 2, 3), "expected 2 items, found 3"),
        (list, loop(), r"\[0\]\[0\].*contains itself"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_come_back_is_refused_with_its_path(saves, tmp_path, kind, value, message):
    with pytest.raises(TypeError, match=f"not saved: {message}"):
        saves(kind).write("a", value)
    assert not list(tmp_path.iterdir())


def test_a_renamed_field_is_not_dropped(saves):
    @dataclass
    class Old:
        gold: int = 0

    @dataclass
    class New:
        coins: int = 0

    saves(list[Old]).write("a", [Old(500)])
    with pytest.raises(SaveError, match=r"\[0\]\.gold: New has no such field.*version=2.*migrations\[1\]"):
        saves(list[New]).read("a")
    assert saves(list[New], 2, {1: lambda old: [{"coins": old[0]["gold"]}]}).read("a") == [New(500)]


@pytest.mark.parametrize("name", ["Stranger", "Bag", "subprocess.Popen", "object", 5])
def test_a_file_names_only_classes_that_the_type_allows(saves, tmp_path, name):
    data = {"items": [{"$class": name}], "rest": None}
    (tmp_path / "a.json").write_text(json.dumps({"format": 2, "version": 1, "data": data}))
    with pytest.raises(SaveError, match=r"items\[0\]: holds the class"):
        saves(Bag).read("a")


def test_a_migration_sees_plain_data_and_may_copy_it_or_rename_a_class(saves):
    def migrate(old):
        assert old == {
            "items": [{"name": "rope"}, {"$class": "Sword", "name": "axe", "damage": 9}],
            "rest": [{"$class": "Sword", "name": "key", "damage": 0}, {"$class": "mine"}, {7: (1, 2)}],
        }
        old["items"][0] |= {"$class": "Sword"}
        return deepcopy(old)

    rest = [Sword("key"), {"$class": "mine"}, {7: (1, 2)}]
    saves(Bag).write("a", Bag([Item("rope"), Sword("axe", 9)], rest))
    assert saves(Bag, 2, {1: migrate}).read("a") == Bag([Sword("rope"), Sword("axe", 9)], rest)


def test_a_large_array_is_compact_writable_and_covered_by_the_checksum(saves, tmp_path):
    fog = np.random.default_rng(0).random((1000, 1000)) < 0.01
    (slots := saves(dict)).write("a", {"fog": fog})
    read = slots.read("a")["fog"]
    assert ((read == fog).all(), read.flags.writeable) == (True, True)
    raw = (tmp_path / "a.json").read_bytes()
    assert len(raw) < fog.nbytes / 10
    (tmp_path / "a.json").write_bytes(raw[:-2000] + raw[-2000:-1000].swapcase() + raw[-1000:])
    with pytest.raises(SaveError, match="damaged"):
        slots.read("a")
