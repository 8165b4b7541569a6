import logging
import os
import sys

import numpy as np
import pytest

from engine import ContentError, EngineError, FreedError
from engine.base.lifetime import Scopes
from engine.managers.data import DataMgr
from engine.managers.option import OptionMgr
from engine.managers.sound import SoundMgr
from tests.processes import wait_for
from tests.support import enter, headless, leave, steady, write_files

SOUNDS = {"hit": steady(0.1), "hum": steady(0.5), "day": steady(1, 8000), "night": steady(9, -8000)}


@pytest.fixture
def assets(tmp_path):
    return write_files(tmp_path, {f"sounds/{name}.wav": content for name, content in SOUNDS.items()})


@pytest.fixture
def owner(assets):
    with headless(assets=assets) as owner:
        yield owner


def test_an_effect_lasts_as_long_as_its_file_and_pitch_say(owner):
    plain, high = owner.sound.play("hum"), owner.sound.play("hum", pitch=2)
    owner.step(16)
    assert (plain.playing, high.playing, owner.sound.playing) == (True, False, ["hum"])
    owner.step(15)
    assert owner.sound.playing == []


def test_volume_is_the_product_of_the_buses(owner):
    owner.option.define("audio.speech", 0.25, between=(0, 1))
    owner.option["audio.master"], owner.option["audio.effects"] = 0.5, 0.8
    owner.sound.play("hit", volume=0.5)
    owner.sound.play("hit", bus="speech")
    assert [(each.bus, each.volume) for each in owner.sound.played] == [("effects", 0.2), ("speech", 0.125)]


def test_sounds_pan_and_fall_off_from_the_camera(owner):
    owner.step()
    ear, right = owner.camera.position, owner.camera.right
    for metres in (5, -20, 41):
        owner.sound.play("hit", at=ear + right * metres, reach=40)
    heard = [value for each in owner.sound.played for value in (each.volume, each.pan)]
    assert heard == pytest.approx([1, 0.8, 10 / 20 * 20 / 30, -0.8], abs=1e-5)


def test_at_the_limit_the_least_voice_makes_way(owner):
    sound = owner.sound
    sound.voice_limit = 3
    vital, quiet, old = sound.play("hum", priority=1, volume=0.1), sound.play("hum", volume=0.5), sound.play("hum")
    first, second, unimportant = sound.play("hit"), sound.play("hit"), sound.play("hit", priority=-1)
    voices = vital, quiet, old, first, second, unimportant
    assert [voice.playing for voice in voices] == [True, False, False, True, True, False]
    assert len(sound.played) == 5


def test_a_loop_ends_with_its_scene_but_music_and_one_shots_go_on(owner):
    sound = owner.sound
    enter(owner, lambda: (sound.play("hit", loop=True), sound.play_music("day"), sound.play("night")))
    owner.step(120)
    assert sound.playing == ["hit", "night"]
    leave(owner)
    assert (sound.playing, sound.music) == (["night"], "day")


def test_asking_for_the_track_that_plays_does_not_restart_it(owner):
    for name in ("day", "day", "night", "day"):
        owner.sound.play_music(name)
        owner.step(10)
    assert [each.name for each in owner.sound.played] == ["day", "night"]
    owner.sound.stop_music()
    assert owner.sound.music is None


def test_mistakes_say_what_to_do(owner):
    with pytest.raises(ContentError, match="did you mean 'night'"):
        owner.sound.play_music("nigth")
    with pytest.raises(EngineError, match=r"option\.define\('audio\.speech'"):
        owner.sound.play("hit", bus="speech")


@pytest.mark.parametrize("name", ["hit.wav", "sounds/hit.wav"])
def test_a_sound_goes_by_its_files_name_too(assets, name):
    with headless(assets=assets) as owner:
        assert owner.sound.has(name)
        assert owner.sound.load(name).seconds == owner.sound.load("hit").seconds


def test_a_sound_from_an_earlier_instance_is_named(assets):
    with headless(assets=assets) as owner:
        kept = owner.sound.load("hit")
        voice = owner.sound.play(kept)
    with headless(assets=assets) as owner, pytest.raises(FreedError, match=r"sounds/hit\.wav"):
        owner.sound.play(kept)
    kept.release()
    voice.release()
    assert not voice.playing


class Studio:
    """An audible sound manager, whose mix SDL's `disk` driver writes to a file."""

    def __init__(self, folder, user_dir):
        self.scopes = Scopes()
        self.option = OptionMgr(self.scopes, user_dir)
        self.option["audio.music"] = 1
        self.data = DataMgr(self.scopes, [folder], {}, user_dir, deterministic=True)
        self.sound = SoundMgr(self.scopes, self.option, self.data, audible=True)
        self.path = folder / "mix.raw"

    def step(self, steps=1):
        for _ in range(steps):
            self.sound.fixed_update(1 / 60)

    def mix(self):
        return np.frombuffer(self.path.read_bytes()[: self.path.stat().st_size // 4 * 4], np.int16).reshape(-1, 2)

    def expect_levels(self, left, right):
        """Wait, with game time standing still, until the card puts out these levels."""

        def has_settled():
            self.sound.fixed_update(0)
            return len(last := self.mix()[-1:]) and np.allclose(last, (left, right), atol=160)

        wait_for(has_settled, lambda: f"the mix stays at {self.mix()[-1:]}")


@pytest.fixture
def studio(assets, user_dir, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("SDL lets nobody read a file that it is writing")
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(assets / "mix.raw"))
    studio = Studio(assets, user_dir)
    yield studio
    studio.sound.shut_down()


def test_the_mix_follows_a_moving_loop_and_the_volume_option(studio):
    voice = studio.sound.play("hum", at=(5, 0, 0), loop=True)
    studio.expect_levels(2000, 10_000)
    assert studio.mix()[:, 0].max() < 2300  # not even the first block is unpanned
    voice.move((0, 0, 5))
    studio.option["audio.effects"] = 0.5
    studio.expect_levels(5000, 5000)
    studio.scopes.current.paused = True
    studio.expect_levels(0, 0)


def test_music_cross_fades_at_constant_power(studio):
    studio.sound.play_music("day", fade=0)
    studio.expect_levels(8000, 8000)
    studio.sound.play_music("night", fade=1)
    studio.step(15)
    level = 8000 * (0.75**0.5 - 0.25**0.5)
    studio.expect_levels(level, level)
    studio.step(46)
    studio.expect_levels(-8000, -8000)


def test_a_pitched_effect_is_heard_whole_though_the_steps_run_ahead(studio):
    studio.sound.play("hit", pitch=2)
    studio.step(60)
    wait_for(lambda: (mix := studio.mix()).any() and not mix[-1].any())
    assert np.count_nonzero(studio.mix()[:, 0]) == pytest.approx(2205, abs=16)  # the resampler rings at both ends


def test_a_reloaded_loop_is_heard_at_once(studio, assets):
    studio.sound.play("hum", loop=True)
    studio.expect_levels(10_000, 10_000)
    write_files(assets, {"sounds/hum.wav": steady(0.5, 3000)})
    studio.data.reload_files([assets / "sounds/hum.wav"])
    studio.expect_levels(3000, 3000)


def test_with_no_audio_device_the_game_runs_silent(assets, user_dir, monkeypatch, caplog):
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    studio = Studio(assets, user_dir)
    voice = studio.sound.play("hit")
    studio.step()
    assert (studio.sound.audible, voice.playing) == (False, True)
    assert [record.levelno for record in caplog.records if "silent" in record.message] == [logging.WARNING]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="the device is a named pipe")
def test_a_lost_device_silences_the_game_until_another_comes(assets, user_dir, monkeypatch, caplog):
    os.mkfifo(pipe := assets / "device")
    listener = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(pipe))
    studio = Studio(assets, user_dir)
    try:
        voice = studio.sound.play("hum", loop=True)
        monkeypatch.setenv("SDL_DISKAUDIOFILE", str(assets / "nowhere/mix.raw"))
        os.close(listener)  # SDL's next write fails, which it takes as it does a pulled plug
        wait_for(lambda: studio.step(30) or not studio.sound.audible)
        studio.sound.play("hit")
        studio.step(600)
        assert (studio.sound.audible, voice.playing, len(caplog.messages)) == (False, True, 1)
        monkeypatch.setenv("SDL_DISKAUDIOFILE", str(studio.path))
        studio.step(600)
        studio.expect_levels(10_000, 10_000)
    finally:
        studio.sound.shut_down()
