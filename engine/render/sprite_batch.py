"""Sprite batching: one draw call for each run of sprites that share a texture."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from engine import d3d, shader
from engine.base.internal import Internal
from engine.base.lifetime import mark_freed, unless_freed
from engine.render import STOCK_SHADERS
from engine.render.gpu.ownership import GpuCache
from engine.render.gpu.textures import upload_pixels
from engine.render.gpu.vertices import DynamicBuffer, elements
from engine.render.target import RenderTarget

if TYPE_CHECKING:
    from engine.content.assets import Asset
    from engine.content.image import Image
    from engine.render.sprites import SpriteList
    from engine.render.text.atlas import GlyphAtlas

_WIDTHS = dict.fromkeys(("RECT", "SOURCE", "PLACE", "COLOR0", "COLOR1", "SHAPE", "CLIP", "SAMPLING"), 4)


class SpriteBatch:
    """`effect` takes the place of the stock sprite.fx, and stays the caller's to release."""

    def __init__(self, device: d3d.Device, effect: d3d.Effect | None = None) -> None:
        self._device = device
        self._owns_effect = effect is None
        self._effect = effect or d3d.Effect(device, shader.compile_effect(STOCK_SHADERS / "sprite.fx"), "sprite.fx")
        self._layout = device.create_input_layout(elements(_WIDTHS, per_instance=True), "sprites")
        self._quads = DynamicBuffer(device, "sprites")
        self._atlas: d3d.Texture2D | None = None
        self._atlas_holds: tuple[GlyphAtlas, int] | None = None
        self._images = GpuCache()
        self.surface_of: Internal[Callable[[RenderTarget], d3d.Texture2D] | None] = None
        """Finds a render target's texture. Without it, the target's picture is uploaded once like any image."""

    def draw(self, sprites: SpriteList, size: tuple[int, int]) -> None:
        """Draw over the bound target, which is `size` pixels large. This sets the blend, depth and cull states."""
        self._images.sweep()
        if not len(sprites) or not all(size):
            return
        quads, runs = sprites.build()
        if not runs:
            return
        context, states, effect = self._device.context, self._device.states, self._effect
        context.ia_set_vertex_buffers(1, [self._quads.write(quads)])
        context.ia_set_input_layout(self._layout)
        context.ia_set_primitive_topology(d3d.Topology.TRIANGLE_STRIP)
        context.om_set_blend_state(states.alpha_blend)
        context.om_set_depth_stencil_state(states.depth_none)
        context.rs_set_state(states.cull_none)
        effect["PixelSize"] = 1 / size[0], 1 / size[1]
        effect["PictureSampler"] = states.linear_clamp
        atlas = self._atlas_texture(sprites.typesetter.atlas)
        effect["Picture"] = atlas
        effect["TexelSize"] = 1 / atlas.width, 1 / atlas.height
        effect.apply()
        images = dict.fromkeys([run.image for run in runs])
        textures = {image: [self._image_texture(image) if image else atlas] for image in images}
        for image, first, count in runs:
            context.ps_set_shader_resources(0, textures[image])
            context.draw_instanced(4, count, 0, first)

    @unless_freed
    def release(self) -> None:
        for held in (self._layout, self._quads, self._atlas, self._images):
            if held:
                held.release()
        if self._owns_effect:
            self._effect.release()
        mark_freed(self, "the sprite batch")

    def _atlas_texture(self, atlas: GlyphAtlas) -> d3d.Texture2D:
        side = len(atlas.pixels)
        if self._atlas is None or self._atlas.width != side:
            if self._atlas:
                self._atlas.release()
            desc = d3d.Texture2DDesc(side, side, d3d.Format.R8_UNORM, label="glyph atlas")
            self._atlas = self._device.create_texture2d(desc, atlas.pixels)
        elif self._atlas_holds != (atlas, atlas.version):
            self._device.context.update_subresource(self._atlas, atlas.pixels)
        self._atlas_holds = atlas, atlas.version
        return self._atlas

    def _image_texture(self, image: Asset[Image]) -> d3d.Texture2D:
        if self.surface_of and isinstance(image, RenderTarget):
            return self.surface_of(image)

        def upload() -> d3d.Texture2D:
            # Filtering straight alpha would bleed the colour of clear texels into the edges.
            pixels = image.value.pixels.astype(np.uint16)
            pixels[..., :3] = (pixels[..., :3] * pixels[..., 3:] + 127) // 255
            return upload_pixels(self._device, pixels.astype(np.uint8), f"sprite {image.name}", srgb=False)

        return self._images.of_asset(image, "sprite", upload)
