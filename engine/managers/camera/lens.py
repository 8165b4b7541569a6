"""The camera's projection and shake."""

import math

from msgspec import Struct
from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.managers.camera.rigs import CameraPose
from engine.render.view import View


class Lens(Struct, frozen=True):
    fov: float = math.radians(50)
    height: float | None = None
    """In metres. It makes the lens orthographic."""
    near: float = 0.1
    far: float = 500.0

    def __post_init__(self) -> None:
        check_all_finite(height=self.height, far=self.far)
        if not 0 < self.fov < math.pi:
            raise ValueError(f"fov is {self.fov}; give an angle in radians, between 0 and pi")
        if self.height is not None and not self.height > 0:
            raise ValueError(f"height is {self.height}; it must be more than 0")
        if not 0 < self.near < self.far:
            raise ValueError(f"near is {self.near} and far is {self.far}; they must rise from more than 0")

    def view(self, pose: CameraPose, aspect: float) -> View:
        if self.height is None:
            projection = glm.perspectiveLH_ZO(self.fov, aspect, self.near, self.far)
        else:
            x, y = self.height * aspect / 2, self.height / 2
            projection = glm.orthoLH_ZO(-x, x, -y, y, self.near, self.far)
        turn = glm.lookAtLH(glm.vec3(), pose.forward, pose.up)
        return View(glm.translate(turn, -pose.position), projection, pose.position, self.near, self.far)


class Shake(Struct):
    metres: float
    seconds: float
    age: float = 0.0

    def offset(self) -> glm.vec2:
        """Along the camera's right and up. The two frequencies are unrelated, so the motion looks random."""
        size = self.metres * max(1 - self.age / self.seconds, 0.0) ** 2
        return glm.vec2(math.sin(self.age * 71), math.sin(self.age * 97 + 1)) * (size * math.sqrt(0.5))
