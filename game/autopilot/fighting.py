"""How the autopilot fights. Each function makes one decision, and returns whether it had anything to do."""

import numpy as np

from engine import MobState
from game.autopilot.pad import Pad
from game.rules.vectors import Array, lengths, unit
from game.scenes import Area, Boss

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
    pad.steer(_DIRECTIONS[danger.argmin()])
    if hazards["left"][depths > 0].min() < 0.25:
        pad.tap("roll")
    return True


def fight(area: Area, pad: Pad) -> bool:
    owner, hero, mobs = area.owner, area.hero, area.owner.mob.columns
    place = np.array(hero.place)
    if hero.health < 0.4 * hero.most_health and hero.can("potion"):
        pad.tap("potion")
        return False
    rows = mobs.rows(owner.mob.within(place, _THREAT_RANGE)[:12])
    rows = rows[mobs["state"][rows] != MobState.RETURN]
    if len(rows):
        rows = rows[owner.map.can_see(place, mobs["position"][rows], eye_height=1.2)]
    if not len(rows):
        return False

    gaps = lengths(mobs["position"][rows] - place) - mobs.stat("radius")[rows]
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
        pad.walk(place, mobs["position"][rows[gaps.argmin()]].astype(float))
    return True


def _depths(places: Array, hazards: Array) -> Array:
    """How far each place is inside each circle, with a margin."""
    return np.asarray(hazards["radius"] + 0.4 - lengths(places[:, None] - hazards["position"]))
