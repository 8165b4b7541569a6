"""Loads the system's OpenGL driver on a second thread, while the first imports.

That is most of the time that a standalone context takes, and glcontext would hold the GIL throughout.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import CFUNCTYPE, c_char_p, c_int, c_uint, c_void_p
from functools import cache

_EGL_PLATFORM_DEVICE = 0x313F


@contextmanager
def driver_loading() -> Iterator[None]:
    """It is only a head start: whatever fails here is reported when the context is created."""
    thread = _start()
    try:
        yield
    finally:
        if thread:
            thread.join()


@cache
def _start() -> threading.Thread | None:
    """Initialise the display that glcontext will choose. Initialising it again is then free."""
    if sys.platform != "linux" or any(name.startswith("GLCONTEXT_") for name in os.environ):
        return None
    with suppress(OSError):
        egl = ctypes.CDLL("libEGL.so.1")
        find = CFUNCTYPE(c_void_p, c_char_p)(("eglGetProcAddress", egl))
        if (query := find(b"eglQueryDevicesEXT")) and (get_display := find(b"eglGetPlatformDisplayEXT")):
            device, count = c_void_p(), c_int()
            CFUNCTYPE(c_uint, c_int, c_void_p, c_void_p)(query)(1, ctypes.byref(device), ctypes.byref(count))
            if count.value:
                display = CFUNCTYPE(c_void_p, c_uint, c_void_p, c_void_p)(get_display)(_EGL_PLATFORM_DEVICE, device, 0)
                thread = threading.Thread(target=egl.eglInitialize, args=(c_void_p(display), None, None))
                thread.start()
                return thread
    return None
