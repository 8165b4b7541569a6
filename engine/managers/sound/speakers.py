"""Makes the sound card follow the sound manager's voices. Nothing here feeds back into the game."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TYPE_CHECKING

from engine.base.errors import log
from engine.platform.audio import AudioError, AudioOut, Buffer, Channel

if TYPE_CHECKING:
    from engine.content.assets import AssetKey
    from engine.content.sound import SoundFile
    from engine.managers.sound.voice import Playback

_LONG = 8.0  # seconds: a longer sound is decoded in the background, and starts when that is done
_PITCHES_KEPT = 64


class Speakers:
    def __init__(self, out: AudioOut) -> None:
        self._out = out
        self._decoder = ThreadPoolExecutor(1, "emberframe-audio")
        self._buffers: dict[tuple[AssetKey[SoundFile], int], Future[Buffer | None]] = {}
        self._pitched = lru_cache(_PITCHES_KEPT)(out.repitch)
        self._sounding: dict[Playback, tuple[Channel, int]] = {}  # with the version of the file

    @staticmethod
    def open() -> Speakers | None:
        try:
            return Speakers(AudioOut())
        except AudioError as error:
            log.warning("there is no audio device (%s), so the game is silent", error)
            return None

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
        """Make exactly these sound, at these gains on the left and right."""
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
        if key.alive and self.prepare(key) and (buffer := self._buffers[key, key.version].result()):
            channel = self._out.play(self._at_pitch(buffer, playback.pitch), gains, loop=playback.loop)
            self._sounding[playback] = channel, key.version

    def _at_pitch(self, buffer: Buffer, pitch: float) -> Buffer:
        pitch = round(pitch, 2)
        return buffer if pitch == 1 else self._pitched(buffer, pitch)

    def _decode(self, sound: SoundFile) -> Buffer | None:
        try:
            return self._out.decode(sound.encoded)
        except AudioError as error:
            log.warning("%s: cannot be decoded (%s); export it again as Ogg Vorbis or WAV", sound.path, error)
            return None
