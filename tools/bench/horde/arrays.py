"""The horde's update in NumPy, and the vertex shader that draws it in one instanced call."""

import numpy as np
from numpy.typing import NDArray

from tools.bench.horde import scene

PLACE = """
in vec4 pose;  // x, y and the unit facing vector
vec4 place(vec3 corner, vec3 normal) {
    mat3 turn = mat3(pose.w, -pose.z, 0, pose.z, pose.w, 0, 0, 0, 1);
    light(turn * normal);
    return vec4(turn * corner + vec3(pose.xy, 0), 1);
}"""


class Chase:
    def __init__(self, mobs: int) -> None:
        self._x, self._y = np.array(scene.start_positions(mobs), "f4").T.copy()

    def step(self, target_x: float, target_y: float) -> NDArray[np.float32]:
        """Return each mob's `pose`."""
        dx, dy = target_x - self._x, target_y - self._y
        distance = np.maximum(np.sqrt(dx * dx + dy * dy), 1e-6)
        dx, dy = dx / distance, dy / distance
        self._x += dx * scene.STRIDE
        self._y += dy * scene.STRIDE
        return np.column_stack((self._x, self._y, dx, dy))
