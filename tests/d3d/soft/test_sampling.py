"""Sampling, against a plain model of Direct3D's rules in NumPy."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from engine.d3d import Address, Bind, Comparison, Device, Filter, Format, SamplerDesc, Texture2DDesc, Texture3DDesc
from engine.d3d.soft.texels import srgb_to_linear_table
from engine.d3d.soft.textures.operations import TextureOperations
from engine.native import F32
from engine.shader.cpu.host import Sample, Texel
from tests.d3d.soft.probe import ask, declared, sample

FLOAT4, BYTES, SRGB = Format.R32G32B32A32_FLOAT, Format.R8G8B8A8_UNORM, Format.R8G8B8A8_UNORM_SRGB
DRAWN = Bind.SHADER_RESOURCE | Bind.RENDER_TARGET
BORDER = (0.25, 0.5, 0.75, 0.125)
WILD = np.float32([np.nan, np.inf, -np.inf, 3e38, -3e38, 2.0**31, -(2.0**31), 65536.5, -1e-9, 0, 1, 0.99999994])


def make(desc):
    """A view of random texels, and for each mip what a shader should see as `[layer, row, column, 4]`."""
    textures, random, format = TextureOperations(), np.random.default_rng(3), desc.format
    with Device("null") as device:
        texture = (device.create_texture3d if isinstance(desc, Texture3DDesc) else device.create_texture2d)(desc)
        texture.handle, mips = textures.create(texture), [[] for _ in range(texture.mip_levels)]
        for index in range(texture.mip_levels * texture.array_size):
            shape = format.shape(*texture.box(index).size)
            if format.dtype.kind == "f":
                seen = data = random.random(shape).astype(format.dtype)
            else:
                data = random.integers(0, np.iinfo(format.dtype).max + 1, shape).astype(format.dtype)
                seen = data / np.iinfo(format.dtype).max
            if format.is_srgb:
                seen[..., :3] = srgb_to_linear_table()[data[..., :3]]
            textures.write_texture(texture, index, texture.box(index), data)
            whole = np.broadcast_to([0.0, 0, 0, 1], (*shape[:3], 4)).copy()
            whole[..., : format.count] = seen
            mips[index % texture.mip_levels].append(whole[..., [2, 1, 0, 3]] if format.name[0] == "B" else whole)
        return textures.create(device.create_shader_resource_view(texture)), [np.concatenate(mip) for mip in mips]


def sampler(address, filter=Filter.MIN_MAG_MIP_LINEAR, **fields):
    return SamplerDesc(filter, address, address, address, border_color=BORDER, **fields)


def places(axes, count=256, reach=2.0):
    return np.random.default_rng(5).uniform(0.5 - reach, 0.5 + reach, (count, axes)).astype(np.float32)


def fetch(texels, indices, address):
    """`texels` has an axis for each column of `indices`, in the opposite order."""
    size = np.array(texels.shape[-2::-1])
    mirrored = np.where(indices < 0, -1 - indices, indices)
    folded = {
        Address.WRAP: indices % size,
        Address.MIRROR: np.where(mirrored // size % 2, size - 1 - mirrored % size, mirrored % size),
        Address.MIRROR_ONCE: mirrored,
    }.get(address, indices)
    found = texels[*folded.clip(0, size - 1).T[::-1]]
    is_outside = ((indices < 0) | (indices >= size)).any(axis=1, keepdims=True)
    return np.where(is_outside, BORDER, found) if address is Address.BORDER else found


def filtered(texels, where, address, linear=True, offset=0):
    position = np.float64(where) * texels.shape[-2::-1] + offset - 0.5 * linear
    first, total = np.floor(position).astype(int), 0
    for step in product((0, 1) if linear else (0,), repeat=where.shape[1]):
        weight = np.where(step, position - first, 1 - (position - first) * linear).prod(axis=1, keepdims=True)
        total += weight * fetch(texels, first + step, address)
    return total


def close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("address", Address)
@pytest.mark.parametrize(("format", "bind"), [(BYTES, Bind.SHADER_RESOURCE), (FLOAT4, DRAWN)])
def test_each_address_mode_with_an_offset(address, format, bind):
    view, mips = make(Texture2DDesc(5, 3, format, bind))
    for filter in (Filter.MIN_MAG_MIP_POINT, Filter.MIN_MAG_MIP_LINEAR):
        expected = filtered(mips[0][0], places(2), address, filter.min_linear, (2, -1))
        close(sample(view, sampler(address, filter), places(2), offset=(2, -1)), expected)


@pytest.mark.parametrize(
    "desc",
    [
        *(Texture2DDesc(7, 4, Format[name]) for name in ("R8_UNORM", "R8G8_UNORM", "R32_FLOAT", "R32G32B32_FLOAT")),
        *(
            Texture2DDesc(7, 4, Format[name])
            for name in ("R16G16B16A16_FLOAT", "B8G8R8A8_UNORM", "B8G8R8A8_UNORM_SRGB")
        ),
        Texture2DDesc(7, 4, SRGB),
        Texture2DDesc(7, 4, SRGB, DRAWN),
    ],
    ids=lambda desc: f"{desc.format.name}-{desc.bind_flags.value}",
)
def test_texels_of_each_size_are_filtered_alike_at_any_width(desc):
    view, mips = make(desc)
    found = [sample(view, sampler(Address.WRAP), places(2), lanes) for lanes in (4, 8, 16)]
    close(found[0], filtered(mips[0][0], places(2), Address.WRAP))
    assert found[0].tobytes() == found[1].tobytes() == found[2].tobytes()


@pytest.mark.parametrize("filter", [each for each in Filter if each is not Filter.ANISOTROPIC])
def test_each_lane_gets_its_own_mips_and_filter(filter):
    view, mips = make(Texture2DDesc(16, 9, SRGB, mip_levels=0))
    where, lod = places(2), np.random.default_rng(6).uniform(-2, 6, 256).astype(np.float32)
    level = (lod + 0.25).clip(0, 3.5)[:, None]
    level = level if filter.mip_linear else np.floor(level + 0.5)
    expected = 0
    for number, mip in enumerate(mips):
        small, large = (filtered(mip[0], where, Address.WRAP, it) for it in (filter.min_linear, filter.mag_linear))
        expected += np.maximum(1 - abs(level - number), 0) * np.where(lod[:, None] > -0.25, small, large)
    close(sample(view, sampler(Address.WRAP, filter, mip_lod_bias=0.25, max_lod=3.5), where, lod=lod), expected)


@pytest.mark.parametrize("filter", [Filter.MIN_MAG_MIP_LINEAR, Filter.ANISOTROPIC])
def test_a_quad_gets_the_same_bits_whatever_shares_its_vector(filter):
    view, _ = make(Texture2DDesc(32, 32, BYTES, mip_levels=0))
    spread = np.random.default_rng(7).uniform(0, 1, (64, 1, 2)) ** 4
    quads, state = places(2).reshape(64, 4, 2) * spread, sampler(Address.WRAP, filter, max_anisotropy=8)
    alone = sample(view, state, quads.reshape(-1, 2), lanes=4).reshape(64, 4, 4)
    together = sample(view, state, quads[::-1].reshape(-1, 2), lanes=16).reshape(64, 4, 4)
    assert alone.tobytes() == together[::-1].tobytes()


def test_the_level_of_detail_is_the_logarithm_of_the_longer_step():
    view, _ = make(Texture2DDesc(64, 16, BYTES, mip_levels=0))
    quads = np.float32(places(2).reshape(64, 4, 2) * np.geomspace(1e-3, 1, 64)[:, None, None])
    found = ask(
        view,
        lambda textures, uv, mask: textures.level_of_detail(Sample(declared(view), 0, tuple(uv), mask)),
        quads.reshape(-1, 2).T,
    ).view(np.float32)
    exact = np.log2(np.linalg.norm((quads[:, 1:3] - quads[:, :1]) * (64, 16), axis=2).max(axis=1)).repeat(4)
    np.testing.assert_allclose(found, np.stack([exact.clip(0, 6), exact], axis=1), atol=0.05)


def test_the_level_of_detail_of_a_cube_follows_the_place_on_the_face():
    view, _ = make(Texture2DDesc(64, 64, BYTES, mip_levels=0, array_size=6, cube=True))
    centres = np.random.default_rng(9).uniform(-1, 1, (64, 1, 3)) - np.array([0, 3, 0])
    quads = np.float32(centres + places(3, reach=0.5).reshape(64, 4, 3) * 0.02)
    found = ask(
        view,
        lambda textures, way, mask: textures.level_of_detail(Sample(declared(view), 0, tuple(way), mask)),
        quads.reshape(-1, 3).T,
    ).view(np.float32)
    on_face = quads[..., ::2] / quads[..., 1:2] * 32
    exact = np.log2(np.linalg.norm(on_face[:, 1:3] - on_face[:, :1], axis=2).max(axis=1))
    np.testing.assert_allclose(found[:, 1], exact.repeat(4), atol=0.07)


def test_anisotropy_averages_along_the_longer_axis():
    view, mips = make(Texture2DDesc(32, 32, FLOAT4, mip_levels=0))

    def question(textures, uv, mask):
        gradients = (F32(0.0), F32(2 / 32)), (F32(8 / 32), F32(0.0))
        return textures.sample(Sample(declared(view), 0, tuple(uv), mask, gradients=gradients))

    for most, mip, steps in ((16, 1, (-3, -1, 1, 3)), (2, 2, (-2, 2))):
        found = ask(view, question, places(2).T, sampler(Address.WRAP, Filter.ANISOTROPIC, max_anisotropy=most))
        taps = [filtered(mips[mip][0], places(2) + np.array([step / 32, 0]), Address.WRAP) for step in steps]
        close(found.view(np.float32), np.mean(taps, axis=0))


def test_volumes_are_filtered_in_depth_and_arrays_are_not():
    view, mips = make(Texture3DDesc(4, 3, 5, BYTES))
    close(sample(view, sampler(Address.MIRROR), places(3)), filtered(mips[0], places(3), Address.MIRROR))
    view, mips = make(Texture2DDesc(4, 3, BYTES, array_size=3))
    slices = np.array([filtered(each, places(3)[:, :2], Address.WRAP) for each in mips[0]])
    close(
        sample(view, sampler(Address.WRAP), places(3)),
        slices[np.rint(places(3)[:, 2]).clip(0, 2).astype(int), range(256)],
    )


def test_a_gather_keeps_its_order_in_a_mirror():
    view, mips = make(Texture2DDesc(5, 4, BYTES))
    first = np.floor(places(2) * (5, 4) - 0.5).astype(int)
    expected = [fetch(mips[0][0], first + step, Address.MIRROR)[:, 2] for step in ((0, 1), (1, 1), (1, 0), (0, 0))]
    close(sample(view, sampler(Address.MIRROR), places(2), gather=2), np.transpose(expected))


@pytest.mark.parametrize("address", [Address.CLAMP, Address.BORDER])
def test_comparisons_are_filtered(address):
    view, mips = make(Texture2DDesc(6, 6, Format.D16_UNORM))
    state = sampler(address, comparison_func=Comparison.GREATER)
    found = sample(view, state, places(2, reach=0.7), reference=np.full(256, 0.4))
    padded = np.pad(mips[0][0], ((3, 3), (3, 3), (0, 0)), "edge")
    if address is Address.BORDER:
        padded = np.pad(mips[0][0], ((3, 3), (3, 3), (0, 0)), constant_values=BORDER[0])
    close(found[:, 0], filtered(padded < 0.4, places(2, reach=0.7) / 2 + 0.25, Address.CLAMP)[:, 0])


@pytest.mark.parametrize("format", [BYTES, FLOAT4])
def test_a_cube_has_no_seam_at_its_edges_or_corners(format):
    view, _ = make(Texture2DDesc(3, 3, format, array_size=12, cube=True))
    ways = places(3, 1024).clip(-0.5, 1.5) - 0.5  # most lie on an edge or a corner
    nudges = np.random.default_rng(8).uniform(-1e-5, 1e-5, (2, 1024, 3))
    one, other = (sample(view, SamplerDesc(), np.column_stack([ways + it, np.ones(1024)])) for it in nudges)
    np.testing.assert_allclose(one, other, atol=1e-3)
    assert one.std() > 0.1


def test_an_infinite_neighbour_with_no_weight_is_left_out():
    with Device("null") as device:
        textures, texture = TextureOperations(), device.create_texture2d(Texture2DDesc(2, 1, Format.R32_FLOAT))
        texture.handle = textures.create(texture)
        textures.write_texture(texture, 0, texture.box(), np.float32([np.inf, 3]))
        view = textures.create(device.create_shader_resource_view(texture))
    assert list(sample(view, SamplerDesc(), [(0.25, 0.5), (0.75, 0.5), (9, 9), (-9, 9)], lanes=4)[:, 0]) == [
        np.inf,
        3,
        3,
        np.inf,
    ]


@pytest.mark.parametrize(
    ("desc", "state"),
    [
        *((Texture2DDesc(5, 3, BYTES, mip_levels=0, array_size=2), sampler(address)) for address in Address),
        (Texture2DDesc(8, 4, BYTES, DRAWN, array_size=2), sampler(Address.CLAMP)),
        (Texture2DDesc(8, 4, BYTES, array_size=2), sampler(Address.WRAP, Filter.ANISOTROPIC, max_anisotropy=4)),
        (Texture2DDesc(4, 4, BYTES, mip_levels=0, array_size=6, cube=True), SamplerDesc()),
        (Texture2DDesc(4, 4, BYTES, array_size=6, cube=True), SamplerDesc(Filter.MIN_MAG_MIP_POINT)),
        (Texture3DDesc(3, 2, 5, BYTES, mip_levels=0), sampler(Address.WRAP, min_lod=np.nan, mip_lod_bias=np.inf)),
    ],
)
def test_no_coordinate_leads_outside(desc, state):
    """All texels are white, and all other memory is hardly so."""
    view, _ = make(desc)
    for level in view._storage.levels:
        level.texels[...] = 255
        level.update_apron(slice(None))
    where = np.array(list(product(WILD, repeat=3)))
    state = replace(state, border_color=(1, 1, 1, 1))
    for extras in ({}, {"lod": np.resize(WILD[:-1], len(where))}):
        assert (sample(view, state, where, **extras) == 1).all()


def test_loading_outside_gives_zeros():
    view, mips = make(Texture2DDesc(5, 4, FLOAT4, mip_levels=2, array_size=2))
    where = np.int32(list(product([-(2**31), -1, 0, 1, 2, 4, 5, 2**31 - 1], repeat=4)))
    found = ask(
        view, lambda textures, at, mask: textures.load(Texel(declared(view), tuple(at[:3]), mask, level=at[3])), where.T
    )
    expected = np.zeros((len(where), 4))
    for number, mip in enumerate(mips):
        inside = ((where[:, :3] >= 0) & (where[:, :3] < mip.shape[2::-1])).all(axis=1) & (where[:, 3] == number)
        expected[inside] = mip[*where[inside].T[2::-1]]
    np.testing.assert_array_equal(found.view(np.float32), expected)


def test_a_texture_of_another_kind_than_the_shader_declares_reads_as_zeros():
    view, _ = make(Texture2DDesc(2, 2, BYTES))
    volume = replace(declared(view), dimension="3d")
    assert not ask(
        view, lambda textures, at, mask: textures.sample(Sample(volume, 0, tuple(at), mask)), places(3).T
    ).any()
