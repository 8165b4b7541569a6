"""Camera matrices and frustum planes."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, replace

from pyglm import glm

from engine.base.arguments import check_all_finite
from engine.render.arrays import Matrix, Vector, as_matrix


@dataclass(frozen=True)
class View:
    """A left-handed camera whose depth runs from 0 to 1. The projection may be perspective or orthographic."""

    view: glm.mat4
    projection: glm.mat4
    position: glm.vec3
    near: float
    far: float
    _: KW_ONLY
    clip_plane: glm.vec4 | None = None
    """Only points where `ax + by + cz + d >= 0` are drawn. `clipped` and `reflected` set it."""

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

    def clipped(self, point: Vector, normal: Vector) -> View:
        """The same view, showing only the side of a plane that `normal` points to."""
        return replace(self, clip_plane=_plane(point, normal))

    def reflected(self, point: Vector, normal: Vector) -> View:
        """What this view sees in a mirror through `point` that faces along `normal`."""
        plane = _plane(point, normal)
        reflection = glm.mat4() - glm.outerProduct(glm.vec4(2 * plane.xyz, 0), plane)
        return replace(self._moved(reflection), clip_plane=plane)

    def transformed(self, transform: Matrix) -> View:
        """The view moved by a rigid 4 x 4 transform, such as that from a portal's entrance to its exit."""
        return self._moved(as_matrix(transform))

    def _moved(self, matrix: glm.mat4) -> View:
        return replace(self, view=self.view * glm.inverse(matrix), position=matrix * self.position)


def _plane(point: Vector, normal: Vector) -> glm.vec4:
    check_all_finite(point=point, normal=normal)
    if not glm.length(direction := glm.vec3(*normal)):
        raise ValueError("a plane's normal must not be (0, 0, 0)")
    direction = glm.normalize(direction)
    return glm.vec4(direction, -glm.dot(direction, glm.vec3(*point)))


def with_aspect(view: View, aspect: float) -> View:
    """Widen or narrow a view, keeping its vertical angle."""
    factor = abs(view.projection[1, 1] / view.projection[0, 0]) / aspect
    return replace(view, projection=glm.scale(glm.vec3(factor, 1, 1)) * view.projection)


def oblique_projection(view: View) -> glm.mat4:
    """The projection with the clip plane in place of its near or far plane, so that no shader need know of it."""
    if view.clip_plane is None:
        return view.projection
    a, b, c, d = view.clip_plane * glm.inverse(view.projection * view.view)  # the plane in clip space
    spread = abs(a) + abs(b)
    c = math.copysign(max(abs(c), 1e-3 * spread), c)  # seen edge-on, the plane would leave no depth precision
    depth = glm.mat4()
    if c > 0:  # the camera is on the side that is cut away
        depth[2] = glm.vec4(a, b, c, d) / max(spread + c + d, 1e-20)
    else:
        depth[2] = glm.vec4(0, 0, 0, 1) - glm.vec4(a, b, c, d) / max(spread + d, 1e-20)
    return glm.transpose(depth) * view.projection


def frustum_planes(view_projection: glm.mat4) -> list[glm.vec4]:
    """Left, right, bottom, top, near and far, each as an inward unit normal and an offset."""
    x, y, z, w = (glm.row(view_projection, n) for n in range(4))
    return [plane / max(glm.length(plane.xyz), 1e-20) for plane in (w + x, w - x, w + y, w - y, z, w - z)]
