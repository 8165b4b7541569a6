"""Hit detection for the hero's attacks, and their feedback: sound, hit-stop and camera shake."""

import math

import numpy as np
from pyglm import glm

from engine import MobColumns, Owner
from game.rules.tactics import shielded
from game.rules.vectors import Array, with_heights
from game.tables import Move

_MAX_HIT_STOP = 0.09


def foes_in_arc(owner: Owner, feet: glm.vec3, direction: glm.vec2, reach: float, degrees: float) -> Array:
    """The ids of the foes in a circular sector of one floor that are in line of sight, nearest first."""
    ids = owner.mob.within(feet, reach, direction=direction, arc=math.radians(degrees))
    return ids[owner.map.can_see(feet.to_list(), feet_of(owner.mob.columns, ids), eye_height=1.2)] if len(ids) else ids


def feet_of(mobs: MobColumns, ids: Array) -> Array:
    rows = mobs.rows(ids)
    return with_heights(mobs["position"].take(rows, 0), mobs["height"].take(rows))


def apply_hit(owner: Owner, move: Move, power: float, feet: glm.vec3, direction: glm.vec2) -> None:
    """Damage every foe that the move reaches from that position."""
    mob, ids = owner.mob, foes_in_arc(owner, feet, direction, move.reach, move.arc)
    blocked = shielded(mob.columns, mob.columns.rows(ids), np.array(feet.xz)) & (not move.heavy)
    if blocked.any():
        owner.sound.play("block", priority=1)
        above = mob.get(ids[blocked][0]).position + glm.vec3(0, 1.9, 0)
        owner.text.popup(owner.text.get("hud.blocked"), above, size=22, color=(0.75, 0.85, 1))
    if not blocked.all():
        mob.damage(ids[~blocked], round(move.damage * power), source=feet, knock_back=move.knock_back)
        owner.time.hit_stop(min(0.02 + move.damage * 0.0015, _MAX_HIT_STOP))
        owner.camera.shake(move.damage * 0.004, 0.2)
        owner.sound.play("hit", pitch=0.75 if move.heavy else 1, priority=1)
