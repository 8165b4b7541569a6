"""Dear ImGui's back end: it feeds the engine's events in, and draws the result with the engine's device."""

from __future__ import annotations

import ctypes
from itertools import count
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import NDArray
from slimgui import imgui

from engine import shader
from engine.d3d import (
    Bind,
    Buffer,
    BufferDesc,
    Device,
    Effect,
    Format,
    InputElement,
    RasterizerDesc,
    Rect,
    Texture2D,
    Texture2DDesc,
    Topology,
    Usage,
)
from engine.d3d.enums import Cull
from engine.platform import events
from engine.render.gpu.ownership import ResourceOwner

MOUSE_BUTTONS = {"mouse_left": 0, "mouse_right": 1, "mouse_middle": 2}
_VERTEX_BYTES, _INDEX_BYTES = 20, 2
_LAYOUT = (
    InputElement("POSITION", Format.R32G32_FLOAT),
    InputElement("TEXCOORD", Format.R32G32_FLOAT),
    InputElement("COLOR", Format.R8G8B8A8_UNORM),
)
_MODIFIERS = {"ctrl": imgui.Key.MOD_CTRL, "shift": imgui.Key.MOD_SHIFT, "alt": imgui.Key.MOD_ALT}


class Backend(ResourceOwner):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._context = imgui.create_context()
        self.io = imgui.get_io()
        self.io.ini_filename = None
        self.io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES | imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        self._effect = self.own(Effect(device, shader.compile_effect(Path(__file__).with_name("imgui.fx")), "imgui"))
        self._layout = self.own(device.create_input_layout(_LAYOUT, "imgui"))
        scissored = RasterizerDesc(cull_mode=Cull.NONE, scissor_enable=True, label="imgui")
        self._rasterizer = self.own(device.create_rasterizer_state(scissored))
        self._buffers: dict[Bind, Buffer] = {}
        self._textures: dict[int, Texture2D] = {}
        self._texture_ids = count(1)
        self._frame_at = perf_counter()

    def feed(self, event: events.Event) -> None:
        match event:
            case events.MouseMoved(position):
                self.io.add_mouse_pos_event(*position)
            case events.WheelTurned(notches):
                self.io.add_mouse_wheel_event(0, notches)
            case events.TextTyped(text):
                self.io.add_input_characters_utf8(text)
            case events.FocusChanged(focused):
                self.io.add_focus_event(focused)
            case events.ButtonChanged(control, down) if control in MOUSE_BUTTONS:
                self.io.add_mouse_button_event(MOUSE_BUTTONS[control], down)
            case events.ButtonChanged(control, down):
                name = f"KEY_{control.upper()}"
                modifier = _MODIFIERS.get(control.removeprefix("left_").removeprefix("right_"))
                for key in (getattr(imgui.Key, name, None), getattr(imgui.Key, f"{name}_ARROW", None), modifier):
                    if key:
                        self.io.add_key_event(key, down)

    def begin_frame(self, size: tuple[int, int]) -> None:
        now = perf_counter()
        self.io.display_size, self.io.delta_time, self._frame_at = size, max(now - self._frame_at, 1e-4), now
        imgui.get_style().font_scale_main = max(round(size[1] / 900), 1)
        imgui.new_frame()  # type: ignore[no-untyped-call]

    def add_image(self, pixels: NDArray[np.uint8]) -> int:
        """Return an id for `imgui.image`. `pixels` is `[height, width, RGBA]`."""
        desc = Texture2DDesc(pixels.shape[1], pixels.shape[0], Format.R8G8B8A8_UNORM, label="imgui")
        self._textures[number := next(self._texture_ids)] = self.device.create_texture2d(desc, pixels)
        return number

    def remove_image(self, number: int) -> None:
        self._textures.pop(number).release()

    def draw(self, target: Texture2D) -> None:
        imgui.render()
        data, context, states = imgui.get_draw_data(), self.device.context, self.device.states
        for texture in data.textures or ():
            self._update_texture(texture)
        context.clear_state()
        context.label = "inspector"
        context.om_set_render_targets([target])
        context.om_set_blend_state(states.alpha_blend)
        context.om_set_depth_stencil_state(states.depth_none)
        context.rs_set_state(self._rasterizer)
        context.ia_set_input_layout(self._layout)
        context.ia_set_primitive_topology(Topology.TRIANGLE_LIST)
        self._effect.update({"TargetSize": target.size, "ImageSampler": states.linear_clamp})
        for batch in filter(lambda batch: batch.idx_buffer_size, data.commands_lists):
            vertices = self._upload(Bind.VERTEX_BUFFER, batch.vtx_buffer_data, batch.vtx_buffer_size * _VERTEX_BYTES)
            indices = self._upload(Bind.INDEX_BUFFER, batch.idx_buffer_data, batch.idx_buffer_size * _INDEX_BYTES)
            context.ia_set_vertex_buffers(0, [vertices], [_VERTEX_BYTES])
            context.ia_set_index_buffer(indices, Format.R16_UINT)
            for command in batch.commands:
                left, top, right, bottom = (max(round(side), 0) for side in command.clip_rect)
                if command.elem_count and left < right and top < bottom:
                    self._effect["Image"] = self._textures[command.tex_ref.get_tex_id()]
                    self._effect.apply()
                    context.rs_set_scissor_rects([Rect(left, top, right, bottom)])
                    context.draw_indexed(command.elem_count, command.idx_offset, command.vtx_offset)
        context.clear_state()

    def release(self) -> None:
        imgui.destroy_context(self._context)
        for held in (*self._buffers.values(), *self._textures.values()):
            held.release()
        super().release()

    def _update_texture(self, texture: imgui.TextureData) -> None:
        """The font atlas. It changes seldom, so it is uploaded whole."""
        if texture.status in (imgui.TextureStatus.OK, imgui.TextureStatus.DESTROYED):
            return
        if texture.get_tex_id() in self._textures:
            self.remove_image(texture.get_tex_id())
        if texture.status == imgui.TextureStatus.WANT_DESTROY:
            texture.set_tex_id(0)
            texture.set_status(imgui.TextureStatus.DESTROYED)
        else:
            texture.set_tex_id(self.add_image(texture.get_pixels().reshape(texture.height, texture.width, 4)))
            texture.set_status(imgui.TextureStatus.OK)

    def _upload(self, bind: Bind, address: int, size: int) -> Buffer:
        if bind not in self._buffers or self._buffers[bind].size < size:
            if bind in self._buffers:
                self._buffers[bind].release()
            desc = BufferDesc(1 << size.bit_length(), bind, Usage.DYNAMIC, label="imgui")
            self._buffers[bind] = self.device.create_buffer(desc)
        self.device.context.update_subresource(self._buffers[bind], ctypes.string_at(address, size), discard=True)
        return self._buffers[bind]
