"""The committed files against their generators, and the icons as a game meets them."""

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from tools.art import icons
from tools.art.__main__ import main
from tools.art.catalogue import ASSETS, EFFECTS, ENGINE, ENGINE_FILES, FILES, ITEMS
from tools.art.compare import holds

QUICK = {
    *(f"models/{name}.glb" for name in (*ITEMS, "imp", "oak", "rock")),
    *(f"sounds/{name}.wav" for name in EFFECTS),
    "textures/icons/potion.png",
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.slow]) for name in FILES]
)
def test_a_committed_file_is_what_its_generator_makes(name):
    assert holds(ASSETS / name, FILES[name]()), f"run: python -m tools.art {name}"


@pytest.mark.parametrize("name", ENGINE_FILES)
def test_the_engine_s_own_art_is_what_its_generator_makes(name):
    assert holds(ENGINE / name, ENGINE_FILES[name]()), f"run: python -m tools.art {name}"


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


def test_all_the_art_fits_in_fifteen_megabytes():
    assert sum((ASSETS / name).stat().st_size for name in FILES) < 15e6


@pytest.mark.parametrize("name", icons.SUBJECTS)
def test_an_icon_fills_its_square_and_is_clear_at_the_edges(name):
    alpha = np.asarray(Image.open(ASSETS / "textures/icons" / f"{name}.png"))[..., 3]
    assert alpha.shape == (96, 96)
    assert alpha.sum() == alpha[1:-1, 1:-1].sum()
    assert (alpha == 255).mean() > 0.2
