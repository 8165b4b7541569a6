"""Characters, each with its own controller and animation. Crowds belong to the mob manager."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.base.lifetime import ScopedSet, Scopes, Signal, Subscription, is_freed
from engine.managers.character.body import Body
from engine.managers.character.character import Character
from engine.managers.character.volumes import HitVolume
from engine.managers.manager import Manager
from engine.world.points import flatten

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.data import DataMgr
    from engine.managers.map import MapMgr
    from engine.render.draw_list import DrawList


@dataclass(frozen=True, slots=True)
class Hit:
    attacker: Character
    victim: Character
    volume: HitVolume
    part: str
    """The name of the hurt volume that was touched, or "body"."""
    direction: glm.vec2
    """A unit vector (x, z) from the attacker to the victim."""


class CharacterMgr(Manager):
    def __init__(self, scopes: Scopes, data: DataMgr, map: MapMgr) -> None:
        super().__init__(scopes)
        self._data = data
        self._map = map
        self._characters: ScopedSet[Character] = ScopedSet()
        self._hits: Signal[[Hit]] = Signal()
        self._spawned = 0

    def spawn(
        self,
        model: str | Path | None,
        position: Iterable[float] = (0.0, 0.0),
        yaw: float = 0.0,
        *,
        radius: float = 0.4,
        height: float = 1.8,
        scale: float = 1.0,
        team: str = "",
    ) -> Character:
        """Place a character as `Character.teleport` does. `scale` applies to the model, not to the capsule."""
        if not (radius > 0 and height > 0):
            raise ValueError(f"a character's radius and height must be more than 0, not {radius} and {height}")
        position = tuple(position)
        check_all_finite(position=flatten(position), yaw=yaw, scale=scale)
        character = Character(
            self._scopes, self._data, self._map, self._spawned, Body(glm.dvec3(), radius, height), model
        )
        character.scale, character.team = scale, team
        character.teleport(position, yaw)
        self._characters.add(character, self._scopes.current)
        character.on_release(partial(self._characters.discard, character))
        self._spawned += 1
        return character

    def on_hit(self, listener: Callable[[Hit], object]) -> Subscription:
        """Call `listener` for each blow that one character lands on another."""
        return self._scoped(self._hits.subscribe(self._scopes.bind_visible(listener)).release)

    def __iter__(self) -> Iterator[Character]:
        return self._characters.visible()

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def clear(self) -> None:
        for character in self._characters:
            character.release()
        self._hits = Signal()
        self._spawned = 0

    def fixed_update(self, dt: float) -> None:
        running = list(self._characters.running())
        events = [event for character in running for event in character.fixed_update(dt)]
        for one, other in combinations([character.body for character in running if character.solid], 2):
            self._separate(one, other)
        for event in events:
            event.emit()

        running = [character for character in running if not is_freed(character)]
        for character in running:
            character.end_step(dt)
        for hit in [hit for attacker in running for hit in _landed(attacker, running)]:
            if not (is_freed(hit.attacker) or is_freed(hit.victim)):
                self._hits.emit(hit)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        for character, own_alpha in self._characters.interpolated(alpha):
            character.submit_draws(draw, own_alpha)

    def hash_state(self, state: StateHash) -> None:
        state.add(self._spawned)
        for character in self._characters:
            character.hash_state(state)

    def _separate(self, one: Body, other: Body) -> None:
        x, y, z = other.position - one.position
        overlap = one.radius + other.radius - glm.length(glm.dvec2(x, z))
        if overlap <= 0 or not -other.height < y < one.height:
            return
        apart = glm.dvec2(_direction(x, z)) * overlap
        share = other.mass / (one.mass + other.mass)
        one.shift(self._map, -apart * share)
        other.shift(self._map, apart * (1 - share))


def _landed(attacker: Character, characters: list[Character]) -> Iterator[Hit]:
    for victim, volume, part in attacker.land_blows(characters):
        x, _, z = victim.position - attacker.position
        yield Hit(attacker, victim, volume, part, _direction(x, z))


def _direction(x: float, z: float) -> glm.vec2:
    return glm.vec2(glm.normalize(glm.dvec2(x, z))) if x * x + z * z > 1e-18 else glm.vec2(1, 0)
