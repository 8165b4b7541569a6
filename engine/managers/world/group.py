"""`EntityGroup`: many entities, read and written as arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.base.arrays import Floats, Ints
from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Subscription, check_callback, mark_freed, run_all, unless_freed
from engine.managers.world import values
from engine.managers.world.options import given_options
from engine.world.bodies import KIND_CODES
from engine.world.rows import put_rows

if TYPE_CHECKING:
    from engine.managers.world.core import Event, WorldCore
    from engine.managers.world.entity import Entity


class EntityGroup(StrictAttributes):
    """Indexing and iterating give its members, which are ordinary entities. One that is released leaves the group.

    An array that is read is a copy, so change it and assign it back. One value can be assigned to all.
    """

    def __init__(self, core: WorldCore, model: object, positions: ArrayLike, options: Mapping[str, Any]) -> None:
        given, places = given_options(options), values.points("positions", positions)
        count = len(places)
        if "yaw" in given:
            rotations = values.from_yaws(given["yaw"], count)
        else:
            rotations = values.rotations(given.get("rotation", (0, 0, 0, 1)), count)
        scales, tints = values.sizes(given.get("scale", 1), count), values.colors(given.get("color", (1, 1, 1)), count)
        is_visible = values.batch("visible", given.get("visible", True), (count,), ()) != 0
        twists = np.zeros((count, 6), np.float32)
        twists[:, :3] = values.vectors("velocity", given.get("velocity", (0, 0, 0)), count)
        twists[:, 3:] = values.vectors("angular_velocity", given.get("angular_velocity", (0, 0, 0)), count)
        parents = _parent_rows(core, given.get("parent"), count)

        self._core = core
        self._rows: Ints = core.add(count, *core.describe(model, given), parents)
        self._serials, self._keys = core.registry.serials[self._rows], core.registry.keys[self._rows]
        self._removals = core.registry.removals
        core.groups.add(self)
        hierarchy, rows = core.hierarchy, self._rows
        hierarchy.positions[rows], hierarchy.rotations[rows], hierarchy.scales[rows] = places, rotations, scales
        core.appearance.set_tints(rows, tints)
        if "name" in given:
            core.registry.rename(rows, given["name"])
        if not is_visible.all():
            core.appearance.set_hidden(rows, ~is_visible)
        if twists.any():
            core.dynamics.set_velocities(rows, twists)

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Entity: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> list[Entity]: ...
    def __getitem__(self, index: int | slice | NDArray[Any]) -> Entity | list[Entity]:
        rows = self.rows[index]
        return list(map(self._core.handle, rows.tolist())) if np.ndim(rows) else self._core.handle(int(rows))

    def __iter__(self) -> Iterator[Entity]:
        return iter(list(map(self._core.handle, self.rows.tolist())))

    def __repr__(self) -> str:
        return f"<EntityGroup of {len(self)}>"

    @unless_freed
    def release(self) -> None:
        self._core.remove(self.rows)
        self._core.groups.discard(self)
        mark_freed(self, "a group of entities")

    @property
    def positions(self) -> Floats:
        """[n, 3], in the parents' space."""
        return self._core.hierarchy.positions.take(self.rows, axis=0)

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self._write(self._core.hierarchy.positions, values.vectors("positions", positions, len(self)))

    @property
    def world_positions(self) -> Floats:
        return self._core.hierarchy.matrices[self.rows, :, 3]

    @property
    def rotations(self) -> Floats:
        """[n, 4]: quaternions, as x, y, z, w."""
        return self._core.hierarchy.rotations.take(self.rows, axis=0)

    @rotations.setter
    def rotations(self, rotations: ArrayLike) -> None:
        self._write(self._core.hierarchy.rotations, values.rotations(rotations, len(self)))

    @property
    def yaws(self) -> Floats:
        """[n]. Assigning them stands the members upright."""
        x, y, z, w = self.rotations.T
        return np.asarray(np.arctan2(2 * (x * z + y * w), 1 - 2 * (x * x + y * y)))

    @yaws.setter
    def yaws(self, yaws: ArrayLike) -> None:
        self._write(self._core.hierarchy.rotations, values.from_yaws(yaws, len(self)))

    @property
    def scales(self) -> Floats:
        """[n, 3]. [n] can be assigned too."""
        return self._core.hierarchy.scales.take(self.rows, axis=0)

    @scales.setter
    def scales(self, scales: ArrayLike) -> None:
        self._write(self._core.hierarchy.scales, values.sizes(scales, len(self)))

    @property
    def colors(self) -> Floats:
        """[n, 4]. Names can be assigned too."""
        return self._core.appearance.entities.tints.take(self.rows, axis=0)

    @colors.setter
    def colors(self, colors: ArrayLike) -> None:
        core = self._core
        core.appearance.set_tints(self.rows, values.colors(colors, len(self)))
        for root in np.intersect1d(self.rows, list(core.models)).tolist() if core.models else ():
            core.appearance.set_tints(core.models[root].living(), core.appearance.entities.tints[root])

    @property
    def visible(self) -> NDArray[np.bool_]:
        return ~self._core.appearance.is_hidden[self.rows]

    @visible.setter
    def visible(self, flags: ArrayLike) -> None:
        self._core.appearance.set_hidden(self.rows, values.batch("visible", flags, (len(self),), ()) == 0)

    @property
    def velocities(self) -> Floats:
        return self._core.dynamics.velocities(self.rows)[:, :3]

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        self._set_twists(slice(0, 3), values.vectors("velocities", velocities, len(self)))

    @property
    def angular_velocities(self) -> Floats:
        return self._core.dynamics.velocities(self.rows)[:, 3:]

    @angular_velocities.setter
    def angular_velocities(self, velocities: ArrayLike) -> None:
        self._set_twists(slice(3, 6), values.vectors("angular_velocities", velocities, len(self)))

    def apply_impulses(self, impulses: ArrayLike) -> None:
        """Apply an impulse to each member. Those whose impulse is zero are not woken."""
        dynamics, rows = self._core.dynamics, self.rows
        vectors = np.broadcast_to(values.vectors("impulses", impulses, len(rows)), (len(rows), 3))
        if not dynamics.are_dynamic(rows).all():
            raise EngineError('only dynamic bodies can be pushed; spawn the group with body="dynamic"')
        is_nonzero = vectors.any(axis=1)
        for row, impulse in zip(rows[is_nonzero].tolist(), vectors[is_nonzero].tolist(), strict=True):
            dynamics.physics.apply_impulse(row, tuple(impulse), (0, 0, 0))

    def on_click(self, callback: Callable[[Entity], object]) -> Subscription:
        """Call back with the member that is clicked."""
        return self._listen("click", callback)

    def on_touch(self, callback: Callable[[Entity, Entity], object]) -> Subscription:
        """Call back with a member and what has begun to touch it."""
        return self._listen("touch", callback)

    @property
    @internal
    def rows(self) -> Ints:
        registry = self._core.registry
        if self._removals != registry.removals:
            is_alive = registry.serials[self._rows] == self._serials
            self._rows, self._serials, self._removals = self._rows[is_alive], self._serials[is_alive], registry.removals
        return self._rows

    @internal
    def relink_members(self, rows_by_key: Mapping[int, int]) -> None:
        """After a restore, re-add the members that it has recreated."""
        registry = self._core.registry
        if self._keys.size and (rows := [rows_by_key[key] for key in self._keys.tolist() if key in rows_by_key]):
            self._rows = np.array(rows, np.intp)
            self._serials, self._removals = registry.serials[self._rows], registry.removals

    def _write(self, column: Floats, new: Floats) -> None:
        put_rows(column, self.rows, np.broadcast_to(new, (len(self), column.shape[1])))
        self._core.hierarchy.touch(self.rows)

    def _set_twists(self, part: slice, new: Floats) -> None:
        core, rows = self._core, self.rows
        if (core.bodies.kinds[rows] == KIND_CODES["static"]).any():
            raise EngineError('a static body has no velocity; use body="kinematic" or "dynamic"')
        twists = core.dynamics.velocities(rows)
        twists[:, part] = new
        core.dynamics.set_velocities(rows, twists)

    def _listen(self, event: Event, callback: Callable[..., object]) -> Subscription:
        check_callback(callback)
        core = self._core

        def notify(row: int, *others: object) -> None:
            callback(core.handle(row), *others)

        subscriptions = [core.listen(event, row, partial(notify, row)) for row in self.rows.tolist()]
        return Subscription(lambda: run_all([each.release for each in subscriptions], "unsubscribing"))


def _parent_rows(core: WorldCore, parent: object, count: int) -> int | Ints:
    if parent is None:
        return -1
    if not isinstance(parent, EntityGroup | list | tuple):
        return core.row_of(parent, "a parent")
    if len(parent) != count:
        raise ValueError(f"there are {len(parent)} parents for {count} positions; give one, or one for each")
    if isinstance(parent, EntityGroup) and parent in core.groups:
        return parent.rows
    return np.array([core.row_of(each, "a parent") for each in parent], np.intp)
