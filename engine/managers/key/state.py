"""Raw input state: the keyboard, the mouse and gamepads, independent of bindings."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from engine.platform import events
from engine.platform.controls import MOUSE_BUTTONS, SCANCODES, STICK_DIRECTIONS, STICKS, TRIGGERS
from engine.platform.events import NO_PAD, Event
from engine.render.ui.input import Edit

# Hysteresis, so that an analog control near the threshold does not chatter.
_PRESS_THRESHOLD, _RELEASE_THRESHOLD = 0.5, 0.35
_REPEAT_DELAY, _REPEAT_INTERVAL = 24, 4  # in steps
_EDITS = {edit.value: edit for edit in Edit}
_KEYS_THAT_NEVER_TYPE = frozenset(("escape", "enter", "num_enter", "tab", "up", "down", "left_shift", "right_shift"))


@dataclass
class StepInput:
    """The input that is cleared on every step."""

    presses: list[str] = field(default_factory=list)  # in order, once for each time that a control went down
    mouse_delta: tuple[float, float] = (0.0, 0.0)
    click: tuple[float, float] | None = None
    press_position: tuple[float, float] | None = None  # where a mouse button, any of them, went down
    wheel: float = 0.0
    edits: list[str | Edit] = field(default_factory=list)


@dataclass
class InputState:
    """All pads act as one. A control that goes down and up between two steps counts as down for one step."""

    dead_zone: float
    now: StepInput = field(default_factory=StepInput)
    buttons: set[tuple[str, int]] = field(default_factory=set)  # that are down, each with its pad
    axes: dict[tuple[str, int], float] = field(default_factory=dict)
    analog: dict[str, float] = field(default_factory=dict)  # of triggers and sticks' directions, past the dead zone
    held: dict[str, int] = field(default_factory=dict)  # for how many steps each control has been down
    pads: dict[int, str] = field(default_factory=dict)
    mouse_position: tuple[float, float] = (0.0, 0.0)
    focused: bool = True
    last_device: Literal["keyboard", "pad"] = "keyboard"
    typing: bool = False
    composition: str = ""

    def advance(self, arrived: Iterable[Event]) -> None:
        self.now = StepInput()
        self.held = {control: steps + 1 for control, steps in self.held.items()}
        for event in arrived:
            self._apply(event)
        if self.typing:
            self.now.edits += [_EDITS[key] for key, steps in self.held.items() if key in _EDITS and _repeats(steps)]

    def active(self) -> set[str]:
        """The controls that are down or tilted."""
        return {*self.held, *self.now.presses, *(control for control, tilt in self.analog.items() if tilt)}

    def is_down(self, control: str) -> bool:
        return control in self.held or control in self.now.presses

    def is_repeated(self, control: str) -> bool:
        return control in self.now.presses or _repeats(self.held.get(control, 0))

    def strength(self, control: str) -> float:
        return self.analog.get(control) or float(self.is_down(control))

    def set_dead_zone(self, dead_zone: float) -> None:
        self.dead_zone = dead_zone
        self._update_analog()

    def _apply(self, event: Event) -> None:
        match event:
            case events.ButtonChanged(control, True, pad):
                self._press(control, pad)
            case events.ButtonChanged(control, False, pad):
                self._release({(control, pad)})
            case events.AxisMoved(axis, value, pad) if self.axes.get((axis, pad)) != value:
                self.axes[axis, pad] = value
                self._update_analog()
            case events.MouseMoved(position, (dx, dy)):
                self.mouse_position = position
                self.now.mouse_delta = self.now.mouse_delta[0] + dx, self.now.mouse_delta[1] + dy
            case events.WheelTurned(notches):
                self.now.wheel += notches
                self.now.presses.append("wheel_up" if notches > 0 else "wheel_down")
            case events.PadConnected(pad, name):
                self.pads[pad] = name
            case events.PadDisconnected(pad):
                self._unplug(pad)
            case events.FocusChanged(focused):
                self.focused = focused
                if not focused:
                    self._release_devices({pad for _, pad in (*self.buttons, *self.axes)})
                    self.composition = ""
            case events.TextTyped(text) if self.typing:
                self.now.edits.append(text)
                self.composition = ""
            case events.TextComposed(text) if self.typing:
                self.composition = text

    def _press(self, control: str, pad: int) -> None:
        self.last_device = "keyboard" if pad == NO_PAD else "pad"
        if self.typing and control in SCANCODES:
            if self.composition:  # the keys belong to the input method
                return
            if control in _EDITS:
                self.now.edits.append(_EDITS[control])
            elif control not in _KEYS_THAT_NEVER_TYPE:
                return
        if control in MOUSE_BUTTONS.values():
            self.now.press_position = self.mouse_position
        if control == "mouse_left":
            self.now.click = self.mouse_position
        self.buttons.add((control, pad))
        self._hold(control)

    def _hold(self, control: str) -> None:
        if control not in self.held:
            self.held[control] = 0
            self.now.presses.append(control)

    def _release(self, buttons: set[tuple[str, int]]) -> None:
        self.buttons -= buttons
        for control in {control for control, _ in buttons} - {control for control, _ in self.buttons}:
            self.held.pop(control, None)

    def _release_devices(self, pads: set[int]) -> None:
        self._release({button for button in self.buttons if button[1] in pads})
        self.axes = {axis: value for axis, value in self.axes.items() if axis[1] not in pads}
        self._update_analog()

    def _unplug(self, pad: int) -> None:
        self.pads.pop(pad, None)
        self._release_devices({pad})
        if not self.pads:
            self.last_device = "keyboard"

    def _update_analog(self) -> None:
        live = [self._apply_dead_zone(pad) for pad in {pad for _, pad in self.axes}]
        for control in (*STICK_DIRECTIONS, *TRIGGERS):
            axis, sign = STICK_DIRECTIONS.get(control, (control, 1))
            tilt = self.analog[control] = max([0.0, *(axes[axis] * sign for axes in live)])
            if tilt >= _PRESS_THRESHOLD and control not in self.held:
                self.last_device = "pad"
                self._hold(control)
            elif tilt < _RELEASE_THRESHOLD:
                self.held.pop(control, None)

    def _apply_dead_zone(self, pad: int) -> dict[str, float]:
        """A pad's axes, stretched so that they rise from 0 at the zone's rim. A round zone keeps a stick's angle."""
        live: dict[str, float] = {}
        for names in (*((f"{stick}_x", f"{stick}_y") for stick in STICKS), *((trigger,) for trigger in TRIGGERS)):
            values = [self.axes.get((name, pad), 0.0) for name in names]
            length = math.sqrt(sum(value * value for value in values))
            gain = (min(length, 1) - self.dead_zone) / (1 - self.dead_zone) / length if length > self.dead_zone else 0
            live |= {name: value * gain for name, value in zip(names, values, strict=True)}
        return live


def _repeats(steps: int) -> bool:
    return steps >= _REPEAT_DELAY and (steps - _REPEAT_DELAY) % _REPEAT_INTERVAL == 0
