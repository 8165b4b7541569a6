"""The field's music: a jig in D Dorian for flute, harp, strings and frame drum, which loops without a seam."""

from collections.abc import Iterator

import numpy as np

from tools.art.kit.space import Array, array, ramp
from tools.art.kit.synth import RATE, clock, hall, hertz, hiss, peak, ring, strike, swell, tone

BEAT = 0.24
"""Seconds to a quaver. A bar has six."""
BAR = 6 * BEAT

# A bar is a chord, then its tune: notes with their length in quavers, where that is not 1.
VERSE = (
    "Dm  D5:2 E5 F5:2 A5",
    "C   G5:2 E5 C5:3",
    "Dm  D5:2 E5 F5 G5 A5",
    "G   B5:3 G5:3",
    "F   A5:2 C6 A5:2 F5",
    "C   G5:2 F5 E5:2 C5",
    "Am  E5:2 D5 C5 A4 C5",
    "Dm  D5:5",
)
CHORUS = (
    "F   A5:3 C6:3",
    "G   D6:3 B5:2 G5",
    "Am  A5:2 B5 C6:2 A5",
    "C   G5:3 E5:3",
    "F   F5:2 G5 A5:2 C6",
    "G   B5:2 A5 G5:2 D5",
    "Am  E5:2 G5 E5 D5 C5",
    "Am  A4:5",
)
CHORDS = {"Dm": ("D3", 3), "C": ("C3", 4), "G": ("G2", 4), "F": ("F2", 4), "Am": ("A2", 3)}
"""Each chord's root, and the semitones up to its third."""


def _note(name: str) -> int:
    return "C.D.EF.G.A.B".index(name[0]) + 12 * (int(name[1]) + 1)


def _tune(words: list[str]) -> Iterator[tuple[float, int, float]]:
    """The start, pitch and length of each note of a bar."""
    start = 0.0
    for word in words:
        name, _, quavers = word.partition(":")
        seconds = int(quavers or 1) * BEAT
        yield start, _note(name), seconds
        start += seconds


def _harp(note: int) -> Array:
    t = clock(1.6)
    return ring(t, [(hertz(note) * n, n**-1.6, 0.55 / n**0.7) for n in range(1, 8)]) * swell(t, 0.004, 0.4)


def _flute(note: int, seconds: float, random: np.random.Generator) -> Array:
    t = clock(seconds + 0.08)
    vibrato = 0.005 * np.sin(2 * np.pi * 5.2 * t) * ramp(t, 0.15, 0.5)
    pitch = hertz(note) * (1 + vibrato - 0.012 * np.exp(-t / 0.03))
    breath = hiss(random, t, 2 * hertz(note), 0.8) * (0.015 + 0.06 * strike(t, 0.04))
    return (tone(pitch, (1, 0.28, 0.12, 0.03)) + breath) * swell(t, 0.045, 0.13) * np.exp(-t / 2.5)


def _strings(note: int, cents: float) -> Array:
    t = clock(BAR + 0.5)
    return tone(np.full(len(t), hertz(note + cents / 100)), [n**-1.5 for n in range(1, 7)]) * swell(t, 0.45, 0.6)


def _bass(note: int) -> Array:
    t = clock(3 * BEAT + 0.1)
    return ring(t, [(hertz(note) * n, n**-1.3, 0.5 / n) for n in range(1, 5)]) * swell(t, 0.01, 0.15)


def _drum(random: np.random.Generator) -> Array:
    t = clock(0.4)
    skin = tone(hertz(38) * (1 + 0.8 * np.exp(-t / 0.025)), (1, 0.3)) * strike(t, 0.09)
    return (skin + 0.18 * hiss(random, t, 700, 1.4) * strike(t, 0.02)) * swell(t, 0.001, 0.1)


def _shaker(random: np.random.Generator) -> Array:
    t = clock(0.15)
    return hiss(random, t, 6500, 0.6) * strike(t, 0.025, 0.012) * swell(t, 0.001, 0.05)


def field_music() -> Array:
    """The harp has the first verse; the flute and the drum join for a verse and a chorus; the harp winds down."""
    random = np.random.default_rng(71)
    bars = [
        (bar, full) for part, full in ((VERSE, False), (VERSE, True), (CHORUS, True), (CHORUS, False)) for bar in part
    ]
    loop = np.zeros((round(len(bars) * BAR * RATE), 2))

    def play(sound: Array, start: float, level: float, pan: float = 0) -> None:
        samples = (round(start * RATE) + np.arange(len(sound))) % len(loop)
        loop[samples] += level * random.uniform(0.88, 1) * sound[:, None] * np.sqrt(array((1 - pan, 1 + pan)) / 2)

    for number, (bar, full) in enumerate(bars):
        chord, *words = bar.split()
        root, third, now = _note(CHORDS[chord][0]), CHORDS[chord][1], number * BAR
        for start, note, seconds in _tune(words):
            play(_flute(note, seconds, random) if full else _harp(note), now + start, 0.36 if full else 0.28, 0.15)
        for beat, interval in enumerate((0, 7, 12, 12 + third, 12, 7)):
            accent = 1 if beat % 3 == 0 else 0.7
            play(_harp(root + interval), now + beat * BEAT + random.uniform(0, 0.008), 0.22 * accent, -0.4)
            play(_shaker(random), now + beat * BEAT, (0.03 if full else 0.012) * accent, 0.5)
        for interval in (7, 12, 12 + third):
            for side in (-1, 1):
                play(_strings(root + interval, 5 * side), now - 0.15, 0.05, 0.8 * side)
        for beat, level in ((0, 0.42), (2, 0.13), (3, 0.3), (5, 0.17)) if full else ((0, 0.22),):
            play(_drum(random), now + beat * BEAT, level)
        for beat in (0, 3) if full else (0,):
            play(_bass(root - 12 if root >= 48 else root), now + beat * BEAT, 0.24)
    return peak(hall(loop, random, 2.2, 1.3), 0.6)
