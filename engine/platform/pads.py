"""Gamepads, through pygame's game controller module."""

from contextlib import suppress

from engine.platform.events import PadConnected, PadDisconnected
from engine.platform.sdl import controller, pygame, set_hints


class Pads:
    """The open gamepads, by SDL's instance id. Only an open pad sends events."""

    def __init__(self) -> None:
        self._open: dict[int, controller.Controller] = {}
        with suppress(RuntimeError):  # then there are simply no pads
            pygame.joystick.init()
            controller.init()

    def connect(self, device_index: int) -> PadConnected | None:
        try:
            pad = pygame.joystick.Joystick(device_index).get_instance_id()
            if pad in self._open:  # announced twice
                return None
            opened = self._open[pad] = controller.Controller(device_index)
        except RuntimeError:  # unplugged again already
            return None
        return PadConnected(pad, opened.name or "Pad")

    def disconnect(self, pad: int) -> PadDisconnected | None:
        if pad not in self._open:
            return None
        self._open.pop(pad).quit()
        return PadDisconnected(pad)

    def rumble(self, pad: int, low: float, high: float, seconds: float) -> None:
        """A pad with no motors ignores it."""
        if pad in self._open:
            self._open[pad].rumble(low, high, max(round(seconds * 1000), 1))  # to pygame, 0 is for ever

    def close(self) -> None:
        for pad in list(self._open):
            self.disconnect(pad)
        controller.quit()
        pygame.joystick.quit()


def list_pads() -> tuple[list[str], list[str]]:
    """The names of the pads whose layout SDL knows, and of the rest, which games do not hear. It needs no window."""
    set_hints()
    known: list[str] = []
    unknown: list[str] = []
    pads = Pads()
    for index in range(pygame.joystick.get_count() if pygame.joystick.get_init() else 0):
        (known if controller.is_controller(index) else unknown).append(pygame.joystick.Joystick(index).get_name())
    pads.close()
    return known, unknown
