"""Loads pygame quietly, and reaches the functions of its SDL that it does not wrap."""

import ctypes
import importlib
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_uint32, c_void_p
from functools import cache
from pathlib import Path


def _import_quietly() -> None:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    # pygame works without pkg_resources, which takes 100 ms to load and warns that it is deprecated.
    hide = "pkg_resources" not in sys.modules
    if hide:
        sys.modules["pkg_resources"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("pygame")
    finally:
        if hide:
            del sys.modules["pkg_resources"]


_import_quietly()
import pygame as pygame  # noqa: E402

INIT_GAME_CONTROLLER = 0x2000
_HINTS = {
    "SDL_NO_SIGNAL_HANDLERS": "1",  # Ctrl-C and SIGTERM belong to the runtime
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",
    "SDL_IME_SHOW_UI": "1",
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    "SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR": "0",
}

# Name: result, then arguments. Functions that take and return only integers need no entry.
_SIGNATURES: dict[str, tuple[type | None, ...]] = {
    "SDL_CreateRGBSurfaceWithFormatFrom": (c_void_p, c_void_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_CreateWindow": (c_void_p, c_char_p, c_int, c_int, c_int, c_int, c_uint32),
    "SDL_DestroyWindow": (None, c_void_p),
    "SDL_FreeSurface": (None, c_void_p),
    "SDL_GameControllerClose": (None, c_void_p),
    "SDL_GameControllerName": (c_char_p, c_void_p),
    "SDL_GameControllerOpen": (c_void_p, c_int),
    "SDL_GetWindowDisplayIndex": (c_int, c_void_p),
    "SDL_GetWindowSize": (None, c_void_p, POINTER(c_int), POINTER(c_int)),
    "SDL_GetWindowSurface": (c_void_p, c_void_p),
    "SDL_GL_CreateContext": (c_void_p, c_void_p),
    "SDL_GL_DeleteContext": (None, c_void_p),
    "SDL_GL_GetDrawableSize": (None, c_void_p, POINTER(c_int), POINTER(c_int)),
    "SDL_GL_GetProcAddress": (c_void_p, c_char_p),
    "SDL_GL_MakeCurrent": (c_int, c_void_p, c_void_p),
    "SDL_GL_SwapWindow": (None, c_void_p),
    "SDL_SetHint": (c_int, c_char_p, c_char_p),
    "SDL_SetWindowFullscreen": (c_int, c_void_p, c_uint32),
    "SDL_SetWindowPosition": (None, c_void_p, c_int, c_int),
    "SDL_SetWindowSize": (None, c_void_p, c_int, c_int),
    "SDL_UpdateWindowSurface": (c_int, c_void_p),
    "SDL_UpperBlitScaled": (c_int, c_void_p, c_void_p, c_void_p, c_void_p),
}


@cache
def library() -> ctypes.CDLL:
    """The very copy of SDL that pygame has loaded."""
    # Outside Windows, looking up a name in a library also searches those that it links to.
    path = Path(pygame.__file__).with_name("SDL2.dll") if sys.platform == "win32" else pygame.base.__file__
    sdl = ctypes.CDLL(str(path))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(sdl, name)
        function.restype, function.argtypes = result, arguments
    return sdl


def set_hints() -> None:
    """Call before starting any part of SDL. A variable of the same name in the environment wins."""
    for name, value in _HINTS.items():
        library().SDL_SetHint(name.encode(), value.encode())
