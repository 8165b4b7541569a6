import logging
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from types import SimpleNamespace

import numpy as np
import pytest
from pyglm import glm

from engine import Scene
from engine.base.state import StateHash
from tests.processes import python

Mood = Enum("Mood", {"CALM": object(), "CROSS": object()})


class Thing:
    def __init__(self, value):
        self.value = value


class Slotted:
    __slots__ = ("unset", "value")

    def __init__(self, value):
        self.value = value


@dataclass
class Record:
    value: object


def digest(value):
    state = StateHash()
    state.add(value)
    return state.hexdigest()


def chain(value):
    things = [Thing(0) for _ in range(3000)]
    for index, thing in enumerate(things):
        thing.next, thing.previous = things[(index + 1) % 3000], things[index - 1]
    things[1500].value = value
    return things[0]


@pytest.mark.parametrize(
    "hold",
    [
        Thing,
        Slotted,
        Record,
        chain,
        lambda value: SimpleNamespace(value=value),
        lambda value: {Thing(Thing([value])), Thing(Thing([0]))},
        lambda value: {Thing(0): value, Thing(1): 0},
        lambda value: {(0, 1): Thing(value)},
        lambda value: [[0] * 200] * 199 + [[value] * 200],
        lambda value: np.array([Thing(value)]),
    ],
)
@pytest.mark.parametrize("pair", [(1, 2), (Mood.CALM, Mood.CROSS), (glm.vec2(0), glm.vec2(1)), ((1, 2), (2, 1))])
def test_the_hash_follows_a_value_wherever_it_is_held(hold, pair):
    assert digest(hold(pair[0])) == digest(hold(pair[0])) != digest(hold(pair[1]))


def test_what_is_not_state_is_left_out():
    class Player(Thing):
        @cached_property
        def portrait(self):
            return id(self)

    class Camera(Thing):
        def hashed_state(self):
            return None

    player = Player([logging.getLogger("a"), print, Camera(1)])
    before = digest(player)
    player.value, player._glow = [logging.getLogger("b"), len, Camera(2)], player.portrait
    assert digest(player) == before


def test_a_scene_s_objects_are_in_the_state_hash(play):
    run = play(Scene())
    run.current.player = player = Thing(1)
    player.scene, player.figure = run.current, run.character.spawn(None)
    player.figure.release()
    before, player.value = run.owner.state_hash(), 99
    assert run.owner.state_hash() != before


def test_the_hash_is_the_same_in_every_process(monkeypatch):
    script = """
import random
from engine.base.state import StateHash
class Cell: pass
cells = [Cell() for _ in range(50)]
random.shuffle(cells)
for index, cell in enumerate(cells):
    cell.kind, cell.near, cell.tags = index % 3, {cells[index - 1], cells[index - 7]}, {"wet", "dark", ("a", 1)}
state = StateHash()
state.add(set(cells), {cell: cell.kind for cell in set(cells)}, {name: [name] for name in set("abcdef")})
print(state.hexdigest())
"""
    digests = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        digests.add(python("-c", script))
    assert len(digests) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [(1, 2), (1, 1.0), (1, True), (0.0, -0.0), (2**70, 2**71), ("a", "b"), (None, 0), (Thing(1), Thing(2))],
)
def test_any_cell_of_a_long_row_counts(one, other):
    def grid(cell):
        return [[0] * 100, [0] * 60 + [cell] + [0] * 39]

    assert digest(grid(one)) == digest(grid(one)) != digest(grid(other))


def test_a_long_list_may_hold_arrays_of_any_shapes_after_a_number():
    arrays = [np.zeros(length) for length in range(2, 40)]
    assert digest([0.0, *arrays]) != digest([1.0, *arrays])
