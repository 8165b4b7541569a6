"""The keep's lava, and the lights of its fires, which are entities of the level."""

from pyglm import glm

from engine import Entity, Light, Material, Owner
from game.visuals.styles import STYLES

_LAVA = Material("shaders/lava.fx")
_TORCHLIGHT = (1.0, 0.78, 0.55)
_FLICKER_INTERVAL = 0.07
_SHADOWED = 3  # a horde is drawn six more times for each


class KeepLights:
    def __init__(self, owner: Owner, hero: Entity) -> None:
        self._owner, self._hero = owner, hero
        owner.world.light((0, 3, 0), parent=hero, color=_TORCHLIGHT, radius=7, intensity=0.5)
        owner.world.find("lava").material = _LAVA
        self._fires = [each for each in owner.world.find_all("firelight") if isinstance(each, Light)]
        self._casters = [light for light in self._fires if light.shadow]
        self._flicker()
        owner.time.every(_FLICKER_INTERVAL, self._flicker)

    def _flicker(self) -> None:
        world, feet = self._owner.world, self._hero.position
        shares = self._owner.time.random("flicker").uniform(0.93, 1.07, len(self._fires)).tolist()
        for light, share in zip(self._fires, shares, strict=True):
            if light in world:  # an edit of the level may have removed it
                light.intensity = STYLES["dungeon"].firelight * share
        casters = [light for light in self._casters if light in world]
        for rank, light in enumerate(sorted(casters, key=lambda light: glm.distance(light.world_position, feet))):
            if light.shadow != (rank < _SHADOWED):
                light.shadow = rank < _SHADOWED
