"""Raw input state: the keyboard, the mouse and gamepads, independent of bindings."""

import math
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, field

from engine.platform import events
from engine.platform.controls import MOUSE_BUTTONS, SCANCODES, STICK_DIRECTIONS, STICKS, TRIGGERS
from engine.platform.events import NO_PAD, Event
from engine.render.ui.input import Edit, Move

# Hysteresis, so that an analog control near the threshold does not chatter.
_PRESS_THRESHOLD, _RELEASE_THRESHOLD = 0.5, 0.35
_REPEAT_DELAY, _REPEAT_INTERVAL = 24, 4  # in steps
_WHEEL_TIMEOUT = 60  # steps after which a part of a notch is forgotten
_MAX_NOTCHES = 100  # in one event
_EDITS: dict[str, Edit] = {edit.value: edit for edit in Edit if edit.value in SCANCODES}
_SHORTCUTS = {"a": Edit.SELECT_ALL, "c": Edit.COPY, "x": Edit.CUT}
_KEYS_THAT_NEVER_TYPE = frozenset(("escape", "enter", "num_enter", "tab", "up", "down", "left_shift", "right_shift"))
_MODIFIERS = frozenset(f"{side}_{name}" for side in ("left", "right") for name in ("shift", "ctrl", "alt", "super"))


class StepInput(Struct):
    """The input that is cleared on every step."""

    presses: list[str] = field(default_factory=list)  # in order, once for each time that a control went down
    mouse_delta: tuple[float, float] = (0.0, 0.0)
    click: tuple[float, float] | None = None
    press_position: tuple[float, float] | None = None  # where a mouse button, any of them, went down
    wheel: float = 0.0
    edits: list[str | Edit | Move] = field(default_factory=list)


class InputState(Struct):
    """All gamepads are merged. A control that goes down and up between two steps counts as down for one step."""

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
    modifiers: set[str] = field(default_factory=set)  # apart from `held`, which omits them during text entry
    last_pad: int = NO_PAD
    wheel_remainder: float = 0.0  # the part of a notch that has pressed nothing yet
    wheel_idle: int = 0  # steps
    clipboard: str = ""
    typing: bool = False
    composition: str = ""

    def advance(self, new_events: Iterable[Event]) -> None:
        self.now = StepInput()
        self.held = {control: steps + 1 for control, steps in self.held.items()}
        if self.wheel_remainder:
            self.wheel_idle += 1
            self.wheel_remainder *= self.wheel_idle < _WHEEL_TIMEOUT
        for event in new_events:
            self._apply(event)
        if self.typing:
            self.now.edits += [self._edit(key) for key, steps in self.held.items() if key in _EDITS and _repeats(steps)]

    def active(self) -> set[str]:
        """The controls that are down or tilted."""
        return {*self.held, *self.now.presses, *(control for control, tilt in self.analog.items() if tilt)}

    def is_down(self, control: str) -> bool:
        return control in self.held or control in self.now.presses

    def is_repeated(self, control: str) -> bool:
        return control in self.now.presses or _repeats(self.held.get(control, 0))

    def strength(self, control: str) -> float:
        return self.analog.get(control) or float(self.is_down(control))

    def axis_events(self, pad: int) -> list[Event]:
        """Events that reproduce this gamepad's current axes in another state."""
        return [events.AxisMoved(axis, value, pad) for (axis, its_pad), value in self.axes.items() if its_pad == pad]

    def set_dead_zone(self, dead_zone: float) -> None:
        self.dead_zone = dead_zone
        self._update_analog()

    def _apply(self, event: Event) -> None:
        match event:
            case events.ButtonChanged(control, True, pad, letter):
                self._press(control, pad, letter)
            case events.ButtonChanged(control, False, pad):
                self.modifiers.discard(control)
                self._release({(control, pad)})
            case events.AxisMoved(axis, value, pad) if self.axes.get((axis, pad)) != value:
                self.axes[axis, pad] = value
                self._update_analog()
                if abs(value) >= _PRESS_THRESHOLD:
                    self.last_pad = pad
            case events.MouseMoved(position, (dx, dy)):
                self.mouse_position = position
                self.now.mouse_delta = self.now.mouse_delta[0] + dx, self.now.mouse_delta[1] + dy
            case events.WheelTurned(notches):
                self._turn_wheel(notches)
            case events.ClipboardRead(text):
                self.clipboard = text
            case events.PadConnected(pad, name):
                self.pads[pad] = name
            case events.PadDisconnected(pad):
                self._unplug(pad)
            case events.FocusChanged(focused):
                self.focused = focused
                if not focused:
                    self._release_devices({pad for _, pad in (*self.buttons, *self.axes)})
                    self.composition, self.modifiers = "", set()
            case events.TextTyped(text) if self.typing:
                self.now.edits.append(text)
                self.composition = ""
            case events.TextComposed(text) if self.typing:
                self.composition = text

    def _turn_wheel(self, notches: float) -> None:
        """A touchpad or a fine wheel sends a notch in many parts, and a fast wheel several at once."""
        turned = notches + (self.wheel_remainder if self.wheel_remainder * notches > 0 else 0)
        whole = int(max(-_MAX_NOTCHES, min(turned * 1.001, _MAX_NOTCHES)))  # ten tenths make a little under 1
        self.wheel_remainder, self.wheel_idle = turned - whole if abs(whole) < _MAX_NOTCHES else 0.0, 0
        self.now.wheel += notches
        self.now.presses += ["wheel_up" if whole > 0 else "wheel_down"] * abs(whole)

    def modifier(self, name: str) -> bool:
        return f"left_{name}" in self.modifiers or f"right_{name}" in self.modifiers

    def _edit(self, key: str) -> Edit | Move:
        """By word with Ctrl, or with Option as on a Mac."""
        by_word, select = self.modifier("ctrl") or self.modifier("alt"), self.modifier("shift")
        return Move(_EDITS[key], by_word, select) if by_word or select else _EDITS[key]

    def _press(self, control: str, pad: int, letter: str) -> None:
        self.last_device, self.last_pad = ("keyboard", self.last_pad) if pad == NO_PAD else ("pad", pad)
        if control in _MODIFIERS:
            self.modifiers.add(control)
        if self.typing and control in SCANCODES:
            if self.composition:  # the keys belong to the input method
                return
            if control in _EDITS:
                self.now.edits.append(self._edit(control))
            elif control not in _KEYS_THAT_NEVER_TYPE:
                is_shortcut = (self.modifier("ctrl") or self.modifier("super")) and not self.modifier(
                    "alt"
                )  # not AltGr
                if is_shortcut and (edit := (_SHORTCUTS | {"v": self.clipboard}).get(letter or control)):
                    self.now.edits.append(edit)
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
        live = [self._apply_dead_zone(pad) for pad in dict.fromkeys(pad for _, pad in self.axes)]
        axes = {trigger: max([0.0, *(each[trigger] for each in live)]) for trigger in TRIGGERS}
        for x, y in ((f"{stick}_x", f"{stick}_y") for stick in STICKS):  # of several sticks, the one tilted furthest
            axes[x], axes[y] = max([(0.0, 0.0), *((each[x], each[y]) for each in live)], key=_length)
        for control in (*STICK_DIRECTIONS, *TRIGGERS):
            axis, sign = STICK_DIRECTIONS.get(control, (control, 1))
            tilt = self.analog[control] = max(0.0, axes[axis] * sign)
            if tilt >= _PRESS_THRESHOLD and control not in self.held:
                self.last_device = "pad"
                self._hold(control)
            elif tilt < _RELEASE_THRESHOLD:
                self.held.pop(control, None)

    def _apply_dead_zone(self, pad: int) -> dict[str, float]:
        """A gamepad's axes after a scaled radial dead zone, which preserves a stick's direction."""
        live: dict[str, float] = {}
        for names in (*((f"{stick}_x", f"{stick}_y") for stick in STICKS), *((trigger,) for trigger in TRIGGERS)):
            values = [self.axes.get((name, pad), 0.0) for name in names]
            length = math.sqrt(sum(value * value for value in values))
            gain = (min(length, 1) - self.dead_zone) / (1 - self.dead_zone) / length if length > self.dead_zone else 0
            live |= {name: value * gain for name, value in zip(names, values, strict=True)}
        return live


def _repeats(steps: int) -> bool:
    return steps >= _REPEAT_DELAY and (steps - _REPEAT_DELAY) % _REPEAT_INTERVAL == 0


def _length(vector: tuple[float, float]) -> float:
    return vector[0] * vector[0] + vector[1] * vector[1]
