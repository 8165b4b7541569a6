"""Effects and music."""

from engine.managers.sound.manager import SoundMgr
from engine.managers.sound.outputs import SoundCapture
from engine.managers.sound.voice import Played, Sound, Voice

__all__ = ["Played", "Sound", "SoundCapture", "SoundMgr", "Voice"]
