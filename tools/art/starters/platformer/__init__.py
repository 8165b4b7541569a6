"""The art of the platformer starter: a fox among islands in the sky."""

from tools.art.audio import sounds
from tools.art.starters.platformer import audio, fox, level

__all__ = ["EFFECTS", "MODELS", "MUSIC", "level"]

MODELS = {"fox": fox.build}
EFFECTS = {
    **{play.__name__: play for play in (audio.jump, audio.spring, audio.fall, audio.crumble)},
    **{play.__name__: play for play in (sounds.coin, sounds.ui_move, sounds.ui_use, sounds.ui_back)},
    "land": sounds.step,
    "checkpoint": sounds.save,
    "win": sounds.level_up,
}
MUSIC = {"music": audio.music}
