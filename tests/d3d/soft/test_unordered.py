"""Textures that shaders write, within Direct3D's bounds."""

import numpy as np
import pytest

from engine import shader
from engine.d3d import Bind, Device, Format, Texture2DDesc, UnorderedAccessViewDesc
from engine.testing import run_compute


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        (Format.R8_UNORM, [51]),
        (Format.R8G8_SNORM, [25, -127]),
        (Format.B8G8R8A8_UNORM, [255, 0, 51, 255]),
        (Format.R16G16B16A16_FLOAT, [0.2, -3, 7, 1]),
    ],
)
def test_a_store_is_converted_and_one_outside_is_dropped(format, expected):
    source = """
    RWTexture2D<float4> image;
    [numthreads(8, 8, 1)] void main(int2 id : SV_DispatchThreadID)
    {
        if (id.x != 3) image[id - 2] = float4(0.2, -3, 7, 1);
    }
    """
    with Device("soft") as device:
        image = device.create_texture2d(Texture2DDesc(6, 4, format, Bind.UNORDERED_ACCESS, mip_levels=2))
        device.context.cs_set_shader(device.create_compute_shader(shader.compile_source(source, stage="cs")))
        view = device.create_unordered_access_view(image, UnorderedAccessViewDesc(1))
        device.context.cs_set_unordered_access_views(0, [view])
        device.context.dispatch(1)
        row = np.array([expected, [0] * format.count, expected], format.dtype)
        np.testing.assert_array_equal(device.context.read(image, 1), [row, row])
        assert not device.context.read(image).any()
        assert np.count_nonzero(image.handle.levels[1]._padded) == 2 * np.count_nonzero(row)


def test_atomics_count_every_lane_that_is_inside(tmp_path):
    path = tmp_path / "count.hlsl"
    path.write_text("""
    RWTexture2D<int> cells;
    [numthreads(64, 1, 1)] void main(int id : SV_DispatchThreadID)
    {
        InterlockedAdd(cells[int2(id % 4 - 1, 0)], id);
        InterlockedMin(cells[int2(0, 1)], 5 - id);
        InterlockedCompareStore(cells[int2(1, 1)], id == 9 ? 0 : -1, id);
    }
    """)
    found = run_compute(path, groups=2, driver="soft", textures={"cells": np.zeros((2, 2), np.int32)})["cells"]
    assert found.tolist() == [[sum(range(1, 128, 4)), sum(range(2, 128, 4))], [-122, 9]]
