"""Where models land and what they look like, before light comes into it."""

import numpy as np
import pytest
from pyglm import glm

from engine.content.assets import Asset
from engine.content.model import Channel, Clip, Mesh, Model, ModelMaterial, MorphTarget, Node, Skin, TextureUse
from engine.d3d import Device
from engine.d3d.effect_pass import EffectPass
from engine.render.material import Material
from engine.world.animation import Rig
from tests.render.studio import BLACK, BLUE, GREEN, RED, WHITE, Studio, at, model, picture, quad, slide
from tests.support import floats

FOUR_COLORS = picture([RED, GREEN], [BLUE, WHITE])
CRISP = {"smooth": False, "mipmaps": False}


def test_a_texture_is_upright_and_unmirrored(studio):
    studio.draw.model(model(images=(FOUR_COLORS,), base_color_texture=TextureUse(0, **CRISP)), at(1, 2))
    photo = studio.shoot()
    assert photo.covered() == (0, 1, 2, 3)
    for color, x, y in ((RED, 0.5, 2.5), (GREEN, 1.5, 2.5), (BLUE, 0.5, 1.5), (WHITE, 1.5, 1.5)):
        photo.expect(color, x, y)


@pytest.mark.parametrize(
    ("use", "top_left"),
    [
        (TextureUse(0, transform=((1, 0, 0.5), (0, 1, 0)), **CRISP), GREEN),
        (TextureUse(0, transform=((1, 0, 1), (0, 1, 0.5)), **CRISP), BLUE),
        (TextureUse(0, transform=((1, 0, 1), (0, 1, 0)), address_u="clamp", **CRISP), GREEN),
        (TextureUse(0, transform=((1, 0, 0), (0, 1, 1)), address_v="mirror", **CRISP), BLUE),
        (TextureUse(0, uv_set=1, **CRISP), WHITE),
        (TextureUse(0, uv_set=2, **CRISP), GREEN),
    ],
)
def test_transforms_addresses_and_coordinate_sets(studio, use, top_left):
    uvs = (*quad().uvs, floats(*[(0.75, 0.75)] * 4), floats(*[(0.75, 0.25)] * 4))
    studio.draw.model(model(quad(uvs=uvs), images=(FOUR_COLORS,), base_color_texture=use))
    studio.shoot().expect(top_left, -0.5, 0.5)


@pytest.mark.parametrize(("middle", "is_uploaded"), [(0.4, False), (1.0, True)], ids=["gradient", "stripe"])
def test_low_turns_a_palette_into_vertex_colours_only_if_that_looks_the_same(studio, middle, is_uploaded):
    palette = picture([(0.2, 0, 0)], [(middle, 0, 0)], [(0.6, 0, 0)])
    glow = picture([(0, 0.2, 0)], [(0, middle, 0)], [(0, 0.6, 0)])
    uvs = (floats((0.5, 1 / 6), (0.5, 1 / 6), (0.5, 5 / 6), (0.5, 5 / 6)),)
    maps = {"base_color_texture": TextureUse(0), "emissive_texture": TextureUse(1)}
    asset = model(quad(uvs=uvs), images=(palette, glow), emissive=(1, 0.5, 1), **maps)
    studio.draw.model(asset, at(y=-1 / 16))
    studio.shoot().expect((middle, middle / 2, 0))
    assert any("image" in label for label in studio.device.live_objects()) == is_uploaded


def test_factor_vertex_colour_and_tint_multiply_and_a_flash_whitens(studio):
    asset = model(quad(colors=floats(*[(1, 0.5, 1, 1)] * 4)), base_color=(0.8, 1, 1, 1))
    studio.draw.model(asset, at(-2), tint=(1, 1, 0.25))
    studio.draw.model(asset, at(2), tint=(1, 1, 0.25), flash=0.5)
    photo = studio.shoot()
    photo.expect((0.8, 0.5, 0.25), -2)
    photo.expect((0.9, 0.75, 0.625), 2)


def test_back_faces_are_culled_unless_double_sided_and_then_lit_from_their_own_side(studio):
    turned = glm.rotate(np.pi, glm.vec3(0, 1, 0))
    studio.draw.model(model(), at(-2) * turned)
    studio.draw.model(model(double_sided=True), at(2) * turned)
    photo = studio.shoot()
    photo.expect(BLACK, -2)
    photo.expect(WHITE, 2)


@pytest.mark.parametrize("posed", [False, True])
@pytest.mark.parametrize(("node", "instance"), [(-1, 1), (1, -1), (-1, -1)])
def test_mirroring_keeps_the_front_in_front(studio, node, instance, posed):
    texture = {"images": (FOUR_COLORS,), "base_color_texture": TextureUse(0, **CRISP)}
    asset = model(nodes=(Node(mesh=0, scale=(node, 1, 1)),), **texture)
    studio.draw.model(asset, glm.scale(glm.vec3(instance, 1, 1)), pose=Rig.of(asset.value).rest if posed else None)
    studio.shoot().expect(RED, -0.5 * node * instance, 0.5)


@pytest.mark.parametrize("by_node", [False, True])
def test_normals_stay_square_to_an_unevenly_scaled_surface(studio, by_node):
    scale = (3, 1, 1)
    slanted = quad(normals=floats(*[(0.6, 0, -0.8)] * 4))
    asset = model(slanted, nodes=(Node(mesh=0, scale=scale if by_node else (1, 1, 1)),))
    studio.draw.model(asset, glm.mat4() if by_node else glm.scale(scale))
    studio.shoot().expect(0.3 + 0.7 * 0.8 / np.hypot(0.6 / 3, 0.8))


def test_alpha_modes(studio):
    studio.set(background=BLUE)
    studio.draw.model(model(base_color=(1, 0, 0, 0.25)), at(-3, 2))
    studio.draw.model(model(base_color=(1, 0, 0, 0.25), alpha_mode="blend"), at(0, 2))
    studio.draw.model(model(base_color=(1, 0, 0, 0.25)), at(3, 2), material=Material(alpha="add"))
    studio.draw.model(model(base_color=(1, 0, 0, 0.25), alpha_mode="mask", alpha_cutoff=0.3), at(-3, -2))
    studio.draw.model(model(base_color=(1, 0, 0, 0.25), alpha_mode="mask", alpha_cutoff=0.2), at(0, -2))
    studio.draw.model(model(base_color=(1, 0, 0, 0.25)), at(3, -2), tint=(1, 1, 1, 0.5))
    photo = studio.shoot()
    for color, x, y in [
        (RED, -3, 2),
        ((0.25, 0, 0.75), 0, 2),
        ((0.25, 0, 1), 3, 2),
        (BLUE, -3, -2),
        (RED, 0, -2),
        ((0.5, 0, 0.5), 3, -2),
    ]:
        photo.expect(color, x, y)
    assert (photo.pixels[..., 3] == 255).all()


def test_translucent_things_are_drawn_from_the_back_across_models_and_crowds(studio):
    red, green = (model(base_color=(*color, 0.5), alpha_mode="blend") for color in (RED, GREEN))
    studio.draw.crowd(red, [(0, 0, 0), (0, 0, 2)])
    studio.draw.model(green, at(z=1))
    studio.shoot().expect((0.5 + 0.125, 0.25, 0), levels=1.5)


def test_alike_models_take_one_call_and_those_out_of_view_none(studio):
    asset = model(quad(0.5))
    for x in range(-3, 4):
        studio.draw.model(asset, at(x))
    studio.draw.crowd(asset, [(0, 2, 0), (100, 0, 0)])
    studio.draw.model(model(), at(5.5))
    studio.draw.model(model(), at(z=-12))
    assert studio.shoot().covered() == (-3.25, -0.25, 3.25, 2.25)
    assert studio.draw_calls == 1


def test_a_crowd_too_large_to_sort_shows_each_member_that_is_in_view(studio):
    random = np.random.default_rng(4)
    places = np.column_stack((np.indices((80, 80)).reshape(2, -1).T / 8 - 5 + 1 / 16, random.random(6400)))
    greys, is_mirrored = random.integers(256, size=(80, 80)), random.random(6400) < 0.2
    scales = np.column_stack((1 - 2 * is_mirrored, np.ones((6400, 2))))
    studio.draw.crowd(model(quad(1 / 8)), places, scales=scales, tints=greys.reshape(-1, 1).repeat(3, axis=1) / 255)
    np.testing.assert_array_equal(studio.shoot().pixels[..., 0], greys[8:72, 8:72].T[::-1])
    assert studio.draw_calls == 2


def test_a_model_whose_origin_is_out_of_view_still_shows(studio):
    studio.draw.model(model(nodes=(Node(mesh=0, translation=(-10, 0, 0)),)), at(24.5) * glm.scale(glm.vec3(2)))
    assert studio.shoot().covered() == (2.5, -2, 4, 2)


def test_a_crowd_stands_as_models_with_the_same_transforms_do(studio):
    asset = model(images=(FOUR_COLORS,), base_color_texture=TextureUse(0, **CRISP))
    places, yaws, scales = [(-2, 1, 0), (2, -1, 1)], np.array([0.5, -1.0]), [(1, 2, 1), (1.5, 0.5, 1)]
    studio.draw.crowd(asset, places, np.column_stack((np.sin(yaws), np.cos(yaws))), scales=scales, tints=[RED, WHITE])
    crowd = studio.shoot()
    for place, yaw, scale, tint in zip(places, yaws, scales, (RED, WHITE), strict=True):
        studio.draw.model(asset, at(*place) * glm.rotate(yaw, glm.vec3(0, 1, 0)) * glm.scale(scale), tint=tint)
    assert not crowd.is_black
    np.testing.assert_allclose(crowd.pixels, studio.shoot().pixels, atol=1)


def skinned(weights):
    """The quad's right edge follows four joints, which the clip moves right by 1, 2, 0 and 4."""
    shifts = (1, 2, 0, 4)
    nodes = (Node(mesh=0, skin=1, translation=(9, 9, 9)), Node("still"), *(Node() for _ in shifts))
    channels = tuple(slide(2 + joint, (shift, 0, 0)).channels[0] for joint, shift in enumerate(shifts))
    unused = Skin("first", np.array([0]), floats(np.eye(4)))
    skin = Skin("second", np.arange(1, 6), floats(*[np.eye(4)] * 5))
    left, right = ((0, 0, 0, 0), (1, 0, 0, 0)), ((1, 2, 3, 4), weights)
    joints, shares = zip(left, right, right, left, strict=True)
    primitive = quad(joints=np.array(joints, np.uint16), weights=floats(*shares))
    return model(primitive, nodes=nodes, skins=(unused, skin), clips=(Clip("reach", 1.0, channels),))


@pytest.mark.parametrize(("weights", "shift"), [((0, 1, 0, 0), 2), ((0.5, 0, 0, 0.5), 2.5), ((0.25,) * 4, 1.75)])
def test_skinning_blends_the_joints(studio, weights, shift):
    asset = skinned(weights)
    studio.draw.model(asset, pose=Rig.of(asset.value).sample("reach", 1))
    assert studio.shoot().covered() == (-1, -1, 1 + shift, 1)
    studio.draw.model(asset)
    assert studio.shoot().covered() == (-1, -1, 1, 1)


@pytest.mark.parametrize(("clip", "time", "right"), [(0, 0.5, 2), (0, 7, 3), (0, -1, 1), (-1, 0.5, 1)])
def test_a_crowd_plays_baked_clips(studio, clip, time, right):
    studio.draw.crowd(skinned((0, 1, 0, 0)), [(0, 0, 0), (-1, -2, 0)], clips=[clip, 0], times=[time, 0])
    assert studio.shoot().covered() == (-2, -3, right, 1)


def test_a_crowd_cross_fades_each_copy_by_itself(studio):
    studio.draw.crowd(skinned((0, 1, 0, 0)), [(0, 0, 0), (-1, -2, 0)], clips=-1, fades=[(0, 1, 0.75), (0, 1, 0)])
    assert studio.shoot().covered() == (-2, -3, 2.5, 1)
    studio.draw.crowd(skinned((0, 1, 0, 0)), [(0, 0, 0)], clips=0, fades=[(3, 0, 0.5)])
    with pytest.raises(ValueError, match="test model has 1 clips"):
        studio.shoot()


def test_a_crowd_refuses_a_clip_that_the_model_lacks(studio):
    studio.draw.crowd(skinned((1, 0, 0, 0)), [(0, 0, 0)], clips=[1])
    with pytest.raises(ValueError, match="test model has 1 clips"):
        studio.shoot()


def test_meshes_follow_animated_parents_into_view_each_with_its_own_pose(studio):
    nodes = (Node("hand"), Node(parent=0, mesh=0, translation=(0, 1, 0)))
    asset = model(nodes=nodes, clips=(slide(0, (-40, 0, 0)),))
    rig = Rig.of(asset.value)
    studio.draw.model(asset, at(22), pose=rig.sample(0, 0.5))
    studio.draw.model(asset, at(38, -2), pose=rig.sample(0, 1))
    assert studio.shoot().covered() == (-3, -2, 3, 2)
    studio.draw.crowd(asset, [(22, 0, 0)], clips=0, times=0.5)
    assert studio.shoot().covered() == (1, 0, 3, 2)


def test_a_mesh_that_a_clip_mirrors_keeps_its_front(studio):
    clip = Clip("flip", 1.0, (Channel(0, "scale", "step", floats(0, 1), floats((1, 1, 1), (-1, 1, 1))),))
    asset = model(images=(FOUR_COLORS,), base_color_texture=TextureUse(0, **CRISP), clips=(clip,))
    for time, top_left in ((0, RED), (1, GREEN)):
        studio.draw.model(asset, pose=Rig.of(asset.value).sample("flip", time))
        studio.shoot().expect(top_left, -0.5, 0.5)


def test_the_outside_of_a_glass_blends_over_its_inside(studio):
    near, far = quad(), quad(positions=quad().positions * floats(-1, 1, 1) + floats(0, 0, 1))
    glass = quad(
        positions=np.vstack((near.positions, far.positions)),
        normals=floats(*[(0, 0, -1)] * 4, *[(0, 0, 1)] * 4),
        indices=np.concatenate((near.indices, far.indices + 4)),
        uvs=(),
        colors=floats(*[(*RED, 0.75)] * 4, *[(*GREEN, 0.75)] * 4),
    )
    studio.draw.model(model(glass, alpha_mode="blend", double_sided=True))
    studio.shoot().expect((0.75, 0.75 * 0.25, 0))


def test_morph_targets_at_rest_in_a_pose_and_in_a_crowd(studio):
    wider = MorphTarget(floats((0, 0, 0), (2, 0, 0), (2, 0, 0), (0, 0, 0)))
    taller = MorphTarget(floats((0, 2, 0), (0, 2, 0), (0, 0, 0), (0, 0, 0)), normals=floats(*[(0, 1, 0)] * 4))
    clip = Clip("grow", 1.0, (Channel(0, "weights", "linear", floats(0, 1), floats((0, 0), (0.5, 1))),))
    asset = model(quad(targets=(wider, taller)), nodes=(Node(mesh=0, weights=(0.25, 0)),), clips=(clip,))
    studio.draw.model(asset)
    assert studio.shoot().covered() == (-1, -1, 1.5, 1)
    studio.draw.model(asset, pose=Rig.of(asset.value).sample("grow", 1))
    photo = studio.shoot()
    assert photo.covered() == (-1, -1, 2, 3)
    photo.expect(0.3 + 0.7 * np.sqrt(0.5))
    studio.draw.crowd(asset, [(0, 0, 0)], clips=0, times=0.5)
    assert studio.shoot().covered() == (-1, -1, 1.5, 2)


def test_line_primitives_and_empty_models(studio):
    ends = floats((-2, 0.06, 0), (2, 0.06, 0), (0, 0, 0), (0, 0, 0))
    studio.draw.model(model(quad(positions=ends, indices=np.arange(2, dtype="u4"), topology="lines")))
    empty = model(nodes=(Node(),), clips=(slide(0, (1, 0, 0)),))
    studio.draw.model(empty, pose=Rig.of(empty.value).rest)
    studio.draw.crowd(empty, [(0, 0, 0)], clips=0)
    assert studio.shoot().covered() == (-2, 0, 2, 0.125)


def test_the_wind_bends_what_sways_from_its_foot(studio):
    asset = model(nodes=(Node(mesh=0, translation=(0, 1, 0)),))
    studio.set(wind=(1, 0))
    studio.draw.model(asset, material=Material(sway=0.625))
    # At time 0 and the origin both waves are at their crest, so the gust is 0.4 + 0.55 + 0.25.
    left, bottom, right, top = studio.shoot().covered()
    assert (left, bottom, top) == (-1, 0, 2)
    assert right == pytest.approx(1 + 2 * 0.625 * 1.2, abs=0.13)


def test_copies_follow_a_reload_and_go_with_the_asset(studio):
    asset = model(base_color=(*RED, 1))
    studio.draw.model(asset)
    studio.shoot().expect(RED)
    before = studio.device.live_objects()

    asset.key.set(model(base_color=(*GREEN, 1)).value)
    studio.draw.model(asset)
    studio.shoot().expect(GREEN)
    assert sorted(studio.device.live_objects()) == sorted(before)

    asset.release()
    studio.shoot()
    assert set(before) - set(studio.device.live_objects()) == {"model vertices", "model indices"}


def test_different_models_with_equal_materials_are_drawn_with_one_binding(studio, monkeypatch):
    assets, applied = [model(quad(size)) for size in (0.5, 1, 1.5)], []
    apply = EffectPass.apply_with
    monkeypatch.setattr(EffectPass, "apply_with", lambda *given: (applied.append(given), apply(*given)))
    for x, asset in zip((-3, 0, 3), assets, strict=True):
        studio.draw.model(asset, at(x))
    assert studio.shoot().covered() == (-3.25, -0.75, 3.75, 0.75)
    assert (studio.draw_calls, len(applied)) == (3, 1)


def test_materials_that_differ_only_in_colour_take_one_call(studio):
    pieces = [quad(positions=quad().positions + floats(3 * n - 3, 0, 0), material=n) for n in range(3)]
    materials = [ModelMaterial(str(color), (*color, 1)) for color in (RED, GREEN, BLUE)]
    studio.draw.model(Asset.of(Model((Node(mesh=0),), (Mesh("", tuple(pieces)),), tuple(materials), (), (), ())))
    photo = studio.shoot()
    for color, x in ((RED, -3), (GREEN, 0), (BLUE, 3)):
        photo.expect(color, x)
    assert studio.draw_calls == 1


def test_crowds_and_posed_models_share_the_poses_as_their_number_grows(studio):
    near, far, single = skinned((1, 0, 0, 0)), skinned((0, 1, 0, 0)), skinned((0, 0, 0, 1))
    pose = Rig.of(single.value).sample("reach", 1)
    for count in (1, 300):
        studio.draw.crowd(near, [(-2, 2.5, 0)], clips=0, times=1)
        studio.draw.crowd(far, [(-2, 0, 0)], clips=0, times=1)
        for _ in range(count):
            studio.draw.model(single, at(-2, -2.5), pose=pose)
        photo = studio.shoot()
        for y, right in ((2.5, 0), (0, 1), (-2.5, 3)):
            photo.expect(WHITE, right - 0.1, y)
            photo.expect(BLACK, right + 0.1, y)


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_model_dissolves_smoothly_over_the_outer_fifth_of_its_range(studio, quality):
    studio.renderer.quality = quality
    asset, material = model(unlit=True), Material(dissolve=10)
    for distance, part in ((7.5, 0), (9, 0.5), (10.1, 1), (14, 1)):
        studio.draw.model(asset, at(z=distance - 10), material=material)
        middle = studio.shoot().pixels[28:36, 28:36, 0] / 255
        assert middle.mean() == pytest.approx(part, abs=0.07)
        assert np.ptp(middle) < 0.05, "it is dithered"


@pytest.mark.parametrize("quality", ["low", "medium"])
def test_a_silhouette_shows_only_where_another_model_hides_it(studio, quality):
    studio.renderer.quality = quality
    asset, material = model(unlit=True), Material(silhouette=(0, 0, 1))
    studio.draw.model(asset, at(), material=material)
    studio.draw.model(asset, at(y=1.5, z=-1), material=material)  # a thing that it holds
    studio.draw.model(asset, at(x=1.25, z=-2), tint=(1, 0, 0, 1))
    photo = studio.shoot()
    photo.expect((0, 0, 1), 0.6, 0)
    photo.expect((1, 0, 0), 1.6, 0)
    photo.expect(WHITE, -0.5, 0)
    photo.expect(WHITE, -0.5, 0.75)


def test_tints_are_decoded_as_other_colours_are(studio):
    studio.set(srgb=True)
    greys = np.linspace(0, 1, 64)
    places = np.column_stack((np.arange(64) / 8 - 4 + 1 / 16, np.zeros((64, 2))))
    studio.draw.crowd(
        model(quad(0.125), unlit=True), places, scales=[(1, 8, 1)], tints=greys[:, None].repeat(3, axis=1)
    )
    np.testing.assert_allclose(studio.shoot().pixels[32, :, 0], greys * 255, atol=0.8)


def test_models_that_share_an_image_share_its_texture_until_the_last_goes(studio):
    image = picture([RED])
    first, second = (model(images=(image,), base_color_texture=TextureUse(0, smooth=False)) for _ in range(2))
    studio.draw.model(first)
    studio.draw.model(second)
    studio.shoot()
    assert sum("image 0" in label for label in studio.device.live_objects()) == 1
    first.release()
    studio.draw.model(second)
    studio.shoot().expect(RED)
    second.release()
    studio.shoot()
    assert not any("image 0" in label for label in studio.device.live_objects())


def test_the_picture_is_the_same_without_the_debug_layer_which_draws_singly(studio, tmp_path):
    models = [model(quad(size), base_color=(size, 1 - size, 0.5, 1)) for size in (0.3, 0.6, 0.9)]

    def shoot(studio):
        for n, (x, y, z) in enumerate(np.random.default_rng(1).uniform(-3, 3, (90, 3))):
            studio.draw.model(models[n % 3], at(x, y, z), tint=(1, 1, 1, 0.5 if n % 2 else 1))
        return studio.shoot().pixels, studio.draw_calls

    with Device(studio.device.driver, debug=False) as device:
        plain = Studio(device, tmp_path)
        pixels, draw_calls = shoot(plain)
        plain.release()
    expected, expected_calls = shoot(studio)
    assert draw_calls == expected_calls > 20
    np.testing.assert_array_equal(pixels, expected)
