"""The scene in which `view` shows a model: on a plain floor, at a size that suits the camera and the shadows."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from pyglm import glm

from engine.base.arrays import Floats
from engine.content.assets import Asset
from engine.content.image import Image
from engine.content.model import Model
from engine.managers.scene import Scene
from engine.render.draw_list import DrawList
from engine.render.environment import Environment
from engine.render.gpu.flatten import FlatModel
from engine.render.landscape import Terrain, TerrainLayer
from engine.render.view import View
from engine.world.animation import Pose, Rig

_FOV = math.radians(30)
_YAW, _PITCH = math.radians(-28), math.radians(16)
_MARGIN = 1.12
_TURN, _PAN = 5.8, 2.2  # radians and metres, for a drag of the picture's height
_MEASURED_POSES = 6  # of the clip, to find the room that it needs
_LISTED_CLIPS = 15
_FLOOR = Terrain(np.full((2, 2), -0.002), (200, 200), (-100, -100), (TerrainLayer(color=(0.3, 0.32, 0.37)),))
_BACKDROP = (0.17, 0.2, 0.26)
_TEXT, _FAINT, _MARKED = (1, 1, 1), (0.78, 0.81, 0.86), (1, 0.78, 0.3)
_HELP = "Drag: orbit   Right drag: pan   Wheel: zoom   Up, Down: clip   Space: pause   B: bones   F: frame"
_CONTROLS = {
    "orbit": ("mouse_left",),
    "pan": ("mouse_right", "mouse_middle"),
    "next": ("down", "right"),
    "previous": ("up", "left"),
    "pause": ("space",),
    "bones": ("b",),
    "frame": ("f",),
    "quit": ("escape",),
}


class ModelView(Scene):
    """Unless it is `interactive`, the camera stands still and nothing is drawn but the model and the floor."""

    def __init__(self, path: Path, clip: str | None = None, interactive: bool = False, sky: Path | None = None) -> None:
        self._sky_path = sky
        self._path = path
        self._first_clip = clip
        self._interactive = interactive
        self.clip, self.seconds = 0, 0.0
        self.paused = self.shows_bones = False

    def enter(self) -> None:
        self._asset = self.owner.data.model(self._path)
        self._sky = self.owner.data.image(self._sky_path) if self._sky_path else Asset.of(_studio(), "studio")
        if self._first_clip is not None:
            self.clip = Rig.of(self._asset.value).clip(self._first_clip)
        self._frame_model()
        if self._interactive:
            for action, controls in _CONTROLS.items():
                self.owner.key.bind(action, *controls)

    def step(self, dt: float) -> None:
        if not self.paused:
            self.seconds += dt
        if self._interactive:
            self._handle_keys()
            self._handle_mouse()

    def draw(self, draw: DrawList, alpha: float) -> None:
        model = self._asset.value
        rig = Rig.of(model)
        pose = rig.sample(self.clip % len(model.clips), self.seconds, loop=True) if model.clips else None
        aspect = max(draw.size[0], 1) / max(draw.size[1], 1)
        distance = self._fitting_distance(aspect) * self.zoom

        eye = self._target + _from_target(self.yaw, self.pitch) * distance
        draw.view = View.look_at(eye, self._target, aspect=aspect, fov=_FOV, near=distance / 50, far=distance + 50)
        draw.environment = Environment(
            sun_direction=_from_target(self.yaw + 0.9, 0.8),
            sun_color=(1.0, 0.97, 0.92),
            sun_intensity=0 if self._sky_path else 0.7,
            sky_image=self._sky,
            sky_rotation=0 if self._sky_path else self.yaw,
            sky=bool(self._sky_path),
            fog=not self._sky_path,
            background=_BACKDROP,
            fog_start=distance + 1,
            fog_end=distance + 9,
            shadow_distance=2.25 * max(distance, 2),
        )
        if not self._sky_path:
            draw.terrain(_FLOOR)
        draw.model(self._asset, self._placement, pose=pose)
        if self.shows_bones:
            self._draw_bones(draw, model, pose or rig.rest)
        if self._interactive:
            self._draw_statistics(draw, model)

    def _frame_model(self) -> None:
        """Stand the model on the floor, scaled so that the box around it has a diagonal of 2."""
        model, name = self._asset.value, self._asset.name
        rig = Rig.of(model)
        points = _extreme_points(model, name, rig.rest)
        self._size = np.ptp(points, axis=0)
        if model.clips:
            clip = self.clip % len(model.clips)
            times = np.linspace(0, rig.duration(clip), _MEASURED_POSES)
            points = np.vstack([_extreme_points(model, name, rig.sample(clip, time)) for time in times])
        low, high = points.min(axis=0), points.max(axis=0)
        scale = 2 / (float(np.linalg.norm(high - low)) or 2)
        foot = glm.vec3((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2)
        self._placement = glm.scale(glm.vec3(scale)) * glm.translate(-foot)
        self._target = glm.vec3(0, (high[1] - low[1]) * scale / 2, 0)
        self._points = (points - (low + high) / 2) * scale
        self.yaw, self.pitch, self.zoom = _YAW, _PITCH, 1.0

    def _fitting_distance(self, aspect: float) -> float:
        """From how far away the first view just holds the whole model."""
        axes = np.array(glm.lookAtLH(_from_target(_YAW, _PITCH), glm.vec3(), glm.vec3(0, 1, 0)))[:3, :3]
        right, up, ahead = axes @ self._points.T
        reach = np.maximum(np.abs(right) / aspect, np.abs(up)) * _MARGIN / math.tan(_FOV / 2)
        return max(float((reach - ahead).max()), 1.0)

    def _handle_keys(self) -> None:
        key, clips = self.owner.key, len(self._asset.value.clips)
        if clips and (change := key.repeated("next") - key.repeated("previous")):
            self.clip, self.seconds = (self.clip + change) % clips, 0.0
        self.paused ^= key.pressed("pause")
        self.shows_bones ^= key.pressed("bones")
        if key.pressed("frame"):
            self._frame_model()
        if key.pressed("quit"):
            self.owner.scene.pop()

    def _handle_mouse(self) -> None:
        key = self.owner.key
        right, down = key.mouse_delta / self.owner.camera.size[1]
        if key.down("orbit"):
            self.yaw += right * _TURN
            self.pitch = min(max(self.pitch + down * _TURN, -1.5), 1.5)
        if key.down("pan"):
            across, upward = _from_target(self.yaw + math.pi / 2, 0), _from_target(self.yaw, self.pitch + math.pi / 2)
            self._target += (across * right + upward * down) * _PAN * self.zoom
        self.zoom = min(max(self.zoom * 0.88**key.wheel, 0.05), 8.0)

    def _draw_bones(self, draw: DrawList, model: Model, pose: Pose) -> None:
        rig = Rig.of(model)
        places = (np.array(self._placement) @ rig.matrices(pose))[:, :3, 3]
        joints = np.unique([joint for skin in model.skins for joint in skin.joints]).astype(np.intp)
        children = joints[np.isin(rig.parents[joints], joints)]
        draw.line(places[rig.parents[children]], places[children], _MARKED, on_top=True)
        for arm in np.eye(3) * 0.012:
            draw.line(places[joints] - arm, places[joints] + arm, _TEXT, on_top=True)

    def _draw_statistics(self, draw: DrawList, model: Model) -> None:
        width, height = draw.size
        size = " x ".join(f"{side:.3g}" for side in self._size)
        facts = (
            f"Triangles: {model.triangle_count:,}\nJoints: {model.joint_count}\nNodes: {len(model.nodes)}\n"
            f"Materials: {len(model.materials)}\nImages: {len(model.images)}\nSize: {size} m"
        )
        draw.sprites.text(self._path.name, (16, 12), size=22, color=_TEXT)
        draw.sprites.text(facts, (16, 44), size=15, color=_FAINT)
        draw.sprites.text(_HELP, (width / 2, height - 10), size=14, color=_TEXT, anchor="bottom", fit=width - 32)

        first = max(min(self.clip - _LISTED_CLIPS // 2, len(model.clips) - _LISTED_CLIPS), 0)
        for row, clip in enumerate(model.clips[first : first + _LISTED_CLIPS]):
            color = _MARKED if first + row == self.clip else _FAINT
            label = f"{clip.name}  {clip.duration:.2f} s"
            draw.sprites.text(label, (width - 16, 44 + 20 * row), size=15, color=color, anchor="top_right")
        heading = f"Clip {self.clip + 1} of {len(model.clips)}" if model.clips else "No clips"
        draw.sprites.text(heading, (width - 16, 16), size=18, color=_TEXT, anchor="top_right")


def _from_target(yaw: float, pitch: float) -> glm.vec3:
    return glm.vec3(math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch))


def _studio() -> Image:
    """A panorama of a grey room with three soft boxes: key, fill and rim. The camera stands in its middle."""
    pitch, yaw = np.meshgrid(np.linspace(1.55, -1.55, 128), np.linspace(-3.13, 3.13, 256), indexing="ij")
    light = 0.2 + 0.13 * np.tanh(4 * pitch)
    for box_yaw, box_pitch, width, height, strength in (
        (0.9, 0.7, 0.45, 0.3, 4),
        (-1.2, 0.25, 0.25, 0.45, 2),
        (2.7, 0.6, 0.4, 0.15, 3),
    ):
        outside = np.maximum(abs(yaw - box_yaw) - width, abs(pitch - box_pitch) - height)
        light += strength * np.clip(-outside / 0.06, 0, 1)
    return Image.from_pixels(light)


def _extreme_points(model: Model, name: str, pose: Pose) -> Floats:
    """The vertices that reach farthest in each of 26 directions."""
    flat = FlatModel(model, name, posable=False, pose=pose)
    if not flat.submeshes:
        return np.zeros((1, 3), np.float32)
    positions = flat.attributes["POSITION"][np.unique(flat.indices)]
    directions = np.delete(np.indices((3, 3, 3), np.float32).reshape(3, -1).T - 1, 13, axis=0)
    return np.array([positions[(positions @ direction).argmax()] for direction in directions])
