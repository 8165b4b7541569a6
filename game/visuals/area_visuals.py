"""Applies an area's style to the loaded map."""

from dataclasses import replace

import numpy as np

from engine import DrawList, Grass, Material, Owner
from game.visuals.props import PropEffects, prop_name
from game.visuals.styles import STYLES

_FOLIAGE = Material(lighting="lambert", sway=0.015, dissolve=7)
_MATERIALS = {
    **dict.fromkeys(("oak", "maple", "birch", "pine"), _FOLIAGE),
    **dict.fromkeys(("arch", "gate", "snag"), Material(dissolve=5)),
}
"""For what stands as high as the camera flies, and does not stop it."""
_NEIGHBOURS = np.array([(x, z) for x in (-1, 0, 1) for z in (-1, 0, 1)])


class AreaVisuals:
    """Make it once the map is loaded. `area` is "village", "field", "dungeon" or "boss"."""

    def __init__(self, owner: Owner, area: str) -> None:
        self._owner = owner
        self._style = STYLES[area]
        owner.map.ground_material = Material(shader=self._style.ground_shader)
        owner.map.on_reload(self._decorate_map)
        self._decorate_map()

    def draw(self, draw: DrawList) -> None:
        draw.environment = self._style.environment
        if self._grass is not None:
            draw.grass(self._grass)
        self._props.draw(draw)
        self._draw_ambient_particles(draw)

    def _decorate_map(self) -> None:
        level, style = self._owner.map, self._style
        self._grass = Grass(level.terrain, flowers=style.flowers) if style.flowers else None
        self._particle_cell: tuple[int, int] | None = None
        self._props = PropEffects(self._owner, style.firelight)
        tall = [thing for thing in level.objects("prop") if prop_name(thing.model) in _MATERIALS]
        level.remove(tall)
        level.add(replace(thing, material=_MATERIALS[prop_name(thing.model)]) for thing in tall)

    def _draw_ambient_particles(self, draw: DrawList) -> None:
        """They are emitted from the cells of a fixed grid around the camera, so that they do not follow it."""
        emitter, eye = self._style.ambient_particles, draw.view.position
        width = emitter.area[0]
        if (middle := (round(eye.x / width), round(eye.z / width))) != self._particle_cell:
            cells = middle + _NEIGHBOURS
            origins = np.insert(cells * float(width), 1, self._owner.map.heights(cells * width) + 2, axis=1)
            self._particle_cell = middle
            self._particle_origins, self._particle_seeds = origins.astype(np.float32), cells @ (1, 1000)
        draw.stream(emitter, self._particle_origins, seeds=self._particle_seeds)
