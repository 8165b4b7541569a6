"""The Python side of the mixer: syncs its voices and buses to the sound manager's, in one direction."""

from __future__ import annotations

import ctypes
import math
import struct
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from engine.base.errors import EngineError
from engine.managers.sound import dsp
from engine.managers.sound.streams import Stream, Streamer

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from engine.content.sound import SoundFile
    from engine.managers.sound.effects import BusEffects
    from engine.managers.sound.voice import Playback

_HIGHEST_CUTOFF = 20_000
_TARGET = struct.Struct("4f")
_START = struct.Struct("QqqQ3qdii2f4f4f")  # all of `dsp.VOICE` after `state`
_OFFSETS = {name: field[1] for name, field in (dsp.VOICE.fields or {}).items()}


@dataclass(slots=True, eq=False)
class _Channel:
    """A voice of the mixer. It keeps its samples alive until the audio thread has finished with them."""

    index: int
    sound: SoundFile
    version: int
    stream: Stream | None
    target_offset: int
    step: float  # at a pitch of 1


class Mixer:
    """With `realtime`, an audio device calls `callback`. Otherwise `render` does."""

    def __init__(self, *, realtime: bool) -> None:
        code = dsp.machine_code()
        self._memory = np.zeros(dsp.MIXER.itemsize, np.uint8)
        self._bytes, self._record = self._memory.data, self._memory.view(dsp.MIXER)[0]
        self._record["filters"] = dsp.resampling_filters().ctypes.data
        self._states, self._stopping = self._record["voices"]["state"], self._record["voices"]["stopping"]
        self.callback, self.userdata = code.address("mix"), self._memory.ctypes.data
        self._mix = code.function("mix", ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int32, brief=True)
        self._publish = code.function("publish", ctypes.c_void_p, ctypes.c_int64, brief=True)
        self._streamer = Streamer(threaded=realtime)
        self._free = list(reversed(range(dsp.MAX_VOICES)))
        self._channels: dict[Playback, _Channel] = {}
        self._ending: list[_Channel] = []
        self._buses: dict[str, int] = {}
        self._effects: Mapping[str, BusEffects] = {}
        self._bus("master")

    @property
    def frames(self) -> int:
        """How many have been mixed."""
        return int(self._record["frames"])

    @property
    def underruns(self) -> int:
        return int(self._record["underruns"])

    def sync(self, playbacks: Collection[Playback], effects: Mapping[str, BusEffects]) -> None:
        """Make exactly these play, each with its `output`."""
        if effects != self._effects:
            self._set_effects(effects)
        if self._ending:
            self._reclaim()
        channels, write, memory = self._channels, _TARGET.pack_into, self._bytes
        for playback in channels.keys() - playbacks:
            # The device runs a little behind the steps, so a sound that has finished is left to play out.
            self._end(channels.pop(playback), fade_out=not playback.finished)
        for playback in playbacks:
            channel = channels.get(playback)
            if channel is None or (playback.loop and channel.version != playback.key.version):
                self._start(playback)
            else:
                left, right, coefficient, pitch = playback.output
                write(memory, channel.target_offset, left, right, coefficient, pitch * channel.step)

    def render(self, frames: int) -> NDArray[np.int16]:
        self._streamer.fill()
        output = np.empty((frames, 2), np.int16)
        self._mix(self.userdata, output.ctypes.data, output.nbytes)
        return output

    def close(self) -> None:
        """Close the device first."""
        self._streamer.close()

    def _start(self, playback: Playback) -> None:
        if reloaded := self._channels.pop(playback, None):
            self._end(reloaded, fade_out=True)
        if not (playback.key.alive and self._free):
            return
        sound, bus, index = playback.key.value, self._bus(playback.bus), self._free.pop()
        at, first, stream = index * dsp.VOICE.itemsize, round(playback.elapsed * sound.rate), None
        if sound.samples is None:
            self._streamer.add(stream := Stream(sound, first, playback.loop, self._publish))
            samples, span, progress, first = stream.ring, (0, len(stream.ring)), stream.progress.ctypes.data, 0
        else:
            samples, span = sound.samples, sound.loop if playback.loop else (0, sound.frames)
            progress = self.userdata + at + _OFFSETS["own_progress"]
        step = sound.rate / dsp.RATE
        target = *playback.output[:3], playback.output[3] * step
        current = (0, 0, *target[2:]) if playback.elapsed else target  # joining part-way needs a fade
        source = samples.ctypes.data, *span, progress, dsp.ENDLESS, dsp.ENDLESS if playback.loop else sound.frames, 0
        _START.pack_into(self._bytes, at + _OFFSETS["samples"], *source, first, bus, 0, 0, 0, *current, *target)
        self._publish(self.userdata + at, dsp.PLAYING)
        self._channels[playback] = _Channel(index, sound, playback.key.version, stream, at + _OFFSETS["target"], step)

    def _end(self, channel: _Channel, *, fade_out: bool) -> None:
        self._stopping[channel.index] = fade_out
        self._ending.append(channel)

    def _reclaim(self) -> None:
        ending, self._ending = self._ending, []
        for channel in ending:
            if self._states[channel.index] != dsp.FREE:
                self._ending.append(channel)
                continue
            self._free.append(channel.index)
            if channel.stream:
                self._streamer.remove(channel.stream)

    def _bus(self, name: str) -> int:
        if name not in self._buses:
            if len(self._buses) == dsp.MAX_BUSES:
                raise EngineError(f"the bus {name!r} is one more than the limit of {dsp.MAX_BUSES}; share another")
            self._record["buses"]["target"][len(self._buses), 1] = 1
            self._buses[name] = len(self._buses)
            self._record["bus_count"] = len(self._buses)
        return self._buses[name]

    def _set_effects(self, effects: Mapping[str, BusEffects]) -> None:
        for name in dict.fromkeys([*self._effects, *effects]):
            bus, wanted = self._record["buses"][self._bus(name)], effects.get(name, {})
            hertz, (send, seconds) = wanted.get("low_pass"), wanted.get("reverb", (0, 0))
            trigger, volume = wanted.get("duck", (name, 1))
            bus["target"][0], bus["target"][2] = hertz is not None, send
            if hertz is not None:
                bus["target"][1] = math.tan(math.pi * min(hertz, _HIGHEST_CUTOFF) / dsp.RATE)
            if send:  # otherwise the tail dies away as it was
                bus["reverb_feedback"] = 0.001 ** (np.array(dsp.REVERB_DELAYS) / (seconds * dsp.RATE))
                bus["has_reverb"] = True
            bus["duck_by"], bus["duck_depth"] = self._bus(trigger), 1 - volume
        self._effects = effects
