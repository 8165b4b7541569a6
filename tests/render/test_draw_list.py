import numpy as np
import pytest

from engine.render.draw_list import DrawList
from engine.render.emitter import Emitter
from tests.render.studio import model


def test_empty_batches_add_nothing():
    draw, nowhere = DrawList(), np.zeros((0, 3))
    draw.crowd(model(), nowhere)
    draw.burst(Emitter(), nowhere, np.zeros(0))
    draw.stream(Emitter(), [])
    draw.line([], [])
    assert (draw.crowds, draw.particle_batches, draw.lines) == ([], [], [])


def test_misshapen_arguments_are_named():
    draw = DrawList()
    with pytest.raises(ValueError, match=r"positions must have the shape \[n, 3\], not \[4, 2\]"):
        draw.crowd(model(), np.zeros((4, 2)))
    with pytest.raises(ValueError, match=r"times must have the shape \[4\], not \[3\]"):
        draw.crowd(model(), np.zeros((4, 3)), times=np.zeros(3))
    with pytest.raises(ValueError, match=r"3 scales for 4 positions; to stretch them all, write \[\(x, y, z\)\]"):
        draw.crowd(model(), np.zeros((4, 3)), scales=(1, 2, 1))
    with pytest.raises(ValueError, match=r"glm\.translate"):
        draw.model(model(), (1, 0, 2))
    for call in (draw.model, draw.crowd):
        with pytest.raises(TypeError, match=r'pass owner.data.model\("builtin/box.glb"\)'):
            call("builtin/box.glb", np.eye(4))
