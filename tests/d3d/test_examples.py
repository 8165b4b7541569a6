"""The programs in docs/examples run without a warning, and draw what they say."""

import runpy
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from pyglm import glm

from engine.d3d import Device
from tests.support import pixels

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
SKY = (26, 38, 64)


@pytest.fixture
def run(any_driver, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("engine.d3d.Device", make_device := Mock(side_effect=partial(Device, any_driver)))

    def run(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.syspath_prepend(EXAMPLES)
        variables = runpy.run_path(str(EXAMPLES / f"{name}.py"))
        assert (make_device.call_count, caplog.records) == (1, [])
        return pixels(f"{name}.png")[..., :3], variables

    return run


@pytest.fixture
def features(any_driver):
    with Device(any_driver) as device:
        return device.features


def seen_at(picture, *point):
    """The pixel that shows a point of the world, through the examples' camera."""
    camera = glm.perspectiveLH_ZO(glm.radians(45), 1, 0.1, 100) * glm.lookAtLH((3, 2.5, -4), (0, 0, 0), (0, 1, 0))
    x, y, _, w = camera * glm.vec4(*point, 1)
    return picture[int(128 - 128 * y / w), int(128 + 128 * x / w)]


def hue(color):
    return color / color.max()


def test_triangle(run):
    picture, _ = run("triangle")
    np.testing.assert_allclose(picture[128, 128], (127, 64, 64), atol=2)
    np.testing.assert_allclose(picture[[28, 229, 229], [128, 228, 27]], np.eye(3) * 255, atol=6)
    assert picture.any(-1).mean() == pytest.approx(1.6 * 1.6 / 2 / 4, abs=0.005)


def test_textured_cube(run):
    picture, _ = run("textured_cube")
    top_left, beside_it = seen_at(picture, -0.75, 0.75, -1), seen_at(picture, -0.25, 0.75, -1)
    np.testing.assert_allclose(top_left / beside_it, (240 / 250, 130 / 245, 30 / 230), atol=0.08)
    np.testing.assert_allclose(picture[0, 0], SKY, atol=1)


def test_stencil_mirror(run):
    picture, _ = run("stencil_mirror")
    assert hue(seen_at(picture, 0, 0.7, -0.6))[1] < 0.3  # the cube
    assert hue(seen_at(picture, -1.3, 0, -1.3))[0] < 0.7  # bare floor
    assert hue(seen_at(picture, 0, -0.3, -0.6))[0] == 1  # the reflection
    np.testing.assert_allclose(seen_at(picture, 0.55, -1.25, -0.6), SKY, atol=1)  # where it would pass the floor's edge


def test_render_to_texture(run, features):
    if features.max_sample_count < 4:
        pytest.skip("needs 4 samples")
    picture, _ = run("render_to_texture")
    assert hue(seen_at(picture, 0, 0, -1))[[0, 2]].max() < 0.4
    assert hue(seen_at(picture, -0.9, 0.9, -1)).min() > 0.8


@pytest.mark.slow
def test_gpu_particles(run, features):
    if not features.compute:
        pytest.skip("needs compute")
    picture, variables = run("gpu_particles")
    assert variables["count"] == pytest.approx(128 * 60 * 1.5, rel=0.02)  # births a second, times the mean lifetime
    assert picture[235, 128].min() > 200  # the young are white
    red, _, blue = picture[40:70, 100:156].mean((0, 1))
    assert red > 3 * blue > 0
    assert not picture[:15].any()  # none flies that high


def test_compute_particles(run, features):
    if not features.compute:
        pytest.skip("needs compute")
    picture, variables = run("compute_particles")
    start = variables["START"]
    expected = start[:, :2] + start[:, 2:] + (0, -3 * sum(range(1, 61)) / 3600)
    np.testing.assert_allclose(variables["end"][:, :2], expected, atol=1e-4)
    columns, rows = (128 + 128 * expected[abs(expected).max(1) < 0.99] * (1, -1)).astype(int).T
    assert picture[rows, columns].any(-1).mean() > 0.99
