"""Direct3D's conventions, against pixels that are worked out here."""

import numpy as np
import pytest

from engine.d3d import Cull, Fill, Format, RasterizerDesc, Rect, Topology, Viewport

CLOCKWISE = [(0, 0), (8, 0), (0, 8)]


def top_left_rule(triangle, size):
    """A centre on an edge belongs to a clockwise triangle only if that is a top or a left edge."""
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    inside = np.ones(x.shape, bool)
    for (ax, ay), (bx, by) in zip(triangle, [*triangle[1:], triangle[0]], strict=True):
        side = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
        inside &= (side > 0) | ((side == 0) & (by < ay or (by == ay and bx > ax)))
    return inside


def use(rig, **fields):
    rig.context.rs_set_state(rig.device.states.get(RasterizerDesc(**fields)))


def test_edges_through_pixel_centres_follow_the_top_left_rule(rig):
    rig.deviates_on("softpipe", "has another fill rule, which OpenGL allows")
    use(rig, cull_mode=Cull.NONE)
    triangles = [[(0.5, 0.5), (5.5, 0.5), (5.5, 5.5)], [(0.5, 0.5), (5.5, 5.5), (0.5, 5.5)]]
    triangles += list(np.random.default_rng(1).integers(0, 8, (40, 3, 2)) + 0.5)
    for a, b, c in triangles:
        clockwise = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])
        rig.target(8, 8)
        rig.draw([a, b, c])
        np.testing.assert_array_equal(rig.covered(), top_left_rule([a, b, c] if clockwise else [a, c, b], (8, 8)))


@pytest.mark.parametrize("cull", Cull)
@pytest.mark.parametrize("front_counter_clockwise", [False, True])
@pytest.mark.parametrize("clockwise", [False, True])
def test_winding_decides_the_front(rig, cull, front_counter_clockwise, clockwise):
    use(rig, cull_mode=cull, front_counter_clockwise=front_counter_clockwise)
    rig.draw(CLOCKWISE if clockwise else CLOCKWISE[::-1], technique="Facing")
    front = clockwise != front_counter_clockwise
    culled = cull is (Cull.FRONT if front else Cull.BACK)
    assert rig.read()[0, 0, 0] == (0 if culled else 1 if front else 0.5)


def test_back_faces_are_culled_by_default(rig):
    rig.draw(CLOCKWISE[::-1])
    assert not rig.covered().any()


def test_the_position_counts_from_the_top_left_and_keeps_depth_and_w(rig):
    vertices = rig.vertices(rig.corners(), z=0.25)
    vertices[:, :4] *= 2
    rig.context.ia_set_vertex_buffers(0, [rig.device.create_vertex_buffer(vertices)])
    rig.effect.apply("Where")
    rig.context.draw(6)
    y, x = np.mgrid[:4, :4] + 0.5
    np.testing.assert_allclose(rig.read(), np.dstack([x, y, np.full_like(x, 0.25), np.full_like(x, 2)]))


@pytest.mark.parametrize(("z", "drawn"), [(-0.01, False), (0, True), (0.3, True), (0.99, True), (1.01, False)])
def test_depth_runs_from_zero_to_one(rig, z, drawn):
    rig.target(2, 2, depth=Format.D32_FLOAT)
    rig.fill(z=z)
    assert rig.covered().all() == drawn
    np.testing.assert_allclose(rig.context.read(rig.depth), z if drawn else 1, atol=1e-6)


def test_without_depth_clipping_depth_is_clamped(rig):
    rig.target(2, 2, depth=Format.D32_FLOAT)
    use(rig, depth_clip_enable=False)
    rig.fill(z=-3)
    assert rig.covered().all()
    rig.deviates_on("softpipe", "does not clamp what it writes to a float depth buffer")
    assert not rig.context.read(rig.depth).any()


def test_a_viewport_counts_from_the_top_and_maps_depth(rig):
    rig.target(4, 4, depth=Format.D32_FLOAT)
    rig.context.rs_set_viewports([Viewport(1, 0, 2, 1, 0.5, 0.75)])
    rig.fill(z=0.5)
    np.testing.assert_array_equal(rig.covered(), rig.mask((1, 0), (2, 0)))
    assert rig.context.read(rig.depth)[0, 1] == pytest.approx(0.625)


@pytest.mark.parametrize("enabled", [False, True])
def test_the_scissor_counts_from_the_top_and_needs_its_state(rig, enabled):
    use(rig, scissor_enable=enabled)
    rig.context.rs_set_scissor_rects([Rect(2, 0, 4, 1)])
    rig.fill()
    np.testing.assert_array_equal(rig.covered(), rig.mask((2, 0), (3, 0)) | (not enabled))


def test_a_clear_ignores_the_scissor_and_leaves_it_in_force(rig):
    use(rig, scissor_enable=True)
    rig.context.rs_set_scissor_rects([Rect(0, 0, 1, 1)])
    rig.fill()
    rig.context.clear_render_target_view(rig.color, (0.5, 0, 0, 0))
    rig.context.draw(6)
    np.testing.assert_array_equal(rig.read()[..., 0], np.where(rig.mask((0, 0)), 1, 0.5))


def test_depth_bias_adds_units_and_slope(rig):
    rig.target(4, 4, depth=Format.D32_FLOAT)
    use(rig, slope_scaled_depth_bias=2)
    rig.fill(z=[0.2, 0.6, 0.2, 0.2, 0.6, 0.6])
    np.testing.assert_allclose(rig.context.read(rig.depth)[0, :, 0], np.arange(0.25, 0.6, 0.1) + 0.2, atol=1e-5)

    rig.deviates_on("zink", "doubles the unit of depth bias")
    rig.target(1, 1, depth=Format.D32_FLOAT)
    use(rig, depth_bias=1 << 16)
    rig.fill(z=0.75)
    assert rig.context.read(rig.depth).item() == pytest.approx(0.75 + 2.0 ** (16 - 1 - 23), abs=1e-6)


def test_clip_distances_cut_and_then_stop_cutting(rig):
    rig.effect["planes"] = [(1, 0, 0, 0), (0, 1, 0, -0.5)]
    rig.fill(technique="Clipped")
    np.testing.assert_array_equal(rig.covered(), rig.mask((2, 0), (3, 0)))
    rig.fill()
    assert rig.covered().all()


def test_a_flat_value_comes_from_the_first_vertex(rig):
    rig.draw(CLOCKWISE, color=np.eye(4)[:3], technique="Flat")
    np.testing.assert_array_equal(rig.read()[3, 3], (1, 0, 0, 0))


def test_wireframe_leaves_the_inside_empty(rig):
    rig.target(8, 8)
    use(rig, fill_mode=Fill.WIREFRAME)
    rig.draw([(0.5, 0.5), (7.5, 0.5), (0.5, 7.5)])
    assert rig.covered()[0, 1:7].all()
    assert not rig.covered()[2, 2]


@pytest.mark.parametrize(
    ("topology", "points", "pixels"),
    [
        (Topology.POINT_LIST, [(0.5, 0.5), (2.5, 3.5)], [(0, 0), (2, 3)]),
        (Topology.LINE_LIST, [(0, 0.5), (2, 0.5), (3.5, 2), (3.5, 4)], [(0, 0), (1, 0), (3, 2), (3, 3)]),
        (Topology.LINE_STRIP, [(0.5, 0.5), (2.5, 0.5), (2.5, 2.5)], [(0, 0), (1, 0), (2, 0), (2, 1)]),
        (Topology.TRIANGLE_STRIP, [(0, 0), (2, 0), (0, 2), (2, 2)], [(0, 0), (1, 0), (0, 1), (1, 1)]),
    ],
)
def test_topologies(rig, topology, points, pixels):
    rig.context.ia_set_primitive_topology(topology)
    rig.draw(points)
    np.testing.assert_array_equal(rig.covered(), rig.mask(*pixels))
