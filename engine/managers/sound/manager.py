"""Effects and music."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING

from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.base.errors import ContentError, EngineError, suggest
from engine.base.internal import internal
from engine.base.lifetime import ScopedSet, Scopes, Subscription
from engine.content.placeholders import beep
from engine.content.sound import read_sound
from engine.managers.manager import Manager
from engine.managers.sound.voice import Listener, Playback, Played, Sound, Voice
from engine.managers.targets import point_in_space

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.content.assets import Asset
    from engine.content.sound import SoundFile
    from engine.managers.data import DataMgr
    from engine.managers.option import OptionMgr
    from engine.managers.sound.speakers import Speakers
    from engine.render.arrays import Vector

_SUFFIXES = (".ogg", ".wav", ".opus")
_HISTORY = 1024


class SoundMgr(Manager):
    """A name stands for sounds/NAME.ogg, .wav or .opus, unless it is an asset's whole name, as a table's cell is.

    A game sees the same with or without a sound card. A bus is an option, "audio.BUS": "effects", "music", or one that
    the game defines.
    """

    voice_limit: int

    def __init__(self, scopes: Scopes, option: OptionMgr, data: DataMgr, audible: bool) -> None:
        super().__init__(scopes)
        self._option = option
        self._data = data
        self._speakers: Speakers | None = None
        self._reset()
        if audible:
            from engine.managers.sound import speakers

            self._speakers = speakers.Speakers()

    def _reset(self) -> None:
        self.voice_limit = 32
        """How many effects may play at once. Music does not count."""
        self._effects: dict[Playback, Subscription | None] = {}  # with a loop's tie to its scene
        self._loops: ScopedSet[Playback] = ScopedSet()
        self._tracks: dict[Playback, Asset[SoundFile]] = {}
        self._music: Playback | None = None
        self._loaded: dict[str, Asset[SoundFile]] = {}
        self._played: deque[Played] = deque(maxlen=_HISTORY)
        self._listener = Listener(glm.vec3(), glm.vec3(1, 0, 0))
        self._steps = 0

    @property
    def audible(self) -> bool:
        return self._speakers is not None and self._speakers.audible

    @property
    def played(self) -> list[Played]:
        """The latest sounds that started, oldest first."""
        return list(self._played)

    @property
    def playing(self) -> list[str]:
        """The names of the effects that are playing."""
        return [effect.name for effect in self._effects if not effect.stopped]

    @property
    def music(self) -> str | None:
        """The track that is playing or fading in."""
        return self._music.name if self._music and not self._music.stopped else None

    def has(self, name: str) -> bool:
        return any(map(self._data.exists, _files_for(name)))

    def load(self, name: str) -> Sound:
        """Get a sound ready, so that its first use costs nothing. It is kept until the running scene leaves."""
        asset = self._read(name)
        if self._speakers:
            self._speakers.prepare(asset.key)
        return Sound(name, asset)

    def play(
        self,
        sound: str | Sound,
        *,
        at: Vector | None = None,
        volume: float = 1.0,
        pitch: float = 1.0,
        reach: float = 40.0,
        priority: int = 0,
        bus: str = "effects",
        loop: bool = False,
    ) -> Voice:
        """Play an effect: from a place in the world, audible up to `reach` metres from the camera, or else flat.

        At the voice limit it replaces the least of those of no higher `priority`, or is dropped.
        A loop is silent while its scene is paused, and ends when that scene leaves.
        """
        if f"audio.{bus}" not in self._option:
            raise EngineError(f"there is no bus {bus!r}; add it with option.define('audio.{bus}', 1.0, between=(0, 1))")
        if not (0.25 <= pitch <= 4 and 0 < reach < math.inf):
            raise EngineError(f"cannot play at pitch {pitch} with reach {reach}; use 0.25 to 4, and over 0 metres")
        check_all_finite(volume=volume, priority=priority)
        name, asset = (sound, self._cached(sound)) if isinstance(sound, str) else (sound.name, sound.asset)
        seconds = asset.value.seconds / pitch
        position = None if at is None else point_in_space(at)
        seconds_left = math.inf if loop else seconds
        effect = Playback(name, asset.key, bus, seconds_left, volume, pitch, position, reach, priority)
        voice = Voice(effect)
        if self._make_room(effect):
            self._effects[effect] = self._scoped(voice.stop) if loop else None
            if loop:
                self._loops.add(effect, self._scopes.current)
            self._record(effect)
        else:
            voice.stop()
        return voice

    def play_music(self, name: str, *, fade: float = 1.0, volume: float = 1.0, loop: bool = True) -> None:
        """Cross-fade to a track, unless it is playing already. Music outlives the scene that starts it."""
        check_all_finite(volume=volume, fade=fade)
        track = next((track for track in self._tracks if track.name == name and not track.stopped), None)
        if track is None:
            with self._scopes.using(self._scopes.program):
                asset = self._read(name)
            seconds = math.inf if loop else asset.value.seconds
            track = Playback(name, asset.key, "music", seconds, volume)
            self._tracks[track] = asset
            self._record(track)
            track.level = 0
        if track is not self._music:
            self.stop_music(fade=fade)
        self._music, track.volume = track, volume
        track.fade_to(1, fade)

    def stop_music(self, *, fade: float = 1.0) -> None:
        check_all_finite(fade=fade)
        if self._music:
            self._music.fade_to(0, fade)
        self._music = None

    def clear(self) -> None:
        """Stop everything, and forget what was played."""
        for playback in (*self._effects, *self._tracks):
            playback.stopped = True
        self._drop_stopped()
        for asset in self._loaded.values():
            asset.release()
        self._reset()
        if self._speakers:
            self._speakers.follow({})

    @internal
    def set_listener(self, position: Vector, right: Vector) -> None:
        self._listener = Listener(glm.vec3(*position), glm.vec3(*right))

    def fixed_update(self, dt: float) -> None:
        self._steps += 1
        self._drop_stopped()
        playbacks = *self._effects, *self._tracks
        if self._speakers:
            self._speakers.check_device(dt)
            self._speakers.follow({playback: self._gains(playback) for playback in playbacks})
        for playback in playbacks:
            playback.advance(dt)

    def hash_state(self, state: StateHash) -> None:
        # A game can ask what is playing. How loud it is depends on the options, and is left out.
        state.add(self.music, [(effect.name, effect.seconds_left, effect.stopped) for effect in self._effects])

    def shut_down(self) -> None:
        try:
            self.clear()
        finally:
            if self._speakers:
                self._speakers.close()

    def _make_room(self, newcomer: Playback) -> bool:
        def worth(effect: Playback) -> tuple[int, bool, float]:
            return effect.priority, effect.loop, effect.heard_by(self._listener)[0]

        if not newcomer.loop and newcomer.position is not None and not worth(newcomer)[2]:
            return False  # out of earshot
        playing = [effect for effect in self._effects if not effect.stopped]
        if len(playing) < self.voice_limit:
            return True
        least = min([*playing, newcomer], key=worth)  # of equals, the oldest
        least.stopped = True
        return least is not newcomer

    def _record(self, playback: Playback) -> None:
        self._played.append(Played(playback.name, playback.bus, *self._mix(playback), self._steps))

    def _drop_stopped(self) -> None:
        for holders in (self._effects, self._tracks):
            for playback in [playback for playback in holders if playback.stopped]:
                self._loops.discard(playback)
                if held := holders.pop(playback):
                    held.release()

    def _mix(self, playback: Playback) -> tuple[float, float]:
        volume, pan = playback.heard_by(self._listener)
        bus = f"audio.{playback.bus}"
        if (playback in self._loops and not self._loops.is_running(playback)) or bus not in self._option:
            return 0.0, pan
        return min(max(volume * self._option[bus] * self._option["audio.master"], 0.0), 1.0), pan

    def _gains(self, playback: Playback) -> tuple[float, float]:
        volume, pan = self._mix(playback)
        return volume * min(1 - pan, 1), volume * min(1 + pan, 1)

    def _cached(self, name: str) -> Asset[SoundFile]:
        """Effects that are played by name stay loaded, so one that a scene starts as it leaves is still heard."""
        if name not in self._loaded or not self._loaded[name].alive:
            with self._scopes.using(self._scopes.program):
                self._loaded[name] = self._read(name)
        return self._loaded[name]

    def _read(self, name: str) -> Asset[SoundFile]:
        if self._data.uses_placeholders or self.has(name):
            return self._data.load_first(_files_for(name), read_sound, beep)
        known = [
            path.relative_to(root / "sounds").with_suffix("").as_posix()
            for root in self._data.roots
            for path in (root / "sounds").rglob("*")
            if path.suffix in _SUFFIXES
        ]
        raise ContentError(_files_for(name)[0], f"there is no such sound; {suggest(name, known)}")


def _files_for(name: str) -> list[str]:
    if name.lower().endswith(_SUFFIXES):
        return [name, f"sounds/{name}"]
    return [f"sounds/{name}{suffix}" for suffix in _SUFFIXES]
