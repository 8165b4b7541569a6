"""Engine, tyres, signals and music. The loops hold whole periods, so they have no seam."""

import numpy as np

from tools.art.audio import instruments
from tools.art.kit.score import Loop, midi
from tools.art.kit.space import Array, array
from tools.art.kit.synth import band, clock, delay, glide, hertz, hiss, peak, ring, strike, swell, tone

TUNE = (
    "Em  E5:3 G5 B5:2 A5 G5",
    "G   D5:3 G5 B4:4",
    "D   A4 D5 F#5:2 A5:2 G5 F#5",
    "A   E5:6 C#5 D5",
    "Em  E5:3 G5 B5:2 D6:2",
    "C   C6:3 B5 G5:2 E5:2",
    "D   F#5 G5 A5:2 F#5:2 D5:2",
    "B   B4:2 D#5:2 F#5:3",
)


def motor() -> Array:
    """Four cylinders that fire unevenly, through an exhaust that distorts."""
    random, t = np.random.default_rng(1), clock(0.5)
    orders = [0.35, 0.5, 0.3, 1, 0.3, 0.45, 0.2, 0.6, *(0.9 / order for order in range(5, 30))]
    firing = sum(level * np.sin(2 * np.pi * (24 * n * t + random.random())) for n, level in enumerate(orders, 1))
    rasp = hiss(random, t, 1200) * (1 + np.sin(2 * np.pi * 96 * t))
    growl = np.tanh(0.8 * firing) + 0.06 * rasp
    return peak(band(growl, 220, 3), 0.4)


def skid() -> Array:
    random, t = np.random.default_rng(2), clock(0.75)
    return peak(hiss(random, t, 1000, 0.05) + 0.5 * hiss(random, t, 2000, 0.05) + 0.3 * hiss(random, t, 700), 0.45)


def boost() -> Array:
    random, t = np.random.default_rng(3), clock(0.8)
    rush = hiss(random, t, glide(t, 400, 2400, 3600), 0.7) + tone(glide(t, 160, 640, 900), (1, 0.5, 0.3))
    return peak(rush * swell(t, 0.06, 0.65), 0.55)


def bump() -> Array:
    random, t = np.random.default_rng(4), clock(0.3)
    thud = tone(glide(t, 120, 55, 45), (1, 0.5, 0.3)) * strike(t, 0.06)
    metal = ring(t, [(430, 0.25, 0.06), (910, 0.2, 0.05), (1630, 0.1, 0.04)])
    return peak(np.tanh(thud + metal + 0.5 * hiss(random, t, 900) * strike(t, 0.03)) * swell(t, 0.001, 0.08), 0.75)


def beep() -> Array:
    t = clock(0.35)
    return peak(tone(np.full(len(t), hertz(71)), (1, 0, 0.3, 0, 0.12)) * swell(t, 0.005, 0.15), 0.4)


def lap() -> Array:
    t = clock(0.7)
    notes = [tone(np.full(len(t), hertz(note)), (1, 0.3, 0.2)) * strike(t, 0.14) for note in (76, 80, 83, 88)]
    return peak(array(sum(delay(note, 0.07 * order) for order, note in enumerate(notes))) * swell(t, 0.001, 0.2), 0.5)


def music() -> Array:
    """A surf gallop in E minor: plucked the first time through, and on brass the second."""
    loop = Loop(TUNE * 2, quavers=8, quaver=0.19, seed=5)
    for number, bar in enumerate(loop.bars):
        for start, note, seconds in bar.tune:
            loop.play(instruments.lute(note - 12), start, 0.3, 0.25)
            if number >= len(TUNE):
                loop.play(instruments.horn(note - 12, seconds, force=1), start, 0.18, -0.25)
        for quaver in range(8):
            root = bar.bass(highest=midi("A2"))
            loop.play(instruments.bass(root + 12 * (quaver % 4 == 3)), bar.at(quaver), 0.15)
            loop.play(instruments.spiccato(bar.chord(3 + quaver % 3)), bar.at(quaver), 0.13, -0.5)
            loop.play(instruments.shaker(loop.random), bar.at(quaver), 0.07, 0.5)
        for quaver in (0, 4, 5):
            loop.play(instruments.drum(loop.random), bar.at(quaver), 0.4)
        for moment in (2, 3, 6, 6.5, 7, 7.5) if number % 4 == 3 else (2, 3, 6):
            loop.play(instruments.snare(loop.random), bar.at(moment), 0.2, 0.1)
    return array(loop.mix(0.5, echo=1.0, wet=0.6).mean(axis=1))  # mono, for a smaller file
