"""Reads WAV, Ogg, FLAC and MP3 files through libsndfile. A short sound is decoded at once, and a long one streams."""

from __future__ import annotations

import io
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import ContentError, log
from engine.base.files import file_stamp
from engine.base.limits import SOUND_BYTES, SOUND_SECONDS
from engine.content.memo import memoizable
from engine.content.search_path import Source
from engine.content.sound_headers import EXPORT_AGAIN, Header, read_header

MAX_BUFFERED_FRAMES = 1 << 19  # 11 s at 48 kHz, which is 4 MB decoded

_MAX_VERIFIED_BYTES = 1 << 20  # checking every page of a larger file would stall the step that starts it
_RATES = range(1000, 768_001)
_LOUDEST = 16.0  # a float file may hold anything
_HALF_POWER = 0.5**0.5

# Each speaker's gains in the left and right of a stereo downmix (ITU-R BS.775), in the order of WAV's channel mask.
_SPEAKERS = {
    "FL": (1, 0), "FR": (0, 1), "FC": (_HALF_POWER, _HALF_POWER), "LFE": (0, 0),
    "BL": (_HALF_POWER, 0), "BR": (0, _HALF_POWER), "FLC": (1, 0), "FRC": (0, 1),
    "BC": (0.5, 0.5), "SL": (_HALF_POWER, 0), "SR": (0, _HALF_POWER),
}  # fmt: skip
_WAV_LAYOUTS = {
    3: "FL FR FC", 4: "FL FR BL BR", 5: "FL FR FC BL BR", 6: "FL FR FC LFE BL BR",
    7: "FL FR FC LFE BC SL SR", 8: "FL FR FC LFE BL BR SL SR",
}  # fmt: skip
_VORBIS_LAYOUTS = {
    3: "FL FC FR", 4: "FL FR BL BR", 5: "FL FC FR BL BR", 6: "FL FC FR BL BR LFE",
    7: "FL FC FR SL SR BC LFE", 8: "FL FC FR SL SR BL BR LFE",
}  # fmt: skip


@dataclass(frozen=True, slots=True, eq=False)
class SoundFile:
    path: Path
    rate: int
    frames: int
    loop: tuple[int, int]
    """The first frame of the part that repeats, and the one after its last."""
    downmix: Floats = field(repr=False)
    """[channels, 2]: each channel's gain on the left and right."""
    samples: Floats | None = field(default=None, repr=False)
    """[frames, 2], or `None` if the sound streams."""

    @property
    def seconds(self) -> float:
        return self.frames / self.rate

    @property
    def channels(self) -> int:
        return len(self.downmix)


class Decoder:
    """Decodes a file to stereo, a piece at a time. Its methods raise `ContentError`."""

    def __init__(self, sound: SoundFile) -> None:
        self._sound = sound
        self._file = _open(sound.path)
        if (self._file.channels, self._file.samplerate) != (sound.channels, sound.rate):
            self.close()
            raise ContentError(sound.path, "has changed since it was loaded; load it again")

    def seek(self, frame: int) -> None:
        try:
            self._file.seek(frame)
        except RuntimeError as error:
            raise _undecodable(self._sound.path, error) from None

    def read(self, frames: int) -> Floats:
        """Return [n, 2], with fewer frames than asked for at the end of the file."""
        try:
            samples = self._file.read(frames, "float32", always_2d=True)
        except RuntimeError as error:
            raise _undecodable(self._sound.path, error) from None
        samples = np.nan_to_num(samples, copy=False).clip(-_LOUDEST, _LOUDEST)
        if self._sound.channels > 2:  # not a matrix product, which may start BLAS's threads
            samples = np.einsum("fc,cs->fs", samples, self._sound.downmix)
        stereo: Floats = samples.repeat(2, axis=1) if self._sound.channels == 1 else np.ascontiguousarray(samples)
        return stereo

    def close(self) -> None:
        self._file.close()


@memoizable
def read_sound(source: Source) -> SoundFile:
    path, stamp = source.path, file_stamp(source.path)
    if stamp is None or stamp.size <= _MAX_VERIFIED_BYTES:
        header = read_header(io.BytesIO(source.read(SOUND_BYTES)), path, verify=True)
    else:
        SOUND_BYTES.check(stamp.size, path)
        with _open_bytes(path) as file:
            header = read_header(file, path, verify=False)
    with _open(path) as file:
        rate, frames, channels = file.samplerate, file.frames, file.channels
    if not (1 <= channels <= 8 and rate in _RATES):
        raise ContentError(path, f"claims {channels} channels at {rate} Hz; {EXPORT_AGAIN}")
    if frames >= 2**62:  # libsndfile's word for unknown
        raise ContentError(path, f"does not state its length, or is several files joined; {EXPORT_AGAIN}")
    SOUND_SECONDS.check(frames // rate, path)
    sound = SoundFile(path.absolute(), rate, frames, (0, frames), _downmix(channels, header))
    if frames <= MAX_BUFFERED_FRAMES:
        with closing(Decoder(sound)) as decoder:
            samples = decoder.read(frames)
        sound = replace(sound, frames=len(samples), samples=samples)  # an MP3's length may be an estimate
    if not sound.frames:
        raise ContentError(path, f"holds no sound; {EXPORT_AGAIN}")
    return replace(sound, loop=_loop(header, sound))


def verify_sound(sound: SoundFile) -> None:
    """Read all of a sound that streams, and raise what playing it would meet only later."""
    with _open_bytes(sound.path) as file:
        read_header(file, sound.path, verify=True)
    with closing(Decoder(sound)) as decoder:
        while sound.samples is None and len(decoder.read(MAX_BUFFERED_FRAMES)):
            pass


def _loop(header: Header, sound: SoundFile) -> tuple[int, int]:
    start, end = header.loop(sound.rate)
    end = min(end or sound.frames, sound.frames)
    if start < end:
        return start, end
    log.warning("%s: its loop starts at frame %d and ends at %d, so the whole sound loops", sound.path, start, end)
    return 0, sound.frames


def _downmix(channels: int, header: Header) -> Floats:
    if channels <= 2:
        return np.ones((1, 2), np.float32) if channels == 1 else np.eye(2, dtype=np.float32)
    names = [name for bit, name in enumerate(_SPEAKERS) if header.channel_mask >> bit & 1]
    if len(names) != channels:
        names = (_VORBIS_LAYOUTS if header.is_ogg else _WAV_LAYOUTS)[channels].split()
    return np.array([_SPEAKERS[name] for name in names], np.float32)


def _open_bytes(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise ContentError(path, f"cannot be read: {error.strerror}") from None


def _open(path: Path) -> Any:
    try:
        return _reader_class()(path)
    except RuntimeError as error:
        raise _undecodable(path, error) from None


@cache
def _reader_class() -> Any:
    import soundfile

    # Around each read of a seekable file, soundfile seeks. That resets an MP3 decoder, which clicks.
    return type("Reader", (soundfile.SoundFile,), {"seekable": lambda self: False})


def _undecodable(path: Path, error: RuntimeError) -> ContentError:
    cause = str(getattr(error, "error_string", error)).rstrip(".")
    return ContentError(path, f"cannot be decoded ({cause}); {EXPORT_AGAIN}")
