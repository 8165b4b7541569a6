"""Characters, each with its own controller and animation. Crowds belong to the mob manager."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.base.arrays import Ints
from engine.base.lifetime import ScopedSet, Scopes, Signal, Subscription, is_freed
from engine.managers.character.body import Body
from engine.managers.character.character import Character
from engine.managers.character.figures import Figure, draw_figures, pose_nodes
from engine.managers.character.locomotion import checked_place
from engine.managers.character.movement import Movement
from engine.managers.character.volumes import HitVolume
from engine.managers.manager import Manager
from engine.world.points import lengths

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.map import MapMgr
    from engine.managers.world import World
    from engine.managers.world.core import WorldCore
    from engine.managers.world.library import ModelLike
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
    def __init__(self, scopes: Scopes, map: MapMgr) -> None:
        super().__init__(scopes)
        self._map = map
        self._movement = Movement(scopes, map)
        self._running: list[Character] = []
        self._members: dict[World, Ints] | None = None  # their controllers, until a character goes
        self._characters: ScopedSet[Character] = ScopedSet()
        self._hits: Signal[[Hit]] = Signal()
        self._spawned = 0
        self._world_created = map.worlds.created.subscribe(self._follow_physics)
        for world in map.worlds:
            self._follow_physics(world)

    def spawn(
        self,
        model: ModelLike | None,
        position: Iterable[float] = (0.0, 0.0),
        yaw: float = 0.0,
        *,
        radius: float = 0.4,
        height: float = 1.8,
        scale: float = 1.0,
        team: str = "",
    ) -> Character:
        """Place a character as `Character.teleport` does. `scale` applies to the model, not to the capsule."""
        place, body = checked_place(position), Body(radius, height)
        check_all_finite(yaw=yaw, scale=scale)
        world = self._map.world
        character = Character(world, self._movement, self._spawned, body, model)
        self._characters.add(
            character, self._scopes.current if self._scopes.current is not self._scopes.program else world.scope
        )
        world.core.listen("release", character.hierarchy_row, partial(self._forget, character))
        character.scale, character.team = scale, team
        character.teleport(place, yaw)
        self._spawned += 1
        return character

    def on_hit(self, listener: Callable[[Hit], object]) -> Subscription:
        """Call `listener` for each hit that one character lands on another."""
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
        walks_ended: list[Callable[[], object]] = []
        for character in running:
            character.advance_walk(dt, walks_ended)
        if self._members is None or running != self._running:
            self._running, self._members = running, _members_of(running)
        for character in running:
            character.apply_root_motion(dt)
        self._movement.step(self._members, dt)
        events: list[Signal[[]]] = []
        for character in running:
            character.advance_animation(dt, events)
        pose_nodes(character.drawn_figure for character in running)
        for event in events:
            event.emit()
        for listener in walks_ended:
            listener()

        running = (
            [character for character in running if character in self._characters] if events or walks_ended else running
        )
        if volumes := [(character, volume) for character in running for volume in character.advance_hit_volumes(dt)]:
            for hit in list(_find_hits(volumes, running)):
                if not (is_freed(hit.attacker) or is_freed(hit.victim)):
                    self._hits.emit(hit)

    def submit_draws(self, draw: DrawList, alpha: float) -> None:
        figures: dict[tuple[WorldCore, float], list[Figure]] = defaultdict(list)
        for character, own_alpha in self._characters.interpolated(alpha):
            figure = character.drawn_figure
            figures[figure.core, own_alpha].append(figure)
            if character.blob_shadow:
                character.submit_blob_shadow(draw, own_alpha)
        for (core, own_alpha), members in figures.items():
            draw_figures(core, members, draw, own_alpha)

    def hash_state(self, state: StateHash) -> None:
        state.add(self._spawned, self._movement.controllers.hashed_state())
        for character in self._characters:
            character.hash_state(state)

    def shut_down(self) -> None:
        self._world_created.release()
        self.clear()

    def _forget(self, character: Character) -> None:
        self._characters.discard(character)
        self._running, self._members = [], None

    def _follow_physics(self, world: World) -> None:
        def follow() -> None:
            if not is_freed(self) and self._movement.has_changed(world):
                self._movement.follow_colliders(self._members or _members_of(self._characters.running()), world)

        world.core.physics_stepped.subscribe(follow)


def _members_of(characters: Iterable[Character]) -> dict[World, Ints]:
    members = defaultdict(list)
    for character in characters:
        members[character.world].append(character.controller_index)
    return {world: np.array(indices) for world, indices in members.items()}


def _find_hits(volumes: list[tuple[Character, HitVolume]], characters: list[Character]) -> Iterator[Hit]:
    positions = np.array([character.world_position.to_list() for character in characters])
    radii = np.array([character.hurt_radius for character in characters])
    for attacker, volume in volumes:
        is_near = lengths(*(positions[:, ::2] - volume.center.xz).T) <= volume.reach + radii + 1e-3
        for victim in map(characters.__getitem__, np.flatnonzero(is_near).tolist()):
            is_friend = victim is attacker or (victim.team and victim.team == attacker.team)
            if not (is_friend or victim.invulnerable) and (part := victim.register_hit(volume)) is not None:
                x, _, z = victim.world_position - attacker.world_position
                yield Hit(attacker, victim, volume, part, _direction(x, z))


def _direction(x: float, z: float) -> glm.vec2:
    return glm.vec2(glm.normalize(glm.dvec2(x, z))) if x * x + z * z > 1e-18 else glm.vec2(1, 0)
