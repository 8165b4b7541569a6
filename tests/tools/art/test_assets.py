"""The committed files against their generators, and the sounds as a game meets them."""

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from tools.art.__main__ import main
from tools.art.catalogue import ASSETS, EFFECTS, FILES
from tools.art.compare import holds

SLOW = ("models/hero", "models/wolf", "models/brute", "maps/", "textures/", "sounds/field_music")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] if name.startswith(SLOW) else []) for name in FILES]
)
def test_a_committed_file_is_what_its_generator_makes(name):
    assert holds(ASSETS / name, FILES[name]()), f"run: python -m tools.art {name}"


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("models/oak.glb", "models/maple.glb"),
        ("textures/grass.png", "textures/path.png"),
        ("sounds/roll.wav", "sounds/mob_death.wav"),
    ],
)
def test_different_art_compares_as_different(name, other):
    assert not holds(ASSETS / name, (ASSETS / other).read_bytes())


def test_one_moved_vertex_compares_as_different():
    data = (ASSETS / "models/rock.glb").read_bytes()
    (x,) = np.frombuffer(data, "<f4", 1, offset := len(data) // 8 * 4)
    nudged = [data[:offset] + np.float32(x + step).tobytes() + data[offset + 4 :] for step in (1e-6, 0.01)]
    assert [holds(ASSETS / "models/rock.glb", each) for each in nudged] == [True, False]


def test_the_command_writes_only_what_is_asked_for_and_out_of_date(tmp_path):
    def run(word):
        return CliRunner().invoke(main, [word, "--out", str(tmp_path)])

    assert run("fence").output.startswith("written")
    (file,) = tmp_path.rglob("*.*")
    assert run("fence").output.startswith("unchanged")
    file.write_bytes(file.read_bytes()[:100])
    assert run("fence").output.startswith("written")
    misspelt = run("fense")
    assert misspelt.exit_code == 2
    assert "no asset has 'fense'" in misspelt.output


def test_all_the_art_fits_in_five_megabytes():
    assert sum((ASSETS / name).stat().st_size for name in FILES) < 5e6


@pytest.mark.parametrize("name", [play.__name__ for play in EFFECTS])
def test_an_effect_is_prompt_and_neither_clips_nor_clicks(name):
    samples, rate = soundfile.read(ASSETS / "sounds" / f"{name}.wav")
    assert samples.ndim == 1
    assert 0.2 < np.abs(samples).max() < 0.9
    assert np.abs(samples[[0, -1]]).max() < 0.001
    assert np.argmax(np.abs(samples) > 0.05) / rate < 0.08


def test_the_music_loops_with_no_click_and_no_gap():
    samples, rate = soundfile.read(ASSETS / "sounds/field_music.ogg")
    seam = np.vstack([samples[-rate // 20 :], samples[: rate // 20]])
    assert np.abs(samples).max() < 0.9
    assert np.abs(np.diff(seam, axis=0)).max() < np.quantile(np.abs(np.diff(samples, axis=0)), 0.999) * 2
    assert min(half.std() for half in np.split(seam, 2)) > 0.25 * samples.std()
