"""Sound effects. Their levels are set against each other, so the game can play them all at full volume."""

from collections.abc import Sequence

import numpy as np

from tools.art.kit.space import Array, array, ramp
from tools.art.kit.synth import band, clock, delay, glide, hertz, hiss, peak, ring, strike, swell, tone, voice


def _finish(signal: Array, t: Array, level: float) -> Array:
    """Fade both ends, since a sound that starts or stops off zero clicks."""
    return peak((signal - signal.mean()) * swell(t, 0.001, 0.25 * t[-1]), level)


def _thud(t: Array, pitch: float, decay: float) -> Array:
    """A drum whose pitch drops, with overtones that small loudspeakers can play."""
    return tone(pitch * (1 + 1.6 * np.exp(-t / 0.02)), (1, 0.4, 0.2)) * strike(t, decay)


def _crackle(random: np.random.Generator, t: Array, per_second: float) -> Array:
    sparks = random.standard_normal(len(t)) * (random.random(len(t)) < per_second * t[1])
    return peak(band(sparks, 3000, 1.2), 1)


def swing() -> Array:
    random, t = np.random.default_rng(61), clock(0.3)
    rush = ramp(t, 0, 0.11) ** 2 * np.exp(-np.maximum(t - 0.11, 0) / 0.05)
    air = hiss(random, t, glide(t, 350, 1900, 800, 400), 0.6) + 0.3 * hiss(
        random, t, glide(t, 2000, 5200, 3000, 2000), 0.2
    )
    return _finish(air * rush, t, 0.55)


def hit() -> Array:
    random, t = np.random.default_rng(62), clock(0.26)
    cut = hiss(random, t, glide(t, 3800, 900), 1.1) * strike(t, 0.028)
    steel = ring(t, [(1870, 0.12, 0.06), (2960, 0.1, 0.05), (4410, 0.06, 0.03)])
    return _finish(array(np.tanh(1.4 * (_thud(t, 105, 0.05) + 0.55 * cut + steel))), t, 0.7)


def hurt() -> Array:
    random, t = np.random.default_rng(63), clock(0.34)
    grunt = voice(glide(t, 210, 185, 130, 105), (620, 1150, 2500)) * strike(t, 0.1, 0.02)
    armour = ring(t, [(830, 0.2, 0.04), (1370, 0.16, 0.05), (2210, 0.1, 0.03)])
    blow = 0.7 * _thud(t, 80, 0.06) + 0.25 * hiss(random, t, 900) * strike(t, 0.025)
    return _finish(blow + armour + 1.2 * delay(grunt, 0.025), t, 0.8)


def mob_death() -> Array:
    """A squeal, and a puff of cinders."""
    random, t = np.random.default_rng(64), clock(0.55)
    pitch = glide(t, 520, 430, 190, 110, 90) * (1 + 0.06 * np.sin(2 * np.pi * 34 * t))
    squeal = voice(pitch, (850, 1700)) * strike(t, 0.1, 0.012)
    puff = hiss(random, t, glide(t, 1500, 300), 1.2) * strike(t, 0.12, 0.04)
    return _finish(squeal + 0.2 * puff + 0.4 * _crackle(random, t, 110) * strike(t, 0.3, 0.1), t, 0.55)


def hero_death() -> Array:
    """A groan, the fall, and a bell that tolls in the music's key."""
    random, t = np.random.default_rng(65), clock(2.4)
    groan = voice(85 + 115 * np.exp(-t / 0.35), (680, 1080, 2450)) * ramp(t, 0, 0.03) * ramp(t, 0.75, 0.1)
    fall = _thud(t, 60, 0.12) + 0.25 * hiss(random, t, 700, 1.5) * strike(t, 0.06)
    partials = [(0.5, 0.5, 0.9), (1, 0.7, 0.7), (1.19, 0.45, 0.55), (1.5, 0.2, 0.4), (2, 0.4, 0.4), (3.01, 0.15, 0.2)]
    bell = ring(t, [(hertz(62) * ratio, strength, decay) for ratio, strength, decay in partials])
    return _finish(0.9 * groan + delay(0.8 * fall + 0.45 * bell, 0.85), t, 0.8)


def step() -> Array:
    random, t = np.random.default_rng(66), clock(0.14)
    rustle = hiss(random, t, 2400, 1.2) * strike(t, 0.025, 0.012)
    return _finish(_thud(t, 75, 0.02) + 0.16 * rustle + 0.2 * hiss(random, t, 380) * strike(t, 0.02), t, 0.22)


def roll() -> Array:
    random, t = np.random.default_rng(67), clock(0.55)
    cloth = (
        hiss(random, t, glide(t, 400, 1100, 700, 350), 1.1)
        * swell(t, 0.12, 0.4)
        * (1 + 0.3 * np.sin(2 * np.pi * 19 * t))
    )
    bumps = delay(_thud(t, 70, 0.04), 0.16) + 0.7 * delay(_thud(t, 85, 0.03), 0.4)
    return _finish(0.3 * cloth + bumps + 0.2 * _crackle(random, t, 160) * swell(t, 0.2, 0.3), t, 0.42)


def _chimes(notes: Sequence[int], decay: float, level: float) -> Array:
    """Wooden bars struck in quick succession, for the menus."""
    gap = 0.06
    t = clock(gap * (len(notes) - 1) + 5 * decay)
    bars = (ring(t, [(hertz(note), 1, decay), (4 * hertz(note), 0.15, decay / 3)]) for note in notes)
    return _finish(array(sum(delay(bar, gap * i) for i, bar in enumerate(bars))), t, level)


def ui_move() -> Array:
    return _chimes([81], 0.016, 0.22)


def ui_use() -> Array:
    return _chimes([74, 81], 0.05, 0.32)


def ui_back() -> Array:
    return _chimes([74, 69], 0.04, 0.28)
