"""How each area looks: its light, ground, grass, fires and sparks. None of this touches the rules."""

from game.looks.look import Look

__all__ = ["Look"]
