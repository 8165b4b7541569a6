"""Textures, views, samplers and copies, against values that are worked out here."""

import numpy as np
import pytest

from engine.d3d import (
    Address,
    Bind,
    Box,
    BufferDesc,
    Comparison,
    DepthStencilViewDesc,
    Dimension,
    Filter,
    Format,
    Map,
    RenderTargetViewDesc,
    SamplerDesc,
    ShaderResourceViewDesc,
    Texture2DDesc,
    Texture3DDesc,
    Usage,
)

RED = Format.R32_FLOAT
DRAWABLE = Bind.SHADER_RESOURCE | Bind.RENDER_TARGET
POINT = SamplerDesc(Filter.MIN_MAG_MIP_POINT)


def texture(rig, texels, format=RED, **fields):
    texels = np.asarray(texels, format.dtype)
    return rig.device.create_texture2d(Texture2DDesc(texels.shape[1], texels.shape[0], format, **fields), texels)


def numbered(rig, **fields):
    """4 x 4 with three mips; each subresource is filled with its own number."""
    desc = Texture2DDesc(4, 4, RED, mip_levels=0, **fields)
    data = [np.full((4 >> index % 3) ** 2, index, "f4") for index in range(3 * desc.array_size)]
    return rig.device.create_texture2d(desc, data)


def sample_across(rig, u, v, **parameters):
    """Draw with coordinates that run over the ranges `u` and `v`."""
    uv = [(u[int(x > 0)], v[int(y > 0)], 0, 0) for x, y in rig.corners()]
    rig.effect.update(parameters)
    rig.fill(uv, technique="Sampled")
    return rig.read()


def test_row_zero_is_the_top_of_textures_and_targets(rig):
    texels = np.arange(6).reshape(2, 3)
    first = rig.target(3, 2)
    np.testing.assert_array_equal(
        sample_across(rig, (0, 1), (0, 1), image=texture(rig, texels), state=POINT)[..., 0], texels
    )
    rig.target(3, 2)
    np.testing.assert_array_equal(sample_across(rig, (0, 1), (0, 1), image=first)[..., 0], texels)


@pytest.mark.parametrize("address", Address)
@pytest.mark.parametrize("axis", "uv")
def test_address_modes(rig, address, axis):
    index = np.arange(-8, 12)
    mirrored = np.where(index < 0, -1 - index, index)
    expected = {
        Address.WRAP: index % 4,
        Address.MIRROR: np.where(mirrored // 4 % 2, 3 - mirrored % 4, mirrored % 4),
        Address.CLAMP: index.clip(0, 3),
        Address.BORDER: np.where(index == index.clip(0, 3), index, 0.5),
        Address.MIRROR_ONCE: mirrored.clip(0, 3),
    }[address]
    state = SamplerDesc(Filter.MIN_MAG_MIP_POINT, border_color=(0.5, 0, 0, 0), **{f"address_{axis}": address})
    rig.target(*((20, 1) if axis == "u" else (1, 20)))
    image = texture(rig, np.arange(4).reshape(rig.size[1] // 5 or 1, -1))
    np.testing.assert_array_equal(
        sample_across(rig, (-2, 3), (-2, 3), image=image, state=state)[..., 0].ravel(), expected
    )


def test_the_default_sampler_is_linear_and_clamps(rig):
    rig.target(4, 1)
    picture = sample_across(rig, (0, 1), (0, 1), image=texture(rig, [[0, 8]]))
    np.testing.assert_allclose(picture[0, :, 0], [0, 2, 6, 8], atol=0.05)


@pytest.mark.parametrize(
    ("state", "mip"),
    [
        (POINT, 1),
        (SamplerDesc(mip_lod_bias=0.5), 1.5),
        (SamplerDesc(Filter.MIN_MAG_LINEAR_MIP_POINT, mip_lod_bias=0.75), 2),
        (SamplerDesc(max_lod=0.25), 0.25),
        (SamplerDesc(min_lod=2), 2),
    ],
)
def test_the_mip_follows_the_footprint_and_the_sampler(rig, state, mip):
    rig.target(2, 2)
    assert sample_across(rig, (0, 1), (0, 1), image=numbered(rig), state=state)[0, 0, 0] == pytest.approx(mip, abs=0.1)


def test_anisotropy_keeps_a_stretched_texture_sharp(rig):
    image = texture(rig, np.tile([[0], [0], [1], [1]], (4, 16)), mip_levels=0)
    rig.target(2, 16)
    contrast = [
        np.ptp(sample_across(rig, (0, 1), (0, 1), image=image, state=state)[..., 0])
        for state in (rig.device.states.linear_wrap, rig.device.states.anisotropic_wrap)
    ]
    assert contrast[0] < 0.05
    assert contrast[1] > 0.5


def test_a_comparison_sampler_filters_the_outcomes(rig):
    shadow_map = texture(rig, [[0.25, 0.75]], Format.D32_FLOAT)
    lit = [
        rig.look_up("Compared", (0.5, 0.5, z, 0), image=shadow_map, compare=rig.device.states.shadow)[0]
        for z in (0.1, 0.5, 0.9)
    ]
    assert rig.look_up("Compared", (0, 0, 0.5, 0), compare=SamplerDesc(comparison_func=Comparison.GREATER))[0] == 1
    assert rig.look_up("Level", (0, 0, 0, 0))[0] == 0.25
    rig.deviates_on("softpipe", "filters the depths and then compares")
    assert lit == pytest.approx([1, 0.5, 0], abs=0.01)


def test_an_unbound_texture_reads_as_zeros(rig):
    rig.look_up("Level", (0, 0, 0, 0), image=texture(rig, [[1]]))
    assert not rig.look_up("Level", (0, 0, 0, 0), image=None).any()


@pytest.mark.parametrize(
    ("format", "data", "expected"),
    [
        (Format.R8G8B8A8_UNORM, [255, 51, 0, 102], (1, 0.2, 0, 0.4)),
        (Format.B8G8R8A8_UNORM, [255, 51, 0, 102], (0, 0.2, 1, 0.4)),
        (Format.R8G8B8A8_UNORM_SRGB, [255, 128, 0, 102], (1, ((128 / 255 + 0.055) / 1.055) ** 2.4, 0, 0.4)),
        (Format.R8G8_SNORM, [127, -127], (1, -1, 0, 1)),
        (Format.R16G16B16A16_FLOAT, [-2, 0.5, 100, 1], (-2, 0.5, 100, 1)),
        (Format.R10G10B10A2_UNORM, [1023 | 341 << 20 | 2 << 30], (1, 0, 1 / 3, 2 / 3)),
        (Format.R11G11B10_FLOAT, [15 << 6 | 16 << 17 | 14 << 27], (1, 2, 0.5, 1)),
        (Format.D24_UNORM_S8_UINT, [0xFF400000], (0.25, 0, 0, 1)),
        (Format.BC1_UNORM, [0x00, 0xF8, 0x1F, 0x00, 0x55, 0x55, 0x55, 0x55], (0, 0, 1, 1)),
        (Format.BC3_UNORM, [51, *[0] * 7, 0xE0, 0x07, *[0] * 6], (0, 1, 0, 0.2)),
        (Format.BC5_UNORM, [255, *[0] * 7, 51, *[0] * 7], (1, 0.2, 0, 1)),
        (Format.R16G16_UINT, [7, 60000], (7, 60000, 0, 1)),
    ],
)
def test_what_a_shader_sees_in_each_kind_of_format(rig, format, data, expected):
    image = rig.device.create_texture2d(Texture2DDesc(1, 1, format), np.array(data, format.dtype))
    technique, name = ("Loaded", "numbers") if format.is_integer else ("Level", "image")
    np.testing.assert_allclose(rig.look_up(technique, (0, 0, 0, 0), **{name: image}), expected, atol=0.005)


@pytest.mark.parametrize("format", Format)
def test_every_format_starts_as_zeros_and_survives_a_write_and_a_copy(rig, format):
    desc = Texture2DDesc(10, 6, format, mip_levels=2, array_size=2)
    first, second = rig.device.create_texture2d(desc), rig.device.create_texture2d(desc)
    assert not rig.context.read(first, 3).any()
    shape = format.shape(5, 3)[1:]
    texels = np.random.default_rng(2).integers(0, 100, shape).astype(format.dtype)
    if format.name.startswith("D32"):
        texels[..., 0] = (texels[..., 0] / 128).astype("f4").view(format.dtype)
    rig.context.update_subresource(first, texels, subresource=first.subresource(1, 1))
    rig.context.copy_resource(second, first)
    np.testing.assert_array_equal(rig.context.read(second, 3), texels, strict=True)
    assert not rig.context.read(second, 1).any()


def test_mips_are_generated_from_the_top_one(rig):
    image = texture(rig, np.arange(16).reshape(4, 4), mip_levels=0)
    np.testing.assert_allclose(rig.context.read(image, 1)[..., 0], [[2.5, 4.5], [10.5, 12.5]])
    rig.context.update_subresource(image, np.float32([16]), box=Box(0, 0, 0, 1, 1, 1))
    rig.context.generate_mips(image)
    assert rig.context.read(image, 2).item() == pytest.approx(8.5)


@pytest.mark.parametrize("format", [Format.R8G8B8A8_UNORM, Format.R8G8B8A8_UNORM_SRGB])
@pytest.mark.parametrize("size", [(16, 4), (11, 7)])
def test_a_picture_gets_the_same_mips_as_a_render_target(rig, format, size):
    top = np.random.default_rng(0).integers(0, 256, (2, *size[::-1], 4), np.uint8)
    picture, target = (
        rig.device.create_texture2d(Texture2DDesc(*size, format, bind, mip_levels=0, array_size=2), top)
        for bind in (Bind.SHADER_RESOURCE, Bind.SHADER_RESOURCE | Bind.RENDER_TARGET)
    )
    for subresource in range(2 * picture.mip_levels):
        ours, theirs = (rig.context.read(each, subresource).astype(int) for each in (picture, target))
        assert np.abs(ours - theirs).max() <= 3  # a driver rounds after each mip


def test_mips_are_ready_while_other_drawing_is_under_way(rig):
    busy = rig.device.create_texture2d(Texture2DDesc(64, 64, bind_flags=Bind.RENDER_TARGET))
    rig.context.om_set_render_targets([busy])
    for _ in range(200):
        rig.context.clear_render_target_view(busy, (1, 0, 0, 1))
        image = texture(rig, np.arange(16).reshape(4, 4), mip_levels=0)
        assert rig.context.read(image, 1)[0, 0, 0] == 2.5
        image.release()


def test_arrays_volumes_and_cubes_are_in_direct3d_order(rig):
    rig.effect["state"] = POINT
    assert rig.look_up("Sliced", (0, 0, 2, 1), slices=numbered(rig, array_size=3))[0] == 7

    volume = rig.device.create_texture3d(Texture3DDesc(2, 2, 2, RED), np.arange(8, dtype="f4"))
    assert rig.look_up("Deep", (0.2, 0.7, 0.7, 0), volume=volume)[0] == 6
    assert rig.context.read(volume).shape == (2, 2, 2, 1)

    cube = rig.device.create_texture2d(Texture2DDesc(2, 2, RED, array_size=6, cube=True), np.arange(24, dtype="f4"))
    top_rights = [(2, 1, -1), (-2, 1, 1), (1, 2, -1), (1, -2, 1), (1, 1, 2), (-1, 1, -2)]
    assert [rig.look_up("Around", (*way, 0), cube=cube)[0] for way in top_rights] == list(range(1, 24, 4))


def test_a_view_shows_its_own_mips_and_slices_and_follows_changes(rig):
    image = numbered(rig, array_size=6, cube=True)
    view = rig.device.create_shader_resource_view(image, ShaderResourceViewDesc(1, None, 4, 1))
    assert [rig.look_up("Level", (0, 0, 0, mip), image=view)[0] for mip in (0, 1, 2)] == [13, 14, 14]
    rig.context.update_subresource(image, np.full(4, 99, "f4"), subresource=13)
    assert rig.look_up("Level", (0, 0, 0, 0))[0] == 99

    one = rig.device.create_shader_resource_view(
        numbered(rig), ShaderResourceViewDesc(dimension=Dimension.TEXTURE2D_ARRAY)
    )
    assert rig.look_up("Sliced", (0, 0, 0, 2), slices=one)[0] == 2


def test_one_mip_can_be_drawn_from_another(rig):
    image = numbered(rig, bind_flags=DRAWABLE)
    targets = [rig.device.create_render_target_view(image, RenderTargetViewDesc(mip)) for mip in range(3)]
    sources = [rig.device.create_shader_resource_view(image, ShaderResourceViewDesc(mip, 1)) for mip in range(2)]
    for value in (5, 6):
        rig.context.om_set_render_targets([targets[0]])
        rig.fill((value, 0, 0, 0))
        for source, target in zip(sources, targets[1:], strict=True):
            rig.context.om_set_render_targets([target])
            rig.effect["image"] = source
            rig.fill(technique="Level")
        assert rig.context.read(image, 2).item() == value


@pytest.mark.parametrize(
    "desc", [Texture2DDesc(4, 4, RED, DRAWABLE, array_size=6, cube=cube) for cube in (False, True)]
)
def test_a_slice_or_face_can_be_drawn_on(rig, desc):
    image = rig.device.create_texture2d(desc)
    depth = rig.device.create_texture2d(Texture2DDesc(4, 4, Format.D32_FLOAT, Bind.DEPTH_STENCIL, array_size=2))
    depth_view = rig.device.create_depth_stencil_view(depth, DepthStencilViewDesc(array_slice=1))
    rig.context.clear_depth_stencil_view(depth_view)
    rig.context.om_set_render_targets(
        [rig.device.create_render_target_view(image, RenderTargetViewDesc(0, 3))], depth_view
    )
    rig.fill()
    assert [rig.context.read(image, index).max() for index in range(6)] == [0, 0, 0, 1, 0, 0]
    assert [rig.context.read(depth, index).max() for index in range(2)] == [0, 0.5]


def test_a_depth_slice_of_a_volume_can_be_drawn_on(rig):
    volume = rig.device.create_texture3d(Texture3DDesc(4, 4, 3, RED, DRAWABLE))
    rig.context.om_set_render_targets([rig.device.create_render_target_view(volume, RenderTargetViewDesc(0, 2))])
    rig.fill()
    assert list(rig.context.read(volume).mean((1, 2, 3))) == [0, 0, 1]


def test_a_region_goes_through_a_staging_texture(rig):
    texels = np.arange(12).reshape(3, 4)
    staging = rig.device.create_texture2d(Texture2DDesc(3, 3, RED, Bind.NONE, Usage.STAGING))
    rig.context.copy_subresource_region(staging, 0, 1, 0, 0, texture(rig, texels), 0, Box(2, 1, 0, 4, 3, 1))
    with rig.context.map(staging, Map.READ_WRITE) as memory:
        memory[2, 0] = 50
    with rig.context.map(staging, Map.READ) as memory:
        np.testing.assert_array_equal(memory[..., 0], [[0, 6, 7], [0, 10, 11], [50, 0, 0]])
        assert not memory.flags.writeable


def test_a_dynamic_texture_is_mapped_with_discard(rig):
    image = rig.device.create_texture2d(Texture2DDesc(2, 1, RED, usage=Usage.DYNAMIC))
    with rig.context.map(image, Map.WRITE_DISCARD) as memory:
        memory[0, :, 0] = 3, 4
    assert rig.look_up("Level", (1, 0, 0, 0), image=image)[0] == 4


def test_bytes_of_a_buffer_are_updated_and_copied(rig):
    source = rig.device.create_buffer(BufferDesc(6), b"abcd")
    staging = rig.device.create_buffer(BufferDesc(5, usage=Usage.STAGING))
    rig.context.update_subresource(source, b"XY", offset=3)
    rig.context.copy_subresource_region(staging, 0, 1, 0, 0, source, 0, Box(2, 0, 0, 6, 1, 1))
    with rig.context.map(staging, Map.READ) as memory:
        assert memory.tobytes() == b"\0cXY\0"


def test_mips_of_srgb_are_means_of_light_and_those_of_a_volume_halve_its_depth(rig):
    image = texture(rig, [[[0, 0, 0, 0], [255, 255, 255, 255]]], Format.R8G8B8A8_UNORM_SRGB, mip_levels=0)
    np.testing.assert_allclose(rig.context.read(image, 1)[0, 0], [188, 188, 188, 128], atol=1)
    volume = rig.device.create_texture3d(Texture3DDesc(2, 2, 4, RED, mip_levels=0), np.arange(16, dtype="f4"))
    np.testing.assert_allclose(rig.context.read(volume, 1).ravel(), [3.5, 11.5])


def test_a_wrapping_filter_sees_an_edit_at_the_opposite_edge(rig):
    image = texture(rig, np.zeros((4, 4)))
    rig.context.update_subresource(image, np.float32([8]), box=Box(3, 3, 0, 4, 4, 1))
    assert rig.look_up("Level", (0, 0, 0, 0), image=image, state=rig.device.states.linear_wrap)[0] == 2


def test_a_block_of_a_compressed_texture_is_replaced(rig):
    image = rig.device.create_texture2d(Texture2DDesc(6, 6, Format.BC4_UNORM), bytes(32))
    rig.context.update_subresource(image, bytes([255, *[0] * 7]), box=Box(4, 4, 0, 6, 6, 1))
    rig.target(6, 6)
    picture = sample_across(rig, (0, 1), (0, 1), image=image, state=POINT)
    np.testing.assert_array_equal(picture[..., 0], np.pad(np.ones((2, 2)), (4, 0)))
