"""The draw list's views and passes: more cameras, sprites on targets, post passes and custom passes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from engine.base.arguments import check_finite, check_type
from engine.base.attributes import FiniteAttributes
from engine.base.internal import Internal
from engine.base.lifetime import check_callback
from engine.render.environment import Environment
from engine.render.material import (
    Material,
    check_choice,
    layer_mask,
    material_or_default,
)
from engine.render.sprites import Rect, SpriteList
from engine.render.target import RenderTarget
from engine.render.view import View, with_aspect

if TYPE_CHECKING:
    from engine.render.custom_pass import PassInfo

PostStage = Literal["opaque", "hdr", "screen"]


class CameraItem(NamedTuple):
    view: View
    target: RenderTarget | None
    viewport: Rect
    layers: int
    """A bit mask."""
    environment: Environment | None
    has_posts: bool
    part: int = 0
    """Its number among the views of a split screen. Any other camera counts as the first."""


class CanvasItem(NamedTuple):
    target: RenderTarget
    sprites: SpriteList


class PostItem(NamedTuple):
    material: Material
    stage: PostStage
    scale: float
    target: RenderTarget | None


class CustomItem(NamedTuple):
    callback: Callable[[PassInfo], object]
    stage: Literal["start"] | PostStage


class ViewList(FiniteAttributes):
    size: tuple[int, int]
    sprites: SpriteList
    posts: Internal[list[PostItem | CustomItem]]
    split_views: Internal[Sequence[tuple[View, Rect]]] = ()
    """On a split screen, what takes the place of `view`."""
    cameras: Internal[list[CameraItem]]
    """Those that draw to the screen."""
    offscreen: Internal[list[CameraItem | CanvasItem]]

    def camera(
        self,
        view: View,
        *,
        target: RenderTarget | None = None,
        viewport: Sequence[float] | None = None,
        layers: Sequence[int] = (0,),
        environment: Environment | None = None,
        post: bool | None = None,
    ) -> None:
        """Draw the world from another view, into `target` or over the screen. `viewport` is a rectangle in pixels.

        Without layer 0 there is no background, and the view is drawn over the picture beneath it, never hidden by it.
        `post` says whether the game's post passes run on it; by default they do on the screen, and not in a target.
        """
        check_type("view", view, View, "View.look_at(position, target)")
        if target is not None:
            _check_target(target)
        if environment is not None:
            check_type("environment", environment, Environment, "Environment(fog=False)")
        rect = _whole_pixels(viewport, target.size if target else self.size)
        if rect.width < 1 or rect.height < 1:
            return
        if target is None or view.clip_plane is None:  # a mirror's picture must match the screen's, whatever its shape
            view = with_aspect(view, rect.width / rect.height)
        item = CameraItem(view, target, rect, layer_mask(layers), environment, target is None if post is None else post)
        if target is None:
            self.cameras.append(item)
            return
        self.offscreen.append(item)
        if canvas := self._canvas(target):  # sprites go over the cameras' pictures
            self.offscreen[:] = [*(each for each in self.offscreen if each is not canvas), canvas]

    def sprites_on(self, target: RenderTarget) -> SpriteList:
        """This frame's sprites for a target. They go over what a camera draws there, or else replace its picture."""
        _check_target(target)
        if (canvas := self._canvas(target)) is None:
            self.offscreen.append(canvas := CanvasItem(target, SpriteList()))
            canvas.sprites.typesetter = self.sprites.typesetter
        return canvas.sprites

    def post(
        self, material: Material, *, stage: PostStage = "screen", scale: float = 1, target: RenderTarget | None = None
    ) -> None:
        """Run a shader over the picture: after the "opaque" models, in "hdr" before tone mapping, or on the "screen".

        It runs at `scale` times the picture's size. With a `target` it draws there, and leaves the picture alone.
        """
        if material_or_default(material).shader is None:
            raise ValueError('a post pass needs a shader, as in Material(shader="shaders/vignette.fx")')
        check_choice("stage", stage, PostStage)
        if not 0 < check_finite("scale", scale) <= 2:
            raise ValueError(f"scale is {scale}; give more than 0, and up to 2")
        if target is not None:
            _check_target(target)
        self.posts.append(PostItem(material, stage, scale, target))

    def custom_pass(
        self, callback: Callable[[PassInfo], object], *, stage: Literal["start"] | PostStage = "opaque"
    ) -> None:
        """Call `callback` to use the device directly: once at the frame's "start", or at a stage of `post`."""
        check_callback(callback)
        check_choice("stage", stage, Literal["start", PostStage])
        self.posts.append(CustomItem(callback, stage))

    def _canvas(self, target: RenderTarget) -> CanvasItem | None:
        return next((each for each in self.offscreen if isinstance(each, CanvasItem) and each.target is target), None)


def _check_target(target: RenderTarget) -> None:
    check_type("target", target, RenderTarget, "RenderTarget((512, 512))")
    target.check_alive()


def _whole_pixels(viewport: Sequence[float] | None, size: tuple[int, int]) -> Rect:
    """Edges are rounded, so that neighbouring viewports leave no gap."""
    if viewport is None:
        return Rect(0, 0, *size)
    if len(check_finite("viewport", viewport)) != 4:
        raise ValueError(f"viewport must be (x, y, width, height) in pixels, not {viewport!r}")
    x, y, width, height = viewport
    if 0 < max(width, height) <= 1 and min(size) > 8:
        pixels = tuple(round(part * size[axis % 2]) for axis, part in enumerate(viewport))
        raise ValueError(f"viewport is in pixels, so {tuple(viewport)} is too small to see; did you mean {pixels}?")
    return Rect(round(x), round(y), round(x + width) - round(x), round(y + height) - round(y))
