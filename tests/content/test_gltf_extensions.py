import math
from pathlib import Path

import DracoPy
import meshopt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyglm import glm

from engine import ContentError, cResourceMgr
from engine.content.image_files import decode_image
from engine.content.model import ModelCamera, ModelLight
from engine.render.gpu.flatten import FlatModel
from engine.world.animation import Rig
from tests.content.gltf_files import FACING, TRIANGLE, GltfFile, png

KTX2 = Path(__file__).parents[2] / "tools/fuzz/samples/image"
QUAD = np.array([[0, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0]], np.float32)
QUAD_FACES = np.array([[0, 1, 2], [2, 1, 3]], np.uint32)
QUAD_UVS = np.array([[0, 1], [1, 1], [0, 0], [1, 0]], np.float32)


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def triangles(model):
    """Each as its corners' positions and UVs, from its least corner on."""
    flat = FlatModel(model, "", posable=False)
    rows = np.hstack([flat.attributes["POSITION"], flat.attributes["TEXCOORD"][:, :2]]).round(2) + 0
    listed = rows[flat.indices].reshape(-1, 3, 5).tolist()
    return sorted(min(corners[n:] + corners[:n] for n in range(3)) for corners in listed)


@pytest.fixture
def plain(tmp_path):
    file = GltfFile(tmp_path)
    file.mesh({"indices": file.accessor(QUAD_FACES.ravel(), "u2")}, POSITION=QUAD, TEXCOORD_0=QUAD_UVS)
    return triangles(file.read())


def add_draco(file, change=lambda data: data, **options):
    data = DracoPy.encode(QUAD, QUAD_FACES, tex_coord=QUAD_UVS.astype(float), **options)
    ids = {kind: DracoPy.decode(data).get_attribute_by_type(kind)["unique_id"] for kind in (0, 3)}
    packed = {"bufferView": file.view(change(data)), "attributes": {"POSITION": ids[0], "TEXCOORD_0": ids[3]}}
    positions, uvs = (file.add("accessors", componentType=5126, count=4, type=kind) for kind in ("VEC3", "VEC2"))
    indices = file.add("accessors", componentType=5123, count=6, type="SCALAR")
    primitive = {"indices": indices, "extensions": {"KHR_draco_mesh_compression": packed}}
    file.mesh(primitive, POSITION=positions, TEXCOORD_0=uvs)


@pytest.mark.parametrize("options", [{"compression_level": 7}, {"preserve_order": True}, {"create_metadata": True}])
def test_draco(file, plain, options):
    add_draco(file, **options)
    assert triangles(file.read()) == plain


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-9], "Draco data is damaged"),
        (lambda data: data[:12] + b"\xff\xff\xff\x7f" + data[13:], "limit"),
    ],
)
def test_bad_draco_data(file, change, message):
    add_draco(file, change, compression_level=7)
    with pytest.raises(ContentError, match=message):
        file.read()


def add_meshopt(file, name, cut=0, count=4):
    def packed(array, mode, **accessor):
        data = meshopt.encode_gltf_buffer(array, mode)
        file.view(data[: len(data) - cut])
        view = file.json["bufferViews"][-1]
        described = {"mode": mode, "count": len(array) * count // 4, "byteStride": array[0].nbytes}
        fallback = file.add("bufferViews", buffer=1, byteLength=array.nbytes, extensions={name: view | described})
        return file.add("accessors", bufferView=fallback, count=len(array), **accessor)

    indices = packed(QUAD_FACES.ravel(), "TRIANGLES", componentType=5125, type="SCALAR")
    uvs = packed((QUAD_UVS * 65535).astype("u2"), "ATTRIBUTES", componentType=5123, type="VEC2", normalized=True)
    file.mesh(
        {"indices": indices}, POSITION=packed(QUAD, "ATTRIBUTES", componentType=5126, type="VEC3"), TEXCOORD_0=uvs
    )
    file.json["extensionsRequired"] = [name]


@pytest.mark.parametrize("name", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt(file, plain, name):
    add_meshopt(file, name)
    assert triangles(file.read()) == plain


@pytest.mark.parametrize(("damage", "message"), [({"cut": 9}, "meshopt data is damaged"), ({"count": 10**9}, "limit")])
def test_bad_meshopt_data(file, damage, message):
    add_meshopt(file, "EXT_meshopt_compression", **damage)
    with pytest.raises(ContentError, match=message):
        file.read()


@pytest.mark.parametrize("codec", ["etc1s", "uastc"])
def test_ktx2(file, codec):
    data = (KTX2 / f"{codec}.ktx2").read_bytes()
    source = {"KHR_texture_basisu": {"source": file.add("images", bufferView=file.view(data))}}
    file.add("materials", emissiveTexture={"index": file.add("textures", extensions=source)})
    [image] = file.read().images
    assert (image.size, image.mip_count, image.pixels[-1, -1, 3]) == ((16, 8), 5, 0)
    assert_allclose(image.pixels[[0, -1], 0], [(255, 0, 0, 255), (0, 0, 255, 255)], atol=12)
    for damaged in data[:40], data[:-1], data[:20] + b"\xff\xff" + data[22:]:
        with pytest.raises(ContentError, match=r"cut short or damaged|over the limit"):
            decode_image(damaged, "a.ktx2")


def test_instances_are_placed_inside_their_node(file):
    turned = [[0, 0, 0, 1], [0, math.sqrt(0.5), 0, math.sqrt(0.5)]]
    attributes = {"TRANSLATION": file.accessor([[1, 0, 0], [0, 0, 5]]), "ROTATION": file.accessor(turned)}
    file.mesh(node={"translation": [0, 3, 0], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
    drawn = FlatModel(file.read(), "", posable=False).attributes["POSITION"]
    assert_allclose(drawn, [(-1, 3, 0), (-1, 4, 0), (-3, 3, 0), (0, 3, 5), (0, 4, 5), (0, 3, 3)], atol=1e-6)


def specular_glossiness(file, **fields):
    file.add("materials", extensions={"KHR_materials_pbrSpecularGlossiness": fields})


def test_specular_glossiness_factors(file):
    specular_glossiness(file, diffuseFactor=[0, 0, 0, 1], specularFactor=[1, 0.8, 0.3], glossinessFactor=0.75)
    specular_glossiness(file, diffuseFactor=[0.5, 0.2, 0.1, 0.5], specularFactor=[0.04] * 3, glossinessFactor=0)
    found = [(*each.base_color, each.metallic, each.roughness) for each in file.read().materials]
    assert_allclose(found, [(1, 0.8, 0.3, 1, 1, 0.25), (0.5, 0.2, 0.1, 0.5, 0, 1)], atol=1e-3)


def test_specular_glossiness_textures(file):
    gold, plastic = (255, 200, 90), (40, 90, 160)
    diffuse, specular = file.texture([[(0, 0, 0), plastic]]), file.texture([[(*gold, 255), (56, 56, 56, 55)]])
    specular_glossiness(file, diffuseTexture={"index": diffuse}, specularGlossinessTexture={"index": specular})
    model = file.read()
    [material] = model.materials
    assert_allclose(model.images[material.base_color_texture.image].pixels[0, :, :3], [gold, plastic], atol=1)
    assert_allclose(
        model.images[material.metallic_roughness_texture.image].pixels[0, :, 1:3], [(0, 255), (200, 0)], atol=1
    )


def test_variants(file):
    plain, bumpy = file.add("materials"), file.add("materials", normalTexture={"index": file.texture(), "texCoord": 1})
    file.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "new"}, {"name": "worn"}]}}
    mappings = {"KHR_materials_variants": {"mappings": [{"material": bumpy, "variants": [1]}]}}
    file.mesh({"material": plain, "extensions": mappings})
    file.write()
    with cResourceMgr.instance(headless=True, driver="null", assets=file.folder) as owner:
        models = [owner.data.model("model.glb", variant=variant).value for variant in (None, "new", "worn")]
        with pytest.raises(ContentError, match="no variant 'warn'; did you mean 'worn'"):
            owner.data.model("model.glb", variant="warn")
    primitives = [model.meshes[0].primitives[0] for model in models]
    assert (models[0].variants, [each.material for each in primitives]) == (("new", "worn"), [plain, plain, bumpy])
    assert (len(primitives[2].uvs), primitives[2].tangents.shape) == (2, (3, 4))


def test_an_optional_extension_that_is_ignored_is_named(file, caplog):
    file.json["extensionsUsed"] = ["KHR_xmp_json_ld", "KHR_materials_unlit", "ACME_fur"]
    file.read()
    assert "the engine ignores ACME_fur, so" in caplog.text


def test_a_hidden_node_hides_its_children(file):
    file.add("nodes", children=[file.mesh()], extensions={"KHR_node_visibility": {"visible": False}})
    file.mesh()
    assert file.read().triangle_count == 1


def test_lights_cameras_and_custom_properties(file):
    spot = {"type": "spot", "intensity": 9, "spot": {"outerConeAngle": 0.5}}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [spot]}}
    camera = file.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 1})
    file.mesh(node={"camera": camera, "extras": {"hp": 2}, "extensions": {"KHR_lights_punctual": {"light": 0}}})
    file.json["meshes"][0]["extras"] = {"hp": 1, "body": "none"}
    file.add("scenes", nodes=[0], extras={"gravity": 3})
    model = file.read()
    [node] = model.nodes
    assert (node.light, node.camera) == (ModelLight("spot", (1, 1, 1), 9, None, 0, 1), ModelCamera(0.5, None, 1, None))
    assert (node.extras, model.extras) == ({"hp": 2, "body": "none"}, {"gravity": 3})


@pytest.mark.parametrize(
    ("uri", "place"),
    [
        ("TEXTURES/Skin.PNG", "textures/skin.png"),
        ("C:\\Users\\kay\\Skin.png", "skin.png"),
        ("file:///Users/kay/my%20skin.png", "Textures/my skin.png"),
        ("../../art/skin.png", "skin.png"),
    ],
)
def test_a_texture_that_has_moved_is_found(file, uri, place):
    (path := file.folder / place).parent.mkdir(exist_ok=True)
    path.write_bytes(png([[9]]))
    file.add("materials", emissiveTexture={"index": file.add("textures", source=file.add("images", uri=uri))})
    assert file.read().images[0].pixels[0, 0, 0] == 9


def test_a_clip_starts_at_its_first_key(file):
    file.clip(file.add("nodes"), "translation", [8, 9], TRIANGLE[:2])
    [clip] = file.read().clips
    assert (clip.duration, clip.channels[0].times.tolist()) == (1, [0, 1])


def bumpy(file, positions, uvs, indices, **texture):
    material = file.add("materials", normalTexture={"index": file.texture(), **texture})
    primitive = {"material": material, "indices": file.accessor(indices, "u2")}
    file.mesh(primitive, POSITION=positions, NORMAL=FACING[:1] * len(positions), TEXCOORD_0=uvs)
    made = file.primitive()
    return made.tangents[made.indices]


def test_tangents_are_split_along_a_mirror_seam(file):
    tangents = bumpy(file, [*TRIANGLE, [-2, 0, 0]], [[0, 1], [1, 1], [0, 0], [1, 1]], [0, 1, 2, 0, 2, 3])
    assert tangents.tolist() == [[-1, 0, 0, -1]] * 3 + [[1, 0, 0, 1]] * 3


def test_tangents_are_weighted_by_angle_across_duplicated_vertices(file):
    positions = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 1, 0], [-1, 1, 0]]
    uvs = [[0, 0], [1, 0], [0, -1], [0, 0], [0, -1], [-1, 0]]  # +u is along x in the first, and x - y in the second
    expected = np.array([-1, 0]) * 90 + np.array([-1, -1]) / math.sqrt(2) * 45
    assert_allclose(bumpy(file, positions, uvs, range(6))[[0, 3], :2], [expected / np.hypot(*expected)] * 2, atol=1e-6)


def test_tangents_follow_the_normal_maps_transform(file):
    turned = {"KHR_texture_transform": {"rotation": math.pi / 2}}  # u is now what v was, which runs down
    tangents = bumpy(file, TRIANGLE, [[0, 1], [1, 1], [0, 0]], range(3), extensions=turned)
    assert_allclose(tangents[:, :3], [[0, -1, 0]] * 3, atol=1e-6)


def test_a_socket_is_the_joint_of_that_name_and_carries_metres(file):
    skinned = {"JOINTS_0": file.accessor([[0] * 4] * 3, "u1"), "WEIGHTS_0": [[1, 0, 0, 0]] * 3}
    mesh, joint = (
        file.mesh(node={"name": "Hand", "skin": 0}, **skinned),
        file.add("nodes", name="Hand", translation=[0, 140, 0]),
    )
    file.add("nodes", scale=[0.01] * 3, children=[mesh, joint])
    file.add("skins", joints=[joint])
    file.clip(joint, "scale", [0, 1], [[1] * 3, [2] * 3], name="grow")
    rig = Rig.of(file.read())
    assert_allclose(rig.socket(rig.rest, "Hand") @ (0, 0, 1, 1), (0, 1.4, 1, 1), atol=1e-6)
    assert_allclose(rig.socket(rig.sample("grow", 1), "Hand") @ (0, 0, 1, 1), (0, 1.4, 2, 1), atol=1e-6)


def test_a_rigs_unit_leaves_its_joints_and_changes_nothing_that_is_drawn(file, monkeypatch):
    hat = file.mesh(node={"translation": [0, 30, 0], "scale": [10, 20, 10]})
    joint = file.add("nodes", name="Head", translation=[0, 140, 0], children=[hat])
    body = file.mesh(node={"skin": 0}, JOINTS_0=file.accessor([[0] * 4] * 3, "u1"), WEIGHTS_0=[[1, 0, 0, 0]] * 3)
    root = file.add("nodes", scale=[0.01] * 3, translation=[1, 0, 0], children=[body, joint])
    bind = np.array(glm.translate((0, -140, 0)) * glm.scale((100, 100, 100))).T.reshape(1, 16)
    file.add("skins", joints=[joint], inverseBindMatrices=file.accessor(bind))
    file.clip(joint, "translation", [0, 1], [[0, 140, 0], [0, 140, 50]])
    file.clip(root, "scale", [0, 1], [[0.01] * 3, [0.03] * 3])

    def drawn(model):
        poses = [Rig.of(model).rest, *(Rig.of(model).sample(clip, 0.5) for clip in (0, 1))]
        return [FlatModel(model, "", posable=False, pose=pose).attributes["POSITION"] for pose in poses]

    with cResourceMgr.instance(headless=True, driver="null") as owner:
        hero = owner.character.spawn(model := owner.data.model(file.write()), (0, 0))
        held = owner.world.spawn("box", (0, 0, 0.5), parent=hero.find("Head"))
        assert_allclose(held.world_position, (-1, 1.4, 0.5), atol=1e-6)
        monkeypatch.setattr("engine.content.gltf.without_rig_scale", lambda model: model)
        assert_allclose(drawn(model.value), drawn(file.read()), atol=1e-5)
