"""Imports pygame quietly, and binds the SDL functions that pygame and pygame-ce do not both offer."""

import ctypes
import os
import sys
import warnings
from ctypes import POINTER, c_char_p, c_int, c_uint32, c_void_p
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")  # pygame 2.6 imports it where it is installed
    warnings.filterwarnings("ignore", "import sprite: No module")  # a packed game leaves it out
    import pygame as pygame
    from pygame._sdl2 import controller as controller

_HINTS = {
    "SDL_NO_SIGNAL_HANDLERS": "1",  # Ctrl-C and SIGTERM belong to the runtime
    "SDL_WINDOWS_DPI_SCALING": "1",  # sizes are in points, as on macOS, and drawing is at the monitor's full resolution
    "SDL_IME_SHOW_UI": "1",
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    "SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR": "0",
}

# Every direct call of SDL, as name: (result, *arguments), under the reason why pygame cannot make it.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    # pygame takes hints only from the environment, which the game's child processes would inherit.
    "SDL_SetHint": (c_int, c_char_p, c_char_p),
    # pygame 2.6 cannot open a high-DPI window, and neither pygame can adopt one that it did not open.
    "SDL_CreateWindow": (c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_DestroyWindow": (None, c_void_p),
    "SDL_GetWindowDisplayIndex": (c_int, c_void_p),
    "SDL_GetWindowSize": (None, c_void_p, POINTER(c_int), POINTER(c_int)),
    "SDL_SetWindowFullscreen": (c_int, c_void_p, c_uint32),
    "SDL_SetWindowPosition": (None, c_void_p, c_int, c_int),
    "SDL_SetWindowSize": (None, c_void_p, c_int, c_int),
    # pygame makes a context only for its own window, may replace it on a resize, and cannot make it current again.
    "SDL_GL_CreateContext": (c_void_p, c_void_p),
    "SDL_GL_DeleteContext": (None, c_void_p),
    "SDL_GL_GetDrawableSize": (None, c_void_p, POINTER(c_int), POINTER(c_int)),
    "SDL_GL_GetProcAddress": (c_void_p, c_char_p),
    "SDL_GL_MakeCurrent": (c_int, c_void_p, c_void_p),
    "SDL_GL_SetSwapInterval": (c_int, c_int),
    "SDL_GL_SwapWindow": (None, c_void_p),
    # pygame cannot wrap the surface of that window, into which the soft driver's picture is copied.
    "SDL_CreateRGBSurfaceWithFormatFrom": (c_void_p, c_void_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_FreeSurface": (None, c_void_p),
    "SDL_GetWindowSurface": (c_void_p, c_void_p),
    "SDL_UpdateWindowSurface": (c_int, c_void_p),
    "SDL_UpperBlitScaled": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    # pygame 2.6 captures the mouse only in its own window.
    "SDL_GetRelativeMouseMode": (c_int,),
    "SDL_SetRelativeMouseMode": (c_int, c_int),
    # pygame 2.6 has a clipboard only for its own window.
    "SDL_GetClipboardText": (c_void_p,),
    "SDL_SetClipboardText": (c_int, c_char_p),
    "SDL_free": (None, c_void_p),
    # pygame 2.6 shows a message box only through an experimental module.
    "SDL_ShowSimpleMessageBox": (c_int, c_uint32, c_char_p, c_char_p, c_void_p),
    # Neither tells which character a physical key has in the current layout.
    "SDL_GetKeyFromScancode": (c_int, c_int),
    # pygame mixes with no pitch or effects, and its own device takes only a Python callback, which waits for the GIL.
    "SDL_InitSubSystem": (c_int, c_uint32),
    "SDL_QuitSubSystem": (None, c_uint32),
    "SDL_OpenAudioDevice": (c_uint32, c_char_p, c_int, c_void_p, c_void_p, c_int),
    "SDL_CloseAudioDevice": (None, c_uint32),
    "SDL_PauseAudioDevice": (None, c_uint32, c_int),
    "SDL_GetAudioDeviceStatus": (c_int, c_uint32),
}

# Outside Windows, looking up a name in a library also searches those that it links to.
LIBRARY_PATH = str(Path(pygame.__file__).with_name("SDL2.dll") if sys.platform == "win32" else pygame.base.__file__)


@cache
def library() -> SimpleNamespace:
    """The functions of the table, and no others, from the copy of SDL that pygame has loaded."""
    sdl = ctypes.CDLL(LIBRARY_PATH)
    return SimpleNamespace(**{name: ctypes.CFUNCTYPE(*types)((name, sdl)) for name, types in _FUNCTIONS.items()})


def set_hints() -> None:
    """Call before starting any part of SDL. A variable of the same name in the environment wins."""
    for name, value in _HINTS.items():
        library().SDL_SetHint(name.encode(), value.encode())
