"""The tutorial, followed as a reader would: from an empty folder to a packed game."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.manual import Window, blocks, edited, follow, save
from tests.outside import virtual_display

PAGE = Path(__file__).parent.parent / "docs" / "tutorial.md"
SIZE = 640, 360
BESIDE_THE_ROAD = 196, 132  # in pixels


def count(picture, thing):
    """How many pixels have the colour of a thing."""
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    return {
        "road": (red > green + 15) & (green > blue + 25) & (blue > 80),
        "slime": (red > green + 50) & (blue > green + 50),
        "roof": (blue > red + 90) & (green > red + 50),
        "red ring": (red > green + 90) & (red > blue + 90),
    }[thing].sum()


def use_the_mouse(window, *more):
    window.xdotool("mousemove", *BESIDE_THE_ROAD, *more)


def see_the_road(window):
    window.wait_for(lambda picture: count(picture, "road") > 3000)


def see_slimes(window):
    window.wait_for(lambda picture: count(picture, "slime") > 100)


def build_a_tower(window):
    left_half = np.s_[:, : SIZE[0] // 2]  # the gem, on the right, is blue too
    see_the_road(window)
    assert count(window.picture()[left_half], "roof") == 0
    use_the_mouse(window, "click", "1")
    window.wait_for(lambda picture: count(picture[left_half], "roof") > 30)


def recolour_the_ring(window):
    see_the_road(window)
    use_the_mouse(window, "key", "F3")
    before, shader = count(window.picture(), "red ring"), window.folder / "assets" / "shaders" / "ground.fx"
    shader.write_text(shader.read_text().replace("float3(0.6, 0.8, 1)", "float3(3, -1, -1)"))
    window.wait_for(lambda picture: count(picture, "red ring") > before + 500)


def pause(window):
    see_the_road(window)
    lit = window.picture().mean()
    use_the_mouse(window, "key", "Escape")
    window.wait_for(lambda picture: picture.mean() < 0.7 * lit)


def test_every_block_is_saved_or_typed(tmp_path):
    steps = blocks(PAGE)
    assert 2 * len(steps) == len(re.findall(r"```|~~~", PAGE.read_text(encoding="utf-8")))
    assert [block.text for block in steps if block.language != "console" and not save(block, tmp_path)] == []


def test_an_edit_must_fit_in_one_place():
    assert edited("a\nb\nc\n", " a\n+new\n@@ the end\n-c\n") == "a\nnew\nb\n"
    for source in ("b\n", "a\na\n"):
        with pytest.raises(AssertionError, match="exactly once"):
            edited(source, " a\n+new\n")


@pytest.mark.slow
def test_the_tutorial_can_be_followed(tmp_path, monkeypatch):
    (user := tmp_path / "user").mkdir()
    (user / "options.toml").write_text(f'version = 1\n[video]\nsize = {list(SIZE)}\nquality = "low"\n')
    monkeypatch.setenv("EMBERFRAME_USER_DIR", str(user))
    looks = [see_the_road, see_slimes, build_a_tower, recolour_the_ring, pause]

    with virtual_display("{}x{}".format(*SIZE)) as display:
        follow(blocks(PAGE), tmp_path, display, on_window=lambda window: looks.pop(0)(window))
        assert looks == []

        bare = {"HOME": str(tmp_path), "PATH": "", "DISPLAY": display, "EMBERFRAME_USER_DIR": str(user)}
        with Window([tmp_path / "towers" / "dist" / "Towers" / "Towers"], tmp_path, bare) as window:
            build_a_tower(window)
