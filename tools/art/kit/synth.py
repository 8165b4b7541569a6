"""A synthesiser on arrays of samples: oscillators, envelopes, filters and a room."""

import io
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from tools.art.kit.space import Array, array, ramp

SoundFormat: TypeAlias = Literal["WAV", "OGG"]

RATE = 44100


def clock(seconds: float) -> Array:
    """The time of each sample."""
    return array(np.arange(round(seconds * RATE)) / RATE)


def hertz(midi_note: float) -> float:
    return float(440 * 2 ** ((midi_note - 69) / 12))


def glide(t: Array, *pitches: float) -> Array:
    """A frequency that slides through the pitches, which are spread evenly over the time."""
    return array(np.exp(np.interp(t, np.linspace(0, t[-1], len(pitches)), np.log(pitches))))


def strike(t: Array, decay: float, attack: float = 0.002) -> Array:
    """An envelope that rises in `attack` seconds and then falls to 1/e in every `decay`."""
    return ramp(t, 0, attack) * np.exp(-t / decay)


def swell(t: Array, attack: float, release: float) -> Array:
    """An envelope that rises, holds and is silent at the last sample."""
    return ramp(t, 0, attack) * ramp(t, t[-1], t[-1] - release)


def tone(frequency: Array, harmonics: Sequence[float] = (1,)) -> Array:
    """An oscillator with the given strengths of harmonics. It drops those that would alias."""
    phase = 2 * np.pi * np.cumsum(frequency) / RATE
    audible = harmonics[: int(RATE / 2 / frequency.max())]
    return array(sum(strength * np.sin(n * phase) for n, strength in enumerate(audible, 1)))


def ring(t: Array, modes: Sequence[tuple[float, float, float]]) -> Array:
    """A struck thing, from rows of (frequency, strength, decay)."""
    return array(sum(strength * np.sin(2 * np.pi * pitch * t) * strike(t, decay) for pitch, strength, decay in modes))


def band(signal: Array, centre: float, octaves: float) -> Array:
    """Keep a bell of frequencies, `octaves` wide on each side."""
    frequencies = np.maximum(np.fft.rfftfreq(len(signal), 1 / RATE), 1e-3)
    bell = np.exp(-((np.log2(frequencies / centre) / octaves) ** 2))
    return array(np.fft.irfft(np.fft.rfft(signal) * bell, len(signal)))


def hiss(random: np.random.Generator, t: Array, centre: ArrayLike, octaves: float = 1.0) -> Array:
    """Noise of deviation 1 about a frequency. One that changes with time is followed by fading between fixed bands."""
    white = random.standard_normal(len(t))
    pitch = np.log2(array(centre)) * 2  # in half octaves, which is how far apart the bands are
    result = np.zeros(len(t))
    for step in range(int(pitch.min()), int(pitch.max()) + 2):
        filtered = band(white, 2 ** (step / 2), octaves)
        result += filtered / filtered.std() * np.maximum(1 - np.abs(pitch - step), 0)
    return result


def voice(frequency: Array, formants: Sequence[float]) -> Array:
    """A buzz through the resonances of a throat, which make it a vowel. Its peak is 1."""
    buzz = tone(frequency, [1 / n for n in range(1, 40)])
    return peak(array(sum(band(buzz, formant, 0.4) for formant in formants)), 1)


def delay(signal: Array, seconds: float) -> Array:
    return array(np.pad(signal, (round(seconds * RATE), 0))[: len(signal)])


def hall(loop: Array, random: np.random.Generator, seconds: float, wet: float) -> Array:
    """Reverberation for a stereo loop. The convolution is circular, so the end rings on into the start."""
    t = clock(seconds)
    channels = []
    for dry in loop.T:
        long_and_dull = hiss(random, t, 600, 2.2) * strike(t, seconds / 7, 0.03)
        short_and_bright = 0.3 * hiss(random, t, 4000) * strike(t, 0.1, 0.02)
        response = np.fft.rfft(long_and_dull + short_and_bright, len(dry))
        channels.append(dry + wet * np.fft.irfft(np.fft.rfft(dry) * response / np.abs(response).max(), len(dry)))
    return np.stack(channels, axis=1)


def peak(signal: Array, level: float) -> Array:
    return array(signal * level / np.abs(signal).max())


def encode(signal: Array, kind: SoundFormat) -> bytes:
    file = io.BytesIO()
    channels = 1 if signal.ndim == 1 else signal.shape[1]
    with soundfile.SoundFile(file, "w", RATE, channels, format=kind) as sound:
        for start in range(0, len(signal), RATE):  # the Vorbis encoder overflows its stack on a long write
            sound.write(signal[start : start + RATE])
    return file.getvalue()
