"""How the autopilot fights. Each function makes one decision, and returns whether it had anything to do."""

import numpy as np
from pyglm import glm

from engine import MobState
from game.autopilot.pad import Pad
from game.rules.hits import feet_of
from game.rules.vectors import Array, lengths, unit
from game.scenes.story import Area, Boss

_STRIKING_RANGE, _THREAT_RANGE = 1.9, 9.0
_DIRECTIONS = unit(np.array([(x, z) for x in range(-2, 3) for z in range(-2, 3) if max(abs(x), abs(z)) == 2]))


def dodge(area: Area, pad: Pad) -> bool:
    """Leave the king's circles: on foot if there is time, and else with a roll."""
    if not isinstance(area, Boss):
        return False
    place, hazards = np.array(area.hero.place), area.king.hazards.rows
    hazards = hazards[hazards["left"] > 0]
    depths = _depths(place[None], hazards)[0]
    if not (depths > -1).any():
        return False
    if not (depths > 0).any():
        pad.steer()
        return True
    ends = place + _DIRECTIONS * 3
    danger = np.maximum(_depths(ends, hazards), 0).sum(axis=1) + 9 * ~area.owner.map.is_open(ends, 0.5)
    pad.steer(glm.vec2(*_DIRECTIONS[danger.argmin()]))
    if hazards["left"][depths > 0].min() < 0.25:
        pad.tap("roll")
    return True


def fight(area: Area, pad: Pad) -> bool:
    owner, hero, mobs = area.owner, area.hero, area.owner.mob.columns
    feet = hero.position
    if hero.health < 0.4 * hero.most_health and hero.can("potion"):
        pad.tap("potion")
        return False
    ids = owner.mob.within(feet, _THREAT_RANGE)[:12]
    ids = ids[mobs["state"][mobs.rows(ids)] != int(MobState.RETURN)]
    if len(ids):
        ids = ids[owner.map.can_see(feet.to_list(), feet_of(mobs, ids), eye_height=1.2)]
    if not len(ids):
        return False

    rows = mobs.rows(ids)
    gaps = lengths(mobs["position"][rows] - (feet.x, feet.z)) - mobs.stat("radius")[rows]
    weapon = "hammer" if mobs.stat("mass")[rows].max() >= 3 else "sword"
    pad.steer()
    pad.look()
    if weapon != area.progress.weapon and hero.can("swap") and (weapon == "hammer" or not hero.move):
        pad.tap("swap")
    elif hero.can("spin") and np.count_nonzero(gaps < 3) >= 3:
        pad.tap("spin")
    elif hero.can("bolt"):
        pad.tap("bolt")
    elif gaps.min() < _STRIKING_RANGE:
        pad.tap("attack")
    else:
        pad.walk(feet, owner.mob.get(ids[gaps.argmin()]).position)
    return True


def _depths(places: Array, hazards: Array) -> Array:
    """How far each place is inside each circle, with a margin."""
    return np.asarray(hazards["radius"] + 0.4 - lengths(places[:, None] - hazards["position"]))
