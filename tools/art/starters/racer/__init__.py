"""The racer starter's assets: a desert circuit, its cars and its sounds."""

from collections.abc import Callable
from functools import partial

from tools.art.audio import sounds as common
from tools.art.kit.space import Array
from tools.art.kit.synth import encode
from tools.art.starters.racer import car, level, sounds


def _wav(play: Callable[[], Array]) -> bytes:
    return encode(play(), "WAV")


_EFFECTS = sounds.motor, sounds.skid, sounds.boost, sounds.bump, sounds.beep, sounds.lap, common.ui_move, common.ui_use
FILES: dict[str, Callable[[], bytes]] = {
    "maps/canyon.glb": level.build,
    "models/car.glb": car.body,
    "models/wheel.glb": car.wheel,
    **{f"sounds/{play.__name__}.wav": partial(_wav, play) for play in _EFFECTS},
    "sounds/music.ogg": lambda: encode(sounds.music(), "OGG"),
}
"""By their paths in the starter's asset folder."""
