"""`Texture1D` and its array and writable forms."""

import numpy as np
import pytest

from engine.d3d import Address, Bind, Format, RenderTargetViewDesc, SamplerDesc, ShaderResourceViewDesc, Texture1DDesc

RAMP = np.float32([10, 20, 40, 80])
BORDERED = SamplerDesc(address_u=Address.WRAP, address_v=Address.BORDER, border_color=(999, 0, 0, 0))


def ramps(rig, slices=1):
    desc = Texture1DDesc(4, Format.R32_FLOAT, mip_levels=0, array_size=slices)
    return rig.device.create_texture1d(desc, [RAMP + 100 * index for index in range(slices)])


def evaluate(rig, declaration, expressions, **parameters):
    """One pixel for each expression. `one` is 1, but not a constant."""
    cases = "".join(f"case {index}: return {each};" for index, each in enumerate(expressions))
    rig.target(len(expressions), 1)
    source = f"""{declaration}; SamplerState state; int one;
    float4 main(float4 position : SV_Position) : SV_Target {{ switch (int(position.x)) {{ {cases} }} return 0; }}"""
    rig.shade(source, state=BORDERED, one=1, **parameters)
    return rig.read()[0, :, 0].tolist()


def test_every_kind_of_lookup(rig):
    expected = {
        "image.SampleLevel(state, 0.25, 0)": 15,
        "image.SampleLevel(state, 1.125, 0)": 10,
        "image.SampleLevel(state, 0.25, 1)": 15,
        "image.SampleLevel(state, 0.125, 0, 2)": 40,
        "image.SampleLevel(state, 0.125, 0, one)": 20,
        "image.SampleGrad(state, 0.75, 0.5, 0.0)": 60,
        "image.Load(int2(2, 0))": 40,
        "image.Load(int2(0, 2))": 37.5,
        "image.Load(int2(2, 0), 1)": 80,
        "image[4]": 0,
        "width(1)": 2,
    }
    declaration = (
        "Texture1D image; float width(uint mip) { uint w, mips; image.GetDimensions(mip, w, mips); return w; }"
    )
    assert evaluate(rig, declaration, expected, image=ramps(rig)) == pytest.approx([*expected.values()], abs=0.1)


def test_derivatives_choose_the_mip(rig):
    rig.target(2, 2)
    source = """Texture1D image; SamplerState state;
    float4 main(float4 position : SV_Position) : SV_Target { return image.Sample(state, position.x / 2); }"""
    rig.shade(source, image=ramps(rig))
    np.testing.assert_allclose(rig.read()[0, :, 0], [15, 60], atol=0.1)


def test_an_array_takes_its_slice_last(rig):
    expected = {"image.SampleLevel(state, float2(0.25, 2), 0)": 215, "image.Load(int3(3, 1, 0))": 180, "size()": 43}
    declaration = "Texture1DArray image; float size() { uint w, n; image.GetDimensions(w, n); return 10 * w + n; }"
    assert evaluate(rig, declaration, expected, image=ramps(rig, 3)) == pytest.approx([*expected.values()], abs=0.1)


def test_a_view_of_one_slice_is_no_array(rig):
    view = rig.device.create_shader_resource_view(ramps(rig, 3), ShaderResourceViewDesc(0, 1, 1, 1))
    assert evaluate(rig, "Texture1D image", ["image[2]"], image=view) == [140]


def test_it_can_be_drawn_on_and_read(rig):
    row = rig.device.create_texture1d(Texture1DDesc(4, bind_flags=Bind.RENDER_TARGET, array_size=2))
    rig.context.om_set_render_targets([rig.device.create_render_target_view(row, RenderTargetViewDesc(0, 1))])
    rig.fill(rect=(1, 0, 3, 4))
    assert rig.context.read(row, 1).tolist() == [[0] * 4, [255] * 4, [255] * 4, [0] * 4]


def test_a_compute_shader_writes_to_one(compute):
    source = """
    RWTexture1D<uint> row; RWTexture1DArray<float> rows;
    [numthreads(8, 1, 1)] void main(uint id : SV_DispatchThreadID)
    {
        uint width;
        row.GetDimensions(width);
        InterlockedAdd(row[id % 4], id + width);
        rows[uint2(id, 1)] += id;
    }
    """
    row = compute.device.create_texture1d(Texture1DDesc(3, Format.R32_UINT, Bind.UNORDERED_ACCESS))
    rows = compute.device.create_texture1d(Texture1DDesc(3, Format.R32_FLOAT, Bind.UNORDERED_ACCESS, array_size=2))
    compute.dispatch(source, row=row, rows=rows)
    assert compute.context.read(row).ravel().tolist() == [10, 12, 14]
    assert [compute.context.read(rows, index).ravel().tolist() for index in range(2)] == [[0, 0, 0], [0, 1, 2]]


@pytest.mark.parametrize(("kind", "point"), [("Texture1D", "0.625"), ("Texture1DArray", "float2(0.625, 1)")])
def test_depths_can_be_compared(rig, kind, point):
    slices = 1 + kind.endswith("Array")
    depths = rig.device.create_texture1d(Texture1DDesc(4, Format.D32_FLOAT, array_size=slices), [RAMP / 100] * slices)
    lookups = [f"image.SampleCmpLevelZero(test, {point}, {rest})" for rest in ("0.3", "0.5", "0.5, 1")]
    declaration = f"{kind} image; SamplerComparisonState test"
    assert evaluate(rig, declaration, lookups, image=depths, test=rig.device.states.shadow) == [1, 0, 1]
