"""Creates an OpenGL context, and tracks which one is current on each thread.

OpenGL sends every call to the current context, and object names repeat among contexts. So a driver makes its own
current before any call, or it would read and delete another device's objects.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

import glcontext
import moderngl

from engine.base.lifetime import is_freed
from engine.d3d.driver import Surface
from engine.d3d.errors import DriverError
from engine.d3d.gl.raw import RawFunctions

# NVIDIA gives exactly the version that is asked for, so ask for the highest first. macOS gives its best anyway.
# What 4.6 adds comes as extensions too, and a request that fails takes as long as one that is met.
_VERSIONS = (330,) if sys.platform == "darwin" else (450, 430, 410, 330)
_USES_EGL = sys.platform not in ("win32", "darwin")
_REMEDIES = {
    "linux": "install Mesa (Debian and Ubuntu: apt install libegl1 libgl1-mesa-dri; "
    "Fedora: dnf install mesa-libEGL mesa-dri-drivers)",
    "win32": "install your graphics card's driver",
}


class _Thread(threading.local):
    current: "GlContext | None" = None


_thread = _Thread()
_addresses: dict[int, int] = {}


class GlContext:
    """A window's context, or a standalone one. `ctx` is moderngl's interface to it, and `raw` has the rest."""

    def __init__(self, surface: Surface | None) -> None:
        self.surface = surface
        self.is_current = False
        detach_current(unbind=surface is None)  # a new window's context is current already
        self._standalone: Any = None
        if surface is None:
            self._standalone = _create_standalone()
        load = surface.gl_function if surface else self._standalone.load_opengl_function
        self.ctx = _wrap(load, standalone=surface is None)
        self.raw = RawFunctions(load)
        _thread.current, self.is_current = self, True
        if not self.supports(420, "ARB_texture_storage"):
            self.release()
            raise _no_opengl("the driver lacks ARB_texture_storage")
        # Textures are edited on this unit. moderngl's default is one that a draw with many textures may need.
        self.ctx.default_texture_unit = self.ctx.info["GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS"] - 1

    @property
    def is_lost(self) -> bool:
        """The window was closed first, and took the context and all its objects with it."""
        return is_freed(self.surface)

    def supports(self, version: int | None, *extensions: str) -> bool:
        """Whether the context has a feature that is core from `version` on, or comes with one of `extensions`."""
        core = version is not None and self.ctx.version_code >= version
        return core or any(f"GL_{name}" in self.ctx.extensions for name in extensions)

    def set_enabled(self, capability: int, enabled: object) -> None:
        (self.ctx.enable_direct if enabled else self.ctx.disable_direct)(capability)

    def make_current(self) -> None:
        if not self.is_current:
            detach_current()
            if self.surface is None:
                self._standalone.__enter__()
            else:
                self.surface.make_current(True)
            _thread.current, self.is_current = self, True

    def unbind(self) -> None:
        """Windows and macOS need not unbind a standalone context, and there glcontext would restore a stale one."""
        if self.surface is None and _USES_EGL:
            self._standalone.__exit__(None, None, None)
        elif self.surface is not None and not self.is_lost:
            self.surface.make_current(False)

    def release(self) -> None:
        if self.is_current:
            detach_current(unbind=self.surface is None)  # a context that is current would outlive its release
        self.ctx.release()
        if self._standalone is not None:
            self._standalone.release()


def detach_current(unbind: bool = True) -> None:
    """Make no device's context current. Call it before opening a window, since GLX cannot take over from EGL."""
    if context := _thread.current:
        _thread.current, context.is_current = None, False
        if unbind:
            context.unbind()


class _Loader:
    """What moderngl needs in order to use a context that it did not create."""

    def __init__(self, load: Callable[[str], int]) -> None:
        self._load = load

    def load_opengl_function(self, name: str) -> int:
        # moderngl leaks these integers, some 700 a context, so every context gets the same objects.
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


def _create_standalone() -> Any:
    # EGL needs no display, and can load every function itself, so libGL need not be installed.
    libraries = {"libgl": "libEGL.so.1", "libegl": "libEGL.so.1"} if _USES_EGL else {}
    for version in _VERSIONS:
        try:
            create = glcontext.get_backend_by_name("egl") if _USES_EGL else glcontext.default_backend()
            return create(glversion=version, mode="standalone", **libraries)
        except Exception as error:  # glcontext raises nothing more specific
            failure = error
    raise _no_opengl(failure)


def _no_opengl(cause: object) -> DriverError:
    remedy = _REMEDIES.get(sys.platform, "update the system's graphics driver")
    return DriverError(f"OpenGL 3.3 is not available ({cause}); {remedy}")
