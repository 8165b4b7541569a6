"""Streaming: long sounds are decoded into ring buffers, a few seconds ahead of the mixer."""

import threading
from collections.abc import Callable

import numpy as np

from engine.base.errors import ContentError, log
from engine.content.sound import Decoder, SoundFile
from engine.managers.sound.dsp import ENDLESS, PROGRESS

_SECONDS_AHEAD = 4  # at least, to outlast a long call that holds the GIL
_CHUNK = 16_384  # frames
_POLL_SECONDS = 0.1


class Stream:
    """One playing of a long sound, from the frame `first` on. Only one thread may call its methods."""

    def __init__(self, sound: SoundFile, first: int, loop: bool, publish: Callable[[int, int], None]) -> None:
        self.ring = np.zeros((max(1 << (_SECONDS_AHEAD * sound.rate).bit_length(), 4 * _CHUNK), 2), np.float32)
        self.progress = np.array((0, ENDLESS, 0), PROGRESS)
        self._sound, self._loop, self._publish = sound, loop, publish
        self._start, self._end = sound.loop if loop else (0, sound.frames)
        is_repeating = loop and first >= self._end
        self._frame = self._start + (first - self._start) % (self._end - self._start) if is_repeating else first
        self._written = 0
        self._decoder: Decoder | None = None

    def decode_chunk(self) -> bool:
        """Return whether there was anything to do."""
        room = max(int(self.progress["consumed"]), 0) + len(self.ring) - self._written
        if room < _CHUNK or self.progress["total"] != ENDLESS:
            return False
        at = self._written % len(self.ring)
        try:
            count = self._read(self.ring[at : at + _CHUNK])
        except ContentError as error:
            log.warning("%s (it stops playing)", error)
            count = 0
        self._written += count
        if not count:
            self.progress["total"] = self._written
            self.close()
        self._publish(self.progress.ctypes.data, self._written)
        return True

    def close(self) -> None:
        decoder, self._decoder = self._decoder, None
        if decoder:
            decoder.close()

    def _read(self, into: np.ndarray) -> int:
        if self._frame >= self._end:
            if not self._loop:
                return 0
            self._frame = self._start
            self.close()  # a decoder that has reached the end does not always seek exactly
        if self._decoder is None:
            self._decoder = Decoder(self._sound)
            if self._frame:
                self._decoder.seek(self._frame)
        samples = self._decoder.read(min(len(into), self._end - self._frame))
        if not len(samples) and self._frame > self._start:  # an MP3's length may be an estimate
            self._end = self._frame
            return self._read(into)
        into[: len(samples)] = samples
        self._frame += len(samples)
        return len(samples)


class Streamer:
    """Keeps streams filled: on a thread of its own, or else whenever `fill` is called."""

    def __init__(self, threaded: bool) -> None:
        self._threaded = threaded
        self._streams: tuple[Stream, ...] = ()  # replaced and never changed, since two threads read it
        self._open: tuple[Stream, ...] = ()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._closing = False

    def add(self, stream: Stream) -> None:
        self._streams += (stream,)
        if self._threaded and self._thread is None:
            self._thread = threading.Thread(target=self._run, name="emberframe-audio", daemon=True)
            self._thread.start()
        self._wake.set()

    def remove(self, stream: Stream) -> None:
        self._streams = tuple(each for each in self._streams if each is not stream)

    def fill(self) -> None:
        """Decode round-robin, a chunk at a time, so that a new stream starts at once."""
        is_busy = True
        while is_busy:
            streams = self._streams
            for removed in set(self._open).difference(streams):
                removed.close()
            self._open = streams
            is_busy = bool(sum(stream.decode_chunk() for stream in streams))

    def close(self) -> None:
        self._streams, self._closing = (), True
        self._wake.set()
        if self._thread:
            self._thread.join()
        self.fill()

    def _run(self) -> None:
        while not self._closing:
            self._wake.clear()
            self.fill()
            if not self._closing:
                self._wake.wait(_POLL_SECONDS if self._open else None)
