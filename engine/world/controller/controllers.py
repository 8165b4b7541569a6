"""The table of all controllers, and the order of their step."""

from __future__ import annotations

import math
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.base.arrays import Doubles, Ints
from engine.native import F32, I64, Array, Value, Variable, each, kernel, when
from engine.world.controller.motion import move, try_places
from engine.world.controller.platforms import follow_platforms, remember_contacts
from engine.world.controller.state import HASHED_COLUMNS, STATE
from engine.world.controller.steering import separate, steer
from engine.world.controller.surroundings import Surroundings
from engine.world.controller.triangles import as_table, record_at
from engine.world.hierarchy import Hierarchy
from engine.world.rows import grown

_PAST_COYOTE_TIME = 1e6  # the `air_time` of one that did not walk off a ledge
_ESCAPE_METRES = 6.0
_ESCAPES = np.array([*((x, 0, z) for x, z in product(range(-2, 3), repeat=2) if 2 in (abs(x), abs(z))), (0, 1, 0)])
_ESCAPES = _ESCAPES / np.sqrt((_ESCAPES * _ESCAPES).sum(axis=1, keepdims=True))


class Push(NamedTuple):
    """A character walks into a dynamic body's collider."""

    row: int
    direction: tuple[float, float, float]
    speed: float
    force: float


class Controller:
    """One character's record. The table gives it a new view of that when it grows."""

    __slots__ = ("index", "state")

    def __init__(self, index: int, state: Any) -> None:
        self.index, self.state = index, state

    def set_slope_limit(self, angle: float) -> None:
        angle = min(angle, math.radians(89.9))
        self.state["least_up"], self.state["steepest"] = math.cos(angle) - 1e-5, math.tan(angle)

    def jump(self, speed: float) -> bool:
        state = self.state
        if not state["has_footing"]:
            if state["jumps_used"] >= state["air_jumps"]:
                return False
            state["jumps_used"] += 1
        self.launch(speed + max(state["drift_y"], 0.0) * state["has_footing"])
        return True

    def control_jump(self, held: bool, speed: float, coyote_time: float, buffer: float, cut: float) -> bool:
        state, jumped = self.state, False
        is_pressed, state["is_jump_held"] = held and not state["is_jump_held"], held
        if is_pressed:
            state["jump_wait"] = buffer
        # A jump would slow one that a jump pad has thrown faster.
        if (is_pressed or state["jump_wait"] > 0) and state["rise"] <= speed:
            if 0 < state["air_time"] <= coyote_time:
                state["has_footing"] = 1
            if jumped := self.jump(speed):
                state["jump_wait"], state["can_cut_jump"] = 0, 1
        if state["can_cut_jump"] and not held:
            state["rise"], state["can_cut_jump"] = min(state["rise"], state["rise"] * cut), 0
        return jumped

    def launch(self, speed: float) -> None:
        state = self.state
        state["rise"], state["is_grounded"], state["has_footing"] = speed, 0, 0
        state["air_time"], state["can_cut_jump"] = _PAST_COYOTE_TIME, 0

    def place(self, x: float, y: float, z: float, *, keeps_floor: bool = False) -> None:
        state = self.state
        state["x"], state["y"], state["z"] = x, y, z
        if not keeps_floor:
            state["is_grounded"] = state["has_footing"] = state["wall_x"] = state["wall_z"] = 0
            state["floor_row"] = state["wall_row"] = state["ceiling_row"] = -1
            state["air_time"] = _PAST_COYOTE_TIME

    def stop(self) -> None:
        for name in ("walk", "knock", "velocity", "drift", "carried", "downhill"):
            self.state[f"{name}_x"] = self.state[f"{name}_z"] = 0
        self.state["rise"] = self.state["velocity_y"] = self.state["drift_y"] = self.state["carried_y"] = 0
        self.state["jump_wait"] = 0


class Controllers:
    """`chosen` are the indices of controllers that collide with the same surroundings."""

    def __init__(self) -> None:
        self.states = np.zeros(0, STATE)
        self._table = as_table(self.states)
        self._living: dict[int, Controller] = {}
        self._free: list[int] = []

    def add(self, row: int) -> Controller:
        if not self._free:
            self._free = list(range(len(self.states), 2 * len(self.states) + 8))[::-1]
            self.states = grown(self.states, len(self.states) + len(self._free))
            self._table = as_table(self.states)
            for index, controller in self._living.items():
                controller.state = self.states[index]
        index = self._free.pop()
        self._table[index] = 0
        controller = self._living[index] = Controller(index, self.states[index])
        controller.state["row"], controller.state["layers"] = row, -1
        controller.place(0, 0, 0)
        return controller

    def remove(self, controller: Controller) -> None:
        del self._living[controller.index]
        self._free.append(controller.index)
        controller.state = self._table[controller.index].copy().view(STATE)[0]

    def hashed_state(self) -> Doubles:
        return self._table[list(self._living), :HASHED_COLUMNS]

    def step(self, chosen: Ints, around: Surroundings, dt: float) -> list[Push]:
        self._follow_platforms(chosen, around)
        steer(self._table, chosen, dt)
        if len(chosen) > 1:
            heads = np.full(2 << len(chosen).bit_length(), -1, np.int64)
            separate(self._table, chosen, heads, np.empty(len(chosen), np.int64))
        return self._move(chosen, around, dt)

    def follow_colliders(self, chosen: Ints, around: Surroundings) -> bool:
        """Keep up with what the physics has just moved. Return whether anything may have changed."""
        if is_needed := self._follow_platforms(chosen, around) or around.has_moving:
            self._move(chosen, around, 0.0)
        return is_needed

    def settle(self, controller: Controller, around: Surroundings) -> None:
        """Move one that was just placed out of any collider, and find whether it stands on something."""
        self._move(np.array([controller.index]), around, 0.0)

    def publish(self, chosen: Ints, hierarchy: Hierarchy) -> Ints:
        """Give the entities their positions. Return the controllers whose yaws have changed since the last call."""
        moved, turned = np.empty(len(chosen), np.intp), np.zeros(len(chosen), np.bool_)
        if count := _publish(self._table, chosen, hierarchy.positions, moved, turned):
            hierarchy.touch(moved[:count])
        return chosen[turned]

    def _follow_platforms(self, chosen: Ints, around: Surroundings) -> bool:
        riders = np.empty(len(chosen), np.intp)
        count = follow_platforms(self._table, chosen, *around.platforms(), riders)
        for index in riders[:count].tolist():
            state = self.states[index]
            if state["turn_z"]:
                turn = math.atan2(-state["turn_z"], state["turn_x"])
                state["yaw"] = math.remainder(state["yaw"] + turn, math.tau)
                state["wanted_yaw"] += turn
        return count > 0

    def _move(self, chosen: Ints, around: Surroundings, dt: float) -> list[Push]:
        pushes = []
        if move(self._table, chosen, around.for_step(self._table, chosen, dt), dt):
            for index in chosen[self.states["is_stuck"][chosen] != 0].tolist():
                self._escape(self._living[index], around)
            for state in self.states[chosen[self.states["is_pushing"][chosen] != 0]]:
                x, z = -float(state["wall_x"]), -float(state["wall_z"])
                speed = (state["walk_x"] + state["knock_x"]) * x + (state["walk_z"] + state["knock_z"]) * z
                pushes.append(Push(int(state["wall_row"]), (x, 0.0, z), float(speed), float(state["push_force"])))
        remember_contacts(self._table, chosen, *around.platforms(), dt > 0)
        return pushes

    def _escape(self, controller: Controller, around: Surroundings) -> None:
        """Go to the nearest place that fits, sideways or up. Only one that is buried passes through static things."""
        state = controller.state
        start = np.array([state["x"], state["y"], state["z"]])
        distances = np.linspace(0, _ESCAPE_METRES, min(int(_ESCAPE_METRES / state["radius"] * 2), 256) + 2)
        places = start + distances[:, None, None] * _ESCAPES
        state["offset_x"] = _ESCAPE_METRES  # so that all within that reach is gathered
        colliders = around.for_step(self._table, np.array([controller.index]), 0.0)
        state["offset_x"] = 0
        fits: NDArray[np.bool_] = np.empty((*places.shape[:2], 2), np.bool_)
        try_places(self._table, controller.index, colliders, places.reshape(-1, 3), fits.reshape(-1, 2))

        is_buried, found = not fits[0, 0, 0], fits[..., 1]
        if not is_buried:
            found = found & np.logical_and.accumulate(fits[..., 0], axis=0)
        if found.any():
            x, y, z = places[found][0].tolist()
            controller.place(x, max(y, around.ground().height(x, z)), z)
        elif is_buried:
            top = around.floors(start[None, ::2], float(state["radius"]), math.inf).item()
            controller.place(start[0], max(top, start[1]), start[2])


@kernel
def _publish(states: Array, chosen: Array, positions: Array, moved: Array, turned: Array) -> Value:
    count = Variable(I64(0))
    for index in each(chosen.shape[0]):
        body = record_at(states, chosen[index], STATE)
        x, y, z = (part.to(F32) for part in (body.x, body.y, body.z))
        turned[index], body.published_yaw = body.yaw != body.published_yaw, body.yaw
        is_moved = (positions[body.row, 0] != x) | (positions[body.row, 1] != y) | (positions[body.row, 2] != z)
        with when(is_moved | turned[index]):
            positions[body.row, 0], positions[body.row, 1], positions[body.row, 2] = x, y, z
            moved[count.value] = body.row
            count.value += 1
    return count.value
