"""A notation for tunes, and a stereo loop to play them into.

A bar is a chord and then its notes, each with its length in quavers where that is not 1: "Dm  D5:2 F#5 -:3".
A dash is a rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tools.art.kit.space import Array, array
from tools.art.kit.synth import RATE, hall, peak

LOWEST_ROOT = 41  # F2


def midi(name: str) -> int:
    """The number of a note such as `Bb3`."""
    return "C.D.EF.G.A.B".index(name[0]) + name.count("#") - name.count("b") + 12 * (int(name[-1]) + 1)


@dataclass(frozen=True)
class Bar:
    start: float
    seconds: float
    quaver: float
    root: int
    third: int
    """Semitones above the root."""
    tune: Sequence[tuple[float, int, float]]
    """The start, pitch and length of each note."""

    def at(self, quavers: float) -> float:
        return self.start + quavers * self.quaver

    def bass(self, highest: int) -> int:
        """The chord's root, an octave down if it is above `highest`."""
        return self.root - 12 if self.root > highest else self.root

    def chord(self, degree: int) -> int:
        """The chord's notes counted upward, from 0 for its root."""
        octave, place = divmod(degree, 3)
        return self.root + 12 * octave + (0, self.third, 7)[place]


class Loop:
    """What sounds past the end is heard at the start, so there is no seam."""

    def __init__(self, score: Sequence[str], quavers: int, quaver: float, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.bars = [_read(text, number, quavers, quaver) for number, text in enumerate(score)]
        self._samples = np.zeros((round(len(score) * quavers * quaver * RATE), 2))

    def play(self, sound: Array, start: float, level: float, pan: float = 0) -> None:
        """No two notes are played quite as loud. `pan` runs from -1, left, to 1."""
        stereo = level * self.random.uniform(0.88, 1) * np.outer(sound, np.sqrt(array((1 - pan, 1 + pan)) / 2))
        first = round(start * RATE) % len(self._samples)
        within, beyond = np.split(stereo, [len(self._samples) - first])
        self._samples[first : first + len(within)] += within
        self._samples[: len(beyond)] += beyond

    def mix(self, level: float, echo: float, wet: float) -> Array:
        """The loop with its peak at `level`, in a hall that rings for `echo` seconds."""
        return peak(hall(self._samples, self.random, echo, wet), level)


def _read(text: str, number: int, quavers: int, quaver: float) -> Bar:
    chord, *words = text.split()
    root = LOWEST_ROOT + (midi(chord.removesuffix("m") + "2") - LOWEST_ROOT) % 12
    start, position, tune = number * quavers * quaver, 0, []
    for word in words:
        name, _, digits = word.partition(":")
        length = int(digits or 1)
        if name != "-":
            tune.append((start + position * quaver, midi(name), length * quaver))
        position += length
    if position > quavers:
        raise ValueError(f"the bar {text!r} lasts {position} quavers, and has room for {quavers}")
    return Bar(start, quavers * quaver, quaver, root, 3 if chord.endswith("m") else 4, tune)
