"""Ashvale, an action RPG. It uses only the engine's public names, and so is a model for your own game."""

from pathlib import Path

from engine import Game
from game.controls import bind_controls
from game.field import Field
from game.tables import SCHEMAS

_HERE = Path(__file__).parent
# A wheel carries the assets inside this package. A checkout keeps them beside it.
ASSETS = _HERE / "assets" if (_HERE / "assets").is_dir() else _HERE.parent / "assets"

GAME = Game("Ashvale", scenes={"field": Field}, assets=[ASSETS], schemas=SCHEMAS, setup=bind_controls, preview="field")
