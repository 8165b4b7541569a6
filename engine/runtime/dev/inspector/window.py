"""The inspector's window, and the sharing of input between it and the game."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from pyglm import glm
from slimgui import imgui

from engine.base.errors import EngineError
from engine.base.lifetime import Scope
from engine.platform import events
from engine.platform.controls import MOUSE_BUTTONS, SCANCODES
from engine.runtime import object_tree
from engine.runtime.dev.inspector import profiler, values
from engine.runtime.dev.inspector.backend import Backend
from engine.runtime.dev.inspector.frame_capture import CapturedPass, capture_frame, explain_pixel
from engine.runtime.dev.inspector.free_camera import FreeCamera
from engine.runtime.dev.inspector.gizmos import GIZMOS, draw_gizmos
from engine.runtime.shader_constants import game_effects

if TYPE_CHECKING:
    from engine.render.draw_list import DrawList
    from engine.runtime.owner import cResourceMgr

_WIDTH = 400
_TREE_FLAGS = imgui.TreeNodeFlags.OPEN_ON_ARROW | imgui.TreeNodeFlags.SPAN_AVAIL_WIDTH


class Inspector:
    def __init__(
        self, owner: cResourceMgr, edit: values.Edit, is_game_file: Callable[[str], bool], folder: Path
    ) -> None:
        self._owner, self._edit, self._folder = owner, edit, folder
        self._backend = Backend(owner.device)
        self.profiler = profiler.Profiler(owner, is_game_file)
        self.selection: object_tree.Path = ()
        self.gizmos: set[str] = set()
        self.free_camera: FreeCamera | None = None
        self._on_click: Callable[[tuple[float, float]], object] | None = None
        """While it is set, the next click in the picture is the inspector's."""
        self._bounds = (0.0, 0.0, 0.0, 0.0)
        self._pointer = (0.0, 0.0)
        self._is_typing = False
        self._passes: list[tuple[CapturedPass, list[int | None]]] = []
        self._message = ""
        self._tabs = {
            "World": self._show_world,
            "Game": self._show_game,
            "Shaders": lambda: values.show_constants(game_effects(owner.device), edit),
            "View": self._show_view,
            "Profiler": self._show_profiler,
            "Frame": self._show_frame,
        }
        is_preview = owner.scene.names == ("Preview",)
        self._next_tab = "Shaders" if is_preview else ""
        self._hooks = Scope()
        self._hooks.adopt(owner.loop.after_draw.subscribe(self._override_view).release)
        self._hooks.adopt(owner.loop.after_render.subscribe(self._draw).release)
        owner.loop.event_filters.insert(1, self._filter)  # after development mode's own keys
        self._hooks.adopt(lambda: owner.loop.event_filters.remove(self._filter))

    def close(self) -> None:
        self._hooks.close()
        self.profiler.stop()
        self._backend.release()
        if self._owner.is_alive("key"):
            self._owner.key.sync_window()

    # Input

    def _filter(self, event: events.Event) -> bool:
        """Return whether the game gets the event. It always gets the release of what it saw pressed."""
        self._backend.feed(event)
        io = self._backend.io
        if isinstance(event, events.MouseMoved):
            self._pointer = event.position
        (x, y), (left, top, right, bottom) = self._pointer, self._bounds
        # ImGui learns where the pointer is only with its next frame, and a click may come before that.
        is_over = (left <= x < right and top <= y < bottom) or io.want_capture_mouse
        has_mouse = is_over or self.free_camera is not None or self._on_click is not None
        match event:
            case events.ButtonChanged("mouse_left", True) if self._on_click and not is_over:
                on_click, self._on_click = self._on_click, None
                on_click(self._pointer)
                return False
            case events.ButtonChanged(control, True) if control in MOUSE_BUTTONS.values():
                return not has_mouse
            case events.ButtonChanged(control, True) if control in SCANCODES:
                return not (io.want_capture_keyboard or self.free_camera)
            case events.MouseMoved() | events.WheelTurned():
                return not has_mouse
            case events.TextTyped() | events.TextComposed():
                return not self._is_typing
            case _:
                return True

    def _share_window(self) -> None:
        if window := self._owner.graphics.window:
            window.capture_mouse(False)
            was_typing, self._is_typing = self._is_typing, self._backend.io.want_text_input
            if self._is_typing and not was_typing:
                window.start_text_entry((*self._pointer, 1, 1))
            elif was_typing and not self._is_typing:
                self._owner.key.sync_window()

    # Drawing

    def _override_view(self, draw: DrawList) -> None:
        if self.free_camera:
            draw.view, draw.split_views = self.free_camera.view(draw.view), ()

    def _draw(self) -> None:
        target = self._owner.graphics.swap_chain.back_buffer
        self._backend.begin_frame(target.size)
        width = min(_WIDTH * imgui.get_style().font_scale_main, target.width * 0.6)
        imgui.set_next_window_pos((target.width - width, 0), imgui.Cond.FIRST_USE_EVER)
        imgui.set_next_window_size((width, target.height), imgui.Cond.FIRST_USE_EVER)
        if imgui.begin("Inspector")[0] and imgui.begin_tab_bar("tabs"):
            for name, show in self._tabs.items():
                flags = imgui.TabItemFlags.SET_SELECTED if name == self._next_tab else imgui.TabItemFlags.NONE
                if imgui.begin_tab_item(name, flags=flags)[0]:
                    imgui.begin_child(name, window_flags=imgui.WindowFlags.HORIZONTAL_SCROLLBAR)
                    imgui.push_item_width(imgui.get_content_region_avail()[0] * 0.55)
                    show()
                    imgui.pop_item_width()
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
            self._next_tab = ""
        (left, top), (width, height) = imgui.get_window_pos(), imgui.get_window_size()
        self._bounds = left, top, left + width, top + height
        imgui.end()
        if self.free_camera:
            self.free_camera.update()
        draw_gizmos(self._owner, self.gizmos, self._selected())
        self._backend.draw(target)
        self._share_window()

    def _show_world(self) -> None:
        self._click_button("Pick in the picture", self.pick)
        if (entities := object_tree.roots(self._owner)["entities"]) and (rows := entities.roots()):
            imgui.begin_child("entities", (0, imgui.get_content_region_avail()[1] * 0.3), imgui.ChildFlags.BORDERS)
            self._show_entities(entities, rows)
            imgui.end_child()
        if (selected := self._selected()) is not None:
            imgui.separator_text(type(selected).__name__)
            values.show_children(selected, self.selection, self._edit)

    def _show_entities(self, entities: object_tree.Entities, rows: list[int]) -> None:
        for row in values.paged(rows):
            entity = entities[row]
            children = entities.children(row)
            flags = _TREE_FLAGS | (0 if children else imgui.TreeNodeFlags.LEAF)
            flags |= imgui.TreeNodeFlags.SELECTED if self.selection == ("entities", row) else 0
            name = entity.name or (entity.model.name if entity.model else type(entity).__name__)
            is_open = imgui.tree_node(str(row), name, imgui.TreeNodeFlags(flags))
            if imgui.is_item_clicked():
                self.selection = "entities", row
            if is_open:
                self._show_entities(entities, children)
                imgui.tree_pop()

    def _show_game(self) -> None:
        roots = object_tree.roots(self._owner)
        values.show_children({name: node for name, node in roots.items() if name != "entities"}, (), self._edit)

    def _show_view(self) -> None:
        changed, is_free = imgui.checkbox("Free camera", self.free_camera is not None)
        if changed:
            self.free_camera = FreeCamera(self._owner.draw.view) if is_free else None
        imgui.text_disabled("W A S D, Q and E fly; the right button looks")
        imgui.separator_text("Overlays")
        for name in GIZMOS:
            if imgui.checkbox(name, name in self.gizmos)[0]:
                self.gizmos ^= {name}

    def _show_profiler(self) -> None:
        if self.profiler.frames_left:
            imgui.progress_bar(1 - self.profiler.frames_left / profiler.FRAMES)
            return
        if imgui.button(f"Profile {profiler.FRAMES} frames"):
            self.profiler.start()
        imgui.same_line()
        if imgui.button("Write a trace"):
            self._attempt(self._write_trace)
        imgui.text_wrapped(self._message)
        totals = self.profiler.totals()
        for category, title in profiler.CATEGORIES.items():
            if imgui.collapsing_header(title, flags=imgui.TreeNodeFlags.DEFAULT_OPEN)[0]:
                for row in [row for row in totals if row.category == category][:30]:
                    imgui.text(f"{row.milliseconds:7.2f} ms {row.calls:6.1f} x  {row.name}")

    def _show_frame(self) -> None:
        if imgui.button("Capture"):
            self._capture()
        imgui.same_line()
        self._click_button("Explain a pixel", self._explain)
        imgui.text(self._message)
        for number, (captured, images) in enumerate(self._passes):
            if imgui.tree_node(str(number), f"{captured.name}: {len(captured.draws)} draws"):
                for target, image in zip(captured.targets, images, strict=True):
                    imgui.text(target.description)
                    if image and target.picture is not None:
                        width = imgui.get_content_region_avail()[0]
                        imgui.image(image, (width, width * target.picture.shape[0] / target.picture.shape[1]))
                for draw in values.paged(captured.draws):
                    imgui.text_disabled(draw)
                imgui.tree_pop()

    # Actions

    def _click_button(self, label: str, on_click: Callable[[tuple[float, float]], object]) -> None:
        is_waiting = self._on_click == on_click
        if imgui.button(f"{'Click in the picture...' if is_waiting else label}###{label}"):
            self._on_click = None if is_waiting else on_click

    def _selected(self) -> object:
        return object_tree.find(self._owner, self.selection) if self.selection else None

    def pick(self, pixel: tuple[float, float]) -> None:
        owner, view, (width, height) = self._owner, self._owner.draw.view, self._owner.draw.size
        viewport, place = glm.vec4(0, 0, width, height), (pixel[0], height - pixel[1])
        near, far = (glm.unProjectZO(glm.vec3(*place, z), view.view, view.projection, viewport) for z in (0, 1))
        entities = object_tree.roots(owner)["entities"]
        hit = entities.world.pick(near, far - near) if entities else None
        if hit and hit.character:
            self.selection = "characters", list(owner.character).index(hit.character)
        elif hit and hit.mob:
            self.selection = "mobs", hit.mob.id
        else:
            self.selection = ("entities", hit.entity.hierarchy_row) if hit and hit.entity else ()

    def _capture(self) -> None:
        for image in (image for _, images in self._passes for image in images if image):
            self._backend.remove_image(image)
        self._passes = [
            (each, [None if picture is None else self._backend.add_image(picture) for _, picture in each.targets])
            for each in capture_frame(self._owner)
        ]

    def _explain(self, pixel: tuple[float, float]) -> None:
        self._owner.loop.steps_while_paused = 0
        self._attempt(lambda: explain_pixel(self._owner, (int(pixel[0]), int(pixel[1]))))

    def _write_trace(self) -> str:
        path = next(path for number in count(1) if not (path := self._folder / f"trace-{number}.json").exists())
        self.profiler.write_trace(path)
        return f"Wrote {path.name}; open it at ui.perfetto.dev"

    def _attempt(self, action: Callable[[], str]) -> None:
        try:
            self._message = action()
        except EngineError as error:
            self._message = str(error)
