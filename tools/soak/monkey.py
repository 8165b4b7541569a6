"""Feeds random input to a game: to any game's scene, or to one of Ashvale's scenes or menus and nowhere else."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine import OptionsScreen, cResourceMgr
from engine.platform.events import Event, FocusChanged, Resized
from tools.soak.endurance import advance
from tools.soak.hands import random_events

SIZE = 320, 180
_AFTERMATH = 45  # steps for which the input goes on wherever it has led
_WANDERING = 300  # the same, in a game whose menus are not known
_LEAP_EVERY = 300  # steps, on average
_PATIENCE = 100  # tries on the way to a menu


@dataclass(frozen=True)
class Place:
    scene: str
    open_menu: Callable[[cResourceMgr], object] = lambda owner: None


def _hero(owner: cResourceMgr) -> Any:
    return getattr(owner.scene.current, "hero", None)


def _tap(action: str, owner: cResourceMgr) -> None:
    owner.key.tap(action)
    owner.step(2)


def _talk(owner: cResourceMgr) -> None:
    _hero(owner).figure.teleport(owner.map.object("smith").position - (0, 1.2))
    _tap("interact", owner)


def _shop(owner: cResourceMgr) -> None:
    area: Any = owner.scene.current
    area.journal.give("coin", 150)
    _talk(owner)
    for _ in range(_PATIENCE):
        if owner.scene.names[-1] == "Dialogue":
            _tap("enter", owner)


def _die(owner: cResourceMgr) -> None:
    for _ in range(_PATIENCE):
        if hero := _hero(owner):
            hero.hurt(10_000, (0, 0))
            owner.step(10)


def _options(owner: cResourceMgr) -> None:
    owner.scene.push(OptionsScreen())
    owner.step()


PLACES = {
    **{name: Place(name) for name in ("title", "village", "field", "dungeon", "boss", "ending")},
    "PauseScreen": Place("village", partial(_tap, "pause")),
    "OptionsScreen": Place("village", _options),
    "Inventory": Place("boss", partial(_tap, "bag")),
    "MapScreen": Place("dungeon", partial(_tap, "map")),
    "Dialogue": Place("village", _talk),
    "Shop": Place("village", _shop),
    "DeathScreen": Place("boss", _die),
}
"""By the name that each has on the stack of scenes."""


def monkey(owner: cResourceMgr, name: str, steps: int, seed: int, draw_every: int) -> Iterator[Counter[str]]:
    """Go on until `name` has been on top for `steps` steps. After each, yields the steps so far by top scene."""
    chance, spent = random.Random(f"{name} {seed}"), Counter[str]()
    hands, steps_away = random_events(chance), _AFTERMATH
    while spent[name] < steps:
        if steps_away >= _AFTERMATH or owner._loop.finished:
            _lead_to(name, owner)
        top = owner.scene.names[-1]
        steps_away = 0 if top == name else steps_away + 1
        if (hero := _hero(owner)) and chance.random() < 1 / _LEAP_EVERY:  # a random walk would never leave its start
            hero.figure.teleport(chance.choice([thing for thing in owner.map.objects() if not thing.model]).position)
        _feed(owner, next(hands), draw=spent.total() % draw_every == 0)
        spent[top] += 1
        yield spent


def monkey_from(owner: cResourceMgr, scene: str, steps: int, seed: int, draw_every: int) -> Iterator[Counter[str]]:
    """The same for any game. It starts `scene` again when the input has quit, or has stayed elsewhere for long."""
    hands, spent = random_events(random.Random(f"{scene} {seed}")), Counter[str]()
    steps_away = _WANDERING
    while spent[scene] < steps:
        if steps_away >= _WANDERING or owner._loop.finished:
            owner._loop.deliver([FocusChanged(False), FocusChanged(True)])
            owner.scene.clear()
            owner.start(scene)
            steps_away = 0  # a scene may open under a menu, such as its title
        if spent.total() > _PATIENCE * _WANDERING and not spent[scene]:
            raise RuntimeError(f"the input never brings {scene} to the top, only {', '.join(spent)}")
        top = owner.scene.names[-1]
        steps_away = 0 if top == scene else steps_away + 1
        _feed(owner, next(hands), draw=spent.total() % draw_every == 0)
        spent[top] += 1
        yield spent


def _feed(owner: cResourceMgr, events: list[Event], *, draw: bool) -> None:
    owner._loop.deliver(events)
    if draw and max(owner.draw.size) > 2 * SIZE[0]:  # the options offer sizes that take seconds to draw on a CPU
        owner._loop.deliver([Resized(SIZE)])
    advance(owner, draw=draw)


def _lead_to(name: str, owner: cResourceMgr) -> None:
    """Loading a scene costs hundreds of steps, so closing the menus over it is tried first."""
    place = PLACES[name]
    owner._loop.deliver([FocusChanged(False), FocusChanged(True)])  # which lets go of all that is held
    owner.key.reset_bindings()
    while (top := owner.scene.current) and top.overlay and not (owner.scene.changing or owner._loop.finished):
        if owner.scene.names[-1] == "DeathScreen":  # beneath which the hero lies dead
            break
        owner.scene.pop()
        owner.step()
    if owner.scene.names == (place.scene,) and not (owner.scene.changing or owner._loop.finished):
        place.open_menu(owner)
        if owner.scene.names[-1] == name:
            return
    owner.scene.clear()
    owner.start(place.scene)
    owner.step()
    place.open_menu(owner)
    if owner.scene.names[-1] != name:
        raise RuntimeError(f"the way to {name} has led to {owner.scene.names[-1]}")
