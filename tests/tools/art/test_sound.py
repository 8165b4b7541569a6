"""The committed sounds by measurement, and the notation that the music is written in."""

from functools import cache

import numpy as np
import pytest
import soundfile

from tools.art.catalogue import ASSETS, EFFECTS, MUSIC
from tools.art.kit.score import Loop, midi
from tools.art.kit.synth import RATE


@cache
def samples(file):
    return soundfile.read(ASSETS / "sounds" / file, dtype="float32")[0]


def spectrum(sound):
    return np.fft.rfftfreq(len(sound), 1 / RATE), np.abs(np.fft.rfft(sound)) ** 2


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_is_prompt_and_neither_clips_nor_clicks(name):
    sound = samples(f"{name}.wav")
    assert sound.ndim == 1
    assert 0.2 < np.abs(sound).max() < 0.9
    assert np.abs(sound[[0, -1]]).max() < 0.001
    assert np.argmax(np.abs(sound) > 0.05) / RATE < 0.08


@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_carries_on_loudspeakers_that_have_no_bass(name):
    frequencies, power = spectrum(samples(f"{name}.wav"))
    assert power[frequencies > 200].sum() > 0.1 * power.sum()


@pytest.mark.parametrize("name", MUSIC)
def test_a_piece_loops_with_no_click_and_no_gap(name):
    loop = samples(f"{name}.ogg")
    seam = np.vstack([loop[-RATE // 20 :], loop[: RATE // 20]])
    assert np.abs(loop).max() < 0.9
    assert np.abs(loop[0] - loop[-1]).max() < 2 * np.abs(np.diff(loop[-RATE // 20 :], axis=0)).max()
    assert min(half.std() for half in np.split(seam, 2)) > 0.25 * loop.std()


def test_no_piece_is_much_louder_than_another():
    levels = [20 * np.log10(samples(f"{name}.ogg").std()) for name in MUSIC]
    assert np.ptp(levels) < 6


@pytest.mark.parametrize(
    ("name", "heard", "shunned"),
    [
        ("title_music", "Bb", "B"),
        ("village_music", "F#", "F"),
        ("field_music", "B", "Bb"),
        ("dungeon_music", "Eb", "E"),
        ("boss_music", "Bb", "B"),
        ("ending_music", "F#", "F"),
    ],
)
def test_a_piece_has_the_note_that_marks_its_mode(name, heard, shunned):
    frequencies, power = spectrum(samples(f"{name}.ogg")[: 2**20].mean(axis=1))
    tuneful = (frequencies > 100) & (frequencies < 1200)
    notes = np.round(12 * np.log2(frequencies[tuneful] / 440) + 69).astype(int)
    strengths = np.bincount(notes % 12, power[tuneful])
    assert strengths[midi(heard + "4") % 12] > 3 * strengths[midi(shunned + "4") % 12]


def test_a_bar_is_read_as_a_chord_and_timed_notes():
    _, bar = Loop(["C", "Bbm  A4:2 - F#5 Bb3"], quavers=6, quaver=0.5, seed=0).bars
    assert [bar.chord(degree) for degree in range(4)] == [46, 49, 53, 58]
    assert bar.tune == [(3, 69, 1), (4.5, 78, 0.5), (5, 58, 0.5)]


def test_an_overfull_bar_is_refused():
    with pytest.raises(ValueError, match="lasts 7 quavers, and has room for 6"):
        Loop(["C  C4:4 D4:3"], quavers=6, quaver=0.5, seed=0)


def test_a_note_that_outlasts_the_loop_is_heard_at_its_start():
    loop = Loop(["C"], quavers=2, quaver=0.5, seed=0)
    loop.play(np.ones(RATE // 2), start=0.75, level=1)
    sounding = loop.mix(1, echo=0.1, wet=0)[:, 0].reshape(4, -1).mean(axis=1)
    assert sounding == pytest.approx([1, 0, 0, 1])
