"""Sound effects and music."""

from __future__ import annotations

import math
from collections import deque
from functools import partial
from itertools import cycle, filterfalse
from operator import attrgetter
from typing import TYPE_CHECKING

from pyglm import glm

from engine import content
from engine.base.arguments import check_all_finite
from engine.base.errors import ContentError, EngineError, suggest
from engine.base.internal import Internal, internal
from engine.base.lifetime import ScopedSet, Scopes, Subscription
from engine.content import suffixes
from engine.managers.manager import Manager
from engine.managers.sound.effects import EffectStack
from engine.managers.sound.occlusion import Occlusion
from engine.managers.sound.outputs import SoundCapture, Speakers
from engine.managers.sound.voice import Listener, Playback, Played, Sound, Voice, checked_pitch, velocity_between
from engine.managers.time import STEP

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.content.assets import Asset
    from engine.content.sound import SoundFile
    from engine.managers.data import DataMgr
    from engine.managers.option import OptionMgr
    from engine.managers.sound.occlusion import Raycast
    from engine.managers.targets import Target

_HISTORY = 1024
_IMPORTANCE = attrgetter("priority", "loop", "loudness")
_BUS, _STARTED_MUTED = attrgetter("bus"), attrgetter("started_muted")
_OCCLUDED_LOSS = 0.5  # of the volume
_OCCLUDED_FILTER = 0.1  # the coefficient of a one-pole low-pass at about 700 Hz


class SoundMgr(Manager):
    """A name stands for sounds/NAME.ogg, .wav, .opus, .flac or .mp3, unless it is an asset's whole name.

    A game sees the same with or without a sound card. A bus is an option, "audio.BUS": "effects", "music", or one that
    the game defines. All of them feed "master".
    """

    voice_limit: int
    speakers: Internal[Speakers | None]
    muted: Internal[bool]
    """While true, nothing reaches the speakers, and the one-shots that start are never heard. No state differs."""

    def __init__(
        self, scopes: Scopes, option: OptionMgr, data: DataMgr, audible: bool, raycast: Raycast | None = None
    ) -> None:
        super().__init__(scopes)
        self._option = option
        self._data = data
        self._bus_effects = EffectStack(scopes)
        self._occlusion = Occlusion(raycast)
        self._captures: list[SoundCapture] = []
        self._reset()
        self.muted = False
        self.speakers = Speakers() if audible else None

    def _reset(self) -> None:
        self.voice_limit = 32
        self._effects: dict[Playback, None] = {}
        self._scene_bound: ScopedSet[Playback] = ScopedSet()  # loops, and voices that follow a target
        self._tracks: dict[Playback, Asset[SoundFile]] = {}
        self._music: Playback | None = None
        self._loaded: dict[str, Asset[SoundFile]] = {}
        self._played: deque[Played] = deque(maxlen=_HISTORY)
        self._listeners = [Listener(glm.vec3(), glm.vec3(1, 0, 0), glm.vec3())]
        self._steps = 0

    @property
    def audible(self) -> bool:
        return self.speakers is not None and self.speakers.mixer is not None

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
        """Preload a sound, so that its first use costs nothing. It is kept until the running scene leaves."""
        return Sound(name, self._read(name))

    def play(
        self,
        sound: str | Sound,
        *,
        at: Target | None = None,
        volume: float = 1.0,
        pitch: float = 1.0,
        reach: float = 40.0,
        priority: int = 0,
        bus: str = "effects",
        loop: bool = False,
        doppler: float | None = None,
        occlusion: bool | None = None,
    ) -> Voice:
        """Play an effect: from a place in the world, audible up to `reach` metres from the camera, or else as 2D sound.

        `at` is a point, or something to follow: anything with a `position`, or a function that returns one.
        `doppler` scales the Doppler shift, and `occlusion` muffles it behind walls. Both are on for one that follows.

        At the voice limit it steals the least important voice of no higher `priority`, or is dropped.
        A loop is silent while its scene is paused, and ends when that scene leaves.
        """
        self._scopes.affinity.check()
        self._check_bus(bus)
        if not 0 < reach < math.inf:
            raise EngineError(f"cannot play with reach {reach}; use over 0 metres")
        if not math.isfinite(volume + priority + (doppler or 0)):
            check_all_finite(volume=volume, priority=priority, doppler=doppler)
        name, asset = (sound, self._cached(sound)) if isinstance(sound, str) else (sound.name, sound.asset)
        seconds, pitch = asset.value.seconds, checked_pitch(pitch)
        effect = Playback(name, asset.key, bus, seconds, loop, volume, pitch, reach, priority, doppler, occlusion)
        effect.started_muted = self.muted and not loop
        if at is not None:
            effect.place(at)
        effect.spatialise(self._listener_of(effect))
        if self._allocate_voice(effect):
            self._effects[effect] = None
            self._bind_to_scene(effect)
            self._record(effect)
        else:
            effect.stopped = True
        return Voice(effect, self._move)

    def play_music(self, name: str, *, fade: float = 1.0, volume: float = 1.0, loop: bool = True) -> None:
        """Cross-fade to a track, unless it is playing already. Music outlives the scene that starts it."""
        check_all_finite(volume=volume, fade=fade)
        track = next((track for track in self._tracks if track.name == name and not track.stopped), None)
        if track is None:
            with self._scopes.using(self._scopes.program):
                asset = self._read(name)
            track = Playback(name, asset.key, "music", asset.value.seconds, loop, volume)
            self._tracks[track] = asset
            track.spatialise(self._listener_of(track))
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

    # Bus effects. Each lasts until the running scene leaves, asks again, or releases the result.

    def low_pass(self, bus: str, hertz: float) -> Subscription:
        """Muffle a bus, by 12 dB an octave above `hertz`."""
        return self._bus_effects.add(self._check_bus(bus), "low_pass", _check_range("hertz", hertz, 10, 100_000))

    def reverb(self, bus: str, amount: float = 0.3, *, seconds: float = 1.5) -> Subscription:
        """Add reverberation, from 0 to 1, which takes `seconds` to fall by 60 dB."""
        setting = _check_range("amount", amount, 0, 1), _check_range("seconds", seconds, 0.1, 30)
        return self._bus_effects.add(self._check_bus(bus), "reverb", setting)

    def duck(self, bus: str, *, by: str, to: float = 0.3) -> Subscription:
        """Lower a bus to the volume `to` while the bus `by` is sounding, as music under speech."""
        if by in (bus, "master") or bus == "master":
            raise EngineError(f"the bus {bus!r} cannot be ducked by {by!r}; use two buses other than 'master'")
        return self._bus_effects.add(self._check_bus(bus), "duck", (self._check_bus(by), _check_range("to", to, 0, 1)))

    def capture(self) -> SoundCapture:
        """Mix the coming steps into an array, with or without a sound card, until the result is released."""
        capture = SoundCapture()

        def end() -> None:
            self._captures.remove(capture)
            capture.mixer.close()

        self._captures.append(capture)
        capture.subscription = Subscription(end)
        return capture

    def clear(self) -> None:
        """Stop everything, and forget what was played."""
        for playback in (*self._effects, *self._tracks):
            playback.stopped = True
        self._drop_stopped()
        self._bus_effects.clear()
        for asset in self._loaded.values():
            asset.release()
        self._reset()
        if self.speakers and self.speakers.mixer:
            self.speakers.mixer.sync((), {})

    @internal
    def set_listeners(self, cameras: list[tuple[glm.vec3, glm.vec3]]) -> None:
        """Each is a position and a right."""
        dt = STEP if self._steps > 1 and len(cameras) == len(self._listeners) else 0
        self._listeners = [
            Listener(position, right, velocity_between(before.position, position, dt))
            for (position, right), before in zip(cameras, cycle(self._listeners))
        ]

    def _listener_of(self, playback: Playback) -> Listener:
        """On a split screen, the nearest."""
        if len(self._listeners) == 1 or (position := playback.position) is None:
            return self._listeners[0]
        return min(self._listeners, key=lambda listener: glm.distance2(listener.position, position))

    def fixed_update(self, dt: float) -> None:
        self._steps += 1
        running = list(self._scene_bound.running())
        paused = set(self._scene_bound).difference(running) if len(running) < len(self._scene_bound) else set()
        for playback in running:
            if playback.target is not None:
                playback.follow_target(dt)
        self._drop_stopped()
        playbacks = *self._effects, *self._tracks
        for playback in playbacks:
            playback.spatialise(self._listener_of(playback))
        if playbacks:  # heard or not: a ray may create the physics world, and a replay must do the same
            self._occlusion.update(playbacks, self._listener_of, dt)
        if self.speakers and not self.muted:
            self.speakers.check_device(dt)
        if self.audible or self._captures:
            self._mix(() if self.muted else tuple(filterfalse(_STARTED_MUTED, playbacks)), paused, dt)
        for playback in playbacks:
            playback.advance(dt)

    def hash_state(self, state: StateHash) -> None:
        # A game can ask what is playing. How loud it is depends on the options, and is left out.
        state.add(self.music, [(effect.name, effect.elapsed, effect.pitch, effect.stopped) for effect in self._effects])

    def shut_down(self) -> None:
        try:
            self.clear()
        finally:
            for capture in list(self._captures):
                capture.release()
            if self.speakers:
                self.speakers.close()

    def _check_bus(self, bus: str) -> str:
        if f"audio.{bus}" not in self._option:
            raise EngineError(f"there is no bus {bus!r}; add it with option.define('audio.{bus}', 1.0, between=(0, 1))")
        return bus

    def _move(self, effect: Playback, at: Target) -> None:
        effect.place(at)
        self._bind_to_scene(effect)

    def _bind_to_scene(self, effect: Playback) -> None:
        if effect.subscription is None and (effect.loop or effect.target is not None):
            self._scene_bound.add(effect, self._scopes.current)
            effect.subscription = self._scoped(partial(self._unbind, effect))

    def _unbind(self, effect: Playback) -> None:
        self._scene_bound.discard(effect)
        effect.stopped |= effect.loop
        effect.target = effect.velocity = effect.subscription = None

    def _allocate_voice(self, incoming: Playback) -> bool:
        if not incoming.loop and incoming.position is not None and not incoming.loudness:
            return False  # out of earshot
        if len(self._effects) < self.voice_limit:
            return True
        playing = [effect for effect in self._effects if not effect.stopped]
        if len(playing) < self.voice_limit:
            return True
        victim = min([*playing, incoming], key=_IMPORTANCE)  # of equals, the oldest
        victim.stopped = True
        if victim is not incoming and victim.subscription is None:
            del self._effects[victim]  # at once, or a burst of sounds would make this list ever longer
        return victim is not incoming

    def _record(self, playback: Playback) -> None:
        volume = min(max(playback.loudness * self._bus_volume(playback.bus), 0.0), 1.0)
        self._played.append(Played(playback.name, playback.bus, volume, playback.pan, self._steps))

    def _drop_stopped(self) -> None:
        for effect in [effect for effect in self._effects if effect.stopped]:
            del self._effects[effect]
            if effect.subscription:
                effect.subscription.release()
        for track in [track for track in self._tracks if track.stopped]:
            self._tracks.pop(track).release()

    def _bus_volume(self, bus: str) -> float:
        option, key = self._option, f"audio.{bus}"
        return float(option[key] * option["audio.master"]) if key in option else 0.0

    def _mix(self, playbacks: tuple[Playback, ...], paused: set[Playback], dt: float) -> None:
        self._compute_outputs(playbacks, paused)
        for output in self.speakers, *self._captures:
            if output and output.mixer:
                output.mixer.sync(playbacks, self._bus_effects.active())
        for capture in self._captures:
            capture.fixed_update(dt)

    def _compute_outputs(self, playbacks: tuple[Playback, ...], paused: set[Playback]) -> None:
        buses = {bus: self._bus_volume(bus) for bus in set(map(_BUS, playbacks))}
        for playback in playbacks:
            volume, pan, coefficient = playback.loudness * buses[playback.bus], playback.pan, 1.0
            if not 0 <= volume <= 1:
                volume = float(volume > 0)
            if paused and playback.loop and playback in paused:
                volume = 0.0
            if muffling := playback.muffling:
                volume, coefficient = volume * (1 - _OCCLUDED_LOSS * muffling), _OCCLUDED_FILTER**muffling
            if pan > 0:
                playback.output = volume * (1 - pan), volume, coefficient, playback.effective_pitch
            else:
                playback.output = volume, volume * (1 + pan), coefficient, playback.effective_pitch

    def _cached(self, name: str) -> Asset[SoundFile]:
        """Effects that are played by name stay loaded, so one that a scene starts as it leaves is still heard."""
        if name not in self._loaded or not self._loaded[name].alive:
            with self._scopes.using(self._scopes.program):
                self._loaded[name] = self._read(name)
        return self._loaded[name]

    def _read(self, name: str) -> Asset[SoundFile]:
        if self._data.uses_placeholders or self.has(name):
            return self._data.load_first(_files_for(name), content.read_sound, content.beep)
        known = [
            path.relative_to(root / "sounds").with_suffix("").as_posix()
            for root in self._data.roots
            for path in (root / "sounds").rglob("*")
            if path.suffix in suffixes.SOUNDS
        ]
        raise ContentError(_files_for(name)[0], f"there is no such sound; {suggest(name, known)}")


def _files_for(name: str) -> list[str]:
    if name.lower().endswith(suffixes.SOUNDS):
        return [name, f"sounds/{name}"]
    return [f"sounds/{name}{suffix}" for suffix in suffixes.SOUNDS]


def _check_range(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise EngineError(f"{name} cannot be {value}; use {low:g} to {high:g}")
    return float(value)
