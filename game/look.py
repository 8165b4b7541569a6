"""How the field looks: its light, ground, grass, fires and sparks. None of this touches the rules."""

import numpy as np
from numpy.typing import NDArray

from engine import DrawList, Emitter, Environment, Grass, Material, Owner

_AFTERNOON = Environment(time_of_day=16.0, fog_start=22, fog_end=120)
_SPARKS = Emitter(
    count=10, life=0.4, spread=6, gravity=12, sizes=(0.14, 0.03), colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)), glow=2
)


class FieldLook:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        self._spark_places = np.zeros((0, 3), np.float32)
        self._spark_times = np.zeros(0)
        owner.map.ground_material = Material(shader="shaders/ground.fx")
        owner.map.on_reload(self._plant)
        self._plant()

    def sparks(self, feet: NDArray[np.float32]) -> None:
        """Throw sparks from the bodies that stand at these places."""
        now = self._owner.time.now
        glowing = self._spark_times > now - _SPARKS.life
        self._spark_places = np.concatenate([self._spark_places[glowing], np.add(feet, (0, 0.7, 0))])
        self._spark_times = np.concatenate([self._spark_times[glowing], np.full(len(feet), now)])

    def draw(self, draw: DrawList) -> None:
        draw.environment = _AFTERNOON
        draw.grass(self._grass)
        seeds = (self._spark_places[:, 0] * 1000).astype(int)
        draw.burst(_SPARKS, self._spark_places, draw.time - self._spark_times, seeds)

    def _plant(self) -> None:
        self._grass = Grass(self._owner.map.terrain)
