"""The band. Each function plays one note, given by its MIDI number. Notes are cached, so leave them unchanged."""

from functools import cache

import numpy as np

from tools.art.kit.space import Array, array, ramp
from tools.art.kit.synth import clock, hertz, hiss, ring, strike, swell, tone


def _vibrato(t: Array, rate: float, depth: float) -> Array:
    return 1 + depth * np.sin(2 * np.pi * rate * t) * ramp(t, 0.15, 0.5)


@cache
def harp(note: int) -> Array:
    t = clock(1.6)
    return ring(t, [(hertz(note) * n, n**-1.6, 0.55 / n**0.7) for n in range(1, 8)]) * swell(t, 0.004, 0.4)


@cache
def lute(note: int) -> Array:
    """Plucked a fifth of the way along the string, so every fifth harmonic is missing."""
    t = clock(0.8)
    modes = [(hertz(note) * n, np.sin(np.pi * n / 5) * n**-1.3, 0.3 / n**0.6) for n in range(1, 10)]
    return ring(t, modes) * swell(t, 0.002, 0.25)


@cache
def bass(note: int) -> Array:
    t = clock(0.82)
    return ring(t, [(hertz(note) * n, n**-1.3, 0.5 / n) for n in range(1, 5)]) * swell(t, 0.01, 0.15)


@cache
def celesta(note: int) -> Array:
    t = clock(1.5)
    modes = [(hertz(note), 1, 0.42), (2 * hertz(note), 0.16, 0.2), (4 * hertz(note), 0.12, 0.06)]
    return ring(t, modes) * swell(t, 0.002, 0.4)


@cache
def bell(note: int) -> Array:
    """A church bell's partials, with the minor third that makes it mournful."""
    t = clock(3.5)
    partials = [(0.5, 0.3, 1.2), (1, 0.7, 1), (1.19, 0.25, 0.6), (1.5, 0.12, 0.5), (2, 0.35, 0.5), (3.01, 0.14, 0.25)]
    return ring(t, [(hertz(note) * ratio, strength, decay) for ratio, strength, decay in partials]) * swell(t, 0.002, 1)


def flute(note: int, seconds: float, random: np.random.Generator) -> Array:
    t = clock(seconds + 0.08)
    pitch = hertz(note) * (_vibrato(t, 5.2, 0.005) - 0.012 * np.exp(-t / 0.03))
    breath = hiss(random, t, 2 * hertz(note), 0.8) * (0.015 + 0.06 * strike(t, 0.04))
    return (tone(pitch, (1, 0.28, 0.12, 0.03)) + breath) * swell(t, 0.045, 0.13) * np.exp(-t / 2.5)


@cache
def horn(note: int, seconds: float, force: float = 0.5) -> Array:
    """Brass brightens as it gets louder, and `force` is how much."""
    t = clock(seconds + 0.1)
    pitch = hertz(note) * (_vibrato(t, 4.8, 0.003) - 0.02 * np.exp(-t / 0.03))
    breath = swell(t, 0.06, 0.16) * (0.78 + 0.22 * np.exp(-t / 0.25))
    blare = tone(pitch, [0, *(0.75 * 0.74**n for n in range(9))])
    return (tone(pitch, (0.8, 0.3, 0.1)) + force * breath**2 * blare) * breath


@cache
def strings(note: int, seconds: float, cents: float = 0) -> Array:
    t = clock(seconds + 0.5)
    return tone(np.full(len(t), hertz(note + cents / 100)), [n**-1.5 for n in range(1, 7)]) * swell(t, 0.45, 0.6)


@cache
def spiccato(note: int) -> Array:
    """Short, hard strokes of two bows."""
    t = clock(0.22)
    bows = (tone(np.full(len(t), hertz(note + detune)), [1 / n for n in range(1, 14)]) for detune in (-0.07, 0.07))
    return array(sum(bows)) / 2 * strike(t, 0.1, 0.01) * swell(t, 0.001, 0.06)


def choir(note: int, seconds: float, random: np.random.Generator) -> Array:
    """Two voices on "ah", never quite together."""
    t = clock(seconds + 0.5)
    overtones = hertz(note) * np.arange(1, 9)
    vowel = 0.25 + sum(np.exp(-((np.log2(overtones / formant) / 0.35) ** 2)) for formant in (700, 1150))
    pitches = (hertz(note + detune) * _vibrato(t, random.uniform(4.4, 5.8), 0.006) for detune in (-0.06, 0.06))
    voices = sum(tone(pitch, (vowel / np.arange(1, 9) ** 1.2).tolist()) for pitch in pitches)
    return array(voices) * swell(t, 0.4, 0.6)


def drum(random: np.random.Generator, note: int = 38, decay: float = 0.09) -> Array:
    t = clock(4.5 * decay)
    skin = tone(hertz(note) * (1 + 0.8 * np.exp(-t / 0.025)), (1, 0.3)) * strike(t, decay)
    return (skin + 0.18 * hiss(random, t, 700, 1.4) * strike(t, 0.02)) * swell(t, 0.001, 0.1)


def snare(random: np.random.Generator) -> Array:
    t = clock(0.25)
    return (0.4 * hiss(random, t, 2600, 1.4) * strike(t, 0.05) + ring(t, [(190, 0.6, 0.035)])) * swell(t, 0.001, 0.08)


def shaker(random: np.random.Generator) -> Array:
    t = clock(0.15)
    return hiss(random, t, 6500, 0.6) * strike(t, 0.025, 0.012) * swell(t, 0.001, 0.05)


def cymbal(random: np.random.Generator) -> Array:
    t = clock(2)
    return hiss(random, t, 5500, 0.9) * strike(t, 0.45) * swell(t, 0.002, 0.6)


def drip(note: int) -> Array:
    t = clock(0.16)
    return tone(hertz(note) * (1 + 5 * t)) * strike(t, 0.028) * swell(t, 0.001, 0.05)
