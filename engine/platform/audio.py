"""The audio device. It pulls its samples from a native callback, which never waits for Python."""

import ctypes
import sys
from ctypes import c_int, c_uint8, c_uint16, c_uint32, c_void_p

from engine.platform.sdl import library, pygame, set_hints

_INIT_AUDIO = 0x10
_SIGNED_16 = 0x8010 if sys.byteorder == "little" else 0x9010
_FRAMES_PER_CALLBACK = 512  # 12 ms


class AudioError(Exception):
    """No device can be opened."""


class _Spec(ctypes.Structure):
    """`SDL_AudioSpec`"""

    _fields_ = (
        ("freq", c_int),
        ("format", c_uint16),
        ("channels", c_uint8),
        ("silence", c_uint8),
        ("samples", c_uint16),
        ("padding", c_uint16),
        ("size", c_uint32),
        ("callback", c_void_p),
        ("userdata", c_void_p),
    )


class AudioOut:
    """Calls the function at the address `callback` with `userdata`, a buffer and its size in bytes, on SDL's thread.

    The buffer is 16-bit stereo at `rate`, which SDL converts to whatever the device wants.
    """

    def __init__(self, rate: int = 44_100, callback: int | None = None, userdata: int | None = None) -> None:
        set_hints()
        sdl = library()
        if sdl.SDL_InitSubSystem(_INIT_AUDIO):
            raise AudioError(pygame.get_error())
        spec = _Spec(rate, _SIGNED_16, 2, samples=_FRAMES_PER_CALLBACK, callback=callback, userdata=userdata)
        self._id = sdl.SDL_OpenAudioDevice(None, 0, ctypes.byref(spec), None, 0)
        if not self._id:
            error = AudioError(pygame.get_error())
            sdl.SDL_QuitSubSystem(_INIT_AUDIO)
            raise error
        sdl.SDL_PauseAudioDevice(self._id, 0)

    @property
    def connected(self) -> bool:
        """SDL goes on mixing for a device that was unplugged, but reports it as stopped."""
        return bool(library().SDL_GetAudioDeviceStatus(self._id))

    def close(self) -> None:
        """Once this returns, the callback is not running and will not run again."""
        library().SDL_CloseAudioDevice(self._id)
        library().SDL_QuitSubSystem(_INIT_AUDIO)
