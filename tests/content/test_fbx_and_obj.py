import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import ContentError, cResourceMgr
from engine.cli import main
from engine.content.assimp import worker
from engine.content.assimp.process import HAS_BONES
from engine.content.model_files import decode_model
from engine.content.search_path import SearchPath, Source
from engine.render.gpu.flatten import FlatModel
from engine.world.animation import Rig
from tests.content.gltf_files import TRIANGLE, png
from tests.outside import NEEDS_PYTHON_3_12
from tools.fuzz.fbx_files import FbxBuilder

MIRRORED = [[0, 0, 0], [-2, 0, 0], [0, 1, 0]]
RED, CLEAR = [[[255, 0, 0]]], [[[0, 0, 0], [255, 255, 255]]]
OBJ = "mtllib a.mtl\nv 0 0 0\nv 2 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl red paint\nf 1/1 2/2 3/3\n"

needs_bones = pytest.mark.skipif(not HAS_BONES, reason=NEEDS_PYTHON_3_12)
each_form = pytest.mark.parametrize("form", ["text", "binary"])


@pytest.fixture
def read(tmp_path):
    def read(name, content, **others):
        for each, data in {name: content, **others}.items():
            (path := tmp_path / each).parent.mkdir(exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        return decode_model(Source(tmp_path / name, SearchPath([tmp_path])))

    return read


def corners(model, pose=None):
    """As drawn, in the file's order of vertices."""
    return FlatModel(model, "", posable=False, pose=pose).attributes["POSITION"][[0, 2, 1]]


def test_an_obj_is_unmirrored_with_its_material(read, caplog):
    library = "newmtl red paint\nKd 0.5 0.5 0.5\nNs 250\nd 0.5\nKe 0 1 0\nPm 1\nmap_Kd -s 2 3 1 -clamp on my skin.png\n"
    model = read("a.obj", OBJ, **{"a.mtl": library, "my skin.png": png(RED)})
    [primitive], [material] = model.meshes[0].primitives, model.materials
    assert (corners(model).tolist(), primitive.normals.tolist()) == (MIRRORED, [[0, 0, 1]] * 3)
    assert primitive.uvs[0][[0, 2, 1]].tolist() == [[0, 1], [1, 1], [0, 0]]
    assert (material.name, material.base_color, material.alpha_mode) == ("red paint", (1, 1, 1, 0.5), "blend")
    assert (material.roughness, material.metallic, material.emissive) == (0.5, 1, (0, 1, 0))
    texture = material.base_color_texture
    assert (texture.transform, texture.address_u) == (((2, 0, 0), (0, 3, -2)), "clamp")
    assert (model.images[texture.image].pixels[0, 0].tolist(), caplog.messages) == ([255, 0, 0, 255], [])


def test_separate_maps_are_packed_and_a_normal_map_may_be_called_a_bump_map(read):
    library = "newmtl red paint\nKd 0 0 1\nmap_d cut.png\nmap_Pr grey.png\nmap_Pm cut.png\nmap_Bump -bm 2 n.png\n"
    files = {"a.mtl": library, "cut.png": png(CLEAR), "grey.png": png([[70]]), "n.png": png([[[128, 128, 255]]])}
    model = read("a.obj", OBJ, **files)
    [material] = model.materials
    assert (material.base_color, material.alpha_mode, material.normal_scale) == ((0, 0, 1, 1), "mask", 2)
    assert model.images[material.base_color_texture.image].pixels.tolist() == [[[255, 255, 255, 0], [255] * 4]]
    assert model.images[material.metallic_roughness_texture.image].pixels[0, :, 1:3].tolist() == [[70, 0], [70, 255]]
    assert model.meshes[0].primitives[0].tangents[:, :3].tolist() == [[-1, 0, 0]] * 3


def test_what_an_obj_lacks_or_cannot_keep_is_named(read, caplog):
    assert read("a.obj", f"# \xa9\n{OBJ}l 1 2\n".encode("cp1252")).triangle_count == 1
    assert (
        read("b.obj", OBJ, **{"b.mtl": "newmtl red paint\nKd 1 0 0\nmap_Kd gone.png"}).materials[0].base_color[1] == 0
    )
    assert [message.split(": ", 1)[1][:33] for message in caplog.messages] == [
        "its loose edges and points are le",
        "its material library 'a.mtl' is m",
        "the texture 'gone.png' is left ou",
    ]


def test_an_obj_reads_nothing_outside_the_asset_folders(tmp_path):
    (tmp_path / "private.mtl").write_text("newmtl red paint\nKd 1 0 0")
    (path := tmp_path / "assets/models/a.obj").parent.mkdir(parents=True)
    path.write_text(OBJ.replace("a.mtl", str(tmp_path / "private.mtl")))
    assert decode_model(Source(path, SearchPath([path.parents[1]]))).materials[0].base_color == (0.8, 0.8, 0.8, 1)


def prop(**settings):
    fbx = FbxBuilder(**settings)
    return fbx, fbx.node("crate", "Mesh")


@each_form
@pytest.mark.parametrize(
    ("settings", "triangle"),
    [
        ({"UnitScaleFactor": 1.0}, np.array(TRIANGLE) * 100),
        (
            {"UnitScaleFactor": 100.0, "UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1},
            np.array(TRIANGLE)[:, [0, 2, 1]],
        ),
    ],
    ids=["centimetres", "z up"],
)
def test_an_fbx_is_upright_and_in_metres(read, form, settings, triangle):
    fbx, node = prop(**settings)
    fbx.triangle(node, triangle)
    model = read("a.fbx", getattr(fbx, form)())
    assert_allclose(corners(model), MIRRORED, atol=1e-6)
    assert_allclose([node.scale for node in model.nodes], 1)


@each_form
def test_a_texture_is_embedded_or_found_far_from_the_artists_drive(read, form):
    for content, files in (png(RED), {}), (b"", {"Textures/SKIN.png": png(RED)}):
        fbx, node = prop()
        fbx.triangle(node, TRIANGLE)
        fbx.texture(node, "D:\\Art\\skin.psd", content)
        model = read("a.fbx", getattr(fbx, form)(), **files)
        assert model.images[model.materials[0].base_color_texture.image].pixels[0, 0, 0] == 255


def arm(*, with_mesh=True):
    """In centimetres. The elbow is 1 m up, has a pre-rotation as Maya's and Mixamo's joints do, and bends in a clip."""
    fbx = FbxBuilder(UnitScaleFactor=1.0)
    elbow = fbx.node(
        "elbow",
        "LimbNode",
        fbx.node("hips", "LimbNode"),
        Translation=(0, 100, 0),
        PreRotation=(0, 0, 90),
        Rotation=(0, 0, -90),
    )
    if with_mesh:
        fbx.bind(
            fbx.triangle(fbx.node("skin", "Mesh"), [(0, 0, 0), (200, 100, 0), (0, 100, 0)]), elbow, (0, 100, 0), [1, 2]
        )
    fbx.clip("mixamo.com", elbow, "Rotation", "Z", {8: -90, 9: 0})
    return fbx


@needs_bones
@each_form
def test_a_skin_follows_its_clip(read, form):
    model = read("wave.fbx", getattr(arm(), form)())
    assert ([node.name for node in model.nodes], model.clip_names) == (["hips", "elbow", "skin"], ("wave",))
    assert model.clips[0].duration == pytest.approx(1)
    assert_allclose(corners(model), [(0, 0, 0), (-2, 1, 0), (0, 1, 0)], atol=1e-5)
    assert_allclose(corners(model, Rig.of(model).sample("wave", 1)), [(0, 0, 0), (0, 3, 0), (0, 1, 0)], atol=1e-5)


@needs_bones
@each_form
def test_a_file_may_hold_only_a_clip(read, form):
    model = read("wave.fbx", getattr(arm(with_mesh=False), form)())
    assert ([node.name for node in model.nodes], model.clip_names, model.meshes) == (["hips", "elbow"], ("wave",), ())


@each_form
def test_a_skin_is_never_dropped_where_the_library_has_none(read, form, monkeypatch):
    monkeypatch.setattr("engine.content.assimp.fbx.HAS_BONES", False)
    with pytest.raises(ContentError, match=r"has a skeleton.*use Python 3\.12 or later, or export the model as \.glb"):
        read("a.fbx", getattr(arm(), form)())


@each_form
def test_a_cut_fbx_is_refused(read, form):
    fbx, node = prop()
    fbx.triangle(node, TRIANGLE)
    data = getattr(fbx, form)()
    for length in 0, 10, 30, len(data) // 2, len(data) - 20:
        with pytest.raises(ContentError, match=r"a\.fbx: "):
            read("a.fbx", data[:length])


@each_form
def test_a_claimed_size_is_checked_before_the_importer_runs(read, form, monkeypatch):
    monkeypatch.setattr("subprocess.run", None)
    fbx, node = prop()
    fbx.triangle(node, TRIANGLE)
    data = getattr(fbx, form)().replace(b"*9 ", b"*999999999 ").replace(b"d\x09\0\0\0", b"d\0\0\0\x40")
    with pytest.raises(ContentError, match="over the limit"):
        read("a.fbx", data)


def test_a_crash_of_the_importer_is_an_error_of_ours(read, tmp_path, monkeypatch):
    (tmp_path / "crash.py").write_text("import os\nos._exit(139)")
    monkeypatch.setattr(worker, "__file__", str(tmp_path / "crash.py"))
    with pytest.raises(ContentError, match=r"cannot be read as OBJ \(the importer crashed"):
        read("a.obj", OBJ)


def test_a_game_and_the_commands_take_an_obj_and_follow_its_library(tmp_path, capsys):
    (tmp_path / "a.obj").write_text(OBJ)
    (library := tmp_path / "a.mtl").write_text("newmtl red paint\nKd 1 0 0")
    with cResourceMgr.instance(headless=True, driver="null", assets=tmp_path) as owner:
        model = owner.data.model("a.obj")
        library.write_text("newmtl red paint\nKd 0 1 0")
        owner.data.reload_files([library])
        assert model.value.materials[0].base_color == (0, 1, 0, 1)
    assert (
        main(["check", str(tmp_path)]) == main(["view", str(tmp_path / "a.obj"), "--headless", "--driver", "null"]) == 0
    )
    assert "a.obj: ok, a model of 1 triangle" in capsys.readouterr().out


def test_a_decoder_that_a_packed_game_lacks_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    (tmp_path / "a.ktx2").write_bytes(b"\xabKTX 20\xbb\r\n\x1a\n")
    owner = cResourceMgr.instance(headless=True, driver="null", assets=tmp_path)
    with owner, pytest.raises(ContentError, match="needs opengl_basisu, which is not"):
        owner.data.image("a.ktx2")
