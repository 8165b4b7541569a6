"""One camera: rigs, projection, blending, shake and picking."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from engine.base.arguments import check_all_finite, check_finite, check_type
from engine.base.arrays import Points
from engine.base.attributes import FiniteAttributes
from engine.base.errors import EngineError
from engine.base.internal import internal
from engine.base.lifetime import Scope, Scopes, is_freed
from engine.managers.camera.lens import Lens, Shake
from engine.managers.camera.rigs import (
    CLEARANCE,
    CameraPose,
    CameraRig,
    FirstPerson,
    Fixed,
    Mounted,
    SpringArm,
    Tracker,
    TurningRig,
)
from engine.managers.targets import Target, locate, point_in_space
from engine.managers.world import Entity, values
from engine.render.sprites import Rect
from engine.render.view import frustum_planes

if TYPE_CHECKING:
    from engine.base.state import StateHash
    from engine.managers.map import MapMgr, RayHit
    from engine.render.view import View

_FOV = math.radians(50)
_MAX_PITCH = math.pi / 2


class Ray(NamedTuple):
    origin: glm.vec3
    direction: glm.vec3


class _SceneCamera(Struct, eq=False):
    """One scene's rig and lens."""

    scope: Scope | None
    rig: CameraRig
    rig_scope: Scope
    """Of the scene that chose the rig, which may be one below."""
    lens: Lens
    pose: CameraPose
    """The latest pose, kept while another scene has the camera."""
    roll: float = 0.0

    def advance(self, dt: float) -> CameraPose:
        pose = self.rig.advance(dt)
        return replace(pose, roll=pose.roll + self.roll) if self.roll else pose


class _Blend(Struct):
    start: CameraPose
    seconds: float
    age: float = 0.0


class Camera(FiniteAttributes):
    """A rig moves the camera and a lens projects it. When a scene leaves, those of the scene below it return.

    Each method that chooses a rig takes `blend`, the seconds over which to move from the present pose to the new one.
    """

    _blend: _Blend | None
    _shown: CameraPose  # with the shake
    _shown_before: CameraPose

    def __init__(self, scopes: Scopes, map: MapMgr, viewport: Callable[[], Rect]) -> None:
        self._scopes, self._map, self._viewport = scopes, map, viewport
        self._reset()

    def _reset(self) -> None:
        rig = Fixed(Tracker((0, 4, -8), self._map), Tracker((0, 1, 0), self._map))
        self._setups = [_SceneCamera(None, rig, self._scopes.program, Lens(), rig.advance(math.inf))]
        self._shakes: list[Shake] = []
        self._cut()

    # Rigs

    def follow(
        self,
        target: Target,
        distance: float = 8.0,
        *,
        height: float = 1.4,
        yaw: float | None = None,
        pitch: float = 0.5,
        smoothing: float = 0.12,
        chase: float | None = None,
        dead_zone: float = 0.0,
        pitch_range: tuple[float, float] = (-0.3, 1.35),
        zoom_range: tuple[float, float] = (0.3, 2.0),
        blend: float = 0.0,
    ) -> None:
        """Look at a point `height` above a target, trailing it by about `smoothing` seconds.

        The camera starts behind the target unless given a `yaw`. It then turns only when told to, unless `chase`
        gives the seconds in which to swing in behind again. `zoom_range` is in multiples of `distance`.
        The camera keeps its height through the first `dead_zone` metres of a character's jump.
        """
        check_all_finite(distance=distance, height=height, yaw=yaw, pitch=pitch, smoothing=smoothing, chase=chase)
        check_all_finite(pitch_range=pitch_range, zoom_range=zoom_range)
        focus = Tracker(target, self._map, height, smoothing, values.number("dead_zone", dead_zone, 0))
        yaw = focus.yaw or 0.0 if yaw is None else yaw
        distances = distance * zoom_range[0], distance * zoom_range[1]
        self._use(SpringArm(focus, yaw, pitch, pitch_range, distance, distances, chase), blend)

    def orbit(
        self, center: Target, distance: float = 10.0, *, yaw: float = 0.0, pitch: float = 0.5, blend: float = 0.0
    ) -> None:
        """Look at a point from any side, as `turn` and `zoom` direct."""
        check_all_finite(distance=distance, yaw=yaw, pitch=pitch)
        focus, pitches = Tracker(center, self._map), (-_MAX_PITCH, _MAX_PITCH)
        self._use(SpringArm(focus, yaw, pitch, pitches, distance, (distance / 20, distance * 20)), blend)

    def first_person(
        self,
        target: Target,
        *,
        height: float = 1.65,
        yaw: float | None = None,
        pitch: float = 0.0,
        bob: float = 0.0,
        blend: float = 0.0,
    ) -> None:
        """Look out from `height` above a target, as `turn` directs.

        While a character walks, the eye glides over steps, and dips by `bob` metres at each stride.
        """
        check_all_finite(height=height, yaw=yaw, pitch=pitch, bob=bob)
        eye = Tracker(target, self._map, height)
        yaw = eye.yaw or 0.0 if yaw is None else yaw
        self._use(FirstPerson(eye, yaw, pitch, (-_MAX_PITCH, _MAX_PITCH), bob), blend)

    def fixed(self, position: Target, look_at: Target, *, smoothing: float = 0.0, blend: float = 0.0) -> None:
        """Stand at one place and watch another. Either may move."""
        check_finite("smoothing", smoothing)
        self._use(Fixed(Tracker(position, self._map), Tracker(look_at, self._map, lag=smoothing)), blend)

    def attach(
        self,
        entity: Entity,
        position: Iterable[float] = (0.0, 0.0, 0.0),
        *,
        yaw: float = 0.0,
        pitch: float = 0.0,
        blend: float = 0.0,
    ) -> None:
        """Be a child of an entity: move, turn and roll with it, at a `position` and angles in its own space."""
        check_type("what a camera is attached to", entity, Entity, 'world.spawn("box")')
        check_all_finite(yaw=yaw, pitch=pitch)
        self._use(Mounted(entity, point_in_space(position), yaw, pitch), blend)

    def look_through(self, entity: Entity, *, blend: float = 0.0) -> None:
        """Take the place and the lens of a camera of a level or a model, and follow it if it moves."""
        lens = _lens_of(entity)
        self.attach(entity, yaw=math.pi, blend=blend)
        self._current_scene_camera().lens = lens

    def view_through(self, entity: Entity) -> View:
        """Return what a camera of a level or a model sees, for `draw.camera`, as on a security monitor."""
        _, _, width, height = self.viewport
        return _lens_of(entity).view(Mounted(entity, glm.vec3(), math.pi, 0.0).advance(0.0), width / height)

    def turn(self, yaw: float, pitch: float = 0.0) -> None:
        """Turn right and look down, in radians."""
        check_all_finite(yaw=yaw, pitch=pitch)
        if self._rig_is_visible:
            self._top.rig.turn(yaw, pitch)

    def zoom(self, factor: float) -> None:
        """Multiply the distance of a camera that follows or orbits."""
        check_finite("factor", factor)
        if self._rig_is_visible:
            self._top.rig.zoom(factor)

    def snap(self) -> None:
        """Cut to where smoothing and blending would end."""
        self._top.pose = self._top.advance(math.inf)
        self._cut()

    def shake(self, distance: float = 0.15, seconds: float = 0.3) -> None:
        """Shake the picture by up to `distance` metres, dying away. `position` and rays are not affected."""
        check_all_finite(distance=distance, seconds=seconds)
        if seconds > 0:
            self._shakes.append(Shake(distance, seconds))

    # Lenses

    def perspective(self, fov: float = _FOV, *, near: float = 0.1, far: float = 500.0) -> None:
        """`fov` is the vertical angle, in radians."""
        self._current_scene_camera().lens = Lens(fov, None, near, far)

    def orthographic(self, height: float, *, near: float = 0.1, far: float = 500.0) -> None:
        """`height` is how many metres the picture spans from top to bottom."""
        self._current_scene_camera().lens = Lens(height=height, near=near, far=far)

    # Where it is

    @property
    def position(self) -> glm.vec3:
        return glm.vec3(self._top.pose.position)

    @property
    def yaw(self) -> float:
        return self._top.pose.yaw

    @property
    def pitch(self) -> float:
        """Positive looks down."""
        return self._top.pose.pitch

    @property
    def roll(self) -> float:
        """Assign it to tilt the picture, on top of any rig. Positive lifts the camera's right side."""
        return self._top.roll

    @roll.setter
    def roll(self, angle: float) -> None:
        check_finite("roll", angle)
        setup = self._current_scene_camera()
        setup.pose, setup.roll = replace(setup.pose, roll=setup.pose.roll - setup.roll + angle), angle

    @property
    def forward(self) -> glm.vec3:
        return self._top.pose.forward

    @property
    def right(self) -> glm.vec3:
        return self._top.pose.right

    @property
    def up(self) -> glm.vec3:
        return self._top.pose.up

    @property
    def viewport(self) -> Rect:
        """The pixels that it draws: the whole picture, unless the screen is split."""
        return self._viewport()

    @property
    def view(self) -> View:
        """The matrices as of the last step."""
        _, _, width, height = self.viewport
        return self._top.lens.view(self._top.pose, width / height)

    def relative(self, x: float, y: float) -> glm.vec2:
        """Turn a stick's position into x and z on the ground: its y leads away from the camera."""
        sin, cos = math.sin(self.yaw), math.cos(self.yaw)
        return glm.vec2(x * cos + y * sin, y * cos - x * sin)

    # Between the screen and the world

    def ray(self, pixel: Iterable[float]) -> Ray:
        """Return the ray through a place on the screen, measured in pixels from the top left."""
        (x, y), (left, top, width, height) = pixel, self.viewport
        pose, lens = self._top.pose, self._top.lens
        aside = (pose.right * (x - left - width / 2) + pose.up * (top + height / 2 - y)) / height
        if lens.height is not None:
            return Ray(pose.position + aside * lens.height, pose.forward)
        return Ray(self.position, glm.normalize(pose.forward + aside * (2 * math.tan(lens.fov / 2))))

    def pick(self, pixel: Iterable[float]) -> RayHit | None:
        """Return what is seen at a place on the screen: an entity, a character, a mob or the map."""
        return self._map.world.pick(*self.ray(pixel), self._top.lens.far)

    def to_screen(self, point: Iterable[float]) -> glm.vec2 | None:
        """Return a point's pixel, which may be off the screen, or None if it is behind the camera.

        A point (x, z) lies on the ground.
        """
        view = self.view
        seen = view.view * glm.vec4(locate(point, self._map.height), 1)
        if seen.z <= 0:
            return None
        clip = view.projection * seen
        left, top, width, height = self.viewport
        return glm.vec2(left + (1 + clip.x / clip.w) * width / 2, top + (1 - clip.y / clip.w) * height / 2)

    @property
    def frustum(self) -> NDArray[np.float64]:
        """The left, right, bottom, top, near and far planes `[6, 4]`: a unit normal that points in, and an offset."""
        view = self.view
        return np.array(frustum_planes(view.projection * view.view), np.float64)

    def sees(self, points: Points, radius: ArrayLike = 0.0) -> NDArray[np.bool_]:
        """Tell which spheres, with centres `[n, 3]`, reach into the frustum. Walls hide nothing."""
        planes = self.frustum
        depths = planes[:, :3] @ np.asarray(points).reshape(-1, 3).T + planes[:, 3:]
        return np.asarray(depths.min(axis=0) + radius >= 0)

    # For the runtime

    @internal
    def advance(self, dt: float) -> None:
        top = self._top
        pose = top.advance(dt) if self._rig_is_visible else top.pose
        if blend := self._blend:
            blend.age += dt
            part = min(blend.age / blend.seconds, 1.0)
            pose = blend.start.mix(pose, part * part * (3 - 2 * part))
            self._blend = blend if part < 1 else None
        top.pose = self._depenetrated(pose) if self._blend else pose
        self._shown_before, self._shown = self._shown, self._with_shake(top.pose, dt)
        if top.rig.teleported:
            self._shown_before = self._shown

    @internal
    def shown_view(self, alpha: float, aspect: float) -> View:
        """With the shake, `alpha` of the way from the previous step to the latest."""
        return self._top.lens.view(self._shown_before.mix(self._shown, alpha), aspect)

    @internal
    def hash_state(self, state: StateHash) -> None:
        state.add(self._blend, [(setup.rig.state, setup.lens, setup.pose) for setup in self._setups])

    @property
    def _top(self) -> _SceneCamera:
        return self._setups[-1]

    @property
    def _rig_is_visible(self) -> bool:
        """A hidden scene's rig is frozen, so that it is unchanged when the scene returns."""
        return self._scopes.can_reach(self._top.rig_scope)

    def _use(self, rig: CameraRig, blend: float) -> None:
        check_finite("blend", blend)
        setup = self._current_scene_camera()
        setup.rig, setup.rig_scope = rig, self._scopes.current
        if setup is not self._top:
            setup.pose = setup.advance(math.inf)
        elif blend > 0:
            self._blend = _Blend(setup.pose, blend)
        else:
            self.snap()

    def _cut(self) -> None:
        self._blend = None
        self._shown = self._shown_before = self._top.pose

    def _current_scene_camera(self) -> _SceneCamera:
        for setup in self._setups:
            if setup.scope is self._scopes.current:
                return setup
        own = replace(self._top, scope=self._scopes.current)
        self._setups.append(own)
        self._scopes.current.adopt(lambda: None if is_freed(self) else self._remove_setup(own))
        return own

    def _remove_setup(self, setup: _SceneCamera) -> None:
        if setup not in self._setups:
            return
        before = self._top
        self._setups.remove(setup)
        if self._top.rig is before.rig:
            self._top.pose = before.pose
        else:
            self._cut()

    def _depenetrated(self, pose: CameraPose) -> CameraPose:
        """Push a blended or shaken pose out of colliders. The rigs do that for their own poses."""
        rig = self._top.rig
        if isinstance(rig, Mounted):
            return pose
        ignored = rig.focus.target if isinstance(rig, TurningRig) else None
        return replace(pose, position=self._map.keep_clear(pose.position, CLEARANCE, ignore=ignored))

    def _with_shake(self, pose: CameraPose, dt: float) -> CameraPose:
        for shake in self._shakes:
            shake.age += dt
        self._shakes = [shake for shake in self._shakes if shake.age < shake.seconds]
        if not self._shakes:
            return pose
        x, y = sum((shake.offset() for shake in self._shakes), glm.vec2())
        return self._depenetrated(replace(pose, position=pose.position + pose.right * x + pose.up * y))


def _lens_of(entity: Entity) -> Lens:
    check_type("what a camera looks through", entity, Entity, 'world.find("Camera")')
    if (node := entity.model_node) is None or (camera := node.camera) is None:
        raise EngineError(f"{entity!r} is no camera; when you export, tick Include > Cameras")
    return Lens(camera.fov_y or _FOV, camera.height, max(camera.near, 1e-3), camera.far or 500.0)
