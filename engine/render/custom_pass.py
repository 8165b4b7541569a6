"""What a game's own Python pass is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from engine.base.arguments import check_type
from engine.base.internal import internal
from engine.content.assets import check_handle
from engine.render.material import Material
from engine.render.target import RenderTarget

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.image import Image
    from engine.d3d import Device, Effect, Texture2D
    from engine.render.gpu.shader_library import ShaderLibrary
    from engine.render.passes.context import PassContext
    from engine.render.passes.frame import Frame
    from engine.render.view import View


class PassInfo:
    """The argument of a `DrawList.custom_pass` callback. It is valid only during the call."""

    def __init__(self, gpu: PassContext, frame: Frame, color: Texture2D | None, depth: Texture2D | None) -> None:
        self.device: Device = gpu.device
        self.view: View = frame.view
        self.color: Texture2D | None = color
        """The bound render target; `None` at the stage "start"."""
        self.depth: Texture2D | None = depth
        """The bound depth buffer, at the stage "opaque"."""
        self._gpu, self._frame = gpu, frame
        self._written: list[RenderTarget] = []

    def effect(self, shader: str, defines: Mapping[str, str | int] | None = None) -> Effect | None:
        """One of the game's effect files, compiled once and hot-reloaded. Under `--dev`, a broken one is `None`.

        If it includes emberframe.hlsli, it has this view's constants.
        """
        material = Material(shader, defines=defines or {})
        variant = self._gpu.custom_variant(material, self._frame.lit(self._frame.environment.lighting))
        return variant.effect if variant else None

    def texture(self, image: Asset[Image], *, srgb: bool = True) -> Texture2D:
        """The texture of an image or a render target, to read."""
        check_handle(image, "image")
        return self._gpu.texture(image, srgb=srgb and self._frame.is_srgb)

    def surface(self, target: RenderTarget) -> Texture2D:
        """The texture of a render target, to draw into."""
        check_type("target", target, RenderTarget, "RenderTarget((512, 512))")
        self._written.append(target)
        return self._gpu.target(target).surface

    @property
    @internal
    def shaders(self) -> ShaderLibrary:
        return self._gpu.shaders

    @internal
    def run(self, callback: Callable[[PassInfo], object]) -> None:
        callback(self)
        self.device.context.clear_state()
        for target in self._written:
            self._gpu.finish_target(target)
