"""The shooter's own effects and its music."""

import numpy as np

from tools.art.audio import instruments
from tools.art.kit.score import Loop
from tools.art.kit.space import Array, array
from tools.art.kit.synth import clock, delay, glide, hiss, peak, ring, strike, swell, tone

CHASE = (
    "D   D5:3 Eb5 F#5:2 G5:2",
    "D   A5:4 G5 F#5 Eb5:2",
    "Cm  G5:3 F#5 Eb5:2 C5:2",
    "D   D5:6",
    "Gm  Bb5:3 A5 G5:2 Bb5:2",
    "D   A5:4 F#5:2 D5:2",
    "Eb  G5:2 F#5 Eb5 G5:2 Eb5:2",
    "D   D5:6",
)


def _faded(signal: Array, t: Array, level: float) -> Array:
    return peak(signal * swell(t, 0.0005, 0.3 * t[-1]), level)


def shot() -> Array:
    """A crack, a thump and the zing of the coils."""
    random, t = np.random.default_rng(1), clock(0.35)
    crack = hiss(random, t, glide(t, 3200, 700, 300), 1.6) * strike(t, 0.035, 0.0005)
    thump = tone(58 + 190 * np.exp(-t / 0.018), (1, 0.5, 0.25)) * strike(t, 0.07)
    zing = tone(glide(t, 2400, 500, 260), (1, 0.3)) * strike(t, 0.05)
    return _faded(array(np.tanh(1.1 * crack + 1.5 * thump + 0.35 * zing)), t, 0.6)


def chip() -> Array:
    """A bullet on stone."""
    random, t = np.random.default_rng(2), clock(0.2)
    whine = tone(glide(t, 3600, 1900)) * strike(t, 0.05, 0.01)
    return _faded(hiss(random, t, 2600, 1.2) * strike(t, 0.012) + 0.25 * whine, t, 0.3)


def shatter() -> Array:
    """A crash, and pieces that tinkle down."""
    random, t = np.random.default_rng(3), clock(0.9)
    pieces = sum(
        delay(ring(t, [(random.uniform(1500, 6500), 0.6 - start, random.uniform(0.02, 0.09))]), start)
        for start in random.uniform(0, 0.5, 30)
    )
    return _faded(pieces + 0.8 * hiss(random, t, glide(t, 3000, 1200), 1.5) * strike(t, 0.06), t, 0.65)


def music() -> Array:
    """A lute in the Hijaz scale over hand drums and a drone."""
    loop = Loop(CHASE, quavers=8, quaver=0.3, seed=4)
    random = loop.random
    for bar in loop.bars:
        for start, note, _ in bar.tune:
            loop.play(instruments.lute(note - 12), start, 0.3, 0.2)
        loop.play(instruments.strings(bar.chord(0), bar.seconds), bar.start, 0.09, -0.3)
        for quaver in 0, 3, 4:
            loop.play(instruments.drum(random, 36, 0.12), bar.at(quaver), 0.4)
            loop.play(instruments.bass(bar.bass(46)), bar.at(quaver), 0.2)
        for offbeat in 1, 2.5, 6, 7, 7.5:
            loop.play(instruments.drum(random, 62, 0.03), bar.at(offbeat), 0.16, 0.4)
        for quaver in range(8):
            loop.play(instruments.shaker(random), bar.at(quaver), 0.04, -0.5)
    return loop.mix(0.45, echo=2.5, wet=1.2)
