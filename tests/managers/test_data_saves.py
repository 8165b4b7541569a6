import copy
import json
import math
import os
import threading
import zlib
from dataclasses import dataclass, field
from enum import Enum

import numpy as np
import pytest
from numpy.typing import NDArray
from pyglm import glm

from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr, SaveError, saves

DEVICES = ["NUL", "con.x", "aux .txt", "COM1", "lpt¹", "CONOUT$"]  # on Windows


class Rank(Enum):
    SQUIRE = "squire"


@dataclass
class Progress:
    gold: int
    name: str = ""
    rank: Rank = Rank.SQUIRE
    best_time: float = math.inf
    place: glm.vec3 = field(default_factory=glm.vec3)
    bag: dict[int, tuple[str, int]] = field(default_factory=dict)


@pytest.fixture
def data(user_dir):
    return DataMgr(Scopes(), [], {}, user_dir, True)


@pytest.fixture
def slots(data):
    return data.saves(Progress)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def test_a_save_comes_back_typed(slots):
    progress = Progress(np.int32(5), "늑대 {x}", place=glm.vec3(1, 2, 3), bag={10: ("potion", 2), 9: ("key", 1)})
    assert (slots.read("첫 번째"), slots.names(), slots.saved_at("첫 번째")) == (None, [], None)
    slots.write("첫 번째", progress)
    assert slots.read("첫 번째") == progress
    assert list(slots.read("첫 번째").bag) == [10, 9]


def test_arrays_and_quaternions(data):
    @dataclass
    class World:
        seen: NDArray[np.uint8]
        heights: np.ndarray
        turn: glm.quat

    slots = data.saves(World)
    slots.write("a", World(np.eye(2, dtype=np.uint8), np.array([0.5]), glm.quat(1, 2, 3, 4)))
    world = slots.read("a")
    assert (world.seen.dtype, world.seen.tolist()) == (np.uint8, [[1, 0], [0, 1]])
    assert (world.heights.tolist(), world.turn) == ([0.5], glm.quat(1, 2, 3, 4))


def test_names_come_latest_first_and_delete_takes_the_backup_too(slots):
    for name in ("a", "b", "b", "c.json"):
        slots.write(name, Progress(1))
    for age, name in enumerate(["b", "c.json", "a"]):
        os.utime(slots.folder / f"{name}.json", (10**9 - age, 10**9 - age))
    assert slots.names() == ["b", "c.json", "a"]
    slots.delete("b")
    assert (slots.names(), slots.read("b")) == (["c.json", "a"], None)


def test_migrations_run_in_order_and_leave_the_file_alone(data):
    data.saves(dict).write("a", {"coins": 2})
    migrations = {1: lambda old: {"gold": old["coins"]}, 2: lambda old: old | {"gold": old["gold"] * 100}}
    slots = data.saves(Progress, version=3, migrations=migrations)
    before = contents(slots.folder)
    assert slots.read("a") == Progress(200)
    with pytest.raises(SaveError, match="needs a migration from 2"):
        data.saves(Progress, version=3, migrations={1: dict}).read("a")
    with pytest.raises(SaveError, match=r"coins: Progress has no such field.*; if the saved type has changed"):
        data.saves(Progress).read("a")
    with pytest.raises(SaveError, match=r"missing required field gold; convert it in migrations\[1\]"):
        data.saves(Progress, version=2, migrations={1: lambda old: {}}).read("a")
    assert contents(slots.folder) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: raw[:-20],
        lambda raw: bytes(len(raw)),
        lambda raw: b"[1]",
        lambda raw: raw.replace(b'"gold": 2', b'"gold": 3'),
        lambda raw: raw.replace(b'"version": 1', b'"version": 0'),
        lambda raw: raw.replace(b'"format": 2', b'"format": 0'),
        lambda raw: raw.replace(b"checksum", b"checksun"),
    ],
)
def test_a_damaged_save_is_set_aside_and_the_backup_is_read(slots, damage, caplog):
    slots.write("a", Progress(1))
    slots.write("a", Progress(2))
    path = slots.folder / "a.json"
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert slots.read("a") == Progress(1)
    assert "was set aside as a.json.damaged-1" in caplog.text
    slots.write("a", Progress(4))
    assert (slots.read("a"), contents(slots.folder)["a.json.damaged-1"]) == (Progress(4), damaged)


def test_writing_over_a_damaged_save_keeps_it_and_the_good_backup(slots):
    slots.write("a", Progress(1))
    slots.write("a", Progress(2))
    for number, junk in enumerate([b"first", b"second"], 1):
        (slots.folder / "a.json").write_bytes(junk)
        slots.write("a", Progress(3))
        assert contents(slots.folder)[f"a.json.damaged-{number}"] == junk
    assert b'"gold": 1' in contents(slots.folder)["a.json.bak"]


def test_damage_with_no_backup_is_an_error(slots):
    slots.write("a", Progress(1))
    (slots.folder / "a.json").write_text("{")
    with pytest.raises(SaveError, match="no good backup"):
        slots.read("a")
    assert contents(slots.folder) == {"a.json.damaged-1": b"{"}


def test_an_editors_layout_is_no_damage_and_an_edit_needs_the_checksum_gone(slots):
    slots.write("a", Progress(1, "Größe"))
    path = slots.folder / "a.json"
    tree = json.loads(path.read_text().replace("0.0", "0"))
    path.write_text(json.dumps(tree, indent=4, sort_keys=True, ensure_ascii=False), "utf-16", newline="\r\n")
    assert slots.read("a") == Progress(1, "Größe")
    path.write_text(json.dumps({"format": 1, "version": 1, "data": {"gold": 999}}))
    assert slots.read("a") == Progress(999)


@pytest.mark.parametrize(
    ("newer", "text"),
    [
        ("version", None),
        ("version", '{"format": 1, "version": 2, "checksum": "of another kind", "data": 0}'),
        ("format", '{"format": 3, "anything": "else"}'),
    ],
)
def test_a_newer_save_is_refused_and_untouched(data, slots, newer, text):
    slots.write("a", Progress(1))
    data.saves(Progress, version=2).write("a", Progress(2))
    if text:
        (slots.folder / "a.json").write_text(text)
    before = contents(slots.folder)
    for use in (lambda: slots.read("a"), lambda: slots.write("a", Progress(3))):
        with pytest.raises(SaveError, match=f"newer game .*{newer} [23],"):
            use()
    assert contents(slots.folder) == before


@pytest.mark.parametrize("name", ["", "..", "../a", "a/b", "a\\b", "C:a", "a.", "a\0", "x" * 200, *DEVICES])
def test_a_name_cannot_leave_the_folder(slots, user_dir, name):
    for use in (slots.read, slots.delete, lambda name: slots.write(name, Progress(1))):
        with pytest.raises(SaveError, match="cannot name a save"):
            use(name)
    assert not list(user_dir.iterdir())


@pytest.mark.parametrize("value", [Progress("rich"), Progress(1, name=print)])
def test_what_could_not_be_read_back_is_not_written(slots, value):
    slots.write("a", Progress(1))
    with pytest.raises(TypeError, match="saved"):
        slots.write("a", value)
    assert slots.read("a") == Progress(1)


def test_names_that_differ_in_case_or_composition_are_one_slot_everywhere(slots):
    slots.write("Héro", Progress(1))
    (slots.folder / "Héro.json").rename(slots.folder / "He\u0301ro.json")  # as a copy from macOS has it
    assert (slots.names(), slots.read("Héro")) == (["Héro"], Progress(1))
    slots.write("HÉRO", Progress(2))
    assert (slots.names(), slots.read("héro")) == (["Héro"], Progress(2))
    slots.delete("héro")
    assert contents(slots.folder) == {}


def test_a_number_too_large_for_its_array_is_named(data):
    data.saves(list).write("a", [[1], [300]])
    with pytest.raises(SaveError, match=r"\[1\]: .*300"):
        data.saves(list[NDArray[np.uint8]]).read("a")


def test_the_checksum_of_the_values_is_the_same_with_every_version_of_its_libraries(data):
    value = {"z": [1.0, -0.0, 0.1, 1e-7, 1e22, 5e-324, 2**70, math.inf, None], "é": '\n"\x7f\u2028😀', "a": {"b": 2.0}}
    data.saves(dict).write("a", value)
    canonical = (
        '[1,{"a":{"b":2},"z":[1,0,0.1,1e-7,1e22,5e-324,1180591620717411303424,null,null],"é":"\\n\\"\x7f\u2028😀"}]'
    )
    stored = json.loads((data.saves(dict).folder / "a.json").read_text())
    assert stored["checksum"].startswith(f"{zlib.crc32(canonical.encode()):08x}-")


@dataclass
class Party:
    members: list[Progress]
    by_name: dict[str, Progress]


def test_many_records_come_back_as_a_few_do_and_a_fault_has_its_path(data):
    slots = data.saves(Party)
    members = [Progress(i, "é" * i, place=glm.vec3(i), bag={i: ("a", i)}) for i in range(20)]
    slots.write("a", party := Party(members, {str(i): each for i, each in enumerate(members)}))
    assert slots.read("a") == party
    for name, wrong, path in (
        ("gold", "3", r"members\[13\]\.gold: expected int"),
        ("name", "\ud800", r"members\[13\]\.name: .* half of a character"),
        ("bag", {1: ("a", "b")}, r"members\[13\]\.bag\[1\]\[1\]: expected int"),
        ("undeclared", 1, r"members\[13\]\.undeclared: is not a field"),
    ):
        setattr(faulty := copy.copy(members[13]), name, wrong)
        with pytest.raises(TypeError, match=path):
            slots.write("a", Party([*members[:13], faulty, *members[14:]], {}))


@dataclass
class Link:
    next: "Link | None" = None
    same: "Link" = None


def test_many_records_that_contain_themselves_are_refused(data):
    links = [Link() for _ in range(20)]
    for link in links:
        link.same = link
    with pytest.raises(TypeError, match="contains itself"):
        data.saves(list[Link]).write("a", links)


@pytest.fixture
def slow_disk(monkeypatch):
    """Writes wait until it is set."""
    ready, write = threading.Event(), saves.write_atomically
    monkeypatch.setattr(saves, "write_atomically", lambda *arguments: ready.wait(20) and write(*arguments))
    return ready


def test_a_background_write_returns_before_the_disk_has_it_and_saves_the_value_as_it_was(data, slots, slow_disk):
    slots.write("a", progress := Progress(1), background=True)
    progress.gold = 2
    data.fixed_update(1 / 60)
    assert not (slots.folder / "a.json").exists()
    slow_disk.set()
    assert data.saves(Progress).read("a") == Progress(1)


@pytest.mark.parametrize("then", ["write", "delete", "names", "shut_down"])
def test_what_follows_a_background_write_comes_after_it(data, slots, slow_disk, user_dir, then):
    slots.write("a", Progress(1), background=True)
    threading.Timer(0.05, slow_disk.set).start()
    act, left = {
        "write": (lambda: slots.write("a", Progress(2)), Progress(2)),
        "delete": (lambda: slots.delete("a"), None),
        "names": (slots.names, Progress(1)),
        "shut_down": (data.shut_down, Progress(1)),
    }[then]
    act()
    assert slow_disk.is_set()
    assert DataMgr(Scopes(), [], {}, user_dir, True).saves(Progress).read("a") == left


def test_the_player_is_told_of_a_background_write_that_fails(data, slots, monkeypatch, caplog):
    def full(path, raw):
        raise OSError(28, "No space left on device")

    slots.write("a", Progress(1))
    data.save_trouble.subscribe((told := []).append)
    monkeypatch.setattr(saves, "write_atomically", full)
    slots.write("a", Progress(2), background=True)
    assert slots.read("a") == Progress(1)
    assert told == ["save_failed"]
    assert "No space left" in caplog.text
    with pytest.raises(SaveError, match="cannot name a save"):
        slots.write("a/b", Progress(2), background=True)
