"""Dresses the loaded map as one of the areas."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine import DrawList, Emitter, Grass, Material, Owner
from game.looks.areas import AREAS
from game.looks.props import LivingProps, prop_name

_SPARKS = Emitter(
    count=10, life=0.4, spread=6, gravity=12, sizes=(0.14, 0.03), colors=((1, 0.85, 0.4), (1, 0.3, 0.1, 0)), glow=2
)
_FOLIAGE = Material(lighting="lambert", sway=0.015, dissolve=7)
_TREES = {"oak", "maple", "birch", "pine"}
_NEIGHBOURS = np.array([(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)])


class Look:
    """Make it once the map is loaded. `area` is "village", "field", "dungeon" or "boss"."""

    def __init__(self, owner: Owner, area: str) -> None:
        self._owner = owner
        self._area = AREAS[area]
        self._spark_places = np.zeros((0, 3), np.float32)
        self._spark_times = np.zeros(0)
        owner.map.ground_material = Material(shader=self._area.ground_shader)
        owner.map.on_reload(self._dress_map)
        self._dress_map()

    def sparks(self, feet: NDArray[np.float32]) -> None:
        """Throw sparks from the bodies that stand at these places."""
        now = self._owner.time.now
        glowing = self._spark_times > now - _SPARKS.life
        self._spark_places = np.concatenate([self._spark_places[glowing], np.add(feet, (0, 0.7, 0))])
        self._spark_times = np.concatenate([self._spark_times[glowing], np.full(len(feet), now)])

    def draw(self, draw: DrawList) -> None:
        draw.environment = self._area.environment
        if self._grass is not None:
            draw.grass(self._grass)
        self._props.draw(draw)
        self._draw_motes(draw)
        if len(self._spark_times) and draw.time < self._spark_times[-1] + _SPARKS.life:
            seeds = (self._spark_places[:, 0] * 1000).astype(int)
            draw.burst(_SPARKS, self._spark_places, draw.time - self._spark_times, seeds)

    def _dress_map(self) -> None:
        level, area = self._owner.map, self._area
        self._grass = Grass(level.terrain, flowers=area.flowers) if area.flowers else None
        self._mote_square: tuple[int, int] | None = None
        self._props = LivingProps(self._owner, area.firelight)
        for thing in level.objects("prop"):
            if prop_name(thing.model) in _TREES:
                level.remove(thing)
                level.add(replace(thing, material=_FOLIAGE))

    def _draw_motes(self, draw: DrawList) -> None:
        """They come from the squares of a fixed grid around the camera, so that they do not follow it."""
        motes, eye = self._area.motes, draw.view.position
        width = motes.area[0]
        if (middle := (round(eye.x / width), round(eye.z / width))) != self._mote_square:
            squares = middle + _NEIGHBOURS
            origins = np.insert(squares * float(width), 1, self._owner.map.heights(squares * width) + 2, axis=1)
            self._mote_square = middle
            self._mote_origins, self._mote_seeds = origins.astype(np.float32), squares @ (1, 1000)
        draw.particles(*motes.stream(self._mote_origins, draw.time, self._mote_seeds), glow=motes.glow)
