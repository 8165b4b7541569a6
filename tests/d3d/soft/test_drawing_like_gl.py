"""Triangles, lines and points land on `soft` where they do on `gl`, with the same values."""

import numpy as np
import pytest

from engine.d3d import Cull, Device, Fill, Format, Topology, Viewport
from tests.d3d.rig import FLOAT4, Rig
from tests.d3d.soft.scene import load, rasterize, soup, use_shader

PLAIN = "float4 main(Corner corner) : SV_Target { return %s; }"
SIZE = 100, 70


@pytest.fixture(scope="module")
def rigs():
    with Device("gl") as gl, Device("soft") as soft:
        yield Rig(gl), Rig(soft)


def differing(rigs, draw, samples=1):
    """The part of the samples that either driver draws, in which they disagree on colour or depth."""
    pictures = []
    for rig in rigs:
        rig.reset()
        color = rig.target(*SIZE, FLOAT4, Format.D32_FLOAT, samples)
        rasterize(rig)
        draw(rig)
        if samples == 1:
            pictures.append(np.dstack([rig.read(), rig.context.read(rig.depth)]))
            continue
        rig.reset()
        planes = []
        for sample in range(samples):
            rig.target(*SIZE)
            rig.effect.update({"samples": color, "place": (0, 0, 0, sample)})
            rig.fill(technique="OneSample")
            planes.append(rig.read())
        pictures.append(np.stack(planes))
    gl, soft = pictures
    drawn = gl[..., :4].any(-1) | soft[..., :4].any(-1)
    assert drawn.sum() > 50
    return (~np.isclose(gl, soft, rtol=2e-3, atol=4e-3).all(-1)).sum() / drawn.sum()


def with_shader(main, modifier=""):
    def draw(rig):
        load(rig, soup(40))
        use_shader(rig, main, modifier)
        rig.context.draw(120)

    return draw


@pytest.mark.parametrize(
    ("main", "modifier"),
    [
        (PLAIN % "corner.color", ""),
        (PLAIN % "corner.color", "nointerpolation"),
        (PLAIN % "corner.position", ""),
        (PLAIN % "float4(ddx_fine(corner.color.xy), ddy_fine(corner.color.xy)) * 4", ""),
        ("float4 main(Corner c) : SV_Target { clip(c.color.x - 0.5); return c.color; }", ""),
        ("float4 main(Corner c, out float z : SV_Depth) : SV_Target { z = c.color.x; return c.color; }", ""),
        (
            "float4 main(uint n : SV_PrimitiveID, bool f : SV_IsFrontFace) : SV_Target { return float4(n, f, 0, 1); }",
            "",
        ),
    ],
)
def test_clipped_triangles_in_perspective(rigs, main, modifier):
    assert differing(rigs, with_shader(main, modifier)) < 0.005


def test_values_without_perspective(rigs):
    def draw(rig):
        corners = soup(40).reshape(-1, 3, 8)
        whole = corners[(corners[..., 2] > 0).all(1)].reshape(-1, 8)  # what reaches behind the eye is undefined
        load(rig, whole)
        use_shader(rig, PLAIN % "corner.color", "noperspective")
        rig.context.draw(len(whole))

    assert differing(rigs, draw) < 0.005


@pytest.mark.parametrize(
    "main",
    [
        "float4 main(Corner c, uint n : SV_SampleIndex) : SV_Target { return float4(n, c.position.xy, 1); }",
        "float4 main(Corner c, out uint m : SV_Coverage) : SV_Target { m = c.position.x; return 1; }",
    ],
)
def test_samples(rigs, main):
    assert differing(rigs, with_shader(main), samples=4) < 0.005


@pytest.mark.parametrize(
    ("value", "modifier"),
    [
        ("corner.color", "sample"),
        ("EvaluateAttributeSnapped(corner.color, int2(-6, 2))", ""),
        ("EvaluateAttributeAtSample(corner.color, 2)", ""),
    ],
)
def test_a_value_at_a_sample_is_that_of_the_picture_moved_by_as_much(rigs, value, modifier):
    """In perspective, llvmpipe's own values at samples are not."""
    (gl, soft), vertices = rigs, soup(40)
    for rig, samples in ((gl, 1), (soft, 4)):
        rig.reset()
        rig.target(*SIZE, FLOAT4, Format.D32_FLOAT, samples)
        rasterize(rig)
    load(soft, vertices)
    use_shader(soft, PLAIN % value, modifier)
    soft.context.draw(120)
    soft.context.finish()
    vertices[:, :2] += np.outer(vertices[:, 3], np.divide((6, 2), SIZE) / 8)
    load(gl, vertices)
    gl.context.draw(120)
    assert gl.covered().mean() > 0.3
    assert np.isclose(soft.color.handle.levels[0].texels[2], gl.read(), atol=4e-3).all(-1).mean() > 0.995


@pytest.mark.parametrize("depth_clip", [False, True])
def test_clip_distances_viewport_and_bias(rigs, depth_clip):
    def draw(rig):
        rasterize(rig, depth_clip_enable=depth_clip, slope_scaled_depth_bias=3, depth_bias_clamp=0.02)
        rig.context.rs_set_viewports([Viewport(-9, 5, 90, 83, 0.25, 0.75)])
        rig.effect["planes"] = [(1, 0.5, 0, 0.4), (0, 0, 0.3, 0.1)]
        load(rig, soup(40), "Clipped")
        rig.context.draw(120)

    assert differing(rigs, draw) < 0.01


@pytest.mark.parametrize(
    ("topology", "fill"),
    [
        (Topology.POINT_LIST, Fill.SOLID),
        (Topology.LINE_LIST, Fill.SOLID),
        (Topology.LINE_STRIP, Fill.SOLID),
        (Topology.TRIANGLE_LIST, Fill.WIREFRAME),
        (Topology.TRIANGLE_STRIP, Fill.SOLID),
    ],
)
def test_topologies(rigs, topology, fill):
    def draw(rig):
        rasterize(rig, fill_mode=fill, cull_mode=Cull.BACK)
        rig.context.ia_set_primitive_topology(topology)
        vertices = soup(80 if topology is Topology.POINT_LIST else 20)
        if fill is Fill.WIREFRAME:  # OpenGL would outline the cuts too
            vertices[:, :4] = np.column_stack([np.tanh(vertices[:, :3]) * (1, 1, 0.5) + (0, 0, 0.5), [1] * 60])
        load(rig, vertices, "Flat")
        use_shader(rig, PLAIN % "1")
        rig.context.om_set_depth_stencil_state(rig.device.states.depth_none)
        rig.context.draw(len(vertices))

    assert differing(rigs, draw) < 0.03
