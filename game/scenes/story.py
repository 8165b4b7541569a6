"""The scenes after the title, in the order of the story. All but the last are an `Area`."""

from game.scenes.area import Area
from game.scenes.boss import Boss
from game.scenes.dungeon import Dungeon
from game.scenes.ending import Ending
from game.scenes.field import Field
from game.scenes.village import Village

__all__ = ["Area", "Boss", "Dungeon", "Ending", "Field", "Village"]
