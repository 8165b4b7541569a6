"""Framebuffers, and the work that OpenGL does through them: clears, copies, resolves and presenting."""

import ctypes
from typing import Any, NamedTuple

import moderngl
import numpy as np

from engine.d3d.descriptors import Box, Color
from engine.d3d.enums import ColorWrite
from engine.d3d.errors import DriverError
from engine.d3d.gl import constants as c
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.context import GlContext
from engine.d3d.gl.states import States
from engine.d3d.gl.textures import GlTexture

Area = tuple[int, int, int, int]
"""Left, top, width and height."""

_CHANNELS = [tuple(bool(mask >> channel & 1) for channel in range(4)) for mask in range(16)]


class Attachment(NamedTuple):
    texture: GlTexture
    mip: int
    layer: int

    @property
    def is_whole(self) -> bool:
        """Whether moderngl can attach it."""
        return self.mip == 0 and isinstance(self.texture.texture, moderngl.Texture)


Attachments = tuple[Attachment | None, ...]
"""Colour targets by slot, and lastly the depth target."""


class Framebuffers:
    def __init__(self, gl: GlContext, states: States) -> None:
        self._gl = gl
        self._states = states
        self._cache: DependentCache[Attachments, Any] = DependentCache(self._release)
        self.forget = self._cache.forget
        self._default = gl.ctx.detect_framebuffer(0)
        self._placeholders = gl.ctx.texture((1, 1), 4), gl.ctx.depth_texture((1, 1))
        self._copies_images = gl.supports(430, "ARB_copy_image")
        self._attachments: Attachments = ()
        self._selected = self._default
        self._empty: Any = None
        self._in_use: object = None  # the framebuffer and colour masks that OpenGL has
        self._settings: object = None

    def select(self, attachments: Attachments) -> None:
        """Choose the targets. `configure` binds them."""
        self._selected = self._get(attachments)
        for attachment in (*self._attachments, *attachments):  # the old ones have been drawn on, and the new will be
            if attachment:
                attachment.texture.version += 1
        self._attachments = attachments

    def select_empty(self, size: tuple[int, int]) -> None:
        """Choose no targets, for a draw with only unordered access."""
        if self._empty is None or self._empty.size != size:
            if self._empty:
                self._release(self._empty)
            self._empty, self._in_use = self._gl.ctx.empty_framebuffer(size), None
        self._selected = self._empty

    def configure(
        self, color_masks: list[ColorWrite], depth_write: bool, viewport: Area | None, scissor: Area | None
    ) -> None:
        framebuffer = self._selected
        if self._in_use != (framebuffer, color_masks):
            self._in_use, self._settings = (framebuffer, color_masks), None
            masks = [_CHANNELS[mask.value] for mask in color_masks]
            framebuffer.color_mask = masks[0] if len(masks) == 1 else masks
            framebuffer.use()
        if self._settings != (depth_write, viewport, scissor):
            self._settings = depth_write, viewport, scissor
            framebuffer.depth_mask, framebuffer.scissor = bool(depth_write), scissor
            if viewport:
                framebuffer.viewport = viewport

    def clear_color(self, target: Attachment, color: Color) -> None:
        framebuffer, scalar, raw = self._open(target), target.texture.shape.format.scalar, self._gl.raw
        if scalar == "float":
            framebuffer.clear(*color)
        else:
            clear, dtype = (raw.ClearBufferiv, np.int32) if scalar == "int" else (raw.ClearBufferuiv, np.uint32)
            clear(c.COLOR, 0, np.array(color).astype(dtype).tobytes())

    def clear_depth_stencil(self, target: Attachment, depth: float | None, stencil: int | None) -> None:
        framebuffer = self._open(target)
        if depth is not None:
            framebuffer.clear(depth=min(max(depth, 0), 1))
        if stencil is not None and target.texture.shape.format.has_stencil:
            self._gl.raw.ClearBufferiv(c.STENCIL, 0, ctypes.byref(ctypes.c_int(stencil)))

    def clear_to_zero(self, texture: GlTexture) -> None:
        for mip in range(texture.shape.mips):
            for layer in range(texture.shape.box(mip).back):
                if texture.shape.format.is_depth:
                    self.clear_depth_stencil(Attachment(texture, mip, layer), 0, 0)
                else:
                    self.clear_color(Attachment(texture, mip, layer), (0, 0, 0, 0))

    def copy(self, dest: GlTexture, dest_mip: int, dest_box: Box, source: GlTexture, mip: int, box: Box) -> None:
        format, is_multisampled = source.shape.format, source.shape.samples > 1
        dest.version += 1
        if format.is_compressed or format.count == 3:  # these cannot be attached
            dest.write(dest_mip, dest_box, source.read(mip, box))
        elif self._copies_images and not is_multisampled:
            origin, dest_origin = (source.texture.glo, source.target, mip), (dest.texture.glo, dest.target, dest_mip)
            self._gl.raw.CopyImageSubData(*origin, *box[:3], *dest_origin, *dest_box[:3], *box.size)
        else:
            bits = c.DEPTH_BUFFER_BIT if format.is_depth else c.COLOR_BUFFER_BIT
            bits |= c.STENCIL_BUFFER_BIT if format.has_stencil else 0
            for layer in range(box.back - box.front):
                target = Attachment(dest, dest_mip, dest_box.front + layer)
                draw, read = self._open(target), self._open(Attachment(source, mip, box.front + layer))
                if is_multisampled and target.is_whole and not format.is_depth:
                    self._gl.ctx.copy_framebuffer(draw, read)
                else:  # samples are averaged as linear light, while a plain copy keeps its bits
                    self._blit(_corners(box), draw, _corners(dest_box), bits, moderngl.NEAREST, is_multisampled)

    def present(self, texture: GlTexture, size: tuple[int, int]) -> None:
        """Stretch `texture` over the window, whose row 0 is at the bottom: the one flip in a frame."""
        self._open(Attachment(texture, 0, 0))
        corners, (width, height) = _corners(texture.shape.box(0)), size
        filter = moderngl.NEAREST if corners[2:] == (width, height) else moderngl.LINEAR
        self._blit(corners, self._default, (0, height, width, 0), c.COLOR_BUFFER_BIT, filter, linear=False)

    def release(self) -> None:
        if self._empty:
            self._release(self._empty)
        for placeholder in self._placeholders:
            placeholder.release()

    def _open(self, target: Attachment) -> Any:
        """Bind one target with no scissor or masks, which Direct3D's clears and copies ignore."""
        format = target.texture.shape.format
        self.select((target,) if format.is_depth else (target, None))
        self.configure([] if format.is_depth else [ColorWrite.ALL], True, None, None)
        if format.has_stencil:
            self._states.unmask_stencil()
        return self._selected

    def _blit(self, area: Area, dest: Any, dest_area: Area, bits: int, filter: int, linear: bool) -> None:
        """Copy from the bound framebuffer. The areas are pairs of corners."""
        gl, self._in_use = self._gl, None
        gl.raw.BindFramebuffer(c.DRAW_FRAMEBUFFER, dest.glo)
        gl.set_enabled(c.FRAMEBUFFER_SRGB, linear)
        gl.raw.BlitFramebuffer(*area, *dest_area, bits, filter)
        gl.set_enabled(c.FRAMEBUFFER_SRGB, True)

    def _get(self, attachments: Attachments) -> Any:
        if framebuffer := self._cache.get(attachments):
            return framebuffer
        textures = [each.texture for each in attachments if each]
        try:
            return self._cache.add(attachments, self._create(attachments), textures)
        except moderngl.Error:
            self._default.use()
            formats = " with ".join(f"{each.shape.format!r} x{each.shape.samples}" for each in textures)
            raise DriverError(f"this driver cannot draw on {formats}; use another format or sample count") from None
        finally:
            self._in_use = None

    def _create(self, attachments: Attachments) -> Any:
        """Where moderngl cannot attach the targets, it gets placeholders, and they are replaced."""
        *colors, depth = attachments
        given = [each for each in attachments if each]
        is_plain = all(colors) and all(each.is_whole and not each.texture.shape.format.has_stencil for each in given)
        if is_plain and len({each.texture.shape.box(0) for each in given}) == 1:
            textures = [each and each.texture.texture for each in attachments]
            return self._gl.ctx.framebuffer(textures[:-1], textures[-1])
        framebuffer = self._gl.ctx.framebuffer([self._placeholders[0]] * len(colors), depth and self._placeholders[1])
        framebuffer.use()
        for slot, color in enumerate(colors):
            self._attach(c.COLOR_ATTACHMENT0 + slot, color)
        if depth:
            self._attach(
                c.DEPTH_STENCIL_ATTACHMENT if depth.texture.shape.format.has_stencil else c.DEPTH_ATTACHMENT, depth
            )
        if self._gl.raw.CheckFramebufferStatus(c.FRAMEBUFFER) != c.FRAMEBUFFER_COMPLETE:
            self._release(framebuffer)
            raise moderngl.Error("the framebuffer is not complete")
        return framebuffer

    def _attach(self, point: int, attachment: Attachment | None) -> None:
        raw = self._gl.raw
        if attachment is None:
            raw.FramebufferTextureLayer(c.FRAMEBUFFER, point, 0, 0, 0)
            return
        texture, mip, layer = attachment
        if texture.layered:
            raw.FramebufferTextureLayer(c.FRAMEBUFFER, point, texture.texture.glo, mip, layer)
        else:
            raw.FramebufferTexture2D(c.FRAMEBUFFER, point, texture.face_target(layer), texture.texture.glo, mip)

    def _release(self, framebuffer: Any) -> None:
        self._default.use()  # moderngl would go on binding a released one, by a name that may be reused
        self._in_use = None
        framebuffer.release()


def _corners(box: Box) -> Area:
    return box.left, box.top, box.right, box.bottom
