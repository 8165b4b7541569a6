"""Steps the character controllers against their worlds' colliders, and writes the results to the entities."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from engine.base.arrays import Ints
from engine.base.lifetime import Scopes
from engine.world.bodies import ALL_LAYERS, Blocks
from engine.world.controller.controllers import Controller, Controllers, Push

if TYPE_CHECKING:
    from engine.managers.character.body import Body
    from engine.managers.map import MapMgr
    from engine.managers.world.entity import Entity
    from engine.managers.world.world import World
    from engine.world.navigation.route import Route


class Movement:
    """A character collides with its own world. One that was spawned before any scene meets the top scene's."""

    def __init__(self, scopes: Scopes, map: MapMgr) -> None:
        self.controllers = Controllers()
        self._scopes, self._map = scopes, map
        self._versions: dict[World, int] = {}  # of the colliders that this step's moves have met

    def step(self, members: dict[World, Ints], dt: float) -> None:
        """`members` gives the controllers to step, by the world of their entities."""
        self._versions = {}
        for host, hosted in self._by_host(members).items():
            self._versions[host] = host.bodies.version(Blocks.WALKING)
            for push in self.controllers.step(_all_indices(hosted), self._map.collision(host).surroundings, dt):
                _push(host, push, dt)
            self._publish(hosted)

    def has_changed(self, host: World) -> bool:
        """Whether a collider has moved since characters walked in this world."""
        return host in self._versions and self._versions[host] != host.bodies.version(Blocks.WALKING)

    def follow_colliders(self, members: dict[World, Ints], host: World) -> None:
        """Carry riders along once a world's physics has stepped, so that they never lag behind their platforms."""
        hosted = self._by_host(members).get(host)
        if hosted and self.controllers.follow_colliders(_all_indices(hosted), self._map.collision(host).surroundings):
            self._publish(hosted)

    def place(self, world: World, controller: Controller, place: Sequence[float]) -> None:
        """Put a controller at rest at (x, y, z), or on the top floor at the open place nearest to (x, z)."""
        host = self._host(world)
        around, state = self._map.collision(host).surroundings, controller.state
        if len(place) == 2:
            with self._scopes.using(host.scope):
                point = self._map.nearest_open(place, float(state["radius"]))
            y = around.floors(point, 0.0, math.inf).item()
            place = point[0, 0], y if y > -math.inf else 0.0, point[0, 1]
        controller.place(*place)
        controller.stop()
        self.controllers.settle(controller, around)
        self._publish({world: np.array([controller.index])})

    def route(self, world: World, start: glm.vec3, goal: Sequence[float], body: Body) -> Route | None:
        with self._scopes.using(self._host(world).scope):
            return self._map.find_route(start, goal, body.radius, body.height, body.step_height, body.max_slope)

    def entity_of(self, world: World, controller: Controller, contact: str) -> Entity | None:
        """The floor, wall or ceiling that a controller is known to have, unless that has been released."""
        core, row = self._host(world).core, int(controller.state[f"{contact}_row"])
        if row < 0:
            return core.handle(core.ground)
        return core.handle(row) if core.registry.serials[row] == controller.state[f"{contact}_serial"] else None

    def floor_under(self, world: World, feet: glm.vec3, body: Body) -> float:
        """The height at which a body would land if it fell straight down, or -inf."""
        around = self._map.collision(self._host(world)).surroundings
        return around.floors(np.array([[feet.x, feet.z]]), body.radius, feet.y + body.step_height).item()

    def is_clear(self, world: World, start: glm.vec3, end: glm.vec3) -> bool:
        """Whether no collider lies between two points, other than the ground and characters."""
        return self._map.collision(self._host(world)).is_clear(start, end)

    def _host(self, world: World) -> World:
        return self._map.world if world.scope is self._scopes.program else world

    def _unparented(self, world: World, indices: Ints) -> Ints:
        states, bodies = self.controllers.states, world.bodies
        rows = states["row"].take(indices)
        if any(mask != ALL_LAYERS for mask in bodies.layers.values()):
            states["layers"][indices] = [bodies.mask_of(row) for row in rows.tolist()]
        else:
            states["layers"][indices] = ALL_LAYERS
        return indices.compress(world.hierarchy.parents[rows] < 0)

    def _by_host(self, members: dict[World, Ints]) -> dict[World, dict[World, Ints]]:
        hosts: dict[World, dict[World, Ints]] = {}
        for world, indices in members.items():
            if len(indices := self._unparented(world, indices)):
                hosts.setdefault(self._host(world), {})[world] = indices
        return hosts

    def _publish(self, members: dict[World, Ints]) -> None:
        states = self.controllers.states
        for world, indices in members.items():
            if len(turned := self.controllers.publish(indices, world.hierarchy)):
                rotations = [(0, math.sin(yaw / 2), 0, math.cos(yaw / 2)) for yaw in states["yaw"][turned].tolist()]
                world.hierarchy.rotations[states["row"][turned]] = rotations


def _all_indices(members: dict[World, Ints]) -> Ints:
    return np.concatenate(list(members.values())) if len(members) > 1 else next(iter(members.values()))


def _push(world: World, push: Push, dt: float) -> None:
    """Bring the body up to the character's speed, as far as the character's strength allows."""
    body, direction = world.core.handle(world.bodies.owner(push.row)), glm.vec3(push.direction)
    if (lag := push.speed - glm.dot(body.velocity, direction)) > 0:
        body.apply_impulse(direction * min(body.mass * lag, push.force * dt))
