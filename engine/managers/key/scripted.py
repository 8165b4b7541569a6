"""Scripted input, for tests and autopilots. It becomes events like a player's, and shows in the next step."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from engine.base.arguments import check_finite
from engine.base.attributes import StrictAttributes
from engine.base.errors import EngineError, suggest
from engine.platform import controls as names
from engine.platform import events

# No real pad has a negative id.
SCRIPTED_PAD = -2  # a player's scripted pad is this minus the player's number
FIRST_VIRTUAL_PAD = -1000


class ScriptedInput(ABC):
    _scripted_pad = SCRIPTED_PAD

    def press(self, name: str) -> None:
        """Push a control down, or the first control of an action."""
        self._send(self._events_for(self._control(name), down=True))

    def release(self, name: str) -> None:
        self._send(self._events_for(self._control(name), down=False))

    def tap(self, name: str) -> None:
        self.press(name)
        self.release(name)

    def tilt(self, stick: Literal["left_stick", "right_stick"], direction: Sequence[float]) -> None:
        """Hold a stick so that, past the dead zone, it reads `direction`."""
        if stick not in names.STICKS:
            raise EngineError(f"there is no stick {stick!r}; {suggest(stick, names.STICKS)}")
        x, y = check_finite("direction", tuple(map(float, direction)))
        length, zone = math.sqrt(x * x + y * y), self._dead_zone()
        gain = length and (zone + min(length, 1) * (1 - zone)) / length
        self._send(
            events.AxisMoved(f"{stick}_{a}", each * gain, self._scripted_pad) for a, each in (("x", x), ("y", y))
        )

    @abstractmethod
    def _control(self, name: str) -> str: ...
    @abstractmethod
    def _send(self, new_events: Iterable[events.Event]) -> None: ...
    @abstractmethod
    def _dead_zone(self) -> float: ...

    def _events_for(self, control: str, *, down: bool) -> list[events.Event]:
        if control in names.WHEEL:
            return [events.WheelTurned(1.0 if control == "wheel_up" else -1.0)] if down else []
        if control in names.STICK_DIRECTIONS or control in names.TRIGGERS:
            axis, sign = names.STICK_DIRECTIONS.get(control, (control, 1))
            return [events.AxisMoved(axis, float(sign * down), self._scripted_pad)]
        pad = self._scripted_pad if control in names.PAD_CONTROLS else events.NO_PAD
        return [events.ButtonChanged(control, down, pad)]


class VirtualPad(ScriptedInput, StrictAttributes):
    """A gamepad for tests, from `KeyMgr.plug_pad`. It takes controls, and not actions."""

    def __init__(
        self, pad: int, send: Callable[[Iterable[events.Event]], None], dead_zone: Callable[[], float]
    ) -> None:
        self._scripted_pad, self._feed, self._zone = pad, send, dead_zone

    def unplug(self) -> None:
        self._send([events.PadDisconnected(self._scripted_pad)])

    def _control(self, name: str) -> str:
        if name not in names.PAD_CONTROLS:
            raise EngineError(f"a pad has no control {name!r}; {suggest(name, names.PAD_CONTROLS)}")
        return name

    def _send(self, new_events: Iterable[events.Event]) -> None:
        self._feed(new_events)

    def _dead_zone(self) -> float:
        return self._zone()
