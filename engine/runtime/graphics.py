"""The window, the device and the renderer, which are created and released together."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from engine import native
from engine.base.errors import EngineError
from engine.d3d import Device, SwapChain
from engine.d3d.device import announce_fallback
from engine.platform.events import Event, Resized
from engine.platform.window import NoOpenGLError, Window, has_display
from engine.render.auto_quality import AutoQuality
from engine.render.draw_list import DrawList
from engine.render.quality import choose_preset

if TYPE_CHECKING:
    from engine.managers.option import OptionMgr
    from engine.render.renderer import Renderer
    from engine.runtime.settings import Settings

_GPU_BUDGET, _SOFTWARE_BUDGET = 1 / 50, 1 / 20  # seconds a frame


class Graphics:
    def __init__(self, settings: Settings, option: OptionMgr, find: Callable[[str], Path]) -> None:
        self.window: Window | None = None
        self.renderer: Renderer | None = None
        """Created lazily, by the first frame that is drawn."""
        self.leaks: list[str] = []
        self._find, self._dev = find, settings.dev
        self._quality: str = option["video.quality"]
        self._scale: float = option["video.render_scale"]
        self._auto: AutoQuality | None = None
        self._frame_began: float | None = None
        # Otherwise a picture must not depend on the clock.
        self._is_live = not settings.deterministic and "PYTEST_CURRENT_TEST" not in os.environ
        self._synthetic_events: list[Event] = []
        size, driver = option["video.size"], settings.driver
        with ExitStack() as undo:
            if not settings.headless:
                self.window, driver = _open_window(settings, option)
                undo.callback(self.window.close)
                size = self.window.size
            self.device = undo.enter_context(Device(driver, surface=self.window, debug=settings.debug))
            undo.callback(lambda: self.leaks.extend(self.device.live_objects()))
            self.swap_chain = undo.enter_context(SwapChain(self.device, size))
            undo.callback(lambda: self.renderer.release() if self.renderer else None)
            self.draw_list = DrawList(self.swap_chain.size)
            self._set_quality(self._quality)
            for key, listener in self._listeners().items():
                undo.callback(option.subscribe(key, listener).release)
            self._undo = undo.pop_all()

    @property
    def preset(self) -> str:
        """The name of the preset that the quality option selects on this device."""
        return choose_preset(self._quality, self.device).name

    def poll(self) -> list[Event]:
        events, self._synthetic_events = self._synthetic_events, []
        return self.window.poll() if self.window else events

    def resize(self, size: tuple[int, int]) -> None:
        self.swap_chain.resize(size)
        self.draw_list.size = self.swap_chain.size

    def render(self) -> None:
        if self.renderer is None:
            from engine.render.renderer import Renderer

            self.renderer = Renderer(self.device, self.swap_chain, self._find, self._quality, is_live=self._is_live)
            self.renderer.shaders.skip_broken = self._dev
        self.renderer.scale = self._scale * (self._auto.step.scale if self._auto else 1)
        self._frame_began = perf_counter()
        self.renderer.render(self.draw_list)

    def present(self) -> None:
        if self.window:
            self.swap_chain.present()
            self._adapt()
        else:  # without a swap to throttle it, the driver's queue would grow without bound
            self.device.context.finish()

    def release(self) -> None:
        """Free the renderer, count what is still alive, then free the device and the window."""
        self.draw_list.clear()
        self._undo.close()

    def _listeners(self) -> dict[str, Callable[..., object]]:
        if self.window is None:
            return {
                "video.quality": self._set_quality,
                "video.render_scale": self._set_scale,
                "video.size": lambda size: self._synthetic_events.append(Resized(size)),
            }
        return {
            "video.quality": self._set_quality,
            "video.render_scale": self._set_scale,
            "video.size": self.window.set_size,
            "video.fullscreen": self.window.set_fullscreen,
            "video.vsync": self.window.set_vsync,
        }

    def _set_quality(self, quality: str) -> None:
        self._quality, self._auto = quality, None
        if quality == "auto" and self._is_live:
            self._auto = AutoQuality(self.preset, _SOFTWARE_BUDGET if self.device.is_software else _GPU_BUDGET)
        if self.renderer:
            self.renderer.quality = quality

    def _set_scale(self, scale: float) -> None:
        self._scale = scale

    def _adapt(self) -> None:
        began, self._frame_began = self._frame_began, None
        if self._auto and self.renderer and began is not None:
            self._auto.add_frame(perf_counter() - began)
            if self.renderer.quality != self._auto.step.preset:
                self.renderer.quality = self._auto.step.preset


def _import_ahead() -> None:
    """Load what every first frame needs. A failure is left for that frame to report."""
    import engine.render.renderer  # noqa: F401

    native.load_llvm()


def _open_window(settings: Settings, option: OptionMgr) -> tuple[Window, str]:
    """A window, and the driver to ask for with it."""

    def window(opengl: bool) -> Window:
        # SDL is called without the GIL, and spends most of its time in the system's graphics driver.
        with ThreadPoolExecutor(1, "emberframe-imports") as importer:
            importer.submit(_import_ahead)
            return Window(
                settings.game.name, option["video.size"], opengl, option["video.fullscreen"], option["video.vsync"]
            )

    if not has_display(stay_connected=True):
        raise EngineError("there is no display to open a window on; run headless")
    if settings.driver not in ("auto", "gl"):
        return window(opengl=False), settings.driver
    from engine.d3d.gl.context import detach_current

    detach_current()  # GLX kills a process that opens a window while an EGL context is current
    try:
        return window(opengl=True), settings.driver
    except NoOpenGLError as error:
        if settings.driver == "gl":
            raise
        announce_fallback(str(error))
    return window(opengl=False), "soft"
