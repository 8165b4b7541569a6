"""Which samples the soft driver covers, against exact arithmetic."""

import numpy as np
import pytest

from engine.d3d import Blend, BlendDesc, Format, QueryKind, Rect, Topology
from engine.d3d.soft.fragments.targets import SAMPLE_POSITIONS
from tests.d3d.rig import FLOAT4
from tests.d3d.soft.scene import load, rasterize, use_shader

SIDE = 128  # a power of two, so that a place in pixels survives the trip through clip space


def start_counting(rig, samples=1):
    rig.target(SIDE, SIDE, FLOAT4, samples=samples)
    rasterize(rig)
    rig.context.om_set_blend_state(rig.device.states.get(BlendDesc.of(Blend.ONE, Blend.ONE)))


def samples_of(rig):
    rig.context.finish()
    return rig.color.handle.levels[0].texels


def exact_counts(triangles, samples):
    """How many triangles hold each sample. Corners are in subpixels."""
    within = np.array(SAMPLE_POSITIONS[samples])[:, :, None, None]
    y, x = np.mgrid[:SIDE, :SIDE] * 256 + 128
    x, y = x + within[:, 0], y + within[:, 1]
    counts = np.zeros(x.shape, int)
    for a, b, c in triangles:
        if (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]):
            b, c = c, b
        inside = np.ones(x.shape, bool)
        for (ax, ay), (bx, by) in ((a, b), (b, c), (c, a)):
            inside &= (bx - ax) * (y - ay) - (by - ay) * (x - ax) > -int(by < ay or (by == ay and bx > ax))
        counts += inside
    return counts


@pytest.mark.parametrize("samples", SAMPLE_POSITIONS)
def test_triangles_of_every_size_cover_just_their_samples(rig, samples):
    random = np.random.default_rng(samples)
    sizes = np.geomspace(0.5, 7000, 120)[:, None, None] * 256
    corners = random.uniform(0, SIDE * 256, (120, 1, 2)) + random.uniform(-1, 1, (120, 3, 2)) * sizes
    corners[::3, 2] = corners[::3, 1] + random.uniform(-300, 300, (40, 2))  # slivers
    corners[1::3] = np.round(corners[1::3] / 128) * 128  # edges through samples
    corners = corners.astype(np.int64)
    start_counting(rig, samples)
    rig.draw(corners.reshape(-1, 2) / 256)
    np.testing.assert_array_equal(samples_of(rig)[..., 0], exact_counts(corners, samples))


@pytest.mark.parametrize("samples", [1, 4])
def test_a_closed_mesh_around_the_eye_covers_each_sample_once(rig, samples):
    """Its triangles are cut by the near plane and by every side of the guard band."""
    random = np.random.default_rng(2)
    for _ in range(8):
        tips = np.vstack([np.eye(3), -np.eye(3)]) @ np.linalg.qr(random.normal(size=(3, 3)))[0]
        x, y, z = np.array([tips[[a, b, c]] for a in (0, 3) for b in (1, 4) for c in (2, 5)]).reshape(-1, 3).T
        start_counting(rig, samples)
        load(rig, np.column_stack([x, y, z - 1e-3, z, np.ones((24, 4))]))
        rig.context.draw(24)
        assert (samples_of(rig) == 1).all()


def test_a_scissor_can_end_at_any_pixel(rig):
    query = rig.device.create_query(QueryKind.OCCLUSION)
    for left, top, right, bottom in [(1, 3, 66, 65), (63, 63, 65, 65), (5, 5, 5, 9), (-50, 120, 3, 900)]:
        start_counting(rig)
        rasterize(rig, scissor_enable=True)
        rig.context.rs_set_scissor_rects([Rect(left, top, right, bottom)])
        rig.context.begin(query)
        rig.fill()
        rig.context.end(query)
        expected = np.zeros((SIDE, SIDE))
        expected[top:bottom, max(left, 0) : right] = 1
        np.testing.assert_array_equal(rig.read()[..., 0], expected)
        assert rig.context.get_data(query, wait=True) == expected.sum()


def test_a_strip_of_lines_draws_each_joint_once(rig):
    angles = np.linspace(0, 2 * np.pi, 41) + 0.1
    start_counting(rig)
    rig.context.ia_set_primitive_topology(Topology.LINE_STRIP)
    rig.draw(np.column_stack([np.cos(angles), np.sin(angles)]) * 50 + 64)
    counts = rig.read()[..., 0]
    neighbors = sum(np.roll(counts, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1)) - counts
    assert counts.max() == 1
    assert neighbors[counts > 0].min() == 2


def test_the_centroid_stays_inside_and_coverage_ignores_depth(rig):
    rig.target(8, 8, FLOAT4, Format.D32_FLOAT, samples=4)
    rig.fill((0, 0, 0, 0), z=0.1, rect=(0, 0, 0.5, 8))
    rig.load([(0, 0), (7.3, 0), (0, 6.6)], color=np.eye(4)[:3])
    main = "float4 main(Corner c, uint mask : SV_Coverage) : SV_Target { return float4(c.color.rgb, mask); }"
    use_shader(rig, main, "centroid")
    rig.context.draw(3)
    samples = samples_of(rig)
    assert samples[..., :3].min() >= 0
    assert samples[:, 1, 0, 3].tolist() == [0, 15, 0, 15]
    assert 0 < samples[:, 3, 3, 3].max() < 15


@pytest.mark.parametrize("format", [Format.R16_UINT, Format.R32_UINT, None])
@pytest.mark.parametrize(
    ("strip", "listing", "corners"),
    [(Topology.LINE_STRIP, Topology.LINE_LIST, 2), (Topology.TRIANGLE_STRIP, Topology.TRIANGLE_LIST, 3)],
)
def test_long_strips_with_cuts_are_their_lists(rig, format, strip, listing, corners):
    """Winding, ids and the first vertex must carry over from chunk to chunk, and start anew at a cut."""
    ends = [0, 1, 3, 510, 513, 1300, 1301, 1536, 1700] if format else [1700]
    runs = np.split(np.arange(1700), ends[:-1])
    windows = [
        run[at + np.array((0, 2, 1) if corners == 3 and at % 2 else range(corners))]
        for run in runs
        for at in range(len(run) - corners + 1)
    ]
    cut_strips = np.concatenate([np.append(run, -1) for run in runs])
    main = """float4 main(Corner c, uint id : SV_PrimitiveID, bool front : SV_IsFrontFace) : SV_Target
        { return float4(c.color.x, id, front, 1); }"""

    def image(topology, indices, format):
        start_counting(rig)
        rig.load(np.random.default_rng(5).uniform(0, SIDE, (1700, 2)), np.arange(1700)[:, None])
        use_shader(rig, main, "nointerpolation")
        rig.context.ia_set_primitive_topology(topology)
        if format:
            rig.context.ia_set_index_buffer(rig.device.create_index_buffer(indices.astype(format.dtype)), format)
            rig.context.draw_indexed_instanced(indices.size, 2)
        else:
            rig.context.draw_instanced(1700, 2)
        return rig.read()

    expected = image(listing, np.array(windows), Format.R32_UINT)
    assert expected[..., 3].mean() > 5
    np.testing.assert_array_equal(image(strip, cut_strips, format), expected)


@pytest.mark.parametrize("samples", [2, 8])
def test_a_shader_is_told_the_places_that_are_sampled(rig, samples):
    source = rig.target(1, 1, FLOAT4, samples=samples)
    rig.target(samples, 1)
    load(rig, [(x, y, 0, 1, 0, 0, 0, 0) for x, y in ((-1, 1), (3, 1), (-1, -3))])
    use_shader(
        rig,
        "Texture2DMS<float4> image; float4 main(Corner corner) : SV_Target"
        "{ return image.GetSamplePosition(corner.position.x).xyxy; }",
    )
    rig.context.ps_set_shader_resources(0, [source])
    rig.context.draw(3)
    np.testing.assert_array_equal(rig.read()[0, :, :2] * 256, SAMPLE_POSITIONS[samples])
