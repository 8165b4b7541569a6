"""Camera matrices and frustum planes."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.render.arrays import Vector


@dataclass(frozen=True)
class View:
    """A left-handed camera whose depth runs from 0 to 1. The projection may be perspective or orthographic."""

    view: glm.mat4
    projection: glm.mat4
    position: glm.vec3
    near: float
    far: float

    @classmethod
    def look_at(
        cls,
        position: Vector,
        target: Vector,
        *,
        aspect: float = 16 / 9,
        fov: float = math.radians(50),
        height: float | None = None,
        near: float = 0.1,
        far: float = 500.0,
    ) -> View:
        """`fov` is the vertical angle in radians. Giving a `height` in metres makes the view orthographic."""
        eye, centre = glm.vec3(*position), glm.vec3(*target)
        check_all_finite(position=eye, target=centre, aspect=aspect, fov=fov, height=height, near=near, far=far)
        if eye == centre:
            raise ValueError(f"a view's position and target are both {tuple(eye)}; move them apart")
        is_vertical = abs(glm.normalize(centre - eye).y) > 0.99999
        up = glm.vec3(0, 0, 1) if is_vertical else glm.vec3(0, 1, 0)
        if height is None:
            projection = glm.perspectiveLH_ZO(fov, aspect, near, far)
        else:
            projection = glm.orthoLH_ZO(-height * aspect / 2, height * aspect / 2, -height / 2, height / 2, near, far)
        return cls(glm.lookAtLH(eye, centre, up), projection, eye, near, far)


def frustum_planes(view_projection: glm.mat4) -> list[glm.vec4]:
    """Left, right, bottom, top, near and far, each as an inward unit normal and an offset."""
    x, y, z, w = (glm.row(view_projection, n) for n in range(4))
    return [plane / max(glm.length(plane.xyz), 1e-20) for plane in (w + x, w - x, w + y, w - y, z, w - z)]
