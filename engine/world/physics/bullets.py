"""Decides which bodies get continuous collision detection.

Rapier stops any fast body at static colliders. It stops one at moving colliders only if it is flagged as a bullet, and
never at another bullet. So only fast bodies are flagged, and of two that are about to meet, only the faster.
"""

from __future__ import annotations

from collections.abc import Iterable

import rapier3d as rp

from engine.world.physics.mirror import Mirror, MirroredBody

_OPTIONS = rp.ShapeCastOptions(1.0, 0.0, False, False)
_DYNAMIC_SOLIDS = rp.QueryFilterFlags.ONLY_DYNAMIC | rp.QueryFilterFlags.EXCLUDE_SENSORS


class Bullets:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._suspects: set[int] = set()
        self._flagged: list[MirroredBody] = []

    def suspect(self, rows: Iterable[int]) -> None:
        """Reading every body's velocity would be slow, so only those that moved far or were pushed are looked at."""
        self._suspects.update(rows)

    def find_fast(self, dt: float) -> dict[MirroredBody, rp.Vec3]:
        """Return the suspects that will move by over half their thickness, each with that move."""
        mirror, rows, self._suspects = self._mirror, sorted(self._suspects), set()
        moves = {mirror.bodies[row]: mirror.bodies[row].native.linvel * dt for row in rows if mirror.has_dynamic(row)}
        return {body: move for body, move in moves.items() if move.norm() > mirror.thicknesses[body.row] / 2}

    def flag(self, fast: dict[MirroredBody, rp.Vec3]) -> None:
        """If there are several, the query tree must be up to date."""
        mirror, yielding = self._mirror, set()
        for body, move in fast.items() if len(fast) > 1 else ():
            for part in body.parts:
                only = rp.QueryFilter(_DYNAMIC_SOLIDS, None, None, body.handle)
                start = body.native.position * part.offset
                if found := mirror.world.query_pipeline.cast_shape(start, move * 2, part.shape.native, _OPTIONS, only):
                    other = mirror.colliders[found[0]].owner
                    if other in fast and (fast[other].norm(), other.row) < (move.norm(), body.row):
                        yielding.add(other)
        for body in self._flagged:
            if mirror.bodies.get(body.row) is body:
                body.native.ccd_enabled = False
        self._flagged = [body for body in fast if body not in yielding]
        for body in self._flagged:
            body.native.ccd_enabled = True
