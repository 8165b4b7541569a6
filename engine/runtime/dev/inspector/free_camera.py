"""A camera that flies through the scene while the game's own goes on as it was."""

import math
from dataclasses import replace

from pyglm import glm
from slimgui import imgui

from engine.render.view import View

_TURN = 0.004  # radians a pixel
_SPEED, _FAST = 8.0, 5.0
_KEYS = (
    (imgui.Key.KEY_D, imgui.Key.KEY_A),
    (imgui.Key.KEY_E, imgui.Key.KEY_Q),
    (imgui.Key.KEY_W, imgui.Key.KEY_S),
)


class FreeCamera:
    def __init__(self, start: View) -> None:
        self._position = glm.vec3(start.position)
        forward = glm.row(start.view, 2).xyz
        self._yaw, self._pitch = math.atan2(forward.x, forward.z), -math.asin(min(max(forward.y, -1), 1))

    def update(self) -> None:
        io = imgui.get_io()
        if imgui.is_mouse_down(imgui.MouseButton.RIGHT) and not io.want_capture_mouse:
            self._yaw += io.mouse_delta[0] * _TURN
            self._pitch = min(max(self._pitch + io.mouse_delta[1] * _TURN, -1.55), 1.55)
        if not io.want_text_input:
            move = glm.vec3(*(imgui.is_key_down(plus) - imgui.is_key_down(minus) for plus, minus in _KEYS))
            self._position += self._rotation * move * io.delta_time * _SPEED * (_FAST if io.key_shift else 1)

    def view(self, lens: View) -> View:
        matrix = glm.mat4_cast(glm.inverse(self._rotation)) * glm.translate(-self._position)
        return replace(lens, view=matrix, position=glm.vec3(self._position))

    @property
    def _rotation(self) -> glm.quat:
        return glm.angleAxis(self._yaw, glm.vec3(0, 1, 0)) * glm.angleAxis(self._pitch, glm.vec3(1, 0, 0))
