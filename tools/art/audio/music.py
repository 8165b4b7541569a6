"""A loop for each area, written in the notation of `kit/score.py`.

The field's first two bars are Ashvale's theme. The title states it slowly, the dungeon and the boss twist it, and the
ending turns it to the major. Every piece is in or next to D, as the chimes are.
"""

from collections.abc import Sequence

from tools.art.audio import instruments as band
from tools.art.kit.score import Bar, Loop, midi
from tools.art.kit.space import Array
from tools.art.kit.synth import clock, hiss, swell

THEME = (
    "Dm  D4:3 E4 F4:2 A4:2",
    "C   G4:3 E4 C4:4",
    "Bb  D4:3 E4 F4 G4 A4 Bb4",
    "F   A4:7",
    "Gm  Bb4:3 D5 Bb4:2 G4:2",
    "Dm  A4:3 G4 F4:2 D4:2",
    "Bb  F4:2 G4 F4 D4:2 F4:2",
    "A   E4:7",
)
WALTZ = (
    "G   B4:2 D5:2 G5:2",
    "D   F#5:3 E5 D5:2",
    "C   E5:2 G5 E5 C5:2",
    "G   D5:4 B4:2",
    "Am  C5:2 E5:2 A5:2",
    "Em  G5:3 F#5 E5:2",
    "D   D5 E5 F#5:2 A5:2",
    "G   G5:4 D5 C5",
)
WALTZ_MIDDLE = (
    "Em  B5:3 A5 G5:2",
    "Bm  F#5:2 D5:2 B4:2",
    "C   E5 F#5 G5:2 C6:2",
    "G   B5:4 G5:2",
    "Am  A5:3 G5 E5:2",
    "Em  G5:2 E5:2 B4:2",
    "C   C5 D5 E5:2 G5:2",
    "D   F#5:3 E5 D5 C5",
)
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
KNELL = (
    "Dm  D4:3 Eb4 F4:4",
    "Dm  -:2 A4:6",
    "Eb  G4:3 Eb4:5",
    "Dm  D4:8",
    "Gm  -:2 Bb4:3 A4 G4:2",
    "Bbm Db5:4 Bb4:4",
    "Dm  A4:3 F4:5",
    "Cm  -:2 G4:2 Eb4:4",
    "Eb  Bb3:4 Eb4:4",
    "A   C#4:8",
)
OMEN = ("Dm", "Dm", "Eb", "A")
WRATH = (
    "Dm  D4:3 E4 F4:2 A4:2",
    "Eb  G4:3 Eb4:3 Bb3:2",
    "Dm  D4:3 E4 F4 G4 A4:2",
    "Bb  Bb4:6 A4 G4",
    "Gm  G4:3 Bb4:3 D5:2",
    "Dm  A4:3 F4:3 D4:2",
    "Eb  Eb4:3 G4:3 Bb4:2",
    "A   A4:3 C#5:3 E5:2",
)
STAND = ("Bb  D5:6 F5:2", "C   E5:3 C5:3 G4:2", "Gm  Bb4:3 D5:3 G5:2", "A   E5:3 C#5:3 A4:2")
DAWN = (
    "D   D5:3 E5 F#5:2 A5:2",
    "A   A5:3 E5 C#5:4",
    "Bm  D5:3 E5 F#5 G5 A5 F#5",
    "G   B5:4 G5:3",
    "Em  G5:3 B5 G5:2 E5:2",
    "D   A5:3 G5 F#5:2 D5:2",
    "A   E5:2 F#5 G5 E5:2 C#5:2",
    "D   D5:7",
)


def _pad(loop: Loop, bar: Bar, level: float, degrees: Sequence[int] = (2, 3, 4)) -> None:
    """Strings hold the chord, a little flat on the left and sharp on the right."""
    for degree in degrees:
        for side in (-1, 1):
            loop.play(band.strings(bar.chord(degree), bar.seconds, 5 * side), bar.start - 0.15, level, 0.8 * side)


def _voices(loop: Loop, bar: Bar, level: float) -> None:
    for degree, pan in ((4, -0.5), (5, 0.5), (6, 0)):
        loop.play(band.choir(bar.chord(degree), bar.seconds, loop.random), bar.start - 0.1, level, pan)


def _arpeggio(loop: Loop, bar: Bar, level: float, degrees: Sequence[int]) -> None:
    for quaver, degree in enumerate(degrees):
        accent = 1 if quaver % (len(degrees) // 2) == 0 else 0.7
        loop.play(band.harp(bar.chord(degree)), bar.at(quaver) + loop.random.uniform(0, 0.008), level * accent, -0.4)


def title_music() -> Array:
    """Solemn: a horn states the theme over the harp, and then a flute takes it up above a choir."""
    loop = Loop(THEME * 2, quavers=8, quaver=0.38, seed=72)
    for number, bar in enumerate(loop.bars):
        second_time = number >= len(THEME)
        for start, note, seconds in bar.tune:
            loop.play(band.horn(note, seconds), start, 0.18 if second_time else 0.3, 0.2)
            if second_time:
                loop.play(band.flute(note + 12, seconds, loop.random), start, 0.22, -0.1)
        _arpeggio(loop, bar, 0.2, (0, 2, 3, 4, 5, 4, 3, 2))
        _pad(loop, bar, 0.05, (0, 2, 4))
        if second_time:
            _voices(loop, bar, 0.05)
        if number % 2 == 0:
            loop.play(band.drum(loop.random, bar.bass(highest=midi("A2")), 0.3), bar.start, 0.3)
    return loop.mix(0.62, echo=3, wet=1.6)


def village_music() -> Array:
    """Homely: a waltz in G major for lute, whose tune passes from celesta to flute."""
    loop = Loop(WALTZ + WALTZ + WALTZ_MIDDLE + WALTZ, quavers=6, quaver=0.25, seed=73)
    for number, bar in enumerate(loop.bars):
        part = number // len(WALTZ)
        for start, note, seconds in bar.tune:
            if part in (0, 3):
                loop.play(band.celesta(note), start, 0.2 if part else 0.36, 0.3)
            if part:
                loop.play(band.flute(note, seconds, loop.random), start, 0.24, 0.1)
        loop.play(band.bass(bar.root), bar.start, 0.36)
        for quaver in (2, 4):
            for string, degree in enumerate((3, 4, 5)):
                loop.play(band.lute(bar.chord(degree)), bar.at(quaver) + 0.014 * string, 0.17, -0.4)
        _pad(loop, bar, 0.04 if part == 2 else 0.018)
    return loop.mix(0.55, echo=1.5, wet=1)


def field_music() -> Array:
    """Adventurous: a jig in D Dorian. The harp opens and closes it, and between them the flute and the drum lead."""
    loop = Loop(VERSE + VERSE + CHORUS + CHORUS, quavers=6, quaver=0.24, seed=71)
    for number, bar in enumerate(loop.bars):
        full = number // len(VERSE) in (1, 2)
        for start, note, seconds in bar.tune:
            if full:
                loop.play(band.flute(note, seconds, loop.random), start, 0.36, 0.15)
            else:
                loop.play(band.harp(note), start, 0.28, 0.15)
        _arpeggio(loop, bar, 0.22, (0, 2, 3, 4, 3, 2))
        _pad(loop, bar, 0.05)
        for quaver in range(6):
            accent = 0.7 if quaver % 3 else 1
            loop.play(band.shaker(loop.random), bar.at(quaver), (0.03 if full else 0.012) * accent, 0.5)
        for quaver, level in ((0, 0.42), (2, 0.13), (3, 0.3), (5, 0.17)) if full else ((0, 0.22),):
            loop.play(band.drum(loop.random), bar.at(quaver), level)
        for quaver in (0, 3) if full else (0,):
            loop.play(band.bass(bar.bass(highest=midi("B2"))), bar.at(quaver), 0.24)
    return loop.mix(0.6, echo=2.2, wet=1.3)


def dungeon_music() -> Array:
    """Uneasy: a far bell over a drone, a heartbeat, a draught and dripping water."""
    loop = Loop(KNELL, quavers=8, quaver=0.55, seed=74)
    random = loop.random
    for bar in loop.bars:
        for start, note, _ in bar.tune:
            loop.play(band.bell(note), start, 0.26, random.uniform(-0.5, 0.5))
        _pad(loop, bar, 0.05, (0, 2, 4))
        for quaver, level in ((0, 0.34), (0.55, 0.2), (4, 0.3), (4.55, 0.18)):
            loop.play(band.drum(random, 33, 0.11), bar.at(quaver), level)
        t = clock(1.5 * bar.seconds)
        draught = hiss(random, t, random.uniform(300, 700), 0.3) * swell(t, 3, 3)
        loop.play(draught, bar.start, 0.018, random.uniform(-0.8, 0.8))
        note, quaver, pan = int(random.integers(81, 90)), random.uniform(1, 7), random.uniform(-0.9, 0.9)
        for echo in range(3):
            loop.play(band.drip(note), bar.at(quaver + 0.6 * echo), 0.1 * 0.4**echo, pan * (-1) ** echo)
    return loop.mix(0.5, echo=4.5, wet=2.4)


def boss_music() -> Array:
    """Furious: war drums and driving strings in threes against a two, under brass and a choir."""
    loop = Loop(OMEN + WRATH + WRATH + STAND + STAND, quavers=8, quaver=0.18, seed=75)
    random = loop.random
    for number, bar in enumerate(loop.bars):
        climax = number >= len(OMEN + WRATH)
        for start, note, seconds in bar.tune:
            loop.play(band.horn(note, seconds, force=1), start, 0.26, 0.25)
            if climax:
                loop.play(band.horn(note - 12, seconds, force=1), start, 0.16, -0.25)
        for quaver, degree in enumerate((0, 0, 2, 0, 0, 3, 0, 2)):
            loop.play(band.spiccato(bar.chord(degree)), bar.at(quaver), 0.24 if quaver % 3 else 0.36, -0.4)
            loop.play(band.spiccato(bar.chord(4 + quaver % 3)), bar.at(quaver + 0.5), 0.11, 0.6)
        for quaver in (0, 3, 6):
            loop.play(band.drum(random, 38, 0.13), bar.at(quaver), 0.46)
            loop.play(band.bass(bar.bass(highest=midi("A2"))), bar.at(quaver), 0.16)
        for moment in (2, 4, 5, 5.5, 6, 6.5, 7, 7.5) if number % 4 == 3 else (2, 5, 7):
            loop.play(band.snare(random), bar.at(moment), 0.22, 0.15)
        if climax:
            _voices(loop, bar, 0.08)
        if number % 4 == 0:
            loop.play(band.cymbal(random), bar.start, 0.07, -0.3)
            loop.play(band.bell(62), bar.start, 0.12, 0.4)
    return loop.mix(0.78, echo=1.8, wet=1)


def ending_music() -> Array:
    """At peace: the theme in D major, first as a lullaby and then with everyone."""
    loop = Loop(DAWN * 2, quavers=8, quaver=0.32, seed=76)
    for number, bar in enumerate(loop.bars):
        everyone = number >= len(DAWN)
        for start, note, seconds in bar.tune:
            loop.play(band.celesta(note), start, 0.14 if everyone else 0.34, 0.3)
            if everyone:
                loop.play(band.flute(note, seconds, loop.random), start, 0.24, -0.1)
                loop.play(band.horn(note - 12, seconds, force=0.3), start, 0.16, 0.2)
        _arpeggio(loop, bar, 0.2, (0, 2, 4, 5, 6, 5, 4, 2))
        _pad(loop, bar, 0.05)
        if everyone:
            _voices(loop, bar, 0.035)
            for quaver in (0, 4):
                loop.play(band.bass(bar.bass(highest=midi("B2"))), bar.at(quaver), 0.24)
        if number == len(DAWN):
            loop.play(band.cymbal(loop.random)[::-1], bar.start - 2, 0.03)
    return loop.mix(0.6, echo=2.8, wet=1.5)
