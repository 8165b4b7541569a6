"""The tune, and the effects that Ashvale has no use for. All are in D major."""

import numpy as np

from tools.art.audio import instruments as band
from tools.art.kit.score import Loop
from tools.art.kit.space import Array
from tools.art.kit.synth import clock, glide, hiss, peak, strike, swell, tone

TUNE = (
    "D   F#5 A5 - D6:2 A5 F#5:2",
    "G   G5 B5 - D6:2 B5 G5:2",
    "Bm  F#5:2 D5 F#5 B5:2 A5 F#5",
    "A   E5:3 A5:3 -:2",
    "D   F#5 A5 - D6:2 E6 F#6:2",
    "G   G6:2 D6 B5 G5:2 B5:2",
    "A   A5 C#6 E6 C#6 A5:2 E5:2",
    "D   D5:2 F#5 A5 D6:2 -:2",
)


def music() -> Array:
    """Bouncy: a celesta over off-beat chords, which a flute joins the second time."""
    loop = Loop(TUNE + TUNE, quavers=8, quaver=0.22, seed=26)
    for number, bar in enumerate(loop.bars):
        for start, note, seconds in bar.tune:
            loop.play(band.celesta(note), start, 0.3, 0.25)
            if number >= len(TUNE):
                loop.play(band.flute(note - 12, seconds, loop.random), start, 0.22, -0.1)
        for quaver, degree in ((0, 0), (3, 0), (4, 2)):
            loop.play(band.bass(bar.chord(degree)), bar.at(quaver), 0.34)
        for quaver in (1, 3, 5, 7):
            loop.play(band.shaker(loop.random), bar.at(quaver), 0.035, 0.5)
            for degree in (3, 4, 5):
                loop.play(band.lute(bar.chord(degree)), bar.at(quaver), 0.11, -0.4)
    return loop.mix(0.5, echo=1.1, wet=0.7)


def _chirp(seconds: float, level: float, *pitches: float, wobble: float = 0) -> Array:
    t = clock(seconds)
    pitch = glide(t, *pitches) * (1 + wobble * np.sin(2 * np.pi * 19 * t))
    return peak(tone(pitch, (1, 0.1, 0.25, 0, 0.08)) * strike(t, seconds / 2) * swell(t, 0.004, seconds / 3), level)


def jump() -> Array:
    return _chirp(0.16, 0.24, 294, 440, 587)


def spring() -> Array:
    return _chirp(0.5, 0.38, 147, 370, 440, 587, wobble=0.12)


def fall() -> Array:
    return _chirp(0.7, 0.32, 880, 587, 370, 147, wobble=0.03)


def crumble() -> Array:
    random, t = np.random.default_rng(6), clock(0.7)
    grit = hiss(random, t, 220, 1.2) + 0.35 * hiss(random, t, 1600)
    return peak(grit * (1 + 0.7 * np.sin(2 * np.pi * 14 * t)) * swell(t, 0.01, 0.4), 0.36)
