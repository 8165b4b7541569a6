import numpy as np
import pytest

from engine.content.gltf import read_model
from engine.content.search_path import Source
from tools.art.compare import holds
from tools.art.kit.gltf import Model
from tools.art.kit.paint import Swatch
from tools.art.kit.scene import Light, Node, Track, scene_glb
from tools.art.kit.shapes import block
from tools.art.kit.surface import Material, grid, textured

RED = Swatch("#400000", "#ff0000")
BRICK = Material("brick", np.full((4, 4, 3), 0.5), glow=2)


def level(shift=0.0):
    crate = Model([block((1, 1, 1), RED)])
    points = np.array([[(x, shift, z) for x in (0, 1, 2)] for z in (0, 1)], float)
    nodes = [
        Node("crate", crate, (1, 2, 3), extras={"mass": 5}, children=[Node("lamp", light=Light("spot", cone=60))]),
        Node("crate.001", crate, turn=(0, 90, 0)),
        Node("wall", textured([block((4, 2, 1), RED)], BRICK, metres=2)),
        Node("floor", grid(points, Material("glass", color="#80808080"), colors=np.full((2, 3, 3), 0.5))),
        Node("eye", lens=50),
    ]
    return scene_glb(nodes, {"par": 30}, {"open": [Track("wall", "rotation", {0: (0, 0, 0), 2: (0, 90, 0)})]})


def test_the_engine_reads_a_scene_as_it_was_described(tmp_path):
    (path := tmp_path / "level.glb").write_bytes(level())
    model = read_model(Source(path))
    nodes = {node.name: node for node in model.nodes}
    assert tuple(nodes["crate"].translation) == (-1, 2, 3)
    assert nodes["crate"].extras == {"mass": 5}
    assert nodes["crate"].mesh == nodes["crate.001"].mesh
    assert model.nodes[nodes["lamp"].parent].name == "crate"
    assert nodes["lamp"].light
    assert nodes["eye"].camera
    assert [material.name for material in model.materials] == ["paint", "brick", "glass"]
    assert list(model.clip_names) == ["open"]


def test_surfaces_face_outwards_and_tile_by_the_metre():
    wall = textured([block((4, 2, 1), RED)], BRICK, metres=2)
    floor = grid(np.array([[(x, 0, z) for x in (0, 1)] for z in (0, 1)], float), BRICK)
    for surface in (wall, floor):
        a, b, c = surface.positions[surface.triangles.T]
        assert (np.sum(np.cross(b - a, c - a) * surface.normals[surface.triangles[:, 0]], axis=1) > 0).all()
    assert (floor.normals == (0, 1, 0)).all()
    assert np.ptp(wall.uvs[wall.normals[:, 2] == 1], axis=0).tolist() == [2, 1]


def test_a_scene_with_images_of_several_sizes_is_compared_by_content(tmp_path):
    (path := tmp_path / "level.glb").write_bytes(level())
    assert holds(path, level(1e-5))
    assert not holds(path, level(0.01))


def test_two_nodes_of_one_name_are_refused():
    with pytest.raises(ValueError, match="two nodes are named 'start'"):
        scene_glb([Node("start"), Node("start")])
