"""Turns a draw list's cameras into the views to draw, in order."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

from engine.render.draw_list import DrawList
from engine.render.draw_views import CameraItem, CanvasItem, CustomItem, PostItem
from engine.render.environment import Environment
from engine.render.gpu.macros import Defines
from engine.render.material import layer_mask
from engine.render.passes.environment_constants import EnvironmentConstants
from engine.render.passes.frame import Frame
from engine.render.passes.post import scaled
from engine.render.quality import Preset
from engine.render.sprites import Rect


class ViewPlanner:
    def __init__(self) -> None:
        self._env_constants: dict[object, EnvironmentConstants] = {}  # of the views of the latest frame

    def plan(
        self, draw: DrawList, screen: tuple[int, int], preset: Preset, scale: float, light_defines: Defines
    ) -> list[Frame | CanvasItem]:
        """Targets come first, so that the screen shows this frame's pictures. There is always a view of the screen."""
        main_layers = 1 if draw.layers == (0,) else layer_mask(draw.layers)
        main = CameraItem(draw.view, None, Rect(0, 0, *screen), main_layers, None, True)
        parts = (main._replace(view=view, viewport=rect, part=n) for n, (view, rect) in enumerate(draw.split_views))
        cameras = [*parts, *draw.cameras]
        whole_views = [each.viewport for each in cameras if each.layers & 1]
        is_hidden = bool(draw.split_views or (whole_views and _covers(whole_views, screen)))
        earlier, self._env_constants = self._env_constants, {}
        steps: list[Frame | CanvasItem] = []
        has_written_targets = False
        for slot, item in (*enumerate(draw.offscreen, 1 + len(cameras)), (0, main), *enumerate(cameras, 1)):
            if isinstance(item, CanvasItem):
                steps.append(item)
            elif item is main and is_hidden:
                continue
            elif item is not main and not item.layers & 1 and (base := _base_of(item, steps)):
                item = item._replace(environment=base.environment)
                base.overlays.append(Frame(draw, item, base.env_constants, base.size, light_defines))
            else:
                posts = _posts(draw, item, with_targets=not has_written_targets)
                has_written_targets |= item.has_posts
                key, environment, hdr = _key(draw, item, posts)
                env_constants = self._env_constants.get(key) or earlier.get(key)
                if env_constants is None or not env_constants.matches(environment, preset):
                    env_constants = EnvironmentConstants(environment, preset, hdr)
                self._env_constants[key] = env_constants
                size = scaled((int(item.viewport.width), int(item.viewport.height)), 1 if item.target else scale)
                frame = Frame(draw, item, env_constants, size, light_defines)
                frame.slot, frame.posts, frame.caster_layers = slot, posts, item.layers | main_layers
                steps.append(frame)
        return steps


def _key(
    draw: DrawList, camera: CameraItem, posts: list[PostItem | CustomItem]
) -> tuple[object, Environment, bool | None]:
    """The environment that a view is drawn in, whether it must have an HDR target or must not, and a key of both."""
    environment = given = camera.environment or draw.environment
    if environment.srgb != draw.environment.srgb:  # all views share the textures, which are made for one colour space
        environment = replace(environment, srgb=draw.environment.srgb)
    hdr = None
    if (camera.target and camera.target.hdr) or any(
        (isinstance(each, PostItem) and each.stage == "opaque") or each.stage == "hdr" for each in posts
    ):
        hdr = True
    elif camera.target and not camera.layers & 1:  # an HDR target's alpha is not coverage
        hdr = False
    return (id(given), hdr), environment, hdr


def _posts(draw: DrawList, camera: CameraItem, *, with_targets: bool) -> list[PostItem | CustomItem]:
    """A callback at the stage "opaque" draws part of the world, so every view has it."""
    if not camera.has_posts:
        return [
            each for each in draw.posts if isinstance(each, CustomItem) and each.stage == "opaque" and camera.layers & 1
        ]
    return [each for each in draw.posts if with_targets or isinstance(each, CustomItem) or not each.target]


def _base_of(overlay: CameraItem, steps: list[Frame | CanvasItem]) -> Frame | None:
    """The latest view of the same output that lies under the overlay's centre."""
    centre = overlay.viewport.point("center")
    views = (each for each in reversed(steps) if isinstance(each, Frame) and each.camera.target is overlay.target)
    return next((each for each in views if each.camera.viewport.contains(centre)), None)


def _covers(rects: list[Rect], size: tuple[int, int]) -> bool:
    """Any uncovered part has its top left corner where the screen's or a rectangle's far edges cross."""
    xs = {0, *(rect.x + rect.width for rect in rects if 0 < rect.x + rect.width < size[0])}
    ys = {0, *(rect.y + rect.height for rect in rects if 0 < rect.y + rect.height < size[1])}
    return all(any(rect.contains(corner) for rect in rects) for corner in product(xs, ys))
