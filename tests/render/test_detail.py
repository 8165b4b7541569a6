"""Levels of detail."""

from dataclasses import replace
from threading import Event

import numpy as np
import pytest

from engine import Asset, Model
from engine.content.model import Clip, Node, Primitive, Skin
from engine.render.gpu import lod_builder
from engine.render.gpu.flatten import FlatModel
from engine.render.gpu.lod_builder import LodBuilder
from engine.render.gpu.simplify import finest_cell, simplified
from engine.render.gpu.vertices import grid_triangles
from engine.render.renderer import Renderer
from engine.render.view import View
from tests.render.studio import model, quad, slide
from tests.support import floats


def ball(radius=1.0, steps=48):
    latitude, longitude = np.meshgrid(np.linspace(-1.55, 1.55, steps), np.linspace(0, 2 * np.pi, steps), indexing="ij")
    x, z = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude)
    normals = np.stack((x, np.sin(latitude), z), axis=-1).reshape(-1, 3).astype(np.float32)
    return Primitive(normals * radius, normals, grid_triangles(np.arange(steps**2).reshape(steps, -1)).ravel())


def joined(first, second, **changes):
    return replace(
        first,
        positions=np.vstack((first.positions, second.positions)),
        normals=np.vstack((first.normals, second.normals)),
        indices=np.concatenate((first.indices, second.indices + len(first.positions))),
        **changes,
    )


@pytest.fixture
def triangles(studio, monkeypatch):
    """How many each draw of a model has."""
    context, counts = studio.device.context, []
    draw = context.draw_indexed_instanced
    monkeypatch.setattr(context, "draw_indexed_instanced", lambda *call: (counts.append(call[0] // 3), draw(*call)))
    return counts


def test_a_model_has_fewer_triangles_the_farther_it_is_and_keeps_its_size(studio, triangles):
    asset = model(ball())
    for distance in (2.5, 12, 30):
        studio.draw.view = View.look_at((0, 0, -distance), (0, 0, 0), aspect=1, fov=np.pi / 3)
        studio.draw.model(asset)
        pixels = np.count_nonzero(studio.shoot().pixels[..., 0])
        assert np.sqrt(pixels / np.pi) == pytest.approx(32 * np.sqrt(3 / (distance**2 - 1)), abs=0.4)
    assert triangles[0] == 2 * 47**2
    assert triangles[0] > 2 * triangles[1] > 4 * triangles[2]


def test_each_member_of_a_crowd_has_its_own_level_and_a_finer_preset_keeps_more(studio, triangles):
    asset = model(ball())
    for quality in ("low", "high"):
        studio.renderer.quality = quality
        studio.draw.crowd(asset, [(-2, 0, 0), (2, 0, 5)], scales=[2, 0.2])
        studio.shoot()
    large, small, _, small_on_high = triangles
    assert large > small_on_high > small


def test_a_model_that_is_smaller_than_a_pixel_has_next_to_no_triangles(studio, triangles):
    studio.draw.crowd(model(ball()), [(0, 0, 0)], scales=1e-3)
    studio.shoot()
    assert 0 < triangles[0] < 100


def test_a_rope_stays_though_it_is_thinner_than_a_cell():
    rope = quad(positions=quad().positions * floats(0.001, 3, 1) + floats(2.1, 0, 0))
    flat = FlatModel(model(joined(ball(), rope)).value, "", posable=False)
    coarse = simplified(flat, 4 * finest_cell(flat))
    assert len(coarse.indices) < len(flat.indices) / 4
    assert coarse.attributes["POSITION"][coarse.indices[-6:]].tolist() == rope.positions[rope.indices].tolist()


def test_limbs_that_touch_at_rest_still_part_in_the_distance(studio, triangles):
    half = len(ball().positions)
    joints, weights = np.zeros((2 * half, 4), np.uint16), np.tile(floats(1, 0, 0, 0), (2 * half, 1))
    joints[half:, 0] = 1
    asset = model(
        joined(ball(0.5), ball(0.5), joints=joints, weights=weights),
        nodes=(Node(mesh=0, skin=0), Node(), Node()),
        skins=(Skin("skin", np.array([1, 2]), floats(np.eye(4), np.eye(4))),),
        clips=(Clip("part", 1.0, slide(2, (3, 0, 0)).channels),),
    )
    studio.draw.crowd(asset, [(0, 0, 0)], clips=0, times=1)
    photo = studio.shoot()
    assert triangles[0] < 2 * 47**2
    assert photo.covered() == (-0.5, -0.5, 3.5, 0.5)
    photo.expect(0, 1.5)


def test_a_large_mesh_s_lod_is_the_same_from_the_thread():
    z, x = np.indices((120, 120)).reshape(2, -1)
    terrain = Model.from_triangles(
        np.column_stack([x, np.sin(x), z]), grid_triangles(np.arange(120**2).reshape(120, -1)).ravel()
    )
    flat, builder = FlatModel(terrain, "large", posable=False), LodBuilder(in_background=True)
    built = builder.build(flat, 3.0).result()
    builder.release()
    np.testing.assert_equal(built, LodBuilder(in_background=False).build(flat, 3.0).result())
    assert 0 < len(built.geometry.indices) < len(flat.indices) / 4
    assert builder.finished == 1


def test_a_lod_does_not_depend_on_how_the_mesh_is_sliced():
    z, x = np.indices((330, 330)).reshape(2, -1)  # more vertices than a slice has
    indices = grid_triangles(np.arange(330**2).reshape(330, -1)).ravel()
    flat = FlatModel(Model.from_triangles(np.column_stack([x, 0 * x, z]), indices), "large", posable=False)
    corners = simplified(flat, 10.0).attributes["POSITION"][:, ::2]
    assert len(np.unique(corners, axis=0)) == len(np.unique(corners // 10, axis=0)) == 33**2


def test_the_full_mesh_is_drawn_until_its_lod_is_ready(studio, monkeypatch):
    ready = Event()
    monkeypatch.setattr(lod_builder, "_LARGE", 0)
    monkeypatch.setattr(lod_builder, "simplified", lambda flat, cell: ready.wait(20) and simplified(flat, cell))
    studio.renderer.release()
    studio.renderer = Renderer(studio.device, studio.swap_chain, None, "low", is_live=True)
    y, x = np.indices((41, 41)).reshape(2, -1) / 40
    sheet = Asset.of(
        Model.from_triangles(np.column_stack([x, y, 0 * x]), grid_triangles(np.arange(41**2).reshape(41, -1)).ravel())
    )
    lengths, draw = [], studio.device.context.draw_indexed_instanced
    monkeypatch.setattr(
        studio.device.context, "draw_indexed_instanced", lambda *given: lengths.append(given[0]) or draw(*given)
    )
    for _ in range(2):
        studio.draw.model(sheet)
        assert not studio.shoot().is_black
        ready.set()
        studio.renderer._gpu.pools.lods._pool.submit(int).result()
    assert lengths[0] == 6 * 40**2 > 4 * lengths[1]
