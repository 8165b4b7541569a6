"""`Buffer<T>` and `RWBuffer<T>`, and clearing unordered access views."""

import numpy as np
import pytest

from engine.d3d import Bind, BufferDesc, Format, Texture2DDesc, Texture3DDesc, UnorderedAccessViewDesc, Usage

BOTH = Bind.SHADER_RESOURCE | Bind.UNORDERED_ACCESS
READ = """
Buffer<{0}4> numbers;
float4 main(float4 position : SV_Position) : SV_Target
{{
    uint count;
    numbers.GetDimensions(count);
    return position.x > 3 ? count : float4(numbers[position.x]);
}}
"""


def typed(rig, format, data, flags=Bind.SHADER_RESOURCE, **fields):
    desc = BufferDesc(bind_flags=flags, format=format, **fields)
    return rig.device.create_buffer(desc, np.array(data, format.dtype))


@pytest.mark.parametrize(
    ("format", "data", "expected"),
    [
        (Format.R8_UNORM, [51, 255], [[0.2, 0, 0, 1], [1, 0, 0, 1]]),
        (Format.R16G16_FLOAT, [1, -2, 0.5, 8], [[1, -2, 0, 1], [0.5, 8, 0, 1]]),
        (Format.R32G32B32_FLOAT, [1, 2, 3, 4, 5, 6], [[1, 2, 3, 1], [4, 5, 6, 1]]),
        (Format.R8G8B8A8_SINT, [1, -2, 3, -4, 5, 6, 7, -128], [[1, -2, 3, -4], [5, 6, 7, -128]]),
        (Format.R16_UINT, [7, 65535], [[7, 0, 0, 1], [65535, 0, 0, 1]]),
    ],
)
def test_elements_are_converted_and_past_the_end_are_zeros(rig, format, data, expected):
    rig.target(4, 1)
    rig.shade(READ.format(format.scalar), numbers=typed(rig, format, data))
    np.testing.assert_allclose(rig.read()[0], [*expected, [0] * 4, [2] * 4], atol=1e-6)


@pytest.mark.parametrize("usage", [Usage.DEFAULT, Usage.DYNAMIC])
def test_each_draw_reads_what_was_written_before_it(rig, usage):
    numbers = typed(rig, Format.R32_FLOAT, [1, 1, 1], usage=usage)
    rig.target(3, 1)
    rig.shade(READ.format("float"), numbers=numbers)
    for x in (1, 2):
        rig.context.update_subresource(numbers, np.float32([x + 1] * 3))
        rig.context.ia_set_vertex_buffers(0, [rig.device.create_vertex_buffer(rig.vertices(rig.corners((x, 0, 3, 1))))])
        rig.context.draw(6)
    assert rig.read()[0, :, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("format", "start", "expected"),
    [
        (Format.R32G32B32A32_FLOAT, 0.2, [0.45, 1.2, 0.2, -0.8]),
        (Format.R16G16_FLOAT, 0.5, [0.75, 1.5]),
        (Format.R8G8B8A8_UNORM, 51, [115, 255, 51, 0]),
    ],
)
def test_a_compute_shader_reads_and_writes_elements_and_nothing_outside(compute, format, start, expected):
    source = """
    RWBuffer<float4> numbers;
    [numthreads(8, 1, 1)] void main(int id : SV_DispatchThreadID)
    {
        if (id != 3) numbers[id - 2] += float4(0.25, 1, 0, -1);
    }
    """
    numbers = typed(compute, format, np.full((3, format.count), start), BOTH)
    compute.dispatch(source, numbers=numbers)
    found = compute.context.read(numbers).view(format.dtype).reshape(3, -1)
    np.testing.assert_allclose(found, [expected, [start] * format.count, expected], atol=1e-6)


def test_atomics_make_a_histogram(compute):
    source = """
    Buffer<uint> values; RWBuffer<uint> bins;
    [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID) { InterlockedAdd(bins[values[id]], 1); }
    """
    values, bins = np.random.default_rng(1).integers(0, 20, 1024), typed(compute, Format.R32_UINT, [0] * 16, BOTH)
    compute.dispatch(source, 16, values=typed(compute, Format.R8_UINT, values), bins=bins)
    assert compute.context.read(bins).view("u4").tolist() == np.bincount(values)[:16].tolist()


@pytest.mark.parametrize(
    ("format", "values", "texel"),
    [
        (Format.R8G8B8A8_UNORM, (0.2, 7.0, -1.0, np.nan), [51, 255, 0, 0]),
        (Format.B8G8R8A8_UNORM, (0.2, 0.4, 0.6, 0.8), [153, 102, 51, 204]),
        (Format.R8G8_SNORM, (-3.0, 0.5, 0, 0), [-127, 64]),
        (Format.R16G16_FLOAT, (-1.5, 1e9, 0, 0), [-1.5, np.inf]),
        (Format.R11G11B10_FLOAT, (1.0, -1.0, 1e9, 0), [0x3C0 | 0x3DF << 22]),
        (Format.R10G10B10A2_UNORM, (1.0, 0, 0, 1), [0xC000_03FF]),
        (Format.R8G8_UINT, (0x1FE, 3, 0, 0), [0xFE, 3]),
        (Format.R32_SINT, (-5, 0, 0, 0), [-5]),
        (Format.R32G32B32A32_FLOAT, (0x3F80_0000, 0, 0x4000_0000, 0), [1, 0, 2, 0]),
    ],
)
def test_a_clear_fills_one_mip_of_all_slices(compute, format, values, texel):
    context, is_float = compute.context, isinstance(values[0], float)
    image = compute.device.create_texture2d(Texture2DDesc(6, 4, format, BOTH, mip_levels=2, array_size=2))
    clear = context.clear_unordered_access_view_float if is_float else context.clear_unordered_access_view_uint
    clear(compute.device.create_unordered_access_view(image, UnorderedAccessViewDesc(1)), values)
    for layer in range(2):
        assert context.read(image, image.subresource(1, layer)).tolist() == [[texel] * 3] * 2
        assert not context.read(image, image.subresource(0, layer)).any()


def test_a_clear_fills_volumes_and_buffers(compute):
    device, context = compute.device, compute.context
    volume = device.create_texture3d(Texture3DDesc(2, 2, 3, Format.R32_FLOAT, BOTH))
    structured = device.create_buffer(BufferDesc(24, BOTH, structure_byte_stride=12))
    pairs = typed(compute, Format.R16G16_UNORM, [0] * 6, BOTH)
    context.clear_unordered_access_view_float(volume, (2.5, 0, 0, 0))
    context.clear_unordered_access_view_uint(structured, (9, 1, 1, 1))
    context.clear_unordered_access_view_float(pairs, (1, 0.2, 0, 0))
    assert (context.read(volume) == 2.5).all()
    assert context.read(structured).view("u4").tolist() == [9] * 6
    assert context.read(pairs).view("u2").tolist() == [65535, 13107] * 3


def test_a_clear_comes_after_the_draws_that_read_the_buffer(compute):
    numbers = typed(compute, Format.R32_FLOAT, [5, 6], BOTH)
    compute.target(2, 1)
    compute.shade(READ.format("float"), numbers=numbers)
    compute.context.clear_unordered_access_view_float(numbers, (1, 0, 0, 0))
    assert compute.read()[0, :, 0].tolist() == [5, 6]
    compute.context.draw(6)
    assert compute.read()[0, :, 0].tolist() == [1, 1]
