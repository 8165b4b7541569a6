"""Flames, smoke and light for the props that burn."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pyglm import glm

from engine import DrawList, Emitter, MapMgr

_FIRELIGHT = (1.0, 0.62, 0.28)
_EMBERS = Emitter(
    count=6,
    life=2.4,
    velocity=(0.25, 1.1, 0.1),
    spread=0.4,
    sizes=(0.09, 0.03),
    colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)),
    glow=3,
)


def _flames(size: float) -> Emitter:
    return Emitter(
        count=12,
        life=0.7,
        velocity=(0, 1.1 * size, 0),
        spread=0.25 * size,
        area=(0.35 * size, 0.1, 0.35 * size),
        sizes=(0.5 * size, 0.55 * size, 0.15 * size),
        colors=((1, 0.75, 0.3, 0), (1, 0.55, 0.15, 0.6), (0.9, 0.2, 0.05, 0)),
        glow=1.6,
    )


class _Fire(NamedTuple):
    place: tuple[float, float, float]
    """In the prop's own space."""
    emitters: tuple[Emitter, ...]
    reach: float
    """Of its light, in metres."""


_BY_MODEL = {
    "brazier": _Fire((0, 1.5, 0), (_flames(1), _EMBERS), 7),
    "campfire": _Fire((0, 0.4, 0), (_flames(1), _EMBERS), 6),
    "torch": _Fire((0, 1.85, 0), (_flames(0.6), _EMBERS), 8),
    "lantern": _Fire((0, 2, 0.55), (), 4),
}
_FARTHEST = 45.0
"""A fire any farther from the camera is left to its model's own glow."""


class Fires:
    def __init__(self, level: MapMgr, brightness: float) -> None:
        self._brightness = brightness
        places: dict[_Fire, list[glm.vec3]] = {}
        for thing in level.objects():
            if fire := _BY_MODEL.get(Path(thing.model or "").stem):
                offset = glm.rotateY(glm.vec3(fire.place) * thing.scale, thing.yaw) + glm.vec3(0, thing.lift, 0)
                for copy in [(0, 0)] if thing.copies is None else thing.copies:
                    places.setdefault(fire, []).append(level.on_ground(thing.position + glm.vec2(*copy)) + offset)
        self._places = {fire: np.array(found) for fire, found in places.items()}

    def draw(self, draw: DrawList) -> None:
        for fire, everywhere in self._places.items():
            (near,) = np.nonzero(np.linalg.norm(everywhere - np.array(draw.view.position), axis=1) < _FARTHEST)
            places = everywhere[near]
            for emitter in fire.emitters:
                draw.particles(*emitter.stream(places, draw.time, seeds=near), glow=emitter.glow)
            if fire.reach:
                flicker = np.sin(draw.time * 11 + places[:, 0]) * np.sin(draw.time * 7 + places[:, 2])
                intensity = self._brightness * (1.4 + 0.2 * flicker)
                draw.light(np.add(places, (0, 0.4, 0)), _FIRELIGHT, fire.reach, intensity)
