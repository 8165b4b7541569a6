"""Everything that reaches a game from outside. Events are frozen, and msgspec can store a list of them."""

from typing import TypeAlias

import msgspec

NO_PAD = -1


class _Event(msgspec.Struct, frozen=True, tag=True, array_like=True):
    pass


class Quit(_Event, frozen=True):
    """The player closed the window."""


class Resized(_Event, frozen=True):
    size: tuple[int, int]  # in drawable pixels


class FocusChanged(_Event, frozen=True):
    focused: bool


class ButtonChanged(_Event, frozen=True):
    """A key, mouse button or pad button went down or up."""

    control: str
    down: bool
    pad: int = NO_PAD
    letter: str = ""  # with Ctrl or Command, the letter that the layout puts on the key, which decides a shortcut


class AxisMoved(_Event, frozen=True):
    """A stick's x or y (-1 to 1, right and up) or a trigger (0 to 1), before any dead zone."""

    axis: str
    value: float
    pad: int


class MouseMoved(_Event, frozen=True):
    position: tuple[float, float]  # in drawable pixels, from the top left
    delta: tuple[float, float]  # in the same pixels, or while the mouse is captured, as it reports its movement


class WheelTurned(_Event, frozen=True):
    notches: float  # away from the player is positive


class PadConnected(_Event, frozen=True):
    pad: int
    name: str


class PadDisconnected(_Event, frozen=True):
    pad: int


class TextTyped(_Event, frozen=True):
    text: str


class TextComposed(_Event, frozen=True):
    """What an input method is still putting together. It replaces the previous composition."""

    text: str


class ClipboardRead(_Event, frozen=True):
    """The system's clipboard, just before the key that pastes it. As an event, it is in recordings too."""

    text: str


EditedValue: TypeAlias = bool | int | float | str | list[float]


class Edited(_Event, frozen=True):
    """A value was changed in the inspector. `engine/runtime/object_tree.py` gives the path its meaning."""

    path: tuple[str | int, ...]
    value: EditedValue


Event: TypeAlias = (
    Quit
    | Resized
    | FocusChanged
    | ButtonChanged
    | AxisMoved
    | MouseMoved
    | WheelTurned
    | PadConnected
    | PadDisconnected
    | TextTyped
    | TextComposed
    | ClipboardRead
    | Edited
)
