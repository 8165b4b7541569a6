"""What is heard, as `sound.capture` renders it."""

import io
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from engine import EngineError, Level, MapObject, Shape
from tests.support import enter, headless, leave, steady, wav, with_loop_chunk, with_tags, write_files

RATE, LATENCY = 44_100, 63


def tone(hertz, seconds=1, rate=RATE, level=0.5):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def encoded(samples, rate, container, subtype=None):
    soundfile.write(data := io.BytesIO(), samples, rate, subtype, format=container)
    return data.getvalue()


@pytest.fixture
def add(tmp_path):
    return lambda name, data: write_files(tmp_path, {f"sounds/{name}": data})


@pytest.fixture
def owner(tmp_path, add):
    add("dc.wav", steady(1, 16_384))
    for hertz in 200, 1000, 8000:
        add(f"{hertz}.wav", wav(tone(hertz) * 32_767))
    with headless(assets=tmp_path) as owner:
        owner.option["audio.music"] = 1
        owner.option.define("audio.speech", 1.0)
        owner.camera.fixed((0, 1, 0), (0, 1, 10))
        owner.step(2)
        yield owner


@pytest.fixture
def hear(owner):
    """Step, and return the left channel of those steps."""
    capture = owner.sound.capture()

    def hear(steps):
        owner.step(steps)
        return capture.samples[-735 * steps :, 0]

    return hear


@pytest.fixture(params=["buffered", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr("engine.content.sound.MAX_BUFFERED_FRAMES", 0)


def hertz_of(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * RATE)).argmax() / 4


def test_a_plain_voice_comes_out_bit_for_bit(owner, add, either_way):
    add("noise.wav", wav(noise := np.random.default_rng(0).integers(-30_000, 30_000, 5000)))
    owner.sound.play("noise")
    with owner.sound.capture() as mix:
        owner.step(10)
    owner.step()
    assert mix.samples.shape == (7350, 2)
    assert (mix.samples[:, 1] * 32_768).tolist() == np.pad(noise, (LATENCY, 7350 - 5000 - LATENCY)).tolist()


@pytest.mark.parametrize(("rate", "pitch"), [(8000, 1), (22_050, 0.25), (48_000, 1), (48_000, 1.37), (192_000, 4)])
def test_a_loop_has_no_seam_at_any_rate(owner, add, hear, either_way, rate, pitch):
    add("loop.wav", wav(tone(200, 0.1, rate) * 32_767, rate))
    owner.sound.play("loop", loop=True, pitch=pitch)
    assert np.abs(hear(40)[LATENCY:] - tone(200 * pitch, 40 / 60)[:-LATENCY])[100:].max() < 0.002


@pytest.mark.parametrize("kind", ["wav", "ogg", "flac"])
def test_an_intro_plays_once_and_a_tail_never(owner, add, hear, either_way, kind):
    samples, third = np.r_[tone(1000, 0.2), tone(300, 0.2), tone(2000, 0.2)], 8820
    data, tags = encoded(samples, RATE, kind), [f"LOOPSTART={third}", f"LOOPLENGTH={third}"]
    add(f"theme.{kind}", with_loop_chunk(data, third, 2 * third) if kind == "wav" else with_tags(data, tags))
    owner.sound.play_music("theme", fade=0)
    heard, decoded = hear(61)[LATENCY:], soundfile.read(io.BytesIO(data))[0]
    assert heard[: 5 * third] == pytest.approx(np.r_[decoded[:third], np.tile(decoded[third : 2 * third], 4)], abs=1e-4)


@pytest.mark.parametrize(("kind", "subtype"), [("mp3", None), ("ogg", "OPUS")])
def test_a_stream_outlasts_its_ring_buffer(owner, add, hear, monkeypatch, kind, subtype):
    monkeypatch.setattr("engine.content.sound.MAX_BUFFERED_FRAMES", 0)
    monkeypatch.setattr("engine.managers.sound.streams._SECONDS_AHEAD", 0)
    add(f"long.{kind}", encoded(tone(300, 2, 48_000), 48_000, kind, subtype))
    owner.sound.play_music("long", fade=0, loop=False)
    heard = hear(125)[LATENCY:]
    assert np.abs(heard[: 2 * RATE] - tone(300, 2))[3000:-3000].max() < 0.03
    assert (heard[2 * RATE + 20 :].any(), owner.sound.music) == (False, None)


def test_a_stream_whose_file_has_gone_warns_and_is_silent(owner, add, hear, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("engine.content.sound.MAX_BUFFERED_FRAMES", 0)
    owner.sound.play_music("200")
    (tmp_path / "sounds/200.wav").unlink()
    assert (hear(5).any(), len(caplog.messages)) == (False, 1)


def test_a_playing_voice_changes_its_pitch_smoothly_and_ends_sooner(owner, hear):
    voice = owner.sound.play("200")
    before = hear(20)
    voice.set_pitch(2)
    after = hear(19)
    assert (hertz_of(before), hertz_of(after[2000:])) == pytest.approx((200, 400), abs=1)
    assert np.abs(np.diff(np.r_[before, after], 2))[100:].max() < 0.002
    hear(2)
    assert not voice.playing
    with pytest.raises(EngineError, match="pitch nan"):
        voice.set_pitch(float("nan"))


def test_no_change_of_volume_clicks(owner, hear):
    voice = owner.sound.play("dc", loop=True)
    changes = [lambda: voice.set_volume(0), lambda: voice.set_volume(1), lambda: voice.move((9, 1, 0))]
    changes += [lambda value=value: owner.option.__setitem__("audio.master", value) for value in (0, 1)]
    heard = np.concatenate([hear(6), *(change() or hear(6) for change in [*changes, voice.stop])])
    assert heard[4409::4410] == pytest.approx([0.5, 0, 0.5, 0.1, 0, 0.1, 0], abs=1e-3)
    assert np.abs(np.diff(heard[100:])).max() < 0.003


def test_a_loud_mix_is_turned_down_and_not_clipped(owner, hear):
    for _ in range(20):
        owner.sound.play("200")
    heard = hear(30)
    assert 0.98 < np.abs(heard).max() <= 0.9901
    assert np.corrcoef(heard[LATENCY + 1000 :], tone(200, 0.5)[1000:-LATENCY])[0, 1] > 0.9995


def test_voices_are_reused(owner, hear):
    for _ in range(30):
        for _ in range(40):
            owner.sound.play("200", volume=0).stop(fade=0.01)
        hear(1)
    owner.sound.play("dc")
    assert hear(2)[-1] == 0.5


@pytest.mark.parametrize(("speed", "doppler", "hertz"), [(-30, None, 1096), (30, None, 920), (30, 0, 1000)])
def test_a_followed_voice_has_a_doppler_shift(owner, hear, speed, doppler, hertz):
    began = owner.time.now
    owner.sound.play("1000", at=lambda: (0, 1, 30 + speed * (owner.time.now - began)), reach=400, doppler=doppler)
    assert hertz_of(hear(20)[3000:]) == pytest.approx(hertz, abs=2)


def test_a_loop_ends_with_what_it_follows(owner, hear):
    hero = owner.character.spawn(None, (-5, 0))
    voice = owner.sound.play("dc", at=hero, loop=True)
    assert hear(5)[-1] == pytest.approx(0.5)
    hero.teleport((5, 0))
    assert hear(5)[-1] == pytest.approx(0.11, abs=0.01)
    hero.release()
    assert (hear(5)[-1], voice.playing) == (0, False)


def test_a_voice_follows_an_entity_s_place_in_the_world(owner, hear):
    car = owner.world.spawn("box", (5, 1, 0), scale=3, body="kinematic")
    voice = owner.sound.play("dc", at=owner.world.spawn(None, parent=car), loop=True)
    assert hear(5)[-1] == pytest.approx(0.1, abs=0.01)
    car.x = -5
    assert hear(5)[-1] == pytest.approx(0.5, abs=0.01)
    owner.world.spawn("box", (-2, 1, 0), scale=(0.2, 4, 4), body="static")
    assert hear(20)[-1] == pytest.approx(0.25, abs=0.01)
    car.release()
    assert (hear(5)[-1], voice.playing) == (0, False)


def test_a_wall_muffles_a_followed_voice(owner, hear):
    owner.map.use(Level(Level.flat(40).terrain, [MapObject(Shape.box((0, 3), (4, 0.5)), solid=True)]))
    source, levels = SimpleNamespace(position=None), {}
    for name in "200", "8000":
        source.position = 0, 0, 6
        voice = owner.sound.play(name, at=source, loop=True)
        behind = hear(15)[-2205:].std()
        source.position = 0, 0, -6
        levels[name] = behind / hear(15)[-2205:].std()
        voice.stop()
    assert levels == pytest.approx({"200": 0.48, "8000": 0.05}, abs=0.02)


@pytest.mark.parametrize("bus", ["effects", "master"])
def test_a_low_pass_lasts_as_long_as_its_scene(owner, hear, bus):
    owner.sound.play_music("200", volume=0)
    owner.sound.play("8000")
    enter(owner, lambda: [owner.sound.low_pass(bus, hertz) for hertz in (100, 2000)])
    assert hear(10)[-2205:].std() / tone(1).std() == pytest.approx(0.05, abs=0.01)
    leave(owner)
    assert hear(10)[-2205:].std() == pytest.approx(tone(1).std(), rel=1e-3)


def test_a_reverb_s_tail_falls_by_60_db_in_its_seconds(owner, add, hear):
    add("clap.wav", wav(tone(300, 0.02) * 32_767))
    owner.sound.reverb("effects", 1, seconds=1)
    hear(3)
    owner.sound.play("clap")
    early, late = hear(50)[4410:].reshape(-1, 735)[[range(12), range(30, 42)]].std(axis=(1, 2))
    assert (early > 0.005, 20 * np.log10(late / early)) == (True, pytest.approx(-30, abs=4))


def test_music_ducks_under_speech_and_comes_back(owner, hear):
    owner.sound.duck("music", by="speech", to=0.25)
    owner.sound.play_music("dc", fade=0)
    owner.sound.play("1000", bus="speech", volume=0.2)
    assert hear(30)[-441:].mean() == pytest.approx(0.125, abs=0.002)
    assert hear(150)[-1] == pytest.approx(0.5, abs=0.002)


def test_a_capture_joins_part_way_and_changes_no_state(owner, add, either_way):
    add("ramp.wav", wav(np.arange(22_050)))
    owner.sound.play("ramp", loop=True)
    owner.step(40)
    before = owner.state_hash()
    with owner.sound.capture() as mix:
        assert owner.state_hash() == before
        owner.step(10)
    assert mix.samples[-1, 0] * 32_768 == pytest.approx(20 * 735 - LATENCY, abs=2)


def test_after_muting_loops_come_back_and_what_began_meanwhile_does_not(owner, hear):
    owner.sound.muted = True
    owner.sound.play("dc", loop=True, volume=0.5)
    shot = owner.sound.play("dc")
    assert not hear(5).any()
    owner.sound.muted = False
    assert (hear(5)[-1], shot.playing) == (0.25, True)


def test_bad_effects_say_what_to_do(owner):
    for call, message in [
        (lambda: owner.sound.low_pass("musik", 500), "no bus 'musik'"),
        (lambda: owner.sound.low_pass("music", float("nan")), "hertz cannot be nan"),
        (lambda: owner.sound.reverb("music", 2), "use 0 to 1"),
        (lambda: owner.sound.duck("music", by="music"), "two buses"),
    ]:
        with pytest.raises(EngineError, match=message):
            call()
