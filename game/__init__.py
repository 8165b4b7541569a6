"""Ashvale, an action RPG. It uses only the engine's public names, and so is a model for your own game."""

import signal
import sys

# `python -m game` imports all of this before its main can catch Ctrl-C. Until then, let that end it with no traceback.
if sys.argv[:1] == ["-m"] and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from engine import Game, Owner, Scene
from game.controls import bind_controls
from game.scenes.title import Title
from game.tables import SCHEMAS

__all__ = ["ASSETS", "GAME"]

_HERE = Path(__file__).parent
# A wheel carries the assets inside this package. A checkout keeps them beside it.
ASSETS = _HERE / "assets" if (_HERE / "assets").is_dir() else _HERE.parent / "assets"


# These two import on first use, so that the title's menu does not wait for the rest of the game.
def _story_scene(name: str, *arguments: object) -> Scene:
    from game.scenes import story

    scene: Scene = getattr(story, name)(*arguments)
    return scene


def _autopilot(owner: Owner) -> Iterator[object]:
    from game.autopilot import play_to_the_end

    return play_to_the_end(owner)


_STORY = "Village", "Field", "Dungeon", "Boss", "Ending"

GAME = Game(
    "Ashvale",
    scenes={"title": Title} | {name.lower(): partial(_story_scene, name) for name in _STORY},
    assets=[ASSETS],
    schemas=SCHEMAS,
    object_classes=("chest", "loose"),
    setup=bind_controls,
    autopilot=_autopilot,
    preview="field",
)
