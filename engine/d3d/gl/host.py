"""Gets an OpenGL context, and lets several take turns on a thread.

OpenGL sends every call to whichever context is current, and object names repeat among contexts. So a driver must be
sure that the turn is its own before any call, or it would read and delete another device's objects.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

import glcontext
import moderngl

from engine.base.heap import return_free_memory
from engine.base.lifetime import is_freed
from engine.d3d.driver import Surface
from engine.d3d.errors import DriverError
from engine.d3d.gl.api import Api

# NVIDIA gives exactly the version that is asked for, so ask for the highest first. macOS gives its best anyway.
_VERSIONS = (330,) if sys.platform == "darwin" else (460, 450, 430, 410, 330)
_USES_EGL = sys.platform not in ("win32", "darwin")
_REMEDIES = {
    "linux": "install Mesa (Debian and Ubuntu: apt install libegl1 libgl1-mesa-dri; "
    "Fedora: dnf install mesa-libEGL mesa-dri-drivers)",
    "win32": "install your graphics card's driver",
}


class _Turn(threading.local):
    host: "Host | None" = None


_turn = _Turn()
_addresses: dict[int, int] = {}


class Host:
    """A window's context, or a standalone one with no window."""

    def __init__(self, surface: Surface | None) -> None:
        self.surface = surface
        self.has_turn = False
        end_turn(leave=surface is None)  # a new window's context has taken over already
        self._own: Any = None
        if surface is None:
            self._own = _standalone()
        load = self._own.load_opengl_function if surface is None else surface.gl_function
        self.context = _wrap(load, standalone=surface is None)
        self.gl = Api(load, self.context.version_code, self.context.extensions)
        _turn.host, self.has_turn = self, True

    @property
    def is_lost(self) -> bool:
        """The window was closed first, and took the context and all its objects with it."""
        return is_freed(self.surface)

    def enter(self) -> Api:
        """Take the turn."""
        if not self.has_turn:
            end_turn()
            if self.surface is None:
                self._own.__enter__()
            else:
                self.surface.make_current(True)
            _turn.host, self.has_turn = self, True
        return self.gl

    def release(self) -> None:
        if self.has_turn:
            end_turn(leave=self.surface is None)  # a context that is current would outlive its release
        self.context.release()
        if self._own is not None:
            self._own.release()
        return_free_memory()  # a context dies with tens of megabytes

    def leave(self) -> None:
        """Windows and macOS need not leave a standalone context, and there glcontext would restore a stale one."""
        if self.surface is None and _USES_EGL:
            self._own.__exit__(None, None, None)
        elif self.surface is not None and not self.is_lost:
            self.surface.make_current(False)


def end_turn(leave: bool = True) -> None:
    """Make no device's context current. Call it before opening a window, since GLX cannot take over from EGL."""
    if host := _turn.host:
        _turn.host, host.has_turn = None, False
        if leave:
            host.leave()


class _Loader:
    """What moderngl needs in order to use a context that it did not make."""

    def __init__(self, load: Callable[[str], int]) -> None:
        self._load = load

    def load_opengl_function(self, name: str) -> int:
        # moderngl never lets go of these numbers, some 700 a context, so every context gets the same objects.
        address = self._load(name)
        return _addresses.setdefault(address, address)

    def release(self) -> None:
        """The context is not moderngl's to release."""


def _wrap(load: Callable[[str], int], standalone: bool) -> Any:
    loader: Any = _Loader(load)
    try:
        return moderngl.create_context(standalone=standalone, context=loader)
    except (ValueError, moderngl.Error) as error:
        raise _no_opengl(error) from None


def _standalone() -> Any:
    # EGL needs no display, and can load every function itself, so libGL need not be installed.
    libraries = {"libgl": "libEGL.so.1", "libegl": "libEGL.so.1"} if _USES_EGL else {}
    for version in _VERSIONS:
        try:
            create = glcontext.get_backend_by_name("egl") if _USES_EGL else glcontext.default_backend()
            return create(glversion=version, mode="standalone", **libraries)
        except Exception as error:  # glcontext raises nothing more specific
            failure = error
    raise _no_opengl(failure)


def _no_opengl(cause: Exception) -> DriverError:
    remedy = _REMEDIES.get(sys.platform, "update the system's graphics driver")
    return DriverError(f"OpenGL 3.3 is not available ({cause}); {remedy}")
