from unittest.mock import patch

import moderngl
import pytest


@pytest.mark.slow
def test_every_draw_of_a_frame_on_high_is_a_call_of_moderngl(play, opengl):
    run = play("village", seed=1, steps=2, size=(160, 90), quality="high", driver="gl")
    run.frame()
    context, render = run.owner.device.context, moderngl.VertexArray.render
    context.draw_calls = 0
    with patch.object(moderngl.VertexArray, "render", autospec=True, side_effect=render) as calls:
        run.frame()
    assert context.draw_calls > 30
    assert sum(call.args[2] > 0 for call in calls.call_args_list) == context.draw_calls
