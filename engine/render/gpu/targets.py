"""The textures behind a `RenderTarget`."""

from __future__ import annotations

from engine.content.image import Image
from engine.d3d import Bind, Device, Format, Texture2D, Texture2DDesc
from engine.render.gpu.ownership import ResourceOwner
from engine.render.target import RenderTarget

HDR, LDR = Format.R16G16B16A16_FLOAT, Format.R8G8B8A8_UNORM


class ContentsVersion:
    """A token that is replaced whenever a target is drawn into: the cache key of what is derived from it."""


class GpuTarget(ResourceOwner):
    def __init__(self, device: Device, target: RenderTarget) -> None:
        super().__init__(device)
        bind = Bind.RENDER_TARGET | Bind.SHADER_RESOURCE
        desc = Texture2DDesc(*target.size, HDR if target.hdr else LDR, bind, label=target.name)
        self.surface = self.own(device.create_texture2d(desc))
        """What is drawn into. Like the back buffer it holds encoded colours, premultiplied."""
        self.decoded: Texture2D | None = None
        """A copy for materials, as an image would be uploaded: sRGB, with straight alpha and mips."""
        if not target.hdr:
            desc = Texture2DDesc(*target.size, Format.R8G8B8A8_UNORM_SRGB, bind, mip_levels=0, label=target.name)
            self.decoded = self.own(device.create_texture2d(desc))
        self.picture = ContentsVersion()
        self._is_alive = True
        target.read_back = self._read

    def release(self) -> None:
        self._is_alive = False
        super().release()

    def _read(self) -> Image | None:
        return Image.from_pixels(self.device.context.read(self.surface)) if self._is_alive else None
