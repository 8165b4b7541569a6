"""Hit detection for the hero's attacks, and their feedback: sound, hit-stop and camera shake."""

import math

import numpy as np
from pyglm import glm

from engine import Owner
from game.rules.tactics import shielded
from game.rules.vectors import Array
from game.tables import Move

_MAX_HIT_STOP = 0.09


def foes_in_arc(owner: Owner, place: glm.vec2, direction: glm.vec2, reach: float, degrees: float) -> Array:
    """The ids of the foes in a circular sector that are in line of sight, nearest first."""
    ids, mobs = owner.mob.within(place, reach, direction=direction, arc=math.radians(degrees)), owner.mob.columns
    return (
        ids[owner.map.can_see(np.array(place), mobs["position"][mobs.rows(ids)], eye_height=1.2)] if len(ids) else ids
    )


def apply_hit(owner: Owner, move: Move, power: float, place: glm.vec2, direction: glm.vec2) -> None:
    """Damage every foe that the move reaches from that position."""
    mob, ids = owner.mob, foes_in_arc(owner, place, direction, move.reach, move.arc)
    blocked = shielded(mob.columns, mob.columns.rows(ids), np.array(place)) & (not move.heavy)
    if blocked.any():
        owner.sound.play("block", priority=1)
        above = mob.get(ids[blocked][0]).position + glm.vec3(0, 1.9, 0)
        owner.text.popup(owner.text.get("hud.blocked"), above, size=22, color=(0.75, 0.85, 1))
    if not blocked.all():
        mob.damage(ids[~blocked], round(move.damage * power), source=place, knock_back=move.knock_back)
        owner.time.hit_stop(min(0.02 + move.damage * 0.0015, _MAX_HIT_STOP))
        owner.camera.shake(move.damage * 0.004, 0.2)
        owner.sound.play("hit", pitch=0.75 if move.heavy else 1, priority=1)
