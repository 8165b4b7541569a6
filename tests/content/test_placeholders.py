import shutil

import numpy as np
import pytest
from PIL import Image

from engine import ContentError, Game, Scene
from engine.cli import main
from engine.content.geometry import vertex_normals
from engine.content.placeholders import checkerboard_box
from game import ASSETS
from tests.content.gltf_files import GltfFile, png
from tests.content.tiled.files import object_layer, properties, tile_layer, write_map
from tests.support import steady, write_files

MAGENTA, GREEN = (255, 0, 255, 255), (0, 255, 0, 255)
GREEN_PNG = png([[GREEN]])


@pytest.fixture
def start(play, tmp_path):
    return lambda **settings: play(Scene(), game=Game("Bare", assets=[tmp_path]), **{"placeholders": True} | settings)


def save(run, folder, files):
    write_files(folder, files)
    return run.data.reload_files([folder / name for name in files])


def textured_model(folder):
    file = GltfFile(folder)
    texture = file.add("textures", source=file.add("images", uri="skin.png"))
    material = file.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
    file.mesh({"material": material}, TEXCOORD_0=[[0, 0]] * 3)
    return file.write().name


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("content", [None, b"", GREEN_PNG[:40]], ids=["missing", "empty", "cut short"])
def test_a_bad_image_warns_once_and_is_mended_by_a_good_one(start, tmp_path, caplog, content, background):
    write_files(tmp_path, {} if content is None else {"a.png": content})
    run = start()
    run.data.image("a.png").release()
    image = run.data.image("a.png", background=background)
    run.step()
    assert tuple(image.value.pixels[0, 0]) == MAGENTA
    assert [("a.png" in message, "placeholder" in message) for message in caplog.messages] == [(True, True)]
    assert save(run, tmp_path, {"a.png": GREEN_PNG}) == {"a.png": None}
    assert tuple(image.value.pixels[0, 0]) == GREEN


@pytest.mark.parametrize(
    "load", [lambda run: run.data.image("a.png"), lambda run: run.data.model("a.glb"), lambda run: run.sound.play("a")]
)
def test_in_a_test_it_is_an_error(play, load):
    with pytest.raises(ContentError, match="there is no such"):
        load(play(Scene()))


def test_a_model_keeps_its_shape_without_its_texture_and_a_good_texture_outlasts_a_bad_save(start, tmp_path, caplog):
    run = start()
    model = run.data.model(textured_model(tmp_path))
    run.data.image("skin.png")
    assert (model.value.triangle_count, tuple(model.value.images[0].pixels[0, 0])) == (1, MAGENTA)
    assert len(caplog.messages) == 1
    save(run, tmp_path, {"skin.png": GREEN_PNG})
    assert isinstance(save(run, tmp_path, {"skin.png": b"half"})["model.glb"], ContentError)
    assert tuple(model.value.images[0].pixels[0, 0]) == GREEN


def test_a_map_is_paved_with_placeholders_without_its_tile_sheet(start, tmp_path, caplog):
    write_map(tmp_path / "m.tmj", tile_layer([[1, 2, 3], [4, 5, 6]]))
    (tmp_path / "sheet.png").unlink()
    run = start()
    run.map.load("m.tmj")
    assert tuple(run.map.terrain.picture.value.pixels[0, 0]) == MAGENTA
    assert len(caplog.messages) == 1
    with pytest.raises(ContentError, match=r"sheet\.png"):
        start(placeholders=False).map.load("m.tmj")


def test_a_prop_may_be_missing_but_not_outside_the_asset_folders(start, tmp_path, caplog):
    for name, model in (("near.tmj", "rock.glb"), ("far.tmj", "../rock.glb")):
        write_map(tmp_path / name, object_layer({"type": "prop", "properties": properties(model=("file", model))}))
    run = start()
    run.map.load("near.tmj")
    assert (run.data.model("rock.glb").value.is_placeholder, len(caplog.messages)) == (True, 1)
    with pytest.raises(ContentError, match="outside the asset folders"):
        run.map.load("far.tmj")


def test_a_missing_sound_beeps_until_its_file_arrives_under_any_suffix(start, tmp_path, caplog):
    run = start()
    sound = run.sound.load("hit")
    run.sound.play("hit")
    run.sound.play_music("hit")
    assert (run.sound.playing, run.sound.music, len(caplog.messages)) == (["hit"], "hit", 1)
    save(run, tmp_path, {"sounds/hit.wav": steady(0.5)})
    assert sound.seconds == 0.5


def test_a_character_with_no_model_still_reaches_its_events_and_takes_the_model_later(start, tmp_path):
    run, heard = start(), []
    hero = run.character.spawn("hero.glb")
    hero.attach("sword.glb", "grip")
    hero.define("die", "death", then="idle", events={3: "gasp"})
    hero.define("slow", "idle", then="die", events={70: "late"})
    for event in ("gasp", "late"):
        hero.on(event, lambda event=event: heard.append(event))
    hero.play("slow")
    run.until(lambda: hero.state == "idle")
    assert (heard, hero.socket("grip")[3].y) == (["late", "gasp"], 0)
    save(run, tmp_path, {"hero.glb": (ASSETS / "models/hero.glb").read_bytes()})
    run.owner.frame()
    assert hero.socket("grip")[3].y > 0.3


def test_the_box_faces_outwards():
    [box] = checkerboard_box().meshes[0].primitives
    assert np.allclose(vertex_normals(box.positions, box.indices.reshape(-1, 3)), box.normals)
    assert np.allclose(((box.positions - (0, 0.5, 0)) * box.normals).sum(axis=1), 0.5)


@pytest.mark.slow
def test_play_shows_magenta_where_check_and_view_fail(tmp_path, capsys):
    assets = shutil.copytree(ASSETS, tmp_path / "assets")
    (assets / "models/hero.glb").write_bytes(b"junk")
    shared = [
        "--headless",
        "--frames",
        "1",
        "--size",
        "320x180",
        "--quality",
        "low",
        "--screenshot",
        f"{tmp_path}/s.png",
    ]
    assert main(["play", "--scene", "boss", "--assets", str(assets), *shared]) == 0
    assert capsys.readouterr().err.count("hero.glb") == 1
    with Image.open(tmp_path / "s.png") as picture:
        red, green, blue = np.asarray(picture).astype(int).transpose(2, 0, 1)
    assert np.count_nonzero((red - green > 100) & (blue - green > 100)) > 50
    assert (
        main(["check", str(assets / "models/hero.glb")])
        == main(["view", str(assets / "models/hero.glb"), *shared])
        == 1
    )


@pytest.mark.parametrize("scene", ["title", "village", "field", "dungeon", "boss", "ending"])
@pytest.mark.slow
def test_ashvale_plays_with_no_texture_model_or_sound_at_all(play, tmp_path, caplog, scene):
    bare = shutil.ignore_patterns("*.png", "*.glb", "*.ogg", "*.wav")
    assets = shutil.copytree(ASSETS, tmp_path / "assets", ignore=bare)
    shutil.copy(ASSETS / "maps" / "dungeon.glb", assets / "maps")  # a map has no placeholder
    run = play(scene, assets=assets, placeholders=True)
    for _ in range(12):
        run.press("attack", "move_up", steps=30)
        run.owner.frame()
    assert len(caplog.messages) == len(set(caplog.messages)) > 10
    assert all("placeholder" in message for message in caplog.messages)
