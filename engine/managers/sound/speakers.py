"""Makes the sound card follow the sound manager's voices. Nothing here feeds back into the game."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.base.errors import log
from engine.content.placeholders import beep
from engine.platform.audio import AudioError, AudioOut, Buffer, Channel

if TYPE_CHECKING:
    from engine.content.assets import AssetKey
    from engine.content.sound import SoundFile
    from engine.managers.sound.voice import Playback

_LONG = 8.0  # seconds: a longer sound is decoded in the background, and starts when that is done
_PITCHES_KEPT = 64
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0  # seconds between looks at the device, which grow while there is none


class Speakers:
    """Silent while there is no device. One that is lost is looked for again, and loops start afresh on it."""

    def __init__(self) -> None:
        self._output: _Output | None = None
        self._undecodable: set[Path] = set()
        self._pause = self._until_check = _FIRST_PAUSE
        try:
            self._output = _Output(self._undecodable)
        except AudioError as error:
            log.warning("there is no audio device (%s), so the game is silent", error)
            self._until_check = math.inf  # on a machine with no sound card, each try would print the driver's noise

    @property
    def audible(self) -> bool:
        return self._output is not None

    def close(self) -> None:
        output, self._output = self._output, None
        if output:
            output.close()

    def prepare(self, key: AssetKey[SoundFile]) -> None:
        if self._output:
            self._output.prepare(key)

    def follow(self, gains: Mapping[Playback, tuple[float, float]]) -> None:
        """Make exactly these sound, at these gains on the left and right."""
        if self._output:
            self._output.follow(gains)

    def check_device(self, dt: float) -> None:
        self._until_check -= dt
        if self._until_check > 0:
            return
        if self._output and not self._output.connected:
            log.warning("the audio device is gone, so the game is silent until there is another")
            self.close()
        elif self._output is None:
            with suppress(AudioError):
                self._output = _Output(self._undecodable)
        self._pause = self._until_check = _FIRST_PAUSE if self._output else min(self._pause * 2, _LONGEST_PAUSE)


class _Output:
    """One opening of the device, with the buffers that die with it."""

    def __init__(self, undecodable: set[Path]) -> None:
        self._out = out = AudioOut()
        self._undecodable = undecodable
        self._decoder = ThreadPoolExecutor(1, "emberframe-audio")
        self._buffers: dict[tuple[AssetKey[SoundFile], int], Future[Buffer]] = {}
        self._pitched = lru_cache(_PITCHES_KEPT)(out.repitch)
        self._sounding: dict[Playback, tuple[Channel, int]] = {}  # with the version of the file

    @property
    def connected(self) -> bool:
        return self._out.connected

    def close(self) -> None:
        self._decoder.shutdown(cancel_futures=True)
        self._sounding.clear()
        self._pitched.cache_clear()
        self._buffers.clear()
        self._out.close()

    def prepare(self, key: AssetKey[SoundFile]) -> bool:
        """Have a sound decoded, and say whether it is."""
        if (key, key.version) not in self._buffers:
            if key.value.seconds > _LONG:
                decoding = self._decoder.submit(self._decode, key.value)
            else:
                decoding = Future()
                decoding.set_result(self._decode(key.value))
            self._buffers[key, key.version] = decoding
        return self._buffers[key, key.version].done()

    def follow(self, gains: Mapping[Playback, tuple[float, float]]) -> None:
        for playback, (channel, version) in list(self._sounding.items()):
            if playback not in gains or (playback.loop and version != playback.key.version):
                del self._sounding[playback]
                # The card runs a little behind the steps, so a sound that has run its course is not cut off.
                (self._out.leave if playback.finished else self._out.stop)(channel)
        for playback, sides in gains.items():
            if playback in self._sounding:
                self._out.set_gains(self._sounding[playback][0], sides)
            else:
                self._start(playback, sides)
        self._buffers = {
            (key, version): buffer
            for (key, version), buffer in self._buffers.items()
            if key.alive and version == key.version
        }

    def _start(self, playback: Playback, gains: tuple[float, float]) -> None:
        key = playback.key
        if key.alive and self.prepare(key):
            buffer = self._buffers[key, key.version].result()
            channel = self._out.play(self._at_pitch(buffer, playback.pitch), gains, loop=playback.loop)
            self._sounding[playback] = channel, key.version

    def _at_pitch(self, buffer: Buffer, pitch: float) -> Buffer:
        pitch = round(pitch, 2)
        return buffer if pitch == 1 else self._pitched(buffer, pitch)

    def _decode(self, sound: SoundFile) -> Buffer:
        try:
            return self._out.decode(sound.encoded)
        except AudioError as error:
            if sound.path not in self._undecodable:
                self._undecodable.add(sound.path)
                remedy = "export it again as Ogg Vorbis or WAV (a placeholder stands in)"
                log.warning("%s: cannot be decoded (%s); %s", sound.path, error, remedy)
            return self._out.decode(beep().encoded)
