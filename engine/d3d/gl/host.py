"""Gets an OpenGL context, and lets several take turns on a thread.

OpenGL sends every call to whichever context is current, and object names repeat among contexts. So a driver must be
sure that the turn is its own before any call, or it would read and delete another device's objects.
"""

import sys
import threading
from typing import Any

import moderngl

from engine.base.lifetime import is_retired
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


class Host:
    """A window's context, or a standalone one with no window."""

    def __init__(self, surface: Surface | None) -> None:
        self.surface = surface
        self.has_turn = False
        end_turn(leave=surface is None)  # a new window's context has taken over already
        self.context = _standalone() if surface is None else _attach(surface)
        load = self.context.mglo._context.load_opengl_function if surface is None else surface.gl_function
        self.gl = Api(load, self.context.version_code, self.context.extensions)
        _turn.host, self.has_turn = self, True

    @property
    def is_lost(self) -> bool:
        """The window was closed first, and took the context and all its objects with it."""
        return is_retired(self.surface)

    def enter(self) -> Api:
        """Take the turn."""
        if not self.has_turn:
            end_turn()
            if self.surface is None:
                self.context.__enter__()
            else:
                self.surface.make_current(True)
            _turn.host, self.has_turn = self, True
        return self.gl

    def release(self) -> None:
        if self.has_turn:
            end_turn(leave=self.surface is None)  # a context that is current would outlive its release
        self.context.release()

    def leave(self) -> None:
        """Windows and macOS need not leave a standalone context, and there glcontext would restore a stale one."""
        if self.surface is None and _USES_EGL:
            self.context.__exit__(None, None, None)
        elif self.surface is not None and not self.is_lost:
            self.surface.make_current(False)


def end_turn(leave: bool = True) -> None:
    """Make no device's context current. Call it before opening a window, since GLX cannot take over from EGL."""
    if host := _turn.host:
        _turn.host, host.has_turn = None, False
        if leave:
            host.leave()


class _WindowLoader:
    """What moderngl needs in order to use a context that it did not make."""

    def __init__(self, surface: Surface) -> None:
        self.load_opengl_function = surface.gl_function

    def release(self) -> None:
        """The window owns the context."""


def _attach(surface: Surface) -> Any:
    loader: Any = _WindowLoader(surface)
    try:
        return moderngl.create_context(context=loader)
    except (ValueError, moderngl.Error) as error:
        raise _no_opengl(error) from None


def _standalone() -> Any:
    settings: dict[str, Any] = {}
    if _USES_EGL:
        # EGL needs no display, and can load every function itself, so libGL need not be installed.
        settings = {"backend": "egl", "libgl": "libEGL.so.1", "libegl": "libEGL.so.1"}
    for version in _VERSIONS:
        try:
            return moderngl.create_context(version, standalone=True, **settings)
        except Exception as error:  # glcontext raises nothing more specific
            failure = error
    raise _no_opengl(failure)


def _no_opengl(cause: Exception) -> DriverError:
    remedy = _REMEDIES.get(sys.platform, "update the system's graphics driver")
    return DriverError(f"OpenGL 3.3 is not available ({cause}); {remedy}, or use the 'null' driver to draw nothing")
