import numpy as np
import pytest
from pyglm import glm

from engine.base.errors import EngineError
from engine.content.model import Channel, Clip, Model, Node
from engine.world.animation import Rig
from engine.world.transforms import compose, slerp
from tests.support import floats


def about_y(degrees):
    half = np.radians(degrees) / 2
    return (0, np.sin(half), 0, np.cos(half))


def rig(*channels, nodes=None):
    nodes = nodes or (Node("arm", translation=(0, 5, 0)), Node("hand", parent=0, translation=(0, 0, 2)))
    return Rig(Model(nodes, (), clips=(Clip("wave", 4.0, channels),)))


def moving(interpolation, times, values, node=0):
    return Channel(node, "translation", interpolation, floats(*times), np.repeat(floats(*values)[..., None], 3, -1))


@pytest.mark.parametrize(
    ("interpolation", "expected"), [("linear", [10, 10, 15, 20, 10, 0, 0]), ("step", [10, 10, 10, 20, 20, 0, 0])]
)
def test_keys_are_held_outside_their_range_and_blended_within(interpolation, expected):
    arm = rig(moving(interpolation, (1, 2, 4), (10, 20, 0)))
    times = [0, 1, 1.5, 2, 3, 4, 9]
    assert [arm.sample("wave", time).translations[0, 0] for time in times] == expected
    assert arm.sample("wave", times).translations[:, 0, 0].tolist() == expected
    assert arm.sample("wave", 5.5, loop=True).translations[0, 0] == expected[2]


def test_a_cubic_channel_reproduces_a_cubic():
    curve = np.polynomial.Polynomial((1, -2, 0.5, 0.25))
    keys = [(curve.deriv()(time), curve(time), curve.deriv()(time)) for time in (0, 1.5, 4)]
    times = np.linspace(0, 4, 17)
    sampled = rig(moving("cubic", (0, 1.5, 4), keys)).sample(0, times).translations[:, 0, 0]
    np.testing.assert_allclose(sampled, curve(times), atol=1e-5)


def test_channels_with_keys_of_their_own_do_not_disturb_each_other_or_the_rest():
    nodes = Node(), Node(), Node(), Node(translation=(7, 7, 7))
    channels = moving("linear", (0, 4), (0, 8)), moving("linear", (3,), (5,), 1), moving("linear", (0, 1), (0, 3), 2)
    arm = rig(*channels, nodes=nodes)
    assert arm.sample(0, [0.5, 4]).translations[..., 0].tolist() == [[1, 5, 1.5, 7], [8, 5, 3, 7]]
    assert arm.rest.translations[:, 0].tolist() == [0, 0, 0, 7]


def test_morph_weights_of_several_nodes():
    nodes = Node(weights=(0.5,)), Node(weights=(0, 0, 0)), Node(weights=(0, 0))
    three = Channel(1, "weights", "linear", floats(0, 4), floats((0, 0, 0), (4, 8, 12)))
    two = Channel(2, "weights", "linear", floats(0, 2), floats((0, 2), (2, 0)))
    assert rig(three, two, nodes=nodes).sample(0, 1).weights.tolist() == [0.5, 1, 2, 3, 1, 1]


def test_a_socket_follows_its_parents():
    arm = rig(Channel(0, "rotation", "linear", floats(0, 4), floats(about_y(0), about_y(180))))
    np.testing.assert_allclose(arm.socket(arm.sample("wave", 2), "hand")[:, 3], (2, 5, 0, 1), atol=1e-6)


def test_compose_agrees_with_pyglm():
    turn = glm.normalize(glm.quat(0.3, 0.5, -0.2, 0.7))
    expected = glm.translate((1, 2, 3)) * glm.mat4_cast(turn) * glm.scale((2, -3, 4))
    parts = floats((1, 2, 3)), floats((turn.x, turn.y, turn.z, turn.w)), floats((2, -3, 4))
    parent, child = compose(*(part.repeat(2, axis=0) for part in parts), np.array([-1, 0]))
    np.testing.assert_allclose(parent, np.array(expected), atol=1e-6)
    np.testing.assert_allclose(child, np.array(expected * expected), atol=1e-5)


@pytest.mark.parametrize("degrees", [0, 20, 90, 179, 200, 350])
def test_slerp_turns_the_short_way_at_an_even_pace(degrees):
    amounts = np.linspace(0, 1, 21, dtype=np.float32)
    turns = np.array([slerp(floats(*about_y(0)), floats(*about_y(degrees)), amount) for amount in amounts])
    short = degrees if degrees < 180 else degrees - 360
    np.testing.assert_allclose(np.degrees(2 * np.arctan2(turns[:, 1], turns[:, 3])), amounts * short, atol=1)


def test_blending_poses():
    turning = Channel(0, "rotation", "linear", floats(0, 4), floats(about_y(0), about_y(80)))
    arm = rig(moving("linear", (0, 4), (0, 8)), turning)
    blended = arm.sample(0, 0).blend(arm.sample(0, 4), 0.25)
    assert blended.translations[0, 0] == 2
    np.testing.assert_allclose(blended.rotations[0], about_y(20), atol=0.002)


def test_mistakes_are_named():
    arm = rig()
    with pytest.raises(EngineError, match="no clip 'wav'; did you mean 'wave'"):
        arm.sample("wav", 0)
    with pytest.raises(EngineError, match="no node number 2; it has 2"):
        arm.socket(arm.rest, 2)
    with pytest.raises(ValueError, match="another model"):
        arm.matrices(rig(nodes=(Node(),)).rest)
