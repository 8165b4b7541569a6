"""Sound effects. Their levels are set against each other, so the game can play them all at full volume."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tools.art.audio import instruments
from tools.art.kit.space import Array, array, ramp
from tools.art.kit.synth import RATE, band, clock, delay, glide, hertz, hiss, peak, ring, strike, swell, tone, voice


def _finish(signal: Array, t: Array, level: float) -> Array:
    """Fade both ends, since a sound that starts or stops off zero clicks."""
    return peak((signal - signal.mean()) * swell(t, 0.001, 0.25 * t[-1]), level)


def _thud(t: Array, pitch: float, decay: float) -> Array:
    """A drum whose pitch drops, with overtones that small loudspeakers can play."""
    return tone(pitch * (1 + 1.6 * np.exp(-t / 0.02)), (1, 0.4, 0.2)) * strike(t, decay)


def _flutter(t: Array, per_second: float, depth: float) -> Array:
    return array(1 + depth * np.sin(2 * np.pi * per_second * t))


def _crackle(random: np.random.Generator, t: Array, per_second: float) -> Array:
    sparks = random.standard_normal(len(t)) * (random.random(len(t)) < per_second / RATE)
    return peak(band(sparks, 3000, 1.2), 1)


def _phrase(t: Array, instrument: Callable[[int], Array], chords: Mapping[float, Sequence[int]]) -> Array:
    """Notes by the second at which they start."""
    sound = np.zeros(len(t))
    for start, notes in chords.items():
        for note in notes:
            sound += delay(np.pad(instrument(note), (0, len(t)))[: len(t)], start)
    return sound


def swing() -> Array:
    random, t = np.random.default_rng(61), clock(0.3)
    rush = ramp(t, 0, 0.11) ** 2 * np.exp(-np.maximum(t - 0.11, 0) / 0.05)
    air = hiss(random, t, glide(t, 350, 1900, 800, 400), 0.6)
    whistle = hiss(random, t, glide(t, 2000, 5200, 3000, 2000), 0.2)
    return _finish((air + 0.3 * whistle) * rush, t, 0.55)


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
    pitch = glide(t, 520, 430, 190, 110, 90) * _flutter(t, 34, 0.06)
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
    cloth = hiss(random, t, glide(t, 400, 1100, 700, 350), 1.1) * swell(t, 0.12, 0.4) * _flutter(t, 19, 0.3)
    bumps = delay(_thud(t, 70, 0.04), 0.16) + 0.7 * delay(_thud(t, 85, 0.03), 0.4)
    return _finish(0.3 * cloth + bumps + 0.2 * _crackle(random, t, 160) * swell(t, 0.2, 0.3), t, 0.42)


def heavy_swing() -> Array:
    random, t = np.random.default_rng(80), clock(0.45)
    rush = (0.15 + ramp(t, 0, 0.2) ** 2) * np.exp(-np.maximum(t - 0.2, 0) / 0.07)
    air = hiss(random, t, glide(t, 160, 420, 700, 260, 140), 0.7) + 0.8 * tone(glide(t, 70, 120, 60), (1, 0.5))
    return _finish(air * rush, t, 0.62)


def spin() -> Array:
    """The blade goes by twice, and sings."""
    random, t = np.random.default_rng(81), clock(0.65)
    passes = 0.2 + sum(np.exp(-(((t - moment) / 0.055) ** 2)) for moment in (0.15, 0.38))
    air = hiss(random, t, glide(t, 500, 1800, 700, 2300, 800, 400), 0.55)
    return _finish((air + 0.3 * tone(glide(t, 1400, 2100, 1700))) * passes * swell(t, 0.04, 0.2), t, 0.6)


def cast() -> Array:
    """A flame catches and rushes away."""
    random, t = np.random.default_rng(82), clock(0.55)
    rush = hiss(random, t, glide(t, 300, 1600, 1100, 500), 1.2) * _flutter(t, 31, 0.35)
    howl = tone(glide(t, 180, 520, 700), (1, 0.4))
    fire = 0.3 * (rush + 1.1 * howl) + 0.5 * _crackle(random, t, 220)
    return _finish(fire * strike(t, 0.17, 0.05) + 0.4 * _thud(t, 110, 0.05), t, 0.6)


def blast() -> Array:
    random, t = np.random.default_rng(83), clock(0.9)
    burst = hiss(random, t, glide(t, 1800, 380, 180, 120), 1.5) * strike(t, 0.16)
    cinders = _crackle(random, t, 150) * strike(t, 0.35, 0.1)
    return _finish(array(np.tanh(1.2 * _thud(t, 58, 0.14) + 0.7 * burst)) + 0.35 * cinders, t, 0.75)


def block() -> Array:
    """Steel on a shield: bright and ringing, where a hit is dull."""
    random, t = np.random.default_rng(84), clock(0.45)
    low = [(523, 0.6, 0.07), (1187, 0.8, 0.12), (1231, 0.5, 0.11)]
    high = [(2093, 0.6, 0.09), (3341, 0.4, 0.06), (5107, 0.2, 0.03)]
    plate = ring(t, [*low, *high])
    return _finish(plate + 0.7 * hiss(random, t, 3500, 1.2) * strike(t, 0.008) + 0.6 * _thud(t, 160, 0.025), t, 0.62)


def arrow() -> Array:
    random, t = np.random.default_rng(85), clock(0.36)
    twang = tone(196 * (1 + 0.5 * np.exp(-t / 0.015)), [1 / n for n in range(1, 9)]) * strike(t, 0.05)
    return _finish(twang + 0.25 * hiss(random, t, glide(t, 4200, 1600), 0.3) * strike(t, 0.11, 0.05), t, 0.45)


def drink() -> Array:
    """A cork, three gulps and a glow."""
    t = clock(1.1)
    cork = tone(900 - 520 * np.exp(-t / 0.012)) * strike(t, 0.016)
    gulps = sum(
        delay(tone(pitch * (1 + 1.1 * ramp(t, 0, 0.1)), (1, 0.35)) * strike(t, 0.035, 0.02), 0.16 + 0.15 * i)
        for i, pitch in enumerate((170, 190, 215))
    )
    glow = _phrase(t, instruments.celesta, {0.58: [81], 0.65: [86]})
    return _finish(cork + 1.3 * gulps + 0.3 * glow, t, 0.5)


def door() -> Array:
    """The lock turns, the slab grinds down, and it lands."""
    random, t = np.random.default_rng(86), clock(1.6)
    click = ring(t, [(940, 0.6, 0.02), (1730, 0.5, 0.03), (2890, 0.3, 0.015)])
    judder = 1 + 0.5 * np.sin(2 * np.pi * np.cumsum(glide(t, 14, 26, 20)) / RATE)
    grind = (hiss(random, t, 170, 1) + 0.6 * hiss(random, t, 800, 1)) * judder * ramp(t, 0.2, 0.4) * ramp(t, 1.15, 1)
    return _finish(0.6 * click + 0.8 * delay(click, 0.11) + 0.18 * grind + delay(_thud(t, 58, 0.11), 1.08), t, 0.7)


def roar() -> Array:
    """Three throats, a little apart in pitch, made hoarse by noise."""
    random, t = np.random.default_rng(87), clock(1.7)
    pitch = glide(t, 62, 98, 104, 92, 76, 50) * (1 + 0.05 * hiss(random, t, 30, 1.2))
    throats = sum(voice(pitch * ratio, (330, 680, 1120, 2300)) for ratio in (0.5, 1, 1.42))
    breath = hiss(random, t, glide(t, 500, 1100, 900, 400), 1.2) * _flutter(t, 27, 0.5)
    return _finish(array(np.tanh(1.8 * throats + 0.25 * breath)) * swell(t, 0.1, 0.8), t, 0.6)


def slam() -> Array:
    """The ground cracks, and rubble falls."""
    random, t = np.random.default_rng(88), clock(1.2)
    crack = hiss(random, t, 1500, 1.6) * strike(t, 0.03) + 0.6 * hiss(random, t, 130, 1.2) * strike(t, 0.3)
    crack += 0.6 * hiss(random, t, glide(t, 700, 280, 220), 1) * strike(t, 0.2)
    stones = (
        delay(ring(t, [(random.uniform(300, 1300), 0.22 * (1 - moment), 0.012)]), moment)
        for moment in random.uniform(0.12, 0.85, 18)
    )
    return _finish(array(np.tanh(1.3 * _thud(t, 52, 0.16) + 0.7 * crack)) + sum(stones), t, 0.8)


def coin() -> Array:
    t = clock(0.4)

    def clink(note: int, decay: float) -> Array:
        return ring(t, [(hertz(note), 1, decay), (2.76 * hertz(note), 0.25, 0.03)])

    return _finish(clink(93, 0.03) + delay(clink(98, 0.08), 0.055), t, 0.26)


def buy() -> Array:
    """A purse on the counter."""
    random, t = np.random.default_rng(89), clock(0.7)
    pitches, moments = random.uniform(2600, 4400, 7), random.uniform(0.01, 0.2, 7)
    coins = (
        delay(ring(t, [(pitch, 0.3, 0.035), (1.53 * pitch, 0.15, 0.02)]), moment)
        for pitch, moment in zip(pitches, moments, strict=True)
    )
    chime = _phrase(t, instruments.celesta, {0.2: [86, 93]})
    return _finish(0.6 * _thud(t, 150, 0.025) + sum(coins) + 0.4 * chime, t, 0.4)


def talk() -> Array:
    """One soft syllable, which bears repeating."""
    t = clock(0.11)
    return _finish(voice(glide(t, 270, 310, 260), (420, 900)) * swell(t, 0.015, 0.06), t, 0.22)


def level_up() -> Array:
    """A fanfare on open fifths, which suit every area's music."""
    t = clock(1.6)
    call = _phrase(t, lambda note: instruments.horn(note, 0.08, 0.9), {0: [62], 0.12: [69], 0.24: [74], 0.36: [69]})
    held = _phrase(t, lambda note: instruments.horn(note, 0.85, 0.9), {0.48: [62, 69, 74, 81]})
    sparks = _phrase(t, instruments.celesta, {0.48: [86], 0.56: [88], 0.64: [93], 0.72: [98]})
    return _finish(call + 0.5 * held + 0.4 * sparks, t, 0.6)


def quest() -> Array:
    t = clock(1.3)
    run = _phrase(t, instruments.harp, {0: [62], 0.08: [69], 0.16: [74], 0.24: [76], 0.38: [69, 81]})
    return _finish(run + 0.6 * _phrase(t, instruments.celesta, {0.38: [86]}), t, 0.5)


def save() -> Array:
    t = clock(1.8)
    falling = _phrase(t, instruments.celesta, {0: [93], 0.13: [88], 0.26: [86], 0.39: [81], 0.6: [74, 86]})
    return _finish(falling + 0.3 * _phrase(t, lambda note: instruments.strings(note, 1.2), {0: [62, 69]}), t, 0.42)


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
