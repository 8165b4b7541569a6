from unittest.mock import patch

import moderngl
import pytest


@pytest.mark.slow
def test_every_draw_of_a_frame_on_high_is_a_call_of_moderngl(play, opengl):
    run = play("village", seed=1, steps=2, size=(160, 90), quality="high", driver="gl")
    run.frame()
    context, array = run.owner.device.context, moderngl.VertexArray
    context.draw_calls = 0
    with (
        patch.object(array, "render", autospec=True, side_effect=array.render) as direct,
        patch.object(array, "render_indirect", autospec=True, side_effect=array.render_indirect) as indirect,
    ):
        run.frame()
    counts = [call.args[2] > 0 for call in direct.call_args_list] + [call.args[3] for call in indirect.call_args_list]
    assert sum(counts) == context.draw_calls > 30
