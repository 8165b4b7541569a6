"""How the field looks: its light, ground, grass, fires and sparks. None of this touches the rules."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from engine import DrawList, Emitter, Environment, Grass, Material, Owner

_FLOWERS = ((1.0, 0.97, 0.88), (1.0, 0.82, 0.25), (0.72, 0.58, 0.95))
_FIRELIGHT = (1.0, 0.62, 0.28)
_FLAME_HEIGHTS = {"brazier": 1.5, "campfire": 0.4}  # by the name of the prop's model

_SPARKS = Emitter(
    count=10, life=0.4, spread=6, gravity=12, sizes=(0.14, 0.03), colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)), glow=2
)
_FLAMES = Emitter(
    count=12,
    life=0.7,
    velocity=(0, 1.1, 0),
    spread=0.25,
    area=(0.35, 0.1, 0.35),
    sizes=(0.5, 0.55, 0.15),
    colors=((1, 0.75, 0.3, 0), (1, 0.55, 0.15, 0.6), (0.9, 0.2, 0.05, 0)),
    glow=1.6,
)
_EMBERS = Emitter(
    count=8, life=2.4, velocity=(0.25, 1.1, 0.1), spread=0.4, sizes=(0.09, 0.03), colors=_SPARKS.colors, glow=3
)


class FieldLook:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._afternoon = Environment(
            time_of_day=15.8, sun_intensity=1.15, ambient_intensity=0.8, fog_start=22, fog_end=150, shadow_distance=40
        )
        self._spark_places = np.zeros((0, 3), np.float32)
        self._spark_times = np.zeros(0)
        owner.map.ground_material = Material(shader="shaders/ground.fx")
        owner.map.on_reload(self._dress_map)
        self._dress_map()

    def sparks(self, feet: NDArray[np.float32]) -> None:
        """Throw sparks from the bodies that stand at these places."""
        now = self._owner.time.now
        glowing = self._spark_times > now - _SPARKS.life
        self._spark_places = np.concatenate([self._spark_places[glowing], np.add(feet, (0, 0.7, 0))])
        self._spark_times = np.concatenate([self._spark_times[glowing], np.full(len(feet), now)])

    def draw(self, draw: DrawList) -> None:
        draw.environment = self._afternoon
        draw.grass(self._grass)
        draw.stream(_FLAMES, self._fires)
        draw.stream(_EMBERS, self._fires)
        flicker = np.sin(draw.time * 11 + self._fires[:, 0]) * np.sin(draw.time * 7 + self._fires[:, 2])
        draw.light(np.add(self._fires, (0, 0.5, 0)), _FIRELIGHT, radius=6, intensity=1.4 + 0.25 * flicker)
        seeds = (self._spark_places[:, 0] * 1000).astype(int)
        draw.burst(_SPARKS, self._spark_places, draw.time - self._spark_times, seeds)

    def _dress_map(self) -> None:
        level = self._owner.map
        self._grass = Grass(level.terrain, flowers=_FLOWERS)
        flames = [
            level.on_ground(thing.position) + glm.vec3(0, thing.lift + _FLAME_HEIGHTS[name] * thing.scale, 0)
            for thing in level.objects()
            if (name := Path(thing.model or "").stem) in _FLAME_HEIGHTS
        ]
        self._fires = np.array(flames).reshape(-1, 3)
