"""Shaders find in textures on `soft` what they find on `gl`."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Address, Bind, Device, Effect, Filter, Format, SamplerDesc, Texture2DDesc, Texture3DDesc
from engine.d3d.full_screen import full_screen_effect
from tests.support import slow

SIDE = 32
HALVES = Format.R16G16B16A16_FLOAT
WRAP = SamplerDesc(Filter.MIN_MAG_MIP_LINEAR, Address.WRAP, Address.WRAP, Address.WRAP)
FLAT, SLICES = Texture2DDesc(32, 16, HALVES, mip_levels=0), Texture2DDesc(8, 8, HALVES, mip_levels=0, array_size=3)
CUBE, CUBES = (Texture2DDesc(16, 16, HALVES, mip_levels=0, array_size=faces, cube=True) for faces in (6, 12))
DEPTHS = Texture2DDesc(8, 8, Format.D16_UNORM)

SOURCE = """
%s image;
SamplerState state;
SamplerComparisonState compare;

float4 main(float4 position : SV_Position) : SV_Target
{
    int2 pixel = position.xy;
    float2 uv = (position.xy - 16.3) / (position.y * 1.7 + 5);  // a floor that runs into the distance
    float3 way = float3(position.xy - 16.3, 17 - length(position.xy - 16)) + 0.123;
    uint4 size = 0;
    %s;
}
"""


@pytest.fixture(scope="module")
def devices():
    with Device("gl") as gl, Device("soft") as soft:
        yield gl, soft


def random_texture(device, desc):
    format, random = desc.format, np.random.default_rng(1)
    create = device.create_texture3d if isinstance(desc, Texture3DDesc) else device.create_texture2d
    texture = create(desc)
    for index in range(texture.mip_levels * texture.array_size):
        shape = format.shape(*texture.box(index).size)
        if format.dtype.kind == "f":
            data = random.random(shape).astype(format.dtype)
        else:
            data = random.integers(0, 256, (*shape[:3], format.size), np.uint8)
        if format.name.startswith("BC7"):
            data[..., 0] |= 128  # with no bit set, the block is in a reserved mode
        device.context.update_subresource(texture, data, subresource=index)
    return texture


def pictures(devices, declared, statement, desc, state=WRAP):
    compiled = full_screen_effect(shader.compile_source(SOURCE % (declared, statement)))
    for device in devices:
        target = Texture2DDesc(SIDE, SIDE, Format.R32G32B32A32_FLOAT, Bind.RENDER_TARGET)
        with device.create_texture2d(target) as target, random_texture(device, desc) as image:
            effect = Effect(device, compiled)
            device.context.clear_state()
            device.context.om_set_render_targets([target])
            effect["image"] = image
            for name in ("state", "compare"):
                if f"({name}," in statement:
                    effect[name] = state if name == "state" else device.states.shadow
            effect.apply()
            device.context.draw(3)
            yield device.context.read(target)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("declared", "statement", "desc"),
    [
        ("Texture2D", "return image.Sample(state, uv, int2(3, -2))", FLAT),
        ("Texture2D", "return image.SampleBias(state, uv, 1.25)", FLAT),
        ("Texture2D", "return image.SampleLevel(state, uv, pixel.y / 8.0)", FLAT),
        ("Texture2D", "return image.SampleGrad(state, uv, float2(0.1, 0), float2(0.02, 0.05))", FLAT),
        ("Texture2D", "return image.GatherBlue(state, uv, int2(1, 0))", FLAT),
        ("Texture2D", "return image.Load(int3(pixel % 4, pixel.y / 11), int2(1, 0))", FLAT),
        ("Texture2D", "return image.CalculateLevelOfDetail(state, uv) / 4", FLAT),
        ("Texture2D", "image.GetDimensions(2, size.x, size.y, size.z); return size", FLAT),
        ("Texture2D", "return image.SampleCmp(compare, uv, 0.5)", DEPTHS),
        ("Texture2D", "return image.GatherCmp(compare, uv, 0.5)", DEPTHS),
        ("Texture2DArray", "return image.Sample(state, float3(uv, pixel.x / 7.3 - 1))", SLICES),
        ("Texture2DArray", "image.GetDimensions(1, size.x, size.y, size.z, size.w); return size", SLICES),
        (
            "Texture3D",
            "return image.Sample(state, float3(uv, uv.x * 2))",
            Texture3DDesc(8, 4, 16, HALVES, mip_levels=0),
        ),
        ("TextureCube", "return image.SampleLevel(state, way, pixel.x / 8)", CUBE),
        ("TextureCube", "return image.SampleBias(state, float3(way.xy, 20), 2.5)", CUBE),
        ("TextureCube", "return image.GatherGreen(state, way)", CUBE),
        ("TextureCubeArray", "return image.SampleLevel(state, float4(-way, pixel.x & 1), 1)", CUBES),
        ("TextureCubeArray", "image.GetDimensions(size.x, size.y, size.z); return size", CUBES),
    ],
)
def test_each_kind_of_lookup(devices, declared, statement, desc):
    gl, soft = pictures(devices, declared, statement, desc)
    assert gl.any()
    np.testing.assert_allclose(soft, gl, atol=0.02)


@pytest.mark.parametrize(
    "format",
    [each if each in (Format.BC1_UNORM, Format.BC7_UNORM) else slow(each) for each in Format if "D32" not in each.name],
)
def test_each_format(devices, format):
    declared = f"Texture2D<{format.scalar}4>"
    gl, soft = pictures(
        devices, declared, "return image.Load(int3(pixel * 4 + pixel.yx % 4, 0))", Texture2DDesc(128, 128, format)
    )
    rough = format.is_compressed and "BC6H" not in format.name  # drivers round the colours between end points freely
    np.testing.assert_allclose(soft, gl, rtol=1e-6, atol=0.02 if rough else 0.003 if format.is_srgb else 0)
