"""The mixer's costs, on SDL's dummy device: `python -m tools.bench.sound`."""

import json
import math
import os
import tempfile
import time
import wave
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import click
import numpy as np
from pyglm import glm

from engine import SoundMgr
from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr
from engine.managers.option import OptionMgr
from engine.managers.sound.dsp import RATE
from engine.managers.time import STEP
from tools.bench.process import holdings

FILE_RATE = 48_000
VOICES = 64


def write_tone(path: Path, seconds: int) -> None:
    second = (9000 * np.sin(2 * np.pi * 440 * np.arange(FILE_RATE) / FILE_RATE)).astype("<i2").repeat(2).tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, FILE_RATE, 0, "NONE", ""))
        for _ in range(seconds):
            file.writeframesraw(second)


def play_microseconds(sound: SoundMgr) -> dict[str, float]:
    """At a new pitch each time, with the voice limit reached. The second figure adds starting it in the mixer."""
    calls, whole = [], []
    for pitches in np.random.default_rng(0).uniform(0.25, 4, (40, 8)).tolist():
        began = time.thread_time()
        sound.fixed_update(0)
        idle = time.thread_time()
        for pitch in pitches:
            sound.play("effect", pitch=pitch, at=(1, 2, 3))
        played = time.thread_time()
        sound.fixed_update(0)
        calls.append((played - idle) / len(pitches))
        whole.append((time.thread_time() - idle - (idle - began)) / len(pitches))
        time.sleep(STEP)
    return {"play_us": round(median(calls) * 1e6, 1), "play_and_start_us": round(median(whole) * 1e6, 1)}


def share_of_a_core(sound: SoundMgr, *, moving: bool) -> float:
    """Percent, in all threads, for pitched voices with a reverb and a low-pass. Moving ones have Doppler too."""
    sound.clear()
    sound.voice_limit = VOICES
    sound.reverb("effects"), sound.low_pass("effects", 4000)
    cars = [SimpleNamespace(position=glm.vec3(math.sin(n), 0, math.cos(n)) * 9) for n in range(VOICES)]
    for number, car in enumerate(cars):
        sound.play("effect", at=car if moving else car.position, pitch=0.5 + number / 40, volume=0.1, loop=True)
    began, spent, moving_cars = time.perf_counter(), time.process_time(), 0.0
    for step in range(1, 181):
        before = time.thread_time()
        for car in cars:
            car.position.x += 0.01
        moving_cars += time.thread_time() - before
        sound.fixed_update(STEP)
        time.sleep(max(began + step * STEP - time.perf_counter(), 0))
    return round((time.process_time() - spent - moving_cars) / (time.perf_counter() - began) * 100, 2)


def music(sound: SoundMgr) -> dict[str, float]:
    """The game thread spins in Python for 2 s, from the moment that the track starts."""
    assert sound.speakers is not None
    mixer = sound.speakers.mixer
    assert mixer is not None
    sound.clear()
    frames = mixer.frames
    time.sleep(2)  # the dummy device keeps only rough time, so this is what to compare with
    idle_frames = mixer.frames - frames
    before, began = holdings()["memory, MiB"], time.thread_time()
    sound.play_music("hour", fade=0)
    sound.fixed_update(STEP)
    start_ms, frames, began = (time.thread_time() - began) * 1000, mixer.frames, time.perf_counter()
    while time.perf_counter() < began + 2:
        pass
    return {
        "music_start_ms": round(start_ms, 2),
        "seconds_mixed_in_a_2_s_spin": round((mixer.frames - frames) / RATE, 2),
        "seconds_mixed_in_2_s_idle": round(idle_frames / RATE, 2),
        "missed_blocks": mixer.underruns,
        "hour_of_music_mb": round((holdings()["memory, MiB"] - before) * 2**20 / 1e6, 1),
    }


@click.command()
def main() -> None:
    os.environ["SDL_AUDIODRIVER"] = "dummy"
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "sounds")).mkdir()
        write_tone(folder / "effect.wav", 3)
        write_tone(folder / "hour.wav", 3600)
        scopes = Scopes()
        data = DataMgr(scopes, [name], {}, Path(name), deterministic=True)
        sound = SoundMgr(scopes, OptionMgr(scopes, Path(name)), data, audible=True)
        try:
            figures = play_microseconds(sound) | music(sound)
            figures["64_voices_percent"] = share_of_a_core(sound, moving=False)
            figures["64_moving_voices_percent"] = share_of_a_core(sound, moving=True)
        finally:
            sound.shut_down()
    click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
