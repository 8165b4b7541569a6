"""The game's window.

It is made by SDL's own calls rather than `pygame.display.set_mode`, which cannot ask for a high-DPI window, may
replace the OpenGL context on a resize, and treats full screen and vsync differently in pygame and pygame-ce.
"""

import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import byref, c_int

import numpy as np
from numpy.typing import NDArray

from engine.base.errors import EngineError
from engine.base.lifetime import mark_freed
from engine.platform import controls
from engine.platform.events import Event, Resized

_CENTRED = 0x2FFF0000
_OPENGL, _RESIZABLE, _FULLSCREEN_DESKTOP, _HIGH_DPI = 0x2, 0x20, 0x1001, 0x2000
_RGBX = 0x16561804  # SDL_PIXELFORMAT_XBGR8888: red in the first byte, and no alpha to blend by
_DESKTOP_SHARE = 0.85
_INVISIBLE_DRIVERS = ("dummy", "offscreen", "evdev")

# Some drivers give exactly the version that is asked for, so the best comes first.
_GL_VERSIONS = ((4, 6), (4, 5), (4, 3), (4, 1), (3, 3))


class NoOpenGLError(EngineError):
    """There is a display, but it offers no OpenGL 3.3."""


def has_display(*, stay_connected: bool = False) -> bool:
    """Whether a window that is opened now can be seen. If one is about to be, `stay_connected` spares it some time."""
    hints = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    if sys.platform not in ("win32", "darwin") and not any(os.environ.get(name) for name in hints):
        return False
    from engine.platform.sdl import pygame, set_hints

    with ExitStack() as undo:
        if not pygame.display.get_init():
            set_hints()
            try:
                pygame.display.init()
            except pygame.error:
                return False
            undo.callback(pygame.display.quit)
        is_visible = pygame.display.get_driver() not in _INVISIBLE_DRIVERS
        if is_visible and stay_connected:
            undo.pop_all()
        return is_visible


def fit_to_desktop(size: tuple[int, int], desktop: tuple[int, int]) -> tuple[int, int]:
    """Shrink a window's size until its title bar and the task bar fit as well, keeping its aspect ratio."""
    scale = min(1.0, *(_DESKTOP_SHARE * room / side for side, room in zip(size, desktop, strict=True)))
    return round(size[0] * scale), round(size[1] * scale)


class Window:
    """One resizable window. With `opengl`, its context is current from the start."""

    def __init__(
        self, title: str, size: tuple[int, int], opengl: bool = True, fullscreen: bool = False, vsync: bool = True
    ) -> None:
        from engine.platform import sdl
        from engine.platform.event_pump import EventPump

        self._pygame, self._sdl = sdl.pygame, sdl.library()
        self._context: int | None = None
        self._windowed_size = size
        self._fullscreen = False
        with ExitStack() as undo:
            sdl.set_hints()
            try:
                self._pygame.display.init()
            except self._pygame.error as error:
                raise EngineError(f"cannot open a window: {error}; run with --headless") from None
            undo.callback(self._pygame.display.quit)
            self._handle = self._open(title, size, opengl)
            undo.callback(self._sdl.SDL_DestroyWindow, self._handle)
            if opengl:
                self._context = self._create_context()
                undo.callback(self._sdl.SDL_GL_DeleteContext, self._context)
            self._pump = EventPump()
            self.pads = self._pump.pads
            undo.callback(self._pump.close)
            undo.callback(self.capture_mouse, False)
            self.set_vsync(vsync)
            self.set_fullscreen(fullscreen)
            self.stop_text_entry()  # or an input method would swallow the keys that steer the game
            self._undo = undo.pop_all()
        self._reported_size = size

    def close(self) -> None:
        try:
            self._undo.close()
        finally:
            mark_freed(self, "the window")

    def poll(self) -> list[Event]:
        """All that has happened since the last call."""
        points = self._measure(self._sdl.SDL_GetWindowSize)
        events = self._pump.poll(self.size[0] / max(points[0], 1))
        # Comparing sizes catches every route: the player, the options, full screen, a move to another monitor.
        if (size := self.size) != self._reported_size:
            self._reported_size = size
            events.insert(0, Resized(size))
        return events

    # What a swap chain needs of its surface.

    @property
    def size(self) -> tuple[int, int]:
        """In pixels that can be drawn, of which a high-DPI screen has several per point."""
        return self._measure(self._sdl.SDL_GL_GetDrawableSize)

    @property
    def has_opengl(self) -> bool:
        return self._context is not None

    def show(self, pixels: NDArray[np.uint8]) -> None:
        """Stretch `[height, width, 4]` over the window, with no help from OpenGL. Its rows may be padded."""
        sdl, (height, width, _) = self._sdl, pixels.shape
        if not (screen := sdl.SDL_GetWindowSurface(self._handle)):  # a resize replaces it
            raise EngineError(f"cannot draw in the window: {self._pygame.get_error()}; run with --headless")
        picture = sdl.SDL_CreateRGBSurfaceWithFormatFrom(
            pixels.ctypes.data, width, height, 32, pixels.strides[0], _RGBX
        )
        sdl.SDL_UpperBlitScaled(picture, None, screen, None)
        sdl.SDL_FreeSurface(picture)
        sdl.SDL_UpdateWindowSurface(self._handle)

    def swap(self) -> None:
        if self._context:
            self._sdl.SDL_GL_SwapWindow(self._handle)

    def make_current(self, current: bool) -> None:
        # SDL skips the call if it believes the context to be current, and it cannot see contexts made by others.
        self._sdl.SDL_GL_MakeCurrent(None, None)
        if current:
            self._sdl.SDL_GL_MakeCurrent(self._handle, self._context)

    def gl_function(self, name: str) -> int:
        return self._sdl.SDL_GL_GetProcAddress(name.encode()) or 0

    # The video options.

    def set_size(self, size: tuple[int, int]) -> None:
        """In full screen, this is the size to return to."""
        self._windowed_size = size
        if not self._fullscreen:
            self._resize_and_centre(self._fitted(size, self._display()))

    def set_fullscreen(self, fullscreen: bool) -> None:
        if fullscreen == self._fullscreen:
            return
        if fullscreen:
            self._windowed_size = self._measure(self._sdl.SDL_GetWindowSize)
            if self._pygame.display.get_driver() == "x11":  # SDL leaves this to a window manager, and there may be none
                self._resize_and_centre(self._pygame.display.get_desktop_sizes()[self._display()])
        self._fullscreen = fullscreen
        self._sdl.SDL_SetWindowFullscreen(self._handle, _FULLSCREEN_DESKTOP if fullscreen else 0)
        self.set_size(self._windowed_size)

    def set_vsync(self, vsync: bool) -> None:
        """Where the driver has no vsync, the frame limiter alone sets the pace."""
        if self._context:
            self._sdl.SDL_GL_SetSwapInterval(int(vsync))

    # Input.

    def capture_mouse(self, captured: bool) -> None:
        self._sdl.SDL_SetRelativeMouseMode(int(captured))

    def start_text_entry(self, area: tuple[float, float, float, float]) -> None:
        """Have text reported, with an input method's candidates next to `area` (x, y, width, height in pixels)."""
        points_per_pixel = self._measure(self._sdl.SDL_GetWindowSize)[0] / max(self.size[0], 1)
        self._pygame.key.set_text_input_rect(self._pygame.Rect([round(side * points_per_pixel) for side in area]))
        self._pygame.key.start_text_input()
        self._pump.typing = True

    def stop_text_entry(self) -> None:
        self._pygame.key.stop_text_input()
        self._pump.typing = False

    def set_clipboard(self, text: str) -> None:
        self._sdl.SDL_SetClipboardText(text.encode(errors="replace"))

    def label(self, control: str) -> str:
        """What is printed on a control, under the keyboard layout that is in use now."""
        code = self._sdl.SDL_GetKeyFromScancode(controls.SCANCODES.get(control, 0))
        if ord(" ") < code <= sys.maxunicode and (character := chr(code)).isprintable():
            capital = character.upper()
            return capital if len(capital) == 1 else character  # the capital of ß is SS
        return controls.us_label(control)

    def _open(self, title: str, size: tuple[int, int], opengl: bool) -> int:
        pygame = self._pygame
        if opengl:
            pygame.display.gl_set_attribute(pygame.GL_DEPTH_SIZE, 0)  # frames are drawn offscreen and copied here
            pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
            pygame.display.gl_set_attribute(pygame.GL_CONTEXT_FLAGS, pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG)
        # Otherwise SDL draws the window surface through OpenGL, even where the system can take pixels directly.
        if pygame.display.get_driver() in ("x11", "windows"):
            self._sdl.SDL_SetHint(b"SDL_FRAMEBUFFER_ACCELERATION", b"0")
        flags = _RESIZABLE | _HIGH_DPI | (_OPENGL if opengl else 0)
        if handle := self._sdl.SDL_CreateWindow(title.encode(), _CENTRED, _CENTRED, *self._fitted(size, 0), flags):
            return int(handle)
        if opengl:
            raise self._no_opengl()
        raise EngineError(f"cannot open a window: {pygame.get_error()}; run with --headless")

    def _create_context(self) -> int:
        for major, minor in _GL_VERSIONS:
            self._pygame.display.gl_set_attribute(self._pygame.GL_CONTEXT_MAJOR_VERSION, major)
            self._pygame.display.gl_set_attribute(self._pygame.GL_CONTEXT_MINOR_VERSION, minor)
            if context := self._sdl.SDL_GL_CreateContext(self._handle):
                return int(context)
        raise self._no_opengl()

    def _no_opengl(self) -> NoOpenGLError:
        return NoOpenGLError(
            f"cannot open a window with OpenGL 3.3: {self._pygame.get_error()}; update the graphics driver, "
            "or on Debian and Ubuntu install the packages libgl1 and libgl1-mesa-dri"
        )

    def _display(self) -> int:
        return max(int(self._sdl.SDL_GetWindowDisplayIndex(self._handle)), 0)

    def _fitted(self, size: tuple[int, int], display: int) -> tuple[int, int]:
        """Windows leaves a large window's title bar off the screen, and a 1080p laptop at 150% has only 720 points."""
        if self._pygame.display.get_driver() != "windows":
            return size
        return fit_to_desktop(size, self._pygame.display.get_desktop_sizes()[display])

    def _resize_and_centre(self, size: tuple[int, int]) -> None:
        """Centring keeps a window that grows on the screen."""
        place = _CENTRED | self._display()
        self._sdl.SDL_SetWindowSize(self._handle, *size)
        self._sdl.SDL_SetWindowPosition(self._handle, place, place)

    def _measure(self, query: Callable[..., object]) -> tuple[int, int]:
        width, height = c_int(), c_int()
        query(self._handle, byref(width), byref(height))
        return width.value, height.value
