"""Turns SDL's events into the engine's, and opens pads as they are plugged in."""

import ctypes

from engine.platform import controls
from engine.platform.events import (
    AxisMoved,
    ButtonChanged,
    ClipboardRead,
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
_MAX_PASTED_BYTES = 1 << 16


class EventPump:
    def __init__(self) -> None:
        self._sdl = library()
        self.pads = Pads()
        self.typing = False

    def poll(self, pixels_per_point: float) -> list[Event]:
        translated: list[Event] = []
        for event in filter(None, (self._translate(each, pixels_per_point) for each in pygame.event.get())):
            if self.typing and isinstance(event, ButtonChanged) and event.letter == "v":
                translated.append(ClipboardRead(self._clipboard()))
            translated.append(event)
        return translated

    def close(self) -> None:
        self.pads.close()

    def _clipboard(self) -> str:
        address = self._sdl.SDL_GetClipboardText()
        text = ctypes.string_at(address)[:_MAX_PASTED_BYTES].decode(errors="ignore") if address else ""
        self._sdl.SDL_free(address)
        return text

    def _translate(self, event: pygame.event.Event, scale: float) -> Event | None:
        match event.type:
            case pygame.QUIT:
                return Quit()
            case pygame.WINDOWFOCUSGAINED | pygame.WINDOWFOCUSLOST:
                return FocusChanged(event.type == pygame.WINDOWFOCUSGAINED)
            case pygame.KEYDOWN | pygame.KEYUP if 0 < event.scancode < len(controls.KEYS):
                return ButtonChanged(controls.KEYS[event.scancode], event.type == pygame.KEYDOWN, letter=_letter(event))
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
                return self.pads.connect(event.device_index)
            case pygame.CONTROLLERDEVICEREMOVED:
                return self.pads.disconnect(event.instance_id)
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP if event.button < len(controls.PAD_BUTTONS):
                down = event.type == pygame.CONTROLLERBUTTONDOWN
                return ButtonChanged(controls.PAD_BUTTONS[event.button], down, event.instance_id)
            case pygame.CONTROLLERAXISMOTION:
                axis = controls.PAD_AXES[event.axis]
                value = max(event.value / _AXIS_RANGE, -1.0)
                return AxisMoved(axis, -value if axis.endswith("_y") else value, event.instance_id)
        return None


def _letter(event: pygame.event.Event) -> str:
    """On a layout with no Latin letters, shortcuts go by the key's place."""
    if event.type != pygame.KEYDOWN or not getattr(event, "mod", 0) & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return ""
    return chr(event.key) if 0 < event.key < 128 else controls.KEYS[event.scancode]
