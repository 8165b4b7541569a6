import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyglm import glm

from engine.base.errors import ContentError
from engine.content.gltf import read_model
from engine.content.search_path import Source
from tests.content.gltf_files import FACING, TRIANGLE, GltfFile, png

MIRRORED = [[0, 0, 0], [-2, 0, 0], [0, 1, 0]]
MIRROR = np.diag([-1.0, 1, 1, 1])


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def matrix_of(node):
    x, y, z, w = node.rotation
    return np.array(glm.translate(node.translation) * glm.mat4_cast(glm.quat(w, x, y, z)) * glm.scale(node.scale))


def face_normals(primitive):
    """In a left-handed space, this points at whoever sees the triangle clockwise."""
    a, b, c = primitive.positions[primitive.indices.reshape(-1, 3)].transpose(1, 0, 2)
    return np.sign(np.cross(b - a, c - a)).tolist()


def test_x_is_negated_and_the_front_face_stays_in_front(file):
    file.mesh(NORMAL=[[0.6, 0, 0.8]] * 3)
    primitive = file.primitive()
    assert primitive.positions.tolist() == MIRRORED
    assert_allclose(primitive.normals, [[-0.6, 0, 0.8]] * 3)
    assert face_normals(primitive) == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        (None, None),
        ("my%20mesh.bin", "my mesh.bin"),
        ("my mesh.bin", "my mesh.bin"),
        ("%EB%8A%91%EB%8C%80.bin", "늑대.bin"),
        ("größe.bin", "gro\u0308ße.bin"),
        ("100%25.bin", "100%25.bin"),
        (".\\a+b.bin", "a+b.bin"),
    ],
)
def test_buffers_are_found_however_they_are_named(file, uri, name):
    file.mesh(NORMAL=FACING)
    if name:
        (file.folder / name).write_bytes(file.binary)
    assert file.read("model.gltf", uri).meshes[0].primitives[0].positions.tolist() == MIRRORED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_an_editor_saved(file, encoding):
    file.mesh(node={"name": "늑대", "extras": {"bound": math.inf}})
    file.json["nodes"][0]["mesh"] = 0.0
    file.json["accessors"][0]["componentType"] = 5126.0
    path = file.write("model.gltf")
    path.write_text(path.read_text("utf-8"), encoding)
    [node] = read_model(Source(path)).nodes
    assert (node.name, node.mesh) == ("늑대", 0)


def test_interleaved_accessors_whose_last_element_is_not_padded(file):
    rows = np.hstack([TRIANGLE, FACING, [[9], [9], [9]]]).astype("f4")
    view = file.view(rows.tobytes()[:-4], byteStride=28)
    shared = {"bufferView": view, "componentType": 5126, "count": 3, "type": "VEC3"}
    file.mesh(POSITION=file.add("accessors", **shared), NORMAL=file.add("accessors", byteOffset=12, **shared))
    primitive = file.primitive()
    assert (primitive.positions.tolist(), primitive.normals.tolist()) == (MIRRORED, FACING)


def test_padded_byte_colours_gain_an_alpha(file):
    view = file.view(bytes([255, 0, 51, 7] * 3), byteStride=4)
    file.mesh(COLOR_0=file.add("accessors", bufferView=view, componentType=5121, count=3, type="VEC3", normalized=True))
    assert_allclose(file.primitive().colors, [[1, 0, 0.2, 1]] * 3)


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "expected"),
    [
        ("u1", True, [255, 51], [1, 0.2]),
        ("u2", True, [65535, 13107], [1, 0.2]),
        ("i1", True, [-128, 127], [-1, 1]),
        ("i2", True, [-32767, 32767], [-1, 1]),
        ("i2", False, [-3, 7], [-3, 7]),
    ],
)
def test_integer_attributes(file, dtype, normalized, stored, expected):
    file.mesh(TEXCOORD_0=file.accessor([stored] * 3, dtype, normalized=normalized))
    assert_allclose(file.primitive().uvs[0], [expected] * 3)


@pytest.mark.parametrize(("has_base", "second"), [(True, [-2, 0, 0]), (False, [0, 0, 0])])
def test_sparse_accessors(file, has_base, second):
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(bytes([9, 2])), "byteOffset": 1, "componentType": 5121},
        "values": {"bufferView": file.view(np.array([1, 5, 6], "f4").tobytes())},
    }
    positions = file.accessor(TRIANGLE, sparse=sparse)
    if not has_base:
        del file.json["accessors"][positions]["bufferView"]
    file.mesh(POSITION=positions, NORMAL=FACING)
    assert file.primitive().positions.tolist() == [[0, 0, 0], second, [-1, 5, 6]]


@pytest.mark.parametrize(
    ("mode", "topology", "indices"),
    [
        (0, "points", [0, 1, 2, 3]),
        (1, "lines", [0, 1, 2, 3]),
        (2, "lines", [0, 1, 1, 2, 2, 3, 3, 0]),
        (3, "lines", [0, 1, 1, 2, 2, 3]),
        (4, "triangles", [0, 2, 1]),
        (5, "triangles", [0, 2, 1, 1, 2, 3]),
        (6, "triangles", [0, 2, 1, 0, 3, 2]),
    ],
)
def test_every_topology_becomes_a_list(file, mode, topology, indices):
    file.mesh({"mode": mode}, POSITION=[*TRIANGLE, [2, 1, 0]], NORMAL=[[0, 0, 1]] * 4)
    primitive = file.primitive()
    assert (primitive.topology, primitive.indices.tolist()) == (topology, indices)


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
def test_missing_normals_are_flat(file, dtype):
    indices = file.accessor([0, 1, 2, 0, 2, 3], dtype)
    file.mesh({"indices": indices}, POSITION=[*TRIANGLE, [0, 0, 1]], TEXCOORD_0=[[n, 0] for n in range(4)])
    primitive = file.primitive()
    assert primitive.normals[primitive.indices].tolist() == [[0, 0, 1]] * 3 + [[-1, 0, 0]] * 3
    assert face_normals(primitive) == [[0, 0, 1], [-1, 0, 0]]
    assert primitive.uvs[0][primitive.indices, 0].tolist() == [0, 2, 1, 0, 3, 2]


def test_broken_normals_are_mended(file):
    file.mesh(NORMAL=[[0, 0, 0], [math.nan] * 3, [0, 5, 0]])
    assert file.primitive().normals.tolist() == [[0, 0, 1], [0, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize("u_direction", [1, -1])
def test_the_bitangent_points_up_the_image(file, stored, u_direction):
    material = file.add("materials", normalTexture={"index": file.texture()})
    tangents = {"TANGENT": [[u_direction, 0, 0, u_direction]] * 3} if stored else {}
    file.mesh({"material": material}, NORMAL=FACING, TEXCOORD_0=[[0, 1], [u_direction, 1], [0, 0]], **tangents)
    primitive = file.primitive()
    tangent, sign = primitive.tangents[:, :3], primitive.tangents[:, 3:]
    assert tangent.tolist() == [[-u_direction, 0, 0]] * 3
    assert (np.cross(primitive.normals, tangent) * sign).tolist() == [[0, 1, 0]] * 3


def test_a_normal_map_with_no_uvs_still_gets_unit_tangents(file):
    file.mesh({"material": file.add("materials", normalTexture={"index": file.texture(), "texCoord": 1})})
    primitive = file.primitive()
    assert len(primitive.uvs) == 2
    assert np.abs(primitive.tangents).tolist() == [[1, 0, 0, 1]] * 3


@pytest.mark.parametrize("as_matrix", [True, False])
@pytest.mark.parametrize("scale", [(1, 2, 3), (1, -2, 3), (-1, -1, -1), (1, 0, 2)])
def test_node_transforms_are_mirrored_whole(file, scale, as_matrix):
    turn = glm.angleAxis(2.5, glm.normalize(glm.vec3(1, 2, 3)))
    matrix = np.array(glm.translate((4, 5, 6)) * glm.mat4_cast(turn) * glm.scale(scale))
    parts = {"translation": [4, 5, 6], "rotation": [turn.x, turn.y, turn.z, turn.w], "scale": scale}
    file.add("nodes", **{"matrix": matrix.T.ravel().tolist()} if as_matrix else parts)
    assert_allclose(matrix_of(file.read().nodes[0]), MIRROR @ matrix @ MIRROR, atol=1e-5)


def test_a_shear_is_kept_by_a_second_node(file):
    matrix = np.array([[1, 1, 0, 4], [0, -2, 0, 5], [0, 0, 1, 6], [0, 0, 0, 1]])
    child = file.mesh(node={"name": "sheared", "matrix": matrix.T.ravel().tolist()})
    file.add("scenes", nodes=[file.add("nodes", children=[child])])
    _, outer, inner = file.read().nodes
    assert (outer.parent, inner.parent, inner.name, inner.mesh) == (0, 1, "sheared", 0)
    assert_allclose(matrix_of(outer) @ matrix_of(inner), MIRROR @ matrix @ MIRROR, atol=1e-5)


def test_only_the_default_scene_is_shown(file):
    for name in "ab":
        file.add("scenes", nodes=[file.mesh(node={"name": name})])
    file.json["scene"] = 1
    model = file.read()
    assert [(node.name, node.mesh) for node in model.nodes] == [("a", None), ("b", 1)]
    assert model.triangle_count == 1


def test_meshes_with_no_nodes_are_shown(file):
    file.mesh()
    del file.json["nodes"]
    assert file.read().triangle_count == 1


def test_skins_and_clips_follow_their_nodes_when_parents_move_first(file):
    sword = file.mesh(node={"name": "sword"})
    hand = file.add("nodes", name="hand", children=[sword])
    hips, tail = file.add("nodes", name="hips", children=[hand]), file.add("nodes", name="tail")
    bind = np.array(glm.translate((1, 2, 3)))
    file.add("skins", joints=[hand, hips], inverseBindMatrices=file.accessor([bind.T.ravel()] * 2))
    file.add("skins", joints=[tail, hips])
    joints = file.accessor([[1, 0, 200, 0]] * 3, "u1")
    file.mesh(node={"name": "body", "skin": 1}, JOINTS_0=joints, WEIGHTS_0=[[3, 1, 0, 0]] * 3)
    file.clip(sword, "translation", [0, 1.5], [[1, 2, 3], [4, 5, 6]])
    model = file.read()
    names = [node.name for node in model.nodes]
    assert names == ["hips", "hand", "sword", "tail", "body"]
    assert [node.parent for node in model.nodes] == [-1, 0, 1, -1, -1]
    assert [[names[joint] for joint in skin.joints] for skin in model.skins] == [["hand", "hips"], ["tail", "hips"]]
    assert model.skins[0].inverse_binds[0][:, 3].tolist() == [-1, 2, 3, 1]
    assert model.skins[1].inverse_binds.tolist() == [np.eye(4).tolist()] * 2
    assert model.joint_count == 3
    body = model.meshes[1].primitives[0]
    assert (body.joints[0].tolist(), body.weights[0].tolist()) == ([1, 0, 0, 0], [0.75, 0.25, 0, 0])
    [channel] = model.clips[0].channels
    assert (names[channel.node], channel.values.tolist()) == ("sword", [[-1, 2, 3], [-4, 5, 6]])
    assert model.clips[0].duration == 1.5


def test_the_four_strongest_of_eight_joints_are_kept(file):
    file.mesh(
        JOINTS_0=file.accessor([[0, 1, 2, 3]] * 3, "u2"),
        JOINTS_1=file.accessor([[4, 5, 6, 7]] * 3, "u2"),
        WEIGHTS_0=[[0.01, 0.3, 0.02, 0.1]] * 3,
        WEIGHTS_1=[[0.03, 0.25, 0.15, 0]] * 3,
    )
    primitive = file.primitive()
    assert primitive.joints[0].tolist() == [1, 5, 6, 3]
    assert_allclose(primitive.weights[0], np.array([0.3, 0.25, 0.15, 0.1]) / 0.8, rtol=1e-6)


def test_morph_targets_and_their_clip(file):
    targets = [{"POSITION": file.accessor([[1, 0, 0]] * 3)}, {"NORMAL": file.accessor([[1, 0, 0]] * 3)}]
    node = file.mesh({"targets": targets}, NORMAL=FACING)
    file.json["meshes"][0]["weights"] = [0.25, 0.5]
    file.clip(node, "weights", [0, 1], [0, 1, 2, 3], "STEP")
    model = file.read()
    first, second = model.meshes[0].primitives[0].targets
    assert (first.positions[0].tolist(), first.normals) == ([-1, 0, 0], None)
    assert (second.positions[0].tolist(), second.normals[0].tolist()) == ([0, 0, 0], [-1, 0, 0])
    assert model.nodes[0].weights == (0.25, 0.5)
    [channel] = model.clips[0].channels
    assert (channel.interpolation, channel.values.tolist()) == ("step", [[0, 1], [2, 3]])


def test_cubic_keys_keep_their_tangents(file):
    file.clip(file.add("nodes"), "rotation", [0], [[1, 2, 3, 4], [0, 1, 0, 0], [5, 6, 7, 8]], "CUBICSPLINE")
    [channel] = file.read().clips[0].channels
    assert channel.values.tolist() == [[[1, -2, -3, 4], [0, -1, 0, 0], [5, -6, -7, 8]]]


def test_equal_times_are_parted_and_clip_names_are_unique(file):
    node = file.add("nodes")
    for name in ("run", "run", ""):
        file.clip(node, "scale", [0, 0, 100, 100], [[1, 1, 1]] * 4, name=name)
    model = file.read()
    assert model.clip_names == ("run", "run.1", "clip2")
    times = model.clips[0].channels[0].times
    assert (np.diff(times) > 0).all()
    assert_allclose(times, [0, 0, 100, 100], atol=1e-4)


def test_materials_and_their_extensions(file):
    texture = file.texture([[(1, 2, 3)]], sampler=file.add("samplers", magFilter=9728, minFilter=9729, wrapS=33648))
    turned = {"KHR_texture_transform": {"offset": [5, 6], "rotation": math.pi / 2, "scale": [2, 3], "texCoord": 1}}
    file.add(
        "materials",
        pbrMetallicRoughness={"baseColorTexture": {"index": texture, "extensions": turned}, "roughnessFactor": 0.5},
        emissiveFactor=[1, 0.5, 0],
        emissiveTexture={"index": texture},
        alphaMode="MASK",
        doubleSided=True,
        extensions={"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    )
    file.mesh()
    model = file.read()
    material, default = model.materials
    assert (material.metallic, material.roughness, material.emissive) == (1, 0.5, (4, 2, 0))
    assert (material.alpha_mode, material.double_sided, material.unlit, default.unlit) == ("mask", True, True, False)
    use = material.base_color_texture
    assert (use.uv_set, use.address_u, use.address_v, use.smooth, use.mipmaps) == (1, "mirror", "wrap", False, False)
    assert_allclose(use.transform, [[0, 3, 5], [-2, 0, 6]], atol=1e-9)
    assert [image.pixels.tolist() for image in model.images] == [[[[1, 2, 3, 255]]]]
    assert model.meshes[0].primitives[0].material == 1


def test_an_image_beside_the_model_is_recorded(file):
    (file.folder / "skin.png").write_bytes(png([[(9, 9, 9)]]))
    file.add("materials", emissiveTexture={"index": file.add("textures", source=file.add("images", uri="skin.png"))})
    source = Source(file.write())
    assert read_model(source).images[0].pixels[0, 0, 0] == 9
    assert {path.name for path in source.files} == {"model.glb", "skin.png"}


def test_a_ktx_1_texture_is_left_out_with_a_warning(file, caplog):
    texture = file.add("textures", source=file.add("images", bufferView=file.view(b"\xabKTX 11\xbb")))
    file.add("materials", normalTexture={"index": texture})
    assert file.read().materials[0].normal_texture is None
    assert "images[0]: a KTX 1 image" in caplog.text


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("extensionsRequired", ["KHR_materials_unlit", "KHR_draco"], "the engine lacks KHR_draco; export"),
        ("asset.version", "1.0", "this is glTF 1.0"),
        ("nodes.0.mesh", 3, "nodes[0].mesh: refers to number 3, but there are only 1"),
        ("nodes.0.mesh", -1, "nodes[0].mesh: expected int >= 0"),
        ("nodes.0.scale", [1, math.nan, 1], "nodes[0].scale[1]: expected a finite number"),
        ("nodes.0.children", [0], "nodes[0]: its chain of parents is a loop"),
        ("nodes", [{"children": [2]}, {"children": [2]}, {}], "nodes[2]: has two parents"),
        ("accessors.0.count", 4, "accessors[0]: ends at byte 48, but its buffer view has only 36"),
        ("accessors.0.count", 10**9, "over the limit of 536,870,912"),
        ("accessors.0.type", "VEC2", "POSITION: accessor 0 is VEC2, where VEC3 is needed"),
        ("accessors.1.count", 2, "NORMAL: has 2 elements for 3 vertices"),
        ("bufferViews.0.byteLength", 999, "bufferViews[0]: ends at byte 999"),
        ("bufferViews.0.byteStride", 4, "take 12 bytes, but their stride is 4"),
        ("meshes.0.primitives.0.material", 0, "material: refers to number 0, but there are only 0"),
    ],
)
def test_a_bad_model_names_the_place(file, place, value, message):
    file.mesh(NORMAL=FACING)
    *steps, last = [int(step) if step.isdigit() else step for step in place.split(".")]
    holder = file.json
    for step in steps:
        holder = holder[step]
    holder[last] = value
    with pytest.raises(ContentError, match=r"model\.glb: ") as caught:
        file.read()
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f: f.mesh({"indices": f.accessor([0, 1, 3], "u1")}), "names vertex 3, but there are only 3"),
        (lambda f: f.mesh(POSITION=[[math.nan, 0, 0]] * 3), "holds NaN"),
        (lambda f: f.clip(f.add("nodes"), "scale", [1, 0], [[1, 1, 1]] * 2), "times run backwards"),
        (lambda f: f.clip(f.add("nodes"), "scale", [0, 1], [[1, 1, 1]]), "has 3 numbers, but 2 keys need 6"),
        (
            lambda f: f.mesh(
                node={"skin": f.add("skins", joints=[0])},
                JOINTS_0=f.accessor([[1, 0, 0, 0]] * 3, "u1"),
                WEIGHTS_0=[[1, 0, 0, 0]] * 3,
            ),
            "names joint 1, but its skin has only 1",
        ),
    ],
)
def test_bad_data_is_refused(file, build, message):
    build(file)
    with pytest.raises(ContentError, match=message):
        file.read()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b'// by a script\n{"asset": {"version": "2.0"}}', "line 1, column 1: JSON allows no comments"),
        (b"Kaydara FBX Binary", "is not glTF"),
        (b'{"asset":\n{"version": "2.0",}}', "line 2, column"),
        (b'{"a":' + b"[" * 100_000, "levels of nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_explained(tmp_path, data, message):
    (tmp_path / "a.glb").write_bytes(data)
    with pytest.raises(ContentError, match=message):
        read_model(Source(tmp_path / "a.glb"))


def test_null_is_the_same_as_absent(file):
    file.mesh({"material": file.add("materials", name=None, alphaCutoff=None, extensions=None)})
    [material] = file.read().materials
    assert (material.name, material.alpha_cutoff) == ("", 0.5)


def test_a_file_cut_anywhere_is_refused(file):
    file.mesh()
    path = file.write()
    whole = path.read_bytes()
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        with pytest.raises(ContentError):
            read_model(Source(path))


def test_no_wrong_number_causes_anything_but_our_error(file):
    material = file.add("materials", normalTexture={"index": file.texture()})
    primitive = {"material": material, "indices": file.accessor([0, 1, 2], "u1"), "mode": 5}
    primitive["targets"] = [{"POSITION": file.accessor(FACING)}]
    skinned = {"JOINTS_0": file.accessor([[0] * 4] * 3, "u1"), "WEIGHTS_0": [[1, 0, 0, 0]] * 3}
    node = file.mesh(primitive, {"skin": file.add("skins", joints=[0])}, **skinned)
    file.clip(node, "weights", [0, 1], [0, 1])
    file.add("scenes", nodes=[node])
    path = file.write("model.gltf")
    words = json.dumps(json.loads(path.read_text()), indent=0).replace(",\n", " ,\n").split()
    outcomes = set()
    for i in (i for i, word in enumerate(words) if word.isdigit()):
        for wrong in ("0", "2", "1e30", "null"):
            path.write_text(" ".join([*words[:i], wrong, *words[i + 1 :]]))
            try:
                outcomes.add(type(read_model(Source(path))).__name__)
            except ContentError:
                outcomes.add("refused")
    assert outcomes == {"Model", "refused"}


def test_glass_lacquer_and_cloth(file):
    extensions = {
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_specular": {"specularFactor": 0.5},
        "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": {"index": file.texture()}},
        "KHR_materials_volume": {
            "thicknessFactor": 2,
            "attenuationDistance": 0.5,
            "attenuationColor": [1, 1 / math.e, 1],
        },
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.1},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 0], "sheenRoughnessFactor": 0.4},
    }
    file.add("materials", extensions=extensions)
    file.mesh()
    model = file.read()
    extras, default = (material.extras for material in model.materials)
    assert (extras.ior, extras.specular, extras.transmission, extras.thickness, default) == (1.33, 0.5, 1, 2, None)
    assert (extras.clearcoat, extras.clearcoat_roughness, extras.sheen_color, extras.sheen_roughness) == (
        0.7,
        0.1,
        (1, 0, 0),
        0.4,
    )
    assert_allclose(extras.absorption, (0, 2, 0))
    assert model.images[extras.transmission_texture.image].pixels.tolist() == [[[255, 0, 0, 255]]]
