"""Lists the pads that are plugged in, with no window."""

from ctypes import c_char_p

from engine.platform.sdl import INIT_GAME_CONTROLLER, library, set_hints


def list_pads() -> tuple[list[str], list[str]]:
    """The names of those whose layout SDL knows, and of the rest, which games do not hear."""
    sdl = library()
    sdl.SDL_JoystickNameForIndex.restype = c_char_p
    known: list[str] = []
    unknown: list[str] = []
    set_hints()
    sdl.SDL_InitSubSystem(INIT_GAME_CONTROLLER)
    for index in range(sdl.SDL_NumJoysticks()):
        name = (sdl.SDL_JoystickNameForIndex(index) or b"Pad").decode(errors="replace")
        (known if sdl.SDL_IsGameController(index) else unknown).append(name)
    sdl.SDL_QuitSubSystem(INIT_GAME_CONTROLLER)
    return known, unknown
