import io
import struct

import numpy as np
import pytest
import soundfile

from engine import ContentError
from engine.content.search_path import Source
from engine.content.sound import read_sound, verify_sound
from tests.support import steady, wav, with_loop_chunk, with_tags


def encoded(container, subtype, rate=48_000, seconds=0.5):
    tone = np.sin(np.arange(int(rate * seconds)) / 10) / 2
    soundfile.write(data := io.BytesIO(), np.column_stack([tone, tone]), rate, subtype, format=container)
    return data.getvalue()


def read(folder, data):
    (folder / "sound").write_bytes(data)
    return read_sound(Source(folder / "sound"))


@pytest.mark.parametrize(
    ("container", "subtype"),
    [
        *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "FLOAT", "MS_ADPCM", "IMA_ADPCM", "ULAW")),
        *(("WAVEX", "PCM_24"), ("OGG", "VORBIS"), ("OGG", "OPUS")),
        *(("FLAC", "PCM_16"), ("MP3", "MPEG_LAYER_III"), ("WAV", "DOUBLE")),
    ],
)
def test_each_format_decodes_to_the_tone_that_it_holds(tmp_path, container, subtype):
    sound = read(tmp_path, encoded(container, subtype))
    assert (sound.seconds, sound.channels) == (pytest.approx(0.5, abs=0.025), 2)
    assert sound.samples[2000:20_000, 1] == pytest.approx(np.sin(np.arange(2000, 20_000) / 10) / 2, abs=0.05)


@pytest.mark.parametrize(
    ("container", "subtype", "levels"),
    [
        ("WAV", "PCM_16", [(1, 0), (0, 1), (0.71, 0.71), (0, 0), (0.71, 0), (0, 0.71)]),
        ("FLAC", "PCM_16", [(1, 0), (0, 1), (0.71, 0.71), (0, 0), (0.71, 0), (0, 0.71), (0.71, 0), (0, 0.71)]),
        ("WAVEX", "PCM_16", [(1, 0), (0, 1), (0.71, 0), (0, 0.71)]),
        ("OGG", "VORBIS", [(1, 0), (0.71, 0.71), (0, 1), (0.71, 0), (0, 0.71), (0, 0)]),
    ],
)
def test_surround_mixes_down_at_the_standard_levels(tmp_path, container, subtype, levels):
    tone = np.sin(np.arange(8000) / 10) / 2
    soundfile.write(data := io.BytesIO(), np.kron(np.eye(len(levels)), tone).T, 44_100, subtype, format=container)
    heard = read(tmp_path, data.getvalue()).samples.reshape(len(levels), -1, 2)[:, 2000:6000].std(axis=1) / tone.std()
    assert heard == pytest.approx(np.array(levels), abs=0.03)


@pytest.mark.parametrize(
    ("tags", "loop"),
    [
        (["LOOPSTART=100", "LOOPLENGTH=900"], (100, 1000)),
        (["title=LOOPSTART=7", "loop_start=100", "LoopEnd=999999"], (100, 24_000)),
        (["LOOPSTART=0:00.25"], (12_000, 24_000)),
        (["LOOPSTART=soon"], (0, 24_000)),
    ],
)
@pytest.mark.parametrize("kind", [("OGG", "VORBIS"), ("OGG", "OPUS"), ("FLAC", "PCM_16")])
def test_loop_points_come_from_tags(tmp_path, kind, tags, loop):
    assert read(tmp_path, with_tags(encoded(*kind), tags)).loop == loop


def test_a_loop_outside_the_sound_is_reported_and_the_whole_repeats(tmp_path, caplog):
    assert read(tmp_path, with_loop_chunk(steady(0.5), 10, 20)).loop == (10, 20)
    assert read(tmp_path, with_loop_chunk(steady(0.5), 30_000, 40_000)).loop == (0, 22_050)
    assert "the whole sound loops" in caplog.text


def test_verifying_finds_damage_deep_in_a_file_that_streams(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.content.sound._MAX_VERIFIED_BYTES", 0)
    data = bytearray(encoded("OGG", "VORBIS", seconds=12))
    data[len(data) // 2] ^= 1
    sound = read(tmp_path, data)
    with pytest.raises(ContentError, match="damaged near byte"):
        verify_sound(sound)


def test_a_wav_from_a_pipe_has_no_size_in_its_header(tmp_path):
    data = steady(0.5)
    assert read(tmp_path, data[:40] + b"\xff" * 4 + data[44:]).seconds == 0.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"ID3 an mp3", "cannot be decoded"),
        (lambda: b"FORM an AIFF", "not a WAV, Ogg, FLAC or MP3"),
        (lambda: steady(0.5)[:30], "cut short"),
        (lambda: steady(0.5)[:-100], "cut short"),
        (lambda: (data := encoded("MP3", "MPEG_LAYER_III"))[data.index(b"\xff\xfb", 100) :], "variable bit rate"),
        (lambda: steady(0), "holds no sound"),
        (lambda: steady(0.5).replace(struct.pack("<I", 44_100), bytes(4), 1), "cannot be decoded"),
        (lambda: encoded("FLAC", "PCM_16")[:-900], "cannot be decoded"),
        (lambda: encoded("OGG", "VORBIS")[:-10], "cut short"),
        (lambda: encoded("OGG", "VORBIS")[:-10] + b"0123456789", "damaged near byte"),
        (lambda: wav(np.zeros(10), rate=999), "at 999 Hz"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, make, message):
    with pytest.raises(ContentError, match=message):
        read(tmp_path, make())
