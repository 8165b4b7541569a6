import json

import numpy as np
import pytest

from engine import cResourceMgr
from engine.cli import main
from engine.cli.view_model import ModelView
from tests import support
from tests.content.gltf_files import GltfFile

SQUARE = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, -1, 0), (1, 1, 0)], float)  # faces +z
RED, GREEN, BLUE, YELLOW = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)


def signboard(folder, scale=1.0, offset=0.0):
    """An unlit square of four colours, with a clip that lifts it and one that does not."""
    file = GltfFile(folder)
    texture = file.texture([[RED, GREEN], [BLUE, YELLOW]], sampler=file.add("samplers", magFilter=9728, minFilter=9728))
    look = {"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}, "extensions": {"KHR_materials_unlit": {}}}
    uvs = SQUARE[:, :2] * (0.5, -0.5) + 0.5
    node = file.mesh({"material": file.add("materials", **look)}, POSITION=SQUARE * scale + offset, TEXCOORD_0=uvs)
    file.clip(node, "translation", [0, 1], [(0, 0, 0), (0, 2 * scale, 0)], name="rise")
    file.clip(node, "translation", [0, 1], [(0, 0, 0), (0, 0, 0)], name="rest")
    return file


def view(path, *flags):
    shot = path.with_suffix(".png")
    assert main(["view", str(path), "--headless", "--size", "96x96", "--screenshot", str(shot), *flags]) == 0
    return support.pixels(shot)


def middle_of(pixels, color):
    rows, columns = np.nonzero((pixels == color).all(axis=2))
    assert len(rows) > 40
    return columns.mean(), rows.mean()


class TestPictures:
    def test_a_model_is_seen_from_its_front_upright_and_unmirrored(self, tmp_path):
        pixels = view(signboard(tmp_path).write(), "--report", str(tmp_path / "report.json"))
        red, green, blue = (middle_of(pixels, color) for color in (RED, GREEN, BLUE))
        assert red[0] + 8 < green[0]
        assert red[1] + 8 < blue[1]
        assert json.loads((tmp_path / "report.json").read_text())["live_objects"] == 0

    def test_the_first_clip_plays_unless_another_is_named(self, tmp_path):
        path = signboard(tmp_path).write()
        assert middle_of(view(path, "--frames", "50"), RED)[1] < middle_of(view(path), RED)[1] - 25
        np.testing.assert_array_equal(view(path, "--clip", "rest", "--frames", "9"), view(path, "--clip", "rest"))

    @pytest.mark.parametrize(("scale", "offset"), [(1 / 1024, 0), (4096, 0), (1, 64)])
    def test_size_and_place_do_not_change_the_framing(self, tmp_path, scale, offset):
        usual = view(signboard(tmp_path).write())
        other = view(signboard(tmp_path, scale, offset).write())
        assert np.count_nonzero(np.abs(other - usual).max(axis=2) > 2) < 5


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("missing.glb", (), "no such file"),
        ("notes.txt", (), "neither a model nor a map"),
        ("model.glb", ("--clip", "rize"), "did you mean 'rise'"),
    ],
)
def test_mistakes_get_one_message(tmp_path, capsys, name, flags, message):
    signboard(tmp_path).write("model.glb")
    assert main(["view", str(tmp_path / name), "--headless", "--driver", "null", *flags]) == 1
    assert message in capsys.readouterr().err


def test_keys_and_mouse_work_the_interactive_view(tmp_path):
    file = signboard(tmp_path)
    hip, knee = file.add("nodes", name="hip", children=[2]), file.add("nodes", name="knee", translation=[0, 1, 0])
    file.add("skins", joints=[hip, knee])
    scene = ModelView(file.write(), interactive=True)
    with cResourceMgr.instance(headless=True, driver="null") as owner:
        owner.start(scene)
        owner.frame()
        assert {"Clip 1 of 2", "rise  1.00 s", "rest  1.00 s"} <= set(owner.draw.sprites.texts())
        assert any("Triangles: 2\nJoints: 2" in text for text in owner.draw.sprites.texts())
        assert not owner.draw.lines
        eye = owner.draw.view.position

        for control in ("up", "b", "space"):
            owner.key.tap(control)
        owner.key.press("mouse_left")
        owner.key.move_mouse((200, 0))
        owner.step(5)
        owner.frame()
        assert "Clip 2 of 2" in owner.draw.sprites.texts()
        assert scene.seconds == 0
        assert len(owner.draw.lines[0].starts) == 1
        assert owner.draw.view.position.x > 0 > eye.x
