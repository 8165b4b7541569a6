"""How each area looks: its light, ground, grass and fires. None of this touches the rules."""

from game.visuals.area_visuals import AreaVisuals

__all__ = ["AreaVisuals"]
