"""Ashvale, an action RPG. It uses only the engine's public names, and so is a model for your own game."""

import signal
import sys

# `python -m game` imports all of this before its main can catch Ctrl-C. Until then, let that end it with no traceback.
if sys.argv[:1] == ["-m"] and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

from pathlib import Path

from engine import Game
from game.autopilot import play_to_the_end
from game.controls import bind_controls
from game.scenes import Boss, Dungeon, Ending, Field, Title, Village
from game.tables import SCHEMAS

__all__ = ["ASSETS", "GAME", "Field"]

_HERE = Path(__file__).parent
# A wheel carries the assets inside this package. A checkout keeps them beside it.
ASSETS = _HERE / "assets" if (_HERE / "assets").is_dir() else _HERE.parent / "assets"

GAME = Game(
    "Ashvale",
    scenes={"title": Title, "village": Village, "field": Field, "dungeon": Dungeon, "boss": Boss, "ending": Ending},
    assets=[ASSETS],
    schemas=SCHEMAS,
    object_classes=("chest", "loose"),
    setup=bind_controls,
    autopilot=play_to_the_end,
    preview="field",
)
