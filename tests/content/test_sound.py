import io
import struct

import numpy as np
import pytest

from engine import ContentError
from engine.content.search_path import Source
from engine.content.sound import read_sound
from tests.support import steady, wav

soundfile = pytest.importorskip("soundfile")


def encoded(container, subtype, rate=48_000):
    tone = np.sin(np.arange(rate // 2) / 10) / 2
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
    ],
)
def test_the_length_comes_from_the_headers_and_the_mixer_agrees(tmp_path, container, subtype):
    from engine.platform.audio import AudioOut

    sound = read(tmp_path, encoded(container, subtype))
    assert (sound.seconds, sound.channels) == (pytest.approx(0.5, abs=0.02), 2)
    out = AudioOut()
    try:
        assert out.decode(sound.encoded).get_length() == pytest.approx(sound.seconds, abs=0.02)
    finally:
        out.close()


def test_a_wav_from_a_pipe_has_no_size_in_its_header(tmp_path):
    data = steady(0.5)
    assert read(tmp_path, data[:40] + b"\xff" * 4 + data[44:]).seconds == 0.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"ID3 an mp3", "neither a WAV nor an Ogg"),
        (lambda: steady(0.5)[:30], "cut short"),
        (lambda: steady(0.5)[:-100], "cut short"),
        (lambda: steady(0), "holds no sound"),
        (lambda: steady(0.5).replace(struct.pack("<I", 44_100), bytes(4), 1), "at 0 Hz"),
        (lambda: encoded("WAV", "DOUBLE"), "64-bit samples"),
        (lambda: encoded("OGG", "VORBIS")[:-10], "cut short"),
        (lambda: encoded("OGG", "VORBIS")[:-10] + b"0123456789", "damaged near byte"),
        (lambda: wav(np.zeros(1801 * 1000), rate=1000), "over the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, make, message):
    with pytest.raises(ContentError, match=message):
        read(tmp_path, make())
