"""Turns SDL's events into the engine's, and opens pads as they are plugged in."""

from engine.platform import controls
from engine.platform.events import (
    AxisMoved,
    ButtonChanged,
    Event,
    FocusChanged,
    MouseMoved,
    PadConnected,
    PadDisconnected,
    Quit,
    TextComposed,
    TextTyped,
    WheelTurned,
)
from engine.platform.sdl import INIT_GAME_CONTROLLER, library, pygame

_AXIS_RANGE = 32767


class EventPump:
    def __init__(self) -> None:
        self._sdl = library()
        self._pads: dict[int, int] = {}  # SDL's handles, by instance id
        self._sdl.SDL_InitSubSystem(INIT_GAME_CONTROLLER)  # where this fails, there are simply no pads

    def poll(self, pixels_per_point: float) -> list[Event]:
        translated = (self._translate(event, pixels_per_point) for event in pygame.event.get())
        return [event for event in translated if event is not None]

    def close(self) -> None:
        for pad in list(self._pads):
            self._disconnect(pad)
        self._sdl.SDL_QuitSubSystem(INIT_GAME_CONTROLLER)

    def _translate(self, event: pygame.event.Event, scale: float) -> Event | None:
        match event.type:
            case pygame.QUIT:
                return Quit()
            case pygame.WINDOWFOCUSGAINED | pygame.WINDOWFOCUSLOST:
                return FocusChanged(event.type == pygame.WINDOWFOCUSGAINED)
            case pygame.KEYDOWN | pygame.KEYUP if 0 < event.scancode < len(controls.KEYS):
                return ButtonChanged(controls.KEYS[event.scancode], event.type == pygame.KEYDOWN)
            case pygame.TEXTINPUT:
                return TextTyped(event.text)
            case pygame.TEXTEDITING:
                return TextComposed(event.text)
            case pygame.MOUSEMOTION:
                (x, y), (dx, dy) = event.pos, event.rel
                travel = 1.0 if self._sdl.SDL_GetRelativeMouseMode() else scale  # a captured mouse crosses no pixels
                return MouseMoved((x * scale, y * scale), (dx * travel, dy * travel))
            case pygame.MOUSEBUTTONDOWN | pygame.MOUSEBUTTONUP if event.button in controls.MOUSE_BUTTONS:
                return ButtonChanged(controls.MOUSE_BUTTONS[event.button], event.type == pygame.MOUSEBUTTONDOWN)
            case pygame.MOUSEWHEEL if event.precise_y:
                return WheelTurned(event.precise_y)
            case pygame.CONTROLLERDEVICEADDED:
                return self._connect(event.device_index)
            case pygame.CONTROLLERDEVICEREMOVED if event.instance_id in self._pads:
                return self._disconnect(event.instance_id)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP if event.button < len(controls.PAD_BUTTONS):
                down = event.type == pygame.CONTROLLERBUTTONDOWN
                return ButtonChanged(controls.PAD_BUTTONS[event.button], down, event.instance_id)
            case pygame.CONTROLLERAXISMOTION:
                axis = controls.PAD_AXES[event.axis]
                value = max(event.value / _AXIS_RANGE, -1.0)
                return AxisMoved(axis, -value if axis.endswith("_y") else value, event.instance_id)
        return None

    def _connect(self, device_index: int) -> PadConnected | None:
        pad = self._sdl.SDL_JoystickGetDeviceInstanceID(device_index)
        if pad in self._pads or not (handle := self._sdl.SDL_GameControllerOpen(device_index)):
            return None  # announced twice, or unplugged again already
        self._pads[pad] = handle
        return PadConnected(pad, (self._sdl.SDL_GameControllerName(handle) or b"Pad").decode(errors="replace"))

    def _disconnect(self, pad: int) -> PadDisconnected:
        self._sdl.SDL_GameControllerClose(self._pads.pop(pad))
        return PadDisconnected(pad)
