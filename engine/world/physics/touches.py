"""Turns Rapier's events about colliders into events about bodies, in an order that no thread can change."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import rapier3d as rp

from engine.world.bodies import ALL_LAYERS, Bodies
from engine.world.physics.mirror import Mirror, MirroredBody, Part, interaction_groups
from engine.world.solids import Triple

_Flags = rp.QueryFilterFlags
_MOVING = frozenset(("dynamic", "kinematic"))
_SWEEP = rp.ShapeCastOptions(1.0, 0.0, True, False)
_COVER = 0.01  # a static floor this close to the ground hides it


class TouchEvent(NamedTuple):
    """The rows of two bodies, the lesser first."""

    first: int
    second: int
    ended: bool


class Touches:
    def __init__(self, mirror: Mirror, bodies: Bodies) -> None:
        self._mirror, self._described = mirror, bodies
        self._collector = mirror.world.event_handler = rp.ChannelEventCollector()  # type: ignore[assignment]
        self._pairs: dict[frozenset[rp.ColliderHandle], tuple[MirroredBody, MirroredBody]] = {}
        self._counts: dict[int, dict[int, int]] = defaultdict(dict)  # of touching colliders, by one row and the other
        self._swept: list[tuple[MirroredBody, MirroredBody]] = []
        mirror.dropping.subscribe(self._forget)

    def touching(self, row: int) -> list[int]:
        return sorted(self._counts.get(row, ()))

    def contact(self, row: int, other: int) -> tuple[Triple, Triple, float] | None:
        """A point, the normal from `other` towards `row`, and the last step's impulse."""
        bodies = self._mirror.bodies
        if row not in bodies or other not in bodies:
            return None
        found = (self._contact(own, theirs) for own in bodies[row].parts for theirs in bodies[other].parts)
        return max(filter(None, found), key=lambda contact: contact[2], default=None)

    def sweep(self, body: MirroredBody, start: rp.Isometry3, motion: rp.Vec3) -> None:
        """Find the triggers that a body has met on its way in this step, or the bodies that a trigger has.

        They count in the next step, which is when Rapier reports what this one has ended in.
        """
        flags = _Flags.EXCLUDE_SENSORS | _Flags.EXCLUDE_FIXED if body.kind == "trigger" else _Flags.EXCLUDE_SOLIDS
        for part in body.parts:
            if motion.norm() > part.shape.thickness / 2:
                groups = self._mirror.world.colliders[part.handle].collision_groups
                only = rp.QueryFilter(flags, groups, None, body.handle)
                self._swept += [(body, other) for other in self._met_by(part, start * part.offset, motion, only)]

    def take(self) -> list[TouchEvent]:
        """What has begun and ended in this step. A body that has passed through a trigger has done both."""
        swept = [(a.row, b.row) if a.row < b.row else (b.row, a.row) for a, b in self._swept if self._are_alive(a, b)]
        touched = dict.fromkeys(swept)  # in the order of the path, and then those that Rapier tells of
        was_touching, self._swept = {pair: self._is_touching(*pair) for pair in swept}, []
        for event in self._collector.drain_collision_events():
            handles, started = (event.collider1, event.collider2), event.started
            if pair := self._start(*handles) if started else self._stop(*handles):
                first, second = pair
                count = self._counts[first].get(second, 0)
                was_touching.setdefault(pair, count > 0)
                self._set_count(first, second, count + (1 if started else -1))
        events = []
        for pair in (*touched, *sorted(was_touching.keys() - touched)):
            was, now = was_touching[pair], self._is_touching(*pair)
            if (
                was or now or pair in touched or self._mirror.triggers.isdisjoint(pair)
            ):  # Rapier's own sweep repeats itself
                events += [TouchEvent(*pair, ended) for ended in (False, True) if not (now if ended else was)]
        return events

    def _is_touching(self, first: int, second: int) -> bool:
        return second in self._counts.get(first, ())

    def _are_alive(self, one: MirroredBody, other: MirroredBody) -> bool:
        return self._mirror.bodies.get(one.row) is one and self._mirror.bodies.get(other.row) is other

    def _start(self, one: rp.ColliderHandle, other: rp.ColliderHandle) -> tuple[int, int] | None:
        colliders = self._mirror.colliders
        first, second = colliders[one], colliders[other]
        if first.owner.row > second.owner.row:
            first, second = second, first
        kinds = first.owner.kind, second.owner.kind
        if (key := frozenset((one, other))) in self._pairs or ("trigger" in kinds and _MOVING.isdisjoint(kinds)):
            return None
        if first.shape.solid.is_ground and self._is_covered(first, second):
            return None
        self._pairs[key] = first.owner, second.owner
        return first.owner.row, second.owner.row

    def _stop(self, one: rp.ColliderHandle, other: rp.ColliderHandle) -> tuple[int, int] | None:
        pair = self._pairs.pop(frozenset((one, other)), None)
        return (pair[0].row, pair[1].row) if pair and self._are_alive(*pair) else None

    def _set_count(self, first: int, second: int, count: int) -> None:
        if count:
            self._counts[first][second] = self._counts[second][first] = count
        else:
            del self._counts[first][second], self._counts[second][first]

    def _forget(self, body: MirroredBody) -> None:
        for other in self._counts.pop(body.row, ()):
            del self._counts[other][body.row]

    def _contact(self, own: Part, theirs: Part) -> tuple[Triple, Triple, float] | None:
        world = self._mirror.world
        pair = world.narrow_phase.contact_pair(own.handle, theirs.handle)
        if pair is None or not pair.has_any_active_contact:
            return None
        manifolds = [manifold.data for manifold in pair.manifolds if manifold.data.solver_contacts]
        if not manifolds:
            return None
        data, is_first = manifolds[0], pair.collider1 == own.handle
        ends = [data.solver_contact_world_points(contact, world.rigid_bodies) for contact in data.solver_contacts]
        x, y, z = np.mean([end[is_first].to_tuple() for end in ends], axis=0).tolist()
        return (x, y, z), (-data.normal if is_first else data.normal).to_tuple(), pair.total_impulse_magnitude()

    def _is_covered(self, ground: Part, other: Part) -> bool:
        if (contact := self._contact(other, ground)) is None:
            return False
        x, y, z = contact[0]
        only = rp.QueryFilter(
            _Flags.EXCLUDE_SENSORS | _Flags.EXCLUDE_DYNAMIC,
            interaction_groups(self._described.bit_of(self._described[other.row].layer), ALL_LAYERS),
            ground.handle,
            other.owner.handle,
        )
        ray = rp.Ray((x, y + _COVER, z), (0, -1, 0))
        return self._mirror.world.query_pipeline.cast_ray(ray, _COVER, True, only) is not None

    def _met_by(self, part: Part, start: rp.Isometry3, motion: rp.Vec3, only: rp.QueryFilter) -> list[MirroredBody]:
        """Nearest first, and without what the part starts in."""
        pipeline, shape = self._mirror.world.query_pipeline, part.shape.native
        if pipeline.cast_shape(start, motion, shape, _SWEEP, only) is None:
            return []
        seen: list[rp.ColliderHandle] = []
        pipeline.intersect_shape(start, shape, seen.append, only)
        at_start, unseen = len(seen), only.predicate(lambda handle, _: handle not in seen)
        while found := pipeline.cast_shape(start, motion, shape, _SWEEP, unseen):
            seen.append(found[0])
        return [self._mirror.colliders[handle].owner for handle in seen[at_start:]]
