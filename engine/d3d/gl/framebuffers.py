"""Framebuffers, and the work that OpenGL does through them: clears, copies, resolves and presenting."""

import ctypes
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.d3d.descriptors import Box, Color
from engine.d3d.errors import DriverError
from engine.d3d.gl import constants as c
from engine.d3d.gl.api import Api
from engine.d3d.gl.cache import DependentCache
from engine.d3d.gl.fixed_state import FixedState
from engine.d3d.gl.textures import GlTexture

_FourFloats = ctypes.c_float * 4


class Attachment(NamedTuple):
    texture: GlTexture
    mip: int
    layer: int


Attachments = tuple[Attachment | None, ...]
"""Colour targets by slot, then the depth target if there is one."""


class Framebuffers:
    def __init__(self, gl: Api, state: FixedState) -> None:
        self._gl = gl
        self._state = state
        self._cache: DependentCache[Attachments, int] = DependentCache(partial(gl.delete, "Framebuffers"))
        self._bound: Attachments = ()
        self._copies_images = gl.has(430, "ARB_copy_image")
        self.forget = self._cache.forget

    def bind(self, attachments: Attachments) -> None:
        self._gl.BindFramebuffer(c.FRAMEBUFFER, self._name(attachments))
        for attachment in (*self._bound, *attachments):  # the old ones have been drawn on, and the new ones will be
            if attachment:
                attachment.texture.version += 1
        self._bound = attachments

    def clear_color(self, target: Attachment, color: Color) -> None:
        gl = self._begin_clear(target)
        scalar = target.texture.shape.format.scalar
        if scalar == "float":
            gl.ClearBufferfv(c.COLOR, 0, _FourFloats(*color))
        else:
            clear, dtype = (gl.ClearBufferiv, np.int32) if scalar == "int" else (gl.ClearBufferuiv, np.uint32)
            clear(c.COLOR, 0, np.array(color).astype(dtype).tobytes())

    def clear_depth_stencil(self, target: Attachment, depth: float | None, stencil: int | None) -> None:
        gl = self._begin_clear(target)
        if depth is not None:
            gl.ClearBufferfv(c.DEPTH, 0, ctypes.byref(ctypes.c_float(min(max(depth, 0), 1))))
        if stencil is not None and target.texture.shape.format.has_stencil:
            gl.ClearBufferiv(c.STENCIL, 0, ctypes.byref(ctypes.c_int(stencil)))

    def clear_to_zero(self, texture: GlTexture) -> None:
        for mip in range(texture.shape.mips):
            for layer in range(texture.shape.box(mip).back):
                if texture.shape.format.is_depth:
                    self.clear_depth_stencil(Attachment(texture, mip, layer), 0, 0)
                else:
                    self.clear_color(Attachment(texture, mip, layer), (0, 0, 0, 0))

    def copy(self, dest: GlTexture, dest_mip: int, dest_box: Box, source: GlTexture, mip: int, box: Box) -> None:
        gl, format = self._gl, source.shape.format
        dest.version += 1
        if format.is_compressed or format.count == 3:  # these cannot be attached
            dest.write(dest_mip, dest_box, source.read(mip, box))
        elif self._copies_images and source.shape.samples == 1:
            origin, dest_origin = (source.name, source.target, mip), (dest.name, dest.target, dest_mip)
            gl.CopyImageSubData(*origin, *box[:3], *dest_origin, *dest_box[:3], *box.size)
        else:
            bits = c.DEPTH_BUFFER_BIT if format.is_depth else c.COLOR_BUFFER_BIT
            bits |= c.STENCIL_BUFFER_BIT if format.has_stencil else 0
            for layer in range(box.back - box.front):
                read = self._name((Attachment(source, mip, box.front + layer),))
                draw = self._name((Attachment(dest, dest_mip, dest_box.front + layer),))
                # Samples are averaged as linear light, while a plain copy keeps its bits.
                self._blit(read, _corners(box), draw, _corners(dest_box), bits, c.NEAREST, source.shape.samples > 1)

    def show(self, texture: GlTexture, size: tuple[int, int]) -> None:
        """Stretch `texture` over the window, whose row 0 is at the bottom: the one flip in a frame."""
        read, (width, height) = self._name((Attachment(texture, 0, 0),)), size
        corners = _corners(texture.shape.box(0))
        filtering = c.NEAREST if corners[2:] == (width, height) else c.LINEAR
        self._blit(read, corners, 0, (0, height, width, 0), c.COLOR_BUFFER_BIT, filtering, linear=False)

    def _begin_clear(self, target: Attachment) -> Api:
        self.bind((target,))
        self._state.unmask()
        return self._gl

    def _blit(
        self, read: int, area: tuple[int, ...], draw: int, dest: tuple[int, ...], bits: int, filter: int, linear: bool
    ) -> None:
        gl = self._gl
        self._state.unmask()
        gl.BindFramebuffer(c.READ_FRAMEBUFFER, read)
        gl.BindFramebuffer(c.DRAW_FRAMEBUFFER, draw)
        gl.switch(c.FRAMEBUFFER_SRGB, linear)
        gl.BlitFramebuffer(*area, *dest, bits, filter)
        gl.Enable(c.FRAMEBUFFER_SRGB)

    def _name(self, attachments: Attachments) -> int:
        return self._cache.get(attachments) or self._create(attachments)

    def _create(self, attachments: Attachments) -> int:
        gl = self._gl
        name = gl.new("Framebuffers")
        gl.BindFramebuffer(c.FRAMEBUFFER, name)
        colors = (ctypes.c_uint * 8)()
        for slot, attachment in enumerate(attachments):
            if attachment is None:
                continue
            texture, mip, layer = attachment
            format = texture.shape.format
            if format.is_depth:
                point = c.DEPTH_STENCIL_ATTACHMENT if format.has_stencil else c.DEPTH_ATTACHMENT
            else:
                point = colors[slot] = c.COLOR_ATTACHMENT0 + slot
            if texture.layered:
                gl.FramebufferTextureLayer(c.FRAMEBUFFER, point, texture.name, mip, layer)
            else:
                gl.FramebufferTexture2D(c.FRAMEBUFFER, point, texture.face(layer), texture.name, mip)
        gl.DrawBuffers(len(colors), colors)
        gl.ReadBuffer(colors[0])
        textures = [attachment.texture for attachment in attachments if attachment]
        if gl.CheckFramebufferStatus(c.FRAMEBUFFER) != c.FRAMEBUFFER_COMPLETE:
            gl.delete("Framebuffers", name)
            formats = " with ".join(f"{each.shape.format!r} x{each.shape.samples}" for each in textures)
            raise DriverError(f"this driver cannot draw on {formats}; use another format or sample count")
        return self._cache.add(attachments, name, textures)


def _corners(box: Box) -> tuple[int, ...]:
    return box.left, box.top, box.right, box.bottom
