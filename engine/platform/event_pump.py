"""Turns SDL's events into the engine's, and opens pads as they are plugged in."""

from engine.platform import controls
from engine.platform.events import (
    AxisMoved,
    ButtonChanged,
    Event,
    FocusChanged,
    MouseMoved,
    Quit,
    TextComposed,
    TextTyped,
    WheelTurned,
)
from engine.platform.pads import Pads
from engine.platform.sdl import library, pygame

_AXIS_RANGE = 32767


class EventPump:
    def __init__(self) -> None:
        self._sdl = library()
        self._pads = Pads()

    def poll(self, pixels_per_point: float) -> list[Event]:
        translated = (self._translate(event, pixels_per_point) for event in pygame.event.get())
        return [event for event in translated if event is not None]

    def close(self) -> None:
        self._pads.close()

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
                return self._pads.connect(event.device_index)
            case pygame.CONTROLLERDEVICEREMOVED:
                return self._pads.disconnect(event.instance_id)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP if event.button < len(controls.PAD_BUTTONS):
                down = event.type == pygame.CONTROLLERBUTTONDOWN
                return ButtonChanged(controls.PAD_BUTTONS[event.button], down, event.instance_id)
            case pygame.CONTROLLERAXISMOTION:
                axis = controls.PAD_AXES[event.axis]
                value = max(event.value / _AXIS_RANGE, -1.0)
                return AxisMoved(axis, -value if axis.endswith("_y") else value, event.instance_id)
        return None
