"""Menu navigation controls. They cannot be rebound, so a player can always get back to the options."""

from collections.abc import Collection
from typing import Any

from engine.managers.key.state import InputState
from engine.render.ui.input import UiInput

Pixel = tuple[float, float]

_LEFT = ("left", "a", "dpad_left", "left_stick_left")
_RIGHT = ("right", "d", "dpad_right", "left_stick_right")
_UP = ("up", "w", "dpad_up", "left_stick_up")
_DOWN = ("down", "s", "dpad_down", "left_stick_down")
_ACCEPT = frozenset(("enter", "num_enter", "space", "pad_a"))
_BACK = frozenset(("escape", "pad_b", "pad_start", "mouse_back"))


def menu_input(state: InputState, since: int, in_use: Collection[str], **hooks: Any) -> UiInput:
    """Build the UI's input. Controls held for over `since` steps predate the menu, and do not auto-repeat."""

    def repeated(*controls: str) -> int:
        return any(state.is_repeated(c) and state.held.get(c, 0) <= since and c not in in_use for c in controls)

    shift = state.modifier("shift")
    return UiInput(
        move=(repeated(*_RIGHT) - repeated(*_LEFT), repeated(*_DOWN) - repeated(*_UP)),
        tab=repeated("tab") * (-1 if shift else 1),
        accept=any(control in _ACCEPT and control not in in_use for control in state.now.presses),
        back=not _BACK.isdisjoint(state.now.presses),
        pointer=state.mouse_position,
        pointer_moved=any(state.now.mouse_delta),
        click=state.now.click,
        dragging=state.is_down("mouse_left"),
        wheel=state.now.wheel,
        edits=tuple(state.now.edits),
        composition=state.composition,
        typing=state.typing,
        shift=shift,
        **hooks,
    )
