"""The key rebinding rows of the options screen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from engine.platform.controls import PAD_CONTROLS
from engine.render.ui import Button, Panel, Theme, Widget
from engine.runtime.screens.option_rows import OptionRows, title_cell

if TYPE_CHECKING:
    from engine.managers.key.action_map import ActionMap
    from engine.managers.owner import Owner

_TIMEOUT_STEPS = 300  # a gamepad has no spare button for cancelling, so the prompt times out
_COLUMNS = ((False, 0), (False, 1), (True, 0))


class Slot(Struct, frozen=True):
    """The first or second control of an action, on the keyboard and mouse or on a pad."""

    action: str
    on_pad: bool
    index: int
    player: int = 0
    """The number of the player whose own binding it is, if any."""


class Rebinding:
    def __init__(self, owner: Owner, theme: Theme) -> None:
        self._key, self._text = owner.key, owner.text
        self._names = OptionRows(owner)
        self._theme = theme
        self._slots: dict[Button, Slot] = {}
        self.waiting: Slot | None = None
        """The slot that takes the next control to be pressed."""
        self.steps_left = 0

    def row(self, action: str, player: int = 0) -> Widget:
        buttons = [self._button(Slot(action, on_pad, index, player)) for on_pad, index in _COLUMNS]
        return Panel([title_cell(self._name(action)), *buttons], layout="row", background=False, gap=8)

    def listen(self) -> None:
        """Take one step's input while `waiting`."""
        slot, control = self.waiting, self._key.last_pressed
        self.steps_left -= 1
        if slot is None or control == "escape" or not self.steps_left:
            self.waiting = None
        elif control and (control in PAD_CONTROLS) == slot.on_pad:
            self._assign(slot, control)
            self.waiting = None

    def step(self, focus: Widget | None) -> None:
        if (
            isinstance(focus, Button)
            and focus in self._slots
            and self._key.last_pressed in ("delete", "backspace", "pad_x")
        ):
            self._assign(self._slots[focus], None)

    def refresh(self) -> None:
        for button, slot in self._slots.items():
            control = self._control(slot)
            conflicts = control and self._actions(slot).conflicts(slot.action, control)
            button.color = self._theme.warning if conflicts else None if control else self._theme.muted

    def hint(self, focus: Widget | None) -> tuple[str, bool] | None:
        """The hint for the focused slot, and whether it is a warning."""
        if self.waiting:
            key = "menu.press_button" if self.waiting.on_pad else "menu.press_key"
            return self._text.get(key, action=self._name(self.waiting.action)(), count=self.steps_left // 60 + 1), False
        if not isinstance(focus, Button) or (slot := self._slots.get(focus)) is None:
            return None
        if (control := self._control(slot)) and (conflicts := self._actions(slot).conflicts(slot.action, control)):
            others = ", ".join(self._name(conflict.action)() for conflict in conflicts)
            return self._text.get("menu.conflict", control=self._key.control_label(control), action=others), True
        return self._text.get(f"menu.rebind_{self._key.last_device}"), False

    def _button(self, slot: Slot) -> Button:
        def text() -> str:
            control = self._control(slot)
            return "…" if slot == self.waiting else self._key.control_label(control) if control else "–"

        def wait() -> None:
            self.waiting, self.steps_left = slot, _TIMEOUT_STEPS

        button = Button(text, wait, width=170 if slot.on_pad else 140, text_size=19)
        self._slots[button] = slot
        return button

    def _actions(self, slot: Slot) -> ActionMap:
        return self._key.player(slot.player) if slot.player else self._key

    def _is_bound(self, slot: Slot) -> bool:
        has_left = slot.player and all(player.number != slot.player for player in self._key.players)
        return not has_left and slot.action in self._actions(slot).actions

    def _name(self, action: str) -> Callable[[], str]:
        return self._names.name("actions", action)

    def _control(self, slot: Slot) -> str | None:
        if not self._is_bound(slot):  # released while the screen is open
            return None
        same_device = [
            control for control in self._actions(slot).controls(slot.action) if (control in PAD_CONTROLS) == slot.on_pad
        ]
        return same_device[slot.index] if slot.index < len(same_device) else None

    def _assign(self, slot: Slot, control: str | None) -> None:
        if not self._is_bound(slot):
            return
        controls, old = self._actions(slot).controls(slot.action), self._control(slot)
        replaced = [control if each == old else each for each in controls] if old else [*controls, control]
        self._actions(slot).rebind(slot.action, *filter(None, replaced))
